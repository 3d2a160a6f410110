"""A tree's answers for many rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.data.field import Field, Kind
from engine.data.formulas.derived import original_fields
from engine.data.table import Table, check_is_table
from engine.data.typing.numbers import may_be_alike
from engine.data.typing.signs import in_other_currency
from engine.errors import UserError
from engine.kernels import compiler
from engine.kernels.arrays import FlagGrid, Flags, FloatGrid, Floats, Ints, Longs
from engine.kernels.routing import Routes, descend, tally_visits
from engine.messages import Message, say
from engine.model.node import Node
from engine.model.tree import Tree
from engine.progress import Progress
from engine.threads import in_parallel

CHUNK_CELLS = 330_000  # small enough to stay in the CPU's cache while its rows descend


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry per row.

    A row with a blank at a split goes down each branch by its share of blanks. Its probabilities,
    or its number, are then the sum over the leaves reached of share × the leaf's own.
    """

    tree: Tree
    answers: Floats  # the position of a choice, or a number
    confidence: Floats  # the certainty of that choice, or of `of_class`; unset without choices
    leaves: Ints  # the leaf reached, or the one reached with the largest share
    met_blank: FlagGrid  # [row, i]: tested column i was asked, and had no branch for the value
    probabilities: FloatGrid | None

    @property
    def labels(self) -> NDArray[Any]:
        return self.tree.target.plain_answers(self.answers)

    @property
    def segments(self) -> Longs:
        return self.tree.segment_numbers[self.leaves]


def beyond_training(field: Field, values: Floats) -> Flags:
    """The numbers of another order of size than any that the tree learnt from."""
    if field.magnitudes is None:
        return np.zeros(len(values), bool)
    sizes, (lowest, highest) = np.abs(values), field.magnitudes
    return (sizes >= float(f"1e{highest + 1}")) | ((sizes > 0) & (sizes < float(f"1e{lowest}")))


def mostly_unlike(name: str) -> Message:
    return say("scoring.mostly_unlike", name=name)


def predict_table(tree: Tree, table: Table, progress: Progress | None = None) -> Predictions:
    check_is_table(table)
    tested = [tree.features[column] for column in tree.tested_columns]
    known = {field.name: table.values_as(field) for field in tested if not field.formula}
    for field in (field for field in original_fields(tested) if field.kind is not Kind.TEXT):
        column = table.column(field.name)
        # Under a filter, a formula knows more of a column's categories than the tree does.
        values = known[field.name] if field.name in known else table.values_as(field)
        misfits = (
            np.count_nonzero(np.isnan(values)) - column.missing
            if values is not column.values
            else 0
        )
        if column.is_question and misfits > 0:
            raise UserError(column.notices[0].text, column.notices[0].flag)
        currencies = column.field.currency, field.currency
        if all(currencies) and not may_be_alike(*currencies):
            raise UserError(in_other_currency(column.name, *currencies).text)
        if field.name in known and 2 * misfits > table.row_count - column.missing:
            warnings.warn(mostly_unlike(column.name).text, stacklevel=3)
    columns = [table.values_as(field) if field.formula else known[field.name] for field in tested]
    return predict(tree, columns, np.arange(table.row_count), progress)


def predict(
    tree: Tree,
    columns: Sequence[Floats],
    rows: Longs,
    progress: Progress | None = None,
    with_probabilities: bool = False,
    of_class: int | None = None,
) -> Predictions:
    """`columns` holds the values of `tree.tested_columns`; `rows` is ascending."""
    progress = progress or Progress()
    routes, estimates = routes_of(tree, tree.tested_columns), tree.estimates
    count, width = len(rows), estimates.shape[1]
    # Many classes make the machine code worth loading, but not worth waiting for.
    compiler.prepare(max(count, min(count * width // 4, compiler.WORTH_LOADING)), progress)
    found = Predictions(
        tree,
        np.empty(count),
        np.zeros(count),
        np.zeros(count, np.int32),
        np.zeros((count, len(columns)), bool),
        np.empty((count, width)) if with_probabilities else None,
    )

    def fill(part: slice) -> None:
        progress.check()
        values, leaves = gather(columns, rows[part]), found.leaves[part]
        blends = np.zeros((len(leaves), width))
        descend(routes, values, estimates, leaves, blends, found.met_blank[part])
        if found.probabilities is not None:
            found.probabilities[part] = blends
        found.answers[part] = answers = tree.decide(blends, leaves)
        if tree.target.choices:
            about = answers.astype(np.int64) if of_class is None else of_class
            found.confidence[part] = tree.target.certainties(blends)[np.arange(len(blends)), about]

    in_parallel(fill, _chunks(count, len(columns) + width))
    return found


def tally(
    tree: Tree,
    columns: Sequence[Floats],
    rows: Longs,
    progress: Progress,
    values: Floats,
    amounts: Floats,
) -> FloatGrid:
    """Per node, the `rows` that reach it. Each of them has a value and an amount.

    The amounts are summed by class; or, where the target has centres, as they are, times the
    value's squared distance from the node's centre, and times its fourth power.
    """
    centres = tree.target.tally_centres(tree.estimates)
    return _tallied(tree, columns, rows, progress, values, amounts, centres)


def _tallied(
    tree: Tree,
    columns: Sequence[Floats],
    rows: Longs,
    progress: Progress,
    values: Floats,
    amounts: Floats,
    centres: Floats,
) -> FloatGrid:
    compiler.prepare(len(rows), progress)
    routes = routes_of(tree, tree.tested_columns)
    sums = np.zeros((tree.id_count, 3 if len(centres) else len(tree.classes)))
    for part in _chunks(len(rows), len(columns)):
        progress.check()
        tally_visits(
            routes, gather(columns, rows[part]), values[part], amounts[part], centres, sums
        )
    return sums


def summed(
    tree: Tree, columns: Sequence[Floats], rows: Longs, progress: Progress, amounts: Floats
) -> Floats:
    """Per node, the sum of the amounts of the `rows` that reach it."""
    return _tallied(tree, columns, rows, progress, amounts, amounts, np.zeros(tree.id_count))[:, 0]


def rows_at(node: Node, table: Table, rows: Longs) -> tuple[Longs, Floats]:
    """Those of `rows` that reach a node or a ghost, and the share of each that does."""
    shares = np.ones(len(rows))
    for split, branch in node.turns:
        taken = split.branches(table.values_as(split.field)[rows])
        shares = shares * np.where(taken < 0, split.blank_shares[branch], taken == branch)
        rows, shares = rows[shares > 0], shares[shares > 0]
    return rows, shares


def routes_of(tree: Tree, columns: Sequence[int]) -> Routes:
    """For values that hold only these columns, ascending."""
    return Routes(
        tree.first_child,
        tree.child_count,
        np.searchsorted(columns, tree.column).astype(np.int32),
        tree.threshold,
        tree.key_start,
        tree.key_count,
        tree.keys,
        tree.key_branch,
        tree.blank_share,
    )


def gather(columns: Sequence[Floats], rows: Longs) -> FloatGrid:
    """The ascending `rows` of each column, as one array."""
    is_range = len(rows) and rows[-1] - rows[0] == len(rows) - 1
    index = slice(rows[0], rows[-1] + 1) if is_range else rows
    values = np.empty((len(columns), len(rows)))
    for line, column in zip(values, columns, strict=True):
        line[:] = column[index]
    return values


def _chunks(count: int, width: int) -> list[slice]:
    size = max(1_000, CHUNK_CELLS // (width + 4))
    return [slice(start, start + size) for start in range(0, count, size)]
