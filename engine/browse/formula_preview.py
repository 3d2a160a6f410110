"""What a formula would give, before it is added: a sentence, and a few rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.data.cells import Indices
from engine.data.column import Column
from engine.data.field import Formula, Kind
from engine.data.filtering import filtered
from engine.data.formulas.checking import checked, unmet_values
from engine.data.formulas.derived import derived_column
from engine.data.summary import summarize
from engine.data.table import Table
from engine.data.words import find_name
from engine.errors import UserError
from engine.phrases import counted, listed, quoted, rate_text

SHOWN_ROWS = 6
SHOWN_INPUTS = 4
SHOWN_CATEGORIES = 6


@dataclass(frozen=True)
class FormulaPreview:
    summary: str
    headings: list[str]  # the inputs, then the result
    rows: list[list[str]]


def column_preview(table: Table, name: str, exists: bool, text: str) -> FormulaPreview:
    names = [column.name for column in table.columns]
    column = derived_column(name, text, table.columns[: names.index(name) if exists else None])
    if not name:
        raise UserError("Give the column a name.")
    if not exists and find_name(name, names):
        raise UserError(f"There is already a column {quoted(name)}. Give yours another name.")
    assert column.field.formula
    summary = " ".join([_described(column), *(notice.text for notice in column.notices)])
    return _preview(table, column.field.formula, summary, name, _varied(column.values), column.text)


def filter_preview(table: Table, text: str) -> FormulaPreview:
    formula, test = checked(text, [column.field for column in table.columns], is_test=True)
    passes = filtered(table, text).included
    count, total = int(passes.sum()), table.row_count
    summary = f"Keeps {count:,} of {counted(total, 'row')} ({rate_text(count / total)})."
    summary = " ".join([summary, *(hint.text for hint in dict.fromkeys(unmet_values(test)))])
    rows = _varied(passes.astype(float))
    return _preview(table, formula, summary, "Kept", rows, lambda r: "yes" if passes[r] else "no")


def _described(column: Column) -> str:
    field, found = column.field, summarize(column)
    if not found.distinct:
        return "It is blank in every row."
    blanks = f" Blank in {counted(found.blanks, 'row')}." if found.blanks else ""
    if field.kind is not Kind.CATEGORY:
        ends = map(field.format_roughly, (np.nanmin(column.values), np.nanmax(column.values)))
        return f"{field.kind.capitalize()}s from {' to '.join(ends)}.{blanks}"
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(np.int64))
    parts = [f"{field.categories[code]} ({counts[code]:,})" for code in field.display_order()]
    return f"{listed(parts, most=SHOWN_CATEGORIES)}.{blanks}"


def _varied(results: np.ndarray) -> Indices:
    """The first rows, but with each of the first different results among them."""
    firsts = np.sort(np.unique(results[:10_000], return_index=True)[1]).tolist()
    rows = dict.fromkeys([*firsts[:SHOWN_ROWS], *range(min(SHOWN_ROWS, len(results)))])
    return np.sort(list(rows)[:SHOWN_ROWS])


def _preview(
    table: Table,
    formula: Formula,
    summary: str,
    heading: str,
    rows: Indices,
    result: Callable[[int], str],
) -> FormulaPreview:
    inputs = [table.column(field.name) for field in formula.inputs[:SHOWN_INPUTS]]
    cells = [[*(column.text(row) for column in inputs), result(row)] for row in rows]
    return FormulaPreview(summary, [*(column.name for column in inputs), heading], cells)
