"""Scored rows as CSV or as an Excel sheet."""

import codecs
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import UserError
from engine.exports.files import Kept, PathLike, replacing
from engine.exports.scoring import Scored
from engine.exports.workbook import Cell, write_sheet
from engine.kernels.arrays import Longs
from engine.progress import Progress
from engine.tables.cells import matches, strings, to_numpy
from engine.tables.column import Column
from engine.tables.field import EPOCH, Kind
from engine.tables.guarding import DIGIT_OR_MARK, for_csv

CELLS_PER_STEP = 100_000
# Excel would drop a unit, a leading zero or a 16th digit, so such cells stay as they were written.
_BARE_NUMBER = rf"^ *[-+−]?{DIGIT_OR_MARK}+([eE][-+]?\d+)? *$"
_CODE = r"^ *(0\d|\d{16})"
_SIGN_OF_A_CODE = r"^ *(\+|\d+[eE]\d+ *$)"  # a phone number, or room 4E2
_THOUSANDS_OR_DECIMALS = r"^ *[-−]?[1-9]\d{0,2}[.,]\d{3} *$"
_PLAIN_DATE = r"^ *\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)? *$"
_FIRST_SURE_DAY = (datetime(1900, 3, 1) - EPOCH).total_seconds()  # Excel has a 29 February 1900


def write_scored(
    scored: Scored, path: PathLike, progress: Progress | None = None, keep: Kept = ()
) -> None:
    """As xlsx or CSV, by the suffix. Neither the scored file nor one of `keep` is replaced."""
    progress, suffix = progress or Progress(), Path(path).suffix.lower()
    with replacing(path, [scored.table.path, *keep]) as stream:
        if suffix == ".xlsx":
            widths = [*(_width(column) for column in scored.table.columns), 14, 13, 60, 60]
            columns = [(name, w, "") for name, w in zip(scored.headings, widths, strict=True)]
            rows = _sheet_rows(scored, progress)
            write_sheet(stream, "Scored", columns, rows, scored.table.row_count)
        elif suffix in (".csv", ".txt", ""):
            stream.write(codecs.BOM_UTF8)  # without it, Excel assumes the local code page
            stream.writelines(text.encode() for text in _csv_pieces(scored, progress))
        else:
            raise UserError(f"Scored rows are saved as .xlsx or .csv, not as {Path(path).name}.")
        progress.check()


def write_scored_csv(scored: Scored, stream: TextIO, progress: Progress | None = None) -> None:
    stream.writelines(_csv_pieces(scored, progress or Progress()))


def _steps(scored: Scored, progress: Progress) -> Iterator[Longs]:
    count, step = scored.table.row_count, max(100, CELLS_PER_STEP // len(scored.headings))
    for start in range(0, count, step):
        progress.report("Writing the scored rows", start / count)
        yield np.arange(start, min(start + step, count))


def _csv_pieces(scored: Scored, progress: Progress) -> Iterator[str]:
    yield ",".join(for_csv(strings(scored.headings)).to_pylist()) + "\n"
    for rows in _steps(scored, progress):
        lines = pc.binary_join_element_wise(*map(for_csv, scored.texts(rows)), ",")
        yield "\n".join(lines.to_pylist()) + "\n"


def _width(column: Column) -> int:
    return max(20 if column.field.has_time else 12, min(len(column.name) + 4, 40))


def _sheet_rows(scored: Scored, progress: Progress) -> Iterator[Sequence[Cell]]:
    understood = {column.name for column, _ in scored.asked}
    sure = [c.name in understood or _speaks_for_itself(c) for c in scored.table.columns]
    for rows in _steps(scored, progress):
        *own, answers, probabilities, rules, notes = scored.texts(rows)
        columns = [
            _sheet_cells(column, rows, texts, is_sure)
            for column, texts, is_sure in zip(scored.table.columns, own, sure, strict=True)
        ]
        columns.append(_numbers(answers) if scored.tree.is_regression else answers.to_pylist())
        columns += [_numbers(probabilities), rules.to_pylist(), notes.to_pylist()]
        yield from zip(*columns, strict=True)


def _numbers(texts: pa.Array) -> list[Cell]:
    return [float(text) if text else None for text in texts.to_pylist()]


def _speaks_for_itself(column: Column) -> bool:
    """Whether a column that only passes through loses nothing as numbers or dates.

    Its kind is a guess that nobody checks: 20-04-55 may be a sort code, and 1.10 a version.
    """
    if column.field.kind not in (Kind.NUMBER, Kind.DATE):
        return False
    is_filled = ~np.isnan(column.values)
    texts = column.written().filter(is_filled).unique()
    if column.field.kind is Kind.DATE:
        return bool(matches(texts, _PLAIN_DATE).all())
    marked = texts.filter(matches(texts, "[.,]"))
    is_doubtful = len(marked) > 0 and matches(marked, _THOUSANDS_OR_DECIMALS).all()
    spelt_once = len(texts) == len(np.unique(column.values[is_filled]))
    return spelt_once and not is_doubtful and not matches(texts, _SIGN_OF_A_CODE).any()


def _sheet_cells(column: Column, rows: Longs, texts: pa.Array, is_sure: bool) -> list[Cell]:
    """Numbers and dates as such; anything else as it was written."""
    cells, values = to_numpy(texts), column.values[rows] + (0 if is_sure else np.nan)
    if column.field.kind is Kind.DATE:
        sure = values >= _FIRST_SURE_DAY
        moments = values[sure].astype(np.int64).astype("datetime64[s]")
        cells[sure] = (moments if column.field.has_time else moments.astype("M8[D]")).astype(object)
    else:
        numbers = values.copy() if column.field.kind is Kind.NUMBER else values * np.nan
        numbers[~matches(texts, _BARE_NUMBER) | matches(texts, _CODE)] = np.nan
        if column.exact is not None and (exact := column.exact[rows] & np.isnan(numbers)).any():
            numbers[exact] = to_numpy(texts.filter(exact).cast(pa.float64()))
        cells[np.isfinite(numbers)] = numbers[np.isfinite(numbers)]
    return cells.tolist()
