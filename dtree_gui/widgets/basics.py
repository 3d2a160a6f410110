"""Labels, buttons and actions as every part of the window makes them."""

import html
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QFrame,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionToolButton,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from dtree_gui import theme


def plain_label(
    text: str = "", muted: bool = False, bold: bool = False, wrap: bool = True
) -> QLabel:
    """Shows any text as it is, never as markup. A wrapped one can't force its panel wider."""
    label = QLabel()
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


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup; this one shows as written, and wraps."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def caption(text: str) -> str:
    """For a menu, tab or button, where "&" would otherwise mark a shortcut."""
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))


def push_button(text: str, tip: str, act: Callable[[], object]) -> QPushButton:
    button = QPushButton(caption(text))
    _wire(button, text, tip, act)
    return button


def icon_button(icon: str, name: str, act: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setIcon(theme.icon(icon))
    button.setAutoRaise(True)
    _wire(button, name, name, act)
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


def scrolling(content: QWidget) -> QScrollArea:
    """Up and down only."""
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class _Heading(QToolButton):
    """Without a button's frame, which would make an open fold look pressed."""

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionToolButton()
        self.initStyleOption(option)
        option.state &= ~(QStyle.StateFlag.State_On | QStyle.StateFlag.State_Sunken)
        with QStylePainter(self) as painter:
            painter.drawControl(QStyle.ControlElement.CE_ToolButtonLabel, option)
            if self.hasFocus():
                painter.setPen(self.palette().highlight().color())
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class Fold(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, content: QWidget, tip: str = "") -> None:
        super().__init__()
        self.content = content
        self.heading = _Heading()
        self.heading.setText(title)
        self.heading.setCheckable(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.heading.toggled.connect(self._show_content)
        describe(self.heading, title, tip)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.heading)
        layout.addWidget(content)
        self._show_content(False)

    def _show_content(self, is_open: bool) -> None:
        self.heading.setIcon(theme.icon("chevron-down" if is_open else "chevron-right"))
        self.content.setVisible(is_open)
