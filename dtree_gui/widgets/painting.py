"""Painting the engine's shapes with Qt."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from engine.drawing.shapes import (
    Anchor,
    Curve,
    Dots,
    Group,
    Line,
    Rect,
    Shape,
    Stroke,
    Text,
)
from engine.drawing.typefaces import Typeface, one_line

SHARE_BEFORE_ANCHOR = {Anchor.START: 0.0, Anchor.MIDDLE: 0.5, Anchor.END: 1.0}
NO_PEN, NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush
_REMEMBERED = 2_048  # pens and colours; every frame asks for the same ones


class QtTypeface(Typeface):
    """What is painted must have been measured in one of these."""

    font: QFont


class FontFace(QtTypeface):
    """Any font of the window's."""

    def __init__(self, font: QFont) -> None:
        self.font, self._metrics = font, QFontMetricsF(font)
        super().__init__(round(self._metrics.height()))
        self.line, self.baseline = self.size, self._metrics.ascent()

    def _measure(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def shortened(self, text: str, width: float) -> str:
        return self._metrics.elidedText(one_line(text), Qt.TextElideMode.ElideRight, width)


def paint(painter: QPainter, shapes: Iterable[Shape]) -> None:
    """Text comes last, one font at a time, because changing the font is slow."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    texts = defaultdict(list)
    for shape in shapes:
        match shape:
            case Text():
                texts[shape.face].append(shape)
            case Rect():
                _paint_rect(painter, shape)
            case Curve():
                painter.strokePath(_path(shape), _pen(shape.stroke))
            case Line():
                painter.setPen(_pen(shape.stroke))
                painter.drawPolyline([QPointF(*point) for point in shape.points])
            case Dots():
                painter.setPen(_pen(shape.stroke, Qt.PenCapStyle.RoundCap))
                painter.drawPoints([QPointF(*point) for point in shape.points])
            case Group():
                _paint_group(painter, shape)
    for face, lines in texts.items():
        _write(painter, face, lines)


def _paint_group(painter: QPainter, group: Group) -> None:
    painter.save()
    try:
        painter.translate(group.left, group.top)
        painter.scale(group.scale, group.scale)
        if group.clip:
            painter.setClipRect(QRectF(*group.clip), Qt.ClipOperation.IntersectClip)
        paint(painter, group.shapes)
    finally:
        painter.restore()


def _paint_rect(painter: QPainter, rect: Rect) -> None:
    left, top, width, height, fill, radius, outline = rect
    box = QRectF(left, top, width, height)
    if fill and not (radius or outline):
        painter.fillRect(box, _colour(fill))
        return
    painter.setPen(_pen(outline))
    painter.setBrush(_colour(fill) if fill else NO_BRUSH)
    painter.drawRoundedRect(box, radius, radius)


def _path(curve: Curve) -> QPainterPath:
    first, second, third, last = curve.bezier
    path = QPainterPath(QPointF(*curve.start))
    path.lineTo(*first)
    path.cubicTo(*second, *third, *last)
    path.lineTo(*curve.end)
    return path


def _write(painter: QPainter, face: Typeface, texts: list[Text]) -> None:
    assert isinstance(face, QtTypeface)
    painter.setFont(face.font)
    ink = None
    for x, baseline, words, _, colour, anchor in texts:
        if colour != ink:
            painter.setPen(_colour(ink := colour))
        left = x - SHARE_BEFORE_ANCHOR[anchor] * face.width(words)
        painter.drawText(QPointF(left, baseline), words)


@lru_cache(_REMEMBERED)
def _colour(name: str) -> QColor:
    return QColor(name)


@lru_cache(_REMEMBERED)
def _pen(stroke: Stroke | None, cap: Qt.PenCapStyle = Qt.PenCapStyle.FlatCap) -> QPen:
    if stroke is None:
        return QPen(NO_PEN)
    colour = QColor(stroke.colour)
    colour.setAlphaF(stroke.opacity)
    pen = QPen(colour, stroke.width, Qt.PenStyle.SolidLine, cap, Qt.PenJoinStyle.RoundJoin)
    if stroke.dashes:
        pen.setDashPattern(stroke.dashes)
    return pen
