"""One column at one node: how its values are spread, and what each cut of it would gain."""

from dataclasses import dataclass

import numpy as np

from engine.explain.candidates import NodeReport, SplitFigures
from engine.kernels import structures
from engine.kernels.arrays import Flags, FloatGrid, Floats, Longs
from engine.learning.dataset import Sample
from engine.learning.fitting import training_sample
from engine.learning.grow.thresholds import thresholds
from engine.learning.study import Study
from engine.model.options import Recipe
from engine.targets.impurity import BY_DEVIANCE, OF_NUMBERS, running_purity

MOST_CUTS = 600
BINS = 24
MOST_CLASSES = 6


@dataclass(frozen=True, eq=False)
class CutCurve:
    """The cuts that the method allows, or all if it allows none. Of very many, each stretch's best.

    A gain is under the tree's impurity, after blanks and the penalty. Gain ratio cuts by gain too.
    """

    cuts: Floats
    gains: Floats
    edges: Floats  # of the histogram's bins
    classes: list[int | None]  # codes; None stands for all the other rows
    rows: FloatGrid  # [class, bin]


def cut_curve(study: Study, report: NodeReport, figures: SplitFigures) -> CutCurve | None:
    """None for a column of categories, or with fewer than two values at the node."""
    sample, recipe = training_sample(study.table, study.fit), study.tree.recipe
    column = figures.split.column
    if figures.split.field.categories:
        return None
    shares = np.zeros(study.table.row_count)
    shares[report.node_rows.rows] = report.node_rows.shares
    everything, ascending = (
        sample.dataset.features[column].values,
        sample.dataset.rows_at_ranks(column),
    )
    ranks = np.flatnonzero(shares[ascending] > 0)
    blank = report.node_rows.rows[np.isnan(everything[report.node_rows.rows])]
    rows, known = np.concatenate([ascending[ranks], blank]), len(ranks)
    values = everything[rows[:known]]
    if not known or values[0] == values[-1]:
        return None
    targets, weights = sample.split_values(rows), sample.split_weights(rows) * shares[rows]
    sizes = sample.sizes(rows) * shares[rows]
    gains = _gains(values, targets, weights, sizes, recipe, len(sample.target.classes))
    places = _thinned(np.flatnonzero(np.isfinite(gains)), gains)
    cuts = thresholds(sample, recipe.traits, column, ranks[places], ranks[places + 1])
    histogram = _histogram(values, targets[:known], sizes[:known], sample)
    return CutCurve(cuts, gains[places] - figures.penalty, *histogram)


def _gains(
    values: Floats, targets: Floats, weights: Floats, sizes: Floats, recipe: Recipe, classes: int
) -> Floats:
    """For the cut after each value but the last; -inf where there is none. Blank rows come last."""
    known, everything = len(values), np.arange(len(weights))
    orders = [(everything[:known] if recipe.traits.shares_blanks else everything, 0)]
    if not recipe.traits.shares_blanks and known < len(weights):
        orders.append((np.roll(everything, -known), len(weights) - known))
    least, apart = recipe.min_leaf, values[1:] > values[:-1]
    distinct: Flags = apart
    if recipe.traits.guards_against_chance:
        tenth = 0.1 * sizes[:known].sum() / max(classes, 2)
        least = max(least, min(tenth, structures.C45_LARGEST_SIDE_LIMIT))
        apart = values[1:] > values[:-1] + structures.C45_NEAREST_NEIGHBOURS
    allowed, every = np.full((2, known - 1), -np.inf)
    for order, start in orders:
        cuts = slice(start, start + known - 1)
        falls = _falls(targets[order], weights[order], recipe.criterion)[cuts]
        left = np.cumsum(sizes[order])
        fits = apart & (np.minimum(left, left[-1] - left)[cuts] >= least - structures.C45_TIE)
        allowed = np.where(fits, np.maximum(allowed, falls), allowed)
        every = np.where(distinct, np.maximum(every, falls), every)
    return (allowed if np.isfinite(allowed).any() else every) / weights.sum()


def _falls(targets: Floats, weights: Floats, criterion: str) -> Floats:
    """The loss saved by cutting after each row but the last."""
    if criterion in OF_NUMBERS and criterion != BY_DEVIANCE:
        targets = targets - np.average(targets, weights=weights)
    left = running_purity(targets, weights, criterion)
    right = running_purity(targets[::-1], weights[::-1], criterion)[::-1]
    return np.maximum(left[:-1] + right[1:] - left[-1], 0)


def _thinned(places: Longs, gains: Floats) -> Longs:
    if len(places) <= MOST_CUTS:
        return places
    return np.array([part[np.argmax(gains[part])] for part in np.array_split(places, MOST_CUTS)])


def _histogram(
    ascending: Floats, targets: Floats, shares: Floats, sample: Sample
) -> tuple[Floats, list[int | None], FloatGrid]:
    low, high = float(ascending[0]), float(ascending[-1])
    along = np.linspace(0, 1, BINS + 1)
    edges = low * (1 - along) + high * along
    if high - low <= 10 * BINS and abs(low) < 1e15 and (ascending == np.floor(ascending)).all():
        # Bins of equally many whole numbers; otherwise some would look fuller than they are.
        width = np.ceil((high - low + 1) / BINS)
        edges = np.arange(low - 0.5, high + width, width)
    bins = np.searchsorted(edges[1:-1], ascending, "left")
    if not sample.target.classes:
        return edges, [None], np.bincount(bins, shares, len(edges) - 1)[None].astype(float)
    codes = targets.astype(np.int64)
    counts = np.bincount(codes, shares, len(sample.target.classes))
    named = sorted(
        np.argsort(-counts, kind="stable")[: min(MOST_CLASSES, np.count_nonzero(counts))]
    )
    series = np.full(len(counts), len(named))
    series[named] = np.arange(len(named))
    classes: list[int | None] = [int(code) for code in named]
    classes += [None] * bool(np.count_nonzero(counts) > len(named))
    cells = np.bincount(
        series[codes] * (len(edges) - 1) + bins, shares, len(classes) * (len(edges) - 1)
    )
    return edges, classes, cells.reshape(len(classes), -1).astype(float)
