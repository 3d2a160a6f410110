"""Finding the rows of one customer, by an identifier or by the facts that they repeat.

A tree that is tested on more rows of the customers it was grown on seems to have learnt what it
has only memorised.
"""

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.column import Column
from engine.data.field import Kind
from engine.data.typing.headings import Heading
from engine.kernels.arrays import Floats, Longs
from engine.learning.dependence.stamps import MIXER, by_name, plain_values, stamps_of
from engine.statistics import likeness, ranks_of

Marks = NDArray[np.uint32]

FEWEST_CUSTOMERS = 8
MANY_CUSTOMERS = 20  # fewer may as well be shops or regions, which new rows come from again
FEWEST_REPEATS = 0.05  # as a share of the rows; fewer hardly move a verdict
LARGEST_CUSTOMER = 0.2  # likewise; a value in more rows stands for "nobody" or for a kind

SEEDS, TRIES = 12, 3  # columns from which to look for the others, and sets of them to test
MOST_COLUMNS = 60  # those with the most values
MOST_ROWS = 30_000
_POSITION_BITS = np.uint64(16)  # enough for twice as many
USUAL_ROWS_EACH, MOST_ROWS_EACH = 20, 100  # on average
MOST_COMPARED = 1_000  # customers, for each of whom the likest other is found
# Columns that are merely related leave many rows without a mate.
MOST_ALONE, USUAL_SINGLES = 0.35, 0.55  # as shares of the rows, and of the customers
FEWEST_MATES = 0.4  # the share of the rows that follow another of their customer
FEWEST_EARLY_PAIRS = 5
BEYOND_CHANCE = 3.5  # standard errors
MOST_DIFFERENCE = 0.7  # in outcome within a customer, as a share of that from the likest other
ONE_OUTCOME = 0.03  # likewise, where the groups could be something else
MOSTLY_ONE_OUTCOME = 0.5  # the share of its variance that lies between a few customers
MOST_ALIKE = 0.75  # the share of all rows that may have the same further facts


def best_identifier(identifiers: Sequence[Column], target: Column, rows: Longs) -> Column | None:
    """Of those that repeat enough: a person's, and the one whose outcomes are most surely alike."""

    def sureness(column: Column) -> float:
        keys = column.keys[rows]
        pairs = np.bincount(keys) @ (np.bincount(keys) - 1.0)
        return float(((np.bincount(keys, outcome) ** 2).sum() - outcome @ outcome) / pairs**0.5)

    def may_be_customers(column: Column) -> bool:
        keys = column.keys[rows].astype(np.int64)
        if not _repeats(keys, FEWEST_REPEATS):
            return False
        if np.count_nonzero(np.bincount(keys)) >= MANY_CUSTOMERS:
            return True
        return _names_people(column) or likeness(outcome[None, :], keys) > MOSTLY_ONE_OUTCOME

    if not identifiers:
        return None
    outcome = plain_outcome(target, rows)
    fit = [column for column in by_name(identifiers) if may_be_customers(column)]
    # New rows bring new people, but the same areas and products again.
    fit = [column for column in fit if _names_people(column)] or fit
    return max(fit, key=sureness) if len(fit) > 1 else next(iter(fit), None)


def _names_people(column: Column) -> bool:
    return Heading(column.name).has_word_for("people")


def plain_outcome(target: Column, rows: Longs) -> Floats:
    """About 0: a number's rank, or whether the class is the commonest."""
    values = plain_values(target, rows)
    if target.field.categories:
        outcome = (values == np.bincount(values.astype(np.int64)).argmax()) * 1.0
    else:
        outcome = ranks_of(values)
    return outcome - outcome.mean()


def _repeats(keys: NDArray[Any], least: float) -> bool:
    sizes = np.bincount(keys)
    is_spread = sizes.max() <= LARGEST_CUSTOMER * len(keys)
    return bool(
        is_spread and FEWEST_CUSTOMERS <= np.count_nonzero(sizes) <= (1 - least) * len(keys)
    )


def telltale_columns(features: Sequence[Column], target: Column, rows: Longs) -> list[Column]:
    """Columns that repeat together, and the outcome with them, as one customer's facts do.

    `rows` are in no order that means anything.
    """
    if len(rows) < 2 * MANY_CUSTOMERS:
        return []
    named = by_name(features)
    some = rows[:: max(1, len(rows) // 2_000)]
    variety = [len(np.unique(column.values[some])) for column in named]
    columns = [named[i] for i in np.argsort(variety, kind="stable")[::-1][:MOST_COLUMNS]]
    tried, tries = set[str](), 0
    seeds = (c for c in columns if c.name not in tried and _may_seed(c, rows))
    is_long = len(rows) >= 10 * MOST_ROWS
    all_marks = cache(partial(_marks, columns, rows))
    for _, seed in zip(range(TRIES if is_long else SEEDS), seeds, strict=False):
        is_chosen = stamps_of([seed], rows) >> np.uint64(40) <= (MOST_ROWS << 24) // len(rows)
        places = np.random.default_rng(0).permutation(np.flatnonzero(is_chosen))[: 2 * MOST_ROWS]
        part = rows.take(places)
        marks = _marks(columns, part) if is_long else all_marks().take(places, axis=0)
        found = _companions(seed, columns, part, marks) if len(part) > 1 else [seed]
        tried.update(column.name for column in found)
        if len(part) > 1 and _are_customers(found, target, part):
            return [column for column in features if column in found]
        if (tries := tries + (len(found) > 1)) == TRIES:
            break
    return []


def keys_of(columns: Sequence[Column], rows: Longs) -> Longs:
    """From 0 up, one number for the rows that agree in all these columns."""
    return np.unique(stamps_of(columns, rows), return_inverse=True)[1]


def _may_seed(column: Column, rows: Longs) -> bool:
    """With enough mates, the first 10·√n of n shuffled rows should hold 40 pairs or more."""
    first = rows[: 10 * math.isqrt(len(rows))]
    if len(first) < len(rows) and len(first) - _distinct(column, first) < FEWEST_EARLY_PAIRS:
        return False
    return FEWEST_CUSTOMERS <= _distinct(column, rows) <= (1 - FEWEST_MATES) * len(rows)


def _distinct(column: Column, rows: Longs) -> int:
    return int(np.count_nonzero(np.diff(np.sort(column.values.take(rows).view(np.int64))))) + 1


def _mates(keys: NDArray[Any]) -> tuple[Longs, Longs]:
    """Pairs of positions with one key. Sorting each key with its position spares an argsort."""
    marked = np.sort(keys.astype(np.uint64) << _POSITION_BITS | np.arange(len(keys), dtype="u8"))
    order, ascending = marked.astype(np.uint16).astype(np.int64), marked >> _POSITION_BITS
    same = ascending[1:] == ascending[:-1]
    return order[1:].compress(same), order[:-1].compress(same)


def _marks(columns: list[Column], rows: Longs) -> Marks:
    """[row, column]: equal for equal cells. Two rows are then compared by two reads of memory."""
    marks = np.empty((len(columns), len(rows)), np.uint32)
    for line, column in zip(marks, columns, strict=True):
        line[:] = column.values.take(rows).view(np.uint64) * MIXER >> np.uint64(32)
    return np.ascontiguousarray(marks.T)


def _companions(seed: Column, columns: list[Column], rows: Longs, marks: Marks) -> list[Column]:
    """Rows that agree in the seed by being one customer's agree in all of their other facts."""
    found, (one, other) = [seed], _mates(stamps_of([seed], rows))
    chance = _shares_equal(marks[1:], marks[:-1])
    is_open = (chance < 0.95) & np.array([column is not seed for column in columns])
    while len(one):
        lead = _shares_equal(marks.take(one, axis=0), marks.take(other, axis=0)) - chance
        error = np.sqrt((chance * (1 - chance) + 1 / len(one)) / len(one))
        excess = is_open * (lead > BEYOND_CHANCE * error) * lead / np.maximum(1 - chance, 1e-9)
        joining = (excess > 0) & (excess >= excess.max() - 1e-9)
        if not joining.any():
            break
        more = [*found, *(columns[position] for position in np.flatnonzero(joining))]
        one, other = _mates(stamps_of(more, rows))
        # A column that would part most customers' rows varies within them.
        if len(one) < FEWEST_MATES * len(rows):
            break
        found, is_open = more, is_open & ~joining
    return found


def _shares_equal(these: Marks, those: Marks) -> Floats:
    """Per column."""
    return np.einsum("ij->j", (these == those).view(np.uint8), dtype=np.uint16) / len(these)


def _are_customers(columns: list[Column], target: Column, rows: Longs) -> bool:
    """Whether the outcome follows the very rows, and not just their values."""
    if len(columns) == 1 and columns[0].field.kind is not Kind.NUMBER:
        return False  # see `may_be_income`
    keys = keys_of(columns, rows)
    sizes = np.bincount(keys)
    if np.sum(sizes == 1) > MOST_ALONE * len(rows) or not _repeats(keys, FEWEST_MATES):
        return False
    # A brand or a town comes with facts of its own too, but new rows bring the same ones again.
    is_kind = any(len(c.field.categories) >= 0.9 * len(sizes) for c in columns)
    are_few = sizes.mean() > MOST_ROWS_EACH or len(sizes) < MANY_CUSTOMERS
    if is_kind and (len(columns) < 3 or are_few):
        return False
    outcome = target.values[rows] if target.field.categories else ranks_of(target.values[rows])

    def differences(one: Longs, other: Longs) -> Floats:
        apart = outcome[one] - outcome[other]
        return (apart != 0) * 1.0 if target.field.categories else apart**2

    one, other = _mates(keys)
    at_random = differences(np.arange(1, len(rows)), np.arange(len(rows) - 1)).mean()
    # One column alone is more often a day or a product than a customer's income.
    is_lone = np.bincount(keys_of(columns[1:], rows)).max() > MOST_ALIKE * len(rows)
    has_one_outcome = differences(one, other).mean() < ONE_OUTCOME * at_random
    may_be_income = has_one_outcome and columns[0].field.kind is Kind.NUMBER and not are_few
    if is_lone and not may_be_income:
        return False
    firsts = np.unique(keys, return_index=True)[1]
    asked = np.unique(keys[one], return_index=True)[1][:MOST_COMPARED]
    among = firsts[np.union1d(keys[one[asked]], np.arange(min(len(firsts), 2 * MOST_COMPARED)))]
    distance = np.zeros((len(asked), len(among)), np.float32)
    for column in columns:
        place = column.values[rows] if column.field.categories else ranks_of(column.values[rows])
        place = np.nan_to_num(place, nan=-1).astype(np.float32)
        distance += np.minimum(np.abs(place[one[asked], None] - place[among]), 0.5)
    distance[keys[one[asked], None] == keys[among]] = np.inf
    likest = np.zeros(len(firsts), np.int64)
    likest[keys[one[asked]]] = 1 + among[distance.argmin(axis=1)]
    one, other = (side[likest[keys[one]] > 0] for side in (one, other))
    within, between = differences(one, other), differences(one, likest[keys[one]] - 1)
    if is_lone and abs(between.mean() - at_random) > at_random / 2:
        return False  # the outcome follows that number, or alternates with it
    leads = np.bincount(keys[one], between - within)
    errors = BEYOND_CHANCE if within.any() else BEYOND_CHANCE - 1
    is_sure = leads.sum() > errors * np.sqrt(leads @ leads)
    if are_few:  # too few to be sure, but several facts and one outcome in so many rows are rare
        is_sure = between.mean() > at_random / 3
    is_unusual = (
        is_kind or are_few or sizes.mean() > USUAL_ROWS_EACH or np.mean(sizes == 1) > USUAL_SINGLES
    )
    most = ONE_OUTCOME if is_unusual else MOST_DIFFERENCE
    return bool(is_sure and within.sum() < most * between.sum())
