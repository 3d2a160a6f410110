"""The report as a PDF of A4 pages. Lengths are in the canvas's units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPageSize, QPainter

from dtree_gui.canvas.lettering import Face
from dtree_gui.canvas.paper import pdf_bytes
from dtree_gui.widgets.painting import paint as paint_shapes
from engine.drawing.palette import CLASS_COLOURS, LIGHT
from engine.drawing.shapes import Group
from engine.exports.handouts.grids import CELL_PADDING, TextGrid, wrapped_row
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.report import Block, Exhibit, Prose
from engine.exports.handouts.report_page import (
    HEIGHT,
    TURNED_HEIGHT,
    TURNED_WIDTH,
    WIDTH,
    Figure,
    figure_of,
    fitted_blocks,
)
from engine.progress import Progress

POINTS_PER_UNIT, SIDE, TOP = 0.62, 72, 80
ROOM_ABOVE_A_FIGURE, FIGURE_SPACE = 110, 14  # the first is for its heading and lead
ROW_PADDING = 5
# Size, colour, and the space above.
PROSE = {
    "title": (26, LIGHT.text, 8),
    "heading": (19, LIGHT.text, 26),
    "warning": (14, LIGHT.text, 10),
    "lead": (14, LIGHT.muted, 6),
    "body": (14, LIGHT.text, 10),
    "note": (14, LIGHT.muted, 6),
}
BOXES = {"warning": (LIGHT.notice, CLASS_COLOURS[1])}


@dataclass(frozen=True)
class Strip:
    """What a page break never cuts."""

    height: float
    paint: Callable[[QPainter], None]
    space: float = 0  # above it, except at the top of a page
    keeps_next: bool = False
    heading: "Strip | None" = None  # repeated if this starts a page
    is_wide: bool = False  # it has a page on its side, with what is kept with it


def report_pdf(handout: Handout, progress: Progress) -> bytes:
    blocks = fitted_blocks(handout, progress, Face)
    pages = paged([strip for block in blocks for strip in _strips(block)])
    small, turned = Face(12), [page[-1][1].is_wide for page in pages]

    def paint(number: int, painter: QPainter) -> None:
        progress.check()
        painter.scale(POINTS_PER_UNIT, POINTS_PER_UNIT)
        painter.translate(SIDE, TOP)
        width, height = (TURNED_WIDTH, TURNED_HEIGHT) if turned[number] else (WIDTH, HEIGHT)
        count = f"Page {number + 1} of {len(pages)}"
        title = small.shortened(handout.title, 0.8 * WIDTH)
        _write(painter, [title], small, LIGHT.muted, 0, height + 30)
        _write(painter, [count], small, LIGHT.muted, width - small.width(count), height + 30)
        for top, strip in pages[number]:
            painter.save()
            painter.translate(0, top)
            strip.paint(painter)
            painter.restore()

    paper = QPageSize(QPageSize.PageSizeId.A4)
    return pdf_bytes(
        handout.title, [(paper, way, partial(paint, n)) for n, way in enumerate(turned)]
    )


def paged(strips: list[Strip]) -> list[list[tuple[float, Strip]]]:
    """Each page's strips, with their tops."""
    needs = [0.0] * (len(strips) + 1)  # with those that it keeps
    for n, strip in reversed(list(enumerate(strips))):
        needs[n] = (
            strip.space
            + (HEIGHT if strip.is_wide else strip.height)
            + needs[n + 1] * strip.keeps_next
        )
    pages: list[list[tuple[float, Strip]]] = []
    top, is_kept = np.inf, False
    for strip, need in zip(strips, needs, strict=False):
        if is_kept:
            need = strip.space + strip.height
        if top + need > HEIGHT:
            pages.append([(0, strip.heading)] if strip.heading else [])
            top = strip.heading.height if strip.heading else -strip.space
        pages[-1].append((top + strip.space, strip))
        top = np.inf if strip.is_wide else top + strip.space + strip.height
        is_kept = strip.keeps_next
    return pages


def _strips(block: Block) -> Iterator[Strip]:
    if isinstance(block, Prose):
        yield _prose(block)
    elif isinstance(block, TextGrid):
        yield from _table(block)
    elif isinstance(block, Exhibit):
        yield _exhibit(block)
    else:
        yield _figure(block)


def _write(
    painter: QPainter, lines: list[str], face: Face, colour: str, x: float, y: float
) -> None:
    painter.setFont(face.font)
    painter.setPen(QColor(colour))
    for number, line in enumerate(lines):
        painter.drawText(QPointF(x, y + number * _leading(face) + face.baseline + 1), line)


def _leading(face: Face) -> float:
    return face.line + 2


def _prose(prose: Prose) -> Strip:
    (size, colour, space), box = PROSE[prose.kind], BOXES.get(prose.kind)
    face, inset = Face(size, bold=prose.kind in ("title", "heading")), 12 * bool(box)
    lines = face.lines(
        face.shortened(prose.text, np.inf) if face.bold else prose.text, WIDTH - 3 * inset
    )
    height = len(lines) * _leading(face) + 2 * inset

    def paint(painter: QPainter) -> None:
        if box:
            painter.fillRect(QRectF(0, 0, WIDTH, height), QColor(box[0]))
            painter.fillRect(QRectF(0, 0, 4, height), QColor(box[1]))
        _write(painter, lines, face, colour, 1.5 * inset, inset)

    return Strip(height, paint, space, prose.kind in ("heading", "lead"))


def _table(grid: TextGrid) -> Iterator[Strip]:
    size = 12 if len(grid.headings) > 4 and len(grid.rows) > 3 else 14
    face, bold = Face(size), Face(size, bold=True)
    widths = grid.widths(face, bold, WIDTH)

    def strip(cells: list[list[str]], font: Face) -> Strip:
        most = max(map(len, cells))
        height = most * _leading(font) + 2 * ROW_PADDING

        def paint(painter: QPainter) -> None:
            left = 0.0
            for column, (lines, width) in enumerate(zip(cells, widths, strict=True)):
                is_muted = font.bold or not (column or grid.headings)
                for n, line in enumerate(lines, (most - len(lines)) * font.bold):
                    spare = (
                        0 if column in grid.worded else width - 2 * CELL_PADDING - font.width(line)
                    )
                    x, y = left + CELL_PADDING + spare, ROW_PADDING + n * _leading(font)
                    _write(painter, [line], font, LIGHT.muted if is_muted else LIGHT.text, x, y)
                left += width
            rule = QColor(LIGHT.muted if font.bold else LIGHT.line)
            painter.fillRect(QRectF(0, height - 0.8, left, 0.8), rule)

        return Strip(height, paint)

    heading = (
        strip(next(wrapped_row(grid.headings, widths, bold, 6)), bold) if grid.headings else None
    )
    most_lines = int(0.7 * HEIGHT / _leading(face))
    rows = [
        strip(piece, face)
        for row in grid.rows
        for piece in wrapped_row(row, widths, face, most_lines)
    ]
    is_short = sum(row.height for row in rows) < HEIGHT / 3
    if heading:
        yield replace(heading, space=10, keeps_next=True)
    for n, row in enumerate(rows):  # no row stands alone at either end
        keeps = n < len(rows) - 1 and (is_short or n in (0, len(rows) - 2))
        yield replace(row, space=6 * (not n and not heading), keeps_next=keeps, heading=heading)


def _exhibit(exhibit: Exhibit) -> Strip:
    chart, bold, face = figure_of(exhibit, Face), Face(14, bold=True), Face(14)
    room = WIDTH - chart.width - 2 * FIGURE_SPACE
    heading, words = bold.lines(exhibit.heading, room), face.lines(exhibit.words, room)

    def paint(painter: QPainter) -> None:
        _write(painter, heading, bold, LIGHT.text, 0, 0)
        _write(painter, words, face, LIGHT.text, 0, len(heading) * _leading(bold))
        paint_shapes(painter, [Group(chart.shapes, left=WIDTH - chart.width)])

    return Strip(max(chart.height, len(heading + words) * _leading(face)), paint, FIGURE_SPACE)


def _figure(block: Figure) -> Strip:
    figure = figure_of(block, Face)
    is_wide = figure.width > WIDTH
    width, height = (TURNED_WIDTH, TURNED_HEIGHT) if is_wide else (WIDTH, HEIGHT)
    # A long legend takes its room from the tree.
    scale = min(1, (height - ROOM_ABOVE_A_FIGURE) / figure.height)
    centred = Group(figure.shapes, left=(width - scale * figure.width) / 2, scale=scale)
    paint = partial(paint_shapes, shapes=[centred])
    return Strip(scale * figure.height, paint, FIGURE_SPACE, is_wide=is_wide)
