"""A typed table: a source, the steps that were taken from there, and the columns that result."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.data import choices
from engine.data.cell_edits import CellEdit
from engine.data.cells import Indices
from engine.data.choices import ColumnUse
from engine.data.column import Column
from engine.data.field import Field, Formula, Kind
from engine.data.formulas.derived import applied_formula, original_fields
from engine.data.formulas.preparation import check_formulas, with_derived
from engine.data.frames import columns_of_frame, frame_of
from engine.data.guesses import Guesses
from engine.data.limits import MOST_CLASSES
from engine.data.origin import TableOrigin
from engine.data.reading_options import Reading
from engine.data.set_aside import Aside
from engine.data.source import Source
from engine.data.steps import ChooseRows, Derive, EditCells, SetTypes, Step, listed_with, restated
from engine.data.typing.values import recode
from engine.data.words import meant_name
from engine.errors import UserError
from engine.notices import Notice
from engine.phrases import quoted
from engine.progress import Progress

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """Immutable: a change returns a new table that shares the untouched columns."""

    name: str
    columns: tuple[Column, ...]
    sound: NDArray[np.bool_]  # False for the rows that the reader excluded
    source: Source = Source()  # noqa: RUF009 (it is immutable)
    origin: TableOrigin = TableOrigin()  # noqa: RUF009 (what reading the source found)
    lines: Indices | None = None  # each row's place in its file, counted from 0
    steps: tuple[Step, ...] = ()
    chosen: NDArray[np.int8] | None = None  # -1 where the user excluded a row, 1 where put back
    guesses: Guesses = Guesses()  # noqa: RUF009

    # How one tree sees it. None of this is saved: it follows from the tree's spec.
    use: ColumnUse = ColumnUse()  # noqa: RUF009
    target: str | None = None
    notices: tuple[Notice, ...] = ()
    wanted: NDArray[np.bool_] | None = None  # the rows that pass the tree's filter, if it has one
    wanted_by: Formula | None = None  # that filter

    @cached_property
    def reading(self) -> Reading:
        """The flags that would give this table, as far as there are flags for its steps."""
        reading = self.use.stated_in(self.source.reading)
        for step in self.steps:
            reading = step.stated_in(reading)
        return reading

    @property
    def edits(self) -> tuple[CellEdit, ...]:
        return next((step.edits for step in self.steps if isinstance(step, EditCells)), ())

    @cached_property
    def included(self) -> NDArray[np.bool_]:
        return self.unexcluded if self.wanted is None else self.unexcluded & self.wanted

    @cached_property
    def unexcluded(self) -> NDArray[np.bool_]:
        return self.sound if self.chosen is None else self.sound + self.chosen > 0

    @property
    def row_count(self) -> int:
        return len(self.sound)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def originals(self) -> tuple[Column, ...]:
        """The columns of the source, without those that formulas add after them."""
        return tuple(column for column in self.columns if not column.field.formula)

    @property
    def path(self) -> Path | None:
        return Path(self.source.path) if self.source.path else None

    @property
    def count(self) -> str | None:
        """In a table of counts, the column that was seen to count the cases."""
        return next((c.name for c in self.columns if c.set_aside is Aside.COUNT), None)

    @property
    def resolved(self) -> Reading:
        """`reading` with each guess filled in, as far as the file called for one."""
        origin, conventions = self.origin, self.columns[0].conventions
        marks = (column.field.decimal for column in self.columns if column.field.decimal)
        return replace(
            self.reading,
            sheet=origin.sheet,
            header_row=origin.header_row,
            encoding=origin.encoding,
            separator=origin.separator,
            decimal=conventions.decimal or next(marks, None),
            date_order=conventions.date_order,
            target=self.target,
        )

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        """The column of that name; case and spacing matter only where two would fit."""
        return self._by_name[meant_name(self.name, "column", name, self._by_name)]

    def as_target(self, name: str) -> Column:
        """The column as a tree predicts it: classes (a category) or a number."""
        column = self.column(name)
        field, title = column.field, quoted(column.name)
        if column.is_question:
            raise UserError(column.notices[0].text, column.notices[0].flag)
        if field.kind is Kind.DATE:
            raise UserError(f"{title} holds dates; a tree predicts a category or a number.")
        if field.kind is Kind.TEXT:
            raise UserError(
                f"{title} holds identifiers or free text, which a tree can't predict. "
                "Choose another column, or make this one a category.",
                flag="--category",
            )
        if len(field.categories) > MOST_CLASSES:
            raise UserError(
                f"{title} has {len(field.categories):,} different values; "
                f"a tree predicts at most {MOST_CLASSES:,} classes."
            )
        return self.classes_of(column) or column

    def classes_of(self, column: Column) -> Column | None:
        """A number column as categories, if it counts as that when it is the target."""
        if column.field.kind is not Kind.NUMBER or column.name in self.reading.number:
            return None
        return self.guesses.classes_of(column)

    def values_as(self, field: Field) -> NDArray[np.float64]:
        """The column of that name in the coding of `field`; what doesn't fit it is blank."""
        if column := self._by_name.get(field.name) if field.formula else self.column(field.name):
            if column.field is field or column.field == field:
                return column.values
            classes = self.guesses.classes_of(column) if field.categories else None
            if classes and classes.field == field:
                return classes.values
            if not field.formula:
                return recode(column, field).values
        inputs = {each.name: self.column(each.name) for each in original_fields([field])}
        return applied_formula(field, inputs).values

    def with_step(self, step: Step, progress: Progress | None = None) -> "Table":
        changed = step.apply(self, progress or Progress())
        steps = listed_with(self.steps, step.as_listed(self, changed))
        return replace(changed, steps=steps).seen_with(self.use)

    def with_reading(self, reading: Reading, progress: Progress | None = None) -> "Table":
        """With its types, formulas and use of columns. The choices about the file stay."""
        typed = SetTypes.of(reading).apply(self, progress or Progress())
        table = replace(typed, steps=restated(self.steps, reading))
        return table.seen_with(ColumnUse.of(reading), progress)

    def seen_with(self, use: ColumnUse, progress: Progress | None = None) -> "Table":
        """The table as a tree sees it: with its formulas up to date, a target, and notices."""
        reading = use.stated_in(self.reading)
        # Text can't be split on, so taking it into use makes categories of it.
        wanted = reading.with_use([name for name in use.used if name not in self.use.used], True)
        typed = choices.retyped(
            self.originals, self.reading, wanted, self.lines, progress or Progress()
        )
        columns = with_derived(typed, reading, self.columns)
        columns = [choices.with_reason(c, reading, self.origin) for c in columns]
        guesses = self.guesses.covering(columns)
        target = use.target or guesses.target_among(columns)
        columns = choices.without_giveaways(columns, target, reading)
        on_target = guesses.on_target(columns, target, reading)
        notices = choices.notices_of(self.origin.notices, columns, reading, (), on_target)
        return replace(
            self, columns=tuple(columns), guesses=guesses, use=use, target=target, notices=notices
        )

    def with_formula(self, name: str, text: str) -> "Table":
        """A new derived column, or another formula for one."""
        (formula,) = Reading(derive=((name, text),)).derive
        return self._with_sound_formulas(self.with_step(Derive(*formula)))

    def without_formula(self, name: str) -> "Table":
        others = tuple(formula for formula in self.reading.derive if formula[0] != name)
        reading = replace(self.reading.without([name]), derive=others)
        return self._with_sound_formulas(self.with_reading(reading))

    def _with_sound_formulas(self, changed: "Table") -> "Table":
        check_formulas(changed.columns, excused=self.columns)
        return changed

    def with_target(self, name: str) -> "Table":
        name = self.column(name).name
        unused = tuple(other for other in self.use.unused if other != name)
        return self.seen_with(replace(self.use, target=name, unused=unused))

    def with_use(self, names: Iterable[str], used: bool) -> "Table":
        return self.with_reading(self.reading.with_use(self._real_names(names), used))

    def with_kind(self, names: Iterable[str], kind: Kind) -> "Table":
        return self.with_reading(self.reading.with_kind(self._real_names(names), Kind(kind)))

    def with_order(self, name: str, labels: Iterable[str]) -> "Table":
        """The column as categories from low to high; with no labels, in no order."""
        return self.with_reading(self.reading.with_order(self.column(name).name, labels))

    def with_blanks(self, name: str, texts: Iterable[str]) -> "Table":
        """With these values, in place of any given earlier, as blanks."""
        return self.with_reading(self.reading.with_blanks(self.column(name).name, texts))

    def with_included(self, rows: ArrayLike, included: bool) -> "Table":
        """`rows` are positions, or a mask."""
        none, rows = np.zeros(0, np.int64), np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
        return self.with_step(ChooseRows(none, rows) if included else ChooseRows(rows, none))

    def with_cell(self, row: int, name: str, text: str) -> "Table":
        """The table with one cell changed. The column keeps its kind."""
        return self.with_cells(name, {int(row): text})

    def with_cells(self, name: str, texts: dict[int, str]) -> "Table":
        name = self.column(name).name
        edits = (CellEdit(row, name, original="", text=text) for row, text in texts.items())
        return self.with_step(EditCells(tuple(edits)))

    def with_notices_on(self, names: Collection[str]) -> "Table":
        """Also on these columns, which are set aside, but read for another purpose."""
        columns = [column for column in self.columns if column.name in names]
        more = [
            n for n in choices.notices_of((), columns, self.reading, names) if n not in self.notices
        ]
        return replace(self, notices=(*more, *self.notices)) if more else self

    def _real_names(self, names: Iterable[str]) -> list[str]:
        return [self.column(name).name for name in ([names] if isinstance(names, str) else names)]

    def to_frame(self) -> "pd.DataFrame":
        """Every row, excluded or not, and every column, as it was understood."""
        return frame_of(self.columns)

    @staticmethod
    def from_frame(frame: Any, name: str = "table") -> "Table":
        """A pandas DataFrame as a table. Its dtypes give the kinds."""
        columns = columns_of_frame(frame, name)
        return Table(name, columns, np.ones(len(frame), bool)).seen_with(ColumnUse())


def check_is_table(given: object) -> None:
    """For the calls of the Python interface, which are easily handed a frame or a path."""
    if not isinstance(given, Table):
        raise TypeError(
            f"This takes a Table, not a {type(given).__name__}. "
            "Make one with engine.Table.from_frame(frame) or engine.read_table(path)."
        )
