"""How a tree differs from the one that the same choices gave on an earlier file."""

from collections.abc import Iterator

from engine.model.conditions import rule_of, rule_text
from engine.model.tree import Tree
from engine.phrases import counted, listed, quoted

MOST_NAMED = 5


def tree_changes(old: Tree, new: Tree) -> Iterator[str]:
    yield f"The tree learnt from {counted(new.root.rows, 'row')}; it had {old.root.rows:,.0f}."
    before, after = _rules(old), _rules(new)
    if before == after:
        yield "Its segments are the same."
        return
    yield (
        f"It has {counted(len(after), 'segment')}, of which {len(after & before) or 'none'} "
        f"stayed the same; it had {len(before):,}."
    )
    if (was := _first_column(old)) != (now := _first_column(new)) and was and now:
        yield f"It first asks about {now}, no longer about {was}."
    asked, asks = _columns(old), _columns(new)
    if gained := [name for name in asks if name not in asked]:
        yield f"It now also asks about {listed(gained, most=MOST_NAMED)}."
    if lost := [name for name in asked if name not in asks]:
        yield f"It no longer asks about {listed(lost, 'or', most=MOST_NAMED)}."


def _rules(tree: Tree) -> set[str]:
    return {rule_text(rule_of(node)) for node in tree.walk() if not node.children}


def _columns(tree: Tree) -> list[str]:
    return [quoted(tree.features[position].title) for position in tree.tested_columns]


def _first_column(tree: Tree) -> str:
    return quoted(tree.features[tree.column[tree.root.id]].title) if tree.root.children else ""
