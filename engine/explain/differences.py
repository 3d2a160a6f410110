"""How some rows differ from the rest, in any column that the tree could have asked about."""

import math
from collections.abc import Container
from typing import NamedTuple

import numpy as np
import scipy  # its parts load on first use, so the window starts no later

from engine.data.field import Field, Kind
from engine.kernels.arrays import Floats, Longs
from engine.learning.fitting import training_sample
from engine.learning.study import Study
from engine.model.conditions import Condition, rule_of
from engine.model.node import Node
from engine.model.rule_names import column_in_rule
from engine.phrases import rate_text
from engine.progress import Progress

MOST_TOLD = 5
LEAST_STRENGTH = 0.2  # in standard deviations: Cohen's "small"
FALSE_ALARMS = 0.01  # the chance of any difference, where there is none
FEWEST_ROWS = 5  # on either side
MOST_CELLS, ROWS_ALWAYS_READ = 1_000_000, 2_000  # of either side


class Difference(NamedTuple):
    """In the share that has `value`; or, without one, in the mean."""

    field: Field
    value: Condition | None
    inside: float
    outside: float
    strength: float
    sureness: float  # in standard errors

    @property
    def sentence(self) -> str:
        if self.value:
            shares = f"{rate_text(self.inside)}, against {rate_text(self.outside)}"
            return f"{self.value.text()} for {shares}."
        inside, outside = self._means_in_words
        return f"{column_in_rule(self.field.title)} averages {inside}, against {outside}."

    @property
    def _means_in_words(self) -> list[str]:
        """To a tenth of their difference, or finer."""
        means, field = (self.inside, self.outside), self.field
        if field.kind is Kind.DATE:
            return [field.format_roughly(mean) for mean in means]
        decimals = max(1 - math.floor(math.log10(abs(self.inside - self.outside))), 0)
        return [field.figure(round(mean, decimals)) for mean in means]

    def facts(self) -> dict[str, str | float | None]:
        return {
            "column": self.field.name,
            "value": self.value.label() if self.value else None,
            "inside": self.inside,
            "outside": self.outside,
            "sentence": self.sentence,
        }


class _Side(NamedTuple):
    values: Floats
    weights: Floats
    size: float  # so many unrelated rows are as sure


def node_differences(study: Study, node: Node, progress: Progress) -> list[Difference]:
    """Not in the columns of its rule, where they go without saying."""
    rows, shares = study.rows_at(node)
    in_rule = {condition.field.name for condition in rule_of(node)}
    return differences_of(study, rows[shares >= 0.5], progress, in_rule)


def differences_of(
    study: Study, rows: Longs, progress: Progress, skipped: Container[str] = ()
) -> list[Difference]:
    """Between these training rows and the others: those beyond luck, the largest first."""
    sample, fields = training_sample(study.table, study.fit), study.tree.features
    is_inside = np.zeros(study.table.row_count, bool)
    is_inside[rows] = True
    every, most = sample.content_order, max(MOST_CELLS // len(fields), ROWS_ALWAYS_READ)
    parts = [every[is_inside[every] == side][:most] for side in (True, False)]
    weights, sizes = (
        [of(part) for part in parts] for of in (sample.sampling_weights, sample.sizes)
    )
    found = []
    for field, column in zip(fields, sample.dataset.features, strict=True):
        progress.check()
        if field.name in skipped:
            continue
        values = (column.values[part] for part in parts)
        inside, outside = map(_side, values, weights, sizes, [study.tree.recipe.repeats] * 2)
        if min(inside.size, outside.size) >= FEWEST_ROWS:
            has_few_values = field.categories or field.two_values
            found.append((_in_a_share if has_few_values else _in_the_mean)(field, inside, outside))
    tries = sum(max(len(each.field.categories) - 1, 1) for each in found)
    least = -scipy.special.ndtri(FALSE_ALARMS / 2 / max(tries, 1))
    sure = [each for each in found if each.sureness >= least and each.strength >= LEAST_STRENGTH]
    return sorted(sure, key=lambda each: -each.strength)[:MOST_TOLD]


def _side(values: Floats, weights: Floats, cases: Floats, repeats: float) -> _Side:
    """Of the rows that have a value. Their size is Kish's."""
    known = ~np.isnan(values)
    weights, cases = weights[known], cases[known]
    size = weights.sum() ** 2 / (weights**2 / cases).sum() / repeats if known.any() else 0.0
    return _Side(values[known], weights, size)


def _in_the_mean(field: Field, inside: _Side, outside: _Side) -> Difference:
    """By the larger spread, since a few rows seldom show the large values of a skewed column."""
    means = [float(np.average(side.values, weights=side.weights)) for side in (inside, outside)]
    variances = [
        float(np.average((side.values - mean) ** 2, weights=side.weights))
        for side, mean in zip((inside, outside), means, strict=True)
    ]
    gap, spread = abs(means[0] - means[1]), math.sqrt(max(variances))
    strength = gap / max(spread, 1e-9 * abs(means[1]), 1e-300)
    return Difference(
        field, None, means[0], means[1], strength, _sureness(strength, inside, outside)
    )


def _in_a_share(field: Field, inside: _Side, outside: _Side) -> Difference:
    """Of the value that is most typical of the rows inside. Its strength is Cohen's h."""

    def shares(side: _Side) -> Floats:
        codes = side.values if field.categories else side.values > field.two_values[0]
        tally = np.bincount(codes.astype(np.int64), side.weights, max(len(field.categories), 2))
        return np.minimum(tally / tally.sum(), 1)

    own, others = shares(inside), shares(outside)
    code = int(np.argmax(own - others))
    strength = 2 * (math.asin(math.sqrt(own[code])) - math.asin(math.sqrt(others[code])))
    if field.categories:
        value = Condition(field, codes=frozenset([code]))
    else:
        lower = field.two_values[0]
        value = Condition(field, low=lower) if code else Condition(field, high=lower)
    sureness = _sureness(strength, inside, outside)
    return Difference(field, value, float(own[code]), float(others[code]), strength, sureness)


def _sureness(strength: float, inside: _Side, outside: _Side) -> float:
    return strength / math.sqrt(1 / inside.size + 1 / outside.size)
