"""Impurity as a function of sums of weights."""

import math

from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.kernels.compiler import helper, inlined
from engine.kernels.structures import (
    ALL,
    C45_TIE,
    ENTROPY,
    FEW_CLASSES,
    LABEL_MASK,
    LABEL_SHIFT,
    POISSON,
    RELATIVE_TIE,
    SLOT_MASK,
    SQUARED_ERROR,
    TARGET,
    WEIGHT,
    Rules,
    Summary,
)

ROUNDING = 1e-13  # what running sums over a million rows may drift by, relative to their size
NO_EVENTS = 1e-11  # of a node's, which is what a subtraction may leave of none
IMPOSSIBLE = -1e300  # as a purity


@inlined
def n_log_n(weight: float, table: Floats, whole: bool) -> float:
    if whole:
        return table[int(weight)]
    return weight * math.log2(weight) if weight > 0.0 else 0.0


@inlined
def term(amount: float, entropy: bool, table: Floats, whole: bool) -> float:
    return n_log_n(amount, table, whole) if entropy else amount * amount


@inlined
def purity_of_terms(
    terms: float, weight: float, entropy: bool, table: Floats, whole: bool
) -> float:
    """A split's decrease in loss is the purity of its branches less that of their union."""
    return terms - n_log_n(weight, table, whole) if entropy else terms / weight


@inlined
def purity(sums: Floats, weight: float, entropy: bool, table: Floats, whole: bool) -> float:
    terms = 0.0
    for label in range(len(sums)):
        terms += term(sums[label], entropy, table, whole)
    return purity_of_terms(terms, weight, entropy, table, whole)


@inlined
def rate_purity(events: float, exposure: float, all_events: float) -> float:
    """As in scikit-learn, no branch may be without events: its rate would have no logarithm."""
    if events <= NO_EVENTS * all_events or exposure <= 0.0:
        return IMPOSSIBLE
    return 2.0 * events * math.log(events / exposure)


@inlined
def purity_in(
    sums: FloatGrid, row: int, weight: float, rules: Rules, table: Floats, whole: bool
) -> float:
    """Of one row of `sums`, under any criterion."""
    if rules.impurity == POISSON:
        return rate_purity(sums[row, 0], weight, sums[ALL, 0])
    return purity(sums[row], weight, rules.impurity == ENTROPY, table, whole)


@inlined
def add_case(sums: Floats, cases: FloatGrid, entry: int, regression: bool, mean: float) -> float:
    """Count a row into `sums`, and return its weight."""
    target, weight = cases[entry & SLOT_MASK, TARGET], cases[entry & SLOT_MASK, WEIGHT]
    if regression:
        sums[0] += weight * (target - mean)
    else:
        sums[int(target)] += weight
    return weight


@inlined
def label_of(entry: int) -> int:
    return entry >> LABEL_SHIFT & LABEL_MASK


@inlined
def size_of(cases: FloatGrid, entry: int) -> float:
    return float(cases[entry & SLOT_MASK, cases.shape[1] - 1])


@helper
def total_size(line: Longs, cases: FloatGrid, weight: float) -> float:
    """Of rows whose `weight` is known."""
    if cases.shape[1] == 2:
        return weight
    size = 0.0
    for entry in line:
        size += size_of(cases, entry)
    return size


@inlined
def clear(sums: Floats) -> None:
    for label in range(len(sums)):
        sums[label] = 0.0


@helper
def summarise(
    line: Longs, cases: FloatGrid, rules: Rules, table: Floats, sums: FloatGrid
) -> Summary:
    """Describe the rows in `line`, and fill `sums[ALL]`."""
    totals = sums[ALL]
    clear(totals)
    if rules.impurity == SQUARED_ERROR:
        return _summarise_numbers(line, cases, totals)
    if rules.impurity == POISSON:
        return _summarise_rates(line, cases, totals)
    weight, whole, plain = 0.0, True, rules.width <= FEW_CLASSES
    for entry in line:
        share = add_case(totals, cases, entry, False, 0.0)
        weight += share
        whole &= share == math.floor(share)
        plain &= share == 1.0
    whole &= weight < len(table)
    heaviest = 0.0
    for total in totals:
        heaviest = max(heaviest, total)
    entropy = rules.impurity == ENTROPY
    scale = abs(n_log_n(weight, table, whole)) if entropy else weight
    loss = max(0.0, (0.0 if entropy else weight) - purity(totals, weight, entropy, table, whole))
    tie = max(RELATIVE_TIE * loss, ROUNDING * scale)
    if rules.c45 and entropy:
        tie = C45_TIE * weight
    size, pure = total_size(line, cases, weight), weight - heaviest < C45_TIE
    return Summary(weight, size, cases.shape[1] > 2, 0.0, loss, tie, pure, whole, plain)


@helper
def _summarise_numbers(line: Longs, cases: FloatGrid, totals: Floats) -> Summary:
    # Measured from one of the values, equal values have exactly that mean.
    origin = cases[line[0] & SLOT_MASK, TARGET]
    weight = 0.0
    for entry in line:
        weight += add_case(totals, cases, entry, True, origin)
    mean = origin + totals[0] / weight
    totals[0] = 0.0
    loss, pure = 0.0, True
    for entry in line:
        target = cases[entry & SLOT_MASK, TARGET]
        loss += add_case(totals, cases, entry, True, mean) * (target - mean) * (target - mean)
        pure &= target == origin
    size, tie = total_size(line, cases, weight), RELATIVE_TIE * loss
    return Summary(weight, size, cases.shape[1] > 2, mean, loss, tie, pure, False, False)


@helper
def _summarise_rates(line: Longs, cases: FloatGrid, totals: Floats) -> Summary:
    """A row's target is its rate, and its weight its exposure."""
    origin = cases[line[0] & SLOT_MASK, TARGET]
    weight, apart, pure = 0.0, 0.0, True
    for entry in line:
        rate = cases[entry & SLOT_MASK, TARGET]
        exposure = add_case(totals, cases, entry, True, 0.0)
        weight, pure = weight + exposure, pure and rate == origin
        if rate > 0.0:
            apart += 2.0 * rate * exposure * math.log(rate)
    loss = 0.0 if pure else max(0.0, apart - rate_purity(totals[0], weight, 0.0))
    size, tie = total_size(line, cases, weight), max(RELATIVE_TIE * loss, ROUNDING * abs(apart))
    return Summary(weight, size, cases.shape[1] > 2, 0.0, loss, tie, pure, False, False)
