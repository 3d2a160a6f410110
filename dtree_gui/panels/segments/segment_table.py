"""A table with a row per segment, which stays quick for any number of them."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QTableView

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import tooltip
from dtree_gui.widgets.tables import Align, FlatModel, Index, Role
from engine.drawing.colouring import Scale
from engine.drawing.palette import scale_colour
from engine.kernels.arrays import Longs
from engine.model.conditions import rule_of, rule_text
from engine.model.node import Node
from engine.results.grid import GridColumn, Medium
from engine.segments.columns import segments_grid
from engine.segments.listing import Segments

RULE, PAD, SWATCH = 1, 6, 9
MEASURED_ROWS, MOST_LINES, LEAST_RULE_WIDTH = 60, 5, 13  # the width is in heights of a line
WRAPPED = Align.AlignLeft | Qt.TextFlag.TextWordWrap
MOST_CATEGORIES = 8  # named in a rule

Lines = tuple[str, str]  # a figure, and a quieter line below it


def _heading(column: GridColumn) -> str:
    """Of up to two lines, like its cells."""
    if column.subline and column.subline.title:
        return f"{column.title}\n{column.subline.title}"
    return column.title.replace(" ", "\n", 1)


def _alignment(column: GridColumn) -> Qt.AlignmentFlag:
    return Align.AlignHCenter if column.kind.is_figure else Align.AlignLeft


def _shift(column: GridColumn, place: int) -> int:
    return 0 if column.shifts is None else int(column.shifts[place])


def _figure_lines(column: GridColumn, place: int) -> Lines:
    if not (text := column.marked_text(place)):
        return "", ""
    below = column.subline.text(place) if column.subline else ""
    return text, below


def _rule_lines(node: Node) -> Lines:
    pencil = "✎" if node.id in node.tree.policy.notes else ""
    return " ".join(filter(None, [node.name, pencil])), rule_text(rule_of(node), MOST_CATEGORIES)


def _sorting_values(column: GridColumn, count: int) -> NDArray[Any]:
    if column.ranks is not None:
        return column.ranks
    if column.numbers is not None:
        return column.numbers.astype(float)
    values = [column.value(place) for place in range(count)]
    if column.kind.is_figure:
        return np.array(values, float)
    return np.unique([value or "" for value in values], return_inverse=True)[1]


def _unbroken(rule: str) -> str:
    """So that no "up to 14", "2 to 14" or "2 or more" is parted."""
    between = r"(?:up to|over|\d to) (?=[-\d])|\d or (?:more|less)"
    return re.sub(between, lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), rule)


class SegmentModel(FlatModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.segments: Segments | None = None
        self.columns: list[GridColumn] = []
        self.places: Longs = np.empty(0, np.int64)  # of the segments, from the top

    def show(self, segments: Segments | None, columns: list[GridColumn], places: Longs) -> None:
        self.beginResetModel()
        self.segments, self.columns, self.places = segments, columns, places
        self.lines: Callable[[int, int], Lines] = lru_cache(4_000)(self._lines)
        self.endResetModel()

    def _lines(self, row: int, column: int) -> Lines:
        place = int(self.places[row])
        if column == RULE and self.segments:
            return _rule_lines(self.segments.node(place))
        return _figure_lines(self.columns[column], place)

    def shape(self) -> tuple[int, int]:
        return len(self.places), len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        column = self.columns[section]
        if role == Role.TextAlignmentRole:
            return Align.AlignTop | _alignment(column)
        texts = {Role.DisplayRole: _heading(column), Role.ToolTipRole: tooltip(column.tip)}
        return texts.get(Role(role))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or not self.segments:
            return None
        text = "\n".join(filter(None, self.lines(index.row(), index.column())))
        if role == Role.DisplayRole:
            return text
        if index.column() != RULE:
            return tooltip(self.columns[index.column()].tip)
        node = self.segments.node(self.places[index.row()])
        return tooltip(f"{text}\n\n{node.tree.policy.notes.get(node.id, '')}".strip())


class _CellPainter(QStyledItemDelegate):
    def __init__(self, model: SegmentModel) -> None:
        super().__init__(model)
        self._model = model
        self.scale: Scale | None = None

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        model, colours = self._model, theme.scheme()
        if not (model.segments and self.scale):
            return
        column, place = model.columns[index.column()], int(model.places[index.row()])
        (main, below), node = model.lines(index.row(), index.column()), model.segments.node(place)
        cell, ground = option.rect, QColor(colours.ground)
        if option.state & QStyle.StateFlag.State_Selected:
            ground = theme.mixed(ground, colours.accent, 0.18)
        painter.save()
        painter.setClipRect(cell)
        painter.fillRect(cell, ground)
        painter.fillRect(
            cell.left(), cell.bottom(), cell.width(), 1, theme.mixed(ground, colours.line, 0.6)
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        box, ink = (
            cell.adjusted(PAD, 2, -PAD, -3),
            QColor(colours.text if node.rows else colours.muted),
        )
        is_marked, is_on_scale = bool(_shift(column, place)), column.is_on_scale
        if index.column() == RULE:
            self._rule(painter, box, main, below, ink)
            painter.restore()
            return
        if is_on_scale and main:
            position = self.scale.places(np.array([column.value(place)]))[0]
            self._pill(painter, box, QColor(scale_colour(position, self.scale.colours)))
        elif is_marked:  # not red: only the user knows whether a shift is for the worse
            self._pill(painter, box, QColor(colours.muted))
        elif column.key == "answer":
            swatch = QRect(box.left(), box.center().y() - SWATCH // 2 + 1, SWATCH, SWATCH)
            painter.fillRect(
                swatch, theme.class_colour(node.predicted_class, node.tree.target.orange_class)
            )
            box.setLeft(box.left() + SWATCH + 4)
        align, stands_out = _alignment(column), is_on_scale or is_marked
        line = option.fontMetrics.height()
        top = box.center().y() + 2 - (line if below else line // 2 + 1)
        soft = theme.mixed(colours.muted, colours.text, 0.5 if stands_out else 0)
        for text, font, colour in (
            (main, theme.scaled_font(bold=stands_out), ink),
            (below, theme.scaled_font(0.88), soft),
        ):
            painter.setFont(font)
            painter.setPen(colour)
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(QRect(box.left(), top, box.width(), line), align, text)
            top += line - 1
        painter.restore()

    def _pill(self, painter: QPainter, box: QRect, colour: QColor) -> None:
        painter.setPen(QPen(Qt.PenStyle.NoPen))
        painter.setBrush(theme.mixed(theme.scheme().ground, colour, 0.34))
        painter.drawRoundedRect(QRectF(box).adjusted(-3, 0, 3, 0), 4, 4)

    def _rule(self, painter: QPainter, box: QRect, name: str, rule: str, ink: QColor) -> None:
        painter.setFont(theme.scaled_font(0.94))
        rule = _unbroken(rule)
        line = painter.fontMetrics().height()
        room = box.height() // line - bool(name)
        while (height := painter.boundingRect(box, WRAPPED, rule).height()) > room * line + 2 > 2:
            rule = rule[: int(0.95 * len(rule)) - 1] + "…"
        top = box.top() + max(0, box.height() - height - line * bool(name)) // 2
        painter.setPen(QColor(theme.scheme().muted) if name else ink)
        painter.drawText(
            QRect(box.left(), top + line * bool(name), box.width(), height), WRAPPED, rule
        )
        painter.setFont(theme.scaled_font(bold=True))
        painter.setPen(ink)
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(QRect(box.left(), top - 1, box.width(), line + 2), Align.AlignLeft, name)


class SegmentTable(QTableView):
    chosen = Signal()  # by the user, and never by `choose`

    def __init__(self, name: str, medium: Medium) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._medium, self._is_quiet = medium, False
        self.rows = SegmentModel(self)
        self._painter = _CellPainter(self.rows)
        self._sorting: tuple[str, bool] | None = None  # a key, and whether it descends
        self.setModel(self.rows)
        self.setItemDelegate(self._painter)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(1)
        # Or it would ask every selected row whether a whole column is selected, at each repaint.
        header.setSelectionModel(QItemSelectionModel(self.rows, self))
        header.setFont(theme.scaled_font(0.94))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.sectionClicked.connect(self._sort_by)
        self.selectionModel().selectionChanged.connect(self._announce)

    def _announce(self) -> None:
        if not self._is_quiet:
            self.chosen.emit()

    @property
    def selected(self) -> Longs:
        """The places of the selected segments, from the top."""
        is_selected = np.zeros(len(self.rows.places), bool)
        for part in self.selectionModel().selection():  # type: ignore[attr-defined]
            is_selected[part.top() : part.bottom() + 1] = True
        return self.rows.places[is_selected]

    def choose(self, places: Longs) -> None:
        is_chosen, selection = np.isin(self.rows.places, places), QItemSelection()
        runs = np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).reshape(-1, 2)
        for first, stop in runs.tolist():
            selection.select(self.rows.index(first, 0), self.rows.index(stop - 1, 0))
        flag, self._is_quiet = QItemSelectionModel.SelectionFlag, True
        if len(runs):
            self.selectionModel().setCurrentIndex(
                self.rows.index(runs[-1, 1] - 1, 0), flag.NoUpdate
            )
        self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)
        self._is_quiet = False

    def show_segments(self, segments: Segments | None) -> None:
        if segments is None:
            self.rows.show(None, [], np.empty(0, np.int64))
            return
        columns, places = list(segments_grid(segments, self._medium).columns), segments.order
        for column in columns:
            if self._sorting and column.key == self._sorting[0]:
                places = segments.sorted_by(_sorting_values(column, len(places)), self._sorting[1])
        self._painter.scale, scrolled = Scale(segments.tree), self.verticalScrollBar().value()
        self.rows.show(segments, columns, places)
        self._fit()
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)

    def forget_sorting(self) -> None:
        self._sorting = None

    def _sort_by(self, section: int) -> None:
        column, selected = self.rows.columns[section], self.selected
        leading = next((each.key for each in self.rows.columns if each.is_on_scale), "")
        key, descends = self._sorting or (leading, True)
        largest_first = column.kind.is_figure and column.key != "segment"
        self._sorting = column.key, not descends if key == column.key else largest_first
        self.show_segments(self.rows.segments)
        self.choose(selected)
        self.scrollToTop()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """From the first rows and the last only: measuring each would stall a large tree."""
        model, metrics, header = self.rows, self.fontMetrics(), self.horizontalHeader()
        count, line = model.rowCount(), metrics.height()
        if not count:
            return
        rows = [*range(min(count, MEASURED_ROWS)), count - 1]
        widths = [0] * len(model.columns)
        for n, column in enumerate(model.columns):
            if n != RULE:
                texts = {text for row in rows for text in model.lines(row, n)}
                texts |= {*_heading(column).split("\n"), str(count)}
                extra = SWATCH + 4 if column.key == "answer" else 2 * column.is_on_scale
                widths[n] = (
                    min(max(map(metrics.horizontalAdvance, texts)) + extra, 7 * line) + 2 * PAD + 2
                )
        widths[RULE] = max(self.viewport().width() - sum(widths), LEAST_RULE_WIDTH * line)
        for n, width in enumerate(widths):
            header.resizeSection(n, width)
        small = QFontMetrics(theme.scaled_font(0.94))
        box, heights = QRect(0, 0, widths[RULE] - 2 * PAD, 0), []
        for name, rule in (model.lines(row, RULE) for row in rows[:-1]):
            lines = round(
                small.boundingRect(box, WRAPPED, _unbroken(rule)).height() / small.height()
            )
            heights.append(max(min(lines + bool(name), MOST_LINES) * small.height(), 2 * line) + 6)
        self.verticalHeader().setDefaultSectionSize(max(heights))
        for row, height in enumerate(heights):
            self.setRowHeight(row, height)
