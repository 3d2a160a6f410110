"""A target of classes. Its totals are the weight of each class, and its level is a rate."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.typing.yes_no import no_and_yes
from engine.kernels.arrays import Flags, FloatGrid, Floats, Longs
from engine.kernels.structures import C45_TIE
from engine.phrases import amount, counted, quoted, rate_text, score_text
from engine.statistics import proportion_p_values, ratio, shares_of, wilson_interval
from engine.targets.class_of_interest import guess_class_of_interest
from engine.targets.class_scores import ClassScores
from engine.targets.impurity import entropy, gini
from engine.targets.payoffs import Payoffs, RowPayoffs, scaled_payoffs
from engine.targets.scores import TestedRows
from engine.targets.target import LevelScale, NodeFigures, Risk, Tally, Target

MOST_LISTED, LISTED_OF_MANY = 5, 2  # classes in a node's contents
SMALLEST_SHOWN = 0.05  # of a row, which shared blanks can leave
ROUNDS_TO_NONE, ROUNDS_TO_ALL = 1e-4, 0.995  # the ends of a range, which must not read "51–>99%"


@dataclass(frozen=True)
class Classes(Target):
    weights: tuple[float, ...]
    guessed_interest: int = 0
    chosen_interest: int | None = None

    level_name = "rate"
    criteria = ("gain", "gain-ratio", "gini")
    level_limits = 0.0, 1.0
    gain_name = "gain"
    impurity_name = "entropy"
    answer_risk = Risk.ERRORS
    estimate_risk = Risk.PROBABILITIES

    # Totals

    @property
    def totals_width(self) -> int:
        return len(self.classes)

    def totals_by_part(
        self, parts: Longs, part_count: int, values: Floats, weights: Floats
    ) -> FloatGrid:
        width = self.totals_width
        cells = parts * width + values.astype(np.int64)
        return np.bincount(cells, weights, part_count * width).astype(float).reshape(-1, width)

    def totals_by_node(
        self, tally: Tally, values: Floats, weights: Floats, estimates: FloatGrid
    ) -> FloatGrid:
        return tally(values, weights)

    def tally_centres(self, estimates: FloatGrid) -> Floats:
        return np.empty(0)

    def pooled(self, totals: FloatGrid) -> Floats:
        return totals.sum(axis=0)

    def amounts(self, totals: FloatGrid) -> FloatGrid:
        return totals

    def are_possible(self, totals: FloatGrid) -> bool:
        return bool(totals.min() >= 0)

    # Loss

    def impurity(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        return gini(totals) if criterion == "gini" else entropy(totals)

    def is_mixed(self, totals: FloatGrid | Floats) -> Flags:
        return np.asarray(self.weight(totals) - totals.max(axis=-1) >= C45_TIE)

    # Telling a difference from luck

    def variance(self, totals: FloatGrid) -> Floats:
        return gini(totals)

    def deviance(self, totals: FloatGrid) -> Floats:
        return 2 * math.log(2) * entropy(totals)

    def chi_square(self, before: Floats, after: Floats, rows: Floats) -> Floats:
        """The G statistic."""
        return (before - after) * rows

    def ways_to_differ(self, totals: FloatGrid) -> Floats:
        """A class of a few rows counts as a part of one."""
        return np.maximum(2 ** entropy(totals) - 1, 1)

    # Estimates and answers

    def estimates(self, totals: FloatGrid) -> FloatGrid:
        """The probability of each class, with class weights."""
        return shares_of(totals)

    def totals_at(self, estimates: FloatGrid, totals: FloatGrid) -> FloatGrid:
        return estimates * self.weight(totals)[:, None]

    def nearest_possible(self, estimates: FloatGrid) -> FloatGrid:
        return shares_of(np.maximum(estimates, 0))

    def squared_errors(self, estimates: FloatGrid, outcomes: Floats) -> Floats:
        """The Brier score."""
        of_own_class = estimates[np.arange(len(outcomes)), outcomes.astype(np.int64)]
        return 1 - 2 * of_own_class + (estimates**2).sum(axis=1)

    @property
    def choices(self) -> tuple[str, ...]:
        return self.classes

    def merits(self, estimates: FloatGrid, payoffs: Payoffs) -> FloatGrid:
        if not payoffs:
            return estimates
        return self.without_class_weights(estimates) @ scaled_payoffs(payoffs)

    # Classes

    @property
    def classes(self) -> tuple[str, ...]:
        return self.field.categories

    @property
    def class_weights(self) -> tuple[float, ...]:
        return self.weights

    @cached_property
    def has_class_weights(self) -> bool:
        return any(weight != 1 for weight in self.weights)

    def without_class_weights(self, estimates: FloatGrid) -> FloatGrid:
        return shares_of(estimates / self.weights) if self.has_class_weights else estimates

    @property
    def class_of_interest(self) -> int:
        return self.guessed_interest if self.chosen_interest is None else self.chosen_interest

    @property
    def orange_class(self) -> int:
        return self.guessed_interest

    @property
    def is_interest_chosen(self) -> bool:
        return self.chosen_interest is not None

    def looking_for(self, code: int | None) -> "Classes":
        return replace(self, chosen_interest=code)

    def as_trained(self, counts: Floats, class_weights: tuple[float, ...]) -> "Classes":
        guess = guess_class_of_interest(self.field, counts)
        return replace(self, weights=class_weights, guessed_interest=guess)

    # Level and range

    def hits(self, totals: FloatGrid | Floats) -> Floats:
        return totals[..., self.class_of_interest]

    def level(self, totals: FloatGrid | Floats) -> Floats:
        return ratio(self.hits(totals), self.weight(totals))

    def level_range(self, totals: FloatGrid, effective_rows: Floats) -> tuple[Floats, Floats]:
        return wilson_interval(self.level(totals), effective_rows)

    def change_p_values(
        self, levels: Floats, then: tuple[FloatGrid, Floats], now: tuple[FloatGrid, Floats]
    ) -> Floats:
        (_, size_then), (totals_now, size_now) = then, now
        return proportion_p_values(levels, self.level(totals_now), size_then, size_now)

    def level_scale(self, levels: Floats, overall: float) -> LevelScale:
        """Never so narrow that a slight difference from the overall rate gets the full colour."""
        low = min(float(levels.min()), max(2 * overall - 1, 0.0))
        high = max(float(levels.max()), min(2 * overall, 1.0))
        return LevelScale(low, high, neutral=overall)

    # Scores

    def scores(self, tested: TestedRows, payoffs: RowPayoffs | None = None) -> ClassScores:
        training = np.round(tested.training_totals.sum(axis=0), 6)  # so that ties are ties
        return ClassScores(
            field=self.field,
            actual=tested.actual.astype(np.int64),
            predicted=tested.answers.astype(np.int64),
            tested=tested.weights,
            commonest=int(np.argmax(training)),
            class_of_interest=self.class_of_interest,
            probabilities=tested.estimates,
            payoffs=payoffs,
            terms=self.terms,
            runs=tested.fold_sizes if tested.is_by_time else (),
            has_class_weights=self.has_class_weights,
        )

    # Words

    @property
    def subject(self) -> str:
        return quoted(self.classes[self.class_of_interest])

    @property
    def whole(self) -> str:
        return f"all {self.subject}"

    @property
    def level_title(self) -> str:
        return f"{self.title} = {self.name_of_interest}"

    @property
    def is_level_in_percent(self) -> bool:
        return True

    def level_text(self, level: float) -> str:
        return "" if math.isnan(level) else rate_text(level)

    def level_phrase(self, level: float) -> str:
        return f"{self.level_text(level)} {self.subject}"

    def claim(self, name: str, level: float) -> str:
        """As in "Churn is 70%", or "vote is “Labour” for 70%"."""
        pair = no_and_yes(self.field)
        if pair and pair[1] == self.class_of_interest and name.isalpha():
            return f"{name} is {self.level_text(level)}"
        return f"{name} is {self.subject} for {self.level_text(level)}"

    def range_text(self, low: float, high: float) -> str:
        if math.isnan(low):
            return ""
        low = min(low, 0.99) if low > ROUNDS_TO_NONE else 0.0
        high = high if high < ROUNDS_TO_ALL else 1.0
        return f"{rate_text(low).removesuffix('%')}–{rate_text(high)}"

    def gain_text(self, gain: float, extra_digits: int = 0) -> str:
        return score_text(gain, extra_digits)

    def question_lines(self, totals: Floats, rows: float) -> list[str]:
        return [f"{self.level_text(float(self.level(totals)))} of {amount(rows)}"]

    def contents_text(self, node: NodeFigures) -> str:
        codes = [code for code in self.field.display_order() if node.totals[code] > 0]
        if not self.field.order or len(codes) > MOST_LISTED:
            codes.sort(key=lambda code: -node.totals[code])
        rest: list[int] = []
        if len(codes) > MOST_LISTED:
            codes, rest = codes[:LISTED_OF_MANY], codes[LISTED_OF_MANY:]
        parts = [f"{_some(node.counts[code])} {self._after_a_count(code)}" for code in codes]
        weights = list(node.totals[codes])
        if rest:
            parts.append(f"{_some(node.counts[rest].sum())} in {len(rest)} other classes")
            weights.append(node.totals[rest].sum())
        text = ", ".join(parts)
        if not node.weighting:
            return text
        return f"{text} ({node.weighting}: {', '.join(map(_some, weights))})"

    def _after_a_count(self, code: int) -> str:
        """So that nine rows of class 1 don't read as "9 1"."""
        name = self.classes[code]
        return quoted(name) if name[:1].isdigit() else name

    def support_text(self, node: NodeFigures, answer: float) -> str:
        return f"{amount(node.counts[int(answer)])} of {counted(node.counts.sum(), 'row')}"


def _some(count: float) -> str:
    return "<0.1" if count < SMALLEST_SHOWN else amount(count)
