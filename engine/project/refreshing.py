"""Next month's file under this month's decisions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from engine.data.formulas.derived import original_fields
from engine.data.source import Addition
from engine.data.table import Table
from engine.data.words import find_name
from engine.errors import UserError
from engine.messages import say
from engine.notices import Notice
from engine.phrases import listed, quoted
from engine.progress import Progress
from engine.project.kept_trees import on_new_table
from engine.project.work import Work
from engine.reading.reader import reading_of_successor, with_additions, with_other_file


def refreshed(work: Work, path: Path, job: Progress, old: Addition | None = None) -> Work:
    """With that file in place of the table's own, or of one that was added."""
    if work.table is None:
        raise UserError("This project was saved without its rows, and the choices that grew it.")
    if old is None:
        table = with_other_file(work.table, path, job)
    else:
        additions, place = list(work.table.source.additions), _place_of(old, work.table)
        reading = reading_of_successor(old.reading, Path(old.path), path, job)
        additions[place] = replace(old, path=str(path.absolute()), reading=reading)
        table = with_additions(work.table, additions, job)
    if lacking := _lacking(work, table):
        raise UserError(f"{path.name} has no column {lacking}, which this tree's choices need.")
    return on_new_table(work, table if old else _naming_added_rows(table))


def _naming_added_rows(table: Table) -> Table:
    """They may be last month's, which the user has forgotten."""
    if not (files := [each.name for each in table.source.additions if not each.keys]):
        return table
    told = Notice(say("additions.still_added", files=files), urgent=True)
    origin = replace(table.origin, notices=(told, *table.origin.notices))
    return replace(table, origin=origin).seen_with(table.use)


def without_addition(work: Work, old: Addition, job: Progress) -> Work:
    assert work.table
    additions, place = work.table.source.additions, _place_of(old, work.table)
    others = [each for number, each in enumerate(additions) if number != place]
    return on_new_table(work, with_additions(work.table, others, job))


def _place_of(addition: Addition, table: Table) -> int:
    """Another change may have come first."""
    if addition not in table.source.additions:
        raise UserError(f"{addition.name} is no longer added to the table.")
    return table.source.additions.index(addition)


def addition_named(additions: Sequence[Addition], name: str) -> Addition:
    names = [Path(addition.path).name for addition in additions]
    if names.count(Path(name).name) != 1:
        known = listed(names) or "none"
        raise UserError(f"{name} is not one added file of the project. It has {known}.")
    return additions[names.index(Path(name).name)]


def _lacking(work: Work, new: Table) -> str:
    """A column that was set aside, and that no formula, filter or role reads, may go."""
    old, spec = work.table_for(work.spec), work.spec
    fields = [column.field for column in old.columns if column.used or column.field.formula]
    fields += old.wanted_by.inputs if old.wanted_by else ()
    roles = [*spec.bookkeeping, *filter(None, [old.count])]
    needed = dict.fromkeys([*(field.name for field in original_fields(fields)), *roles])
    had, has = set(old.names), dict.fromkeys(new.names)
    gone = [name for name in needed if name in had and not find_name(name, has)]
    return listed([quoted(name) for name in gone], "or", most=8) if gone else ""
