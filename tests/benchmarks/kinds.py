"""An exposure and a treatment, beside the same table with a plain target."""

import numpy as np

import engine
from tests.benchmarks import workloads
from tests.benchmarks.measure import duration, heading, row, timed

ROWS = 100_000


def beside_a_plain_target():
    heading("100,000 mixed rows", "Plain", "With it", "Ratio")
    frame, random = workloads.mixed(ROWS), np.random.default_rng(0)
    risk = frame.pop(frame.columns[-1]).astype("category").cat.codes.to_numpy() > 0
    years, is_treated = random.uniform(0.05, 1, ROWS), random.random(ROWS) < 0.5
    claims = random.poisson(years * (0.1 + 0.3 * risk)).astype(float)
    bought = np.where(random.random(ROWS) < 0.1 + 0.2 * risk * is_treated, "yes", "no")
    groups = np.where(is_treated, "mail", "none")
    kinds = {
        "Exposure": (frame.assign(years=years, y=claims), {"exposure": "years"}),
        "Treatment": (frame.assign(group=groups, y=bought), {"treatment": "group=mail"}),
    }
    for name, (table, flags) in kinds.items():
        for title, call, method in [
            ("default tree", engine.grow, "auto"),
            ("default tree and verdict", engine.validate, "auto"),
            ("CART", engine.grow, "cart"),
        ]:
            plain, own = (_time(call, table, method=method, **each) for each in ({}, flags))
            row(f"{name}, {title}", duration(plain), duration(own), f"{own / plain:.2f}×")


def _time(call, frame, **flags):
    def run():
        table = engine.Table.from_frame(frame)
        table = table.with_kind(["y"], "number") if "years" in frame else table
        return call(table, "y", engine.Options(**flags))

    return timed(run)[0]
