"""A later file against a tree: its segments' figures, and the rows that it never learnt about."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.column import Column
from engine.data.field import Kind
from engine.data.table import Table
from engine.data.typing.values import recode
from engine.data.words import find_name
from engine.errors import UserError
from engine.kernels.arrays import Flags, Floats
from engine.learning.amounts import rows_with_raw_amounts
from engine.learning.clustering import clustering_of
from engine.learning.fitting import training_sample
from engine.learning.outcomes import by_row
from engine.learning.row_figures import columns_of
from engine.learning.spec import TreeSpec
from engine.learning.study import Study
from engine.messages import Message, say
from engine.model.row_figures import NO_FIGURES
from engine.model.tree import Tree
from engine.notices import Notice
from engine.progress import Progress
from engine.reading.replay import places_in
from engine.scoring.lineup import Lineup
from engine.segments.figures import Figures, figures_of
from engine.segments.listing import Segments

MOST_NAMED = 5


def with_later(
    segments: Segments, lineup: Lineup, spec: TreeSpec, study: Study | None, progress: Progress
) -> Segments:
    """Both tables count the same kind of rows, so that the first file itself shows no change."""
    tree, table, notices = lineup.tree, lineup.table, []
    in_use = _with_same_exclusions(table, study.table, progress) if study else table.included
    if count := np.sum(is_excluded := table.included & ~in_use):
        notices.append(_urgent(say("later.excluded", count=count, rows=_rows(is_excluded))))
    is_inside, unchecked = lineup.inside_filter()
    notices += unchecked
    if count := np.sum(is_outside := in_use & ~is_inside):
        rows_outside, own_rows = _rows(is_outside), tree.grounds.own_rows
        message = say("later.outside_filter", count=count, rows=rows_outside, own_rows=own_rows)
        notices.append(_urgent(message))
    in_use = in_use & is_inside
    if not in_use.any():
        raise UserError(f"{table.name} has no rows of the kind that the tree learnt from.")
    lineup = lineup.counted_as(spec, study)
    for name, found in zip(
        spec.amounts(study.table if study else None), lineup.amounts, strict=True
    ):
        if name and not found:
            notices.append(Notice(say("later.no_amounts", name=name)))
    notices += map(_urgent, _unlearnt(study, table, in_use)) if study else ()
    asked = zip(lineup.tested_columns(), tree.tested_columns, strict=True)
    values = [recode(column, tree.features[position]).values for column, position in asked]
    truth = _outcomes_in(lineup)
    has_outcome = in_use & tree.target.is_known(truth)
    needs_outcome = bool(has_outcome.any()) and _may_lack_outcomes(study)
    if needs_outcome and (count := np.sum(lacks_outcome := in_use & ~has_outcome)):
        name = tree.target.name
        message = say("later.no_outcome", count=count, rows=_rows(lacks_outcome), name=name)
        if tree.target.totals_are_sums:
            names = [field.name for field in tree.target.fields]
            message = say("later.no_pair", count=count, rows=_rows(lacks_outcome), names=names)
        notices.append(_urgent(message))
        in_use = has_outcome
    rows, counts, weights = lineup.rows_with_amounts(in_use)
    inputs = lineup.formula_inputs()
    later = figures_of(tree, values, truth, rows, (counts, weights), inputs, progress)
    notices += _on_what_it_lacks(tree, later)
    earlier = _whole_table(study, tree, needs_outcome, progress) if study else None
    # Without the rows, all that is known of the customers is how far their outcomes repeat.
    rows_each = tree.recipe.repeats
    if study:
        rows_each = clustering_of(training_sample(study.table, study.fit)).rows_each
    return replace(
        segments,
        earlier=earlier,
        later=later,
        later_name=table.name,
        notices=tuple(notices),
        rows_each=rows_each,
    )


def _outcomes_in(lineup: Lineup) -> Floats:
    """All blank if the file lacks the target."""
    target, columns = lineup.tree.target, lineup.outcome_columns()
    if not columns:
        return target.outcomes_of([np.full(lineup.table.row_count, np.nan)] * len(target.fields))
    return target.outcomes_of([each.values for each in map(recode, columns, target.fields)])


def _own_outcomes(study: Study) -> Floats:
    target = study.tree.target
    return target.outcomes_of([study.table.values_as(field) for field in target.fields])


def _with_same_exclusions(table: Table, learnt: Table, progress: Progress) -> Flags:
    """The rows in use, where one that was excluded from the first table or put back is so here."""
    in_use, is_decided = table.included.copy(), ~(learnt.sound & learnt.unexcluded)
    if is_decided.any():
        places = places_in(learnt, table, progress)
        is_found = is_decided & (places >= 0)
        in_use[places[is_found]] = learnt.unexcluded[is_found]
    return in_use


def _may_lack_outcomes(study: Study | None) -> bool:
    """Whether the tree left out such rows, which need not be like the rest: prospects, say."""
    if study is None:
        return True
    return not study.tree.target.is_known(_own_outcomes(study))[study.table.included].all()


def _whole_table(
    study: Study, tree: Tree, needs_outcome: bool, progress: Progress
) -> Figures | None:
    """Of the first table with its hold-out. None if those are just the training rows."""
    table = study.table
    truth = _own_outcomes(study)
    in_use = table.included & tree.target.is_known(truth) if needs_outcome else table.included
    rows, counts, weights = rows_with_raw_amounts(table, in_use, *study.spec.amounts(table))
    if len(rows) == len(study.fit.training_rows) and not len(study.fit.holdout_rows):
        return None
    if factors := tree.grounds.class_factors:
        weights = by_row(factors, truth) * (1 if weights is None else weights)
    values = [table.values_as(tree.features[position]) for position in tree.tested_columns]
    return figures_of(tree, values, truth, rows, (counts, weights), columns_of(table), progress)


def _on_what_it_lacks(tree: Tree, later: Figures) -> Iterator[Notice]:
    own, found = tree.policy.figures, later.own_figures or NO_FIGURES
    if names := [each.name for each in own.measures if not found.measure(each.name)]:
        yield Notice(say("later.no_measures", names=names))
    if amounts := [text for text in own.amounts if text not in found.amounts]:
        yield _urgent(say("later.usual_amounts", amounts=amounts))
    if rate := tree.grounds.base_rate:
        yield _urgent(say("later.not_scaled", share=rate.share_text))


def _unlearnt(study: Study, table: Table, in_use: Flags) -> Iterator[Message]:
    """Later dates and new categories, in the columns that the tree asks about."""
    tree, fit = study.tree, study.fit
    for field in (tree.features[position] for position in tree.tested_columns):
        if field.kind is Kind.NUMBER or not (column := _column(table, field.name)):
            continue
        name, known, read = field.name, study.table.values_as(field), recode(column, field)
        if field.kind is Kind.DATE:
            last = np.nanmax(known[fit.training_rows])
            if count := np.sum(is_later := in_use & (read.values > last)):
                rows, date = _rows(is_later), field.format(last)
                yield say("later.later_dates", count=count, rows=rows, name=name, last=date)
        elif field.kind is Kind.CATEGORY:
            learnt = known[np.append(fit.training_rows, fit.holdout_rows)]
            is_new = in_use & ~read.blank & ~np.isin(read.values, learnt)
            if count := np.sum(is_new):
                rows, labels = _rows(is_new), column.written().filter(is_new).unique().to_pylist()
                yield say("later.new_categories", count=count, rows=rows, name=name, labels=labels)


def _column(table: Table, name: str | None) -> Column | None:
    found = find_name(name, [column.name for column in table.columns]) if name else None
    return table.column(found) if found else None


def _rows(is_meant: Flags) -> Message:
    """As in "3 rows (2, 7, 9)"."""
    numbers = np.flatnonzero(is_meant) + 1
    return say(
        "later.many_rows" if len(numbers) > MOST_NAMED else "later.rows",
        count=len(numbers),
        numbers=", ".join(map(str, numbers[:MOST_NAMED])),
    )


def _urgent(message: Message) -> Notice:
    return Notice(message, urgent=True)
