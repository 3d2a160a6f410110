"""The way back up from a subtree."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from dtree_gui.canvas.lettering import Face
from dtree_gui.widgets.basics import caption, describe, plain_label
from dtree_gui.widgets.layouts import hbox
from engine.model.conditions import edge_condition
from engine.model.node import Node
from engine.model.tree_shape import ROOT

MOST_STEPS, WIDEST_STEP = 3, 170


class Breadcrumb(QWidget):
    chosen = Signal(int)

    def __init__(self, face: Face) -> None:
        super().__init__()
        self.setAccessibleName("Path to this subtree")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._face = face
        self._top: Node | None = None
        self._row = hbox(on=self, margins=(4, 0, 4, 0), spacing=0)
        self.hide()

    def show_path(self, top: Node | None) -> None:
        if top == self._top:
            return
        self._top = top
        while item := self._row.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.setVisible(top is not None and top.id != ROOT)
        path = top.path[1:] if top else []
        self._add("Whole tree", ROOT)
        if len(path) > MOST_STEPS:
            self._add("…", path[-MOST_STEPS - 1].id)
        for node in path[-MOST_STEPS:]:
            if node.parent and (split := node.parent.split):
                self._add(
                    edge_condition(split, node).text(3),
                    node.id,
                    split.breaks is not None,
                )
        self._row.addStretch()

    def _add(self, text: str, node_id: int, is_exact: bool = True) -> None:
        if node_id != ROOT:
            self._row.addWidget(plain_label("›", muted=True, wrap=False))
        button = QToolButton(autoRaise=True)
        button.setText(caption(text if is_exact else self._face.shortened(text, WIDEST_STEP)))
        describe(button, text, f"Show the tree from here: {text}")
        button.clicked.connect(lambda: self.chosen.emit(node_id))
        self._row.addWidget(button)
