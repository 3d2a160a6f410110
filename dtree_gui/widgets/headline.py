"""The finding in one sentence, which leads to its node and can be reworded."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QPlainTextEdit, QSizePolicy, QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe, icon_button, plain_label, push_button
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.layouts import STRETCH, hbox
from engine.data.words import tidy
from engine.learning.own_headline import own_headline
from engine.phrases import clipped, quoted

SCALES = 1.12, 1.0, 0.92, 0.85  # of the font; the first that fits is taken
LINES, MARGIN = 2, 9
LONGEST = 400  # characters of the user's own
WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
ABOUT_REWORDING = (
    "Your words head the slides, the report and the picture. If the figures behind them change, "
    "the written headline comes back."
)


class _Sentence(QAbstractButton):
    """Always as tall, so that the tree doesn't move when the finding arrives."""

    def __init__(self) -> None:
        super().__init__()
        self.sentence, self.is_found = "", False
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, LINES * QFontMetrics(theme.scaled_font(SCALES[0], bold=True)).height())

    def _fitted(self) -> tuple[QFont, str]:
        def fits(font: QFont, text: str) -> bool:
            box = QFontMetrics(font).boundingRect(QRect(0, 0, self.width(), 0), WRAPPED, text)
            return box.height() <= self.height() + 2

        fonts, text = [theme.scaled_font(each, self.is_found) for each in SCALES], self.sentence
        font = next((each for each in fonts if fits(each, text)), fonts[-1])
        while len(text) > 1 and not fits(font, text):
            text = clipped(text, int(0.95 * len(text)))
        return font, text

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, (font, text) = theme.scheme(), self._fitted()
        is_hot = self.isEnabled() and (self.underMouse() or self.hasFocus())
        ink = colours.accent if is_hot else colours.text if self.is_found else colours.muted
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(ink))
            painter.drawText(self.rect(), WRAPPED, text)


class Headline(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.button = document, _Sentence()
        self.button.setObjectName("headline")
        self.button.setCursor(Qt.CursorShape.PointingHandCursor)
        self.button.clicked.connect(self._show_node)
        self.reword = icon_button("pencil", "Reword the headline", self._ask)
        hbox((self.button, 1), self.reword, on=self, margins=(MARGIN, 2, 2, 0), spacing=4)
        document.findings_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        document, button = self._document, self.button
        findings = document.findings
        is_awaited = document.tree is not None and document.step is None
        button.sentence = findings.headline if findings else "Looking for what holds…" * is_awaited
        button.is_found = findings is not None
        button.setEnabled(bool(findings and findings.node.parent))
        describe(button, button.sentence, button.sentence)
        button.update()
        self.reword.setEnabled(findings is not None)

    def _show_node(self) -> None:
        if findings := self._document.findings:
            self._document.selection.lead_to(findings.node.id)

    def _ask(self) -> None:
        RewordDialog(self.window(), self._document).open()


class RewordDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Reword the Headline")
        assert document.findings
        self._document, self._findings = document, document.findings
        self.words = QPlainTextEdit(self._findings.headline, tabChangesFocus=True)
        describe(self.words, "Headline", "")
        self.words.setFixedHeight(6 * self.line_height)
        self.words.textChanged.connect(lambda: self.ok.setEnabled(len(self._text) <= LONGEST))
        remark = f"Up to {LONGEST} characters. {ABOUT_REWORDING}"
        if (earlier := document.spec.headline) and not self._findings.own_headline:
            remark += f"\n\nFor earlier figures you wrote {quoted(earlier.text)}"
        note = plain_label(remark, muted=True)
        note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.restore = push_button(
            "As Written",
            "Go back to the headline that was written from the figures",
            lambda: self.words.setPlainText(self._findings.written_headline),
        )
        self.lay_out(self.words, note, hbox(self.restore, STRETCH, self.button_box))
        self.setMinimumWidth(32 * self.line_height)
        document.tree_changed.connect(self.reject)

    @property
    def _text(self) -> str:
        return tidy(self.words.toPlainText())

    def accept(self) -> None:
        findings = self._findings
        text = "" if self._text == tidy(findings.written_headline) else self._text
        super().accept()
        self._document.set_spec("Reword Headline", headline=own_headline(text, findings.node))
