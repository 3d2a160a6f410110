"""CHAID on a column of very many categories, and a later file against a very large tree."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from tests.benchmarks import workloads
from tests.benchmarks.measure import duration, heading, row, timed
from tests.benchmarks.window import written

CUTS = {"two classes": [0.5], "three classes": [-0.5, 0.5], "a number": None}


def shops(count, rows, cuts):
    rng = np.random.default_rng(0)
    shop, size = rng.integers(count, size=rows), rng.normal(size=rows)
    score = 0.7 * rng.normal(size=count)[shop] + size + rng.normal(size=rows)
    target = score if cuts is None else np.array([*"abc"])[np.digitize(score, cuts)]
    return pd.DataFrame({"shop": [f"shop {n}" for n in shop], "size": size, "target": target})


def grown(frame, method):
    table = engine.Table.from_frame(frame.astype({"shop": "category"}))
    return timed(lambda: engine.grow(table, "target", engine.Options(method)), repeats=1)[0]


def chaid():
    heading("Target", "CHAID, 20,000 categories", "÷ CART", "`explain`, 2,000", "÷ `grow`")
    for name, cuts in CUTS.items():
        ours, cart = (grown(shops(20_000, 200_000, cuts), each) for each in ("chaid", "cart"))
        with tempfile.TemporaryDirectory() as folder:
            path, project = Path(folder) / "shops.csv", Path(folder) / "shops.dtree"
            shops(2_000, 40_000, cuts).to_csv(path, index=False)
            flags = "--target", "target", "--category", "shop", "--method", "chaid"
            grow, explain = (
                command("grow", path, *flags, "-o", project),
                command("explain", project),
            )
        row(
            name, duration(ours), f"{ours / cart:.1f}×", duration(explain), f"{explain / grow:.1f}×"
        )


def command(*arguments):
    line = [sys.executable, "-m", "engine.cli", *arguments]
    return timed(lambda: subprocess.run(line, check=True, capture_output=True), repeats=1)[0]


def later_file():
    heading("Full CART, 200,000 mixed rows", "`predict`", "`segments`", "Ratio")
    with tempfile.TemporaryDirectory() as name:
        folder, project = Path(name), Path(name) / "full.dtree"
        first, later = (written(workloads.mixed(200_000, n), folder / f"{n}.csv") for n in (0, 1))
        command("grow", first, "--method", "cart", "--prune", "none", "-o", project)
        predict = command("predict", project, later, "-o", folder / "scored.csv")
        segments = command("segments", project, later)
        row("A later file", duration(predict), duration(segments), f"{segments / predict:.2f}×")
