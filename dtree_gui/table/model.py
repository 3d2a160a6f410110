"""The rows on show, as Qt's item model: an index array into the table."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt

from dtree_gui.state.document import Document
from dtree_gui.table.role_actions import role_text
from dtree_gui.widgets.tables import FlatModel, Index, Role
from engine.data.cell_edits import CellEdit
from engine.data.column import Column
from engine.data.table import Table
from engine.errors import UserError
from engine.evaluate.row_answers import RowAnswers
from engine.kernels.arrays import Longs
from engine.phrases import quoted
from engine.progress import Progress

_TEXT_ROLES = {Role.DisplayRole.value, Role.EditRole.value, Role.AccessibleTextRole.value}
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class RowsModel(FlatModel):
    """A `place` counts the rows on show; a `row` counts those of the table."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.table: Table | None = None
        self.columns: tuple[Column, ...] = ()
        self.rows: Longs = np.empty(0, np.int64)
        self.answers: RowAnswers | None = None
        self.found_text = ""  # in lower case
        self._edits: dict[tuple[int, str], CellEdit] = {}

    def has_rows_of(self, table: Table | None) -> bool:
        """Whether a position means the same row in both tables."""
        return bool(table and self.table and table.origin is self.table.origin)

    def show(self, table: Table | None, rows: Longs) -> None:
        is_as_wide = table is not None and len(table.columns) == len(self.columns)
        stays = is_as_wide and self.has_rows_of(table) and np.array_equal(rows, self.rows)
        if not stays:
            self.beginResetModel()
        if table is not self.table:
            self.answers = None
            self._edits = {(e.row, e.column): e for e in table.edits} if table else {}
        self.table, self.rows, self.columns = table, rows, table.columns if table else ()
        if not stays:
            self.endResetModel()
        elif len(rows):
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(rows) - 1, len(self.columns) - 1)
            )

    def change_rows(self, label: str, change: Callable[[Table], Table]) -> None:
        """For a change that names rows by their position, which a reload under way would shift."""
        origin = self.table and self.table.origin

        def checked(table: Table, _: Progress) -> Table:
            if table.origin is not origin:
                raise UserError("The file was read again meanwhile, so this change was not made.")
            return change(table)

        self.document.change_table(label, checked)

    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in _TEXT_ROLES:
            return self.columns[index.column()].text(self.rows[index.row()])
        if role == Role.AccessibleDescriptionRole:
            return " ".join(self.cell_notes(index))
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, column = int(self.rows[index.row()]), self.columns[index.column()]
        if value != column.text(row):
            self.change_rows("Edit Cell", lambda table: table.with_cell(row, column.name, value))
        return True

    def title_of(self, section: int) -> str:
        return self.document.title_of(self.columns[section].name)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        if not 0 <= section < len(self.columns if is_column else self.rows):
            return None
        if role in _TEXT_ROLES:
            return self.title_of(section) if is_column else str(self.rows[section] + 1)
        if role != Role.AccessibleDescriptionRole:
            return None
        if is_column:
            column = self.columns[section]
            return f"{column.field.kind.capitalize()}. {role_text(self.document, column)}."
        return "\n".join(self._row_notes(int(self.rows[section])))

    def is_excluded(self, row: int) -> bool:
        return self.table is not None and not self.table.included[row]

    def is_blank(self, row: int, column: Column) -> bool:
        """A category that only excluded or filtered rows have has no value, yet is no blank."""
        has_no_value = bool(np.isnan(column.values[row]))
        return has_no_value and not (self.is_excluded(row) and column.text(row).strip())

    def edit_at(self, row: int, column: Column) -> CellEdit | None:
        edit = self._edits.get((row, column.name))
        return edit if edit and edit.text != edit.original else None

    def is_found(self, text: str) -> bool:
        return bool(self.found_text) and self.found_text in text.lower()

    def cell_notes(self, index: Index) -> list[str]:
        row, column = int(self.rows[index.row()]), self.columns[index.column()]
        notes = []
        if self.is_blank(row, column) and column.text(row).strip():
            notes.append("Counts as a blank.")
        if edit := self.edit_at(row, column):
            before = quoted(edit.original) if edit.original else "an empty cell"
            notes.append(f"You changed this; the file has {before}.")
        return notes

    def _row_notes(self, row: int) -> list[str]:
        lines = self.table.lines if self.table else None
        notes = [
            f"Row {row + 1:,}" + ("" if lines is None else f" ({lines[row] + 1:,} in the file)")
        ]
        if self.answers:
            notes.append(self.answers.sentence(row))
            if self.answers.is_held_out[row]:
                notes.append("Held out: the tree was not grown on this row.")
        if self.is_excluded(row):
            why = "Filtered out" if self.table and self.table.unexcluded[row] else "Excluded"
            notes.append(f"{why}: it plays no part in growing or testing.")
        return notes
