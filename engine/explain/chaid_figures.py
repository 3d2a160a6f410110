"""CHAID's test of one split: chi-square or F, and its p, plain and adjusted."""

import math
from dataclasses import dataclass

import numpy as np

from engine.kernels import significance
from engine.kernels.arrays import FloatGrid
from engine.learning.dataset import Sample
from engine.learning.grow.kernel_inputs import NodeRows
from engine.model.split import Split
from engine.phrases import figure
from engine.targets.number import MEAN, SQUARED_ERROR

LOG_10 = math.log(10)


@dataclass(frozen=True)
class ChaidFigures:
    statistic: float  # chi-square, or F
    df: int
    within_df: float | None  # F's second
    log_p: float
    log_multiplier: float
    categories: int  # at the node, blanks included; a number's are its bands
    groups: int
    is_ordered: bool
    has_blanks: bool
    effective_rows: float  # Kish's, where weights differ

    @property
    def log_adjusted(self) -> float:
        return self.log_p + self.log_multiplier

    @property
    def p_value(self) -> float:
        """Adjusted."""
        return math.exp(min(0.0, self.log_adjusted))

    @property
    def df_text(self) -> str:
        return f"{self.df:,}" + ("" if self.within_df is None else f" and {self.within_df:,.0f}")

    @property
    def text(self) -> str:
        name = "Chi-square" if self.within_df is None else "F"
        test = f"{name} {statistic_text(self.statistic)} on {self.df_text} df"
        return f"{test}; adjusted p {p_text(self.log_adjusted)}."


def evidence_for(
    split: Split, branches: FloatGrid, sample: Sample, node_rows: NodeRows, categories: int
) -> ChaidFigures:
    """`branches` has the totals of each, its blanks included."""
    compares_means, weights = not sample.target.classes, sample.target.weight(branches)
    branches, weights = branches[weights > 0], weights[weights > 0]
    sums, extra = branches, np.zeros((significance.TALLY_EXTRA_COLUMNS, len(weights)))
    if compares_means:
        apart = branches[:, MEAN] - np.average(branches[:, MEAN], weights=weights)
        sums = (weights * apart)[:, None]
        extra[significance.TALLY_SQUARES] = branches[:, SQUARED_ERROR] + weights * apart**2
    squares = float(
        sample.weights(node_rows.rows) ** 2 / sample.sizes(node_rows.rows) @ node_rows.shares
    )
    extra[significance.TALLY_WEIGHT], extra[significance.TALLY_WEIGHT_SQUARES, 0] = weights, squares
    groups = np.arange(len(weights), dtype=np.int32)
    test = significance.significance_of(np.hstack([sums, extra.T]), groups, compares_means)
    is_ordered = split.field.ordered or not split.field.categories
    has_blanks = bool(np.isnan(sample.dataset.features[split.column].values[node_rows.rows]).any())
    merging = categories, len(groups), is_ordered, has_blanks
    return ChaidFigures(
        float(test.statistic),
        round(test.df),
        float(test.within_df) if compares_means else None,
        float(test.log_p),
        significance.log_bonferroni(*merging, np.zeros(len(groups))),
        *merging,
        float(weights.sum()) ** 2 / squares,
    )


def statistic_text(statistic: float) -> str:
    return f"{statistic:,.3f}" if statistic < 1e6 else figure(statistic)


def p_text(log_p: float, extra_digits: int = 0) -> str:
    return power_text(min(log_p, 0.0), extra_digits)


def power_text(logarithm: float, extra_digits: int = 0) -> str:
    """The number that has this logarithm, however far it lies beyond what a float holds."""
    if -3 * LOG_10 < logarithm <= 0:
        return f"{math.exp(logarithm):.{2 + extra_digits}g}"
    if 0 < logarithm < 9 * LOG_10:
        return f"{math.exp(logarithm):,.0f}"
    exponent, rest = divmod(logarithm / LOG_10, 1)
    mantissa, _, carry = f"{10**rest:.{1 + extra_digits}e}".partition("e")
    return f"{mantissa}e{int(exponent) + int(carry)}"
