"""Working out amounts of money and measures from the rows that reach each node."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.field import Field
from engine.data.formulas.derived import Inputs
from engine.data.formulas.measures import Measure, RowFormula, measure_of, row_formula
from engine.data.formulas.syntax import FormulaError
from engine.data.table import Table
from engine.errors import UserError
from engine.kernels.arrays import FloatGrid, Floats, Ints, Longs
from engine.learning.dataset import Sample
from engine.messages import say
from engine.model.prediction import summed
from engine.model.row_figures import Formulas, Measured, RowFigures
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.progress import Progress
from engine.statistics import ratio
from engine.targets.payoffs import RowPayoffs

LARGEST_AMOUNT = 1e60


@dataclass(frozen=True, eq=False)
class TableRows:
    """Some rows of a table. Arrays have an entry for each of them."""

    inputs: Inputs  # its columns, by the names of the first table
    tested: Sequence[Floats]  # the whole of each column that the tree tests
    rows: Longs
    weights: Floats  # with their counts, in the table's own unit
    outcomes: Floats

    def has(self, fields: Sequence[Field]) -> bool:
        return all(field.name in self.inputs for field in fields)


def rows_of(sample: Sample, table: Table, tree: Tree) -> TableRows:
    rows, tested = sample.rows, sample.columns(tree.tested_columns)
    weights = sample.sampling_weights(rows) * sample.dataset.weight_unit
    return TableRows(columns_of(table), tested, rows, weights, sample.targets(rows))


def columns_of(table: Table) -> Inputs:
    return {column.name: column for column in table.columns}


def amount_in(text: str, table: Table) -> RowFormula:
    """Raises `UserError` unless some row has an amount."""
    try:
        formula = row_formula(text, [column.field for column in table.columns])
    except FormulaError as error:
        raise UserError(error.located(say("formulas.the_amount", text=text), text).text) from None
    sizes = np.abs(formula.values(columns_of(table))[table.included])
    if np.isnan(sizes).all() or np.nanmax(sizes) > LARGEST_AMOUNT:
        raise UserError(say("formulas.no_amount", text=text).text)
    return formula


def measure_in(name: str, text: str, table: Table) -> Measure:
    """Raises `UserError`."""
    try:
        return measure_of(name, text, [column.field for column in table.columns])
    except FormulaError as error:
        raise UserError(error.located(say("formulas.the_measure", name=name), text).text) from None


def figures_from(tree: Tree, formulas: Formulas, some: TableRows, progress: Progress) -> RowFigures:
    """Of the formulas whose columns the rows have."""

    def sums(amounts: Floats) -> Floats:
        return summed(tree, some.tested, some.rows, progress, amounts * some.weights)

    def means(formula: RowFormula) -> FloatGrid:
        values = formula.values(some.inputs)[some.rows]
        parts = tree.target.paid_parts_of_rows(some.outcomes)
        known = [np.nan_to_num(part) * ~np.isnan(values) for part in parts]
        found = [ratio(sums(each * np.nan_to_num(values)), sums(each)) for each in known]
        return _inherited(tree, np.column_stack(found), float(_filled(values).mean()))

    amounts = {each.text: means(each) for each in formulas.amounts if some.has(each.fields)}
    measures = [
        Measured(each.name, each.is_share, each.values(some.inputs, some.rows, sums))
        for each in formulas.measures
        if some.has(each.fields)
    ]
    return RowFigures(amounts, tuple(measures), formulas)


def _inherited(tree: Tree, means: FloatGrid, overall: float) -> FloatGrid:
    """A node without a bad loan may yet get one. It would be as large as its parent's are."""
    means[ROOT] = np.nan_to_num(means[ROOT], nan=overall)
    for level in tree.levels_with_ghosts[1:]:
        means[level] = np.where(np.isnan(means[level]), means[tree.parent[level]], means[level])
    return np.nan_to_num(means)


def _filled(values: Floats) -> Floats:
    """A blank amount counts as the average one."""
    is_blank = np.isnan(values)
    return np.where(is_blank, 0 if is_blank.all() else values[~is_blank].mean(), values)


def row_payoffs(
    tree: Tree, inputs: Inputs, rows: Longs, leaves: Ints | None = None
) -> RowPayoffs | None:
    """Where the `inputs` lack an amount, a row has the one that is usual in its leaf."""
    policy, varying = tree.policy, []
    formulas = {each.text: each for each in policy.figures.formulas.amounts}
    for price in policy.varying:
        formula = formulas.get(price.formula)
        if formula and all(field.name in inputs for field in formula.fields):
            varying.append((price, _filled(formula.values(inputs)[rows])))
        else:
            ids = np.full(len(rows), ROOT) if leaves is None else leaves
            varying.append((price, policy.figures.amounts[price.formula][ids, price.part]))
    return RowPayoffs(policy.payoffs, tuple(varying)) if policy.payoffs else None
