"""A tree from left to right with a row for each leaf, which gets a deep one onto a single slide."""

from itertools import product

import numpy as np

from engine.drawing.cards import Card
from engine.drawing.scene import Box, Scene
from engine.drawing.typefaces import Typeface
from engine.exports.handouts.deck import SMALLEST, Words
from engine.exports.handouts.tree_shapes import SIDE_PADDING, Placed, card_lines
from engine.model.conditions import MOST_PRINTED, Pieces, edge_condition

MOST_ROWS = 24
QUESTION_WIDTHS = 200, 150, 120, 95, 75, 55  # at which their conditions wrap
BEND, ROW_GAP, PADDING = 14.0, 3.0, 2.0


def in_rows(scene: Scene, room: Box) -> list[Placed] | None:
    """In the largest type that fits; None if the smallest doesn't."""
    tries = product((12, 11, SMALLEST), QUESTION_WIDTHS)
    return next(filter(None, (_placed(scene, room, *each) for each in tries)), None)


def _placed(scene: Scene, room: Box, size: int, question_width: float) -> list[Placed] | None:
    lefts, widths, texts = [room[0]], list[float](), []
    for position, card in enumerate(scene.cards):
        node = scene.tree.node(card.nodes[0])
        split = node.parent and node.parent.split
        condition = card.label
        if split:
            condition = edge_condition(split, node).text_pieces(MOST_PRINTED)
        width = question_width if card.is_question else room[2] - lefts[position] - 2 * SIDE_PADDING
        texts.append(lines := _lines(card, condition, size, width))
        widths.append(max(map(_width, lines)) + 2 * SIDE_PADDING)
        lefts += [lefts[position] + widths[position] + BEND] * len(scene.children(position))
    heights = np.array([len(lines) for lines in texts]) * Typeface(size + 1).line + 2 * PADDING
    # Each subtree has a band to itself, so nothing can cross.
    bands, below = heights + ROW_GAP, np.zeros(len(heights))
    for position in range(len(bands) - 1, 0, -1):
        bands[position] = max(bands[position], below[position])
        below[scene.parents[position]] += bands[position]
    if below[0] > room[3] - room[1] or max(np.add(lefts, widths)) > room[2]:
        return None
    bands[0], tops, placed = room[3] - room[1], {0: room[1]}, []
    indent = (room[2] - max(np.add(lefts, widths))) / 2
    for position, lines in enumerate(texts):
        top = tops[position]
        for child in scene.children(position):
            bands[child] *= bands[position] / below[position]
            tops[child], top = top, top + bands[child]
        left, top = lefts[position] + indent, tops[position] + (bands - heights)[position] / 2
        placed.append(Placed((left, top, left + widths[position], top + heights[position]), lines))
    return placed


def _lines(card: Card, condition: Pieces, size: int, width: float) -> list[list[Words]]:
    """A leaf's figures run on in one line, after its condition if there is room."""
    face, figures = Typeface(size), card_lines(card, size)[len(card.label) :]
    text = " ".join(condition)
    if not card.is_question:
        runs = []
        for first, *rest in figures:
            runs += [first._replace(text=f" · {first.text}"), *rest]
        if _width(whole := [Words(text, size), *runs]) <= width:
            return [whole]
        figures = [[figures[0][0], *runs[1:]]]
    width = max([width, *map(face.width, text.split())])
    name, *values = condition
    parts = [name, " ".join(values)] if values and face.width(text) > width else [text]
    return [*([Words(line, size)] for part in parts for line in face.lines(part, width)), *figures]


def _width(line: list[Words]) -> float:
    return sum(Typeface(round(words.size), words.bold).width(words.text) for words in line)
