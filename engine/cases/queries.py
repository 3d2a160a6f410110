"""What is said of a part that can't be taken as it stands, and what is offered in its place."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace

from rapidfuzz import fuzz, process

from engine.cases.formula_inputs import TypedText
from engine.cases.grammar.tokens import loose_key, words_in
from engine.cases.limits import AnyOf, Between, Limit
from engine.cases.parts import Mention, Part
from engine.cases.pieces import Span, unquoted
from engine.cases.vocabulary import Vocabulary, is_number, read_value, shown_value
from engine.data.field import Kind
from engine.data.typing.percentages import sign_wanted
from engine.data.typing.values import open_percentages
from engine.data.words import excerpt, fold
from engine.phrases import listed, quoted

MOST_CHOICES, MOST_GUESSES = 12, 3
RESEMBLES = 65  # percent, for a value to be asked about rather than taken for a new one
FACTORS = 1000, 0.001, 100, 0.01, 10, 0.1  # by which a number is most often off


def unseen(words: Vocabulary, span: Span, column: int, text: str, is_literal: bool = False) -> Part:
    """A named column's value that its rows never had. A near miss gets a question."""
    is_for_formulas = column in words.formula_inputs
    has_none = _has_no_value(words, column, text)
    value = TypedText(text, is_unseen=True)
    is_meant = is_literal or (is_for_formulas and is_number(text))
    if not is_meant and (near := _values_like(words, column, text)):
        choices = *near, words.written(column, value)
        return Part(span, column, problem=f"{has_none}.{_offer(near)}", choices=choices)
    effect = "only formulas read it" if is_for_formulas else "it counts as a blank"
    note = f"{has_none}, so {effect}."
    return Part(span, column, value, note, needs_name=True, is_unseen=True)


def misfit(words: Vocabulary, span: Span, column: int, text: str) -> Part:
    field = words.fields[column]
    if field.kind is not Kind.CATEGORY:
        hint = " Write it as 2024-01-31." if field.kind is Kind.DATE else ""
        problem = f"{quoted(field.title)} takes a {field.kind}, not {excerpt(text)}.{hint}"
        return unreadable(words, span, column, text) or Part(span, column, problem=problem)
    text = unquoted(text)
    if (part := unseen(words, span, column, text)).problem:
        return part
    choices = *_values(words, column), words.written(column, TypedText(text, is_unseen=True))
    return Part(span, column, problem=f"{_has_no_value(words, column, text)}.", choices=choices)


def unreadable(words: Vocabulary, span: Span, column: int, text: str) -> Part | None:
    """A number that could be read in two ways, or only with the other decimal mark."""
    field, text = words.fields[column], unquoted(text)
    if field.kind is not Kind.NUMBER:
        return None
    if meanings := open_percentages(field, text):
        choices = tuple(words.named(column, meaning) for meaning in meanings)
        return Part(span, column, problem=sign_wanted(field.title, text, meanings), choices=choices)
    if not re.fullmatch(r"-?\d+,\d+", text):
        return None
    value = read_value(field, text.replace(",", "."))
    return None if value is None else near_miss(words, span, text, [Part(span, column, value)])


def checked(words: Vocabulary, part: Part) -> Part:
    """The part, or a question if its number is far from all that the column holds."""
    column, limit = part.column, part.limit
    if column is None or part.problem or part.is_literal or not words.is_measured(column):
        return part
    field, extent = words.fields[column], words.extents[column]
    overlaps = isinstance(limit, Between) and limit.high >= extent.low and limit.low <= extent.high
    far = [number for number in part.numbers if words.extents.is_far(column, number)]
    if overlaps or not far:
        return part
    scaled = (_scaled(part, factor) for factor in FACTORS if extent.holds(far[0] * factor))
    likely = tuple(words.written(column, meant) for meant in scaled if meant is not None)[:1]
    others = () if limit else _elsewhere(words, column, far[0])
    as_typed = () if limit else (words.written(column, far[0]),)
    which = f", which runs from {extent.text(field)}" if extent.is_exact else ""
    problem = f"{field.format_cut(far[0])} is far outside {quoted(field.title)}{which}."
    choices = *likely, *others, *as_typed
    return Part(part.span, column, problem=problem + _offer(likely), choices=choices)


def _scaled(part: Part, factor: float) -> float | Limit | None:
    def times(number: float) -> float:
        return float(f"{number * factor:.12g}")

    if isinstance(limit := part.limit, Between):
        return replace(limit, low=times(limit.low), high=times(limit.high))
    if limit:
        return AnyOf(frozenset(map(times, limit.values)))
    return None if part.value is None else times(part.value)


def _elsewhere(words: Vocabulary, column: int, number: float) -> tuple[str, ...]:
    tested = (c for c in words.tested_first[:MOST_CHOICES] if c != column and words.is_measured(c))
    holding = [c for c in tested if words.extents[c].is_exact and words.extents[c].holds(number)]
    return (words.written(holding[0], number),) if len(holding) == 1 else ()


def other_unit(
    words: Vocabulary, span: Span, column: int, units: tuple[str, str], offer: float | Limit | None
) -> Part:
    """`units` are the one typed and the column's."""
    choices = () if offer is None else (words.written(column, offer),)
    problem = f"{quoted(words.fields[column].title)} is in {units[1]}, not in {excerpt(units[0])}."
    return Part(span, column, problem=problem + _offer(choices), choices=choices)


def without_value(words: Vocabulary, span: Span, columns: list[int]) -> Part:
    name, choices = words.fields[columns[0]].name, _values(words, columns[0])
    example = choices[0] if choices else f"{name}=…"
    problem = f"{quoted(name)} needs a value, as in {example}"
    return Part(span, columns[0] if len(columns) == 1 else None, problem=problem, choices=choices)


def not_in_use(words: Vocabulary, span: Span, name: str) -> Part:
    role = "what the tree predicts" if name == words.target.name else "not in use"
    return Part(span, note=f"{quoted(name)} is {role}, so it plays no part.")


def unmatched(words: Vocabulary, span: Span, text: str) -> Part:
    if name := words.name(text):
        return Part(span, problem=not_in_use(words, span, name).note, choices=("",))
    problem = f"{excerpt(text)} is no column's name or value{_among(words)}."
    return Part(span, problem=problem, choices=("",))


def near_miss(words: Vocabulary, span: Span, text: str, guesses: list[Part]) -> Part:
    choices = _written(words, guesses)[:MOST_GUESSES]
    problem = f"{excerpt(text)} is not quite clear.{_offer(choices)}"
    return Part(span, problem=problem, choices=(*choices, ""))


def ambiguous(words: Vocabulary, span: Span, text: str, parts: list[Part]) -> Part:
    if not (choices := _written(words, parts)):
        return Part(span, problem=f"No column is left that fits {excerpt(text)}.", choices=("",))
    columns = list(dict.fromkeys(part.column for part in parts if part.column is not None))
    if len(columns) > 1:
        names = listed([quoted(words.fields[column].title) for column in columns], "or", most=4)
        problem = f"Which column is {excerpt(text)} for: {names}? Name it, as in {choices[0]}"
        return Part(span, problem=problem, choices=choices)
    problem = f"What is meant by {excerpt(text)}?{_offer(choices[:MOST_GUESSES])}"
    values = frozenset(part.value for part in parts if part.value is not None)
    if len(values) == len(parts) > 1 and not any(map(math.isnan, values)):
        choices += (words.written(columns[0], AnyOf(values)),)
    return Part(span, problem=problem, choices=choices)


def two_readings(words: Vocabulary, line: str, span: Span, readings: list[list[Mention]]) -> Part:
    def spelt_out(mention: Mention) -> str:
        written = _written(words, [mention.settled]) if mention.settled else ()
        return written[0] if written else line[mention.span.start : mention.span.end]

    choices = tuple(dict.fromkeys(", ".join(map(spelt_out, each)) for each in readings))
    problem = f"{excerpt(line[span.start : span.end])} can be read in more than one way."
    return Part(span, problem=problem + _offer(choices), choices=choices)


def repeated(words: Vocabulary, earlier: Part, later: Part) -> Part:
    assert later.column is not None
    field, meanings = words.fields[later.column], (earlier.meant, later.meant)
    texts = [
        each.text(field) if isinstance(each, Limit) else shown_value(field, each)
        for each in meanings
        if each is not None
    ]
    both = " and as ".join(map(excerpt, texts))
    problem = f"{quoted(field.title)} is given twice, as {both}. For either, put “or” between them."
    return Part(later.span, problem=problem, choices=("",))


def _has_no_value(words: Vocabulary, column: int, text: str) -> str:
    return f"{quoted(words.fields[column].title)} has no value {excerpt(text)}{_among(words)}"


def _among(words: Vocabulary) -> str:
    """The table may well have a value that a filter kept from the tree."""
    return " in the rows that the tree was grown on" if words.is_filtered else ""


def _written(words: Vocabulary, parts: Iterable[Part]) -> tuple[str, ...]:
    texts: dict[str, None] = {}
    for part in parts:
        if part.column is not None and part.meant is not None:
            texts[words.written(part.column, part.meant)] = None
        elif part.problem:
            texts |= dict.fromkeys(filter(None, part.choices))
        if len(texts) >= MOST_CHOICES:
            break
    return tuple(texts)


def _values(words: Vocabulary, column: int) -> tuple[str, ...]:
    codes = words.fields[column].display_order()[:MOST_CHOICES]
    return tuple(words.written(column, code) for code in codes)


def _values_like(words: Vocabulary, column: int, text: str) -> tuple[str, ...]:
    """The most alike first: by their letters, or by a word that they share."""
    labels, typed = words.fields[column].categories, words_in(text[:200])
    found = process.extract(text[:200], labels, scorer=fuzz.WRatio, processor=fold, limit=20)
    key, keys = loose_key(typed), {token.key for token in typed}

    def likeness(label: str) -> float:
        own = words_in(label)
        shares_a_word = any(token.key in keys and len(token.key) > 2 for token in own)
        are_numbers = any(t.is_number for t in own) and any(t.is_number for t in typed)
        return max(fuzz.ratio(key, loose_key(own)), RESEMBLES * (shares_a_word or are_numbers))

    scored = sorted(((likeness(label), code) for label, _, code in found), key=lambda s: -s[0])
    codes = [code for alike, code in scored if alike >= RESEMBLES]
    return tuple(words.written(column, code) for code in codes[:MOST_GUESSES])


def _offer(choices: tuple[str, ...]) -> str:
    offers = [excerpt(choice, 60) for choice in choices if choice]
    return f" Did you mean {listed(offers, 'or')}?" if offers else ""
