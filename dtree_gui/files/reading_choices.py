"""The controls of "How this file was read": one for each choice that applies to the file."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QSpinBox, QWidget

from dtree_gui.widgets.basics import describe
from engine.data.field import Kind
from engine.data.origin import TableOrigin
from engine.data.reading_options import DATE_ORDERS, SEPARATOR_NAMES, Reading
from engine.data.table import Table
from engine.reading.formats.by_sight import samples_in

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic (Windows)",
    "koi8-r": "Cyrillic (KOI8)",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese (Shift JIS)",
    "euc-jp": "Japanese (EUC)",
    "cp949": "Korean",
}
GRIDS = ("text", "pasted", "workbook")


@dataclass(frozen=True)
class _ReadingChoice:
    title: str
    tip: str
    values: dict[str, str]
    formats: tuple[str, ...] | None = None  # None for all


_CHOICES = {
    "sheet": _ReadingChoice("Sheet", "The sheet that holds the table", {}, ("workbook",)),
    "encoding": _ReadingChoice(
        "Encoding", "Try another if letters look garbled", ENCODINGS, ("text",)
    ),
    "separator": _ReadingChoice(
        "Separator",
        "What stands between the cells of a row",
        {mark: name for name, mark in SEPARATOR_NAMES.items()},
        ("text", "pasted"),
    ),
    "decimal": _ReadingChoice(
        "Decimal mark",
        "For columns whose own cells can't tell, as with 1,395",
        {".": "point (1,234.5)", ",": "comma (1.234,5)"},
    ),
    "date_order": _ReadingChoice(
        "Date order", "For columns whose own cells can't tell, as with 03/04/2024", DATE_ORDERS
    ),
}
_SWITCHES = {
    "keep_case": ("Keep Yes and YES apart", "Otherwise they are one category"),
    "keep_rows": ("Keep totals and notes as rows", "Leave out no row under the header"),
    "drop_doubtful": ("Leave out doubtful rows", "Those that may be totals, notes or headings"),
    "drop_hidden": ("Leave out hidden rows and columns", "Otherwise they are read like the rest"),
}


class ReadingChoices(QWidget):
    """`reading` is what the controls say, with the choices about columns carried along."""

    changed = Signal()

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.reading = reading
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.lists: dict[str, QComboBox] = {}
        for key, choice in _CHOICES.items():
            box = self.lists[key] = QComboBox(minimumContentsLength=20)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            describe(box, choice.title, choice.tip)
            box.activated.connect(partial(self._pick, key))
            self._form.addRow(choice.title, box)
        self.header_row = QSpinBox(minimum=-1, maximum=9_999_999)
        self.header_row.setKeyboardTracking(False)
        tip = "The row with the names of the columns; 0 if there is none. Or double-click it."
        describe(self.header_row, "Header row", tip)
        self.header_row.valueChanged.connect(lambda n: self.choose(header_row=None if n < 0 else n))
        self._form.insertRow(1, "Header row", self.header_row)
        self.switches: dict[str, QCheckBox] = {}
        for key, (title, tip) in _SWITCHES.items():
            switch = self.switches[key] = QCheckBox(title)
            describe(switch, title, tip)
            switch.clicked.connect(partial(self._switch, key))
            self._form.addRow(switch)

    def choose(self, **changes: Any) -> None:
        reading = replace(self.reading, **changes)
        if reading.sheet != self.reading.sheet:
            reading = replace(reading, header_row=None)  # it was a choice about the other sheet
        if reading != self.reading:
            self.reading = reading
            self.changed.emit()

    def _pick(self, key: str, place: int) -> None:
        self.choose(**{key: self.lists[key].itemData(place)})

    def _switch(self, key: str, _: bool = False) -> None:
        self.choose(**{key: self.switches[key].isChecked()})

    def show_guesses(
        self, origin: TableOrigin, resolved: Reading, table: Table | None = None
    ) -> None:
        """With the `table` that these choices give, those that can't affect it are hidden."""
        idle = _idle_choices(table) if table else set()
        for key, choice in _CHOICES.items():
            values = {name: name for name in origin.sheets} if key == "sheet" else choice.values
            if key == "encoding" and origin.format == "text" and origin.encoding:
                cells = (cell for row in origin.top_rows for cell in row.cells)
                samples = samples_in(cells, origin.encoding, values)
                values = {
                    **values,
                    **{name: f"{values[name]}: {samples[name]}" for name in samples},
                }
            self._fill(self.lists[key], values, getattr(self.reading, key), getattr(resolved, key))
            applies = choice.formats is None or origin.format in choice.formats
            applies |= key == "encoding" and origin.encoding is not None
            self._form.setRowVisible(self.lists[key], applies and key not in idle)
        chosen, guess = self.reading.header_row, resolved.header_row
        self.header_row.blockSignals(True)
        found = None if guess is None or chosen is not None else f"row {guess}" if guess else "none"
        self.header_row.setSpecialValueText(_automatic(found))
        self.header_row.setValue(-1 if chosen is None else chosen)
        self.header_row.setSuffix(" (no header)" if chosen == 0 else "")
        self.header_row.blockSignals(False)
        for key, switch in self.switches.items():
            switch.setChecked(getattr(self.reading, key))
        for control in (self.header_row, self.switches["keep_rows"]):
            self._form.setRowVisible(control, origin.format in GRIDS)
        offered = {key for n in origin.notices for remedy in n.remedies for key in remedy.reading}
        for key in ("drop_doubtful", "drop_hidden"):
            switch = self.switches[key]
            self._form.setRowVisible(switch, key in offered or switch.isChecked())

    @staticmethod
    def _fill(
        box: QComboBox, values: dict[str, str], chosen: str | None, guess: str | None
    ) -> None:
        box.clear()
        found = values.get(guess, guess) if guess and not chosen else None
        box.addItem(_automatic(found), None)
        for value, name in values.items():
            box.addItem(name, value)
        if chosen and chosen not in values:
            box.addItem(chosen, chosen)
        box.setCurrentIndex(box.findData(chosen) if chosen else 0)


def _idle_choices(table: Table) -> set[str]:
    if any(column.is_question for column in table.columns):
        return set()
    kinds = {column.field.kind for column in table.columns}
    needs = {"decimal": Kind.NUMBER, "date_order": Kind.DATE}
    return {
        key for key, kind in needs.items() if kind not in kinds and not getattr(table.reading, key)
    }


def _automatic(found: str | None) -> str:
    return f"Automatic: {found}" if found else "Automatic"
