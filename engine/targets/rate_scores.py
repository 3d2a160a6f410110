"""How well rates per unit of exposure foretell the events."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # its parts load on first use, so the window starts no later

from engine.kernels.arrays import FloatGrid, Floats
from engine.phrases import figure, in_digits
from engine.results.plot import Ink, Plot, Series, diagonal, share_axis
from engine.statistics import ranks_of
from engine.targets.ranking import running_sums
from engine.targets.scores import SURE_RANKING, Claims, Score, ScoreCharts, Scores
from engine.targets.target import Target

END = 0.2  # the share of the exposure with the highest answers, and that with the lowest
LEAST_RATE = 0.01  # of the mean one; an answer of 0 would make one event infinitely wrong


def deviances(outcomes: FloatGrid, rates: Floats) -> Floats:
    """Poisson's, per row. `outcomes` are its events and its exposure."""
    events, exposure = outcomes.T
    least = max(LEAST_RATE * events.sum() / exposure.sum(), 1e-300)
    return np.asarray(2 * scipy.special.kl_div(events, np.maximum(rates, least) * exposure))


@dataclass(frozen=True, eq=False)
class RateScores(Scores):
    """`actual` has each row's events and its exposure."""

    guesses: Floats  # for each row, the rate of its fold's training rows
    target: Target

    charts_title = "Gains"

    @cached_property
    def _own(self) -> Floats:
        return deviances(self.actual, self.predicted)

    @cached_property
    def _of_guessing(self) -> Floats:
        return deviances(self.actual, self.guesses)

    @property
    def deviance(self) -> float:
        return self.tested.mean(self._own)

    @property
    def baseline(self) -> float:
        return self.tested.mean(self._of_guessing)

    @cached_property
    def margin(self) -> float:
        return self.tested.margin(self._own)

    @property
    def beats_guessing(self) -> bool:
        return self.tested.is_clearly_positive(self._of_guessing - self._own)

    @property
    def losses(self) -> tuple[float, float]:
        return self.deviance, self.baseline

    @property
    def _above_guess(self) -> Floats:
        """A fold with fewer events answers less throughout, which is no ranking."""
        return self.predicted / np.maximum(self.guesses, 1e-300)

    @cached_property
    def _running(self) -> tuple[Floats, ...]:
        """The events and the exposure, from the highest answer down."""
        return running_sums(self._above_guess, *(self.actual.T * self.tested.weights))

    @property
    def overall(self) -> float:
        events, exposure = self._running
        return float(events[-1] / exposure[-1])

    @property
    def end_rates(self) -> tuple[float, float]:
        """As they turned out, where the answers were highest and where they were lowest."""
        events, exposure = self._running
        top, all_but_bottom = np.interp(np.array([END, 1 - END]) * exposure[-1], exposure, events)
        return top / (END * exposure[-1]), (events[-1] - all_but_bottom) / (END * exposure[-1])

    @property
    def _ranks_the_rows(self) -> bool:
        ranks, (events, exposure) = ranks_of(self._above_guess.round(12)), self.actual.T
        agreements = (ranks - self.tested.mean(ranks)) * (events - self.overall * exposure)
        return self.tested.mean(agreements) > SURE_RANKING * self.tested.error(agreements) > 0

    def facts(self) -> dict[str, Any]:
        ends = dict(zip(("top_fifth_rate", "bottom_fifth_rate"), self.end_rates, strict=True))
        return {"deviance": self.deviance, **super().facts(), **ends}

    def figures(self) -> list[Score]:
        margin, remark = in_digits(self.margin, 2), "lower is better"
        return [Score("deviance", "Deviance", figure, self.deviance, margin, self.baseline, remark)]

    def value_of(self, key: str) -> float:
        return self.deviance

    def charts(self, class_of_interest: int | None) -> ScoreCharts:
        events, exposure = self._running
        if not events[-1]:
            return ScoreCharts(f"The tested rows have no {self.target.subject}.", [])
        line = Series(exposure / exposure[-1], events / events[-1], Ink.ACCENT)
        gains = Plot(
            [diagonal("guessing"), line],
            x=share_axis("exposure, highest rate first"),
            y=share_axis(f"{self.target.subject} found"),
            title=self.charts_title,
            tip="The share of the total that lies in the exposure with the highest answers.",
        )
        return ScoreCharts("", [gains])

    def _ends(self, where: str) -> str:
        top, bottom, overall = map(self.target.level_text, (*self.end_rates, self.overall))
        return (
            f"The rate {where} is {top} in its highest fifth and {bottom} in its lowest, "
            f"against {overall} overall."
        )

    def summary(self) -> str:
        return self._ends("on unseen rows")

    def claims(self, where: str, is_one_leaf: bool, varies_its_answer: bool) -> Claims:
        if is_one_leaf or not self._ranks_the_rows:
            overall = self.target.level_text(self.overall)
            sentence = f"Can't be shown to tell high rates from low {where}; overall, {overall}."
            return Claims([sentence], False, "deviance")
        return Claims([self._ends(where)], True, "deviance")

    def holdout_text(self, rows: str) -> str:
        return f"Deviance {figure(self.deviance)} on {rows}"

    def truth_text(self, rows: str) -> str:
        foretold = self.tested.weights @ (self.predicted * self.actual[:, 1])
        real = figure(float(self._running[0][-1]))
        return f"It foretold a total of {figure(float(foretold))} for {rows}; they have {real}."
