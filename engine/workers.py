"""Further processes, for work that is mostly short steps of Python, which threads can't share.

The caller works too, and a worker joins in when it is ready. So none is ever waited for to start,
and whatever one fails at, the caller does again. Only this program's own objects pass the pipes.
"""

import atexit
import contextlib
import copyreg
import importlib
import os
import pickle
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from engine.child_process import start_module
from engine.kernels import compiler
from engine.progress import Progress
from engine.threads import Item, Result, thread_count

MOST_WORKERS = 4  # with the caller, ten folds then take two rounds
PRELOADED = "engine.evaluate.tested_sizes"
_SECONDS_BETWEEN_CHECKS = 0.02  # for whether the user has cancelled
_AHEAD = "--ahead"
_LOCK = type(threading.RLock())

_idle: "queue.SimpleQueue[_Worker]" = queue.SimpleQueue()
_all: list["_Worker"] = []
_starting = threading.Lock()


class _Worker:
    def __init__(self, is_ahead: bool) -> None:
        self.process = start_module(__name__, *[_AHEAD] * is_ahead)

    def ask(self, message: list[bytes]) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.writelines(message)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def end(self) -> None:
        with contextlib.suppress(OSError), self.process:
            self.process.kill()


class _Frames(list[bytes]):
    def write(self, frame: Any) -> None:
        """In Python, so that the window's thread gets its turns while a large table is packed."""
        self.append(bytes(frame))


def _packed(message: object) -> _Frames:
    pickler = pickle.Pickler(frames := _Frames(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = copyreg.dispatch_table | {_LOCK: lambda _: (threading.RLock, ())}
    pickler.dump(message)
    return frames


def start_workers(threads: int | None = None, is_ahead: bool = False) -> None:
    """One for each further core. They end with this process, even if it is killed.

    Those that are started ahead of their work have the time to load the kernels.
    """
    with _starting, contextlib.suppress(OSError):
        while sys.executable and len(_all) < min(thread_count(threads) - 1, MOST_WORKERS):
            _all.append(worker := _Worker(is_ahead))
            atexit.register(worker.end)
            _idle.put(worker)


def _forget_workers() -> None:
    """A forked copy of this process would share their pipes, and might get the other's results."""
    global _idle, _starting
    for worker in _all:
        atexit.unregister(worker.end)
    _all.clear()
    _idle, _starting = queue.SimpleQueue(), threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_workers)


class _Batch:
    def __init__(self, size: int) -> None:
        self.waiting = deque(range(size))
        self.results: dict[int, Any] = {}
        self.changed = threading.Event()

    def next_place(self) -> int | None:
        try:
            return self.waiting.popleft()
        except IndexError:
            return None

    def feed(self, packed: list[bytes]) -> None:
        """On a thread of its own, through the next worker that is free."""
        worker, place = _idle.get(), None
        try:
            if self.waiting:
                worker.ask(packed)
                while (place := self.next_place()) is not None:
                    self.results[place] = worker.ask(_packed(place))
                    self.changed.set()
                worker.ask(_packed(None))
            _idle.put(worker)
        except Exception:  # the caller then meets the same fault, if it lies in the work
            if place is not None:
                self.waiting.append(place)
            self.changed.set()
            worker.end()
            _all.remove(worker)


def shared_out(
    work: Callable[[Item, Progress], Result],
    items: Sequence[Item],
    progress: Progress,
    activity: str,
    threads: int | None = None,
) -> list[Result]:
    """The results in the order of `items`, from here and from such workers as were started."""
    batch = _Batch(len(items))
    if helpers := max(min(len(_all), thread_count(threads) - 1, len(items) - 1), 0):
        # Another job may fill a cache of these objects just as it is packed.
        with contextlib.suppress(RuntimeError):
            feed = partial(batch.feed, _packed((work, items)))
            for _ in range(helpers):
                threading.Thread(target=feed, name="dtree worker", daemon=True).start()
    try:
        while len(batch.results) < len(items):
            progress.report(activity, len(batch.results) / len(items))
            if (place := batch.next_place()) is not None:
                batch.results[place] = work(items[place], progress.silent())
            elif batch.changed.wait(_SECONDS_BETWEEN_CHECKS):
                batch.changed.clear()
    finally:
        batch.waiting.clear()
    return [batch.results[place] for place in range(len(items))]


def _serve() -> None:
    """A message is a batch, or the place of an item in it, or None when that batch is over."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that no library prints into the pipe
    importlib.import_module(PRELOADED)
    if _AHEAD in sys.argv:
        compiler.prepare(compiler.WORTH_LOADING)
    batch: Any = None
    while True:
        message = pickle.load(sys.stdin.buffer)
        if isinstance(message, int):
            answers.writelines(_packed(batch[0](batch[1][message], Progress())))
        else:
            batch = message
            answers.writelines(_packed(None))
        answers.flush()


if __name__ == "__main__":
    _serve()
