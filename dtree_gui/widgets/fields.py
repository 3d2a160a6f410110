"""Controls for options. Each reports only what the user changed, never what `show_value` set."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QSizePolicy, QWidget

from dtree_gui.widgets.basics import describe, tooltip
from engine.model.options import Share


def form(parent: QWidget | None = None) -> QFormLayout:
    layout = QFormLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setVerticalSpacing(5)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


class Choice(QComboBox):
    """A list that may be narrower than its longest entry. With only one, it is plain text."""

    def __init__(self, name: str, tip: str, chosen: Callable[[Any], object]) -> None:
        super().__init__()
        describe(self, name, tip)
        self.values: list[Any] = []
        self._entries: list[tuple[Any, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.currentIndexChanged.connect(lambda index: chosen(self.values[index]))

    @property
    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def show_value(
        self, value: Any, entries: Mapping[Any, str], tips: Mapping[Any, str] | None = None
    ) -> None:
        with QSignalBlocker(self):
            if list(entries.items()) != self._entries:
                self._entries, self.values = list(entries.items()), list(entries)
                self.clear()
                self.addItems(list(entries.values()))
                for index, each in enumerate(self.values if tips else []):
                    tip = tooltip((tips or {}).get(each, ""))
                    self.setItemData(index, tip, Qt.ItemDataRole.ToolTipRole)
            self.setCurrentIndex(self.values.index(value) if value in self.values else -1)
        self.setFocusPolicy(
            Qt.FocusPolicy.NoFocus if self.is_settled else Qt.FocusPolicy.StrongFocus
        )

    @property
    def is_settled(self) -> bool:
        return self.count() == 1 and self.currentIndex() == 0

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_settled:
            super().paintEvent(event)
            return
        box = self.rect().adjusted(4, 0, 0, 0)
        text = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, box.width()
        )
        with QPainter(self) as painter:
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)

    def showPopup(self) -> None:
        if self.is_settled:
            return
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not regrow the tree


class NumberField(QDoubleSpinBox):
    """With a `default` text, the value below the least stands for None, as does an empty field."""

    def __init__(
        self,
        name: str,
        tip: str,
        changed: Callable[[Any], object],
        limits: tuple[float, float],
        step: float = 1,
        decimals: int = 0,
        default: str = "",
    ) -> None:
        super().__init__()
        describe(self, name, tip)
        self._least, self.default = limits[0], default
        self.setDecimals(decimals)
        self.setRange(limits[0] - (step if default else 0), limits[1])
        self.setSingleStep(step)
        self.setSpecialValueText(default)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(70)
        self.valueChanged.connect(lambda: changed(self.number))

    @property
    def number(self) -> float | None:
        if self.value() < self._least:
            return None
        return self.value() if self.decimals() else round(self.value())

    def show_value(self, number: float | None) -> None:
        if number != self.number:
            with QSignalBlocker(self):
                self.setValue(self.minimum() if number is None else number)

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if not text and self.specialValueText():
            return QValidator.State.Acceptable, text, position
        return super().validate(text, position)

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(text) if text else self.minimum()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class RowsField(NumberField):
    """Rows, or a share such as 5%. A spin box has one value, so shares lie above all rows."""

    def __init__(
        self, name: str, tip: str, changed: Callable[[Any], object], limits: tuple[float, float]
    ) -> None:
        self._no_share = limits[1]
        super().__init__(name, tip, changed, (limits[0], limits[1] + 100), 1, 3, "usual")

    @property
    def number(self) -> Any:
        if self.value() > self._no_share:
            return Share(round(self.value() - self._no_share, 3))
        return None if self.value() < self._least else round(self.value())

    def show_value(self, number: float | Share | None) -> None:
        if isinstance(number, Share):
            super().show_value(self._no_share + number.percent)
        else:
            super().show_value(number and min(number, self._no_share))

    def textFromValue(self, value: float) -> str:
        share = value - self._no_share
        return super().textFromValue(share) + "%" if share > 0 else super().textFromValue(value)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if not text.endswith("%"):
            return super().validate(text, position)
        is_share = 0.001 <= self.locale().toDouble(text[:-1])[0] <= 100
        state = QValidator.State.Acceptable if is_share else QValidator.State.Intermediate
        return state, text, position

    def valueFromText(self, text: str) -> float:
        if text.endswith("%"):
            return self._no_share + self.locale().toDouble(text[:-1])[0]
        return min(super().valueFromText(text), self._no_share)

    def stepBy(self, steps: int) -> None:
        if (self.value() + steps > self._no_share) == (self.value() > self._no_share):
            super().stepBy(steps)
