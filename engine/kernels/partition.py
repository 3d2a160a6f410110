"""Moving rows into branches, so that every column stays sorted."""

import numpy as np

from engine.kernels.arrays import FloatGrid, Ints, LongGrid, Longs
from engine.kernels.compiler import allocating, helper, kernel
from engine.kernels.layout import SLOT_MASK, TARGET, WEIGHT


@kernel
def select_rows(entries: LongGrid, cases: FloatGrid, selected: LongGrid) -> None:
    """Copy the entries of the rows that have weight into `selected`, which just fits them."""
    for column in range(len(entries)):
        line, kept, position = entries[column], 0, 0
        while kept < selected.shape[1]:
            selected[column, kept] = line[position]
            kept += cases[line[position] & SLOT_MASK, WEIGHT] > 0.0
            position += 1


@helper
def divide_in_two(line: Longs, part_of: Ints, spare: Longs) -> None:
    """Each entry is written to both sides, because a branch here would be mispredicted."""
    left, right = 0, 0
    for position in range(len(line)):
        entry = line[position]
        part = int(part_of[entry & SLOT_MASK])
        line[left & SLOT_MASK], spare[right & SLOT_MASK] = entry, entry
        left, right = left + 1 - part, right + part
    tail = line[left:]
    for position in range(right):
        tail[position] = spare[position]


@helper
def divide_in_many(line: Longs, part_of: Ints, spare: Longs, starts: Longs, cursors: Longs) -> None:
    for part in range(len(starts)):
        cursors[part] = starts[part]
    for entry in line:
        part = part_of[entry & SLOT_MASK]
        spare[cursors[part]] = entry
        cursors[part] += 1
    for position in range(len(line)):
        line[position] = spare[position]


@allocating
def gather_branch(
    entries: LongGrid,
    cases: FloatGrid,
    start: int,
    stop: int,
    blank_start: int,
    blank_stop: int,
    share: float,
    new_slot: Ints,
) -> tuple[LongGrid, FloatGrid]:
    """A branch's own rows and its share of the blank ones, merged into arrays of their own."""
    known = stop - start
    size = known + blank_stop - blank_start
    gathered = np.empty((len(entries), size), np.int64)
    gathered_cases = np.empty((size, 2))
    for slot in range(size):
        position = start + slot if slot < known else blank_start + slot - known
        old = entries[0, position] & SLOT_MASK
        new_slot[old] = slot
        gathered_cases[slot, TARGET] = cases[old, TARGET]
        gathered_cases[slot, WEIGHT] = cases[old, WEIGHT] * (1.0 if slot < known else share)
    for column in range(len(entries)):
        line, own, blank = entries[column], start, blank_start
        for position in range(size):
            takes_own = blank == blank_stop or (own < stop and line[own] < line[blank])
            entry = line[own if takes_own else blank]
            own, blank = own + takes_own, blank + 1 - takes_own
            gathered[column, position] = entry & ~SLOT_MASK | int(new_slot[entry & SLOT_MASK])
    return gathered, gathered_cases
