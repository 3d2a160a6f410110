"""Does it still hold? Each segment then and now."""

from PySide6.QtWidgets import QWidget

from dtree_gui.panels.segments.segment_table import SegmentTable
from dtree_gui.widgets.basics import plain_label, show_text
from dtree_gui.widgets.layouts import vbox
from dtree_gui.widgets.tables import offer_copy
from engine.phrases import counted
from engine.results.grid import Medium
from engine.segments.columns import segments_grid
from engine.segments.listing import Segments
from engine.segments.wording import drift_sentences


class LaterView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.headline = plain_label(bold=True)
        self.details, self.outside = plain_label(), plain_label()
        self.table = SegmentTable("Segments then and now", Medium.LATER_FILE)
        offer_copy(self.table, self._cells)
        parts = self.headline, self.details, self.outside, (self.table, 1)
        vbox(*parts, on=self, margins=(0, 8, 0, 0))

    def _cells(self) -> list[list[str]]:
        segments = self.table.rows.segments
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
