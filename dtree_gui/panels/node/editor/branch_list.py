"""A draft's branches with their rows and rates, and under each its categories, to be dragged."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from dtree_gui.panels.node.rate_charts import rate_colour, rate_limits
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import tooltip
from dtree_gui.widgets.tables import Align, Index, Role, cells_of, offer_copy
from engine.explain.bands.rate_profile import ROWS
from engine.explain.bands.split_draft import SplitDraft
from engine.kernels.arrays import Floats
from engine.kernels.structures import C45_TIE
from engine.phrases import amount, rate_text

LEVELS, RATE = Role.UserRole, Role.UserRole + 1
NAME, SIZE, BAR = 0, 1, 4  # columns
NEW_GROUP = "Drop here for a new group"
EDGE = 14  # pixels in which a drag scrolls


class _RateBars(QStyledItemDelegate):
    limits, colour = (0.0, 1.0), QColor()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (rate := index.data(RATE)) is not None:
            (low, high), box = self.limits, option.rect.adjusted(4, 5, -6, -5)
            room, is_branch = box.width() / (high - low), not index.parent().isValid()
            bar = QRectF(box.left() - low * room, box.top(), rate * room, box.height())
            colour = theme.mixed(theme.scheme().ground, self.colour, 1 if is_branch else 0.45)
            painter.fillRect(bar.normalized(), colour)


class BranchList(QTreeWidget):
    changed = Signal(object)  # the new draft
    tried = Signal(object)  # the draft that a drop here would give

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The branches, with their rows and rates")
        offer_copy(self, lambda: cells_of(self))
        self.draft: SplitDraft | None = None
        self._dragged: list[int] = []
        self._target: int | None = None
        self._bars = _RateBars(self)
        self.setItemDelegateForColumn(BAR, self._bars)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.setStyleSheet("QTreeView::item { padding: 2px 0 }")

    def show_draft(self, draft: SplitDraft) -> None:
        profile = draft.profile
        is_new = not self.draft or self.draft.profile is not profile
        chosen = set() if is_new else set(self.chosen_levels)
        self.draft, scrolled = draft, 0 if is_new else self.verticalScrollBar().value()
        self.clear()
        if is_new:
            self._set_columns(draft)
        rates = profile.rates(profile.tallies) if draft.groups else np.empty(0)
        self._bars.limits = rate_limits(np.append(rates, profile.rates(draft.tallies)))
        for branch, tally in enumerate(draft.tallies):
            group = draft.groups[branch] if branch < len(draft.groups) else ()
            top = self._item(self, draft.label(branch), tally, group)
            for column in range(self.columnCount() if draft.groups else 0):
                top.setFont(column, theme.scaled_font(bold=True))
            if len(group) > 1:
                for level in group if profile.has_order else sorted(group, key=rates.__getitem__):
                    name = profile.field.format(profile.levels[level])
                    self._item(top, name, profile.tallies[level], (level,))
        if draft.groups:
            new = self._item(self, NEW_GROUP, None, ())
            new.setFlags(Qt.ItemFlag.ItemIsEnabled)
            new.setForeground(NAME, QColor(theme.scheme().muted))
        self.expandAll()
        self.executeDelayedItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        items = self.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        again = [
            i for i in items if not i.childCount() and chosen & set(i.data(NAME, LEVELS) or ())
        ]
        if again:
            self.setCurrentItem(again[0])
        for item in again:
            item.setSelected(True)

    def _set_columns(self, draft: SplitDraft) -> None:
        first, *others = draft.profile.outcomes
        titles = ["Branch", "Rows", "Share", first, "", *others]
        self.setColumnCount(len(titles))
        self.setHeaderLabels(titles)
        self._bars.colour, modes = rate_colour(draft.profile), self.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if draft.groups else modes.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if draft.groups else Qt.FocusPolicy.NoFocus)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        advance = self.fontMetrics().horizontalAdvance
        for column, title in enumerate(titles[1:], 1):
            self.headerItem().setTextAlignment(column, Align.AlignRight | Align.AlignVCenter)
            self.headerItem().setToolTip(column, tooltip(title))
            digits = {SIZE: 9, BAR: 8 if others else 18}.get(column, 7)
            widest = advance("0") * (10 if others else 22)
            self.setColumnWidth(
                column, max(advance("0") * digits, min(advance(title) + 16, widest))
            )

    def _item(
        self,
        parent: QTreeWidget | QTreeWidgetItem,
        name: str,
        tally: Floats | None,
        levels: tuple[int, ...],
    ) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, [" ".join(name.split())])
        item.setToolTip(NAME, tooltip(name))
        item.setData(NAME, LEVELS, levels)
        for column in range(1, self.columnCount()):
            item.setTextAlignment(column, Align.AlignRight | Align.AlignVCenter)
        self._fill(item, tally)
        return item

    def _fill(self, item: QTreeWidgetItem, tally: Floats | None) -> None:
        assert self.draft
        if tally is None:
            for column in range(1, self.columnCount()):
                item.setText(column, "")
            item.setData(BAR, RATE, None)
            return
        profile, colours = self.draft.profile, theme.scheme()
        rate, *others = (float(profile.rates(tally, n)) for n in range(len(profile.outcomes)))
        share = rate_text(tally[ROWS] / profile.total[ROWS])
        texts = amount(tally[ROWS]), share, profile.text(rate), "", *map(profile.text, others)
        for column, text in enumerate(texts, 1):
            item.setText(column, text)
        item.setData(BAR, RATE, None if np.isnan(rate) else rate)
        if not item.parent():
            is_small = tally[ROWS] < profile.tree.recipe.min_leaf - C45_TIE
            item.setData(SIZE, Role.ForegroundRole, QColor(colours.error) if is_small else None)

    @property
    def chosen_levels(self) -> list[int]:
        return sorted({n for item in self.selectedItems() for n in item.data(NAME, LEVELS) or ()})

    def move_chosen(self, group: int) -> None:
        if self.draft and (levels := self.chosen_levels):
            self.changed.emit(self.draft.with_moved(levels, group))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        way = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if not (self.draft and (levels := self.chosen_levels)):
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Plus, Qt.Key.Key_Insert):
            self.move_chosen(len(self.draft.groups))
        elif way:
            now = next(n for n, group in enumerate(self.draft.groups) if levels[0] in group)
            self.move_chosen(now + way if now + way >= 0 else now)
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Not Qt's own drag, which shows nothing until the drop."""
        draft, place = self.draft, event.position().toPoint()
        if not (draft and event.buttons() & Qt.MouseButton.LeftButton):
            return
        self._dragged = self._dragged or self.chosen_levels
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setValue(bar.value() + (place.y() > height - EDGE) - (place.y() < 0))
        item, target = self.itemAt(place), None
        if self._dragged and self.viewport().rect().contains(place):
            top = (item.parent() or item) if item else None
            target = self.indexOfTopLevelItem(top) if top else self.topLevelItemCount() - 1
            is_for_blanks = len(draft.groups) <= target < len(draft.tallies)
            is_home = target < len(draft.groups) and {*self._dragged} <= {*draft.groups[target]}
            target = None if is_for_blanks or is_home else target
        if target != self._target:
            self._target = target
            self._show_trial(draft)

    def _show_trial(self, draft: SplitDraft) -> None:
        """The figures as they would be after a drop, in the lines as they are."""
        target, colours, count = self._target, theme.scheme(), len(draft.groups)
        trial = draft if target is None else draft.with_moved(self._dragged, min(target, count))
        branch_of = {level: n for n, group in enumerate(trial.groups) for level in group}
        taker = None if target is None else branch_of[self._dragged[0]]
        for row in range(self.topLevelItemCount()):
            top = self.topLevelItem(row)
            assert top
            left = {branch_of[level] for level in top.data(NAME, LEVELS) or ()} - {taker}
            branches = [taker] if taker is not None and row == target else sorted(left)
            if row == len(draft.tallies):
                self._fill(top, trial.tallies[taker] if branches else None)
            elif row < count:
                self._fill(top, trial.tallies[branches].sum(axis=0))
                top.setText(NAME, " | ".join(map(trial.label, branches)) or draft.label(row))
            tint = theme.mixed(colours.ground, colours.accent, 0.2) if row == target else None
            for column in range(self.columnCount()):
                top.setData(column, Role.BackgroundRole, tint)
        shapes = Qt.CursorShape
        self.viewport().setCursor(shapes.ArrowCursor if target is None else shapes.DragMoveCursor)
        self.tried.emit(trial)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, target, self._dragged, self._target = self._dragged, self._target, [], None
        self.viewport().unsetCursor()
        if self.draft and target is not None:
            self.changed.emit(self.draft.with_moved(dragged, min(target, len(self.draft.groups))))
        else:
            super().mouseReleaseEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        item = self.itemAt(event.position().toPoint())
        if not (item and item.isSelected()) or event.modifiers():  # several are dragged together
            super().mousePressEvent(event)
