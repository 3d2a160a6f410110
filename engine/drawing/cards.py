"""What each node says in the picture, and the room that this takes."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import networkx as nx
import numpy as np

from engine.browse.folding import leaves_before_pruning
from engine.drawing.typefaces import Typefaces, one_line
from engine.kernels.arrays import Floats
from engine.model.conditions import MOST_PRINTED, any_of, summed_up
from engine.model.tree import Tree
from engine.model.tree_shape import Origin
from engine.phrases import amount, counted, quoted, rate_text
from engine.statistics import shares_of

MOST_CATEGORIES = 5  # named on one edge
MOST_MEASURES = 4  # on a card; the Node panel and the segment table have all
LABEL_SPANS = 1.1, 1.7, 2.6  # where an edge's label wraps, against a card's title
PADDING, TOP_PADDING, BAR_ROOM, LEAST_WIDTH, ASIDE_GAP = 7, 3, 9, 48, 4
LABEL_MARGINS, TAG_PADDING = (6, 2), 12  # of both sides together; across, then down
# Against the width at which a title wraps.
LONGEST_CUT_NOTE, LONGEST_CLASS_ASIDE = 1.3, 0.7
FEWEST_ROWS_COUNTED = 0.05  # less would read "0 rows"
MARKS: dict[int, str] = {Origin.RAISED: "↑ raised", Origin.BY_HAND: "by hand"}


@dataclass(frozen=True)
class Style:
    """The choices that change the picture's geometry. None leaves one to `arrange`."""

    sideways: bool | None = None
    ghosts: bool | None = None
    merged: bool = False
    rates: bool | None = None  # of the class of interest, in place of the answers
    measure: str | None = None  # the one to colour by
    exact: frozenset[int] = frozenset()  # the columns whose cuts aren't shown as whole numbers


def shows_rates(tree: Tree, style: Style) -> bool:
    """In place of the answers. A tree without choices has nothing but its levels to show."""
    if not tree.target.choices:
        return False
    if not tree.classes:
        return True
    if style.rates is not None:
        return style.rates
    is_asked_for = tree.target.is_interest_chosen or bool(tree.policy.payoffs)
    return is_asked_for or (len(tree.classes) == 2 and not tree.is_for_teaching)


def answers_follow_rates(tree: Tree) -> bool:
    """Whether every leaf answers its likeliest class, with no money, weight or hand in it."""
    is_steered = tree.policy.payoffs or tree.policy.answers or tree.target.has_class_weights
    return bool(tree.classes) and not is_steered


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
    segment: str  # a leaf's number
    level: float  # 0 without rows
    width: float = 0.0
    height: float = 0.0
    label_width: float = 0.0
    label_height: float = 0.0
    tag_width: float = 0.0


class _Words(NamedTuple):
    title: str
    aside: str
    notes: list[str]


class CardMaker:
    """Makes each card once, however many foldings of the graph are tried."""

    def __init__(
        self,
        tree: Tree,
        graph: nx.DiGraph,
        rates: bool,
        text: Typefaces,
        label_span: float = LABEL_SPANS[0],
    ):
        self._label_width = label_span * text.wrap_width
        self.tree, self.graph, self.text, self._rates = tree, graph, text, rates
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
        is_merged = len(nodes) > 1
        if is_merged:
            nodes = sorted(nodes, key=lambda each: -facts[each]["rows"])
        node, totals = nodes[0], tree.pooled_totals(nodes)
        rows = sum(facts[each]["rows"] for each in nodes)
        is_ghost, has_split = not tree.is_live[node], bool(tree.branch_count[node])
        is_question = has_split if is_ghost else facts[node]["column"] is not None
        is_folded = has_split and (is_question or ghosts) and not (is_open or is_merged)
        is_segment = not (is_question or is_ghost or is_merged)
        if is_question:
            words = _Words(self._question(node), "", self._question_notes(nodes, rows, totals))
        else:
            words = self._leaf_words(nodes, rows, totals)
        title, aside, notes = words
        if rows and not is_merged:
            notes += self._measure_notes(node)
        if is_segment and (name := tree.policy.names.get(node)):
            title, aside, notes = name, "", [f"{title} {aside}".strip(), *notes]
        if has_split and is_open and not is_question:
            room = LONGEST_CUT_NOTE * self.text.wrap_width
            notes.append(self.text.note.shortened(f"cut: {self._question(node)}", room))
        tag = self._tag(node, is_question, is_ghost) if is_folded else ""
        return Card(
            nodes=tuple(nodes),
            is_question=is_question,
            is_ghost=is_ghost,
            is_folded=is_folded,
            rows=rows,
            counts=self._counts(nodes, rows),
            label=label,
            title=self.text.title.wrap(title, self.text.wrap_width),
            aside=aside,
            notes=self._notes.setdefault(tuple(notes), tuple(notes)),
            mark=self._mark(node, is_question),
            tag=f"{len(nodes):,} alike" if is_merged else tag,
            segment=str(tree.segment_numbers[node]) if is_segment else "",
            level=float(np.nan_to_num(tree.target.level(totals))) if rows else 0.0,
        )

    def _counts(self, nodes: list[int], rows: float) -> tuple[float, ...]:
        """The rows, shared among the classes as the card's bar shows them."""
        tree = self.tree
        if not tree.classes:
            return ()
        if rows and tree.has_sampling_weights:
            return tuple((rows * shares_of(tree.real_totals[nodes].sum(axis=0))).tolist())
        if len(nodes) == 1:
            return tuple(self.graph.nodes[nodes[0]]["counts"])
        return tuple(tree.counts[nodes].sum(axis=0).tolist())

    def _mark(self, node: int, is_question: bool) -> str:
        origin = Origin.BY_HAND if node in self.tree.policy.answers else int(self.tree.origin[node])
        return MARKS.get(origin, "") if is_question or origin == Origin.BY_HAND else ""

    def _question(self, node: int) -> str:
        return self.tree.features[self.tree.column[node]].title.rstrip("?？") + "?"

    def _question_notes(self, nodes: list[int], rows: float, totals: Floats) -> list[str]:
        target = self.tree.target
        if rows and (self._rates or not target.choices):
            return target.question_lines(totals, rows)
        if rows and target.has_class_weights:
            return [_rows_text(rows), f"weighted {amount(self.tree.totals[nodes].sum())}"]
        return [_rows_text(rows)]

    def _leaf_words(self, nodes: list[int], rows: float, totals: Floats) -> _Words:
        tree, notes = self.tree, [_rows_text(rows)]
        answer = tree.target.answer_text(tree.node_answers[nodes[0]])
        if not (rows and tree.target.choices):
            return _Words(answer, "", notes)
        if self._rates:
            level = tree.target.level_text(float(tree.target.level(totals)))
            notes += tree.target.leaf_lines(totals)
            return _Words(level or "–", self._class_aside, notes + self._answer_notes(answer))
        if not tree.classes:
            return _Words(answer, "", notes)
        code = tree.predicted_class[nodes[0]]
        if tree.target.has_class_weights:
            weights = tree.totals[nodes].sum(axis=0)
            whole = weights.sum()
            notes.append(f"weighted {amount(whole)} · {rate_text(weights[code] / whole)}")
        share = rate_text(shares_of(totals)[code])
        # "1 100%" would read as one number.
        return _Words(answer, f"· {share}" if answer[-1:].isdigit() else share, notes)

    @cached_property
    def _class_aside(self) -> str:
        """What a rate is of. A long name is left to the legend."""
        name = one_line(self.tree.target.name_of_interest or "")
        if self.text.note.width(name) > LONGEST_CLASS_ASIDE * self.text.wrap_width:
            return ""
        return quoted(name) if name[:1].isdigit() else name

    def _answer_notes(self, answer: str) -> list[str]:
        """Under a rate, unless the answer follows from that alone."""
        text, said = self.text, answer if self.tree.target.terms.action else f"answer: {answer}"
        if answers_follow_rates(self.tree):
            return []
        if text.in_full:
            return list(text.note.wrap(said, text.wrap_width))
        return [text.note.shortened(said, text.wrap_width)]

    def _measure_notes(self, node: int) -> list[str]:
        notes, face = list[str](), self.text.note
        for each in self.tree.policy.figures.measures[:MOST_MEASURES]:
            value = "–" if math.isnan(each.values[node]) else each.kind.text(each.values[node])
            name = face.shortened(one_line(each.name), 2 * self.text.wrap_width)
            notes += face.wrap_pieces([*f"{name}:".split(), value], self.text.wrap_width)
        return notes

    def _tag(self, node: int, is_question: bool, is_ghost: bool) -> str:
        if not is_question:
            return "pruned"
        leaves = self._leaves_before_pruning if is_ghost else self.tree.leaves_below
        return f"+ {leaves[node]:,.0f} leaves"

    def _label(self, nodes: list[int], parent: int | None) -> tuple[str, ...]:
        if parent is None:
            return ()
        labels = [self.graph.get_edge_data(parent, node)["pieces"] for node in nodes]
        if not self.tree.features[self.tree.column[parent]].categories:
            return tuple(labels[0])  # a line for each piece, so that no number is broken
        pieces = any_of(summed_up(labels, MOST_PRINTED if self.text.in_full else MOST_CATEGORIES))
        return self.text.label.wrap_pieces(pieces, self._label_width)

    def _measured(self, card: Card) -> Card:
        text = self.text
        last_line = text.title.width(card.title[-1])
        if card.aside:
            last_line += ASIDE_GAP + text.note.width(card.aside)
        notes = (*card.notes, card.mark) if card.mark else card.notes
        widest = max(text.title.widest(card.title), last_line, text.note.widest(notes))
        card.width = max(math.ceil(widest) + 2 * PADDING, LEAST_WIDTH)
        lines = len(card.title) * text.title.line + len(notes) * text.note.line
        card.height = TOP_PADDING + lines + (BAR_ROOM if card.rows or card.segment else TOP_PADDING)
        if card.label:
            card.label_width = text.label.widest(card.label) + LABEL_MARGINS[0]
            card.label_height = len(card.label) * text.label.line + LABEL_MARGINS[1]
        if card.tag:
            card.tag_width = text.tag.width(card.tag) + TAG_PADDING
        return card


def _rows_text(rows: float) -> str:
    if not rows:
        return "no rows"
    return counted(rows, "row") if rows >= FEWEST_ROWS_COUNTED else "<0.1 rows"
