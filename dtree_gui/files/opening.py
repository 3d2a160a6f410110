"""The ways in: a chosen or dropped file, a sample, pasted cells."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from dtree_gui.files.reading_dialog import ReadingDialog
from dtree_gui.files.saving import Saving
from dtree_gui.state import preferences, sources
from dtree_gui.state.document import Document
from dtree_gui.state.samples import GUIDE_SAMPLES, SAMPLE_FOLDER, SAMPLES, SampleTable
from dtree_gui.widgets.basics import action, caption
from dtree_gui.widgets.notice_bar import Banner, NoticeBar
from engine.data.guesses import rival_targets
from engine.data.origin import TableOrigin
from engine.data.reading_options import Reading
from engine.errors import UserError
from engine.learning.spec import Role
from engine.phrases import quoted
from engine.progress import Progress
from engine.reading.open_failure import worth_another_try

CHOOSE_READING = "Choose how to read it…"


class Opening(QObject):
    came_with = Signal(object)  # the files that were dropped with the one that has just opened

    def __init__(
        self, window: QWidget, notices: NoticeBar, document: Document, saving: Saving
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._saving = window, document, saving
        self._notices = notices
        self._others: Sequence[Path] = ()
        self._rivals: Banner | None = None
        self.recent_menu, self.samples_menu = (
            QMenu("Open &Recent", window),
            QMenu("Open Sa&mple", window),
        )
        self.recent_menu.aboutToShow.connect(self._list_recent)
        for sample in (*SAMPLES, *GUIDE_SAMPLES):
            self.samples_menu.addAction(
                action(self, sample.title, partial(self.open_sample, sample))
            )
        self.samples_menu.addSeparator()
        self.samples_menu.addAction(action(self, "Show Their Folder", _show_samples))
        document.opened.connect(self._remember)
        document.work_changed.connect(self._withdraw_rivals)
        # Queued, so that the views have taken in the first file by then.
        for offer in (self._offer_rival_targets, self._offer_others):
            document.opened.connect(offer, Qt.ConnectionType.QueuedConnection)

    def choose_file(self) -> None:
        kinds = f"Tables and projects ({sources.TABLE_PATTERNS} *.dtree);;All files (*)"
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open", str(preferences.last_folder()), kinds
        )
        if name:
            self.open_file(Path(name))

    def open_file(
        self, path: Path, reading: Reading | None = None, others: Sequence[Path] = ()
    ) -> None:
        known: TableOrigin | None = None

        def read(progress: Progress) -> sources.Opened:
            nonlocal known
            try:
                return sources.open_file(path, progress, reading)
            except UserError as error:
                known = worth_another_try(path, error, progress)
                raise

        def fail(message: str) -> None:
            offers = [(CHOOSE_READING, partial(self._ask_reading, path, known))] if known else []
            self._notices.flash(Banner(message, offers, is_error=True))

        self._open(read, fail, others)

    def _ask_reading(self, path: Path, known: TableOrigin) -> None:
        open_as = partial(self.open_file, path)
        ReadingDialog(self._window, self._document.jobs, path, known, open_as).open()

    def open_dropped(self, paths: list[Path]) -> None:
        """The rows of all but the first are then offered for adding."""
        if paths:
            first, *others = sorted(paths)
            # Later, because the program that it came from waits for the drop to end.
            QTimer.singleShot(0, self, partial(self.open_file, first, None, others))

    def open_sample(self, sample: SampleTable) -> None:
        self._open(partial(sources.open_sample, sample))

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        if text.strip():
            self._open(partial(sources.open_pasted, text))
        else:
            self._document.failed.emit(
                "There is nothing to paste. Copy cells in a spreadsheet first."
            )

    def _open(
        self,
        read: Callable[[Progress], sources.Opened],
        fail: Callable[[str], None] | None = None,
        others: Sequence[Path] = (),
    ) -> None:
        if self._saving.may_discard():
            self._others = others
            self._document.open(read, fail)

    def _offer_rival_targets(self) -> None:
        document = self._document
        source, table = document.source, document.table
        if not (source and table and table.target) or source.sample or source.revision:
            return
        offers = [
            (document.title_of(n), partial(document.set_role, "Change Target", [n], Role.TARGET))
            for n in rival_targets(table.columns, table.target)
        ]
        if offers:
            guess = quoted(document.title_of(table.target))
            text = f"The tree predicts {guess}, which is only a guess. Did you mean another column?"
            self._rivals = Banner(text, offers, is_news=True)
            self._notices.flash(self._rivals)

    def _withdraw_rivals(self) -> None:
        """The user has chosen, or gone to work on the guess."""
        if self._rivals:
            self._notices.withdraw(self._rivals)

    def _offer_others(self) -> None:
        self.came_with.emit(self._others)

    def _remember(self) -> None:
        if self._document.source and self._document.source.path:
            preferences.remember_file(self._document.source.path)

    def _list_recent(self) -> None:
        menu, paths = self.recent_menu, preferences.recent_files()
        menu.clear()
        for path in paths:
            text = caption(f"{path.name}  —  {path.parent}")
            menu.addAction(action(menu, text, partial(self.open_file, path)))
        menu.addSeparator()
        menu.addAction(clear := action(menu, "Clear List", preferences.forget_files))
        clear.setEnabled(bool(paths))


def _show_samples() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(SAMPLE_FOLDER))
