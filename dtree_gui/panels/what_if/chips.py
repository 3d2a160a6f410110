"""What was understood of a case: one chip per column, which a click corrects."""

from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from dtree_gui.panels.what_if.answer_parts import shortened
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe
from engine.cases.parts import Line, Part

MOST_CHIPS, MOST_INVITATIONS = 40, 3
GAP, PADDING = 4, 7


class Look(Enum):
    SET = auto()
    UNCLEAR = auto()
    OPEN = auto()  # it invites a value
    BEST = auto()  # and would help most


class ChipContent(NamedTuple):
    name: str
    value: str
    look: Look
    tip: str
    column: int | None = None
    part: Part | None = None


def contents_of(line: Line, wanted: list[int], has_best: bool = False) -> list[ChipContent]:
    """`wanted` are the open columns that the tree asks for. With `has_best`, the first is best."""
    fields, chips = line.vocabulary.fields, []
    shown: set[int] = set()
    for part in line.parts:
        typed = shortened(line.text_of(part), 60)
        if part.problem:
            chips.append(
                ChipContent("", f"{typed} ?", Look.UNCLEAR, part.problem, part.column, part)
            )
        elif part.column is not None and part.meant is not None and part.column not in shown:
            shown.add(part.column)
            name, tip = fields[part.column].title, f"Read from “{typed}”. Click to correct it."
            chips.append(ChipContent(name, line.value_text(part), Look.SET, tip, part.column, part))
    chips.sort(key=lambda chip: len(chips) > MOST_CHIPS and chip.look is Look.SET)
    hidden, chips = len(chips) - MOST_CHIPS, chips[:MOST_CHIPS]
    tip = "The tree asks for this. Click to give it."
    invited = [column for column in wanted if column not in shown][:MOST_INVITATIONS]
    chips += [
        ChipContent(f"+ {fields[column].title}", "", Look.OPEN, tip, column) for column in invited
    ]
    if has_best and invited:
        tip = "It would help most to know this. Click to give it."
        chips[-len(invited)] = chips[-len(invited)]._replace(look=Look.BEST, tip=tip)
    if hidden > 0 or len(shown) + len(invited) < len(fields):
        name = f"{hidden:,} more…" if hidden > 0 else "+ …"
        chips.append(
            ChipContent(name, "", Look.OPEN, "Find a column, to give or change its value.")
        )
    return chips


class Chip(QAbstractButton):
    removed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.content = ChipContent("", "", Look.OPEN, "")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_content(self, content: ChipContent) -> None:
        is_new, self.content = content[:4] != self.content[:4], content
        if is_new:
            describe(self, ": ".join(filter(None, content[:2])), content.tip)
            self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(self._name + self.content.value)
        return QSize(width + 2 * PADDING + 2, metrics.height() + 6)

    @property
    def _name(self) -> str:
        name, value = self.content.name, self.content.value
        return f"{name}  " if name and value else name

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.removed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, look, metrics = theme.scheme(), self.content.look, self.fontMetrics()
        tint = colours.error if look is Look.UNCLEAR else colours.accent
        is_open = look in (Look.OPEN, Look.BEST)
        fill = (0 if is_open else 0.13) + 0.1 * self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(theme.mixed(colours.window, tint, fill))
            if self.hasFocus():
                painter.setPen(QColor(colours.accent))
            elif is_open:
                painter.setPen(
                    QPen(
                        QColor(tint if look is Look.BEST else colours.edge), 1, Qt.PenStyle.DashLine
                    )
                )
            else:
                painter.setPen(Qt.PenStyle.NoPen)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            room, cut = self.rect().adjusted(PADDING, 0, -PADDING, 0), Qt.TextElideMode.ElideRight
            for_value = min(metrics.horizontalAdvance(self.content.value), room.width() * 3 // 5)
            name = metrics.elidedText(self._name, cut, room.width() - for_value)
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
            painter.setPen(QColor(tint if look is Look.BEST else colours.muted))
            painter.drawText(room, flags, name)
            room.setLeft(room.left() + metrics.horizontalAdvance(name))
            painter.setPen(QColor(colours.text))
            painter.drawText(room, flags, metrics.elidedText(self.content.value, cut, room.width()))


class Chips(QWidget):
    """They flow like words. The buttons are kept between keys, and so is their focus."""

    clicked = Signal(Chip)
    removed = Signal(Chip)

    def __init__(self) -> None:
        super().__init__()
        self.chips: list[Chip] = []
        self.setAccessibleName("What was understood")
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_contents(self, contents: list[ChipContent]) -> None:
        for spare in self.chips[len(contents) :]:
            spare.hide()
            spare.deleteLater()
        del self.chips[len(contents) :]
        self.chips += [self._new_chip() for _ in contents[len(self.chips) :]]
        for chip, content in zip(self.chips, contents, strict=True):
            chip.show_content(content)
        self._arrange()
        self.updateGeometry()

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _new_chip(self) -> Chip:
        chip = Chip(self)
        chip.clicked.connect(lambda: self.clicked.emit(chip))
        chip.removed.connect(lambda: self.removed.emit(chip))
        chip.show()
        return chip

    def _arrange(self) -> None:
        for chip, place in zip(self.chips, self._places(self.width()), strict=True):
            chip.setGeometry(place)

    def _places(self, width: int) -> list[QRect]:
        places, left, top = [], 0, 0
        for chip in self.chips:
            size = chip.sizeHint()
            if left and left + size.width() > width:
                left, top = 0, top + size.height() + GAP
            places.append(QRect(left, top, min(size.width(), width), size.height()))
            left += size.width() + GAP
        return places
