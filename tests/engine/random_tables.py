"""Small seeded tables with ties, blanks and categories."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from engine import Table

SEEDS = st.integers(0, 1_000_000)


def table_of(frame, target="target"):
    """With every column in use, and the target's kind as its dtype says."""
    table = Table.from_frame(frame).with_use(list(frame.columns), True).with_target(target)
    return table.with_kind([target], "number") if frame[target].dtype.kind in "fi" else table


def random_frame(seed, classes=2, blanks=False, rows=None, most_categories=5):
    """`classes` 0 gives a number target."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.integers(8, 70))
    codes = random.integers(0, most_categories, rows)
    frame = pd.DataFrame(
        {
            "smooth": random.normal(size=rows).round(3),
            "kind": [f"k{code}" for code in codes],
            "tied": random.integers(0, 5, rows).astype(float),
            "flag": random.choice(["on", "off"], rows),
        }
    )
    signal = frame["smooth"] + np.sin(codes) + frame["tied"] / 3 + random.normal(size=rows)
    if blanks:
        frame = frame.mask(random.random(frame.shape) < 0.15)
    if not classes:
        return frame.assign(target=signal.round(2))
    return frame.assign(
        target=[f"c{rank * classes // rows}" for rank in signal.argsort().argsort()]
    )
