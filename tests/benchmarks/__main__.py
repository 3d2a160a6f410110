"""Prints the figures of docs/performance.md: python -m tests.benchmarks."""

import argparse
import math
from pathlib import Path

from engine.kernels import compiler
from tests.benchmarks import growing, window

PARTS = ("peers", "scaling", "shapes", "window")

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("--only", choices=PARTS, action="append")
parser.add_argument("--quick", action="store_true", help="leave out the million-row tables")
parser.add_argument(
    "--table", type=Path, help="an everyday table to open, in place of a made-up one"
)
arguments = parser.parse_args()
parts, large = arguments.only or PARTS, not arguments.quick

compiler.prepare(math.inf)
if "peers" in parts:
    growing.against_peers(large)
if "scaling" in parts and large:
    growing.scaling()
if "shapes" in parts:
    growing.awkward_shapes()
if "window" in parts:
    window.report(large, arguments.table)
