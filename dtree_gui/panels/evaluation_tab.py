"""The Evaluation tab: how the tree does on rows that it has not seen."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dtree_gui.panels.comparison_table import ComparisonTable
from dtree_gui.panels.dependence_choices import DependenceChoices
from dtree_gui.state.document import Document
from dtree_gui.state.selection import RowFilter
from dtree_gui.widgets.bar_chart import BarChart
from dtree_gui.widgets.basics import describe, heading_label, plain_label, scrolling, show_text
from dtree_gui.widgets.chart import Chart
from dtree_gui.widgets.confusion import ConfusionTable
from dtree_gui.widgets.layouts import STRETCH, USUAL, Part, hbox, vbox
from engine.evaluate.evaluation import Evaluation
from engine.phrases import counted
from engine.targets.scores import ScoreCharts, Scores

LANE = "score charts"
CHART_HEIGHT, MOST_LINES_OF_MISTAKES, LAYOUT_MS = 210, 20, 30
HOW_TO_READ = (
    "Each row was answered by a tree that had not seen it, so the tree on show may answer "
    "otherwise. Click a count to see its rows."
)


def _section(title: str, *parts: Part) -> QWidget:
    vbox(heading_label(title), *parts, on=(section := QWidget()), spacing=4)
    return section


class ScoreChartsRow(QWidget):
    """Those that the scores hand out, side by side."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.heading, self.summary, self.charts = (
            heading_label(""),
            plain_label(muted=True),
            list[Chart](),
        )
        self._row = hbox(spacing=24)
        self.hide()
        vbox(self.heading, self.summary, self._row, on=self, spacing=4)

    def show_scores(self, scores: Scores | None, class_of_interest: int | None) -> None:
        self._document.jobs.drop(LANE)
        self._draw(ScoreCharts("", []))
        self.setVisible(scores is not None)
        if scores:
            self.heading.setText(scores.charts_title)
            self._document.jobs.start(LANE, lambda _: scores.charts(class_of_interest), self._draw)

    def _draw(self, found: ScoreCharts) -> None:
        show_text(self.summary, found.summary)
        while len(self.charts) < len(found.plots):
            self.charts.append(Chart("", "", CHART_HEIGHT))
            self._row.addWidget(self.charts[-1])
        for chart, plot in zip(self.charts, found.plots, strict=False):
            describe(chart, plot.title, plot.tip)
            chart.draw(plot)
            chart.show()
        for chart in self.charts[len(found.plots) :]:
            chart.hide()


class EvaluationTab(QWidget):
    """One page. What a target or a table lacks is left out."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: Evaluation | None = None
        self._class_of_interest: int | None = None
        self.summary = plain_label()
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.confusion, self.curves = ConfusionTable(), ScoreChartsRow(document)
        self.confusion.cell_chosen.connect(self._filter_to_cell)
        self.confusion.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.confusion.setMaximumHeight(MOST_LINES_OF_MISTAKES * self.fontMetrics().height())
        self.importance, self.importance_note = BarChart(), plain_label(muted=True)
        self.comparison, self.dependence = ComparisonTable(document), DependenceChoices(document)
        how_to_read = plain_label(HOW_TO_READ, muted=True)
        self._mistakes = _section("Mistakes", how_to_read, hbox(self.confusion, STRETCH))
        self._columns = _section("Column importance", self.importance_note, self.importance)
        self._methods = _section("Other methods", self.comparison)
        top = hbox((self.summary, 1), (self.dependence, Qt.AlignmentFlag.AlignTop))
        sections = self._mistakes, self.curves, self._columns, self._methods
        vbox(top, *sections, STRETCH, on=(page := QWidget()), margins=USUAL)
        self.area = scrolling(page)
        vbox(self.area, on=self)
        document.findings_changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def show_comparison(self) -> None:
        self.comparison.compare()
        bar = self.area.verticalScrollBar()
        QTimer.singleShot(LAYOUT_MS, self, lambda: bar.setValue(bar.maximum()))

    def _show(self) -> None:
        if not self.isVisible():
            return
        document, verdict, tree = self._document, self._document.verdict, self._document.tree
        evaluation = verdict.evaluation_to_show if verdict else None
        scores = evaluation.scores if evaluation else None
        confusion = scores.confusion_table() if scores else None
        self.summary.setText(self._summary(evaluation))
        self._mistakes.setVisible(confusion is not None)
        self._methods.setVisible(document.table is not None)
        self._show_importance()
        class_of_interest = tree.target.class_of_interest if tree else None
        if evaluation is self._shown and class_of_interest == self._class_of_interest:
            return
        self._shown, self._class_of_interest = evaluation, class_of_interest
        self.curves.show_scores(scores, class_of_interest)
        if confusion and tree:
            self.confusion.show_confusion(confusion, tree.target.orange_class)

    def _show_importance(self) -> None:
        findings = self._document.findings
        self._columns.setVisible(bool(findings and findings.importance.shares))
        self.importance.draw(findings.importance.bars(findings.tree) if findings else None)
        if findings:
            tree, note = findings.tree, findings.importance.meaning
            if unused := len(tree.features) - len(tree.tested_columns):
                note += f" The tree never asks about {counted(unused, 'other column')}."
            self.importance_note.setText(note)

    def _summary(self, evaluation: Evaluation | None) -> str:
        document = self._document
        if evaluation is None:
            if document.verdict:
                return document.verdict.sentence
            if document.step is not None:
                return "Only the finished tree is tested."
            return "Testing on unseen rows…" if document.study else "There are no rows to test on."
        return f"{evaluation.scores.summary()}\nTested by {evaluation.scheme}."

    def _filter_to_cell(self, actual: int, predicted: int) -> None:
        if self._shown and (confusion := self._shown.scores.confusion_table()):
            scores = self._shown.scores
            rows = self._shown.rows[(scores.actual == actual) & (scores.predicted == predicted)]
            label = confusion.cell_name(actual, predicted)
            self._document.selection.filter_rows(RowFilter(label, np.unique(rows), self._shown))
            self._document.selection.view_wanted.emit("data")
