"""What the user is looking at: a node, some rows, and a case's path."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.evaluate.evaluation import Evaluation
from engine.kernels.arrays import Longs
from engine.learning.study import Study
from engine.model.addresses import address_of, nearest_node
from engine.model.conditions import rule_of, rule_text
from engine.model.node import Node
from engine.model.prediction import rows_at
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT


@dataclass(frozen=True, eq=False)
class RowFilter:
    label: str
    rows: Longs  # positions in the table, ascending
    test: Evaluation | None = None  # whose answers the table shows, in place of the tree's
    remark: str = ""  # on their count


def matching(study: Study, label: str, rows: Longs) -> RowFilter:
    """Says why there are more of them than the tree counts."""
    is_training, is_held_out = np.zeros((2, study.table.row_count), bool)
    is_training[study.fit.training_rows] = is_held_out[study.fit.holdout_rows] = True
    others = rows[~is_training[rows]]
    held_out = np.count_nonzero(is_held_out[others])
    counts = {"held out": held_out, "not learnt from": len(others) - held_out}
    return RowFilter(
        label, rows, remark=", ".join(f"{n:,} {why}" for why, n in counts.items() if n)
    )


class Selection(QObject):
    """Part of the document, but not of what is undone or saved."""

    node_changed = Signal()
    rows_changed = Signal()
    lit_changed = Signal()
    row_sent = Signal(int)  # a table row, for the What if panel
    view_wanted = Signal(str)  # a tab such as "tree", "data", a panel, or "compare"

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.node: Node | None = None  # of the tree on show; it may be a ghost
        self.row_filter: RowFilter | None = None
        self.lit: dict[int, float] = {}  # node id → the share of the case that reaches it
        self.fractional: frozenset[int] = frozenset()  # see `fractional_columns`; of that case
        self._study: Study | None = None
        self._filter_follows_node = False

    def select(self, node_id: int) -> None:
        """Select a node, and filter the table to its rows."""
        if self.node is None:
            return
        self.node = self.node.tree.node(node_id)
        self.node_changed.emit()
        self._filter_to_node()

    def lead_to(self, node_id: int) -> None:
        """Select a node, and show it in the tree."""
        self.view_wanted.emit("tree")
        self.select(node_id)

    def filter_rows(self, row_filter: RowFilter | None) -> None:
        self._filter_follows_node = False
        if row_filter is not self.row_filter:
            self.row_filter = row_filter
            self.rows_changed.emit()

    def light(self, shares: dict[int, float], fractional: frozenset[int] = frozenset()) -> None:
        self.lit, self.fractional = shares, fractional
        self.lit_changed.emit()

    def move_to(self, tree: Tree | None, study: Study | None) -> None:
        """Keep the selection wherever the new tree has its node. Call `announce` afterwards."""
        was_ghost = self.node is not None and self.node.is_ghost
        address = address_of(self.node) if self.node else ()
        self.node = nearest_node(tree, address)[0] if tree else None
        while self.node and self.node.is_ghost and not was_ghost:
            self.node = self.node.parent
        self.lit, self.fractional, self._study = {}, frozenset(), study

    def announce(self) -> None:
        self.node_changed.emit()
        self.lit_changed.emit()
        if self._filter_follows_node:
            self._filter_to_node()
        else:
            self.filter_rows(None)

    def _filter_to_node(self) -> None:
        if self._study is None or self.node is None or self.node.id == ROOT:
            self.filter_rows(None)
            return
        table = self._study.table
        rows, _ = rows_at(self.node, table, np.flatnonzero(table.included))
        self.filter_rows(matching(self._study, rule_text(rule_of(self.node), most=4), rows))
        self._filter_follows_node = True
