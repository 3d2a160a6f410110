"""A small chart of lines, dots and bars, drawn in the window's colours."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe
from dtree_gui.widgets.copyable_chart import CopyableChart
from dtree_gui.widgets.painting import FontFace, paint
from dtree_gui.widgets.tables import Align
from engine.drawing.plot_layout import PlotLayout
from engine.results.plot import Plot

COPY_SIZE = QSize(600, 320)


class Chart(CopyableChart):
    picked = Signal(float)  # the x under a click or a drag

    def __init__(self, name: str, tip: str, height: int = 150) -> None:
        super().__init__()
        describe(self, name, tip)
        self.plot = Plot()
        self._drawn: PlotLayout | None = None
        self.setMinimumHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    def draw(self, plot: Plot) -> None:
        self.plot = plot
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = self._drawn.x_at(event.position().x()) if self._drawn and self.plot.series else None
        if x is not None and not event.buttons() & Qt.MouseButton.RightButton:
            self.picked.emit(x)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.scaled_font(0.88))
            self._drawn = _paint_plot(painter, self.plot, self.size(), theme.scheme())

    def copy_size(self) -> QSize | None:
        return COPY_SIZE if self.plot.series else None

    def paint_copy(self, painter: QPainter, size: QSize) -> None:
        _paint_plot(painter, self.plot, size, theme.LIGHT)


def _paint_plot(
    painter: QPainter, plot: Plot, size: QSize, scheme: theme.Scheme
) -> PlotLayout | None:
    """It writes in the painter's font."""
    if not plot.series:
        painter.setPen(QColor(scheme.muted))
        flags = Align.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(QRectF(QPointF(), size), flags, plot.message)
        return None
    face = FontFace(painter.font())
    layout = PlotLayout(plot, size.width(), size.height(), face, scheme)
    paint(painter, layout.shapes)
    return layout
