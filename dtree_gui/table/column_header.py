"""The heading of each column: its name, kind, role and distribution."""

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QToolTip, QWidget

from dtree_gui.table import role_actions
from dtree_gui.table.cell_painting import LEFT, PAD, RIGHT, SMALL, draw_heading_ground, draw_text
from dtree_gui.table.model import RowsModel
from dtree_gui.table.summaries import Summaries
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import tooltip
from engine.browse.row_order import Sorting
from engine.data.column import Column
from engine.data.field import Kind
from engine.data.summary import ColumnSummary
from engine.learning.spec import Role

USE = "Use"
HINT = "Click the name to sort, or the kind to change it.\nCtrl or Shift selects several columns."


def sort_mark(sorting: Sorting | None, name: str | None) -> str:
    if sorting is None or sorting.column != name:
        return ""
    return "↓" if sorting.descending else "↑"


class ColumnHeader(QHeaderView):
    """Painted here, also because Qt's own painting visits every selected row."""

    sort_wanted = Signal(int)
    menu_wanted = Signal(int, QPoint)
    picked = Signal(int, Qt.KeyboardModifier)

    def __init__(self, model: RowsModel, summaries: Summaries, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model, self._summaries = model, summaries
        self.sorting: Sorting | None = None
        self.selected: set[int] = set()
        self._pressed = -1
        self.setAccessibleName("Columns")
        self.setResizeContentsPrecision(0)
        summaries.arrived.connect(self.viewport().update)

    def sizeHint(self) -> QSize:
        small = QFontMetrics(theme.scaled_font(SMALL)).height()
        return QSize(0, self.fontMetrics().height() + 2 * small + 4)

    def sectionSizeFromContents(self, section: int) -> QSize:
        column, small = self._model.columns[section], QFontMetrics(theme.scaled_font(SMALL))
        title = self._model.document.title_of(column.name)
        name = QFontMetrics(theme.scaled_font(bold=True)).horizontalAdvance(f"{title[:60]} ↑")
        below = self._kind_text(column)
        role = self._model.document.role_of(column.name)
        if role not in (Role.FEATURE, Role.TARGET):
            below = role_actions.ROLE_TEXTS.get(role, "Set aside: row numbers")
        return QSize(max(name, small.horizontalAdvance(below)) + 2 * PAD + 2, 0)

    def parts(self, section: int) -> tuple[QRect, QRect, QRect]:
        """The lines of the name, the kind and the distribution."""
        left, width = self.sectionViewportPosition(section) + PAD, self.sectionSize(section)
        first = self.fontMetrics().height() + 1
        other = (self.height() - first - 2) // 2
        return (
            QRect(left, 1, width - 2 * PAD, first),
            QRect(left, first, width - 2 * PAD, other),
            QRect(left, first + other, width - 2 * PAD, other),
        )

    def use_button(self, section: int) -> QRect:
        """Empty unless the column is set aside."""
        column = self._model.columns[section]
        if self._model.document.role_of(column.name) != Role.UNUSED or column.is_question:
            return QRect()
        line = self.parts(section)[1]
        width = QFontMetrics(theme.scaled_font(SMALL)).horizontalAdvance(USE) + 12
        return line.adjusted(line.width() - width, 0, 0, 0)

    def _kind_text(self, column: Column) -> str:
        is_target = self._model.document.role_of(column.name) == Role.TARGET
        kind = "classes" if self._as_classes(column) else role_actions.kind_text(column)
        return f"{'target · ' if is_target else ''}{kind} ▾"

    def _as_classes(self, column: Column) -> Column | None:
        """A target of a few whole numbers, such as 0 and 1, as the tree sees it."""
        table = self._model.table
        return table.classes_of(column) if table and column.name == table.target else None

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        column, colours = self._model.columns[section], theme.scheme()
        role = self._model.document.role_of(column.name)
        name, kind, last = self.parts(section)
        painter.save()
        painter.setClipRect(rect)
        tint = 0.26 if section in self.selected else 0.1 if role == Role.TARGET else 0
        draw_heading_ground(painter, rect, tint)
        painter.setFont(theme.scaled_font(bold=role != Role.UNUSED))
        if mark := sort_mark(self.sorting, column.name):
            draw_text(painter, name, mark, colours.accent, RIGHT)
            name.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(mark) - 2, 0)
        ink = colours.muted if role == Role.UNUSED else colours.text
        draw_text(painter, name, self._model.title_of(section), ink)
        painter.setFont(theme.scaled_font(SMALL))
        if button := self.use_button(section):
            self._paint_use(painter, button)
            kind.setRight(button.left() - 2)
        ink = colours.accent if role == Role.TARGET else colours.muted
        draw_text(painter, kind, self._kind_text(column), ink, LEFT)
        if role not in (Role.FEATURE, Role.TARGET):
            ink = colours.muted if role is Role.UNUSED else colours.accent
            draw_text(painter, last, role_actions.role_text(self._model.document, column), ink)
        elif summary := self._summaries.of(shown := self._as_classes(column) or column):
            self._paint_bars(painter, QRectF(last.adjusted(0, 2, 0, -2)), shown, summary)
        painter.restore()

    def _paint_use(self, painter: QPainter, button: QRect) -> None:
        colours = theme.scheme()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.accent))
        painter.setBrush(QColor(colours.card))
        painter.drawRoundedRect(QRectF(button).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        painter.drawText(button, Qt.AlignmentFlag.AlignCenter, USE)

    def _paint_bars(
        self, painter: QPainter, box: QRectF, column: Column, summary: ColumnSummary
    ) -> None:
        """A histogram for numbers and dates; one bar, divided among them, for categories."""
        grey, left = QColor(theme.scheme().edge), box.left()
        if column.field.kind is Kind.CATEGORY:
            is_target = self._model.document.role_of(column.name) == Role.TARGET
            orange = tree.target.orange_class if (tree := self._model.document.tree) else None
            for bar in summary.bars:
                width = box.width() * bar.count / summary.rows
                colour = theme.class_colour(bar.code or 0, orange) if is_target else grey
                part = QRectF(left, box.bottom() - 6, max(width - 1.5, 0.5), 6)
                painter.fillRect(part, colour)
                left += width
            rest = QRectF(left, box.bottom() - 2, box.width() * summary.others / summary.rows, 2)
            painter.fillRect(rest, grey)
        elif summary.bars:
            step = min(box.width() / len(summary.bars), 12)
            tallest = max(bar.count for bar in summary.bars)
            for place, bar in enumerate(summary.bars):
                height = max(box.height() * bar.count / tallest, min(bar.count, 1))
                part = QRectF(left + int(step) * place, box.bottom(), int(step) - 1, -height)
                painter.fillRect(part.normalized(), grey)

    def tip(self, section: int) -> str:
        column = self._model.columns[section]
        role = role_actions.role_text(self._model.document, column)
        lines = [column.name, f"{role_actions.kind_text(column).capitalize()}. {role}."]
        lines += [f"= {column.field.formula.text[:300]}"] if column.field.formula else []
        if summary := self._summaries.of(column):
            lines.append(f"All rows: {summary.text}")
            lines += [f"    {bar.label[:60]}: {bar.count:,}" for bar in summary.bars]
            lines += [f"    all others: {summary.others:,}"] if summary.others else []
        return "\n".join([*lines, *(notice.text for notice in column.notices), "", HINT])

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (section := self.logicalIndexAt(event.pos())) >= 0:
            QToolTip.showText(event.globalPos(), tooltip(self.tip(section)), self)
            return True
        return super().viewportEvent(event)

    def _section_under(self, point: QPoint) -> int:
        """-1 on a border, which belongs to resizing."""
        sides = {self.logicalIndexAt(max(point.x() + step, 0)) for step in (-4, 4)}
        return sides.pop() if len(sides) == 1 else -1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = self._section_under(event.position().toPoint()) if is_left else -1
        if self._pressed < 0:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._section_under(event.position().toPoint()) < 0:
            super().mouseDoubleClickEvent(event)
        else:
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point, section, self._pressed = event.position().toPoint(), self._pressed, -1
        if section < 0 or section != self.logicalIndexAt(point):
            super().mouseReleaseEvent(event)
        elif event.modifiers():
            self.picked.emit(section, event.modifiers())
        elif self.use_button(section).contains(point):
            role_actions.set_use(self._model.document, [self._model.columns[section]], True)
        elif self.parts(section)[1].top() <= point.y() <= self.parts(section)[1].bottom():
            self.menu_wanted.emit(section, self.under(section))
        else:
            self.sort_wanted.emit(section)

    def under(self, section: int) -> QPoint:
        left = max(self.sectionViewportPosition(section), 0)
        return self.viewport().mapToGlobal(QPoint(left, self.height()))
