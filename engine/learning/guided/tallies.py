"""A node's cases tallied by bin, and each column's best question from those tallies."""

import math
from dataclasses import dataclass

import numpy as np

from engine.kernels.arrays import Flags, FloatGrid, Floats, Longs
from engine.learning.guided.binning import Binned
from engine.learning.guided.evidence import TINY, Evidence
from engine.learning.guided.forest import Codes
from engine.learning.guided.guide import Guide
from engine.targets.impurity import BY_ENTROPY, purity

CASE_TOLERANCE = 1e-6  # of a count of cases, which is a sum of fractions where they were thinned
MOST_CELLS_AT_ONCE = 1_000_000  # more would hold the interpreter for too long, and miss the cache
NO_OFFER = -1  # as a gain
POWER_ROUNDS = 2  # enough to line categories up by their first principal component
CASES = -1  # the channel of a tally that counts real cases


@dataclass(frozen=True, eq=False)
class Offers:
    """Each column's best question at a node."""

    gains: Floats  # the fall in loss; negative where the column has none to offer
    choices: Floats  # how many bins have real cases
    left_shares: Floats
    _order: Longs  # the slots as they were lined up
    _ends: Longs  # in that order, each column's last slot that goes left
    _blank_left: Flags
    _starts: Longs

    def goes_right(self, column: int) -> Flags:
        """Per bin, and last for the blanks."""
        start, stop = self._starts[column : column + 2]
        right = np.ones(stop - start, bool)
        right[self._order[start : self._ends[column] + 1] - start] = False
        right[-1] = not self._blank_left[column]
        return right


class Tallier:
    """The real cases, and then the made-up ones.

    A tally is [channel, slot], with a slot for each bin of each column. Its channels are the
    weight of each class, or a number's weight and sum; and last the real cases.
    """

    def __init__(
        self,
        columns: list[Binned],
        codes: Codes,
        evidence: Evidence,
        guide: Guide | None,
        criterion: str,
        rng: np.random.Generator,
    ) -> None:
        self.evidence, self.real_count, self.criterion = evidence, codes.shape[1], criterion
        self.has_guide = guide is not None
        sizes = np.array([column.size + 1 for column in columns])
        self.starts = np.append(0, np.cumsum(sizes))
        self.column_of = np.repeat(np.arange(len(columns)), sizes)
        self.is_free = np.array([column.is_free for column in columns])
        self._blanks = self.starts[1:] - 1
        self._free = np.setdiff1d(np.flatnonzero(self.is_free[self.column_of]), self._blanks)
        outcomes, weights = evidence.outcomes, evidence.weights
        if guide:
            made = weights[guide.sources]
            made *= guide.weight * weights.sum() / made.sum()
            weights = np.append(weights, made) / (1 + guide.weight)
            codes, outcomes = np.hstack([codes, guide.codes]), np.hstack([outcomes, guide.outcomes])
        self.codes, self.width = codes, evidence.classes or 2
        self._slots = np.ascontiguousarray(codes.T) + self.starts[:-1].astype(np.int32)
        self._labels = None
        if evidence.classes > 2:
            self._labels, shares = _two_classes_each(outcomes, rng)
        elif evidence.classes:
            shares = np.vstack([1 - outcomes, outcomes])
        else:
            shares = np.vstack([np.ones_like(outcomes), outcomes])
        self._amounts = shares * weights

    def tally(self, cases: Longs) -> FloatGrid:
        """`cases` ascend."""
        slots, tally = self._slots.take(cases, axis=0), np.zeros((self.width + 1, self.starts[-1]))
        step = max(1, MOST_CELLS_AT_ONCE // max(len(cases), 1))
        for first in range(0, slots.shape[1], step):
            start, stop = self.starts[first], self.starts[min(first + step, slots.shape[1])]
            own = np.subtract(slots[:, first : first + step], start, dtype=np.intp)
            self._add_up(cases, own, tally[:, start:stop])
        return tally

    def _add_up(self, cases: Longs, slots: Longs, tally: FloatGrid) -> None:
        size, columns = tally.shape[1], slots.shape[1]
        for part, amounts in enumerate(self._amounts):
            spread = np.repeat(amounts.take(cases), columns)
            if self._labels is None:
                tally[part] = np.bincount(slots.ravel(), spread, size)
            else:
                cells = slots + (self._labels[part].take(cases) * size)[:, None]
                tally += np.bincount(cells.ravel(), spread, tally.size).reshape(tally.shape)
        real = self.real_among(cases)
        spread = np.repeat(self.evidence.cases.take(real), columns)
        tally[CASES] = np.bincount(slots[: len(real)].ravel(), spread, size)

    def real_among(self, cases: Longs) -> Longs:
        return cases[: np.searchsorted(cases, self.real_count)]

    def weight(self, tally: FloatGrid) -> Floats:
        return np.maximum(tally[:CASES].sum(axis=0) if self.evidence.classes else tally[0], TINY)

    def size(self, tally: FloatGrid) -> float:
        """The real cases in it."""
        return float(tally[CASES, : self.starts[1]].sum())

    def _purity(self, tally: FloatGrid) -> Floats:
        sums = tally[:CASES] if self.evidence.classes else tally[1:CASES]
        found = purity(sums, self.weight(tally), self.criterion)
        # Prices rest on the chi-square distribution, which entropy follows in natural units.
        return found * math.log(2) if self.criterion in BY_ENTROPY else found

    def gain(self, tally: FloatGrid, column: int, goes_right: Flags) -> float:
        own = tally[:, self.starts[column] : self.starts[column + 1]]
        parts = np.column_stack([own @ goes_right, own @ ~goes_right, own.sum(axis=1)])
        return float(self._purity(parts) @ (1, 1, -1))

    def loss(self, cases: Longs) -> float:
        """Of the real cases among these: the most that any questions could gain."""
        evidence, real = self.evidence, self.real_among(cases)
        targets, weights = evidence.targets.take(real), evidence.weights.take(real)
        if evidence.is_rate:
            events = weights * targets
            apart = purity(events[None], weights, self.criterion).sum()
            return float(apart - purity(events.sum()[None], weights.sum(), self.criterion))
        if not evidence.classes:
            return float(weights @ (targets - np.average(targets, weights=weights)) ** 2)
        sums = np.bincount(targets.astype(np.int64), weights, self.width + 1).astype(float)
        return float(self._purity(np.diag(sums)).sum() - self._purity(sums[:, None])[0])

    def real_gains(self, parts: Longs, real: Longs, count: int) -> Floats:
        """Real cases in numbered parts: the gain of a cut after each part but the last."""
        evidence = self.evidence
        targets, weights = evidence.targets[real], evidence.weights[real]
        tally = np.zeros((self.width + 1, count))
        if evidence.classes:
            cells = targets.astype(np.int64) * count + parts
            tally += np.bincount(cells, weights, tally.size).reshape(tally.shape)
        else:
            tally[:2] = [np.bincount(parts, line, count) for line in (weights, weights * targets)]
        sums = np.cumsum(tally, axis=1)
        left, total = sums[:, :-1], sums[:, -1:]
        return self._purity(left) + self._purity(total - left) - self._purity(total)

    def right_answers(self, tally: FloatGrid) -> float:
        """The weight of the commonest class; 0 for a number."""
        return tally[:CASES, : self.starts[1]].sum(axis=1).max() if self.evidence.classes else 0.0

    def noise(self, cases: Longs) -> float:
        """About the gain of a yes-or-no question that tells nothing; 0 if the real cases agree."""
        evidence, real = self.evidence, self.real_among(cases)
        targets, weights = evidence.targets.take(real), evidence.weights.take(real)
        if not len(real) or targets.min() == targets.max():
            return 0.0
        shares = weights / weights.sum()
        if evidence.is_rate:  # by each case's events, since a tiny exposure makes a wild rate
            mean = shares @ targets
            return float(shares @ (weights * (targets - mean) ** 2) / mean)
        if not evidence.classes:
            return float(((targets - (targets * shares).sum()) ** 2 * shares).sum())
        squares = float((np.bincount(targets.astype(np.int64), shares) ** 2).sum())
        # Several classes have more ways to differ, and so luck in all of them at once is rarer.
        ways = math.sqrt(max(1 / squares - 1, 1))
        return ways / 2 if self.criterion in BY_ENTROPY else max(1 - squares, TINY) / ways

    def offers(
        self, tally: FloatGrid, min_leaf: float, usual_leaf: float, surcharge: float
    ) -> Offers:
        """All the columns at once: a cut after every slot is scored, and each keeps its best.

        A side of half the `usual_leaf` loses one `surcharge` of its gain, a third of it two.
        """
        column_of, firsts = self.column_of, self.starts[:-1]
        total = tally[:, : self.starts[1]].sum(axis=1, keepdims=True)
        order = np.arange(self.starts[-1])
        if len(free := self._free):
            order[free] = free[np.lexsort((self._leanings(tally, total)[free], column_of[free]))]
        # Each column holds every case once, so the running sum gains one total per column.
        left = np.cumsum(tally.take(order, axis=1), axis=1) - total * column_of
        blanks = tally.take(self._blanks, axis=1)
        if (blanks[CASES] > TINY).any():  # [channel, whether the blanks go left, slot]
            lefts = np.stack([left, left + blanks.take(column_of, axis=1)], 1)
        else:
            lefts = left[:, None]
        rights = total[:, None] - lefts
        gains = self._purity(lefts) + self._purity(rights) - self._purity(total)
        smaller = np.maximum(np.minimum(lefts[CASES], rights[CASES]), TINY)
        if usual_leaf > min_leaf:
            gains -= surcharge * np.maximum(usual_leaf / smaller - 1, 0)
        gains[smaller < min_leaf - CASE_TOLERANCE] = NO_OFFER
        gains[:, self._blanks] = NO_OFFER

        by_slot = gains.max(axis=0)
        best = np.maximum.reduceat(by_slot, firsts)
        best_places = np.where(by_slot >= best[column_of], np.arange(len(order)), len(order))
        ends = np.minimum.reduceat(best_places, firsts)  # the first of equally good cuts
        blank_left = gains[:, ends].argmax(axis=0)
        return Offers(
            gains=best,
            choices=np.add.reduceat(tally[CASES] > TINY, firsts, dtype=float),
            left_shares=self.weight(lefts[:, blank_left, ends]) / self.weight(total),
            _order=order,
            _ends=ends,
            _blank_left=blank_left > 0,
            _starts=self.starts,
        )

    def _leanings(self, tally: FloatGrid, total: FloatGrid) -> Floats:
        """Per slot, a number that puts like categories side by side."""
        weight = self.weight(tally)
        if self.width == 2:
            return tally[1] / weight
        # Each column's first principal component, by a few rounds of the power method.
        apart = tally[:CASES] / weight - total[:CASES] / self.weight(total)
        spread = np.add.reduceat(apart**2 * weight, self.starts[:-1], axis=1)
        leaning = apart[spread.argmax(axis=0)[self.column_of], np.arange(len(weight))]
        for _ in range(POWER_ROUNDS):
            direction = np.add.reduceat(apart * (leaning * weight), self.starts[:-1], axis=1)
            leaning = (apart * direction.take(self.column_of, axis=1)).sum(axis=0)
        return leaning


def _two_classes_each(shares: FloatGrid, rng: np.random.Generator) -> tuple[Longs, FloatGrid]:
    """The likeliest class, and one drawn to stand for the others: right on average, and quick."""
    cases, first = np.arange(shares.shape[1]), shares.argmax(axis=0)
    top, others = shares[first, cases], shares.copy()
    others[first, cases] = 0
    ends = np.cumsum(others, axis=0)
    second = (ends < rng.random(len(cases)) * ends[-1]).sum(axis=0)
    return np.array([first, second]), np.array([top, ends[-1]])
