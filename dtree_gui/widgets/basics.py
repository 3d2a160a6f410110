"""Labels, buttons and actions as every part of the window makes them."""

import html
import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QFrame,
    QLabel,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from dtree_gui.widgets import theme
from dtree_gui.widgets.layouts import vbox

Entries = Sequence[QAction | QMenu | None]  # None is a separator
LONG_WORD = re.compile(r"\w{28,}")
BREAK = "\N{ZERO WIDTH SPACE}"


class _WrappingLabel(QLabel):
    """Qt breaks lines only between words, and would clip a word that is wider than its panel."""

    def setText(self, text: str) -> None:
        super().setText(LONG_WORD.sub(lambda word: BREAK.join(word[0]), text))

    def text(self) -> str:
        return super().text().replace(BREAK, "")


def plain_label(
    text: str = "", muted: bool = False, bold: bool = False, wrap: bool = True
) -> QLabel:
    """Shows any text as it is, never as markup. A wrapped one can't force its panel wider."""
    label = _WrappingLabel() if wrap else QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if wrap:
        label.setMinimumWidth(1)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if bold:
        label.setFont(theme.scaled_font(bold=True))
    return label


def heading_label(text: str) -> QLabel:
    """Of a section of a page."""
    label = plain_label(text)
    label.setFont(theme.scaled_font(1.12, bold=True))
    label.setContentsMargins(0, 10, 0, 0)
    return label


def show_text(label: QLabel, text: str) -> None:
    """An empty label takes no room."""
    label.setText(text)
    label.setVisible(bool(text))


def mark_error(label: QLabel, is_error: bool) -> None:
    role = QPalette.ColorRole
    label.setForegroundRole(role.BrightText if is_error else role.WindowText)


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup; this one shows as written, and wraps."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def caption(text: str) -> str:
    """For a menu, tab or button, where "&" would otherwise mark a shortcut."""
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))


def holds_focus(part: QWidget) -> bool:
    """Itself or in a child, and also while the window is not the active one."""
    focused = part.window().focusWidget()
    return focused is not None and part.isAncestorOf(focused)


def push_button(text: str, tip: str, act: Callable[[], object]) -> QPushButton:
    button = QPushButton(caption(text), autoDefault=False)  # Return stays with a dialog's OK
    _wire(button, text, tip, act)
    return button


def icon_button(icon: str, name: str, act: Callable[[], object]) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setIcon(theme.icon(icon))
    _wire(button, name, name, act)
    return button


def action_button(
    shown: QAction, flat: bool = True, style: Qt.ToolButtonStyle | None = None
) -> QToolButton:
    """An action that has a menu drops it down."""
    button = QToolButton(autoRaise=flat)
    button.setDefaultAction(shown)
    button.setAccessibleName(shown.text().replace("&", ""))
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if style is not None:
        button.setToolButtonStyle(style)
    return button


def _wire(button: QAbstractButton, name: str, tip: str, act: Callable[[], object]) -> None:
    describe(button, name, tip)
    button.clicked.connect(lambda: act())


def action(
    parent: QObject,
    text: str,
    act: Callable[[], object],
    shortcut: QKeySequence.StandardKey | str | None = None,
    icon: str | None = None,
    tip: str = "",
) -> QAction:
    made = QAction(text, parent)
    made.triggered.connect(lambda: act())
    if isinstance(shortcut, str):
        made.setShortcut(QKeySequence(shortcut))
    elif shortcut is not None:
        made.setShortcuts(shortcut)
    if icon:
        made.setIcon(theme.icon(icon))
    if tip:
        made.setToolTip(tooltip(tip))
    return made


def fill(menu: QMenu, entries: Entries) -> None:
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            menu.addAction(entry)


def scrolling(content: QWidget) -> QScrollArea:
    """Up and down only."""
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it follows the focus of what it holds
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def whole_height(content: QWidget, width: int) -> int:
    """Of what scrolls, whether or not any of it wraps."""
    if content.hasHeightForWidth():
        return content.heightForWidth(width)
    return content.sizeHint().height()


class FoldHeading(QToolButton):
    """Without a button's frame, which would make an open fold look pressed."""

    def __init__(self, title: str, tip: str) -> None:
        super().__init__()
        self.setText(title)
        self.setCheckable(True)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        describe(self, title, tip)
        self.toggled.connect(self._point)
        self._point(False)

    def _point(self, is_open: bool) -> None:
        self.setIcon(theme.icon("chevron-down" if is_open else "chevron-right"))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionToolButton()
        self.initStyleOption(option)
        option.state &= ~(QStyle.StateFlag.State_On | QStyle.StateFlag.State_Sunken)
        with QPainter(self) as painter:
            self.style().drawControl(
                QStyle.ControlElement.CE_ToolButtonLabel, option, painter, self
            )
            if self.hasFocus():
                painter.setPen(self.palette().highlight().color())
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class Collapsible(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, content: QWidget, tip: str = "") -> None:
        super().__init__()
        self.heading = FoldHeading(title, tip)
        self.heading.toggled.connect(content.setVisible)
        vbox(self.heading, content, on=self, spacing=4)
        content.hide()
