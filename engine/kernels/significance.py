"""CHAID's tests, as logarithms of p: p itself underflows, and so do the libraries' log tails.

A `tally` has a row per group: its sums as in `structures`, then the columns named below.
"""

import math
from typing import NamedTuple

from engine.kernels.arrays import FloatGrid, Floats, Ints
from engine.kernels.compiler import helper, inlined

# After the sums. SQUARES is of deviations from the mean; WEIGHT_SQUARES is of each case's weight.
TALLY_WEIGHT, TALLY_KEY, TALLY_SIZE, TALLY_SQUARES, TALLY_WEIGHT_SQUARES = range(5)
TALLY_EXTRA_COLUMNS = 5
NEGLIGIBLE = 1e-12  # of the squared error, as rounding leaves it
BOUND_SLACK = 1e-8  # of log p; more than that by which pairs are tied
CONVERGED, TINY, MOST_TERMS = 1e-14, 1e-300, 100_000


class Significance(NamedTuple):
    statistic: float  # chi-square, or F
    df: float
    within_df: float  # F's second
    log_p: float


@helper
def significance_of(tally: FloatGrid, groups: Ints, is_regression: bool) -> Significance:
    """Whether these rows of `tally` differ."""
    statistic, df, within_df = statistic_of(tally, groups, is_regression)
    return Significance(statistic, df, within_df, log_tail(statistic, df, within_df, is_regression))


@helper
def log_tail(statistic: float, df: float, within_df: float, is_regression: bool) -> float:
    if not is_regression:
        return log_chi_square_tail(statistic, df)
    return log_f_tail(statistic, df, within_df) if statistic > 0.0 else 0.0


@inlined
def statistic_of(tally: FloatGrid, groups: Ints, is_regression: bool) -> tuple[float, float, float]:
    """As in `Significance`. Unequal weights count as Kish's effective size."""
    width = tally.shape[1] - TALLY_EXTRA_COLUMNS
    weight, weight_squares = 0.0, 0.0
    for group in groups:
        weight += tally[group, width + TALLY_WEIGHT]
        weight_squares += tally[group, width + TALLY_WEIGHT_SQUARES]
    size, df = weight * weight / weight_squares, len(groups) - 1.0
    between, squares, classes = 0.0, 0.0, 0
    for label in range(width):
        total, apart = 0.0, 0.0
        for group in groups:
            total += tally[group, label]
        for group in groups:
            own = tally[group, width + TALLY_WEIGHT]
            apart += (tally[group, label] - own * total / weight) ** 2 / own
        if is_regression:
            between = apart
        elif total > 0.0:
            between, classes = between + apart / total, classes + 1
    if not is_regression:
        return size * between, df * (classes - 1), 0.0
    total = 0.0
    for group in groups:
        total, squares = total + tally[group, 0], squares + tally[group, width + TALLY_SQUARES]
    within_df, noise = size - len(groups), NEGLIGIBLE * squares
    if between <= noise or within_df <= 0.0 or df <= 0.0:
        return 0.0, df, max(within_df, 0.0)
    f = between / df * within_df / max(squares - total * total / weight - between, noise)
    return f, df, within_df


@inlined
def means_are_apart(tally: FloatGrid, one: int, other: int, largest: float) -> bool:
    """True only if the pair's F exceeds `largest`. It divides nothing, and so is quick."""
    first, second = tally[one, 1 + TALLY_WEIGHT], tally[other, 1 + TALLY_WEIGHT]
    weight, gap = first + second, tally[one, 0] * second - tally[other, 0] * first
    squares = tally[one, 1 + TALLY_SQUARES] + tally[other, 1 + TALLY_SQUARES]
    unit = tally[one, 1 + TALLY_WEIGHT_SQUARES] + tally[other, 1 + TALLY_WEIGHT_SQUARES]
    within_df = weight * weight - 2.0 * unit  # times `unit`
    bar = (largest * unit + NEGLIGIBLE * within_df) * squares * first * second * weight
    return bool(within_df >= unit and gap * gap * within_df > bar)


@inlined
def largest_statistic(log_p: float, most_df: float, is_regression: bool) -> float:
    """A pair with a larger one has a smaller p, unless F's `within_df` is below 1."""
    rest = BOUND_SLACK - log_p  # at least 1 - p
    if rest > 0.5:
        return math.inf
    if is_regression:  # With one degree of freedom, the worst case, t is tan(rest × π/2).
        return 4.0 * rest * rest
    # By the first term of its series, 1 - p ≥ (x/2)^a e^(-x/2) / Γ(a + 1), and e^(-x/2) ≥ 1/e.
    a = most_df / 2.0
    half = math.exp((math.log(rest) + math.lgamma(a + 1.0) + 1.0) / a)
    return 2.0 * half if half <= 1.0 else math.inf


@helper
def log_chi_square_tail(statistic: float, df: float) -> float:
    """By the incomplete gamma function's series below its mode, and its fraction above."""
    a, x = df / 2.0, statistic / 2.0
    if a <= 0.0 or x <= 0.0:
        return 0.0
    if df == 1.0 and x < 500.0:
        return math.log(math.erfc(math.sqrt(x)))
    front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1.0:
        term = total = 1.0 / a
        for n in range(1, MOST_TERMS):
            term *= x / (a + n)
            total += term
            if term < total * CONVERGED:
                break
        return math.log1p(-total * math.exp(front))
    fraction = upper = x + 1.0 - a
    lower = 0.0
    for n in range(1, MOST_TERMS):
        upper, lower = _next_ratios(n * (a - n), x + 2.0 * n + 1.0 - a, upper, lower)
        fraction *= upper * lower
        if abs(upper * lower - 1.0) < CONVERGED:
            break
    return front - math.log(fraction)


@helper
def log_f_tail(f: float, df: float, within_df: float) -> float:
    """By the incomplete beta function's fraction, from the side on which it converges."""
    a, b, odds = within_df / 2.0, df / 2.0, df * f / within_df
    front = b * math.log(odds) - (a + b) * math.log1p(odds)
    front += math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    x = 1.0 / (1.0 + odds)
    is_direct = x < (a + 1.0) / (a + b + 2.0)
    if not is_direct:
        a, b, x = b, a, odds / (1.0 + odds)
    fraction, upper, lower = 1.0, 1.0, 0.0
    for n in range(1, MOST_TERMS):
        m = n // 2
        top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        upper, lower = _next_ratios(top * x / ((a + n - 1.0) * (a + n)), 1.0, upper, lower)
        fraction *= upper * lower
        if n % 2 and abs(upper * lower - 1.0) < CONVERGED:
            break
    log_part = front - math.log(a * fraction)
    return log_part if is_direct else math.log1p(-math.exp(log_part))


@inlined
def _next_ratios(top: float, bottom: float, upper: float, lower: float) -> tuple[float, float]:
    """One step of Lentz's way to evaluate a continued fraction."""
    upper, lower = bottom + top / upper, bottom + top * lower
    return upper if upper != 0.0 else TINY, 1.0 / (lower if lower != 0.0 else TINY)


@helper
def log_bonferroni(
    categories: int, groups: int, is_ordered: bool, has_blanks: bool, room: Floats
) -> float:
    """The ways to form so many groups. Blanks are among the `categories`; `room` holds `groups`."""
    if groups >= categories or groups < 2:
        return 0.0
    if is_ordered and not has_blanks:
        return _log_choose(categories - 1, groups - 1)
    if is_ordered:
        joined = math.log(groups) + _log_choose(categories - 2, groups - 1)
        return _log_sum(_log_choose(categories - 2, groups - 2), joined)
    # Stirling's numbers of the second kind, row by row: `room[k - 1]` is log S(n, k).
    for k in range(groups):
        room[k] = 0.0
    for n in range(3, categories + 1):
        for k in range(min(n - 1, groups), 1, -1):
            room[k - 1] = _log_sum(math.log(k) + room[k - 1], room[k - 2])
    return float(room[groups - 1])


@inlined
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)


@inlined
def _log_sum(one: float, other: float) -> float:
    return max(one, other) + math.log1p(math.exp(-abs(one - other)))
