"""CHAID at one node and one column: merge the categories that don't differ, then test the rest.

`tally` has a row per category present, in their order, and then one for the blanks. A group is
kept in the row of its first category, which `ordering[SIDE]` names for each of them.
"""

import math
from typing import NamedTuple

from engine.kernels import structures
from engine.kernels.arrays import Bytes, FloatGrid, Floats, IntGrid, Ints, Longs
from engine.kernels.compiler import helper, inlined
from engine.kernels.criteria import add_case, clear, size_of
from engine.kernels.groups import sort_categories
from engine.kernels.significance import (
    TALLY_EXTRA_COLUMNS,
    TALLY_KEY,
    TALLY_SIZE,
    TALLY_SQUARES,
    TALLY_WEIGHT,
    TALLY_WEIGHT_SQUARES,
    largest_statistic,
    log_bonferroni,
    log_tail,
    means_are_apart,
    significance_of,
    statistic_of,
)
from engine.kernels.structures import (
    BLANK_RANK,
    C45_TIE,
    CODE,
    MEMBERS,
    ORDER,
    RANK_SHIFT,
    SIDE,
    SLOT_MASK,
    SQUARED_ERROR,
    TARGET,
    Columns,
    Rules,
    Summary,
)

LOG_SIGNIFICANCE = math.log(structures.SIGNIFICANCE)
NO_PARTNER = -1e308
TIED_LOG_P = 1e-9


class Groups(NamedTuple):
    """For each group, `ordering[ORDER]` is its most similar later one, and `TALLY_KEY` their p."""

    tally: FloatGrid
    ordering: IntGrid
    known: int  # categories, apart from the blanks
    is_ordered: bool
    is_regression: bool


@inlined
def key_of(rank: int, column: int, columns: Columns) -> int:
    """A category's code, or a number's band."""
    if columns.category_count[column]:
        return rank
    band = 0
    while rank > columns.band_ends[column, band]:
        band += 1
    return band


@helper
def score_merged(
    line: Longs,
    cases: FloatGrid,
    column: int,
    node: Summary,
    rules: Rules,
    columns: Columns,
    tally: FloatGrid,
    ordering: IntGrid,
    sides: Ints,
    score: Floats,
    cancelled: Bytes,
) -> None:
    """Fill `score`, and `sides` with the branch of each key present."""
    count = _tally(line, cases, column, node, rules, columns, tally, ordering)
    has_blanks, is_ordered = ordering[CODE, count - 1] == BLANK_RANK, columns.ordered[column]
    is_regression = rules.impurity == SQUARED_ERROR
    groups = Groups(tally[:count], ordering, count - has_blanks, is_ordered, is_regression)
    if count < 2:
        return
    left = _merge_similar(groups, rules.width, cancelled)
    left = _merge_small(groups, rules.width, left, rules.min_leaf - C45_TIE)
    score[structures.STATUS], score[structures.CATEGORIES] = structures.TOO_FEW_ROWS, count
    if left < 2:
        return
    members, branches = ordering[MEMBERS], 0
    for category in range(count):
        first = ordering[SIDE, category]
        if first == category:
            members[branches], ordering[ORDER, first] = first, branches
            branches += 1
        if category < groups.known:
            sides[ordering[CODE, category]] = ordering[ORDER, first]
        else:
            score[structures.BLANK_SIDE] = ordering[ORDER, first]
    log_p = significance_of(tally, members[:branches], is_regression).log_p
    room = tally[:, rules.width + TALLY_KEY]
    log_p += log_bonferroni(count, branches, is_ordered, has_blanks, room)
    score[structures.BRANCHES], score[structures.MERIT] = branches, -log_p
    is_significant = log_p <= LOG_SIGNIFICANCE
    score[structures.STATUS] = structures.COMPETES if is_significant else structures.NOT_SIGNIFICANT


@helper
def _tally(
    line: Longs,
    cases: FloatGrid,
    column: int,
    node: Summary,
    rules: Rules,
    columns: Columns,
    tally: FloatGrid,
    ordering: IntGrid,
) -> int:
    """Returns the rows of `tally` that it fills."""
    is_regression, width = rules.impurity == SQUARED_ERROR, rules.width
    categories = columns.category_count[column]
    last = categories or structures.MOST_BANDS
    for place in range(last + 1):
        ordering[CODE, place] = -1
    position = 0
    while position < len(line):
        key = top = line[position] >> RANK_SHIFT
        place = last
        if key != BLANK_RANK:
            key = key_of(key, column, columns)
            place = columns.places[column, key] if categories else key
            top = top if categories else columns.band_ends[column, key]
        row, ordering[CODE, place] = tally[place], key
        clear(row)
        weight, size, squares, weight_squares = 0.0, 0.0, 0.0, 0.0
        while position < len(line) and line[position] >> RANK_SHIFT <= top:
            entry = line[position]
            own = add_case(row, cases, entry, is_regression, node.mean)
            weight, position = weight + own, position + 1
            if is_regression:
                squares += own * (cases[entry & SLOT_MASK, TARGET] - node.mean) ** 2
            if node.is_weighted:
                size += size_of(cases, entry)
                weight_squares += own * own / size_of(cases, entry)
        row[width + TALLY_WEIGHT], row[width + TALLY_SQUARES] = weight, squares
        row[width + TALLY_SIZE] = size if node.is_weighted else weight
        row[width + TALLY_WEIGHT_SQUARES] = weight_squares if node.is_weighted else weight
    count = 0
    for place in range(last + 1):
        if ordering[CODE, place] >= 0:
            ordering[CODE, count], ordering[SIDE, count] = ordering[CODE, place], count
            for cell in range(tally.shape[1]):
                tally[count, cell] = tally[place, cell]
            count += 1
    return count


@helper
def _merge_similar(groups: Groups, width: int, cancelled: Bytes) -> int:
    """Returns how many groups are left. Of pairs that are tied, the first is merged."""
    log_ps, partners = groups.tally[:, width + TALLY_KEY], groups.ordering[ORDER]
    left = len(log_ps)
    if not (groups.is_ordered or groups.is_regression):
        left = _merge_equal(groups, width)
    for group in range(len(log_ps)):
        if cancelled[0]:
            return 1
        log_ps[group] = NO_PARTNER
        if groups.ordering[SIDE, group] == group:
            partners[group], log_ps[group] = _most_similar(groups, group, group + 1)
    while left > 2 and not cancelled[0]:
        kept = 0
        for group in range(len(log_ps)):
            if log_ps[group] > log_ps[kept] + TIED_LOG_P:
                kept = group
        if log_ps[kept] <= LOG_SIGNIFICANCE:
            break
        gone = partners[kept]
        _join(groups, kept, gone)
        left, log_ps[gone] = left - 1, NO_PARTNER
        for group in range(gone):
            if groups.ordering[SIDE, group] != group:
                continue
            is_stale = groups.is_ordered or partners[group] == kept or partners[group] == gone
            if group < kept and not groups.is_ordered:
                log_p = _log_p(groups, group, kept, _largest(groups, log_ps[group]))
                slack = -TIED_LOG_P if kept <= partners[group] else TIED_LOG_P
                if log_p > log_ps[group] + slack:
                    partners[group], log_ps[group], is_stale = kept, log_p, False
            if is_stale:
                partners[group], log_ps[group] = _most_similar(groups, group, group + 1)
    return left


@helper
def _merge_equal(groups: Groups, width: int) -> int:
    """Categories with the same class shares go first, in any order. Of many, most are such."""
    tally, order = groups.tally, groups.ordering[ORDER]
    keys, left = tally[:, width + TALLY_KEY], len(tally)
    for category in range(left):
        keys[category] = 0.0
        for label in range(width):
            share = tally[category, label] / tally[category, width + TALLY_WEIGHT]
            keys[category] += share * math.sqrt(math.pi + label)  # so that other shares differ
    sort_categories(keys, order)
    kept = order[0]
    for category in order[1 : len(tally)]:
        is_equal = (
            keys[category] == keys[kept] and _log_p(groups, kept, category, math.inf) > -TIED_LOG_P
        )
        if is_equal and left > 2:
            _add_row(tally, kept, category)
            groups.ordering[SIDE, category], left = kept, left - 1
        else:
            kept = category
    return left


@helper
def _merge_small(groups: Groups, width: int, left: int, least: float) -> int:
    sizes = groups.tally[:, width + TALLY_SIZE]
    while left > 1:
        smallest = 0
        for group in range(len(sizes)):
            if groups.ordering[SIDE, group] == group and sizes[group] < sizes[smallest]:
                smallest = group
        if sizes[smallest] >= least:
            break
        partner = _most_similar(groups, smallest, 0)[0]
        _join(groups, min(smallest, partner), max(smallest, partner))
        left -= 1
    return left


@helper
def _most_similar(groups: Groups, group: int, start: int) -> tuple[int, float]:
    """Of the groups from `start` on that it may join; blanks that stand alone may join any."""
    best, highest, largest = -1, NO_PARTNER, math.inf
    for other in range(start, len(groups.tally)):
        if groups.ordering[SIDE, other] != other:
            continue
        is_free = not groups.is_ordered or max(group, other) >= groups.known
        if other != group and (is_free or _are_neighbours(groups, group, other)):
            log_p = _log_p(groups, group, other, largest)
            if log_p > highest + TIED_LOG_P:
                best, highest, largest = other, log_p, _largest(groups, log_p)
                if highest > -TIED_LOG_P:
                    break
    return best, highest


@inlined
def _largest(groups: Groups, log_p: float) -> float:
    classes = groups.tally.shape[1] - TALLY_EXTRA_COLUMNS
    return largest_statistic(log_p, max(classes - 1.0, 1.0), groups.is_regression)


@inlined
def _are_neighbours(groups: Groups, one: int, other: int) -> bool:
    return bool(groups.ordering[SIDE, max(one, other) - 1] == min(one, other))


@inlined
def _log_p(groups: Groups, one: int, other: int, largest: float) -> float:
    """`NO_PARTNER` for a pair that is sure to lose, since its tail is the dear part."""
    if groups.is_regression and means_are_apart(groups.tally, one, other, largest):
        return NO_PARTNER
    pair = groups.ordering[MEMBERS, :2]
    pair[0], pair[1] = one, other
    statistic, df, within_df = statistic_of(groups.tally, pair, groups.is_regression)
    if statistic > largest and (within_df >= 1.0 or not groups.is_regression):
        return NO_PARTNER
    return log_tail(statistic, df, within_df, groups.is_regression)


@inlined
def _add_row(tally: FloatGrid, kept: int, gone: int) -> None:
    for cell in range(tally.shape[1]):
        if cell != tally.shape[1] - TALLY_EXTRA_COLUMNS + TALLY_KEY:
            tally[kept, cell] += tally[gone, cell]


@helper
def _join(groups: Groups, kept: int, gone: int) -> None:
    tally = groups.tally
    _add_row(tally, kept, gone)
    for category in range(gone, len(tally)):
        if groups.ordering[SIDE, category] == gone:
            groups.ordering[SIDE, category] = kept
