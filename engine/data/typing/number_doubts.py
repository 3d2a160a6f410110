"""Numbers that may be something else: codes such as 0042, or grades such as 2-."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import Floats, Mask, matches, to_numpy
from engine.data.column import or_as
from engine.data.field import Kind
from engine.data.words import shortened
from engine.messages import say
from engine.notices import Notice

_GRADE = r"^(?:[1-9]|10)-?$"
_TOO_MANY_FOR_GRADES = 100  # different texts
_FIRST_INEXACT = 2.0**53  # from here up, a float skips whole numbers
_FEW_PADDED = 0.5  # texts with a leading zero for each without; with more, all are codes
_ENOUGH_FOR_A_SLIP = 10  # plain numbers, beside which a single padded one is a typing slip


def no_amounts(name: str, texts: pa.Array, values: Floats, readable: Mask) -> Notice | None:
    """Why the column is categories, although it can be read as numbers."""
    if _has_too_many_digits(texts, values) or _has_padded_codes(texts, values):
        return or_as(Kind.NUMBER, name, say("typing.read_as_codes", column=name))
    dashed = _with_trailing_minus(texts, readable) if len(texts) < _TOO_MANY_FOR_GRADES else ""
    if dashed and matches(texts.filter(readable), _GRADE).all():
        told = say("typing.read_as_grades", column=name, cell=dashed)
        return or_as(Kind.NUMBER, name, told, urgent=True)
    return None


def on_minus(name: str, texts: pa.Array, readable: Mask) -> list[Notice]:
    if not (dashed := _with_trailing_minus(texts, readable)):
        return []
    return [or_as(Kind.CATEGORY, name, say("typing.read_as_negative", column=name, cell=dashed))]


def _with_trailing_minus(texts: pa.Array, readable: Mask) -> str:
    """The first of them; else an empty text."""
    texts = texts.filter(to_numpy(pc.ends_with(texts, "-")) & readable)
    dashed = texts.filter(matches(texts, r"\d-$"))
    return shortened(dashed[0].as_py()) if len(dashed) else ""


def _has_too_many_digits(texts: pa.Array, values: Floats) -> bool:
    is_huge = values >= _FIRST_INEXACT
    return bool(is_huge.any() and matches(texts.filter(is_huge), r"^\d+$").any())


def _has_padded_codes(texts: pa.Array, values: Floats) -> bool:
    """Whether some have leading zeros that matter."""
    whole = values == np.floor(values)
    if not whole.any():
        return False
    padded = whole & to_numpy(pc.starts_with(texts, "0"))
    padded[padded] = matches(texts.filter(padded), r"^0\d+$")
    if not padded.any():
        return False
    others = values[~padded & ~np.isnan(values)]
    if padded.sum() >= _FEW_PADDED * len(others):
        return True
    # 095 carries on from 100 and 110, while codes start near nothing, or are long and all alike.
    is_short = not matches(texts.filter(padded), r"\d{5}").any()
    carries_on = is_short and values[padded].min() >= others.min() / 2
    is_alone = padded.sum() == 1 and len(others) >= _ENOUGH_FOR_A_SLIP
    is_slip = is_alone and (is_short or np.ptp(pc.utf8_length(texts.filter(whole))) > 0)
    return not (carries_on or is_slip)
