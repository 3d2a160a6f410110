"""A table of PowerPoint's own, on as many slides as it takes."""

from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from engine.drawing.palette import LIGHT
from engine.drawing.typefaces import Typeface
from engine.exports.handouts.deck import LEFT, RIGHT, SMALLEST, Words, frame_of, write
from engine.exports.handouts.grids import CELL_PADDING, TextGrid, wrapped_row

ROW_PADDING = 3.5
PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # PowerPoint's "No Style, No Grid"
SIZES = 14, 13, 12, 11, SMALLEST

Row = list[list[str]]  # each cell's lines


class SlideTable:
    def __init__(self, grid: TextGrid, width: float, size: int) -> None:
        self._grid, self._face, bold = grid, Typeface(size), Typeface(size, bold=True)
        self._widths = grid.widths(self._face, bold, width)
        self._headings = next(wrapped_row(grid.headings, self._widths, bold, 3))

    def _height(self, row: Row) -> float:
        return max(map(len, row)) * 1.2 * self._face.size + 2 * ROW_PADDING

    def height(self, rows: list[Row]) -> float:
        return sum(map(self._height, [self._headings, *rows]))

    def pages(self, height: float) -> list[list[Row]]:
        room = left = height - self._height(self._headings)
        most, pages = int((room - 2 * ROW_PADDING) / (1.2 * self._face.size)), [list[Row]()]
        for cells in self._grid.rows:
            pieces = list(wrapped_row(cells, self._widths, self._face, most))
            for piece in pieces:
                if self._height(piece) > left:
                    pages.append([])
                    left = room
                left -= self._height(piece)
                # The program wraps a whole cell by itself; the empty lines keep its height.
                whole = [[c, *[""] * (len(p) - 1)] for c, p in zip(cells, piece, strict=True)]
                pages[-1].append(whole if len(pieces) == 1 else piece)
        return pages

    def add_to(self, slide: Any, rows: list[Row], name: str, top: float) -> None:
        box = LEFT, top, LEFT + sum(self._widths), top + self.height(rows)
        rows = [self._headings, *rows]
        frame = slide.shapes.add_table(len(rows), len(self._widths), *frame_of(box))
        frame.name, table = name, frame.table
        frame.element.xpath(".//a:tableStyleId")[0].text, table.horz_banding = PLAIN_TABLE, False
        for column, width in zip(table.columns, self._widths, strict=True):
            column.width = Pt(width)
        for number, (row, cells) in enumerate(zip(table.rows, rows, strict=True)):
            row.height = Pt(self._height(cells))
            for column, (cell, lines) in enumerate(zip(row.cells, cells, strict=True)):
                text = self._grid.headings[column] if number == 0 else " ".join(lines)
                words = Words(
                    text, self._face.size, LIGHT.text if number else LIGHT.muted, not number
                )
                align = PP_ALIGN.LEFT if column in self._grid.worded else PP_ALIGN.RIGHT
                write(cell.text_frame, [[words]], align)
                cell.margin_left = cell.margin_right = Pt(CELL_PADDING)
                cell.margin_top = cell.margin_bottom = Pt(ROW_PADDING)
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE if number else MSO_ANCHOR.BOTTOM
                colour = (LIGHT.line if number else LIGHT.muted)[1:].upper()
                fill = f'<a:solidFill><a:srgbClr val="{colour}"/></a:solidFill>'
                cell._tc.tcPr.append(parse_xml(f'<a:lnB {nsdecls("a")} w="9525">{fill}</a:lnB>'))


def fitted_table(
    grid: TextGrid, height: float, right: float = RIGHT
) -> tuple[SlideTable, list[list[Row]]]:
    """In the largest type that needs the fewest slides, with the rows spread evenly over them."""
    tables = [SlideTable(grid, right - LEFT, size) for size in SIZES]
    table, pages = min(((each, each.pages(height)) for each in tables), key=lambda way: len(way[1]))
    evener = (table.pages(share * height) for share in (0.6, 0.7, 0.8, 0.9) if len(pages) > 1)
    return table, next((even for even in evener if len(even) == len(pages)), pages)
