"""The first slide: the headline, its group in large figures, and the drivers with their charts."""

from typing import Any

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from engine.drawing.bar_layout import bars_drawn
from engine.drawing.colouring import level_colour
from engine.drawing.palette import LIGHT, mixed
from engine.drawing.scene import Box
from engine.drawing.shapes import Anchor, Drawing, Rect, Text
from engine.drawing.typefaces import Typeface, one_line
from engine.exports.handouts.deck import (
    LEFT,
    RIGHT,
    SMALLEST,
    Deck,
    Words,
    add_text,
    frame_of,
    height_of,
    rgb,
    without_margins,
    without_shadow,
    write,
)
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.slide_frame import add_slide, caption_of, caption_top
from engine.findings.drivers import Driver
from engine.findings.findings import DRIVERS, Findings
from engine.findings.profiles import MOST_TRAITS
from engine.model.tree_shape import ROOT
from engine.phrases import listed, rate_text

TOP, GAP, PADDING = 22, 14, 14
HEADLINE_SIZES, MOST_HEADLINE_LINES = (26, 24, 22, 20, 18, 16, 14), 2
PANEL_WIDTH, CHART_WIDTH = 250, 320
FIGURE_SIZES = 48, 40, 32, 24
TEXT_SIZES = 14, 13, 12, 11, SMALLEST
LONGEST_ASSUMPTIONS = 330  # characters; more are left to the last slide


def add_finding(deck: Deck, handout: Handout) -> None:
    findings = handout.found
    caption = caption_of([handout.verdict_sentence, _basis(handout), brief_assumptions(findings)])
    caption[0] = caption[0]._replace(colour=LIGHT.text)
    slide = add_slide(deck, "", [], caption)
    top, bottom = _set_headline(slide, handout.heading) + GAP, caption_top(caption) - GAP
    left = LEFT
    if findings.node.id != ROOT or findings.tree.target.is_a_difference:
        right = LEFT + PANEL_WIDTH if findings.drivers else RIGHT
        _add_group(slide, findings, (LEFT, top, right, bottom))
        left = right + 2 * GAP
    if findings.drivers:
        _add_drivers(slide, findings.drivers, (left, top, RIGHT, bottom))


def brief_assumptions(findings: Findings) -> str:
    text = " ".join(findings.assumptions)
    return text if len(text) <= LONGEST_ASSUMPTIONS else "The assumptions are on the last slide."


def _basis(handout: Handout) -> str:
    parts = [handout.data_sentence, *handout.found.caveats]
    parts.append("The last slide has warnings." if handout.warnings else "")
    return " ".join(filter(None, parts))


def _set_headline(slide: Any, text: str) -> float:
    """In full, however long. Returns where it ends."""
    for size in HEADLINE_SIZES:
        lines = len(Typeface(size, bold=True).lines(text, RIGHT - LEFT))
        if lines <= MOST_HEADLINE_LINES + (size <= 20):
            break
    title, bottom = slide.shapes.title, TOP + lines * 1.2 * size
    title.left, title.top, title.width, title.height = frame_of((LEFT, TOP, RIGHT, bottom))
    title.text = text
    for run in title.text_frame.paragraphs[0].runs:
        run.font.size = Pt(size)
    return bottom


def _add_group(slide: Any, findings: Findings, box: Box) -> None:
    tree = findings.actions.segments.tree
    target, inside = tree.target, (box[0] + PADDING, box[1] + PADDING, box[2] - PADDING, box[3])
    own, overall = map(
        target.level_text, target.level(tree.leading_totals[[findings.node.id, ROOT]])
    )
    width, colour = inside[2] - inside[0], level_colour(target)
    fitting = (size for size in FIGURE_SIZES if Typeface(size, True).width(own) <= width)
    lines = [
        Words(own, next(fitting, FIGURE_SIZES[-1]), mixed(colour, LIGHT.text, 0.25), bold=True),
        Words(f"against {overall} overall" if findings.node.parent else "on all rows", 16),
        Words("", SMALLEST),
        Words(findings.group_sentence, 14),
    ]
    told = [Words("", SMALLEST), Words("It also differs from the rest:", 14, bold=True)]
    for difference in findings.differences[:MOST_TRAITS]:
        more = [*told, Words(difference.sentence, 14, LIGHT.soft)]
        if height_of([*lines, *more], width) <= inside[3] - inside[1] - PADDING:
            lines, told = [*lines, *more], [Words("", SMALLEST)]
    _add_rectangle(slide.shapes, "Group's ground", box, mixed(LIGHT.ground, colour, 0.1))
    add_text(slide, "Group", inside, [[words] for words in lines])


def _add_drivers(slide: Any, drivers: list[Driver], box: Box) -> None:
    """As many as there is room for, in the largest type that shows that many."""
    left, top, right, bottom = box
    width, heading = right - left - CHART_WIDTH - GAP, [Words(DRIVERS, 16, bold=True)]
    subjects = {driver.node.tree.target.level_title for driver in drivers}
    room = bottom - top - height_of(heading) - GAP
    if len(subjects) == 1:
        about = Typeface(12).shortened(f"Bars: {subjects.pop()}", CHART_WIDTH)
        add_text(
            slide,
            "Bars",
            (right - CHART_WIDTH, top + 3, right, top + 18),
            [[Words(about, 12, LIGHT.muted)]],
        )
    for count, size in ((n, size) for n in range(len(drivers), 0, -1) for size in TEXT_SIZES):
        rows = [_driver_row(driver, size) for driver in drivers[:count]]
        heights = [max(height_of(words, width), chart.height) for words, chart in rows]
        rest = _further_drivers(drivers[count:])
        if (spare := room - sum(heights) - height_of(rest, right - left)) >= GAP * count / 2:
            break
    add_text(slide, "Drivers", (left, top, left + width, top + height_of(heading)), [heading])
    top = bottom - room - GAP / 2
    for number, ((words, chart), height) in enumerate(zip(rows, heights, strict=True), 1):
        lines = [[each] for each in words]
        add_text(slide, f"Driver {number}", (left, top, left + width, top + height), lines)
        _add_bars(slide, chart, right - CHART_WIDTH, top)
        top += height + min(spare / count, 3 * GAP)
    if rest:
        add_text(slide, "Further drivers", (left, top, right, bottom + GAP), [rest])


def _driver_row(driver: Driver, size: int) -> tuple[list[Words], Drawing]:
    words = [Words(driver.heading, size + 1, bold=True), Words(driver.caption, size, LIGHT.soft)]
    return words, bars_drawn(driver.chart, CHART_WIDTH, Typeface(max(size - 1, SMALLEST)), LIGHT)


def _further_drivers(drivers: list[Driver]) -> list[Words]:
    names = [f"{driver.field.title} ({rate_text(driver.importance)})" for driver in drivers]
    return [Words(f"Also {listed(names)}.", 11, LIGHT.soft)] if names else []


def _add_bars(slide: Any, chart: Drawing, left: float, top: float) -> None:
    """As shapes: a chart's sheet would take a category that starts with = for a formula."""
    group = slide.shapes.add_group_shape()
    group.name = one_line(chart.title)
    for shape in chart.shapes:
        if isinstance(shape, Rect) and shape.fill:
            x, y = left + shape.left, top + shape.top
            _add_rectangle(
                group.shapes, "Bar", (x, y, x + shape.width, y + shape.height), shape.fill
            )
        elif isinstance(shape, Text):
            face, is_label = shape.face, shape.anchor is Anchor.END
            width, y = face.width(shape.words), top + shape.baseline - face.baseline
            x = left + shape.x - (width if is_label else 0)
            text = group.shapes.add_textbox(*frame_of((x, y, x + width, y + face.line)))
            frame = without_margins(text.text_frame, MSO_ANCHOR.MIDDLE, wraps=True)
            align = PP_ALIGN.RIGHT if is_label else PP_ALIGN.LEFT
            write(frame, [[Words(shape.words, face.size, shape.colour)]], align)


def _add_rectangle(shapes: Any, name: str, box: Box, colour: str) -> None:
    shape = shapes.add_shape(MSO_SHAPE.RECTANGLE, *frame_of(box))
    shape.name = name
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(colour)
    shape.line.fill.background()
    without_shadow(shape)
