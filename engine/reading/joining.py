"""Another file's columns beside a table's own. No row is multiplied or dropped."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.data.cells import Indices
from engine.data.column import Column, Untyped
from engine.data.field import Kind
from engine.data.guesses import likely_targets
from engine.data.limits import check_size
from engine.data.source import Addition
from engine.data.table import Table
from engine.data.typing.column_typer import ColumnTyper
from engine.data.words import free_name
from engine.errors import UserError
from engine.messages import say
from engine.notices import Notice
from engine.phrases import quoted
from engine.progress import Progress
from engine.reading.appending import notices_from
from engine.reading.partners import Partners, partners_of


def joined(table: Table, other: Table, addition: Addition, job: Progress) -> Table:
    assert addition.keys
    key, other_key = table.column(addition.keys[0]), other.column(addition.keys[1])
    if key.field.formula:
        raise UserError(f"{quoted(key.name)} is computed. Match by a column of the file itself.")
    for each in (key, other_key):
        if each.is_question:
            raise UserError(each.notices[0].text, each.notices[0].flag)
    if not (offered := [column for column in other.columns if column is not other_key]):
        raise UserError(f"{addition.name} has no column to add beside {quoted(other_key.name)}.")
    check_size("The wider table", table.row_count, len(table.originals) + len(offered))
    partners = partners_of(key, other, other_key)
    if (partners.rows < 0).all():
        raise UserError(
            f"No value of {quoted(key.name)} is in {quoted(other_key.name)} of {addition.name}. "
            "Match by other columns."
        )
    added, taken = [], list(table.names)
    for column in offered:
        taken.append(name := free_name(column.name, taken))
        added.append(_looked_up(column, name, partners.rows, table, job))
    # An outcome that comes with the join is the likeliest target; among equals, the table's own.
    targets = tuple(likely_targets([*added, *table.originals]))
    notices = *_on_partners(partners, key, other_key, addition), *notices_from(addition, other)
    return replace(
        table,
        columns=(*table.originals, *added),
        guesses=replace(table.guesses, targets=targets),
        origin=replace(table.origin, notices=(*table.origin.notices, *notices)),
    )


def _looked_up(column: Column, name: str, rows: Indices, table: Table, job: Progress) -> Column:
    """Judged afresh: names that are all different in a short list are categories in the table."""
    source, is_found = Untyped.of(column), rows >= 0
    source = replace(
        source,
        name=name,
        cells=source.cells.take(pa.array(rows, mask=~is_found)).fill_null(""),
        exact=None if source.exact is None else source.exact[rows] & is_found,
    )
    field, conventions = column.field, column.conventions
    conventions = replace(
        conventions,
        decimal=field.decimal or conventions.decimal,
        date_order=field.date_order or conventions.date_order,
    )
    is_settled = field.kind in (Kind.NUMBER, Kind.DATE) and not column.is_question
    typer = ColumnTyper(table.reading, conventions, table.lines, job)
    return typer.column(source, field.kind if is_settled else None)


def _on_partners(
    partners: Partners, key: Column, other_key: Column, addition: Addition
) -> Iterator[Notice]:
    file, is_alone = addition.name, partners.rows < 0
    yield Notice(say("additions.columns", count=np.sum(~is_alone), file=file, key=key.name))
    if count := np.sum(is_alone):
        example = key.text(int(np.argmax(is_alone)))
        told = say("additions.alone", count=count, file=file, key=key.name, example=example)
        yield Notice(told, urgent=True)
    if count := np.sum(partners.is_loose):
        row = int(np.argmax(partners.is_loose))
        own, other = key.text(row), other_key.text(partners.rows[row])
        yield Notice(say("additions.loose", count=count, own=own, other=other), urgent=True)
