"""The user's measures, each a name and a formula."""

from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QLayout, QLineEdit, QWidget

from dtree_gui.panels.segments.breakdown_dialog import BreakdownDialog
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import mark_error, plain_label, show_text
from dtree_gui.widgets.dialog import Dialog
from engine.data.words import tidy
from engine.errors import UserError
from engine.learning.row_figures import measure_in
from engine.phrases import quoted

ABOUT = (
    "A measure is a further figure on every node and segment. Make it of SUM, AVERAGE and COUNT. "
    "For one column's sum or mean, its menu in the table is quicker."
)
EXAMPLE = "cost per claim", "SUM([cost])/SUM([claims])"
LONGEST_NAME = 60  # characters


class MeasuresDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Measures")
        self._document, self._measures = document, document.spec.measures
        self.lines: list[tuple[QLineEdit, QLineEdit]] = []
        self._grid, self.problem = QGridLayout(), plain_label(muted=True)
        for column, title in enumerate(("Name", "Formula")):
            self._grid.addWidget(plain_label(title, bold=True), 0, column)
        for name, formula in document.spec.measures:
            self._add_line(name, formula)
        layout = self.lay_out(plain_label(ABOUT), self._grid, self.problem, self.button_box)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        breakdown = self.button_box.addButton("Break Down…", QDialogButtonBox.ButtonRole.ResetRole)
        breakdown.clicked.connect(self._break_down)
        self._breakdown = breakdown
        self._read()
        document.tree_changed.connect(self.reject)

    def _add_line(self, name: str = "", formula: str = "") -> None:
        line = QLineEdit(name, maxLength=LONGEST_NAME), QLineEdit(formula)
        for column, (field, title) in enumerate(zip(line, ("Name", "Formula"), strict=True)):
            field.setAccessibleName(f"{title} of measure {len(self.lines) + 1}")
            field.setPlaceholderText(EXAMPLE[column])
            field.setMinimumWidth((10, 22)[column] * self.line_height)
            field.textEdited.connect(self._read)
            self._grid.addWidget(field, len(self.lines) + 1, column)
        self.lines.append(line)

    def _typed(self) -> tuple[tuple[str, str], ...]:
        """Raises `UserError`."""
        measures: dict[str, str] = {}
        for name_field, formula_field in self.lines:
            if not (formula := formula_field.text().strip()):
                continue
            if (name := tidy(name_field.text()) or formula[:LONGEST_NAME]) in measures:
                raise UserError(f"Two measures are called {quoted(name)}.")
            if table := self._document.table:
                measure_in(name, formula, table)
            measures[name] = formula
        return tuple(measures.items())

    def _read(self) -> None:
        if not self.lines or self.lines[-1][1].text():
            self._add_line()
        try:
            self._measures, problem = self._typed(), ""
        except UserError as error:
            problem = str(error)
        mark_error(self.problem, bool(problem))
        hint = "To remove one, clear its formula." if self._measures else ""
        show_text(self.problem, problem or hint)
        self.ok.setEnabled(not problem)
        self._breakdown.setEnabled(not problem and self._measures == self._document.spec.measures)

    def _break_down(self) -> None:
        self.reject()
        BreakdownDialog(self.parentWidget() or self, self._document).open()

    def accept(self) -> None:
        super().accept()
        self._document.set_spec("Change Measures", measures=self._measures)
