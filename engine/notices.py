"""Things the user should know about a result, each with its remedy where there is one."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from engine.messages import Message


class Topic(StrEnum):
    """What a notice is about, the most pressing first."""

    QUESTION = auto()  # a column waits for the user's answer
    RESULT = auto()
    READING = auto()


@dataclass(frozen=True)
class Remedy:
    """A one-click change: fields of `Reading` or `Options` to replace, or columns to set aside."""

    message: Message
    reading: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    show: str | None = None  # or only a part of the window to bring forward
    weight: str | None = None  # or a column to weigh the rows by
    time: str | None = None  # or one that says when they arose
    group: str | None = None  # or one that says whose they are; `NO_COLUMN` for none
    roles: dict[str, str] = field(default_factory=dict)  # or fields of `Roles` to replace

    @property
    def label(self) -> str:
        return self.message.text


@dataclass(frozen=True)
class Notice:
    """`urgent` ones get the window's notice bar; the others are listed where they apply."""

    message: Message
    remedies: tuple[Remedy, ...] = ()
    urgent: bool = False
    flag: str = ""  # the remedy on the command line, which only the command shows
    topic: Topic = Topic.RESULT

    @property
    def text(self) -> str:
        return self.message.text

    @property
    def rank(self) -> tuple[int, bool]:
        """The lowest is shown first. Of those on the result, that is one that can be mended."""
        return list(Topic).index(self.topic), self.topic is Topic.RESULT and not self.remedies
