"""The column that says how many cases a row stands for, or how much it weighs in a survey."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.column import Column
from engine.data.field import Kind
from engine.data.set_aside import Aside
from engine.data.typing.headings import Heading
from engine.messages import say
from engine.notices import Notice, Remedy

_IDLE = Aside.ROW_NUMBERS, Aside.CONSTANT, Aside.EMPTY, Aside.MARGIN
_FEWEST_CROSSED = 2  # columns of a tally: the target, and one that may tell it
_BEYOND_CHANCE = 3  # where so many pairs of like rows are expected, one table in twenty has none
_FEW_NAMES, _ROWS_A_NAME, _ROWS_SEARCHED_FOR_NAMES = 30, 10, 2_000
_NEAR_ONE = 0.1  # how far the mean of scaled weights may lie from 1


def with_counts_marked(columns: Sequence[Column]) -> list[Column]:
    marked = list(columns)
    for place, column in enumerate(columns):
        if column.field.kind is not Kind.NUMBER or column.doubt:
            continue
        if counts_cases(column, marked) and not _may_be_measured(column, marked):
            marked[place] = replace(column, doubt=Aside.COUNT)
        elif _is_survey_weight(column):
            marked[place] = replace(column, doubt=Aside.WEIGHT)
    return marked


def _may_be_measured(count: Column, columns: Sequence[Column]) -> bool:
    """An experiment, too, has each combination once: of its batch, its plate and its repeat."""
    others = (Heading(column.name) for column in columns if column is not count)
    return any(heading.has_word_for("replicates") for heading in others)


def on_role(column: Column) -> list[Notice]:
    name, use = column.name, {"use": (column.name,)}
    if column.set_aside is Aside.COUNT:
        told = say("typing.table_of_counts", column=name)
        plain_rows = Remedy(say("typing.one_case_a_row"), use)
        return [Notice(told, (plain_rows,), urgent=True, flag="--number")]
    if column.set_aside is Aside.WEIGHT:
        asked = say("typing.maybe_weight", column=name)
        yes, no = (
            Remedy(say("typing.weigh_rows"), weight=name),
            Remedy(say("typing.no_weight"), use),
        )
        return [Notice(asked, (yes, no), urgent=True, flag="--weight or --number")]
    if column.set_aside is Aside.IDENTIFIERS and (count := _few_names_in(column)):
        told = say("typing.few_names", column=name, count=count)
        return [
            Notice(told, (Remedy(say("typing.use_names"), use),), urgent=True, flag="--category")
        ]
    return []


def _few_names_in(column: Column) -> int:
    """How many, if each has many rows, as managers and advisers have; or else 0."""
    cells = column.written()[:_ROWS_SEARCHED_FOR_NAMES]
    names = {*cells.unique().to_pylist()} - {""}
    is_few = len(names) <= min(_FEW_NAMES, len(cells) / _ROWS_A_NAME)
    is_few = is_few and not any(re.search(r"[\d@]", name) for name in names)
    return len({*column.written().unique().to_pylist()} - {""}) if is_few else 0


def _is_survey_weight(column: Column) -> bool:
    heading, field = Heading(column.name), column.field
    if not heading.mentions_a_weight or np.nanmin(column.values) < 0:
        return False
    # A survey's weights are usually scaled to average 1, and those of parcels are not.
    is_scaled = abs(np.nanmean(column.values) - 1) < _NEAR_ONE and not field.is_whole
    return heading.names_a_survey_weight or (is_scaled and not field.unit)


def counts_cases(column: Column, columns: Sequence[Column]) -> bool:
    if not (Heading(column.name).names_counts and column.field.is_whole):
        return False
    others = [other for other in columns if other is not column and other.doubt not in _IDLE]
    has_negatives = np.nanmin(column.values) < 0
    return not has_negatives and len(others) >= _FEWEST_CROSSED and _is_tally(others)


def _is_tally(columns: Sequence[Column]) -> bool:
    """In a table of counts, no two rows are alike, and that can't be chance."""
    rows = len(columns[0].values)
    possible_rows, chance_of_a_match = 1, 1.0
    combinations = np.zeros(rows, np.int64)  # one number for the rows that are alike so far
    for column in columns:
        _, codes, sizes = np.unique(column.values, return_inverse=True, return_counts=True)
        values_repeat = rows >= 2 * len(sizes)
        if column.doubt or column.field.kind is Kind.DATE or not values_repeat:
            return False
        possible_rows *= len(sizes)
        chance_of_a_match *= float(((sizes / rows) ** 2).sum())
        combinations = np.unique(combinations * len(sizes) + codes, return_inverse=True)[1]
    all_differ = bool(combinations.max() == rows - 1)
    pairs_by_chance = math.comb(rows, 2) * chance_of_a_match
    return all_differ and (rows == possible_rows or pairs_by_chance >= _BEYOND_CHANCE)
