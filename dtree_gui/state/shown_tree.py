"""The tree on show and its verdict, which follow the work in the background."""

import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from dtree_gui.state.history import History
from dtree_gui.state.jobs import Jobs
from dtree_gui.state.selection import Selection
from engine.data.table import Table
from engine.errors import UserError
from engine.evaluate.verdict import Verdict, verdict_on
from engine.explain.pruning_steps import tree_after
from engine.learning.answering import with_answer_policy
from engine.learning.fit import Fit
from engine.learning.spec import TreeSpec
from engine.learning.study import Study, study_table, with_decisions, with_edits
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.progress import Progress
from engine.project.project_file import Project
from engine.project.work import Work

Result = TypeVar("Result")

REMEMBERED_TREES = 8  # so that undo is instant
SLIDER_REST = 0.3  # seconds; testing every size that a drag passes would slow the drag
MANY_ROWS = 50_000  # with more, so would answering them all, or scoring a node's columns
CANCELLED = "Growing was cancelled. Choose Tree ▸ Grow Again, or change an option."


class _Recent(dict[Hashable, Result], Generic[Result]):
    def remember(self, key: Hashable, result: Result) -> None:
        self.pop(key, None)
        self[key] = result
        if len(self) > REMEMBERED_TREES:
            del self[next(iter(self))]


class ShownTree(QObject):
    """`table` and `spec` are the latest. While `is_stale`, the tree is that of earlier ones,
    so read the tree's own rows from `study.table`."""

    tree_changed = Signal()
    stale_changed = Signal()
    verdict_changed = Signal()

    def __init__(self, parent: QObject | None, on_cancel: Callable[[], None]) -> None:
        super().__init__(parent)
        self.jobs, self.selection, self.history = Jobs(self), Selection(self), History(Work())
        self.tree: Tree | None = None
        self.study: Study | None = None  # None without a tree, or without rows
        self.problem = ""  # why there is no tree
        self.step: int | None = None  # while stepping through pruning: decisions made so far
        self.is_stale = False
        self._on_cancel = on_cancel
        self._finished: Study | None = None  # `study`, but for stepping
        self._settled_work: Work | None = None  # that `_finished` is the study of
        self._studies, self._verdicts = _Recent[Study](), _Recent[Verdict]()
        self._held: dict[Hashable, Study] = {}  # those of the work's specs, however old
        self._tested: Hashable = None  # what the verdict's job is testing
        self._resized_at = -SLIDER_REST  # by the monotonic clock

    @property
    def work(self) -> Work:
        return self.history.current

    @property
    def spec(self) -> TreeSpec:
        return self.work.spec

    @property
    def table(self) -> Table | None:
        """As the current tree learns from it."""
        return self.work.table_for(self.spec) if self.work.table else None

    @property
    def verdict(self) -> Verdict | None:
        """None until it arrives, and for a tree that is stale or only half pruned."""
        study = None if self.is_stale or self.step is not None else self._finished
        return self._verdicts.get((study.table, study.spec.answering)) if study else None

    @property
    def finished_tree(self) -> Tree | None:
        """None while the tree on show is stale or only half pruned."""
        return None if self.is_stale or self.step is not None else self.tree

    @property
    def was_cut_short(self) -> bool:
        """Whether growing or testing was cancelled or failed, so that another try may help."""
        return bool(self.problem or (self.verdict and not self.verdict.evaluation))

    @property
    def can_shape(self) -> bool:
        """Whether the tree on show can be resized or edited."""
        return self.study is not None and self.finished_tree is not None

    def after_a_drag(self, work: Callable[[Progress], Result]) -> Callable[[Progress], Result]:
        """A job on the shown tree's rows. If those are many, it waits for the slider to rest."""
        if not self.study or self.study.table.row_count <= MANY_ROWS:
            return work
        rested = self._resized_at + SLIDER_REST

        def wait_and_work(progress: Progress) -> Result:
            progress.pause(rested - time.monotonic())
            return work(progress)

        return wait_and_work

    def project(self) -> Project:
        """What Save would write: the work, with those of its trees that have grown."""
        work = self.work
        studies = {n: s for n, spec in enumerate(work.specs) if (s := self.known_study(spec))}
        return Project(work, studies, None if work.table else self.tree)

    def known_study(self, spec: TreeSpec) -> Study | None:
        """None if it has yet to be grown, or can't be."""
        key = self.work.source_of(spec), spec.shape
        try:
            study = self._held.get(key) or self._studies.get(key)
            return with_decisions(study, spec) if study else None
        except UserError:
            return None

    def remember(self, work: Work, study: Study) -> None:
        self._studies.remember((work.source_of(study.spec), study.spec.shape), study)
        wanted = [(self.work.source_of(spec), spec.shape) for spec in self.work.specs]
        known = self._held | self._studies
        self._held = {key: known[key] for key in wanted if key in known}

    def show_step(self, count: int | None) -> None:
        """Show the tree after so many of pruning's decisions; None returns to the finished one."""
        self.jobs.drop("step")
        if not (study := self._finished) or self.is_stale:
            return
        if count is None:
            self._show(study.tree, study)
            return
        table, fit = study.table, study.fit

        def take(tree: Tree) -> None:
            spec = study.spec.as_grown()
            tree = with_answer_policy(tree, spec, table, fit)
            self._show(tree, Study(table, spec, fit, tree), count)
            self.selection.select(int(fit.decisions.node[count - 1]) if count else ROOT)

        self.jobs.start("step", lambda progress: tree_after(table, fit, count, progress), take)

    def regrow(self, fit: Fit | None = None) -> None:
        """Bring the tree up to date. A `fit` of the current table and spec saves growing it."""
        self.jobs.drop("grow", "step", "edit")
        table, spec, last = self.table, self.spec, self._finished
        if table is None:
            self._show(self.tree and with_answer_policy(self.tree, spec), None)
            return
        if study := self.known_study(spec):
            self._settle(study)
            return
        if last and last.table is table and last.spec.growth == spec.growth:
            fit = last.fit

        def grow(progress: Progress) -> Study:
            if fit:
                return with_edits(table, spec, fit, progress)
            return study_table(table, spec, progress)

        self.jobs.drop("verdict")
        self._set_stale(True)
        self.jobs.start("grow", grow, self._settle, "Growing the tree", self._fail, self._on_cancel)

    def grow_again(self) -> None:
        """Also repeats a test that was cancelled."""
        self._verdicts.pop(self._tested, None)
        self.regrow()

    def _start_on(self, project: Project) -> None:
        """Forget the earlier work. `regrow` must follow."""
        self.jobs.drop("grow", "verdict", "step")
        self.history = History(project.work)
        self._finished, self._settled_work, self._held = None, None, {}
        self._studies.clear()
        self._verdicts.clear()
        for study in project.studies.values():
            self.remember(project.work, study)
        self.selection.filter_rows(None)
        self._show(None, None)

    def _settle(self, study: Study) -> None:
        self.remember(self.work, study)
        self._finished, self._settled_work = study, self.work
        self._show(study.tree, study)
        key = study.table, study.spec.answering
        if key == self._tested and self.jobs.is_busy("verdict"):
            return
        self.jobs.drop("verdict")
        self._tested = key

        def take(verdict: Verdict) -> None:
            self._verdicts.remember(key, verdict)
            self.verdict_changed.emit()

        def test(progress: Progress) -> Verdict:
            progress.pause(SLIDER_REST if study.fit.options.size else 0)
            return verdict_on(study, progress)

        if key not in self._verdicts:
            self.jobs.start(
                "verdict",
                test,
                take,
                "Testing on unseen rows",
                on_error=lambda message: take(Verdict(f"Not tested on unseen rows. {message}")),
                on_cancel=lambda: take(Verdict("Not tested on unseen rows: it was cancelled.")),
            )

    def _fail(self, problem: str) -> None:
        self._finished, self._settled_work = None, None
        self._show(None, None, problem=problem)

    def _show(
        self, tree: Tree | None, study: Study | None, step: int | None = None, problem: str = ""
    ) -> None:
        was_stale, self.is_stale = self.is_stale, False
        self.tree, self.study, self.step, self.problem = tree, study, step, problem
        self.selection.move_to(tree, study)
        self.tree_changed.emit()
        self.selection.announce()
        if was_stale:
            self.stale_changed.emit()
        self.verdict_changed.emit()

    def _set_stale(self, is_stale: bool) -> None:
        if is_stale != self.is_stale:
            self.is_stale = is_stale
            self.stale_changed.emit()
            self.verdict_changed.emit()
