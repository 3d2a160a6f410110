"""The selected candidate: its split, its rates, how it fared, and its working."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from dtree_gui.panels.node.charts import CutCharts
from dtree_gui.panels.node.rate_charts import MOST_LINES, BandChart, CategoryChart
from dtree_gui.panels.node.shaping import Shaping
from dtree_gui.panels.node.working_view import MOST_TERMS, WorkingView
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import Collapsible, plain_label, push_button, show_text
from dtree_gui.widgets.layouts import STRETCH, hbox, vbox
from engine.explain.bands.rate_profile import rate_profile
from engine.explain.bands.split_draft import SplitDraft
from engine.explain.candidates import Candidate, NodeReport
from engine.explain.cut_curve import cut_curve
from engine.explain.explanation import adjustment_text, can_improve, outcome, split_text
from engine.explain.working import working_of


class CandidateDetail(QWidget):
    def __init__(self, document: Document, shaping: Shaping) -> None:
        super().__init__()
        self._document = document
        self._candidate: Candidate | None = None
        self._report: NodeReport | None = None
        self.bands, self.categories = BandChart(100), CategoryChart()
        self.title, self.outcome = plain_label(bold=True), plain_label()
        self.use = push_button(
            "Split on this",
            "Make the node ask this instead. Its branches are regrown to about the same size.",
            lambda: shaping.split_on(self._column),
        )
        self.adjust = push_button(
            "Your own split…",
            "Split on this column with bands or groups of your own",
            lambda: shaping.ask_for_split(self._column),
        )
        self.working, self.charts = WorkingView(self._copy_working), CutCharts()
        self.working.layout().addWidget(self.charts)  # type: ignore[union-attr]
        self.fold = Collapsible(
            "Show the working", self.working, "The table and formulas behind the scores"
        )
        self.fold.heading.toggled.connect(lambda _: self._show_working())
        buttons = hbox(self.use, self.adjust, STRETCH)  # above the chart, which may be long
        parts = self.title, buttons, self.bands, self.categories, self.outcome, self.fold
        self._layout = vbox(*parts, on=self, margins=(0, 2, 0, 0), spacing=4)
        document.stale_changed.connect(self._enable)

    @property
    def _column(self) -> str:
        return self._candidate.field.name if self._candidate else ""

    def show_candidate(self, report: NodeReport | None, candidate: Candidate | None) -> None:
        document, self._report, self._candidate = self._document, report, candidate
        document.jobs.drop("cuts", "rates")
        for chart in (self.charts, self.bands, self.categories):
            chart.hide()
        self.setVisible(candidate is not None)
        if not (report and candidate and (study := document.study)):
            return
        figures, tree = candidate.figures, study.tree
        categories = len(candidate.field.categories)
        is_banded = figures is not None and len(figures.split.breaks or ()) > 1
        is_charted = 0 < categories <= MOST_LINES or is_banded
        branches = f":  {split_text(figures.split, 2)}" if figures else ""
        show_text(self.title, "" if figures and is_charted else candidate.field.title + branches)
        adjustment = adjustment_text(figures, tree.target) if figures else ""
        is_told = candidate.best or not can_improve(candidate)
        is_told &= candidate.chosen and not candidate.excluded
        fate = "" if is_told else outcome(report, candidate)  # the panel's first sentence has it
        show_text(self.outcome, f"{fate} {adjustment}".strip())
        # Why it is ruled out must be read before the buttons that would split on it anyway.
        self._layout.removeWidget(self.outcome)
        place = 1 if candidate.excluded else self._layout.indexOf(self.fold)
        self._layout.insertWidget(place, self.outcome)
        can_split = figures is not None and not report.node.is_ghost
        self.use.setVisible(can_split and (not candidate.chosen or can_improve(candidate)))
        self.use.setText("Use its best split" if candidate.chosen else "Split on this")
        self.adjust.setVisible(can_split)
        self.fold.setVisible(figures is not None)
        self._enable()
        self._show_working()
        if figures:
            split, parts = figures.split, figures.branches
            document.jobs.start(
                "rates",
                lambda _: SplitDraft.of(rate_profile(study, report, split.column, parts), split),
                self._show_rates,
            )

    def _show_rates(self, draft: SplitDraft) -> None:
        chart = self.categories if draft.groups else self.bands
        chart.show_draft(draft)
        chart.show()

    def _enable(self) -> None:
        for button in (self.use, self.adjust):
            if button.hasFocus() and not self._document.can_shape:
                self.fold.heading.setFocus()
            button.setEnabled(self._document.can_shape)

    def _show_working(self) -> None:
        study, report = self._document.study, self._report
        figures = self._candidate and self._candidate.figures
        if study and report and figures and self.fold.heading.isChecked():
            self.working.show_working(working_of(study.tree, figures, MOST_TERMS))
            self._document.jobs.start(
                "cuts",
                lambda _: cut_curve(study, report, figures),
                lambda curve: self.charts.show_curve(study.tree, figures.split, curve),
            )

    def _copy_working(self) -> None:
        tree, figures = self._document.tree, self._candidate and self._candidate.figures
        if tree and figures:
            copy = QGuiApplication.clipboard().setText
            self._document.jobs.start("copy", lambda _: working_of(tree, figures).text(), copy)
