"""The chart of error against size, and the slider along the pruning sequence."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from dtree_gui.state.document import FINDINGS, Document
from dtree_gui.widgets.basics import describe, plain_label, show_text
from dtree_gui.widgets.chart import Chart
from dtree_gui.widgets.layouts import hbox, vbox
from engine.evaluate.evaluation import has_test_rows
from engine.evaluate.tested_sizes import TestedSizes, sizes_plot, tested_sizes
from engine.kernels.arrays import Longs
from engine.learning.prune.sequence import PruningSequence
from engine.learning.study import Study
from engine.model.tree import Tree
from engine.phrases import counted
from engine.project.work import Work
from engine.results.plot import Plot

LANE = "curve"
MOST_STOPS = 150
CHART_TIP = (
    "A larger tree usually fits its own rows better. Go by the line for unseen rows. "
    "The ring is the tree on show; click to choose another size."
)
BEFORE_EDITS = "The chart and the slider are for the tree before your changes by hand."


class SizeChooser(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._base: Tree | None = None  # the largest tree of the sequence
        self._sequence: PruningSequence | None = None
        self._sizes: TestedSizes | None = None
        self._terms: Hashable = None  # of the test that `_sizes` are from, or will be
        self._stops: Longs = np.ones(1, np.int64)
        self._resized: Work | None = None  # by the slider, while its changes by hand are made again
        self._owed_stop: int | None = None  # asked for meanwhile
        self._is_resizing = False
        self.chart = Chart("Quality against size", CHART_TIP, height=170)
        self.caveat = plain_label(muted=True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.chart.picked.connect(lambda leaves: self.slider.setValue(self._nearest_stop(leaves)))
        describe(self.slider, "Size", "Make the tree smaller or larger, weakest branches first.")
        self.slider.valueChanged.connect(self._resize)
        self.leaves = plain_label(wrap=False)
        self.leaves.setMinimumWidth(self.fontMetrics().horizontalAdvance("000 leaves"))
        self.leaves.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        row = hbox((self.slider, 1), self.leaves)
        # The caveat is below, so that it never moves the slider.
        vbox(self.chart, row, self.caveat, on=self, margins=(0, 4, 0, 0))
        document.findings_changed.connect(self._test_sizes)
        document.tree_changed.connect(self._follow)
        document.stale_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _resize(self, stop: int) -> None:
        document = self._document
        if document.is_stale:
            self._owed_stop = stop
            return
        self._owed_stop, self._is_resizing = None, True
        document.resize(int(self._stops[stop]))
        self._is_resizing = False
        self._resized = document.work if document.is_stale else None

    def _catch_up(self) -> None:
        if self._owed_stop is not None and self._document.work is self._resized:
            self._resize(self._owed_stop)
        if not self._document.is_stale:
            self._owed_stop = self._resized = None
            self._show()

    def _follow(self) -> None:
        document = self._document
        study = document.study
        if document.is_stale:
            # A resize of an edited tree regrows for a moment, and must not end the drag or take
            # the keyboard away.
            self.setEnabled(self.slider.isSliderDown() or self._is_resizing)
            return
        if self._resized:
            QTimer.singleShot(0, self, self._catch_up)  # once every view has heard of this tree
        if (study.fit.base if study else None) is not self._base:
            document.jobs.drop(LANE)
            self._base, self._sequence, self._sizes, self._terms = None, None, None, None
            if study and self.isVisible():
                self._base = study.fit.base
                document.jobs.start(LANE, lambda _: study.fit.sequence, self._take_sequence)
        self._show()

    def _take_sequence(self, sequence: PruningSequence) -> None:
        self._sequence, self._stops = sequence, _thinned(sequence.leaves)
        self._test_sizes()

    def _test_sizes(self) -> None:
        """After the verdict, whose figure it shows, and the findings: it would slow both down."""
        study, verdict = self._document.study, self._document.verdict
        if self._document.is_stale or not (study and self._sequence):
            return
        test = verdict.evaluation_to_show if verdict else None
        is_due = _terms_of(study) != self._terms and not self._document.jobs.is_busy(FINDINGS)
        if verdict and test and is_due and len(self._stops) > 1:
            self._terms, self._sizes = _terms_of(study), None
            work = partial(tested_sizes, study, verdict.figure or test.scores.figures()[0])
            # If it fails, so will the verdict, which gives the cause.
            self._document.jobs.start(LANE, work, self._take_sizes, on_error=lambda _: None)
        self._show()

    def _take_sizes(self, sizes: TestedSizes) -> None:
        self._sizes = sizes
        self._show()

    def _nearest_stop(self, leaves: float) -> int:
        return int(np.argmin(np.abs(np.log(self._stops / leaves))))

    def _show(self) -> None:
        study, sequence = self._document.study, self._sequence
        is_edited = study is not None and study.is_edited
        tree = study.fit.tree if study and is_edited else self._document.tree
        show_text(self.caveat, BEFORE_EDITS if is_edited else "")
        self.leaves.setText(counted(tree.leaf_count, "leaf", "leaves") if tree else "")
        is_ready = not self._document.is_stale or self._document.work is self._resized
        can_resize = bool(sequence and len(sequence.leaves) > 1 and is_ready)
        self.setEnabled(can_resize or self.slider.isSliderDown())
        if not (tree and sequence and len(sequence.leaves) > 1):
            self.chart.draw(Plot(message="There is nothing to prune." if sequence else ""))
            return
        if not (self.slider.isSliderDown() or self._document.is_stale) and self._owed_stop is None:
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(self._stops) - 1)
                self.slider.setValue(self._nearest_stop(tree.leaf_count))
        self.chart.draw(self._plot(tree, sequence, is_edited))

    def _plot(self, tree: Tree, sequence: PruningSequence, is_edited: bool) -> Plot:
        study, verdict, sizes = self._document.study, self._document.verdict, self._sizes
        test = verdict.evaluation_to_show if verdict else None
        if not (sizes and study and _terms_of(study) == self._terms):
            return Plot(message="" if verdict and not test else "Testing each size…")
        value = test.scores.value_of(sizes.figure.key) if test and not is_edited else None
        step = sequence.step_within(tree.leaf_count)
        is_a_size = np.array_equal(sequence.pruned(step)[0].leaf_ids, tree.leaf_ids)
        return sizes_plot(sizes, tree.leaf_count, value, is_a_size and not is_edited)


def _terms_of(study: Study) -> Hashable:
    """What a test of the same trees depends on."""
    spec = study.spec
    return spec.class_of_interest, spec.money, spec.validation, has_test_rows(study)


def _thinned(leaves: Longs) -> Longs:
    """Every small size, and large ones at growing intervals."""
    if len(leaves) <= MOST_STOPS:
        return leaves
    wanted = np.geomspace(1, leaves[-1], MOST_STOPS).round()
    return np.union1d(leaves[:20], leaves[np.searchsorted(leaves, wanted)])
