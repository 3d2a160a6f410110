"""What stands below a split that was made by hand: regrown branches, or the earlier ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from engine.learning.dataset import Sample
from engine.learning.grow.assembling import tree_of
from engine.learning.grow.grafting import Graft, arrays_of, grafted, joined
from engine.learning.grow.kernel_inputs import NodeRows
from engine.learning.grow.node_scores import node_rows_totals, with_blank_shares
from engine.learning.growers import grower_of
from engine.learning.hand_splits import divides
from engine.learning.prune.sequence import PruningSequence
from engine.model.addresses import like_branch
from engine.model.node import Node
from engine.model.options import Recipe
from engine.model.split import Split
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT, Origin
from engine.progress import Progress
from engine.targets.target import Risk


def divided(split: Split, sample: Sample, node_rows: NodeRows) -> Iterator[tuple[int, NodeRows]]:
    """Each branch that rows reach, with those rows."""
    taken = split.branches(sample.dataset.features[split.column].values[node_rows.rows])
    order = np.argsort(taken, kind="stable")
    starts = np.searchsorted(taken[order], np.arange(split.branch_count + 1))
    blanks = order[: starts[0]]
    for branch, blank_share in enumerate(split.blank_shares):
        places = order[starts[branch] : starts[branch + 1]]
        places = np.sort(np.append(places, blanks)) if blank_share and len(blanks) else places
        if len(places):
            shares = node_rows.shares[places] * np.where(taken[places] < 0, blank_share, 1)
            yield branch, NodeRows(node_rows.rows[places], shares, node_rows.depth + 1)


def grown_below(
    split: Split,
    leaves: int,
    risk: Risk,
    sample: Sample,
    recipe: Recipe,
    node_rows: NodeRows,
    progress: Progress,
) -> Tree:
    """The split with its branches regrown, and pruned to about the leaves that it replaces."""
    only_the_split = leaves <= split.branch_count
    recipe_below = replace(recipe, max_depth=0) if only_the_split else recipe
    grower = grower_of(recipe.traits)
    below = {
        1 + branch: grower.grow_below(sample, recipe_below, part, progress)
        for branch, part in divided(split, sample, node_rows)
    }
    tree = grafted(stump_of(split, sample, recipe, node_rows), below)
    sequence = PruningSequence(tree, risk)
    step = sequence.step_within(leaves)
    # Where each branch needs the old questions again, no size lies between a stump and that.
    larger = sequence.leaves[step + 1 : step + 2]
    if sequence.leaves[step] < leaves and not only_the_split:
        step += bool((larger <= leaves * len(below)).any())
    return (sequence.pruned(step)[0] if step else tree.cut_at(list(below))).without_ghosts()


def stump_of(split: Split, sample: Sample, recipe: Recipe, node_rows: NodeRows) -> Tree:
    totals = node_rows_totals(sample, node_rows, part_count=split.branch_count + 1)
    for branch, part in divided(split, sample, node_rows):
        totals[1 + branch] = node_rows_totals(sample, part)[0]
    return tree_of(sample, recipe, totals, {ROOT: (split, 1)}, node_rows)


def heirs_of(node: Node, split: Split) -> dict[int, Node]:
    """Per branch of a node's new split, the child that it takes over.

    Empty where that would keep neither a change by hand nor an untouched branch, as a merge
    leaves some, so that the branches are regrown. They are also regrown where a further branch
    would be left without questions, unless that loses a change by hand.
    """
    if node.is_leaf or not (old := node.split):
        return {}
    changed, heirs = changed_by_hand(node.tree), {}
    for child in sorted(node.children, key=lambda child: (changed[child.id], child.rows)):
        if (branch := like_branch(old, child.branch, split)) is not None:
            heirs[branch] = child
    if any(changed[child.id] for child in heirs.values()):
        return heirs
    is_untouched = (
        (old.bounds(child.branch), old.names(child.branch)) == (split.bounds(b), split.names(b))
        for b, child in heirs.items()
    )
    return heirs if any(is_untouched) and len(heirs) >= split.value_branches else {}


def changed_by_hand(tree: Tree) -> list[bool]:
    """Per node, whether a change by hand shows at it or below it."""
    changed = (tree.origin == Origin.BY_HAND) & tree.is_live
    for level in reversed(tree.levels[1:]):
        changed[tree.parent[level[changed[level]]]] = True
    return changed.tolist()


def kept_below(
    split: Split,
    heirs: dict[int, Node],
    sample: Sample,
    recipe: Recipe,
    node_rows: NodeRows,
    progress: Progress,
) -> tuple[Tree, set[int]]:
    """The split with the earlier questions below it, and the ids of the nodes that it keeps.

    A question that no longer divides its rows goes, with all that is below it.
    """
    top = stump_of(split, sample, recipe, node_rows)
    grafts: list[Graft] = []
    kept: set[int] = set()
    pending = [(ROOT, split, heirs, node_rows)]
    while pending:
        progress.check()
        piece, split, heirs, node_rows = pending.pop()
        for branch, part in divided(split, sample, node_rows):
            old = heirs.get(branch)
            if old is None or (old.is_leaf and old.origin is not Origin.BY_HAND):
                continue
            if again := _asked_again(old, sample, recipe, part):
                below = stump_of(again, sample, recipe, part)
                below.origin[ROOT], below.is_cut[ROOT] = old.origin, old.is_cut
                grafts.append(Graft(piece, 1 + branch, arrays_of(below)))
                pending.append((len(grafts), again, dict(enumerate(old.children)), part))
            if again or old.is_leaf:
                kept.add(old.id)
    arrays: dict[str, Any] = joined(arrays_of(top), grafts)
    return replace(top, **arrays), kept


def _asked_again(node: Node, sample: Sample, recipe: Recipe, node_rows: NodeRows) -> Split | None:
    """The node's split on other rows; None if it doesn't divide them."""
    if not (split := node.stored_split):
        return None
    values = sample.dataset.features[split.column].values[node_rows.rows]
    if split.groups:
        # Categories that are new here join "the others", or else the largest group.
        new = np.unique(values[(split.branches(values) < 0) & ~np.isnan(values)]).astype(int)
        groups, sizes = list(split.groups), [branch.rows for branch in node.branches]
        sizes = sizes[: len(groups)]
        host = -1 if node.origin is Origin.BY_HAND else sizes.index(max(sizes))
        groups[host] = tuple(sorted([*groups[host], *new.tolist()]))
        split = replace(split, groups=tuple(groups))
    blanks = split.blank_branch if split.saw_blanks else None
    if not divides(split, values, blanks):
        return None
    return with_blank_shares(split, sample, recipe, node_rows, blanks)
