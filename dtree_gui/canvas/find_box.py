"""Finding nodes by column, value or answer."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import describe, plain_label
from dtree_gui.widgets.layouts import hbox
from engine.browse.finding import find_nodes
from engine.kernels.arrays import Longs

LANE = "find in tree"


class FindBox(QWidget):
    """Out of sight until it is asked for. Typing marks the matches; Return selects them in turn."""

    found = Signal(object)  # node ids
    left = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._matches: Longs = np.empty(0, np.int64)
        self._current: int | None = None
        self._owed_step = 0  # asked for before the matches arrived
        self.field = QLineEdit(placeholderText="Find in the tree", clearButtonEnabled=True)
        self.field.setFixedWidth(self.fontMetrics().height() * 8)
        tip = "Find a column, a value or an answer. Return goes to the next; Esc ends."
        describe(self.field, "Find in the tree", tip)
        self.count = plain_label(muted=True, wrap=False)
        hbox(self.count, self.field, on=self, margins=(0, 0, 4, 0))
        self.field.textChanged.connect(self._search)
        document.tree_changed.connect(self._search)
        document.opened.connect(self._end)
        self.hide()

    def begin(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()

    def _end(self) -> None:
        self.field.clear()
        self.hide()

    def _search(self) -> None:
        tree, query, jobs = self._document.tree, self.field.text(), self._document.jobs
        jobs.drop(LANE)
        self._owed_step = 0
        if tree and query.strip():
            self._matches = self._matches[:0]
            jobs.start(LANE, lambda _: find_nodes(tree, query), self._take)
        elif self.count.text():
            self._take(self._matches[:0])

    def _take(self, matches: Longs) -> None:
        self._matches, self._current = matches, None
        self.count.setText(f"{len(matches):,} found" if self.field.text().strip() else "")
        self.found.emit(matches)
        if self._owed_step:
            self._step(self._owed_step)

    def _step(self, step: int) -> None:
        self._owed_step = step if self._document.jobs.is_busy(LANE) else 0
        if count := len(self._matches):
            self._current = (
                min(step, 0) if self._current is None else self._current + step
            ) % count
            self.count.setText(f"{self._current + 1:,} of {count:,}")
            self._document.selection.select(int(self._matches[self._current]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
            self._end()
        else:
            event.ignore()
