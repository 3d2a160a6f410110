"""Events, or an amount, per unit of exposure: claims per policy year. Its loss is Poisson's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy  # its parts load on first use, so the window starts no later

from engine.kernels.arrays import FloatGrid, Floats
from engine.phrases import counted, figure, quoted
from engine.results.grid import GridColumn, Medium
from engine.results.value_kinds import ValueKind
from engine.statistics import ratio
from engine.targets.payoffs import RowPayoffs
from engine.targets.rate_scores import RateScores, deviances
from engine.targets.scores import TestedRows
from engine.targets.summed import Summed
from engine.targets.target import NodeFigures, Splits

# The columns of its totals. The last four give the spread and the deviance.
WEIGHT, EXPOSURE, EVENTS, WITH_EVENTS, EVENTS_SQUARED, PRODUCTS, EXPOSURE_SQUARED, LOGS = range(8)
HALF_BELIEVED = 5  # rows with events, whose own spread then counts as much as the table's
SKEW_WIDENING = 0.25  # rows that lack the largest values seem both low and steady
TINY = 1e-300
AMOUNT = ValueKind(figure, "#,##0.##")


@dataclass(frozen=True)
class Rate(Summed):
    """`other` is the exposure."""

    usual_dispersion: float = 1.0  # of all rows: the variance of the events, over their mean
    is_count: bool = True  # or else an amount, whose dispersion is in its own unit

    level_name = "rate"
    criteria = ("poisson",)
    gain_name, impurity_name = "fall in deviance", "deviance"
    level_limits = 0.0, np.inf
    totals_width, amounts_width = 8, 1
    is_level_in_percent = False
    kind_name = "an exposure"

    def as_seen_in(self, outcomes: FloatGrid, weights: Floats) -> "Rate":
        events = outcomes[:, 0]
        totals = self.totals_by_part(np.zeros(len(events), np.int64), 1, outcomes, weights)
        own = float(np.nan_to_num(_own_dispersion(totals))[0])
        is_count = bool((events == np.rint(events)).all())
        return replace(self, usual_dispersion=max(own, float(is_count)) or 1.0, is_count=is_count)

    # Rows

    def outcomes_of(self, columns: Sequence[Floats]) -> FloatGrid:
        events, exposure = self._numbers(columns[0]), columns[1]
        return np.column_stack(
            [np.where(events >= 0, events, np.nan), np.where(exposure > 0, exposure, np.nan)]
        )

    def split_values(self, outcomes: FloatGrid) -> Floats:
        return np.nan_to_num(ratio(outcomes[:, 0], outcomes[:, 1]))

    def split_factors(self, outcomes: FloatGrid) -> Floats:
        return outcomes[:, 1]

    def _terms(self, outcomes: FloatGrid) -> list[Floats]:
        events, exposure = np.ascontiguousarray(outcomes.T)
        some, logs = events > 0, np.zeros(len(events))
        logs[some] = events[some] * np.log(events[some] / np.maximum(exposure[some], TINY))
        products = events * events, events * exposure, exposure * exposure
        return [np.ones(len(events)), exposure, events, some, *products, logs]

    # Totals and loss

    def split_weight(self, totals: FloatGrid | Floats) -> Floats:
        return totals[..., EXPOSURE]

    def are_possible(self, totals: FloatGrid) -> bool:
        return bool(totals[:, :LOGS].min() >= 0)

    def loss(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        return self.loss_at(totals, np.nan_to_num(self.level(totals))[..., None])

    def loss_at(self, totals: FloatGrid, estimates: FloatGrid) -> Floats:
        rates, events = np.maximum(estimates[..., 0], TINY), totals[..., EVENTS]
        beyond = totals[..., LOGS] - events * np.log(rates)
        return np.maximum(2 * (beyond - events + rates * totals[..., EXPOSURE]), 0)

    def squared_errors(self, estimates: FloatGrid, outcomes: Floats) -> Floats:
        return deviances(outcomes, estimates[:, 0])

    # Telling a difference from luck

    def dispersion(self, totals: FloatGrid | Floats) -> Floats:
        """1 for Poisson's counts. A few rows with events can't show how much more they vary."""
        own = np.maximum(np.nan_to_num(_own_dispersion(totals)), self.usual_dispersion * 1e-6)
        belief = totals[..., WITH_EVENTS] ** 2 / (totals[..., WITH_EVENTS] ** 2 + HALF_BELIEVED**2)
        return np.maximum(own**belief * self.usual_dispersion ** (1 - belief), self.is_count)

    def variance(self, totals: FloatGrid) -> Floats:
        return self.dispersion(totals) * np.nan_to_num(self.level(totals))

    def chi_square_of(self, splits: Splits, rows: Floats) -> Floats:
        """The fall in deviance, over the dispersion within the branches."""
        whole, branches = splits.wholes, splits.branches
        fall = self.loss(whole) - splits.summed(self.loss(branches))
        events = branches[:, EVENTS]
        within = ratio(splits.summed(self.dispersion(branches) * events), splits.summed(events))
        return np.nan_to_num(fall / within * ratio(rows, whole[:, WEIGHT]))

    # Estimates, level and range

    def estimates(self, totals: FloatGrid) -> FloatGrid:
        return np.nan_to_num(self.level(totals))[:, None]

    def totals_at(self, estimates: FloatGrid, totals: FloatGrid) -> FloatGrid:
        """Each row gains events in proportion to its exposure, so their spread stays."""
        more, moved = estimates[:, 0] - self.estimates(totals)[:, 0], totals.copy()
        products, squares = totals[:, PRODUCTS], totals[:, EXPOSURE_SQUARED]
        moved[:, EVENTS] = estimates[:, 0] * totals[:, EXPOSURE]
        moved[:, EVENTS_SQUARED] += 2 * more * products + more**2 * squares
        moved[:, PRODUCTS] += more * squares
        return moved

    def nearest_possible(self, estimates: FloatGrid) -> FloatGrid:
        return np.maximum(estimates, 0)

    def hits(self, totals: FloatGrid | Floats) -> Floats:
        return totals[..., EVENTS]

    def level(self, totals: FloatGrid | Floats) -> Floats:
        return ratio(totals[..., EVENTS], totals[..., EXPOSURE])

    def _sure_exposure(self, totals: FloatGrid, effective_rows: Floats) -> Floats:
        """Plain Poisson counts over so much exposure would be as sure."""
        shares = ratio(effective_rows, totals[:, WEIGHT])
        return totals[:, EXPOSURE] * shares / self.dispersion(totals)

    def level_range(self, totals: FloatGrid, effective_rows: Floats) -> tuple[Floats, Floats]:
        """Jeffreys's interval."""
        exposure = self._sure_exposure(totals, effective_rows)
        events = self.level(totals) * exposure
        low, high = (scipy.special.gammaincinv(events + 0.5, share) for share in (0.025, 0.975))
        return ratio(np.minimum(low, events), exposure), ratio(high, exposure)

    def widening(self, totals: FloatGrid) -> Floats:
        return 1 + SKEW_WIDENING * (1 - self.is_count / self.dispersion(totals))

    def change_p_values(
        self, levels: Floats, then: tuple[FloatGrid, Floats], now: tuple[FloatGrid, Floats]
    ) -> Floats:
        """On square roots, which vary alike at every rate."""
        errors = np.sqrt(sum(ratio(0.25, self._sure_exposure(*side)) for side in (then, now)))
        return 2 * scipy.special.ndtr(-np.abs(self.level(now[0]) ** 0.5 - levels**0.5) / errors)

    def segment_columns(
        self, totals: FloatGrid, counts: FloatGrid, effective_rows: Floats
    ) -> list[GridColumn]:
        tip = f"The sum of {quoted(self.other.title)} in the training rows"
        exposure = GridColumn("exposure", "Exposure", AMOUNT, totals[:, EXPOSURE], tip)
        tip, shown = f"The sum of {self.outcome} there", Medium.USUAL & ~Medium.RECORDS
        return [exposure, GridColumn("events", "Total", AMOUNT, totals[:, EVENTS], tip, shown)]

    def scores(self, tested: TestedRows, payoffs: RowPayoffs | None = None) -> RateScores:
        guesses = np.repeat(self.level(tested.training_totals), tested.fold_sizes)
        return RateScores(self.field, tested.actual, tested.answers, tested.weights, guesses, self)

    # Words

    @property
    def subject(self) -> str:
        return self.outcome

    @property
    def whole(self) -> str:
        return f"all {self.outcome}"

    @property
    def per_unit(self) -> str:
        return f"per unit of {self.other.title}"

    @property
    def level_title(self) -> str:
        return f"{self._outcome_in_full} {self.per_unit}"

    @property
    def basis(self) -> str:
        exposure = quoted(self.other.title)
        return f"A rate is the total of {self.outcome}, divided by the total of {exposure}."

    def level_text(self, level: float) -> str:
        if math.isnan(level):
            return ""
        if not 0 < level < 100:
            return figure(round(level))
        return f"{level:.{min(2 - math.floor(math.log10(level)), 12)}f}"

    def level_phrase(self, level: float) -> str:
        return f"rate {self.level_text(level)}"

    def claim(self, name: str, level: float) -> str:
        counted_thing = name if self.event is None else f"{name} = {self.sought_name}"
        return f"{counted_thing} comes to {self.level_text(level)} {self.per_unit}"

    def range_text(self, low: float, high: float) -> str:
        return "" if math.isnan(low) else f"{self.level_text(low)}–{self.level_text(high)}"

    def question_lines(self, totals: Floats, rows: float) -> list[str]:
        return [counted(rows, "row"), self.level_phrase(float(self.level(totals)))]

    def contents_text(self, node: NodeFigures) -> str:
        text = f"{self.level_phrase(float(self.level(node.totals)))} ({self._quotient(node)})"
        return f"{text}, {node.weighting}" if node.weighting else text

    def support_text(self, node: NodeFigures, answer: float) -> str:
        return f"{self._quotient(node)}, in {counted(node.counts.sum(), 'row')}"

    def _quotient(self, node: NodeFigures) -> str:
        events, exposure = map(figure, node.totals[[EVENTS, EXPOSURE]])
        return f"{events} in {exposure} of {self.other.title}"


def _own_dispersion(totals: FloatGrid | Floats) -> Floats:
    """The squares of each row's events about those expected of it, per event."""
    rate = np.nan_to_num(ratio(totals[..., EVENTS], totals[..., EXPOSURE]))
    squares = totals[..., EVENTS_SQUARED] - 2 * rate * totals[..., PRODUCTS]
    return ratio(squares + rate**2 * totals[..., EXPOSURE_SQUARED], totals[..., EVENTS])
