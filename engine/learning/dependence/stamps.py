"""A number for each row that follows from its cells alone, wherever in the sheet they stand."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from engine.data.column import Column
from engine.data.field import Field
from engine.kernels.arrays import Floats, Longs

Stamps = NDArray[np.uint64]

MIXER = np.uint64(0x9E3779B97F4A7C15)
_LAST_BITS = np.uint64(8)  # of a number, which depend on the program that saved it


def by_name(columns: Iterable[Column]) -> list[Column]:
    return sorted(columns, key=lambda column: column.name)


def label_ranks(field: Field) -> Longs:
    """Per category, its place in the alphabet. Its code only says where it first appears."""
    labels = [(label.casefold(), label) for label in field.categories]
    return np.argsort(sorted(range(len(labels)), key=labels.__getitem__))


def plain_values(column: Column, rows: Longs) -> Floats:
    """With categories numbered by the alphabet."""
    values = column.values[rows]
    if not column.field.categories:
        return values
    return np.append(label_ranks(column.field), np.nan)[_codes(values)]


def stamps_of(columns: Iterable[Column], rows: Longs) -> Stamps:
    """Equal for rows that agree in all these columns, and otherwise as good as random."""
    stamps = np.zeros(len(rows), np.uint64)
    for column in by_name(columns):
        stamps ^= _bits(column, rows)
        stamps *= MIXER
        stamps ^= stamps >> np.uint64(32)
    return stamps * MIXER


def _bits(column: Column, rows: Longs) -> Stamps:
    values = column.values.take(rows)
    if labels := column.field.categories:
        of_label = [1 + zlib.crc32(label.casefold().encode(errors="replace")) for label in labels]
        return np.array([*of_label, 0], np.uint64)[_codes(values)]
    bits = np.fmin(values + 0.0, np.inf).view(np.uint64)  # one zero, and one kind of blank
    return (bits + (np.uint64(1) << _LAST_BITS - np.uint64(1))) >> _LAST_BITS


def _codes(values: Floats) -> Longs:
    return np.fmax(values, -1).astype(np.int64)
