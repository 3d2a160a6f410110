"""Typing all of a table's columns, each with what the others tell."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from engine.data.cells import Indices
from engine.data.column import Column, Untyped
from engine.data.field import Field, Kind
from engine.data.reading_options import Reading
from engine.data.typing.column_typer import ColumnTyper
from engine.data.typing.conventions import Conventions
from engine.data.typing.counts import with_counts_marked
from engine.data.words import SHARED_BLANKS, tidy
from engine.progress import Progress

WORTH_TWO_THREADS = 10_000  # rows; on fewer, they would only take turns at the interpreter


def type_columns(
    sources: Sequence[Untyped],
    reading: Reading,
    separator: str | None,
    lines: Indices | None,
    job: Progress,
) -> list[Column]:
    """Each column by its own cells first; then, where those can't tell, by the rest of the file."""
    given = {Kind.NUMBER: reading.decimal, Kind.DATE: reading.date_order}
    chosen = tuple(kind for kind, convention in given.items() if convention)
    alone = Conventions(reading.decimal, reading.date_order, chosen)
    columns: list[Column] = []
    with ThreadPoolExecutor(2 if len(sources[0].cells) > WORTH_TWO_THREADS else 1) as pool:
        untrained = map(_for_a_first_look, sources)
        for column in pool.map(ColumnTyper(reading, alone, lines, job).column, untrained):
            job.report("Reading the columns", 0.5 + 0.5 * len(columns) / len(sources))
            columns.append(column)
    typer = ColumnTyper(reading, _conventions_of(columns, alone, separator), lines, job)
    columns = [_second_look(typer, *pair) for pair in zip(sources, columns, strict=True)]
    return with_counts_marked(columns)


def _second_look(typer: ColumnTyper, source: Untyped, column: Column) -> Column:
    """Typed again, if the rest of its file or its training column could change it."""
    if (
        column.is_question
        or (source.trained and _needs_training(column, source.trained))
        or _has_blanks_as_categories(column, typer.conventions)
    ):
        return typer.column(source)
    return _with_conventions(column, typer.conventions)


def _for_a_first_look(source: Untyped) -> Untyped:
    """Without its training column, unless that keeps year first from being ruled out."""
    is_year_first = source.trained and source.trained.date_order == "ymd"
    return source if is_year_first else replace(source, trained=None)


def _needs_training(column: Column, trained: Field) -> bool:
    """Whether the training column could change what the cells alone were taken for."""
    field = column.field
    is_scaled = any(each.unit or each.percent_range for each in (trained, field))
    has_own_blanks = field.blank_values or trained.blank_values or column.notices
    is_converted = len({trained.currency, field.currency} - {""}) > 1
    return bool(is_scaled or is_converted or (has_own_blanks and field.is_measured))


def _conventions_of(
    columns: list[Column], given: Conventions, separator: str | None
) -> Conventions:
    fields = [column.field for column in columns if column.field.is_measured]
    return replace(
        given,
        separator=None if any(field.decimal for field in fields) else separator,
        decimal=given.decimal or _agreed(field.decimal for field in fields),
        date_order=given.date_order or _agreed(field.date_order for field in fields),
        blanks=_shared_blanks(fields),
    )


def _agreed(conventions: Iterable[str | None]) -> str | None:
    """The one that all columns show which show any."""
    shown = set(conventions) - {None}
    return shown.pop() if len(shown) == 1 else None


def _shared_blanks(fields: Iterable[Field]) -> tuple[str, ...]:
    blanks = {tidy(text) for field in fields for text in field.blank_spellings}
    return tuple(sorted(text for text in blanks if text.lower() in SHARED_BLANKS))


def _has_blanks_as_categories(column: Column, conventions: Conventions) -> bool:
    spellings = column.field.categories, column.field.spellings
    return any(blank in known for blank in conventions.blanks for known in spellings)


def _with_conventions(column: Column, conventions: Conventions) -> Column:
    field = column.field
    if field.kind is Kind.NUMBER:
        field = replace(field, decimal=field.decimal or conventions.decimal)
    if field.kind is Kind.DATE:
        field = replace(field, date_order=field.date_order or conventions.date_order)
    return replace(column, field=field, conventions=conventions)
