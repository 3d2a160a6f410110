"""What the window's tables have in common."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
TOP = QModelIndex()


class FlatModel(QAbstractTableModel):
    """Rows and columns, with nothing below a cell."""

    def shape(self) -> tuple[int, int]:
        raise NotImplementedError

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self.shape()[0]

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self.shape()[1]


class FiguresTable(QTableView):
    """For reading: its headings are no buttons, and Tab leaves it."""

    def __init__(self) -> None:
        super().__init__()
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setMinimumSectionSize(1)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
