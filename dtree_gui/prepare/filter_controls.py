"""Learning from part of the rows: the ways to say which, and the sign that a filter is on."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from dtree_gui.prepare.formula_dialog import FormulaDialog, Trial
from dtree_gui.prepare.formula_sources import TypedCondition
from dtree_gui.state.document import Document
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import action, caption, describe, icon_button
from dtree_gui.widgets.layouts import STRETCH, hbox
from engine.browse.formula_preview import filter_preview
from engine.data.formulas.presets import both
from engine.explain.node_filter import filter_for
from engine.phrases import counted

WIDEST_FORMULA = 16  # in lines' heights


class FilterDialog(FormulaDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        assert document.work.table
        self._table = document.work.table
        target = self._table.target  # rarely what a filter is about
        columns = sorted(self._table.columns, key=lambda c: (not c.used, c.name == target))
        source = TypedCondition(columns, document.spec.filter)
        super().__init__(parent, document.jobs, "Learn from Part of the Rows", source)

    def trial(self) -> Trial:
        return partial(filter_preview, self._table)


class FilterChip(QWidget):
    """For the toolbar. It takes no room without a filter, and owns the filter's actions."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.edit = action(self, "&Filter Rows…", self._ask, tip="Learn from part of the rows")
        self.remove = action(self, "Remove Filter", partial(self._set, "Remove Filter", ""))
        tip = "Grow a new tree from the rows of this node alone"
        self.narrow = action(self, "Learn from These Rows Onl&y", self._narrow, tip=tip)
        self.label = QToolButton(autoRaise=True)
        self.label.setIcon(theme.icon("filter"))
        self.label.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.label.clicked.connect(self.edit.trigger)
        self.cross = icon_button("close", "Remove the filter", self.remove.trigger)
        hbox(self.label, self.cross, STRETCH, on=self, margins=(8, 0, 0, 0), spacing=0)
        for changed in (
            document.work_changed,
            document.selection.node_changed,
            document.stale_changed,
        ):
            changed.connect(self._show)
        self._show()

    def _ask(self) -> None:
        dialog = FilterDialog(self.window(), self._document)
        dialog.accepted.connect(lambda: self._set("Filter Rows", dialog.formula))
        dialog.open()

    def _narrow(self) -> None:
        if node := self._document.selection.node:
            self._set("Filter Rows", both(self._document.spec.filter, filter_for(node)))

    def _set(self, label: str, formula: str) -> None:
        self._document.change_work(label, lambda w, _: w.with_spec(replace(w.spec, filter=formula)))

    def _show(self) -> None:
        document = self._document
        table, formula, node = document.table, document.spec.filter, document.selection.node
        self.edit.setEnabled(table is not None)
        self.remove.setVisible(bool(table and formula))
        self.narrow.setEnabled(bool(document.can_shape and node and node.parent and node.rows))
        for part in (self.label, self.cross):
            part.setVisible(bool(table and formula))
        if table and formula:
            metrics, line = self.fontMetrics(), " ".join(formula.split())
            width = WIDEST_FORMULA * metrics.height()
            rows = f"{np.count_nonzero(table.included):,} of {counted(table.row_count, 'row')}"
            shown = metrics.elidedText(line, Qt.TextElideMode.ElideRight, width)
            self.label.setText(caption(f"{rows}: {shown}"))
            describe(self.label, "Filter", f"The tree learns only from rows where {formula}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.label.isVisible():
            colours = theme.scheme()
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.mixed(colours.window, colours.accent, 0.18))
                painter.drawRoundedRect(self.label.geometry() | self.cross.geometry(), 5, 5)
