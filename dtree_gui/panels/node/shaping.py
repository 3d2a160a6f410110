"""The actions that change the tree by hand, at the selected node."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from dtree_gui.panels.node.editor.split_editor import SplitDialog
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import action
from engine.learning.edits import Change, Edit, can_grow, edits_after_restoring
from engine.learning.hand_splits import merging
from engine.model.addresses import address_of
from engine.model.node import Node


class Shaping(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self.prune = action(
            self,
            "&Prune Here",
            lambda: self._change("Prune Here", Change.PRUNE),
            "Ctrl+K",
            tip="Make this node a leaf",
        )
        self.restore = action(
            self,
            "&Restore Branch",
            self._restore,
            "Ctrl+Shift+K",
            tip="Bring back what was pruned here, or take back your changes from here down",
        )
        self.grow_one_level = action(
            self,
            "Grow &One Level",
            lambda: self._change("Grow One Level", Change.GROW_ONE_LEVEL),
            "Ctrl+L",
            tip="Split each leaf from here down once more, on its best column",
        )
        self.grow_fully = action(
            self,
            "Grow &Fully",
            lambda: self._change("Grow Fully", Change.GROW_FULLY),
            "Ctrl+Shift+L",
            tip="Split the leaves from here down for as long as the method can, without pruning",
        )
        self.split = action(
            self,
            "Your Own &Split…",
            self.ask_for_split,
            "Ctrl+J",
            tip="Choose this node's column, and its bands or groups",
        )
        self.merge_previous, self.merge_next = (
            action(
                self,
                f"Merge with {name} Branch",
                partial(self._merge, way),
                keys,
                tip="Make one branch of this node and its neighbour",
            )
            for name, way, keys in (("Pre&vious", -1, "Ctrl+["), ("Ne&xt", 1, "Ctrl+]"))
        )
        self.start_empty = action(
            self,
            "Start from an &Empty Tree",
            self._start_empty,
            tip="Keep only the top node, and make every split yourself",
        )
        self.clear = action(
            self,
            "Remove All Changes by &Hand",
            document.clear_edits,
            tip="Go back to the tree as it was grown and pruned",
        )
        self.on_node = [
            *(self.prune, self.restore, self.grow_one_level, self.grow_fully),
            *(self.split, self.merge_previous, self.merge_next),
        ]
        for changed in (
            document.selection.node_changed,
            document.stale_changed,
            document.work_changed,
        ):
            changed.connect(self._enable)
        self._enable()

    def split_on(self, column: str) -> None:
        """At the column's best cut or grouping."""
        self._change(f"Split on {column}", Change.SPLIT, column)

    def ask_for_split(self, column: str | None = None) -> None:
        study, node = self._document.study, self._node
        if study and node:
            SplitDialog(self._window, self._document, study, node, column).open()

    @property
    def _node(self) -> Node | None:
        return self._document.selection.node if self._document.can_shape else None

    @property
    def _restorable(self) -> Node | None:
        """For a ghost, the cut that hides it."""
        node = self._node
        return next((above for above in node.path if above.is_cut), node) if node else None

    def _change(self, label: str, change: Change, column: str | None = None) -> None:
        if node := self._node:
            self._document.edit(label, Edit(address_of(node), change, column))

    def _merging(self, way: int) -> Edit | None:
        node = self._node
        if not node or node.is_ghost or len(node.path) < 2:
            return None
        parent = node.path[-2]
        branches = parent.listed(parent.children)
        place = branches.index(node) + way
        if not 0 <= place < len(branches):
            return None
        return merging(parent, node.branch, branches[place].branch)

    def _merge(self, way: int) -> None:
        if edit := self._merging(way):
            self._document.edit("Merge Branches", edit)

    def _start_empty(self) -> None:
        self._document.set_spec("Start from an Empty Tree", edits=(Edit((), Change.PRUNE),))

    def _restore(self) -> None:
        if node := self._restorable:
            self._document.restore(node)

    def _enable(self) -> None:
        node, cut, edits = self._node, self._restorable, self._document.spec.edits
        node = None if node and node.is_ghost else node
        grows = node is not None and can_grow(node)
        self.prune.setEnabled(node is not None and not node.is_leaf)
        self.restore.setEnabled(cut is not None and edits_after_restoring(edits, cut) != edits)
        self.grow_one_level.setEnabled(grows)
        self.grow_fully.setEnabled(grows)
        self.split.setEnabled(node is not None and (grows or not node.is_leaf))
        self.merge_previous.setEnabled(self._merging(-1) is not None)
        self.merge_next.setEnabled(self._merging(1) is not None)
        tree = self._document.tree if self._document.can_shape else None
        self.start_empty.setEnabled(tree is not None and not tree.root.is_leaf)
        self.clear.setVisible(bool(edits))
