"""What each answer is worth for a row of each class."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from engine.data.field import Field, Kind
from engine.data.typing import values
from engine.errors import UserError
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.phrases import money_text, quoted, sentence_case
from engine.results.value_kinds import MONEY, ValueKind

Payoffs = tuple[
    tuple[float, ...], ...
]  # [true class, or other part][answer]; empty where there is no money

LIKELIER_WINS_BY = 1e-6  # of the smallest payoff, among answers that pay the same


class MoneyTerms(NamedTuple):
    """The user's words for money."""

    action: str = ""  # a verb, such as "call"
    currency: str = ""
    outcome: str = ""  # such as "sale"
    acting: int | None = None  # the class that it is for, whichever is looked for

    def deed(self, acts: bool) -> str:
        """Empty if the action has no name."""
        verb = self.action.lower() if self.action[1:].islower() else self.action  # but not SMS
        return self.action and (sentence_case(self.action) if acts else f"Don't {verb}")

    def text(self, amount: float, **how: Any) -> str:
        """As `money_text`. A sign stands before the amount, and a word such as EUR after it."""
        text = money_text(amount, **how)
        if not text or not self.currency or self.currency[-1].isalpha():
            return f"{text} {self.currency}".rstrip() if text else ""
        digits = text.lstrip("+−")
        return text.removesuffix(digits) + self.currency + digits

    @property
    def kind(self) -> ValueKind:
        return replace(MONEY, text=self.text)


NO_TERMS = MoneyTerms()


class Price(NamedTuple):
    """A payoff that differs from row to row: `factor` times a formula."""

    part: int
    answer: int
    factor: float
    formula: str


@dataclass(frozen=True, eq=False)
class RowPayoffs:
    """What the answers are worth for each of some rows."""

    fixed: Payoffs
    varying: tuple[tuple[Price, Floats], ...] = ()  # each with its formula's value per row

    def at(self, rows: Longs) -> "RowPayoffs":
        return replace(self, varying=tuple((price, each[rows]) for price, each in self.varying))

    def of(self, parts: Longs | int, answers: Longs | int, count: int) -> Floats:
        """For each of the `count` rows."""
        amounts = np.zeros(count) + np.array(self.fixed)[parts, answers]
        for price, each in self.varying:
            amounts += ((parts == price.part) & (answers == price.answer)) * price.factor * each
        return amounts


def scaled_payoffs(payoffs: Payoffs) -> FloatGrid:
    """As they rank answers: real probabilities @ these is highest for the best."""
    amounts = np.array(payoffs, float)
    unit = np.abs(amounts[amounts != 0]).min() if amounts.any() else 1.0
    return amounts / unit + LIKELIER_WINS_BY * np.eye(len(amounts))


def class_code(target: Field, label: str) -> int:
    """Raises `UserError`, naming the classes, if the target has no such one."""
    name = quoted(target.name)
    if target.kind is not Kind.CATEGORY:
        raise UserError(f"The target, {name}, is a number, so it has no class {quoted(label)}.")
    return values.class_code(target, label, f" in {name}")
