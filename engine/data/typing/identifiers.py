"""Telling the columns that say who or which one a row is about, even where they repeat."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import Floats, sample_of, to_numpy
from engine.data.column import HANDFUL, is_whole
from engine.data.set_aside import Aside
from engine.data.typing.headings import Heading
from engine.data.word_lists import any_word_for

ENOUGH_ROWS = 10  # for the cells alone to tell
_ENOUGH_UNDER_A_HEADING = 3  # rows, where the heading names a number

# Counts of different values. The weaker a sign, the more values it takes.
_PAIR = 2  # may be the two sides of a flag, whatever the heading
_FEW_NAMES = 4  # may be the members of a team
_LIST_OF_ROLES = 20  # such as may stand under "user" or "contact"
_LONG_LIST = 50  # more than a list of branches, products or statuses usually has

_SAMPLED_TEXTS = _SAMPLED_LETTERS = 100
_WITH_COMMON_GIVEN_NAME = 0.3  # of people's full names, at least
_NEARLY_ALL_TEXTS = 0.85
_NEARLY_ALL = 0.95  # of the rows: an export may list a few twice

_SIX_DIGITS, _EIGHT_DIGITS, _TEN_DIGITS, _FIFTEEN_DIGITS = 1e5, 1e7, 1e9, 1e14
_SELDOM_ROUND = 0.8  # of issued numbers don't end in 00, as large amounts often do
_DENSE_SPAN_PER_VALUE = 2  # numbers that were given out in turn leave few gaps,
_DENSE_SPAN_PER_SIZE = 0.1  # or all begin alike
_SMALL_HEADCOUNT = 100

_LAST_FIRST_ROW = 2  # rows count from 0 or 1, or from 2 below a header
# Gaps for each row that is left, in a short and in a long table that counts from the top.
_FEW_ROWS_GONE, _MANY_ROWS_GONE = 0.1, 0.5
# Ages or years may run with hardly a gap too, but not for so long.
_LONGER_THAN_A_LIFE, _HARDLY_A_GAP = 150, 0.01

_PLAINLY_PERSONAL = "|".join((
    r"[^@\s]@[^@\s]+\.[^\W\d]{2,}",  # e-mail
    r"^\{?[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}\}?$",  # UUID or hash
    r"^[a-z]{2}\d\d(?: ?[a-z0-9]{4}) ?\d{4}(?: ?[a-z0-9]){3,22}$",  # IBAN
    r"^(?:\+[1-9]|\(\d+\))(?:[ ./()-]{0,2}\d){7,14}$|^\d{3}[ .-]\d{2,3}-\d{4}\b",  # phone, SSN
    r"^[\dx*•]{4}(?:[ -]?[\dx*•]{4}){2}[ -]\d{4}$|^[\d ]*[x*•]{4}[x*• -]*\d{4}$",  # card
))  # fmt: skip
_ISSUED_CODE = "|".join((
    r"^\d(?:[ ./-]?\d){8,}$",  # phone or account
    r"^\d{1,3}(?:\.\d{1,3}){3}$|^[0-9a-f]{2}(?::[0-9a-f]{0,4}){5,}$",  # a device's address
    r"^[a-z]{1,4}[_-]?\d{5,}[a-z]?$|^@\w+$",  # AB12345, or a handle
))  # fmt: skip
_NUMBERED_HOLDER = rf"^(?:{any_word_for('people', 'documents')}|id)[ _#-]?\d+$"  # cust-17
_FIVE_DIGITS_IN_GROUPS = r"\d\W?\d\d\W?\d\d"
_END_OF_A_BAND = "(?:000|999)$"  # 10000-19999
_MOMENT = re.compile(r"(?:1\d|20)\d{8}(?:\d{2,4})?")  # seconds since 1970, or 202401311200
_WORD = r"[^\W\d](?:[^\W\d]|['’.-])*"
_FULL_NAME = rf"^{_WORD},?(?: {_WORD}){{1,3}}$"
_GIVEN_NAME = any_word_for("titles", "given_names")
_WITH_GIVEN_NAME = rf"^{_GIVEN_NAME}\.? |, {_GIVEN_NAME}\b|(?-i:^[A-Z]\. [A-Z])"


def words_identify(name: str, texts: pa.Array) -> bool:
    """`texts` are the column's different texts, without its blanks."""
    heading, count, sample = Heading(name), len(texts), _Sample(texts)
    if count < _PAIR or heading.names_postcodes:
        return False
    return (
        sample.mostly(_PLAINLY_PERSONAL)
        or _are_names(heading, count, sample)
        or _are_holders(heading, count, sample)
        or _are_addresses(heading, count, sample)
        or _are_issued_codes(heading, count, sample)
        or _heading_identifies(heading, count)
    )


class _Sample:
    def __init__(self, texts: pa.Array) -> None:
        some = sample_of(texts, _SAMPLED_TEXTS).to_pylist()
        self._texts = [text[:_SAMPLED_LETTERS] for text in some]

    def mostly(self, pattern: str, share: float = 0.5) -> bool:
        search = re.compile(pattern, re.IGNORECASE).search
        return sum(bool(search(text)) for text in self._texts) > share * len(self._texts)


def _are_names(heading: Heading, count: int, sample: _Sample) -> bool:
    if count > _PAIR and heading.names_peoples_names:
        return True
    are_full_names = count > _FEW_NAMES and sample.mostly(_FULL_NAME)
    return are_full_names and sample.mostly(_WITH_GIVEN_NAME, share=_WITH_COMMON_GIVEN_NAME)


def _are_holders(heading: Heading, count: int, sample: _Sample) -> bool:
    """Many different words under a heading such as "customer" or "login"."""
    if count <= _LIST_OF_ROLES:
        return False
    if heading.joined == "subject":  # those of a trial are numbered, and those at school are not
        return sample.mostly(r"\d")
    return heading.names_a_holder or heading.joined in ("name", "login", "contact")


def _are_addresses(heading: Heading, count: int, sample: _Sample) -> bool:
    return count > HANDFUL and heading.names_addresses and sample.mostly(r"\d")


def _are_issued_codes(heading: Heading, count: int, sample: _Sample) -> bool:
    is_of_documents = count > _LONG_LIST and heading.is_word_for("documents", "dealings")
    if is_of_documents and sample.mostly(r"\d{3}"):
        return True
    # Where some lack a number, as emp_unknown does beside emp_1, they are steps of a scale.
    if count > HANDFUL and sample.mostly(_NUMBERED_HOLDER, share=_NEARLY_ALL_TEXTS):
        return True
    form = _FIVE_DIGITS_IN_GROUPS if heading.names_a_long_number else _ISSUED_CODE
    return count > HANDFUL and sample.mostly(form) and not sample.mostly(_END_OF_A_BAND)


def _heading_identifies(heading: Heading, count: int) -> bool:
    """Whatever the cells look like, if there are `count` different ones."""
    if heading.names_an_own_number:
        return count > (_PAIR if heading.names_a_persons_id else HANDFUL)
    return count > _LONG_LIST and "id" in (heading.words[0], heading.words[-1])


def numbers_identify(name: str, values: Floats, cells: pa.Array) -> Aside | None:
    """Whether the numbers count the rows, or identify something; None if they are amounts."""
    if not is_whole(values) or np.nanmin(values) < 0:
        return None
    column = _WholeNumbers(Heading(name), values[~np.isnan(values)], cells)
    if column.is_headcount or not column.is_worth_a_look:
        return None
    if column.numbers_the_rows:
        return Aside.ROW_NUMBERS
    return Aside.IDENTIFIERS if column.identifies else None


@dataclass(frozen=True)
class _WholeNumbers:
    heading: Heading
    values: Floats  # in the order of their rows; none is blank or negative
    cells: pa.Array

    @property
    def rows(self) -> int:
        return len(self.values)

    @cached_property
    def lowest(self) -> float:
        return float(self.values.min())

    @cached_property
    def highest(self) -> float:
        return float(self.values.max())

    @property
    def span(self) -> float:
        return self.highest - self.lowest

    @property
    def have_one_length(self) -> bool:
        return len(f"{self.lowest:.0f}") == len(f"{self.highest:.0f}")

    @cached_property
    def different(self) -> Floats:
        return to_numpy(pc.unique(pa.array(self.values)))

    @property
    def is_worth_a_look(self) -> bool:
        """Spares most columns from having their different values counted."""
        if self.heading.names_a_number:
            return self.rows >= _ENOUGH_UNDER_A_HEADING
        may_count_rows = self.rows - 1 <= self.span <= (1 + _MANY_ROWS_GONE) * self.rows
        is_long = self.lowest >= _EIGHT_DIGITS
        is_suspect = self.heading.may_name_a_number or may_count_rows or is_long
        return is_suspect and self.rows >= ENOUGH_ROWS

    @property
    def is_headcount(self) -> bool:
        if not self.heading.may_name_a_headcount:
            return False
        times = np.unique(self.values, return_counts=True)[1]
        if self.heading.joined.endswith("staff"):  # it means several, and firms come in all sizes
            counts_rows = times.max() == 1 and self._run_like_rows(are_named=True)
            return self.lowest < _SMALL_HEADCOUNT and not counts_rows
        # People who were numbered have their rows together, or have equally many each.
        stand_together = np.count_nonzero(np.diff(self.values)) + 1 == len(times)
        are_numbered = stand_together or times.min() == times.max()
        repeat = self.rows >= 2 * len(times)
        return self.highest < _SMALL_HEADCOUNT and repeat and not are_numbered

    @cached_property
    def are_named(self) -> bool:
        """The heading calls them something's numbers; or it may, and they look the part."""
        if self.heading.names_a_number:
            return True
        if not self.heading.may_name_a_number:
            return False
        may_be_money = self.heading.is_word_for("dealings")  # loans have six digits as well
        are_long = self.lowest >= _SIX_DIGITS and self.have_one_length and not may_be_money
        dense_span = max(
            _DENSE_SPAN_PER_VALUE * len(self.different), _DENSE_SPAN_PER_SIZE * self.lowest
        )
        return are_long or self.span < dense_span or bool((np.diff(self.values) > 0).all())

    @property
    def numbers_the_rows(self) -> bool:
        is_measure = not self.are_named and self.heading.has_word_for("measures", "amounts")
        all_differ = len(self.different) == self.rows
        return all_differ and not is_measure and self._run_like_rows(are_named=self.are_named)

    def _run_like_rows(self, *, are_named: bool) -> bool:
        """Whether numbers that all differ only count the rows, of which some may be gone."""
        gaps, steps = self.span + 1 - self.rows, np.diff(self.values)
        are_sorted = bool((steps > 0).all() or (steps < 0).all())
        from_the_top = are_sorted and self.lowest <= _LAST_FIRST_ROW
        may_be_gone = _MANY_ROWS_GONE if self.rows > _LONG_LIST else _FEW_ROWS_GONE
        return (
            (are_named and gaps == 0)
            or (from_the_top and gaps <= may_be_gone * self.rows)
            or (self.rows > _LONGER_THAN_A_LIFE and gaps <= _HARDLY_A_GAP * self.rows)
        )

    @property
    def identifies(self) -> bool:
        count = len(self.different)
        return (
            self._are_one_for_each_row
            or (count > HANDFUL and (self._are_issued or self._are_peoples))
            or _heading_identifies(self.heading, count)
            or (self.lowest >= _EIGHT_DIGITS and _Sample(self.cells).mostly(_PLAINLY_PERSONAL))
        )

    @property
    def _are_one_for_each_row(self) -> bool:
        has_enough_rows = self.rows >= ENOUGH_ROWS or "id" in self.heading.words
        nearly_all_differ = len(self.different) >= _NEARLY_ALL * self.rows
        return self.are_named and has_enough_rows and nearly_all_differ

    @property
    def _are_issued(self) -> bool:
        """Too long and too ragged for amounts, as the numbers of cards and accounts are."""
        are_moments = bool(_MOMENT.fullmatch(f"{self.highest:.0f}"))
        are_alike = self.lowest >= _TEN_DIGITS and self.have_one_length and not are_moments
        if self.heading.mentions_an_amount or not (are_alike or self.lowest >= _FIFTEEN_DIGITS):
            return False
        return bool((self.different % 100 > 0).mean() > _SELDOM_ROUND)

    @property
    def _are_peoples(self) -> bool:
        are_phones = self.heading.names_a_long_number and self.lowest >= _SIX_DIGITS
        return are_phones or (self.are_named and self.heading.names_a_holder)
