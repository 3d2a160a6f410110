"""A table as the grower sees it, with its columns sorted once for every fold and regrow."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from engine.data.table import Column, Table
from engine.errors import UserError
from engine.kernels import structures
from engine.kernels.arrays import FloatGrid, Floats, IntGrid, Ints, Longs
from engine.learning.amounts import mean_weight, rows_with_raw_amounts
from engine.learning.dependence.row_dependence import RowDependence
from engine.learning.outcomes import Aim, Outcomes, base_rate_factors, by_row, outcomes_in
from engine.learning.value_order import by_value
from engine.model.grounds import Grounds, grounds_of
from engine.phrases import quoted
from engine.progress import Progress
from engine.targets.target import Target
from engine.threads import Result, in_parallel

LARGEST_TARGET = 1e60  # validation sums fourth powers
LONG_COLUMN = 8_000  # rows; a shorter one is not worth a thread


@dataclass
class _Sorted:
    """Worked out on first use."""

    orders: IntGrid | None = None
    known: list[int] = field(default_factory=list)
    near: tuple[IntGrid, Ints] | None = None
    nlogn: Floats | None = None


class Dataset:
    def __init__(
        self,
        features: tuple[Column, ...],
        outcomes: Outcomes,
        rows: Longs,
        counts: Floats | None,
        weights: Floats | None,
        grounds: Grounds,
        weight_unit: float = 1.0,
    ) -> None:
        self.features, self.grounds = features, grounds
        self.outcomes = outcomes.values  # per row of the table
        self.rows = rows  # those that are included, and have a target and any count or weight
        self.counts = counts  # per row of the table, the cases that it stands for
        self.weights = weights  # likewise, the sampling weight of each of them; 1 on average
        self.weight_unit = weight_unit  # that average, as the table has it
        self.target = outcomes.target
        if self.target.totals_are_sums:
            whole = Sample(self, rows, self.target)
            self.target = self.target.as_seen_in(self.outcomes[rows], whole.sampling_weights(rows))
        self.split_values = self.target.split_values(self.outcomes)
        self.split_factors = self.target.split_factors(self.outcomes)
        self.fields = tuple(column.field for column in features)
        self.category_count = np.array([len(f.categories) for f in self.fields], np.int32)
        self._lock = threading.RLock()
        self._sorted = _Sorted()
        self.dependence = RowDependence(
            (), features, outcomes.column, rows, counts is not None, weights
        )
        self._dependence: dict[tuple[str | None, str | None], RowDependence] = {}

    def dependent_as_in(self, table: Table, group: str | None, time: str | None) -> Dataset:
        """With the table's customers and calendar; see `RowDependence`."""
        if (group, time) not in self._dependence:
            if time and table.column(time).name == self.target.name:
                raise UserError(f"The target, {quoted(time)}, can't also be the time.")
            self._dependence[group, time] = replace(
                self.dependence,
                columns=table.columns,
                group=table.column(group) if group else group,
                time=table.column(time) if time else time,
            )
        return self.with_dependence(self._dependence[group, time])

    def with_dependence(self, dependence: RowDependence) -> Dataset:
        dataset = copy.copy(self)
        dataset.dependence = dependence
        return dataset

    def with_counts(self, counts: Floats) -> Dataset:
        """The same rows with some of their cases, as a fold has them. Nothing is sorted again."""
        dataset = copy.copy(self)
        dataset.counts = counts
        return dataset

    @property
    def known(self) -> list[int]:
        """Once sorted: per column, the rows that have a value."""
        return self._sorted.known

    @property
    def whole(self) -> Sample:
        return Sample(self, self.rows, self.target)

    def sort(self, progress: Progress, threads: int | None = None) -> IntGrid:
        """Each column's rows in order of value, as `select_rows` takes them."""
        with self._lock:
            if self._sorted.orders is None:
                orders = np.empty((len(self.features), len(self.outcomes)), np.int32)

                def sort(column: int) -> int:
                    progress.check()
                    return _sort_into(orders[column], self.features[column])

                self._sorted.known = self.for_each_column(sort, threads)
                self._sorted.orders = orders
            return self._sorted.orders

    def for_each_column(self, work: Callable[[int], Result], threads: int | None) -> list[Result]:
        is_long = len(self.outcomes) > LONG_COLUMN
        return in_parallel(work, range(len(self.features)), threads if is_long else 1)

    def rows_at_ranks(self, column: int, ranks: Longs | Ints | None = None) -> Ints:
        """By default, all the rows that have a value, in ascending order of it."""
        # Not through the lock once sorted: `near_ranks` holds it while its threads come here.
        orders = self._sorted.orders
        order = (self.sort(Progress()) if orders is None else orders)[column]
        marked = order[: self.known[column]] if ranks is None else order[ranks]
        return marked ^ (marked >> 31)

    def values_at_ranks(self, column: int, ranks: Longs | Ints | None = None) -> Floats:
        return self.features[column].values[self.rows_at_ranks(column, ranks)]

    def near_ranks(self, progress: Progress, threads: int | None) -> tuple[IntGrid, Ints]:
        """`next_distinct` and `widest_step`, for C4.5's rule on near neighbours."""
        with self._lock:
            if self._sorted.near is None:
                next_distinct = np.zeros(self.sort(progress, threads).shape, np.int32)

                def measure(column: int) -> int:
                    progress.check()
                    if self.category_count[column]:
                        return 0
                    return _mark_near(self.values_at_ranks(column), next_distinct[column])

                widest_step = np.array(self.for_each_column(measure, threads), np.int32)
                if not widest_step.any():
                    next_distinct = np.zeros((len(widest_step), 0), np.int32)
                self._sorted.near = next_distinct, widest_step
            return self._sorted.near

    def nlogn(self) -> Floats:
        if self._sorted.nlogn is None:
            counts = np.arange(len(self.rows) + 1.0)
            self._sorted.nlogn = counts * np.log2(np.maximum(counts, 1))
        return self._sorted.nlogn


def _sort_into(order: Ints, column: Column) -> int:
    """Returns how many rows have a value."""
    values, blank = column.values, np.isnan(column.values)
    rows = np.flatnonzero(~blank) if blank.any() else None
    known = len(values) if rows is None else len(rows)
    order[known:] = np.flatnonzero(blank)
    values = values if rows is None else values[rows]
    if 0 < len(column.field.categories) < 1 << 15:
        codes = values.astype(np.int16)  # which numpy sorts in linear time
        positions = np.argsort(codes, kind="stable")
        is_new = np.diff(codes.take(positions)) != 0
    else:
        positions, ascending = by_value(values)
        is_new = ascending[1:] != ascending[:-1]
    order[:known] = positions if rows is None else rows[positions]
    order[: min(known, 1)] ^= -1
    order[1:known] ^= -is_new.view(np.int8)
    return known


def _mark_near(ascending: Floats, next_distinct: Ints) -> int:
    reach = ascending + structures.C45_NEAREST_NEIGHBOURS
    is_new = np.append(True, ascending[1:] != ascending[:-1])
    if not (is_new[1:] & (ascending[1:] <= reach[:-1])).any():
        return 0
    ranks = np.flatnonzero(is_new)
    next_distinct[ranks] = np.searchsorted(ascending, reach[ranks], "right")
    return int((next_distinct[ranks] - ranks).max())


# Only the newest is kept: the sorted columns are half as large as the table.
_newest: WeakKeyDictionary[Table, tuple[Hashable, Dataset]] = WeakKeyDictionary()


def dataset_of(
    table: Table,
    target_name: str,
    others: tuple[str, ...] = (),
    count: str | None = None,
    weight: str | None = None,
    aim: Aim = Aim(),  # noqa: B008 (it is immutable)
) -> Dataset:
    """Every used column is a feature, but the target, these `others`, the count and the weight."""
    names = target_name, *others, count, weight
    key, dataset = _newest.get(table, (None, None))
    if dataset and key == (names, aim):
        return dataset
    target, kind, values = outcomes = outcomes_in(table, target_name, aim)
    features = tuple(c for c in table.columns if c.used and c.name not in (target.name, *names))
    in_use = table.included & ~np.isnan(target.values)
    if not in_use.any():
        raise UserError(f"No row in use has a value for {quoted(target.name)}, the target.")
    if not (in_use := in_use & kind.is_known(values)).any():
        raise UserError(f"No row in use has a number above 0 in {quoted(kind.fields[-1].name)}.")
    rows, counts, weights = rows_with_raw_amounts(table, in_use, count, weight)
    unit = mean_weight(rows, counts, weights)
    weights = None if weights is None else weights / unit
    if not features:
        raise UserError(
            f"There is no column to predict {quoted(target.name)} from. "
            "Any others are set aside; put at least one in use."
        )
    if np.abs(target.values[rows]).max() > LARGEST_TARGET:
        raise UserError(
            f"The values of {quoted(target.name)} are too large to predict (over 1e60)."
        )
    grounds = grounds_of(table, count, weight)
    if aim.base_rate:
        weights = np.ones(len(values)) if weights is None else weights
        own = weights[rows] * (1 if counts is None else counts[rows])
        factors = tuple(base_rate_factors(kind, values, rows, own, aim.base_rate).tolist())
        weights = weights * by_row(factors, values)
        grounds = replace(grounds, base_rate=aim.base_rate, class_factors=factors)
    dataset = Dataset(features, outcomes, rows, counts, weights, grounds, unit)
    _newest.clear()
    _newest[table] = (names, aim), dataset
    return dataset


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that one tree is grown on."""

    dataset: Dataset
    rows: Longs  # ascending
    target: Target  # with the class weights

    @property
    def cells(self) -> int:
        return len(self.rows) * len(self.dataset.features)

    def subset(self, rows: Longs) -> Sample:
        return replace(self, rows=rows)

    @property
    def content_order(self) -> Longs:
        """Its rows, in an order that no sorting of the sheet changes."""
        is_own = np.zeros(len(self.dataset.outcomes), bool)
        is_own[self.rows] = True
        order = self.dataset.dependence.content_order
        return order.compress(is_own.take(order))

    def targets(self, rows: Longs) -> Floats:
        return self.dataset.outcomes[rows]

    def split_values(self, rows: Longs) -> Floats:
        """What growers part the rows by: a class, or a number."""
        return self.dataset.split_values[rows]

    def split_weights(self, rows: Longs) -> Floats:
        factors = self.dataset.split_factors
        return self.weights(rows) if factors is None else self.weights(rows) * factors[rows]

    @cached_property
    def size(self) -> float:
        """Its real rows, or with a count its cases."""
        return len(self.rows) if self.dataset.counts is None else float(self.sizes(self.rows).sum())

    @property
    def is_weighted(self) -> bool:
        """Whether `weights` differ from `sizes`."""
        return self.dataset.weights is not None or self.target.has_class_weights

    def sizes(self, rows: Longs) -> Floats:
        """The cases that each row stands for. Limits count these."""
        return np.ones(len(rows)) if self.dataset.counts is None else self.dataset.counts[rows]

    def sampling_weights(self, rows: Longs) -> Floats:
        """Count × sampling weight: what rates and scores are weighed by."""
        weights = self.dataset.weights
        return self.sizes(rows) if weights is None else self.sizes(rows) * weights[rows]

    def weights(self, rows: Longs) -> Floats:
        """Count × sampling weight × class weight: what splits are weighed by."""
        weights = self.sampling_weights(rows)
        if not self.target.has_class_weights:
            return weights
        return weights * np.array(self.target.class_weights)[self.targets(rows).astype(np.int64)]

    def totals_by_part(self, parts: Longs, count: int, rows: Longs, weights: Floats) -> FloatGrid:
        return self.target.totals_by_part(parts, count, self.targets(rows), weights)

    def totals(self, weights: Floats) -> Floats:
        """Of all its rows, each by its entry in `weights`."""
        return self.totals_by_part(np.zeros(len(self.rows), np.int64), 1, self.rows, weights)[0]

    def columns(self, positions: list[int]) -> list[Floats]:
        return [self.dataset.features[position].values for position in positions]
