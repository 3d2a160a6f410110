"""Several trees in one work. A tree that has a name stays as it is, and so does a locked one.

A change to a named tree goes to a copy, which has no name. A change that would regrow a locked
tree is refused. When the table changes, the trees that are not on show hold on to their rows.
"""

from dataclasses import replace
from itertools import count
from pathlib import Path

from engine.data.table import Table
from engine.data.words import find_name, unknown_name
from engine.errors import UserError
from engine.learning.spec import TreeSpec
from engine.phrases import quoted
from engine.project.project_file import Project, load_project
from engine.project.work import Work
from engine.safe_writing import PathLike

UNNAMED = "Not kept yet"
LONGEST_NAME = 60


def title_of(spec: TreeSpec) -> str:
    return spec.name or UNNAMED


def position_of(work: Work, name: str, owner: str = "The project") -> int:
    titles = [title_of(spec) for spec in work.specs]
    if (found := find_name(name, titles)) is None:
        raise unknown_name(owner, "tree", name, titles)
    return titles.index(found)


def open_tree(path: PathLike, name: str | None = None) -> Project:
    """The project with that tree on show, or by default the one that was."""
    project, file = load_project(path), Path(path).name
    if name is not None:
        work = replace(project.work, current=position_of(project.work, name, file))
        project = replace(project, work=work)
    if not project.has_tree:
        raise UserError(
            f"{file} was saved while {'it' if name is None else quoted(name)} had no tree. "
            "Open it in the window, change the options, and save it again."
        )
    return project


def free_name(work: Work, stem: str = "Tree") -> str:
    taken = {spec.name.casefold() for spec in work.specs}
    return next(name for n in count(1) if (name := f"{stem} {n}").casefold() not in taken)


def namesake(work: Work, position: int, name: str) -> int | None:
    """The other tree that has this name already."""
    wanted = " ".join(name.split()).casefold()
    same = (n for n, spec in enumerate(work.specs) if spec.name.casefold() == wanted)
    return next((n for n in same if n != position and wanted), None)


def named(work: Work, position: int, name: str) -> Work:
    """Keep a tree, or rename it. It takes the place of its `namesake`."""
    name = " ".join(name.split())
    if not name or len(name) > LONGEST_NAME or name.casefold() == UNNAMED.casefold():
        raise UserError(
            f"A tree needs a name of 1 to {LONGEST_NAME} characters, other than {quoted(UNNAMED)}."
        )
    if (other := namesake(work, position, name)) is not None:
        work = without(replace(work, current=position) if work.current == other else work, other)
        position -= other < position
    old = work.specs[position].name
    specs = tuple(replace(spec, name=name) if spec.name == old else spec for spec in work.specs)
    tables = {name if key == old else key: table for key, table in work.earlier_tables.items()}
    return replace(work, specs=specs, earlier_tables=tables)


def with_another(work: Work, spec: TreeSpec, name: str) -> Work:
    """With one more tree, of the latest table. The current one stays on show."""
    if namesake(work, len(work.specs), name) is not None:
        raise UserError(f"There is a tree {quoted(name)} already. Choose another name.")
    added = replace(spec, name=free_name(work))
    return named(replace(work, specs=(*work.specs, added)), len(work.specs), name)


def without(work: Work, position: int) -> Work:
    if len(work.specs) == 1:
        raise UserError("The only tree can't be deleted.")
    gone = work.specs[position]
    return replace(
        work,
        specs=tuple(spec for spec in work.specs if spec.name != gone.name),
        current=max(0, work.current - (position <= work.current)),
        earlier_tables={k: table for k, table in work.earlier_tables.items() if k != gone.name},
    )


def on_latest_table(work: Work) -> Work:
    """With the current tree learning from the table as it is now."""
    tables = {k: table for k, table in work.earlier_tables.items() if k != work.spec.name}
    return replace(work, earlier_tables=tables)


def is_same_tree(before: Work, after: Work) -> bool:
    """False if the step between them keeps, deletes or switches trees."""
    return before.spec.name == after.spec.name and len(before.specs) == len(after.specs)


def protected(before: Work, after: Work) -> Work:
    """What a change to the table or to the current tree comes to. Raises `UserError` if refused."""
    if not is_same_tree(before, after):
        return after
    old, new = before.spec, after.spec
    edits_table = after.table is not before.table
    regrows = edits_table or old.growth != new.growth
    regrows |= before.source_of(old) is not after.source_of(new)
    if old.locked and regrows:
        raise UserError(
            "This tree is locked, so its options, columns and rows stay as they are. "
            "To change them, untick Tree ▸ Lock Tree."
        )
    if edits_table and old.name in before.earlier_tables:
        raise UserError(
            "These are the rows from before your later changes to the table, and can't be "
            "changed. Switch to a later tree, or choose Tree ▸ Grow on the Latest Table."
        )
    if old.name and (regrows or old.edits != new.edits):
        after = _as_copy(before, after)
    return _holding_rows(before, after) if edits_table and before.table else after


def _as_copy(before: Work, after: Work) -> Work:
    """The trees of `before`, and the current one of `after` without its name."""
    work = before
    for position, spec in enumerate(before.specs):
        if not spec.name:
            work = named(work, position, free_name(work, "Attempt"))
    tables = dict(work.earlier_tables)
    if table := after.earlier_tables.get(after.spec.name):
        tables[""] = table
    specs = *work.specs, replace(after.spec, name="")
    return replace(after, specs=specs, current=len(specs) - 1, earlier_tables=tables)


def on_new_table(work: Work, table: Table) -> Work:
    """The decisions on show, on this table. If their tree is kept or locked, they go to a copy."""
    after = replace(work.with_spec(replace(work.spec, locked=False)), table=table)
    if work.spec.name or work.spec.locked:
        after = on_latest_table(_as_copy(work, after))
    return _holding_rows(work, after)


def _holding_rows(before: Work, after: Work) -> Work:
    """The trees that are not on show stay with the table that they had."""
    assert before.table
    others = [spec.name for spec in after.specs if spec.name != after.spec.name]
    tables = dict.fromkeys(others, before.table) | dict(after.earlier_tables)
    return replace(after, earlier_tables=tables)
