"""Using every core. The kernels and numpy release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 8  # beyond this, memory rather than the processor sets the pace


def thread_count(wanted: int | None) -> int:
    return wanted or min(os.cpu_count() or 1, MOST_THREADS)


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int | None = None
) -> list[Result]:
    """The results in the order of `items`. The first failure ends the rest and is raised."""
    if len(items) < 2 or threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(thread_count(threads)) as pool:
        return list(pool.map(work, items))
