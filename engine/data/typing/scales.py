"""Categories whose words have an order, such as low, medium and high, or the months."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.data.field import Field
from engine.data.typing.bands import bands_in_order
from engine.data.typing.periods import period_starts
from engine.data.word_lists import entries_of, steps_of

FEWEST_STEPS = 3  # fewer categories split the same way with an order as without
_MOST_STEPS = 40
_MOST_STRAYS = 2  # answers that are no steps, such as "don't know"

_MIDDLE = "neutral|neither .*|undecided|indifferent|mixed"
_SCALES = [scale.format(middle=_MIDDLE) for scale in entries_of("scales")]
_CYCLES = [
    *(" < ".join(map("|".join, steps_of(name))) for name in ("months", "weekdays")),
    *entries_of("cycles"),
]
_LETTER_GRADES = " < ".join(
    f"{letters}{sign}"
    for letters in ("aaa", "aa", "a", "bbb", "bb", "b", "ccc", "cc", *"cdefg")
    for sign in (r"\+", "", "-")
)
# How far a word of degree moves a step away from the middle of its scale.
_DEGREES = {
    word: direction * distance
    for direction, steps in (
        (-1, steps_of("weakening_degrees")[::-1]),
        (1, steps_of("strengthening_degrees")),
    )
    for distance, words in enumerate(steps, 1)
    for word in words
}
_WITH_DEGREE = re.compile(rf"(?P<degree>{'|'.join(_DEGREES)}) (?P<step>.+)")
_NUMBERING = re.compile(r"^\d{1,2}(?:[.):=]| -)? ?\(?(?=[^\W\d])|\)$")  # 1. never, or 1 (never)
_PLACE = re.compile(r"^\d{1,2}[.):] +")  # 2) $100 - $200
_NUMBERED_STEP = re.compile(r"(?P<number>-?[0-9]{1,2})(?P<words>[ .:=)(–-]+[^\W\d]\D*)?")
_ENDING = re.compile(r"(?:['’]?s)? degree$|['’]s$|(?<=or|er)s$|\.$")  # master's degree, masters


def with_plain_order(field: Field) -> Field:
    """Beside a stray answer such as "don't know", a scale is listed in order but groups freely."""
    if len(starts := period_starts(field.categories)) >= FEWEST_STEPS:
        return field.with_order(sorted(range(len(starts)), key=starts.__getitem__))
    labels = [label.casefold().replace("_", " ") for label in field.categories]
    if not FEWEST_STEPS <= len(labels) <= _MOST_STEPS:
        return field
    codes, has_ends = _longest_order(field.name, labels)
    if len(codes) < max(FEWEST_STEPS, len(labels) - _MOST_STRAYS):
        return field
    return field.with_order(codes, ordered=has_ends and len(codes) == len(labels))


def _longest_order(name: str, labels: Sequence[str]) -> tuple[list[int], bool]:
    """The codes in the order that fits most labels; and whether it has ends, as no cycle has."""
    words = [_bare_step(label) for label in labels]
    scales = [*_SCALES, _scale_around(words)]
    if re.search("grade|rating", name.lower()):
        scales.append(_LETTER_GRADES)
    orders = [
        (bands_in_order(labels), True),
        (bands_in_order([_PLACE.sub("", label) for label in labels]), True),
        (_numbers_with_worded_ends(labels), True),
        *((_steps_in_order(words, scale), True) for scale in scales),
        *((_steps_in_order(words, cycle), False) for cycle in _CYCLES),
    ]
    return max(orders, key=lambda order: len(order[0]))


def _numbers_with_worded_ends(labels: Sequence[str]) -> list[int]:
    """As in "1 no trust", 2, 3, 4, "5 full trust". Its middle may have words too."""
    found = [_NUMBERED_STEP.fullmatch(label) for label in labels]
    steps = {int(step["number"]): code for code, step in enumerate(found) if step}
    worded = {int(step["number"]) for step in found if step and step["words"]}
    if (
        len(steps) < FEWEST_STEPS
        or len(steps) != sum(map(bool, found))
        or len(worded) == len(steps)
    ):
        return []
    low, high = min(steps), max(steps)
    has_worded_ends = worded and worded <= {low, high, (low + high) / 2}
    return [steps[number] for number in sorted(steps)] if has_worded_ends else []


def is_numbered_scale(labels: Sequence[str]) -> bool:
    """Whether labels, in the order of their codes, count up between two ends that are words."""
    inner = [int(label) for label in labels[1:-1] if re.fullmatch("[0-9]{1,3}", label)]
    return len(inner) >= max(len(labels) - 3, 2) and inner == sorted(set(inner))


def _bare_step(label: str) -> str:
    unhyphenated = re.sub(r"(?<=\w)-(?=\w)", " ", label)
    return _ENDING.sub("", _NUMBERING.sub("", unhyphenated))


def _scale_around(words: Sequence[str]) -> str:
    """From "not at all likely" to "likely", whatever word the answers have in common."""
    ends = Counter(re.sub("^(?:dis|un)", "", word.rpartition(" ")[2]) for word in words)
    stem = re.escape(ends.most_common(1)[0][0])
    return (
        f"not at all(?: {stem})? < (?:dis|un|not ){stem} < not (?:very|so|too) {stem}"
        f" < {_MIDDLE} < {stem}"
    )


def _steps_in_order(words: Sequence[str], scale: str) -> list[int]:
    """The codes of the words that are on the scale, in order; none if two share a place."""
    steps = re.compile(f"({scale.replace(' < ', ')|(')})")  # a group for each
    most_strays = min(_MOST_STRAYS, len(words) - FEWEST_STEPS)
    places: dict[int, tuple[int, int]] = {}
    for code, word in enumerate(words):
        if code - len(places) > most_strays:
            return []
        if place := _place_on(steps, word):
            places[code] = place
    all_differ = len({*places.values()}) == len(places)
    return sorted(places, key=places.__getitem__) if all_differ else []


def _place_on(steps: re.Pattern[str], word: str) -> tuple[int, int] | None:
    """The word's step, and how far its degree moves it: "very low" comes before "low"."""
    degree = 0
    if not steps.fullmatch(word) and (parts := _WITH_DEGREE.fullmatch(word)):
        word, degree = parts["step"], _DEGREES[parts["degree"]]
    found = steps.fullmatch(word)
    if not (found and found.lastindex):
        return None
    is_in_lower_half = found.lastindex <= (steps.groups + 1) / 2
    return found.lastindex, -degree if is_in_lower_half else degree
