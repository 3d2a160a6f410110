"""The best way to cut a run of values into bands, by dynamic programming."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from engine.explain.bands.rate_profile import OUTCOME, ROWS, RateProfile
from engine.kernels.arrays import Flags, FloatGrid, Floats, Longs
from engine.kernels.structures import C45_TIE
from engine.progress import Progress
from engine.targets.impurity import purity

MOST_PLACES = 1_000  # that one search tries
SEARCHES = 3  # where there are more
MOST_TERMS = 20_000_000  # bands × classes


class Trend(IntEnum):
    ANY = 0
    RISING = 1
    FALLING = -1


@dataclass(frozen=True, eq=False)
class Stretches:
    """Running sums at some places, from the first level to the last. A band lies between two."""

    profile: RateProfile
    tallies: FloatGrid
    sums: FloatGrid  # the weight, then that of each class, or weight × distance from the mean

    @classmethod
    def at(cls, profile: RateProfile, places: Longs) -> "Stretches":
        parts = np.searchsorted(places, np.arange(len(profile.levels)), "right")[profile.row_levels]
        targets, weights, count = profile.targets, profile.weights, len(places)
        if classes := len(profile.tree.classes):
            cells = np.bincount(parts * classes + targets.astype(int), weights, count * classes)
            cells = cells.reshape(count, classes)
            cells = cells[:, cells.any(axis=0)]
        else:
            cells = np.bincount(parts, weights * (targets - targets.mean()), count)
        sums = np.column_stack([np.bincount(parts, weights, count), cells]).cumsum(axis=0)
        return cls(profile, profile.running[places], sums)

    def merits(self, starts: Longs, ends: Longs) -> FloatGrid:
        """Their sum over a split's bands, less that of one whole band, is the loss saved."""
        weight, *parts = self.sums.T
        total = weight[ends] - weight[starts]
        total = np.where(total > 0, total, 1)
        merits = np.zeros(total.shape)
        criterion = self.profile.tree.recipe.criterion
        for running in parts:  # a class at a time, to save memory
            merits += purity((running[ends] - running[starts])[None], total, criterion)
        return merits

    def rates(self, starts: Longs, ends: Longs) -> Floats:
        tallies = self.tallies[:, : OUTCOME + 1 if self.profile.classes else None]
        return self.profile.rates(tallies[ends] - tallies[starts])

    def fit(self, starts: Longs, ends: Longs) -> Flags:
        rows = self.tallies[ends, ROWS] - self.tallies[starts, ROWS]
        return (rows > 0) & (rows >= self.profile.least - C45_TIE)


def best_places(profile: RateProfile, count: int, trend: Trend, progress: Progress) -> list[int]:
    """Of the cuts for `count` bands; empty if there are none such.

    Exact up to `MOST_PLACES` levels. Of more, it tries that many places, evenly spread over the
    rows, and then looks closer around the best.
    """
    last = len(profile.levels)
    classes = np.count_nonzero(profile.tree.totals[0]) if profile.classes else 1
    most = max(10 * count, min(MOST_PLACES, int((MOST_TERMS / classes) ** 0.5)))
    places, best = np.arange(last + 1), []
    if last > most:
        even = np.searchsorted(profile.shares, np.linspace(0, 1, most // 2)[:-1])
        places = np.union1d(even, np.linspace(0, last, most // 2).astype(int))
    for _ in range(SEARCHES if last > most else 1):
        chosen = _best(Stretches.at(profile, places), count, trend, progress)
        best = places[chosen].tolist()
        gaps = (np.linspace(places[n - 1], places[n + 1], most // count // 2) for n in chosen)
        places = np.unique(np.concatenate([[0, last], best, *gaps]).astype(int))
    return best


def _best(stretches: Stretches, count: int, trend: Trend, progress: Progress) -> list[int]:
    """`best[i, j]` is the merit of the best bands up to j of which the last starts at i."""
    size = len(stretches.sums)
    starts, ends = np.arange(size)[:, None], np.arange(size)[None, :]
    merits = np.where(stretches.fit(starts, ends), stretches.merits(starts, ends), -np.inf)
    heights = np.nan_to_num(stretches.rates(starts, ends)) * trend
    best = np.where(starts == 0, merits, -np.inf)
    layers = [best]
    for _ in range(count - 1):
        earlier, best = best, np.full((size, size), -np.inf)
        for cut in np.flatnonzero(np.isfinite(earlier).any(axis=0)):
            progress.check()
            # Each band that follows may come after any that is no higher: the best of a prefix.
            order = np.argsort(heights[:cut, cut])
            leading = np.append(-np.inf, np.maximum.accumulate(earlier[order, cut]))
            lower = np.searchsorted(heights[order, cut], heights[cut, cut:], "right")
            best[cut, cut:] = leading[lower] + merits[cut, cut:]
        layers.append(best)
    if not np.isfinite(best[:, -1]).any():
        return []
    chosen, end, ceiling = [], size - 1, np.inf
    for layer in reversed(layers[1:]):
        start = int(np.argmax(np.where(heights[:, end] <= ceiling, layer[:, end], -np.inf)))
        chosen.append(start)
        end, ceiling = start, heights[start, end]
    return chosen[::-1]
