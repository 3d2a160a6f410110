"""The growing loop."""

from typing import NamedTuple

import numpy as np

from engine.kernels import structures
from engine.kernels.arrays import Bytes, FloatGrid, Floats, IntGrid, Ints, LongGrid, Longs
from engine.kernels.column_scores import (
    Scratch,
    choose_column,
    reason_to_stop,
    score_columns,
)
from engine.kernels.compiler import helper, kernel
from engine.kernels.criteria import summarise
from engine.kernels.merging import key_of
from engine.kernels.partition import divide, gather_branch
from engine.kernels.structures import BLANK_RANK, RANK_SHIFT, SLOT_MASK, Columns, Rules, Summary

# Columns of `Output.splits`. COLUMN holds the reason to stop in a leaf.
COLUMN, FIRST_CHILD, CHILD_COUNT, LOW, HIGH, KEY_START, KEY_COUNT, SAW_BLANKS = range(8)
SPLIT_COLUMNS = 8
# A branch this much smaller than a large array is copied out, to work within the CPU's cache.
LARGE_ARRAY, SMALL_PART = 20_000, 8


class Output(NamedTuple):
    """Zeroed room for nodes, of which 0 is the one that the call starts from."""

    splits: IntGrid
    totals: FloatGrid  # weight per class; or weight, mean and squared error
    blank_share: Floats
    keys: IntGrid  # a category's code or a number's band, ascending within a split; and its branch
    used: Longs  # of the nodes and of `keys`


class Branch(NamedTuple):
    """A node yet to be grown: a range of entries, and a share of a range of blank ones."""

    node: int
    depth: int
    start: int
    stop: int
    blank_start: int
    blank_stop: int
    blank_share: float


@kernel
def grow_nodes(
    entries: LongGrid,
    cases: FloatGrid,
    first: Branch,
    most_splits: int,
    rules: Rules,
    columns: Columns,
    scratch: Scratch,
    output: Output,
    cancelled: Bytes,
) -> list[tuple[LongGrid, FloatGrid, Branch]]:
    """Grow depth first until `most_splits` are made or `output` is full; return what is left.

    With `most_splits` 0 it only scores the first node, leaving every column's figures in `scratch`.
    """
    widest = max(2, len(scratch.tally))
    part_of, side_of = np.empty(len(cases), np.int32), np.empty(len(cases), np.uint8)
    spare = np.empty(first.stop - first.start + first.blank_stop - first.blank_start, np.int64)
    starts, cursors = np.empty(widest + 2, np.int64), np.empty(widest + 2, np.int64)
    part_weights = np.empty(widest + 1)
    pending = [(entries, cases, first)]
    while pending and not cancelled[0]:
        entries, cases, (node, depth, start, stop, blank_start, blank_stop, share) = pending.pop()
        if blank_stop > blank_start or len(cases) > LARGE_ARRAY + SMALL_PART * (stop - start):
            entries, cases = gather_branch(
                entries, cases, start, stop, blank_start, blank_stop, share, part_of
            )
            start, stop = 0, len(cases)
        summary = summarise(entries[0, start:stop], cases, rules, columns.nlogn, scratch.sums)
        _write_totals(output.totals[node], summary, rules, scratch.sums)
        output.blank_share[node] = share
        column = reason_to_stop(summary, depth, rules)
        if column == 0 or most_splits == 0:
            score_columns(
                entries,
                start,
                stop,
                cases,
                summary,
                rules,
                columns,
                scratch,
                most_splits == 0,
                cancelled,
            )
            if cancelled[0]:
                break
            winner = choose_column(scratch, summary, rules, columns)
            column = column or winner
        split = output.splits[node]
        split[COLUMN] = column
        if column < 0 or most_splits == 0:
            continue

        line = entries[column, start:stop]
        one_per_value = columns.category_count[column] > 0 and not (
            rules.two_groups or rules.merges
        )
        split[FIRST_CHILD] = output.used[0]
        split[CHILD_COUNT] = columns.category_count[column] if one_per_value else 2
        if rules.merges:
            split[CHILD_COUNT] = int(scratch.scores[column, structures.BRANCHES])
        output.used[0] += split[CHILD_COUNT]
        parts = _assign_parts(
            line, cases, rules, columns, scratch, output, split, part_of, starts, part_weights
        )
        divide(entries, start, stop, part_of, side_of, spare, starts[: parts + 1], cursors)
        known = starts[parts]

        largest = _share_blanks(part_weights[:parts], starts, rules, split, scratch.scores[column])
        # The largest goes deepest in the stack, so a long chain doesn't hold on to its ancestors.
        for turn in range(parts):
            part = (largest + turn) % parts
            child = split[FIRST_CHILD] + (
                scratch.ordering[structures.CODE, part] if one_per_value else part
            )
            low, high = start + starts[part], start + starts[part + 1]
            branch = Branch(child, depth + 1, low, high, start + known, stop, part_weights[part])
            pending.append((entries, cases, branch))
        most_splits -= 1
        room = min(len(output.splits) - output.used[0], len(output.keys) - output.used[1])
        if most_splits == 0 or room < widest:
            break
    return pending


@helper
def _write_totals(totals: Floats, node: Summary, rules: Rules, sums: FloatGrid) -> None:
    if rules.impurity >= structures.SQUARED_ERROR:
        totals[0], totals[1], totals[2] = node.weight, node.mean, node.loss
    else:
        for label in range(rules.width):
            totals[label] = sums[structures.ALL, label]


@helper
def _assign_parts(
    line: Longs,
    cases: FloatGrid,
    rules: Rules,
    columns: Columns,
    scratch: Scratch,
    output: Output,
    split: Ints,
    part_of: Ints,
    starts: Longs,
    part_weights: Floats,
) -> int:
    """Record the split, and give each row its part: a branch with rows, or last, shared blanks."""
    column = split[COLUMN]
    score = scratch.scores[column]
    split[LOW], split[HIGH] = int(score[structures.LOW_RANK]), int(score[structures.HIGH_RANK])
    split[SAW_BLANKS] = line[-1] >= structures.FIRST_BLANK_ENTRY
    is_grouped = rules.two_groups or rules.merges
    by_key = rules.merges or (columns.category_count[column] > 0 and split[HIGH] != BLANK_RANK)
    split[KEY_START] = output.used[1]
    present, previous, key, part = 0, -1, -1, 0
    for entry in line:
        rank = entry >> RANK_SHIFT
        if rank == BLANK_RANK:
            part = int(score[structures.BLANK_SIDE]) if is_grouped else max(present, 2)
        elif not by_key:
            part = 1 if rank >= split[HIGH] else 0
        elif rank != previous and key_of(rank, column, columns) != key:
            key, part = key_of(rank, column, columns), present
            scratch.ordering[structures.CODE, present] = key
            if is_grouped:
                part = scratch.sides[column, key]
                output.keys[output.used[1], 0], output.keys[output.used[1], 1] = key, part
                output.used[1] += 1
            present += 1
        part_of[entry & SLOT_MASK], previous = part, rank
    split[KEY_COUNT] = output.used[1] - split[KEY_START]
    parts = int(split[CHILD_COUNT]) if is_grouped else max(present, 2)
    for part in range(parts + 1):
        starts[part + 1], part_weights[part] = 0, 0.0
    for entry in line:
        part = part_of[entry & SLOT_MASK]
        starts[part + 1] += 1
        part_weights[part] += cases[entry & SLOT_MASK, structures.WEIGHT]
    starts[0] = 0
    for part in range(parts):
        starts[part + 1] += starts[part]
    return parts


@helper
def _share_blanks(weights: Floats, starts: Longs, rules: Rules, split: Ints, score: Floats) -> int:
    """Replace each part's weight by its share of the blanks; return the part with most rows."""
    total, largest, side = 0.0, 0, 0
    for part in range(len(weights)):
        total += weights[part]
        if starts[part + 1] - starts[part] > starts[largest + 1] - starts[largest]:
            largest = part
        if weights[part] > weights[side] + structures.C45_TIE:
            side = part
    if split[SAW_BLANKS]:
        side = int(score[structures.BLANK_SIDE])
    for part in range(len(weights)):
        if rules.two_groups or rules.merges:
            weights[part] = 1.0 if part == side else 0.0
        else:
            weights[part] /= total
    return largest
