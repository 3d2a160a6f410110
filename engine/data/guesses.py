"""What is guessed about a table's target. A column is judged once, and the guess is kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from engine.data.column import Column, or_as
from engine.data.field import Kind
from engine.data.reading_options import Reading
from engine.data.typing.settled import PASSING
from engine.data.typing.yes_no import no_and_yes
from engine.data.word_lists import words_for
from engine.data.words import find_name, fold, name_words
from engine.messages import say
from engine.notices import Notice

_TELLING_NAMES, _SURE_OUTCOMES = words_for("target_headings"), words_for("sure_outcomes")
# As often a fact about the past: a bank's table may hold "default" and ask who subscribed.
_OUTCOMES = words_for("mishaps", "successes", "other_outcomes")
_PARTS, _PRICES = words_for("partitions"), words_for("amounts")
SEEN_AT_A_GLANCE, MOST_RIVALS = 6, 3  # columns


@dataclass(frozen=True)
class Guesses:
    """Why a single column would be set aside is its `doubt`, which `typing.settled` keeps."""

    targets: tuple[str, ...] = ()  # the columns, the likeliest target first
    # Whether the numbers of a column count as classes. Until its cells change, they tell.
    classes: dict[str, bool] = field(default_factory=dict)

    def target_among(self, columns: Sequence[Column]) -> str | None:
        usable = {column.name for column in columns if can_be_target(column)}
        return next((name for name in self.targets if name in usable), None)

    def classes_of(self, column: Column) -> Column | None:
        """A number column as categories, if it counts as classes."""
        if column.name not in self.classes:
            return column.as_classes
        return column.as_any_classes if self.classes[column.name] else None

    def on_target(
        self, columns: Sequence[Column], target: str | None, reading: Reading
    ) -> list[Notice]:
        """A word on a target that stays classes, though its cells no longer look like them."""
        if not target or not self.classes.get(target) or target in reading.number:
            return []
        column = next(column for column in columns if column.name == target)
        if column.as_classes or not column.as_any_classes:
            return []
        return [or_as(Kind.NUMBER, target, say("table.stays_classes", name=target), urgent=True)]

    def covering(self, columns: Sequence[Column]) -> "Guesses":
        """With any new columns ranked after the others. A computed column is never guessed."""
        ranked = set(self.targets)
        new = [c for c in columns if c.name not in ranked and not c.field.formula]
        return replace(self, targets=(*self.targets, *likely_targets(new))) if new else self

    def settling(self, columns: Iterable[Column]) -> "Guesses":
        """Before the cells of these columns change, so that a grade of 2.5 makes no amounts."""
        numbers = (c for c in columns if c.field.kind is Kind.NUMBER and c.doubt not in PASSING)
        found = {c.name: c.as_classes is not None for c in numbers if c.name not in self.classes}
        return replace(self, classes=self.classes | found)

    def without(self, name: str) -> "Guesses":
        targets = tuple(other for other in self.targets if other != name)
        return Guesses(targets, {k: v for k, v in self.classes.items() if k != name})

    def for_columns(self, names: Iterable[str]) -> "Guesses":
        """About these columns alone, under these spellings of their names."""
        known = dict.fromkeys(names)
        targets = dict.fromkeys(filter(None, (find_name(name, known) for name in self.targets)))
        classes = {new: v for name, v in self.classes.items() if (new := find_name(name, known))}
        return Guesses(tuple(targets), classes)


def likely_targets(columns: Sequence[Column]) -> list[str]:
    """All their names, the likeliest first. Among equals, that is the last in the table."""
    usable = [column for column in columns if can_be_target(column)]
    tiers = *_telling_tiers(columns), _likely(usable), usable, columns
    return list(dict.fromkeys(column.name for tier in tiers for column in reversed(tier)))


def rival_targets(columns: Sequence[Column], guess: str) -> list[str]:
    """Where only its place speaks for the guess: outcomes, prices, two values, the first column."""
    likely = _likely([column for column in columns if can_be_target(column)])
    *by_name, by_place, outcomes = ([c.name for c in tier] for tier in _telling_tiers(columns))
    if any(guess in tier for tier in (*by_name, outcomes)):
        return []
    if guess in by_place:
        return outcomes[:MOST_RIVALS]
    if len(likely) <= SEEN_AT_A_GLANCE:
        return []
    prices = [c for c in likely if c.field.kind is Kind.NUMBER and _PRICES & _words_of(c)]
    pairs = sorted(filter(_has_two_values, likely), key=lambda c: not no_and_yes(c.field))
    others = (*prices[:1], *pairs)[: MOST_RIVALS - 1]
    names = dict.fromkeys(column.name for column in (*others, likely[0]))
    return [name for name in names if name != guess]


def _telling_tiers(columns: Sequence[Column]) -> tuple[list[Column], ...]:
    """The columns whose names or values speak for them, the surest first."""
    usable = [column for column in columns if can_be_target(column)]
    likely = _likely(usable)
    last, pairs = (likely or usable)[-1:], [*filter(_has_two_values, likely)]
    has_x = any(fold(column.name) == "x" for column in columns)
    return (
        [c for c in usable if fold(c.name).rstrip("?") in _TELLING_NAMES],
        [c for c in likely if fold(c.name) == "y" and (c in last or not has_x)],
        [c for c in pairs if _SURE_OUTCOMES & _words_of(c)],
        [c for c in last if no_and_yes(c.field)],
        [c for c in pairs if _OUTCOMES & _words_of(c)],
    )


def _likely(usable: Sequence[Column]) -> list[Column]:
    return [c for c in usable if 2 * c.missing <= len(c.values) and not _is_partition(c)]


def _has_two_values(column: Column) -> bool:
    return 2 in (len(column.field.categories), len(column.field.two_values))


def can_be_target(column: Column) -> bool:
    return column.used and column.field.kind in (Kind.NUMBER, Kind.CATEGORY)


def _words_of(column: Column) -> set[str]:
    """Of its heading and a few values, as a "Status" may be good or bad. "Left" may be a side."""
    values = set(name_words(" ".join(column.field.categories[:3]))) - {"left"}
    return values | set(name_words(column.name))


def _is_partition(column: Column) -> bool:
    labels = set(map(fold, column.field.categories[:4]))
    return fold(column.name) in _PARTS - {"test"} or (len(labels) > 1 and labels <= _PARTS)
