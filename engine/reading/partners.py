"""Finding each row's partner in another file, by a key."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import Indices, Mask, number_texts, numbered, sample_of, to_numpy, trimmed
from engine.data.column import Column
from engine.data.field import Field, Kind
from engine.data.table import Table
from engine.data.words import fold
from engine.errors import UserError
from engine.phrases import quoted
from engine.progress import Progress

SAMPLE, MOST_TRIED, MOST_LOOKUP_KEYS = 1_000, 200, 5  # rows, and columns of either table
LARGEST_EXACT = 2**53  # beyond it, different whole numbers can be stored alike


@dataclass(frozen=True, eq=False)
class Partners:
    rows: Indices  # of the other file; -1 where there is none
    is_loose: Mask  # found only when case and leading zeros are ignored


def partners_of(key: Column, other: Table, other_key: Column) -> Partners:
    """A key that is written alike goes first. Raises `UserError` for two different partners."""
    usable = np.flatnonzero(other.sound & ~np.isnan(other_key.values))
    wanted, offered = key_texts(key), key_texts(other_key).take(usable)
    rows = _looked_up(wanted, offered, other, other_key, usable)
    left = np.flatnonzero((rows < 0) & ~np.isnan(key.values))
    is_loose = np.zeros(len(rows), bool)
    if len(left):
        loose = _loosely(wanted.take(left)), _loosely(offered)
        rows[left] = _looked_up(*loose, other, other_key, usable)
        is_loose[left] = rows[left] >= 0
    rows[np.isnan(key.values)] = -1
    return Partners(rows, is_loose)


def likely_keys(table: Table, other: Table, job: Progress) -> tuple[str, str] | None:
    """Among the pairs of columns that share values: namesakes, then those that share most."""

    def variety(column: Column) -> int:
        return len(sample_of(column.written(), SAMPLE).unique())

    own_names = {fold(column.name) for column in table.originals}
    ranked = sorted(other.columns, key=lambda c: (-variety(c), fold(c.name) not in own_names))
    samples = {
        column.name: _loosely(sample_of(key_texts(column), SAMPLE)).unique()
        for column in table.originals[:MOST_TRIED]
    }
    scores = {}
    for column in ranked[:MOST_LOOKUP_KEYS]:
        job.check()
        offered = _loosely(key_texts(column)).filter(~np.isnan(column.values))
        known = offered.filter(pc.is_in(offered, pa.concat_arrays([*samples.values()])))
        is_varied = 2 * variety(column) > variety(ranked[0])
        for name, sample in samples.items():
            if shared := pc.is_in(sample, known).true_count:
                scores[name, column.name] = is_varied, fold(name) == fold(column.name), shared
    return max(scores, key=scores.__getitem__, default=None)


def key_texts(column: Column) -> pa.Array:
    """Numbers and dates by their value, since each file may write them in its own way."""
    if column.field.kind is Kind.DATE:
        return Column(Field("", Kind.DATE, has_time=True), column.values).written()
    if column.field.kind is Kind.NUMBER and not (np.abs(column.values) >= LARGEST_EXACT).any():
        return number_texts(column.values)
    return trimmed(column.written())


def _loosely(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"^0+(\d+)$", r"\1")


def _looked_up(
    wanted: pa.Array, offered: pa.Array, other: Table, other_key: Column, usable: Indices
) -> Indices:
    """`offered` has the keys of the `usable` rows."""
    encoded = offered.dictionary_encode()
    codes = to_numpy(encoded.indices)
    found = to_numpy(pc.index_in(wanted, encoded.dictionary).fill_null(-1))
    first = np.full(len(encoded.dictionary) + 1, -1)  # the last is for the keys that are not found
    first[codes[::-1]] = usable[::-1]
    is_wanted = np.zeros(len(first), bool)
    is_wanted[found] = True
    repeats = (first[codes] != usable) & is_wanted[codes]
    _refuse_different(other, other_key, first[codes[repeats]], usable[repeats])
    return first[found]


def _refuse_different(other: Table, key: Column, firsts: Indices, repeats: Indices) -> None:
    """A row that is merely repeated does no harm."""
    for column in other.columns if len(repeats) else ():
        values = numbered(trimmed(column.written()))
        if column is not key and (differs := values[firsts] != values[repeats]).any():
            first, repeat = firsts[differs][0], repeats[differs][0]
            raise UserError(
                f"{other.name} has {quoted(key.text(repeat))} more than once in "
                f"{quoted(key.name)}, with {quoted(column.text(first))} and "
                f"{quoted(column.text(repeat))} in {quoted(column.name)}. Keep one row for each, "
                "or match by another column."
            )
