"""The segment table's columns that set a later file beside the first."""

from collections.abc import Iterator

import numpy as np

from engine.kernels.arrays import Flags, Floats, Longs
from engine.phrases import counted
from engine.results.grid import GridColumn, Medium, Subline
from engine.results.value_kinds import PLAIN, ROWS, SHARE
from engine.segments.figures import Figures
from engine.segments.listing import Segments

MOVED = "▲ and ▼ mark a shift that exceeds chance."


def then_and_now_columns(segments: Segments) -> Iterator[GridColumn]:
    then, now, drift = segments.then, segments.later, segments.drift
    if not (now and drift):
        return
    source = "the first table, held-out rows included" if segments.earlier else "the training rows"
    yield from _at_one_time(
        then,
        prefix="then",
        word="then",
        tips=(f"Of {source}", f"In {source}, with its 95% range"),
        # The command has the training rows' figures already.
        shown=Medium.LATER_FILE | Medium.COMMAND.only_if(segments.earlier),
    )
    yield from _at_one_time(
        now,
        prefix="new",
        word="now",
        tips=(f"Of this file's rows. {MOVED}", f"In this file, with its 95% range. {MOVED}"),
        shown=Medium.LATER_FILE | Medium.COMMAND,
        share_shifts=_shifts(drift.share_moved, now.share - then.share),
        rate_shifts=_shifts(drift.rate_moved, now.rate - then.rate),
    )
    yield GridColumn("share_moved", "Share moved", PLAIN, drift.share_moved, shown=Medium.RECORDS)
    yield GridColumn("rate_moved", "Rate moved", PLAIN, drift.rate_moved, shown=Medium.RECORDS)


def _at_one_time(
    figures: Figures,
    *,
    prefix: str,
    word: str,
    tips: tuple[str, str],  # of the share, and of the level
    shown: Medium,
    share_shifts: Longs | None = None,
    rate_shifts: Longs | None = None,
) -> Iterator[GridColumn]:
    target, has_outcomes = figures.tree.target, figures.known.any()
    yield GridColumn(f"{prefix}_rows", f"Rows {word}", ROWS, figures.rows, shown=Medium.RECORDS)
    yield GridColumn(
        f"{prefix}_share",
        f"Share {word}",
        SHARE,
        figures.share,
        tip=tips[0],
        shown=Medium.RECORDS | shown,
        subline=Subline(lambda place: counted(figures.rows[place], "row")),
        shifts=share_shifts,
    )
    yield GridColumn(
        f"{prefix}_rate",
        f"{target.level_name.capitalize()} {word}",
        target.level_kind,
        figures.rate,
        tip=tips[1],
        shown=Medium.RECORDS | shown.only_if(has_outcomes),
        subline=Subline(figures.range_text),
        shifts=rate_shifts,
        is_on_scale=rate_shifts is None,
    )
    if figures.tree.policy.payoffs:
        payoff = np.where(has_outcomes, figures.payoff, np.nan)
        yield GridColumn(
            f"{prefix}_payoff", f"Payoff {word}", target.terms.kind, payoff, shown=Medium.RECORDS
        )


def _shifts(has_moved: Flags, change: Floats) -> Longs:
    return np.where(has_moved, np.where(change > 0, 1, -1), 0)
