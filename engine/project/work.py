"""Everything that the user has decided. The trees follow from it."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from engine.data.choices import ColumnUse
from engine.data.field import Kind
from engine.data.filtering import filtered
from engine.data.reading_options import Reading
from engine.data.set_aside import Aside
from engine.data.table import Table
from engine.data.titles import with_rename
from engine.errors import UserError
from engine.learning.recipes import for_another_target
from engine.learning.spec import Action, Role, TreeSpec
from engine.phrases import quoted
from engine.progress import Progress
from engine.project.role_questions import role_questions


@dataclass(frozen=True)
class Work:
    table: Table | None = None  # as read, derived and edited; None in a copy without rows
    specs: tuple[TreeSpec, ...] = (TreeSpec(),)
    current: int = 0  # the position of the spec on show
    pinned: tuple[str, ...] = ()  # typed cases
    # By name, for the trees that were put aside before the table was last changed.
    earlier_tables: Mapping[str, Table] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Roles live in the specs alone: any that come with the table go to the one on show."""
        if self.table and self.table.use != ColumnUse():
            specs = list(self.specs)
            specs[self.current] = with_use(self.spec, self.table.use)
            object.__setattr__(self, "specs", tuple(specs))
            object.__setattr__(self, "table", self.table.seen_with(ColumnUse()))

    @property
    def spec(self) -> TreeSpec:
        return self.specs[self.current]

    @property
    def source_paths(self) -> list[Path]:
        tables = filter(None, [self.table, *self.earlier_tables.values()])
        return [path for table in tables for path in table.source.paths]

    def source_of(self, spec: TreeSpec) -> Table | None:
        """What, beside `spec` itself, its tree depends on."""
        return self.earlier_tables.get(spec.name, self.table)

    def table_for(self, spec: TreeSpec, progress: Progress | None = None) -> Table:
        """The table that `spec` learns from: the same object each time, and quick after the first.

        Raises `UserError` if there is none.
        """
        if (source := self.source_of(spec)) is None:
            raise UserError("This project was saved without its rows.")
        key = spec.roles, spec.filter, tuple(spec.bookkeeping)
        if key not in (made := _made.setdefault(source, {})):
            table = _prepared(source, spec, progress or Progress())
            made.setdefault(key, None if table is source else table)
        return made[key] or source

    def with_spec(self, spec: TreeSpec) -> "Work":
        """In place of the current one."""
        specs = *self.specs[: self.current], spec, *self.specs[self.current + 1 :]
        return replace(self, specs=specs)

    def with_role(self, names: Collection[str], role: Role) -> "Work":
        return self.with_spec(replace(self.spec, roles=self.spec.roles.given(names, role)))

    def with_roles(self, **changes: Any) -> "Work":
        return self.with_spec(replace(self.spec, roles=replace(self.spec.roles, **changes)))

    def with_rename(self, name: str, title: str) -> "Work":
        """In every tree. Raises `UserError` if another column has that name."""
        names = self.table_for(self.spec).names
        renames = with_rename(self.spec.renames, names, name, title)
        return replace(self, specs=tuple(replace(spec, renames=renames) for spec in self.specs))

    def with_kind(self, names: Collection[str], kind: Kind, progress: Progress) -> "Work":
        """Giving a column a kind also takes it back into use."""
        assert self.table
        table = self.table.with_reading(self.table.reading.with_kind(names, kind), progress)
        roles = self.spec.roles
        unused = tuple(name for name in roles.unused if name not in names)
        features = tuple(name for name in roles.features if name not in names)
        spec = replace(self.spec, roles=replace(roles, unused=unused, features=features))
        return replace(self.with_spec(spec), table=table)

    def following(self, before: "Work", progress: Progress) -> "Work":
        """This work, which came from `before`, less what made sense only for an earlier target."""
        spec, table = self.spec, self.table_for(self.spec, progress)
        target, is_number = target_of(table)
        earlier_target, was_number = target_of(before.table_for(before.spec, progress))
        if (target, is_number) == (earlier_target, was_number):
            return self._for_its_kind(before, is_number)
        roles = replace(spec.roles, target=target if spec.roles.target == target else None)
        has_old_weight = target != earlier_target and roles.weight == before.spec.roles.weight
        if has_old_weight and roles.weight and not _is_survey_weight(table, roles.weight):
            roles = roles.given([roles.weight], Role.UNUSED)  # it was no feature before, either
        if not roles.is_plain and target and _has_many_classes(table, target):
            roles = roles.given([roles.exposure or roles.treatment or ""], Role.UNUSED)
        spec = replace(
            spec,
            roles=roles,
            options=for_another_target(spec.options, is_number, roles.is_plain),
            class_of_interest=None,
            payoffs=(),
            action=Action(),
            edits=(),
            notes=(),
            headline=None,
        )
        return self.with_spec(spec)

    def _for_its_kind(self, before: "Work", is_number: bool) -> "Work":
        """Where the target has gained or lost an exposure or a treatment."""
        spec, kinds = (
            self.spec,
            [(r.exposure, r.treatment) for r in (self.spec.roles, before.spec.roles)],
        )
        if kinds[0] == kinds[1]:
            return self
        options = for_another_target(spec.options, is_number, spec.roles.is_plain)
        action = Action() if spec.roles.exposure else spec.action
        changes: dict[str, Any] = {"payoffs": (), "edits": (), "notes": (), "headline": None}
        return self.with_spec(replace(spec, options=options, action=action, **changes))


def _has_many_classes(table: Table, target: str) -> bool:
    return len(table.column(target).field.categories) > 2


def with_use(spec: TreeSpec, use: ColumnUse) -> TreeSpec:
    """With these roles for the columns that `spec` gives none."""
    roles = spec.roles
    target = roles.target or (None if use.target in roles.unused else use.target)
    decided = {target, *roles.features, *roles.unused}
    features = {*roles.features, *({*use.used} - {*use.unused} - decided)}
    unused = {*roles.unused, *({*use.unused} - decided - {*spec.bookkeeping})}
    roles = replace(
        roles, target=target, features=tuple(sorted(features)), unused=tuple(sorted(unused))
    )
    return replace(spec, roles=roles)


def _is_survey_weight(table: Table, weight: str) -> bool:
    """A survey's weight belongs to the rows. Another, such as exposure, was meant for a target."""
    return any(column.name == weight and column.doubt is Aside.WEIGHT for column in table.columns)


def target_news(before: Work, after: Work) -> str:
    """What a reload or an edit did to it, as when the target has become empty. Or empty."""
    old, new = (work.table_for(work.spec) for work in (before, after))
    has_other_cells = old.origin is not new.origin or old.edits != new.edits
    if not (has_other_cells and old.target and new.target):
        return ""
    if old.target != new.target:
        return f"The target was {quoted(old.target)}, and is now {quoted(new.target)}."
    was, now = ("a number" if target_of(table)[1] else "categories" for table in (old, new))
    if was == now:
        return ""
    return f"{quoted(new.target)} has other values now, so it is predicted as {now}, not as {was}."


def weight_news(before: Work, after: Work) -> str:
    """What became of the weight, if the target has changed. Otherwise empty."""
    weight, target = before.spec.roles.weight, after.table_for(after.spec).target
    if not weight or target in (weight, before.table_for(before.spec).target):
        return ""
    if after.spec.roles.weight:
        return f"The rows are still weighted by {quoted(after.spec.roles.weight)}."
    return (
        f"The rows are no longer weighted by {quoted(weight)}, which was for the earlier target. "
        "That column is set aside: to use it again, choose Use As in its menu."
    )


def target_of(table: Table) -> tuple[str | None, bool]:
    """The target's name, and whether it is a number."""
    try:
        column = table.as_target(table.target) if table.target else None
    except UserError:
        column = None
    return table.target, column is not None and column.field.kind is Kind.NUMBER


# None stands for the source itself, which must not keep itself alive.
_made: WeakKeyDictionary[Table, dict[Hashable, Table | None]] = WeakKeyDictionary()


def _prepared(table: Table, spec: TreeSpec, progress: Progress) -> Table:
    """The one way from the work's table to a tree's: roles, then the filter."""
    table = _with_roles(table, spec, progress).with_notices_on([*filter(None, spec.amounts(None))])
    table = filtered(table, spec.filter) if spec.filter else table
    questions = role_questions(table, spec.roles)
    return replace(table, notices=(*questions, *table.notices)) if questions else table


def _with_roles(table: Table, spec: TreeSpec, progress: Progress) -> Table:
    """A role whose column is gone waits for it."""
    roles = spec.roles
    replaced_count = [table.count] if roles.count and table.count else []
    aside = dict.fromkeys([*roles.unused, *spec.bookkeeping, *replaced_count])
    reading = Reading(
        target=roles.target,
        use=tuple(name for name in roles.features if name not in aside),
        ignore=tuple(name for name in aside if name != roles.target),
    )
    use = ColumnUse.of(reading.for_columns(table.names))
    return table if use == table.use else table.seen_with(use, progress)
