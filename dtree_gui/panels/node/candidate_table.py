"""The table of a node's candidates, under the criterion in use and, on request, the others."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import FoldHeading, tooltip
from dtree_gui.widgets.tables import Align, FiguresTable, FlatModel, Index, Role
from engine.explain.candidates import Candidate, NodeReport, SplitFigures
from engine.explain.chaid_figures import p_text
from engine.explain.explanation import exclusion_heading, outcome
from engine.explain.merit_reasons import merit_text
from engine.kernels import structures

BEST_ROWS, MOST_ROWS = 5, 24  # in view at first, and once all are asked for


@dataclass(frozen=True)
class Measure:
    title: str
    tip: str
    of: Callable[[SplitFigures], float | str | None]


GAIN = Measure("Gain", "Information gain, in bits: higher is better", lambda f: f.gain)
RAW = Measure("Raw", "The gain before blanks and C4.5's penalty reduce it", lambda f: f.plain_gain)
RATIO = Measure("Ratio", "Gain ratio: the gain over the split information", lambda f: f.gain_ratio)
GINI = Measure("Gini", "The Gini index of the branches: lower is better", lambda f: f.gini_index)
GINI_GAIN = Measure("Gini gain", "How far Gini falls: higher is better", lambda f: f.score)
FALL = Measure("Fall in variance", "Squared error saved per row: higher is better", GAIN.of)
P_VALUE = Measure(
    "Adjusted p",
    "How often chance alone would give such a split, allowing for the merging: lower is better",
    lambda f: p_text(f.evidence.log_adjusted) if f.evidence else None,
)
CHI_SQUARE = Measure(
    "χ²",
    "Pearson's chi-square: how far the branches' classes differ",
    lambda f: f"{f.evidence.statistic:,.1f}" if f.evidence else None,
)
F_RATIO = Measure("F", "The variance between the branches, over that within", CHI_SQUARE.of)
DF = Measure("df", "Degrees of freedom", lambda f: str(f.evidence.df) if f.evidence else None)
BEYOND_LUCK = Measure(
    "Beyond luck",
    "The share of how these rows differ that the column explains, less what luck could give it",
    lambda _: None,  # it is the candidate's, not its split's
)
MEASURES = {
    "chi-square": (P_VALUE, CHI_SQUARE, DF),
    "f-test": (P_VALUE, F_RATIO, DF),
    "gain": (GAIN, RAW, RATIO, GINI),
    "gain-ratio": (RATIO, GAIN, RAW, GINI),
    "gini": (GINI_GAIN, GINI, GAIN, RATIO),
    "squared-error": (FALL,),
    "poisson": (Measure("Fall in deviance", "How much better its rates fit the events", FALL.of),),
    "effect": (Measure("Difference", "How far the effect varies among its branches", FALL.of),),
}


def _decimals(scores: list[float]) -> int:
    """Three as textbooks have it; more to give the best two digits, and tell it from the next."""
    first, second, *_ = sorted([*scores, 0, 0], reverse=True)
    enough = (
        n
        for n in range(3, 7)
        if first < 1e-12
        or (first * 10**n >= 10 and (first - second < 1e-9 or round(first, n) != round(second, n)))
    )
    return next(enough, 7)


def has_other_criteria(report: NodeReport) -> bool:
    tree = report.node.tree
    return bool(report.merits) or (bool(tree.classes) and not tree.method.tests_significance)


def _bar(report: NodeReport, candidate: Candidate) -> float:
    if report.merits:
        return candidate.beyond_luck or 0
    return candidate.figures.score if candidate.figures else 0


class CandidatesModel(FlatModel):
    """A row is a candidate, or a heading that says why those below it are ruled out."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.report: NodeReport | None = None
        self.rows: list[Candidate | str] = []
        self.measures: list[Measure] = []
        self.top_score, self.decimals = 0.0, 3

    def show(self, report: NodeReport | None, with_others: bool) -> None:
        self.beginResetModel()
        self.report, self.rows = report, []
        if report:
            for status, group in groupby(report.candidates, lambda candidate: candidate.status):
                self.rows += (
                    [exclusion_heading(report, status)] if status != structures.COMPETES else []
                )
                self.rows += group
            scored = [candidate.figures for candidate in report.candidates if candidate.figures]
            adjusted = any(figures.gain != figures.plain_gain for figures in scored)
            measures = MEASURES[report.node.tree.recipe.measure]
            self.measures = [measure for measure in measures if adjusted or measure is not RAW]
            if report.merits:
                self.measures.insert(0, BEYOND_LUCK)
            if has_other_criteria(report) and not with_others:
                del self.measures[1:]
            self.top_score = max((_bar(report, each) for each in report.candidates), default=0)
            self.decimals = _decimals([figures.score for figures in scored])
        self.endResetModel()

    def shape(self) -> tuple[int, int]:
        return len(self.rows), 1 + len(self.measures)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_heading = index.isValid() and isinstance(self.rows[index.row()], str)
        return Qt.ItemFlag.NoItemFlags if is_heading else super().flags(index)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section > len(self.measures):
            return None
        measure = self.measures[section - 1] if section else None
        if role == Role.DisplayRole:
            return measure.title if measure else "Column"
        if role == Role.ToolTipRole:
            return tooltip(measure.tip if measure else "The bar shows the first score")
        if role == Role.TextAlignmentRole:
            return Align.AlignVCenter | (Align.AlignRight if measure else Align.AlignLeft)
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], index.column()
        if isinstance(row, str) or not self.report:
            return row if role == Role.DisplayRole and not column else None
        if role == Role.ToolTipRole:
            return tooltip(f"{row.field.name}\n{outcome(self.report, row)}")
        if role != Role.DisplayRole:
            return None
        if not column:
            return row.field.title
        if self.measures[column - 1] is BEYOND_LUCK:
            return merit_text(merit) if (merit := row.beyond_luck or 0) > 0 else "–"
        value = self.measures[column - 1].of(row.figures) if row.figures else None
        if value is None or isinstance(value, str):
            return value or "–"
        if not self.report.node.tree.classes or abs(value) < 1e-12:
            return self.report.node.tree.target.gain_text(value)
        # Only the deciding score gets more decimals: the names need the width.
        return f"{value:.{self.decimals if column == 1 else 3}f}".replace("-", "−")


class _Painter(QStyledItemDelegate):
    """The bar lies under the name, which leaves the width to the figures."""

    def __init__(self, model: CandidatesModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours, box = self._model.rows[index.row()], theme.scheme(), option.rect
        painter.save()
        is_heading = isinstance(row, str)
        painter.setFont(theme.scaled_font(0.88 if is_heading else 1))
        if isinstance(row, str):
            painter.setPen(QPen(QColor(colours.edge), 1, Qt.PenStyle.DashLine))
            painter.drawLine(box.left(), box.top() + 2, box.right(), box.top() + 2)
            painter.setPen(QColor(colours.muted))
            box = box.adjusted(0, 3, 0, 0)
        else:
            if option.state & QStyle.StateFlag.State_Selected:
                strength = 0.24 if option.widget.hasFocus() else 0.13
                painter.fillRect(box, theme.mixed(colours.ground, colours.accent, strength))
            bar = _bar(self._model.report, row) if self._model.report else 0
            if not index.column() and bar > 0:
                length = round((box.width() - 10) * bar / self._model.top_score)
                colour = QColor(colours.edge if row.excluded else colours.accent)
                painter.fillRect(box.left() + 5, box.bottom() - 4, max(length, 1), 3, colour)
            painter.setFont(theme.scaled_font(bold=row.chosen and index.column() < 2))
            is_quiet = row.excluded or index.column() > 1
            painter.setPen(QColor(colours.muted if is_quiet else colours.text))
            box = box.adjusted(0, 0, 0, -4)
        box, text = (
            box.adjusted(0 if index.column() else 5, 0, -4, 0),
            " ".join(index.data().split()),
        )
        if painter.fontMetrics().horizontalAdvance(text) > box.width() and not is_heading:
            painter.setFont(theme.scaled_font(0.88))  # a whole name matters more than its weight
        # Long names often differ only at their ends.
        elide = Qt.TextElideMode.ElideRight if is_heading else Qt.TextElideMode.ElideMiddle
        text = painter.fontMetrics().elidedText(text, elide, box.width())
        side = Align.AlignRight if index.column() else Align.AlignLeft
        painter.drawText(box, side | Align.AlignVCenter, text)
        painter.restore()


class CandidatesTable(FiguresTable):
    """The best few, without a scroll bar inside the panel's own. `more` shows the rest."""

    picked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("candidates_table")
        self.setAccessibleName("Candidates: how well each column would split this node")
        self._model = CandidatesModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.selectionModel().currentRowChanged.connect(lambda *_: self.picked.emit())
        self.more = FoldHeading("", "The columns that scored lower, or were ruled out.")
        self.more.toggled.connect(lambda _: self._fit_height(self.currentIndex().row()))
        self.others = FoldHeading("Other criteria", "How Gini, gain and gain ratio score them.")
        self.others.toggled.connect(self._show_again)

    @property
    def candidate(self) -> Candidate | None:
        index = self.currentIndex()
        row = self._model.rows[index.row()] if index.isValid() else None
        return row if isinstance(row, Candidate) else None

    def _show_again(self) -> None:
        row = self.currentIndex().row()
        self.show_report(self._model.report)
        self._fit_height(row)
        self.setCurrentIndex(self._model.index(row, 0))

    def show_report(self, report: NodeReport | None) -> None:
        """Selects the node's own split, or else the first candidate."""
        self.clearSpans()
        self._model.show(report, self.others.isChecked())
        self.others.setVisible(report is not None and has_other_criteria(report))
        rows, header = self._model.rows, self.horizontalHeader()
        self.more.setVisible(len(rows) > BEST_ROWS)
        if not rows:
            return
        candidates = {n: row for n, row in enumerate(rows) if isinstance(row, Candidate)}
        for heading in set(range(len(rows))) - set(candidates):
            self.setSpan(heading, 0, 1, self._model.columnCount())
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in range(1, self._model.columnCount()):
            texts = {self._model.index(n, column).data() for n in list(candidates)[:100]}
            metrics = QFontMetrics(theme.scaled_font(bold=column == 1))
            widest = max(metrics.horizontalAdvance(text) for text in texts)
            header.resizeSection(column, max(widest + 10, header.sectionSizeHint(column)))
        self.more.setText(f"All {len(candidates):,} columns")
        self.more.setAccessibleName(self.more.text())
        first = next((n for n, row in candidates.items() if row.chosen), min(candidates))
        self._fit_height(first)
        self.setCurrentIndex(self._model.index(first, 0))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.verticalScrollBar().isVisible():
            super().wheelEvent(event)
        else:
            event.ignore()

    def _fit_height(self, current: int) -> None:
        """Folded, a current row from further down follows the best ones."""
        is_open, policy = self.more.isChecked(), Qt.ScrollBarPolicy
        for row in range(len(self._model.rows)):
            self.setRowHidden(row, not is_open and BEST_ROWS - 1 <= row < current)
        scrolls = is_open and len(self._model.rows) > MOST_ROWS
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff
        )
        in_view = min(len(self._model.rows), MOST_ROWS if is_open else BEST_ROWS)
        if (
            not is_open
            and 0 <= current < in_view
            and isinstance(self._model.rows[in_view - 1], str)
        ):
            in_view -= 1  # a heading with nothing under it
        body = in_view * self.verticalHeader().defaultSectionSize()
        heading = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(body + heading + 2 * self.frameWidth())
        self.scrollToTop()
