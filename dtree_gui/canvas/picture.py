"""The engine's picture of a tree, as an image, a PDF page or SVG."""

import math
from functools import cached_property

from PySide6.QtCore import QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QImageWriter, QPageSize, QPainter

from dtree_gui.canvas.lettering import Face
from dtree_gui.canvas.paper import open_buffer, pdf_bytes
from dtree_gui.widgets.painting import paint
from engine.drawing.page_fitting import TreePart
from engine.drawing.palette import LIGHT
from engine.drawing.scene import Box, Scene, touching
from engine.drawing.shapes import Drawing, Group
from engine.drawing.svg import svg_of
from engine.errors import UserError
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.picture import ADVICE, picture_of
from engine.progress import Progress

MOST_SIBLINGS = 8
SHARPEST, LEAST_IMAGE_SCALE = 3.0, 0.75
LONGEST_IMAGE_SIDE, MOST_PIXELS = 32_000, 40_000_000
UNITS_PER_METRE = 96 / 0.0254
LONGEST_PAGE_SIDE, POINTS_PER_UNIT, LEAST_PAGE_SCALE = 14_400, 0.75, 0.15  # 200 inches


def part_in_view(scene: Scene, view: Box) -> TreePart:
    """The cards in view, up to the node above them all, with their siblings if those are few."""
    shown = set(touching(scene.blocks, view).tolist())
    if not shown:
        raise UserError("No part of the tree is in view. Choose View ▸ Fit to Window first.")
    ends, opened = set(shown), set[int]()
    while len(ends) > 1:  # a parent's position is before its children's
        ends.remove(last := max(ends))
        for each in (ends, shown, opened):
            each.add(int(scene.parents[last]))
    fans = [fan for fan in map(scene.children, opened) if len(fan) > MOST_SIBLINGS]
    hidden = [node for fan in fans for n in fan if n not in shown for node in scene.cards[n].nodes]
    top = int(scene.ids[ends.pop()])
    return TreePart(frozenset(scene.ids[list(opened)].tolist()), top, frozenset(hidden))


class Picture:
    """Nothing is drawn until a format is asked for, which may be done in a job."""

    def __init__(self, handout: Handout, part: TreePart) -> None:
        self._handout, self._part = handout, part

    @cached_property
    def _with_findings(self) -> Handout:
        """A picture doesn't wait for a test that is still running."""
        handout = self._handout
        return handout.tested(Progress()) if handout.verdict or not handout.study else handout

    @cached_property
    def _in_own_font(self) -> Drawing:
        return picture_of(self._with_findings, self._part, Progress(), Face)

    def image(self) -> QImage:
        page = self._in_own_font
        by_area = math.sqrt(MOST_PIXELS / (page.width * page.height))
        scale = min(SHARPEST, by_area, LONGEST_IMAGE_SIDE / max(page.width, page.height))
        if scale < LEAST_IMAGE_SCALE:
            raise UserError(
                f"This tree is too large to be read in one image, though it fits an SVG. {ADVICE}"
            )
        size = QSize(math.floor(page.width * scale), math.floor(page.height * scale))
        # With an alpha channel, letters get no coloured fringes made for this screen.
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        if image.isNull():
            raise UserError(f"There is not enough memory for this picture. {ADVICE}")
        image.fill(QColor(LIGHT.ground))
        with QPainter(image) as painter:
            paint(painter, [Group(page.shapes, scale=scale)])
        image.setDotsPerMeterX(dots := round(scale * UNITS_PER_METRE))
        image.setDotsPerMeterY(dots)
        return image

    def png(self) -> bytes:
        buffer = open_buffer()
        if not QImageWriter(buffer, b"png").write(self.image()):
            raise UserError(f"There is not enough memory for this picture. {ADVICE}")
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        return svg_of(picture_of(self._with_findings, self._part, Progress())).encode()

    def pdf(self) -> bytes:
        page = self._in_own_font
        scale = min(POINTS_PER_UNIT, LONGEST_PAGE_SIDE / max(page.width, page.height))
        if scale < LEAST_PAGE_SCALE:
            raise UserError(
                f"This tree is too large for one PDF page, though it fits an SVG. {ADVICE}"
            )
        size, exact = QSizeF(page.width, page.height) * scale, QPageSize.SizeMatchPolicy.ExactMatch
        paper = QPageSize(size, QPageSize.Unit.Point, "", exact)
        scaled = [Group(page.shapes, scale=scale)]
        return pdf_bytes(page.title, [(paper, False, lambda painter: paint(painter, scaled))])
