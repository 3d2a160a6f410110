"""Each segment's figures for each category of a column, as a pivot table would give them."""

from PySide6.QtWidgets import QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import plain_label, scrolling
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import Choice
from dtree_gui.widgets.grid_table import GridTable
from dtree_gui.widgets.layouts import STRETCH, hbox, vbox
from engine.progress import Progress
from engine.results.grid import Grid, Medium
from engine.segments.listing import segments_of
from engine.segments.measures import breakdown_grid, can_break_down

LANE = "breakdown"
MOST_SHOWN = 2_000  # rows
ABOUT = "These are your own rows, with no allowance for luck. Right-click the table to copy it."


class BreakdownDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Break Down", verb="")
        assert document.study
        self._document, self._study = document, document.study
        self.table: GridTable | None = None
        self.column = Choice("Break down by", "A column of a few categories.", self._work_out)
        self.column.setMinimumContentsLength(20)
        self.column.setPlaceholderText("no column has few values")
        table = self._study.table
        names = [column.name for column in table.columns if can_break_down(column)]
        first = min(names, key=lambda name: name == table.target, default=None)
        self.column.show_value(first, {name: document.title_of(name) for name in names})
        self._place, self.about = (
            vbox(STRETCH, on=(holder := QWidget())),
            plain_label(ABOUT, muted=True),
        )
        top = hbox(plain_label("Each segment, by", wrap=False), self.column, STRETCH)
        self.lay_out(top, (scrolling(holder), 1), self.about, self.button_box)
        self.resize(50 * self.line_height, 30 * self.line_height)
        document.tree_changed.connect(self.reject)
        self.finished.connect(lambda: document.jobs.drop(LANE))
        if first:
            self._work_out(first)

    def _work_out(self, name: str) -> None:
        study = self._study

        def work(progress: Progress) -> Grid:
            segments = segments_of(study.tree, None, progress)
            return breakdown_grid(segments, study, name, progress).for_medium(Medium.WINDOW)

        self._document.jobs.start(LANE, work, self._show)

    def _show(self, grid: Grid) -> None:
        if self.table:
            self.table.setParent(None)
        is_cut = len(grid.entries) > MOST_SHOWN
        cut = (
            f" Only the first {MOST_SHOWN:,} are shown; a smaller tree has fewer." if is_cut else ""
        )
        self.about.setText(self._study.tree.grounds.with_weight(ABOUT + cut))
        self.table = GridTable("Breakdown", Grid(grid.columns, grid.entries[:MOST_SHOWN]))
        self._place.insertWidget(0, self.table)
