"""The Segments tab: a row per leaf, linked to the selected node and to the table's rows."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QToolButton, QWidget

from dtree_gui.panels.segments.curves import SegmentCurves
from dtree_gui.panels.segments.segment_actions import SegmentActions
from dtree_gui.panels.segments.segment_table import SegmentTable
from dtree_gui.state.document import Document
from dtree_gui.state.selection import RowFilter, matching
from dtree_gui.widgets.basics import action, action_button, fill, plain_label
from dtree_gui.widgets.layouts import hbox, vbox
from dtree_gui.widgets.tables import COPY_TABLE
from engine.exports.pasted_grid import clipboard_text
from engine.kernels.arrays import Longs
from engine.model.prediction import predict
from engine.model.tree_shape import ROOT
from engine.phrases import counted, listed
from engine.progress import Progress
from engine.results.grid import Medium
from engine.segments.columns import segments_grid
from engine.segments.listing import Segments, segments_of
from engine.segments.wording import choice_sentence, overview_sentence

LANE, ROWS_LANE = "segments", "segment rows"
CURVES_HEIGHT = 8  # in lines


class SegmentsTab(QWidget):
    def __init__(self, document: Document, commands: SegmentActions) -> None:
        super().__init__()
        self._document, self.commands = document, commands
        self._is_behind = self._is_leading = False
        self.summary = plain_label()
        self.summary.setMinimumHeight(2 * self.fontMetrics().height())
        self.table = SegmentTable("Segments, one for each leaf", Medium.WINDOW)
        self.table.setObjectName("segments_table")
        self.curves, self.menu = SegmentCurves(), QMenu(self)
        self.save_selected = action(
            self,
            "Rows of the Selected Segments…",
            self._save_selected,
            tip="Write the rows of the selected segments to a file",
        )
        self.save_selected.setIconText("Their Rows…")
        self.copy_all = action(self, COPY_TABLE, lambda: self._copy(self.table.rows.places))
        show = action(self, "Show in the Tree", lambda: document.selection.view_wanted.emit("tree"))
        figures = commands.measures, commands.break_down
        fill(
            self.menu,
            [commands.name, show, None, *figures, None, self.save_selected, self.copy_all],
        )
        self._lay_out()
        self.table.chosen.connect(self._lead)
        self.table.activated.connect(lambda _: commands.name.trigger())
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self.table.installEventFilter(self)
        self.curves.picked.connect(self._choose_top)
        document.opened.connect(self.table.forget_sorting)
        document.tree_changed.connect(self._follow_tree)
        document.selection.node_changed.connect(self._follow_node)

    @property
    def segments(self) -> Segments | None:
        return self.table.rows.segments

    def _lay_out(self) -> None:
        own = self.commands
        shown = own.name, own.money, own.measures, self.save_selected
        top = hbox((self.summary, 1), *map(_button, shown), margins=(9, 3, 4, 3), spacing=3)
        parts = QSplitter(Qt.Orientation.Vertical)
        parts.addWidget(self.table)
        parts.addWidget(self.curves)
        parts.setCollapsible(0, False)
        parts.setStretchFactor(0, 1)
        parts.setSizes([1, CURVES_HEIGHT * self.fontMetrics().height()])
        vbox(top, (parts, 1), on=self, spacing=0)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_behind:
            self._follow_tree()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Copy takes the selected segments, ahead of the window's own shortcut."""
        if not (isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy)):
            return False
        if event.type() == QEvent.Type.KeyPress:
            self._copy(self.table.selected if len(self.table.selected) else self.table.rows.places)
        event.accept()
        return True

    def _follow_tree(self) -> None:
        document = self._document
        tree, study = document.tree, document.study
        document.jobs.drop(LANE, ROWS_LANE)
        self._is_behind = not self.isVisible()
        if tree and not self._is_behind:
            work = document.after_a_drag(lambda progress: segments_of(tree, study, progress))
            document.jobs.start(LANE, work, self._show)
        else:
            self._show(None)

    def _show(self, segments: Segments | None) -> None:
        self.table.show_segments(segments)
        self.copy_all.setEnabled(segments is not None)
        self._follow_node()

    def _follow_node(self) -> None:
        """An inner node selects the segments below it."""
        segments, node = self.segments, self._document.selection.node
        if self._is_leading:
            return
        self._document.jobs.drop(ROWS_LANE)
        places = np.empty(0, np.int64)
        if (
            segments
            and node
            and node.tree is segments.tree
            and node.id != ROOT
            and not node.is_ghost
        ):
            first = node
            while not first.is_leaf:
                first = first.listed(first.children)[0]
            places = first.segment - 1 + np.arange(int(node.tree.leaves_below[node.id]))
        self.table.choose(places)
        self._describe()

    def _choose_top(self, count: int) -> None:
        if self.segments and set(top := self.segments.order[:count]) != set(self.table.selected):
            self.table.choose(top)
            self._lead()

    def _lead(self) -> None:
        """The rest of the window follows the segments that the user has selected."""
        document, segments, places = self._document, self.segments, self.table.selected
        if not segments or segments.tree is not document.tree:
            return
        document.jobs.drop(ROWS_LANE)
        self._is_leading = True
        document.selection.select(segments.node(places[-1]).id if len(places) else ROOT)
        self._is_leading = False
        self._describe()
        if len(places) < 2 or not (study := document.study):
            return

        def find(progress: Progress) -> RowFilter:
            tree, rows = study.tree, np.flatnonzero(study.table.included)
            columns = [study.table.values_as(tree.features[c]) for c in tree.tested_columns]
            is_inside = np.isin(predict(tree, columns, rows, progress).segments - 1, places)
            numbers = listed([str(place + 1) for place in np.sort(places)], most=8)
            return matching(study, f"segments {numbers}", rows[is_inside])

        document.jobs.start(ROWS_LANE, find, document.selection.filter_rows)

    def _describe(self) -> None:
        segments, places = self.segments, self.table.selected
        text = self._document.problem
        if segments:
            text = choice_sentence(segments, places) if len(places) else overview_sentence(segments)
        self.summary.setText(text)
        self.curves.show_segments(segments, places)
        self.save_selected.setEnabled(len(places) > 0 and self._document.study is not None)

    def _show_menu(self, point: QPoint) -> None:
        self.menu.popup(self.table.viewport().mapToGlobal(point))

    def _save_selected(self) -> None:
        if self.segments and self.segments.tree is self._document.tree:
            self.commands.save(self.table.selected + 1)

    def _copy(self, places: Longs) -> None:
        def take(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._document.informed.emit(f"Copied {counted(len(places), 'segment')}.")

        if segments := self.segments:
            text = partial(clipboard_text, segments_grid(segments, Medium.RECORDS, places))
            self._document.jobs.start("copy", text, take, "Copying the segments")


def _button(shown: QAction) -> QToolButton:
    button = action_button(shown, flat=False, style=Qt.ToolButtonStyle.ToolButtonTextOnly)
    shown.visibleChanged.connect(lambda: button.setVisible(shown.isVisible()))
    return button
