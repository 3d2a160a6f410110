"""The best cut in a number column.

A scan moves the known rows one by one from the right side to the left, which starts with the
weights in `sums[LEFT]`. It returns the best cut whose decrease exceeds `bar`, as (decrease,
position of the last row on the left, weight on the left); the position is -1 if there is none.
"""

import math
from typing import NamedTuple

from engine.kernels.arrays import FloatGrid, Floats, Ints, Longs
from engine.kernels.compiler import helper, inlined
from engine.kernels.criteria import label_of, n_log_n, purity_of_terms, rate_purity, size_of, term
from engine.kernels.structures import (
    LEFT,
    LEFT_TERMS,
    RANK_SHIFT,
    RIGHT,
    RIGHT_TERMS,
    SLOT_MASK,
    TARGET,
    WEIGHT,
    Summary,
)


class Sides(NamedTuple):
    """What a cut divides, and where it may lie."""

    row: int  # of `sums`
    weight: float
    first: int  # a cut after these positions, or between them, leaves enough on each side
    last: int
    widest_step: int


@inlined
def cut_range(line: Longs, cases: FloatGrid, left: float, right: float) -> tuple[int, int]:
    """The `first` and `last` of `Sides`, given the size that each side needs."""
    first, last = 0, len(line) - 2
    left, right = left - size_of(cases, line[0]), right - size_of(cases, line[-1])
    while left > 0.0 and first <= last:
        first += 1
        left -= size_of(cases, line[first])
    while right > 0.0 and last >= 0:
        right -= size_of(cases, line[last])
        last -= 1
    return first, last


@inlined
def _admits(line: Longs, position: int, left: float, sides: Sides, next_distinct: Ints) -> bool:
    low, high = line[position] >> RANK_SHIFT, line[position + 1] >> RANK_SHIFT
    if position < sides.first or position > sides.last or low == high or left >= sides.weight:
        return False
    return high - low > sides.widest_step or high >= next_distinct[low]


@helper
def count_cuts(line: Longs, sides: Sides, next_distinct: Ints) -> int:
    """How many cuts `_admits`."""
    count, between = 0, line[sides.first : sides.last + 2]
    for position in range(len(between) - 1):
        low, high = between[position] >> RANK_SHIFT, between[position + 1] >> RANK_SHIFT
        if sides.widest_step:
            # Rank 0 stands in where no look-up is needed, so that there is no branch to mispredict.
            looked_up = low if high - low <= sides.widest_step else 0
            count += (high > low) & (high >= next_distinct[looked_up & SLOT_MASK])
        else:
            count += high > low
    return count


@helper
def scan_few_classes(
    line: Longs,
    cases: FloatGrid,
    sums: FloatGrid,
    left: float,
    sides: Sides,
    next_distinct: Ints,
    node: Summary,
    bar: float,
    entropy: bool,
    table: Floats,
) -> tuple[float, int, float]:
    """A number target, or up to three classes: the sums then fit in registers.

    A cut is measured by the squares of how far its left sums lie from their expected values. For
    Gini and squared error that is the decrease. For entropy it is Pearson's chi-squared, which
    the decrease can't exceed, so most cuts need no logarithms.
    """
    width, weight = sums.shape[1], sides.weight
    three = width == 3
    one, all_one = sums[LEFT, min(width - 1, 1)], sums[sides.row, min(width - 1, 1)]
    two, all_two = (sums[LEFT, 2], sums[sides.row, 2]) if three else (0.0, 0.0)
    all_zero = weight - all_one - all_two
    scale_zero, scale_one, scale_two = (weight if width > 1 else 0.0), weight, weight
    unsplit = 0.0
    if entropy:
        scale_zero = _chi_squared_scale(all_zero, weight)
        scale_one = _chi_squared_scale(all_one, weight)
        scale_two = _chi_squared_scale(all_two, weight)
        unsplit = _entropy_purity(weight, all_one, all_two, table, node.whole)
    share_one, share_two, scale_both = all_one / weight, all_two / weight, scale_zero + scale_one
    best = (0.0, -1, 0.0)
    for position in range(len(line) - 1):
        if node.plain:
            target, share = float(label_of(line[position])), 1.0
        else:
            slot = line[position] & SLOT_MASK
            target, share = cases[slot, TARGET], cases[slot, WEIGHT]
        left += share
        if three:
            one += share * target * (2.0 - target)
            two += share * target * (target - 1.0) * 0.5
        else:
            one += share * (target - node.mean)
        if line[position] >> RANK_SHIFT == line[position + 1] >> RANK_SHIFT:
            continue
        off_one = one - share_one * left
        if three:
            off_two = two - share_two * left
            squares = scale_zero * (off_one + off_two) * (off_one + off_two)
            squares += scale_one * off_one * off_one + scale_two * off_two * off_two
        else:
            squares = scale_both * off_one * off_one
        spread = left * (weight - left)
        if squares > bar * spread and _admits(line, position, left, sides, next_distinct):
            if entropy:
                decrease = _entropy_purity(left, one, two, table, node.whole) - unsplit
                decrease += _entropy_purity(
                    weight - left, all_one - one, all_two - two, table, node.whole
                )
            else:
                decrease = squares / spread
            if decrease > bar:
                best, bar = (decrease, position, left), decrease + node.tie
    return best


@inlined
def _chi_squared_scale(total: float, weight: float) -> float:
    return weight * weight / (total * math.log(2.0)) if total > 1e-12 * weight else 0.0


@inlined
def _entropy_purity(weight: float, one: float, two: float, table: Floats, whole: bool) -> float:
    terms = n_log_n(weight - one - two, table, whole) + n_log_n(one, table, whole)
    return terms + n_log_n(two, table, whole) - n_log_n(weight, table, whole)


@helper
def scan_many_classes(
    line: Longs,
    cases: FloatGrid,
    sums: FloatGrid,
    left: float,
    sides: Sides,
    next_distinct: Ints,
    node: Summary,
    bar: float,
    entropy: bool,
    table: Floats,
) -> tuple[float, int, float]:
    """A step costs the same for any number of classes: only its own class's terms change."""
    whole = node.whole
    terms, left_terms, right_terms = 0.0, 0.0, 0.0
    for label in range(sums.shape[1]):
        sums[RIGHT, label] = sums[sides.row, label] - sums[LEFT, label]
        sums[LEFT_TERMS, label] = term(sums[LEFT, label], entropy, table, whole)
        sums[RIGHT_TERMS, label] = term(sums[RIGHT, label], entropy, table, whole)
        left_terms += sums[LEFT_TERMS, label]
        right_terms += sums[RIGHT_TERMS, label]
        terms += term(sums[sides.row, label], entropy, table, whole)
    unsplit = purity_of_terms(terms, sides.weight, entropy, table, whole)
    best = (0.0, -1, 0.0)
    for position in range(len(line) - 1):
        slot = line[position] & SLOT_MASK
        label, weight = int(cases[slot, TARGET]) & SLOT_MASK, cases[slot, WEIGHT]
        left += weight
        sums[LEFT, label] += weight
        sums[RIGHT, label] -= weight
        left_term = term(sums[LEFT, label], entropy, table, whole)
        right_term = term(sums[RIGHT, label], entropy, table, whole)
        left_terms += left_term - sums[LEFT_TERMS, label]
        right_terms += right_term - sums[RIGHT_TERMS, label]
        sums[LEFT_TERMS, label], sums[RIGHT_TERMS, label] = left_term, right_term
        if line[position] >> RANK_SHIFT == line[position + 1] >> RANK_SHIFT:
            continue
        decrease = (
            purity_of_terms(left_terms, left, entropy, table, whole)
            + purity_of_terms(right_terms, sides.weight - left, entropy, table, whole)
            - unsplit
        )
        if decrease > bar and _admits(line, position, left, sides, next_distinct):
            best, bar = (decrease, position, left), decrease + node.tie
    return best


@helper
def scan_rates(
    line: Longs,
    cases: FloatGrid,
    sums: FloatGrid,
    left: float,
    sides: Sides,
    next_distinct: Ints,
    node: Summary,
    bar: float,
) -> tuple[float, int, float]:
    """By Poisson's deviance, which can't exceed twice Pearson's chi-squared."""
    weight, events, all_events = sides.weight, sums[LEFT, 0], sums[sides.row, 0]
    rate, unsplit = all_events / weight, rate_purity(all_events, weight, all_events)
    best = (0.0, -1, 0.0)
    for position in range(len(line) - 1):
        slot = line[position] & SLOT_MASK
        left += cases[slot, WEIGHT]
        events += cases[slot, WEIGHT] * cases[slot, TARGET]
        off = events - rate * left
        could_win = 2.0 * off * off * weight > bar * rate * left * (weight - left)
        if could_win and _admits(line, position, left, sides, next_distinct):
            decrease = rate_purity(events, left, all_events) - unsplit
            decrease += rate_purity(all_events - events, weight - left, all_events)
            if decrease > bar:
                best, bar = (decrease, position, left), decrease + node.tie
    return best
