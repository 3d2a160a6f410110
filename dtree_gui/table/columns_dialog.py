"""All the columns as a list, to change many at once."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QTreeView,
    QWidget,
)

from dtree_gui.state.document import Document
from dtree_gui.table.cell_grid import ranges_of
from dtree_gui.table.role_actions import ColumnActions, kind_text, role_text
from dtree_gui.table.summaries import Summaries
from dtree_gui.widgets.basics import describe, plain_label, tooltip
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.layouts import hbox
from dtree_gui.widgets.tables import FlatModel, Index, Role, cells_of, offer_copy
from engine.data.column import Column

HEADINGS = ("Column", "Kind", "Role", "Values")


class _ColumnList(FlatModel):
    def __init__(self, document: Document, summaries: Summaries, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._summaries = document, summaries
        self.columns: list[Column] = []

    def list_matching(self, text: str) -> None:
        table = self._document.table
        title_of = self._document.title_of
        offered = table.columns if table else ()
        columns = [c for c in offered if text in f"{c.name} {title_of(c.name)}".casefold()]
        if [c.name for c in columns] == [c.name for c in self.columns]:
            self.columns = columns  # and the selection stays
        else:
            self.beginResetModel()
            self.columns = columns
            self.endResetModel()

    def shape(self) -> tuple[int, int]:
        return len(self.columns), len(HEADINGS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        return HEADINGS[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        column = self.columns[index.row()]
        if HEADINGS[index.column()] == "Values":
            text = summary.text if (summary := self._summaries.of(column)) else "…"
        else:
            texts = (
                self._document.title_of(column.name),
                kind_text(column).capitalize(),
                role_text(self._document, column),
            )
            text = texts[index.column()]
        return text if role == Role.DisplayRole else tooltip(text)


class ColumnsDialog(Dialog):
    """Each change is made at once, and is one step to undo."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        summaries: Summaries,
        go_to: Callable[[str], None],
    ) -> None:
        super().__init__(parent, "Columns", "")
        self._model, self._go_to = _ColumnList(document, summaries, self), go_to
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        describe(self.search, "Find a column", "List only the columns whose name has this in it")
        self.list = QTreeView(rootIsDecorated=False, uniformRowHeights=True, itemsExpandable=False)
        self.list.setAccessibleName("Columns")
        self.list.setModel(self._model)
        offer_copy(self.list, lambda: cells_of(self.list))
        self.list.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.list.setAlternatingRowColors(True)
        # The header of a list needs no selection, and would ask about every selected line.
        self.list.header().setSelectionModel(QItemSelectionModel(self._model, self))
        line = self.line_height
        for section, width in enumerate((11, 5, 11)):
            self.list.setColumnWidth(section, width * line)
        self.changes = ColumnActions(self, document, self._chosen)
        self._count = plain_label(muted=True, wrap=False)
        self.lay_out(self.search, self.list, self._buttons())
        self.resize(52 * line, 30 * line)
        self.search.textChanged.connect(self._refresh)
        self.list.selectionModel().selectionChanged.connect(self._enable)
        self.list.doubleClicked.connect(self._show_in_table)
        document.work_changed.connect(self._refresh)
        summaries.arrived.connect(self.list.viewport().update)
        self._refresh()

    def _buttons(self) -> QHBoxLayout:
        changes = self.changes
        self.buttons: dict[QAction, QPushButton] = {}
        for change in (changes.use, changes.set_aside, changes.predict, changes.rename):
            button = self.buttons[change] = QPushButton(change.text(), autoDefault=False)
            button.setToolTip(change.toolTip())
            button.clicked.connect(change.trigger)
        self._kind = QPushButton("&Read As", autoDefault=False)
        describe(self._kind, "Read as", "Change the kind of the selected columns")
        self._kind.setMenu(kinds := QMenu(self))
        kinds.addActions([*changes.kinds.values(), changes.order])
        self._role = QPushButton(changes.role_menu.title(), autoDefault=False)
        describe(self._role, "Use as", "Make it the count, the weight, the group or the time")
        self._role.setMenu(changes.role_menu)
        buttons = *self.buttons.values(), self._role, self._kind
        return hbox(*buttons, (self._count, 1), self.button_box)

    def _chosen(self) -> list[Column]:
        parts = ranges_of(self.list.selectionModel().selection())
        places = {place for part in parts for place in range(part.top(), part.bottom() + 1)}
        return [self._model.columns[place] for place in sorted(places)]

    def _refresh(self) -> None:
        self._model.list_matching(self.search.text().strip().casefold())
        self.list.viewport().update()
        self._enable()

    def _enable(self) -> None:
        self.changes.refresh()
        for change, button in self.buttons.items():
            button.setEnabled(change.isEnabled())
        count = len(self._chosen())
        self._kind.setEnabled(count > 0)
        self._role.setEnabled(self.changes.role_menu.menuAction().isEnabled())
        self._count.setText(f"{count:,} of {len(self._model.columns):,} selected")

    def _show_in_table(self, index: Index) -> None:
        self._go_to(self._model.columns[index.row()].name)
        self.accept()
