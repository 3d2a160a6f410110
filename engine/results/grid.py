"""A table of results, whose columns are each declared once for every medium."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.results.value_kinds import WHOLE, WORDS, ValueKind

ARROWS = {1: "▲ ", 0: "", -1: "▼ "}


class Medium(Flag):
    NOWHERE = 0
    WINDOW = auto()
    LATER_FILE = auto()  # the window's table of then and now
    COMMAND = auto()
    RECORDS = auto()  # JSON, Python's frame and the clipboard, all by key
    SLIDES = auto()
    REPORT = auto()
    RULES_TEXT = auto()
    RULES_SHEET = auto()
    SCORING_SHEET = auto()

    HANDOUTS = SLIDES | REPORT
    RULES = RULES_TEXT | RULES_SHEET
    SHEETS = RULES_SHEET | SCORING_SHEET
    USUAL = WINDOW | COMMAND | RECORDS | HANDOUTS | RULES | SCORING_SHEET

    def only_if(self, condition: object) -> "Medium":
        return self if condition else Medium.NOWHERE


# Keys in the order in which a medium has them, with `...` for the rest.
ColumnOrder = tuple[str | EllipsisType, ...]


class Subline(NamedTuple):
    """A quieter line below each value, where there is room for one."""

    text: Callable[[int], str]
    title: str = ""


@dataclass(frozen=True, eq=False)
class GridColumn:
    key: str
    title: str
    kind: ValueKind
    values: NDArray[Any] | Callable[[int], Any]  # per entry; a function where they are costly
    tip: str = ""
    shown: Medium = Medium.USUAL
    titles: Mapping[Medium, str] = field(default_factory=dict)  # where `title` won't do
    subline: Subline | None = None
    shifts: NDArray[Any] | None = None  # 1 or -1 where a value rose or fell by more than chance
    ranks: NDArray[Any] | None = None  # to sort by, if not the values
    is_on_scale: bool = False  # it takes the picture's colours

    @classmethod
    def of_words(cls, key: str, title: str, texts: Sequence[str | None]) -> "GridColumn":
        return cls(key, title, WORDS, np.array(texts, object))

    def value(self, entry: int) -> Any:
        """Plain, with None for a blank."""
        value = self.values(entry) if callable(self.values) else self.values.item(entry)
        return None if isinstance(value, float) and math.isnan(value) else value

    def text(self, entry: int) -> str:
        value = self.value(entry)
        return "" if value is None else self.kind.text(value)

    def marked_text(self, entry: int) -> str:
        """With an arrow where it has moved by more than chance."""
        text, shift = self.text(entry), 0 if self.shifts is None else int(self.shifts[entry])
        return text and ARROWS[shift] + text

    @property
    def numbers(self) -> NDArray[Any] | None:
        """The values, if they are an array of numbers or flags."""
        return None if callable(self.values) or self.values.dtype == object else self.values

    @property
    def cell_format(self) -> str:
        """Whole amounts go without decimals."""
        numbers, kind = self.numbers, self.kind
        has_fractions = numbers is None or np.nan_to_num(numbers % 1).any()
        return kind.cell_format if has_fractions or kind.is_percent else WHOLE.cell_format

    def titled_for(self, medium: Medium) -> "GridColumn":
        own = (title for media, title in self.titles.items() if medium in media)
        return replace(self, title=next(own, self.title))


@dataclass(frozen=True, eq=False)
class Grid:
    columns: Sequence[GridColumn]
    entries: Sequence[int]  # one for each row, from the top

    def __getitem__(self, key: str) -> GridColumn:
        return {column.key: column for column in self.columns}[key]

    @property
    def headings(self) -> list[str]:
        return [column.title for column in self.columns]

    def texts(self, blank: str = "") -> list[list[str]]:
        return [[column.text(entry) or blank for column in self.columns] for entry in self.entries]

    def records(self) -> Iterator[dict[str, Any]]:
        for entry in self.entries:
            yield {column.key: column.value(entry) for column in self.columns}

    def for_medium(self, medium: Medium, order: ColumnOrder = (...,)) -> "Grid":
        """The columns that show there, under the titles that they have there."""

        def position(column: GridColumn) -> int:
            return order.index(column.key if column.key in order else ...)

        shown = [column.titled_for(medium) for column in self.columns if medium in column.shown]
        return replace(self, columns=sorted(shown, key=position))

    def without(self, *keys: str) -> "Grid":
        return replace(self, columns=[each for each in self.columns if each.key not in keys])

    def without_blank_columns(self) -> "Grid":
        return self.without(*(c.key for c in self.columns if not any(map(c.text, self.entries))))
