"""How the selected node's rows differ from the rest."""

from functools import partial

from PySide6.QtCore import Qt

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import Collapsible, plain_label
from engine.explain.differences import Difference, node_differences

LANE = "differences"
TIP = "Against all the other rows, in any column, also in those that the tree never asks about."
NONE = "Beyond its rule, in no way that luck can't explain."


class DifferencesFold(Collapsible):
    """It works only while it is open."""

    def __init__(self, document: Document) -> None:
        self.text = plain_label()
        super().__init__("How these rows differ", self.text, TIP)
        self._document = document
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.heading.toggled.connect(self._follow)
        document.selection.node_changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        document = self._document
        node, study = document.selection.node, document.study
        document.jobs.drop(LANE)
        self.setVisible(bool(study and node and node.parent and node.rows))
        self.text.setText("Comparing…")
        if study and node and node.parent and self.heading.isChecked():
            work = document.after_a_drag(partial(node_differences, study, node))
            document.jobs.start(LANE, work, self._show, on_error=self.text.setText)

    def _show(self, differences: list[Difference]) -> None:
        self.text.setText("\n".join(each.sentence for each in differences) or NONE)
