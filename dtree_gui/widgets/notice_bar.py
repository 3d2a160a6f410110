"""The bar above the tree: one notice at a time, with its remedies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from dtree_gui import theme
from dtree_gui.widgets.basics import icon_button, plain_label, push_button

MOST_CHARACTERS = 420


@dataclass(frozen=True, eq=False)
class Message:
    text: str
    offers: Sequence[tuple[str, Callable[[], object]]] = ()
    is_error: bool = False
    is_news: bool = False  # of something that went well, so no warning


class NoticeBar(QWidget):
    """A `flash` is about something just done. `standing` messages last as long as their cause."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice_bar")
        self.setAccessibleName("Notices")
        self.message: Message | None = None
        self._flash: Message | None = None
        self._standing: list[Message] = []
        self._dismissed: set[str] = set()
        self._text = plain_label()
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers = QHBoxLayout()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 4, 4, 4)
        layout.addWidget(self._text, 1)
        layout.addLayout(self._offers)
        self.hide()

    def flash(self, message: Message | None) -> None:
        self._flash = message
        self._refresh()

    def set_standing(self, messages: list[Message]) -> None:
        self._standing = messages
        self._refresh()

    def clear_error(self) -> None:
        if self._flash and self._flash.is_error:
            self.flash(None)

    def forget(self) -> None:
        self._dismissed.clear()
        self.flash(None)

    def dismiss(self) -> None:
        if self.message and self.message is not self._flash:
            self._dismissed.add(self.message.text)
        self.flash(None)

    def _refresh(self) -> None:
        waiting = [self._flash] if self._flash else []
        waiting += [message for message in self._standing if message.text not in self._dismissed]
        self.message = next(iter(waiting), None)
        self.setVisible(bool(waiting))
        while (item := self._offers.takeAt(0)) and (button := item.widget()):
            button.hide()
            button.deleteLater()
        if not self.message:
            return
        text = self.message.text
        self._text.setText(text if len(text) < MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…")
        for label, act in self.message.offers:
            shown = self.fontMetrics().elidedText(label, Qt.TextElideMode.ElideMiddle, 200)
            self._offers.addWidget(push_button(shown, label, act))
        if len(waiting) > 1:
            self._offers.addWidget(plain_label(f"1 of {len(waiting)}", muted=True, wrap=False))
        self._offers.addWidget(icon_button("close", "Dismiss", self.dismiss))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.scheme()
        ground, stripe = QColor(colours.notice), QColor("#e69f00")
        if self.message and (self.message.is_error or self.message.is_news):
            stripe = QColor(colours.error if self.message.is_error else colours.accent)
            ground = theme.mixed(colours.ground, stripe, 0.14)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ground)
            painter.fillRect(0, 0, 3, self.height(), stripe)
