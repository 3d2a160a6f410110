"""The value labels and missing codes of a column of SPSS, Stata or SAS."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from engine.data.cells import Floats, Mask, strings
from engine.data.column import HANDFUL, Untyped
from engine.data.field import Kind
from engine.data.frames import untyped_of
from engine.data.typing.missing_codes import labelled_codes
from engine.data.typing.scales import is_numbered_scale
from engine.data.words import tidy

Ranges = Sequence[dict[str, Any]]  # of missing codes, each from "lo" to "hi"

_ENDLESS = 1e300  # SPSS's LOWEST and HIGHEST lie beyond
_WIDEST_LISTED = 20  # of a range whose whole numbers are all remembered as codes
_MOST_UNLABELLED = 2 * HANDFUL  # values; with more, a column holds amounts


def has_numbers(series: Any) -> bool:
    return series.dtype.kind in "fiu"


def is_in_ranges(series: Any, ranges: Ranges) -> Mask:
    found = np.zeros(len(series), bool)
    for codes in ranges:
        found |= series.between(codes["lo"], codes["hi"]).to_numpy()
    return found


def is_labelled_as_missing(numbers: Floats, labels: dict[Any, str]) -> Mask:
    """Such as -9 for "Refused"."""
    return np.isin(numbers, labelled_codes(numbers, _by_code_text(labels)).sure)


def _code_text(code: Any) -> str:
    return tidy(code) if isinstance(code, str) else str(code).removesuffix(".0")


def _by_code_text(labels: dict[Any, str]) -> dict[str, str]:
    return {_code_text(code): tidy(label) for code, label in labels.items() if tidy(label)}


def missing_codes(ranges: Ranges, met: list[Any]) -> tuple[str, ...]:
    """Of a range, its ends, those that the file has or labels, and a few whole numbers."""
    codes: list[str | float] = []
    for low, high in ((each["lo"], each["hi"]) for each in ranges):
        if isinstance(low, str):
            codes.append(low)
            continue
        codes += [code for code in (low, high) if abs(code) < _ENDLESS]
        codes += [code for code in met if low <= code <= high]
        if high - low <= _WIDEST_LISTED:
            codes += range(math.ceil(low), math.floor(high) + 1)
    return tuple(dict.fromkeys(map(_code_text, codes)))


def labelled_column(name: str, series: Any, labels: dict[Any, str], level: str | None) -> Untyped:
    """Amounts stay amounts where only a few of their values have labels, as 99 has "or more"."""
    is_numeric = has_numbers(series)
    # Stata's .a to .z arrive as blanks, and their labels under letters.
    by_code = _by_code_text({c: v for c, v in labels.items() if isinstance(c, str) != is_numeric})
    if not _is_coded(series, by_code, level):
        source = replace(untyped_of(name, pa.array(series, from_pandas=True)), labels=by_code)
        return replace(source, declared=None) if source.declared is Kind.NUMBER else source
    return _categories(name, series, by_code, is_ordered=level == "ordinal")


def _categories(name: str, series: Any, labels: dict[str, str], *, is_ordered: bool) -> Untyped:
    """Codes that share a label stay apart, as "Other (8)" and "Other (9)"."""
    places, values = series.factorize(sort=True)
    codes = [*map(_code_text, values)]
    names = [labels.get(code, code) for code in codes]
    uses = Counter(names)
    names = [n if uses[n] == 1 else f"{n} ({code})" for n, code in zip(names, codes, strict=True)]
    labels = labels | {code: n for code, n in zip(codes, names, strict=True) if n != code}
    cells = strings([*names, ""]).take(places % (len(names) + 1))  # a blank's place is -1
    levels = tuple(names) if is_ordered or is_numbered_scale(names) else ()
    return Untyped(name, cells, declared=Kind.CATEGORY, levels=levels, labels=labels)


def _is_coded(series: Any, labels: dict[str, str], level: str | None) -> bool:
    """Whether its values are categories. Labels such as "Refused" for -9 don't make them so."""
    is_nominal = level == "nominal" and has_numbers(series)
    if not labels and not is_nominal:
        return False
    values = _values_without_codes(series, labels)
    labelled = sum(_code_text(value) in labels for value in values)
    if len(values) - labelled > _MOST_UNLABELLED:
        return False
    is_declared = level in ("nominal", "ordinal")
    return is_nominal or labelled > len(values) / 2 or (labelled > 0 and is_declared)


def _values_without_codes(series: Any, labels: dict[str, str]) -> Any:
    """The different values, without those whose labels mark them missing, unless all do."""
    values = series.dropna().unique()
    if not has_numbers(series):
        return values
    amounts = values[~is_labelled_as_missing(values.astype(float), labels)]
    return amounts if len(amounts) else values
