"""The user's measures as columns of the segment table, and broken down by a category."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from engine.data.column import Column
from engine.errors import UserError
from engine.kernels.arrays import FloatGrid, Longs
from engine.learning.fitting import training_sample
from engine.learning.study import Study
from engine.model.conditions import rule_of, rule_text
from engine.model.row_figures import Measured
from engine.phrases import quoted
from engine.progress import Progress
from engine.results.grid import Grid, GridColumn, Medium
from engine.results.value_kinds import PLAIN, ROWS, WORDS
from engine.segments.figures import Figures, sample_figures
from engine.segments.listing import Segments

MOST_CATEGORIES = 50
MOST_NAMED = 4  # categories in a rule
BLANK = "(blank)"


def measure_columns(segments: Segments) -> Iterator[GridColumn]:
    """Programs get each set of them as one value, by name."""
    if not (own := segments.training.measures):
        return
    yield _as_one("measures", own)
    tip = "Your measure, in the training rows"
    for each in own:
        key, shown = f"measure {each.name}", Medium.USUAL & ~Medium.RECORDS
        yield GridColumn(key, each.name, each.kind, each.values, tip, shown)
    if not (segments.later and (now := segments.later.measures)):
        return
    then = {each.name: each for each in segments.then.measures}
    yield from (_as_one("then_measures", [*then.values()]), _as_one("new_measures", now))
    for each in now:
        for word, side in (("then", then[each.name]), ("now", each)):
            title = f"{each.name} {word}"
            shown = Medium.LATER_FILE | Medium.COMMAND.only_if(word == "now")
            yield GridColumn(f"{word} {each.name}", title, each.kind, side.values, shown=shown)


def _as_one(key: str, measures: list[Measured]) -> GridColumn:
    def by_name(place: int) -> Any:
        values = {each.name: float(each.values[place]) for each in measures}
        return {name: None if np.isnan(value) else value for name, value in values.items()}

    return GridColumn(key, "Measures", PLAIN, by_name, shown=Medium.RECORDS)


def can_break_down(column: Column) -> bool:
    return 1 < len(column.field.categories or column.field.two_values) <= MOST_CATEGORIES


def breakdown_grid(segments: Segments, study: Study, name: str, progress: Progress) -> Grid:
    """A row for each segment and each category that has training rows there."""
    if not can_break_down(column := study.table.column(name)):
        raise UserError(f"{quoted(column.name)} must have 2 to {MOST_CATEGORIES} categories.")
    parts = dict(_by_category(segments, study, column, progress))
    labels, figures, target = list(parts), list(parts.values()), segments.tree.target
    rows = np.column_stack([each.rows for each in figures])
    ranks, kinds = np.nonzero(rows[segments.order] > 0)
    places: Longs = segments.order[ranks]

    def cells(by_category: list[FloatGrid]) -> FloatGrid:
        return np.array(by_category)[kinds, places]

    totals, counts = (
        cells([each.totals for each in figures]),
        cells([each.counts for each in figures]),
    )

    def rule(row: int) -> str:
        is_first = row == 0 or places[row] != places[row - 1]
        return rule_text(rule_of(segments.node(places[row])), MOST_NAMED) if is_first else ""

    columns = [
        GridColumn("segment", "#", PLAIN, places + 1),
        GridColumn("rule", "Segment", WORDS, rule, shown=Medium.WINDOW),
        GridColumn("category", column.field.title, WORDS, lambda row: labels[kinds[row]]),
        GridColumn("rows", "Rows", ROWS, rows[places, kinds]),
        GridColumn("rate", target.level_name.capitalize(), target.level_kind, target.level(totals)),
        *target.segment_columns(totals, counts, cells([each.effective for each in figures])),
    ]
    by_measure = zip(*(each.measures for each in figures), strict=True)
    measures = [
        same[0]._replace(values=cells([each.values for each in same])) for same in by_measure
    ]
    if measures:
        columns.append(_as_one("measures", measures))
    for each in measures:
        shown = Medium.USUAL & ~Medium.RECORDS
        columns.append(
            GridColumn(f"measure {each.name}", each.name, each.kind, each.values, shown=shown)
        )
    return Grid(columns, range(len(places)))


def _by_category(
    segments: Segments, study: Study, column: Column, progress: Progress
) -> Iterator[tuple[str, Figures]]:
    field, sample = column.field, training_sample(study.table, study.fit)
    values = column.values[sample.rows]
    wanted: Sequence[float] = field.display_order() if field.categories else field.two_values
    if field.categories and not field.order:
        wanted = sorted(wanted, key=field.format)
    parts = {field.format(value): values == value for value in wanted} | {BLANK: np.isnan(values)}
    for label, is_own in parts.items():
        if len(rows := sample.rows[is_own]):
            yield label, sample_figures(segments.tree, sample.subset(rows), study.table, progress)
