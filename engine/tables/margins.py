"""Rows under the header that are not data: notes, totals and repeated headers.

Dropping a real row is worse than keeping a false one, so each rule wants positive evidence, and
whatever is less than certain is marked `urgent`.
"""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from engine.progress import Progress
from engine.tables.cells import Floats, Indices, Mask, is_filled, matches, spread, to_numpy, trimmed
from engine.tables.field import Kind
from engine.tables.grid import Grid, rows_of
from engine.tables.header import Header, sample_columns
from engine.tables.numbers import read_numbers
from engine.tables.profile import Profile, Row, shape_of

_TAIL = 40
_ROWS_TRIED = 2_000  # before a long table is added up in full
_SUMS = (
    "totals?|totale|totaal|totaux|sums?|summe|gesamt|gesamtsumme|gesamtergebnis|insgesamt|somme"
    "|suma|razem|subtotals?|sub-total|zwischensumme|ergebnis|итого|всего"
    "|合计|总计|小计|合計|総計|小計|합계|총계|소계|계"
)
_STATISTICS = "average|avg|mean|median|min|max|minimum|maximum|count|overall|all|mittelwert|平均"
_SUM_LABEL = rf"(?i)^\s*(?:(?:{_SUMS})(?:[\s:(].*)?|.*\s(?:{_SUMS}):?\s*)$"
_GROUP_STATISTIC = r"(?i)^(.+) (?:average|count|mittelwert|anzahl|moyenne|promedio)$"
_BARE_LABEL = re.compile(rf"(?i)(?:grand )?(?:{_SUMS}|{_STATISTICS}) ?:?")
_NOTE = re.compile(
    r"(?i)[*†©]|# |\(?\d+ (?:rows?|records?)\b|end of |[^:]{2,30}:(?: |$)"
    r"|注|备注|资料来源|数据来源"
    r"|(?:sources?|notes?|quelle|fuente|generated|exported|printed|created|confidential)\b"
)


@dataclass(frozen=True)
class LeftOut:
    rows: Indices  # positions in the grid
    reason: str  # completes "… was left out as"
    urgent: bool
    could_be_case: bool = False  # such as a row with nothing but a name


def find_margins(grid: Grid, header: Header, is_second: bool, job: Progress) -> list[LeftOut]:
    """In a second file, to be scored, whatever could be a case is kept."""
    data = np.arange(header.first_data, grid.height)
    found: list[LeftOut] = []
    for find in (_repeated_headers, _second_table, _notes, _totals, _bare_subtotals):
        job.check()
        if len(data) > 1:
            for left_out in find(_Body(grid, header, data, job)):
                is_kept = is_second and left_out.could_be_case
                if 0 < len(left_out.rows) < len(data) and not is_kept:
                    found.append(left_out)
                    data = data[~np.isin(data, left_out.rows, kind="table")]
    reasons = dict.fromkeys(part.reason for part in found)
    return [_joined([part for part in found if part.reason == reason]) for reason in reasons]


def _joined(parts: list[LeftOut]) -> LeftOut:
    rows = np.sort(np.concatenate([part.rows for part in parts]))
    return LeftOut(rows, parts[0].reason, any(part.urgent for part in parts))


class _Body:
    """The rows that are still taken for data."""

    def __init__(self, grid: Grid, header: Header, data: Indices, job: Progress) -> None:
        self.grid, self.header, self.data, self.job = grid, header, data, job
        self.columns = sample_columns(grid)
        self.follows_gap = grid.follows_gap()
        self.usual_fill = int(
            np.percentile(grid.fill[data[spread(len(data), 1000)]], 75, method="higher")
        )

    def row(self, row: int) -> Row:
        return self.grid.rows([row], self.columns)[0]

    def profile(self, rows: Indices) -> Profile:
        sample = self.grid.rows(rows[spread(len(rows), 200)], self.columns)
        return Profile(sample, len(self.columns))


def _repeated_headers(body: _Body) -> list[LeftOut]:
    if not body.header.rows or len(body.grid.columns) < 2:
        return []
    rows = body.data
    for column in body.grid.columns:
        heading = column[body.header.rows[-1]].as_py().strip()
        cells = pc.utf8_trim(column.take(rows), " \ufeff")
        rows = rows[to_numpy(pc.equal(cells, heading))]
        if not len(rows):
            break
    return [LeftOut(rows, "a repeat of the header", body.header.is_doubtful)]


def _second_table(body: _Body) -> list[LeftOut]:
    """Everything from another header on, if an empty row stands before it."""
    starts = [row for row in body.data[body.follows_gap[body.data]][:20] if row > body.data[0] + 2]
    for start in starts:
        profile = body.profile(body.data[body.data < start])
        for row in body.data[body.data >= start][:2]:  # it may have a title
            cells = body.row(row)
            fit = profile.fit(cells)
            is_heading = all(shape_of(cell) is Kind.TEXT for cell in cells if cell)
            if (
                is_heading
                and not fit.alike
                and fit.clashing
                and fit.clashing + fit.novel > 1
                and row < body.data[-1]
            ):
                return [LeftOut(body.data[body.data >= start], "another table", True)]
            if body.grid.fill[row] > 1:
                break
    return []


def _notes(body: _Body) -> list[LeftOut]:
    """The sparse rows at the end that are like nothing above them."""
    tail = body.data[1:][-_TAIL:]
    sparse = body.grid.fill[tail] <= max(2, body.usual_fill // 2)
    if not sparse[-1]:
        return []
    tail = tail[len(tail) - int(np.argmin([*sparse[::-1], False])) :]
    if body.usual_fill <= 2:  # every row is short, so only a gap or a lone cell marks a note
        marked = np.flatnonzero(body.follows_gap[tail] | (body.grid.fill[tail] < body.usual_fill))
        tail = tail[marked[0] :] if len(marked) else tail[:0]
    if not len(tail):
        return []
    profile = body.profile(body.data[body.data < tail[0]])
    candidates: list[tuple[int, Row]] = []
    for row in tail[::-1].tolist():
        cells = body.row(row)
        is_apart = body.follows_gap[tail[tail <= row]].any()
        if profile.fit(cells).alike and not (is_apart and _reads_as_note(cells, profile)):
            break
        candidates.insert(0, (row, cells))
    rows = np.array([row for row, _ in candidates], np.int64)
    is_apart = np.logical_or.accumulate(body.follows_gap[rows])
    is_prose = np.array([_reads_as_note(cells, profile) for _, cells in candidates], bool)
    is_slight = body.grid.fill[rows] <= max(1, body.usual_fill // 3)
    is_slight &= body.grid.fill[rows] < body.usual_fill
    clashes = np.array([profile.fit(cells).clashing > 0 for _, cells in candidates], bool)
    is_marked = np.array([bool(_NOTE.match("".join(cells))) for _, cells in candidates], bool)
    certain = is_prose & (is_apart | (is_slight & is_marked))
    if len(rows) > 1 and is_prose.any() and clashes.any():  # a paragraph, strewn over the cells
        certain[:] = True
    is_note = certain | (is_slight & (is_prose | is_apart | clashes.any()))
    return [
        LeftOut(rows[certain], "a note", False),
        LeftOut(rows[is_note & ~certain], "a note", True, could_be_case=True),
    ]


def _reads_as_note(cells: Row, profile: Profile) -> bool:
    index, text = next(((i, cell) for i, cell in enumerate(cells) if cell), (0, ""))
    usual = profile.words[index]
    if _NOTE.match(text) and not any(map(_NOTE.match, usual)):
        return True
    return len(text.split()) >= 3 + max((len(word.split()) for word in usual), default=0)


def _totals(body: _Body) -> list[LeftOut]:
    """Rows whose numbers are the sums of other rows, or that are plainly labelled as summaries."""
    profile = body.profile(body.data[:-1])
    shapes = list(zip(body.columns, profile.shapes, strict=True))
    numeric = [column for column, shape in shapes if shape is Kind.NUMBER]
    labelled = np.zeros(len(body.data), bool)
    for column in {0, *[column for column, shape in shapes if shape is Kind.TEXT][:2]}:
        labelled |= matches(body.grid.columns[column], _SUM_LABEL)[body.data]
    summaries = [*_summary_rows(body), *_group_statistics(body)]
    labelled[np.isin(body.data, summaries)] = True
    last = body.row(body.data[-1])
    others = [i for i, shape in enumerate(profile.shapes) if shape in (Kind.TEXT, Kind.DATE)]
    suspects = labelled.copy()
    suspects[-1] |= (
        len(body.data) > 3 and not any(last[i] for i in others) and (bool(others) or not all(last))
    )
    adds_up = np.zeros(len(body.data), bool)
    if suspects.any() and suspects.mean() <= 0.5:
        adds_up = _adds_up(body, body.data, numeric[:12], suspects)
    if len(body.data) < 5:  # so few numbers add up by chance, and a full row is then data
        adds_up &= body.grid.fill[body.data] < body.usual_fill
    certain = adds_up & labelled
    certain[:-1] = False
    certain[-1] &= sum(bool(last[i]) for i in others) <= 1
    likely = adds_up | np.isin(body.data, summaries)
    return [
        LeftOut(body.data[certain], "a total", False),
        LeftOut(body.data[likely & ~certain & labelled], "a total", True),
        LeftOut(body.data[likely & ~labelled], "a total", True, could_be_case=True),
    ]


def _bare_subtotals(body: _Body) -> list[LeftOut]:
    """Rows without a word, whose numbers are the sums of the group above."""
    top = body.data[:_ROWS_TRIED]
    if np.count_nonzero(body.grid.fill[top] < body.usual_fill) < 2:
        return []
    shapes = list(zip(body.columns, body.profile(body.data).shapes, strict=True))
    numeric = [column for column, shape in shapes if shape is Kind.NUMBER][:12]
    worded = [body.grid.columns[c] for c, shape in shapes if shape in (Kind.TEXT, Kind.DATE)]
    for rows in (top, body.data):
        suspects = body.grid.fill[rows] < body.usual_fill
        for column in worded:
            suspects &= ~is_filled(rows_of(column, rows))
        if not worded or not 2 <= suspects.sum() <= len(rows) / 3:
            return []
        if (adds_up := _adds_up(body, rows, numeric, suspects)).sum() < 2:
            return []
    return [LeftOut(body.data[adds_up], "a total", True)]


def _group_statistics(body: _Body) -> list[int]:
    """Rows such as "North Average" under one of "North", as Excel's Subtotal command adds."""
    sparse = body.data[1:][body.grid.fill[body.data[1:]] < body.usual_fill]
    rows = []
    for column in body.grid.columns[:3]:
        labelled = sparse[matches(column.take(sparse), _GROUP_STATISTIC)]
        groups = pc.replace_substring_regex(column.take(labelled), _GROUP_STATISTIC, r"\1")
        rows += labelled[to_numpy(pc.equal(groups, column.take(labelled - 1)))].tolist()
    return rows


def _summary_rows(body: _Body) -> list[int]:
    """Last rows such as "Average | | 4.2", which have no words but their label."""
    rows: list[int] = []
    for row in body.data[:1:-1][:8].tolist():
        cells = body.row(row)
        words = [
            (i, cell) for i, cell in enumerate(cells) if shape_of(cell) in (Kind.TEXT, Kind.DATE)
        ]
        if len(words) != 1 or not _BARE_LABEL.fullmatch(words[0][1]):
            break
        index, label = words[0]
        profile = body.profile(body.data[body.data < row])
        is_new = (
            matches(
                body.grid.columns[body.columns[index]], rf"(?i)^\s*{re.escape(label)}\s*$"
            ).sum()
            == 1
        )
        lacks_words = any(
            not cell and shape in (Kind.TEXT, Kind.DATE) and share > 0.7
            for cell, shape, share in zip(cells, profile.shapes, profile.shares_filled, strict=True)
        )
        is_apart = body.follows_gap[row] or profile.shapes[index] is not Kind.TEXT
        # In a short list, "average" may be a grade; and Max is a name in any.
        could_be_data = label.lower() in ("max", "min", "all") or (
            len(body.data) < 9 and not re.match(_SUM_LABEL, label)
        )
        is_named = not profile.repeats(index) and not could_be_data
        if not is_new or not (lacks_words or is_apart or is_named):
            break
        rows.append(row)
    return rows


def _adds_up(body: _Body, rows: Indices, numeric: list[int], suspects: Mask) -> Mask:
    """Which suspects hold the sums of all other rows, or of those since the last suspect."""
    places = np.flatnonzero(suspects)
    votes = np.zeros((3, len(places)), int)
    for column in numeric:
        body.job.check()
        texts = trimmed(rows_of(body.grid.columns[column], rows))
        agrees = np.zeros(votes.shape, bool)
        for values in read_numbers(texts, None, body.job).values():
            stated = values[places]
            running = np.cumsum(np.where(suspects | np.isnan(values), 0, values))
            since = np.diff(running[places], prepend=0)
            agrees |= [_is_close(stated, running[-1]), _is_close(stated, since), np.abs(stated) > 0]
        votes += agrees
    is_total, is_subtotal = (votes[:2] > 0) & (2 * votes[:2] >= votes[2])
    # Where "Total" is an ordinary value, a few of its rows add up by chance.
    telling = np.count_nonzero(is_subtotal & (np.diff(places, prepend=-1) > 2))
    if telling < max(2, np.count_nonzero(~is_total) / 2):
        is_subtotal[:] = False
    result = np.zeros(len(suspects), bool)
    result[places] = is_subtotal | is_total
    return result


def _is_close(stated: Floats, computed: Floats | float) -> np.ndarray:
    """Allows for the rounding of the cells as they were written."""
    return (stated != 0) & (np.abs(stated - computed) <= 1e-3 * np.abs(stated))
