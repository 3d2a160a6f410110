"""Finding the date that says when each row arose, where the outcome changes with it."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.data.cells import spread
from engine.data.column import Column
from engine.data.field import SECONDS_PER_DAY, Kind
from engine.data.typing.headings import Heading
from engine.data.typing.periods import period_starts
from engine.kernels.arrays import Floats, Longs
from engine.learning.dependence.customers import plain_outcome

FEWEST_ROWS = 100
FEWEST_DATES = 4
LONGEST_RECORD = 12 * 365 * SECONDS_PER_DAY  # births and hirings span longer than a table's rows
IN_ORDER = 0.9  # the correlation of a date with its place in the file
PERIODS = 4, 12, 36
BEYOND_CHANCE = 3.5  # standard errors
LEAST_DRIFT = 0.01  # as a share of the outcome's variance
LEAST_CHANGE_OF_RELATION = 0.02  # likewise, of how far the rows bear a column out
MOST_RELATIONS, MOST_ROWS_FOR_RELATIONS = 3, 20_000
MONTHS = 12
SAME_PART = 0.75  # of the rows, since one of the two may be in local time
LASTING_CHANGE = 4  # times the largest change the other way


def calendars(columns: Sequence[Column], rows: Longs) -> list[Column]:
    """The dates in which the rows of the future will lie beyond those of the table."""
    dates = ((column, seconds_in(column, rows)) for column in columns if len(rows) >= FEWEST_ROWS)
    return [c for c, seconds in dates if seconds is not None and _is_calendar(c, seconds)]


def date_parts(date: Column, columns: Sequence[Column], rows: Longs) -> dict[str, str]:
    """The columns that repeat its "day", "month" or "year", too seldom round to show a pattern."""
    if date.field.kind is not Kind.DATE:
        return {}
    rows = rows[~np.isnan(date.values[rows])]
    rows = rows[spread(len(rows), MOST_ROWS_FOR_RELATIONS)]
    days = date.values[rows].astype("M8[s]").astype("M8[D]")
    months = days.astype("M8[M]").astype(np.int64)
    parts = {"year": months // MONTHS + 1970}
    if np.ptp(months) < 2 * MONTHS:
        parts["month"] = months % MONTHS + 1
    if np.ptp(months) < MONTHS:
        parts["day"] = (days - days.astype("M8[M]")).astype(np.int64) + 1
    return {
        column.name: part
        for column in columns
        for part, numbers in parts.items()
        if column.field.kind is Kind.NUMBER and np.ptp(numbers)
        if np.mean(column.values[rows] == numbers) > SAME_PART
    }


def doubtful_calendars(
    columns: Sequence[Column], rows: Longs, customers: Longs | None
) -> list[Column]:
    """The other dates by which the sheet is sorted, or that tell one customer's rows apart.

    Sorting may change no tree, only a question.
    """
    sure, found = calendars(columns, rows), []
    for column in (c for c in columns if c not in sure and len(rows) >= FEWEST_ROWS):
        seconds = seconds_in(column, rows)
        if seconds is not None and _may_be_calendar(column, seconds):
            known = seconds[~np.isnan(seconds)]
            is_sorted = abs(np.corrcoef(known, np.arange(len(known)))[0, 1]) > IN_ORDER
            if is_sorted or (customers is not None and _is_once_each(seconds, customers[rows])):
                found.append(column)
    return found


def _is_once_each(times: Floats, owners: Longs) -> bool:
    """As in a table with a row for each customer and year."""
    visits = np.unique(owners * len(times) + np.unique(times, return_inverse=True)[1])
    return len(visits) == len(times) >= 2 * len(np.unique(owners))


def seconds_in(column: Column, rows: Longs) -> Floats | None:
    """Of dates, or roughly of the likes of 2024, 202401, 20240131 and 2024-Q1; else None."""
    if column.field.ordered and (starts := period_starts(column.field.categories)):
        places = np.nan_to_num(column.values[rows], nan=-1).astype(np.int64)
        return np.array([*starts, np.nan])[places] * 365 * SECONDS_PER_DAY
    if column.field.kind is not Kind.NUMBER:
        return column.values[rows] if column.field.kind is Kind.DATE else None
    for part in (rows[:100], rows):
        codes = column.values[part]
        if Heading(column.name).mentions_a_year:
            codes = np.where(codes < 1e4, codes * 100 + 1, codes)
        codes = np.where(codes < 1e6, codes * 100 + 1, codes)
        year, month, day = codes // 10_000, codes // 100 % 100, codes % 100
        is_date = (abs(year - 2025) <= 75) & (abs(month - 6.5) < 6) & (abs(day - 16) <= 15)
        if not (is_date & (codes % 1 == 0) | np.isnan(codes)).all():
            return None
    return ((year * 12 + month) * 30.44 + day) * SECONDS_PER_DAY


def _may_be_calendar(column: Column, values: Floats) -> bool:
    heading, known = Heading(column.name), values[~np.isnan(values)]
    is_a_fact = heading.mentions_birth or heading.mentions_making  # new rows bring old ones
    # A date that many rows lack, such as that of leaving, is not when they arose.
    if is_a_fact or len(known) < 0.9 * len(values):
        return False
    return len(np.unique(known)) >= FEWEST_DATES and bool(np.ptp(np.quantile(known, [0.3, 0.8])))


def _is_calendar(column: Column, values: Floats) -> bool:
    if not _may_be_calendar(column, values):
        return False
    heading, known = Heading(column.name), values[~np.isnan(values)]
    is_brief = np.ptp(np.quantile(known, [0.02, 0.98])) < LONGEST_RECORD
    # A plain year may as well be that of a car for sale.
    is_plain_year = column.field.kind is Kind.NUMBER and np.nanmax(column.values) < 1e4
    return bool((is_brief and not is_plain_year) or heading.names_an_occasion)


class ChangeWithTime(NamedTuple):
    drifting: Column | None = None  # the outcome goes up and down with it, or what tells it changes
    trends: tuple[Column, ...] = ()  # the outcome only rises or only falls with these


def change_with_time(
    dates: Sequence[Column],
    features: Sequence[Column],
    target: Column,
    rows: Longs,
    customers: Longs | None,
) -> ChangeWithTime:
    """As far as it is beyond chance. `rows` are in no order that means anything.

    A trend alone is no drift: those who last bought long ago leave more often, on any day.
    """
    outcome, others = plain_outcome(target, rows), [c for c in features if c not in dates]
    owners = np.arange(len(rows)) if customers is None else customers[rows]
    times, some = [_times(date, rows) for date in dates], slice(MOST_ROWS_FOR_RELATIONS)

    def of_outcome(when: Floats, *, beyond_trend: bool) -> float:
        return max(_drift(when, outcome, owners, count, beyond_trend) for count in PERIODS)

    def of_relations(when: Floats) -> float:
        period = periods_of(when[some], PERIODS[1])
        levels = np.bincount(period, outcome[some]) / np.bincount(period)
        relations = _relations(others, outcome[some] - levels[period], rows[some])
        drifts = (_drift(when[some], each, owners[some], n) for each in relations for n in PERIODS)
        return max(drifts, default=0)

    drifts = [of_outcome(when, beyond_trend=True) for when in times]
    if max(drifts) >= LEAST_DRIFT:
        return ChangeWithTime(dates[int(np.argmax(drifts))])
    drifts = [of_relations(when) for when in times]
    if max(drifts) >= LEAST_CHANGE_OF_RELATION:
        return ChangeWithTime(dates[int(np.argmax(drifts))])
    has_trend = (of_outcome(when, beyond_trend=False) >= LEAST_DRIFT for when in times)
    return ChangeWithTime(trends=tuple(compress(dates, has_trend)))


def _relations(features: Sequence[Column], outcome: Floats, rows: Longs) -> list[Floats]:
    """For the most telling columns, how far each row bears them out, less the usual."""
    found = []
    for column in features:
        values = np.nan_to_num(column.values[rows], nan=-np.inf)
        is_category = column.field.kind is Kind.CATEGORY
        parts = np.unique(values, return_inverse=True)[1] if is_category else periods_of(values, 8)
        sizes, sums = np.bincount(parts), np.bincount(parts, outcome)
        foretold = (sums[parts] - outcome) / np.maximum(sizes[parts] - 1, 1)  # by the other rows
        if (merit := foretold @ outcome) > 0:
            found.append((merit, foretold * outcome))
    found.sort(key=lambda each: -each[0])
    return [series - series.mean() for _, series in found[:MOST_RELATIONS]]


def _times(date: Column, rows: Longs) -> Floats:
    seconds = seconds_in(date, rows)
    assert seconds is not None
    return seconds


def is_passed_wave(date: Column, target: Column, rows: Longs) -> bool:
    """Whether the outcome rose and fell again, with no far greater change that lasted."""
    outcome, period = plain_outcome(target, rows), periods_of(_times(date, rows), PERIODS[1])
    before = np.cumsum(np.bincount(period, outcome))[:-1]
    share = np.cumsum(np.bincount(period))[:-1] / len(rows)
    errors = np.sqrt(outcome @ outcome * share * (1 - share))
    changes = before / np.maximum(errors, 1e-12)
    lesser, greater = sorted([changes.max(initial=0), -changes.min(initial=0)])
    return bool(lesser > BEYOND_CHANCE and greater < LASTING_CHANGE * lesser)


def periods_of(times: Floats, count: int) -> Longs:
    """From 0 up, about `count` stretches of equally many rows. Blanks come first."""
    times = np.nan_to_num(times, nan=-np.inf)
    cuts = np.unique(np.quantile(times, np.arange(1, count) / count, method="lower"))
    return np.unique(np.searchsorted(cuts, times), return_inverse=True)[1]


def _drift(
    times: Floats, outcome: Floats, owners: Longs, count: int, beyond_trend: bool = False
) -> float:
    """The share of the variance between periods, less chance's; 0 if chance may explain it."""
    period = periods_of(times, count)
    sizes, total = np.bincount(period), float(outcome @ outcome)
    if not total or len(sizes) < 2 or len(outcome) < 10 * count:
        return 0.0
    means, free = np.bincount(period, outcome) / sizes, len(sizes) - 1
    between = float(sizes @ means**2)
    if beyond_trend:
        trend = min(
            _rising(means, sizes), -_rising(-means, sizes), key=lambda t: sizes @ (means - t) ** 2
        )
        between, free = float(sizes @ (means - trend) ** 2), max(len(sizes) - len(set(trend)), 1)
        outcome = outcome - trend[period]
    # One customer's rows in a period vary as one.
    visit = np.unique(owners * len(sizes) + period, return_inverse=True)[1]
    noise = float((np.bincount(visit, outcome) ** 2).sum()) / len(outcome)
    # Wilson and Hilferty's cube root makes a chi-square normal.
    usual, error = 1 - 2 / (9 * free), np.sqrt(2 / (9 * free))
    is_sure = between > free * noise * (usual + BEYOND_CHANCE * error) ** 3
    return (between - free * noise) / total if is_sure else 0.0


def _rising(means: Floats, sizes: Longs) -> Floats:
    """The nearest levels that never fall: isotonic regression, by its min-max formula."""
    sums, counts = (np.append(0, np.cumsum(each)) for each in (means * sizes, sizes))
    # [first, last]: the mean of the periods from one to the other
    runs = (sums[1:] - sums[:-1, None]) / np.maximum(counts[1:] - counts[:-1, None], 1)
    return np.array([runs[: n + 1, n:].min(axis=1).max() for n in range(len(means))])
