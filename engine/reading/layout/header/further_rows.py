"""Headings next to the row of names: groups above it, and units, types or answers below it."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from engine.data.field import MEASURED, Kind
from engine.reading.layout.header.header import Header
from engine.reading.layout.header.top import GridTop, is_remark
from engine.reading.layout.profile import (
    Profile,
    Row,
    RowLikeness,
    filled_cells,
    has_repeats,
    is_ruled_line,
    shape_of,
)

_MOST_ROWS_ABOVE = 2
_MOST_HEADER_ROWS = 4
_SURPRISES_AS_PROOF = 2  # one new word is just a rare category
_SURPRISES_PER_UNDECIDED = 2  # it takes more than this to outweigh a cell that may be a name
_SHORT_TABLE = 30  # rows, below which no column is sure to lack a word


class _Verdict(Enum):
    HEADING = auto()
    DATA = auto()
    UNSURE = auto()  # it could as well be a case with unusual values: kept, and asked about


def with_further_rows(top: GridTop, header: Header, *, is_second_file: bool) -> Header:
    """`header` is the row of names. A second file is to be scored, so it keeps what it may."""
    last = header.rows[0]
    first = _highest_heading(top, last)
    row, may_go_on = last + 1, 0
    while row < min(first + _MOST_HEADER_ROWS, len(top.rows) - 1):  # a row of data must remain
        adds_names = row == last + 1 and _unnamed(top, first, row) < _unnamed(top, first, last)
        names_row_labels = adds_names and last > first and _only_fills_gaps(top, row)
        if last == row - 1 and _is_merged_into(top, row, first):
            last += _unnamed(top, first, first) > 0
            row += 1
            continue
        if not names_row_labels:
            is_deep = row > last + 1
            verdict = _verdict_in_context(top, row, is_deep=is_deep, is_second_file=is_second_file)
            if verdict is not _Verdict.HEADING:
                may_go_on = _unsure_row_count(top, row) if verdict is _Verdict.UNSURE else 0
                break
        if adds_names:
            last = row
        row += 1
    return replace(
        header,
        rows=tuple(range(first, last + 1)),
        first_data=row,
        rival=_rival_above(header, first),
        may_go_on=may_go_on,
    )


def _is_merged_into(top: GridTop, row: int, first: int) -> bool:
    """Whether a word in the header's first row comes again down to here, over numbers or dates."""
    shapes, rows = top.profile_below(row).shapes, top.rows[first : row + 1]
    is_a_copy = top.rows[row] == top.rows[first]
    return not is_a_copy and any(
        shape in MEASURED and shape_of(cells[0]) is Kind.TEXT and len(set(cells)) == 1
        for shape, *cells in zip(shapes, *rows, strict=True)
    )


def _rival_above(header: Header, first: int) -> int | None:
    """A row that has become part of the header is no rival any more."""
    return header.rival if header.rival is not None and header.rival < first else None


def _highest_heading(top: GridTop, names_row: int) -> int:
    first = names_row
    while first > max(0, names_row - _MOST_ROWS_ABOVE) and _needs_row_above(top, first, names_row):
        first -= 1
    return first


def _needs_row_above(top: GridTop, first: int, last: int) -> bool:
    above, own = top.main_cells(first - 1), top.main_cells(first)
    is_title = not any(above[1:])
    if top.follows_gap[first] or is_title or is_remark(above):
        return False
    is_merged_down = bool(own[0]) and above[0] == own[0]
    return is_merged_down or _unnamed(top, first, last) > 0


def _unnamed(top: GridTop, first: int, last: int) -> int:
    """How many columns these rows leave without a name of their own."""
    names = set(zip(*map(top.main_cells, range(first, last + 1)), strict=True))
    return len(top.main_columns) - sum(map(any, names))


def _only_fills_gaps(top: GridTop, row: int) -> bool:
    """pandas names its row labels in a row of their own, under a header of several."""
    pairs = zip(top.main_cells(row), top.main_cells(row - 1), strict=True)
    return not any(cell and above for cell, above in pairs) and not top.likeness(row).alike


def _unsure_row_count(top: GridTop, row: int) -> int:
    """A doubtful row of types may have one of roles under it, which is nearly empty."""
    has_roles = not top.is_full(row + 1) and not top.likeness(row + 1).alike
    return 2 if has_roles else 1


def _verdict_in_context(top: GridTop, row: int, *, is_deep: bool, is_second_file: bool) -> _Verdict:
    """A doubtful row is a heading if the row under it is one."""
    verdict = _verdict(top, row, is_deep=is_deep, is_second_file=is_second_file)
    if verdict is not _Verdict.UNSURE:
        return verdict
    under = _verdict(top, row + 1, is_deep=True, is_second_file=is_second_file)
    return _Verdict.HEADING if under is _Verdict.HEADING else _Verdict.UNSURE


def _verdict(top: GridTop, row: int, *, is_deep: bool, is_second_file: bool) -> _Verdict:
    """`is_deep` if a row of units or the like stands between this one and the names."""
    profile = top.profile_below(row)
    cells = _without_dashes(top.rows[row], profile)
    if is_ruled_line(cells):
        return _Verdict.HEADING
    if any(top.rows[row]) and not any(cells):  # dashes alone: no units, or a case of blanks
        return _Verdict.UNSURE if is_second_file else _Verdict.HEADING
    signs = _signs_of_heading(top, row, cells, profile)
    if signs is None:
        return _Verdict.DATA
    return _weighed(signs, is_deep=is_deep, is_second_file=is_second_file)


@dataclass(frozen=True)
class _Signs:
    """What speaks for a row being a heading, when none of its cells is a value of its column."""

    cells: Row
    likeness: RowLikeness
    surprises: int  # words over numbers or dates, and words that a column of few words lacks
    undecided: int  # words in columns where any word may come
    is_sparse: bool
    is_in_short_table: bool

    @property
    def are_enough(self) -> bool:
        is_lone_unit = self.is_sparse and not self.undecided and self.likeness.clashing > 0
        return self.surprises >= (1 if is_lone_unit else _SURPRISES_AS_PROOF)

    @property
    def is_odd(self) -> bool:
        """With several new words, or with each word twice on average, as "d | d | d"."""
        filled = filled_cells(self.cells)
        is_monotonous = len(set(filled)) <= len(filled) / 2
        return self.undecided > 1 and (self.likeness.novel > 1 or is_monotonous)

    @property
    def has_look_of_units(self) -> bool:
        """Nothing in the first column, a word twice, or brackets."""
        filled = filled_cells(self.cells)
        return not self.cells[0] or has_repeats(filled) or any("(" in cell for cell in filled)


def _weighed(signs: _Signs, *, is_deep: bool, is_second_file: bool) -> _Verdict:
    if is_deep and signs.is_sparse and signs.surprises:  # under other headings, little is needed
        return _Verdict.HEADING
    if not signs.are_enough:
        return _Verdict.UNSURE if signs.is_odd and signs.is_in_short_table else _Verdict.DATA
    is_convincing = signs.surprises > _SURPRISES_PER_UNDECIDED * signs.undecided
    may_be_case = is_second_file and not signs.has_look_of_units
    return _Verdict.HEADING if is_convincing and not may_be_case else _Verdict.UNSURE


def _signs_of_heading(top: GridTop, row: int, cells: Row, profile: Profile) -> _Signs | None:
    """None if a cell is a value of its column, which makes the row data."""
    likeness, telling = top.likeness(row), _without_tick_boxes(cells, profile)
    if likeness.alike and profile.likeness(telling).alike:
        return None
    surprises = undecided = 0
    for index, cell in enumerate(telling):
        if profile.shapes[index] in MEASURED:
            if shape_of(cell) is not None:
                surprises += 1
        elif cell and profile.has_few_words(index):
            if top.comes_again(row, index):
                return None
            surprises += 1
        elif cell:
            undecided += 1
    return _Signs(
        cells=cells,
        likeness=likeness,
        surprises=surprises,
        undecided=undecided,
        is_sparse=len(filled_cells(cells)) < len(top.main_columns),
        is_in_short_table=len(top.rows) < _SHORT_TABLE,
    )


def _without_dashes(cells: Row, profile: Profile) -> Row:
    """A dash stands where a row of units has none, unless it is one of the column's categories."""

    def has_dashes(index: int) -> bool:
        return profile.shapes[index] is Kind.TEXT and "-" in profile.words[index]

    return tuple("" if cell == "-" and not has_dashes(i) else cell for i, cell in enumerate(cells))


def _without_tick_boxes(cells: Row, profile: Profile) -> Row:
    """Under "tick all that apply", a column's only word is that of its heading."""
    columns = zip(cells, profile.words, strict=True)
    return tuple("" if set(words) == {cell.casefold()} else cell for cell, words in columns)
