"""The text of a statistics file, in an encoding that the library may not know.

It goes by the system's iconv, which knows fewer encodings than Python, and by other names.
"""

import codecs
from copy import copy
from functools import cache
from typing import Any

from engine.errors import UserError
from engine.reading.formats.source import TableFile, checked_encoding

BYTE_FOR_BYTE = "ISO-8859-1"
SAS_SIGNATURE = b"\0" * 12 + b"\xc2\xea\x81\x60"
_SAS_ENCODING_AT = 70
# By SAS's number, those that iconv may lack. Where Python has none either, plain letters are safe.
_SAS_ENCODINGS = {
    55: "cp720",
    69: "mac-roman",
    70: "mac-arabic",
    72: "mac-greek",
    75: "mac-turkish",
    76: "mac-cyrillic",
    128: "gb2312",
    137: "cp932",
    163: "mac-iceland",
    245: "mac-croatian",
    247: "mac-romanian",
    **dict.fromkeys((71, 73), "ascii"),  # the Macintosh's Hebrew and Thai
}
_BY_COLUMN = (
    "variable_value_labels",
    "missing_ranges",
    "original_variable_types",
    "variable_measure",
)


def stated_encoding(file: TableFile) -> str | None:
    if not file.start.startswith(SAS_SIGNATURE) or len(file.start) <= _SAS_ENCODING_AT:
        return None
    return _SAS_ENCODINGS.get(file.start[_SAS_ENCODING_AT])


def decoded(frame: Any, about: Any, encoding: str, file: TableFile) -> tuple[Any, Any]:
    """The cells and what the file says about them, which were read byte for byte."""
    decoder = codecs.getincrementaldecoder(checked_encoding(encoding))

    @cache
    def text(raw: str) -> str:
        # Incremental, as a column's width may cut its last letter in two.
        return decoder().decode(raw.encode(BYTE_FOR_BYTE))

    def within(value: Any) -> Any:
        if isinstance(value, dict):
            return {within(key): within(each) for key, each in value.items()}
        if isinstance(value, list):
            return [*map(within, value)]
        return text(value) if isinstance(value, str) else value

    try:
        frame, about = frame.rename(columns=text), copy(about)
        for name in frame.select_dtypes(exclude="number"):
            frame[name] = frame[name].map(text, na_action="ignore")
        for part in _BY_COLUMN:
            setattr(about, part, within(getattr(about, part)))
    except UnicodeError:
        raise UserError(
            f"{file.name} has letters that are not in the encoding {encoding}. Choose another.",
            flag="--encoding",
        ) from None
    return frame, about
