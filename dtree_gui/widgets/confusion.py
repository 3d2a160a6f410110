"""The confusion matrix, with each class's precision, recall and F1 beside it."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTableView

from dtree_gui import theme
from dtree_gui.widgets.basics import describe, tooltip
from engine.analysis.metrics import ClassScores
from engine.phrases import counted, percent, quoted

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
MEASURES = {
    "Recall": "Of the rows that really are this class, the share that the tree finds.",
    "Precision": "When the tree answers this class, how often it is right.",
    "F1": "Recall and precision in one figure: their harmonic mean.",
}
WIDEST_HEADING = 150


class _ConfusionModel(QAbstractTableModel):
    def __init__(self, scores: ClassScores, parent: QTableView) -> None:
        super().__init__(parent)
        self.scores, self.order = scores, scores.target.display_order()
        self._measures = scores.recall, scores.precision, scores.f1
        self._class_rows = scores.confusion.sum(axis=1)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(MEASURES) + len(self.order)

    def classes_at(self, index: Index) -> tuple[int, int] | None:
        """The true class and the answer; None in a column of measures."""
        is_count = index.column() < len(self.order)
        return (self.order[index.row()], self.order[index.column()]) if is_count else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if section >= len(self.order):
            name, tip = list(MEASURES.items())[section - len(self.order)]
            return {Role.DisplayRole: name, Role.ToolTipRole: tooltip(tip)}.get(Role(role))
        code = self.order[section]
        name = self.scores.classes[code]
        if orientation is Qt.Orientation.Horizontal:
            facts = {Role.DisplayRole: f"Answered\n{name}", Role.ToolTipRole: tooltip(name)}
        else:
            facts = {Role.DisplayRole: f"Really {name}", Role.ToolTipRole: tooltip(name)}
            if role == Role.DecorationRole:
                return theme.swatch(theme.class_colour(code))
        return facts.get(Role(role))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if not (pair := self.classes_at(index)):
            share = self._measures[index.column() - len(self.order)][self.order[index.row()]]
            shown = "–" if math.isnan(share) else percent(share, 1)
            return shown if role == Role.DisplayRole else None
        count, colours = int(self.scores.confusion[pair]), theme.scheme()
        if role == Role.DisplayRole:
            return f"{count:,}"
        if role == Role.ToolTipRole:
            return tooltip(f"{counted(count, 'row')}: {cell_name(self.scores, *pair)}")
        if role == Role.FontRole and pair[0] == pair[1]:
            return theme.scaled_font(bold=True)
        if role == Role.ForegroundRole and not count:
            return QColor(colours.edge)
        if role == Role.BackgroundRole and count:
            tint = colours.accent if pair[0] == pair[1] else colours.error
            return theme.mixed(
                colours.ground, tint, 0.08 + 0.32 * count / self._class_rows[pair[0]]
            )
        return None


def cell_name(scores: ClassScores, actual: int, predicted: int) -> str:
    return f"really {quoted(scores.classes[actual])}, answered {quoted(scores.classes[predicted])}"


class ConfusionTable(QTableView):
    cell_chosen = Signal(int, int)  # the true class and the answer

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("confusion_matrix")
        describe(self, "Confusion matrix", "")
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setMaximumWidth(round(1.5 * WIDEST_HEADING))
        self.clicked.connect(self._choose)
        self.activated.connect(self._choose)

    def show_scores(self, scores: ClassScores) -> None:
        earlier = self.model()
        self.setModel(_ConfusionModel(scores, self))
        if earlier:
            earlier.deleteLater()
        metrics, is_small = self.fontMetrics(), len(scores.classes) <= 6
        longest = max(metrics.horizontalAdvance(name) for name in scores.classes) + 16
        least = metrics.horizontalAdvance("Answered") + (32 if is_small else 12)
        width = max(least, min(longest, WIDEST_HEADING) if is_small else 0)
        self.horizontalHeader().setDefaultSectionSize(width)
        self.verticalHeader().setDefaultSectionSize(metrics.height() + (20 if is_small else 6))

    def _choose(self, index: QModelIndex) -> None:
        model = self.model()
        if isinstance(model, _ConfusionModel) and (pair := model.classes_at(index)):
            self.cell_chosen.emit(*pair)
