"""Things the user should know about a result, each with its remedy where there is one."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Remedy:
    """A one-click change: fields of `Reading` or `Options` to replace, or columns to set aside."""

    label: str
    reading: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    show: str | None = None  # or only a part of the window to bring forward


@dataclass(frozen=True)
class Notice:
    """`urgent` ones get the window's notice bar; the others are listed where they apply."""

    text: str
    remedies: tuple[Remedy, ...] = ()
    urgent: bool = False
    flag: str = ""  # the remedy on the command line, which only the command shows
