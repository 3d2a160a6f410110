"""Writing one Excel sheet, in which text is always text."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from io import BytesIO
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from engine.errors import UserError
from engine.phrases import quoted

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767
Cell = str | float | date | None


def write_sheet(
    stream: BinaryIO,
    title: str,
    columns: Sequence[tuple[str, int, str]],
    rows: Iterable[Sequence[Cell]],
    row_count: int,
) -> None:
    """Each column is a heading, a width and a number format."""
    for count, most, what in [
        (row_count + 1, MOST_ROWS, "rows"),
        (len(columns), MOST_COLUMNS, "columns"),
    ]:
        if count > most:
            raise UserError(
                f"An Excel sheet holds {most:,} {what}, and this takes {count:,}. "
                "Choose a text format such as CSV."
            )
    # The library keeps rows in files of its own, which must not outlast a failure.
    with TemporaryDirectory(prefix="dtree-") as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        # In memory first: after a failure, the library leaves its zip open.
        book = xlsxwriter.Workbook(packed := BytesIO(), options)
        sheet = book.add_worksheet(title)
        try:
            _fill(book, sheet, columns, rows)
            sheet.autofilter(0, 0, row_count, len(columns) - 1)
            book.close()
        except FileCreateError as error:
            clear_frames(error.args[0].__traceback__)  # ends that zip while it still can
            raise error.args[0] from error
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    stream.write(packed.getbuffer())


def _fill(
    book: Any, sheet: Any, columns: Sequence[tuple[str, int, str]], rows: Iterable[Sequence[Cell]]
) -> None:
    bold = book.add_format({"bold": True, "bottom": 1})
    day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss"))
    for place, (heading, width, number_format) in enumerate(columns):
        style = book.add_format({"num_format": number_format}) if number_format else None
        sheet.set_column(place, place, width, style)
        _write_text(sheet, 0, place, heading, bold)
    sheet.freeze_panes(1, 0)
    for line, cells in enumerate(rows, 1):
        for place, cell in enumerate(cells):
            if isinstance(cell, float):
                sheet.write_number(line, place, cell)
            elif isinstance(cell, date):
                sheet.write_datetime(line, place, cell, moment if type(cell) is datetime else day)
            elif cell and len(cell) > MOST_CHARACTERS:
                raise UserError(
                    f"An Excel cell holds {MOST_CHARACTERS:,} characters, and "
                    f"{quoted(columns[place][0])} has {len(cell):,} in row {line + 1:,}. "
                    "Choose a text format such as CSV."
                )
            elif cell:
                _write_text(sheet, line, place, cell)


def _write_text(sheet: Any, line: int, place: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would take this for XML of its own making; in pieces, it is escaped.
        sheet.write_rich_string(line, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(line, place, text, *style)
