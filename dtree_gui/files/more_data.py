"""The commands that bring further files into the table, or next month's in its place."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from dtree_gui.files.adding_dialogs import AddColumnsDialog, AddRowsDialog
from dtree_gui.files.destination import TABLES, ask_table
from dtree_gui.state import preferences
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import action, plain_label, push_button
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.layouts import STRETCH
from engine.data.source import Addition
from engine.data.table import Table
from engine.explain.tree_changes import tree_changes
from engine.model.tree import Tree
from engine.phrases import quoted
from engine.progress import Progress
from engine.project.refreshing import refreshed, without_addition
from engine.project.work import Work


class MoreData(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._awaited: tuple[Table | None, Tree] | None = None  # a new table, and the tree before
        make = partial(action, self)
        tip = "Put the rows of other files below your table's own"
        self.add_rows = make("Add Rows from Files…", self._choose_rows, tip=tip)
        tip = "Look up further columns in another file or sheet, as VLOOKUP does"
        self.add_columns = make("Add Columns from a File…", self._choose_columns, tip=tip)
        tip = "Grow the tree from another file, such as next month's, with all your choices"
        self.refresh = make("Use a &New File…", self.use_new_file, tip=tip)
        self.list_added = make("Added Files…", lambda: AddedFiles(window, document, self).open())
        self.actions = [self.add_rows, self.add_columns, self.refresh, self.list_added]
        document.work_changed.connect(self._enable)
        for changed in (document.tree_changed, document.stale_changed):
            changed.connect(self._tell_changes)
        self._enable()

    def _enable(self) -> None:
        table = self._document.work.table
        for each in self.actions:
            each.setEnabled(table is not None)
        self.list_added.setVisible(bool(table and table.source.additions))

    def _choose_rows(self) -> None:
        folder = str(preferences.last_folder())
        names, _ = QFileDialog.getOpenFileNames(self._window, "Add Rows", folder, TABLES)
        self.offer_rows([Path(name) for name in names])

    def offer_rows(self, paths: Sequence[Path]) -> None:
        if paths and self._document.work.table:
            AddRowsDialog(self._window, self._document, paths).open()

    def _choose_columns(self) -> None:
        if (path := ask_table(self._window, "Add Columns")) and self._document.work.table:
            AddColumnsDialog(self._window, self._document, path).open()

    def use_new_file(self, old: Addition | None = None) -> None:
        """In place of the table's own file, or of one that was added."""
        if not (path := ask_table(self._window, "Use a New File")):
            return
        tree = self._document.finished_tree

        def change(work: Work, progress: Progress) -> Work:
            work = refreshed(work, path, progress, old)
            self._awaited = (work.table, tree) if tree else None
            return work

        self._document.change_work("Use a New File", change)

    def remove(self, old: Addition) -> None:
        self._document.change_work("Remove File", lambda w, p: without_addition(w, old, p))

    def _tell_changes(self) -> None:
        work, tree = self._document.work, self._document.finished_tree
        if self._awaited and tree and work.table is self._awaited[0]:
            (_, earlier), self._awaited = self._awaited, None
            self._document.informed.emit(" ".join(tree_changes(earlier, tree)))


class AddedFiles(Dialog):
    def __init__(self, parent: QWidget, document: Document, commands: MoreData) -> None:
        super().__init__(parent, "Added Files", "")
        assert document.work.table
        grid = QGridLayout()
        for place, addition in enumerate(document.work.table.source.additions):
            what = f"columns, matched by {quoted(addition.keys[0])}" if addition.keys else "rows"
            grid.addWidget(plain_label(f"{addition.name}: {what}", wrap=False), place, 0)
            buttons = [
                ("Use a New File…", "Take another file in its place", commands.use_new_file),
                ("Remove", "Read the table again without it", commands.remove),
            ]
            for column, (text, tip, act) in enumerate(buttons, 1):
                button = push_button(text, tip, partial(act, addition))
                grid.addWidget(button, place, column)
                button.clicked.connect(self.accept)
        self.lay_out(grid, STRETCH, self.button_box)
