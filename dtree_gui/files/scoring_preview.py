"""The first scored rows, with what names them and what the tree adds in front."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe, tooltip
from dtree_gui.widgets.tables import FlatModel, Index, Role, cells_of, offer_copy
from engine.data.words import fold
from engine.kernels.arrays import Longs
from engine.phrases import rate_text
from engine.scoring.scored_rows import Scored

MOST_ROWS = 1_000
SHOWN_ROLES = Role.DisplayRole, Role.ToolTipRole, Role.BackgroundRole, Role.DecorationRole
ANSWER, PROBABILITY, RULE, NOTE, SEGMENT, NAME = range(6)  # counted from the first added column


def _naming_columns(scored: Scored) -> list[int]:
    """The first column that the tree knows nothing of, which is likely to say whose row it is."""
    tree, asked = scored.tree, [column.name for column, _ in scored.asked]
    known = {fold(name) for name in (tree.target.name, *asked, *(f.name for f in tree.features))}
    return [n for n, c in enumerate(scored.table.columns) if fold(c.name) not in known][:1]


class _ScoredRowsModel(FlatModel):
    def __init__(self, scored: Scored, rows: Longs, parent: QTableView) -> None:
        super().__init__(parent)
        self._scored, self._rows, self._texts = scored, rows, scored.texts(rows)
        self._first_added = first = len(scored.table.columns)
        figure = scored.added.index(scored.tree.target.certainty_name)
        added = [ANSWER, figure] if scored.tree.target.choices else [ANSWER]
        added[:0] = [scored.added.index("action")] if "action" in scored.added else []
        added += [SEGMENT, NAME] if scored.tree.policy.names else [SEGMENT]
        added += [NOTE, RULE] if len(scored.noted_rows) else [RULE]
        naming = _naming_columns(scored)
        self.front = [*naming, *(first + each for each in added)]
        self.order = [*self.front, *(column for column in range(first) if column not in naming)]

    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self.order)

    def added_at(self, section: int) -> int:
        """Which of the added columns this is; negative for one of the file's own."""
        return self.order[section] - self._first_added

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return f"{self._rows[section] + 1:,}" if role == Role.DisplayRole else None
        if role == Role.FontRole:
            return theme.scaled_font(bold=self.added_at(section) >= 0)
        return self._scored.headings[self.order[section]] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        added, is_number = self.added_at(index.column()), not self._scored.tree.target.choices
        if role not in SHOWN_ROLES:
            return None
        text = self._texts[self.order[index.column()]][index.row()].as_py()[:1000]
        if not text:
            return None
        if role == Role.DecorationRole:
            if added != ANSWER or is_number:
                return None
            code = self._scored.predictions.answers[self._rows[index.row()]]
            return theme.swatch(
                theme.class_colour(int(code), self._scored.tree.target.orange_class)
            )
        if role == Role.BackgroundRole:
            return QColor(theme.scheme().notice) if added == NOTE else None
        if role == Role.ToolTipRole:
            return tooltip(text)
        is_level = added >= 0 and self._scored.added[added] == self._scored.tree.target.level_name
        if is_level or (added == ANSWER and is_number):
            return self._scored.tree.target.level_text(float(text))
        return rate_text(float(text)) if added == PROBABILITY else text


class ScoredRows(QTableView):
    def __init__(self, name: str, note_width: int) -> None:
        """`note_width` is in heights of a line."""
        super().__init__()
        self._widths = {NOTE: note_width, RULE: 28}
        describe(self, name, "")
        self.copy_table = offer_copy(self, partial(cells_of, self))
        self.copy_table.setText("Copy the Rows Shown")  # a long file has more
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    def show_rows(self, scored: Scored, rows: Longs) -> None:
        earlier, model = self.model(), _ScoredRowsModel(scored, rows[:MOST_ROWS], self)
        self.setModel(model)
        if earlier:
            earlier.deleteLater()
        line = self.fontMetrics().height()
        for section in range(len(model.front)):
            if width := self._widths.get(model.added_at(section)):
                self.setColumnWidth(section, width * line)
            else:
                self.resizeColumnToContents(section)
                self.setColumnWidth(section, min(self.columnWidth(section) + line, 10 * line))
