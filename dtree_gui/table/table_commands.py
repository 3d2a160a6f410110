"""What can be done to the table, each declared once for the menus, the bar and the keys."""

import math
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from dtree_gui.files.reading_dialog import show_reading
from dtree_gui.prepare.column_steps import ColumnSteps
from dtree_gui.state.document import Document
from dtree_gui.table.blank_actions import fill_blank_menu, set_blank, takes_blanks
from dtree_gui.table.browsing import Browsing
from dtree_gui.table.cell_grid import CellGrid
from dtree_gui.table.clipboard import copy_selection, copy_table
from dtree_gui.table.columns_dialog import ColumnsDialog
from dtree_gui.table.measure_menu import fill_measure_menu
from dtree_gui.table.role_actions import ColumnActions
from dtree_gui.table.summaries import Summaries
from dtree_gui.widgets.basics import Entries, action, fill
from dtree_gui.widgets.tables import COPY_TABLE
from engine.browse.row_order import Sorting
from engine.data.field import Kind
from engine.evaluate.row_answers import has_mistakes
from engine.phrases import counted
from engine.reading.reader import reload

NO_KEYS = Qt.KeyboardModifier.NoModifier


class TableCommands(QObject):
    def __init__(
        self, document: Document, grid: CellGrid, browsing: Browsing, summaries: Summaries
    ) -> None:
        super().__init__(grid)
        self.document, self._grid, self._browsing = document, grid, browsing
        self._model, self._summaries = grid.rows_model, summaries
        self._declare_actions()
        self.changes = ColumnActions(grid, document, grid.selected_columns)
        self.steps = ColumnSteps(grid, document, grid.selected_columns)
        self.column_menu, self.cell_menu = QMenu("Selected Colu&mns", grid), QMenu(grid)
        self.blank_menu = QMenu("Value That Means &Blank", grid)
        self.measure_menu = QMenu("Show on Every &Node", grid)
        self.column_menu.aboutToShow.connect(self._fill_column_menu)
        on_cells = (
            self.copy,
            self.copy_table,
            self.edit,
            self.blank,
            self.exclude,
            self.include,
            self.try_row,
        )
        fill(self.cell_menu, [*on_cells, None, self.column_menu])
        self._wire_grid()
        browsing.changed.connect(self._enable)
        browsing.changed.connect(self._show_counts)
        grid.selection_changed.connect(self._enable)
        self._enable()
        self.steps.added.connect(self._go_to)

    def _declare_actions(self) -> None:
        make, grid, browsing = partial(action, self), self._grid, self._browsing
        self.reading = make(
            "&How This File Was Read…",
            lambda: show_reading(grid.window(), self.document),
            icon="reading",
            tip="How this file was read: sheet, header row, separator, and what was left out",
        )
        self.reload = make("Re&load", lambda: self.document.change_table("Reload", reload), "F5")
        self.copy = make("&Copy", lambda: copy_selection(grid), QKeySequence.StandardKey.Copy)
        self.find = make("&Find in Table", self._come_forward, "Ctrl+Shift+F")
        self.copy_table = make(COPY_TABLE, lambda: copy_table(grid))
        self.edit = make("E&dit Cell", self._edit_cell)
        self.blank = make("This Value Means &Blank", self._make_blank)
        self.exclude = make("E&xclude Rows", partial(self._set_included, False))
        self.include = make("&Include Rows", partial(self._set_included, True))
        self.try_row = make("&Try This Row", self._send_row, "Ctrl+T")
        self.columns = make(
            "C&olumns…",
            self._list_columns,
            icon="columns",
            tip="Columns: change the kind or role of many at once",
        )
        self.columns.setIconText("Columns…")
        self.show_all = make("Show &All Rows", browsing.show_all, tip="Show every row again")
        self.show_all.setIconText("Show all")
        self.only_wrong = make(
            "Only &Wrong Predictions",
            lambda: browsing.show_only_wrong(not browsing.only_wrong),
            tip="Show only the rows that the tree predicts wrongly",
        )
        self.only_wrong.setCheckable(True)
        self.sort_up = make("Sort Ascending", partial(self._sort, False))
        self.sort_down = make("Sort Descending", partial(self._sort, True))
        self.unsort = make("File's &Order", lambda: browsing.sort(None))

    def _wire_grid(self) -> None:
        grid, browsing = self._grid, self._browsing
        drop_down = action(self, "Column Menu", self._drop_down, "Alt+Down")
        for key in (self.copy, drop_down):  # other views have their own use for these keys
            key.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            grid.addAction(key)
        grid.heads.sort_wanted.connect(lambda n: browsing.cycle_sort(self._model.columns[n].name))
        grid.corner.clicked.connect(self._sort_by_prediction)
        grid.heads.menu_wanted.connect(self._open_column_menu)
        for part, show in [
            (grid, self._cell_menu_at),
            (grid.sides, self._row_menu_at),
            (grid.heads, self._column_menu_at),
        ]:
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(show)

    @property
    def edit_actions(self) -> Entries:
        return [
            *(self.copy, self.edit, self.blank, self.exclude, self.include, self.try_row, None),
            *(self.only_wrong, self.show_all, None, self.columns, self.steps.new),
        ]

    def _enable(self) -> None:
        table, answers, rows = self._model.table, self._model.answers, self._grid.selected_rows()
        for each in (self.reading, self.find, self.columns):
            each.setEnabled(table is not None)
        self.reload.setEnabled(bool(self.document.table_path))
        self.copy.setEnabled(len(rows) > 0)
        self.edit.setEnabled(len(rows) == 1)
        self.blank.setEnabled(self._current_value() is not None)
        self.try_row.setEnabled(len(rows) == 1 and answers is not None)
        self.exclude.setEnabled(bool(table and table.unexcluded[rows].any()))
        self.include.setVisible(bool(table and not table.unexcluded[rows].all()))
        self.column_menu.menuAction().setEnabled(
            self._grid.currentIndex().isValid() or len(rows) > 0
        )
        self.show_all.setEnabled(self._browsing.is_narrowed)
        self.only_wrong.setChecked(self._browsing.only_wrong)
        has_classes = answers is not None and has_mistakes(answers.study.tree)
        self.only_wrong.setEnabled(has_classes or self._browsing.only_wrong)

    def _show_counts(self) -> None:
        table, answers = self._model.table, self._model.answers
        wrong = f"{answers.wrong_among(self._model.rows):,}" if answers else "…"
        self.only_wrong.setIconText(f"✗ {wrong} wrong")
        count = f" ({len(table.notices):,})" if table and table.notices else ""
        self.reading.setIconText(f"How this file was read{count}")

    def _come_forward(self) -> None:
        self.document.selection.view_wanted.emit("data")

    def _edit_cell(self) -> None:
        self._come_forward()
        self._grid.edit(self._grid.currentIndex())

    def _current_value(self) -> tuple[str, str] | None:
        """The column and the text of the one selected cell, unless it is blank already."""
        rows, columns = self._grid.selected_rows(), self._grid.selected_columns()
        if len(rows) != 1 or len(columns) != 1 or math.isnan(columns[0].values[rows[0]]):
            return None
        column, row = columns[0], rows[0]
        return (column.name, column.text(row).strip()) if takes_blanks(column) else None

    def _make_blank(self) -> None:
        if found := self._current_value():
            set_blank(self.document, *found, True)

    def _set_included(self, included: bool) -> None:
        rows = self._grid.selected_rows()
        label = f"{'Include' if included else 'Exclude'} {counted(len(rows), 'Row')}"
        self._model.change_rows(label, lambda table: table.with_included(rows, included))

    def _send_row(self) -> None:
        self.document.selection.row_sent.emit(int(self._grid.selected_rows()[0]))
        self.document.selection.view_wanted.emit("what-if")

    def _sort(self, descending: bool) -> None:
        self._browsing.sort(Sorting(self._grid.selected_columns()[0].name, descending))

    def _sort_by_prediction(self) -> None:
        if self._model.answers:
            self._browsing.cycle_sort(None)

    def _list_columns(self) -> None:
        ColumnsDialog(self._grid.window(), self.document, self._summaries, self._go_to).open()

    def _go_to(self, name: str) -> None:
        section = [column.name for column in self._model.columns].index(name)
        self._come_forward()
        self._grid.pick_column(section, NO_KEYS)
        self._grid.horizontalScrollBar().setValue(self._grid.heads.sectionPosition(section))

    def go_to_next_found(self) -> None:
        """Every row on show has such a cell, so it is in this row or the next."""
        model, current = self._model, self._grid.currentIndex()
        if not len(model.rows):
            return
        place = max(current.row(), 0)
        after = current.column() if len(self._grid.selected_rows()) else -1
        for each, first in [(place, after + 1), ((place + 1) % len(model.rows), 0)]:
            for section in range(first, len(model.columns)):
                if model.is_found(model.columns[section].text(model.rows[each])):
                    self._grid.setCurrentIndex(model.index(each, section))
                    self._grid.scrollTo(model.index(each, section))
                    return

    def _fill_column_menu(self) -> None:
        menu, changes, columns = self.column_menu, self.changes, self._grid.selected_columns()
        changes.refresh()
        menu.clear()
        if len(columns) > 1:
            menu.addAction(counted(len(columns), "column")).setEnabled(False)
        elif columns and columns[0].is_question:
            menu.addAction(self.reading)
        fill(menu, [None, changes.predict, changes.use, changes.set_aside, changes.role_menu])
        if len(columns) == 1 and columns[0].field.kind in (Kind.NUMBER, Kind.CATEGORY):
            fill_measure_menu(self.measure_menu, self.document, columns[0])
            menu.addMenu(self.measure_menu)
        menu.addAction(changes.rename)
        fill(menu, [None, *changes.kinds.values(), changes.order, None])
        if len(columns) == 1 and takes_blanks(column := columns[0]):
            fill_blank_menu(self.blank_menu, self.document, column, self._summaries.of(column))
            menu.addMenu(self.blank_menu)
        fill(menu, self.steps.entries())
        menu.addActions([self.sort_up, self.sort_down] if len(columns) == 1 else [])
        menu.addActions([self.unsort] if self._browsing.sorting else [])

    def _open_column_menu(self, section: int, where: QPoint) -> None:
        if section not in self._grid.heads.selected:
            self._grid.pick_column(section, NO_KEYS)
        if self._grid.selected_columns():
            self.column_menu.popup(where)

    def _drop_down(self) -> None:
        if (section := self._grid.currentIndex().column()) >= 0:
            self.column_menu.popup(self._grid.heads.under(section))

    def _column_menu_at(self, point: QPoint) -> None:
        if (section := self._grid.heads.logicalIndexAt(point)) >= 0:
            self._open_column_menu(section, self._grid.heads.mapToGlobal(point))

    def _row_menu_at(self, point: QPoint) -> None:
        if (place := self._grid.sides.logicalIndexAt(point)) >= 0:
            if not self._grid.selectionModel().isSelected(self._model.index(place, 0)):
                self._grid.pick_row(place, NO_KEYS)
            self.cell_menu.popup(self._grid.sides.mapToGlobal(point))

    def _cell_menu_at(self, point: QPoint) -> None:
        self.cell_menu.popup(self._grid.viewport().mapToGlobal(point))
