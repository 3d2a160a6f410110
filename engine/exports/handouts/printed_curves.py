"""The gains chart and the profit curve, as a slide or a page has them."""

from dataclasses import replace

import numpy as np

from engine.exports.handouts.handout import Handout
from engine.phrases import rate_text
from engine.results.plot import Plot, Series
from engine.segments.curves import gains_plot, profit_plot
from engine.segments.listing import Segments

MOST_POINTS = 101


def gains_curves(handout: Handout, segments: Segments) -> Plot | None:
    test, label = handout.evaluation, segments.tree.target.class_of_interest
    return _printed(handout, gains_plot(segments, test.scores.ranking(label) if test else None))


def profit_curves(handout: Handout, segments: Segments) -> Plot | None:
    return _printed(handout, profit_plot(segments))


def gains_sentence(segments: Segments) -> str:
    """About the segments whose rate or mean is above that of all rows."""
    tree, leading = segments.tree, segments.leading
    above = leading.rate > leading.overall * (1 + 1e-9)
    if not (count := int(above.sum())):
        return ""
    which = (
        f"{count:,} segments above the average hold"
        if count > 1
        else "one segment above the average holds"
    )
    whole = tree.target.whole
    rows, hits = (rate_text(each[above].sum()) for each in (leading.share, leading.hit_share))
    if leading.is_expected:
        return f"The {which} {rows} of the rows, and in new rows should have {hits} of {whole}."
    return f"The {which} {rows} of the training rows and {hits} of {whole}."


def _printed(handout: Handout, plot: Plot) -> Plot | None:
    if handout.tree.root.is_leaf or not plot.series:
        return None
    return replace(plot, series=[_thinned(series) for series in plot.series])


def _thinned(series: Series) -> Series:
    """A slide holds its chart's numbers, which must not come down to single rows."""
    if len(series.x) <= MOST_POINTS:
        return series
    places = np.linspace(0, 1, MOST_POINTS)
    return replace(series, x=places, y=np.interp(places, series.x, series.y))
