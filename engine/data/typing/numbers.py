"""Numbers as people write them, read both with a decimal point and with a decimal comma."""

import contextlib
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import Floats, Mask, Readings, in_slices, matches, sample_of, to_numpy
from engine.progress import Progress

TELLING_SAMPLE = 200  # texts, which show how a whole column is written
LONGEST_VALUE = 59  # characters; a longer text is not tried as a number or a date
_FIRST_GLANCE = 15  # texts, of which one would have a unit that most have
_MOST_HAVE_IT = 0.8  # of the texts, for a unit to be the column's

_SYMBOLS = "$€£¥₹₩₽₺₪₫฿₴₦₱¢￥￡"
_CODES = (
    "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|KRW|RUB"
    "|SGD|HKD|TRY|AED|kr|zł|Kč|元|円|원"
)
_CURRENCY = rf"(?:(?:US|CA|AU|NZ|HK|[RACS])\$|[{_SYMBOLS}]|{_CODES}|Fr\.)"
_SAME_CURRENCY = {
    "USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "￡": "£", "INR": "₹", "CHF": "Fr",
    "PLN": "zł", "CZK": "Kč", "BRL": "R$", "KRW": "₩", "원": "₩", "RMB": "CNY", "元": "CNY",
    "円": "JPY", "￥": "¥",
}  # fmt: skip
_SHARED_SIGNS = {
    "$": r".+\$|CAD|AUD|NZD|SGD|HKD|MXN",
    "kr": "SEK|NOK|DKK",
    "¥": "JPY|CNY",
}
_UNIT_LETTERS = _SYMBOLS + _CODES.replace("|", "") + "%"
_SIGNS = "+-() "


def _pattern(decimal: str, group: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{group}]\d{{3}})+|(?:[ '’]\d{{3}})+)|0[{group}]000"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    digits = rf"(?:(?:\d+|{grouped}{lakhs})(?:[{decimal}](?:\d*|--?))?|[{decimal}]\d+)"
    amount = rf"(?:{_CURRENCY} *{digits}|{digits}(?: *(?:%|{_CURRENCY}))?)"
    forms = (
        rf"(?:[-+] ?)?{amount}",
        rf"[-+]?{digits}[eE][-+]?\d+",
        rf"{amount}-",
        rf"\( *{amount} *\)",
        rf"{_CURRENCY} *(?:[-+]{digits}|\({digits}\))",
        rf"\({digits}\) *(?:%|{_CURRENCY})",
        rf"{_CURRENCY} *-|- *{_CURRENCY}",  # zero, in Excel's accounting format
    )
    return f"^(?:{'|'.join(forms)})$"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_MAY_BE_GROUPED = r"^[-+]?\d{1,3}[.,]\d{3}(?:$|[eE])"
_NO_NUMBER = r"^(?:[^0-9０-９−–-]*|-+)$"
_PLAIN = {mark: rf"^[-+]?\d+(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?$" for mark in ".,"}
_ANY_NUMBER = re.compile("|".join(_PATTERNS.values()))
_WITH_UNIT = re.compile(
    r"[-−]?\d[\d.,]*(\s[^\W\d_][^\d\s\\]{0,11}|\s?°[CF]?|[kmµ]?g|[kcm]m|ml|lbs?|ft|min|ms|kWh|m²)"
)
_ODD_SIGNS = str.maketrans("−–\xa0\u2009\u202f", "--   ")


def looks_like_number(text: str) -> bool:
    return len(text) <= LONGEST_VALUE and bool(_ANY_NUMBER.match(text.translate(_ODD_SIGNS)))


def read_numbers(texts: pa.Array, exact: Mask | None, job: Progress) -> Readings:
    """Each trimmed text's value under each decimal mark. `exact` ones need no mark."""
    if exact is not None and exact.any():
        if exact.all():
            return dict.fromkeys(_PATTERNS, _cast(texts, "."))
        stored = _cast(texts.filter(exact), ".")
        readings = {}
        for mark, values in read_numbers(texts.filter(~exact), None, job).items():
            readings[mark] = np.empty(len(texts))
            readings[mark][exact], readings[mark][~exact] = stored, values
        return readings
    return _read_plain(texts, job) or in_slices(_read_any, texts, job)


def shared_unit(texts: pa.Array) -> str:
    """The unit, such as kg, that follows most of these numbers; else an empty text."""
    if not any(map(_WITH_UNIT.fullmatch, sample_of(texts, _FIRST_GLANCE).to_pylist())):
        return ""
    sample = sample_of(texts, TELLING_SAMPLE).to_pylist()
    units = Counter(found[1] for text in sample if (found := _WITH_UNIT.fullmatch(text)))
    if len(units) != 1 or units.total() < _MOST_HAVE_IT * len(sample):
        return ""
    unit = next(iter(units))
    return "" if looks_like_number("1" + unit) else unit.strip()


def without_unit(texts: pa.Array, unit: str) -> pa.Array:
    pattern = rf"(?i)(\d)[ \x{{a0}}]?\Q{unit}\E$"
    return pc.replace_substring_regex(texts, pattern, r"\1") if unit else texts


def signs_of(texts: pa.Array) -> set[str]:
    """The percent and currency signs of these numbers, and an empty text if some have none."""
    signs = pc.utf8_trim(_usual_signs(texts), _SIGNS + "0123456789.,'’").unique().to_pylist()
    return {"" if sign in ("e", "E") else _SAME_CURRENCY.get(sign, sign) for sign in signs}


def may_be_alike(one: str, other: str) -> bool:
    """Of two currency signs: kr may be SEK, but SEK is not NOK."""
    pairs = (one, other), (other, one)
    return any(re.fullmatch(_SHARED_SIGNS.get(a, "") + f"|{re.escape(a)}", b) for a, b in pairs)


def is_money(texts: pa.Array) -> bool:
    return bool(matches(sample_of(texts, TELLING_SAMPLE), _CURRENCY).any())


def _read_plain(texts: pa.Array, job: Progress) -> Readings | None:
    """The short way, for bare numbers among words. The full patterns are slow, even to compile."""
    sample = sample_of(texts, TELLING_SAMPLE)
    mark = "," if pc.match_substring(sample, ",").true_count else "."
    is_plain = matches(sample, _PLAIN[mark])
    marked = sample.filter(is_plain & to_numpy(pc.match_substring(sample, mark)))
    if not matches(sample.filter(~is_plain), _NO_NUMBER).all():
        return None
    if matches(marked, _MAY_BE_GROUPED).all() and pc.match_substring(texts, mark).true_count:
        return None
    marks = mark if len(marked) else ".,"  # whole numbers show none
    job.check()
    if is_plain.all() and (mark == "." or not pc.match_substring(texts, ".").true_count):
        with contextlib.suppress(pa.ArrowInvalid):
            return dict.fromkeys(marks, _cast(texts, mark))
    is_plain = matches(texts, _PLAIN[mark])
    if not matches(texts.filter(~is_plain), _NO_NUMBER).all():
        return None
    values = np.full(len(texts), np.nan)
    values[is_plain] = _cast(texts.filter(is_plain), mark)
    return dict.fromkeys(marks, values)


def _cast(texts: pa.Array, decimal: str) -> Floats:
    if decimal == ",":
        texts = pc.replace_substring(texts, ",", ".")
    return _finite(to_numpy(pc.cast(texts, pa.float64())))


def _finite(values: Floats) -> Floats:
    values = values + 0.0  # which turns -0 into 0
    values[np.isinf(values)] = np.nan
    return values


def _usual_signs(texts: pa.Array) -> pa.Array:
    if pc.string_is_ascii(texts).false_count == 0:
        return texts
    for odd, usual in _ODD_SIGNS.items():
        texts = pc.replace_substring(texts, chr(odd), chr(usual))
    wide = pc.match_substring_regex(texts, "[０-９％]")
    return pc.replace_with_mask(texts, wide, pc.utf8_normalize(texts.filter(wide), "NFKC"))


def _read_any(texts: pa.Array) -> Readings:
    texts = _usual_signs(texts)
    readings = {}
    for decimal, pattern in _PATTERNS.items():
        fits = matches(texts, pattern)
        readings[decimal] = np.full(len(texts), np.nan)
        if fits.any():
            readings[decimal][fits] = _convert(texts.filter(fits), decimal)
    return readings


def _convert(texts: pa.Array, decimal: str) -> Floats:
    digits = pc.utf8_trim(pc.replace_substring(texts, "Fr.", ""), _SIGNS + _UNIT_LETTERS)
    digits = pc.utf8_lpad(digits, 1, "0")
    marks = "." if decimal == "," else ","
    if matches(digits, "[ '’]").any():
        marks += " '’"
    for mark in marks:
        digits = pc.replace_substring(digits, mark, "")
    percent = pc.match_substring(texts, "%")
    if percent.true_count:
        # Not a division: 7% must be the very value that 0.07 is.
        digits = pc.if_else(percent, pc.binary_join_element_wise(digits, "e-2", ""), digits)
    values = _cast(digits, decimal)
    is_negative = matches(texts, r"^[^0-9]*[-(]|[^.,-]-$")  # 12.- is twelve, with no cents
    return _finite(np.where(is_negative, -values, values))
