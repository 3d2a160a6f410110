"""A short grid in full, as part of a page that scrolls."""

from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from dtree_gui.widgets.tables import Align, FiguresTable, FlatModel, Index, Role
from engine.results.grid import Grid

CELL_PADDING = 8


class _GridModel(FlatModel):
    def __init__(self, grid: Grid, parent: QTableView) -> None:
        super().__init__(parent)
        self._grid, self._texts = grid, grid.texts()

    def shape(self) -> tuple[int, int]:
        return len(self._texts), len(self._grid.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        return self._shown(self._grid.headings[section], section, role) if is_column else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self._shown(self._texts[index.row()][index.column()], index.column(), role)

    def _shown(self, text: str, column: int, role: int) -> Any:
        if role == Role.TextAlignmentRole:
            is_figure = self._grid.columns[column].kind.is_figure
            return Align.AlignVCenter | (Align.AlignRight if is_figure else Align.AlignLeft)
        return text if role == Role.DisplayRole else None


class GridTable(FiguresTable):
    """Its words wrap, and take the width that its figures leave."""

    chosen = Signal(int)  # an entry of the grid

    def __init__(self, name: str, grid: Grid) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.verticalHeader().hide()
        self.setModel(_GridModel(grid, self))
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        widest = 8 * self.fontMetrics().height()
        for section, column in enumerate(grid.columns):
            if column.kind.is_figure:
                self.resizeColumnToContents(section)
                self.setColumnWidth(section, min(self.columnWidth(section), widest) + CELL_PADDING)
            else:
                self.horizontalHeader().setSectionResizeMode(
                    section, QHeaderView.ResizeMode.Stretch
                )
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(grid.entries[index.row()]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def showEvent(self, event: QShowEvent) -> None:
        """A column that stretches gets its width only now."""
        super().showEvent(event)
        QTimer.singleShot(0, self, self._fit_rows)

    def _fit_rows(self) -> None:
        for row in range(self.model().rowCount()):
            self.setRowHeight(row, self.sizeHintForRow(row) + CELL_PADDING)
        heading = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(self.verticalHeader().length() + heading + 2 * self.frameWidth())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
