"""What a column is, apart from its rows. A tree keeps these, so it works without its table."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any

from engine.phrases import figure

EPOCH = datetime(1970, 1, 1)
SECONDS_PER_DAY = 86_400
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799  # of the years 1 to 9999
# "1.395" is over a thousand to those who write a decimal comma.
LOOKS_GROUPED = re.compile(r"-?[1-9]\d{0,2}\.\d\d[1-9]")
MOST_DIGITS = 20  # of a code that may have been kept as a number
CLOCK_UNITS = ("h:mm:ss", "h:mm", "m:ss")  # how a column of seconds may be written
SECOND_STEPS = SECONDS_PER_DAY, 3600, 900, 300, 60, 10, 1  # round times, the roundest first


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"


MEASURED = Kind.NUMBER, Kind.DATE  # the kinds whose values are more or less than each other


@dataclass(frozen=True)
class Formula:
    text: str
    inputs: tuple["Field", ...]  # the columns that it names; none if it is broken

    @cached_property
    def memo(self) -> dict[object, Any]:
        """Where `formulas` keeps what it made of the text."""
        return {}


@dataclass(frozen=True)
class Field:
    """Values are float64 for every kind, and NaN is a blank.

    A category is its position in `categories`. A date is whole seconds since `EPOCH`, and a
    multiple of `SECONDS_PER_DAY` unless `has_time`. Text is never split on.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()  # in order of first appearance
    spellings: dict[str, int] = field(default_factory=dict)  # other ways the cells wrote them
    blank_spellings: tuple[str, ...] = ()  # as the cells wrote them
    has_time: bool = False
    two_values: tuple[float, ...] = ()  # of a number column that has exactly two, ascending
    decimal: str | None = None  # the mark that its cells or its file used, if they showed one
    date_order: str | None = None  # likewise
    unit: str = ""  # such as kg, where the cells had it after their numbers
    magnitudes: tuple[int, int] | None = None  # powers of ten of its smallest and largest numbers
    percent_range: tuple[float, float] | None = None  # about those numbers, if written in percent
    order: tuple[int, ...] = ()  # every category's code, as they are listed; or none
    ordered: bool = False  # so a category is grouped only with its neighbours in that list
    formula: Formula | None = None  # of a derived column
    blank_values: tuple[float, ...] = ()  # numbers or dates that mean a blank, such as -999
    is_whole: bool = False  # it holds whole numbers only
    currency: str = ""  # the sign that its amounts had, if they had just one
    code_length: int = 0  # a formula puts zeros before a number that has fewer digits
    labels: dict[str, str] = field(default_factory=dict)  # by code, from a statistics file
    shown_as: str = field(
        default="", compare=False
    )  # see `titles.py`; only a tree's fields have it

    @property
    def title(self) -> str:
        """For people. Files, formulas and programs go by `name`."""
        return self.shown_as or self.name

    @property
    def is_measured(self) -> bool:
        return self.kind in MEASURED

    def format(self, value: float) -> str:
        """The value for people, without loss: a threshold is shown exactly as it is used."""
        if math.isnan(value) or self.kind is Kind.TEXT:
            return ""
        if self.kind is Kind.CATEGORY:
            return self.categories[int(value)]
        if self.kind is Kind.DATE:
            moment = EPOCH + timedelta(seconds=value)
            return moment.isoformat(" ") if self.has_time else moment.date().isoformat()
        if self.unit in CLOCK_UNITS and math.isfinite(value):
            return _clock_text(value, self.unit)
        if self.percent_range and math.isfinite(value):
            return f"{Decimal(repr(float(value))).scaleb(2).normalize():f}%"
        return repr(float(value)).removesuffix(".0")

    def format_cut(self, value: float) -> str:
        """As `format`, with thousands marked in a column that reaches 10,000; so never in a year.

        Not where the file has decimal commas: its user would read 12,500 as twelve and a half.
        """
        text, largest = self.format(value), self.magnitudes[1] if self.magnitudes else 0
        if self.kind is Kind.NUMBER and "e-0" in text:
            return f"{Decimal(text):f}"
        is_large = largest >= 4 or abs(value) >= 10_000
        is_plain = self.kind is Kind.NUMBER and text.lstrip("-").replace(".", "").isdigit()
        return f"{Decimal(text):,f}" if is_large and is_plain and self.decimal != "," else text

    def figure(self, value: float) -> str:
        """A mean or an error of this number column, written as its cells are."""
        if self.unit in CLOCK_UNITS and math.isfinite(value):
            return self.format(round(value))
        return f"{figure(100 * value)}%" if self.percent_range else figure(value)

    def format_roughly(self, value: float) -> str:
        """As `format`, for a computed value: to about four digits."""
        is_whole = self.kind is Kind.DATE or self.unit in CLOCK_UNITS or 1000 <= abs(value) < 1e15
        return self.format(round(value) if is_whole else float(f"{value:.4g}"))

    def format_for_input(self, value: float) -> str:
        """As `format`, for text that will be read again and must give the very same value."""
        text = self.format(value)
        digits, sign, _ = text.partition("%")
        is_unsure = self.kind is Kind.NUMBER and self.decimal == ","
        return f"{digits}0{sign}" if is_unsure and LOOKS_GROUPED.fullmatch(digits) else text

    def display_order(self) -> list[int]:
        """Category codes as they are listed: by `order`, else by size if all are numbers."""
        if self.order:
            return list(self.order)
        codes = list(range(len(self.categories)))
        try:
            return sorted(codes, key=lambda code: float(self.categories[code]))
        except ValueError:
            return codes

    def ranks(self) -> list[int]:
        """Each category code's place in `display_order`."""
        listing = self.display_order()
        return sorted(range(len(listing)), key=listing.__getitem__)

    def with_order(self, codes: Iterable[int], ordered: bool = True) -> "Field":
        """Codes that are not given follow those that are."""
        order = tuple(dict.fromkeys([*codes, *self.display_order()]))
        return replace(self, order=order, ordered=ordered)


def _clock_text(value: float, unit: str) -> str:
    minutes, rest = divmod(Decimal(repr(abs(float(value)))), 60)
    sign = "-" if value < 0 else ""
    seconds = f"0{rest.normalize():f}" if rest < 10 else f"{rest.normalize():f}"
    if unit == "m:ss" and rest == int(rest):
        return f"{sign}{minutes:f}:{seconds}"
    text = f"{sign}{int(minutes) // 60}:{int(minutes) % 60:02}"
    return text if unit == "h:mm" and not rest else f"{text}:{seconds}"
