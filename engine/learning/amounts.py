"""The columns that say how many cases a row stands for, and how much it weighs."""

import numpy as np

from engine.data.field import Field, Kind
from engine.data.table import Table
from engine.data.typing.values import recode
from engine.errors import UserError
from engine.kernels.arrays import Flags, Floats, Longs
from engine.phrases import quoted

MOST_CASES = 1e12  # sums of counts stay exact
MOST_WEIGHT, MOST_EXPOSURE = 1e100, 1e60


def rows_with_amounts(
    table: Table, in_use: Flags, count: str | None, weight: str | None
) -> tuple[Longs, Floats | None, Floats | None]:
    """As `rows_with_raw_amounts`, with weights that average 1 per case whatever their unit."""
    rows, counts, weights = rows_with_raw_amounts(table, in_use, count, weight)
    return rows, counts, None if weights is None else weights / mean_weight(rows, counts, weights)


def mean_weight(rows: Longs, counts: Floats | None, weights: Floats | None) -> float:
    if weights is None:
        return 1.0
    return float(np.average(weights[rows], weights=None if counts is None else counts[rows]))


def rows_with_raw_amounts(
    table: Table, in_use: Flags, count: str | None, weight: str | None
) -> tuple[Longs, Floats | None, Floats | None]:
    """The rows without a zero or a blank there; then each row's count, and its weight."""
    counts = None if count is None else _counts_in(table, count, in_use)
    weights = None if weight is None else _weights_in(table, weight, in_use)
    for name, amounts in ((count, counts), (weight, weights)):
        if amounts is not None and not (in_use := in_use & (amounts > 0)).any():
            raise UserError(f"No row in use has a number above 0 in {quoted(str(name))}.")
    return np.flatnonzero(in_use), counts, weights


def checked_exposure(table: Table, name: str, in_use: Flags) -> Floats:
    exposure = _amounts(table, name, in_use, "An exposure")
    _require(exposure <= MOST_EXPOSURE, table, name, "An exposure may be 1e60 at most.")
    return exposure


def check_events(table: Table, name: str, events: Floats, in_use: Flags) -> None:
    _require(~(in_use & (events < 0)), table, name, "With an exposure, the target is 0 or more.")


def _counts_in(table: Table, name: str, in_use: Flags) -> Floats:
    """Per row, its cases; 0 for a blank, and for a row that is not in use."""
    counts = _amounts(table, name, in_use, "A count")
    is_whole = np.abs(counts - np.rint(counts)) < 1e-9
    _require(is_whole, table, name, "A count is a whole number; use it as a weight instead.")
    _require(np.cumsum(counts) <= MOST_CASES, table, name, "Counts may add up to 1e12 at most.")
    return np.rint(counts)


def _weights_in(table: Table, name: str, in_use: Flags) -> Floats:
    """Per row, its sampling weight; 0 for a blank, and for a row that is not in use."""
    weights = _amounts(table, name, in_use, "A weight")
    _require(weights <= MOST_WEIGHT, table, name, "A weight may be 1e100 at most.")
    return weights


def _amounts(table: Table, name: str, in_use: Flags, role: str) -> Floats:
    column = table.column(name)
    if column.is_question:
        raise UserError(column.notices[0].text, column.notices[0].flag)
    is_number = column.field.kind is Kind.NUMBER
    read = recode(column, column.field if is_number else Field(name, Kind.NUMBER))
    amounts = np.where(in_use, column.values if is_number else read.values, 0.0)
    is_sound = ~(in_use & read.unreadable & np.isnan(amounts)) & ~(amounts < 0)
    _require(is_sound, table, name, f"{role} is a number, 0 or more.")
    return np.nan_to_num(amounts)


def _require(is_sound: Flags, table: Table, name: str, rule: str) -> None:
    if not is_sound.all():
        row = int(np.argmin(is_sound))
        cell = quoted(table.column(name).text(row))
        raise UserError(f"Row {row + 1:,} has {cell} in {quoted(name)}. {rule}")
