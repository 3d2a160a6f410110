"""A second file, with the column that stands for each of a tree's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.column import Column
from engine.data.field import Field, Kind
from engine.data.formulas.derived import Inputs, applied_formula, original_fields
from engine.data.reading_options import Reading
from engine.data.source import Addition
from engine.data.table import Table
from engine.data.typing.values import recode
from engine.data.words import free_name, nearest
from engine.errors import UserError
from engine.kernels.arrays import Flags, Floats, Longs
from engine.learning.amounts import rows_with_raw_amounts
from engine.learning.spec import TreeSpec
from engine.learning.study import Study
from engine.messages import say
from engine.model.tree import Tree
from engine.notices import Notice
from engine.phrases import listed, quoted
from engine.progress import Progress
from engine.reading.additions import with_addition
from engine.reading.second_file import match_columns, read_second
from engine.safe_writing import PathLike

Matching = Mapping[str, str | None]  # from the tree's name for a column to the file's


def tested_fields(tree: Tree) -> list[Field]:
    return [tree.features[column] for column in tree.tested_columns]


def needed_fields(tree: Tree) -> list[Field]:
    """What a file must have: in place of a derived column, those that it is made from."""
    return original_fields(tested_fields(tree))


def _formula_fields(tree: Tree) -> list[Field]:
    amounts, measures = tree.policy.figures.formulas
    return [field for formulas in (amounts, measures) for each in formulas for field in each.fields]


@dataclass(frozen=True, eq=False)
class Lineup:
    tree: Tree
    table: Table
    matching: Matching  # of the needed fields and the target
    amounts: tuple[Column | None, Column | None] = (None, None)  # its counts and its weights

    def column_for(self, field: Field) -> Column | None:
        """A derived one is computed, if the file has all its inputs."""
        originals = original_fields([field])
        matching = {**match_columns(originals, self.table), **self.matching}
        inputs = {each.name: matching[each.name] for each in originals}
        found = {key: self.table.column(name) for key, name in inputs.items() if name}
        if len(found) < len(inputs):
            return None
        return applied_formula(field, found) if field.formula else found[field.name]

    def outcome_columns(self) -> list[Column]:
        """Those of the target; none unless the file has them all."""
        fields = self.tree.target.fields
        found = [column for field in fields if (column := self.column_for(field))]
        return found if len(found) == len(fields) else []

    def counted_as(self, spec: TreeSpec, study: Study | None) -> "Lineup":
        """With the counts and weights that the tree was grown with, as far as the file has them."""
        learnt = {column.name: column.field for column in study.table.columns} if study else {}

        def column_named(name: str) -> Column | None:
            field = learnt.get(name, Field(name, Kind.NUMBER))
            column = self.column_for(field)
            if not column or column.field.blank_values == field.blank_values:
                return column
            return replace(column, values=recode(column, field).values)

        names = spec.amounts(study.table if study else None)
        count, weight = (column_named(name) if name else None for name in names)
        return replace(self, amounts=(count, weight))

    def inside_filter(self) -> tuple[Flags, list[Notice]]:
        """The rows that pass the tree's filter; or all, and a notice, if there is no telling."""
        grounds, every_row = self.tree.grounds, np.ones(self.table.row_count, bool)
        if not grounds.where:
            return every_row, []
        inputs = {field.name: self.column_for(field) for field in grounds.filter_inputs}
        found = {name: column for name, column in inputs.items() if column}
        if not grounds.filter:
            message = say("scoring.filter_not_kept", own_rows=grounds.own_rows)
        elif lacking := [name for name in inputs if name not in found]:
            message = say("scoring.filter_lacks_columns", own_rows=grounds.own_rows, names=lacking)
        elif unclear := [column.name for column in found.values() if column.is_question]:
            message = say("scoring.filter_is_unclear", own_rows=grounds.own_rows, names=unclear)
        else:
            return grounds.passes(found), []
        return every_row, [Notice(message, urgent=True)]

    def rows_with_amounts(self, in_use: Flags) -> tuple[Longs, Floats | None, Floats | None]:
        table = replace(self.table, columns=tuple(filter(None, self.amounts)))
        names = (column.name if column else None for column in self.amounts)
        return rows_with_raw_amounts(table, in_use, *names)

    def formula_inputs(self) -> Inputs:
        """The columns that the tree's amounts and measures read, as far as the file has them."""
        found = {field.name: self.column_for(field) for field in _formula_fields(self.tree)}
        return {name: column for name, column in found.items() if column and not column.is_question}

    @property
    def missing(self) -> list[str]:
        return [field.name for field in needed_fields(self.tree) if not self.matching[field.name]]

    @property
    def questions(self) -> list[Notice]:
        """What must be answered before the file can be scored."""
        columns = map(self.column_for, needed_fields(self.tree))
        return [column.notices[0] for column in columns if column and column.is_question]

    def tested_columns(self) -> list[Column]:
        if missing := self.missing:
            free = [c.name for c in self.table.columns if c.name not in self.matching.values()]
            names = listed([quoted(name) for name in missing], "or", most=10)
            others = listed([quoted(name) for name in nearest(missing[0], free)])
            hint = f" Its nearest other names: {others}." if others else ""
            raise UserError(f"{self.table.name} has no column {names}, which the tree needs.{hint}")
        if questions := self.questions:
            raise UserError(questions[0].text, questions[0].flag)
        return [column for f in tested_fields(self.tree) if (column := self.column_for(f))]


def line_up(
    tree: Tree,
    path: PathLike,
    reading: Reading | None = None,
    corrections: Matching | None = None,
    progress: Progress | None = None,
    lookups: Sequence[Addition] = (),
) -> Lineup:
    """Columns are matched by name, except where `corrections` says otherwise."""
    fields, chosen = (
        original_fields([*tested_fields(tree), *tree.target.fields]),
        dict(corrections or {}),
    )
    if unknown := sorted(chosen.keys() - {field.name for field in fields}):
        raise UserError(f"The tree asks for no column {quoted(unknown[0])}.")
    by_name = [f for f in fields if f.name not in chosen and f.name not in chosen.values()]
    renamed = [replace(field, name=name) for field in fields if (name := chosen.get(field.name))]
    taken = {field.name for field in (*fields, *renamed)}
    further = {field.name: field for field in (*_formula_fields(tree), *tree.grounds.filter_inputs)}
    others = [field for name, field in further.items() if name not in taken]
    table = read_second(path, [*renamed, *by_name, *others], reading, progress)
    for lookup in lookups:
        table = _with_lookup(table, lookup, tree, progress or Progress())
    chosen = {key: name and table.column(name).name for key, name in chosen.items()}
    found = match_columns(by_name, table)
    found = {key: name for key, name in found.items() if name not in chosen.values()} | chosen
    return Lineup(tree, table, {field.name: found.get(field.name) for field in fields})


def _with_lookup(table: Table, lookup: Addition, tree: Tree, progress: Progress) -> Table:
    wider, known = with_addition(table, lookup, progress), {field.name for field in tree.features}
    needed = {field.name for field in needed_fields(tree)}
    for name in needed.intersection(wider.names).difference(table.names):
        # Both files had such a column when the tree was grown, and the lookup's became "name (2)".
        if free_name(name, [name]) in known:
            raise UserError(
                f"{table.name} has no column {quoted(name)}, which the tree needs. "
                f"The one in {lookup.name} means something else."
            )
    return wider
