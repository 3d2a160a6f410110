"""Which kind of target some columns make."""

import math

import numpy as np

from engine.data.field import Field, Kind
from engine.data.typing.values import parse_value
from engine.errors import UserError
from engine.kernels.arrays import Floats
from engine.phrases import listed, quoted
from engine.targets.classes import Classes
from engine.targets.effect import Effect
from engine.targets.number import Number
from engine.targets.rate import Rate
from engine.targets.target import Target

MOST_NAMED = 6


def target_of(field: Field) -> Target:
    """As it is before any training: see `Target.as_trained`."""
    if field.kind is Kind.CATEGORY:
        return Classes(field, weights=(1.0,) * len(field.categories))
    return Number(field)


def rate_of(field: Field, event: int | None, exposure: Field) -> Rate:
    _check_is_countable(field, Rate.kind_name)
    return Rate(field, exposure, event)


def effect_of(
    field: Field, event: int | None, group: Field, groups: Floats, names: tuple[str, str | None]
) -> Effect:
    """`groups` are the values of the rows in use; `names` the treated group's and the control's."""
    _check_is_countable(field, Effect.kind_name)
    if group.kind not in (Kind.CATEGORY, Kind.NUMBER):
        raise UserError(
            f"{quoted(group.name)} can't name a test's groups. Make it a category first."
        )
    present = np.unique(groups[~np.isnan(groups)]).tolist()
    treated = _group_named(names[0], group, groups)
    others = [value for value in present if value != treated]
    if names[1] is not None:
        control = _group_named(names[1], group, groups)
    elif len(others) > 1:
        raise UserError(
            f"{quoted(group.name)} has more than two groups. Name the control: "
            f"{_listing(group, others)}.",
            flag="--control",
        )
    else:
        control = others[0] if others else math.nan
    has_control = np.isnan(groups).any() if math.isnan(control) else control != treated
    if math.isnan(treated) or not has_control:
        raise UserError(
            f"A test needs a treated group and another to compare with. In {quoted(group.name)}, "
            f"the rows in use have {_listing(group, present) or 'only blanks'}."
        )
    return Effect(field, group, event, treated, None if math.isnan(control) else control)


def _group_named(name: str, group: Field, groups: Floats) -> float:
    value = parse_value(group, name)
    if value is None and name.strip().lower() == "blank":
        value = math.nan
    if value is None or not (math.isnan(value) or value in groups):
        present = _listing(group, np.unique(groups[~np.isnan(groups)]).tolist())
        raise UserError(f"No row in use has {quoted(name)} in {quoted(group.name)}: try {present}.")
    return value


def _listing(group: Field, values: list[float]) -> str:
    names = [quoted(group.format(value)) for value in values[: MOST_NAMED + 2]]
    return listed(names, "or", MOST_NAMED) if names else ""


def _check_is_countable(field: Field, kind_name: str) -> None:
    if len(field.categories) > 2:
        raise UserError(
            f"With {kind_name}, the target must be a number or have two classes, but "
            f"{quoted(field.name)} has {len(field.categories):,}. Turn it into yes or no first."
        )
