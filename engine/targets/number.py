"""A target that is a number. Its level is the mean."""

import math
from dataclasses import dataclass

import numpy as np
import scipy  # its parts load on first use, so the window starts no later

from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.phrases import counted, figure, in_digits, quoted
from engine.results.grid import GridColumn, Medium
from engine.statistics import ratio, student_95
from engine.targets.number_scores import NumberScores
from engine.targets.payoffs import RowPayoffs
from engine.targets.scores import TestedRows
from engine.targets.target import NodeFigures, Risk, Tally, Target

WEIGHT, MEAN, SQUARED_ERROR = range(3)  # the columns of its totals


@dataclass(frozen=True)
class Number(Target):
    level_name = "mean"
    criteria = ("squared-error",)
    gain_name = "fall in variance"
    impurity_name = "variance"
    answer_risk = estimate_risk = Risk.SQUARED_ERROR

    # Totals

    @property
    def totals_width(self) -> int:
        return 3

    def totals_by_part(
        self, parts: Longs, part_count: int, values: Floats, weights: Floats
    ) -> FloatGrid:
        totals = np.zeros((part_count, self.totals_width))
        totals[:, WEIGHT] = np.bincount(parts, weights, part_count)
        filled = totals[:, WEIGHT] > 0
        origin = values[0] if len(values) else 0.0  # so that equal values have an exact mean
        sums = np.bincount(parts, weights * (values - origin), part_count)
        totals[filled, MEAN] = origin + sums[filled] / totals[filled, WEIGHT]
        distances = values - totals[parts, MEAN]
        totals[:, SQUARED_ERROR] = np.bincount(parts, weights * distances**2, part_count)
        return totals

    def totals_by_node(
        self, tally: Tally, values: Floats, weights: Floats, estimates: FloatGrid
    ) -> FloatGrid:
        weight, squares_about_estimate, _ = tally(values, weights).T
        means = np.nan_to_num(ratio(tally(values, weights * values)[:, 0], weight))
        squares = squares_about_estimate - weight * (means - estimates[:, 0]) ** 2
        return np.column_stack([weight, means, np.maximum(squares, 0)])

    def tally_centres(self, estimates: FloatGrid) -> Floats:
        return estimates[:, 0].copy()

    def pooled(self, totals: FloatGrid) -> Floats:
        weights, means = totals[:, WEIGHT], totals[:, MEAN]
        between = self.totals_by_part(np.zeros(len(totals), np.int64), 1, means, weights)[0]
        between[SQUARED_ERROR] += totals[:, SQUARED_ERROR].sum()
        return between

    def amounts(self, totals: FloatGrid) -> FloatGrid:
        return totals[..., : WEIGHT + 1]

    def are_possible(self, totals: FloatGrid) -> bool:
        return bool(totals[:, [WEIGHT, SQUARED_ERROR]].min() >= 0)

    # Loss

    def impurity(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        """The variance."""
        weight = totals[..., WEIGHT]
        return totals[..., SQUARED_ERROR] / np.where(weight > 0, weight, 1)

    def loss(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        return totals[..., SQUARED_ERROR]

    def gain(self, branches: FloatGrid, criterion: str | None = None) -> float:
        """From the means alone, so that a small gain keeps its digits."""
        weights, means = branches[:, WEIGHT], branches[:, MEAN]
        distances = means - np.average(means, weights=weights)
        return float(np.average(distances**2, weights=weights))

    # Estimates and answers

    def estimates(self, totals: FloatGrid) -> FloatGrid:
        return totals[:, [MEAN]]

    def totals_at(self, estimates: FloatGrid, totals: FloatGrid) -> FloatGrid:
        return np.column_stack([totals[:, WEIGHT], estimates[:, 0], totals[:, SQUARED_ERROR]])

    # Level and range

    def hits(self, totals: FloatGrid | Floats) -> Floats:
        return totals[..., WEIGHT] * totals[..., MEAN]

    def level(self, totals: FloatGrid | Floats) -> Floats:
        return np.where(totals[..., WEIGHT] > 0, totals[..., MEAN], np.nan)

    def spread(self, totals: FloatGrid, effective_rows: Floats) -> Floats:
        """The sample standard deviation, as Excel's STDEV gives it; NaN under two rows."""
        freedom = np.where(effective_rows >= 2, effective_rows - 1, 0)
        return np.sqrt(ratio(self.impurity(totals) * effective_rows, freedom))

    def segment_columns(
        self, totals: FloatGrid, counts: FloatGrid, effective_rows: Floats
    ) -> list[GridColumn]:
        spread = GridColumn(
            "spread",
            "Spread",
            self.level_kind,
            self.spread(totals, effective_rows),
            tip="The standard deviation of the segment's rows",
            shown=Medium.USUAL & ~Medium.SLIDES,
        )
        return [spread]

    def level_range(self, totals: FloatGrid, effective_rows: Floats) -> tuple[Floats, Floats]:
        error = ratio(self.spread(totals, effective_rows), np.sqrt(effective_rows))
        mean, half = self.level(totals), student_95(effective_rows - 1) * error
        return mean - half, mean + half

    def change_p_values(
        self, levels: Floats, then: tuple[FloatGrid, Floats], now: tuple[FloatGrid, Floats]
    ) -> Floats:
        (_, size_then), (totals_now, size_now) = then, now
        # A few rows of a skewed number often lack its large values, so seem both low and steady.
        spread = np.maximum(self.spread(*then), self.spread(*now))
        error = spread * np.sqrt(ratio(1.0, size_then) + ratio(1.0, size_now))
        error = np.maximum(error, 1e-9 * np.abs(levels))  # what rounding alone may do
        freedom = np.minimum(size_then, size_now) - 1
        return 2 * scipy.special.stdtr(freedom, -np.abs(self.level(totals_now) - levels) / error)

    # Scores

    def scores(self, tested: TestedRows, payoffs: RowPayoffs | None = None) -> NumberScores:
        return NumberScores(
            field=self.field,
            actual=tested.actual,
            predicted=tested.answers,
            tested=tested.weights,
            guesses=np.repeat(tested.training_totals[:, MEAN], tested.fold_sizes),
        )

    # Words

    @property
    def subject(self) -> str:
        return quoted(self.title)

    @property
    def whole(self) -> str:
        return "the total"

    @property
    def level_title(self) -> str:
        return f"Mean {self.title}"

    @property
    def is_level_in_percent(self) -> bool:
        return self.field.percent_range is not None

    def level_text(self, level: float) -> str:
        return "" if math.isnan(level) else self.field.figure(level)

    def level_phrase(self, level: float) -> str:
        return f"{self.level_name} {self.level_text(level)}"

    def claim(self, name: str, level: float) -> str:
        return f"{name} averages {self.level_text(level)}"

    def range_text(self, low: float, high: float) -> str:
        if math.isnan(low):
            return ""
        return f"± {self.level_text(float(f'{(high - low) / 2:.2g}'))}"

    def gain_text(self, gain: float, extra_digits: int = 0) -> str:
        return in_digits(gain, 4 + extra_digits) if extra_digits else figure(gain)

    def question_lines(self, totals: Floats, rows: float) -> list[str]:
        return [counted(rows, "row"), self.level_phrase(totals[MEAN])]

    def contents_text(self, node: NodeFigures) -> str:
        text = f"{self.level_phrase(node.totals[MEAN])}, spread {self._spread_text(node)}"
        return f"{text} ({node.weighting})" if node.weighting else text

    def support_text(self, node: NodeFigures, answer: float) -> str:
        rows = counted(node.counts.sum(), "row")
        return f"{self.level_name} of {rows}, spread ± {self._spread_text(node)}"

    def _spread_text(self, node: NodeFigures) -> str:
        spread = float(self.spread(node.totals, np.asarray(node.effective_rows)))
        if math.isnan(spread):  # under two rows, which shared blanks may still make differ
            spread = math.sqrt(self.impurity(node.totals))
        return self.level_text(spread)
