"""Breiman's weakest-link sequence, in one pass from the leaves up."""

import numpy as np

from engine.kernels.arrays import Floats, Ints, Longs
from engine.kernels.compiler import helper, kernel

NONE = -1


@kernel
def link_strengths(
    bottom_up: Longs, first_child: Ints, child_count: Ints, saved: Floats, added: Floats
) -> None:
    """Widen each split's `saved` risk and `added` leaves to the links that fall with it.

    A split stands as long as a leaf costs less than `saved / added`. Splits below it that would
    outlast it can't, so their savings count as its own; a heap per subtree yields the strongest.
    """
    heap_of = np.empty(len(saved), np.int64)
    left, right = np.empty(len(saved), np.int64), np.empty(len(saved), np.int64)
    for node in bottom_up:
        heap = np.int64(NONE)
        for child in range(first_child[node], first_child[node] + child_count[node]):
            if child_count[child]:
                heap = _merge(heap, heap_of[child], left, right, saved, added)
        while heap != NONE and saved[heap] * added[node] > saved[node] * added[heap]:
            saved[node] += saved[heap]
            added[node] += added[heap]
            heap = _merge(left[heap], right[heap], left, right, saved, added)
        heap_of[node], left[node], right[node] = node, heap, NONE


@helper
def _merge(
    one: np.int64, other: np.int64, left: Longs, right: Longs, saved: Floats, added: Floats
) -> np.int64:
    """Merge two skew heaps, strongest on top."""
    top, last = np.int64(NONE), np.int64(NONE)
    while one != NONE or other != NONE:
        if one == NONE or (other != NONE and saved[other] * added[one] > saved[one] * added[other]):
            one, other = other, one
        if last == NONE:
            top = one
        else:
            left[last] = one
        if other == NONE:
            break
        last, one = one, right[one]
        right[last] = left[last]
    return top
