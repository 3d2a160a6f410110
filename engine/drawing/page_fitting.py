"""Fitting a tree to a page with no word cut short, or to as many pages as it takes."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from engine.browse.folding import paths_to_findings
from engine.drawing.cards import CardMaker, Style, shows_rates
from engine.drawing.scene import ROOMY_BEND, Scene, SceneDraft, Size, scene_of
from engine.drawing.typefaces import Typefaces
from engine.errors import UserError
from engine.model.conditions import MOST_PRINTED, with_exact_cuts
from engine.model.graph import to_networkx
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.phrases import quoted
from engine.progress import Progress

LABEL_SPANS = 1.7, 1.1, 0.7, 2.6, 4.0, 6.5  # against a card's title; the usual one first
TIGHT_BEND = 13.0, 16.0  # top-down, then sideways
ADVANTAGE = 1.04  # what another way must gain to be preferred
LARGEST_ZOOM, MOST_SPREAD = 1.5, 1.7
MOST_CARDS_ON_A_PAGE = 80
LEAST_ZOOM_TO_SPREAD, FILLED_SHARE = 0.5, 0.97  # of the room across
WIDEST_NUMBER = 88

Maker = TypeVar("Maker", bound=CardMaker)


@dataclass(frozen=True)
class TreePart:
    opened: frozenset[int]
    top: int = ROOT
    hidden: frozenset[int] = frozenset()  # branches of opened nodes that are left out

    @classmethod
    def whole(cls, tree: Tree) -> "TreePart":
        return cls(frozenset(tree.inner_ids.tolist()))


@dataclass(frozen=True)
class TreePage:
    scene: Scene
    zoom: float
    number: int
    comes_from: int | None  # the page that has its top card's parent
    goes_on: Mapping[int, int]  # by folded node, the page where it is opened
    shared_with: tuple[int, ...]  # the pages with its top card's other branches


class PageCards(CardMaker):
    """A folded card says where it is continued."""

    noun = "part"
    goes_on: Mapping[int, int] = {}

    def _tag(self, node: int, is_question: bool, is_ghost: bool) -> str:
        return f"see {self.noun} {self.goes_on.get(node, WIDEST_NUMBER)}"


class PageFitter:
    """Tries several widths of the conditions; top-down and sideways, unless the style says."""

    def __init__(
        self, tree: Tree, style: Style, text: Typefaces, room: Size, progress: Progress
    ) -> None:
        self.tree, self._text, self._room, self._progress = tree, text, room, progress
        self._style = replace(style, rates=shows_rates(tree, style), ghosts=bool(style.ghosts))
        paths = reversed(paths_to_findings(tree, bool(self._style.rates)))
        self._on_paths = {node: rank for rank, path in enumerate(paths, 1) for node in path}

    def fitted(self, part: TreePart, kind: type[CardMaker] = CardMaker) -> tuple[Scene, float]:
        """The scene, and the zoom at which it fills the room."""
        return self._finished(part, self._makers(part, kind))

    def pages(self, kind: type[PageCards], first: int = 1) -> list[TreePage]:
        """The whole tree at a zoom of 1 or more, numbered from `first`."""
        parts, waiting = [], [ROOT]
        while waiting:
            found = list(self._parts_below(waiting.pop(), kind))
            parts += found
            waiting += reversed([node for part in found for node in self._folded(part)])
        numbered = list(enumerate(parts, first))
        goes_on = {part.top: number for number, part in reversed(numbered)}
        comes_from = {node: number for number, part in numbered for node in self._folded(part)}
        pages = []
        for number, part in numbered:
            makers = self._makers(part, kind)
            for maker in makers:
                maker.goes_on = goes_on
            onward = {node: goes_on[node] for node in self._folded(part)}
            others = tuple(n for n, other in numbered if other.top == part.top and n != number)
            scene, zoom = self._finished(part, makers)
            pages.append(TreePage(scene, zoom, number, comes_from.get(part.top), onward, others))
        return pages

    def first_page(self, kind: type[PageCards], number: int) -> TreePage | None:
        """As much from the top as one page holds. None if the first question needs several."""
        top = TreePart(frozenset([ROOT]))
        if not (fits := self._test(self._whole(ROOT), kind))(top):
            return None
        scene, zoom = self.fitted(self._opened(top, fits, closed=set()), kind)
        return TreePage(scene, zoom, number, None, {}, ())

    def _makers(self, part: TreePart, kind: type[Maker]) -> list[Maker]:
        tree = with_exact_cuts(self.tree, self._style.exact)
        graph = to_networkx(tree, part.opened, part.top, MOST_PRINTED)
        graph.remove_nodes_from(part.hidden)
        has_lists = any(self.tree.features[self.tree.column[n]].categories for n in part.opened)
        spans = LABEL_SPANS if has_lists else LABEL_SPANS[:1]
        return [kind(self.tree, graph, bool(self._style.rates), self._text, s) for s in spans]

    def _drafts(self, part: TreePart, makers: Sequence[CardMaker]) -> Iterator[SceneDraft]:
        for sideways in (False, True) if self._style.sideways is None else (self._style.sideways,):
            style = replace(self._style, sideways=sideways)
            for maker in makers:
                yield SceneDraft(maker, part.top, part.opened, style, progress=self._progress)

    def _zoom(self, draft: SceneDraft) -> float:
        across, along = self._room[::-1] if draft.sideways else self._room
        length = draft.along(TIGHT_BEND[draft.sideways])
        return min(across / draft.across, along / length, LARGEST_ZOOM)

    def _finished(self, part: TreePart, makers: Sequence[CardMaker]) -> tuple[Scene, float]:
        drafts = self._drafts(part, makers)
        zoom = self._zoom(draft := next(drafts))
        for other in drafts:
            if (gained := self._zoom(other)) > ADVANTAGE * zoom or zoom < 1 <= gained:
                draft, zoom = other, gained
        across, along = self._room[::-1] if draft.sideways else self._room
        spare = FILLED_SHARE * across / zoom / draft.across
        if zoom > LEAST_ZOOM_TO_SPREAD and spare > 1:
            draft.spread(min(spare, MOST_SPREAD))
        tight = TIGHT_BEND[draft.sideways]
        bend = tight + (along / zoom - draft.along(tight)) / max(draft.levels[-1], 1)
        return scene_of(draft, min(bend, ROOMY_BEND[draft.sideways])), zoom

    def _children(self, node: int) -> list[int]:
        parent = self.tree.node(node)
        return [child.id for child in parent.listed(parent.children)]

    def _folded(self, part: TreePart) -> list[int]:
        """From left to right."""
        found, waiting = [], [part.top]
        while waiting:
            if (node := waiting.pop()) in part.opened:
                waiting += [c for c in reversed(self._children(node)) if c not in part.hidden]
            elif self.tree.child_count[node]:
                found.append(node)
        return found

    def _whole(self, top: int) -> TreePart:
        nodes = [top]
        for node in nodes:  # which grows meanwhile
            nodes += self._children(node)
        return TreePart(frozenset(n for n in nodes if self.tree.child_count[n]), top)

    def _test(self, whole: TreePart, kind: type[PageCards]) -> Callable[[TreePart], bool]:
        """Whether a part of `whole` with the same top fits. The cards are measured once."""
        makers = self._makers(whole, kind)

        def fits(part: TreePart) -> bool:
            count = self.tree.child_count[list(part.opened)].sum() - len(part.hidden)
            drafts = self._drafts(part, makers)
            return count <= MOST_CARDS_ON_A_PAGE and any(self._zoom(d) >= 1 for d in drafts)

        return fits

    def _parts_below(self, top: int, kind: type[PageCards]) -> Iterator[TreePart]:
        """One part, unless the branches of `top` are too many for one page."""
        whole = self._whole(top)
        if (fits := self._test(whole, kind))(whole) or not whole.opened:
            yield whole
        elif fits(part := TreePart(frozenset([top]), top)):
            yield self._filled(part, fits, kind)
        else:
            yield from self._fan(top, kind)

    def _opened(
        self, part: TreePart, fits: Callable[[TreePart], bool], closed: set[int]
    ) -> TreePart:
        """As far as it fits: the way to the findings first, then what tells the most."""
        tree, tried = self.tree, set(closed)

        def urgency(node: int) -> tuple[int, bool, float]:
            """A last question would make a poor page of its own."""
            is_last = tree.leaves_below[node] == tree.child_count[node]
            return self._on_paths.get(node, 0), is_last, tree.gains_below[node]

        while waiting := [node for node in self._folded(part) if node not in tried]:
            tried.add(node := max(waiting, key=urgency))
            if fits(wider := replace(part, opened=part.opened | {node})):
                part = wider
        return part

    def _filled(
        self, part: TreePart, fits: Callable[[TreePart], bool], kind: type[PageCards]
    ) -> TreePart:
        """Leaves few and whole subtrees to other pages."""
        tree, closed = self.tree, set[int]()
        while True:
            folded = set(self._folded(part := self._opened(part, fits, closed)))
            for node in sorted(part.opened - {part.top}, key=lambda n: -tree.leaves_below[n]):
                below = self._whole(node)
                if len(below.opened & folded) > 1 and self._test(below, kind)(below):
                    closed.add(node)
                    part = replace(part, opened=part.opened - below.opened)
                    break
            else:
                return part

    def _fan(self, top: int, kind: type[PageCards]) -> Iterator[TreePart]:
        children = waiting = self._children(top)

        def with_only(shown: list[int]) -> TreePart:
            return TreePart(frozenset([top]), top, frozenset(children) - set(shown))

        def is_too_many(count: int) -> bool:
            return not self._test(part := with_only(waiting[:count]), kind)(part)

        while waiting:
            count = bisect_left(range(1, len(waiting) + 1), True, key=is_too_many)
            if not count:
                field = self.tree.features[self.tree.column[top]]
                raise UserError(
                    f"A condition on {quoted(field.title)} is too long for one page. "
                    "Group its categories, or export a picture."
                )
            even = math.ceil(len(waiting) / math.ceil(len(waiting) / count))
            part = with_only(waiting[:even])
            yield self._filled(
                part, self._test(replace(self._whole(top), hidden=part.hidden), kind), kind
            )
            waiting = waiting[even:]
