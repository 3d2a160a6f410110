"""One page of a tree as shapes on a slide: one for each node, with connectors glued to them."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from engine.drawing.cards import TOP_PADDING, Card
from engine.drawing.colouring import Colouring, Scale
from engine.drawing.page_fitting import PageCards, TreePage
from engine.drawing.palette import LIGHT
from engine.drawing.scene import Box, Scene
from engine.drawing.typefaces import Typefaces
from engine.exports.handouts.deck import (
    SMALLEST,
    Words,
    frame_of,
    rgb,
    without_margins,
    without_shadow,
    write,
)
from engine.model.conditions import MOST_PRINTED, edge_condition

TOP, LEFT_SIDE, BOTTOM, RIGHT_SIDE = range(4)  # where a connector is glued
CORNER, SIDE_PADDING = 4.0, 5.0
WRAP_WIDTH = 95.0
# Against the width at which a list of categories wraps.
LONGEST_CONDITION, LONGEST_NAME = 1.5, 1.3


def slide_typefaces(wrap_width: float = WRAP_WIDTH) -> Typefaces:
    text = Typefaces(size=SMALLEST + 1, in_full=True)
    text.label = text.tag = text.note
    text.wrap_width = wrap_width
    return text


class SlideCards(PageCards):
    """A card starts with its own condition and is one shape, so that nothing stays behind it."""

    noun = "slide"

    def _label(self, nodes: list[int], parent: int | None) -> tuple[str, ...]:
        node, face = self.tree.node(nodes[0]), self.text.label
        if not (node.parent and (split := node.parent.split)):
            return ("All rows",)
        condition, width = edge_condition(split, node), self._label_width
        if face.width(condition.text(MOST_PRINTED)) <= width or not split.field.categories:
            return face.wrap(condition.text(MOST_PRINTED), LONGEST_CONDITION * width)
        name, *values = condition.text_pieces(MOST_PRINTED)
        return *face.wrap(name, LONGEST_NAME * width), *face.wrap_pieces(values, width)

    def _measured(self, card: Card) -> Card:
        notes, text = card.notes, self.text
        if card.segment:
            notes = (f"#{card.segment} · {notes[0]}", *notes[1:])
        mark = " · ".join(filter(None, [card.mark, card.tag]))
        title = () if card.is_question else card.title  # its branches name the column
        card = replace(card, title=title, notes=notes, mark=mark, tag="")
        small = (*card.label, *notes, *filter(None, [mark]))
        widths = [text.title.width(line) for line in title]
        if title and card.aside:
            widths[-1] += text.note.width(f" {card.aside}")
        card.width = max([text.note.widest(small), *widths]) + 2 * SIDE_PADDING
        card.height = len(title) * text.title.line + len(small) * text.note.line + 2 * TOP_PADDING
        return card


class TopCards(SlideCards):
    """For the top of a tree that is not continued."""

    def _tag(self, node: int, is_question: bool, is_ghost: bool) -> str:
        return f"+ {self.tree.leaves_below[node]:,.0f} segments"


def colour_key(scene: Scene) -> list[Words]:
    """How to read the cards. Where the colour is the answer's, each card names it."""
    tree = scene.tree
    if tree.root.is_leaf:
        return []
    if not scene.shows_levels:
        rows = "new rows" if tree.answers_by_expectation else "its rows"
        text = f"Each segment (#) has its answer, and the share of {rows} for which that is right."
        return [Words(text, colour=LIGHT.muted)]
    scale = Scale(tree)
    if scale.middle is None:
        name, colours = f"{scale.title}:", scale.colours[:: len(scale.colours) - 1]
        marks = [tree.target.level_text(scale.low), tree.target.level_text(scale.high)]
    else:
        name, colours = f"{'Rate of ' if tree.classes else ''}{scale.title}:", scale.colours
        marks = ["lower", scale.middle_text, "higher"]
    key = [Words(name, colour=LIGHT.muted)]
    for colour, mark in zip(colours, marks, strict=True):
        key += [Words(" ■", colour=colour), Words(f" {mark}", colour=LIGHT.muted)]
    signs = " · # is a segment's number"
    if scene.style.rates and tree.policy.payoffs:
        signs += ", and its answer is the one that pays best"
    return [*key, Words(signs, colour=LIGHT.muted)]


class Placed(NamedTuple):
    box: Box
    lines: list[list[Words]]


def card_lines(card: Card, size: float) -> list[list[Words]]:
    lines = [[Words(line, size)] for line in card.label]
    lines += [[Words(line, size + 1, bold=True)] for line in card.title]
    if card.title and card.aside:
        lines[-1].append(Words(f" {card.aside}", size))
    lines += [[Words(note, size, LIGHT.soft)] for note in card.notes]
    if card.mark:
        lines.append([Words(card.mark, size, LIGHT.accent)])
    return lines


def in_levels(page: TreePage, room: Box) -> list[Placed]:
    """All cards of a level are as long as the longest, so that no elbow crosses a card."""
    scene, size = page.scene, max(math.floor(2 * SMALLEST * page.zoom) / 2, SMALLEST)
    width, height = (page.zoom * side for side in scene.size)
    corner, placed = ((room[0] + room[2] - width) / 2, (room[1] + room[3] - height) / 2), []
    for card, box, level in zip(scene.cards, scene.boxes, scene.levels, strict=True):
        sides, far = box.copy(), 3 - scene.sideways
        sides[far] = scene.boxes[scene.levels == level, far].max()
        placed.append(Placed(tuple(page.zoom * sides + corner * 2), card_lines(card, size)))
    return placed


class TreeShapes:
    def __init__(self, slide: Any, scene: Scene, placed: list[Placed]) -> None:
        self._shapes, self._scene, self._colours = slide.shapes, scene, Colouring(scene, LIGHT)
        self.cards = [self._card(position, *each) for position, each in enumerate(placed)]
        for position in range(1, len(self.cards)):
            self._connect(position)

    def _card(self, position: int, box: Box, lines: list[list[Words]]) -> Any:
        card, (left, top, right, bottom) = self._scene.cards[position], box
        shape = self._shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *frame_of(box))
        shape.name = f"Segment {card.segment}" if card.segment else f"Node {card.nodes[0]}"
        shape.adjustments[0] = CORNER / min(right - left, bottom - top)
        fill, border = self._colours.of_card(position)
        shape.fill.solid()
        shape.fill.fore_color.rgb, shape.line.color.rgb = rgb(fill), rgb(border)
        shape.line.width = Pt(1)
        without_shadow(shape)
        write(without_margins(shape.text_frame, MSO_ANCHOR.MIDDLE, True), lines, PP_ALIGN.CENTER)
        return shape

    def _connect(self, position: int) -> None:
        scene, sideways = self._scene, self._scene.sideways
        line = self._shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)
        line.name = f"Branch to {self.cards[position].name}"
        line.begin_connect(self.cards[scene.parents[position]], RIGHT_SIDE if sideways else BOTTOM)
        line.end_connect(self.cards[position], LEFT_SIDE if sideways else TOP)
        place, across, down = (
            line.element.spPr.xfrm,
            line.end_x - line.begin_x,
            line.end_y - line.begin_y,
        )
        if not sideways:  # an elbow starts out to the right, so this one is turned
            x, y = line.begin_x + across // 2, line.begin_y + down // 2
            place.x, place.y = x - down // 2, y - abs(across) // 2
            place.cx, place.cy = down, abs(across)
            place.rot, place.flipH, place.flipV = 270 if across > 0 else 90, across > 0, False
        line.line.color.rgb, line.line.width = rgb(LIGHT.edge), Pt(1.25)
        without_shadow(line)
