"""Headings among the rows: the header again, more of it, or that of another table."""

from engine.data.field import Kind
from engine.reading.grid import rows_of
from engine.reading.layout.body import Body, Finding, Reason
from engine.reading.layout.profile import Profile, Row, filled_cells, has_repeats, shape_of
from engine.reading.layout.stacked import is_a_name, plain_names

_GAPS_TRIED = 20
_SHORTEST_TABLE = 3  # rows, to tell what the first table's columns hold
_UNLIKE_CELLS_AS_PROOF = 2  # one alone is "unknown" for a number
_ROWS_COMPARED = 20


def find_doubtful_headings(body: Body) -> list[Finding]:
    rows = body.data[: body.header.may_go_on]
    return [Finding(rows, Reason.HEADING, urgent=True, is_unsure=True)]


def find_repeated_headers(body: Body) -> list[Finding]:
    if not body.header.rows or len(body.grid.columns) == 1:
        return []
    rows = body.data
    for column in body.grid.columns:
        heading = plain_names(column.take([body.header.rows[-1]]))
        rows = rows[is_a_name(rows_of(column, rows), heading)]
        if not len(rows):
            break
    return [Finding(rows, Reason.REPEATED_HEADER, urgent=body.header.is_doubtful)]


def find_second_table(body: Body) -> list[Finding]:
    """Everything from another header on, if an empty row stands before it."""
    for start in body.data[body.follows_gap[body.data]][:_GAPS_TRIED]:
        if start >= body.data[0] + _SHORTEST_TABLE and _starts_table(body, start):
            rows = body.data[body.data >= start]
            return [Finding(rows, Reason.OTHER_TABLE, urgent=True, could_be_case=True)]
    return []


def _starts_table(body: Body, start: int) -> bool:
    profile = body.profile_above(start)
    may_be_title = body.grid.fill[start] == 1
    for row in body.data[body.data >= start][: 2 if may_be_title else 1]:
        has_rows = row < body.data[-1]
        if has_rows and _is_heading(body.row(row), profile) and not _carries_on(body, row, profile):
            return True
    return False


def _is_heading(cells: Row, profile: Profile) -> bool:
    """Words alone, some of them over numbers, and none that its column has."""
    likeness = profile.likeness(cells)
    is_worded = all(shape_of(cell) is Kind.TEXT for cell in filled_cells(cells))
    is_unlike = likeness.clashing > 0 and likeness.unlike >= _UNLIKE_CELLS_AS_PROOF
    return is_worded and is_unlike and not likeness.alike


def _carries_on(body: Body, row: int, profile: Profile) -> bool:
    """Whether a row of words is a case with unknown numbers, since the same table goes on."""
    cells = filled_cells(body.row(row))
    if body.header.rows and set(cells) & set(body.row(body.header.rows[-1])):
        return False
    below = body.data[body.data > row][:_ROWS_COMPARED]
    likenesses = [profile.likeness(body.row(other)) for other in below]
    is_as_wide = body.grid.fill[below].max() == body.usual_fill
    if not is_as_wide or any(each.clashing for each in likenesses):
        return False
    has_same_words = sum(each.seen - each.novel for each in likenesses) > 0
    return has_same_words or has_repeats(cells)  # no header says "unknown" twice
