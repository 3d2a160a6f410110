"""Copying the selected cells, and pasting over cells."""

import atexit
from collections.abc import Callable, Sequence

import shiboken6
from PySide6.QtCore import QByteArray, QMimeData, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from dtree_gui.table.cell_grid import CellGrid, ranges_of
from engine.browse.cell_blocks import block_of, tab_separated, with_block
from engine.data.column import Column
from engine.errors import UserError
from engine.kernels.arrays import Longs
from engine.phrases import counted, quoted
from engine.progress import Progress

SMALL_BYTES = 2_000_000
MOST_COPIED_BYTES = 1_000_000_000
MOST_PASTED_CELLS, MOST_PASTED_CHARACTERS = 5_000, 500_000
OVER_CELLS, AS_NEW_TABLE = "Paste over Cells", "Open as a New Table"


def copy_selection(grid: CellGrid) -> None:
    """Every selected row by every selected column. Whole columns come with their names."""
    rows, columns = grid.selected_rows(), grid.selected_columns()
    is_one_cell = len(rows) == len(columns) == 1
    _copy(grid, rows, columns, len(grid.heads.selected) == len(columns) and not is_one_cell)


def copy_table(grid: CellGrid) -> None:
    """The rows on show, in their order."""
    _copy(grid, grid.rows_model.rows, grid.rows_model.columns, with_names=True)


def _copy(grid: CellGrid, rows: Longs, columns: Sequence[Column], with_names: bool) -> None:
    def work(progress: Progress) -> QByteArray:
        pieces, size, text = [], 0, QByteArray()
        for piece in tab_separated(columns, rows, with_names, progress):
            pieces.append(piece)
            if (size := size + len(piece)) > MOST_COPIED_BYTES:
                raise UserError("That is over 1 GB of text, too much to copy. Select fewer cells.")
        text.reserve(size)  # growing would move it all at once, while the window waits
        for piece in pieces:
            text.append(piece)
        return text

    if columns:  # a copy without rows has none
        grid.rows_model.document.jobs.start("copy", work, _put_on_clipboard, "Copying")


def _put_on_clipboard(text: QByteArray) -> None:
    if text.size() <= SMALL_BYTES:
        QApplication.clipboard().setText(bytes(text.data()).decode())
    else:  # as bytes it is handed over without being converted or copied
        content = QMimeData()
        content.setData("text/plain", text)
        QApplication.clipboard().setMimeData(content)
        atexit.register(_hand_over, content)


def _hand_over(content: QMimeData) -> None:
    """Qt crashes if it is left to delete an object of Python's after Python has ended."""
    if shiboken6.isValid(content):
        QApplication.clipboard().setText(content.text())


def paste_at_cursor(grid: CellGrid, open_as_table: Callable[[], object]) -> None:
    """One value goes into the cell. Several could be meant either way, so the user is asked."""
    model, corner, text = grid.rows_model, grid.currentIndex(), QApplication.clipboard().text()
    if not text.strip() or not corner.isValid():
        open_as_table()
        return
    if len(parts := ranges_of(grid.selectionModel().selection())) == 1:
        corner = model.index(parts[0].top(), parts[0].left())
    try:
        block = block_of(text) if len(text) <= MOST_PASTED_CHARACTERS else []
    except UserError as error:
        model.document.failed.emit(str(error))
        return
    width = max(map(len, block), default=0)
    rows = model.rows[corner.row() :][: len(block)].tolist()
    names = [column.name for column in model.columns[corner.column() :][:width]]

    def overwrite() -> None:
        model.change_rows("Paste Cells", lambda table: with_block(table, rows, names, block))

    if len(block) == width == 1:
        overwrite()
        return
    box = QMessageBox(
        QMessageBox.Icon.Question, "Paste", "", QMessageBox.StandardButton.Cancel, grid
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    accept = QMessageBox.ButtonRole.AcceptRole
    if not 0 < len(block) * width <= MOST_PASTED_CELLS:
        box.setText("That is too much to paste over cells. Open it in place of this table?")
    elif (len(rows), len(names)) != (len(block), width):
        box.setText("The copied cells don't fit here. Open them in place of this table?")
    else:
        box.setText(
            f"Paste {counted(len(block), 'row')} of {counted(width, 'cell')} over those from row "
            f"{rows[0] + 1:,} of {quoted(names[0])} on, or open them in place of this table?"
        )
        box.addButton(OVER_CELLS, accept).clicked.connect(overwrite)
    # Later, so that this box is gone before any question about unsaved work.
    as_table = box.addButton(AS_NEW_TABLE, accept)
    as_table.clicked.connect(lambda: QTimer.singleShot(0, grid, lambda: open_as_table()))
    box.open()
