"""The words that a tree understands: its columns' names and values."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

from engine.cases.extents import Extents
from engine.cases.formula_inputs import TypedText, case_fields, inputs_behind, tree_fields
from engine.cases.grammar.lexicon import Lexicon
from engine.cases.grammar.small_words import is_small
from engine.cases.grammar.tokens import plain
from engine.cases.like_rows import LikeRows
from engine.cases.limits import AnyOf, Between, Limit
from engine.cases.pieces import ANY_SEPARATOR, in_quotes, protected, unquoted
from engine.data.field import Field, Kind
from engine.data.table import Table
from engine.data.typing.numbers import looks_like_number
from engine.data.typing.values import parse_value
from engine.data.typing.yes_no import NO, YES, may_say_yes_or_no, no_and_yes
from engine.data.word_lists import words_for
from engine.data.words import ALWAYS_BLANK, fold
from engine.model.tree import Tree

Meanings = dict[int, float]  # the columns that a word could be about, each with its value there

BLANK_WORD = "(blank)"
SPARE_CHARACTERS, CHARACTERS_PER_COLUMN = 40_000, 200  # a pasted row may hold a long comment
_DENIALS = words_for("negations", "denials") | {"non-"}
_NOTHING = frozenset(word for word in NO if len(word) > 1) | {"none"}
_SIMPLE = re.compile(r"[^\W\d_]+")
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.([0-9]{1,25}))?(?:e[-+][0-9]{2})?")
_CLOCK = re.compile(r"\d+(?::[0-5]\d){1,2}")
_GROUPED = re.compile(r"[^,]*,(?:\d{2,3},)*\d{3}(?!\d)[^,]*")


class Vocabulary:
    def __init__(self, tree: Tree, table: Table | None = None) -> None:
        self.fields, self.target = case_fields(tree), tree.target.field
        asked = dict.fromkeys(tree.column[tree.inner_ids].tolist())
        from_the_root = [each for column in asked for each in inputs_behind(tree, column)]
        self.tested = {*asked, *from_the_root}
        derived_tests = (column for column in asked if self.fields[column].formula)
        self.formula_inputs = {each for c in derived_tests for each in inputs_behind(tree, c)}
        self.tested_first = list(dict.fromkeys([*from_the_root, *range(len(self.fields))]))
        self.columns = {field.name: column for column, field in enumerate(self.fields)}
        self.is_filtered = bool(tree.grounds.where)
        # With the categories that the filter left out, which the tree's own fields lack.
        self.filter_inputs = {self.columns[f.name]: f for f in tree.grounds.filter_inputs}
        table_fields = [column.field for column in table.columns] if table else []
        self.row_names = (
            [column.name for column in table.columns]
            if table
            else [*(field.name for field in tree_fields(tree)), self.target.name]
        )
        derived = {field.name for field in (*table_fields, *self.fields) if field.formula}
        in_order = [field.name for field in tree_fields(tree)]
        forms = [in_order, self.row_names]  # the columns of a case typed in order
        own = [[name for name in names if name not in derived] for names in forms]
        self.row_forms = [*own, *forms] if derived else forms
        self._names: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys([*self.columns, self.target.name, *self.row_names]):
            self._names[fold(name)].append(name)
        titled = (field for field in (*self.fields, self.target) if field.shown_as)
        self.name_by_title = {field.title: field.name for field in titled}
        for title, name in self.name_by_title.items():
            self._names.setdefault(fold(title), [name])
        self._holders: dict[str, dict[int, None]] = defaultdict(dict)
        self._labels: dict[str, None] = {}
        for column in self.tested_first:
            field = self.filter_inputs.get(column, self.fields[column])
            for label in (*field.categories, *field.spellings, *_codes_and_labels(field)):
                self._holders[fold(label)][column] = None
                self._labels[label] = None
        self._held: dict[str, Meanings] = {}  # a thousand columns may share one word
        self._switches = {
            column: pair for column, field in enumerate(self.fields) if (pair := _no_and_yes(field))
        }
        self.has_numbers = any(field.kind is Kind.NUMBER for field in self.fields)
        self.has_dates = any(field.kind is Kind.DATE for field in self.fields)
        self.extents = Extents(tree, self.fields, table)
        self.like_rows = LikeRows(tree, self.fields, table) if table else None
        self.longest_name = max(map(len, self._names))
        self.longest_line = SPARE_CHARACTERS + CHARACTERS_PER_COLUMN * len(self.row_names)
        self.most_separators = _most_separators(self._names) + _most_separators(self._holders)

    @cached_property
    def names(self) -> Lexicon:
        names = dict.fromkeys(name for alike in self._names.values() for name in alike)
        return Lexicon([*names, *self.name_by_title], holds_names=True)

    @cached_property
    def labels(self) -> Lexicon:
        return Lexicon(self._labels)

    def prepare(self) -> None:
        """Does now what the first key would otherwise wait for."""
        _ = self.names, self.labels, [self.extents[column] for column in range(len(self.fields))]
        if self.like_rows:
            self.like_rows.prepare()

    def is_measured(self, column: int) -> bool:
        return self.fields[column].is_measured

    def is_switch(self, column: int) -> bool:
        return column in self._switches

    def switched(self, column: int, is_on: bool) -> list[float]:
        """What a column's name alone says, as in "windy", "no children" or "internet"."""
        field = self.fields[column]
        if column in self._switches:
            return [self._switches[column][is_on]]
        if field.kind is Kind.NUMBER:
            return [0.0] if not is_on and self.extents[column].low == 0 else []
        lacking = [fold(label) in _NOTHING for label in field.categories]
        codes = [float(code) for code, is_none in enumerate(lacking) if is_none != is_on]
        return codes if sum(lacking) == 1 else []

    def name(self, text: str) -> str | None:
        """The name of the column that is meant, which need not be one of the tree's."""
        text = unquoted(text)
        alike = self._names.get(fold(text), [])
        return text if text in alike else alike[0] if len(alike) == 1 else None

    def value(self, column: int, text: str) -> float | None:
        """NaN for a blank; None for an unseen category or an unreadable number."""
        value, word = read_value(self.fields[column], text), fold(unquoted(text))
        if value is None and (left_out := self._left_out(column, unquoted(text))) is not None:
            return left_out
        is_answer = (word in YES or word in NO) and may_say_yes_or_no(self.fields[column], word)
        if value is None and column in self._switches and is_answer:
            return self._switches[column][word in YES]
        return value

    def holders(self, text: str) -> Meanings:
        """The category columns that have this value."""
        text = unquoted(text)
        columns = self._holders.get(fold(text), {})
        if columns and text not in self._held:
            values = ((column, self._category(column, text)) for column in columns)
            self._held[text] = {column: value for column, value in values if value is not None}
        return self._held.get(text, {})

    def _category(self, column: int, text: str) -> float | None:
        value = parse_value(self.fields[column], text)
        return self._left_out(column, text) if value is None else value

    def _left_out(self, column: int, text: str) -> float | None:
        """A category that the filter knows and the tree doesn't."""
        field = self.filter_inputs.get(column)
        code = parse_value(field, text) if field and field.categories else None
        if field is None or code is None or math.isnan(code):
            return None
        return TypedText(field.categories[int(code)], is_unseen=True)

    def written(self, column: int, value: float | Limit) -> str:
        """A part that is read back as exactly this value, and without a question."""
        field = self.fields[column]
        if isinstance(value, Between):
            return f"{self.name_of(column)} {value.text_for_input(field)}"
        if isinstance(value, AnyOf):
            is_denied, values = value.listing(field)
            texts = (self._alternative(column, shown_value(field, each)) for each in values)
            return f"{self.name_of(column)}={'not ' * is_denied}{' or '.join(texts)}"
        if math.isnan(value) and not isinstance(value, TypedText):
            return self.named(column, "" if column in self.holders(BLANK_WORD) else BLANK_WORD)
        text = shown_value(field, value)
        is_new = math.isnan(value) and column not in self.holders(text)
        if is_new or self.extents.is_far(column, value):
            return f"{self.name_of(column)}={in_quotes(text)}"
        return self.named(column, text)

    def _alternative(self, column: int, text: str) -> str:
        is_simple = _SIMPLE.fullmatch(text) and not is_small(plain(text))
        return text if is_simple or self.is_measured(column) else in_quotes(text)

    def name_of(self, column: int) -> str:
        return protected(self.fields[column].title, is_name=True)

    def named(self, column: int, text: str) -> str:
        part = f"{self.name_of(column)}={protected(text)}"
        is_taken = self.holders(part) or self.name(part)
        return f"{in_quotes(self.fields[column].title)}={protected(text)}" if is_taken else part

    def shortest(self, column: int, value: float) -> str:
        """The bare category where that says enough."""
        bare = protected(shown_value(self.fields[column], value))
        says_enough = self.holders(bare) == {column: value} and not is_number(bare)
        could_join = self.most_separators > 0  # "a" beside "b" might read as the category "a, b"
        return bare if says_enough and not could_join else self.written(column, value)

    def line(self, case: Mapping[int, float | Limit]) -> str:
        return ", ".join(self.written(column, value) for column, value in case.items())


def read_value(field: Field, text: str) -> float | None:
    """As `parse_value`, with quotation marks and the word for a blank."""
    text = unquoted(text)
    if field.kind is Kind.TEXT:
        return math.nan if fold(text) in (*ALWAYS_BLANK, BLANK_WORD) else TypedText(text)
    bare = field.kind is Kind.NUMBER and _PLAIN_NUMBER.fullmatch(text)
    if bare and not field.percent_range and (field.decimal != "," or len(bare[1] or "") != 3):
        number = float(text) + 0.0  # the short way matters for a row of thousands of columns
        return math.nan if number in field.blank_values else number
    is_own_blank = text.lower() in map(str.lower, field.blank_spellings)
    has_own_words = field.unit or field.blank_values or field.labels or is_own_blank
    if field.kind is Kind.CATEGORY or has_own_words:
        value = parse_value(field, text)
    else:
        spelling = field.has_time, field.decimal, field.date_order
        value = _measure(text, field.kind, *spelling, field.magnitudes, field.percent_range)
    return math.nan if value is None and fold(text) in (BLANK_WORD, "blank") else value


@lru_cache(maxsize=256)
def _measure(
    text: str,
    kind: Kind,
    has_time: bool,
    decimal: str | None,
    date_order: str | None,
    magnitudes: tuple[int, int] | None,
    percent_range: tuple[float, float] | None,
) -> float | None:
    """Read once for all the columns of one format."""
    field = Field("", kind, has_time=has_time, decimal=decimal, date_order=date_order)
    return parse_value(replace(field, magnitudes=magnitudes, percent_range=percent_range), text)


def is_number(text: str) -> bool:
    return looks_like_number(fold(unquoted(text))) or bool(_CLOCK.fullmatch(text))


def is_unknown(text: str) -> bool:
    return text.strip() in ("?", "？")


def owns_its_commas(field: Field, text: str) -> bool:
    """Whether the commas in a number are in its column's own format, and so don't separate."""
    if field.kind is not Kind.NUMBER or "," not in text or unquoted(text) != text.strip():
        return True
    return ", " not in text and (field.decimal == "," or bool(_GROUPED.fullmatch(text)))


def shown_value(field: Field, value: float) -> str:
    if isinstance(value, TypedText):
        return value.text
    return BLANK_WORD if math.isnan(value) else field.format_for_input(value)


def readable_value(field: Field, value: float) -> str:
    """As `shown_value`, for text that is not read back."""
    is_plain = not (isinstance(value, TypedText) or math.isnan(value))
    return field.format_cut(value) if is_plain else shown_value(field, value)


def _codes_and_labels(field: Field) -> list[str]:
    """Not the numbers among them, which say too little without their column's name."""
    return [text for pair in field.labels.items() for text in pair if not is_number(text)]


def _no_and_yes(field: Field) -> tuple[float, float] | None:
    """Also where the categories are the column's name and its denial, as in "no wind"."""
    name = fold(field.name)
    return no_and_yes(field, NO | {no + name for no in _DENIALS}, YES | {name})


def _most_separators(words: Iterable[str]) -> int:
    return max((len(ANY_SEPARATOR.findall(word)) for word in words), default=0)
