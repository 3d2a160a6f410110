"""Finding the header.

    Sales report                a title, too narrow to name the columns
              Sales             a further heading above, which completes the names
    shop      Q1      Q2        the row of names
              (EUR)   (EUR)     a further heading below, which is left out
    Leeds     120     80        the first row of data

1. `top.py` compares each of the first rows with the columns under it. A heading is a row of words
   that their columns, of numbers or a few categories, never have again.
2. `names_row.py` takes the first wide row that is not data, unless a fuller heading comes before
   the data.
3. `further_rows.py` adds the headings next to it. They complete names that are empty or repeated,
   and are otherwise left out.

Where another reading is plausible, the `Header` says so, and the user is asked.
"""

from collections.abc import Sequence

import numpy as np

from engine.data.words import DEFAULT_NAME, fold
from engine.reading.grid import Grid
from engine.reading.layout.header.further_rows import with_further_rows
from engine.reading.layout.header.header import NO_HEADER, Header
from engine.reading.layout.header.names_row import guess_names_row
from engine.reading.layout.header.top import GridTop

_ROWS_SEARCHED_FOR_NAMES = 40
_NAMES_TO_BE_SURE = 2  # one alone could be a value


def find_header(grid: Grid, known_names: Sequence[str] = ()) -> Header:
    """`known_names` are those of the table that a tree was grown on."""
    if (ids := _row_of_import_ids(grid)) is not None:
        return Header(rows=(max(ids - 2, 0),), first_data=ids + 1)
    named_row = None
    if known_names:
        named_row = _row_with_names(grid, known_names)
        had_no_header = all(map(DEFAULT_NAME.fullmatch, known_names))
        if named_row is None and had_no_header:
            return NO_HEADER
    top = GridTop(grid)
    header = guess_names_row(top) if named_row is None else Header.in_row(named_row)
    if not header.rows:
        return header
    return with_further_rows(top, header, is_second_file=bool(known_names))


def _row_of_import_ids(grid: Grid) -> int | None:
    """Qualtrics ends its header so, under a row of names and one of questions."""
    rows = grid.rows(range(1, min(grid.height - 1, 3)), range(min(len(grid.columns), 3)))
    are_ids = [all(cell.startswith('{"ImportId":') for cell in row) for row in rows]
    return 1 + are_ids.index(True) if any(are_ids) else None


def _row_with_names(grid: Grid, names: Sequence[str]) -> int | None:
    wanted = set(map(fold, names))
    rows = grid.rows(range(min(grid.height, _ROWS_SEARCHED_FOR_NAMES)), range(len(grid.columns)))
    counts = [len(wanted & set(map(fold, row))) for row in rows]
    best = int(np.argmax(counts))
    needed = 1 if best == 0 else min(_NAMES_TO_BE_SURE, len(wanted))
    return best if counts[best] >= needed else None
