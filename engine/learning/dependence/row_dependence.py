"""Which rows belong to one customer, and which came later: as the user says, else as found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.column import Column
from engine.data.roles import repeating_identifiers
from engine.errors import UserError
from engine.kernels.arrays import Floats, Longs
from engine.learning.dependence.calendars import (
    ChangeWithTime,
    calendars,
    change_with_time,
    date_parts,
    doubtful_calendars,
    is_passed_wave,
)
from engine.learning.dependence.copies import originals_of
from engine.learning.dependence.customers import best_identifier, keys_of, telltale_columns
from engine.learning.dependence.near_copies import near_originals
from engine.learning.dependence.stamps import Stamps, by_name, stamps_of
from engine.phrases import quoted

NO_COLUMN = ""  # as the group or the time: there is none, so don't look for one


@dataclass(frozen=True, eq=False)
class Customers:
    keys: Longs  # per row of the table
    columns: tuple[str, ...]  # that tell them apart; none where the rows are copies
    are_near_copies: bool = False  # rather than exact ones


@dataclass(frozen=True, eq=False)
class RowDependence:
    columns: tuple[Column, ...]  # in use or not
    features: tuple[Column, ...]
    target: Column
    rows: Longs
    are_counted: bool = False  # then rows are alike by design
    weights: Floats | None = None  # per row of the table
    group: Column | str | None = None  # a column, `NO_COLUMN`, or None to look for one
    time: Column | str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.group, Column) and np.ptp(self.group.keys[self.rows]) == 0:
            raise UserError(
                f"Every row has the same {quoted(self.group.name)}, so no group is left to test on."
            )
        if isinstance(self.time, Column):
            name = quoted(self.time.name)
            if not can_be_time(self.time):
                raise UserError(f"The time column {name} must hold dates, numbers or an order.")
            values = self.time.values[self.rows]
            if not np.fmin.reduce(values) < np.fmax.reduce(values):
                raise UserError(f"No row is later than another in {name}, the time column.")

    @cached_property
    def stamps(self) -> Stamps:
        """Per row of the table; 0 for those that are not in use."""
        stamps = np.zeros(len(self.target.values), np.uint64)
        stamps[self.rows] = stamps_of((*self.features, self.target), self.rows)
        return stamps

    @cached_property
    def rows_by_stamp(self) -> Longs:
        """As if shuffled, yet the same however the sheet is sorted."""
        return self.rows[np.argsort(self.stamps[self.rows])]

    @cached_property
    def content_order(self) -> Longs:
        """Likewise, with each customer's rows together."""
        rows, keys = self.rows_by_stamp, self.customer_keys
        if keys is None and self.weights is None:
            return rows
        stamps = self.stamps[rows]
        ranks: list[NDArray[Any]] = [stamps]
        if self.weights is not None:
            ranks.insert(0, self.weights[rows])
        if keys is not None:
            of_customer = np.zeros(keys.max() + 1, np.uint64)
            np.add.at(of_customer, keys[rows], stamps)
            ranks += [keys[rows], of_customer[keys[rows]]]
        return rows[np.lexsort(ranks)]

    @cached_property
    def customers(self) -> Customers | None:
        if isinstance(self.group, str):
            return None
        identifiers = [] if self.group else repeating_identifiers(self.columns)
        if column := self.group or best_identifier(identifiers, self.target, self.rows):
            return Customers(column.keys.astype(np.int64), (column.name,))
        if self.are_counted:
            return None
        rows, columns = self.rows_by_stamp, [c.values for c in (*self.features, self.target)]
        copies = originals_of(columns, rows, self.stamps[rows])
        facts = telltale_columns(self.features, self.target, rows)
        keys = np.zeros(len(self.target.values), np.int64)
        if facts and (copies is None or len(facts) < len(self.features)):
            keys[rows] = keys_of(facts, rows)
            return Customers(keys, tuple(column.name for column in facts))
        if (near := near_originals(self.features, self.target, rows)) is not None:
            return Customers(near, (), are_near_copies=True)
        return None if copies is None else Customers(copies, ())

    @property
    def customer_keys(self) -> Longs | None:
        return self.customers.keys if self.customers else None

    @cached_property
    def _change_with_time(self) -> ChangeWithTime:
        if self.time is not None:
            return ChangeWithTime(self.time if isinstance(self.time, Column) else None)
        return self._change_with(calendars(self._others, self.rows))

    @property
    def _others(self) -> list[Column]:
        return by_name(column for column in self.columns if column.name != self.target.name)

    def _change_with(self, dates: list[Column]) -> ChangeWithTime:
        if not dates:
            return ChangeWithTime()
        features, rows = by_name(self.features), self.rows_by_stamp
        return change_with_time(dates, features, self.target, rows, self.customer_keys)

    @property
    def calendar(self) -> Column | None:
        """The date by which tested rows must come later."""
        return self._change_with_time.drifting

    @cached_property
    def dates_in_doubt(self) -> tuple[Column, ...]:
        """The outcome changes with them, but they may as well be facts as the time of recording."""
        if self.time is not None or self.calendar:
            return ()
        doubtful = self._change_with(
            doubtful_calendars(self._others, self.rows, self.customer_keys)
        )
        return (
            *self._change_with_time.trends,
            *filter(None, [doubtful.drifting]),
            *doubtful.trends,
        )

    @cached_property
    def passed_waves(self) -> frozenset[str]:
        """Judged on all rows, so that a test's trees leave out the dates that the tree does."""
        dates = calendars(self.features, self.rows)
        waves = (c.name for c in dates if is_passed_wave(c, self.target, self.rows))
        # With the month, the day's number would single out each stormy day of the past.
        days = (name for name, part in self.calendar_parts.items() if part == "day")
        return frozenset([*waves, *days])

    @cached_property
    def calendar_parts(self) -> dict[str, str]:
        """See `date_parts`."""
        return date_parts(self.calendar, self.features, self.rows_by_stamp) if self.calendar else {}


def can_be_time(column: Column) -> bool:
    return column.field.is_measured or bool(column.field.order)


def times_in(column: Column, rows: Longs) -> Floats:
    """A blank counts as the earliest, and so is never tested."""
    values = column.values[rows]
    if column.field.order:
        ranks = np.array([*column.field.ranks(), np.nan])
        values = ranks[np.nan_to_num(values, nan=-1).astype(np.int64)]
    return np.where(np.isnan(values), np.fmin.reduce(values), values)
