"""Deciding what a column holds: numbers, dates, categories or text."""

from dataclasses import dataclass, replace

import numpy as np

from engine.data import roles
from engine.data.cells import Distinct, Indices, is_among, matches, sample_of
from engine.data.column import Column, Untyped, or_as
from engine.data.field import MEASURED, Field, Kind
from engine.data.reading_options import Reading
from engine.data.set_aside import Aside
from engine.data.typing.blanking import Blanking, on_unseen_blanks
from engine.data.typing.conventions import Conventions
from engine.data.typing.date_doubts import holds_terse_dates
from engine.data.typing.dates import NUMBERED_DAY
from engine.data.typing.durations import duration_unit
from engine.data.typing.headings import Heading
from engine.data.typing.identifiers import words_identify
from engine.data.typing.kind_trial import KindTrial, text_column
from engine.data.typing.measuring import read_as
from engine.data.typing.merging import to_categories
from engine.data.typing.numbers import TELLING_SAMPLE, looks_like_number, shared_unit
from engine.data.typing.orders import in_order
from engine.data.typing.yes_no import yes_no_synonyms
from engine.data.words import ALWAYS_BLANK
from engine.messages import say
from engine.notices import Notice
from engine.progress import Progress

_SLOW_TO_READ = 1_000  # different texts; beyond that, a short cut is worth taking
_NEARLY_ALL = 0.9  # of the filled cells

_AS_WORDS = "typing.read_as_words"  # which is no news of a scale


@dataclass(frozen=True)
class ColumnTyper:
    """Types the columns of one table."""

    reading: Reading
    conventions: Conventions
    lines: Indices | None  # each row's place in its file, for notices
    job: Progress

    def column(self, source: Untyped, kind: Kind | None = None) -> Column:
        """The column as the user's kind, else as `kind`, else as its file or its cells suggest."""
        distinct = Distinct.of(source.cells, source.exact)
        declared = None if source.declared is Kind.TEXT else source.declared
        found = self._typed(source, distinct, self.reading.kind_of(source.name) or kind or declared)
        found = replace(
            found,
            field=replace(found.field, labels=source.labels),
            declared_missing=source.declared_missing,
            cells=source.cells,
            exact=source.exact,
            declared=source.declared,
            levels=source.levels,
            said_blank=self.reading.blank.get(source.name, ()),
            conventions=self.conventions,
        )
        notices = (*found.notices, *on_unseen_blanks(found, distinct))
        return replace(found, notices=notices, doubt=found.doubt or roles.doubt_about(found))

    def _typed(self, source: Untyped, distinct: Distinct, kind: Kind | None) -> Column:
        """With no `kind`, the heading decides; then the cells, as numbers, dates or words."""
        name = source.name
        hints: list[Notice] = []
        if kind is None and not source.declared and holds_terse_dates(name, distinct):
            kind = Kind.DATE
            if matches(distinct.texts, NUMBERED_DAY).any():
                told = say("typing.read_as_numbered_days", column=name)
                hints.append(or_as(Kind.NUMBER, name, told))
        elif kind is None and Heading(name).names_postcodes:
            hint = or_as(Kind.NUMBER, name, say("typing.read_as_postcodes", column=name))
            return self._words(source, distinct, None, [hint])
        measured = self._measured(source, distinct, kind, hints)
        return measured or self._words(source, distinct, kind, hints)

    def _measured(
        self, source: Untyped, distinct: Distinct, kind: Kind | None, hints: list[Notice]
    ) -> Column | None:
        """As numbers or dates, if it is either."""
        if kind is None and yes_no_synonyms(distinct.texts):
            return None
        for attempt in MEASURED:
            self.job.check()
            if kind is attempt or (kind is None and self._may_be(attempt, source, distinct)):
                trial = KindTrial(
                    source=source,
                    distinct=distinct,
                    kind=attempt,
                    known=kind is attempt,
                    reading=self.reading,
                    conventions=self.conventions,
                    job=self.job,
                )
                if found := trial.column(hints, self.lines):
                    return found
        return None

    def _may_be(self, kind: Kind, source: Untyped, distinct: Distinct) -> bool:
        """Spares a column of words from being tried in full, as most cells would have to fit."""
        if source.declared is Kind.TEXT:
            return False
        are_many = len(distinct.texts) > _SLOW_TO_READ
        if are_many and kind is Kind.NUMBER and looks_like_number(distinct.texts[0].as_py()):
            return True
        sample = sample_of(distinct.texts, TELLING_SAMPLE)
        if not matches(sample, "[0-9０-９]").any():
            return False
        if are_many:
            tried = Field("", kind, unit=duration_unit(sample) or shared_unit(sample))
            readings = read_as(tried, Distinct.of(sample), self.job, known=False)
            return not np.isnan([*readings.values()]).all()
        # Excel's accounting format writes zero as a dash.
        may_fit = matches(distinct.texts, "[0-9０-９−–-]")
        misfits = distinct.rows_with(~may_fit & ~distinct.blanks_among(~may_fit))
        return distinct.rows_with(may_fit) > misfits or source.name in self.reading.blank

    def _words(
        self, source: Untyped, distinct: Distinct, kind: Kind | None, hints: list[Notice]
    ) -> Column:
        """As categories, or else as text."""
        if distinct.codes is None:
            distinct = Distinct.of(source.cells, always=True)
        name, said = source.name, self.reading.blank.get(source.name, ())
        blank = is_among(distinct.texts, ALWAYS_BLANK.union(map(str.lower, said)))
        texts, filled = distinct.texts.filter(~blank), distinct.rows_with(~blank)
        doubt = Aside.IDENTIFIERS if words_identify(name, texts) else None
        if kind is Kind.TEXT:
            return text_column(name, distinct, blank, doubt or Aside.BY_CHOICE, [])
        if kind or name in self.reading.use:
            return self._categories(source, distinct, doubt, hints)
        is_set_aside = doubt is not None and name != self.reading.target
        if not (is_set_aside or _are_too_many_to_merge(len(texts), filled)):
            column = self._categories(source, distinct, doubt, hints)
            if not roles.is_free_text(len(column.field.categories), filled, len(source.cells)):
                return column
        if doubt:
            return text_column(name, distinct, blank, doubt, [])
        return text_column(name, distinct, blank, Aside.FREE_TEXT, hints)

    def _categories(
        self, source: Untyped, distinct: Distinct, doubt: Aside | None, hints: list[Notice]
    ) -> Column:
        blanking = Blanking(source, distinct, self.reading, self.job)
        off_scale, on_codes = blanking.off_the_scale()
        blanks = (*blanking.declared, *off_scale)
        known = Field(source.name, Kind.CATEGORY, blank_spellings=blanks, labels=source.labels)
        shared = () if source.name in self.reading.keep_codes else self.conventions.blanks
        field, values, on_spellings = to_categories(
            known, distinct, shared, self.job, keep_case=self.reading.keep_case
        )
        field, on_order = in_order(field, self.reading, source.levels)
        hints = [hint for hint in hints if not field.ordered or hint.message.key != _AS_WORDS]
        notices = (*hints, *on_codes, *on_spellings, *on_order)
        return Column(field, values, doubt=doubt, notices=notices)


def _are_too_many_to_merge(texts: int, filled: int) -> bool:
    """Merging spellings is slow, and will not bring a long column of names down by much."""
    return texts > max(_NEARLY_ALL * filled, _SLOW_TO_READ)
