"""Changing cells of a column, so that all its other cells go on meaning what they did."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from engine.data.cells import Indices, Mask, with_texts
from engine.data.column import Column, Untyped
from engine.data.field import Field, Kind
from engine.data.reading_options import Reading
from engine.data.typing.column_typer import ColumnTyper
from engine.data.typing.percentages import range_of, sign_wanted
from engine.data.typing.settled import PASSING, with_order_of
from engine.data.typing.values import open_percentages, parse_value
from engine.data.words import excerpt
from engine.errors import UserError
from engine.phrases import quoted
from engine.progress import Progress


@dataclass(frozen=True)
class CellEdit:
    """A cell that the user changed."""

    row: int
    column: str
    original: str
    text: str


def edited_column(
    column: Column, texts: dict[int, str], reading: Reading, lines: Indices | None
) -> Column:
    field, source = column.field, Untyped.of(column)
    exact = np.zeros(len(column.values), bool) if source.exact is None else source.exact.copy()
    texts = {row: _sure_form(field, text) for row, text in texts.items()}
    exact[list(texts)] = [field.kind is Kind.NUMBER and text != "" for text in texts.values()]
    return with_cells(column, with_texts(source.cells, texts), exact, reading, lines, Progress())


def with_cells(
    column: Column,
    cells: pa.Array,
    exact: Mask,
    reading: Reading,
    lines: Indices | None,
    job: Progress,
) -> Column:
    """The column with other cells, which are read as its own were."""
    field = column.field
    source = replace(
        Untyped.of(column),
        cells=cells,
        exact=exact if exact.any() else None,
        # Its spelling holds, whatever the size of its numbers is now.
        trained=replace(field, magnitudes=None, two_values=(), percent_range=None),
        in_percent=bool(field.percent_range),
        is_edited=True,
    )
    conventions = replace(
        column.conventions,
        decimal=field.decimal or column.conventions.decimal,
        date_order=field.date_order or column.conventions.date_order,
    )
    typer = ColumnTyper(reading, conventions, lines, job)
    changed = typer.column(source, None if column.is_question else field.kind)
    if field.percent_range:
        sizes = range_of(changed.values) or field.percent_range
        changed = replace(changed, field=replace(changed.field, percent_range=sizes))
    changed = with_order_of(field, changed)
    doubt = changed.doubt if column.doubt in PASSING else column.doubt
    return replace(changed, conventions=column.conventions, doubt=doubt)


def edit_of(row: int, old: Column, new: Column, earlier: CellEdit | None) -> CellEdit:
    """What a reload needs to find the row, and to type the value in again."""
    written = old.text(row) if old.cells is None else old.cells[row].as_py()
    is_number = new.field.kind is Kind.NUMBER
    text = new.field.format_for_input(new.values[row]) if is_number else new.text(row)
    return CellEdit(row, old.name, earlier.original if earlier else written, text)


def is_valid_for(field: Field, text: str) -> bool:
    try:
        _sure_form(field, text)
    except UserError:
        return False
    return True


def _sure_form(field: Field, text: str) -> str:
    """Of a number or a date, the one that can't sway how its neighbours are read.

    Of a labelled code, its category.
    """
    if field.kind is Kind.CATEGORY and field.labels:
        category = parse_value(field, text)
        return text if category is None else field.format(category)
    if not field.is_measured:
        return text
    if meanings := open_percentages(field, text):
        raise UserError(sign_wanted(field.name, text, meanings))
    if (value := parse_value(replace(field, has_time=True), text)) is None:
        hint = " Write it as 2024-01-31." if field.kind is Kind.DATE else ""
        raise UserError(f"{quoted(field.name)} holds {field.kind}s, not {excerpt(text)}.{hint}")
    return Field("", field.kind, has_time=True).format(value).removesuffix(" 00:00:00")
