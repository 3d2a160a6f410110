"""The program that gets the cells out of a workbook, in a process of its own.

The library can't be interrupted while it reads, and aborts when it runs out of memory.
Nothing heavy is imported here, so that the process starts at once.
"""

import contextlib
import gc
import io
import marshal
import re
import struct
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from engine.data import limits
from engine.data.word_lists import any_word_for
from engine.data.words import column_letters, meant_name
from engine.errors import UserError
from engine.phrases import quoted
from engine.reading.formats import sheet_xml
from engine.reading.formats.sheet_xml import SheetMarks

# ("sheet", all names, the chosen one, its marks), ("rows", lines, {position: (numbers, texts)}),
# ("refused", message) and ("end",), in plain types that `marshal` carries.
Packet = tuple[Any, ...]

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_CELLS_PER_PACKET, _FEWEST_ROWS_PER_PACKET = 20_000, 20
_MOST_MEMORY = 2_800_000_000  # bytes
_CODEBOOK = re.compile(any_word_for("codebook_sheets"))
_LONGEST_CODEBOOK, _ROWS_SEARCHED_FOR_HEADINGS = 20_000, 5
_BYTES_SEARCHED_FOR_ENCRYPTION = 8_000_000
_NAN = float("nan")


def _read_cells(
    path: Path, unpacked: bytes | None, wanted: str | None, drop_hidden: bool
) -> Iterator[Packet]:
    try:
        with io.BytesIO(unpacked) if unpacked else path.open("rb") as file:
            workbook = _Workbook(file, path)
            sheet, marks = workbook.chosen(wanted)
            if drop_hidden and marks.hidden_state == "on request":
                file.seek(0)
                marks = _with_hidden_of_xls(marks, file.read(), sheet.name)
            yield "sheet", workbook.names, sheet.name, vars(marks)
            yield from _rows(sheet, path.name)
        yield ("end",)
    except UserError as error:
        yield "refused", str(error)
    except calamine.PasswordError:
        advice = "Save a copy without one, and open that."
        yield "refused", f"{path.name} is protected by a password. {advice}"
    except BaseException as error:
        # A panic in the library is no Exception, and has no name that can be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        yield "refused", f"{path.name} is damaged, cut off or too big ({error})."


class _Workbook:
    """What is too big is refused before it is loaded."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self.name, start = path.name, file.read(_BYTES_SEARCHED_FOR_ENCRYPTION)
        self.archive = ZipFile(file) if start.startswith(b"PK") else None
        if self.archive:
            limits.check_bytes(self.name, sum(part.file_size for part in self.archive.infolist()))
        elif _ENCRYPTED in start:
            raise calamine.PasswordError
        self.book = _opened(file, path)
        self.visible, hidden = _sheet_names(self.book)
        self.names = [*self.visible, *hidden]
        self.members = sheet_xml.xlsx_members(self.archive) if self.archive else {}

    def chosen(self, wanted: str | None) -> tuple[calamine.CalamineSheet, SheetMarks]:
        """The named sheet, or else the first visible one that is no cover page and no codebook."""
        if not self.names:
            raise UserError(f"{self.name} has no sheet with cells.")
        if wanted is not None:
            return self._load(meant_name(self.name, "sheet", wanted, self.names))
        covers, codebooks = [], list[tuple[calamine.CalamineSheet, SheetMarks]]()
        for sheet, marks in map(self._load, self.visible or self.names):
            if not _may_hold_table(sheet):
                covers.append((sheet, marks))
            elif codebooks and _describes(codebooks[0][0], sheet):
                return sheet, marks
            elif _looks_like_codebook(sheet):
                codebooks.append((sheet, marks))
            else:
                return codebooks[0] if codebooks else (sheet, marks)
        if codebooks:
            return codebooks[0]
        return max(covers, key=lambda cover: cover[0].width * cover[0].height)

    def _load(self, name: str) -> tuple[calamine.CalamineSheet, SheetMarks]:
        load = partial(self.book.get_sheet_by_name, name)
        if self.archive and (member := self.members.get(name)):
            _check_corner(self.name, name, *sheet_xml.xlsx_corner(self.archive, member))
            with ThreadPoolExecutor(1) as pool:  # the library would make a second pass for merges
                marks = pool.submit(sheet_xml.xlsx_marks, self.archive, member)
                return load(load_merged_cells=False), marks.result()
        if self.archive and "content.xml" in self.archive.namelist():
            return load(load_merged_cells=False), sheet_xml.ods_marks(self.archive, name)
        sheet = load(load_merged_cells=True)
        ranges = sheet.merged_cell_ranges
        merged = [(left, top, bottom) for (top, left), (bottom, _) in ranges]
        return sheet, SheetMarks(merged, hidden_state="unknown" if self.archive else "on request")


def _opened(file: IO[bytes], path: Path) -> calamine.CalamineWorkbook:
    try:
        file.seek(0)
        return calamine.CalamineWorkbook.from_filelike(file)  # goes by content
    except calamine.CalamineError:
        # It minds a zip whose two records of a part's time differ. Excel and zipfile don't.
        with contextlib.suppress(calamine.CalamineError, BadZipFile):
            return calamine.CalamineWorkbook.from_filelike(_packed_afresh(file))
        return calamine.CalamineWorkbook.from_path(path)  # by extension; names the cause


def _packed_afresh(file: IO[bytes]) -> IO[bytes]:
    copy = io.BytesIO()
    with ZipFile(file) as archive, ZipFile(copy, "w") as fresh:
        for name in archive.namelist():
            fresh.writestr(name, archive.read(name))
    copy.seek(0)
    return copy


def _sheet_names(book: calamine.CalamineWorkbook) -> tuple[list[str], list[str]]:
    """The visible and the hidden ones, without those that hold a chart or macros."""
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    return visible, [s.name for s in sheets if s.name not in visible]


def _may_hold_table(sheet: calamine.CalamineSheet) -> bool:
    """Several columns with several rows under a header; or a wider, full header over one case."""
    rows_of_data = sheet.height - 1
    if rows_of_data == 1:
        return sheet.width > 2 and "" not in sheet.to_python()[0]
    return rows_of_data > 1 and sheet.width > 1


def _looks_like_codebook(sheet: calamine.CalamineSheet) -> bool:
    if sheet.height > _LONGEST_CODEBOOK:
        return False
    return bool(_CODEBOOK.search(f"{sheet.name} {sheet.to_python(nrows=1)[0][:2]}".lower()))


def _describes(codebook: calamine.CalamineSheet, sheet: calamine.CalamineSheet) -> bool:
    """Whether it lists most of that sheet's headings."""
    listed = {str(cell).strip().lower() for row in codebook.to_python() for cell in row[:2]} - {""}
    rows = sheet.to_python(nrows=_ROWS_SEARCHED_FOR_HEADINGS)
    return any(2 * sum(str(c).strip().lower() in listed for c in row) > len(row) for row in rows)


def _with_hidden_of_xls(marks: SheetMarks, content: bytes, name: str) -> SheetMarks:
    """This reads the sheet a second time, and slowly, so it is done only on request."""
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content,
        formatting_info=True,
        on_demand=True,
        logfile=sys.stderr,  # the cells go out through stdout
    )
    sheet = book.sheet_by_name(name)
    return replace(
        marks,
        hidden_rows=[(row, row) for row, info in sheet.rowinfo_map.items() if info.hidden],
        hidden_columns=[(at, at) for at, info in sheet.colinfo_map.items() if info.hidden],
        hidden_state="known",
    )


def _check_corner(name: str, sheet: str, rows: int, columns: int) -> None:
    if rows * columns > limits.MOST_SHEET_CELLS:
        raise UserError(
            f"The sheet {quoted(sheet)} of {name} reaches to cell {column_letters(columns - 1)}"
            f"{rows}, past the limit of {limits.MOST_SHEET_CELLS:,} cells for a sheet. "
            "If that is a stray cell, delete it; or save the table as CSV."
        )


def _rows(sheet: calamine.CalamineSheet, name: str) -> Iterator[Packet]:
    if sheet.end is None:
        return
    last_row, last_column = sheet.end
    _check_corner(name, sheet.name, last_row + 1, last_column + 1)
    filled = (pair for pair in enumerate(sheet.iter_rows()) if _has_content(pair[1]))
    rows_per_packet = max(_FEWEST_ROWS_PER_PACKET, _CELLS_PER_PACKET // sheet.width)
    while block := list(islice(filled, rows_per_packet)):
        lines, rows = zip(*block, strict=True)
        first = last_column + 1 - len(rows[0])
        columns = enumerate(zip(*rows, strict=True), first)
        yield "rows", lines, {i: _split(cells) for i, cells in columns if _has_content(cells)}


def _has_content(cells: list[Any] | tuple[Any, ...]) -> bool:
    return cells[0] != "" or cells.count("") < len(cells)


def _split(cells: tuple[Any, ...]) -> tuple[bytes | None, tuple[str, ...] | None]:
    """The column's numbers, NaN elsewhere, and its texts, empty elsewhere."""
    kinds = set(map(type, cells))
    if kinds == {str}:
        return None, cells
    if kinds <= {float, int}:
        return struct.pack(f"{len(cells)}d", *cells), None
    if kinds == {date}:
        return None, tuple(map(date.isoformat, cells))
    numbers = [cell if type(cell) in (float, int) else _NAN for cell in cells]
    texts = ["" if type(c) in (float, int) else c if type(c) is str else _text(c) for c in cells]
    return struct.pack(f"{len(cells)}d", *numbers), tuple(texts)


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime):  # Excel's fractions of a day can fall just short of the second
        rounded = min(cell, datetime.max - timedelta(seconds=1)) + timedelta(seconds=0.5)
        return rounded.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def main() -> None:
    gc.disable()  # rows hold no cycles, and each collection would walk all their cells
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # a lower limit is set already
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    path, *wanted = marshal.loads(sys.stdin.buffer.read())
    for packet in _read_cells(Path(path), *wanted):
        marshal.dump(marshal.dumps(packet), sys.stdout.buffer)  # as bytes, it is read in one go
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
