"""The clickable rows and the bars that the What if panel is made of."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe, plain_label
from dtree_gui.widgets.layouts import hbox, vbox
from engine.cases.case_path import CasePath
from engine.cases.headline import verdict_parts
from engine.phrases import rate_text

MOST_BARS = 5
LONGEST_TEXT = 400
LONGEST_OUTCOME = 22


def shortened(text: str, most: int = LONGEST_TEXT) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def outcome_text(case_path: CasePath, longest: int = LONGEST_TEXT) -> str:
    """The answer and its probability, with a dot where they would read as one number."""
    answer, chance = verdict_parts(case_path)
    if not chance:
        return answer
    return shortened(answer, longest) + (" · " if answer[-1:].isdigit() else "  ") + chance


def remark(text: str, muted: bool = True) -> QWidget:
    label = plain_label(shortened(text), muted=muted)
    label.setIndent(4)
    return label


class Stack(QWidget):
    """Widgets one under another; hidden while it has none."""

    def __init__(self, widgets: Iterable[QWidget] = (), spacing: int = 0) -> None:
        super().__init__()
        self.rows: list[QWidget] = []
        self._layout = vbox(on=self, spacing=spacing)
        self._add(widgets)

    def fill(self, widgets: Iterable[QWidget]) -> None:
        for row in self.rows:
            row.hide()
            row.deleteLater()
        self._add(widgets)
        self.setVisible(bool(self.rows))

    def _add(self, widgets: Iterable[QWidget]) -> None:
        self.rows = list(widgets)
        for row in self.rows:
            self._layout.addWidget(row)


class LinkRow(QAbstractButton):
    """Text that wraps and can be clicked, and the answer that a click would lead to."""

    def __init__(
        self, text: str, tip: str, act: Callable[[], object], outcome: CasePath | None = None
    ) -> None:
        super().__init__()
        self.label = plain_label(shortened(text))
        self.label.setForegroundRole(QPalette.ColorRole.Link)
        self.outcome = outcome
        layout = hbox((self.label, 1), on=self, margins=(4, 2, 4, 2))
        name = self.label.text()
        if outcome:
            shown = outcome_text(outcome, LONGEST_OUTCOME)
            layout.addWidget(plain_label(shown, bold=True, wrap=False))
            layout.addSpacing(14 if outcome.tree.target.choices else 0)
            name = f"{name}: {outcome_text(outcome)}"
        describe(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: act())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.scheme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent) if self.hasFocus() else Qt.PenStyle.NoPen)
            if self.underMouse():
                painter.setBrush(theme.mixed(colours.window, colours.accent, 0.12))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            if self.outcome and self.outcome.tree.target.choices:
                painter.setPen(Qt.PenStyle.NoPen)
                answer, orange_class = (
                    self.outcome.predicted_class,
                    self.outcome.tree.target.orange_class,
                )
                painter.setBrush(theme.class_colour(answer, orange_class))
                painter.drawRoundedRect(
                    QRectF(self.width() - 13, self.height() / 2 - 4.5, 9, 9), 2, 2
                )


class ProbabilityBars(QWidget):
    """The likeliest classes, each with its name, a bar in its colour and its probability."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[int, str, float]] = []  # class code, name, probability
        self._orange_class: int | None = None
        describe(self, "Probabilities", "How likely each class is for this case.")

    def show_probabilities(
        self, probabilities: dict[str, float], orange_class: int | None = None
    ) -> None:
        self._orange_class = orange_class
        bars = [(code, name, chance) for code, (name, chance) in enumerate(probabilities.items())]
        if len(bars) > MOST_BARS - 1:
            bars = sorted((bar for bar in bars if bar[2] > 0), key=lambda bar: -bar[2])
        if len(bars) > MOST_BARS:
            rest = bars[MOST_BARS - 1 :]
            bars[MOST_BARS - 1 :] = [(-1, f"{len(rest):,} others", sum(bar[2] for bar in rest))]
        self.bars = bars
        self.setAccessibleDescription(", ".join(f"{n} {rate_text(p)}" for _, n, p in bars))
        self.setFixedHeight(len(bars) * self.fontMetrics().height())
        self.setVisible(bool(bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = theme.scheme(), self.fontMetrics()
        line, figures = metrics.height(), metrics.horizontalAdvance(" >99% ")
        widest = max((metrics.horizontalAdvance(name) for _, name, _ in self.bars), default=0)
        names = min(widest + 2, int(self.width() * 0.45))
        length = self.width() - names - figures - 12
        middle = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for position, (code, name, chance) in enumerate(self.bars):
                top = position * line
                painter.setPen(QColor(colours.text))
                label = metrics.elidedText(name, Qt.TextElideMode.ElideRight, names)
                painter.drawText(QRectF(0, top, names, line), middle, label)
                right = middle | Qt.AlignmentFlag.AlignRight
                painter.drawText(QRectF(0, top, self.width(), line), right, rate_text(chance))
                painter.setPen(Qt.PenStyle.NoPen)
                colour = (
                    theme.class_colour(code, self._orange_class)
                    if code >= 0
                    else QColor(colours.edge)
                )
                for brush, share in ((QColor(colours.line), 1.0), (colour, chance)):
                    painter.setBrush(brush)
                    bar = QRectF(names + 8, top + line / 2 - 4, length * share, 8)
                    painter.drawRoundedRect(bar, 2, 2)
