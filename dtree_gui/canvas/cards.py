"""What each node says in the picture, and the room that this takes."""

import math
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from dtree_gui.canvas.lettering import Lettering
from engine.analysis.folding import leaves_before_pruning
from engine.kernels.arrays import Floats
from engine.model.tree import Origin, Tree
from engine.phrases import amount, counted, listed, percent

MOST_CATEGORIES = 5  # named on one edge
LABEL_SPANS = 1.1, 1.7, 2.6  # where an edge's label wraps, against a card's title
PADDING, TOP_PADDING, BAR_ROOM, LEAST_WIDTH, ASIDE_GAP = 7, 3, 9, 48, 4
MARKS: dict[int, str] = {Origin.RAISED: "↑ raised", Origin.BY_HAND: "by hand"}


@dataclass(frozen=True)
class Style:
    """The choices that change the picture's geometry. None leaves one to `arrange`."""

    sideways: bool | None = None
    ghosts: bool | None = None
    merged: bool = False
    share_of: int | None = None  # the class whose share gives the colours


@dataclass(slots=True)
class Card:
    nodes: tuple[int, ...]  # several if like leaves are merged, the heaviest first
    is_question: bool
    is_ghost: bool
    is_folded: bool
    rows: float
    counts: tuple[float, ...]
    label: tuple[str, ...]  # of the edge that leads here
    title: tuple[str, ...]
    aside: str  # after the title
    notes: tuple[str, ...]
    mark: str
    tag: str  # what a click would unfold
    width: float = 0.0
    height: float = 0.0
    label_width: float = 0.0
    label_height: float = 0.0
    tag_width: float = 0.0


class CardMaker:
    """Makes each card once, however many foldings of the graph are tried."""

    def __init__(
        self,
        tree: Tree,
        graph: nx.DiGraph,
        share_of: int | None,
        text: Lettering,
        label_span: float = LABEL_SPANS[0],
    ):
        self._label_width = label_span * text.wrap_width
        self.tree, self.graph, self.text, self._share_of = tree, graph, text, share_of
        self._made: dict[tuple[int, int, bool, bool], Card] = {}
        self._notes: dict[tuple[str, ...], tuple[str, ...]] = {}  # most cards share theirs

    @cached_property
    def _leaves_before_pruning(self) -> Floats:
        return leaves_before_pruning(self.tree)

    def card(self, nodes: list[int], parent: int | None, is_open: bool, ghosts: bool) -> Card:
        key = nodes[0], len(nodes), is_open, ghosts
        if key not in self._made:
            self._made[key] = self._measured(self._written(nodes, parent, is_open, ghosts))
        return self._made[key]

    def _written(self, nodes: list[int], parent: int | None, is_open: bool, ghosts: bool) -> Card:
        tree, facts, label = self.tree, self.graph.nodes, self._label(nodes, parent)
        node = nodes[0]
        rows, counts = facts[node]["rows"], facts[node].get("counts", ())
        if len(nodes) > 1:
            nodes = sorted(nodes, key=lambda each: -facts[each]["rows"])
            node, rows = nodes[0], sum(facts[each]["rows"] for each in nodes)
            counts = tuple(map(sum, zip(*(facts[n].get("counts", ()) for n in nodes), strict=True)))
        is_ghost, has_split = not tree.is_live[node], bool(tree.branch_count[node])
        is_question = has_split if is_ghost else facts[node]["column"] is not None
        is_folded = has_split and not is_open and (is_question or ghosts) and len(nodes) == 1
        answer = facts[node]["prediction"]
        answer = tree.target.figure(answer) if tree.is_regression else answer
        aside, notes = self._figures(nodes, rows, counts, is_question)
        if aside and answer[-1:].isdigit():  # "1 100%" would read as one number
            aside = f"· {aside}"
        if tree.is_regression and is_question:
            notes.append(f"mean {answer}")
        if has_split and is_open and not is_question:
            cut = f"cut: {self._question(node)}"
            notes.append(self.text.note.shortened(cut, 1.3 * self.text.wrap_width))
        origin = int(tree.origin[node])
        tag = self._tag(node, is_question, is_ghost) if is_folded else ""
        title = self._question(node) if is_question else answer
        return Card(
            nodes=tuple(nodes),
            is_question=is_question,
            is_ghost=is_ghost,
            is_folded=is_folded,
            rows=rows,
            counts=counts,
            label=label,
            title=self.text.title.wrap(title, self.text.wrap_width),
            aside=aside,
            notes=self._notes.setdefault(tuple(notes), tuple(notes)),
            mark=MARKS.get(origin, "") if is_question or origin == Origin.BY_HAND else "",
            tag=f"{len(nodes):,} alike" if len(nodes) > 1 else tag,
        )

    def _question(self, node: int) -> str:
        return self.tree.features[self.tree.column[node]].name.rstrip("?？") + "?"

    def _figures(
        self, nodes: list[int], rows: float, counts: tuple[float, ...], is_question: bool
    ) -> tuple[str, list[str]]:
        """The answer's share of the real rows, and the lines below the title."""
        tree = self.tree
        if not rows:
            return "", ["no rows"]
        notes = [counted(rows, "row") if rows >= 0.05 else "<0.1 rows"]
        if tree.is_regression:
            return "", notes
        answer = tree.predicted_class[nodes[0]]
        if tree.is_weighted:
            weights = tree.totals[nodes].sum(axis=0)
            share = "" if is_question else f" · {percent(weights[answer] / weights.sum())}"
            notes.append(f"weighted {amount(weights.sum())}{share}")
        if self._share_of is not None:
            line = f"{percent(counts[self._share_of] / rows)} {tree.classes[self._share_of]}"
            return "", [*notes, self.text.note.shortened(line, self.text.wrap_width)]
        return "" if is_question else percent(counts[answer] / rows), notes

    def _tag(self, node: int, is_question: bool, is_ghost: bool) -> str:
        if not is_question:
            return "pruned"
        leaves = self._leaves_before_pruning if is_ghost else self.tree.leaves_below
        return f"+ {leaves[node]:,.0f} leaves"

    def _label(self, nodes: list[int], parent: int | None) -> tuple[str, ...]:
        if parent is None:
            return ()
        labels = [self.graph.get_edge_data(parent, node)["label"] for node in nodes]
        if not math.isnan(self.tree.threshold[parent]):  # a number is never broken or shortened
            return tuple(labels[0].replace(" or ", "\nor ").split("\n"))
        most = MOST_CATEGORIES if len(labels) > MOST_CATEGORIES + 1 else None
        return self.text.label.wrap_list(listed(labels, "or", most), self._label_width)

    def _measured(self, card: Card) -> Card:
        text = self.text
        last_line = text.title.width(card.title[-1])
        if card.aside:
            last_line += ASIDE_GAP + text.note.width(card.aside)
        notes = (*card.notes, card.mark) if card.mark else card.notes
        widest = max(text.title.widest(card.title), last_line, text.note.widest(notes))
        card.width = max(math.ceil(widest) + 2 * PADDING, LEAST_WIDTH)
        lines = len(card.title) * text.title.line + len(notes) * text.note.line
        card.height = TOP_PADDING + lines + (BAR_ROOM if card.rows else TOP_PADDING)
        if card.label:
            card.label_width = text.label.widest(card.label) + 6
            card.label_height = len(card.label) * text.label.line + 2
        if card.tag:
            card.tag_width = text.tag.width(card.tag) + 12
        return card
