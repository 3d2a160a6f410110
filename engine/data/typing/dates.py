"""Dates as people write them, read in each order of day, month and year."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import Floats, Readings, in_slices, matches, strings, to_numpy
from engine.data.field import SECONDS_PER_DAY
from engine.data.reading_options import DATE_ORDERS
from engine.data.typing.headings import Heading
from engine.data.typing.numbers import LONGEST_VALUE
from engine.data.word_lists import steps_of
from engine.progress import Progress

LAST_SHORT_YEAR = 2049  # 49 is 2049, and 50 is 1950
LAST_SHORT_BIRTH = 2029
_CENTURY = 36_525 * SECONDS_PER_DAY
_MONTHS = {name: number for number, names in enumerate(steps_of("months"), 1) for name in names}
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<zone>\d\d):?(?P<part>\d\d)?)?)?"
)
_FORMS = [
    f"^{form}{_TIME}$"
    for form in (
        r"(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[日일.]?",
        r"(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?(?P<year>\d{4})",
        r"(?P<a>\d\d?)/ ?(?P<b>\d\d?)/(?P<year>\d\d)",
        r"(?P<a>\d\d)[-.](?P<b>\d\d)[-.](?P<year>\d\d)",
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?(?:de )?{_NAME},?[-/ ]?(?:de )?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_NAME}[-/ ](?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月",
        r"(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)",
    )
]
# These could as well be amounts, versions or codes.
MONTH_AND_TWO_DIGITS = rf"^{_NAME}-\d\d$"
TERSE_DATE = rf"^\d\d?\.\d\d?\.\d\d$|{MONTH_AND_TWO_DIGITS}"
NUMBERED_DAY = r"^(?:[1-5]\d{4}|(?:19|20)\d\d[01]\d[0-3]\d)$"
_ANY_DATE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", form) for form in (*_FORMS, TERSE_DATE)))
_EXCEL_DAY_OF_EPOCH = 25_569


def looks_like_date(text: str) -> bool:
    return len(text) <= LONGEST_VALUE and bool(_ANY_DATE.match(text.lower()))


def read_dates(texts: pa.Array, job: Progress) -> Readings:
    """Each trimmed text's moment under each date order. A time with a zone becomes UTC."""
    return in_slices(_read, texts, job)


def read_dates_or_numbers(texts: pa.Array, job: Progress) -> Readings:
    """For a column known to hold dates: also `TERSE_DATE`, `NUMBERED_DAY` and a bare year."""
    texts = pc.replace_substring_regex(texts, r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3")
    texts = pc.replace_substring_regex(texts, r"^([12]\d{3})$", r"\1-01-01")
    texts = pc.replace_substring_regex(texts, r"^(\d\d?)\.(\d\d?)\.(\d\d)$", r"\1/\2/\3")
    texts = pc.replace_substring_regex(texts, r"^(\pL+\.?-\d\d)$", r"1-\1")
    readings = read_dates(texts, job)
    serial = matches(texts, r"^[1-7]\d{4}(?:\.\d+)?$")
    days = to_numpy(pc.cast(texts.filter(serial), pa.float64())) - _EXCEL_DAY_OF_EPOCH
    for values in readings.values():
        values[serial] = np.round(days * SECONDS_PER_DAY)
    return readings


def last_short_year(name: str) -> int:
    return LAST_SHORT_BIRTH if Heading(name).mentions_birth else LAST_SHORT_YEAR


def in_their_century(name: str, texts: pa.Array, readings: Readings) -> Readings:
    """Someone born in "45" was born in 1945."""
    if (last := last_short_year(name)) == LAST_SHORT_YEAR:
        return readings
    end = np.datetime64(f"{last + 1}-01-01", "s").astype(float)
    is_short = ~matches(texts, r"\d{4}")
    return {
        order: np.where(is_short & (moments >= end), moments - _CENTURY, moments)
        for order, moments in readings.items()
    }


def _read(texts: pa.Array) -> Readings:
    texts = pc.utf8_lower(texts)
    if pc.string_is_ascii(texts).false_count:
        texts = pc.utf8_normalize(texts, "NFKC")
    readings = {order: np.full(len(texts), np.nan) for order in DATE_ORDERS}
    unread = np.flatnonzero(matches(texts, r"\d\d"))
    for form in _FORMS:
        if not len(unread):
            break
        fits = matches(texts.take(unread), form)
        if fits.any():
            found = pc.extract_regex(texts.take(unread[fits]), form)
            parts = dict(zip(found.type.names, found.flatten(), strict=True))
            for order, values in _moments(parts).items():
                readings[order][unread[fits]] = values
            unread = unread[~fits]
    return readings


def _moments(parts: dict[str, pa.Array]) -> Readings:
    time = _time_of_day(parts)
    year = _whole(parts["year"])
    short = to_numpy(pc.binary_length(parts["year"])) == 2
    if "a" not in parts:
        if "name" in parts:
            position = to_numpy(pc.index_in(parts["name"], strings(_MONTHS)))
            month = np.array(list(_MONTHS.values()))[position]
        else:
            month = _whole(parts["month"])
        day = _whole(parts["day"]) if "day" in parts else np.ones_like(month)
        return dict.fromkeys(DATE_ORDERS, _midnight(year, short, month, day) + time)
    a, b = _whole(parts["a"]), _whole(parts["b"])
    readings = {"dmy": _midnight(year, short, b, a), "mdy": _midnight(year, short, a, b)}
    could_lead = short & (to_numpy(pc.binary_length(parts["a"])) == 2)
    readings["ymd"] = np.where(could_lead, _midnight(a, short, b, year), np.nan)
    return {order: values + time for order, values in readings.items()}


def _whole(digits: pa.Array) -> np.ndarray:
    return to_numpy(pc.cast(pc.utf8_lpad(digits, 1, "0"), pa.int64()))


def _midnight(year: np.ndarray, short: np.ndarray, month: np.ndarray, day: np.ndarray) -> Floats:
    year = np.where(short, LAST_SHORT_YEAR - (LAST_SHORT_YEAR - year) % 100, year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (year >= 1) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(real, days.astype(np.int64) * float(SECONDS_PER_DAY), np.nan)


def _time_of_day(parts: dict[str, pa.Array]) -> Floats:
    hour, minute, second = (_whole(parts[key]) for key in ("hour", "minute", "second"))
    morning, evening = (to_numpy(pc.equal(parts["half"], half)) for half in ("am", "pm"))
    real = (hour < 24) & (minute < 60) & (second < 60)
    hour = np.where(morning | evening, hour % 12 + 12 * evening, hour)
    zone = _whole(parts["zone"]) * 3600 + _whole(parts["part"]) * 60
    zone = np.where(to_numpy(pc.equal(parts["side"], "-")), -zone, zone)
    return np.where(real, hour * 3600.0 + minute * 60 + second - zone, np.nan)
