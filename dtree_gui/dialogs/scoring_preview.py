"""The first scored rows, with what the tree adds in front."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from dtree_gui import theme
from dtree_gui.widgets.basics import describe, tooltip
from dtree_gui.widgets.tables import FlatModel, Index, Role
from engine.exports.scoring import ADDED, Scored
from engine.kernels.arrays import Longs
from engine.phrases import figure, percent

MOST_ROWS = 1_000
ANSWER, PROBABILITY, RULE, NOTE = range(-len(ADDED), 0)  # counted from the last column


class _Rows(FlatModel):
    def __init__(self, scored: Scored, rows: Longs, notes_first: bool, parent: QTableView) -> None:
        super().__init__(parent)
        self._scored, self._rows, self._texts = scored, rows, scored.texts(rows)
        added = [ANSWER] if scored.tree.is_regression else [ANSWER, PROBABILITY]
        reasons = (
            [NOTE, RULE] if notes_first else [RULE, NOTE] if len(scored.noted_rows) else [RULE]
        )
        self.order = [*added, *reasons, *range(len(scored.table.columns))]

    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self.order)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return f"{self._rows[section] + 1:,}" if role == Role.DisplayRole else None
        if role == Role.FontRole:
            return theme.scaled_font(bold=self.order[section] < 0)
        return self._scored.headings[self.order[section]] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, is_regression = self.order[index.column()], self._scored.tree.is_regression
        if column in (ANSWER, PROBABILITY) and not self._texts[ANSWER][index.row()].as_py():
            return None  # the row was not scored
        if role == Role.DecorationRole and column == ANSWER and not is_regression:
            code = self._scored.predictions.answers[self._rows[index.row()]]
            return theme.swatch(theme.class_colour(int(code)))
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.BackgroundRole):
            return None
        text = self._texts[column][index.row()].as_py()[:1000]
        if role == Role.BackgroundRole:
            return QColor(theme.scheme().notice) if column == NOTE and text else None
        if role == Role.ToolTipRole:
            return tooltip(text)
        if column == ANSWER and is_regression:
            return figure(float(text))
        return percent(float(text)) if column == PROBABILITY else text


class ScoredRows(QTableView):
    def __init__(self, name: str, notes_first: bool = False) -> None:
        super().__init__()
        self._notes_first = notes_first
        describe(self, name, "")
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    def show_rows(self, scored: Scored, rows: Longs) -> None:
        earlier, model = self.model(), _Rows(scored, rows[:MOST_ROWS], self._notes_first, self)
        self.setModel(model)
        if earlier:
            earlier.deleteLater()
        for section, column in enumerate(model.order[: len(ADDED)]):
            lines = 28 if column in (RULE, NOTE) else 6
            self.setColumnWidth(section, lines * self.fontMetrics().height())
