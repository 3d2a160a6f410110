"""A table as the grower sees it, with its columns sorted once for every fold and regrow."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.errors import UserError
from engine.kernels import layout
from engine.kernels.arrays import Floats, IntGrid, Ints, LongGrid, Longs
from engine.phrases import quoted
from engine.progress import Progress
from engine.tables.field import Field, Kind
from engine.tables.table import Column, Table
from engine.threads import in_parallel

LARGEST_TARGET = 1e60  # validation sums fourth powers


class Dataset:
    def __init__(self, features: tuple[Column, ...], target: Column, rows: Longs) -> None:
        self.features, self.target = features, target
        self.rows = rows  # those that are included and have a target
        self.fields = tuple(column.field for column in features)
        self.category_count = np.array([len(f.categories) for f in self.fields], np.int32)
        self._lock = threading.RLock()
        self._entries: LongGrid | None = None
        self._near: tuple[IntGrid, Ints] | None = None
        self._nlogn: Floats | None = None

    @property
    def is_regression(self) -> bool:
        return self.target.field.kind is not Kind.CATEGORY

    def entries(self, progress: Progress, threads: int | None = None) -> LongGrid:
        """See `engine.kernels.layout`. A number's rank is the position of its first equal."""
        with self._lock:
            if self._entries is None:
                entries = np.empty((len(self.features), len(self.target.values)), np.int64)

                def sort(column: int) -> None:
                    progress.check()
                    _sort_into(entries[column], self.features[column])

                in_parallel(sort, range(len(entries)), threads if entries.size > 50_000 else 1)
                self._entries = entries
            return self._entries

    def values_at_ranks(self, column: int, ranks: Longs | Ints) -> Floats:
        line = self.entries(Progress())[column]
        return self.features[column].values[line[ranks] & layout.SLOT_MASK]

    def sorted_rows(self, column: int) -> Longs:
        """The rows that have a value, in ascending order of it."""
        line = self.entries(Progress())[column]
        return line[: np.searchsorted(line, layout.FIRST_BLANK_ENTRY)] & layout.SLOT_MASK

    def near_ranks(self, progress: Progress, threads: int | None) -> tuple[IntGrid, Ints]:
        """`next_distinct` and `widest_step`, for C4.5's rule on near neighbours."""
        with self._lock:
            if self._near is None:
                entries = self.entries(progress, threads)
                next_distinct = np.zeros(entries.shape, np.int32)
                widest_step = np.zeros(len(entries), np.int32)

                def measure(column: int) -> None:
                    progress.check()
                    line = entries[column]
                    known = line[: np.searchsorted(line, layout.FIRST_BLANK_ENTRY)]
                    values = self.features[column].values[known & layout.SLOT_MASK]
                    widest_step[column] = _mark_near(values, next_distinct[column])

                in_parallel(measure, np.flatnonzero(self.category_count == 0).tolist(), threads)
                self._near = next_distinct, widest_step
            return self._near

    def nlogn(self) -> Floats:
        if self._nlogn is None:
            counts = np.arange(len(self.rows) + 1.0)
            self._nlogn = counts * np.log2(np.maximum(counts, 1))
        return self._nlogn


def _sort_into(line: Longs, column: Column) -> None:
    values = column.values
    blank = np.isnan(values)
    known = np.flatnonzero(~blank)
    line[len(known) :] = np.flatnonzero(blank) + layout.FIRST_BLANK_ENTRY
    line, values = line[: len(known)], values[known] if len(known) < len(line) else values
    if column.field.kind is Kind.CATEGORY:
        line[:] = values.astype(np.int64) << layout.RANK_SHIFT | known
        line.sort()
        return
    order = np.argsort(values)
    ascending = values[order]
    line[:] = np.arange(len(line))
    line[1:] *= ascending[1:] != ascending[:-1]
    np.maximum.accumulate(line, out=line)
    line <<= layout.RANK_SHIFT
    line |= known[order]


def _mark_near(ascending: Floats, next_distinct: Ints) -> int:
    reach = ascending + layout.C45_NEAREST_NEIGHBOURS
    near = np.flatnonzero((ascending[1:] <= reach[:-1]) & (ascending[1:] != ascending[:-1]))
    if not len(near):
        return 0
    ranks = np.searchsorted(ascending, ascending[near])
    next_distinct[ranks] = np.searchsorted(ascending, reach[near], "right")
    return int((next_distinct[ranks] - ranks).max())


# Only the newest is kept: the sorted columns are as large as the table.
_newest: WeakKeyDictionary[Table, tuple[tuple[str, str | None], Dataset]] = WeakKeyDictionary()


def dataset_of(table: Table, target_name: str, marker: str | None = None) -> Dataset:
    """Every used column is a feature, but the target and the `marker` of hold-out rows."""
    key, dataset = _newest.get(table, (None, None))
    if dataset and key == (target_name, marker):
        return dataset
    target = table.as_target(target_name)
    features = tuple(c for c in table.columns if c.used and c.name not in (target.name, marker))
    rows = np.flatnonzero(table.included & ~np.isnan(target.values))
    if not len(rows):
        raise UserError(f"No row in use has a value for {quoted(target.name)}, the target.")
    if not features:
        raise UserError(
            f"There is no column to predict {quoted(target.name)} from. "
            "Any others are set aside; put at least one in use."
        )
    if np.abs(target.values[rows]).max() > LARGEST_TARGET:
        raise UserError(
            f"The values of {quoted(target.name)} are too large to predict (over 1e60)."
        )
    dataset = Dataset(features, target, rows)
    _newest.clear()
    _newest[table] = (target_name, marker), dataset
    return dataset


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that one tree is grown on."""

    dataset: Dataset
    rows: Longs  # ascending
    class_weights: tuple[float, ...]  # empty for a number target

    @property
    def target(self) -> Field:
        return self.dataset.target.field

    @property
    def cells(self) -> int:
        return len(self.rows) * len(self.dataset.features)

    def subset(self, rows: Longs) -> Sample:
        return replace(self, rows=rows)

    def targets(self, rows: Longs) -> Floats:
        return self.dataset.target.values[rows]

    def weights(self, rows: Longs) -> Floats:
        if all(weight == 1 for weight in self.class_weights):
            return np.ones(len(rows))
        return np.array(self.class_weights)[self.targets(rows).astype(np.int64)]

    def columns(self, positions: list[int]) -> list[Floats]:
        return [self.dataset.features[position].values for position in positions]
