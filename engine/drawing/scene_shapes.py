"""How the cards, labels and edges of a scene look, on the screen and in every picture."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.drawing.cards import ASIDE_GAP, PADDING, TOP_PADDING, Card
from engine.drawing.colouring import Colouring
from engine.drawing.highlights import FOUND_COLOUR, Highlights
from engine.drawing.palette import mixed
from engine.drawing.scene import Box, Scene, touching
from engine.drawing.shapes import DASHED, SOLID, Anchor, Curve, Rect, Shape, Stroke, Text
from engine.drawing.typefaces import Typeface, Typefaces
from engine.kernels.arrays import Longs

RADIUS = 5.0
BAR_HEIGHT, BAR_INSET, BAR_LIFT = 4.0, PADDING - 1, 3.5  # the last two from the card's sides
SHORTEST_BAR = 0.04  # of the lowest level, as a share of the longest
BADGE_JUT, BADGE_LIFT, BADGE_PADDING = 3.5, 9.5, 3.0
LABEL_LIFT = 0.8
EDGE_TUCK, EDGE_LANDING = 2.0, 1.5  # it starts under its parent, and arrives square
GHOST_EDGE_WIDTH, THIN_EDGE_WIDTH = 1.2, 2.5  # a thin edge is darker
SMALL_PRINT_ZOOM = 0.56  # below this, only titles and conditions are written
MOST_PASSING_EDGES = 60  # to cards out of view; a fan of thousands looks the same with fewer
LONGEST_DASHED_EDGE = 1500  # a painter works out every dash, in view or not


class SceneShapes:
    """In the scene's units. Only what is in view is made, so a tree's size costs little."""

    def __init__(
        self, scene: Scene, colours: Colouring, text: Typefaces, marks: Highlights | None = None
    ) -> None:
        self._scene, self._colours, self._scheme = scene, colours, colours.scheme
        self._text, self._marks = text, marks or Highlights()
        self._class_order = scene.tree.target.class_order

    def whole(self) -> list[Shape]:
        return self.within((0, 0, *self._scene.size))

    def within(self, view: Box, zoom: float = 1.0) -> list[Shape]:
        scene, has_small_print = self._scene, zoom >= SMALL_PRINT_ZOOM
        cards = touching(scene.blocks, view)
        passing = np.setdiff1d(touching(scene.reaches, view), cards, assume_unique=True)
        shapes: list[Shape] = [*self._edges(cards[cards > 0], passing), *self._halos(cards)]
        for position in cards.tolist():
            shapes += self._card(position, has_small_print)
        return shapes

    def _tint(self, colour: str, strength: float) -> str:
        return mixed(self._scheme.ground, colour, strength)

    # Edges

    def _edges(self, arriving: Longs, passing: Longs) -> Iterator[Curve]:
        some = passing[:: len(passing) // MOST_PASSING_EDGES + 1]
        for position in np.concatenate([some, arriving]).tolist():
            yield self._edge(position, self._edge_stroke(position))
        if self._marks.lit is None:
            return
        edges = np.concatenate([passing, arriving])
        for position in edges[self._marks.lit[edges] > 0].tolist():
            share = self._marks.share_at(position)
            colour = self._tint(self._scheme.lit, strength=0.55 + 0.45 * share)
            yield self._edge(position, Stroke(colour, width=1 + 4 * share))

    def _edge_stroke(self, position: int) -> Stroke:
        width = float(self._scene.edge_widths[position])
        if self._marks.lit is None:
            shades = self._colours.shades_of(position)
            colour = shades.thin_edge if width < THIN_EDGE_WIDTH else shades.edge
        elif self._marks.share_at(position):
            colour = self._tint(self._scheme.lit, strength=0.25)
        else:  # so that a case's path stands out
            colour = self._tint(self._scheme.edge, strength=0.55)
        if not self._scene.cards[position].is_ghost:
            return Stroke(colour, width)
        left, top, right, bottom = self._scene.reaches[:, position].tolist()
        is_short = max(right - left, bottom - top) < LONGEST_DASHED_EDGE
        return Stroke(colour, GHOST_EDGE_WIDTH, DASHED if is_short else SOLID)

    def _edge(self, position: int, stroke: Stroke) -> Curve:
        """From a card's parent to its label."""
        scene = self._scene
        across, along = (1, 0) if scene.sideways else (0, 1)  # among the sides of a box
        label = scene.labels[position].tolist()
        start, end = float(scene.edge_starts[position]), (label[across] + label[across + 2]) / 2
        leaves = float(scene.boxes[scene.parents[position], along + 2]) - EDGE_TUCK
        first, last = scene.bends[scene.levels[position]].tolist()
        last -= EDGE_LANDING
        middle = (first + last) / 2
        points = [(start, leaves), (start, first), (start, middle)]
        points += [(end, middle), (end, last), (end, label[along])]
        if scene.sideways:
            points = [(y, x) for x, y in points]
        return Curve(points[0], (points[1], points[2], points[3], points[4]), points[5], stroke)

    # Cards

    def _halos(self, cards: Longs) -> Iterator[Rect]:
        for position in np.intersect1d(self._marks.found, cards).tolist():
            yield self._frame(position, self._tint(FOUND_COLOUR, strength=0.8), margin=3.0)
        if (hovered := self._marks.hovered) is not None:
            yield self._frame(hovered, self._tint(self._scheme.accent, strength=0.35), margin=2.5)

    def _frame(
        self, position: int, fill: str | None, outline: Stroke | None = None, margin: float = 0.0
    ) -> Rect:
        left, top, right, bottom = self._scene.boxes[position].tolist()
        width, height = right - left + 2 * margin, bottom - top + 2 * margin
        return Rect(left - margin, top - margin, width, height, fill, RADIUS + margin, outline)

    def _card(self, position: int, has_small_print: bool) -> Iterator[Shape]:
        card, scheme = self._scene.cards[position], self._scheme
        fill, border = self._colours.of_card(position)
        if share := self._marks.share_at(position):
            outline, label_colour = Stroke(scheme.lit, width=1.2 + share), scheme.lit
        else:
            outline = Stroke(border, dashes=DASHED if card.is_ghost else SOLID)
            label_colour = scheme.muted if card.is_ghost else scheme.text
        if card.label:
            left, top, right, _ = self._scene.labels[position].tolist()
            middle = (left + right) / 2
            yield from _centred(
                card.label, self._text.label, middle, top - LABEL_LIFT, label_colour
            )
        yield (frame := self._frame(position, fill, outline))
        if position == self._marks.selected:
            yield self._frame(position, None, Stroke(scheme.text, width=1.8), margin=2.0)
        yield from self._words(card, frame, has_small_print)
        bar_left = frame.left + BAR_INSET
        if card.segment and has_small_print:
            badge, number = self._badge(card.segment, frame, border)
            yield from (badge, number)
            bar_left = badge.left + badge.width + BADGE_PADDING - 1
        if card.rows:
            yield from self._bar(position, bar_left, frame)
        if card.tag:
            yield from self._tag(position, has_small_print)

    def _words(self, card: Card, frame: Rect, has_small_print: bool) -> Iterator[Text]:
        title, note, scheme = self._text.title, self._text.note, self._scheme
        middle, top = frame.left + frame.width / 2, frame.top + TOP_PADDING
        ink = scheme.muted if card.is_ghost or not card.rows else scheme.text
        if not has_small_print:
            yield from _centred(
                card.title, title, middle, top + note.line * len(card.notes) / 2, ink
            )
            return
        *first_lines, last_line = card.title
        yield from _centred(first_lines, title, middle, top, ink)
        top += len(first_lines) * title.line
        aside_room = ASIDE_GAP + note.width(card.aside) if card.aside else 0.0
        baseline = top + title.baseline
        yield Text(middle - aside_room / 2, baseline, last_line, title, ink, Anchor.MIDDLE)
        if card.aside:
            aside_left = middle + (title.width(last_line) - aside_room) / 2 + ASIDE_GAP
            yield Text(aside_left, baseline, card.aside, note, ink)
        top += title.line
        yield from _centred(
            card.notes, note, middle, top, scheme.muted if card.is_ghost else scheme.soft
        )
        if card.mark:
            top += len(card.notes) * note.line
            yield from _centred([card.mark], note, middle, top, scheme.accent)

    def _badge(self, segment: str, frame: Rect, rim: str) -> tuple[Rect, Text]:
        """A segment's number, on its card's corner."""
        face = self._text.tag
        height = face.line + 1
        width = max(face.width(segment) + 2 * BADGE_PADDING, height)
        left, top = frame.left - BADGE_JUT, frame.top + frame.height - BADGE_LIFT
        pill = Rect(left, top, width, height, self._scheme.ground, height / 2, Stroke(rim))
        return pill, _within(pill, segment, face, self._scheme.text)

    def _bar(self, position: int, left: float, frame: Rect) -> Iterator[Rect]:
        width = frame.left + frame.width - BAR_INSET - left
        top = frame.top + frame.height - BAR_LIFT - BAR_HEIGHT
        is_ghost = self._scene.cards[position].is_ghost
        for share, colour in self._bar_parts(position):
            if share > 0:
                fill = self._tint(colour, strength=0.45) if is_ghost else colour
                yield Rect(left, top, width * share, BAR_HEIGHT, fill)
                left += width * share

    def _bar_parts(self, position: int) -> list[tuple[float, str]]:
        """Shares and their colours: of every class, or of the level and what it leaves."""
        card, colours = self._scene.cards[position], self._colours
        if not colours.on_scale:
            return [(card.counts[c] / card.rows, colours.classes[c]) for c in self._class_order]
        class_of_interest = self._scene.tree.target.class_of_interest
        if class_of_interest is not None and not self._scene.measure:
            share, colour = card.level, colours.classes[class_of_interest]
        else:
            share = max(float(colours.places[position]), SHORTEST_BAR)
            colour = colours.shades_of(position).border
        return [(share, colour), (1 - share, self._tint(self._scheme.edge, strength=0.35))]

    def _tag(self, position: int, has_small_print: bool) -> Iterator[Shape]:
        card, scheme = self._scene.cards[position], self._scheme
        hides_cut_branches = card.is_folded and (card.is_ghost or not card.is_question)
        if hides_cut_branches:
            fill, ink = scheme.ground, scheme.muted
            outline = Stroke(scheme.edge, width=0.7, dashes=DASHED)
        else:
            fill, ink, outline = self._tint(scheme.accent, strength=0.16), scheme.accent, None
        left, top, right, bottom = self._scene.tags[position].tolist()
        yield (
            pill := Rect(left, top, right - left, bottom - top, fill, (bottom - top) / 2, outline)
        )
        if has_small_print:
            yield _within(pill, card.tag, self._text.tag, ink)


def _centred(
    lines: Sequence[str], face: Typeface, middle: float, top: float, colour: str
) -> Iterator[Text]:
    for number, line in enumerate(lines):
        yield Text(
            middle, top + number * face.line + face.baseline, line, face, colour, Anchor.MIDDLE
        )


def _within(pill: Rect, words: str, face: Typeface, colour: str) -> Text:
    baseline = pill.top + (pill.height - face.line) / 2 + face.baseline
    return Text(pill.left + pill.width / 2, baseline, words, face, colour, Anchor.MIDDLE)
