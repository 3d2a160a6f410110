"""What the split editor offers: the best bands or groups, and rounder thresholds."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.errors import UserError
from engine.explain.bands.best_bands import Stretches, Trend, best_places
from engine.explain.bands.rate_profile import ROWS, RateProfile
from engine.explain.bands.split_draft import SplitDraft
from engine.kernels.arrays import Longs
from engine.learning.hand_change import BLANKS_ALONE
from engine.learning.round_values import round_values
from engine.phrases import counted, quoted
from engine.progress import Progress

ROUNDING_KEEPS = 0.97  # of the gain, at least
MOST_ROUNDED = 20  # thresholds


class Rounded(NamedTuple):
    breaks: tuple[float, ...]
    kept: float  # of the gain


def suggested(profile: RateProfile, count: int, trend: Trend, progress: Progress) -> SplitDraft:
    """Raises `UserError` if there are no such bands. Categories without an order go by rate."""
    order, lined_up = np.arange(len(profile.levels)), profile
    if not profile.has_order:
        order, trend = np.argsort(profile.rates(profile.tallies), kind="stable"), Trend.ANY
        row_levels = np.argsort(order)[profile.row_levels]
        lined_up = replace(profile, tallies=profile.tallies[order], row_levels=row_levels)
    if not (places := best_places(lined_up, count, trend, progress)):
        raise UserError(_why_none(profile, count, trend))
    if profile.field.categories:
        groups = (tuple(sorted(group.tolist())) for group in np.split(order, places))
        draft = SplitDraft(profile, groups=tuple(groups))
    else:
        draft = SplitDraft(profile, tuple(profile.cut_between(place, place) for place in places))
    if not profile.blanks[ROWS]:
        return draft
    if profile.blanks[ROWS] >= profile.least:
        return replace(draft, blanks=BLANKS_ALONE)
    # In the band of the nearest rate, they can't upset a trend.
    rates = profile.rates(np.diff(lined_up.running[[0, *places, -1]], axis=0))
    return replace(draft, blanks=int(np.argmin(np.abs(rates - profile.rates(profile.blanks)))))


def _why_none(profile: RateProfile, count: int, trend: Trend) -> str:
    if len(profile.levels) < count:
        return (
            f"{quoted(profile.field.title)} has only {counted(len(profile.levels), 'value')} here."
        )
    parts = f"{count} {'groups' if profile.field.categories else 'bands'}"
    rates = "rates" if profile.classes else "means"
    having = f" with {trend.name.lower()} {rates}" if trend else ""
    return f"There are no {parts} of at least {counted(profile.least, 'row')}{having} here."


def rounded(draft: SplitDraft) -> Rounded | None:
    """Rounder thresholds that keep nearly all of the gain, the least size and any trend."""
    profile, breaks = draft.profile, list(draft.breaks)
    if not 0 < len(breaks) <= MOST_ROUNDED:
        return None
    choices = [list(dict.fromkeys(round_values(profile.field, cut))) for cut in breaks]
    everything = (*breaks, *(value for values in choices for value in values))
    places = np.union1d(profile.places(everything), [0, len(profile.levels)])
    stretches = Stretches.at(profile, places)

    def bands(cuts: list[float]) -> tuple[Longs, Longs]:
        edges = np.searchsorted(places, [0, *profile.places(tuple(cuts)), len(profile.levels)])
        return edges[:-1], edges[1:]

    def gain(cuts: list[float]) -> float:
        return float(stretches.merits(*bands(cuts)).sum() - stretches.merits(*bands([])).sum())

    def shape(cuts: list[float]) -> list[bool]:
        """What must not get worse: each band's size, and that rates only rise or only fall."""
        trial = draft.with_breaks(cuts)
        steps = np.diff(profile.rates(trial.tallies[: trial.value_branches]))
        return [*stretches.fit(*bands(cuts)), all(steps >= 0), all(steps <= 0)]

    whole, had = gain(breaks), shape(breaks)
    if whole <= 0:
        return None
    # Each gets an equal part of what may be lost, and then whatever the others have left.
    for parts in (len(breaks), 1):
        for n, values in enumerate(choices):
            floor = whole * ROUNDING_KEEPS
            floor = max(floor, gain(breaks) - (whole - floor) / parts)
            for value in values:
                trial = [*breaks[:n], value, *breaks[n + 1 :]]
                if value == breaks[n] or (
                    all(low < high for low, high in pairwise(trial))
                    and gain(trial) >= floor
                    and all(has >= before for has, before in zip(shape(trial), had, strict=True))
                ):
                    breaks = trial
                    break
    return None if tuple(breaks) == draft.breaks else Rounded(tuple(breaks), gain(breaks) / whole)
