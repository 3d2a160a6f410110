"""From a spec's roles to its kind of target, each row's outcome, and what each row weighs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.data.column import Column
from engine.data.field import Field, Kind
from engine.data.table import Table
from engine.data.typing.values import found_class
from engine.errors import UserError
from engine.kernels.arrays import Floats, Longs
from engine.learning.amounts import check_events, checked_exposure
from engine.learning.spec import Roles
from engine.model.options import BaseRate
from engine.model.tree import Tree
from engine.phrases import quoted
from engine.targets.class_of_interest import guess_class_of_interest
from engine.targets.kinds import effect_of, rate_of, target_of
from engine.targets.target import Target

NEARLY_EQUAL = 0.06  # the gap between the largest share of a class and the smallest


@dataclass(frozen=True)
class Aim:
    """What makes a column another kind of target than a plain one, or weighs its classes."""

    roles: Roles = Roles()  # noqa: RUF009 (it is immutable)
    sought: str | None = None  # the class that counts as an event
    base_rate: BaseRate | None = None


class Outcomes(NamedTuple):
    column: Column
    target: Target
    values: Floats  # per row of the table


def outcomes_in(table: Table, name: str, aim: Aim) -> Outcomes:
    column, roles = table.as_target(name), aim.roles
    if roles.is_plain:
        return Outcomes(column, target_of(column.field), column.values)
    if roles.exposure and roles.treatment:
        raise UserError("A tree can have an exposure or a treatment, but not both.")
    if table.column(name).field.kind is Kind.NUMBER and (
        roles.exposure or len(column.field.categories) != 2
    ):
        column = table.column(name)
    other, in_use = table.column(roles.exposure or roles.treatment or ""), table.included
    event, second = _event(column, table, aim.sought), other.values
    target: Target
    if roles.exposure:
        second = checked_exposure(table, other.name, in_use)
        check_events(table, name, column.values, in_use)
        is_number = other.field.kind is Kind.NUMBER
        target = rate_of(column.field, event, other.field if is_number else _as_number(other))
    else:
        groups = other.values[in_use & ~np.isnan(column.values)]
        names = roles.treated or "", roles.control
        target = effect_of(column.field, event, other.field, groups, names)
    return Outcomes(column, target, target.outcomes_of([column.values, second]))


def _as_number(column: Column) -> Field:
    return Field(column.name, Kind.NUMBER)


def _event(column: Column, table: Table, sought: str | None) -> int | None:
    if not column.field.categories:
        return None
    if (code := found_class(column.field, sought)) is not None:
        return code
    codes = column.values[table.included & ~np.isnan(column.values)].astype(np.int64)
    counts = np.bincount(codes, minlength=len(column.field.categories))
    return guess_class_of_interest(column.field, counts.astype(float))


def base_rate_factors(
    target: Target, outcomes: Floats, rows: Longs, weights: Floats, rate: BaseRate
) -> Floats:
    """Per class. With the `weights` of the `rows`, the class has its true share."""
    if not target.classes:
        raise UserError("A base rate is for classes, without an exposure or a treatment.")
    code = found_class(target.field, rate.name)
    if not 0 < (share := np.average(outcomes[rows] == code, weights=weights)) < 1:
        raise UserError(f"A base rate needs rows of {quoted(rate.name)}, and of another class.")
    is_own = np.arange(len(target.classes)) == code
    return np.where(is_own, rate.share / share, (1 - rate.share) / (1 - share))


def by_row(factors: Sequence[float], classes: Floats) -> Floats:
    """1 for a row without a class."""
    return np.append(factors, 1)[np.nan_to_num(classes, nan=-1).astype(np.int64)]


def looks_balanced(tree: Tree) -> bool:
    """So near to equal classes that someone may have drawn as many rows of each."""
    shares = tree.root.counts / tree.root.rows
    is_even = len(shares) > 1 and np.ptp(shares) <= NEARLY_EQUAL
    return bool(is_even and not tree.is_for_teaching and not tree.has_sampling_weights)
