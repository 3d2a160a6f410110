"""From splits to a whole tree, with the real cases that reach each node."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from engine.kernels.arrays import FloatGrid, Floats
from engine.learning.dataset import Sample
from engine.learning.grow.kernel_inputs import NodeRows
from engine.model.options import Recipe
from engine.model.prediction import predict, tally
from engine.model.split import Split
from engine.model.split_arrays import with_orders_completed, with_splits
from engine.model.tree import Tree
from engine.progress import Progress


def bare_tree(sample: Sample, recipe: Recipe, totals: FloatGrid) -> Tree:
    """A node for each row of `totals`, and no splits yet."""
    count = len(totals)
    return Tree(
        features=sample.dataset.fields,
        target=sample.target,
        recipe=recipe,
        first_child=np.zeros(count, np.int32),
        branch_count=np.zeros(count, np.int32),
        column=np.zeros(count, np.int32),
        threshold=np.full(count, np.nan),
        key_start=np.zeros(count, np.int32),
        key_count=np.zeros(count, np.int32),
        saw_blanks=np.zeros(count, bool),
        origin=np.zeros(count, np.uint8),
        is_cut=np.zeros(count, bool),
        blank_share=np.zeros(count),
        totals=totals,
        real_counts=np.zeros((count, 0)),
        weight_squares=np.zeros((count, 0)),
        keys=np.zeros(0),
        key_branch=np.zeros(0, np.int32),
        grounds=sample.dataset.grounds,
    )


def tree_of(
    sample: Sample,
    recipe: Recipe,
    totals: FloatGrid,
    splits: Mapping[int, tuple[Split, int]],
    node_rows: NodeRows | None = None,
) -> Tree:
    """`splits` has, for each inner node, its split and the id of its first child."""
    tree = bare_tree(sample, recipe, totals)
    tree.first_child[list(splits)] = [first for _, first in splits.values()]
    tree = with_splits(tree, {node: split for node, (split, _) in splits.items()})
    return with_real_counts(with_orders_completed(tree), sample, Progress(), node_rows)


def with_real_counts(
    tree: Tree, sample: Sample, progress: Progress, node_rows: NodeRows | None = None
) -> Tree:
    """Where weights make `totals` other than cases, count those too, ghosts included."""
    if not sample.is_weighted:
        return tree
    rows, whole = node_rows.rows if node_rows else sample.rows, tree.uncut()
    columns, targets = sample.columns(whole.tested_columns), sample.targets(rows)

    def sums(amounts: Floats) -> FloatGrid:
        tallied = partial(tally, whole, columns, rows, progress)
        return tree.target.amounts_by_node(tallied, targets, amounts)

    sizes = sample.sizes(rows) * (node_rows.shares if node_rows else 1)
    tree = replace(tree, real_counts=sums(sizes))
    if (weights := sample.dataset.weights) is None:
        return tree
    return replace(tree, weight_squares=sums(sizes * weights[rows] ** 2).sum(1, keepdims=True))


def summed_totals(
    tree: Tree, sample: Sample, progress: Progress, node_rows: NodeRows | None = None
) -> FloatGrid:
    """Per node, where totals are sums. Such trees share no blanks, so a row descends only once."""
    rows = node_rows.rows if node_rows else sample.rows
    weights = sample.weights(rows) * (node_rows.shares if node_rows else 1)
    leaves = predict(tree, sample.columns(tree.tested_columns), rows, progress).leaves
    totals = sample.totals_by_part(leaves.astype(np.int64), tree.id_count, rows, weights)
    return tree.sum_over_leaves(totals)
