"""The report's figures at the size of an A4 page, and the whole of it as a web page.

Lengths are in the canvas's units.
"""

from dataclasses import replace

from engine.drawing.bar_layout import bars_drawn
from engine.drawing.page_fitting import PageFitter, TreePage
from engine.drawing.palette import LIGHT
from engine.drawing.plot_layout import PlotLayout
from engine.drawing.shapes import Drawing
from engine.drawing.sheet import Sheet
from engine.drawing.svg import svg_of
from engine.drawing.typefaces import Typeface, Typefaces, one_line
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.report import Block, Exhibit, report_blocks
from engine.exports.templates import template
from engine.progress import Progress
from engine.results.plot import Bars, Plot

WIDTH, HEIGHT, TURNED_WIDTH, TURNED_HEIGHT = 816, 1180, 1214, 782  # inside the margins
TREE_ROOMS = (WIDTH, HEIGHT - 190), (TURNED_WIDTH, TURNED_HEIGHT - 160)  # under a heading
LARGEST_ZOOM = 1.2
CHART_SIZE, CHART_TEXT_SIZE = (680, 330), 13
EXHIBIT_WIDTH = 390

Figure = TreePage | Plot | Bars | Exhibit


def fitted_blocks(handout: Handout, progress: Progress, typeface: type[Typeface]) -> list[Block]:
    """With the tree in parts that each fit a page, upright or turned."""
    style, text = (
        replace(handout.style, sideways=None, merged=False),
        Typefaces(typeface, in_full=True),
    )
    fitters = [PageFitter(handout.tree, style, text, room, progress) for room in TREE_ROOMS]
    return report_blocks(handout, fitters, progress)


def figure_of(block: Figure, typeface: type[Typeface]) -> Drawing:
    """One that is wider than `WIDTH` needs a turned page."""
    if isinstance(block, Exhibit):
        return bars_drawn(block.chart, EXHIBIT_WIDTH, typeface(CHART_TEXT_SIZE - 1), LIGHT)
    if isinstance(block, Bars):
        return bars_drawn(block, CHART_SIZE[0], typeface(CHART_TEXT_SIZE), LIGHT)
    if isinstance(block, Plot):
        layout = PlotLayout(block, *CHART_SIZE, typeface(CHART_TEXT_SIZE), LIGHT)
        return Drawing(*CHART_SIZE, layout.shapes, block.title)
    zoom = min(block.zoom, LARGEST_ZOOM)
    width = TURNED_WIDTH if round(zoom * block.scene.size[0]) > WIDTH else WIDTH
    sheet = Sheet(Typefaces(typeface, in_full=True), least_size=(width, 0))
    return sheet.drawing(block.scene, zoom, title="The tree. Its segments are listed below.")


def report_page(handout: Handout, progress: Progress) -> str:
    """It needs no other file."""

    def svg(block: Figure) -> str:
        progress.check()
        return svg_of(figure_of(block, Typeface), is_inline=True)

    blocks = fitted_blocks(handout, progress, Typeface)
    return template("report.html.jinja").render(
        title=handout.title, blocks=blocks, svg=svg, plain=one_line
    )
