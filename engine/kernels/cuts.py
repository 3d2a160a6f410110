"""The best cut in a number column.

A scan moves the known rows one by one from the right side to the left, which starts with the
weights in `sums[LEFT]`. It returns the best cut whose decrease exceeds `bar`, as (decrease,
position of the last row on the left, weight on the left); the position is -1 if there is none.
"""

from typing import NamedTuple

from engine.kernels.arrays import FloatGrid, Floats, Ints, Longs
from engine.kernels.compiler import helper, inlined
from engine.kernels.criteria import purity_of_terms, term
from engine.kernels.layout import (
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
    """What a cut divides, and what it must leave on each side."""

    row: int  # of `sums`
    weight: float
    least: float
    widest_step: int


@inlined
def _admits(line: Longs, position: int, left: float, sides: Sides, next_distinct: Ints) -> bool:
    low, high = line[position] >> RANK_SHIFT, line[position + 1] >> RANK_SHIFT
    if left < sides.least or sides.weight - left < sides.least or low == high:
        return False
    return high - low > sides.widest_step or high >= next_distinct[low]


@helper
def count_cuts(line: Longs, cases: FloatGrid, sides: Sides, next_distinct: Ints) -> int:
    count, left = 0, 0.0
    for position in range(len(line) - 1):
        left += cases[line[position] & SLOT_MASK, WEIGHT]
        count += _admits(line, position, left, sides, next_distinct)
    return count


@helper
def scan_one_sum(
    line: Longs,
    cases: FloatGrid,
    sums: FloatGrid,
    left: float,
    sides: Sides,
    next_distinct: Ints,
    node: Summary,
    bar: float,
) -> tuple[float, int, float]:
    """Squared error, and Gini on two classes, which is twice the squared error of 0 and 1."""
    width = sums.shape[1]
    shift = sums[sides.row, width - 1] / sides.weight
    excess = sums[LEFT, width - 1] - shift * left
    scale = width * sides.weight
    best, limit = (0.0, -1, 0.0), bar / scale
    for position in range(len(line) - 1):
        slot = line[position] & SLOT_MASK
        weight = cases[slot, WEIGHT]
        left += weight
        excess += weight * (cases[slot, TARGET] - node.mean - shift)
        spread = left * (sides.weight - left)
        if excess * excess > limit * spread and _admits(line, position, left, sides, next_distinct):
            decrease = excess * excess / spread * scale
            best, limit = (decrease, position, left), (decrease + node.tie) / scale
    return best


@helper
def scan_classes(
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
    """Entropy, and Gini on any number of classes. A step's cost does not depend on how many."""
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
