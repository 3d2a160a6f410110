"""How far predicted numbers lie from the true ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.kernels.arrays import Floats
from engine.results.plot import Axis, Ink, Plot, Series, diagonal
from engine.statistics import ranks_of
from engine.targets.ranking import running_sums
from engine.targets.scores import SURE_RANKING, Claims, Score, ScoreCharts, Scores

MISS = "Miss (RMSE)"
# Times the median miss, from which the RMSE is not typical. Bell-shaped misses give 1.5.
LOPSIDED = 2.5
MOSTLY_EXPLAINED = 0.5  # an R², above which it goes without saying that the rows are ranked
TOP = 0.1  # the share of the rows with the highest answers


@dataclass(frozen=True, eq=False)
class NumberScores(Scores):
    guesses: Floats  # for each row, the mean of its fold's training rows

    charts_title = "Predicted against actual"

    @property
    def _squares(self) -> Floats:
        return (self.predicted - self.actual) ** 2

    @property
    def _guessing_squares(self) -> Floats:
        return (self.guesses - self.actual) ** 2

    @cached_property
    def rmse(self) -> float:
        return float(np.sqrt(self.tested.mean(self._squares)))

    @property
    def mae(self) -> float:
        return self.tested.mean(np.abs(self.predicted - self.actual))

    @cached_property
    def median_miss(self) -> float:
        misses = np.abs(self.predicted - self.actual)
        return float(np.quantile(misses, 0.5, weights=self.tested.weights, method="inverted_cdf"))

    @property
    def _is_lopsided(self) -> bool:
        """A few large misses make most of the RMSE, as where most amounts are 0."""
        return self.rmse > LOPSIDED * self.median_miss

    @cached_property
    def top_mean(self) -> float:
        """Of the true values, in the tenth of the rows with the highest answers."""
        shares = self.tested.weights / self.tested.weights.sum()
        taken, found = running_sums(self._above_guess, shares, shares * self.actual)
        return float(np.interp(TOP, taken, found)) / TOP

    @property
    def _above_guess(self) -> Floats:
        """A fold without the largest amounts answers less throughout, which is no ranking."""
        return self.predicted - self.guesses

    @property
    def _ranks_the_rows(self) -> bool:
        ranks, mean = ranks_of(self._above_guess), self.tested.mean
        agreements = (ranks - mean(ranks)) * (self.actual - mean(self.actual))
        return mean(agreements) > SURE_RANKING * self.tested.error(agreements) > 0

    @property
    def r2(self) -> float | None:
        """None where the true values are all the same."""
        variance = self.tested.mean((self.actual - self.tested.mean(self.actual)) ** 2)
        return 1 - self.rmse**2 / variance if np.ptp(self.actual) > 0 else None

    @property
    def baseline(self) -> float:
        return float(np.sqrt(self.tested.mean(self._guessing_squares)))

    @cached_property
    def margin(self) -> float:
        return self.tested.root_margin(self._squares)

    @property
    def beats_guessing(self) -> bool:
        return self.tested.is_clearly_positive(self._guessing_squares - self._squares)

    @property
    def losses(self) -> tuple[float, float]:
        return self.rmse**2, self.baseline**2

    def facts(self) -> dict[str, Any]:
        return {"rmse": self.rmse, "mae": self.mae, "r2": self.r2, **super().facts()}

    def verdict_facts(self) -> dict[str, Any]:
        return self.facts() | {"median_miss": self.median_miss, "top_tenth_mean": self.top_mean}

    @property
    def _miss(self) -> str:
        return self.field.figure(self.rmse)

    @property
    def _margin_text(self) -> str:
        return self.field.figure(float(f"{self.margin:.2g}"))

    def figures(self) -> list[Score]:
        miss = Score(
            key="rmse",
            title=MISS,
            show=self.field.figure,
            value=self.rmse,
            margin_text=self._margin_text,
            guessing=self.baseline,
        )
        return [miss]

    def value_of(self, key: str) -> float:
        return self.rmse

    def charts(self, class_of_interest: int | None) -> ScoreCharts:
        both = np.concatenate([self.actual, self.predicted])
        dots = Series(self.actual, self.predicted, Ink.ROWS, style="dots", opacity=0.55)
        scatter = Plot(
            [diagonal("exact", both.min(), both.max()), dots],
            x=Axis("actual"),
            y=Axis("Predicted"),
            title=self.charts_title,
            tip="Each dot is a row; on the line it is exact.",
        )
        return ScoreCharts("", [scatter])

    def summary(self) -> str:
        explained = "" if self.r2 is None else f" R² is {self.r2:.3f}: 0 is guessing, 1 perfect."
        median, mean = map(self.field.figure, (self.median_miss, self.mae))
        return (
            f"Half the answers are within {median}. The average miss is {mean} (MAE), or "
            f"{self._miss} if large misses count more (RMSE).{explained}"
        )

    def claims(self, where: str, is_one_leaf: bool, varies_its_answer: bool) -> Claims:
        figure = self.field.figure
        guessing = f"against {figure(self.baseline)} for always answering the mean"
        if not self._is_lopsided:
            sentence = f"Typically off by {self._miss} {where} (RMSE, ± {self._margin_text})"
            return Claims([f"{sentence}, {guessing}."], self.beats_guessing, "rmse")
        how_near = f"within {figure(self.median_miss)}" if self.median_miss else "exact"
        half = f"Half the answers are {how_near}"
        if self.beats_guessing and (self.r2 or 0) > MOSTLY_EXPLAINED:
            sentence = f"{half} {where}, and a few far off: RMSE {self._miss}, {guessing}."
            return Claims([sentence], True, "rmse")
        misses = f"{half}; a few are far off (RMSE {self._miss})."
        if is_one_leaf or not self._ranks_the_rows:
            sentence = f"Can't be shown to rank the rows {where}."
            return Claims([sentence, misses], self.beats_guessing, "rmse")
        overall = figure(self.tested.mean(self.actual))
        ranking = (
            f"The 10% it rates highest average {figure(self.top_mean)} {where}, "
            f"against {overall} overall."
        )
        return Claims([ranking, misses], True, "rmse")

    def holdout_text(self, rows: str) -> str:
        return f"RMSE {self._miss} on {rows}"

    def truth_text(self, rows: str) -> str:
        if self._is_lopsided:
            median = self.field.figure(self.median_miss)
            return f"Within {median} on half of {rows}; a few are far off (RMSE {self._miss})."
        return f"Typically off by {self._miss} (RMSE) on {rows}."
