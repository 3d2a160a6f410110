"""A table of texts, and its layout at a given width."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.drawing.typefaces import Typeface
from engine.results.grid import Grid

CELL_PADDING = 5.0  # at each side
NAMES_SHARE = 0.15  # of the width, in a list of facts


@dataclass(frozen=True)
class TextGrid:
    headings: list[str]  # none in a list of facts
    rows: list[list[str]]
    worded: frozenset[int] = frozenset([0])  # the columns that wrap; the others hold figures

    @classmethod
    def of(cls, grid: Grid, blank: str = "") -> "TextGrid":
        worded = [n for n, column in enumerate(grid.columns) if not column.kind.is_figure]
        return cls(grid.headings, grid.texts(blank), frozenset(worded))

    def widths(self, face: Typeface, bold: Typeface, room: float) -> list[float]:
        """Figures get what they need, and words share the rest."""
        wanted = [max(map(face.width, cells)) for cells in zip(*self.rows, strict=True)]
        if not self.headings:
            wanted[0] = max(wanted[0], NAMES_SHARE * room)
        roomy = [
            max(w, bold.width(h)) + 4 * CELL_PADDING
            for w, h in zip(wanted, self.headings, strict=False)
        ]
        if 0 < sum(roomy) <= room:
            numbers, rest = roomy[: min(self.worded)], roomy[min(self.worded) :]
            return numbers + [width * (room - sum(numbers)) / sum(rest) for width in rest]
        for column, heading in enumerate(self.headings):
            wanted[column] = max(wanted[column], *map(bold.width, heading.split() or [""]))
        wanted = [width + 2 * CELL_PADDING + 1 for width in wanted]
        worded = sorted(self.worded, key=lambda column: wanted[column])
        left = room - sum(width for n, width in enumerate(wanted) if n not in self.worded)
        left = max(left, room / 4)
        for done, column in enumerate(worded):
            is_last = done == len(worded) - 1
            wanted[column] = (
                left if is_last else min(wanted[column], left / (len(worded) - done + 1))
            )
            left -= wanted[column]
        return [width * room / sum(wanted) for width in wanted]


def wrapped_row(
    cells: list[str], widths: list[float], face: Typeface, most_lines: int
) -> Iterator[list[list[str]]]:
    """Each cell's lines. A row that is taller than a page comes in several pieces."""
    lines = [face.lines(c, w - 2 * CELL_PADDING) for c, w in zip(cells, widths, strict=True)]
    for start in range(0, max(map(len, lines)), most_lines):
        yield [cell[start : start + most_lines] for cell in lines]
