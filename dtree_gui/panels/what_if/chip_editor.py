"""The small list that opens on a chip: choose a value, type one, or find a column."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QPoint, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListView, QWidget

from dtree_gui.panels.what_if.chips import ChipContent, Look
from dtree_gui.widgets.basics import describe
from dtree_gui.widgets.layouts import vbox
from engine.cases.parts import Line, Part
from engine.cases.vocabulary import BLANK_WORD
from engine.data.field import Kind
from engine.data.words import fold

UNKNOWN, LEAVE_OUT = "(unknown)", "Leave it out"
MOST_LISTED, ROWS_ON_SHOW = 2_000, 9  # more are found by typing

Offer = tuple[str, Callable[[], object]]


class ChipEditor(QFrame):
    """`rewrite` gets the whole new line."""

    def __init__(self, parent: QWidget, rewrite: Callable[[str], object]) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._rewrite, self._anchor = rewrite, QPoint()
        self._offers: Sequence[Offer] = ()
        self._listed: list[Offer] = []
        self._take_typed: Callable[[str], object] | None = None
        self.entry, self.list, self._model = QLineEdit(), QListView(), QStringListModel(self)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.list.setModel(self._model)
        self.list.setUniformItemSizes(True)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        describe(self.entry, "Value", "Type, and press Return.")
        describe(self.list, "Choices", "Click one.")
        vbox(self.entry, self.list, on=self, margins=(4, 4, 4, 4), spacing=4)
        self.entry.textEdited.connect(self._narrow)
        self.list.clicked.connect(self._take)

    def open_on(self, anchor: QWidget, line: Line, content: ChipContent) -> None:
        self._anchor = anchor.mapToGlobal(QPoint(0, anchor.height() + 2))
        if content.part and content.look is Look.UNCLEAR:
            self._ask_about(line, content.part)
        elif content.column is None:
            self._ask_for_a_column(line)
        else:
            self._ask_for_a_value(line, content.column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}.get(Qt.Key(event.key()))
        current = self.list.currentIndex()
        if step and self._listed:
            row = min(max(current.row() + step, 0), len(self._listed) - 1)
            self.list.setCurrentIndex(self._model.index(row))
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif current.isValid():
            self._take(current)
        elif self._take_typed:
            self.hide()
            self._take_typed(self.entry.text().strip())

    def _ask_about(self, line: Line, part: Part) -> None:
        def put(choice: str) -> None:
            self._rewrite(line.with_choice(part, choice))

        choices = dict.fromkeys([*part.choices, ""])
        self._show([(c or LEAVE_OUT, partial(put, c)) for c in choices], put, line.text_of(part))

    def _ask_for_a_column(self, line: Line) -> None:
        words, ask = line.vocabulary, partial(self._ask_for_a_value, line)
        offers = [(words.fields[c].title, partial(ask, c)) for c in words.tested_first]
        self._show(offers, None, hint="Find a column")

    def _ask_for_a_value(self, line: Line, column: int) -> None:
        words, field = line.vocabulary, line.vocabulary.fields[column]

        def put(text: str) -> None:
            self._rewrite(line.with_parts({column: text}))

        def put_value(value: float) -> None:
            put(words.shortest(column, value))

        def put_typed(text: str) -> None:
            put(f"{words.name_of(column)}: {text}" if text else "")

        values = field.display_order() or field.two_values
        offers: list[Offer] = [(field.format(v), partial(put_value, v)) for v in values]
        offers += [(UNKNOWN, partial(put, "")), (BLANK_WORD, partial(put_value, math.nan))]
        given = (part for part in line.parts if part.column == column and part.meant is not None)
        now = next(map(line.value_text, given), "")
        extent, hint = words.extents[column], field.title
        if extent.is_exact:
            hint += f": {extent.text(field)}"
        is_typed = field.kind is not Kind.CATEGORY and not field.two_values
        self._show(offers, put_typed, now if is_typed else "", hint, chosen="" if is_typed else now)

    def _show(
        self,
        offers: Sequence[Offer],
        take_typed: Callable[[str], object] | None,
        text: str = "",
        hint: str = "",
        chosen: str = "",
    ) -> None:
        self._offers, self._take_typed = offers, take_typed
        self.entry.setText(text)
        self.entry.setPlaceholderText(hint)
        self.entry.selectAll()
        self._narrow("")
        if chosen in (texts := self._model.stringList()):
            self.list.setCurrentIndex(self._model.index(texts.index(chosen)))
        self.list.setFixedHeight(min(len(offers), ROWS_ON_SHOW) * self.list.sizeHintForRow(0) + 2)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 36))
        self.adjustSize()
        screen = self.screen().availableGeometry()
        left = min(self._anchor.x(), screen.right() - self.width())
        self.move(left, min(self._anchor.y(), screen.bottom() - self.height()))
        self.show()
        self.entry.setFocus()

    def _narrow(self, typed: str) -> None:
        """A choice is marked only if Return would otherwise have nothing to take."""
        wanted = fold(typed)
        found = [offer for offer in self._offers if not wanted or wanted in fold(offer[0])]
        self._listed = sorted(found, key=lambda offer: fold(offer[0]) != wanted)[:MOST_LISTED]
        self._model.setStringList([text for text, _ in self._listed])
        if wanted and self._listed and not self._take_typed:
            self.list.setCurrentIndex(self._model.index(0))

    def _take(self, index: QModelIndex) -> None:
        self.hide()
        self._listed[index.row()][1]()
