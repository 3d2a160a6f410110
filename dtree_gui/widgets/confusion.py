"""The confusion matrix, with each class's precision, recall and F1 beside it."""

from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QAbstractItemView, QTableView

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe, tooltip
from dtree_gui.widgets.tables import FiguresTable, FlatModel, Index, Role
from engine.phrases import counted
from engine.targets.confusion import Confusion

WIDEST_HEADING = 150
MOST_NAMED = 4  # of more classes, the columns are numbered


class _ConfusionModel(FlatModel):
    def __init__(self, confusion: Confusion, orange_class: int | None, parent: QTableView) -> None:
        super().__init__(parent)
        self._confusion, self._orange_class = confusion, orange_class
        self._order, self.measures = confusion.field.display_order(), confusion.measures()
        self._class_rows = confusion.counts.sum(axis=1)
        self.is_named = len(self._order) <= MOST_NAMED
        # After the counts of many classes, the measures would be out of sight.
        self.first_count = 0 if self.is_named else len(self.measures)
        self.first_measure = len(self._order) if self.is_named else 0

    def shape(self) -> tuple[int, int]:
        return len(self._order), len(self.measures) + len(self._order)

    def classes_at(self, index: Index) -> tuple[int, int] | None:
        """The true class and the answer; None in a column of measures."""
        place = index.column() - self.first_count
        is_count = 0 <= place < len(self._order)
        return (self._order[index.row()], self._order[place]) if is_count else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is Qt.Orientation.Horizontal:
            text, tip = self._column_heading(section)
        elif role == Role.DecorationRole:
            return theme.swatch(theme.class_colour(self._order[section], self._orange_class))
        else:
            name = self._confusion.classes[self._order[section]]
            tip = f"Really {name}"
            text = tip if self.is_named else f"#{section + 1}  {name}"
        return {Role.DisplayRole: text, Role.ToolTipRole: tooltip(tip)}.get(Role(role))

    def _column_heading(self, section: int) -> tuple[str, str]:
        """Its text and its tip."""
        if 0 <= section - self.first_measure < len(self.measures):
            measure = self.measures[section - self.first_measure]
            is_weighted = self._confusion.is_weighted
            title = measure.title.replace(" (", "\n(")
            return f"{title}\nweighted" if is_weighted else title, measure.tip
        place = section - self.first_count
        name, metrics = (
            self._confusion.classes[self._order[place]],
            QFontMetrics(theme.scaled_font()),
        )
        short = metrics.elidedText(name, Qt.TextElideMode.ElideRight, WIDEST_HEADING - 16)
        return f"Answered\n{short}" if self.is_named else f"#{place + 1}", f"Answered {name}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if not (pair := self.classes_at(index)):
            measure = self.measures[index.column() - self.first_measure]
            shown = measure.text(self._order[index.row()]) or "–"
            return shown if role == Role.DisplayRole else None
        count, colours = int(self._confusion.counts[pair]), theme.scheme()
        if role == Role.DisplayRole:
            return f"{count:,}"
        if role == Role.ToolTipRole:
            return tooltip(f"{counted(count, 'row')}: {self._confusion.cell_name(*pair)}")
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


class ConfusionTable(FiguresTable):
    cell_chosen = Signal(int, int)  # the true class and the answer

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("confusion_matrix")
        describe(self, "Confusion matrix", "")
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        # Qt would cut both lines of a heading as if they were one.
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSizeAdjustPolicy(QTableView.SizeAdjustPolicy.AdjustToContents)
        self.verticalHeader().setMaximumWidth(round(1.5 * WIDEST_HEADING))
        self.clicked.connect(self._choose)
        self.activated.connect(self._choose)

    def show_confusion(self, confusion: Confusion, orange_class: int | None) -> None:
        earlier, model = self.model(), _ConfusionModel(confusion, orange_class, self)
        self.setModel(model)
        if earlier:
            earlier.deleteLater()
        metrics, count, is_named = self.fontMetrics(), len(confusion.classes), model.is_named
        advance, header = metrics.horizontalAdvance, self.horizontalHeader()
        if is_named:
            width = max(
                advance("Answered") + 32, *(advance(name) + 16 for name in confusion.classes)
            )
        else:
            width = max(advance(f"#{count}"), advance(f"{confusion.counts.max():,}")) + 12
        for column in range(count):
            header.resizeSection(model.first_count + column, min(width, WIDEST_HEADING))
        for column, measure in enumerate(model.measures, model.first_measure):
            titles = [
                word
                for each in (model.measures if is_named else [measure])
                for word in each.title.split()
            ]
            widest = max(map(advance, [*titles, "weighted" if confusion.is_weighted else "100.0%"]))
            header.resizeSection(column, widest + (16 if is_named else 10))
        self.verticalHeader().setDefaultSectionSize(metrics.height() + (20 if is_named else 4))
        self.updateGeometry()

    def _choose(self, index: QModelIndex) -> None:
        model = self.model()
        if isinstance(model, _ConfusionModel) and (pair := model.classes_at(index)):
            self.cell_chosen.emit(*pair)
