"""The Prune panel: the method, the size, each decision, and the hold-out."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from dtree_gui.panels.holdout import HoldoutFields
from dtree_gui.panels.size import SizeChooser
from dtree_gui.panels.steps import Stepper
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import Collapsible, describe, plain_label, show_text
from dtree_gui.widgets.fields import Choice, NumberField, form
from dtree_gui.widgets.layouts import PANEL, STRETCH, vbox
from engine.learning.recipes import PRUNING_OF_OPTION, asked_pruning
from engine.model.methods import AUTO, METHOD_NAMED
from engine.model.options import DEFAULT_CONFIDENCE

BY_SLIDER, PRE_PRUNING = "size", "pre-pruning"
TITLES = {
    "none": "None",
    PRE_PRUNING: "Pre-pruning",
    "reduced-error": "Reduced error",
    "pessimistic": "Pessimistic",
    "cost-complexity": "Cost-complexity",
}
TIPS = {
    None: "Keep the branches that should hold for new rows.",
    PRE_PRUNING: "Split a node only if the rows held out then do strictly better.",
    "none": "Keep every branch.",
    "reduced-error": "Cut each branch that does no better on rows held out.",
    "pessimistic": "Cut each branch whose gain could well be luck, as C4.5 does.",
    "cost-complexity": "Charge for each leaf, and cut those that don't pay, as CART does.",
}


class PrunePanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.method = Choice("Pruning", "How weak branches are cut back.", self._set_method)
        tip = "Lower cuts more. C4.5's confidence factor; 0.25 is usual."
        self.confidence = NumberField(
            "Confidence", tip, partial(self._set, "confidence"), (0.000001, 0.5), 0.05, 6
        )
        tip = "What a leaf costs (cp), as a share of the error with no tree. Higher cuts more."
        self.cp = NumberField("Cost per leaf", tip, self._set_cp, (0, 1), 0.005, 8, "validated")
        self.keep_ties = QCheckBox("Keep a branch that ties")
        describe(
            self.keep_ties, "Keep ties", "Cut a branch only if it does strictly worse than a leaf."
        )
        self.keep_ties.clicked.connect(lambda on: self._set("keep_ties", on))
        self.note = plain_label(muted=True)
        self.size_chooser, self.stepper = SizeChooser(document), Stepper(document)
        self.holdout = HoldoutFields(document)
        self.holdout_fold = Collapsible(
            "Hold-out", self.holdout, "Rows that the tree does not learn from."
        )

        self._form = form()
        self._form.addRow("Pruning", self.method)
        self._form.addRow("Confidence", self.confidence)
        self._form.addRow("Cost per leaf", self.cp)
        self._form.addRow(self.keep_ties)
        parts = self.note, self.size_chooser, self.stepper, self.holdout_fold
        vbox(self._form, *parts, STRETCH, on=self, margins=PANEL)
        for changed in (document.work_changed, document.tree_changed):
            changed.connect(self._show)

    def _set(self, name: str, value: object) -> None:
        wanted = {name: value, "prune": PRUNING_OF_OPTION[name]}
        self._document.set_options("Change Pruning", **wanted)

    def _set_cp(self, cp: float | None) -> None:
        self._document.set_options("Change Pruning", prune="cost-complexity", cp=cp, size=None)

    def _set_method(self, pruning: str | None) -> None:
        """The method's own is left unsaid, so that another method brings its own."""
        stops, options = pruning == PRE_PRUNING, self._document.options.without_pruning()
        pruning = "none" if stops else pruning
        wanted = {
            "prune": None if pruning == self._own_pruning else pruning,
            "stop_on_holdout": stops,
        }
        self._document.set_options("Change Pruning", **(vars(options) | wanted))

    @property
    def _own_pruning(self) -> str:
        """Where that is certain: a small table changes what some methods do."""
        document, method = self._document, METHOD_NAMED[self._document.options.method]
        own = method.number_pruning if document.predicts_number else method.class_pruning
        is_small = document.tree is None or document.tree.is_for_teaching
        return "" if own == "cost-complexity" and is_small else own

    def _show(self) -> None:
        document = self._document
        options, study = document.options, None if document.is_stale else document.study
        self.setEnabled(document.table is not None)
        for part in (self.size_chooser, self.holdout_fold):
            part.setVisible(document.table is not None)
        asked = asked_pruning(options)
        tree = None if document.is_stale else document.tree
        in_effect = asked or (tree.recipe.prune if tree else self._own_pruning)
        has_automatic = options.method == AUTO.name  # whose own can't be asked for by name
        entries: dict[str | None, str] = {None: "Automatic"} if has_automatic else {}
        for name, title in TITLES.items():
            if name != "pessimistic" or not document.predicts_number:
                entries[name] = title
        is_automatic = in_effect not in TITLES or (has_automatic and study and not asked)
        shown = None if is_automatic else in_effect
        if options.size:
            entries[BY_SLIDER], shown, in_effect = "Size set by slider", BY_SLIDER, ""
        if options.stop_on_holdout:
            after = "" if in_effect == "none" else f", then {entries.get(shown, '').lower()}"
            entries[PRE_PRUNING], shown = TITLES[PRE_PRUNING] + after, PRE_PRUNING
        self.method.show_value(shown, entries, TIPS)
        self.confidence.show_value(options.confidence or DEFAULT_CONFIDENCE)
        self.cp.show_value(options.cp)
        self.keep_ties.setChecked(options.keep_ties)
        for field, pruning in [
            (self.confidence, "pessimistic"),
            (self.cp, "cost-complexity"),
            (self.keep_ties, "reduced-error"),
        ]:
            self._form.setRowVisible(field, in_effect == pruning)
        notes = [notice.text for notice in study.fit.notices if not notice.urgent] if study else []
        show_text(self.note, " ".join(notes))
        self.holdout_fold.heading.setText(f"Hold-out ({self.holdout.summary})")
