"""The formulas behind the steps that a column's menu offers, so that nobody has to type them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.data.cells import spread
from engine.data.column import Column
from engine.data.field import SECONDS_PER_DAY, Field, Kind
from engine.data.formulas.syntax import FormulaError, column_reference, parse, text_literal
from engine.data.typing.percentages import sign_wanted
from engine.data.typing.values import open_percentages, parse_value
from engine.data.words import excerpt
from engine.errors import UserError

MOST_BANDS = 30
BLANK_TESTS = {"blank": "is blank", "filled": "is not blank"}
# In English whatever the computer's language, as the rest of the program is.
_PERIODS = {
    "MONTH": "January February March April May June July August September October November "
    "December",
    "WEEKDAY": "Sunday Monday Tuesday Wednesday Thursday Friday Saturday",
}


def date_part(field: Field, function: str) -> str:
    """`function` is YEAR, MONTH or WEEKDAY. The last two give names, which group freely."""
    call = f"{function}({column_reference(field.name)})"
    if function not in _PERIODS:
        return call
    names = list(enumerate(_PERIODS[function].split(), 1))
    if function == "WEEKDAY":
        names.append(names.pop(0))  # the weekend is listed together
    return _call("SWITCH", call, *(f"{place}, {text_literal(name)}" for place, name in names))


def renamed(field: Field, new_names: Mapping[str, str]) -> str:
    """Categories that get one name are merged, an empty name is a blank, and the others stay."""
    column = column_reference(field.name)
    pairs = [f"{text_literal(a)}, {text_literal(b)}" for a, b in new_names.items() if a != b]
    return _call("SWITCH", column, *pairs, column) if pairs else ""


def bands(field: Field, cuts: Sequence[float]) -> str:
    """Each cut belongs to the band below it."""
    cuts = sorted(set(cuts))
    if not 0 < len(cuts) < MOST_BANDS:
        raise UserError(f"Give from 1 to {MOST_BANDS - 1} cuts.")
    shown = [field.format(cut) for cut in cuts]
    names = [f"up to {shown[0]}", *(f"over {a} to {b}" for a, b in pairwise(shown))]
    text = text_literal(f"over {shown[-1]}")
    for cut, name in reversed(list(zip(cuts, names, strict=True))):
        text = _call("IF", compared(field, "<=", cut), text_literal(name), text)
    return text


def cuts_in(field: Field, text: str) -> list[float]:
    """As in "2000, 5000" or "1,5; 2,5". A comma before a space always separates."""
    pieces = [piece.strip() for piece in re.split(r"[;|]|,\s|,$", text) if piece.strip()]
    if len(pieces) == 1 and _is_a_list(field, pieces[0]):
        pieces = re.split(r"," if field.has_time else r"[,\s]+", pieces[0])
    for piece in pieces:
        if meanings := open_percentages(field, piece):
            raise UserError(sign_wanted(field.name, piece, meanings))
    return [_value(field, piece) for piece in pieces]


def _is_a_list(field: Field, text: str) -> bool:
    """Raises `UserError` for the likes of "200,500", which may be one cut or two."""
    if (value := parse_value(field, text)) is None:
        return True
    if field.decimal != "," and re.search(r"\d{4},\d|,(?!\d{3}(?!\d))\d", text):
        return True
    if not re.fullmatch(r"-?\d+([, ][1-9]\d*)+", text):
        return False
    several = re.split("[, ]", text)
    is_fraction = value % 1 and not field.is_whole and len(several[-1]) < 3
    if is_fraction or several != sorted(several, key=int):
        return False
    as_one, as_list = field.format_for_input(value), "|".join(several)
    raise UserError(f"Is {excerpt(text)} one cut, or several? Write {as_one} or {as_list}.")


def round_cuts(column: Column) -> list[float]:
    """About the quartiles."""
    values = column.values[spread(len(column.values), 100_000)]
    if not len(values := values[~np.isnan(values)]):
        return []
    quartiles = np.quantile(values, [0.25, 0.5, 0.75], method="lower").tolist()
    if column.field.kind is Kind.NUMBER and (width := quartiles[-1] - quartiles[0]):
        decimals = -math.floor(math.log10(width / 3))
        quartiles = [round(value, decimals) + 0.0 for value in quartiles]  # and not -0
    return sorted(set(quartiles))


def relations_for(field: Field) -> dict[str, str]:
    """The relations that `condition_on` takes, each with its words."""
    words = {
        Kind.NUMBER: ("is at least", "is more than", "is at most", "is less than"),
        Kind.DATE: ("is on or after", "is after", "is on or before", "is before"),
    }
    unequal = dict(zip((">=", ">", "<=", "<"), words.get(field.kind, ()), strict=False))
    return unequal | {"=": "is", "<>": "is not"} | BLANK_TESTS


def condition_on(field: Field, relation: str, text: str = "") -> str:
    """Empty until there is a value to compare with."""
    column = column_reference(field.name)
    if relation in BLANK_TESTS:
        return f"ISBLANK({column})" if relation == "blank" else f"NOT(ISBLANK({column}))"
    if text.strip() and field.is_measured:
        value = _value(field, text)
        is_day = field.has_time and ":" not in text and not value % SECONDS_PER_DAY
        return (_compared_with_day if is_day else compared)(field, relation, value)
    return f"{column}{relation}{text_literal(text)}" if text.strip() else ""


def both(earlier: str, test: str) -> str:
    """Either may be empty."""
    earlier = earlier.strip().removeprefix("=")
    try:
        term = parse(earlier)
    except FormulaError:
        term = None
    is_a_list = term and (term.symbol, term.text, term.start) == ("CALL", "AND", 0)
    if is_a_list and test and ";" not in earlier:  # one call can't mix two separators
        return f"{earlier[:-1]}, {test})"
    return joined("AND", filter(None, [earlier, test])) if earlier or test else ""


def example_for(fields: Sequence[Field]) -> str:
    numbers = [column_reference(field.name) for field in fields if field.kind is Kind.NUMBER]
    return "/".join(numbers[:2]) if len(numbers) > 1 else 'IF([score]>=4, "happy", "other")'


def yes_or_no(test: str) -> str:
    return _call("IF", test, '"yes"', '"no"')


def compared(field: Field, relation: str, value: float) -> str:
    literal = replace(field, unit="").format(value)  # a formula takes a length of time in seconds
    if field.kind is not Kind.NUMBER:
        literal = text_literal(literal)
    return f"{column_reference(field.name)}{relation}{literal}"


def _compared_with_day(field: Field, relation: str, start: float) -> str:
    """Among dates with times, a day lasts until the next begins."""
    day, end = replace(field, has_time=False), start + SECONDS_PER_DAY
    if relation == "=":
        return _call("AND", compared(day, ">=", start), compared(day, "<", end))
    if relation == "<>":
        return _call("OR", compared(day, "<", start), compared(day, ">=", end))
    by_end = {"<=": "<", ">": ">="}.get(relation)
    return compared(day, by_end, end) if by_end else compared(day, relation, start)


def joined(function: str, tests: Iterable[str]) -> str:
    """`function` is AND or OR; one test stands alone."""
    tests = list(tests)
    return tests[0] if len(tests) == 1 else _call(function, *tests)


def _value(field: Field, text: str) -> float:
    value = parse_value(field, text)
    if value is None or math.isnan(value):
        raise UserError(f"{excerpt(text)} is not a {field.kind}.")
    return value


def _call(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"
