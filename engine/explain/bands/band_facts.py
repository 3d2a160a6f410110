"""Suggested bands as plain data, for the command and for Python."""

import math
from typing import Any

from engine.data.words import find_name, unknown_name
from engine.errors import UserError
from engine.explain.bands.best_bands import Trend
from engine.explain.bands.rate_profile import ROWS, rate_profile
from engine.explain.bands.split_draft import SplitDraft
from engine.explain.bands.suggestions import rounded, suggested
from engine.explain.candidates import report_on
from engine.learning.study import Study
from engine.progress import Progress

MOST_BANDS = 10
TRENDS = {trend.name.lower(): trend for trend in Trend}


def bands_for(
    study: Study, node_id: int, column: str, count: int, trend: str, progress: Progress
) -> SplitDraft:
    names = [field.name for field in study.tree.features]
    if (name := find_name(column, names)) is None:
        raise unknown_name("The table", "column in use", column, names)
    if not isinstance(count, int) or not 2 <= count <= MOST_BANDS:
        raise UserError(f"Ask for 2 to {MOST_BANDS} bands.")
    if trend not in TRENDS:
        raise UserError("The trend is any, rising or falling.")
    profile = rate_profile(study, report_on(study, node_id, progress), names.index(name))
    return suggested(profile, count, TRENDS[trend], progress)


def band_facts(draft: SplitDraft) -> dict[str, Any]:
    profile, split, offer = draft.profile, draft.split, rounded(draft)
    return {
        "column": profile.field.name,
        "focus": profile.outcomes[0] if profile.classes else None,
        "cuts": list(map(profile.field.format, draft.breaks)),
        "round_cuts": list(map(profile.field.format, offer.breaks if offer else draft.breaks)),
        "branches": [
            {
                "label": draft.label(branch),
                "categories": split.names(branch),
                "rows": float(tally[ROWS]),
                "rate": None if math.isnan(rate := float(profile.rates(tally))) else rate,
            }
            for branch, tally in enumerate(draft.tallies)
        ],
    }
