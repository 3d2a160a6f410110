"""Does it still hold? Each segment then and now."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from dtree_gui.panels.segments.segment_table import SegmentTable
from dtree_gui.widgets.basics import plain_label, push_button, show_text
from dtree_gui.widgets.layouts import STRETCH, hbox, vbox
from dtree_gui.widgets.tables import offer_copy
from engine.phrases import counted
from engine.results.grid import Medium
from engine.segments.columns import segments_grid
from engine.segments.listing import Segments
from engine.segments.wording import drift_sentences


class LaterView(QWidget):
    def __init__(
        self, export_slides: Callable[[], None], export_report: Callable[[], None]
    ) -> None:
        super().__init__()
        self.headline = plain_label(bold=True)
        self.details, self.outside = plain_label(), plain_label()
        self.table = SegmentTable("Segments then and now", Medium.LATER_FILE)
        copying = offer_copy(self.table, self._cells)
        self.copy = push_button("Copy", "Copy this table, to paste into a sheet", copying.trigger)
        tip = "with the findings, the tree and this table"
        self.slides = push_button("Slides…", f"Export slides {tip}", export_slides)
        self.report = push_button("Report…", f"Export a report {tip}", export_report)
        buttons = hbox(STRETCH, self.copy, self.slides, self.report)
        parts = self.headline, self.details, self.outside, (self.table, 1), buttons
        vbox(*parts, on=self, margins=(0, 8, 0, 0))

    @property
    def segments(self) -> Segments | None:
        return self.table.rows.segments

    def _cells(self) -> list[list[str]]:
        segments = self.segments
        grid = (
            segments_grid(segments, Medium.LATER_FILE, self.table.rows.places) if segments else None
        )
        return [grid.headings, *grid.texts()] if grid else []

    def show_segments(self, found: Segments | str) -> None:
        """Or why there are none."""
        segments = None if isinstance(found, str) else found
        first, *rest = drift_sentences(segments) if segments else [str(found)]
        self.headline.setText(first)
        show_text(self.details, " ".join(rest))
        notices = segments.notices[:4] if segments else ()
        more = len(segments.notices) - len(notices) if segments else 0
        lines = [notice.text for notice in notices]
        lines += [f"Likewise in {counted(more, 'more column')}."] if more else []
        show_text(self.outside, "\n".join(f"⚠ {line}" for line in lines))
        self.table.show_segments(segments)
        for button in (self.copy, self.slides, self.report):
            button.setVisible(segments is not None)
