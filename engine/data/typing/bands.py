"""Categories that name a range of numbers, such as "under 18", "18-24" and "65+"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from engine.data.word_lists import any_word_for

_DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360}
_IN_FULL = {
    "min": "minute", "hr": "hour", "wk": "week", "mo": "month", "mth": "month", "yr": "year",
}  # fmt: skip
_MULTIPLES = {"k": 1e3, "m": 1e6, "bn": 1e9}
_PERIOD = "|".join(_DAYS_IN)

_AMOUNT = re.compile(r"(\d+(?:[., ]\d{3})*)(?!\d)(?:[.,](\d+))?(k\b|m\b|bn\b)?")
_END = r"[-+]?(?:inf|\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
_INTERVAL = re.compile(rf"[(\[]({_END}), ?({_END})[)\]]")  # as R and pandas cut a number
_SHARED_THOUSANDS = re.compile(r"\d-\D?[\d.]+k\b")  # 10-20k
_NEGATIVE = re.compile(r"[(\[]?-\d")
_BELOW = re.compile(rf"^[<≤]|\b{any_word_for('below')}\b")
_ABOVE = re.compile(rf"[>≥+]|\b{any_word_for('above')}\b")
_BETWEEN = re.compile(r"\d\D*(?:[-–~<,]|\b(?:to|and|bis)\b)\D*\d")
_ONE_AMOUNT = re.compile(r"\d+ ?\w*")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_PER_PERIOD = re.compile(rf"(?:/|per |a )({_PERIOD})")
_SHORT_PERIOD = re.compile(rf"(?<=\d) ?({'|'.join(_IN_FULL)})s?\b")
_WORD_AFTER_NUMBER = re.compile(r"\d\+?( ?[^\W\d]+)")
_NO_UNIT = re.compile(
    rf"{'|'.join(_MULTIPLES)}|st|nd|rd|th| ?(?:to|and|or|bis|und|oder|plus|{_PERIOD})s?"
)
_KNOWN_UNIT = re.compile(rf"[$€£]|\d[km]\b|{_PERIOD}")


class _Side(IntEnum):
    """Of its number, on which a band lies: "under 5" comes before "5", and "5+" after."""

    BELOW = -1
    AT = 0
    ABOVE = 1


@dataclass(frozen=True)
class _Band:
    low: float
    high: float
    side: _Side
    is_sure: bool  # a bare number may be a code, and proves no order

    @property
    def place(self) -> tuple[float, float, _Side]:
        return self.low, self.high, self.side


def bands_in_order(labels: Sequence[str]) -> list[int]:
    """The places of those lower-case labels that are bands, lowest first; none if they overlap."""
    if len({*_PER_PERIOD.findall(" ".join(labels))}) > 1:
        return []  # once a month is less than once a week
    labels = [_SHORT_PERIOD.sub(lambda unit: f" {_IN_FULL[unit[1]]}", label) for label in labels]
    if _has_unlike_units([label for label in labels if not _INTERVAL.fullmatch(label)]):
        return []
    bands = {code: band for code, label in enumerate(labels) if (band := _band_of(label))}
    codes = sorted(bands, key=lambda code: bands[code].place)
    is_banded = any(band.is_sure for band in bands.values())
    return codes if is_banded and _lie_apart([bands[code] for code in codes]) else []


def band_holding(labels: Sequence[str], number: float) -> int | None:
    """The place of the one band, such as "30-39", that surely holds a number without a unit."""
    if re.search(_PERIOD, " ".join(labels)):
        return None
    holding = []
    for code in bands_in_order(labels):
        if not (band := _band_of(labels[code])):
            continue
        if band.side is not _Side.AT and number == band.low:
            return None  # the label may or may not take it in
        low = -math.inf if band.side is _Side.BELOW else band.low
        high = math.inf if band.side is _Side.ABOVE else band.high
        holding += [code] if low <= number <= high else []
    return holding[0] if len(holding) == 1 else None


def _lie_apart(bands: Sequence[_Band]) -> bool:
    ends = [end for band in bands for end in (band.low, band.high)]
    return all(lower <= upper for lower, upper in pairwise(ends))


def _has_unlike_units(labels: Sequence[str]) -> bool:
    """Such as MB beside GB, or cents beside $, which their numbers alone would put out of order."""
    words = (word for label in labels for word in _WORD_AFTER_NUMBER.findall(label))
    units = {word.strip().rstrip("se") for word in words if not _NO_UNIT.fullmatch(word)}
    return len(units) > 1 or bool(units and _KNOWN_UNIT.search(" ".join(labels)))


def _band_of(label: str) -> _Band | None:
    label = "0" if label in ("none", "never") else label
    if interval := _INTERVAL.fullmatch(label):
        return _Band(float(interval[1]), float(interval[2]), _Side.AT, is_sure=True)
    amounts, days = _amounts_in(label), _days_in(label)
    if len(amounts) == 2 and _BETWEEN.search(label):
        return _Band(amounts[0] * days[0], amounts[1] * days[-1], _Side.AT, is_sure=True)
    side = _side_of(label)
    is_open_ended = side is not _Side.AT
    if len(amounts) != 1 or not (is_open_ended or _ONE_AMOUNT.fullmatch(label)):
        return None
    is_sure = is_open_ended or days != [1] or bool(_ORDINAL.fullmatch(label))
    return _Band(amounts[0] * days[0], abs(amounts[0]) * days[-1], side, is_sure=is_sure)


def _days_in(label: str) -> list[float]:
    """The length of each period that it names; else 1."""
    return [_DAYS_IN[period] for period in re.findall(_PERIOD, label)] or [1]


def _amounts_in(label: str) -> list[float]:
    amounts = [
        float(f"{re.sub('[., ]', '', whole)}.{decimals or 0}") * _MULTIPLES.get(multiple, 1)
        for whole, decimals, multiple in _AMOUNT.findall(label)
    ]
    if _SHARED_THOUSANDS.search(label) and amounts[0] * _MULTIPLES["k"] < amounts[-1]:
        amounts[0] *= _MULTIPLES["k"]
    if _NEGATIVE.match(label) and amounts:
        amounts[0] = -amounts[0]
    return amounts


def _side_of(label: str) -> _Side:
    if _BELOW.search(label):
        return _Side.BELOW
    return _Side.ABOVE if _ABOVE.search(label) else _Side.AT
