"""A typed line as it was understood, part by part."""

from dataclasses import dataclass
from functools import cached_property

from engine.analysis.cases.pieces import Span
from engine.analysis.cases.vocabulary import Case, Vocabulary
from engine.errors import UserError


@dataclass(frozen=True)
class Part:
    span: Span
    column: int | None = None  # None where it sets none of the tree's columns
    value: float | None = None  # None is unknown, and NaN a blank
    note: str = ""
    problem: str = ""  # why there can be no answer
    choices: tuple[str, ...] = ()  # what could stand in its place
    by_position: bool = False


class NotUnderstood(UserError):
    """`choices` could each stand in place of the first part that was not understood."""

    def __init__(self, message: str, choices: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.choices = choices


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    parts: tuple[Part, ...]
    vocabulary: Vocabulary

    @cached_property
    def case(self) -> Case:
        return {
            part.column: part.value
            for part in self.parts
            if part.column is not None and part.value is not None and not part.problem
        }

    @property
    def problems(self) -> list[Part]:
        return [part for part in self.parts if part.problem]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(part.note for part in self.parts if part.note))

    def text_of(self, part: Part) -> str:
        return self.text[part.span.start : part.span.end]

    def with_choice(self, chosen: Part, choice: str) -> str:
        return self.text[: chosen.span.start] + choice + self.text[chosen.span.end :]

    def with_values(self, values: dict[int, float | None]) -> str:
        """The line with these columns set, or made unknown, and the other parts as typed."""
        written = {c: "" if v is None else self.vocabulary.written(c, v) for c, v in values.items()}
        texts = []
        for part in self.parts:
            if part.column in values:
                texts.append(written.pop(part.column, ""))
            elif part.problem or not part.by_position:
                texts.append(self.text_of(part))
            elif part.column is not None and part.value is not None:
                texts.append(self.vocabulary.written(part.column, part.value))
        return ", ".join(text for text in (*texts, *written.values()) if text)
