"""The segments of a tree in the order of their rates, with all their figures."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels.arrays import Flags, Floats, Longs
from engine.learning.fitting import parts_of
from engine.learning.study import Study
from engine.model.node import Node
from engine.model.tree import Tree
from engine.notices import Notice
from engine.progress import Progress
from engine.segments.drift import Drift, drift_between
from engine.segments.figures import Figures, expected_figures, sample_figures, training_figures
from engine.statistics import ratio


@dataclass(frozen=True, eq=False)
class Segments:
    """A place is a segment's number less 1, and indexes every array here."""

    training: Figures
    holdout: Figures | None = None
    later: Figures | None = None
    later_name: str = ""  # of its file
    is_holdout_unseen: bool = True  # or else it helped to prune the tree
    earlier: Figures | None = None  # what `later` is compared with, if not the training rows
    notices: tuple[Notice, ...] = ()  # about the later rows
    rows_each: float = 1  # of a customer, whose rows fall into a segment together

    @property
    def tree(self) -> Tree:
        return self.training.tree

    @cached_property
    def expected(self) -> Figures:
        return expected_figures(self.tree)

    @property
    def leading(self) -> Figures:
        """Those that the tree answers by. They come first wherever both are shown."""
        return self.expected if self.tree.answers_by_expectation else self.training

    @property
    def then(self) -> Figures:
        return self.earlier or self.training

    @property
    def holdout_name(self) -> str:
        return holdout_name(is_unseen=self.is_holdout_unseen)

    def node(self, place: int) -> Node:
        return Node(self.tree, int(self.tree.segment_ids[place]))

    @cached_property
    def order(self) -> Longs:
        """The places from the highest rate down; where amounts differ, from the best paying."""
        leading = self.leading
        if self._is_by_money:
            return self.sorted_by(ratio(leading.lead_of_acting, leading.known), descending=True)
        return self.sorted_by(leading.rate, descending=True)

    @property
    def _is_by_money(self) -> bool:
        target = self.tree.target
        is_for_another = target.terms.acting not in (None, target.class_of_interest)
        return bool(self.tree.policy.varying or is_for_another)

    @property
    def order_text(self) -> str:
        return (
            "best paying first"
            if self._is_by_money
            else f"highest {self.tree.target.level_name} first"
        )

    @property
    def is_acted_on(self) -> Flags:
        tree = self.tree
        return tree.predicted_class[tree.segment_ids] == tree.target.acting_choice

    def sorted_by(self, key: NDArray[Any], descending: bool) -> Longs:
        """Blanks go last. Among equals, the larger segment matters more."""
        return np.lexsort((-self.training.rows, np.round(-key if descending else key, 12)))

    def cumulative(self, values: Floats) -> Floats:
        """Per segment, the sum over it and those with higher rates."""
        sums = np.empty(len(values))
        sums[self.order] = np.cumsum(values[self.order])
        return sums

    @cached_property
    def drift(self) -> Drift | None:
        return (
            drift_between(self.then, self.expected, self.later, self.rows_each)
            if self.later
            else None
        )


def holdout_name(*, is_unseen: bool) -> str:
    """Rows that helped to prune the tree are no test of it."""
    return "hold-out" if is_unseen else "pruning"


def segments_of(tree: Tree, study: Study | None, progress: Progress) -> Segments:
    segments = Segments(training_figures(tree))
    if study is None or not len(study.fit.holdout_rows):
        return segments
    held = parts_of(study.table, study.fit).test
    holdout = sample_figures(tree, held, study.table, progress)
    return replace(segments, holdout=holdout, is_holdout_unseen=not study.fit.holdout_played_a_part)
