"""The sole owner of the open work. Views change it and listen to it."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from dtree_gui.state.samples import SAMPLE_FOLDER
from dtree_gui.state.shown_tree import CANCELLED, ShownTree
from dtree_gui.state.sources import Opened
from engine.data.table import Table
from engine.data.titles import titles_of
from engine.errors import UserError
from engine.evaluate.verdict import Verdict
from engine.findings.findings import Findings, findings_of
from engine.learning.edits import Edit, edits_after_restoring
from engine.learning.fit import Fit
from engine.learning.fitting import resized
from engine.learning.spec import Role
from engine.learning.study import Study, with_edit
from engine.messages import say
from engine.model.node import Node
from engine.model.options import TreeOptions
from engine.notices import Notice, Remedy
from engine.progress import Progress
from engine.project.kept_trees import protected
from engine.project.work import Work, target_news, target_of, weight_news
from engine.reading.reader import reread

WorkChange = Callable[[Work, Progress], Work]

FINDINGS = "findings"  # their lane
EDITS_LEFT_BEHIND = (
    "Your changes by hand, names and money were for the earlier target. Undo brings them back."
)
EARLIER_ROWS = Notice(say("window.earlier_table"), urgent=True)


class Document(ShownTree):
    opened = Signal()  # other data altogether: views forget what they kept
    table_changed = Signal()
    work_changed = Signal()  # anything that can be undone or saved
    failed = Signal(str)  # something asked for could not be done; nothing was changed
    informed = Signal(str)  # something was done, and the user should know of it
    exported = Signal(str, object)  # likewise, with the path of the file that was written
    findings_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent, self._fall_back)
        self.source: Opened | None = None
        self.project_path: Path | None = None
        self.revision = ""  # of that file, when it was last opened or saved here
        self._saved_work: Work | None = self.work
        self._changes: list[tuple[str, WorkChange]] = []
        self._titles: Mapping[str, str] = {}
        self.findings: Findings | None = None  # of the finished tree, soon after its verdict
        self._found_with: Verdict | None = None
        self.verdict_changed.connect(self._seek_findings)
        self.jobs.failed.connect(self.failed)
        for changed in (self.table_changed, self.work_changed):  # before any view hears of it
            changed.connect(self._list_titles)

    def _seek_findings(self) -> None:
        """After a change of names alone, the earlier ones stay until these arrive."""
        tree, spec, study, verdict = self.finished_tree, self.spec, self.study, self.verdict
        self.jobs.drop(FINDINGS)

        def take(findings: Findings | None) -> None:
            self.findings, self._found_with = findings, verdict
            self.findings_changed.emit()

        def fail(message: str) -> None:
            take(None)
            self.failed.emit(message)

        if tree and (verdict or not study):
            seek = partial(findings_of, tree, spec, study, verdict)
            self.jobs.start(FINDINGS, seek, take, on_error=fail)
        if verdict is None or verdict is not self._found_with:
            take(None)

    def _list_titles(self) -> None:
        table, renames = self.work.source_of(self.spec), self.spec.renames
        self._titles = titles_of(tuple(table.names), renames) if table else dict(renames)

    @property
    def name(self) -> str:
        """Of the project's file, or else of the table's; empty while nothing is open."""
        table, first = self.work.table, self.source and self.source.project.work.table
        has_new_file = table and first and table.path != first.path
        named = self.project_path or (table if has_new_file else self.source)
        return named.name if named else ""

    @property
    def options(self) -> TreeOptions:
        return self.spec.options

    @property
    def predicts_number(self) -> bool:
        """Or a rate or an effect: anything but classes."""
        if table := self.table:
            return target_of(table)[1] or not self.spec.roles.is_plain
        return bool(self.tree and not self.tree.classes)

    @property
    def notices(self) -> list[Notice]:
        parts = self.table, None if self.is_stale else self.study, self.verdict
        notices = [notice for part in parts if part for notice in part.notices]
        return [EARLIER_ROWS, *notices] if self.spec.name in self.work.earlier_tables else notices

    @property
    def is_modified(self) -> bool:
        return self.work != self._saved_work

    @property
    def table_path(self) -> Path | None:
        """The user's file that the table is read from now; not a sample's."""
        path = self.work.table.path if self.work.table else None
        return path if path and path.parent != SAMPLE_FOLDER else None

    def title_of(self, name: str) -> str:
        """What a column is called on the screen."""
        return self._titles.get(name, name)

    def role_of(self, name: str) -> Role:
        return self.spec.role_of(self.work.table_for(self.spec), name)

    def mark_saved(self, path: Path | None, work: Work | None, revision: str | None = None) -> None:
        """`work` is what the file holds: None if it is nowhere on disk."""
        self.project_path, self._saved_work = path, work
        self.revision = self.revision if revision is None else revision
        self.work_changed.emit()

    def open(
        self, read: Callable[[Progress], Opened], on_error: Callable[[str], None] | None = None
    ) -> None:
        """With one of the readers in `sources`. If it fails, the open work stays as it is."""
        self.jobs.start("open", read, self._take, "Opening", on_error)

    def _take(self, source: Opened) -> None:
        self._drop_changes_under_way()
        self.source, self._saved_work = source, source.project.work
        self.project_path, self.revision = source.path if source.revision else None, source.revision
        self._start_on(source.project)
        self.opened.emit()
        self.table_changed.emit()
        self.tree = source.project.bare_tree
        self.regrow()
        self.work_changed.emit()

    def set_spec(self, label: str, **changes: Any) -> None:
        """At once. Roles and the filter take time, so they go through `change_work`."""
        self.commit(label, self.work.with_spec(replace(self.spec, **changes)))

    def set_options(self, label: str, **changes: Any) -> None:
        try:
            self.commit(label, self.work.with_spec(self.spec.with_options(**changes)))
        except UserError as error:
            self._refuse(str(error))

    def set_pinned(self, label: str, cases: tuple[str, ...]) -> None:
        self.commit(label, replace(self.work, pinned=cases))

    def set_role(self, label: str, names: Collection[str], role: Role) -> None:
        self.change_work(label, lambda work, _: work.with_role(names, role))

    def change_table(self, label: str, change: Callable[[Table, Progress], Table]) -> None:
        """`change` gets the table as read and edited, which all the trees share."""
        self.change_work(label, lambda w, p: replace(w, table=w.table and change(w.table, p)))

    def change_work(self, label: str, change: WorkChange) -> None:
        """In the background, one after another. A `UserError` refuses the change."""
        if self.work.table:
            self._changes.append((label, change))
            if len(self._changes) == 1:
                self._change_next()

    def apply_remedy(self, remedy: Remedy) -> None:
        if remedy.options:
            self.set_options(remedy.label, **remedy.options)
        if remedy.ignore:
            self.set_role(remedy.label, remedy.ignore, Role.UNUSED)
        if remedy.weight:
            self.set_role(remedy.label, [remedy.weight], Role.WEIGHT)
        if remedy.time:
            self.set_role(remedy.label, [remedy.time], Role.TIME)
        if remedy.roles:
            self.change_work(remedy.label, lambda work, _: work.with_roles(**remedy.roles))
        if remedy.group is not None:
            self.change_work(remedy.label, lambda work, _: work.with_roles(group=remedy.group))
        if remedy.reading:
            self.change_table(
                remedy.label, lambda t, p: reread(t, replace(t.reading, **remedy.reading), p)
            )
        if remedy.show:
            self.selection.view_wanted.emit(remedy.show)

    def resize(self, leaves: int) -> None:
        """Move along the pruning sequence."""
        if (study := self._finished) and not self.is_stale:
            fit, self._resized_at = resized(study.fit, leaves), time.monotonic()
            spec = replace(self.spec, options=fit.options)
            if not spec.edits:
                self.remember(self.work, Study(study.table, spec, fit, fit.tree))
            self.commit("Change Size", self.work.with_spec(spec), fit, merge=True)

    def edit(self, label: str, edit: Edit) -> None:
        if not (self.study and self.can_shape):
            return
        study = self.study

        def take(edited: Study) -> None:
            self.remember(self.work, edited)
            self.set_spec(label, edits=edited.edits)

        self.jobs.start("edit", lambda p: with_edit(study, edit, p), take, "Changing the tree")

    def restore(self, node: Node) -> None:
        if self.can_shape:
            self.set_spec("Restore Branch", edits=edits_after_restoring(self.spec.edits, node))

    def clear_edits(self) -> None:
        self.set_spec("Remove Changes by Hand", edits=())

    def undo(self) -> None:
        if self._changes:
            self._drop_changes_under_way()
        else:
            self._travel(lambda: self.history.move(-1))

    def redo(self) -> None:
        self._drop_changes_under_way()
        self._travel(lambda: self.history.move(1))

    def commit(self, label: str, work: Work, fit: Fit | None = None, merge: bool = False) -> None:
        """One step that can be undone. Kept and locked trees are `protected` from it."""
        try:
            work = protected(self.work, work)
        except UserError as error:
            self._refuse(str(error))
            return
        if work != self.work:
            self._travel(lambda: self.history.push(label, work, merge), fit)

    def _refuse(self, message: str) -> None:
        self.work_changed.emit()  # controls that ran ahead fall back
        if message:
            self.failed.emit(message)

    def _travel(self, move: Callable[[], object], fit: Fit | None = None) -> None:
        table, spec = self.table, self.spec
        move()
        if self.table is not table:
            self._set_stale(True)
            if not (self.table and table and self.table.origin is table.origin):
                self.selection.filter_rows(None)
            self.table_changed.emit()
        if self.table is not table or self.spec != spec:
            self.regrow(fit)
        elif not self.is_stale:
            self._settled_work = self.work
        self.work_changed.emit()

    def _change_next(self) -> None:
        if not self._changes:
            return
        (label, change), before = self._changes[0], self.work

        def make(progress: Progress) -> Work:
            work = protected(before, change(before, progress)).following(before, progress)
            work.table_for(work.spec, progress)  # here rather than on the window's thread
            return work

        def take(work: Work) -> None:
            if self.work is before:  # or else it is made again, to what the work has become
                del self._changes[0]
                had, has = (
                    w.spec.edits or w.spec.notes or w.spec.has_money for w in (before, work)
                )
                news = [target_news(before, work), weight_news(before, work)]
                if work.current == before.current and had and not has:
                    news.append(EDITS_LEFT_BEHIND)
                if text := " ".join(filter(None, news)):
                    self.informed.emit(text)
                self.commit(label, work)
            self._change_next()

        def give_up(message: str = "") -> None:
            self._changes.clear()
            self._refuse(message)

        self.jobs.start("table", make, take, label, give_up, give_up)

    def _drop_changes_under_way(self) -> None:
        self._changes.clear()
        self.jobs.drop("table", "edit")
        self.work_changed.emit()

    def _fall_back(self) -> None:
        """After Cancel, the controls return to those of the tree on show."""
        self._drop_changes_under_way()
        self._travel(lambda: self.history.go_back_to(self._settled_work))
        if self.is_stale:
            self.jobs.drop("grow")
            self._fail(CANCELLED)
