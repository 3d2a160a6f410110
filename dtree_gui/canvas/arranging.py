"""From a tree and the user's choices to a scene, opening as much as stays readable."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from dtree_gui.canvas.camera import DETAIL_ZOOM, LARGEST_FIT
from dtree_gui.canvas.lettering import Lettering
from engine.browse.folding import (
    Folding,
    inner_below,
    live_inner,
    most_telling_first,
    paths_to_findings,
)
from engine.drawing.cards import LABEL_SPANS, MOST_CATEGORIES, CardMaker, Style, shows_rates
from engine.drawing.scene import LEAST_BEND, ROOMY_BEND, Scene, SceneDraft, Size, scene_of
from engine.model.conditions import with_exact_cuts
from engine.model.graph import to_networkx
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.progress import Progress

READABLE_ZOOM = 0.82
WHOLE_TREE_ZOOM = 0.72  # seeing all of a tree, or its findings, is worth slightly smaller letters
MOST_OPENING_NODES = 110
MOST_MISFITS = 6
MOST_SPREAD = 1.4
SIDEWAYS_ADVANTAGE = 1.25
WIDER_ADVANTAGE = 1.02


@dataclass(frozen=True)
class SceneRequest:
    """Everything that a scene depends on."""

    tree: Tree
    folding: Folding
    style: Style
    room: Size
    lit: frozenset[int] = frozenset()  # unfolded for a case

    @property
    def node_count(self) -> int:
        """At most so many nodes are laid out, besides those of the opening."""
        opened = self.folding.expanded(self.tree, {self.folding.top, *self.lit})
        return int(self.tree.branch_count[list(opened)].sum())


def arrange(wish: SceneRequest, text: Lettering, progress: Progress | None = None) -> Scene:
    wish = replace(wish, style=replace(wish.style, rates=shows_rates(wish.tree, wish.style)))
    tree, folding, style = wish.tree, wish.folding, wish.style
    opening: set[int] = set()
    if folding.depth is None or style.sideways is None or style.ghosts is None:
        style, opening = _Opener(wish, text).best()
    expanded = folding.expanded(tree, wish.lit | (opening if folding.depth is None else set()))
    if not style.ghosts:
        expanded = set(live_inner(tree, expanded))
    graph = to_networkx(with_exact_cuts(tree, style.exact), expanded, folding.top, MOST_CATEGORIES)

    def drafted(label_span: float) -> SceneDraft:
        maker = CardMaker(tree, graph, bool(style.rates), text, label_span)
        return SceneDraft(maker, folding.top, expanded, style, folding.revealed, progress)

    draft = drafted(LABEL_SPANS[0])
    for label_span in LABEL_SPANS[1:]:  # wider labels take fewer lines
        if not _is_too_tall(draft, wish.room):
            break
        wider = drafted(label_span)
        if wider.zoom_to_fit(wish.room) > WIDER_ADVANTAGE * draft.zoom_to_fit(wish.room):
            draft = wider
    graph.remove_nodes_from(list(graph))  # freed in one go, a large one would stall the window
    _loosen(draft, wish.room)
    return scene_of(draft, _bend(draft, wish.room))


def _is_too_tall(draft: SceneDraft, room: Size) -> bool:
    """Whether its height alone keeps a small top-down tree from its full size."""
    is_small = not draft.sideways and len(draft.cards) <= MOST_OPENING_NODES
    return is_small and draft.zoom_to_fit(room) < min(1.0, room[0] / draft.across)


def _loosen(draft: SceneDraft, room: Size) -> None:
    """A small tree uses some of the room that it would leave at its sides."""
    zoom = min(draft.zoom_to_fit(room), LARGEST_FIT)
    spare = 0.94 * room[draft.sideways] / zoom / draft.across
    if spare > 1 and zoom > DETAIL_ZOOM:
        draft.spread(min(spare, MOST_SPREAD))


def _bend(draft: SceneDraft, room: Size) -> float:
    """Edges get whatever room the cards leave."""
    least, roomy = LEAST_BEND[draft.sideways], ROOMY_BEND[draft.sideways]
    zoom = min(draft.zoom_to_fit(room), 1.0)
    if zoom < DETAIL_ZOOM:  # it will be panned in any case
        return roomy
    spare = room[not draft.sideways] / zoom - draft.along(least)
    return min(roomy, least + 0.9 * spare / max(draft.levels[-1], 1))


class _Opener:
    """Tries foldings of a tree against the room: its findings first, then what tells the most."""

    def __init__(self, wish: SceneRequest, text: Lettering) -> None:
        self._wish, self._top = wish, wish.folding.top
        tree = wish.tree
        self._order = most_telling_first(tree, self._top, MOST_OPENING_NODES)
        self._paths = paths_to_findings(tree, bool(wish.style.rates)) if self._top == ROOT else []
        self._with_ghosts: set[int] = set()
        if wish.style.ghosts is not False and tree.is_cut.any():
            everything = inner_below(tree, self._top, MOST_OPENING_NODES, ghosts=True)
            if tree.branch_count[everything].sum() <= MOST_OPENING_NODES / 2:
                self._with_ghosts = set(everything.tolist())
        tried = self._with_ghosts.union(self._order, *self._paths)
        graph = to_networkx(tree, tried, self._top, MOST_CATEGORIES)
        self._maker = CardMaker(tree, graph, bool(wish.style.rates), text)
        self._zooms: dict[Hashable, float] = {}  # the same foldings are asked for again

    def best(self) -> tuple[Style, set[int]]:
        style = self._wish.style
        if style.sideways is None:
            down, side = (self._merit(replace(style, sideways=way)) for way in (False, True))
            style = replace(style, sideways=bool(side > SIDEWAYS_ADVANTAGE * down))
        opened = self._opening(replace(style, ghosts=bool(style.ghosts)))
        if style.ghosts is False:
            return style, opened
        haunted = replace(style, ghosts=True)
        if self._with_ghosts and self._zoom(self._with_ghosts, haunted) >= WHOLE_TREE_ZOOM:
            return haunted, self._with_ghosts
        bearable = min(WHOLE_TREE_ZOOM, 0.93 * self._zoom(opened, replace(style, ghosts=False)))
        return replace(
            style, ghosts=style.ghosts or self._zoom(opened, haunted) >= bearable
        ), opened

    def _zoom(self, opened: set[int], style: Style) -> float:
        key = frozenset(opened), style.sideways, bool(style.ghosts)
        if key not in self._zooms:
            draft = SceneDraft(self._maker, self._top, opened, style)
            self._zooms[key] = draft.zoom_to_fit(self._wish.room)
        return self._zooms[key]

    def _merit(self, style: Style) -> float:
        """How much of the tree can be read at once."""
        opened = self._opening(style)
        rows = self._wish.tree.row_counts[list(opened)].sum()
        rows *= 1 + sum(opened.issuperset(path) / 2**n for n, path in enumerate(self._paths))
        return rows * min(self._zoom(opened, style) / WHOLE_TREE_ZOOM, 1.0) ** 2

    def _opening(self, style: Style) -> set[int]:
        everything = set(self._order).union(*self._paths)
        if self._zoom(everything, style) >= WHOLE_TREE_ZOOM:
            return everything
        opened, misfits = set(self._order[:1]), 0
        for path in self._paths:
            if self._zoom(opened.union(path), style) >= WHOLE_TREE_ZOOM:
                opened.update(path)
        least = min(READABLE_ZOOM, self._zoom(opened, style))
        for node in self._order[1:]:
            if node in opened or self._wish.tree.parent[node] not in opened:
                continue
            if self._zoom(opened | {node}, style) >= least:
                opened.add(node)
            elif (misfits := misfits + 1) == MOST_MISFITS:
                break
        return opened
