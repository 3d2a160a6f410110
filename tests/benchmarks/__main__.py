"""Prints the figures of docs/performance.md: python -m tests.benchmarks [PART...]."""

import argparse
import math
from pathlib import Path

from engine.kernels import compiler
from tests.benchmarks import extremes, further_files, growing, kinds, window

PARTS = {
    "everyday": lambda: window.everyday(arguments.table),
    "million": window.million,
    "cart": growing.beside_scikit_learn,
    "scaling": growing.scaling,
    "files": further_files.beside_reading,
    "chaid": extremes.chaid,
    "later": extremes.later_file,
    "kinds": kinds.beside_a_plain_target,
    "workbooks": window.workbooks,
    "exploring": window.exploring,
    "typing": window.typing,
    "launching": window.launching,
    "shapes": growing.awkward_shapes,
    "memory": growing.memory,
    "peers": growing.beside_others,
    "cart-million": lambda: growing.beside_scikit_learn(["numeric"], 1_000_000),
}

parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
parser.add_argument(
    "--table", type=Path, help="an everyday table to open, in place of a made-up one"
)
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")

compiler.prepare(math.inf)
for part in arguments.parts or PARTS:
    PARTS[part]()
