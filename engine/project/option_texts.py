"""Reading the options that are typed as text: on the command line, in Python, and in version 1."""

import math
from dataclasses import replace

from engine.data.field import Kind
from engine.data.formulas.presets import cuts_in
from engine.data.table import Table
from engine.errors import UserError
from engine.learning.spec import Payoff
from engine.model.options import BALANCED, ClassWeighting, FirstSplit, HoldoutMarker, Share
from engine.phrases import quoted


def marker_in(text: str, names: list[str]) -> HoldoutMarker:
    """Read "COLUMN=VALUE". One of the columns' `names` may itself hold "="."""
    if "=" not in text:
        raise UserError(
            f"The option holdout must be a share such as 30%, or COLUMN=VALUE, not {quoted(text)}."
        )
    named = [name for name in names if text.startswith(f"{name}=")]
    name = max(named, key=len, default=text.partition("=")[0])
    return HoldoutMarker(name.strip(), text[len(name) + 1 :])


def holdout_in(text: str, table: Table | None) -> float | HoldoutMarker:
    """Read "0.3", "30%" or "COLUMN=VALUE"."""
    if (share := _number(text.strip().removesuffix("%"))) is not None:
        return share / 100 if "%" in text else share
    marker = marker_in(text, [column.name for column in table.columns] if table else [])
    return replace(marker, column=table.column(marker.column).name) if table else marker


def limit_in(text: str, option: str) -> float | Share:
    """Read a number of rows, or a share of them such as "5%"."""
    digits = text.strip().removesuffix("%")
    if (number := _number(digits)) is None:
        wanted = "a number of rows, or a share such as 5%"
        raise UserError(f"The option {option} must be {wanted}, not {quoted(text)}.")
    return number if digits == text.strip() else Share(number)


def first_split_in(text: str, table: Table) -> FirstSplit:
    """Read "COLUMN" or "COLUMN=CUT|CUT…". A column's name may itself hold "="."""
    names = [column.name for column in table.columns]
    if text in names or "=" not in text:
        return FirstSplit(table.column(text).name)
    marker = marker_in(text, names)
    field = table.column(marker.column).field
    if field.kind in (Kind.CATEGORY, Kind.TEXT):
        return FirstSplit(field.name, tuple(map(str.strip, marker.value.split("|"))))
    if not (cuts := cuts_in(field, marker.value)):
        raise UserError(f"The first split names no cut of {quoted(field.name)}.")
    return FirstSplit(field.name, tuple(map(field.format_for_input, cuts)))


def class_weights_in(text: str) -> ClassWeighting | None:
    """Read "balanced" or "CLASS=W,…". A class may hold commas or "=", as in "<=50K=3"."""
    if not isinstance(text, str):
        raise UserError(
            "The option class-weight must be “balanced”, or text such as “yes=1,no=3”, "
            f"not {quoted(str(text))}."
        )
    if text == BALANCED:
        return BALANCED
    weights, part = {}, ""
    for piece in text.split(","):
        part += piece
        name, equals, number = part.rpartition("=")
        weight = _number(number) if equals and name.strip(" <>") else None
        if weight is None:
            part += ","
        else:
            weights[name.strip()], part = weight, ""
    if rest := part.strip(" ,"):
        raise UserError(
            f"Class weights are “balanced” or CLASS=WEIGHT,…; {quoted(rest)} is neither."
        )
    return tuple(weights.items()) or None


def payoff_in(text: str, table: Table) -> Payoff:
    """Read "TRUE:ANSWER=AMOUNT". A class may itself hold ":" or "="."""
    pair, equals, number = text.rpartition("=")
    splits = [(pair[:at].strip(), pair[at + 1 :].strip()) for at, c in enumerate(pair) if c == ":"]
    if not (equals and splits):
        raise UserError(f"A payoff is TRUE:ANSWER=AMOUNT, as in yes:yes=95, not {quoted(text)}.")
    if (amount := _number(number)) is None or not math.isfinite(amount):
        raise UserError(f"The payoff of {quoted(pair)} must be a number, not {quoted(number)}.")
    labels = {label for column in table.columns for label in column.field.categories}
    return Payoff(*next((each for each in splits if labels >= set(each)), splits[0]), amount)


def rename_in(text: str, table: Table) -> tuple[str, str]:
    """Read "OLD=NEW"."""
    if "=" not in text or not (marker := marker_in(text, table.names)).value.strip():
        raise UserError(f"A rename is OLD=NEW, as in Q12=Satisfaction, not {quoted(text)}.")
    return marker.column, marker.value


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
