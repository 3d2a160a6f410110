"""Naming a segment, typing money, and saving rows with their segments."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from dtree_gui.files.destination import ask_destination, export_path, files_of
from dtree_gui.files.scorer_dialog import class_on_show
from dtree_gui.files.scoring_dialog import kinds_for
from dtree_gui.panels.segments.breakdown_dialog import BreakdownDialog
from dtree_gui.panels.segments.measures_dialog import MeasuresDialog
from dtree_gui.panels.segments.money_dialog import MoneyDialog
from dtree_gui.panels.segments.naming_dialog import NamingDialog
from dtree_gui.state.document import Document
from dtree_gui.state.jobs import WRITING
from dtree_gui.widgets.basics import action
from engine.kernels.arrays import Longs
from engine.phrases import counted
from engine.progress import Progress
from engine.scoring.scored_files import write_scored
from engine.segments.own_rows import score_own_rows


class SegmentActions(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        tip = "Give the selected segment a name or a note, or set its answer by hand"
        self.name = action(self, "&Name or Answer This Segment…", self._name, tip=tip)
        tip = "Say what an action costs and earns, and each segment gives the answer that pays best"
        self.money = action(self, "Mone&y…", lambda: MoneyDialog(window, document).open(), tip=tip)
        tip = "Further figures for every node, such as a column's sum"
        self.measures = action(
            self, "&Measures…", lambda: MeasuresDialog(window, document).open(), tip=tip
        )
        tip = "Each segment's figures for each category of another column"
        self.break_down = action(
            self, "&Break Down by…", lambda: BreakdownDialog(window, document).open(), tip=tip
        )
        self.save_rows = action(self, "All Rows with Their Segments…", lambda: self.save(None))
        self.name.setIconText("Name…")
        for changed in (
            document.selection.node_changed,
            document.stale_changed,
            document.jobs.changed,
        ):
            changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        document, node = self._document, self._document.selection.node
        is_ready = document.finished_tree is not None
        is_free = is_ready and not document.jobs.is_busy(WRITING)
        self.name.setEnabled(bool(is_ready and node and node.is_leaf and not node.is_ghost))
        self.money.setEnabled(is_ready)
        self.money.setVisible(document.tree is None or bool(document.tree.target.choices))
        self.measures.setEnabled(is_ready and document.study is not None)
        self.break_down.setEnabled(is_ready and document.study is not None)
        self.save_rows.setEnabled(is_free and document.study is not None)

    def _name(self) -> None:
        if node := self._document.selection.node:
            NamingDialog(self._window, self._document, node).open()

    def save(self, numbers: Longs | None) -> None:
        """The open table's rows in these segments, or in all."""
        document = self._document
        if not (self.save_rows.isEnabled() and (study := document.study)):
            return
        kinds = kinds_for(study.table)
        suggested = export_path(document, f" segments{next(iter(kinds))}")
        if not (path := ask_destination(self._window, "Save Rows with Segments", suggested, kinds)):
            return
        keep = files_of(document)

        def write(progress: Progress) -> int:
            scored = score_own_rows(
                study.tree, study.table, numbers, progress, class_on_show(study.tree)
            )
            write_scored(scored, path, progress, keep)
            return len(scored.rows)

        def done(count: int) -> None:
            document.exported.emit(
                f"Saved {counted(count, 'row')} as {path.name} in {path.parent}.", path
            )

        document.jobs.start(WRITING, write, done, "Writing the rows")
