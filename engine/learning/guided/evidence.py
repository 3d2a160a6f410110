"""The cases that the default tree's questions are chosen on, each weighed by what it proves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.kernels.arrays import Bytes, FloatGrid, Floats, Longs
from engine.learning.dataset import Sample
from engine.learning.dependence.stamps import label_ranks
from engine.learning.outcomes import by_row
from engine.statistics import likeness

MOST_CLASSES = 32  # the rarer ones are pooled: a tree that reads has no leaves for them
TAIL = 0.01  # of a number target's values at each end, which are drawn in if they lie far out
FAR_OUT = 0.5  # times the range of the other values
LONGEST_TAIL = 0.25  # of few values
FIRST_PICK = 0.01, 0.99  # the range of the random start, clear of what rounding could tip over
CLEARLY = 3  # times what luck would explain
TINY = 1e-9  # of a weight or a gain: what rounding can leave where there should be none
LEAST_SQUARE = 1e-12  # of a deviation, so that equal outcomes still have weights


@dataclass(frozen=True, eq=False)
class Evidence:
    rows: Longs  # in the table; one that stands for several cases is repeated
    targets: Floats  # class numbers from 0, or a number tamed and standardised
    classes: int  # 0 for a number
    weights: Floats  # scaled so that 1 proves as much as one independent case
    cases: Floats  # how many of the table's cases each stands for
    customers: Longs  # numbered from 0, and ascending
    repeats: float  # how many cases of one customer prove as much as one of each; 1 or more
    is_tamed: bool = False  # a few extreme values of a number were drawn in
    is_rate: bool = False  # its targets are not standardised, but 0 or more and about 1
    paired: tuple[Floats, Floats] | None = None  # outcomes and contrasts, whose products they are

    @cached_property
    def outcomes(self) -> FloatGrid:
        """[what is averaged, case]: the number, one of two classes, or each of several."""
        if self.classes <= 2:
            return self.targets[None, :]
        return (self.targets == np.arange(self.classes)[:, None]).astype(float)

    @cached_property
    def deviations(self) -> FloatGrid:
        return self.outcomes - np.average(self.outcomes, axis=1, weights=self.weights)[:, None]

    def surplus(self, foretold: FloatGrid) -> float:
        """In standard errors, how far deviations foretold from other customers follow the real."""
        return self.in_errors((foretold * self.deviations).sum(0))

    def in_errors(self, agreements: Floats) -> float:
        """The sum of each case's agreement with what others foretold, in standard errors."""
        products = np.bincount(self.customers, self.weights * agreements)
        # Two customers foretell each other, so each product is there twice.
        return float(products.sum() / (np.sqrt(2 * (products**2).sum()) or 1))

    @property
    def customer_count(self) -> int:
        return int(self.customers.max()) + 1


def evidence_of(sample: Sample, most: int, rng: np.random.Generator) -> Evidence:
    """All the sample's cases, or about `most` of them."""
    rows, classes = sample.content_order, 0
    targets, counts = sample.split_values(rows), sample.sizes(rows)
    weights, customers = (
        sample.split_weights(rows) / counts,
        sample.dataset.dependence.customer_keys,
    )
    if factors := sample.dataset.grounds.class_factors:  # the rows prove most as they were drawn
        weights = weights / by_row(factors, targets)
    if sample.target.classes:
        targets, classes = _pooled(targets, counts, label_ranks(sample.target.field))
    chances = _chances(targets if classes else np.zeros(len(rows)), counts, most)
    # Systematic: a whole count that isn't thinned is kept exactly.
    ends = np.floor(np.cumsum(counts * chances) + rng.uniform(*FIRST_PICK)).astype(np.int64)
    kept = np.repeat(np.arange(len(rows)), np.diff(ends, prepend=0))
    outcomes = sample.targets(rows[kept])
    real = targets[kept] if outcomes.ndim == 1 else outcomes[:, 0]
    tamed = real if classes else _tamed(real)
    owners = np.arange(len(kept))
    if customers is not None:
        owners = np.append(0, np.cumsum(np.diff(customers[rows[kept]]) != 0))
    cases = 1 / chances[kept]
    unscaled = Evidence(
        rows=rows[kept],
        targets=real if classes else _standardised(tamed),
        classes=classes,
        weights=weights[kept] * cases,
        cases=cases,
        customers=owners,
        repeats=1.0,
        is_tamed=not np.array_equal(tamed, real),
    )
    if (exposure := sample.target.split_factors(outcomes)) is not None:
        rates = tamed / exposure
        mean = np.average(rates, weights=unscaled.weights)
        unscaled = replace(unscaled, targets=rates / (mean or 1), is_rate=True)
    elif (contrasts := sample.target.contrasts(outcomes)) is not None:
        unscaled = _of_pairs(unscaled, tamed, contrasts)
    return _weighed_by_proof(unscaled)


def _of_pairs(evidence: Evidence, outcomes: Floats, contrasts: Floats) -> Evidence:
    distances = outcomes - np.average(outcomes, weights=evidence.weights)
    targets = _standardised(distances * contrasts)
    return replace(evidence, targets=targets, paired=(distances, contrasts))


def without_main_effects(evidence: Evidence, codes: Iterable[Bytes]) -> Evidence:
    """Less what each binned column clearly tells of the outcome in both groups alike.

    That is noise in a difference between them. It is fitted without the groups, so no effect can
    be made up by it.
    """
    assert evidence.paired
    (left, contrasts), weights = evidence.paired, evidence.weights
    for line in codes:
        sizes = np.bincount(line, weights)
        means = np.bincount(line, weights * left) / np.maximum(sizes, TINY)
        by_luck = np.count_nonzero(sizes) * np.average(left**2, weights=weights)
        if (explained := sizes @ means**2) > CLEARLY * by_luck:
            left = left - (1 - by_luck / explained) * means.take(line)
    return _of_pairs(evidence, left, contrasts)


def _weighed_by_proof(evidence: Evidence) -> Evidence:
    """A customer's many rows count for less, as far as their outcomes are alike."""
    owners, deviations = evidence.customers, evidence.deviations
    repeats = 1 + (np.bincount(owners)[owners] - 1) * likeness(deviations, owners)  # Kish's effect
    weights, squares = evidence.weights / repeats, (deviations**2).sum(axis=0) + LEAST_SQUARE
    # So that a weighted sum of deviations varies as that of so many independent cases would.
    weights *= (weights * squares).sum() / (weights**2 * repeats * squares).sum()
    return replace(evidence, weights=weights, repeats=1 / (1 / repeats).mean())


def _pooled(labels: Floats, counts: Floats, alphabet: Longs) -> tuple[Floats, int]:
    """The classes numbered from the commonest, and how many there are then."""
    sizes = np.bincount(labels.astype(np.int64), counts, len(alphabet))
    number = np.minimum(np.argsort(np.lexsort((alphabet, -sizes))), MOST_CLASSES - 1)
    classes = min(int(np.count_nonzero(sizes)), MOST_CLASSES)
    return number[labels.astype(np.int64)].astype(float), max(classes, 2)


def _chances(labels: Floats, counts: Floats, most: int) -> Floats:
    """Each case's chance of being kept: half by its class's size, half so that rare ones stay."""
    if counts.sum() <= most:
        return np.ones(len(counts))
    sizes = np.maximum(np.bincount(labels.astype(np.int64), counts), 1)
    chances = np.maximum(most / sizes.sum(), most / 2 / len(sizes) / sizes)
    return np.minimum(chances, 1)[labels.astype(np.int64)]


def _tamed(values: Floats) -> Floats:
    """So that a few very large values don't choose the questions. They still count in the means."""
    middle = np.quantile(values, 0.5, method="lower")
    others = np.sort(values[values != middle])  # most claims are 0, and the rest are no outliers
    if len(others):
        tail = min(int(np.ceil(TAIL * len(others))) + 1, int(LONGEST_TAIL * (len(others) - 1)))
        low, high = min(others[tail], middle), max(others[-1 - tail], middle)
        reach = FAR_OUT * (high - low)
        floor = low if others[0] < low - reach else -np.inf
        ceiling = high if others[-1] > high + reach else np.inf
        values = np.clip(values, floor, ceiling)
    return values


def _standardised(values: Floats) -> Floats:
    middle = np.quantile(values, 0.5, method="lower")
    values = (values - middle) / (np.abs(values - middle).max() or 1)
    return (values - values.mean()) / (values.std() or 1)
