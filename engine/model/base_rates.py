"""What to expect, where a class was over- or under-sampled.

Luck lies in the rows as they were drawn. Seven rows that are all of a rare class look like a
certainty once they are weighted, so the luck is taken off first, and the true rate applied after.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.kernels.arrays import Floats, Longs
from engine.model.expectation import Expectation
from engine.statistics import ratio, shares_of

if TYPE_CHECKING:
    from engine.model.tree import Tree


def _as_drawn(tree: Tree) -> Tree:
    def unscaled() -> Tree:
        totals = tree.totals / tree.grounds.class_factors
        squares = tree.weight_squares[:, :0]
        if tree.grounds.weight:  # what is left of Kish's effect, beside that of the classes
            own = np.nansum(ratio(tree.real_totals**2, tree.counts), axis=1)
            drawn = np.nansum(
                ratio((tree.real_totals / tree.grounds.class_factors) ** 2, tree.counts), axis=1
            )
            squares = np.nan_to_num(ratio(tree.weight_squares[:, 0] * drawn, own))[:, None]
        grounds = replace(tree.grounds, base_rate=None)
        return replace(tree, totals=totals, weight_squares=squares, grounds=grounds)

    return tree.remembered("as drawn", unscaled).looking_for(tree.target.class_of_interest)


def expectation(tree: Tree) -> Expectation:
    drawn = _as_drawn(tree)
    estimates, independent_rows, trust = drawn.expectation
    unrepeated = np.nan_to_num(ratio(independent_rows, drawn.effective_rows), nan=1)
    scaled = shares_of(estimates * tree.grounds.class_factors)
    return Expectation(scaled, tree.effective_rows * unrepeated, trust)


def expected_range(tree: Tree, node_ids: Longs) -> tuple[Floats, Floats]:
    """The odds of each end are scaled as those of the expected rate are."""
    drawn, code = _as_drawn(tree), tree.target.class_of_interest
    factors, others = np.array(tree.grounds.class_factors), drawn.expectation.estimates[node_ids]
    others[:, code] = 0
    usual = np.delete(factors, code or 0).mean()
    factor = factors[code] / np.nan_to_num(ratio(others @ factors, others.sum(axis=1)), nan=usual)
    low, high = (end * factor / (end * factor + 1 - end) for end in drawn.expected_range(node_ids))
    return low, high
