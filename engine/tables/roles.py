"""Which columns a tree should leave alone, and which one it should predict."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from engine.tables.cells import Floats
from engine.tables.column import Column
from engine.tables.field import Kind
from engine.tables.reading import Reading
from engine.tables.words import fold, name_words

BY_CHOICE = "You set it aside"
FREE_TEXT = "Identifiers or free text: most cells differ"
EMPTY = "Every cell is blank"
CONSTANT = "The same value in every row"
ROW_NUMBERS = "Row numbers"
IDENTIFIERS = "Identifiers: a different number in each row"
MARGIN = "Notes beside the table"

_ENOUGH_ROWS = 10
_IDENTIFIER_WORDS = {
    *("id", "no", "nr", "nbr", "number", "key", "code", "#", "idx", "uid", "ref", "row"),
    *("phone", "telephone", "telefon", "téléphone"),
}
_IDENTIFIER_ENDINGS = ("编号", "序号", "番号", "번호", "nummer", "nr", "nr.", "номер")
# Run together, as databases have them: CUSTNO, acctnum, orderid.
_NUMBERED = "acct?|account|cust|emp|inv|invoice|ticket|serial|policy|seq|ref|doc|txn|po|sr|sl|row"
_COUNTED_TOO = (
    "customer|client|order|user|member|employee|patient|student|item|part|product|case|claim"
    "|loan|record|receipt|transaction|contract|vendor|card|store|subject"
)
_IDENTIFIER_NAME = re.compile(
    rf"(?:{_NUMBERED})num|(?:{_NUMBERED}|{_COUNTED_TOO})(?:no|nbr|number|id|key|ref|code)"
    r"|unnamed0|indexlevel0|serial|sn|sno|sku|ssn|ean|upc|isbn|barcode"
)
# These may as well name an amount or a count, so the numbers must look like identifiers too.
_DOUBTFUL_NAME = re.compile(rf"{_NUMBERED}|index|(?:{_COUNTED_TOO})(?:num)?")
_TELLING_NAMES = {
    *("class", "target", "label", "churn", "churned", "survived", "outcome", "attrition"),
    *("exited", "diagnosis", "species", "klasse", "classe", "clase", "类别", "标签"),
}


def is_free_text(distinct: int, filled: int, rows: int) -> bool:
    return rows >= _ENOUGH_ROWS and filled >= _ENOUGH_ROWS - 2 and 3 * distinct > 2 * filled


def doubt_about(name: str, kind: Kind, values: Floats) -> str | None:
    """Why a column of numbers, dates or categories would tell a tree nothing."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(lowest):
        return EMPTY
    if lowest == highest and not np.isnan(values).any():  # a mark or a blank can be split on
        return CONSTANT
    return _identifier_doubt(name, values, lowest, highest) if kind is Kind.NUMBER else None


def _identifier_doubt(name: str, values: Floats, lowest: float, highest: float) -> str | None:
    if (values[:100] % 1 > 0).any():
        return None
    values = values[~np.isnan(values)]
    words = name_words(name) or [""]
    named = (
        (words[-1] in _IDENTIFIER_WORDS and words[-2:-1] != ["of"])  # lines of code
        or words[0] == "id"
        or _IDENTIFIER_NAME.fullmatch("".join(words))
        or fold(name).startswith("n°")
        or fold(name).endswith(_IDENTIFIER_ENDINGS)
    )
    if len(values) < (3 if named else _ENOUGH_ROWS) or lowest < 0:
        return None
    if not named and (words[-1] == "num" or _DOUBTFUL_NAME.fullmatch("".join(words))):
        is_long = lowest >= 100_000 and len(f"{lowest:.0f}") == len(f"{highest:.0f}")
        # Loans and claims come in six-digit amounts as well.
        is_long = is_long and not re.fullmatch(_COUNTED_TOO, "".join(words))
        named = is_long or _look_issued(values, lowest, highest)
    unbroken = highest - lowest == len(values) - 1
    if not (named or unbroken) or (values != np.floor(values)).any():
        return None
    distinct = len(pa.array(values).unique())
    if unbroken and distinct == len(values):
        in_order = bool((np.diff(values) == 1).all())
        # Ages or years may run without a gap too, but not for long.
        if named or (lowest <= 1 and in_order) or len(values) > 150:
            return ROW_NUMBERS
    enough = len(values) >= _ENOUGH_ROWS or "id" in words
    return IDENTIFIERS if named and enough and distinct >= 0.95 * len(values) else None


def _look_issued(values: Floats, lowest: float, highest: float) -> bool:
    """Whether numbers were handed out in turn: in order, or close together."""
    ascend = bool((np.diff(values) > 0).all())
    are_close = highest - lowest < max(2 * len(values), lowest / 10)
    return ascend or are_close


def reason_to_set_aside(column: Column, reading: Reading) -> str | None:
    name = column.name
    if column.field.kind is Kind.TEXT:
        return column.doubt or BY_CHOICE
    if name == reading.target:
        return None
    if name in reading.ignore:
        return BY_CHOICE
    if name in reading.use or reading.kind_of(name):
        return None
    # Notes leave most of the margin blank, and an index fills it.
    return ROW_NUMBERS if column.doubt == MARGIN and not column.missing else column.doubt


def can_be_target(column: Column) -> bool:
    return column.used and column.field.kind in (Kind.NUMBER, Kind.CATEGORY)


def guess_target(columns: Sequence[Column]) -> str | None:
    usable = [column.name for column in columns if can_be_target(column)]
    telling = [name for name in usable if fold(name).rstrip("?") in _TELLING_NAMES]
    return (telling or usable)[-1] if usable else None
