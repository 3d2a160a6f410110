"""A column's rates at a node: along its numbers, or by category."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe
from dtree_gui.widgets.copyable_chart import CopyableChart
from dtree_gui.widgets.tables import Align
from engine.drawing.colouring import level_colour
from engine.explain.bands.rate_profile import ROWS, RateProfile
from engine.explain.bands.split_draft import SplitDraft
from engine.kernels.arrays import Floats
from engine.phrases import amount, counted

MOST_BARS, ROWS_IN_A_BAR = 20, 40
MOST_LINES = 12  # categories


def rate_colour(profile: RateProfile) -> QColor:
    return QColor(level_colour(profile.tree.target))


def rate_title(profile: RateProfile) -> str:
    subject = f"{profile.outcomes[0]}, by {profile.field.title}"
    return f"Rate of {subject}" if profile.classes else subject


def rate_limits(rates: Floats) -> tuple[float, float]:
    """Bars start at zero."""
    low, high = float(np.nanmin([0, *rates])), float(np.nanmax([0, *rates]))
    return low, high if high > low else low + 1


class RateChart(CopyableChart):
    draft: SplitDraft | None = None

    def copy_size(self) -> QSize | None:
        return self.size() if self.draft else None

    def paint_copy(self, painter: QPainter, size: QSize) -> None:
        assert self.draft
        self._paint(painter, self.draft, theme.LIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.draft:
            with QPainter(self) as painter:
                self._paint(painter, self.draft, theme.scheme())

    def _paint(self, painter: QPainter, draft: SplitDraft, colours: theme.Scheme) -> None:
        raise NotImplementedError


class BandChart(RateChart):
    """Width stands for rows, so that a long tail or an outlier can't squeeze the rest."""

    def __init__(self, height: int) -> None:
        super().__init__()
        describe(self, "Rate by value", "Each line is a branch's rate. Width shows the rows.")
        self._bars: tuple[float, ...] = ()
        self.setMinimumHeight(height)

    def show_draft(self, draft: SplitDraft) -> None:
        profile = draft.profile
        if not self.draft or self.draft.profile is not profile:
            count = int(min(MOST_BARS, max(4, profile.total[ROWS] / ROWS_IN_A_BAR)))
            self._bars = profile.even_cuts(count)
        self.draft = draft
        self.update()

    @property
    def area(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(1, line, -1, -line - 4)

    def across(self, breaks: tuple[float, ...]) -> list[float]:
        """The x of the left edge, of each of these, and of the right edge."""
        assert self.draft
        shares = [0, *self.draft.profile.shares[self.draft.profile.places(breaks)], 1]
        return [self.area.left() + share * self.area.width() for share in shares]

    def _paint(self, painter: QPainter, draft: SplitDraft, colours: theme.Scheme) -> None:
        profile, area = draft.profile, self.area
        fine = profile.rates(profile.bands(self._bars))
        bands = profile.rates(draft.tallies[: draft.value_branches])
        low, high = rate_limits(np.append(fine, bands))
        painter.setFont(theme.scaled_font(0.88))
        metrics, colour = painter.fontMetrics(), rate_colour(profile)
        line = metrics.height()

        def down(rate: float) -> float:
            return area.bottom() - (rate - low) / (high - low) * (area.height() - line - 2)

        painter.fillRect(area, QColor(colours.ground))
        painter.setPen(QColor(colours.muted))
        title = metrics.elidedText(rate_title(profile), Qt.TextElideMode.ElideRight, self.width())
        painter.drawText(0, metrics.ascent(), title)
        edges, pale = self.across(self._bars), theme.mixed(colours.ground, colour, 0.35)
        for left, right, rate in zip(edges, edges[1:], np.nan_to_num(fine), strict=False):
            bar = QRectF(QPointF(left, down(rate)), QPointF(max(right - 1, left), down(0)))
            painter.fillRect(bar.normalized(), pale)
        painter.fillRect(QRectF(area.left(), down(0), area.width(), 1), QColor(colours.edge))
        edges = self.across(draft.breaks)
        painter.setPen(QColor(colours.text))
        for left, right, rate in zip(edges, edges[1:], bands, strict=False):
            if np.isnan(rate):  # an effect needs rows of both groups
                continue
            if right > left:
                painter.fillRect(QRectF(left, down(rate) - 1, right - left, 3), colour)
            if metrics.horizontalAdvance(text := profile.text(rate)) < right - left:
                box = QRectF(left, down(rate) - line - 1, right - left, line)
                if rate < 0:  # it lies on the bars, and maybe on the axis
                    room = painter.boundingRect(box, Align.AlignCenter, text)
                    painter.fillRect(room.adjusted(-2, 1, 2, -1), QColor(colours.ground))
                painter.drawText(box, Align.AlignCenter, text)
        self._paint_cuts(painter, edges[1:-1], colours)
        if len(pair := profile.field.two_values) == len(bands) == 2:  # 0 and 1 need no cut at 0.5
            painter.setPen(QColor(colours.text))
            for left, right, value in zip(edges, edges[1:], sorted(pair), strict=False):
                box = QRectF(left, area.bottom() + 3, right - left, line)
                painter.drawText(box, Align.AlignCenter, profile.field.format(value))
        else:
            self._paint_values(painter, draft, colours)

    def _paint_cuts(self, painter: QPainter, places: list[float], colours: theme.Scheme) -> None:
        painter.setPen(QPen(QColor(colours.text), 1, Qt.PenStyle.DotLine))
        for x in places:
            painter.drawLine(QPointF(x, self.area.top()), QPointF(x, self.area.bottom()))

    def _paint_values(self, painter: QPainter, draft: SplitDraft, colours: theme.Scheme) -> None:
        """The thresholds, and between them as many of the bars' edges as have room."""
        taken: list[QRectF] = []
        field = draft.profile.field
        for values, colour in ((draft.breaks, "text"), (self._bars, "muted")):
            painter.setFont(theme.scaled_font(0.88, bold=colour == "text"))
            painter.setPen(QColor(getattr(colours, colour)))
            metrics, top = painter.fontMetrics(), self.area.bottom()
            for value, x in zip(values, self.across(values)[1:], strict=False):
                width = metrics.horizontalAdvance(text := field.format_cut(value)) + 2
                left = min(max(x - width / 2, 0), self.width() - width)
                box = QRectF(left, top + 3, width, metrics.height())
                if not any(box.intersects(other) for other in taken):
                    taken.append(box.adjusted(-10, 0, 10, 0))
                    painter.drawLine(QPointF(x, top), QPointF(x, top + 3))
                    painter.drawText(box, Align.AlignCenter, text)


class CategoryChart(RateChart):
    """A bar for each category, branch by branch. Of very many, those with the most rows."""

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Rate by category", "Dotted lines part the branches.")
        self.lines: list[tuple[int, str, float, float]] = []  # branch, name, rate, rows
        self._rest = ""

    def show_draft(self, draft: SplitDraft) -> None:
        profile, self.draft = draft.profile, draft
        rows, rates = profile.tallies[:, ROWS], profile.rates(profile.tallies)
        largest = set(np.argsort(-rows, kind="stable")[:MOST_LINES].tolist())
        self.lines = [
            (branch, profile.field.format(profile.levels[level]), rates[level], rows[level])
            for branch, group in enumerate(draft.groups)
            for level in (group if profile.has_order else sorted(group, key=rates.__getitem__))
            if level in largest
        ]
        if profile.blanks[ROWS]:
            branch = draft.split.blank_branch
            blanks = "(blank)", float(profile.rates(profile.blanks)), profile.blanks[ROWS]
            self.lines.append((draft.value_branches if branch is None else branch, *blanks))
            self.lines.sort(key=lambda line: line[0])
        more = len(rows) - len(largest)
        self._rest = (
            f"and {counted(more, 'smaller category', 'smaller categories')}" if more else ""
        )
        self.setFixedHeight((len(self.lines) + 1 + bool(more)) * self.fontMetrics().height())
        self.update()

    def _paint(self, painter: QPainter, draft: SplitDraft, colours: theme.Scheme) -> None:
        profile, step = draft.profile, self.fontMetrics().height()
        low, high = rate_limits(np.array([line[2] for line in self.lines]))
        texts = [(name, profile.text(rate), amount(rows)) for _, name, rate, rows in self.lines]
        painter.setFont(theme.scaled_font(0.88))
        metrics, width = painter.fontMetrics(), self.width()
        columns = zip(*texts, ("", "", "Rows"), strict=True)
        names, rates, rows = (max(map(metrics.horizontalAdvance, c)) + 8 for c in columns)
        names = min(names, width // 2)
        room = (width - names - rates - rows) / (high - low)

        def write(text: str, line: int, left: float, right: float, side: Qt.AlignmentFlag) -> None:
            text = " ".join(text.split())
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(right - left))
            box = QRectF(left, line * step, right - left, step)
            painter.drawText(box, side | Align.AlignVCenter, text)

        painter.setPen(QColor(colours.muted))
        write(rate_title(profile), 0, 0, width - rows, Align.AlignLeft)
        write("Rows", 0, width - rows, width, Align.AlignRight)
        write(self._rest, len(texts) + 1, 0, width, Align.AlignLeft)
        for n, (branch, _, rate, _) in enumerate(self.lines, 1):
            length = float(np.nan_to_num(rate)) * room
            bar = QRectF(names - low * room, n * step + 4, length, step - 7).normalized()
            painter.fillRect(bar, rate_colour(profile))
            painter.setPen(QColor(colours.text))
            write(texts[n - 1][0], n, 0, names - 4, Align.AlignLeft)
            write(texts[n - 1][1], n, bar.right() + 4, width, Align.AlignLeft)
            painter.setPen(QColor(colours.muted))
            write(texts[n - 1][2], n, width - rows, width, Align.AlignRight)
            if n > 1 and branch != self.lines[n - 2][0]:
                painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DotLine))
                painter.drawLine(0, n * step, width, n * step)
