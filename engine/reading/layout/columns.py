"""Which of a grid's columns are the table's, what they are called, and which are only beside it."""

from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np
import pyarrow as pa

from engine.data.cells import Indices, Mask, is_filled
from engine.data.column import Untyped
from engine.data.words import default_name, distinct_names
from engine.progress import Progress
from engine.reading.grid import Grid, rows_of
from engine.reading.layout.header.header import Header, headings
from engine.reading.layout.row_index import count_index_columns

_REMARKS_SHARE = 0.3  # of the rows: a column without a heading that fills fewer holds remarks
_LEGEND_SHARE = 1 / 3  # of the rows: a legend beside the table ends within these


@dataclass(frozen=True)
class CutColumns:
    # For each of the grid's columns:
    headings: list[str]
    is_taken: list[bool]  # it has a heading, or a cell in a row of data
    # Of those that are taken:
    sources: list[Untyped]
    margin: tuple[str, ...]  # the names of remarks, legends and row numbers
    renamed: list[str]  # the names of those whose heading is empty or repeated
    has_short_header: bool  # so the headings were moved one column to the right


def cut_columns(grid: Grid, header: Header, data: Indices, job: Progress) -> CutColumns:
    titles = headings(grid, header)
    if has_short_header := _lacks_first_heading(grid, header, data, titles):
        titles = ["", *titles[:-1]]
    taken = _with_tick_boxes_named(_taken(grid, data, titles, job))
    names = distinct_names(each.heading or default_name(each.position) for each in taken)
    named = dict(zip(names, taken, strict=True))
    margin, renamed = [], []
    if header.rows:
        margin = list(compress(names, _are_in_margin(taken)))
        renamed = [name for name, each in named.items() if name != each.heading]
    return CutColumns(
        headings=titles,
        is_taken=np.isin(grid.positions, [each.position for each in taken]).tolist(),
        sources=[Untyped(name, each.cells, each.exact) for name, each in named.items()],
        margin=tuple(margin),
        renamed=renamed,
        has_short_header=has_short_header,
    )


@dataclass(frozen=True)
class _Column:
    heading: str
    position: int
    is_past_empty_column: bool
    cells: pa.Array  # in the rows of data
    exact: Mask | None

    @property
    def holds_remarks(self) -> bool:
        return not self.heading and is_filled(self.cells).mean() < _REMARKS_SHARE

    @property
    def only_word(self) -> str:
        words = self.cells.filter(is_filled(self.cells)).unique()
        return str(words[0].as_py()).strip() if len(words) == 1 else ""

    @property
    def is_legend(self) -> bool:
        if not self.is_past_empty_column:
            return False
        filled = np.flatnonzero(is_filled(self.cells))
        return len(filled) > 0 and filled[-1] < int(_LEGEND_SHARE * len(self.cells))


def _taken(grid: Grid, data: Indices, titles: list[str], job: Progress) -> list[_Column]:
    taken = []
    for index, (title, position) in enumerate(zip(titles, grid.positions, strict=True)):
        job.check()
        cells, exact = rows_of(grid.columns[index], data), grid.exact[index]
        if title or is_filled(cells).any():
            column = _Column(
                heading=title,
                position=position,
                is_past_empty_column=position - grid.positions[0] > index,
                cells=cells,
                exact=None if exact is None else exact[data],
            )
            taken.append(column)
    return taken


def _with_tick_boxes_named(columns: list[_Column]) -> list[_Column]:
    """“Tick all that apply” has one heading over several columns, each with one word or none."""
    named, question = columns[:1], ""
    for before, column in pairwise(columns):
        if column.heading or column.position != before.position + 1:
            question = ""
        elif before.heading:
            question = before.heading if before.only_word else ""
        if question and (word := column.only_word):
            column = replace(column, heading=f"{question} {word}")
        else:
            question = ""
        named.append(column)
    return named


def _are_in_margin(columns: list[_Column]) -> list[bool]:
    index_count = count_index_columns([c.heading for c in columns], [c.cells for c in columns])
    return [i < index_count or c.holds_remarks or c.is_legend for i, c in enumerate(columns)]


def _lacks_first_heading(grid: Grid, header: Header, data: Indices, titles: list[str]) -> bool:
    """R writes no heading, not even an empty one, over its row names."""
    # One name over rows of two cells is rather a column of numbers with decimal commas.
    if grid.lengths is None or len(header.rows) != 1 or titles[-1] or len(titles) <= 2:
        return False
    is_one_short = (grid.lengths[data] == grid.lengths[header.rows[0]] + 1).all()
    return bool(is_one_short) and len(grid.columns[0].take(data).unique()) == len(data)
