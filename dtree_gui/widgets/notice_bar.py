"""The bar above the tree: a notice with its remedies, and below it what has just happened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import icon_button, plain_label, push_button
from dtree_gui.widgets.layouts import hbox, vbox

if TYPE_CHECKING:  # the bar is shown before the engine is loaded
    from engine.messages import Message

MOST_CHARACTERS = 420
NEWS_MS = 20_000


@dataclass(frozen=True, eq=False)
class Banner:
    """What the bar shows. It is known by its `subject`, so a notice with new values is new."""

    subject: "Message | str"  # a notice's message, or the text of an error or of news
    offers: Sequence[tuple[str, Callable[[], object]]] = ()
    is_error: bool = False
    is_news: bool = False  # of something that went well, so no warning

    @property
    def text(self) -> str:
        return str(self.subject)


class Strip(QWidget):
    """Shows one banner, and leafs through several."""

    dismissed = Signal()
    turned = Signal(int)  # by so many

    def __init__(self) -> None:
        super().__init__()
        self.banner: Banner | None = None
        self._text = plain_label()
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.previous = icon_button("chevron-left", "Previous notice", lambda: self.turned.emit(-1))
        self.next = icon_button("chevron-right", "Next notice", lambda: self.turned.emit(1))
        self.position = plain_label(muted=True, wrap=False)
        self._offers, self._dismiss = hbox(), icon_button("close", "Dismiss", self.dismissed.emit)
        paging = hbox(self.previous, self.position, self.next, self._dismiss, spacing=0)
        hbox((self._text, 1), self._offers, paging, on=self, margins=(12, 4, 4, 4))
        self.hide()

    def show_banner(self, banner: Banner | None, place: int = 0, count: int = 1) -> None:
        self.banner = banner
        self.setVisible(banner is not None)
        while (item := self._offers.takeAt(0)) and (button := item.widget()):
            button.hide()
            button.deleteLater()
        if not banner:
            return
        text = banner.text
        self._text.setText(text if len(text) < MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…")
        offers = []
        for label, act in banner.offers:
            shown = self.fontMetrics().elidedText(label, Qt.TextElideMode.ElideMiddle, 200)
            self._offers.addWidget(offer := push_button(shown, label, act))
            offers.append(offer)
        for before, after in pairwise([*offers, self.previous, self.next, self._dismiss]):
            self.setTabOrder(before, after)
        self.position.setText(f"{place + 1} of {count}")
        for part in (self.previous, self.position, self.next):
            part.setVisible(count > 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.scheme()
        ground, stripe = QColor(colours.notice), QColor("#e69f00")
        if self.banner and (self.banner.is_error or self.banner.is_news):
            stripe = QColor(colours.error if self.banner.is_error else colours.accent)
            ground = theme.mixed(colours.ground, stripe, 0.14)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ground)
            painter.fillRect(0, 0, 3, self.height(), stripe)


class NoticeBar(QWidget):
    """`standing` banners last as long as their cause. A `flash` is about something just done.

    Standing banners, errors and news each have a strip of their own, so that none hides another.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice_bar")
        self.setAccessibleName("Notices")
        self.standing, self.error, self.news = Strip(), Strip(), Strip()
        self._banners: list[Banner] = []
        self._dismissed: set[Message | str] = set()
        self._turned_to: Message | str | None = None  # a subject; None stays with the first
        self._news_timer = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._news_timer.timeout.connect(lambda: self._show(self.news, None))
        self.news.dismissed.connect(lambda: self._show(self.news, None))
        self.error.dismissed.connect(self.clear_error)
        self.standing.dismissed.connect(self._dismiss_standing)
        self.standing.turned.connect(self._turn)
        vbox(self.standing, self.error, self.news, on=self, spacing=1)
        self.hide()

    @property
    def message(self) -> Banner | None:
        """The latest on show."""
        return self.news.banner or self.error.banner or self.standing.banner

    def flash(self, banner: Banner) -> None:
        """An error takes the news away, which might say that the same thing went well."""
        self._show(self.news, None if banner.is_error else banner)
        self._news_timer.start()
        if banner.is_error:
            self._show(self.error, banner)

    def set_standing(self, banners: list[Banner]) -> None:
        """One that was dismissed comes back only when it has something new to say."""
        self._banners = list({banner.subject: banner for banner in banners}.values())
        self._show_standing()

    def withdraw(self, news: Banner) -> None:
        if self.news.banner is news:
            self._show(self.news, None)

    def clear_error(self) -> None:
        self._show(self.error, None)

    def forget(self) -> None:
        self._dismissed.clear()
        self._turned_to = None
        self._show(self.news, None)
        self.clear_error()
        self._show_standing()

    def _dismiss_standing(self) -> None:
        if banner := self.standing.banner:
            if self._turned_to is not None:
                self._turn(1)
            self._dismissed.add(banner.subject)
            self._show_standing()

    @property
    def _waiting(self) -> list[Banner]:
        return [banner for banner in self._banners if banner.subject not in self._dismissed]

    def _turn(self, steps: int) -> None:
        if banner := self.standing.banner:
            waiting = self._waiting
            self._turned_to = waiting[(waiting.index(banner) + steps) % len(waiting)].subject
            self._show_standing()

    def _show_standing(self) -> None:
        waiting = self._waiting
        place = next((n for n, each in enumerate(waiting) if each.subject == self._turned_to), 0)
        self._show(self.standing, waiting[place] if waiting else None, place, len(waiting))

    def _show(self, strip: Strip, banner: Banner | None, place: int = 0, count: int = 1) -> None:
        strip.show_banner(banner, place, count)
        self.setVisible(self.message is not None)
