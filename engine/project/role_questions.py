"""Columns that look like a count, an exposure or a test's groups. Only the user can know."""

import re
from collections.abc import Iterator

import numpy as np

from engine.data.column import Column
from engine.data.field import Kind
from engine.data.table import Table
from engine.data.typing.counts import counts_cases
from engine.data.typing.yes_no import no_and_yes
from engine.data.word_lists import any_word_for
from engine.data.words import name_words
from engine.learning.spec import Roles
from engine.messages import say
from engine.notices import Notice, Remedy, Topic

MOST_GROUPS = 4
FEWEST_ROWS = 100

# These are matched against words run together.
_EXPOSURE = re.compile(any_word_for("exposures"))
_TREATMENT = re.compile(any_word_for("treatments"))
_GROUPS = re.compile(any_word_for("treatments", "test_groups"))
_CONTROL = re.compile(rf"{any_word_for('controls')}|no(?:t)?{any_word_for('offers')}(?:ed)?")
_NOTHING = re.compile(any_word_for("nothing_done"))


def role_questions(table: Table, roles: Roles) -> list[Notice]:
    return [*_count_questions(table, roles), *_kind_questions(table, roles)]


def _count_questions(table: Table, roles: Roles) -> Iterator[Notice]:
    for column in () if roles.count or table.count else table.columns:
        is_open = column.used and column.name not in (table.target, *roles.features)
        if is_open and column.field.kind is Kind.NUMBER and counts_cases(column, table.columns):
            yes = Remedy(say("typing.count_cases"), roles={"count": column.name})
            no = Remedy(say("tree.plain_column"), {"use": (column.name,)})
            asked = say("typing.maybe_count", column=column.name)
            yield Notice(asked, (yes, no), True, "--count", Topic.QUESTION)


def _kind_questions(table: Table, roles: Roles) -> list[Notice]:
    """None once one has been answered, or where the target could have neither."""
    if not roles.is_plain or not table.target or table.row_count < FEWEST_ROWS:
        return []
    target = table.column(table.target)
    if target.field.kind is not Kind.NUMBER and len(target.field.categories) != 2:
        return []
    open_to_doubt = (target.name, *roles.features)
    columns = [
        column for column in table.columns if column.used and column.name not in open_to_doubt
    ]
    return [question for column in columns for question in _questions(column, target)][:1]


def _questions(column: Column, target: Column) -> Iterator[Notice]:
    name, field = column.name, column.field
    no = Remedy(say("tree.plain_column"), {"use": (name,)})
    if field.kind is Kind.NUMBER and not field.two_values and _EXPOSURE.search(_joined(name)):
        if not (np.any(column.values < 0) or np.any(target.values < 0)):
            yes = Remedy(say("tree.is_exposure"), roles={"exposure": name})
            asked = say("tree.maybe_exposure", column=name, target=target.name)
            yield Notice(asked, (yes, no), True, "--exposure", Topic.QUESTION)
    elif (control := control_in(column)) is not None:
        answers = [
            Remedy(
                say("tree.is_treatment", treated=treated),
                roles={"treatment": name, "treated": treated, "control": control},
            )
            for treated in groups_in(column)
            if treated != control
        ]
        asked = say("tree.maybe_treatment", column=name, control=control)
        yield Notice(asked, (*answers, no), True, "--treatment", Topic.QUESTION)


def groups_in(column: Column) -> list[str]:
    field = column.field
    values = field.display_order() if field.categories else field.two_values
    return [field.format(value) for value in values]


def control_in(column: Column) -> str | None:
    if not 2 <= len(column.field.categories or column.field.two_values) <= MOST_GROUPS:
        return None
    groups, heading = groups_in(column), _joined(column.name)
    patterns = [_CONTROL, _NOTHING] if _GROUPS.search(heading) else [_CONTROL]
    named = [group for group in groups if any(p.fullmatch(_joined(group)) for p in patterns)]
    if len(named) == 1:
        return named[0]
    if _TREATMENT.fullmatch(heading) and (pair := no_and_yes(column.field)):
        return column.field.format(pair[0])
    return None


def _joined(text: str) -> str:
    return "".join(name_words(text))
