"""The picture's fonts, and measuring and wrapping text in them."""

import math
import re

from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF, QGuiApplication, QTextLayout, QTextOption

MOST_LINES = 6
MOST_CHARACTERS = 400
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_AFTER_UNDERSCORE = re.compile(r"(?<=_)(?=[^_])")
_BETWEEN_ITEMS = re.compile(r"(?<=,) | (?=or )")


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


class Face:
    """One font, in the picture's units. Each thread makes its own."""

    def __init__(self, size: int, bold: bool = False) -> None:
        self.font = QFont(QFontInfo(QGuiApplication.font()).family())
        self.font.setPixelSize(size)
        self.font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        # Hinted text is not as wide at one zoom as at another.
        self.font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self.line = math.ceil(size * 1.18)
        self.baseline = self.line / 2 + size * 0.36
        self._metrics = QFontMetricsF(self.font)
        self._widths: dict[str, float] = {}
        self._wrapped: dict[tuple[str, float], tuple[str, ...]] = {}

    def width(self, text: str) -> float:
        if text not in self._widths:
            self._widths[text] = self._metrics.horizontalAdvance(text)
        return self._widths[text]

    def widest(self, lines: tuple[str, ...]) -> float:
        return self.width(lines[0]) if len(lines) == 1 else max(map(self.width, lines))

    def shortened(self, text: str, width: float) -> str:
        text = one_line(text)[:MOST_CHARACTERS]
        if self.width(text) <= width:
            return text
        return self._break(text, width - self.width("…"), anywhere=True)[0] + "…"

    def wrap(self, text: str, width: float) -> tuple[str, ...]:
        """Lines of about this width. A word is broken only if it is much longer."""
        if (text, width) not in self._wrapped:
            self._wrapped[text, width] = self._wrap(one_line(text)[:MOST_CHARACTERS], width)
        return self._wrapped[text, width]

    def wrap_list(self, text: str, width: float) -> tuple[str, ...]:
        """Breaks between the items of "a, b or c" rather than within one."""
        lines: list[str] = []
        for item in _BETWEEN_ITEMS.split(one_line(text)):
            if lines and self.width(f"{lines[-1]} {item}") <= width:
                lines[-1] += f" {item}"
            else:
                lines += self.wrap(item, 1.3 * width)
        return tuple(lines) if len(lines) <= MOST_LINES else self.wrap(text, width)

    def _wrap(self, text: str, width: float) -> tuple[str, ...]:
        whole = self.width(text)
        if whole <= width:
            return (text,)
        width *= 1.5 if whole > 3 * width else 1
        lines = [
            part
            for line in self._break(text, width)
            for part in (
                self._break_word(line, width) if self.width(line) > 1.7 * width else [line]
            )
        ]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = [lines[MOST_LINES - 1] + "…"]
        return tuple(lines)

    def _break_word(self, word: str, width: float) -> list[str]:
        """After its underscores, as far as that is enough."""
        lines = [""]
        for piece in _AFTER_UNDERSCORE.split(word):
            if self.width(lines[-1] + piece) <= width:
                lines[-1] += piece
            else:
                lines += self._break(piece, width, anywhere=True)
        return [line for line in lines if line]

    def _break(self, text: str, width: float, anywhere: bool = False) -> list[str]:
        layout, option = QTextLayout(text, self.font), QTextOption()
        modes = QTextOption.WrapMode
        option.setWrapMode(modes.WrapAnywhere if anywhere else modes.WordWrap)
        layout.setTextOption(option)
        units, lines = text.encode("utf-16-le"), []  # Qt counts in these
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").strip())
        layout.endLayout()
        return lines


class Lettering:
    def __init__(self) -> None:
        size = max(12, QFontInfo(QGuiApplication.font()).pixelSize())
        self.title, self.label = Face(size, bold=True), Face(size)
        self.note, self.tag = Face(size - 1), Face(size - 2)
        self.wrap_width = 9.0 * size
