"""Splitting a node into bands or groups of one's own."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QWidget,
)

from dtree_gui.panels.node.editor.branch_list import BranchList
from dtree_gui.panels.node.editor.cut_chart import CutChart
from dtree_gui.panels.node.editor.suggestion_row import SuggestionRow
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import describe, plain_label, push_button
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import Choice, form
from dtree_gui.widgets.layouts import hbox
from engine.data.formulas.presets import cuts_in
from engine.errors import UserError
from engine.explain.bands.best_bands import Trend
from engine.explain.bands.rate_profile import ROWS, rate_profile
from engine.explain.bands.split_draft import SplitDraft
from engine.explain.bands.suggestions import Rounded, rounded, suggested
from engine.explain.candidates import NodeReport, preview, report_on
from engine.explain.explanation import comparison_text, headline
from engine.kernels.structures import C45_TIE
from engine.learning.hand_change import BLANKS_ALONE
from engine.learning.study import Study
from engine.model.node import Node
from engine.phrases import counted, rate_text
from engine.progress import Progress

LANES = LOAD, SUGGEST, SCORE = "split column", "split suggestion", "split score"
LONGEST_OFFER = 26  # characters of cuts on a button
CUT_HINT = "Click to add a cut, drag to move it, right-click to remove it."
GROUP_HINT = "Drag a category to another branch, or move it with ← and →. + starts a new group."


class SplitDialog(Dialog):
    def __init__(
        self, window: QWidget, document: Document, study: Study, node: Node, column: str | None
    ) -> None:
        super().__init__(window, "Your Own Split", "Split")
        self._document, self._study, self._node = document, study, node
        self._report: NodeReport | None = None
        self.draft: SplitDraft | None = None
        self._waiting: SplitDraft | None = None  # next, when the scoring under way has ended
        self._rounded: Rounded | None = None
        self.column = Choice("Column", "Those that can divide these rows, best first", self._load)
        self.suggestions = SuggestionRow(self._suggest)
        self.chart, self.cuts, self.branches = CutChart(), QLineEdit(), BranchList()
        self.round = push_button("", "Rounder thresholds that do nearly as well", self._round)
        self.each = push_button("One branch for each", "Part all the groups", self._part)
        self.blanks = Choice("Blanks", "Where a row without a value goes", self._send_blanks)
        self.hint, self.score = plain_label(muted=True), plain_label()
        self.ok.setDefault(True)
        self.button_box.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self._arrange()
        self._refuse("Scoring the columns…")

        self.chart.changed.connect(self._take)
        self.branches.changed.connect(self._take)
        self.branches.tried.connect(self._judge)
        self.cuts.textEdited.connect(self._read_cuts)
        document.tree_changed.connect(self.reject)
        document.jobs.start(
            LOAD,
            lambda progress: report_on(study, node.id, progress),
            lambda report: self._take_report(report, column),
            on_error=self._refuse,
        )

    def _arrange(self) -> None:
        describe(self.cuts, "Cuts", "Such as 2000, 5000. Each belongs to the band below it.")
        self._cuts_row = hbox((self.cuts, 1), self.round, spacing=6)
        self._form = fields = form()
        fields.addRow("&Column", self.column)
        fields.addRow("Suggest", hbox((self.suggestions, 1), self.each))
        fields.addRow("Cuts", self._cuts_row)
        fields.addRow("&Blanks", self.blanks)
        views = (self.chart, 1), self.hint, (self.branches, 1)
        heading = plain_label(headline(self._node), bold=True)
        self.lay_out(heading, fields, *views, self.score, self.button_box)
        self.each.hide()
        height = self.line_height
        self.score.setMinimumHeight(2 * height)  # or the chart would jump under a drag
        self.score.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.resize(40 * height, 35 * height)

    def _take_report(self, report: NodeReport, column: str | None) -> None:
        self._report = report
        candidates = [candidate for candidate in report.candidates if candidate.figures]
        if not candidates:
            self._refuse("No column tells the rows at this node apart.")
            return
        names = {c.field.name: c.field.title for c in candidates}
        if column not in names:
            column = next((c for c in candidates if c.chosen), candidates[0]).field.name
        self.column.show_value(column, names)
        self._load(column)

    def _load(self, name: str) -> None:
        report, study = self._report, self._study
        assert report
        split = next(
            c.figures.split for c in report.candidates if c.figures and c.field.name == name
        )
        self._document.jobs.drop(SUGGEST)
        self._refuse("")
        self._enable(False)
        self._document.jobs.start(
            LOAD,
            lambda _: SplitDraft.of(rate_profile(study, report, split.column), split),
            self._start_on,
            on_error=self._refuse,
        )

    def _enable(self, is_loaded: bool) -> None:
        fields = self.suggestions, self.each, self.cuts, self.round, self.blanks
        for widget in (*fields, self.chart, self.branches):
            widget.setEnabled(is_loaded)

    def _start_on(self, draft: SplitDraft) -> None:
        on_categories = bool(draft.groups)
        self._enable(True)
        self.suggestions.show_profile(draft.profile)
        self._form.setRowVisible(self._cuts_row, not on_categories)
        self.round.hide()
        self.chart.setVisible(not on_categories)
        self.each.setVisible(on_categories)
        self.hint.setText(GROUP_HINT if on_categories else CUT_HINT)
        self._take(draft)

    def _take(self, draft: SplitDraft, is_typed: bool = False) -> None:
        self._document.jobs.drop(SUGGEST)
        self.draft = draft
        if not draft.groups:
            self.chart.show_draft(draft)
        if not is_typed:
            self.cuts.setText(_typed(draft, draft.breaks))
            self.cuts.setCursorPosition(0)
        self.each.setEnabled(len(draft.groups) < len(draft.profile.levels))
        self.branches.show_draft(draft)
        self.blanks.show_value(draft.blanks, _places_for_blanks(draft))
        self.round.setEnabled(False)
        self._judge(draft)

    def _judge(self, draft: SplitDraft) -> None:
        """During a drag too, of a draft that is only tried."""
        if not draft.divides:
            self._refuse("Every row would go the same way.")
            return
        self.ok.setEnabled(True)
        self._waiting = draft
        if not self._document.jobs.is_busy(SCORE):
            self._catch_up()

    def _catch_up(self) -> None:
        study, report, draft, self._waiting = self._study, self._report, self._waiting, None
        if not (draft and report):
            return

        def score(progress: Progress) -> tuple[str, Rounded | None]:
            figures = preview(study, report, draft.edit(report.node), progress)
            return f"{comparison_text(report, figures)} {_caution(draft)}".strip(), rounded(draft)

        def take(found: tuple[str, Rounded | None]) -> None:
            text, self._rounded = found
            self.score.setText(text)
            if self._waiting:
                self._catch_up()
                return
            if offer := self._rounded:
                kept = f"keeps {rate_text(offer.kept)} of the gain" if offer.kept < 1 else "no loss"
                cuts = _typed(draft, offer.breaks)
                label = f"Round to {cuts}" if len(cuts) <= LONGEST_OFFER else "Round"
                self.round.setText(f"{label} ({kept})")
                describe(self.round, "Round the cuts", f"To {cuts}")
            self.round.setVisible(offer is not None)
            self.round.setEnabled(True)

        self._document.jobs.start(SCORE, score, take, on_error=self._refuse)

    def _refuse(self, message: str) -> None:
        self._document.jobs.drop(SCORE)
        self._waiting = None
        self.score.setText(message)
        self.round.hide()
        self.ok.setEnabled(False)

    def _read_cuts(self, text: str) -> None:
        if not (draft := self.draft):
            return
        try:
            cuts = cuts_in(draft.profile.field, text)
        except UserError as error:
            self._refuse(str(error))
            return
        self._take(draft.with_breaks(filter(math.isfinite, cuts)), is_typed=True)

    def _suggest(self, count: int, trend: Trend) -> None:
        if draft := self.draft:
            self._document.jobs.drop(SCORE)
            self.score.setText("Looking for the best…")
            self._document.jobs.start(
                SUGGEST,
                lambda progress: suggested(draft.profile, count, trend, progress),
                self._take,
                on_error=self.score.setText,
            )

    def _round(self) -> None:
        if self.draft and self._rounded:
            self.cuts.setFocus()
            self._take(self.draft.with_breaks(self._rounded.breaks))

    def _part(self) -> None:
        if self.draft:
            self.branches.setFocus()
            self._take(self.draft.with_each_alone())

    def _send_blanks(self, branch: int | None) -> None:
        if self.draft:
            self._take(replace(self.draft, blanks=branch))

    def done(self, result: int) -> None:
        self._document.jobs.drop(*LANES)
        if result == QDialog.DialogCode.Accepted and self.draft:
            edit = self.draft.edit(self._node)
            self._document.edit(f"Split on {edit.column}", edit)
        super().done(result)


def _typed(draft: SplitDraft, breaks: tuple[float, ...]) -> str:
    return ", ".join(map(draft.profile.field.format_for_input, breaks))


def _places_for_blanks(draft: SplitDraft) -> dict[int | None, str]:
    profile, blanks = draft.profile, draft.profile.blanks
    places: dict[int | None, str] = {}
    if profile.tree.method.shares_blanks:
        places[None] = "Shared among the branches"
    elif not blanks[ROWS]:
        places[None] = "With the largest branch"
    for branch in range(draft.value_branches):
        places[branch] = f"With {draft.label(branch, with_blanks=False)}"
    if blanks[ROWS] or draft.blanks == BLANKS_ALONE:
        places[BLANKS_ALONE] = "In a branch of their own"
    rate = profile.text(float(profile.rates(blanks)))
    rate = f"{rate} {profile.outcomes[0]}" if profile.classes else f"mean {rate}"
    about = f"{counted(blanks[ROWS], 'blank')}, {rate}" if blanks[ROWS] else "there are none here"
    return {
        place: f"{text}  ({about})" if place == draft.blanks else text
        for place, text in places.items()
    }


def _caution(draft: SplitDraft) -> str:
    rows, least = draft.tallies[:, ROWS], draft.profile.tree.recipe.min_leaf
    if empty := int(np.count_nonzero(rows == 0)):
        return f"{counted(empty, 'branch has', 'branches have')} no rows."
    small = int(np.count_nonzero(rows < least - C45_TIE))
    below = f"fewer than the {counted(least, 'row')} that a leaf should have"
    return f"{counted(small, 'branch has', 'branches have')} {below}." if small else ""
