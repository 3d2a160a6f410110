"""One column at one node, summed by value, so that any band's rows and rate are known at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.field import Field
from engine.explain.candidates import NodeReport
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.learning.fitting import training_sample
from engine.learning.round_values import roundest
from engine.learning.study import Study
from engine.model.tree import Tree
from engine.statistics import ratio

# A tally has real rows, their sampling weight, and then that weight × each of the `outcomes`.
ROWS, AMOUNT, OUTCOME = 0, 1, 2
MOST_CLASSES = 5
USUAL_LEAST = 0.05  # of the node's rows in a suggested band, unless the user has set a limit


@dataclass(frozen=True, eq=False)
class RateProfile:
    tree: Tree
    column: int
    least: float  # rows in a suggested band
    classes: list[int]  # whose rates are tallied, that of interest first; none for a number target
    levels: Floats  # the values at the node: numbers ascending, categories as they are listed
    tallies: FloatGrid  # per level
    blanks: Floats  # their tally
    # Per row that has a value:
    row_levels: Longs
    targets: Floats
    weights: Floats  # as splits are weighed

    @property
    def field(self) -> Field:
        return self.tree.features[self.column]

    @property
    def has_order(self) -> bool:
        return self.field.ordered or not self.field.categories

    @property
    def outcomes(self) -> list[str]:
        tree = self.tree
        return [tree.classes[code] for code in self.classes] or [tree.target.level_title]

    @cached_property
    def running(self) -> FloatGrid:
        """The tally of the first 0, 1, 2… levels. A cut's place is the number of levels below."""
        return np.vstack([0 * self.blanks, np.cumsum(self.tallies, axis=0)])

    @cached_property
    def shares(self) -> Floats:
        """Of the rows that have a value, those below each place."""
        return self.running[:, ROWS] / (self.running[-1, ROWS] or 1)

    @property
    def total(self) -> Floats:
        return self.running[-1] + self.blanks

    def places(self, breaks: tuple[float, ...]) -> Longs:
        return np.searchsorted(self.levels, breaks, "right")

    def bands(self, breaks: tuple[float, ...]) -> FloatGrid:
        return np.diff(self.running[[0, *self.places(breaks), -1]], axis=0)

    def cut_between(self, first: int, last: int) -> float:
        """The roundest at any of these places."""
        return roundest(self.field, float(self.levels[first - 1]), float(self.levels[last]))

    def cut_near(self, share: float, within: float) -> float:
        """The roundest with about this share of the rows below it. Needs two levels."""
        inner = self.shares[1:-1]
        first, end = np.searchsorted(inner, [share - within, share + within]).tolist()
        if first == end:
            sides = max(first - 1, 0), min(first, len(inner) - 1)
            first = min(sides, key=lambda side: abs(inner[side] - share))
            end = first + 1
        return self.cut_between(first + 1, end)

    def even_cuts(self, count: int) -> tuple[float, ...]:
        """Round ones, for up to `count` bands of about equal size."""
        steps = range(1, count if len(self.levels) > 1 else 0)
        return tuple(sorted({self.cut_near(step / count, 0.25 / count) for step in steps}))

    def text(self, rate: float) -> str:
        if np.isnan(rate):
            return "–"
        return self.tree.target.level_text(rate)

    def rates(self, tallies: FloatGrid | Floats, outcome: int = 0) -> Floats:
        """Or means, or effects; NaN where there are no rows."""
        if self.tree.target.totals_are_sums:
            return self.tree.target.level(tallies[..., OUTCOME:])
        return ratio(tallies[..., OUTCOME + outcome], np.maximum(tallies[..., AMOUNT], 0))


def rate_profile(
    study: Study, report: NodeReport, column: int, branches: FloatGrid | None = None
) -> RateProfile:
    """While no class is singled out, it is about the one in which these branches differ most."""
    tree, sample = study.tree, training_sample(study.table, study.fit)
    if branches is not None and tree.is_about_all_classes:
        tree = tree.looking_for(_most_parted_class(branches))
    rows, shares, field = report.node_rows.rows, report.node_rows.shares, tree.features[column]
    values = sample.dataset.features[column].values[rows]
    known = ~np.isnan(values)
    if field.categories:
        ranks = np.array(field.ranks())[values[known].astype(np.int64)]
        ranks, row_levels = np.unique(ranks, return_inverse=True)
        levels = np.array(field.display_order(), float)[ranks]
    else:
        levels, row_levels = np.unique(values[known], return_inverse=True)
    parts = np.full(len(rows), len(levels))
    parts[known] = row_levels
    targets, amounts = sample.split_values(rows), sample.sampling_weights(rows) * shares
    classes = _classes_to_show(tree, report.node.id)
    outcomes = [targets == code for code in classes] or [targets]
    summed = (sample.sizes(rows) * shares, amounts, *(amounts * each for each in outcomes))
    tallies = np.column_stack(
        [np.bincount(parts, each, len(levels) + 1) for each in summed]
    ).astype(float)
    if tree.target.totals_are_sums:
        totals = sample.totals_by_part(parts, len(levels) + 1, rows, amounts)
        tallies = np.hstack([tallies[:, :OUTCOME], totals])
    least = tree.recipe.min_leaf
    if study.fit.options.min_leaf is None:
        least = max(least, np.ceil(USUAL_LEAST * report.node.rows - 1e-9))
    weights = sample.split_weights(rows) * shares
    by_level = levels, tallies[:-1], tallies[-1]
    return RateProfile(
        tree, column, least, classes, *by_level, row_levels, targets[known], weights[known]
    )


def _most_parted_class(branches: FloatGrid) -> int:
    sizes = branches.sum(axis=1, keepdims=True)
    surplus = branches - sizes * branches.sum(axis=0) / sizes.sum()
    return int(np.nansum(ratio(surplus**2, sizes), axis=0).argmax())


def _classes_to_show(tree: Tree, node_id: int) -> list[int]:
    if tree.target.class_of_interest is None:
        return []
    amounts = tree.real_totals[node_id]
    common = np.argsort(-amounts, kind="stable")[: np.count_nonzero(amounts)].tolist()
    others = (
        [code for code in common if code != tree.target.class_of_interest]
        if len(tree.classes) > 2
        else []
    )
    return [tree.target.class_of_interest, *others[: MOST_CLASSES - 1]]
