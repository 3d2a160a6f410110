"""A sample and a recipe in the form that the growing kernels take."""

from dataclasses import dataclass

import numpy as np

from engine.kernels import compiler, structures
from engine.kernels.arrays import FloatGrid, Floats, LongGrid, Longs
from engine.kernels.growth import SPLIT_COLUMNS, Branch, Output
from engine.kernels.partition import select_rows
from engine.kernels.structures import Columns, Rules
from engine.learning.dataset import Sample
from engine.learning.grow.deciles import band_ends
from engine.model.options import Recipe
from engine.progress import Progress

IMPURITIES = {
    "gain": structures.ENTROPY,
    "gain-ratio": structures.ENTROPY,
    "gini": structures.GINI,
    "squared-error": structures.SQUARED_ERROR,
    "effect": structures.SQUARED_ERROR,
    "poisson": structures.POISSON,
}
MANY_VALUES = 0.3  # C4.5 keeps columns with this many categories per row out of the average gain
NO_DEPTH_LIMIT = 1 << 40


@dataclass(frozen=True, eq=False)
class NodeRows:
    """The rows at a node, with the share of each that reaches it."""

    rows: Longs
    shares: Floats
    depth: int = 0


def rules_of(sample: Sample, recipe: Recipe) -> Rules:
    method = recipe.traits
    return Rules(
        impurity=IMPURITIES[recipe.criterion],
        by_ratio=recipe.criterion == "gain-ratio",
        c45=method.guards_against_chance,
        two_groups=not (method.branch_per_category or method.tests_significance),
        merges=method.tests_significance,
        width=max(1, len(sample.target.classes)),
        min_split=float(recipe.min_split),
        min_leaf=float(recipe.min_leaf),
        min_gain=float(recipe.min_gain),
        max_depth=NO_DEPTH_LIMIT
        if recipe.max_depth is None
        else min(recipe.max_depth, NO_DEPTH_LIMIT),
    )


def columns_of(sample: Sample, rules: Rules, progress: Progress, threads: int | None) -> Columns:
    dataset = sample.dataset
    counts = dataset.category_count
    averaged = np.ones(len(counts), bool)
    near = np.zeros((len(counts), 0), np.int32), np.zeros(len(counts), np.int32)
    if rules.c45:
        few_values = counts < MANY_VALUES * sample.size - structures.C45_TIE
        averaged = few_values if few_values.any() else averaged
        near = dataset.near_ranks(progress, threads)
    ordered = np.array([field.ordered or not field.categories for field in dataset.fields])
    places = np.tile(np.arange(counts.max(), dtype=np.int32), (len(counts), 1))
    for column in np.flatnonzero(ordered & (counts > 0)):
        places[column, : counts[column]] = dataset.fields[column].ranks()
    ends = band_ends(sample) if rules.merges else np.zeros((len(counts), 0), np.int32)
    return Columns(counts, averaged, *near, dataset.nlogn(), ordered, places, ends)


def root_of(
    sample: Sample, node_rows: NodeRows, progress: Progress, threads: int | None
) -> tuple[LongGrid, FloatGrid, Branch]:
    """Entries and cases that the kernels may rearrange."""
    compiler.prepare(len(node_rows.rows) * len(sample.dataset.features), progress)
    dataset, orders = sample.dataset, sample.dataset.sort(progress, threads)
    has_sizes = sample.is_weighted or dataset.split_factors is not None
    cases = np.zeros((orders.shape[1], 2 + has_sizes))
    cases[node_rows.rows, -1] = sample.sizes(node_rows.rows) * node_rows.shares
    cases[node_rows.rows, structures.TARGET] = sample.split_values(node_rows.rows)
    weights = sample.split_weights(node_rows.rows) * node_rows.shares
    cases[node_rows.rows, structures.WEIGHT] = weights
    chosen = cases[:, structures.WEIGHT] > 0
    count, marks = int(np.count_nonzero(chosen)), chosen.astype(np.uint8)
    if 0 < len(sample.target.classes) <= structures.FEW_CLASSES:
        marks *= cases[:, structures.TARGET].astype(np.uint8) + 1
    entries = np.empty((len(orders), count), np.int64)

    def select(column: int) -> None:
        progress.check()
        values = dataset.features[column].values
        codes = values if dataset.category_count[column] else values[:0]
        codes = np.require(codes, requirements=["C", "W"])  # the kernel's one signature
        select_rows(orders[column], dataset.known[column], codes, marks, entries[column])

    dataset.for_each_column(select, threads)
    return entries, cases, Branch(0, node_rows.depth, 0, count, count, count, 0.0)


def new_output(rules: Rules, capacity: int) -> Output:
    width = 3 if rules.impurity >= structures.SQUARED_ERROR else rules.width
    return Output(
        np.zeros((capacity, SPLIT_COLUMNS), np.int32),
        np.zeros((capacity, width)),
        np.zeros(capacity),
        np.zeros((capacity, 2), np.int32),
        np.array([1, 0], np.int64),
    )
