"""Keeps the canvas in step with the document, and with how the user has folded the tree."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from dtree_gui.canvas.arranging import SceneRequest, arrange
from dtree_gui.canvas.canvas import Canvas
from dtree_gui.canvas.explaining import explanation
from dtree_gui.canvas.lettering import Lettering
from dtree_gui.canvas.viewpoint import Anchor, anchor_in, around, camera_for, nearest_drawn
from dtree_gui.state.document import Document
from engine.browse.folding import Folding, Move, counterpart, lit_branches
from engine.drawing.cards import Style
from engine.drawing.highlights import Highlights, lit_shares
from engine.drawing.scene import Scene
from engine.kernels.arrays import Longs
from engine.model.node import Node
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT

LANE = "canvas"
MOST_NODES_AT_ONCE = 300  # more are laid out in a job
RESIZE_PAUSE_MS = 80
MAP_CLEARANCE = 8


class Presenter(QObject):
    changed = Signal()  # the scene

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._selection = document, document.selection
        self.canvas = canvas = Canvas(self._explain)
        self.tree: Tree | None = None  # lags behind the document's while the canvas is hidden
        self.folding, self.style = Folding(), Style()
        self._sideways: bool | None = None  # as it was chosen for the user
        self._selected: Node | None = None
        self._lit: frozenset[int] = frozenset()
        self._case: dict[int, float] = {}  # the path that was last followed
        self._keeps_view = False  # while a case is lit again only because the tree is new
        self._found: Longs = np.empty(0, np.int64)
        self._room = canvas.room
        self._pause = QTimer(self, singleShot=True, interval=RESIZE_PAUSE_MS)
        self._pause.timeout.connect(self._fill_room)
        document.opened.connect(self._forget)
        document.tree_changed.connect(self._follow_tree)
        self._selection.node_changed.connect(self._follow_selection)
        self._selection.lit_changed.connect(self._follow_case)
        canvas.chosen.connect(self._choose)
        canvas.toggled.connect(self._toggle_card)
        canvas.walked.connect(self._walk)
        canvas.resized.connect(self._follow_size)

    @property
    def scene(self) -> Scene | None:
        """None unless it is a picture of the document's tree."""
        scene = self.canvas.scene
        return scene if scene and scene.tree is self._document.tree else None

    def catch_up(self) -> None:
        """With whatever changed while the canvas was hidden."""
        is_new_selection = self._selection.node != self._selected and self._is_chosen_anew()
        if self.tree is not self._document.tree or self.tree is None:
            self._take_tree()
        scene = self.scene
        if self._selection.lit != self._case or (
            scene and scene.style.exact != self._selection.fractional
        ):
            self._follow_case()
        if is_new_selection and self._selection.node:
            self._reveal(self._selection.node)

    def wish(self, tree: Tree) -> SceneRequest:
        sideways = self._sideways if self.style.sideways is None else self.style.sideways
        style = replace(self.style, sideways=sideways, exact=self._selection.fractional)
        if style.ghosts is None and self._document.step is None and not tree.is_for_teaching:
            style = replace(style, ghosts=False)
        return SceneRequest(tree, self.folding, style, self._room, self._lit)

    def restyle(self, style: Style) -> None:
        node, self.style = self._selection.node, style
        if style.ghosts is False and node and node.is_ghost:
            self._selection.select(next(above.id for above in node.path if above.is_cut))
        if style.merged and node:
            self.folding = self.folding.after(Move.REVEAL, node)
        self._rebuild(self._anchor())

    def show_depth(self, depth: int | None) -> None:
        self.folding, self._lit = Folding(self.folding.top, depth), frozenset()
        self.canvas.is_moved = False
        self._rebuild(None, lambda: None if depth is None else self.canvas.fit())

    def focus_on(self, node_id: int) -> None:
        if self.tree:
            self.folding = replace(self.folding, top=node_id)
            if not self.tree.node(node_id).is_leaf:
                self.folding = self.folding.after(Move.UNFOLD, self.tree.node(node_id))
            self.canvas.is_moved = False
            self._rebuild(None)

    def toggle(self, node: Node) -> None:
        if self.scene and (position := self.scene.find(node.id)) is not None:
            self._toggle_card(position)

    def unfold_all(self, node: Node) -> None:
        self._move(Move.UNFOLD_ALL, node)

    def mark_found(self, node_ids: Longs) -> None:
        self._found = node_ids
        self._highlight()

    def _forget(self) -> None:
        self.folding, self.style, self._sideways = Folding(), Style(merged=self.style.merged), None
        self.tree, self._selected, self.canvas.is_moved = None, None, False
        self.canvas.show_message("")
        self.changed.emit()

    def _follow_tree(self) -> None:
        self._document.jobs.drop(LANE)
        self._found = self._found[:0]
        if self.canvas.isVisible():
            self._take_tree()

    def _take_tree(self) -> None:
        old, new = self.tree, self._document.tree
        anchor, before, node = self._anchor(), self._selected, self._selection.node
        was_drawn = self.canvas.scene is not None and self.canvas.marks.selected is not None
        self.tree, self._selected, self._lit = new, node, frozenset()
        self._keeps_view = self.canvas.is_moved and (self._keeps_view or bool(self._case))
        if new is None or node is None:
            self.folding = Folding()
            self.canvas.show_message(self._document.problem)
            self.changed.emit()
            return
        if old is None or old.target.name != new.target.name or old.classes != new.classes:
            self.folding, self.style = Folding(), replace(self.style, rates=None)
            self._sideways, self.canvas.is_moved, anchor = None, False, None
        else:
            self.folding = self.folding.carried(old, new)
            if old.recipe.method != new.recipe.method and not self.canvas.is_moved:
                self._sideways, anchor = None, None
        if was_drawn and before and node.id != ROOT:
            self.folding = self.folding.after(Move.REVEAL, node)
            if not node.is_leaf and (before.is_leaf or before.split != node.split):
                self.folding = self.folding.after(Move.UNFOLD, node)
        self._room = self.canvas.room
        self._rebuild(anchor)

    def _is_chosen_anew(self) -> bool:
        """Whether the selection is another node, and not the same one in another tree."""
        before, node = self._selected, self._selection.node
        return not (before and node and counterpart(before, node.tree)[0] == node)

    def _follow_size(self) -> None:
        if self.scene and not self.canvas.is_moved:
            self.canvas.look_through(
                camera_for(self.scene, self.canvas.room, self._anchor(), False)
            )
            self._pause.start()

    def _fill_room(self) -> None:
        scene, is_waiting = self.scene, self._document.jobs.is_busy(LANE)
        is_quick = scene and len(scene.cards) < MOST_NODES_AT_ONCE and not is_waiting
        if is_quick and self._room != self.canvas.room:
            self._room = self.canvas.room
            self._rebuild(self._anchor())

    def _follow_selection(self) -> None:
        node = self._selection.node
        if node and node != self._selected and node.tree is self.tree and self.canvas.isVisible():
            self._reveal(node)

    def _reveal(self, node: Node) -> None:
        self._selected, scene = node, self.scene
        position = scene.find(node.id) if scene else None
        if scene and position is not None and len(scene.cards[position].nodes) == 1:
            self._highlight()
            self._scroll_to([node.id])
            return
        self.folding = self.folding.after(Move.REVEAL, node)
        if all(above.id != self.folding.top for above in node.path):
            self.folding = replace(self.folding, top=ROOT)
        if node.is_ghost:
            self.style = replace(self.style, ghosts=True)
        self._rebuild(self._anchor(), lambda: self._scroll_to([node.id]))

    def _follow_case(self) -> None:
        scene, shares = self.scene, self._selection.lit
        if not (scene and self.canvas.isVisible()):
            return
        self._case, needed = shares, lit_branches(scene.tree, shares)
        then = self._highlight if self._keeps_view else self._scroll_to_case
        self._keeps_view = self._keeps_view and not shares
        drawn = [position for node in needed if (position := scene.find(node)) is not None]
        if all(map(scene.children, drawn)) and scene.style.exact == self._selection.fractional:
            self._highlight()
            then()
            return
        steps = (s for s in self.folding.steps if s.move is not Move.FOLD or s.node not in needed)
        self.folding, self._lit = replace(self.folding, steps=tuple(steps)), needed
        self._rebuild(self._anchor(), then)

    def _scroll_to_case(self) -> None:
        scene, lit = self.scene, self.canvas.marks.lit
        if scene and lit is not None and lit[0]:
            path = [0]
            while children := scene.children(path[-1]):
                path.append(max(children, key=lambda child: lit[child]))
            self._scroll_to(scene.ids[path[::-1]].tolist())

    def _scroll_to(self, node_ids: list[int]) -> None:
        """As many of these as can be shown, and the first in any case."""
        if scene := self.scene:
            positions = [nearest_drawn(scene, scene.tree.node(node)) for node in node_ids]
            canvas, first = self.canvas, around(scene, positions[:1])
            canvas.look_through(canvas.camera.showing(around(scene, positions)).showing(first))
            if not canvas.minimap.isHidden():
                corner = canvas.minimap.x() - MAP_CLEARANCE, canvas.minimap.y() - MAP_CLEARANCE
                canvas.look_through(canvas.camera.clearing(first, corner))

    def _choose(self, position: int) -> None:
        if self.scene:
            self._selected = None  # so that choosing it again still brings it into view
            self._selection.select(int(self.scene.ids[position]))

    def _toggle_card(self, position: int) -> None:
        if not (scene := self.scene):
            return
        card, node = scene.cards[position], scene.tree.node(scene.ids[position])
        if len(card.nodes) > 1:
            self._move(Move.REVEAL, node)
        elif scene.children(position):
            if self._selection.node and node in self._selection.node.path[:-1]:
                self._selection.select(node.id)
            self._move(Move.FOLD, node)
        elif node.branches:
            self._move(Move.UNFOLD, node)

    def _move(self, move: Move, node: Node) -> None:
        if not (scene := self.scene):
            return
        self.folding = self.folding.after(move, node)
        if node.is_cut and move in (Move.UNFOLD, Move.UNFOLD_ALL) and not scene.style.ghosts:
            self.style = replace(self.style, ghosts=True)
        anchor = anchor_in(scene, self.canvas.camera, scene.find(node.id))
        shown = [node.id, *(child.id for child in node.branches)]
        self._rebuild(anchor, lambda: self._scroll_to(shown))

    def _walk(self, across: int, deeper: int) -> None:
        scene, node = self.scene, self._selection.node
        if not (scene and node):
            return
        here = there = nearest_drawn(scene, node)
        if deeper < 0:
            there = int(scene.parents[here])
        elif deeper and (children := scene.children(here)):
            there = max(children, key=lambda child: scene.rows[child])
        elif deeper and scene.cards[here].is_folded:
            below = scene.tree.node(scene.ids[here]).branches
            self._selection.select(max(below, key=lambda child: child.rows).id)
            return
        elif (
            0 <= here + across < len(scene.cards)
            and scene.levels[here + across] == scene.levels[here]
        ):
            there = here + across
        self._choose(there)

    def _anchor(self) -> Anchor | None:
        canvas = self.canvas
        return (
            anchor_in(canvas.scene, canvas.camera, canvas.marks.selected) if canvas.scene else None
        )

    def _rebuild(self, anchor: Anchor | None, then: Callable[[], None] = lambda: None) -> None:
        jobs, canvas = self._document.jobs, self.canvas
        jobs.drop(LANE)
        if self.tree is None or self.tree is not self._document.tree:
            return
        wish = self.wish(self.tree)

        def show(scene: Scene) -> None:
            self._show(scene, anchor)
            then()

        if wish.node_count <= MOST_NODES_AT_ONCE:
            show(arrange(wish, canvas.text))
            return
        if self.scene is None:
            self._show_meanwhile(wish, anchor)
        jobs.start(
            LANE,
            lambda progress: arrange(wish, Lettering(), progress),
            show,
            "Laying out the tree",
            on_cancel=lambda: self.show_depth(None),
        )

    def _show_meanwhile(self, wish: SceneRequest, anchor: Anchor | None) -> None:
        """A new tree is on show at once, folded, until its large layout arrives."""
        folded = replace(wish, folding=Folding(wish.folding.top), lit=frozenset())
        if folded.node_count <= MOST_NODES_AT_ONCE:
            self._show(arrange(folded, self.canvas.text), anchor)
        else:
            self.canvas.show_message("Laying out the tree…")
            self.changed.emit()

    def _show(self, scene: Scene, anchor: Anchor | None) -> None:
        canvas = self.canvas
        camera = camera_for(scene, canvas.room, anchor, canvas.is_moved)
        if scene.tree.leaf_count > 1:
            self._sideways = scene.sideways
        canvas.show_scene(scene, camera)
        self._highlight()
        self.changed.emit()

    def _highlight(self) -> None:
        scene, node = self.scene, self._selection.node
        if scene and node:
            selected, lit = scene.find(node.id), lit_shares(scene, self._selection.lit)
            self.canvas.highlight(Highlights(selected, None, lit, scene.position_of[self._found]))
            self.canvas.setAccessibleDescription(
                "" if selected is None else self._explain(selected)
            )

    def _explain(self, position: int) -> str:
        scene = self.scene
        return explanation(scene.tree, scene.cards[position], self._document.study) if scene else ""
