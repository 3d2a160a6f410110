"""Cells that are merged down several rows: where they are, without the library's second pass."""

import re
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from engine.tables.words import column_count

Span = tuple[int, int, int]  # a column, its first row and its last, each counted from 0

_CHUNK = 1_000_000
_XLSX_RANGE = re.compile(rb'mergeCell ref="([A-Z]{1,4})(\d{1,9}):[A-Z]{1,4}(\d{1,9})"')
_ODS_SPAN = re.compile(rb'number-rows-spanned="(?!1")')


def overlapping_chunks(xml: IO[bytes]) -> Iterator[bytes]:
    """No tag is missed for lying between two of them."""
    chunk = b""
    while more := xml.read(_CHUNK):
        yield (chunk := chunk[-200:] + more)


def spans_in_xlsx(sheet_xml: IO[bytes]) -> list[Span]:
    chunks = (chunk for chunk in overlapping_chunks(sheet_xml) if b"mergeCell" in chunk)
    found = dict.fromkeys(parts for chunk in chunks for parts in _XLSX_RANGE.findall(chunk))
    return [(column_count(left) - 1, int(top) - 1, int(bottom) - 1) for left, top, bottom in found]


def spans_in_ods(content_xml: IO[bytes], sheet: str) -> list[Span]:
    if not any(map(_ODS_SPAN.search, overlapping_chunks(content_xml))):
        return []
    spans: list[Span] = []
    is_inside, row, next_row, column = False, 0, 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_inside, row, next_row, column
        if tag == "table:table":
            is_inside = attributes.get("table:name") == sheet
        elif is_inside and tag == "table:table-row":
            row, column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif is_inside and tag in ("table:table-cell", "table:covered-table-cell"):
            if (height := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                spans.append((column, row, row + height - 1))
            column += int(attributes.get("table:number-columns-repeated", 1))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    content_xml.seek(0)
    parser.ParseFile(content_xml)
    return spans
