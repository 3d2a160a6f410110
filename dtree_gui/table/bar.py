"""The slim row above the table."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QSizePolicy, QWidget

from dtree_gui.table.browsing import Browsing
from dtree_gui.table.cell_painting import draw_text
from dtree_gui.table.table_commands import TableCommands
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import FoldHeading, action_button, describe, tooltip
from dtree_gui.widgets.layouts import hbox
from engine.evaluate.row_answers import has_mistakes

TYPING_PAUSE_MS = 180


class _ShrinkingLabel(QLabel):
    """Gives way when room is short; its tooltip has the whole text."""

    def __init__(self, muted: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._muted = muted

    def say(self, text: str) -> None:
        self.setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(4, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.scheme()
        with QPainter(self) as painter:
            draw_text(
                painter, self.rect(), self.text(), colours.muted if self._muted else colours.text
            )


class _FindField(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        else:
            super().keyPressEvent(event)


class TableBar(QWidget):
    def __init__(self, browsing: Browsing, commands: TableCommands) -> None:
        super().__init__()
        self._browsing, self._commands = browsing, commands
        self.caption, self.credit = _ShrinkingLabel(), _ShrinkingLabel(muted=True)
        self.caption.setObjectName("rows_shown")
        self.show_all = action_button(commands.show_all, flat=False)
        self.wrong = action_button(commands.only_wrong, flat=False)
        self.columns, self.reading = map(action_button, (commands.columns, commands.reading))
        self.field = _FindField(placeholderText="Search rows", clearButtonEnabled=True)
        self.field.setFixedWidth(7 * self.fontMetrics().height())
        tip = "Show the rows that have this in any cell. Return goes to the next such cell."
        describe(self.field, "Find in table", tip)
        self.fold = FoldHeading("Table", "Show or hide the rows below the tree")
        self.fold.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.fold.setChecked(True)
        self._is_open = True
        left = self.fold, self.caption, self.show_all, (self.credit, 1)
        right = self.wrong, self.field, self.columns, self.reading
        hbox(*left, *right, on=self, margins=(4, 1, 2, 2), spacing=4)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._find)
        self.field.textChanged.connect(lambda: self._pause.start())
        self.field.returnPressed.connect(self._find_next)
        commands.find.triggered.connect(self._focus_field)
        commands.show_all.triggered.connect(self.field.clear)
        commands.document.opened.connect(self.field.clear)
        browsing.changed.connect(self._refresh)

    def show_tools(self, is_open: bool) -> None:
        """Those that work on rows are out of sight with them."""
        self._is_open = is_open
        self._refresh()

    def _find(self) -> None:
        self._pause.stop()
        self._browsing.find(self.field.text().strip())

    def _find_next(self) -> None:
        self._find()
        self._commands.go_to_next_found()

    def _focus_field(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def _refresh(self) -> None:
        browsing, document = self._browsing, self._commands.document
        sample = document.source.sample if document.source else None
        self.caption.say(browsing.caption)
        self.caption.setFont(theme.scaled_font(bold=browsing.is_narrowed))
        self.credit.say(f"·  {sample.credit}" if sample and not browsing.is_narrowed else "")
        self.show_all.setVisible(browsing.is_narrowed)
        styles = Qt.ToolButtonStyle  # the reason for fewer rows needs the room
        style = styles.ToolButtonIconOnly if browsing.is_narrowed else styles.ToolButtonTextOnly
        for button in (self.columns, self.reading):
            button.setToolButtonStyle(style)
        has_wrong_rows = document.tree is not None and has_mistakes(document.tree)
        self.wrong.setVisible(self._is_open and has_wrong_rows)
        for tool in (self.field, self.columns):
            tool.setVisible(self._is_open)
        if not self._pause.isActive() and self.field.text().strip() != browsing.text:
            self.field.setText(browsing.text)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.scheme()
        tint = 0.13 if self._browsing.is_narrowed else 0
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.line)
            ground = theme.mixed(colours.window, colours.accent, tint)
            painter.fillRect(self.rect().adjusted(0, 0, 0, -1), ground)
