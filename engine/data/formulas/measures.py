"""Formulas that give a number for each row, and measures: sums and means of those."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.field import Field
from engine.data.formulas.checking import checked
from engine.data.formulas.conversion import NUMBER, TRUTH
from engine.data.formulas.derived import Inputs, original_fields, values_of
from engine.data.formulas.expression import Expression
from engine.data.formulas.functions import Argument
from engine.data.formulas.syntax import FormulaError, Term, parse

Numbers = NDArray[np.float64]

AGGREGATES = "SUM", "AVERAGE", "COUNT"
_OF_TWO: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_FACTORS = {"+": 1.0, "-": -1.0, "%": 0.01}
_USAGE = "A measure is made of SUM(…), AVERAGE(…) and COUNT(…), as in SUM([cost])/SUM([claims])."

Summing = Callable[[Numbers], Numbers]  # from an amount per row to its weighted sum per group


@dataclass(frozen=True, eq=False)
class RowFormula:
    text: str
    fields: tuple[Field, ...]  # that a file must have
    expression: Expression
    is_test: bool  # true counts as 1

    def values(self, inputs: Inputs) -> Numbers:
        return np.asarray(values_of(self.expression, inputs), float)


def row_formula(text: str, fields: Sequence[Field]) -> RowFormula:
    """Raises `FormulaError`."""
    formula, expression = checked(text, fields)
    as_number = Argument(parse(text), expression).taken_as(NUMBER)
    needed = tuple(original_fields(formula.inputs))
    return RowFormula(text, needed, as_number, expression.type is TRUTH)


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    term: Term
    formulas: dict[Term, RowFormula | float]  # by the call that sums it up

    @property
    def fields(self) -> list[Field]:
        used = (each for each in self.formulas.values() if isinstance(each, RowFormula))
        return [field for each in used for field in each.fields]

    @property
    def is_share(self) -> bool:
        inner = self.formulas.get(self.term)
        return self.term.text == "AVERAGE" and isinstance(inner, RowFormula) and inner.is_test

    def values(self, inputs: Inputs, rows: NDArray[np.int64], summed: Summing) -> Numbers:
        """For each group of `summed`. A blank is left out, and a division by 0 gives NaN."""

        def value_of(term: Term) -> Any:
            if term.symbol == "NUMBER":
                return np.float64(term.text)
            if term.symbol == "OPERATOR":
                parts = [value_of(part) for part in term.parts]
                return _OF_TWO[term.text](*parts) if parts[1:] else _FACTORS[term.text] * parts[0]
            inner = self.formulas[term]
            each = (
                np.full(len(rows), inner)
                if isinstance(inner, float)
                else inner.values(inputs)[rows]
            )
            sums = summed(np.nan_to_num(each))
            return sums / summed(1.0 * ~np.isnan(each)) if term.text == "AVERAGE" else sums

        with np.errstate(all="ignore"):
            values = value_of(self.term)
        return np.where(np.isfinite(values), values, np.nan)


def measure_of(name: str, text: str, fields: Sequence[Field]) -> Measure:
    """Raises `FormulaError`."""
    whole = parse(text)
    formulas, pending = dict[Term, RowFormula | float](), [whole]
    while pending:
        term = pending.pop()
        if term.symbol == "CALL" and term.text in AGGREGATES:
            formulas[term] = _summed_in(term, text, fields)
        elif term.symbol == "OPERATOR" and term.text in {*_OF_TWO, *_FACTORS}:
            pending += term.parts
        elif term.symbol != "NUMBER":
            raise term.error(_USAGE)
    if not formulas:
        raise whole.error(_USAGE)
    return Measure(name, whole, formulas)


def _summed_in(call: Term, text: str, fields: Sequence[Field]) -> RowFormula | float:
    """COUNT sums 1 for each row that has a value, or that passes a test."""
    if call.text == "COUNT" and all(part.symbol == "NUMBER" for part in call.parts):
        return 1.0
    if len(call.parts) != 1:
        raise call.error(f"Write it as {call.text}([column]), with one column or formula.")
    if call.parts[0].symbol == "NUMBER":
        return float(call.parts[0].text)
    start = text.index("(", call.start) + 1
    inner = text[start : call.end - 1]
    try:
        if call.text == "COUNT" and checked(inner, fields)[1].type is not TRUTH:
            inner = f"NOT(ISBLANK({inner}))"
        return row_formula(inner, fields)
    except FormulaError as error:
        raise FormulaError(error.problem, start + error.start, start + error.end) from None
