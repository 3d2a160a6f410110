"""The Export menu, and Score a File."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from dtree_gui.canvas.picture import Picture
from dtree_gui.canvas.tree_view import TreeView
from dtree_gui.files.destination import ask_destination, ask_table, export_path, files_of
from dtree_gui.files.handing_on import REPORTS, write_handout
from dtree_gui.files.scorer_dialog import ScorerDialog
from dtree_gui.files.scoring_dialog import ScoringDialog
from dtree_gui.state.document import Document
from dtree_gui.state.jobs import WRITING
from dtree_gui.widgets.basics import action, fill
from engine.errors import UserError
from engine.exports.formats import FORMATS, export
from engine.progress import Progress
from engine.safe_writing import write_bytes

PICTURES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF page"}
DRAW = {".png": Picture.png, ".svg": Picture.svg, ".pdf": Picture.pdf}
EVERYDAY = "slides", "formulas", "sql"  # the other formats are in a menu of their own


class Exporting(QObject):
    def __init__(
        self, window: QWidget, document: Document, tree_view: TreeView, save_rows: QAction
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._tree_view = window, document, tree_view
        tip = "Answer every row of another file, and see whether the segments still hold there"
        self.score_action = action(
            self, "S&core a File…", self.choose_file_to_score, None, "score", tip
        )
        self.score_action.setIconText("Score")
        self.menu = QMenu("&Export", window)
        tip = "Copy a picture of the whole tree, to paste into a document"
        self.copy_picture = action(
            self, "Copy Pictur&e", partial(self._copy, True), "Ctrl+Shift+C", tip=tip
        )
        formats = {
            key: action(self, f"{kind.title}…", partial(self._choose, key))
            for key, kind in FORMATS.items()
            if not kind.window_suffixes  # those have entries that offer every form
        }
        slides, *scorers = map(formats.pop, EVERYDAY)
        picture = action(self, "&Picture…", partial(self._draw, True))
        report = action(self, "&Report…", self._report)
        in_view = [
            action(self, "Copy the Part in View", partial(self._copy, False)),
            action(self, "Picture of the Part in View…", partial(self._draw, False)),
        ]
        fill(more := QMenu("&More", self.menu), [*in_view, None, *formats.values()])
        fill(self.menu, [self.copy_picture, picture, slides, report, None])
        fill(self.menu, [save_rows, *scorers, None, more])
        for changed in (document.tree_changed, document.stale_changed, document.jobs.changed):
            changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        """One file at a time: a second job would cancel the first."""
        document = self._document
        is_ready = document.finished_tree is not None and not document.jobs.is_busy(WRITING)
        for each in (self.menu.menuAction(), self.score_action, self.copy_picture):
            each.setEnabled(is_ready)

    def choose_file_to_score(self) -> None:
        if (path := ask_table(self._window, "Score a File")) and self._document.finished_tree:
            handout = self._tree_view.handout()
            ScoringDialog(self._window, self._document, handout, path).open()

    def _ask(self, title: str, kinds: dict[str, str], noun: str = "tree") -> Path | None:
        suffix = next(iter(kinds))
        ending = f" {noun}{suffix}" if suffix != ".py" else "_tree.py"
        suggested = export_path(self._document, ending)
        path = ask_destination(self._window, f"Export {title}", suggested, kinds)
        if path and not self._document.finished_tree:
            self._document.failed.emit("Nothing was exported, because the tree is changing.")
            return None
        return path

    def _write(self, path: Path, write: Callable[[Progress], None]) -> None:
        def done(_: None) -> None:
            self._document.exported.emit(f"Exported {path.name} to {path.parent}.", path)

        self._document.jobs.start(WRITING, write, done, "Exporting")

    def _choose(self, key: str) -> None:
        if not (tree := self._document.finished_tree):
            return
        if key == "sql" or (key == "formulas" and tree.classes):
            ScorerDialog(self._window, key, tree, partial(self._export, key)).open()
        else:
            self._export(key)

    def _export(self, key: str, **choices: Any) -> None:
        kind = FORMATS[key]
        if path := self._ask(kind.title, {kind.suffix: kind.title}):
            handout, keep = self._tree_view.handout(), files_of(self._document)
            write = partial(export, handout, key, path, keep=keep, **choices)
            self._write(path, lambda progress: write(progress=progress))

    def _picture(self, whole: bool) -> Picture | None:
        try:
            return self._tree_view.picture(whole)
        except UserError as error:
            self._document.failed.emit(str(error))
            return None

    def _draw(self, whole: bool) -> None:
        if (path := self._ask("Picture", PICTURES)) and (picture := self._picture(whole)):
            draw, keep = DRAW[path.suffix.lower()], files_of(self._document)
            self._write(path, lambda progress: write_bytes(path, draw(picture), keep, progress))

    def _copy(self, whole: bool) -> None:
        def take(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._document.informed.emit("The picture is on the clipboard, ready to paste.")

        if picture := self._picture(whole):
            self._document.jobs.start(WRITING, lambda _: picture.image(), take, "Drawing")

    def _report(self) -> None:
        if path := self._ask("Report", REPORTS, "report"):
            handout, keep = self._tree_view.handout(), files_of(self._document)
            self._write(path, partial(write_handout, handout, path, keep))
