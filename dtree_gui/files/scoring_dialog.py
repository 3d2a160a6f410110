"""Score a File: the matching of its columns, a look at the result, and saving it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import (
    QGridLayout,
    QProgressBar,
    QTabWidget,
    QWidget,
)

from dtree_gui.files.destination import (
    ask_destination,
    ask_table,
    export_path,
    files_of,
    offers_to_open,
)
from dtree_gui.files.handing_on import REPORTS, SLIDES, write_handout
from dtree_gui.files.reading_choices import ReadingChoices
from dtree_gui.files.scorer_dialog import ProbabilityChoice
from dtree_gui.files.scoring_matches import Matches
from dtree_gui.files.scoring_preview import MOST_ROWS, ScoredRows
from dtree_gui.panels.segments.later_view import LaterView
from dtree_gui.state.document import Document
from dtree_gui.state.jobs import WRITING
from dtree_gui.widgets.basics import Collapsible, plain_label, scrolling
from dtree_gui.widgets.confusion import ConfusionTable
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import form
from dtree_gui.widgets.layouts import vbox
from dtree_gui.widgets.notice_bar import Banner, NoticeBar
from engine.data.origin import TableOrigin
from engine.data.reading_options import Reading
from engine.data.source import Addition
from engine.data.table import Table
from engine.errors import UserError
from engine.exports.handouts.handout import Handout
from engine.notices import Notice
from engine.phrases import listed, quoted
from engine.progress import Progress
from engine.reading.open_failure import worth_another_try
from engine.scoring.lineup import Lineup, line_up
from engine.scoring.scored_files import write_scored
from engine.scoring.scored_rows import ADDED, Scored, score
from engine.segments.later_rows import with_later
from engine.segments.listing import Segments, segments_of

LANE = "score"
KINDS = {".xlsx": "Excel workbook", ".csv": "CSV"}
CSV_ABOVE_CELLS = 2_000_000  # a workbook is many times slower to write


def kinds_for(table: Table) -> dict[str, str]:
    """Those that its scored rows can be saved as, the better one first."""
    is_large = table.row_count * (len(table.columns) + len(ADDED)) > CSV_ABOVE_CELLS
    return dict(sorted(KINDS.items(), reverse=not is_large))


class ScoringDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, handout: Handout, path: Path) -> None:
        super().__init__(parent, "Score a File", "Save Scored Rows…")
        tree = handout.tree
        self._document, self._handout, self._tree, self._path = document, handout, tree, path
        self._corrections: dict[str, str | None] = {}
        self._layout_choices = Reading().layout_choices
        self._lookups: dict[int, Addition] = {}  # by the place of the table's own
        self.scored: Scored | None = None
        self.matches, self.choices = Matches(tree), ReadingChoices(Reading())
        self.of_class = ProbabilityChoice(tree, lambda _: self._read())
        self.notices, self.summary = NoticeBar(), plain_label()
        self.rows = ScoredRows("Scored rows", note_width=12)
        self.noted = ScoredRows("Rows with a note", note_width=26)
        self.confusion, self.tabs = ConfusionTable(), QTabWidget(documentMode=True)
        self._progress, self._extent = QProgressBar(textVisible=False), plain_label(muted=True)
        self._fold = Collapsible(
            "How the file is read", self.choices, "Its sheet, header row and more"
        )
        self.later = LaterView(
            partial(self._hand_on, "Slides", SLIDES), partial(self._hand_on, "Report", REPORTS)
        )
        self._lay_out()
        self.tabs.currentChanged.connect(self._show_extent)
        self.matches.corrected.connect(self._correct)
        self.choices.changed.connect(self._read)
        self.choices.show_guesses(TableOrigin(), Reading())
        document.tree_changed.connect(self.reject)
        poll = QTimer(self, interval=100)
        poll.timeout.connect(self._show_progress)
        poll.start()
        self._read()

    def _lay_out(self) -> None:
        line, layout = self.line_height, QGridLayout(self)
        side = vbox(self.matches, on=(content := QWidget()))
        side.addSpacing(line // 2)
        if self._tree.classes:
            side.addLayout(fields := form())
            fields.addRow("Probability of", self.of_class)
            side.addSpacing(line // 2)
        side.addWidget(self._fold)
        side.addStretch(1)
        (settings := scrolling(content)).setFixedWidth(22 * line)
        self._settings = settings
        self.choices.switches["keep_case"].hide()  # the categories are the tree's own
        self.tabs.setAccessibleName("The result")
        for view, title in [
            (self.rows, "Rows"),
            (self.noted, ""),
            (self.confusion, "Right and wrong"),
            (self.later, "Does it still hold?"),
        ]:
            self.tabs.addTab(view, title)
        layout.setHorizontalSpacing(16)
        layout.addWidget(plain_label(self._path.name, bold=True), 0, 0, 1, 3)
        layout.addWidget(self.summary, 1, 0, 1, 3)
        layout.addWidget(self.notices, 2, 0, 1, 3)
        layout.addWidget(settings, 3, 0)
        layout.addWidget(self.tabs, 3, 1, 1, 2)
        layout.addWidget(self._progress, 4, 0)
        layout.addWidget(self._extent, 4, 1)
        layout.addWidget(self.button_box, 4, 2)
        layout.setColumnStretch(1, 1)
        layout.setRowStretch(3, 1)
        self.resize(self.screen().availableSize().boundedTo(QSize(80 * line, 35 * line)))

    def _correct(self, name: str, column: str | None) -> None:
        self._corrections[name] = column
        self._read()

    def _read(self) -> None:
        tree, path, reading = self._tree, self._path, self.choices.reading
        if reading.layout_choices != self._layout_choices:  # it may have other columns now
            self._layout_choices, self._corrections = reading.layout_choices, {}
        corrections, of_class = dict(self._corrections), self.of_class.value
        spec, study = self._document.spec, self._document.study
        lookups = [self._lookups[place] for place in sorted(self._lookups)]

        def work(progress: Progress) -> tuple:
            try:
                lineup = line_up(tree, path, reading, corrections, progress, lookups)
            except UserError as error:
                return str(error), worth_another_try(path, error, progress)
            if lineup.missing or lineup.questions:
                return lineup, None, ""
            scored, then = score(lineup, progress, of_class), segments_of(tree, None, progress)
            try:
                return lineup, scored, with_later(then, lineup, spec, study, progress)
            except UserError as error:
                return lineup, scored, str(error)

        def take(found: tuple) -> None:
            (self._show_lineup if isinstance(found[0], Lineup) else self._show_problem)(*found)

        self._show_result(None, "Reading…")
        self.notices.set_standing([])
        self.notices.forget()
        self._document.jobs.start(LANE, work, take, "Scoring", self._show_problem)
        self._show_progress()

    def _show_problem(self, message: str, origin: TableOrigin | None = None) -> None:
        self._show_result(None, "This file can't be scored as it is.")
        self.notices.flash(Banner(message, is_error=True))
        self.notices.set_standing([*map(self._lookup_offer, self._lookups)])
        self.matches.setEnabled(False)
        if origin:
            self.choices.show_guesses(origin, Reading())
            self._fold.heading.setChecked(True)

    def _show_lineup(self, lineup: Lineup, scored: Scored | None, later: Segments | str) -> None:
        table = lineup.table
        self.later.show_segments(later)
        self.matches.setEnabled(True)
        self.matches.show_lineup(lineup)
        self.choices.show_guesses(table.origin, table.resolved, table)
        if scored:
            self._show_result(scored, scored.summary)
        elif lineup.missing:
            names = listed([quoted(name) for name in lineup.missing], most=5)
            self._show_result(None, f"The tree needs {names}. Choose where this file has that.")
        else:
            self._show_result(None, "This file can be read in two ways. Choose the right one.")
        lacks_some = lineup.missing or not lineup.outcome_columns()
        unused = [n for n in self._own_lookups if n not in self._lookups and lacks_some]
        notices = scored.notices if scored else lineup.questions or table.notices
        self.notices.set_standing([*map(self._lookup_offer, unused), *self._banners(notices)])

    @property
    def _own_lookups(self) -> dict[int, Addition]:
        additions = table.source.additions if (table := self._document.table) else ()
        return {place: each for place, each in enumerate(additions) if each.keys}

    def _lookup_offer(self, place: int) -> Banner:
        """Never unasked: last month's file may hold last month's figures."""
        own = self._own_lookups[place]

        def use(lookup: Addition) -> None:
            self._lookups[place] = lookup
            self._read()

        def choose() -> None:
            if path := ask_table(self, "Look Up Columns"):
                use(Addition(str(path), keys=own.keys))

        text = f"Your table got columns from {own.name}. Where should this file get them?"
        return Banner(text, [("From the same file", partial(use, own)), ("From another…", choose)])

    def _banners(self, notices: Sequence[Notice]) -> list[Banner]:
        def offers(notice: Notice) -> list:
            remedies = [remedy for remedy in notice.remedies if remedy.reading]
            return [(r.label, partial(self.choices.choose, **r.reading)) for r in remedies]

        known = self._document.table.notices if self._document.table else ()
        news = [notice for notice in notices if notice.urgent or notice not in known]
        return [Banner(notice.message, offers(notice)) for notice in news]

    def _show_result(self, scored: Scored | None, summary: str) -> None:
        self.scored = scored
        self.summary.setText(summary)
        self.ok.setEnabled(scored is not None)
        self.tabs.setVisible(scored is not None)
        self._show_extent()
        self._show_progress()
        if not scored:
            return
        self.rows.show_rows(scored, np.arange(min(scored.table.row_count, MOST_ROWS)))
        self.noted.show_rows(scored, scored.noted_rows)
        self.tabs.setTabText(1, f"Rows with a note ({len(scored.noted_rows):,})")
        self.tabs.setTabVisible(1, len(scored.noted_rows) > 0)
        confusion = scored.scores.confusion_table() if scored.scores else None
        self.tabs.setTabVisible(2, confusion is not None)
        if confusion:
            self.confusion.show_confusion(confusion, self._tree.target.orange_class)

    def _show_extent(self) -> None:
        is_long = self.scored and self.scored.table.row_count > MOST_ROWS
        is_cut = is_long and self.tabs.currentWidget() is self.rows
        self._extent.setText(f"The first {MOST_ROWS:,} are shown; all are saved." if is_cut else "")

    def _show_progress(self) -> None:
        jobs = self._document.jobs
        self._progress.setVisible(jobs.is_busy(LANE, WRITING))
        share = jobs.shown.share_done if jobs.shown else None
        self._progress.setMaximum(0 if share is None else 100)
        self._progress.setValue(round(100 * (share or 0)))

    def accept(self) -> None:
        """Closes only once the rows are saved."""
        if not (scored := self.scored):
            return
        kinds = kinds_for(scored.table)
        suggested = self._path.with_name(f"{self._path.stem} scored{next(iter(kinds))}")
        path = ask_destination(self, "Save Scored Rows", suggested, kinds)
        if not path:
            return

        def done(_: None) -> None:
            self._document.exported.emit(f"Saved {path.name}. {scored.summary}", path)
            self.done(Dialog.DialogCode.Accepted)

        write = partial(write_scored, scored, path, keep=files_of(self._document))
        self._write(write, done, "Writing the scored rows")

    def _hand_on(self, title: str, kinds: dict[str, str]) -> None:
        """The usual slides or report, with this file's figures beside the tree's own."""
        suggested = export_path(self._document, f" then and now{next(iter(kinds))}")
        if not (path := ask_destination(self, f"Export {title}", suggested, kinds)):
            return

        def done(_: None) -> None:
            message = f"Exported {path.name} to {path.parent}."
            self._allow_changes(True)
            self._document.exported.emit(message, path)
            self.notices.flash(Banner(message, offers_to_open(path), is_news=True))

        handout = replace(self._handout, later=self.later.segments)
        keep = [*files_of(self._document), *(self.scored.table.source.paths if self.scored else ())]
        self._write(partial(write_handout, handout, path, keep), done, "Exporting")

    def _write(
        self, write: Callable[[Progress], None], done: Callable[[None], None], doing: str
    ) -> None:
        def fail(message: str) -> None:
            self._allow_changes(True)
            self.notices.flash(Banner(message, is_error=True))

        self._allow_changes(False)
        self._document.jobs.start(WRITING, write, done, doing, fail)

    def _allow_changes(self, allowed: bool) -> None:
        for control in (self.ok, self._settings, self.notices, self.later):
            control.setEnabled(allowed)

    def done(self, result: int) -> None:
        self._document.jobs.drop(LANE, WRITING)
        super().done(result)
