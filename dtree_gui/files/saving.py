"""Save, Save As, the copy without rows, and the question about unsaved work."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QProgressDialog, QWidget

from dtree_gui.files.destination import (
    Button,
    ask_destination,
    files_of,
    question,
    suggested_path,
)
from dtree_gui.files.recovery import Recovery
from dtree_gui.state import preferences
from dtree_gui.state.document import Document
from dtree_gui.state.jobs import WRITING
from dtree_gui.widgets.basics import action
from engine.phrases import counted, listed, quoted
from engine.progress import Progress
from engine.project.kept_trees import UNNAMED
from engine.project.project_file import ChangedOnDisk, Project, save_project, without_rows
from engine.project.work import Work
from engine.safe_writing import PROJECT_SUFFIX, is_same_file

LANE = "save"
CHANGES = ("table", "edit")  # lanes of what the user has done, but the work doesn't hold yet
KINDS = {PROJECT_SUFFIX: "dtree project"}
MOST_NAMED = 3


@dataclass(frozen=True)
class _Request:
    path: Path
    is_copy: bool = False
    may_overwrite: bool = False  # what someone else has saved there


def _rows_held(work: Work) -> str:
    assert work.table
    text = f"It holds your table, all {counted(work.table.row_count, 'row')}"
    if not work.earlier_tables:
        return f"{text}."
    earlier = set(work.earlier_tables.values())  # several trees may share one
    versions = counted(len(earlier), "earlier version")
    rows = counted(sum(table.row_count for table in earlier), "row")
    trees = listed([quoted(name or UNNAMED) for name in work.earlier_tables], most=MOST_NAMED)
    return f"{text}, and {versions} of it with {rows}, for {trees}."


class Saving(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self.recovery = Recovery(window, document)
        self._waiting: list[_Request] = []
        self._is_asking = False
        keys, tip = QKeySequence.StandardKey, "Save the tree with its table, rows included"
        self.actions = [
            action(self, "&Save", self.save, keys.Save, "save", tip),
            action(self, "Save &As…", lambda: self.save_as(), "Ctrl+Shift+S"),
            action(self, "Save a Copy &Without Rows…", self.save_copy),
        ]
        document.jobs.changed.connect(self._save_next, Qt.ConnectionType.QueuedConnection)
        document.opened.connect(self._waiting.clear)
        for changed in (document.work_changed, document.tree_changed):
            changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        save, save_as, save_copy = self.actions
        for each in (save, save_as):
            each.setEnabled(self._document.source is not None)
        save_copy.setEnabled(self._document.tree is not None)

    def save(self) -> bool:
        """False if the user chose no file."""
        path = self._document.project_path
        return self.save_to(path) if path else self.save_as()

    def save_as(self, ending: str = "") -> bool:
        title = "Save Project, Rows Included" if self._document.table else "Save Project"
        suggested = suggested_path(self._document, ending + PROJECT_SUFFIX)
        return self.save_to(ask_destination(self._window, title, suggested, KINDS))

    def save_copy(self) -> None:
        suggested = suggested_path(self._document, f" without rows{PROJECT_SUFFIX}")
        path = ask_destination(self._window, "Save a Copy Without Rows", suggested, KINDS)
        self.save_to(path, is_copy=True)

    def save_to(self, path: Path | None, is_copy: bool = False) -> bool:
        if path is None:
            return False
        if (request := _Request(path, is_copy)) not in self._waiting:
            self._waiting.append(request)
        if self._document.is_stale:
            self._document.informed.emit(f"{path.name} will be saved once the tree has grown.")
        self._save_next()
        return True

    def _save_next(self) -> None:
        """One at a time, and only once the tree has caught up with what the user did."""
        document = self._document
        if not self._waiting or document.is_stale or document.jobs.is_busy(LANE, *CHANGES):
            return
        request, project = self._waiting.pop(0), document.project()
        if not request.is_copy:
            self._start_saving(project, request)
        elif project.has_tree:
            self._start_copying(project, request.path)
        else:
            document.failed.emit(f"{request.path.name} was not saved, because there is no tree.")
            self._save_next()

    def _start_saving(self, project: Project, request: _Request) -> None:
        document, path = self._document, request.path
        source, work = document.source, document.work
        is_guarded = is_same_file(path, document.project_path) and not request.may_overwrite
        expected = document.revision if is_guarded else None
        message = f"Saved {path.name}."
        if work.table and (work.earlier_tables or path != document.project_path):
            message += (
                f" {_rows_held(work)} "
                "To hand on the tree alone, choose File ▸ Save a Copy Without Rows."
            )

        def write(progress: Progress) -> str | ChangedOnDisk:
            try:
                return save_project(project, path, progress, over_revision=expected)
            except ChangedOnDisk as conflict:
                return conflict

        def done(revision: str | ChangedOnDisk) -> None:
            if isinstance(revision, ChangedOnDisk):
                self._ask_about_conflict(path, str(revision))
                return
            if document.source is source:
                document.mark_saved(path, work, revision)
            preferences.remember_file(path)
            document.informed.emit(message)

        document.jobs.start(LANE, write, done, "Saving")

    def _ask_about_conflict(self, path: Path, conflict: str) -> None:
        self._waiting[:] = [request for request in self._waiting if request.path != path]
        box = question(
            self._window,
            conflict,
            "Another window or another person may have saved it. "
            "Replacing it loses their changes; saving under another name keeps both.",
            Button.Save | Button.Discard | Button.Cancel,
        )
        box.button(Button.Save).setText("Save Under Another Name…")
        box.button(Button.Discard).setText("Replace")
        box.setDefaultButton(Button.Save)
        answer = box.exec()
        if answer == Button.Save:
            self.save_as(" (my changes)")
        elif answer == Button.Discard:
            self._waiting.append(_Request(path, may_overwrite=True))
            self._save_next()

    def _start_copying(self, project: Project, path: Path) -> None:
        document, keep = self._document, files_of(self._document)
        message = (
            f"Saved {path.name}. It holds the tree, and the names, categories and formulas of "
            "the columns that it tests: no rows, no other columns and no pinned cases."
        )

        def copy(progress: Progress) -> None:
            save_project(without_rows(project), path, progress, keep)

        document.jobs.start(LANE, copy, lambda _: document.informed.emit(message), "Saving")

    def may_discard(self) -> bool:
        """Whether the open work may be closed or replaced."""
        if self._is_asking:
            return False
        self._is_asking = True
        try:
            return self._wait_for_writing() and self._settle_unsaved_work()
        finally:
            self._is_asking = False

    def _settle_unsaved_work(self) -> bool:
        document = self._document
        if not document.source or not (document.is_modified or document.jobs.is_busy(*CHANGES)):
            return True
        box = question(
            self._window,
            f"Save your changes to {document.name}?",
            "They go into a project file. The table's own file is never changed.",
            Button.Save | Button.Discard | Button.Cancel,
        )
        box.button(Button.Discard).setText("Don't Save")
        box.setDefaultButton(Button.Save)
        answer = box.exec()
        if answer == Button.Save:
            return self.save() and self._wait_for_writing() and not document.is_modified
        return answer == Button.Discard

    def _wait_for_writing(self) -> bool:
        """False if a file could not be written, or the user would rather go on working."""
        document = self._document

        def is_writing() -> bool:
            return bool(self._waiting) or document.jobs.is_busy(LANE, WRITING)

        if not is_writing():
            return True
        box = QProgressDialog(
            "Waiting for a file to be written…", "Keep Working", 0, 0, self._window
        )
        box.setWindowTitle("dtree")
        box.setModal(True)
        box.show()
        document.failed.connect(box.cancel)
        while is_writing() and box.isVisible():
            QEventLoop().processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        has_ended = box.isVisible()
        box.hide()
        box.deleteLater()
        return has_ended
