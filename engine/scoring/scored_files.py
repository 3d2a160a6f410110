"""Scored rows as CSV or as an Excel sheet."""

import codecs
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import matches, strings, to_numpy
from engine.data.column import Column
from engine.data.field import EPOCH, SECONDS_PER_DAY, Kind
from engine.data.formula_escaping import DIGIT_OR_MARK, for_csv
from engine.data.table import Table
from engine.errors import UserError
from engine.kernels.arrays import Floats, Longs
from engine.progress import Progress
from engine.safe_writing import Kept, PathLike, replacing
from engine.scoring.lineup import tested_fields
from engine.scoring.scored_rows import Scored
from engine.scoring.sheet_writer import (
    DAY_FORMAT,
    DAY_OF_EPOCH,
    MOMENT_FORMAT,
    SheetCells,
    write_sheet,
)

CELLS_PER_STEP = 100_000
FEWEST_ROWS_PER_STEP = 1_000  # as each column of each step has its patterns compiled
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
    with replacing(path, [*scored.table.source.paths, *keep]) as stream:
        if suffix == ".xlsx":
            blocks = _sheet_blocks(scored, progress)
            write_sheet(stream, "Scored", _sheet_columns(scored), blocks, len(scored.rows))
        elif suffix in (".csv", ".txt", ""):
            stream.write(codecs.BOM_UTF8)  # without it, Excel assumes the local code page
            pieces = _csv_pieces(scored, progress, *_marks_of(scored.table))
            stream.writelines(text.encode() for text in pieces)
        else:
            raise UserError(f"Scored rows are saved as .xlsx or .csv, not as {Path(path).name}.")
        progress.check()


def write_scored_csv(scored: Scored, stream: TextIO) -> None:
    stream.writelines(_csv_pieces(scored, Progress()))


def _steps(scored: Scored, progress: Progress) -> Iterator[Longs]:
    count, step = (
        len(scored.rows),
        max(FEWEST_ROWS_PER_STEP, CELLS_PER_STEP // len(scored.headings)),
    )
    for start in range(0, count, step):
        progress.report("Writing the scored rows", start / count)
        yield scored.rows[start : start + step]


def _marks_of(table: Table) -> tuple[str, str]:
    """The separator and decimal mark of a text file; one that it lacks suits the other."""
    if table.origin.format != "text":
        return ",", "."
    shown = [c.field.decimal for c in table.columns if c.field.kind is Kind.NUMBER]
    decimal = table.reading.decimal or max(filter(None, shown), key=shown.count, default=None)
    separator = table.origin.separator or (";" if decimal == "," else ",")
    return separator, decimal or ("," if separator == ";" else ".")


def _number_places(scored: Scored) -> list[int]:
    """Those of the added columns that hold numbers."""
    added = enumerate(scored.added, len(scored.table.columns))
    return [place for place, key in added if key in scored.added_numbers]


def _csv_pieces(
    scored: Scored, progress: Progress, separator: str = ",", decimal: str = "."
) -> Iterator[str]:
    yield separator.join(for_csv(strings(scored.headings), separator).to_pylist()) + "\n"
    numbers = _number_places(scored)
    for rows in _steps(scored, progress):
        columns = [
            for_csv(pc.replace_substring(texts, ".", decimal) if n in numbers else texts, separator)
            for n, texts in enumerate(scored.texts(rows))
        ]
        yield "\n".join(pc.binary_join_element_wise(*columns, separator).to_pylist()) + "\n"


def _sheet_columns(scored: Scored) -> list[tuple[str, int, str]]:
    looks = []
    for field in (column.field for column in scored.table.columns):
        style = MOMENT_FORMAT if field.has_time else DAY_FORMAT if field.kind is Kind.DATE else ""
        looks.append((max(20 if field.has_time else 12, min(len(field.name) + 4, 40)), style))
    looks += [(width, "") for width in (14, 13, 60, 60, 11, 24, 13, 16)]
    return [(name, *look) for name, look in zip(scored.headings, looks, strict=False)]


def _sheet_blocks(scored: Scored, progress: Progress) -> Iterator[list[SheetCells]]:
    understood, own = {column.name for column, _ in scored.asked}, scored.table.columns
    # Among percentages, a bare 12 may have been read as 0.12.
    tested = zip(scored.asked, tested_fields(scored.tree), strict=True)
    scaled = {column.name for (column, _), field in tested if field.percent_range}
    scaled |= {column.name for column in own if column.field.percent_range}
    sure = [c.name not in scaled and (c.name in understood or _speaks_for_itself(c)) for c in own]
    numbers = _number_places(scored)
    for rows in _steps(scored, progress):
        yield [
            SheetCells(texts, _sheet_numbers(own[place], rows, texts, sure[place]))
            if place < len(own)
            else SheetCells(texts, _parsed(texts) if place in numbers else None)
            for place, texts in enumerate(scored.texts(rows))
        ]


def _parsed(texts: pa.Array) -> Floats:
    return to_numpy(pc.if_else(pc.equal(texts, ""), "nan", texts).cast(pa.float64()))


def _speaks_for_itself(column: Column) -> bool:
    """Whether a column that only passes through loses nothing as numbers or dates.

    Its kind is a guess that nobody checks: 20-04-55 may be a sort code, and 1.10 a version.
    """
    if not column.field.is_measured:
        return False
    is_filled = ~np.isnan(column.values)
    texts = column.written().filter(is_filled).unique()
    if column.field.kind is Kind.DATE:
        return bool(matches(texts, _PLAIN_DATE).all())
    marked = texts.filter(matches(texts, "[.,]"))
    is_doubtful = len(marked) > 0 and matches(marked, _THOUSANDS_OR_DECIMALS).all()
    spelt_once = len(texts) == len(np.unique(column.values[is_filled]))
    return spelt_once and not is_doubtful and not matches(texts, _SIGN_OF_A_CODE).any()


def _sheet_numbers(column: Column, rows: Longs, texts: pa.Array, is_sure: bool) -> Floats:
    """Numbers and dates as Excel keeps them; NaN for a cell that stays as it was written."""
    values = column.values[rows] + (0 if is_sure else np.nan)
    if column.field.kind is Kind.DATE:
        return np.where(values >= _FIRST_SURE_DAY, values / SECONDS_PER_DAY + DAY_OF_EPOCH, np.nan)
    numbers = values if column.field.kind is Kind.NUMBER else values * np.nan
    numbers[~matches(texts, _BARE_NUMBER) | matches(texts, _CODE)] = np.nan
    if column.exact is not None and (exact := column.exact[rows] & np.isnan(numbers)).any():
        numbers[exact] = _parsed(texts.filter(exact))
    return numbers
