"""An empty 16:9 presentation, and plain text on its slides. Lengths are in points."""

import copy
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Emu, Pt

from engine.drawing.palette import LIGHT
from engine.drawing.scene import Box
from engine.drawing.typefaces import Typeface, one_line

WIDTH, HEIGHT, LEFT, RIGHT = 960, 540, 30, 930
TITLE_BOX, NUMBER_BOX = (LEFT, 16, RIGHT, 52), (RIGHT - 40, 512, RIGHT, 528)
TITLE_SIZES, SMALLEST = (24, 20, 16, 14), 10
TITLE_ONLY = 5  # among the layouts of python-pptx's template


class Words(NamedTuple):
    text: str
    size: float = SMALLEST
    colour: str = LIGHT.text
    bold: bool = False


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:].upper())


def frame_of(box: Box) -> tuple[Emu, Emu, Emu, Emu]:
    left, top, right, bottom = (round(12_700 * side) for side in box)
    return Emu(left), Emu(top), Emu(right - left), Emu(bottom - top)


def set_font(font: Any, words: Words) -> None:
    font.size, font.bold, font.color.rgb = Pt(words.size), words.bold, rgb(words.colour)


def write(frame: Any, lines: Sequence[Sequence[Words]], align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    """A paragraph for each line."""
    for number, line in enumerate(lines):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        paragraph.alignment = align
        # Or an empty cell would be 18 points high.
        paragraph._p.get_or_add_endParaRPr().sz = Pt(line[0].size).centipoints
        for words in line:
            run = paragraph.add_run()
            space = " " if words.text.startswith(" ") else ""
            run.text = space + one_line(words.text)
            set_font(run.font, words)


def without_margins(frame: Any, anchor: MSO_ANCHOR, wraps: bool) -> Any:
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    frame.vertical_anchor, frame.word_wrap, frame.auto_size = anchor, wraps, MSO_AUTO_SIZE.NONE
    return frame


def without_shadow(shape: Any) -> None:
    for effect in shape.element.xpath("p:style/a:effectRef"):
        effect.set("idx", "0")


def add_text(slide: Any, name: str, box: Box, lines: Sequence[Sequence[Words]]) -> Any:
    shape = slide.shapes.add_textbox(*frame_of(box))
    shape.name = name
    write(without_margins(shape.text_frame, MSO_ANCHOR.TOP, True), lines)
    return shape


def height_of(paragraphs: Sequence[Words], width: float = RIGHT - LEFT) -> float:
    faces = [Typeface(round(words.size), words.bold) for words in paragraphs]
    return sum(f.line * len(f.lines(w.text, width)) for f, w in zip(faces, paragraphs, strict=True))


class Deck:
    def __init__(self, title: str) -> None:
        self.file: Any = pptx.Presentation()
        file, master = self.file, self.file.slide_master
        for holder in (master, *file.slide_layouts):  # which were drawn for 4:3
            for shape in holder.placeholders:
                if shape.element.spPr.xfrm is not None:
                    shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
        file.slide_width, file.slide_height = Pt(WIDTH), Pt(HEIGHT)
        file.element.sldSz.attrib.pop("type", None)
        for shape in master.placeholders:
            kind = shape.placeholder_format.type
            if box := {
                PP_PLACEHOLDER.TITLE: TITLE_BOX,
                PP_PLACEHOLDER.SLIDE_NUMBER: NUMBER_BOX,
            }.get(kind):
                shape.left, shape.top, shape.width, shape.height = frame_of(box)
                without_margins(shape.text_frame, MSO_ANCHOR.MIDDLE, True)
        (style,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
        (font,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr/a:defRPr")
        style.set("algn", "l")
        font.attrib.update({"sz": str(100 * TITLE_SIZES[0]), "b": "1"})
        theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme.blob = theme.blob.replace(b'"Calibri"', b'"Arial"')
        package = file.part.package
        for key, link in list(package._rels.items()):
            if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL:  # of the template
                package.drop_rel(key)
        about = file.core_properties
        about.title, about.author, about.last_modified_by, about.comments = title[:255], "", "", ""
        about.created = about.modified = datetime.now(UTC)

    def add_slide(self, title: str) -> Any:
        layout = self.file.slide_layouts[TITLE_ONLY]
        slide, room = self.file.slides.add_slide(layout), RIGHT - LEFT
        fitting = [size for size in TITLE_SIZES if Typeface(size, True).width(title) <= room]
        size = fitting[0] if fitting else TITLE_SIZES[-1]
        slide.shapes.title.text = Typeface(size, True).shortened(title, 1.8 * room)
        if size != TITLE_SIZES[0]:
            slide.shapes.title.text_frame.paragraphs[0].runs[0].font.size = Pt(size)
        for shape in layout.placeholders:
            if shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER:
                slide.shapes.title.element.addnext(copy.deepcopy(shape.element))
        return slide
