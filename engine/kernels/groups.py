"""The best way to put a node's categories in two groups.

`tally` has a row of sums for each category present, then the columns named in `significance`.
The best grouping so far is kept in `ordering[SIDE]`, where 0 is the left.
"""

from typing import NamedTuple

from engine.kernels.arrays import FloatGrid, Floats, IntGrid, Ints, Longs
from engine.kernels.compiler import helper, inlined
from engine.kernels.criteria import (
    add_case,
    clear,
    label_of,
    n_log_n,
    purity_of_terms,
    rate_purity,
    term,
    total_size,
)
from engine.kernels.significance import TALLY_KEY, TALLY_SIZE
from engine.kernels.structures import (
    ALL,
    BLANKS,
    C45_TIE,
    CODE,
    DIRECTION,
    ENTROPY,
    LEFT,
    MOST_CATEGORIES_TRIED_IN_FULL,
    ORDER,
    POISSON,
    RANK_SHIFT,
    SIDE,
    SQUARED_ERROR,
    Blanks,
    Rules,
    Summary,
)

MOST_CLASS_ORDERINGS = 8
MOST_REFINEMENTS = 4


class Grouping(NamedTuple):
    purity: float
    left_weight: float
    blank_side: int


NO_PURITY = -1e308


@helper
def tally_categories(
    line: Longs, cases: FloatGrid, rules: Rules, node: Summary, tally: FloatGrid, ordering: IntGrid
) -> int:
    """Fill a row of `tally` for each category in `line`, and return their number."""
    regression = rules.impurity >= SQUARED_ERROR
    present, position = 0, 0
    while position < len(line):
        code, row, weight = line[position] >> RANK_SHIFT, tally[present], 0.0
        clear(row[: rules.width])
        start = position
        if node.plain:
            ones, twos = 0, 0
            while position < len(line) and line[position] >> RANK_SHIFT == code:
                label = label_of(line[position])
                ones, twos, position = ones + (label & 1), twos + (label >> 1), position + 1
            weight = float(position - start)
            # With fewer classes, the spare counts fall on columns that are written below.
            row[0], row[1], row[2] = weight - ones - twos, ones, twos
        else:
            while position < len(line) and line[position] >> RANK_SHIFT == code:
                weight += add_case(row, cases, line[position], regression, node.mean)
                position += 1
        row[rules.width] = weight
        row[rules.width + TALLY_SIZE] = total_size(line[start:position], cases, weight)
        ordering[CODE, present] = code
        present += 1
    return present


@inlined
def _move_left(sums: FloatGrid, tally: FloatGrid, category: int) -> float:
    width = sums.shape[1]
    for label in range(width):
        sums[LEFT, label] += tally[category, label]
    return tally[category, width]


@inlined
def _judge(
    sums: FloatGrid,
    left: float,
    left_size: float,
    blanks: Blanks,
    rules: Rules,
    node: Summary,
    table: Floats,
) -> Grouping:
    """The grouping in `sums[LEFT]`, with the blanks on the better side."""
    entropy, least = rules.impurity == ENTROPY, rules.min_leaf - C45_TIE
    best = Grouping(NO_PURITY, 0.0, 1)
    for joined in range(2 if blanks.weight > 0.0 else 1):
        weight, size = left + joined * blanks.weight, left_size + joined * blanks.size
        if size < least or node.size - size < least or weight >= node.weight:
            continue
        left_terms, right_terms = 0.0, 0.0
        for label in range(rules.width):
            amount = sums[LEFT, label] + joined * sums[BLANKS, label]
            left_terms += term(amount, entropy, table, node.whole)
            right_terms += term(sums[ALL, label] - amount, entropy, table, node.whole)
        purity = purity_of_terms(left_terms, weight, entropy, table, node.whole)
        purity += purity_of_terms(right_terms, node.weight - weight, entropy, table, node.whole)
        if rules.impurity == POISSON:
            events, all_events = sums[LEFT, 0] + joined * sums[BLANKS, 0], sums[ALL, 0]
            purity = rate_purity(events, weight, all_events)
            purity += rate_purity(all_events - events, node.weight - weight, all_events)
        if purity > best.purity + node.tie:
            best = Grouping(purity, weight, 1 - joined)
    return best


@helper
def best_grouping(
    tally: FloatGrid,
    places: Ints,
    ordering: IntGrid,
    subsets: FloatGrid,
    sums: FloatGrid,
    blanks: Blanks,
    rules: Rules,
    node: Summary,
    table: Floats,
) -> Grouping:
    """`tally` is cut to the categories present; `places` is empty unless they are ordered.

    The purity is `NO_PURITY` if nothing fits.
    """
    best = Grouping(NO_PURITY, 0.0, 1)
    if len(places):
        for category in range(len(tally)):
            tally[category, rules.width + TALLY_KEY] = places[ordering[CODE, category]]
        return _scan_ordering(tally, ordering, sums, blanks, rules, node, table, best)
    if rules.width > 2 and len(tally) <= MOST_CATEGORIES_TRIED_IN_FULL:
        return _try_every_grouping(tally, ordering, subsets, sums, blanks, rules, node, table)
    by_class = 1 if rules.width <= 2 else min(rules.width, MOST_CLASS_ORDERINGS)
    label = -1
    for attempt in range(by_class + (MOST_REFINEMENTS if rules.width > 2 else 0)):
        clear(sums[DIRECTION])
        if attempt < by_class:
            label = _next_heaviest(sums[ALL], label) if rules.width > 2 else 0
            sums[DIRECTION, label] = 1.0
        elif best.purity > NO_PURITY:
            _contrast_sides(tally, ordering, sums, best.left_weight, node.weight)
        _key_by_direction(tally, sums)
        found = _scan_ordering(tally, ordering, sums, blanks, rules, node, table, best)
        if attempt >= by_class and found.purity == best.purity:
            break
        best = found
    return best


@helper
def _try_every_grouping(
    tally: FloatGrid,
    ordering: IntGrid,
    subsets: FloatGrid,
    sums: FloatGrid,
    blanks: Blanks,
    rules: Rules,
    node: Summary,
    table: Floats,
) -> Grouping:
    """A grouping's number has a bit for each category on the left, and the top one for blanks.

    The last category stays on the right. Each loop runs over all groupings, so it is vectorised.
    """
    without_blanks = 1 << (len(tally) - 1)
    count = without_blanks * (2 if blanks.weight > 0.0 else 1)
    amounts, lefts, rights = subsets[0, :count], subsets[1, :count], subsets[2, :count]
    entropy, whole, least = rules.impurity == ENTROPY, node.whole, rules.min_leaf - C45_TIE
    clear(lefts)
    clear(rights)
    for label in range(rules.width):
        total = sums[ALL, label]
        if total > 0.0:
            _sum_subsets(tally[:-1, label], sums[BLANKS, label], amounts)
            if entropy:
                for members in range(count):
                    lefts[members] += n_log_n(amounts[members], table, whole)
                    rights[members] += n_log_n(total - amounts[members], table, whole)
            else:
                for members in range(count):
                    lefts[members] += amounts[members] * amounts[members]
                    rights[members] += (total - amounts[members]) * (total - amounts[members])
    _sum_subsets(tally[:-1, rules.width], blanks.weight, amounts)
    sizes = amounts
    if node.is_weighted:
        sizes = subsets[3, :count]
        _sum_subsets(tally[:-1, rules.width + TALLY_SIZE], blanks.size, sizes)
    best, bar, best_members = Grouping(NO_PURITY, 0.0, 1), NO_PURITY, 0
    for members in range(count):
        left, right = amounts[members], node.weight - amounts[members]
        if entropy:
            purity = lefts[members] - n_log_n(left, table, whole)
            purity += rights[members] - n_log_n(right, table, whole)
        else:
            purity = (lefts[members] * right + rights[members] * left) / (left * right + 1e-300)
        size = sizes[members]
        if purity > bar and min(size, node.size - size) >= least and members != without_blanks:
            best = Grouping(purity, left, 1 if members < without_blanks else 0)
            bar, best_members = purity + node.tie, members % without_blanks
    for category in range(len(tally)):
        ordering[SIDE, category] = 1 - (best_members >> category & 1)
    return best


@helper
def _sum_subsets(items: Floats, last_item: float, sums: Floats) -> None:
    sums[0], size, position = 0.0, 1, 0
    while size < len(sums):
        item = items[position] if position < len(items) else last_item
        without, including = sums[:size], sums[size : 2 * size]
        for members in range(size):
            including[members] = without[members] + item
        size, position = 2 * size, position + 1


@helper
def _scan_ordering(
    tally: FloatGrid,
    ordering: IntGrid,
    sums: FloatGrid,
    blanks: Blanks,
    rules: Rules,
    node: Summary,
    table: Floats,
    best: Grouping,
) -> Grouping:
    """Order the categories by their keys, and improve on `best` if a cut does."""
    sort_categories(tally[:, rules.width + TALLY_KEY], ordering[ORDER])
    clear(sums[LEFT])
    left, left_size, best_position = 0.0, 0.0, -1
    for position in range(len(tally) - 1):
        left += _move_left(sums, tally, ordering[ORDER, position])
        left_size += tally[ordering[ORDER, position], rules.width + TALLY_SIZE]
        found = _judge(sums, left, left_size, blanks, rules, node, table)
        if found.purity > best.purity + node.tie:
            best, best_position = found, position
    if best_position >= 0:
        for position in range(len(tally)):
            ordering[SIDE, ordering[ORDER, position]] = position > best_position
    return best


@helper
def _key_by_direction(tally: FloatGrid, sums: FloatGrid) -> None:
    width = sums.shape[1]
    for category in range(len(tally)):
        along = 0.0
        for label in range(width):
            along += sums[DIRECTION, label] * tally[category, label]
        tally[category, width + TALLY_KEY] = along / tally[category, width]


@helper
def sort_categories(keys: Floats, order: Ints) -> None:
    """Shell sort: numba's own sorts allocate, and take seconds to compile."""
    for category in range(len(keys)):
        order[category] = category
    gap = 1
    while gap * 9 < len(keys):
        gap = gap * 3 + 1
    while gap:
        for position in range(gap, len(keys)):
            moving, hole = order[position], position
            while hole >= gap:
                other = order[hole - gap]
                if keys[other] < keys[moving] or (keys[other] == keys[moving] and other < moving):
                    break
                order[hole] = other
                hole -= gap
            order[hole] = moving
        gap //= 3


@helper
def _next_heaviest(totals: Floats, previous: int) -> int:
    found = -1
    for label in range(len(totals)):
        weight = totals[label]
        later = previous < 0 or weight < totals[previous]
        later |= weight == totals[previous] and label > previous
        if later and (found < 0 or weight > totals[found]):
            found = label
    return found


@helper
def _contrast_sides(
    tally: FloatGrid, ordering: IntGrid, sums: FloatGrid, left_weight: float, weight: float
) -> None:
    """Point `sums[DIRECTION]` from the right group's class shares to the left group's."""
    for category in range(len(tally)):
        scale = -1.0 / (weight - left_weight) if ordering[SIDE, category] else 1.0 / left_weight
        for label in range(sums.shape[1]):
            sums[DIRECTION, label] += scale * tally[category, label]
