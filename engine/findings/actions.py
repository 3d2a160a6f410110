"""The segments that are worth acting on."""

from dataclasses import dataclass, replace

import numpy as np

from engine.findings.standouts import MOST_NAMED
from engine.kernels.arrays import Longs
from engine.messages import say
from engine.phrases import counted, rate_text
from engine.results.grid import Grid, Medium
from engine.segments.columns import described, segments_grid
from engine.segments.listing import Segments

MOST_LISTED = 6  # besides those that the user has named
KEYS = "segment", "rule", "rows", "leading", "expected", "range", "payoff"


@dataclass(frozen=True, eq=False)
class Actions:
    segments: Segments
    places: Longs  # the highest expected level first

    @property
    def numbers(self) -> list[int]:
        return (self.places + 1).tolist()

    @property
    def title(self) -> str:
        return "Where to act" if self.segments.tree.target.choices else "Where it is highest"

    @property
    def sentence(self) -> str:
        """What they come to together, in new rows."""
        tree, expected, places = self.segments.tree, self.segments.expected, self.places
        target, share = tree.target, rate_text(expected.share[places].sum())
        which = f"{len(places):,} of the {counted(tree.leaf_count, 'segment')}"
        text = f"{which}, with {share} of the rows, "
        if tree.policy.payoffs:
            pays = target.terms.text(expected.payoff[places].sum())
            text += f"should pay {pays} on {counted(expected.rows[places].sum(), 'new row')}"
        elif tree.classes:
            text += f"should hold {rate_text(expected.hit_share[places].sum())} of {target.whole}"
        else:
            own = target.level_text(expected.rate_of(places))
            overall = target.level_text(self.segments.training.overall)  # as in the headline
            text += f"should come to {own}"
            text += f", against {overall} overall" if len(places) < tree.leaf_count else ""
        return f"{text}."

    @property
    def listed(self) -> Longs:
        """The first few, and every segment that has a name or a note."""
        policy, order = self.segments.tree.policy, _by_expectation(self.segments)
        is_named = np.isin(self.segments.tree.segment_ids[order], [*policy.names, *policy.notes])
        return order[is_named | np.isin(order, self.places[:MOST_LISTED])]

    @property
    def remark(self) -> str:
        """On what the table shows."""
        unlisted = np.setdiff1d(self.places, self.listed)
        more = f" {say('findings.unlisted', count=len(unlisted))}" if len(unlisted) else ""
        policy = self.segments.tree.policy
        bar = "0" if self.segments.tree.target.is_a_difference else "the average"
        why = "" if policy.payoffs or policy.answers else f"They are surely above {bar}. "
        return f"{why}Expected is what new rows should show, allowing for luck.{more}"

    @property
    def grid(self) -> Grid:
        segments = self.segments

        def rule(place: int) -> str:
            text = described(segments.node(place), with_note=True, most=MOST_NAMED)
            return text if place in self.places else f"(For comparison) {text}"

        columns = [
            replace(column, title="Segment", values=rule) if column.key == "rule" else column
            for column in segments_grid(segments, Medium.REPORT).columns
            if column.key in KEYS or column.key.startswith("measure ")
        ]
        return Grid(columns, self.listed.tolist())


def actions_in(segments: Segments) -> Actions:
    """With money, where the class of interest is the answer; else those surely above the rest.

    An answer that was set by hand decides either way.
    """
    tree, expected = segments.tree, segments.expected
    ids, sought = tree.segment_ids, tree.target.acting_choice
    is_worth = expected.interval[0] > (0 if tree.target.is_a_difference else expected.overall)
    if sought is not None:
        is_decided = np.isin(ids, list(tree.policy.answers)) | bool(tree.policy.payoffs)
        is_worth = np.where(is_decided, tree.predicted_class[ids] == sought, is_worth)
    order = _by_expectation(segments)
    return Actions(segments, order[(is_worth & (expected.rows > 0))[order]])


def _by_expectation(segments: Segments) -> Longs:
    return segments.sorted_by(segments.expected.rate, descending=True)
