"""Further files in a table: their rows below it, or their columns beside it."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from engine.data.reading_options import Reading
from engine.data.set_aside import Aside
from engine.data.source import Addition
from engine.data.table import Table, check_is_table
from engine.errors import UserError
from engine.progress import Progress
from engine.reading.appending import appended
from engine.reading.assembly import source_at, table_of
from engine.reading.formats.registry import layout_of_file
from engine.reading.joining import joined
from engine.reading.second_file import read_second


def add_rows(table: Table, path: str | PathLike[str], reading: Reading | None = None) -> Table:
    """The table with that file's rows below its own."""
    check_is_table(table)
    return with_addition(table, addition_of(path, reading), Progress())


def add_columns(
    table: Table, path: str | PathLike[str], on: str, reading: Reading | None = None
) -> Table:
    """The table with that file's columns beside its own. `on` is KEY, or OWN KEY=THE FILE'S."""
    check_is_table(table)
    return with_addition(table, addition_of(path, reading, on), Progress())


def addition_of(
    path: str | PathLike[str], reading: Reading | None = None, on: str | None = None
) -> Addition:
    own, _, other = (on or "").partition("=")
    keys = None if on is None else (own, other or own)
    return Addition(str(Path(path).absolute()), (reading or Reading()).of_file, keys)


def with_addition(table: Table, addition: Addition, job: Progress) -> Table:
    if addition.keys:
        return with_file(table, addition, read_lookup(table, addition, job), job)
    fields = [column.field for column in table.originals if column.doubt is not Aside.EMPTY]
    other = read_second(addition.path, fields, _reading_of(addition, table), job)
    _refuse_same_rows(table, other)
    return with_file(table, addition, _with_same_lookups(other, table, job), job)


def _with_same_lookups(other: Table, table: Table, job: Progress) -> Table:
    """Rows that come after a join are looked up too, unless they bring those columns themselves."""
    for lookup in (each for each in table.source.additions if each.keys):
        with suppress(UserError):  # the columns then stay blank, which a notice says
            wider = joined(other, read_lookup(table, lookup, job), lookup, job)
            if {*wider.names} - {*other.names} <= {*table.names}:
                other = wider
    return other


def read_lookup(table: Table, addition: Addition, job: Progress) -> Table:
    """The file whose columns are to be added."""
    path, reading = Path(addition.path), _reading_of(addition, table)
    return table_of(layout_of_file(path, reading, job), source_at(path), reading, job)


def with_file(table: Table, addition: Addition, other: Table, job: Progress) -> Table:
    """`other` is the addition's file, already read."""
    if len(other.origin.sheets) > 1:  # a guess is made once
        addition = replace(addition, reading=replace(addition.reading, sheet=other.origin.sheet))
    longer = (joined if addition.keys else appended)(table, other, addition, job)
    source = replace(table.source, additions=(*table.source.additions, addition))
    return replace(longer, source=source).seen_with(table.use, job)


def _reading_of(addition: Addition, table: Table) -> Reading:
    """The user's answers about the table also serve where this file's cells can't tell."""
    own, chosen = addition.reading, table.reading
    return replace(
        own,
        decimal=own.decimal or chosen.decimal,
        date_order=own.date_order or chosen.date_order,
        keep_case=chosen.keep_case,
    )


def _refuse_same_rows(table: Table, other: Table) -> None:
    sheets = [(table.path, table.origin.sheet)] if table.path else []
    sheets += [(Path(a.path), a.reading.sheet) for a in table.source.additions if not a.keys]
    assert other.path
    for path, sheet in sheets:
        if path.resolve() == other.path.resolve() and sheet in (other.origin.sheet, None):
            raise UserError(f"The rows of {other.name} are in the table already.")
