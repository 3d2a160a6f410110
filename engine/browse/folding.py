"""Which part of a tree is unfolded in its picture. Folding never changes the tree."""

import heapq
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from engine.kernels.arrays import Floats, Longs
from engine.model.addresses import address_of, nearest_node
from engine.model.node import Node
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT, spans
from engine.statistics import shares_of

EVERY_LEVEL = 10**9
MOST_STEPS = 150  # each is looked up again in every new tree
LEAST_SHARE_SHOWN = 0.01  # of the rows; a smaller leaf is no finding
MOST_ANSWERS_SHOWN, MOST_NODES_ON_A_PATH = 5, 40
MOST_LIT_BRANCHES = 24  # a case with many unknowns reaches most of the tree


class Move(Enum):
    FOLD = auto()
    UNFOLD = auto()
    UNFOLD_ALL = auto()
    REVEAL = auto()  # unfold everything above the node, and draw it apart from its like


@dataclass(frozen=True)
class FoldingStep:
    move: Move
    node: int
    opens_ghosts: bool  # a branch that was unfolded and is then pruned away closes


@dataclass(frozen=True)
class Folding:
    """A starting picture, and what the user has done to it since."""

    top: int = ROOT  # never a ghost
    depth: int | None = None  # levels below `top`; None starts from as much as is readable
    steps: tuple[FoldingStep, ...] = ()

    def after(self, move: Move, node: Node) -> "Folding":
        step = FoldingStep(
            move, node.id, node.is_ghost or (node.is_cut and move is not Move.REVEAL)
        )
        earlier = [old for old in self.steps if old != step]
        return replace(self, steps=(*earlier[-MOST_STEPS:], step))

    def carried(self, old: Tree, new: Tree) -> "Folding":
        """The same folding of another tree, wherever that has the same nodes."""
        steps = []
        for step in self.steps:
            node, is_same = counterpart(old.node(step.node), new)
            if is_same:
                steps.append(replace(step, node=node.id))
        path = counterpart(old.node(self.top), new)[0].path
        top = next(node for node in reversed(path) if not node.is_ghost)
        return Folding(top.id, self.depth, tuple(steps))

    @property
    def revealed(self) -> frozenset[int]:
        return frozenset(step.node for step in self.steps if step.move is Move.REVEAL)

    def expanded(self, tree: Tree, start: Iterable[int] = ()) -> set[int]:
        """The nodes whose branches are drawn, if they are drawn themselves."""
        opened = set(start)
        if self.depth is not None:
            opened.update(inner_below(tree, self.top, self.depth).tolist())
        for step in self.steps:
            if step.move is Move.FOLD:
                opened.discard(step.node)
            elif step.move is Move.UNFOLD_ALL:
                opened.update(inner_below(tree, step.node, ghosts=step.opens_ghosts).tolist())
            else:
                path = [node.id for node in tree.node(step.node).path]
                ids = path[:-1] if step.move is Move.REVEAL else path[-1:]
                opened.update(ids if step.opens_ghosts else live_inner(tree, ids))
        return opened


def counterpart(node: Node, tree: Tree) -> tuple[Node, bool]:
    """The nearest node of another tree, and whether the same tests lead to it."""
    if node.tree.first_child is tree.first_child:  # one was only cut from the other
        return tree.node(node.id), True
    return nearest_node(tree, address_of(node))


def live_inner(tree: Tree, ids: Iterable[int]) -> list[int]:
    nodes = np.fromiter(ids, np.int64)
    return nodes[tree.is_live[nodes] & (tree.child_count[nodes] > 0)].tolist()


def inner_below(tree: Tree, top: int, depth: int = EVERY_LEVEL, ghosts: bool = False) -> Longs:
    """The nodes to expand in order to show so many levels below `top`."""
    counts = tree.branch_count if ghosts else tree.child_count
    found, level = [np.empty(0, np.int64)], np.array([top])
    while len(found) <= depth and len(level := level[counts[level] > 0]):
        found.append(level)
        level = spans(tree.first_child[level], counts[level])
    return np.concatenate(found)


def most_telling_first(tree: Tree, top: int, most_nodes: int) -> list[int]:
    """Nodes in the order in which to unfold them, `top` first, showing about so many nodes.

    The next is always the one below which the splits tell the most.
    """
    counts, gains = tree.child_count, tree.gains_below
    order: list[int] = []
    waiting = [(0.0, top)] if counts[top] else []
    while waiting and most_nodes > 0:
        _, node = heapq.heappop(waiting)
        first, count = int(tree.first_child[node]), int(counts[node])
        if order and count > most_nodes:
            continue
        order.append(node)
        most_nodes -= count
        for child in (first + np.flatnonzero(counts[first : first + count])).tolist():
            heapq.heappush(waiting, (-gains[child], child))
    return order


def paths_to_findings(tree: Tree, by_level: bool) -> list[list[int]]:
    """What to unfold for each leaf that a first picture should show, the most wanted first.

    Those are the highest and the lowest; or else the best leaf of each of the commonest answers.
    """
    leaves = tree.leaf_ids[tree.row_counts[tree.leaf_ids] >= LEAST_SHARE_SHOWN * tree.root.rows]
    if not len(leaves):
        return []
    totals = tree.leading_totals[leaves]
    if by_level or not tree.classes:
        levels = tree.target.level(totals)
        shown = [leaves[levels.argmax()], leaves[levels.argmin()]]
    else:
        answers, shown = tree.predicted_class[leaves], []
        for code in np.argsort(-tree.root.counts, kind="stable")[:MOST_ANSWERS_SHOWN]:
            # By its rows of that class, and by their share.
            merits = np.sqrt(totals[:, code]) * shares_of(totals)[:, code] * (answers == code)
            shown += [leaves[merits.argmax()]] if merits.any() else []
    paths = ([above.id for above in tree.node(leaf).path[:-1]] for leaf in shown)
    return [path for path in paths if tree.child_count[path].sum() <= MOST_NODES_ON_A_PATH]


def lit_branches(tree: Tree, shares: Mapping[int, float]) -> frozenset[int]:
    """What to unfold for a case: its heaviest path to the end, and its other heavy branches."""
    inner = live_inner(tree, shares)
    opened = set(heapq.nlargest(MOST_LIT_BRANCHES, inner, lambda node: (shares[node], -node)))
    node = tree.root
    while node.id in shares and not node.is_leaf:
        opened.add(node.id)
        node = max(node.children, key=lambda child: shares.get(child.id, 0.0))
    return frozenset(opened)


def like_leaves(tree: Tree, siblings: list[int], apart: frozenset[int]) -> list[list[int]]:
    """Siblings in groups that can be drawn as one: leaves with one answer, and empty branches."""
    parent = tree.parent[siblings[0]] if siblings else ROOT
    if len(siblings) < 3 or not tree.is_per_category[parent] or not apart.isdisjoint(siblings):
        return [[node] for node in siblings]
    groups: dict[tuple[str, float], list[int]] = {}
    for node in siblings:
        if tree.child_count[node]:
            key = "inner", float(node)
        elif not tree.row_counts[node]:
            key = "empty", 0.0
        else:
            key = (
                "leaf",
                float(tree.node_answers[node]),
            )
        groups.setdefault(key, []).append(node)
    return list(groups.values())


def leaves_before_pruning(tree: Tree) -> Floats:
    """Per node, the leaves below it if nothing were cut."""
    leaves = np.ones(tree.id_count)
    for level in reversed(tree.levels_with_ghosts[:-1]):
        inner = level[tree.branch_count[level] > 0]
        leaves[inner] = tree.sum_over_children(leaves, inner)
    return leaves
