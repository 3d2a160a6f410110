"""Tables pasted one under another, each with its header, whose columns are in another order."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import Indices, Mask, matches, may_hold_letters, strings, to_numpy
from engine.data.field import Kind
from engine.progress import Progress
from engine.reading.grid import Grid
from engine.reading.layout.header.header import Header
from engine.reading.layout.profile import sample_columns, shape_of

_MARKS = " \t\r\n\ufeff"  # each file of a stack may bring its own byte order mark
_NO_NAME = -1
_FEWEST_NAMES = 2  # one alone could be a value
_MOST_HEADERS = 1 / 3  # of the rows. In more, the names are values too, as in a table of rankings


@dataclass(frozen=True)
class Realigned:
    grid: Grid  # with each cell under its own name
    reordered: Indices  # the later headers that had another order
    unmatched: Indices  # those that can't be matched to the first


def realigned(grid: Grid, header: Header, job: Progress) -> Realigned:
    names = _distinct_names(grid, header)
    rows = np.zeros(0, np.int64) if names is None else _rows_starting_with(grid, header, names)
    if not len(rows):
        return Realigned(grid, reordered=rows, unmatched=rows)
    job.check()
    # For each cell of the header and of these rows, the column that it names.
    named = np.column_stack([_named(c.take([*header.rows, *rows]), names) for c in grid.columns])
    own, later = named[0], named[1:]
    is_header = _are_headers(later, name_count=int((own != _NO_NAME).sum()))
    rows, later = rows[is_header], later[is_header]
    is_moved = ((later != _NO_NAME) & (later != own)).any(axis=1)
    has_same_names = (np.sort(later) == np.sort(own)).all(axis=1)
    has_same_gaps = (later[:, own == _NO_NAME] == _NO_NAME).all(axis=1)
    is_matched = has_same_names & has_same_gaps
    reordered = rows[is_moved & is_matched]
    if len(reordered):
        places = np.where(own == _NO_NAME, np.arange(len(own)), later[is_matched])
        grid = _with_cells_moved(grid, rows[is_matched], np.argsort(places), job)
    return Realigned(grid, reordered=reordered, unmatched=rows[is_moved & ~is_matched])


def _distinct_names(grid: Grid, header: Header) -> pa.Array | None:
    """The header's names, with nulls where it is empty; None if columns can't be told by them."""
    if len(header.rows) != 1 or (header.is_doubtful and not _heads_numbers(grid, header)):
        return None
    cells = plain_names(strings(column[header.rows[0]].as_py() for column in grid.columns))
    names = pc.if_else(pc.equal(cells, ""), None, cells)
    given = names.drop_null()
    return names if len(given) >= _FEWEST_NAMES and len(given.unique()) == len(given) else None


def _named(cells: pa.Array, names: pa.Array) -> Indices:
    """The column that each cell names."""
    return to_numpy(pc.index_in(plain_names(cells), names, skip_nulls=True).fill_null(_NO_NAME))


def is_a_name(cells: pa.Array, names: pa.Array) -> Mask:
    """`names` are plain ones."""
    if not may_hold_letters(cells) and matches(names.drop_null(), r"[^\x00-9e]").all():
        return np.zeros(len(cells), bool)
    return _named(cells, names) != _NO_NAME


def _rows_starting_with(grid: Grid, header: Header, names: pa.Array) -> Indices:
    """The rows of data with one of the names in their first or second cell, if they are few."""
    first, second = (is_a_name(c[header.first_data :], names) for c in grid.columns[:2])
    rows = np.flatnonzero(first | second) + header.first_data
    return rows if len(rows) <= _MOST_HEADERS * len(first) else rows[:0]


def _are_headers(named: Indices, name_count: int) -> Mask:
    """The rows with most of the names. Where those are the exception, they need all, and many."""
    ordered = np.sort(named)
    is_new_name = (np.diff(ordered, prepend=_NO_NAME) > 0) & (ordered != _NO_NAME)
    distinct = is_new_name.sum(axis=1)
    has_most_names = (distinct >= _FEWEST_NAMES) & (distinct > name_count / 2)
    if has_most_names.sum() >= len(named) / 2:
        return has_most_names
    return (distinct == name_count) & (name_count > _FEWEST_NAMES)


def _heads_numbers(grid: Grid, header: Header) -> bool:
    """Whether a word in it stands over a number, which shows that it is a header after all."""
    if header.first_data >= grid.height:
        return False
    names, cells = grid.rows([header.rows[0], header.first_data], sample_columns(grid))
    return (Kind.TEXT, Kind.NUMBER) in zip(map(shape_of, names), map(shape_of, cells), strict=True)


def plain_names(texts: pa.Array) -> pa.Array:
    """The form in which a later header is compared with the first."""
    return pc.ascii_lower(pc.utf8_trim(texts, _MARKS))


def _with_cells_moved(grid: Grid, starts: Indices, sources: Indices, job: Progress) -> Grid:
    """From each of `starts` on, a column takes its cells from the one that `sources` gives."""
    bounds = [0, *starts.tolist(), grid.height]
    columns, exact = list(grid.columns), list(grid.exact)
    for index in np.flatnonzero((sources != np.arange(len(columns))).any(axis=0)):
        job.check()
        parts = list(zip([index, *sources[:, index]], map(slice, bounds, bounds[1:]), strict=True))
        columns[index] = pa.concat_arrays([grid.columns[source][rows] for source, rows in parts])
        stored: Mask = np.zeros(grid.height, bool)
        for source, rows in parts:
            if (mask := grid.exact[source]) is not None:
                stored[rows] = mask[rows]
        exact[index] = stored if stored.any() else None
    return replace(grid, columns=columns, exact=exact)
