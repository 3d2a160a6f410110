"""Growing one tree, its subtrees spread over threads.

How the work is divided depends on the rows alone, so any number of threads gives the same tree.
"""

import heapq
import queue
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.kernels import growth, structures
from engine.kernels.arrays import FloatGrid, LongGrid
from engine.kernels.column_scores import new_scratch
from engine.kernels.growth import Branch, grow_nodes
from engine.learning.dataset import Sample
from engine.learning.grow.assembling import bare_tree, summed_totals, with_real_counts
from engine.learning.grow.deciles import breaks_between
from engine.learning.grow.grafting import Arrays, Graft, joined
from engine.learning.grow.kernel_inputs import NodeRows, columns_of, new_output, root_of, rules_of
from engine.learning.grow.thresholds import thresholds
from engine.model.node import Node
from engine.model.options import Recipe
from engine.model.split import Split
from engine.model.split_arrays import with_orders_completed, with_splits
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.progress import Progress
from engine.threads import thread_count

MOST_NODES = 10_000_000
MOST_NODE_TOTALS = 200_000_000  # nodes × classes
MOST_SPARSE_TOTALS = 25_000_000  # likewise, in a tree of over two nodes a row
TOTALS_PER_CALL = 2_000_000
PIECES = 12  # a node with more than this share of the rows is split alone, to divide the work
SMALLEST_PIECE = 200_000  # cells; below this a thread costs more than it saves
NODES_PER_CALL = 60_000

Pending = tuple[LongGrid, FloatGrid, Branch]


class TreeTooLarge(UserError):
    pass


@dataclass
class _Piece:
    """One call of the kernel."""

    pending: Pending | None
    arrays: Arrays = field(default_factory=dict)
    below: list[tuple[int, "_Piece"]] = field(default_factory=list)
    settled_weight: float = 0.0


def grow_tree(
    sample: Sample,
    recipe: Recipe,
    progress: Progress,
    threads: int | None = None,
    node_rows: NodeRows | None = None,
) -> Tree:
    """The unpruned tree of the sample, or of one node's rows."""
    node_rows = node_rows or NodeRows(sample.rows, np.ones(len(sample.rows)))
    grower = _Grower(sample, recipe, node_rows, progress, threads)
    root = _Piece(root_of(sample, node_rows, progress, threads))
    grower.run(root)
    tree = _as_tree(sample, recipe, _assembled(root))
    if sample.target.totals_are_sums:
        # The kernel's totals are of the split values, which tell less than such a target needs.
        tree = replace(tree, totals=np.zeros((tree.id_count, sample.target.totals_width)))
        tree = with_orders_completed(tree)
        tree = replace(tree, totals=summed_totals(tree, sample, progress, node_rows))
    tree = tree if recipe.max_leaves is None else best_first(tree, recipe.max_leaves)
    return with_real_counts(with_orders_completed(tree), sample, progress, node_rows)


class _Grower:
    def __init__(
        self,
        sample: Sample,
        recipe: Recipe,
        node_rows: NodeRows,
        progress: Progress,
        threads: int | None,
    ) -> None:
        self.sample, self.progress, self.threads = sample, progress, threads
        self.rules = rules_of(sample, recipe)
        if recipe.max_leaves is not None:
            deepest = min(self.rules.max_depth, node_rows.depth + recipe.max_leaves - 1)
            self.rules = self.rules._replace(max_depth=deepest)
        self.columns = columns_of(sample, self.rules, progress, threads)
        self.large = max(
            len(node_rows.rows) / PIECES, SMALLEST_PIECE / len(sample.dataset.features)
        )
        self.all_weight = float((sample.split_weights(node_rows.rows) * node_rows.shares).sum())
        self.node_count, self.settled_weight = 0, 0.0

    def run(self, root: _Piece) -> None:
        self._grow(root)
        waiting = self._account_for(root)
        if not waiting:
            return
        finished: queue.SimpleQueue[Future[_Piece]] = queue.SimpleQueue()
        workers, running = thread_count(self.threads), 0
        with ThreadPoolExecutor(workers) as pool:
            while waiting or running:
                # Depth first, so that few copies of shared blank rows exist at once.
                while waiting and running <= workers:
                    pool.submit(self._grow, waiting.pop()).add_done_callback(finished.put)
                    running += 1
                waiting += self._account_for(finished.get().result())
                running -= 1

    def _grow(self, piece: _Piece) -> _Piece:
        assert piece.pending
        (entries, cases, branch), piece.pending = piece.pending, None
        size = branch.stop - branch.start + branch.blank_stop - branch.blank_start
        scratch = new_scratch(self.rules, self.columns)
        most_nodes = min(NODES_PER_CALL, TOTALS_PER_CALL // self.rules.width)
        most_splits = 1 if size > self.large else most_nodes
        room = min(4 * size, 2 * most_splits, most_nodes) + 2 * len(scratch.tally) + 4
        output = new_output(self.rules, room)
        cancelled = np.frombuffer(self.progress.cancel_flag, np.uint8)
        first = branch._replace(node=ROOT)
        left = grow_nodes(
            entries, cases, first, most_splits, self.rules, self.columns, scratch, output, cancelled
        )
        for pending in left:
            output.blank_share[pending[2].node] = pending[2].blank_share
            piece.below.append((pending[2].node, _Piece(pending)))
        piece.arrays = _node_arrays(output)
        leaves = piece.arrays["totals"][piece.arrays["branch_count"] == 0]
        piece.settled_weight = leaves[:, : self.rules.width].sum()
        return piece

    def _account_for(self, piece: _Piece) -> list[_Piece]:
        self.node_count += len(piece.arrays["totals"])
        self.settled_weight += piece.settled_weight
        self.progress.report("Growing the tree", self.settled_weight / self.all_weight)
        most = min(MOST_NODES, MOST_NODE_TOTALS // self.rules.width)
        most = min(most, max(2 * len(self.sample.rows), MOST_SPARSE_TOTALS // self.rules.width))
        if self.node_count > most:
            widest = max(self.sample.dataset.fields, key=lambda field: len(field.categories))
            cause = f", or set aside {widest.name}, which has {len(widest.categories):,} categories"
            remedy = "Limit its depth" + (cause if len(widest.categories) > 20 else "")
            raise TreeTooLarge(f"This tree would have more than {most:,} nodes. {remedy}.")
        return [below for _, below in piece.below]


def _node_arrays(output: growth.Output) -> Arrays:
    nodes, keys = output.used
    splits = output.splits[:nodes]
    return {
        "first_child": splits[:, growth.FIRST_CHILD].copy(),
        "branch_count": splits[:, growth.CHILD_COUNT].copy(),
        "column": np.maximum(splits[:, growth.COLUMN], 0),
        "low": splits[:, growth.LOW].copy(),
        "high": splits[:, growth.HIGH].copy(),
        "key_start": splits[:, growth.KEY_START].copy(),
        "key_count": splits[:, growth.KEY_COUNT].copy(),
        "saw_blanks": splits[:, growth.SAW_BLANKS] > 0,
        "blank_share": output.blank_share[:nodes].copy(),
        "totals": output.totals[:nodes].copy(),
        "keys": output.keys[:keys, 0].astype(float),
        "key_branch": output.keys[:keys, 1].copy(),
    }


def _assembled(root: _Piece) -> Arrays:
    pieces, grafts = [root], []
    for position, piece in enumerate(pieces):
        for node, below in piece.below:
            pieces.append(below)
            grafts.append(Graft(position, node, below.arrays))
    return joined(root.arrays, grafts)


def _as_tree(sample: Sample, recipe: Recipe, arrays: dict[str, Any]) -> Tree:
    low, high, column = arrays.pop("low"), arrays.pop("high"), arrays["column"]
    tree = replace(bare_tree(sample, recipe, arrays["totals"]), **arrays)
    on_numbers = (tree.branch_count > 0) & (sample.dataset.category_count[column] == 0)
    if tree.method.tests_significance:
        banded = np.flatnonzero(on_numbers).tolist()
        return with_splits(tree, {node: _between_bands(tree, node, sample) for node in banded})
    threshold = np.where(high == structures.BLANK_RANK, np.inf, np.nan)
    cuts = np.flatnonzero(on_numbers & np.isnan(threshold))
    cuts = cuts[np.argsort(column[cuts], kind="stable")]
    for nodes in np.split(cuts, np.flatnonzero(np.diff(column[cuts])) + 1) if len(cuts) else []:
        position = int(column[nodes[0]])
        threshold[nodes] = thresholds(sample, tree.method, position, low[nodes], high[nodes])
    return replace(tree, threshold=threshold)


def _between_bands(tree: Tree, node: int, sample: Sample) -> Split:
    """The kernel leaves the numbers of CHAID's bands as the keys."""
    own = slice(tree.key_start[node], tree.key_start[node] + tree.key_count[node])
    column, bands, split = int(tree.column[node]), tree.keys[own], Node(tree, node).split
    assert split
    breaks = breaks_between(sample, column, bands.astype(np.int64), tree.key_branch[own])
    return replace(split, breaks=breaks, groups=None)


def best_first(tree: Tree, most_leaves: int) -> Tree:
    """Keep the splits that growing the best one first would have made within the limit."""
    if tree.leaf_count <= most_leaves:
        return tree
    losses = tree.target.loss(tree.totals, tree.recipe.criterion)
    gains = np.zeros(tree.id_count)
    gains[tree.inner_ids] = losses[tree.inner_ids] - tree.sum_over_children(losses, tree.inner_ids)
    gains = np.round(gains / losses[ROOT], 12)  # so that ties go to the earlier node
    unsplit, leaves = np.ones(tree.id_count, bool), 1
    frontier = [(0.0, ROOT)]
    while frontier and leaves < most_leaves:
        node = tree.node(heapq.heappop(frontier)[1])
        if node.children and leaves + len(node.children) - 1 <= most_leaves:
            unsplit[node.id], leaves = False, leaves + len(node.children) - 1
            for child in node.children:
                heapq.heappush(frontier, (-gains[child.id], child.id))
    return replace(tree, is_cut=unsplit & (tree.branch_count > 0)).without_ghosts()
