"""What formulas of the rows come to at each node: amounts of money, and measures."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engine.data.formulas.measures import Measure, RowFormula
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.phrases import figure
from engine.results.value_kinds import SHARE, ValueKind

FIGURE = ValueKind(figure, "#,##0.00##")


class Measured(NamedTuple):
    name: str
    is_share: bool
    values: Floats  # per node; NaN where it has none

    @property
    def kind(self) -> ValueKind:
        return SHARE if self.is_share else FIGURE


class Formulas(NamedTuple):
    amounts: tuple[RowFormula, ...] = ()
    measures: tuple[Measure, ...] = ()


NO_FORMULAS = Formulas()


@dataclass(frozen=True, eq=False)
class RowFigures:
    # By formula: per node and paid part, its mean in such rows.
    amounts: Mapping[str, FloatGrid] = field(default_factory=dict)
    measures: tuple[Measured, ...] = ()
    formulas: Formulas = NO_FORMULAS  # for other rows; a copy without rows has none
    for_readers: Mapping[str, str] = field(default_factory=dict)  # amounts, without identifiers

    def of_nodes(self, ids: Longs) -> "RowFigures":
        return replace(
            self,
            amounts={text: means[ids] for text, means in self.amounts.items()},
            measures=tuple(each._replace(values=each.values[ids]) for each in self.measures),
        )

    def measure(self, name: str | None) -> Measured | None:
        return next((each for each in self.measures if each.name == name), None)


NO_FIGURES = RowFigures()
