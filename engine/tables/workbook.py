"""One sheet of a workbook as a grid, read so that no workbook can take this process down."""

import contextlib
import marshal
import re
import subprocess
import sys
import threading
import zipfile
import zlib
from collections.abc import Generator, Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import UserError
from engine.notices import Notice, Remedy
from engine.phrases import counted, listed, quoted
from engine.progress import Progress
from engine.tables import limits, sheet_cells
from engine.tables.cells import Indices, Mask, number_texts, strings
from engine.tables.grid import Grid, compact
from engine.tables.origin import Origin
from engine.tables.sheet_cells import Message
from engine.tables.words import column_letters

# Up to these sizes the library needs under 100 ms, for which it stops all other threads.
_SMALL_BYTES = 1_000_000
_SMALL_CELLS = 200_000
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_UNCOMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read_workbook(path: Path, sheet: str | None, job: Progress) -> Grid:
    job.report("Reading the workbook")
    is_small, notices = _inspect(path, job)
    messages = sheet_cells.read_cells(path, sheet) if is_small else _from_child(path, sheet, job)
    return _gather(messages, path, sheet is None, notices, job)


def _inspect(path: Path, job: Progress) -> tuple[bool, list[Notice]]:
    """Refuse what is plainly too big, and say whether the rest is safe to read in this process."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            if _ENCRYPTED in file.read(_SMALL_BYTES):
                raise UserError(sheet_cells.protected(path.name))
            return False, []
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            limits.check_bytes(path.name, size)
            if not any(
                m.filename.lower().endswith(("workbook.xml", "workbook.bin", "content.xml"))
                for m in members
            ):
                raise UserError(f"{path.name} is a zip archive or a document, not a workbook.")
            sheets = [m for m in members if re.fullmatch(r"xl/worksheets/[^/]+\.xml", m.filename)]
            corners, uncomputed = [], False
            for member in sheets:
                corner, has_uncomputed = _scan(archive, member, job)
                corners.append(corner)
                uncomputed |= has_uncomputed
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UserError(f"{path.name} is damaged or cut off, or is not a workbook.") from error
    areas = [rows * columns for rows, columns in corners]
    # If some other sheet is within the limit, it may be the wanted one: the child finds out.
    filled = [corner for corner in corners if corner[0]]
    if filled and all(rows * columns > limits.MOST_SHEET_CELLS for rows, columns in filled):
        raise sheet_cells.too_far(path.name, "A sheet", filled[0][0] - 1, filled[0][1] - 1)
    text = (
        "Some formulas have no stored result, and so are blank. "
        "Saving the workbook in a spreadsheet program fills them in."
    )
    is_small = bool(filled) and size <= _SMALL_BYTES and max(areas) <= _SMALL_CELLS
    return is_small, [Notice(text, urgent=True)] if uncomputed else []


def _scan(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, job: Progress
) -> tuple[tuple[int, int], bool]:
    """The rows and columns that the filled cells span, and whether a formula lacks its result."""
    rows = columns = 0
    with archive.open(member) as file:
        chunk = file.read(_SMALL_BYTES)
        uncomputed = any(
            b't="str"' not in chunk[chunk.rfind(b"<c ", 0, found.start()) : found.start()]
            for found in _UNCOMPUTED.finditer(chunk)
        )
        stated = _DIMENSION.search(chunk) if member.file_size > _SMALL_BYTES else None
        if stated and int(stated[2]) * _column_count(stated[1]) <= limits.MOST_SHEET_CELLS:
            return (int(stated[2]), _column_count(stated[1])), uncomputed
        # The stated size counts formatted empty cells too, so it is no ground for refusing.
        while chunk and rows * columns <= limits.MOST_SHEET_CELLS:
            job.check()
            if cells := _CELL.findall(chunk):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows, columns = (
                    max(rows, *map(int, numbers)),
                    max(columns, *map(_column_count, letters)),
                )
            more = file.read(_SMALL_BYTES)
            chunk = more and chunk[-200:] + more
    return (rows, columns), uncomputed


def _column_count(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:7])))


def _from_child(path: Path, sheet: str | None, job: Progress) -> Generator[Message, None, None]:
    # All three streams are given, because under pythonw there are none to inherit.
    child = subprocess.Popen(
        [sys.executable, "-m", sheet_cells.__name__],
        cwd=Path(__file__).parents[2],  # finds this very package, and none in the user's folder
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert child.stdin and child.stdout
    finished = threading.Event()

    def kill_when_over() -> None:
        while not finished.wait(0.05) and not job.cancel_flag[0]:
            pass
        child.kill()

    watcher = threading.Thread(target=kill_when_over, daemon=True)
    watcher.start()
    try:
        with contextlib.suppress(OSError), child.stdin:
            child.stdin.write(marshal.dumps((str(path.absolute()), sheet)))
        while size := int.from_bytes(child.stdout.read(8), "little"):
            data = child.stdout.read(size)
            if len(data) < size:
                break
            yield marshal.loads(data)
    finally:
        finished.set()
        watcher.join()
        child.stdout.close()
        child.wait()


def _gather(
    messages: Iterable[Message], path: Path, is_guess: bool, notices: list[Notice], job: Progress
) -> Grid:
    blocks: list[tuple[Indices, dict[int, tuple[pa.Array, Mask]]]] = []
    names, sheet, merged, is_complete = [], "", [], False
    for kind, *content in messages:
        job.report("Reading the workbook")
        if kind == "refused":
            raise UserError(content[0])
        if kind == "sheet":
            names, sheet = content
        elif kind == "rows":
            cells = {position: _as_text(*parts) for position, parts in content[1].items()}
            blocks.append((np.array(content[0]), cells))
        elif kind == "merged":
            (merged,) = content
        is_complete = kind == "end"
    job.check()
    if not is_complete:
        raise UserError(
            f"{path.name} needs too much memory to read, or is damaged. "
            "Look for a stray cell far from the table, or save the table as CSV."
        )
    lines = np.concatenate([np.zeros(0, np.int64), *(lines for lines, _ in blocks)])
    columns, exact = {}, {}
    for position in {position for _, cells in blocks for position in cells}:
        job.check()
        parts = [
            cells.pop(position)
            if position in cells
            else (pa.repeat("", len(rows)), np.zeros(len(rows), bool))
            for rows, cells in blocks
        ]
        columns[position] = pa.concat_arrays([texts for texts, _ in parts])
        exact[position] = np.concatenate([mask for _, mask in parts])
    notices += _fill_merged(columns, exact, lines, merged)
    if len(names) > 1:
        notices.insert(0, _other_sheets(names, sheet, is_guess))
    origin = Origin("workbook", sheets=tuple(names), sheet=sheet, notices=tuple(notices))
    return compact(
        origin, columns, lines, job, {p: mask for p, mask in exact.items() if mask.any()}
    )


def _as_text(numbers: bytes | None, texts: tuple[str, ...] | None) -> tuple[pa.Array, Mask]:
    if numbers is None:
        return strings(texts or ()), np.zeros(len(texts or ()), bool)
    values = np.frombuffer(numbers)
    exact, cells = ~np.isnan(values), number_texts(values)
    return pc.if_else(exact, cells, strings(texts)) if texts and any(texts) else cells, exact


def _fill_merged(
    columns: dict[int, pa.Array],
    exact: dict[int, Mask],
    lines: Indices,
    merged: list[tuple[tuple[int, int], tuple[int, int]]],
) -> list[Notice]:
    """A cell that is merged down several rows belongs to each of them."""
    sources: dict[int, Indices] = {}
    places = []
    for (top, position), (bottom, _) in merged:
        start, stop = np.searchsorted(lines, (top, bottom + 1))
        if stop - start > 1 and lines[start] == top and position in columns:
            if position not in sources:
                sources[position] = np.arange(len(lines))
            sources[position][start:stop] = start
            places.append(f"{column_letters(position)}{top + 1}")
    for position, rows in sources.items():
        columns[position], exact[position] = columns[position].take(rows), exact[position][rows]
    text = f"Filled {counted(len(places), 'merged cell')} down: {listed(places, most=5)}."
    return [Notice(text)] if places else []


def _other_sheets(names: list[str], sheet: str, is_guess: bool) -> Notice:
    others = [name for name in names if name != sheet]
    return Notice(
        f"The sheet {quoted(sheet)} was read. The workbook also has "
        f"{listed([quoted(name) for name in others], most=8)} (--sheet).",
        tuple(Remedy(f"Read {quoted(name)}", {"sheet": name}) for name in others[:3]),
        urgent=is_guess,
    )
