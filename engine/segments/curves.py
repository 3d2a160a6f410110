"""The gains chart and the profit curve, which both go down the segments by their levels."""

import numpy as np

from engine.kernels.arrays import Floats
from engine.phrases import money_text, rate_text
from engine.results.plot import Axis, Ink, Plot, Series, diagonal, share_axis
from engine.segments.figures import Figures
from engine.segments.listing import Segments
from engine.targets.ranking import Ranking

MOST_DOTS = 40
HEADROOM = 0.08  # of the profit's range, above its peak


def gains_plot(segments: Segments, unseen: Ranking | None = None) -> Plot:
    """Without a hold-out, `unseen` stands beside the leading figures."""
    target, leading, held = segments.tree.target, segments.leading, segments.holdout
    if target.is_a_difference:
        return _added_plot(segments)
    if not leading.has_gains:
        return Plot(message=f"{target.subject} adds up to no total of which to show shares.")
    line, *dots = _leading_series(segments, *gains_curve(segments, leading))
    series = [diagonal("by chance"), line]
    if held and held.has_gains:
        series.append(Series(*gains_curve(segments, held), Ink.MUTED, segments.holdout_name))
    elif unseen:
        series.append(Series(*unseen.gains, Ink.MUTED, "when unseen"))
    found = f"{target.subject} found" if target.classes else f"Share of {target.whole}"
    across = share_axis(f"Rows, {segments.order_text}")
    return Plot([*series, *dots], across, share_axis(found), title="Gains")


def _added_plot(segments: Segments) -> Plot:
    """What treating down to each segment adds, on as many rows."""
    leading, held = segments.leading, segments.holdout
    size = leading.known.sum()

    def curve(figures: Figures) -> tuple[Floats, Floats]:
        shares = figures.known / figures.known.sum()
        added = figures.hits * size / figures.known.sum()
        return _running(segments, shares), _running(segments, added)

    shares, added = curve(leading)
    series = [Series(shares[[0, -1]], added[[0, -1]], Ink.EDGE, "at random", "dashed")]
    series += _leading_series(segments, shares, added)
    if held:
        series.append(Series(*curve(held), Ink.MUTED, f"{segments.holdout_name}, scaled up"))
    across = share_axis(f"Rows treated, {segments.order_text}")
    return Plot(series, across, Axis("Added in all", money_text), title="Gains")


def profit_plot(segments: Segments) -> Plot:
    """Empty without money."""
    tree, leading = segments.tree, segments.leading
    if not tree.policy.payoffs:
        return Plot()
    size = leading.known.sum()
    shares, payoffs = profit_curve(segments, leading)
    series = _leading_series(segments, shares, size * payoffs)
    if segments.holdout:
        shares, payoffs = profit_curve(segments, segments.holdout)
        name = f"{segments.holdout_name}, scaled up"
        series.append(Series(shares, size * payoffs, Ink.MUTED, name))
    series.append(_stop(segments))
    heights = np.concatenate([each.y for each in series])
    limits = heights.min(), heights.max() + HEADROOM * np.ptp(heights)
    target = tree.target
    answer = target.choice_text(target.acting_choice or 0)
    across = share_axis(f"Rows answered {answer}, {segments.order_text}")
    return Plot(series, across, Axis("Total payoff", target.terms.text, limits), title="Profit")


def gains_curve(segments: Segments, figures: Figures) -> tuple[Floats, Floats]:
    """From the highest rate down: the share of the rows, and of their hits."""
    rows = figures.known / figures.known.sum()
    return _running(segments, rows), _running(segments, figures.hit_share)


def profit_curve(segments: Segments, figures: Figures) -> tuple[Floats, Floats]:
    """Likewise, the payoff per row if the class of interest is answered down to there.

    The remaining segments get the best of the other answers.
    """
    taken = segments.tree.target.acting_choice or 0
    others = segments.leading.payoff_by_answer.copy()
    others[:, taken] = -np.inf
    payoffs = figures.payoff_by_answer / figures.known.sum()
    if_passed = payoffs[np.arange(len(payoffs)), others.argmax(axis=1)]
    gained = _running(segments, payoffs[:, taken] - if_passed)
    return gains_curve(segments, figures)[0], if_passed.sum() + gained


def _running(segments: Segments, values: Floats) -> Floats:
    return np.append(0, np.cumsum(values[segments.order]))


def _leading_series(segments: Segments, x: Floats, y: Floats) -> list[Series]:
    """A line and, if they can be told apart, a dot for each segment."""
    line = Series(x, y, Ink.ACCENT, "expected" if segments.leading.is_expected else "training")
    return [line, Series(x, y, Ink.ACCENT, style="dots")] if len(x) <= MOST_DOTS else [line]


def _stop(segments: Segments) -> Series:
    tree, leading = segments.tree, segments.leading
    share, payoff = leading.share[segments.is_acted_on].sum(), leading.payoff.sum()
    pays = "should pay" if leading.is_expected else "pays"
    name = f"the tree stops at {rate_text(share)}, and {pays} {tree.target.terms.text(payoff)}"
    return Series(np.array([share]), np.array([payoff]), Ink.TEXT, name, "ring")
