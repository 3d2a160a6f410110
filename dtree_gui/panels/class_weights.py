"""Choosing how much each class counts."""

from PySide6.QtWidgets import QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import plain_label
from dtree_gui.widgets.fields import Choice, NumberField, form
from engine.model.options import HEAVIEST_CLASS, LIGHTEST_CLASS
from engine.phrases import listed

KINDS = {None: "No class weights", "balanced": "Balanced classes", "typed": "My own class weights"}
KIND_TIPS = {"balanced": "Each class counts as much in all, however few rows it has."}


class ClassWeights(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._weights: dict[str, float] = {}
        self.kind = Choice("Class weights", "How much a row of each class counts.", self._set_kind)
        self.label = Choice("Class", "The class whose weight is shown.", lambda _: self._show())
        limits = LIGHTEST_CLASS, HEAVIEST_CLASS
        tip = "One row of this class counts as this many."
        self.weight = NumberField("Weight", tip, self._set_weight, limits, decimals=3)
        self.summary = plain_label(muted=True)
        self._form = form(self)
        self._form.addRow(self.kind)
        self._form.addRow(self.label, self.weight)
        self._form.addRow(self.summary)
        document.work_changed.connect(self._show)
        document.tree_changed.connect(self._show)

    def _set_kind(self, kind: str | None) -> None:
        wanted = ((self.label.value, 1),) if kind == "typed" else kind
        self._document.set_options("Change Class Weights", class_weight=wanted)

    def _set_weight(self, weight: float) -> None:
        wanted = tuple((self._weights | {self.label.value: weight}).items())
        self._document.set_options("Change Class Weights", class_weight=wanted)

    def _show(self) -> None:
        wanted, tree = self._document.options.class_weight, self._document.tree
        kind = "typed" if isinstance(wanted, tuple) else wanted
        self.kind.show_value(
            kind, KINDS if tree or kind == "typed" else dict(list(KINDS.items())[:2]), KIND_TIPS
        )
        self._weights = dict(wanted) if isinstance(wanted, tuple) else {}
        names = [tree.classes[code] for code in tree.target.class_order] if tree else []
        chosen = self.label.value if self.label.value in names else next(reversed(names), None)
        self.label.show_value(chosen, {name: name for name in names})
        self.weight.show_value(self._weights.get(str(chosen), 1))
        self._form.setRowVisible(self.weight, kind == "typed" and bool(names))
        pairs = zip(tree.classes, tree.target.class_weights, strict=True) if tree else []
        self.summary.setText(listed([f"{name} × {weight:.3g}" for name, weight in pairs], most=6))
        self._form.setRowVisible(self.summary, kind is not None)
