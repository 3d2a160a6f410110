"""What one set of rows comes to in each segment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from engine.data.formulas.derived import Inputs
from engine.data.table import Table
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.learning.dataset import Sample
from engine.learning.row_figures import TableRows, columns_of, figures_from
from engine.model.money import lead_of_acting, payoff_by_answer
from engine.model.prediction import summed, tally
from engine.model.row_figures import Measured, RowFigures
from engine.model.tree import Tree
from engine.progress import Progress
from engine.statistics import ratio


@dataclass(frozen=True, eq=False)
class Figures:
    """Each array has an entry per segment, by number; NaN where no row says what it is.

    A row with a blank that is shared among branches counts in each by its share.
    """

    tree: Tree
    rows: Floats  # real cases
    counts: FloatGrid  # of those that have a target, as `Tree.counts`
    weight: Floats  # of those, by their sampling weights
    totals: FloatGrid  # of those that have a target: as `Tree.totals`, without class weights
    effective: Floats  # Kish's size of those
    is_expected: bool = False  # `totals` are what as many new rows should come to
    own_figures: RowFigures | None = None  # of formulas, if these are not the training rows

    @property
    def share(self) -> Floats:
        return ratio(self.weight, self.weight.sum())

    @cached_property
    def known(self) -> Floats:
        """The weight of the rows that have a target."""
        return self.tree.target.weight(self.totals)

    @cached_property
    def hits(self) -> Floats:
        """The rows of the class of interest, or the sum of a number."""
        return self.tree.target.hits(self.totals)

    @cached_property
    def rate(self) -> Floats:
        """The target's level: for a number, its mean."""
        return self.tree.target.level(self.totals)

    @property
    def overall(self) -> float:
        return self.rate_of(slice(None))

    def rate_of(self, places: Longs | slice) -> float:
        """Of these segments together."""
        target = self.tree.target
        return float(target.level(target.pooled(self.totals[places])))

    @property
    def has_gains(self) -> bool:
        """Shares of a total make no sense where it is 0, or its parts may differ in sign."""
        can_have = not self.tree.target.is_a_difference
        return bool(can_have and self.hits.any() and (self.hits >= 0).all())

    @property
    def lift(self) -> Floats:
        return ratio(self.rate, self.overall * self.has_gains)

    @property
    def hit_share(self) -> Floats:
        return ratio(self.hits, self.hits.sum() * self.has_gains)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        """The 95% range of the true level."""
        if self.is_expected:
            return self.tree.expected_range(self.tree.segment_ids)
        return self.tree.target.level_range(self.totals, self.effective / self.repeats)

    @property
    def repeats(self) -> Floats:
        """So many of a segment's rows prove as much as one, if customers recur as in training."""
        ids = self.tree.segment_ids
        independent = self.tree.expectation.independent_rows[ids]
        return np.nan_to_num(ratio(self.tree.effective_rows[ids], independent), nan=1)

    def range_text(self, place: int) -> str:
        low, high = self.interval
        return self.tree.target.range_text(low[place], high[place])

    @cached_property
    def accuracy(self) -> Floats:
        """Where there are classes, the share of the one that the tree answers."""
        return ratio(self._of_own_answers(self.totals), self.known)

    @cached_property
    def payoff_by_answer(self) -> FloatGrid:
        return payoff_by_answer(self.tree, self.totals, self.tree.segment_ids, self.own_figures)

    @property
    def measures(self) -> list[Measured]:
        figures, ids = self.own_figures or self.tree.policy.figures, self.tree.segment_ids
        return [each._replace(values=each.values[ids]) for each in figures.measures]

    @property
    def lead_of_acting(self) -> Floats:
        return lead_of_acting(self.payoff_by_answer, self.tree.target.acting_choice or 0)

    @cached_property
    def payoff(self) -> Floats:
        """Of the answers that the tree gives."""
        return self._of_own_answers(self.payoff_by_answer)

    def _of_own_answers(self, by_class: FloatGrid) -> Floats:
        answers = self.tree.predicted_class[self.tree.segment_ids]
        return by_class[np.arange(len(answers)), answers]


def training_figures(tree: Tree) -> Figures:
    """Needs no table."""
    ids = tree.segment_ids
    totals = tree.real_totals[ids]
    weight = tree.target.weight(totals)
    return Figures(
        tree, tree.row_counts[ids], tree.counts[ids], weight, totals, tree.effective_rows[ids]
    )


def expected_figures(tree: Tree) -> Figures:
    totals = tree.expected_totals[tree.segment_ids]
    return replace(training_figures(tree), totals=totals, is_expected=True)


def figures_of(
    tree: Tree,
    columns: Sequence[Floats],
    outcomes: Floats,
    rows: Longs,
    amounts: tuple[Floats | None, Floats | None],
    inputs: Inputs,
    progress: Progress,
    unit: float | None = None,
) -> Figures:
    """`columns` are the tree's tested ones, and `inputs` those that its formulas may read.

    `amounts` are each row's count and its weight. The weights are divided by `unit`, which is by
    default their average.
    """
    counts, weights = (np.ones(len(rows)) if each is None else each[rows] for each in amounts)
    some = TableRows(inputs, columns, rows, counts * weights, outcomes[rows])
    own = figures_from(tree, tree.policy.figures.formulas, some, progress)
    weights = weights / (unit or np.average(weights, weights=counts))
    ids, target = tree.segment_ids, tree.target
    known = counts * weights * target.is_known(outcomes[rows])
    tallied = partial(tally, tree, columns, rows, progress)

    def sums(amounts: Floats) -> Floats:
        return summed(tree, columns, rows, progress, amounts)[ids]

    filled = np.nan_to_num(outcomes[rows])
    totals = target.totals_by_node(tallied, filled, known, tree.estimates)[ids]
    weight = target.weight(totals)
    effective = np.nan_to_num(ratio(weight**2, sums(known * weights)))
    cases = target.amounts(totals)
    if amounts[1] is not None:
        cases = target.amounts_by_node(tallied, filled, counts * (known > 0))[ids]
    return Figures(
        tree, sums(counts), cases, sums(counts * weights), totals, effective, own_figures=own
    )


def sample_figures(tree: Tree, sample: Sample, table: Table, progress: Progress) -> Figures:
    """Of some rows of the tree's own table."""
    dataset, unit = sample.dataset, sample.dataset.weight_unit
    amounts = dataset.counts, None if dataset.weights is None else dataset.weights * unit
    tested, inputs = sample.columns(tree.tested_columns), columns_of(table)
    return figures_of(tree, tested, dataset.outcomes, sample.rows, amounts, inputs, progress, unit)
