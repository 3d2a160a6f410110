"""Each row's number and prediction, which stay in sight however far the table is scrolled."""

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QHeaderView, QToolTip, QWidget

from dtree_gui.table.cell_painting import PAD, RIGHT, SMALL, draw_heading_ground, draw_text
from dtree_gui.table.model import RowsModel
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe, tooltip
from dtree_gui.widgets.tables import Role
from engine.evaluate.row_answers import RowAnswers
from engine.evaluate.tested_answers import AnswersWhenUnseen

TITLE, HELD_OUT, WRONG = "Prediction", "held out", "✗"
SWATCH = 13
OWN_TIP = (
    "What the tree answers for each row. It was grown on these rows, so it does better here than "
    "on new ones; the foot of the window says how well it does on those."
)
TESTED_TIP = (
    "The answer that each row got in the test, from a tree that had not seen it. The tree on show "
    "may answer otherwise; Show all returns to its answers."
)


class RowHeader(QHeaderView):
    picked = Signal(int, Qt.KeyboardModifier)

    def __init__(self, model: RowsModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, parent)
        self._model = model
        self.number_width = 0
        self._label_width = self._detail_width = self._tag_width = 0
        self.setAccessibleName("Rows and their predictions")
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)
        self.setDefaultSectionSize(self.fontMetrics().height() + 5)

    def sizeHint(self) -> QSize:
        answer = self._label_width and SWATCH + self._label_width + self._detail_width + 2 * PAD
        return QSize(self.number_width + answer + self._tag_width, 0)

    def measure(self) -> None:
        """While the next tree grows the widths stay, so that the cells don't jump."""
        width, table = self.fontMetrics().horizontalAdvance, self._model.table
        self.number_width = width("0" * max(2, len(str(table.row_count if table else 0)))) + 2 * PAD
        if answers := self._model.answers:
            tree = answers.study.tree
            labels = tree.target.choices or [
                tree.target.level_text(answer) for answer in answers.answers[:100]
            ]
            label = min(max(width(text[:40]) for text in labels[:100]), width("x" * 16)) + 2
            self._detail_width = (
                width("100%") if tree.target.choices else label + width("−")
            ) + PAD
            self._detail_width += width(WRONG) + PAD if tree.target.choices else 0
            self._label_width = max(label, width(f"{TITLE} ↑") - self._detail_width)
            tag = QFontMetrics(theme.scaled_font(SMALL)).horizontalAdvance(HELD_OUT) + PAD + 2
            self._tag_width = tag if len(answers.study.fit.holdout_rows) else 0
        elif self._model.document.tree is None:
            self._label_width = self._tag_width = 0
        self.geometriesChanged.emit()
        self.viewport().update()

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        model, colours = self._model, theme.scheme()
        row = int(model.rows[place])
        painter.save()
        draw_heading_ground(painter, rect, 0.14 * (place == self.currentIndex().row()))
        font = theme.scaled_font()
        font.setStrikeOut(model.is_excluded(row))
        painter.setFont(font)
        number = QRect(0, rect.top(), self.number_width - PAD, rect.height())
        draw_text(painter, number, str(row + 1), colours.muted, RIGHT)
        if model.answers:
            box = rect.adjusted(self.number_width, 0, -1, -1)
            self._paint_answer(painter, box, model.answers, row)
        painter.restore()

    def _paint_answer(self, painter: QPainter, box: QRect, answers: RowAnswers, row: int) -> None:
        colours, is_class = theme.scheme(), bool(answers.study.tree.target.choices)
        if answers.is_wrong[row]:
            painter.fillRect(box, theme.mixed(colours.window, colours.error, 0.13))
        rest = box.adjusted(PAD, 0, -PAD - self._tag_width, 1)
        if is_class:
            swatch = QRect(rest.left(), rest.center().y() - 4, 9, 9)
            colour = theme.class_colour(
                int(answers.answers[row]), answers.study.tree.target.orange_class
            )
            painter.fillRect(swatch, colour)
        label = QRect(rest.left() + SWATCH, rest.top(), self._label_width, rest.height())
        if is_class:
            draw_text(painter, label, answers.label(row), colours.text)
            if answers.is_wrong[row]:
                draw_text(painter, rest, WRONG, colours.error, RIGHT)
            rest.adjust(0, 0, -self.fontMetrics().horizontalAdvance(WRONG) - PAD, 0)
        else:
            draw_text(
                painter, label.adjusted(-SWATCH, 0, 0, 0), answers.label(row), colours.text, RIGHT
            )
        draw_text(painter, rest, answers.detail(row), colours.muted, RIGHT)
        if answers.is_held_out[row]:
            painter.setFont(theme.scaled_font(SMALL))
            draw_text(painter, box.adjusted(0, 0, -PAD, 1), HELD_OUT, colours.muted, RIGHT)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := self.logicalIndexAt(event.pos())) >= 0:
            text = self._model.headerData(place, self.orientation(), Role.AccessibleDescriptionRole)
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    # Qt's own selecting of rows lists every selected one, which takes seconds among a million.
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pick(event, event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.modifiers():
            self._pick(event, Qt.KeyboardModifier.ShiftModifier)

    def _pick(self, event: QMouseEvent, modifiers: Qt.KeyboardModifier) -> None:
        place = self.logicalIndexAt(event.position().toPoint())
        if place >= 0 and event.buttons() & Qt.MouseButton.LeftButton:
            self.picked.emit(place, modifiers)


class PredictionHeading(QAbstractButton):
    """Stands in the table's corner, above the predictions."""

    def __init__(self, model: RowsModel, rows: RowHeader, parent: QWidget) -> None:
        super().__init__(parent)
        self._model, self._rows = model, rows
        self.sort_mark = ""
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.follow_answers()

    def follow_answers(self) -> None:
        answers = self._model.answers
        is_tested = isinstance(answers, AnswersWhenUnseen)
        if is_tested:
            self.subtitle = "when unseen"
        elif answers:
            target = answers.study.tree.target
            of_a_number = f"as a {target.level_name}" if target.totals_are_sums else "and error"
            self.subtitle = f"and {target.certainty_name}" if target.choices else of_a_number
        else:
            self.subtitle = "…"
        tip = TESTED_TIP if is_tested else OWN_TIP
        describe(self, "Sort by prediction", f"{tip}\n\nClick to sort.")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, answers = theme.scheme(), self._model.answers
        with QPainter(self) as painter:
            draw_heading_ground(painter, self.rect())
            if self.width() <= self._rows.number_width:
                return
            left, height = self._rows.number_width + PAD, self.fontMetrics().height() + 1
            line = QRect(left, 1, self.width() - left - PAD, height)
            painter.setFont(theme.scaled_font(bold=True))
            draw_text(painter, line, TITLE, colours.text if answers else colours.muted)
            painter.setPen(QColor(colours.accent))
            painter.drawText(line, RIGHT, self.sort_mark)
            painter.setFont(theme.scaled_font(SMALL))
            line = QRect(left, height, line.width() + PAD, painter.fontMetrics().height())
            draw_text(painter, line, self.subtitle, colours.muted)
