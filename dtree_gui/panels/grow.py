"""The Grow panel: method, criterion, limits and class weights."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from dtree_gui.panels.class_weights import ClassWeights
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import Collapsible, plain_label, show_text, whole_height
from dtree_gui.widgets.fields import Choice, NumberField, RowsField, form
from dtree_gui.widgets.layouts import PANEL, STRETCH, vbox
from engine.model.methods import METHOD_NAMED
from engine.model.options import CRITERIA, METHODS, FirstSplit, Recipe
from engine.targets.impurity import OF_NUMBERS
from engine.targets.summed import Summed

METHOD_TIPS = {name: method.summary for name, method in METHOD_NAMED.items()}
CRITERION_TIPS = {
    "gain": "How many bits of uncertainty about the answer a split removes.",
    "gain-ratio": "Information gain, divided by how finely the split chops the rows.",
    "gini": "How much a split lowers the chance that two rows of a branch differ in class.",
    "squared-error": "How much a split lowers the variance of the target.",
    "poisson": "How much better a split's rates fit the events.",
    "effect": "How far the action's effect differs between the branches.",
}
MANY = 1_000_000
LARGEST_SHARE = 0.62  # of the height that it shares with the Prune panel
LIMITS = {
    "max_depth": "Depth",
    "max_leaves": "Leaves",
    "min_split": "Rows to split",
    "min_leaf": "Rows per leaf",
    "min_gain": "Least gain",
}


class GrowPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.method = Choice("Method", "How the tree is grown.", self._set_method)
        self.criterion = Choice("Criterion", "How rival splits are scored.", self._set_criterion)
        self.reason = plain_label(muted=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.limits: dict[str, NumberField] = {}
        tip = "At most this many questions from the top to an answer."
        self._add_limit("max_depth", NumberField, tip, (1, MANY), default="any")
        tip = "At most this many answers; the best splits are made first."
        self._add_limit("max_leaves", NumberField, tip, (2, MANY), default="any")
        tip = "A node with fewer real rows is not split. A share such as 10% will do."
        self._add_limit("min_split", RowsField, tip, (2, MANY))
        tip = "Two branches must each get this many real rows. A share such as 5% will do."
        self._add_limit("min_leaf", RowsField, tip, (1, MANY))
        tip = "A split must improve the criterion by this much."
        self._add_limit("min_gain", NumberField, tip, (0, 1e15), 0.01, 9, default="any")
        self.weights = ClassWeights(document)
        tip = "The column that the tree must ask about first."
        self.first = Choice("First split", tip, partial(self._set, "First Split", "first_split"))
        self._limits = limits = form(limit_fields := QWidget())
        for name, field in self.limits.items():
            limits.addRow(LIMITS[name], field)
        limits.addRow("First split", self.first)
        limits.addRow(self.weights)
        self.limits_fold = Collapsible("Limits", limit_fields, "Limit how far the tree may grow.")

        self._top = top = form()
        top.addRow("Method", self.method)
        top.addRow("Criterion", self.criterion)
        vbox(top, self.reason, self.limits_fold, STRETCH, on=self, margins=PANEL, spacing=4)
        for changed in (document.work_changed, document.tree_changed, document.stale_changed):
            changed.connect(self._show)

    def wanted_height(self, room: int) -> int:
        return min(whole_height(self, self.width()), round(LARGEST_SHARE * room))

    def _add_limit(
        self, name: str, kind: type[NumberField], tip: str, *range_: Any, **more: Any
    ) -> None:
        changed = partial(self._set, "Limit", name)
        self.limits[name] = kind(LIMITS[name], tip, changed, *range_, **more)

    def _set(self, label: str, name: str, value: object) -> None:
        self._document.set_options(f"Change {label}", **{name: value})

    def _set_method(self, method: str) -> None:
        self._document.set_options(
            "Change Method", **vars(self._document.options.with_method(method))
        )

    def _set_criterion(self, criterion: str) -> None:
        """The method's own is left unsaid, so that another method brings its own."""
        self._set("Criterion", "criterion", None if criterion == self._own_criterion else criterion)

    @property
    def _own_criterion(self) -> str:
        document = self._document
        tree = None if document.is_stale else document.tree  # whose method may be a stand-in
        method = tree.method if tree else METHOD_NAMED[document.options.method]
        if not document.predicts_number:
            return method.criterion
        roles = document.spec.roles
        return "poisson" if roles.exposure else "effect" if roles.treatment else "squared-error"

    def _show_limits(self, recipe: Recipe | None) -> None:
        """Only those that fit the method, and in an empty field what the method takes."""
        options, tree = self._document.options, self._document.tree
        for name, field in self.limits.items():
            field.show_value(getattr(options, name))
            self._limits.setRowVisible(field, name not in options.unfit)
            usual = getattr(recipe, name, None) if getattr(options, name) is None else None
            field.setSpecialValueText(f"usual: {usual:g}" if usual else field.default)
        entries: dict[FirstSplit | None, str] = {None: "the best"}
        entries |= {FirstSplit(f.name): f.title for f in tree.features} if tree else {}
        entries.setdefault(options.first_split, str(options.first_split))
        self.first.show_value(options.first_split, entries)
        # A folded limit still shapes the tree, so its heading must tell.
        count = sum(getattr(options, name) is not None for name in (*LIMITS, "first_split"))
        told = [f"{count} set"] * bool(count) + ["class weights"] * bool(options.class_weight)
        self.limits_fold.heading.setText(f"Limits ({', '.join(told)})" if told else "Limits")
        self._limits.setRowVisible(self.weights, not self._document.predicts_number)

    def _give_reason(self, reason: str) -> None:
        """It keeps its height, so that the size slider below stays under the pointer."""
        if reason and self.reason.isVisible() and self._document.options.size:
            self.reason.setMinimumHeight(self.reason.height())
        else:
            self.reason.setMinimumHeight(0)
        show_text(self.reason, reason)

    def _show(self) -> None:
        document = self._document
        options, study = document.options, None if document.is_stale else document.study
        recipe = document.tree.recipe if document.tree and not document.is_stale else None
        self.setEnabled(document.table is not None)
        offered = METHODS if document.spec.roles.is_plain else (*Summed.methods, options.method)
        self.method.show_value(
            recipe.method if recipe and not study else options.method,
            {name: title for name, title in METHODS.items() if name in offered},
            METHOD_TIPS,
        )
        criterion = recipe.criterion if recipe else options.criterion or self._own_criterion
        entries = {
            name: title[0].upper() + title[1:]
            for name, title in CRITERIA.items()
            if name == criterion or not (document.predicts_number or name in OF_NUMBERS)
        }
        self.criterion.show_value(criterion, entries, CRITERION_TIPS)
        if not document.is_stale:
            reason = study.fit.reason if study else ""
            is_edited = bool(reason and study and study.is_edited)
            self._give_reason(f"Before your changes by hand:\n{reason}" if is_edited else reason)
        self.reason.setEnabled(not document.is_stale)
        self._top.setRowVisible(self.criterion, "criterion" not in options.unfit)
        self._show_limits(recipe)
