"""One sheet of a workbook as a grid, read so that no workbook can take this process down."""

import contextlib
import marshal
import threading
from collections.abc import Generator, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.child_process import start_module
from engine.data.cells import number_texts, strings, to_numpy
from engine.data.origin import TableOrigin
from engine.errors import UserError
from engine.messages import say
from engine.notices import Notice, Remedy
from engine.reading.formats import sheet_cells
from engine.reading.formats.compressed import ZIP_STARTS
from engine.reading.formats.sheet_cells import Packet
from engine.reading.formats.sheet_xml import SheetMarks
from engine.reading.formats.source import FileFormat, TableFile
from engine.reading.formats.workbook_marks import EMPTY_CELL, Sheet, apply_marks
from engine.reading.grid import Grid, compact

_SECONDS_BETWEEN_CHECKS = 0.05  # for whether the user has cancelled
_SHEETS_OFFERED = 3


def _read(file: TableFile) -> Grid:
    file.job.report("Reading the workbook")
    with contextlib.closing(_from_child(file)) as packets:
        _, names, name, marks = next(packets)
        sheet = _gather(packets, file)
    notices = apply_marks(sheet, SheetMarks(**marks), file)
    if len(names) > 1:
        notices.append(_other_sheets(names, name, is_guess=file.reading.sheet is None))
    origin = TableOrigin("workbook", sheets=tuple(names), sheet=name, notices=tuple(notices))
    texts, exact = {}, {}
    while sheet.columns:  # each is given up, so that the sheet is never held twice
        position, cells = sheet.columns.popitem()
        texts[position] = cells.field("text")
        if cells.field("exact").true_count:
            exact[position] = to_numpy(cells.field("exact"))
    return compact(origin, texts, sheet.lines, file.job, exact)


WORKBOOK = FileFormat(
    "xlsx xlsm xlsb xls ods",
    lambda file: file.start.startswith((*ZIP_STARTS, b"\xd0\xcf\x11\xe0")),
    _read,
)


def _from_child(file: TableFile) -> Generator[Packet, None, None]:
    wanted = str(file.path.absolute()), file.unpacked, file.reading.sheet, file.reading.drop_hidden
    child = start_module(sheet_cells.__name__)
    assert child.stdin and child.stdout
    finished = threading.Event()

    def kill_when_over() -> None:
        while not finished.wait(_SECONDS_BETWEEN_CHECKS) and not file.job.cancel_flag[0]:
            pass
        child.kill()

    watcher = threading.Thread(target=kill_when_over, daemon=True)
    watcher.start()
    try:
        with contextlib.suppress(OSError), child.stdin:
            child.stdin.write(marshal.dumps(wanted))
        # It ends on a packet, so as not to wait for the child to free its memory.
        while (packet := marshal.loads(marshal.load(child.stdout)))[0] != "end":
            file.job.report("Reading the workbook")
            if packet[0] == "refused":
                raise UserError(packet[1])
            yield packet
    except EOFError:
        file.job.check()
        raise UserError(
            f"{file.name} needs too much memory to read, or is damaged. "
            "Look for a stray cell far from the table, or save the table as CSV."
        ) from None
    finally:
        finished.set()
        watcher.join()
        child.stdout.close()
        child.wait()


def _gather(packets: Iterable[Packet], file: TableFile) -> Sheet:
    blocks = [
        (np.array(lines), {position: _cells(*cells) for position, cells in columns.items()})
        for _, lines, columns in packets
    ]
    lines = np.concatenate([np.zeros(0, np.int64), *(lines for lines, _ in blocks)])
    columns = {}
    for position in {position for _, cells in blocks for position in cells}:
        file.job.check()
        parts = [
            cells.pop(position, None) or pa.repeat(EMPTY_CELL, len(rows)) for rows, cells in blocks
        ]
        columns[position] = pa.concat_arrays(parts)
    return Sheet(lines, columns)


def _cells(numbers: bytes | None, texts: tuple[str, ...] | None) -> pa.StructArray:
    if numbers is None:
        cells, exact = strings(texts or ()), np.zeros(len(texts or ()), bool)
    else:
        values = np.frombuffer(numbers)
        cells, exact = number_texts(values), ~np.isnan(values)
        cells = pc.if_else(exact, cells, strings(texts)) if texts and any(texts) else cells
    return pa.StructArray.from_arrays([cells, exact], type=EMPTY_CELL.type)


def _other_sheets(names: list[str], sheet: str, *, is_guess: bool) -> Notice:
    others = [name for name in names if name != sheet]
    remedies = tuple(
        Remedy(say("formats.read_sheet", sheet=name), {"sheet": name})
        for name in others[:_SHEETS_OFFERED]
    )
    message = say("formats.other_sheets", sheet=sheet, others=others)
    return Notice(message, remedies, urgent=is_guess, flag="--sheet")
