"""Reading a second file, and lining its columns up with the fields that a tree was grown on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa

from engine.data.column import Column
from engine.data.field import Field, Kind
from engine.data.reading_options import Reading
from engine.data.table import Table
from engine.data.typing.categories import CategoryFinder, clashing_code, labels_of_codes
from engine.data.words import fold
from engine.messages import say
from engine.notices import Notice
from engine.progress import Progress
from engine.reading.assembly import source_at, table_of
from engine.reading.formats.registry import layout_of_file
from engine.reading.layout.cutting import Layout

SETTLED_BY_THE_TREE = {"category", "keep_codes"}  # fields of `Reading`


def match_columns(fields: Sequence[Field], table: Table) -> dict[str, str | None]:
    """For each field, the column of the same name, whatever its place, case and spacing."""
    return match_names([field.name for field in fields], [c.name for c in table.columns])


def read_second(
    path: str | PathLike[str],
    fields: Sequence[Field],
    reading: Reading | None = None,
    progress: Progress | None = None,
) -> Table:
    """A file to be scored. `recode` gives its columns in the fields' coding."""
    path, reading, job = Path(path), reading or Reading(), progress or Progress()
    layout = layout_of_file(path, reading, job, [field.name for field in fields])
    if len(layout.sources) == 1:
        layout = _with_empty_rows(layout)
    matched = match_names([field.name for field in fields], [s.name for s in layout.sources])
    known = {matched[field.name]: field for field in fields}
    sources = [
        replace(source, declared=known[source.name].kind, trained=known[source.name])
        if source.name in known and known[source.name].kind is not Kind.TEXT
        else source
        for source in layout.sources
    ]
    table = table_of(replace(layout, sources=sources), source_at(path), reading, job)
    columns = tuple(_as_settled(column, known.get(column.name)) for column in table.columns)
    return replace(table, columns=columns).seen_with(table.use)


def _as_settled(column: Column, trained: Field | None) -> Column:
    """With only the doubts and notices that matter, now that the tree says what it holds."""
    if trained and column.field.kind is not Kind.CATEGORY:
        notices = tuple(map(_without_settled_offers, column.notices))
    else:  # How the other columns were guessed changes nothing, and categories are the tree's own.
        notices = _on_codes_or_labels(column, trained)
    return replace(column, notices=notices, doubt=column.doubt if column.is_question else None)


def _without_settled_offers(notice: Notice) -> Notice:
    offered = {choice for remedy in notice.remedies for choice in remedy.reading}
    is_settled = offered and offered <= SETTLED_BY_THE_TREE
    return replace(notice, remedies=(), flag="") if is_settled else notice


def _on_codes_or_labels(column: Column, trained: Field | None) -> tuple[Notice, ...]:
    """Where every cell is a label, and could as well be the code of another."""
    if not trained or column.field.labels or clashing_code(trained.labels) is None:
        return ()
    cells, finder = column.field.categories, CategoryFinder(trained)
    as_labels = [*map(finder.find, cells)]
    as_codes = [*map(finder.find, labels_of_codes(cells, trained.labels))]
    are_codes = all(cell in trained.labels for cell in cells)
    if not are_codes or None in as_labels or as_labels == as_codes:
        return ()
    return (Notice(say("table.codes_or_labels", name=column.name), urgent=True),)


def _with_empty_rows(layout: Layout) -> Layout:
    """In a file of one column, an empty line between the others is a case with a blank."""
    if layout.lines is None or len(layout.lines) < 2 or np.median(np.diff(layout.lines)) > 1.5:
        return layout
    lines = np.arange(layout.lines[0], layout.lines[-1] + 1)
    rows, (source,) = np.searchsorted(layout.lines, lines), layout.sources
    is_empty = layout.lines[rows] != lines
    cells = source.cells.take(pa.array(rows, mask=is_empty)).fill_null("")
    exact = None if source.exact is None else source.exact[rows] & ~is_empty
    sources = [replace(source, cells=cells, exact=exact)]
    return replace(layout, sources=sources, lines=lines, included=layout.included[rows])


def match_names(wanted: list[str], names: list[str]) -> dict[str, str | None]:
    """The closest likeness goes first, and a name that fits two columns is given neither."""
    found: dict[str, str | None] = dict.fromkeys(wanted)
    keys: tuple[Callable[[str], str], ...] = (str, fold, lambda name: fold(name).replace("_", ""))
    for key in keys:
        taken = set(found.values())
        free = _by_key([name for name in names if name not in taken], key)
        for likeness, fields in _by_key([name for name in wanted if not found[name]], key).items():
            if len(fields) == 1 and len(free.get(likeness, ())) == 1:
                found[fields[0]] = free[likeness][0]
    return found


def _by_key(names: list[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        groups.setdefault(key(name), []).append(name)
    return groups
