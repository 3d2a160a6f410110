"""A box for an amount of money: a number, a column, or a formula."""

from PySide6.QtWidgets import QComboBox

from dtree_gui.widgets.basics import describe
from engine.data.field import Kind
from engine.data.formulas.syntax import column_reference
from engine.data.table import Table
from engine.project.option_texts import money_in

TIP = "A number, a column from the list, or a formula such as 0.2*[amount]"


class AmountField(QComboBox):
    def __init__(self, name: str, amount: float | str, table: Table | None) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        describe(self, name, TIP)
        columns = table.columns if table else ()
        self._names = [column.name for column in columns if column.field.kind is Kind.NUMBER]
        self.addItems([column_reference(name) for name in self._names])
        self.setCompleter(None)  # type: ignore[arg-type]
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(11)
        self.setCurrentIndex(-1)
        self.setEditText(amount if isinstance(amount, str) else f"{amount:.12g}" if amount else "")
        if line := self.lineEdit():
            line.setPlaceholderText("0")

    def amount(self) -> float | str:
        """Raises `UserError`."""
        text = self.currentText().strip().replace("−", "-") or "0"
        is_name = text in self._names and not text.replace(".", "").isdigit()
        return money_in(column_reference(text) if is_name else text, self.accessibleName())
