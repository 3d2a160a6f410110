"""Small pieces of English that every message shares."""

import math
from collections.abc import Sequence
from decimal import Decimal

NO_MONEY = 1e-9  # less is what rounding leaves of sums that cancel


def amount(number: float) -> str:
    """A count, which is fractional where blanks were shared among branches."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.1f}".removesuffix(".0")


def counted(number: float, noun: str, plural: str | None = None) -> str:
    figure = amount(number)
    return f"{figure} {noun if figure == '1' else plural or noun + 's'}"


def percent(share: float, decimals: int) -> str:
    """Never rounds to 0% or 100%, which would claim that there is no exception."""
    step = 10.0**-decimals
    if 1e-9 < share * 100 <= step / 2:
        return f"<{step:.{decimals}f}%"
    if 1e-9 < 100 - share * 100 <= step / 2:
        return f">{100 - step:.{decimals}f}%"
    return f"{share:.{decimals}%}"


def figure(number: float) -> str:
    """A computed quantity such as a mean or an error, to about four digits."""
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else in_digits(number, 4)


def in_digits(number: float, digits: int) -> str:
    """To so many significant digits, and without an exponent unless it would take ten zeros."""
    text = f"{number:,.{digits}g}"
    return f"{Decimal(text):,f}" if "e" in text and 1e-10 <= abs(number) < 1e15 else text


def rate_text(rate: float) -> str:
    """Two digits, so that rare events can be told apart."""
    return percent(rate, 0 if rate < 1e-11 or rate >= 0.0995 else 1 if rate >= 0.00995 else 2)


def money_text(
    amount: float, *, signed: bool = False, digits: int = 3, decimals: int | None = None
) -> str:
    """To so many `decimals`, or else to `digits` digits and at least whole units. Empty for NaN."""
    if math.isnan(amount):
        return ""
    size = abs(amount) if abs(amount) >= NO_MONEY else 0.0
    if decimals is None and size >= 10 ** (digits - 1):
        decimals = 0
    text = in_digits(size, digits) if decimals is None else f"{size:,.{decimals}f}"
    if size == 0 or (decimals is not None and round(size, decimals) == 0):
        return text
    return f"−{text}" if amount < 0 else f"+{text}" if signed else text


def score_text(score: float, extra_digits: int = 0) -> str:
    """Three decimals as textbooks have it; more where those would show next to nothing."""
    if abs(score) < 1e-12:
        return "0"
    needed = 3 if abs(score) >= 0.00095 else 1 - math.floor(math.log10(abs(score)))
    return f"{score:.{needed + extra_digits}f}".replace("-", "−")


def quoted(text: str) -> str:
    return f"“{text}”"


def sentence_case(text: str) -> str:
    """A name such as pH or n_visits stays as it is."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def listed(items: Sequence[str], conjunction: str = "and", most: int | None = None) -> str:
    if most is not None and len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
