"""Choosing the rows that are kept out of growing."""

from PySide6.QtWidgets import QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.fields import Choice, NumberField, form
from engine.learning.recipes import needs_holdout
from engine.learning.sampling import possible_markers
from engine.model.options import DEFAULT_HOLDOUT, HoldoutMarker

LABEL = "Change Hold-out"
SHARE = "share"


class HoldoutFields(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._markers: list[HoldoutMarker] = []
        tip = "Hide some rows while the tree learns, to test it or to prune it with them."
        self.kind = Choice("Hold-out", tip, self._set_kind)
        tip = "The share to hold out: drawn evenly from every class, or the latest rows."
        self.share = NumberField("Share", tip, self._set_share, (1, 99), step=5)
        self.share.setSuffix("%")
        tip = "Another number picks other rows at random."
        self.seed = NumberField(
            "Seed", tip, lambda seed: document.set_options("Change Seed", seed=seed), (0, 2**32)
        )
        self._form = form(self)
        self._form.addRow("Rows", self.kind)
        self._form.addRow("Share", self.share)
        self._form.addRow("Seed", self.seed)
        document.table_changed.connect(self._list_markers)
        document.work_changed.connect(self._show)

    @property
    def summary(self) -> str:
        options = self._document.options
        if isinstance(options.holdout, HoldoutMarker):
            return "marked"
        return f"{self.share.number}%" if options.holdout or needs_holdout(options) else "none"

    def _set_kind(self, kind: str | HoldoutMarker | None) -> None:
        self._document.set_options(LABEL, holdout=DEFAULT_HOLDOUT if kind == SHARE else kind)

    def _set_share(self, percentage: float) -> None:
        self._document.set_options(LABEL, holdout=percentage / 100)

    def _list_markers(self) -> None:
        table = self._document.table
        self._markers = possible_markers(table) if table else []

    def _show(self) -> None:
        options = self._document.options
        holdout = options.holdout or (DEFAULT_HOLDOUT if needs_holdout(options) else None)
        entries: dict[object, str] = {} if needs_holdout(options) else {None: "None"}
        entries[SHARE] = "A share of them"
        for marker in [*self._markers, *([holdout] if isinstance(holdout, HoldoutMarker) else [])]:
            entries[marker] = str(marker)
        self.kind.show_value(SHARE if isinstance(holdout, float) else holdout, entries)
        self.share.show_value(
            round(100 * (holdout if isinstance(holdout, float) else DEFAULT_HOLDOUT))
        )
        self._form.setRowVisible(self.share, isinstance(holdout, float))
        self.seed.show_value(options.seed)
