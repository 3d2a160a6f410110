"""What a tree's figures rest on, and the words for it in every medium."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.field import Field, Formula
from engine.data.formulas.checking import expression_of
from engine.data.formulas.derived import Inputs, original_fields, values_of
from engine.data.formulas.expression import Expression
from engine.data.quoting import formula_for_readers, private_names
from engine.data.table import Table
from engine.kernels.arrays import Flags
from engine.messages import Message, say
from engine.model.options import BaseRate
from engine.phrases import clipped, quoted

LONGEST_WHERE, LONGEST_NAME = 60, 24  # characters, where a phrase shares its line with others
BRIEF_WHERE = 26  # in the status bar of a small window


@dataclass(frozen=True)
class Grounds:
    """The filter that chose a tree's rows, and the columns that count and weigh them."""

    where: str = ""  # the filter for readers, without the identifiers that it looks for
    filter: Formula | None = None  # None also where a copy without rows was not to have it
    is_private: bool = False  # the filter reads identifiers or free text
    count: str | None = None
    weight: str | None = None
    base_rate: BaseRate | None = None
    class_factors: tuple[float, ...] = ()  # with a base rate, what each class's rows weigh

    @cached_property
    def filter_inputs(self) -> list[Field]:
        """The columns that a row must have, to be checked against the filter."""
        return original_fields(self.filter.inputs) if self.filter else []

    @property
    def test(self) -> Expression:
        """The filter, ready to compute. Raises `FormulaError`."""
        assert self.filter
        return expression_of(self.filter, is_test=True)

    def passes(self, inputs: Inputs) -> Flags:
        """The filter means what it did in the first table, with its formulas and its blanks."""
        return np.asarray(values_of(self.test, inputs) == 1)

    @property
    def weighted(self) -> str:
        """To stand beside a figure. Empty without a weight or a base rate."""
        by_weight = self.weight and f"weighted by {_name(self.weight, LONGEST_NAME)}"
        by_rate = f"at a true rate of {self.base_rate.share_text}" if self.base_rate else ""
        return ", ".join(filter(None, [by_weight, by_rate]))

    def with_weight(self, text: str) -> str:
        """Figures in words, and then the name of their weight, if they have one."""
        if not self.weighted:
            return text
        if text.endswith("."):
            return f"{text} {self.weighted[0].upper()}{self.weighted[1:]}."
        return f"{text}, {self.weighted}"

    def introducing(self, sentence: str) -> str:
        """As in "Where [age]>30, weighted by “w”: 80% right." """
        where = f"where {clipped(self.where, BRIEF_WHERE)}" if self.where else ""
        if not (scope := ", ".join(filter(None, [where, self.weighted]))):
            return sentence
        return f"{scope[0].upper()}{scope[1:]}: {sentence[0].lower()}{sentence[1:]}"

    @property
    def own_rows(self) -> Message:
        """Completes "It lies outside …"."""
        return say("tree.own_rows", filter=clipped(self.where, LONGEST_WHERE))

    @property
    def sentences(self) -> list[str]:
        """In full, each on one line, for the head of an export. None for a plain table."""
        sentences = []
        if self.where:
            sentences.append(
                f"The tree was grown only on rows where {self.where}. "
                "Its answers may not hold for other rows."
            )
        if self.count:
            sentences.append(f"Each training row counts as often as {_name(self.count)} says.")
        if self.weight:
            sentences.append(f"The figures are weighted by {_name(self.weight)}.")
        if rate := self.base_rate:
            sentences.append(
                f"The figures are scaled to a true share of {rate.share_text} for "
                f"{_name(rate.name)}. Numbers of rows are real."
            )
        return sentences


def grounds_of(table: Table, count: str | None, weight: str | None) -> Grounds:
    """`table` is the one that the tree learns from."""
    if not (formula := table.wanted_by):
        return Grounds(count=count, weight=weight)
    return Grounds(
        where=_one_line(formula_for_readers(formula.text, table)),
        filter=formula,
        is_private=not private_names(table).isdisjoint(field.name for field in formula.inputs),
        count=count,
        weight=weight,
    )


def _name(name: str, most: int | None = None) -> str:
    return quoted(_one_line(clipped(name, most) if most else name))


def _one_line(text: str) -> str:
    """A line break would end the comment that holds it in a script."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
