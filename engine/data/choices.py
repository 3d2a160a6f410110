"""What the user's choices of kinds and roles make of a table's columns and notices."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from engine.data import roles
from engine.data.cells import Indices
from engine.data.column import Column, Untyped
from engine.data.field import Kind
from engine.data.formulas.derived import original_fields
from engine.data.formulas.preparation import related_to
from engine.data.origin import TableOrigin
from engine.data.reading_options import BY_COLUMN, NAME_LISTS, Reading
from engine.data.set_aside import Aside
from engine.data.typing.column_typer import ColumnTyper
from engine.data.typing.counts import on_role
from engine.notices import Notice, Remedy, Topic
from engine.progress import Progress


@dataclass(frozen=True)
class ColumnUse:
    """As much of a tree's roles as changes how a table looks. Other columns are left to guesses."""

    target: str | None = None
    used: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()  # wins over `used`, but not over `target`

    @staticmethod
    def of(reading: Reading) -> "ColumnUse":
        return ColumnUse(reading.target, reading.use, reading.ignore)

    def stated_in(self, reading: Reading) -> Reading:
        return replace(reading, target=self.target, use=self.used, ignore=self.unused)


def retyped(
    columns: Sequence[Column], old: Reading, new: Reading, lines: Indices | None, job: Progress
) -> tuple[Column, ...]:
    """The very same columns, but for those that the choices differ about."""
    return tuple(
        _typed(column, new, lines, job) if _needs_typing(column, old, new) else column
        for column in columns
    )


def _typed(column: Column, new: Reading, lines: Indices | None, job: Progress) -> Column:
    typed = ColumnTyper(new, column.conventions, lines, job).column(Untyped.of(column))
    keeps_role = column.doubt in (Aside.COUNT, Aside.WEIGHT) and typed.field.kind is Kind.NUMBER
    return replace(typed, doubt=column.doubt) if keeps_role else typed


def _needs_typing(column: Column, old: Reading, new: Reading) -> bool:
    name, kind = column.name, new.kind_of(column.name)
    if column.field.formula:
        return False
    if any(getattr(old, key).get(name) != getattr(new, key).get(name) for key in BY_COLUMN):
        return True
    if (name in old.keep_codes) != (name in new.keep_codes):
        return True
    if kind != old.kind_of(name):
        return kind is not column.field.kind or bool(column.field.order)
    is_wanted = name in new.use and name not in old.use
    is_to_predict = name == new.target != old.target and column.doubt is Aside.IDENTIFIERS
    return column.field.kind is Kind.TEXT and (is_wanted or is_to_predict)


def with_reason(column: Column, reading: Reading, origin: TableOrigin) -> Column:
    if column.name == origin.file_column:
        column = replace(column, doubt=Aside.FILE)
    if column.name in origin.margin and column.doubt not in (Aside.MARGIN, Aside.QUESTION):
        column = replace(column, doubt=Aside.MARGIN)
    reason = roles.reason_to_set_aside(column, reading)
    return column if reason == column.set_aside else replace(column, set_aside=reason)


def without_giveaways(columns: list[Column], target: str | None, reading: Reading) -> list[Column]:
    fields = {column.name: column.field for column in columns}
    tied = related_to(fields[target], list(fields.values())) if target in fields else set()
    tied -= set(reading.use)
    return [
        replace(c, set_aside=Aside.TIED_TO_TARGET) if c.used and c.name in tied else c
        for c in columns
    ]


def notices_of(
    of_file: Sequence[Notice],
    columns: Sequence[Column],
    reading: Reading,
    read: Collection[str],
    on_target: Sequence[Notice] = (),
) -> tuple[Notice, ...]:
    """The urgent ones first. An ignored column has none, unless `read` or in a formula."""
    notices = [replace(notice, topic=Topic.READING) for notice in of_file]
    notices += [_offering(notice, reading, Topic.RESULT) for notice in on_target]
    inputs = original_fields([column.field for column in columns if column.field.formula])
    silent = {*reading.ignore} - {*read} - {field.name for field in inputs}
    for column in (column for column in columns if column.name not in silent):
        for position, notice in enumerate((*column.notices, *on_role(column))):
            topic = Topic.QUESTION if column.is_question and not position else Topic.READING
            notices.append(_offering(notice, reading, topic))
    return tuple(sorted(notices, key=lambda notice: not notice.urgent))


def _offering(notice: Notice, reading: Reading, topic: Topic) -> Notice:
    remedies = tuple(_completed(remedy, reading) for remedy in notice.remedies)
    return replace(notice, remedies=remedies, topic=topic)


def _completed(remedy: Remedy, reading: Reading) -> Remedy:
    """A remedy replaces whole fields, so one about a column must carry the earlier choices."""
    choices = dict(remedy.reading)
    for key, given in remedy.reading.items():
        if key in tuple(Kind):
            changed = reading.with_kind(given, Kind(key))
            lists = {key: getattr(changed, key) for key in NAME_LISTS}
            choices = {k: v for k, v in lists.items() if v != getattr(reading, k)}
        elif key in NAME_LISTS:
            choices[key] = (*getattr(reading, key), *given)
        elif key == "blank":
            more = {name: (*reading.blank.get(name, ()), *texts) for name, texts in given.items()}
            choices[key] = reading.blank | more
    return replace(remedy, reading=choices)
