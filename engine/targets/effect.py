"""What an action adds: the outcome of treated rows, less that of the control group.

Splits go by the transformed outcome (Athey and Imbens, 2016): a row's distance from the overall
mean, times its `contrast`. Where the groups were drawn at random, its mean is the effect.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy  # its parts load on first use, so the window starts no later

from engine.data.typing.yes_no import no_and_yes
from engine.kernels.arrays import Flags, FloatGrid, Floats
from engine.phrases import amount, in_digits, percent, quoted
from engine.results.grid import GridColumn, Medium, Subline
from engine.results.value_kinds import ROWS, ValueKind
from engine.statistics import Z_95, ratio
from engine.targets.effect_scores import EffectScores, contrasts_of
from engine.targets.payoffs import Payoffs, RowPayoffs
from engine.targets.scores import TestedRows
from engine.targets.summed import Summed
from engine.targets.target import LevelScale, NodeFigures, Splits

CONTROL, TREATED = range(2)
# The columns of its totals, each for both groups. Outcomes are measured from the `centre`.
WEIGHTS, SUMS, SQUARES = slice(0, 2), slice(2, 4), slice(4, 6)
FEWEST_OF_A_GROUP = 25  # rows in a leaf, on average
WIDENING = 1.25  # effects are so noisy that even a real split is cut where luck favours it
BLANK = "blank"


@dataclass(frozen=True)
class Effect(Summed):
    """`other` says which group a row is in. A `control` of None stands for its blanks."""

    treated: float
    control: float | None
    centre: float = 0.0  # the mean outcome of all rows
    treated_share: float = 0.5
    large_square: float = 1.0  # the squared deviation of the rows that make most of the variance

    level_name = certainty_name = "effect"
    criteria = ("effect",)
    gain_name, impurity_name = "fall in variance", "variance"
    totals_width, amounts_width = 6, 2
    kind_name = "a treatment"
    is_a_difference = True

    def as_seen_in(self, outcomes: FloatGrid, weights: Floats) -> "Effect":
        centre, share = np.average(outcomes, axis=0, weights=weights).tolist()
        squares = (outcomes[:, 0] - centre) ** 2
        large = float(np.nan_to_num(ratio(weights @ squares**2, weights @ squares)))
        return replace(self, centre=centre, treated_share=share, large_square=large)

    @property
    def fewest_rows(self) -> float:
        return round(FEWEST_OF_A_GROUP / min(self.treated_share, 1 - self.treated_share))

    # Rows

    def outcomes_of(self, columns: Sequence[Floats]) -> FloatGrid:
        groups = columns[1]
        is_control = np.isnan(groups) if self.control is None else groups == self.control
        group = np.select([groups == self.treated, is_control], [TREATED, CONTROL], np.nan)
        return np.column_stack([self._numbers(columns[0]), group])

    def contrasts(self, outcomes: FloatGrid) -> Floats:
        return contrasts_of(outcomes[:, 1], self.treated_share)

    def split_values(self, outcomes: FloatGrid) -> Floats:
        return (outcomes[:, 0] - self.centre) * self.contrasts(outcomes)

    def _terms(self, outcomes: FloatGrid) -> list[Floats]:
        distances, treated = outcomes[:, 0] - self.centre, outcomes[:, 1].copy()
        sums = [distances * (1 - treated), distances * treated]
        return [1 - treated, treated, *sums, *(each * distances for each in sums)]

    # Totals and loss

    def are_possible(self, totals: FloatGrid) -> bool:
        return bool(min(totals[:, WEIGHTS].min(), totals[:, SQUARES].min()) >= 0)

    def _transformed(self, totals: FloatGrid | Floats) -> tuple[Floats, Floats]:
        """The sum of the transformed outcomes, and of their squares."""
        contrasts = contrasts_of(np.array([CONTROL, TREATED], float), self.treated_share)
        return totals[..., SUMS] @ contrasts, totals[..., SQUARES] @ contrasts**2

    def loss(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        sums, squares = self._transformed(totals)
        return np.maximum(squares - np.nan_to_num(ratio(sums**2, self.weight(totals))), 0)

    def loss_at(self, totals: FloatGrid, estimates: FloatGrid) -> Floats:
        (sums, squares), effects = self._transformed(totals), estimates[:, TREATED]
        return squares - 2 * effects * sums + self.weight(totals) * effects**2

    def squared_errors(self, estimates: FloatGrid, outcomes: Floats) -> Floats:
        return (estimates[:, TREATED] - self.split_values(outcomes)) ** 2

    # Telling a difference from luck

    def variance(self, totals: FloatGrid) -> Floats:
        """That of the effect, times the weight; 0 without both groups."""
        return np.nan_to_num(self._variance(totals))

    def _variance(self, totals: FloatGrid) -> Floats:
        """A few rows often lack the rare large outcome, and would seem steadier than they are."""
        weights = totals[:, WEIGHTS]
        squares = np.maximum(totals[:, SQUARES] - ratio(totals[:, SUMS] ** 2, weights), 0)
        return self.weight(totals) * ratio(squares + self.large_square, weights**2).sum(axis=1)

    def chi_square_of(self, splits: Splits, rows: Floats) -> Floats:
        """Cochran's Q, of the branches that have both groups."""
        sureness = np.nan_to_num(
            ratio(self.weight(splits.branches), self.variance(splits.branches))
        )
        effects = np.nan_to_num(self.level(splits.branches))
        means = np.nan_to_num(ratio(splits.summed(sureness * effects), splits.summed(sureness)))
        squares = splits.summed(sureness * (effects - splits.each(means)) ** 2)
        return squares * np.nan_to_num(ratio(rows, self.weight(splits.wholes)))

    # Estimates and answers

    def group_means(self, totals: FloatGrid | Floats) -> FloatGrid:
        return self.centre + ratio(totals[..., SUMS], totals[..., WEIGHTS])

    def has_estimates(self, totals: FloatGrid) -> Flags:
        return np.asarray(totals[:, WEIGHTS].min(axis=1) > 0)

    def estimates(self, totals: FloatGrid) -> FloatGrid:
        """What each choice adds."""
        return np.column_stack([np.zeros(len(totals)), np.nan_to_num(self.level(totals))])

    def totals_at(self, estimates: FloatGrid, totals: FloatGrid) -> FloatGrid:
        """The groups move apart or together about their common mean, each with its spread."""
        weights, sums = totals[:, WEIGHTS], totals[:, SUMS]
        more = np.nan_to_num(ratio(estimates[:, TREATED] - self.level(totals), self.weight(totals)))
        shifts = more[:, None] * weights[:, ::-1] * (-1, 1)
        squares = totals[:, SQUARES] + 2 * shifts * sums + weights * shifts**2
        return np.hstack([weights, sums + weights * shifts, squares])

    @property
    def choices(self) -> tuple[str, ...]:
        control = BLANK if self.control is None else self.other.format(self.control)
        return control, self.other.format(self.treated)

    @property
    def acting_choice(self) -> int:
        return TREATED

    def merits(self, estimates: FloatGrid, payoffs: Payoffs) -> FloatGrid:
        if not payoffs:
            return estimates
        return np.column_stack([np.ones(len(estimates)), estimates[:, TREATED]]) @ np.array(payoffs)

    def certainties(self, estimates: FloatGrid) -> FloatGrid:
        """The effect, whichever the answer."""
        return estimates[..., [TREATED, TREATED]]

    # Money: acting costs something for each row, and earns something for each extra outcome

    def paid_parts(self, totals: FloatGrid) -> FloatGrid:
        return np.column_stack([self.weight(totals), np.nan_to_num(self.hits(totals))])

    def paid_parts_of_rows(self, outcomes: Floats) -> list[Floats]:
        return [np.ones(len(outcomes)), np.abs(outcomes[:, 0])]

    def action_payoffs(self) -> tuple[list[int], int]:
        return [0], 1

    # Level and range

    def hits(self, totals: FloatGrid | Floats) -> Floats:
        """The extra outcome, if all the rows were treated."""
        return np.nan_to_num(self.level(totals)) * self.weight(totals)

    def level(self, totals: FloatGrid | Floats) -> Floats:
        means = self.group_means(totals)
        return means[..., TREATED] - means[..., CONTROL]

    def _error(self, totals: FloatGrid, effective_rows: Floats) -> Floats:
        return np.sqrt(ratio(self._variance(totals), effective_rows))

    def level_range(self, totals: FloatGrid, effective_rows: Floats) -> tuple[Floats, Floats]:
        effect, half = self.level(totals), Z_95 * self._error(totals, effective_rows)
        return effect - half, effect + half

    def widening(self, totals: FloatGrid) -> Floats:
        return np.full(len(totals), WIDENING)

    def change_p_values(
        self, levels: Floats, then: tuple[FloatGrid, Floats], now: tuple[FloatGrid, Floats]
    ) -> Floats:
        error = np.hypot(self._error(*then), self._error(*now))
        return 2 * scipy.special.ndtr(-ratio(np.abs(self.level(now[0]) - levels), error))

    def level_scale(self, levels: Floats, overall: float) -> LevelScale:
        levels = np.append(levels[~np.isnan(levels)], 0)
        return LevelScale(float(levels.min()), float(levels.max()), neutral=0.0)

    def segment_columns(
        self, totals: FloatGrid, counts: FloatGrid, effective_rows: Floats
    ) -> list[GridColumn]:
        means, kind = (
            self.group_means(totals),
            ValueKind(self._mean_text, self.level_kind.cell_format),
        )
        columns = []
        for group, key in ((TREATED, "treated"), (CONTROL, "control")):
            title, name = key.capitalize(), self._group_text(group)
            shown = Medium.RECORDS | Medium.SHEETS
            sizes = GridColumn(f"{key}_rows", f"{title} rows", ROWS, counts[:, group], shown=shown)
            tip = f"How {self.outcome} turned out in the training rows of {name}, and their number"
            below = Subline(replace(sizes, kind=ROWS.phrased("of {}")).text)
            columns += [
                sizes,
                GridColumn(f"{key}_rate", title, kind, means[:, group], tip, subline=below),
            ]
        return columns

    def scores(self, tested: TestedRows, payoffs: RowPayoffs | None = None) -> EffectScores:
        usual = np.repeat(np.nan_to_num(self.level(tested.training_totals)), tested.fold_sizes)
        effects = usual if tested.estimates is None else tested.estimates[:, TREATED]
        answers = tested.actual, tested.answers, tested.weights
        return EffectScores(self.field, *answers, effects - usual, self, payoffs)

    # Words

    def _group_text(self, group: int) -> str:
        """A bare 1 or yes would not say what was done."""
        name, is_bare = self.choices[group], not self.other.categories or no_and_yes(self.other)
        return f"{self.other.title} = {name}" if is_bare else quoted(name)

    @property
    def subject(self) -> str:
        return f"{self._group_text(TREATED)} on {self._outcome_in_full}"

    @property
    def whole(self) -> str:
        return "the total effect"

    @property
    def level_title(self) -> str:
        return f"Effect of {self.subject}"

    @property
    def basis(self) -> str:
        control, treated = map(self._group_text, (CONTROL, TREATED))
        return (
            f"An effect is how the rows of {treated} turned out, less those of {control}. "
            "It is real only if chance decided who was in which group."
        )

    @property
    def is_level_in_percent(self) -> bool:
        return self.event is not None or self.field.percent_range is not None

    def _signed(self, level: float) -> str:
        size = abs(level) if abs(level) > 1e-9 * self.large_square**0.5 else 0
        text = self.field.figure(float(f"{size:.3g}"))
        if self.is_level_in_percent:
            text = f"{100 * size:.1f}" if size >= 0.00995 else in_digits(100 * size, 2)
        return f"{'+' if level > 0 else '−'}{text}" if size else "0"

    def level_text(self, level: float) -> str:
        if math.isnan(level):
            return ""
        return f"{self._signed(level)} points" if self.is_level_in_percent else self._signed(level)

    def _mean_text(self, mean: float) -> str:
        if math.isnan(mean):
            return ""
        if not self.is_level_in_percent:
            return self.field.figure(mean)
        return percent(max(mean, 0), 1 if self.centre >= 0.02 else 2)

    def level_phrase(self, level: float) -> str:
        return f"effect {self.level_text(level)}"

    def claim(self, name: str, level: float) -> str:
        moved = name if self.event is None else f"{name} = {self.sought_name}"
        return f"{self._group_text(TREATED)} moves {moved} by {self.level_text(level)}"

    def range_text(self, low: float, high: float) -> str:
        return "" if math.isnan(low) else f"{self._signed(low)} to {self._signed(high)}"

    def leaf_lines(self, totals: Floats) -> list[str]:
        control, treated = (self._mean_text(mean) or "–" for mean in self.group_means(totals))
        return [f"{treated} vs {control}"]

    def question_lines(self, totals: Floats, rows: float) -> list[str]:
        effect = self.level_text(float(self.level(totals))) or "–"
        return [f"{effect} in {amount(rows)}", *self.leaf_lines(totals)]

    def contents_text(self, node: NodeFigures) -> str:
        level = self.level_text(float(self.level(node.totals))) or "unknown"
        text = f"effect {level} ({self.support_text(node, TREATED)})"
        return f"{text}, {node.weighting}" if node.weighting else text

    def support_text(self, node: NodeFigures, answer: float) -> str:
        means = self.group_means(node.totals)
        form = "{} of {} {}" if self.is_level_in_percent else "mean {} for {} {}"
        return " against ".join(
            form.format(self._mean_text(means[group]) or "none", amount(node.counts[group]), noun)
            for group, noun in ((TREATED, "treated"), (CONTROL, "untreated"))
        )
