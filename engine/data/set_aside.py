"""Why a tree leaves a column alone. The values are stored; the wording is free to change."""

from enum import StrEnum, auto

from engine.messages import say


class Aside(StrEnum):
    BY_CHOICE = auto()
    FREE_TEXT = auto()
    IDENTIFIERS = auto()
    ROW_NUMBERS = auto()
    EMPTY = auto()
    CONSTANT = auto()
    MARGIN = auto()
    QUESTION = auto()
    BROKEN_FORMULA = auto()
    TIED_TO_TARGET = auto()
    COUNT = auto()
    WEIGHT = auto()
    FILE = auto()


REASONS = {
    Aside.BY_CHOICE: say("typing.aside_by_choice"),
    Aside.FREE_TEXT: say("typing.aside_free_text"),
    Aside.IDENTIFIERS: say("typing.aside_identifiers"),
    Aside.ROW_NUMBERS: say("typing.aside_row_numbers"),
    Aside.EMPTY: say("typing.aside_empty"),
    Aside.CONSTANT: say("typing.aside_constant"),
    Aside.MARGIN: say("typing.aside_margin"),
    Aside.QUESTION: say("typing.aside_question"),
    Aside.BROKEN_FORMULA: say("typing.aside_broken_formula"),
    Aside.TIED_TO_TARGET: say("typing.aside_tied_to_target"),
    Aside.COUNT: say("typing.aside_count"),
    Aside.WEIGHT: say("typing.aside_weight"),
    Aside.FILE: say("additions.aside_file"),
}
WORDING = {aside: reason.text.capitalize() for aside, reason in REASONS.items()}  # on its own
