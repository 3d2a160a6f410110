"""What a claim would mean for one column."""

import math
from functools import reduce

from engine.cases import queries
from engine.cases.grammar.amounts import contradicting_unit, converted, has_unit, value_of
from engine.cases.grammar.claims import Amount, Claim, Label
from engine.cases.grammar.lexicon import Fit
from engine.cases.limits import AnyOf, Between, Limit
from engine.cases.parts import Part
from engine.cases.pieces import Span
from engine.cases.vocabulary import Vocabulary
from engine.data.field import Kind
from engine.phrases import quoted

Fitting = tuple[Fit, list[Part]]  # several parts if the words could be any of several values
NO_FIT: Fitting = (Fit.EXACT, [])


def meaning(words: Vocabulary, span: Span, column: int, claim: Claim) -> Fitting:
    if claim.labels:
        return _of_labels(words, span, column, claim)
    if claim.numbers:
        part = _of_numbers(words, span, column, claim)
        return (Fit.LOOSE, [part]) if part else NO_FIT
    found = words.switched(column, is_on=not claim.is_denied)
    return NO_FIT if not found else (Fit.EXACT, [_setting(span, column, _any_of(found))])


def values_of(words: Vocabulary, column: int, label: Label) -> tuple[Fit, list[float]]:
    """Those that fit best."""
    if (value := words.value(column, label.text)) is not None and not words.is_measured(column):
        return Fit.EXACT, [value]
    if not label.fits and value is not None:
        return Fit.EXACT, [value]
    held = ((fit, words.holders(text).get(column)) for text, fit in label.fits.items())
    fitting = [(fit, value) for fit, value in held if value is not None]
    best = min((fit for fit, _ in fitting), default=Fit.NEAR)
    return best, list(dict.fromkeys(value for fit, value in fitting if fit == best))


def _of_labels(words: Vocabulary, span: Span, column: int, claim: Claim) -> Fitting:
    if words.fields[column].kind is Kind.TEXT:
        return NO_FIT
    found = [values_of(words, column, label) for label in claim.labels]
    if not all(values for _, values in found):
        return NO_FIT
    fit, values = max(fit for fit, _ in found), [value for _, each in found for value in each]
    if len(found) == 1:
        groups = [[value] for value in values]
    else:
        groups, fit = [values], fit if len(values) == len(found) else Fit.NEAR
    meant = [_denied(words, column, g) if claim.is_denied else _any_of(g) for g in groups]
    return fit, [_setting(span, column, each) for each in meant if each is not None]


def _any_of(values: list[float]) -> float | Limit | None:
    if len(set(values)) == 1:
        return values[0]
    return AnyOf(frozenset(values)) if values and not any(map(math.isnan, values)) else None


def _denied(words: Vocabulary, column: int, values: list[float]) -> float | Limit | None:
    field = words.fields[column]
    others = field.two_values or tuple(map(float, range(len(field.categories))))
    if any(math.isnan(value) for value in values):
        return None
    return _any_of([value for value in others if value not in values])


def _setting(span: Span, column: int, meant: float | Limit | None, note: str = "") -> Part:
    if isinstance(meant, Limit):
        return Part(span, column, limit=meant, note=note)
    return Part(span, column, meant, note=note)


def _of_numbers(words: Vocabulary, span: Span, column: int, claim: Claim) -> Part | None:
    field, values = words.fields[column], []
    if claim.bounds and not words.is_measured(column):
        return None
    for amount in claim.numbers:
        if (value := value_of(words, column, amount)) is None:
            is_alone = len(claim.numbers) == 1 and not (claim.bounds or claim.is_denied)
            return queries.unreadable(words, span, column, amount.digits) if is_alone else None
        values.append(value)
    if (meant := _meant(words, column, claim, values)) is None:
        return None
    for amount in claim.numbers:
        if amount.unit and (own := contradicting_unit(field, amount.unit)):
            in_own = [converted(value, amount.unit, own) for value in values]
            known = [v for v in in_own if v is not None and not words.extents.is_far(column, v)]
            offer = _meant(words, column, claim, known) if len(known) == len(values) else None
            return queries.other_unit(words, span, column, (amount.unit_text, own.symbol), offer)
    return _setting(span, column, meant, _about_unit(words, column, claim.numbers[-1]))


def _meant(
    words: Vocabulary, column: int, claim: Claim, values: list[float]
) -> float | Limit | None:
    if not claim.bounds:
        return _denied(words, column, values) if claim.is_denied else _any_of(values)
    if any(map(math.isnan, values)):
        return None
    sides = (
        Between(high=value, includes_high=bound.is_included)
        if bound.is_upper
        else Between(low=value, includes_low=bound.is_included)
        for bound, value in zip(claim.bounds, values, strict=True)
    )
    if (between := reduce(Between.within, sides)).is_empty:
        return None
    return between.opposite() if claim.is_denied else between


def _about_unit(words: Vocabulary, column: int, amount: Amount) -> str:
    field = words.fields[column]
    if not amount.unit or (has_unit(field, amount.unit) and amount.unit.measure != "money"):
        return ""
    if field.currency or amount.unit.measure == "share":
        return ""
    return f"{quoted(amount.unit_text)} is not used: {quoted(field.title)} names no such unit."
