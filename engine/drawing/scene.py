"""The unfolded part of a tree, laid out: arrays of rectangles with one row per card."""

from bisect import bisect
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.browse.folding import like_leaves
from engine.drawing.cards import Card, CardMaker, Style
from engine.drawing.tidy_layout import tidy_centres
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.model.row_figures import Measured
from engine.model.tree import Tree
from engine.progress import Progress

Size = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom

MARGIN = 8.0
TAG_HEIGHT, TAG_GAP = 13.0, 2.0
# Top-down, then sideways.
SIBLING_GAP, LEAST_BEND, ROOMY_BEND = (9.0, 5.0), (19.0, 26.0), (46.0, 64.0)
THINNEST_EDGE, THICKEST_EDGE = 1.3, 13.0


class SceneDraft:
    """Cards level by level, placed across. Enough to know the picture's size, and cheap."""

    def __init__(
        self,
        maker: CardMaker,
        top: int,
        expanded: Container[int],
        style: Style,
        apart: frozenset[int] = frozenset(),
        progress: Progress | None = None,
    ) -> None:
        self.tree, self.style, self.sideways = maker.tree, style, bool(style.sideways)
        ghosts = bool(style.ghosts)
        self.cards = [maker.card([top], None, top in expanded, ghosts)]
        self.levels, self.child_counts = [0], []
        for index, card in enumerate(self.cards):  # which grows meanwhile
            node = card.nodes[0]
            children = list(maker.graph.successors(node)) if node in expanded else []
            groups = [[child] for child in children]
            if style.merged:
                shown = frozenset(c for c in children if c in expanded and self.tree.is_cut[c])
                groups = like_leaves(self.tree, children, apart | shown)
            self.cards += [maker.card(g, node, g[0] in expanded, ghosts) for g in groups]
            self.levels += [self.levels[index] + 1] * len(groups)
            self.child_counts.append(len(groups))
            if progress:
                progress.check()
        self._place()

    def _place(self) -> None:
        sideways, depth = self.sideways, self.levels[-1] + 1
        self.label_room, self.card_room = [0.0] * depth, [0.0] * depth
        self.breadths = []
        for card, level in zip(self.cards, self.levels, strict=True):
            if sideways:
                breadth, label = max(card.height, card.label_height), card.label_width + 4
                length = card.width + (card.tag_width + TAG_GAP if card.tag else 0)
            else:
                breadth = max(card.width, card.label_width, card.tag_width)
                label, length = card.label_height, card.height
            self.breadths.append(breadth)
            self.label_room[level] = max(self.label_room[level], label)
            self.card_room[level] = max(self.card_room[level], length)
        self.centres = tidy_centres(self.child_counts, self.breadths, SIBLING_GAP[sideways])
        if not sideways:
            self._make_room_for_tags()
        self.spread(1.0)

    def _make_room_for_tags(self) -> None:
        """A tag hangs between two levels, unless an edge passes there."""
        fans: list[list[tuple[float, float]]] = [[] for _ in self.card_room]
        first = 1
        for level, count in zip(self.levels, self.child_counts, strict=True):
            if count:
                fans[level].append((self.centres[first], self.centres[first + count - 1]))
                first += count
        for card, level, centre in zip(self.cards, self.levels, self.centres, strict=True):
            if card.tag:
                before = bisect(fans[level], (centre + card.tag_width / 2,))
                is_crossed = before and fans[level][before - 1][1] > centre - card.tag_width / 2
                if is_crossed or not fans[level]:
                    length = card.height + TAG_GAP + TAG_HEIGHT - (4 if is_crossed else 0)
                    self.card_room[level] = max(self.card_room[level], length)

    def spread(self, factor: float) -> None:
        """Move the cards further apart, across."""
        self.centres = [centre * factor for centre in self.centres]
        placed = list(zip(self.centres, self.breadths, strict=True))
        self.start = min([centre - breadth / 2 for centre, breadth in placed]) - MARGIN
        stop = max([centre + breadth / 2 for centre, breadth in placed]) + MARGIN
        self.across = stop - self.start

    def along(self, bend: float) -> float:
        bends = bend * (len(self.card_room) - 1)
        return sum(self.label_room) + sum(self.card_room) + bends + 2 * MARGIN

    def zoom_to_fit(self, room: Size) -> float:
        across, along = room[::-1] if self.sideways else room
        return min(across / self.across, along / self.along(LEAST_BEND[self.sideways]))


@dataclass(frozen=True, eq=False)
class Scene:
    tree: Tree
    style: Style
    cards: list[Card]
    size: Size
    ids: Longs
    parents: Longs  # positions in `cards`; the top is its own parent
    levels: Longs
    boxes: FloatGrid
    labels: FloatGrid
    tags: FloatGrid
    bends: FloatGrid  # per level, where the edges to it start and stop curving
    edge_widths: Floats
    edge_starts: Floats  # across; siblings leave their parent side by side
    position_of: Longs  # per node id; -1 where it is not drawn
    rows: Floats

    @property
    def sideways(self) -> bool:
        return bool(self.style.sideways)

    @property
    def shows_levels(self) -> bool:
        """Whether the cards are coloured by rates or means, rather than by their answers."""
        return bool(self.style.rates or self.measure) or not self.tree.target.choices

    @property
    def measure(self) -> Measured | None:
        """The one that colours the cards."""
        return self.tree.policy.figures.measure(self.style.measure)

    @cached_property
    def blocks(self) -> FloatGrid:
        """Each card with its label and tag, as four rows: left, top, right, bottom."""
        parts = np.stack([self.boxes.T, self.labels.T, self.tags.T])
        return np.concatenate([parts[:, :2].min(axis=0), parts[:, 2:].max(axis=0)])

    @cached_property
    def reaches(self) -> FloatGrid:
        """Like `blocks`, but with the edge from the parent."""
        blocks, above = self.blocks, self.boxes[self.parents].T
        low, high = np.minimum(blocks[:2], above[:2]), np.maximum(blocks[2:], above[2:])
        return np.concatenate([low, high])

    def find(self, node_id: int) -> int | None:
        position = int(self.position_of[node_id])
        return None if position < 0 else position

    def children(self, position: int) -> range:
        first, stop = np.searchsorted(self.parents[1:], [position, position + 1]) + 1
        return range(first, stop)

    def centre(self, position: int) -> tuple[float, float]:
        left, top, right, bottom = self.boxes[position].tolist()
        return (left + right) / 2, (top + bottom) / 2

    def hit(self, x: float, y: float, slack: Size = (0, 0)) -> tuple[int, bool] | None:
        """The card at a point, and whether the point is on its tag."""
        near = touching(self.blocks, (x - slack[0], y - slack[1], x + slack[0], y + slack[1]))
        if not len(near):
            return None
        position = min(near.tolist(), key=lambda n: np.hypot(*np.subtract(self.centre(n), (x, y))))
        _, _, right, bottom = self.boxes[position]
        is_beyond = x > right if self.sideways else y > bottom
        return position, bool(self.cards[position].tag and is_beyond)


def touching(sides: FloatGrid, box: Box) -> Longs:
    left, top, right, bottom = box
    inside = (sides[2] >= left) & (sides[0] <= right) & (sides[3] >= top) & (sides[1] <= bottom)
    return np.flatnonzero(inside)


def scene_of(draft: SceneDraft, bend: float) -> Scene:
    """`bend` is the room between two levels in which edges curve."""
    cards, sideways, levels = draft.cards, draft.sideways, np.array(draft.levels)
    label_room, card_room = np.array(draft.label_room), np.array(draft.card_room)
    level_ends = np.cumsum(label_room + card_room + bend) - bend + MARGIN
    card_starts = level_ends - card_room
    centres, starts = np.array(draft.centres) - draft.start, card_starts[levels]

    def column(name: str) -> Floats:
        return np.array([getattr(card, name) for card in cards], float)

    def rectangles(sizes: tuple[Floats, Floats], start: Floats, before: bool = False) -> FloatGrid:
        breadth, length = sizes[::-1] if sideways else sizes
        start = start - length if before else start
        sides = np.stack([centres - breadth / 2, start, centres + breadth / 2, start + length], 1)
        return sides[:, [1, 0, 3, 2]] if sideways else sides

    boxes = rectangles((column("width"), column("height")), starts)
    tag_widths, rows = column("tag_width"), column("rows")
    has_tag = tag_widths > 0
    parents = np.concatenate([[0], np.repeat(np.arange(len(cards)), draft.child_counts)])
    widths, offsets = _edge_widths(rows, parents)
    position_of = np.full(draft.tree.id_count, -1)
    members = [node for card in cards for node in card.nodes]
    position_of[members] = np.repeat(np.arange(len(cards)), [len(card.nodes) for card in cards])
    size = draft.across, draft.along(bend)
    return Scene(
        draft.tree,
        draft.style,
        cards,
        size[::-1] if sideways else size,
        np.array([card.nodes[0] for card in cards]),
        parents,
        levels,
        boxes,
        rectangles((column("label_width"), column("label_height")), starts, before=True),
        rectangles(
            (tag_widths, np.where(has_tag, TAG_HEIGHT, 0)),
            boxes[:, 3 - sideways] + TAG_GAP * has_tag,
        ),
        np.stack([card_starts - label_room - bend, card_starts - label_room], 1),
        widths,
        centres[parents] + offsets,
        position_of,
        rows,
    )


def _edge_widths(rows: Floats, parents: Longs) -> tuple[Floats, Floats]:
    """Each edge's width, and how far from its parent's centre it leaves."""
    flows = THICKEST_EDGE * rows / (rows[0] or 1)
    flows[0] = 0
    before = np.cumsum(flows) - flows
    family = np.bincount(parents, flows)[parents]
    offsets = before - before[np.searchsorted(parents, parents)] + (flows - family) / 2
    return np.maximum(flows, THINNEST_EDGE), offsets
