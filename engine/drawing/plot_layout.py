"""A chart as shapes at their places."""

import math
from collections.abc import Iterator

import numpy as np

from engine.drawing.palette import CLASS_COLOURS, Scheme, mixed
from engine.drawing.shapes import (
    DASHED,
    DOTTED,
    SOLID,
    Anchor,
    Dots,
    Group,
    Line,
    Point,
    Rect,
    Shape,
    Stroke,
    Text,
)
from engine.drawing.typefaces import Typeface
from engine.kernels.arrays import Floats
from engine.results.plot import Axis, Bars, Ink, Plot, Series

MOST_POINTS = 3_000
ROUNDING = 1e-9
MOST_TICKS = 9
RING_RADIUS = 4
KEY_WIDTH = 18  # of the sample that stands before a name in the legend
X_TICK_ROOM = 55
OVERHANG = 6  # how far a series may reach out of the axes, so that a dot on one stays whole
LINE_WIDTHS = {"line": 2, "dashed": 1.4, "dots": 5, "ring": 2, "bars": 7}


def colour_of(series: Series | Bars, scheme: Scheme) -> str:
    if isinstance(series.colour, str):
        return series.colour
    return {
        Ink.ROWS: CLASS_COLOURS[0],
        Ink.ACCENT: scheme.accent,
        Ink.EDGE: scheme.edge,
        Ink.MUTED: scheme.muted,
        Ink.TEXT: scheme.text,
    }[series.colour]


class PlotLayout:
    """Of a plot that has series."""

    def __init__(
        self, plot: Plot, width: float, height: float, face: Typeface, scheme: Scheme
    ) -> None:
        self._plot, self._face, self._scheme = plot, face, scheme
        self._width, self._height = width, height
        bars = [series.y for series in plot.series if series.style == "bars"]
        stacks = [np.append(np.sum(bars, axis=0), 0)] if bars else []
        self._x_range = _range(plot.x, [series.x for series in plot.series])
        self._y_range = _range(plot.y, stacks + [series.y for series in plot.series])

        legend, legend_height = self._legend()
        top = legend_height + 0.7 * face.line
        self._bottom = height - face.line * (2.2 if plot.x.title else 1.2)
        level_count = max(2, int((self._bottom - top) / (2.5 * face.line)))
        levels = _ticks(plot.y, *self._y_range, level_count)
        left = 6 + max(map(face.width, [plot.y.room, *map(plot.y.show, levels)]))
        area = self._area = Rect(left, top, width - left - 8, self._bottom - top, scheme.ground)

        grown = 2 * OVERHANG
        clip = left - OVERHANG, top - OVERHANG, area.width + grown, area.height + grown
        contents = Group([*self._series(), *self._markers()], clip=clip)
        self.shapes: list[Shape] = [*legend, area, *self._y_axis(levels), *self._x_axis(), contents]

    def x_at(self, place: float) -> float | None:
        """The value at this distance from the left edge."""
        if self._area.width <= 0:
            return None
        low, high = self._x_range
        share = min(max((place - self._area.left) / self._area.width, 0), 1)
        value = low + share * (high - low)
        return 10**value if self._plot.x.logarithmic else value

    def _across(self, values: Floats) -> Floats:
        low, high = self._x_range
        shares = (self._plot.x.scaled(values) - low) / (high - low)
        return self._area.left + shares * self._area.width

    def _down(self, values: Floats) -> Floats:
        low, high = self._y_range
        shares = (self._plot.y.scaled(values) - low) / (high - low)
        return self._bottom - shares * self._area.height

    def _legend(self) -> tuple[list[Shape], float]:
        """The y axis's title, then the series' names; and the height that they take."""
        face, shapes = self._face, list[Shape]()
        named = [(series.name, series) for series in self._plot.series if series.name]
        x = y = 0.0
        for name, series in [(self._plot.y.title, None), *named]:
            text, indent = face.shortened(name, self._width - 20), KEY_WIDTH if series else 0
            width = indent + face.width(text)
            if x and x + width > self._width:
                if y + face.line > self._height / 4:
                    break
                x, y = 0, y + face.line
            if series:
                shapes += self._key(series, x, y + face.line / 2)
            shapes.append(Text(x + indent, y + face.baseline, text, face, self._scheme.muted))
            x += width + (10 if text else 0)
        return shapes, y + face.line if x else 0

    def _key(self, series: Series, x: float, y: float) -> list[Shape]:
        is_point = series.style in ("ring", "dots")
        points = [(x + 8, y)] if is_point else [(x + 1, y), (x + 14, y)]
        return self._traced(series, points, opacity=1.0)

    def _traced(self, series: Series, points: list[Point], opacity: float) -> list[Shape]:
        """A line through the points, or a dot or a ring at each."""
        dashes = DASHED if series.style == "dashed" else SOLID
        stroke = Stroke(colour_of(series, self._scheme), LINE_WIDTHS[series.style], dashes, opacity)
        if series.style == "ring":
            radius, side = RING_RADIUS, 2 * RING_RADIUS
            return [
                Rect(x - radius, y - radius, side, side, None, radius, stroke) for x, y in points
            ]
        return [Dots(points, stroke) if series.style == "dots" else Line(points, stroke)]

    def _y_axis(self, levels: list[float]) -> Iterator[Shape]:
        area, scheme, face = self._area, self._scheme, self._face
        for level, y in zip(levels, self._down(np.array(levels)).tolist(), strict=True):
            yield Rect(area.left, round(y), area.width, 1, mixed(scheme.ground, scheme.line, 0.6))
            baseline = y - face.line / 2 + face.baseline
            yield Text(
                area.left - 5, baseline, self._plot.y.show(level), face, scheme.muted, Anchor.END
            )

    def _x_axis(self) -> Iterator[Shape]:
        axis, area, scheme, face = self._plot.x, self._area, self._scheme, self._face
        yield Rect(area.left, round(self._bottom), area.width, 1, scheme.edge)
        values = _ticks(axis, *self._x_range, max(2, int(area.width / X_TICK_ROOM)))
        free_from = -1.0
        for value, x in zip(values, self._across(np.array(values)).tolist(), strict=True):
            width = face.width(text := axis.show(value))
            start = min(max(x - width / 2, 0), self._width - width)
            if start > free_from:
                yield Rect(round(x), self._bottom, 1, 3, scheme.edge)
                baseline = self._bottom + 3 + face.baseline
                yield Text(start + width / 2, baseline, text, face, scheme.muted, Anchor.MIDDLE)
                free_from = start + width + 6
        title, baseline = face.shortened(axis.title, area.width), face.baseline - face.line
        middle = area.left + area.width / 2
        yield Text(middle, self._height + baseline, title, face, scheme.muted, Anchor.MIDDLE)

    def _series(self) -> Iterator[Shape]:
        stacked: Floats | float = 0.0
        for series in self._plot.series:
            colour = colour_of(series, self._scheme)
            if series.style == "bars":
                yield from self._bars(series, stacked + np.zeros(len(series.y)), colour)
                stacked = stacked + series.y
                continue
            count = len(series.x)
            chosen = np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int)
            x, y = self._across(series.x[chosen]), self._down(series.y[chosen])
            points = list(zip(x.tolist(), y.tolist(), strict=True))
            yield from self._traced(series, points, series.opacity)

    def _bars(self, series: Series, floors: Floats, colour: str) -> Iterator[Rect]:
        edges, tops = self._across(series.x), self._down(floors + series.y)
        for left, right, top, floor in zip(
            edges, edges[1:], tops, self._down(floors), strict=False
        ):
            yield Rect(left, top, max(right - left - 1, 1), floor - top, colour)

    def _markers(self) -> Iterator[Line]:
        if self._plot.marker is not None:
            for x in self._across(np.atleast_1d(self._plot.marker)).tolist():
                ends = [(x, self._area.top), (x, self._bottom)]
                yield Line(ends, Stroke(self._scheme.text, dashes=DOTTED))


def _range(axis: Axis, values: list[Floats]) -> tuple[float, float]:
    scaled = axis.scaled(np.array(axis.limits) if axis.limits else np.concatenate(values))
    low, high = float(scaled.min()), float(scaled.max())
    return (low, high) if high > low else (low, low + max(1.0, abs(low)))


def _ticks(axis: Axis, low: float, high: float, count: int) -> list[float]:
    """About `count` round values between two scaled ones."""
    if axis.logarithmic:
        firsts = (1, 2, 5) if (high - low) * 3 <= count + 1 else (1,)
        powers = range(math.floor(low), math.ceil(high) + 1, 1 + int((high - low) / (count + 1)))
        rounds = [first * 10.0**power for power in powers for first in firsts]
        return [value for value in rounds if low - ROUNDING <= math.log10(value) <= high + ROUNDING]
    rough = (high - low) / count
    unit = 10.0 ** math.floor(math.log10(rough))
    step = unit * next(factor for factor in (1, 2, 5, 10) if factor * unit >= rough * 0.8)
    steps = range(math.ceil(low / step - ROUNDING), math.floor(high / step + ROUNDING) + 1)
    if len(steps) < 2 and count < MOST_TICKS:  # one value gives no scale
        return _ticks(axis, low, high, count + 1)
    return [n * step for n in steps]
