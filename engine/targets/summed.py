"""A target that reads two columns, and whose totals are plain sums over the rows."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.data.field import Field
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.phrases import figure, in_digits, quoted
from engine.targets.target import Risk, Tally, Target

ALWAYS, NEVER = 1.0, 0.0


@dataclass(frozen=True)
class Summed(Target):
    """Its own column is a number, or two classes of which the `event` counts as 1."""

    other: Field
    event: int | None

    answer_risk = estimate_risk = Risk.OWN_LOSS
    methods = ("auto", "cart")
    totals_are_sums = True
    amounts_width: ClassVar[int]

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.field, self.other

    def _numbers(self, values: Floats) -> Floats:
        if self.event is None:
            return values
        return np.where(np.isnan(values), np.nan, np.where(values == self.event, ALWAYS, NEVER))

    @abstractmethod
    def _terms(self, outcomes: FloatGrid) -> list[Floats]:
        """For each column of the totals, what each row adds to it. The `amounts` come first."""

    def totals_by_part(
        self, parts: Longs, part_count: int, values: Floats, weights: Floats
    ) -> FloatGrid:
        sums = [np.bincount(parts, weights * term, part_count) for term in self._terms(values)]
        return np.column_stack(sums).astype(float)

    def totals_by_node(
        self, tally: Tally, values: Floats, weights: Floats, estimates: FloatGrid
    ) -> FloatGrid:
        return _by_node(tally, self._terms(values), weights)

    def amounts_by_node(self, tally: Tally, values: Floats, weights: Floats) -> FloatGrid:
        return _by_node(tally, self._terms(values)[: self.amounts_width], weights)

    def tally_centres(self, estimates: FloatGrid) -> Floats:
        return np.zeros(len(estimates))

    def pooled(self, totals: FloatGrid) -> Floats:
        return totals.sum(axis=0)

    def amounts(self, totals: FloatGrid) -> FloatGrid:
        return totals[..., : self.amounts_width]

    def impurity(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        weight = self.split_weight(totals)
        return self.loss(totals) / np.where(weight > 0, weight, 1)

    @property
    def sought_name(self) -> str | None:
        return None if self.event is None else self.field.categories[self.event]

    @property
    def _outcome_in_full(self) -> str:
        return self.title if self.event is None else f"{self.title} = {self.sought_name}"

    @property
    def outcome(self) -> str:
        return quoted(self._outcome_in_full)

    def gain_text(self, gain: float, extra_digits: int = 0) -> str:
        return in_digits(gain, 4 + extra_digits) if extra_digits else figure(gain)


def _by_node(tally: Tally, terms: list[Floats], weights: Floats) -> FloatGrid:
    nothing = np.zeros(len(weights))
    return np.column_stack([tally(nothing, weights * term)[:, 0] for term in terms])
