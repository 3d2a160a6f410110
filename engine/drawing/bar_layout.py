"""Named bars as shapes at their places."""

from engine.drawing.palette import Scheme, mixed
from engine.drawing.plot_layout import colour_of
from engine.drawing.shapes import Anchor, Drawing, Rect, Shape, Text
from engine.drawing.typefaces import Typeface
from engine.results.plot import Bar, Bars

GAP, ROW_PADDING, BAR_INSET = 6.0, 4.0, 3.0
MOST_FOR_LABELS = 0.55  # of the width
FAINT = 0.35


def row_height(face: Typeface) -> float:
    return face.line + ROW_PADDING


def bar_colour(chart: Bars, bar: Bar, scheme: Scheme) -> str:
    return mixed(scheme.ground, colour_of(chart, scheme), FAINT if bar.is_faint else 1.0)


def bars_drawn(chart: Bars, width: float, face: Typeface, scheme: Scheme) -> Drawing:
    """Bars start at zero, so that their lengths compare."""
    bars, height = chart.bars, row_height(face)
    labels = min(max(face.width(bar.label) for bar in bars) + 1, MOST_FOR_LABELS * width)
    room = width - labels - max(face.width(bar.text) for bar in bars) - 2 * GAP
    low, high = min(0, *(bar.value for bar in bars)), max(0, *(bar.value for bar in bars))
    scale = max(room, 0) / (high - low or 1)
    zero = labels + GAP - low * scale
    shapes: list[Shape] = []
    for row, bar in enumerate(bars):
        top, length = row * height, bar.value * scale
        baseline, label = top + ROW_PADDING / 2 + face.baseline, face.shortened(bar.label, labels)
        box = min(zero, zero + length), top + BAR_INSET, max(abs(length), 1), height - 2 * BAR_INSET
        shapes += [
            Text(labels, baseline, label, face, scheme.soft, Anchor.END),
            Rect(*box, bar_colour(chart, bar, scheme)),
            Text(max(zero, zero + length) + GAP, baseline, bar.text, face, scheme.text),
        ]
    return Drawing(width, height * len(bars), shapes, f"{chart.title}: {chart.description}")
