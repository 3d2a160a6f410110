"""What treating the rows that a tree picks would add, beside treating all of them or none."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.kernels.arrays import Floats
from engine.messages import say
from engine.phrases import in_digits, rate_text
from engine.results.plot import Axis, Ink, Plot, Series, share_axis
from engine.statistics import ranks_of
from engine.targets.payoffs import RowPayoffs
from engine.targets.ranking import running_sums
from engine.targets.scores import SURE_RANKING, Claims, Earnings, Score, ScoreCharts, Scores
from engine.targets.target import Target


def contrasts_of(is_treated: Floats, treated_share: float) -> Floats:
    """Weights by which a mean of outcomes is the treated rows' less the others'."""
    return (is_treated - treated_share) / max(treated_share * (1 - treated_share), 1e-300)


@dataclass(frozen=True, eq=False)
class EffectScores(Scores):
    """`actual` has each row's outcome and whether it was treated; `predicted`, whether to."""

    above_usual: Floats  # each row's estimated effect, less that of all its fold's training rows
    target: Target
    payoffs: RowPayoffs | None

    charts_title = "Qini curve"

    def _effects_on(self, outcomes: Floats) -> Floats:
        """Per row, an estimate without bias: over any set of rows, its mean is their effect."""
        is_treated = self.actual[:, 1]
        contrasts = contrasts_of(is_treated, self.tested.mean(is_treated))
        return (outcomes - self.tested.mean(outcomes)) * contrasts

    @cached_property
    def _effects(self) -> Floats:
        return self._effects_on(self.actual[:, 0])

    @cached_property
    def _if_treated(self) -> Floats:
        """Per row, in money if there is any."""
        if not self.payoffs:
            return self._effects
        per_row, per_outcome = (self.payoffs.of(part, 1, len(self.actual)) for part in (0, 1))
        return self._effects_on(per_outcome * self.actual[:, 0]) + per_row

    @cached_property
    def _own(self) -> Floats:
        return self._if_treated * self.predicted

    @property
    def payoff(self) -> float:
        return self.tested.mean(self._own)

    @property
    def of_treating_all(self) -> float:
        return self.tested.mean(self._if_treated)

    @property
    def baseline(self) -> float:
        return max(self.of_treating_all, 0.0)

    @cached_property
    def margin(self) -> float:
        return self.tested.margin(self._own)

    @property
    def beats_guessing(self) -> bool:
        return self.tested.is_clearly_positive(self._own - self._if_treated * (self.baseline > 0))

    @property
    def losses(self) -> tuple[float, float]:
        return -self.payoff, -self.baseline

    @cached_property
    def earnings(self) -> Earnings | None:
        if not self.payoffs:
            return None
        figures = self.payoff, self.margin, self.baseline, int(self.baseline > 0)
        return Earnings(*figures, self.beats_guessing, self.target.terms)

    @cached_property
    def _ranks(self) -> Floats:
        return ranks_of(self.above_usual.round(12))

    @cached_property
    def qini_curve(self) -> tuple[Floats, ...]:
        """From the highest estimate down: the share treated, and what that adds per row of all."""
        shares = self.tested.weights / self.tested.weights.sum()
        return running_sums(self._ranks, shares, shares * self._effects)

    @property
    def qini(self) -> float:
        """The area between that curve and the straight line of treating at random."""
        shares, added = self.qini_curve
        return float(np.diff(shares) @ (added[1:] + added[:-1]) / 2 - added[-1] / 2)

    def _agreements(self, keys: Floats) -> Floats:
        mean = self.tested.mean
        return (keys - mean(keys)) * (self._effects - mean(self._effects))

    @property
    def _ranks_the_rows(self) -> bool:
        """By the estimates and not their ranks, so that a small group that stands out counts."""
        agreements = self._agreements(self.above_usual.round(12))
        return self.tested.mean(agreements) > SURE_RANKING * self.tested.error(agreements) > 0

    def judged_by(
        self, class_of_interest: int | None, payoffs: RowPayoffs | None
    ) -> "EffectScores":
        return replace(self, payoffs=payoffs)

    def facts(self) -> dict[str, Any]:
        return {
            "payoff": self.payoff,
            **super().facts(),
            "baseline_payoff": self.baseline,
            "payoff_of_all": self.of_treating_all,
            "share_treated": self.tested.mean(self.predicted),
            "qini": self.qini,
        }

    # For people

    def _text(self, amount: float) -> str:
        return self.earnings.text_of(amount) if self.earnings else self.target.level_text(amount)

    @property
    def _margin_text(self) -> str:
        return self._text(self.margin).removeprefix("+").removesuffix(" points")

    def figures(self) -> list[Score]:
        title = "Payoff a row" if self.payoffs else "Added a row"
        roughly = None if self.payoffs else self.target.level_text
        added = self.payoff, self._margin_text, self.baseline
        qini_margin = in_digits(self.tested.margin(self._agreements(self._ranks)), 2)
        remark = "0 for picking at random"
        return [
            Score("payoff", title, self._text, *added, show_roughly=roughly),
            Score(
                "qini", "Qini", lambda area: in_digits(area, 2), self.qini, qini_margin, 0, remark
            ),
        ]

    def value_of(self, key: str) -> float:
        return self.qini if key == "qini" else self.payoff

    def charts(self, class_of_interest: int | None) -> ScoreCharts:
        shares, added = self.qini_curve
        at_random = Series(shares[[0, -1]], added[[0, -1]], Ink.MUTED, "at random", "dashed")
        qini = Plot(
            [at_random, Series(shares, added, Ink.ACCENT)],
            x=share_axis("rows treated, highest effect first"),
            y=Axis("Added, per row of all", self.target.level_text),
            title=self.charts_title,
            tip="What is added by treating down to there. A hump means that picking pays.",
        )
        return ScoreCharts("", [qini])

    def _gain(self, where: str) -> str:
        share, verb = self.tested.mean(self.predicted), "pays" if self.payoffs else "adds"
        if not share:
            everyone = self._text(self.of_treating_all)
            return f"It treats nobody. Treating all would come to {everyone} a row {where}."
        gain = f"{verb} {self._text(self.payoff)} a row {where} (± {self._margin_text})"
        if share == 1:
            return f"It treats everyone, which {gain} over treating none."
        return (
            f"Treating the {rate_text(share)} that it picks {gain}, "
            f"against {self._text(self.of_treating_all)} for treating all and 0 for none."
        )

    def _halves(self) -> str:
        shares, added = self.qini_curve
        top = 2 * float(np.interp(0.5, shares, added))
        top_text, rest = map(self.target.level_text, (top, 2 * added[-1] - top))
        return f"The effect is {top_text} in its top half, and {rest} in the rest."

    def summary(self) -> str:
        has_halves = not np.allclose(self.above_usual, 0, atol=1e-9 * np.std(self._effects))
        return f"{self._gain('on unseen rows')} {self._halves() if has_halves else ''}".strip()

    def claims(self, where: str, is_one_leaf: bool, varies_its_answer: bool) -> Claims:
        sentences, figure = [self._gain(where)], "payoff" if self.payoffs else "qini"
        if not is_one_leaf and self._ranks_the_rows:
            return Claims([*sentences, self._halves()], True, figure)
        if not is_one_leaf and self.beats_guessing:
            return Claims(sentences, True, figure)
        return Claims(sentences, False, figure, say("verdict.moves_all_alike"))

    def holdout_text(self, rows: str) -> str:
        return f"{self._text(self.payoff)} a row on {rows}"

    def truth_text(self, rows: str) -> str:
        if np.ptp(self.actual[:, 1]) == 0:
            return "The file has only one of the two groups, so it can't show an effect."
        return self._gain(f"on {rows}")
