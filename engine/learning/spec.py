"""All that the user decides about one tree, as plain data. Columns and classes go by name."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from engine.data.set_aside import Aside
from engine.data.table import Table
from engine.data.titles import Renames
from engine.learning.hand_change import Edit
from engine.model.addresses import Address
from engine.model.options import HoldoutMarker, TreeOptions


class Role(StrEnum):
    FEATURE = "feature"
    TARGET = "target"
    COUNT = "count"
    WEIGHT = "weight"
    GROUP = "group"
    TIME = "time"
    HOLDOUT = "hold-out"
    UNUSED = "unused"


SINGLE_ROLES = Role.TARGET, Role.COUNT, Role.WEIGHT, Role.GROUP, Role.TIME


@dataclass(frozen=True)
class Roles:
    """A column that is named nowhere here keeps the role that its table gives it."""

    target: str | None = None
    count: str | None = None
    weight: str | None = None
    group: str | None = None  # None to have one found, and `NO_COLUMN` to have none
    time: str | None = None  # likewise
    features: tuple[str, ...] = ()  # in use, whatever the table guesses
    unused: tuple[str, ...] = ()

    def given(self, names: Collection[str], role: Role) -> "Roles":
        """The columns with this role in place of their earlier one."""
        changes: dict[str, Any] = {r: None for r in SINGLE_ROLES if getattr(self, r) in names}
        if role is Role.TIME:  # the time column is a feature or not, as it was
            return replace(replace(self, **changes), time=next(iter(names)))
        if role in (Role.FEATURE, Role.UNUSED):
            changes.pop(Role.TIME, None)
        for key, listed in (("features", Role.FEATURE), ("unused", Role.UNUSED)):
            others = {name for name in getattr(self, key) if name not in names}
            changes[key] = tuple(sorted(others.union(names if role is listed else ())))
        if role in SINGLE_ROLES:
            (changes[role],) = names
        return replace(self, **changes)


class Payoff(NamedTuple):
    """What it is worth to give `answer` to a row of the class `truth`."""

    truth: str
    answer: str
    amount: float


@dataclass(frozen=True)
class SegmentNote:
    address: Address
    name: str = ""
    note: str = ""
    answer: str | None = None  # set by hand
    blank_shares: tuple[float, ...] = ()  # of the blanks that took each turn of the address

    @property
    def is_empty(self) -> bool:
        return not (self.name or self.note) and self.answer is None


@dataclass(frozen=True)
class OwnHeadline:
    """The user's words for the finding at a node. They stand while its figures do."""

    text: str
    address: Address
    figures: tuple[float, ...]  # see `own_headline.py`


@dataclass(frozen=True)
class FoldChoice:
    """How to test a tree that has no hold-out. None leaves a choice to the table's size."""

    count: int | None = None
    column: str | None = None  # that gives each row's fold


@dataclass(frozen=True)
class TreeSpec:
    name: str = ""  # empty until the tree is kept
    roles: Roles = Roles()
    filter: str = ""  # a formula, true of the rows to learn from
    options: TreeOptions = TreeOptions()  # noqa: RUF009
    class_of_interest: str | None = None  # the class of interest; None leaves it to a guess
    payoffs: tuple[Payoff, ...] = ()
    payoff_words: str = ""  # the sentence that they were typed as, if they were
    validation: FoldChoice = FoldChoice()
    edits: tuple[Edit, ...] = ()
    notes: tuple[SegmentNote, ...] = ()
    locked: bool = False
    renames: Renames = ()
    headline: OwnHeadline | None = None

    @property
    def growth(self) -> Hashable:
        """On one table, specs that agree in this have the same `Fit`."""
        return self.roles, self.filter, self.options, self.validation.column

    @property
    def shape(self) -> Hashable:
        """Likewise, the same splits."""
        return self.growth, self.edits

    @property
    def answering(self) -> Hashable:
        """Likewise, the same answers and verdict."""
        by_hand = tuple((n.address, n.answer) for n in self.notes if n.answer is not None)
        return self.shape, self.class_of_interest, self.payoffs, self.validation, by_hand

    @property
    def bookkeeping(self) -> dict[str, Role]:
        """The columns that say something about the rows, and so are no features."""
        marker = self.options.holdout
        marks = [marker.column if isinstance(marker, HoldoutMarker) else None]
        found = dict.fromkeys([*marks, self.validation.column], Role.HOLDOUT)
        found |= {getattr(self.roles, role): role for role in (Role.COUNT, Role.WEIGHT, Role.GROUP)}
        return {name: role for name, role in found.items() if name}

    def amounts(self, table: Table | None) -> tuple[str | None, str | None]:
        """The columns of counts and of weights. A table of counts has its own."""
        return self.roles.count or (table.count if table else None), self.roles.weight

    def role_of(self, table: Table, name: str) -> Role:
        """`table` is the one that this spec learns from."""
        if name == table.target:
            return Role.TARGET
        if table.column(name).set_aside is Aside.COUNT:
            return Role.COUNT
        if name == self.roles.time:  # which a tree may still ask about
            return Role.TIME
        return self.bookkeeping.get(name, Role.FEATURE if table.column(name).used else Role.UNUSED)

    def as_grown(self) -> "TreeSpec":
        """Without what was done to single nodes by hand."""
        return replace(self, edits=(), notes=())

    def with_options(self, **changes: Any) -> "TreeSpec":
        return replace(self, options=replace(self.options, **changes))
