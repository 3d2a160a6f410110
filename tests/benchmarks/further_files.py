"""Appending and joining a million rows, beside reading the same two files."""

import tempfile
from pathlib import Path

import numpy as np

import engine
from tests.benchmarks import workloads
from tests.benchmarks.measure import duration, heading, row, timed

ROWS = 1_000_000


def beside_reading():
    heading("1,000,000 mixed rows", "Reading both", "With it", "Ratio")
    frame = workloads.mixed(ROWS).round(4)
    frame.insert(0, "customer", np.char.add("C", np.arange(ROWS).astype(str)))
    half, middle = ROWS // 2, len(frame.columns) // 2
    lookup = frame.iloc[:, [0, *range(middle, len(frame.columns))]].sample(frac=1, random_state=0)
    jobs = {
        "Append": (frame[:half], frame[half:], engine.add_rows, ()),
        "Join": (frame.iloc[:, :middle], lookup, engine.add_columns, ("customer",)),
    }
    for name, job in jobs.items():
        with tempfile.TemporaryDirectory() as folder:
            plain, own = _times(Path(folder), *job)
        row(name, duration(plain), duration(own), f"{own / plain:.2f}×")


def _times(folder, first, second, add, keys):
    paths = folder / "first.csv", folder / "second.csv"
    for frame, path in zip((first, second), paths, strict=True):
        frame.to_csv(path, index=False)
    plain = timed(lambda: [*map(engine.read_table, paths)])[0]
    return plain, timed(lambda: add(engine.read_table(paths[0]), paths[1], *keys))[0]
