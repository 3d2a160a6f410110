"""The data table, with the bar above it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dtree_gui.state.document import Document
from dtree_gui.table.bar import TableBar
from dtree_gui.table.browsing import Browsing
from dtree_gui.table.cell_grid import CellGrid
from dtree_gui.table.clipboard import paste_at_cursor
from dtree_gui.table.model import RowsModel
from dtree_gui.table.summaries import Summaries
from dtree_gui.table.table_commands import TableCommands
from dtree_gui.widgets.layouts import vbox


class DataView(QWidget):
    new_table_wanted = Signal()  # from the cells on the clipboard

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.model, summaries = RowsModel(document, self), Summaries(document.jobs, self)
        self.grid = CellGrid(self.model, summaries)
        self.browsing = Browsing(document, self.grid)
        self.commands = TableCommands(document, self.grid, self.browsing, summaries)
        self.bar = TableBar(self.browsing, self.commands)
        vbox(self.bar, self.grid, on=self, spacing=0)
        self.grid.paste_wanted.connect(
            partial(paste_at_cursor, self.grid, self.new_table_wanted.emit)
        )
        document.work_changed.connect(self.grid.heads.viewport().update)
