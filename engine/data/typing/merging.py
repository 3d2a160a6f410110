"""Turning a column's spellings into categories: those that are nearly the same become one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from engine.data.cells import Distinct, Floats
from engine.data.field import Field
from engine.data.typing.categories import PLAIN_NUMBER, clashing_code, other_names, without_stop
from engine.data.typing.yes_no import yes_no_synonyms
from engine.data.words import ALWAYS_BLANK, shortened, tidy, unquoted
from engine.messages import say
from engine.notices import Notice, Remedy
from engine.progress import Progress

_WHOLE_WITH_ZEROS = re.compile(r"(-?\d+)[.,]00?")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width ASCII
_NAMES_LIKE_BLANKS = ("Nan", "NAN")  # a province, an airport
_LETTERS = re.compile(r"[^\W\d_]+")
_TEXTS_BETWEEN_CHECKS = 10_000  # for a cancelled job
_MERGES_NAMED = 3

_Group = dict[int, str]  # the tidy spellings of one category, by their place in `Distinct`


def to_categories(
    known: Field,
    distinct: Distinct,
    shared_blanks: tuple[str, ...],
    job: Progress,
    *,
    keep_case: bool,
) -> tuple[Field, Floats, list[Notice]]:
    """`known` has the column's name, its labels, and the blanks that were declared."""
    names, declared = other_names(known.labels), known.blank_spellings
    declared += tuple(names[text] for text in declared if text in names)
    known = replace(known, blank_spellings=declared)
    written = distinct.written.to_pylist()
    codes = np.full(len(written), np.nan)
    forms, spellings = [], {}
    for code, group in enumerate(_groups(known, distinct, written, shared_blanks, keep_case, job)):
        job.check()
        forms.append(ranked := _commonest_first(group, distinct))
        for place in group:
            codes[place] = code
            if written[place] != ranked[0]:
                spellings[written[place]] = code
    blanks = [written[place] for place in np.flatnonzero(np.isnan(codes))]
    field = replace(
        known,
        categories=tuple(ranked[0] for ranked in forms),
        spellings=spellings,
        blank_spellings=tuple(dict.fromkeys([*blanks, *declared])),
    )
    notices = [
        *_on_clashing_codes(field),
        *_on_merges(field.name, forms),
        *_on_shared_blanks(field, shared_blanks),
    ]
    return field, distinct.per_row(codes), notices


def _groups(
    known: Field,
    distinct: Distinct,
    written: Sequence[str],
    shared_blanks: tuple[str, ...],
    keep_case: bool,
    job: Progress,
) -> list[_Group]:
    """In order of first appearance. Blanks are in none."""
    declared = {unquoted(text).lower() for text in known.blank_spellings}
    synonyms = {} if keep_case or known.labels else yes_no_synonyms(distinct.texts)
    groups: dict[str, _Group] = defaultdict(dict)
    for place, label in enumerate(map(unquoted, written)):
        if place % _TEXTS_BETWEEN_CHECKS == 0:
            job.check()
        if not _is_blank(label, declared, shared_blanks):
            groups[synonyms.get(label.lower()) or _merging_key(label, keep_case)][place] = label
    return list(groups.values())


def _is_blank(label: str, declared: set[str], shared_blanks: tuple[str, ...]) -> bool:
    lower = label.lower()
    is_always_blank = lower in ALWAYS_BLANK and label not in _NAMES_LIKE_BLANKS
    return is_always_blank or lower in declared or label in shared_blanks


def _merging_key(label: str, keep_case: bool) -> str:
    if whole := _WHOLE_WITH_ZEROS.fullmatch(label):
        return whole[1]
    if keep_case:
        return label
    label = without_stop(label if label.isascii() else label.translate(_NARROW))
    # aA and mW are no ordinary way of writing aa and mw.
    ordinary = all(
        word.isupper() or word[1:] == word[1:].lower() for word in _LETTERS.findall(label)
    )
    return label.casefold() if ordinary else label


def _commonest_first(group: _Group, distinct: Distinct) -> list[str]:
    if len(group) == 1:
        return list(group.values())
    rows = Counter[str]()
    for place, label in group.items():
        rows[label] += int(distinct.counts[place])
    return [label for label, _ in rows.most_common()]


def _on_clashing_codes(field: Field) -> list[Notice]:
    if (code := clashing_code(field.labels)) is None:
        return []
    label = shortened(field.labels[code])
    told = say("typing.clashing_code", column=field.name, code=code, label=label)
    return [Notice(told, urgent=True)]


def _on_merges(name: str, forms: Sequence[list[str]]) -> list[Notice]:
    """That 1.0 is 1 needs no telling."""
    merged = [
        each for each in forms if len(each) > 1 and not all(map(PLAIN_NUMBER.fullmatch, each))
    ]
    if not merged:
        return []
    merges = [
        say("typing.merge", spellings=map(shortened, others), category=shortened(category))
        for category, *others in merged[:_MERGES_NAMED]
    ]
    if len(merged) > len(merges):
        merges.append(say("typing.more_merges", count=len(merged) - len(merges)))
    listing = reduce(lambda a, b: say("typing.merge_after_merge", earlier=a, merge=b), merges)
    told = say("typing.spellings_merged", column=name, merges=listing)
    apart = Remedy(say("typing.keep_spellings_apart"), {"keep_case": True})
    return [Notice(told, (apart,), urgent=True, flag="--keep-case")]


def _on_shared_blanks(field: Field, shared_blanks: tuple[str, ...]) -> list[Notice]:
    found = sorted({*map(tidy, field.blank_spellings)} & {*shared_blanks})
    keep = Remedy(say("typing.keep_as_category"), {"keep_codes": (field.name,)})
    told = say("typing.shared_blanks", spellings=found, column=field.name)
    return [Notice(told, (keep,), flag="--keep-codes")] if found else []
