"""Reading the options that are typed as text: on the command line, in Python, and in version 1."""

import re
from dataclasses import replace

from engine.data.field import Kind
from engine.data.formulas.presets import cuts_in
from engine.data.table import Table
from engine.errors import UserError
from engine.learning.row_figures import LARGEST_AMOUNT
from engine.learning.spec import Payoff
from engine.model.options import (
    BALANCED,
    BaseRate,
    ClassWeighting,
    FirstSplit,
    HoldoutMarker,
    Share,
)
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
    """Read "TRUE:ANSWER=AMOUNT". A class may itself hold ":" or "=", and so may a formula."""
    labels = {label for column in table.columns for label in column.field.categories}
    signs = [at for at, letter in enumerate(text) if letter == "=" and ":" in text[:at]]
    if not signs:
        raise UserError(f"A payoff is TRUE:ANSWER=AMOUNT, as in yes:yes=95, not {quoted(text)}.")
    readings = [
        (text[:colon].strip(), text[colon + 1 : sign].strip(), text[sign + 1 :])
        for sign in (signs if "[" in text[signs[0] :] else signs[-1:])
        for colon in range(sign)
        if text[colon] == ":"
    ]
    truth, answer, amount = next((r for r in readings if labels >= set(r[:2])), readings[0])
    return Payoff(truth, answer, money_in(amount, f"The payoff of {quoted(f'{truth}:{answer}')}"))


def money_in(text: float | str, subject: str) -> float | str:
    """A number, or else a formula if it names a column."""
    number = _number(text) if isinstance(text, str) else float(text)
    if number is not None and abs(number) <= LARGEST_AMOUNT:
        return number
    if isinstance(text, str) and "[" in text:
        return text.strip()
    wanted = "a plain number such as 1200.50, or a formula such as 0.2*[amount]"
    raise UserError(f"{subject} must be {wanted}, not {quoted(str(text))}.")


def share_in(text: float | str, subject: str) -> float:
    """Read "2%" or "0.02"."""
    written = str(text).strip()
    number = _number(written.removesuffix("%"))
    if number is None or not 0 <= (share := number / 100 if "%" in written else number) <= 1:
        raise UserError(f"{subject} must be a share such as 2% or 0.02, not {quoted(written)}.")
    return share


def percentage_in(text: str, subject: str) -> float:
    """Read "2" or "2%" as a share."""
    return share_in(f"{text.strip().removesuffix('%')}%", subject)


def rows_in(text: str, subject: str, least: int) -> int | None:
    """Read "2000" or "2,000"; None for no text."""
    if not (text := text.strip()):
        return None
    if (
        not re.fullmatch("[0-9]{1,12}|[0-9]{1,3}([, ][0-9]{3}){1,3}", text)
        or (rows := int(re.sub("[, ]", "", text))) < least
    ):
        raise UserError(f"{subject} must be a whole number, {least} or more, not {quoted(text)}.")
    return rows


def base_rate_in(text: str) -> BaseRate:
    """Read "CLASS=SHARE"."""
    name, _, share = text.rpartition("=")
    if not name.strip():
        raise UserError(f"A base rate is CLASS=SHARE, as in yes=2%, not {quoted(text)}.")
    return BaseRate(name.strip(), share_in(share, "A base rate"))


def measure_named_in(text: str) -> tuple[str, str]:
    """Read "NAME=FORMULA"."""
    name, _, formula = (part.strip() for part in text.partition("="))
    if not (name and formula) or "[" in name:
        raise UserError(f"A measure is NAME=FORMULA, as in lent=SUM([amount]), not {quoted(text)}.")
    return name, formula


def treatment_in(text: str, table: Table) -> tuple[str, str]:
    """Read "COLUMN=VALUE"."""
    if "=" not in text:
        raise UserError(f"A treatment is COLUMN=VALUE, as in group=mailed, not {quoted(text)}.")
    marker = marker_in(text, table.names)
    return marker.column, marker.value.strip()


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
