"""Add Rows and Add Columns: what would come of it, shown before anything is mixed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from dtree_gui.files.reading_choices import ReadingChoices
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import Collapsible, mark_error, plain_label, scrolling, show_text
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import Choice, form
from dtree_gui.widgets.layouts import STRETCH, vbox
from engine.data.origin import TableOrigin
from engine.data.reading_options import Reading
from engine.data.table import Table
from engine.errors import UserError
from engine.phrases import counted, listed
from engine.progress import Progress
from engine.reading.additions import addition_of, read_lookup, with_addition, with_file
from engine.reading.open_failure import worth_another_try
from engine.reading.partners import likely_keys
from engine.reading.reader import preview

LANE = "add"


@dataclass(frozen=True, eq=False)
class _Trial:
    result: Table | str  # or why there is none
    origin: TableOrigin | None = None  # of the file whose reading can be chosen
    lookup: Table | None = None
    keys: tuple[str, str] | None = None
    reading: Reading | None = None  # that gave `lookup`


class _AddingDialog(Dialog):
    def __init__(
        self, parent: QWidget, document: Document, title: str, paths: Sequence[Path]
    ) -> None:
        super().__init__(parent, title, title)
        assert document.work.table
        self._document, self._table, self._paths = document, document.work.table, paths
        self._trial = _Trial("")
        self.summary, self.details = plain_label(bold=True), plain_label()
        self.choices, self._fields = ReadingChoices(Reading()), form()
        self.choices.show_guesses(TableOrigin(), Reading())
        self.choices.switches["keep_case"].hide()  # that is the table's own choice
        self._fold = Collapsible("How the file is read", self.choices, "Its sheet and header row")
        self._fold.setVisible(len(paths) == 1)
        files = plain_label(f"From {listed([path.name for path in paths])}")
        parts = files, self._fields, self.summary, self.details, self._fold, STRETCH
        vbox(*parts, on=(content := QWidget()), spacing=self.line_height // 2)
        self.lay_out(scrolling(content), self.button_box)
        self.resize(34 * self.line_height, 16 * self.line_height)
        self.choices.changed.connect(self._try)
        document.table_changed.connect(self.reject)

    def _trial_to_make(self) -> Callable[[Progress], _Trial]:
        raise NotImplementedError

    def _try(self) -> None:
        self._show_text("Reading…", [])
        self.ok.setEnabled(False)
        self._document.jobs.start(
            LANE,
            self._trial_to_make(),
            self._show,
            "Reading",
            lambda message: self._show(_Trial(message)),
        )

    def _show(self, trial: _Trial) -> None:
        self._trial, result = trial, trial.result
        self.ok.setEnabled(isinstance(result, Table))
        if trial.origin:
            self.choices.show_guesses(trial.origin, Reading(sheet=trial.origin.sheet))
            if len(trial.origin.sheets) > 1:
                self._fold.heading.setChecked(True)
                self.resize(self.width(), max(self.height(), 32 * self.line_height))
        if isinstance(result, str):
            self._show_text("", [result], is_error=True)
            return
        news = [notice for notice in result.notices if notice not in self._table.notices]
        self._show_text(self._summary(result), [f"⚠ {n.text}" for n in news if n.urgent])

    def _summary(self, result: Table) -> str:
        raise NotImplementedError

    def _show_text(self, summary: str, details: list[str], is_error: bool = False) -> None:
        show_text(self.summary, summary)
        show_text(self.details, "\n\n".join(details))
        mark_error(self.details, is_error)

    def accept(self) -> None:
        if isinstance(result := self._trial.result, Table):
            self._document.change_table(self.windowTitle(), lambda table, progress: result)
            super().accept()

    def done(self, result: int) -> None:
        self._document.jobs.drop(LANE)
        super().done(result)


class AddRowsDialog(_AddingDialog):
    def __init__(self, parent: QWidget, document: Document, paths: Sequence[Path]) -> None:
        super().__init__(parent, document, "Add Rows", paths)
        self._try()

    def _trial_to_make(self) -> Callable[[Progress], _Trial]:
        first, paths, reading = self._table, self._paths, self.choices.reading

        def origin(progress: Progress) -> TableOrigin | None:
            return _origin_of(paths[0], reading, progress) if len(paths) == 1 else None

        def make(progress: Progress) -> _Trial:
            table = first
            for path in paths:
                try:
                    table = with_addition(table, addition_of(path, reading), progress)
                except UserError as error:
                    return _Trial(str(error), origin(progress))
            return _Trial(table, origin(progress))

        return make

    def _summary(self, result: Table) -> str:
        added = counted(result.row_count - self._table.row_count, "row")
        return f"{added} will be added, making {result.row_count:,}."


class AddColumnsDialog(_AddingDialog):
    def __init__(self, parent: QWidget, document: Document, path: Path) -> None:
        super().__init__(parent, document, "Add Columns", [path])
        tip = "Rows belong together where these two columns hold the same value."
        self.key = Choice("Column of your table", tip, lambda _: self._try())
        self.other_key = Choice("Column of the file", tip, lambda _: self._try())
        self._fields.addRow("Match your", self.key)
        self._fields.addRow("with the file’s", self.other_key)
        self._try()

    def _trial_to_make(self) -> Callable[[Progress], _Trial]:
        table, (path,), reading = self._table, self._paths, self.choices.reading
        known, addition = self._trial.lookup, addition_of(path, reading)
        is_read = self._trial.reading == reading
        chosen = (self.key.value, self.other_key.value) if is_read else None

        def make(progress: Progress) -> _Trial:
            try:
                other = known if known and is_read else read_lookup(table, addition, progress)
            except UserError as error:
                return _Trial(str(error), worth_another_try(path, error, progress))
            keys = chosen or likely_keys(table, other, progress)
            keys = keys or (table.names[0], other.names[0])
            try:
                result: Table | str = with_file(
                    table, replace(addition, keys=keys), other, progress
                )
            except UserError as error:
                result = str(error)
            return _Trial(result, other.origin, other, keys, reading)

        return make

    def _show(self, trial: _Trial) -> None:
        own, other = trial.keys or (None, None)
        title_of, names = self._document.title_of, trial.lookup.names if trial.lookup else []
        self.key.show_value(own, {c.name: title_of(c.name) for c in self._table.originals})
        self.other_key.show_value(other, {name: name for name in names})
        super()._show(trial)

    def _summary(self, result: Table) -> str:
        added = [name for name in result.names if name not in self._table.names]
        counts = [n.message for n in result.origin.notices if n.message.key == "additions.columns"]
        found = counts[-1].values["count"]
        return (
            f"{found:,} of {counted(result.row_count, 'row')} found a partner. "
            f"New: {listed(added, most=6)}."
        )


def _origin_of(path: Path, reading: Reading, progress: Progress) -> TableOrigin | None:
    """What there is to choose about the file, even if it can't be added as it is read now."""
    try:
        return preview(path, reading, progress).origin
    except UserError as error:
        return worth_another_try(path, error, progress)
