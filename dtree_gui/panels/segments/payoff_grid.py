"""An amount for each true class and each answer, for what the short form can't say."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from dtree_gui.panels.segments.amount_field import AmountField
from dtree_gui.widgets.basics import plain_label, scrolling
from dtree_gui.widgets.layouts import vbox
from engine.data.table import Table
from engine.data.typing.values import found_class
from engine.data.words import excerpt
from engine.learning.spec import Payoff
from engine.model.tree import Tree

MOST_CLASSES = 20
MOST_IN_VIEW = 4  # of more classes, the grid scrolls


class PayoffGrid(QWidget):
    changed = Signal()

    def __init__(self, tree: Tree, payoffs: tuple[Payoff, ...], table: Table | None) -> None:
        super().__init__()
        self._tree, self._payoffs, count = tree, payoffs, len(tree.classes)
        self.cells: dict[tuple[int, int], AmountField] = {}  # by true class and answer
        if count > MOST_CLASSES:
            vbox(plain_label(f"The grid takes {MOST_CLASSES} classes, not {count:,}."), on=self)
            return
        grid = self._grid(table)
        if count > MOST_IN_VIEW:
            grid.setMinimumWidth(grid.minimumSizeHint().width())
            grid = scrolling(grid)
            grid.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
            grid.setMinimumHeight(12 * self.fontMetrics().height())
        about = plain_label("For one row, on top of the above. Costs are negative.", muted=True)
        vbox(about, grid, on=self, spacing=4)

    def _grid(self, table: Table | None) -> QWidget:
        target, grid = self._tree.target, QGridLayout(holder := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        given = {
            tuple(found_class(target.field, name) for name in payoff[:2]): payoff.amount
            for payoff in self._payoffs
        }
        codes = sorted(target.class_order, key=lambda code: code != target.class_of_interest)
        for place, truth in enumerate(codes, 1):
            name = excerpt(target.classes[truth], 24)
            grid.addWidget(plain_label(f"Answer {name}", wrap=False), 0, place)
            grid.addWidget(plain_label(f"The row is really {name}", wrap=False), place, 0)
            for column, answer in enumerate(codes, 1):
                title = f"Really {name}, answered {excerpt(target.classes[answer])}"
                cell = AmountField(title, given.get((truth, answer), 0), table)
                cell.editTextChanged.connect(self.changed)
                self.cells[truth, answer] = cell
                grid.addWidget(cell, place, column)
        return holder

    def payoffs(self) -> tuple[Payoff, ...]:
        """Raises `UserError`."""
        names = self._tree.classes
        typed = (Payoff(names[t], names[a], cell.amount()) for (t, a), cell in self.cells.items())
        return tuple(payoff for payoff in typed if payoff.amount) if self.cells else self._payoffs
