"""Asking which file to take, or where one should go."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from dtree_gui.state import preferences
from dtree_gui.state.document import Document
from dtree_gui.state.samples import SAMPLE_FOLDER
from dtree_gui.state.sources import TABLE_PATTERNS

Button = QMessageBox.StandardButton
RUNNABLE = ".py", ".sql"
TABLES = f"Tables ({TABLE_PATTERNS});;All files (*)"


def question(parent: QWidget, text: str, detail: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Question, "dtree", "", buttons, parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{text}\n\n{detail}")  # the informative text would be read as markup
    return box


def suggested_path(document: Document, ending: str) -> Path:
    """Beside the open file, and named after it."""
    source = document.source
    known = document.project_path or document.table_path or (source.path if source else None)
    path = known or preferences.last_folder() / Path(source.name if source else "tree").name
    # The samples lie among the program's files, which an upgrade replaces.
    folder = Path.home() if path.parent == SAMPLE_FOLDER else path.parent
    return folder / (path.stem + ending)


def export_path(document: Document, ending: str) -> Path:
    """As `suggested_path`, but where the last export went."""
    path = suggested_path(document, ending)
    return (preferences.export_folder() or path.parent) / path.name


def offers_to_open(path: Path) -> list[tuple[str, Callable[[], object]]]:
    """Not a script or a query, which opening might run."""
    places = {"Open": path, "Show Folder": path.parent}
    if path.suffix.lower() in RUNNABLE:
        del places["Open"]
    return [
        (label, partial(QDesktopServices.openUrl, QUrl.fromLocalFile(place.absolute())))
        for label, place in places.items()
    ]


def ask_table(parent: QWidget, title: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(preferences.last_folder()), TABLES)
    return Path(name) if name else None


def ask_destination(
    parent: QWidget, title: str, suggested: Path, kinds: dict[str, str]
) -> Path | None:
    """`kinds` names each allowed suffix. The path that comes back has one of them."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggested), ";;".join(filters))
    if not name:
        return None
    if Path(name).suffix.lower() in kinds:
        return Path(name)
    path = Path(name + filters.get(chosen, next(iter(kinds))))
    if path.exists():  # the file dialog has asked only about the name as it was typed
        box = question(parent, f"{path.name} exists.", "Replace it?", Button.Yes | Button.No)
        box.setDefaultButton(Button.No)
        return path if box.exec() == Button.Yes else None
    return path


def files_of(document: Document) -> list[Path | None]:
    """Those that no export may replace."""
    source = document.source
    return [document.project_path, source.path if source else None, *document.work.source_paths]
