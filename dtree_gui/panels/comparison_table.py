"""The methods side by side, on the same folds."""

from dataclasses import replace
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import plain_label, push_button, show_text, tooltip
from dtree_gui.widgets.layouts import vbox
from dtree_gui.widgets.tables import offer_copy
from engine.data.table import Table
from engine.evaluate.comparison import Contender, as_preset, compare_methods, methods_grid
from engine.evaluate.comparison_grid import Compared
from engine.evaluate.forest_score import TREES, forest_figures
from engine.learning.spec import TreeSpec
from engine.model.options import METHODS
from engine.targets.scores import Score

COLUMNS = 5  # at most: payoff, accuracy, AUC, leaves and depth
NO_FOREST = Compared(f"A forest of {TREES} trees")
FOREST_TIP = (
    "Many large trees, averaged. Nobody can read them, but they show what one tree gives up."
)
WITHOUT_EDITS = "These figures are for each method’s own tree, without your changes by hand."


class ComparisonTable(QWidget):
    """Works only once it is asked to, and while it is on show: it grows dozens of trees."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._compared: object = None
        self.contenders: list[Contender] = []
        self.caveat, self.note = plain_label(), plain_label(muted=True)
        self.again = push_button(
            "Compare Methods", "Test each method on the same rows.", self.compare
        )
        self._forest = NO_FOREST
        self.buttons = [
            push_button("Use", f"Grow the tree by {title}.", partial(self._adopt, method))
            for method, title in METHODS.items()
        ]
        self._is_wanted, self.table = False, QWidget()
        self.table.setLayout(self._lay_out_cells())
        offer_copy(self.table, self._cells)
        again = self.again, Qt.AlignmentFlag.AlignLeft
        vbox(self.caveat, self.table, self.note, again, on=self)
        document.opened.connect(self._give_up)
        document.work_changed.connect(self._follow)
        document.tree_changed.connect(self._show)

    def _lay_out_cells(self) -> QGridLayout:
        grid, layout = methods_grid([], NO_FOREST), QGridLayout()
        layout.setHorizontalSpacing(20)
        layout.setContentsMargins(0, 0, 0, 0)
        self._headings = [plain_label(muted=True, wrap=False) for _ in range(COLUMNS)]
        self._titles, self.cells = list[QLabel](), list[list[QLabel]]()
        for row in grid.entries:
            is_method, title = row < len(METHODS), grid["title"].text(row)
            self._titles.append(plain_label(title, bold=is_method, muted=not is_method, wrap=False))
            self.cells.append(
                [plain_label(muted=not is_method, wrap=False) for _ in range(COLUMNS)]
            )
            layout.addWidget(self._titles[-1], 1 + row, 0)
        self._titles[-1].setToolTip(tooltip(FOREST_TIP))
        for row, cells in enumerate([self._headings, *self.cells]):
            for column, cell in enumerate(cells, 1):
                layout.addWidget(cell, row, column, Qt.AlignmentFlag.AlignRight)
        for row, button in enumerate(self.buttons, 1):
            layout.addWidget(button, row, 1 + COLUMNS)
        layout.setColumnStretch(2 + COLUMNS, 1)
        return layout

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def compare(self) -> None:
        self._is_wanted = True
        self._follow()

    def _cells(self) -> list[list[str]]:
        grid = methods_grid(self.contenders, self._forest)
        return [grid.headings, *grid.texts()]

    def _adopt(self, method: str) -> None:
        preset = as_preset(self._document.options, method)
        self._document.set_options(f"Use {METHODS[method]}", **vars(preset))

    def _follow(self) -> None:
        document = self._document
        table = document.table
        spec = replace(document.spec.as_grown(), options=as_preset(document.options, "auto"))
        if (table, spec.answering) != self._compared:
            document.jobs.drop("compare")
            self._compared, self.contenders, self._forest = None, [], NO_FOREST
            if table and self._is_wanted and self.isVisible():
                self._compared = table, spec.answering
                work = partial(compare_methods, table, spec)
                document.jobs.start(
                    "compare",
                    work,
                    partial(self._take, table, spec),
                    "Comparing",
                    on_cancel=self._give_up,
                )
        self._show()

    def _take(self, table: Table, spec: TreeSpec, contenders: list[Contender]) -> None:
        self.contenders = contenders
        self._show()
        work = partial(forest_figures, table, spec)
        # If it fails, so did the methods, and their notes give the cause.
        self._document.jobs.start(
            "compare", work, self._take_forest, "Testing a forest", on_error=lambda _: None
        )

    def _take_forest(self, figures: list[Score]) -> None:
        self._forest = replace(NO_FOREST, figures=figures)
        self._show()

    def _give_up(self) -> None:
        self._compared, self._is_wanted = None, False
        self._show()

    def _show(self) -> None:
        if not self.isVisible():  # `showEvent` catches up
            return
        options, study = self._document.options, self._document.study
        is_edited = study is not None and study.is_edited
        show_text(self.caveat, WITHOUT_EDITS if is_edited and self._is_wanted else "")
        current = "Before your changes" if is_edited else "In use"
        self._show_figures()
        tested = [found.evaluation for found in self.contenders if found.evaluation]
        how = "All were tested on the same rows, by {}. The ± is a 95% margin."
        notes = [how.format(tested[0].scheme)] if tested else []
        notes += [f"{METHODS[c.options.method]}: {c.problem}" for c in self.contenders if c.problem]
        for row, method in enumerate(METHODS):
            in_use = options == as_preset(options, method)
            self.buttons[row].setText(current if in_use else "Use")
            self.buttons[row].setEnabled(not in_use and self._document.table is not None)
        show_text(self.note, "\n".join(dict.fromkeys(notes)))
        self.table.setVisible(self._is_wanted)
        self.again.setVisible(self._compared is None and self._document.table is not None)

    def _show_figures(self) -> None:
        grid = methods_grid(self.contenders, self._forest).without("title")
        lacking = "–" if self.contenders else "…" if self._compared else ""
        *_, guessing, forest = grid.texts()
        rows = [*grid.texts(lacking)[: len(METHODS)], guessing, forest if any(forest) else []]
        for cells, texts in zip([self._headings, *self.cells], [grid.headings, *rows], strict=True):
            _fill(cells, texts)
        self._titles[-1].setVisible(any(forest))


def _fill(cells: list[QLabel], texts: list[str]) -> None:
    for cell, text in zip_longest(cells, texts):
        cell.setText(text or "")
        cell.setVisible(text is not None)
