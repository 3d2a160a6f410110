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
    EXPOSURE = "exposure"
    TREATMENT = "treatment"
    HOLDOUT = "hold-out"
    UNUSED = "unused"


OF_THE_ROWS = Role.COUNT, Role.WEIGHT, Role.GROUP, Role.EXPOSURE, Role.TREATMENT  # so no features
SINGLE_ROLES = Role.TARGET, *OF_THE_ROWS, Role.TIME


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
    exposure: str | None = None
    treatment: str | None = None  # the column that has a test's groups
    treated: str | None = None  # the value there of the group that was treated
    control: str | None = None  # None if there is only one other

    @property
    def is_plain(self) -> bool:
        """Whether the target's own column is all that a tree predicts."""
        return not (self.exposure or self.treatment)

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
        if role in (Role.EXPOSURE, Role.TREATMENT):  # a target has one of them at most
            changes[Role.TREATMENT if role is Role.EXPOSURE else Role.EXPOSURE] = None
        return replace(self, **changes)


class Payoff(NamedTuple):
    """What it is worth to give `answer` to a row of the class `truth`."""

    truth: str
    answer: str
    amount: float | str  # or a formula of the row


@dataclass(frozen=True)
class Action:
    """The short form of money. Its `cost` and `value` are numbers, or formulas of the row."""

    name: str = ""  # a verb, such as "call"
    outcome: str = ""  # such as "sale"
    for_class: str | None = None  # that the outcome is; None for the one that is guessed
    cost: float | str = 0.0  # of acting on a row
    value: float | str = 0.0  # of one more row of the class of interest, or unit of a number
    success: float = 1.0  # the share of that value which acting brings in
    currency: str = ""
    budget: int | None = None  # the rows that can be acted on,
    audience: int | None = None  # of so many; None for as many as the tree was grown on

    @property
    def has_money(self) -> bool:
        return bool(self.cost or self.value)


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
    action: Action = Action()
    measures: tuple[tuple[str, str], ...] = ()  # each a name and a formula
    validation: FoldChoice = FoldChoice()
    edits: tuple[Edit, ...] = ()
    notes: tuple[SegmentNote, ...] = ()
    locked: bool = False
    renames: Renames = ()
    headline: OwnHeadline | None = None

    @property
    def growth(self) -> Hashable:
        """On one table, specs that agree in this have the same `Fit`."""
        event = None if self.roles.is_plain else self.class_of_interest
        return self.roles, self.filter, self.options, self.validation.column, event

    @property
    def has_money(self) -> bool:
        return bool(self.payoffs or self.action.has_money)

    @property
    def money(self) -> Hashable:
        return self.payoffs, self.action

    @property
    def shape(self) -> Hashable:
        """Likewise, the same splits."""
        return self.growth, self.edits

    @property
    def answering(self) -> Hashable:
        """Likewise, the same answers and verdict."""
        by_hand = tuple((n.address, n.answer) for n in self.notes if n.answer is not None)
        return self.shape, self.class_of_interest, self.money, self.validation, by_hand

    @property
    def bookkeeping(self) -> dict[str, Role]:
        """The columns that say something about the rows, and so are no features."""
        marker = self.options.holdout
        marks = [marker.column if isinstance(marker, HoldoutMarker) else None]
        found = dict.fromkeys([*marks, self.validation.column], Role.HOLDOUT)
        found |= {getattr(self.roles, role): role for role in OF_THE_ROWS}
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
