"""What the window's tables have in common."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableView, QWidget

from dtree_gui.widgets.basics import action
from engine.data.formula_escaping import pasteable

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
TOP = QModelIndex()
Cells = Iterable[Iterable[str]]
COPY_TABLE = "Copy the Whole Table"


def offer_copy(widget: QWidget, cells: Callable[[], Cells]) -> QAction:
    """By a right-click or the usual keys, for pasting into a spreadsheet."""

    def copy() -> None:
        QApplication.clipboard().setText(
            "\n".join("\t".join(map(pasteable, row)) for row in cells())
        )

    offered = action(widget, COPY_TABLE, copy, QKeySequence.StandardKey.Copy)
    offered.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    widget.addAction(offered)
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    return offered


def cells_of(view: QAbstractItemView) -> Cells:
    """Its headings and all its rows, in view or not."""
    model, (across, down) = view.model(), (Qt.Orientation.Horizontal, Qt.Orientation.Vertical)
    columns, rows = range(model.columnCount()), range(model.rowCount())
    cells = [[model.headerData(column, across, Role.DisplayRole) for column in columns]]
    cells += [[model.index(row, column).data() for column in columns] for row in rows]
    if isinstance(view, QTableView) and not view.verticalHeader().isHidden():
        names = ["", *(model.headerData(row, down, Role.DisplayRole) for row in rows)]
        cells = [[name, *line] for name, line in zip(names, cells, strict=True)]
    return [["" if cell is None else str(cell) for cell in line] for line in cells]


class FlatModel(QAbstractTableModel):
    """Rows and columns, with nothing below a cell."""

    def shape(self) -> tuple[int, int]:
        raise NotImplementedError

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self.shape()[0]

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self.shape()[1]


class FiguresTable(QTableView):
    """For reading and copying: its headings are no buttons, and Tab leaves it."""

    def __init__(self) -> None:
        super().__init__()
        self.copy_table = offer_copy(self, partial(cells_of, self))
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setMinimumSectionSize(1)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
