"""The actions and menus that change how the tree is drawn."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from dtree_gui.canvas.canvas import ZOOM_STEP
from dtree_gui.canvas.presenter import Presenter
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import action, caption
from engine.browse.folding import EVERY_LEVEL
from engine.model.node import Node
from engine.model.tree_shape import ROOT
from engine.phrases import counted

Keys = QKeySequence.StandardKey
MOST_LEVELS_LISTED = 4


class TreeCommands(QObject):
    def __init__(
        self, view: QWidget, document: Document, presenter: Presenter, find: Callable[[], None]
    ) -> None:
        super().__init__(view)
        self._document, self._presenter, canvas = document, presenter, presenter.canvas
        make = self._action
        self.fit = make("&Fit to Window", canvas.fit, "Ctrl+0", "fit")
        self.zoom_in = make("Zoom &In", partial(canvas.zoom_by, ZOOM_STEP), Keys.ZoomIn, "zoom-in")
        self.zoom_out = make(
            "Zoom &Out",
            partial(canvas.zoom_by, 1 / ZOOM_STEP),
            Keys.ZoomOut,
            "zoom-out",
        )
        self.find = make("Fi&nd in Tree", find)
        self.sideways = self._switch(
            "Left to Ri&ght", "sideways", "Draw the tree from left to right"
        )
        self.ghosts = self._switch("Show &Cut Branches", "ghosts", "Show what pruning cut")
        self.merged = self._switch(
            "&Merge Like Leaves",
            "merged",
            "Draw sibling leaves with the same answer, and empty branches, as one",
        )
        self.fold = make("Fold", self._on_node(presenter.toggle))
        self.unfold_all = make("Unfold Everything &Below", self._on_node(presenter.unfold_all))
        self.focus_here = make(
            "Focus on This S&ubtree", self._on_node(lambda node: presenter.focus_on(node.id))
        )
        self.whole_tree = make("Back to the &Whole Tree", lambda: presenter.focus_on(ROOT))
        self.depth_menu = QMenu("Show &Depth", view)
        self.depth_menu.aboutToShow.connect(self._list_depths)
        self._depths = QActionGroup(self)
        tip = "Show the rate of the class that you are looking for, in place of each answer"
        self.rates = self._switch("Show &Rates", "rates", tip)
        self.colour_menu = QMenu("Colour B&y", view)
        self.colour_menu.aboutToShow.connect(self._list_measures)
        self.on_node = [self.fold, self.unfold_all, self.focus_here, self.whole_tree]
        presenter.changed.connect(self._enable)
        document.selection.node_changed.connect(self._enable)
        self._enable()

    def _action(
        self,
        text: str,
        act: Callable[[], object],
        keys: Keys | str | None = None,
        icon: str | None = None,
    ) -> QAction:
        return action(self, text, partial(self._in_view, act), keys, icon)

    def _in_view(self, act: Callable[[], object]) -> None:
        self._document.selection.view_wanted.emit("tree")
        act()

    def _on_node(self, act: Callable[[Node], None]) -> Callable[[], None]:
        return lambda: act(node) if (node := self._document.selection.node) else None

    def _restyle(self, **changes: Any) -> None:
        self._presenter.restyle(replace(self._presenter.style, **changes))

    def _switch(self, text: str, name: str, tip: str) -> QAction:
        def flip() -> None:
            if scene := self._presenter.scene:
                self._restyle(**{name: not getattr(scene.style, name)})

        switch = action(self, text, partial(self._in_view, flip), tip=tip)
        switch.setCheckable(True)
        return switch

    def _list_measures(self) -> None:
        scene, tree = self._presenter.scene, self._document.tree
        chosen = scene.measure.name if scene and scene.measure else None
        self.colour_menu.clear()
        for name in [None, *(each.name for each in (tree.policy.figures.measures if tree else ()))]:
            colour = partial(self._in_view, partial(self._restyle, measure=name))
            entry = action(self.colour_menu, caption(name) if name else "The &Target", colour)
            entry.setCheckable(True)
            entry.setChecked(name == chosen)
            self.colour_menu.addAction(entry)

    def _list_depths(self) -> None:
        tree, presenter = self._document.tree, self._presenter
        depths = range(1, min(tree.depth if tree else 0, MOST_LEVELS_LISTED + 1))
        choices: dict[int | None, str] = {None: "As Much as Is Readable"}
        choices |= {depth: counted(depth, "Level") for depth in depths}
        choices[EVERY_LEVEL] = "Everything"
        self.depth_menu.clear()
        for depth, text in choices.items():
            show = partial(self._in_view, partial(presenter.show_depth, depth))
            entry = action(self.depth_menu, text, show)
            entry.setCheckable(True)
            entry.setChecked(depth == presenter.folding.depth)
            self.depth_menu.addAction(self._depths.addAction(entry))

    def _enable(self) -> None:
        tree, node, scene = (
            self._document.tree,
            self._document.selection.node,
            self._presenter.scene,
        )
        for each in (
            self.fit,
            self.zoom_in,
            self.zoom_out,
            self.find,
            self.sideways,
            self.merged,
            self.rates,
        ):
            each.setEnabled(tree is not None)
        self.depth_menu.menuAction().setEnabled(tree is not None)
        self.rates.setVisible(tree is None or bool(tree.classes))
        self.colour_menu.menuAction().setVisible(bool(tree and tree.policy.figures.measures))
        self.ghosts.setEnabled(tree is not None and bool(tree.is_cut.any()))
        if scene:
            self.sideways.setChecked(scene.sideways)
            self.ghosts.setChecked(bool(scene.style.ghosts) and self.ghosts.isEnabled())
            self.rates.setChecked(bool(scene.style.rates))
            self.merged.setChecked(scene.style.merged)
        top = self._presenter.folding.top
        position = scene.find(node.id) if scene and node else None
        has_branches = bool(node and position is not None and node.tree.branch_count[node.id])
        is_open = bool(scene and position is not None and scene.children(position))
        self.fold.setText("Fold" if is_open else "Unfold")
        self.fold.setEnabled(has_branches)
        self.unfold_all.setEnabled(has_branches)
        self.focus_here.setEnabled(
            bool(node and not (node.is_leaf or node.is_ghost or node.id == top))
        )
        self.whole_tree.setVisible(top != ROOT)
