"""The segments as a table to print, with their training and test figures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.exports.handouts.grids import TextGrid
from engine.exports.handouts.handout import Handout
from engine.model.conditions import MOST_PRINTED, leaf_rules
from engine.results.grid import GridColumn, Medium
from engine.results.value_kinds import PLAIN
from engine.segments.columns import described, segments_grid, shows_all_classes
from engine.segments.listing import Segments

MOST_SEGMENTS, MOST_ON_A_SLIDE = 300, 4  # the second of categories in a list
# A handout is about levels or about answers, as its picture is.
ABOUT_LEVELS = "leading", "observed", "rate", "expected", "range", "lift", "holdout_rate"
ABOUT_ANSWERS = "accuracy", "holdout_accuracy"


def segment_grid(handout: Handout, segments: Segments, detailed: bool) -> tuple[TextGrid, str]:
    """The table, and a note that says what its columns are."""
    places = segments.order if handout.shows_levels else np.arange(handout.tree.leaf_count)
    largest = segments.sorted_by(segments.training.rows, descending=True)[:MOST_SEGMENTS]
    medium = Medium.REPORT if detailed else Medium.SLIDES
    grid = segments_grid(segments, medium, places[np.isin(places, largest)])
    grid = grid.without(*(ABOUT_ANSWERS if handout.shows_levels else ABOUT_LEVELS))
    if shows_all_classes(handout.tree):  # whose rates include that of the answer
        grid = grid.without("accuracy")
    if handout.shows_levels and not detailed and not handout.tree.policy.payoffs:
        grid = grid.without("answer")

    most = MOST_PRINTED if detailed else MOST_ON_A_SLIDE

    def rule(place: int) -> str:
        return described(segments.node(place), with_note=detailed, most=most)

    columns = [replace(c, values=rule) if c.key == "rule" else c for c in grid.columns]
    grid = replace(grid, columns=columns)
    if not detailed and "observed" in [c.key for c in columns] and handout.tree.classes:
        grid = grid if handout.tree.has_sampling_weights else grid.without("rows")  # it has them
    return TextGrid.of(grid.without_blank_columns()), " ".join(_notes(handout, most))


def _notes(handout: Handout, most: int) -> Iterator[str]:
    tree = handout.tree
    if handout.shows_levels:
        yield f"The {tree.target.level_name} is that of {tree.target.subject}, the highest first."
    if handout.shows_levels or tree.answers_by_expectation:
        yield "Expected is what new rows should show, allowing for the luck in the training rows."
    else:
        yield "Figures are on the training rows, unless their heading says otherwise."
    if tree.leaf_count > MOST_SEGMENTS:
        yield f"These are the {MOST_SEGMENTS} largest of {tree.leaf_count:,} segments."
    if any(c.label(most) != c.label() for _, rule in leaf_rules(tree) for c in rule):
        yield "Long lists are cut short; the exported rules have them in full."


def later_grid(handout: Handout, later: Segments) -> TextGrid:
    """Then and now. ▲ and ▼ mark what moved by more than chance."""
    largest = later.sorted_by(later.training.rows, descending=True)[:MOST_SEGMENTS]
    grid = segments_grid(later, Medium.LATER_FILE, later.order[np.isin(later.order, largest)])

    def printed(column: GridColumn) -> GridColumn:
        if column.key == "rule":  # of the handout's tree, which names no excluded category
            leaves = handout.tree.segment_ids
            return replace(column, values=lambda n: described(handout.tree.node(leaves[n]), False))
        return replace(column, kind=PLAIN, values=column.marked_text)

    return TextGrid.of(replace(grid, columns=[printed(column) for column in grid.columns]))
