"""The choices of an export that scores: whose probability it gives, and for SQL the database."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from dtree_gui.state import preferences
from dtree_gui.widgets.basics import describe
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import Choice
from engine.drawing.cards import Style, shows_rates
from engine.exports.formats import FORMATS
from engine.exports.scorers.sql_dialects import DIALECTS
from engine.model.tree import Tree


def class_on_show(tree: Tree) -> str | None:
    """Where the picture gives one class's rates, scored rows do too, and so sort by risk."""
    return tree.target.name_of_interest if shows_rates(tree, Style()) else None


class ProbabilityChoice(Choice):
    def __init__(self, tree: Tree, chosen: Callable[[str | None], object]) -> None:
        super().__init__("Probability of", "Choose one class to sort the rows by its risk.", chosen)
        classes = [tree.classes[code] for code in tree.target.class_order]
        self.show_value(class_on_show(tree), {None: "each row's answer"} | {c: c for c in classes})


class ScorerDialog(Dialog):
    def __init__(
        self, parent: QWidget, format: str, tree: Tree, chosen: Callable[..., object]
    ) -> None:
        """`chosen` gets the choices as keywords of `export`."""
        super().__init__(parent, f"Export {FORMATS[format].title}", "Export…")
        self._chosen, self._is_sql = chosen, format == "sql"
        self.database, self.table = QComboBox(), QLineEdit(placeholderText="data")
        for name, dialect in DIALECTS.items():
            self.database.addItem(dialect.title, name)
        last = self.database.findData(preferences.settings().value("dialect"))
        self.database.setCurrentIndex(max(last, 0))
        describe(self.database, "Database", "Where the query will run")
        tip = (
            "The table to score, such as customers or sales.customers. Put its name in double "
            "quotes if the table was created with quotes around its names."
        )
        describe(self.table, "Table", tip)
        self.of_class = ProbabilityChoice(tree, lambda _: None)
        layout = QFormLayout(self)
        if self._is_sql:
            layout.addRow("&Database", self.database)
            layout.addRow("&Table to score", self.table)
        if tree.classes:
            layout.addRow("&Probability of", self.of_class)
        layout.addRow(self.button_box)
        self.setMinimumWidth(24 * self.line_height)

    def accept(self) -> None:
        choices = {"probability_of": self.of_class.value}
        if self._is_sql:
            dialect, table = self.database.currentData(), self.table.text().strip() or "data"
            preferences.settings().setValue("dialect", dialect)
            choices |= {"dialect": dialect, "table_name": table}
        super().accept()
        self._chosen(**choices)
