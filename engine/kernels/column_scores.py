"""Scoring every column at a node, and choosing among them."""

import math
from typing import NamedTuple

import numpy as np

from engine.kernels import structures
from engine.kernels.arrays import (
    Bytes,
    FloatGrid,
    Floats,
    IntGrid,
    Ints,
    LongGrid,
    Longs,
)
from engine.kernels.compiler import helper, inlined
from engine.kernels.criteria import (
    IMPOSSIBLE,
    add_case,
    clear,
    n_log_n,
    purity,
    purity_in,
    total_size,
)
from engine.kernels.cuts import (
    Sides,
    count_cuts,
    cut_range,
    scan_few_classes,
    scan_many_classes,
    scan_rates,
)
from engine.kernels.groups import (
    Grouping,
    best_grouping,
    tally_categories,
)
from engine.kernels.merging import TIED_LOG_P, score_merged
from engine.kernels.significance import TALLY_EXTRA_COLUMNS, TALLY_SIZE
from engine.kernels.structures import (
    ALL,
    BLANK_RANK,
    BLANK_SIDE,
    BLANKS,
    C45_TIE,
    COMPETES,
    ENTROPY,
    GAIN,
    HIGH_RANK,
    KNOWN,
    LEFT,
    LOW_RANK,
    MERIT,
    PENALTY,
    RANK_SHIFT,
    SPLIT_INFORMATION,
    SQUARED_ERROR,
    STATUS,
    Blanks,
    Columns,
    Rules,
    Summary,
)


class Scratch(NamedTuple):
    """One thread's working space."""

    sums: FloatGrid
    scores: FloatGrid
    tally: FloatGrid
    ordering: IntGrid
    subsets: FloatGrid
    sides: IntGrid  # per column, the group of each category or band that is present
    average_gain: Floats  # one number


def new_scratch(rules: Rules, columns: Columns) -> Scratch:
    most_categories = int(columns.category_count.max(initial=structures.MOST_BANDS)) + 1  # blanks
    return Scratch(
        np.zeros((structures.SUM_ROWS, rules.width)),
        np.zeros((len(columns.category_count), structures.SCORE_COLUMNS)),
        np.empty((most_categories, rules.width + TALLY_EXTRA_COLUMNS)),
        np.empty((4, most_categories), np.int32),
        np.empty((4, 1 << structures.MOST_CATEGORIES_TRIED_IN_FULL)),
        np.empty((len(columns.category_count), most_categories), np.int32),
        np.zeros(1),
    )


@helper
def reason_to_stop(node: Summary, depth: int, rules: Rules) -> int:
    """One of the negative reasons in `layout`, or 0."""
    if node.pure:
        return structures.PURE
    if node.size < max(rules.min_split, 2 * rules.min_leaf) - C45_TIE:
        return structures.TOO_SMALL
    return structures.TOO_DEEP if depth >= rules.max_depth else 0


@helper
def score_columns(
    entries: LongGrid,
    start: int,
    stop: int,
    cases: FloatGrid,
    node: Summary,
    rules: Rules,
    columns: Columns,
    scratch: Scratch,
    losers_too: bool,
    cancelled: Bytes,
) -> None:
    """Fill `scratch.scores`. Unless `losers_too`, a column that can't win may go unscored."""
    sums, table, ordering = scratch.sums, columns.nlogn, scratch.ordering
    only_the_best = not (losers_too or rules.by_ratio or rules.c45)
    bar = node.tie if rules.c45 else -1.0 - node.loss
    # One long loop, because numba optimises everything below once more for each level of calls.
    for column in range(len(entries)):
        if cancelled[0]:
            return
        line, score = entries[column, start:stop], scratch.scores[column]
        clear(score)
        score[STATUS] = structures.ONE_VALUE
        is_unbeatable = only_the_best and bar >= node.loss - 0.01 * node.tie
        if is_unbeatable or line[0] >> RANK_SHIFT == line[-1] >> RANK_SHIFT:
            continue
        sides = scratch.sides[column]
        if rules.merges:
            tally = scratch.tally
            score_merged(
                line, cases, column, node, rules, columns, tally, ordering, sides, score, cancelled
            )
            continue
        known, blanks = _sum_blanks(line, cases, node, rules, sums)
        line = line[:known]
        if line[0] >> RANK_SHIFT != line[-1] >> RANK_SHIFT:
            score[STATUS] = structures.TOO_FEW_ROWS
            if columns.category_count[column] == 0:
                near, step = columns.next_distinct[column], columns.widest_step[column]
                _score_cuts(line, cases, near, step, blanks, node, rules, table, sums, bar, score)
            else:
                present = tally_categories(line, cases, rules, node, scratch.tally, ordering)
                tally, subsets = scratch.tally[:present], scratch.subsets
                if only_the_best and _most_decrease(tally, blanks, node, rules, table, sums) <= bar:
                    continue
                if rules.two_groups:
                    places = columns.places[column, : len(sides) * columns.ordered[column]]
                    best = best_grouping(
                        tally, places, ordering, subsets, sums, blanks, rules, node, table
                    )
                    _score_groups(best, node, rules, table, sums, score)
                    _note_sides(ordering, present, columns.ordered[column], best, sides, score)
                else:
                    _score_values(tally, blanks.weight, node, rules, table, sums, score)
        if rules.two_groups and blanks.weight > 0.0:
            _score_blanks_alone(blanks, node, rules, table, sums, score)
        if only_the_best and score[STATUS] == COMPETES:
            bar = max(bar, score[GAIN] * node.weight)


@inlined
def _sum_blanks(
    line: Longs, cases: FloatGrid, node: Summary, rules: Rules, sums: FloatGrid
) -> tuple[int, Blanks]:
    """Fill `sums[BLANKS]` and `sums[KNOWN]`; return the known rows' count, and the blanks."""
    known, blanks = len(line), 0.0
    clear(sums[BLANKS])
    regression = rules.impurity >= SQUARED_ERROR
    while line[known - 1] >= structures.FIRST_BLANK_ENTRY:
        known -= 1
        blanks += add_case(sums[BLANKS], cases, line[known], regression, node.mean)
    for label in range(rules.width):
        sums[KNOWN, label] = sums[ALL, label] - sums[BLANKS, label]
    return known, Blanks(blanks, total_size(line[known:], cases, blanks))


@inlined
def _record(score: Floats, decrease: float, left: float, blanks: float, node: Summary) -> None:
    """A split in two, apart from any `blanks` that both branches share."""
    score[STATUS], score[GAIN] = COMPETES, max(0.0, decrease / node.weight)
    score[SPLIT_INFORMATION] = (
        _bits(left / node.weight)
        + _bits(blanks / node.weight)
        + _bits(1.0 - (left + blanks) / node.weight)
    )


@inlined
def _bits(share: float) -> float:
    return -share * math.log2(share) if share > 0.0 else 0.0


@helper
def _score_cuts(
    line: Longs,
    cases: FloatGrid,
    next_distinct: Ints,
    widest_step: int,
    blanks: Blanks,
    node: Summary,
    rules: Rules,
    table: Floats,
    sums: FloatGrid,
    bar: float,
    score: Floats,
) -> None:
    shared, with_a_side = (0.0, blanks.size) if rules.two_groups else (blanks.weight, 0.0)
    least = rules.min_leaf
    if rules.c45:
        tenth = 0.1 * (node.size - blanks.size) / max(rules.width, 2)
        least = max(least, min(tenth, structures.C45_LARGEST_SIDE_LIMIT))
    row = ALL if rules.two_groups else KNOWN
    sides = Sides(row, node.weight - shared, 0, 0, widest_step)
    entropy = rules.impurity == ENTROPY
    best, best_position = 0.0, -1
    for joined in range(2 if blanks.weight > shared else 1):
        needed = least - C45_TIE
        left, right = needed - joined * with_a_side, needed - (1 - joined) * with_a_side
        first, last = cut_range(line, cases, left, right)
        sides = Sides(row, sides.weight, first, last, widest_step)
        for label in range(rules.width):
            sums[LEFT, label] = joined * sums[BLANKS, label]
        start = joined * blanks.weight
        if rules.impurity == structures.POISSON:
            cut = scan_rates(line, cases, sums, start, sides, next_distinct, node, bar)
        elif rules.width > structures.FEW_CLASSES:
            cut = scan_many_classes(
                line, cases, sums, start, sides, next_distinct, node, bar, entropy, table
            )
        else:
            cut = scan_few_classes(
                line, cases, sums, start, sides, next_distinct, node, bar, entropy, table
            )
        decrease, position, left = cut
        if position >= 0 and (
            best_position < 0 or position < best_position or decrease > best + node.tie
        ):
            best, best_position, bar = decrease, position, decrease - node.tie
            _record(score, decrease, left, shared, node)
            score[LOW_RANK] = line[position] >> RANK_SHIFT
            score[HIGH_RANK] = line[position + 1] >> RANK_SHIFT
            score[BLANK_SIDE] = 1 - joined
    if rules.c45:
        cut_count = count_cuts(line, sides, next_distinct)
        if cut_count and best_position < 0:
            score[STATUS] = structures.NO_GAIN
        elif cut_count and entropy:
            score[PENALTY] = math.log2(cut_count) / node.weight
            score[GAIN] -= score[PENALTY]
            if score[GAIN] < C45_TIE:
                score[STATUS] = structures.PENALISED


@inlined
def _most_decrease(
    tally: FloatGrid, blanks: Blanks, node: Summary, rules: Rules, table: Floats, sums: FloatGrid
) -> float:
    """With the blanks and every category apart. No grouping of them does better."""
    if rules.impurity == structures.POISSON:
        return math.inf  # a category without events has no purity of its own
    entropy, width = rules.impurity == ENTROPY, rules.width
    decrease = -purity(sums[ALL], node.weight, entropy, table, node.whole)
    if blanks.weight > 0.0:
        decrease += purity(sums[BLANKS], blanks.weight, entropy, table, node.whole)
    for category in range(len(tally)):
        amounts, weight = tally[category, :width], tally[category, width]
        decrease += purity(amounts, weight, entropy, table, node.whole)
    return decrease


@helper
def _score_values(
    tally: FloatGrid,
    blanks: float,
    node: Summary,
    rules: Rules,
    table: Floats,
    sums: FloatGrid,
    score: Floats,
) -> None:
    entropy, width = rules.impurity == ENTROPY, rules.width
    decrease = -purity(sums[KNOWN], node.weight - blanks, entropy, table, node.whole)
    information = n_log_n(node.weight, table, node.whole) - n_log_n(blanks, table, node.whole)
    big_enough = 0
    for category in range(len(tally)):
        weight = tally[category, width]
        decrease += purity(tally[category, :width], weight, entropy, table, node.whole)
        information -= n_log_n(weight, table, node.whole)
        big_enough += tally[category, width + TALLY_SIZE] >= rules.min_leaf - C45_TIE
    if big_enough >= 2:
        score[STATUS], score[GAIN] = COMPETES, max(0.0, decrease / node.weight)
        score[SPLIT_INFORMATION] = information / node.weight


@helper
def _score_groups(
    best: Grouping,
    node: Summary,
    rules: Rules,
    table: Floats,
    sums: FloatGrid,
    score: Floats,
) -> None:
    if best.purity <= IMPOSSIBLE:
        return
    unsplit = purity_in(sums, ALL, node.weight, rules, table, node.whole)
    _record(score, best.purity - unsplit, best.left_weight, 0.0, node)


@inlined
def _note_sides(
    ordering: IntGrid, present: int, is_ordered: bool, best: Grouping, sides: Ints, score: Floats
) -> None:
    """The group of the lowest category, or else of the first, is listed first."""
    swap = 0 if is_ordered else ordering[structures.SIDE, 0]
    for category in range(present):
        sides[ordering[structures.CODE, category]] = ordering[structures.SIDE, category] ^ swap
    score[BLANK_SIDE] = best.blank_side ^ swap


@helper
def _score_blanks_alone(
    blanks: Blanks, node: Summary, rules: Rules, table: Floats, sums: FloatGrid, score: Floats
) -> None:
    known = node.weight - blanks.weight
    if min(node.size - blanks.size, blanks.size) < rules.min_leaf - C45_TIE:
        score[STATUS] = COMPETES if score[STATUS] == COMPETES else structures.TOO_FEW_ROWS
        return
    decrease = (
        purity_in(sums, KNOWN, known, rules, table, node.whole)
        + purity_in(sums, BLANKS, blanks.weight, rules, table, node.whole)
        - purity_in(sums, ALL, node.weight, rules, table, node.whole)
    )
    if decrease <= IMPOSSIBLE:
        return
    if score[STATUS] != COMPETES or decrease > score[GAIN] * node.weight + node.tie:
        _record(score, decrease, known, 0.0, node)
        score[HIGH_RANK], score[BLANK_SIDE] = BLANK_RANK, 1


@helper
def choose_column(scratch: Scratch, node: Summary, rules: Rules, columns: Columns) -> int:
    """The winning column, or a reason to stop. Marks the columns that may not compete."""
    scores, tie = scratch.scores, node.tie / node.weight
    if rules.merges:
        return _most_significant(scores)
    total, count, competing = 0.0, 0, 0
    for column in range(len(scores)):
        if scores[column, STATUS] == COMPETES:
            competing += 1
            if columns.averaged[column]:
                total, count = total + scores[column, GAIN], count + 1
    average = scratch.average_gain[0] = total / count if count else 0.0
    slack = structures.C45_AVERAGE_SLACK if rules.c45 else tie
    best, bar = structures.NO_CANDIDATE, tie if rules.c45 else -1.0
    for column in range(len(scores)):
        score = scores[column]
        gain = score[GAIN] if score[GAIN] > tie else 0.0
        score[MERIT] = gain
        if rules.by_ratio:
            information = score[SPLIT_INFORMATION]
            score[MERIT] = gain / information if information > C45_TIE else 0.0
        if score[STATUS] != COMPETES:
            continue
        if rules.by_ratio and score[GAIN] < average - slack:
            score[STATUS] = structures.BELOW_AVERAGE
        elif gain < rules.min_gain * (1.0 - structures.RELATIVE_TIE):
            score[STATUS] = structures.BELOW_MIN_GAIN
        elif score[MERIT] > bar:
            best, bar = column, score[MERIT] + tie
    if rules.by_ratio and competing and not count:
        best = structures.NOTHING_TO_AVERAGE
    return best


@inlined
def _most_significant(scores: FloatGrid) -> int:
    best, bar = structures.NO_CANDIDATE, 0.0
    for column in range(len(scores)):
        if scores[column, STATUS] == COMPETES and scores[column, MERIT] > bar:
            best, bar = column, scores[column, MERIT] * (1.0 + TIED_LOG_P)
    return best
