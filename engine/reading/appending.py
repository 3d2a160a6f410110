"""Another file's rows below a table's own, each cell meaning what it did in its file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cell_edits import with_cells
from engine.data.cells import Indices, Mask, matches, number_texts, sample_of, strings
from engine.data.column import Column, Untyped
from engine.data.field import Field, Kind
from engine.data.limits import check_size
from engine.data.reading_options import Reading
from engine.data.set_aside import Aside
from engine.data.source import Addition
from engine.data.table import Table
from engine.data.typing.categories import CategoryFinder
from engine.data.typing.column_typer import ColumnTyper
from engine.data.typing.conventions import Conventions
from engine.data.typing.values import Recoded, recode
from engine.data.words import free_name
from engine.errors import UserError
from engine.messages import Message, say
from engine.notices import Notice
from engine.phrases import listed, quoted
from engine.progress import Progress
from engine.reading.second_file import match_columns

FILE_COLUMN = "From file"
SAMPLE = 1_000  # cells


def appended(table: Table, other: Table, addition: Addition, job: Progress) -> Table:
    """The formulas' columns are left for `Table.seen_with` to work out."""
    own = [column for column in table.originals if column.name != table.origin.file_column]
    names = match_columns([column.field for column in own], other)
    partners = {name: other.column(found) for name, found in names.items() if found}
    lacking = [column.name for column in own if column.name not in partners]
    extra = [column for column in other.columns if column.name not in names.values()]
    if len(lacking) > len(partners):
        raise UserError(
            f"{addition.name} lacks most of the table's columns, such as "
            f"{listed([quoted(name) for name in lacking[:3]])}, so its rows can't go below them."
        )
    check_size("The longer table", table.row_count + other.row_count, len(own) + len(extra) + 1)
    lines = None
    if table.lines is not None and other.lines is not None:
        lines = np.concatenate([table.lines, other.lines])
    stack = _Stacker(table.reading, lines, addition.name, job)
    columns = [
        stack.below(column, partners[column.name])
        if column.name in partners
        else stack.padded(column, 0, other.row_count)
        for column in own
    ]
    taken = list(table.names)
    for column in extra:
        taken.append(name := free_name(column.name, taken))
        renamed = replace(column, field=replace(column.field, name=name))
        columns.append(stack.padded(renamed, table.row_count, 0))
    files = _file_column(table, addition.name, other.row_count, taken, job)
    differences = _differences(addition.name, lacking, extra, own, partners)
    notices = [
        *(Notice(message, urgent=True) for message in differences),
        Notice(say("additions.rows", count=other.row_count, file=addition.name)),
        *notices_from(addition, other),
    ]
    none = np.zeros(other.row_count, np.int8)
    return replace(
        table,
        columns=(*columns, files),
        sound=np.concatenate([table.sound, other.sound]),
        chosen=None if table.chosen is None else np.concatenate([table.chosen, none]),
        lines=lines,
        origin=replace(
            table.origin, file_column=files.name, notices=(*table.origin.notices, *notices)
        ),
    )


def notices_from(addition: Addition, other: Table) -> Iterator[Notice]:
    """On its layout. Their remedies are dropped, as they would act on the table's own file."""
    for notice in other.origin.notices:
        told = say("additions.in_file", file=addition.name, notice=notice.message)
        yield Notice(told, urgent=notice.urgent)


def _differences(
    file: str,
    lacking: list[str],
    extra: list[Column],
    own: list[Column],
    partners: Mapping[str, Column],
) -> Iterator[Message]:
    if lacking:
        yield say("additions.lacks", file=file, names=lacking)
    if extra:
        yield say("additions.only_there", file=file, names=[column.name for column in extra])
    for column in own:
        if not (partner := partners.get(column.name)):
            continue
        if column.field.kind is Kind.NUMBER and _is_percent(column) != _is_percent(partner):
            yield from _on_percent(file, column, partner)
        if column.field.kind is Kind.CATEGORY and _shares_no_value(column, partner):
            values = partner.field.categories[:3]
            yield say("additions.other_values", file=file, name=column.name, values=values)


def _is_percent(column: Column) -> bool:
    return bool(matches(sample_of(column.written(), SAMPLE), "%").any())


def _on_percent(file: str, column: Column, partner: Column) -> Iterator[Message]:
    values = recode(partner, column.field).values
    for row in np.flatnonzero(~np.isnan(values))[:1]:
        cell, meant = partner.text(row), column.field.format(values[row])
        yield say("additions.percent", file=file, name=column.name, cell=cell, meant=meant)


def _shares_no_value(column: Column, partner: Column) -> bool:
    """As where one file has yes and no, and the other has amounts. One value may be its month."""
    is_varied = column.used and len(column.field.categories) > 1 and partner.field.categories
    return bool(is_varied and np.isnan(recode(partner, column.field).values).all())


def _file_column(table: Table, file: str, rows: int, taken: list[str], job: Progress) -> Column:
    if name := table.origin.file_column:
        earlier = table.column(name).written()
    else:
        name, earlier = free_name(FILE_COLUMN, taken), pa.repeat(table.name, table.row_count)
    label = free_name(file, earlier.unique().to_pylist())
    cells = Untyped(name, pa.concat_arrays([earlier, pa.repeat(label, rows)]))
    return ColumnTyper(table.reading, Conventions(), None, job).column(cells, Kind.CATEGORY)


class _Stacker:
    def __init__(self, reading: Reading, lines: Indices | None, file: str, job: Progress) -> None:
        self._reading, self._lines, self._file, self._job = reading, lines, file, job

    def padded(self, column: Column, above: int, below: int) -> Column:
        """With so many blank cells around its own."""
        cells, exact = _cells_of(column)
        cells = pa.concat_arrays([pa.repeat("", above), cells, pa.repeat("", below)])
        return self._typed(column, cells, np.pad(exact, (above, below)))

    def below(self, column: Column, partner: Column) -> Column:
        if column.doubt is Aside.EMPTY:  # so it has no kind or spelling of its own
            partner = replace(partner, field=replace(partner.field, name=column.name))
            return self.padded(partner, len(column.values), 0)
        read = recode(partner, column.field)
        self._check_can_be_mixed(column, partner, read)
        cells, exact = _cells_of(column)
        more, more_exact = _as_written_in(column, partner, read)
        both = pa.concat_arrays([cells, more]), np.concatenate([exact, more_exact])
        longer = self._typed(column, *both)
        if column.field.is_measured:
            meant = np.concatenate([column.values, read.values])
            if (np.abs(longer.values - meant) > 1e-12 * np.abs(meant)).any():
                raise UserError(
                    f"{quoted(column.name)} is written so differently in {self._file} that the "
                    "two can't be mixed. Give it the same format in both files."
                )
        return longer

    def _typed(self, column: Column, cells: pa.Array, exact: Mask) -> Column:
        self._job.check()
        return with_cells(column, cells, exact, self._reading, self._lines, self._job)

    def _check_can_be_mixed(self, column: Column, partner: Column, read: Recoded) -> None:
        for each, where in ((column, "the table"), (partner, self._file)):
            if each.is_question:
                raise UserError(f"In {where}: {each.notices[0].text}", each.notices[0].flag)
        own, other = column.field, partner.field
        if own.is_measured:
            misfits = np.flatnonzero(np.isnan(read.values) & ~read.blank)
            if 2 * len(misfits) > np.sum(~read.blank):
                example = column.text(int(np.argmax(~np.isnan(column.values))))
                raise UserError(
                    f"{quoted(column.name)} holds the likes of {quoted(example)} in the table, but "
                    f"of {quoted(partner.text(misfits[0]))} in {self._file}. Make them alike "
                    "before the rows are mixed."
                )
        for here, there in ((own.currency, other.currency), (own.unit, other.unit)):
            if here and there and here != there:
                raise UserError(
                    f"{quoted(column.name)} is in {here} in the table, but in {there} in "
                    f"{self._file}. Convert one of them before the rows are mixed."
                )


def _cells_of(column: Column) -> tuple[pa.Array, Mask]:
    source = Untyped.of(column)
    return source.cells, np.zeros(len(source.cells), bool) if source.exact is None else source.exact


def _as_written_in(column: Column, partner: Column, read: Recoded) -> tuple[pa.Array, Mask]:
    """The partner's cells in the spelling of `column`. What doesn't fit it stays as it is."""
    own, other, (cells, exact) = column.field, partner.field, _cells_of(partner)
    if own.kind is Kind.TEXT or _is_spelt_alike(column, partner):
        return cells, exact
    fits = ~np.isnan(read.values)
    if own.kind is Kind.CATEGORY:
        texts = strings(own.categories).take(pa.array(read.values, from_pandas=True).cast("int64"))
    elif own.kind is Kind.DATE:
        texts = Column(Field("", Kind.DATE, has_time=other.has_time), read.values).written()
    else:
        texts = number_texts(read.values)
    # Beside decimal commas, the stored number 1.234 could not be told from the text of a thousand.
    takes_commas = own.decimal == "," and not (own.percent_range or own.unit)
    texts = pc.replace_substring(texts, ".", ",") if takes_commas else texts
    cells = pc.if_else(fits, texts, pc.if_else(read.blank, "", cells))
    return cells, fits & (own.kind is Kind.NUMBER and not takes_commas)


def _is_spelt_alike(column: Column, partner: Column) -> bool:
    def spelling(each: Column) -> tuple:
        field, has_stored_numbers = each.field, _cells_of(each)[1].any()
        marks = field.decimal, field.date_order, field.unit, bool(field.percent_range)
        return *marks, field.labels, has_stored_numbers

    own, other = column.field, partner.field
    if own.kind is Kind.CATEGORY:  # Excel makes 7 of 007, for one
        finder, unknown = CategoryFinder(own), {*other.categories} - {*own.categories}
        return not (own.labels or other.labels or any(finder.find(x) is not None for x in unknown))
    # A column of 0 and 1 may be yes and no in the other file.
    return spelling(column) == spelling(partner) and not own.two_values
