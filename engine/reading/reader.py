"""Opening a table, and opening it again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from engine.data.choices import ColumnUse
from engine.data.column import Column, Untyped
from engine.data.field import Field
from engine.data.formulas.preparation import check_formulas
from engine.data.guesses import Guesses
from engine.data.origin import TableOrigin
from engine.data.reading_options import Reading
from engine.data.set_aside import Aside
from engine.data.source import Addition, Source
from engine.data.steps import restated
from engine.data.table import Table
from engine.data.typing.categories import CategoryFinder
from engine.data.typing.settled import as_settled, changes_between
from engine.data.typing.table_typing import type_columns
from engine.data.words import find_name, unknown_name
from engine.errors import UserError
from engine.messages import Message, say
from engine.notices import Notice
from engine.phrases import quoted
from engine.progress import Progress
from engine.reading.additions import with_addition
from engine.reading.assembly import source_at, table_of
from engine.reading.formats.registry import layout_of_file, layout_of_pasted
from engine.reading.layout.cutting import Layout
from engine.reading.replay import on_lost_changes, replayed
from engine.reading.second_file import match_names


@dataclass(frozen=True)
class Preview:
    """The top of a file as it would be read. `origin` has its first rows and its sheets."""

    origin: TableOrigin
    resolved: Reading  # each guess filled in
    notices: tuple[Notice, ...]


def read_table(
    path: str | PathLike[str],
    reading: Reading | None = None,
    progress: Progress | None = None,
    additions: Sequence[Addition] = (),
) -> Table:
    """The table in a text file, workbook, ARFF or Parquet file."""
    path, reading, job = Path(path), reading or Reading(), progress or Progress()
    layout = layout_of_file(path, reading, job)
    if additions:
        table = _assembled(layout, replace(source_at(path), additions=(*additions,)), reading, job)
        reading = reading.spelt_as(table.name, table.names)
        table = table.with_reading(reading, job)
    else:
        table = table_of(layout, source_at(path), reading, job)
    check_formulas(table.columns)
    for name, labels in table.reading.order.items():
        _check_order(table.column(name).field, labels)
    return table


def _check_order(field: Field, labels: tuple[str, ...]) -> None:
    """A step that no row has is fine, unless it looks like a slip for one that is left over."""
    codes = [*map(CategoryFinder(field).find, labels)]
    others = [label for code, label in enumerate(field.categories) if code not in codes]
    if None in codes and others:
        raise unknown_name(quoted(field.name), "category", labels[codes.index(None)], others)


def read_pasted(
    text: str, reading: Reading | None = None, progress: Progress | None = None
) -> Table:
    reading, job = reading or Reading(), progress or Progress()
    return table_of(layout_of_pasted(text, reading, job), Source(pasted=text), reading, job)


def reread(table: Table, reading: Reading, progress: Progress | None = None) -> Table:
    """The table under other choices. Only those that move its cells need its file."""
    job, old = progress or Progress(), table.reading
    # Each added file has its own spelling, which only reading it again can tell.
    respells_others = table.source.additions and reading.spelling_choices != old.spelling_choices
    if _moves_cells(table, reading) or respells_others:
        is_other_sheet = reading.sheet not in (old.sheet, table.origin.sheet)
        if is_other_sheet and reading.header_row == old.header_row:
            reading = replace(reading, header_row=None)  # it was a choice about the other sheet
        return _read_again(table, reading, job)
    reading = reading.spelt_as(table.name, [column.name for column in table.originals])
    if reading.spelling_choices == old.spelling_choices:
        return table.with_reading(reading, job)
    cells = [Untyped.of(column) for column in table.originals]
    columns = type_columns(cells, reading, table.origin.separator, table.lines, job)
    fresh = replace(
        table,
        columns=tuple(columns),
        source=replace(table.source, reading=reading.of_file),
        steps=restated(table.steps, reading),
        # The answer to a question may bring back the very column that is to be predicted.
        guesses=replace(table.guesses, targets=()),
        use=ColumnUse.of(reading),
    )
    choices = zip(old.spelling_choices, reading.spelling_choices, strict=True)
    asks_for_a_guess = any(was and now is None for was, now in choices)
    return _with_settled(fresh, _counts(table) if asks_for_a_guess else table.originals, job)


def reload(table: Table, progress: Progress | None = None) -> Table:
    """The table as its file now has it, with the choices and changes that still apply."""
    if table.path is None:
        raise UserError(f"{table.name} did not come from a file, so there is nothing to reload.")
    return _read_again(table, table.reading, progress or Progress(), keep_guesses=True)


def with_other_file(table: Table, path: str | PathLike[str], job: Progress) -> Table:
    """As a reload, from this file in place of the table's own. Its columns keep their names."""
    path, reading = Path(path).absolute(), table.reading
    reading = reading_of_successor(
        replace(reading, sheet=table.origin.sheet), table.path, path, job
    )
    sheet = reading.sheet
    reading = replace(reading, sheet=sheet if table.reading.sheet else None)
    names = [column.name for column in table.originals]
    layout = layout_of_file(path, replace(reading, sheet=sheet), job, names)
    found = match_names(names, [cells.name for cells in layout.sources])
    known = {new: old for old, new in found.items()}
    sources = [replace(cells, name=known.get(cells.name, cells.name)) for cells in layout.sources]
    moved = replace(table, source=replace(table.source, path=str(path), pasted=None))
    return _on_layout(moved, replace(layout, sources=sources), reading, job, keep_guesses=True)


def reading_of_successor(reading: Reading, old: Path | None, new: Path, job: Progress) -> Reading:
    """Those of the choices about one file that can apply to the file that takes its place."""
    if reading.sheet:
        sheets = layout_of_file(new, Reading(), job, top_only=True).origin.sheets
        reading = reading if reading.sheet in sheets else replace(reading, sheet=None)
    if not old or old.suffix.lower() != new.suffix.lower():
        reading = replace(reading, header_row=None, encoding=None, separator=None)
    return reading


def with_additions(table: Table, additions: Sequence[Addition], job: Progress) -> Table:
    """As a reload, with these further files in place of its own."""
    table = replace(table, source=replace(table.source, additions=(*additions,)))
    return _read_again(table, table.reading, job, keep_guesses=True)


def preview(
    source: Table | str | PathLike[str],
    reading: Reading | None = None,
    progress: Progress | None = None,
) -> Preview:
    """Instant for a table whose cells stay where they are; else the top of its source is read."""
    reading, job = reading or Reading(), progress or Progress()
    if isinstance(source, Table) and not _moves_cells(source, reading):
        decimal = reading.decimal or source.resolved.decimal
        order = reading.date_order or source.resolved.date_order
        resolved = replace(source.resolved, decimal=decimal, date_order=order)
        return Preview(source.origin, resolved, source.notices)
    if isinstance(source, Table):
        layout = _layout_again(source, reading, job, top_only=True)
    else:
        layout = layout_of_file(Path(source), reading, job, top_only=True)
    top = [
        replace(s, cells=s.cells[:2000], exact=None if s.exact is None else s.exact[:2000])
        for s in layout.sources
    ]
    layout = replace(layout, sources=top, included=layout.included[:2000])
    table = table_of(layout, Source(), _for_layout(reading, layout), job)
    return Preview(table.origin, table.resolved, table.notices)


def _moves_cells(table: Table, reading: Reading) -> bool:
    return reading.layout_choices != table.reading.layout_choices


def _layout_again(table: Table, reading: Reading, job: Progress, top_only: bool = False) -> Layout:
    if table.source.pasted is not None:
        return layout_of_pasted(table.source.pasted, reading, job)
    if table.path is None or not table.path.exists():
        raise UserError(
            f"The file {table.path or table.name} is no longer there. The table is unchanged; "
            "its kinds, decimal mark and date order can still be chosen."
        )
    return layout_of_file(table.path, reading, job, top_only=top_only)


def _read_again(table: Table, reading: Reading, job: Progress, keep_guesses: bool = False) -> Table:
    # A sheet that was added in front must not replace the one that is open.
    of_sheet = replace(reading, sheet=table.origin.sheet) if keep_guesses else reading
    return _on_layout(table, _layout_again(table, of_sheet, job), reading, job, keep_guesses)


def _assembled(layout: Layout, source: Source, reading: Reading, job: Progress) -> Table:
    """With the source's further files, and those of the choices that apply, but no formulas."""
    reading = replace(reading, derive=())
    table = table_of(layout, replace(source, additions=()), _for_layout(reading, layout), job)
    for addition in source.additions:
        table = with_addition(table, addition, job)
        table = table.with_reading(reading.for_columns(table.names), job)
    return table


def _on_layout(
    table: Table, layout: Layout, reading: Reading, job: Progress, keep_guesses: bool
) -> Table:
    fresh = _assembled(layout, table.source, reading, job)
    fresh = _with_settled(fresh, table.originals if keep_guesses else _counts(table), job)
    fresh = replayed(restated(table.steps, reading), fresh, earlier=table, job=job)
    if keep_guesses:
        fresh = replace(fresh, guesses=_kept_guesses(table, fresh))
    fresh = fresh.seen_with(ColumnUse.of(reading.for_columns(fresh.names)))
    news = (
        *_on_lost_columns(table, fresh, reading, keep_guesses),
        *on_lost_changes(table, fresh),
        *(changes_between(table.columns, fresh.columns) if keep_guesses else ()),
    )
    added = [Notice(message, urgent=True) for message in news]
    origin = replace(fresh.origin, notices=(*added, *fresh.origin.notices))
    return replace(fresh, origin=origin).seen_with(fresh.use)


def _kept_guesses(old: Table, new: Table) -> Guesses:
    """The targets are ranked afresh only if the one that was guessed has gone."""
    kept = old.guesses.settling(old.columns).for_columns(new.names)
    has_gone = find_name(old.guesses.target_among(old.columns) or "", new.names) is None
    return replace(kept, targets=new.guesses.targets) if has_gone else kept


def _on_lost_columns(old: Table, new: Table, reading: Reading, is_reload: bool) -> list[Message]:
    known = [column.name for column in old.originals] if is_reload else reading.named_columns
    names = dict.fromkeys(new.names)
    if not (gone := [name for name in known if find_name(name, names) is None]):
        return []
    return [say("table.columns_gone" if is_reload else "table.choices_dropped", names=gone)]


def _counts(table: Table) -> list[Column]:
    """Other choices call for other guesses, but no tally may turn into plain rows unasked."""
    return [column for column in table.originals if column.doubt is Aside.COUNT]


def _with_settled(fresh: Table, settled: Sequence[Column], job: Progress) -> Table:
    columns = as_settled(fresh.originals, settled, fresh.reading, fresh.lines, job)
    return replace(fresh, columns=tuple(columns)).seen_with(fresh.use)


def _for_layout(reading: Reading, layout: Layout) -> Reading:
    """`reading` without its choices about columns that aren't there."""
    return reading.for_columns([*(cells.name for cells in layout.sources), *dict(reading.derive)])
