"""What the user wants of a tree's answers, apart from how it was grown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from engine.kernels.arrays import Longs
from engine.model.row_figures import NO_FIGURES, RowFigures
from engine.targets.payoffs import Payoffs, Price

Value = TypeVar("Value")


@dataclass(frozen=True)
class AnswerPolicy:
    """Answers are codes, and leaves are node ids, of the tree that holds it."""

    payoffs: Payoffs = ()
    answers: Mapping[int, int] = field(default_factory=dict)  # set by hand, by leaf
    names: Mapping[int, str] = field(default_factory=dict)  # by leaf
    notes: Mapping[int, str] = field(default_factory=dict)  # by leaf
    varying: tuple[Price, ...] = ()  # on top of the `payoffs`, which may then all be 0
    budget: float | None = None  # the share of the rows that may be acted on
    figures: RowFigures = NO_FIGURES

    @property
    def money_alone(self) -> "AnswerPolicy":
        return AnswerPolicy(self.payoffs, varying=self.varying, budget=self.budget)

    def renumbered(self, old_ids: Longs) -> "AnswerPolicy":
        """For a tree that has these nodes alone, in this order."""
        if not (self.answers or self.names or self.notes or self.figures is not NO_FIGURES):
            return self
        new_ids = {old: new for new, old in enumerate(old_ids.tolist())}

        def moved(by_leaf: Mapping[int, Value]) -> dict[int, Value]:
            return {new_ids[leaf]: value for leaf, value in by_leaf.items() if leaf in new_ids}

        answers, names, notes = moved(self.answers), moved(self.names), moved(self.notes)
        figures = self.figures.of_nodes(old_ids)
        return replace(self, answers=answers, names=names, notes=notes, figures=figures)
