"""Named bars, in the window's colours."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from dtree_gui.widgets import theme
from dtree_gui.widgets.copyable_chart import CopyableChart
from dtree_gui.widgets.painting import FontFace, paint
from engine.drawing.bar_layout import bars_drawn, row_height
from engine.results.plot import Bars

COPY_WIDTH = 600


class BarChart(CopyableChart):
    picked = Signal(int)  # a bar's position

    def __init__(self) -> None:
        super().__init__()
        self.chart: Bars | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def draw(self, chart: Bars | None) -> None:
        self.chart = chart if chart and chart.bars else None
        self.setAccessibleName(chart.title if chart else "")
        self.setAccessibleDescription(chart.description if chart else "")
        self.setFixedHeight(round(self._row_height * len(chart.bars)) if chart else 0)
        self.update()

    @property
    def _row_height(self) -> float:
        return row_height(FontFace(self.font()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart and event.button() == Qt.MouseButton.LeftButton:
            row = int(event.position().y() / self._row_height)
            self.picked.emit(min(row, len(self.chart.bars) - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, self.width(), theme.scheme())

    def copy_size(self) -> QSize | None:
        return QSize(COPY_WIDTH, self.height()) if self.chart else None

    def paint_copy(self, painter: QPainter, size: QSize) -> None:
        self._paint(painter, size.width(), theme.LIGHT)

    def _paint(self, painter: QPainter, width: int, scheme: theme.Scheme) -> None:
        if self.chart:
            paint(painter, bars_drawn(self.chart, width, FontFace(painter.font()), scheme).shapes)
