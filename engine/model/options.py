"""What the user asks of a tree, and the complete recipe that this comes to."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Final, Literal

from engine.errors import UserError
from engine.model.methods import AUTO, BY_WORTH, METHOD_NAMED, Method
from engine.phrases import listed, quoted

METHODS = {name: method.title for name, method in METHOD_NAMED.items()}
CRITERIA = {
    "gain": "information gain",
    "gain-ratio": "gain ratio",
    "gini": "Gini",
    "squared-error": "squared error",
    "poisson": "Poisson deviance",
    "effect": "difference in effect",
}
MEASURES = CRITERIA | {"chi-square": "chi-square", "f-test": "F test"}
PRUNINGS = {
    "none": "no pruning",
    "reduced-error": "reduced-error pruning",
    "pessimistic": "pessimistic pruning",
    "cost-complexity": "cost-complexity pruning",
}
# A recipe may also have a pruning that comes only with its method.
RECIPE_PRUNINGS = PRUNINGS | {BY_WORTH: "automatic: the questions that add least go first"}
DEFAULT_CONFIDENCE = 0.25
DEFAULT_HOLDOUT = 0.3
LIGHTEST_CLASS, HEAVIEST_CLASS = 0.001, 1_000_000
BALANCED: Final = "balanced"
ClassWeighting = Literal["balanced"] | tuple[tuple[str, float], ...]  # or a weight by class

_CHOICES = {"method": METHODS, "criterion": CRITERIA, "prune": PRUNINGS}
_LEAST_WHOLE = {"max_depth": 0, "max_leaves": 1, "size": 1, "seed": 0, "threads": 1}
_RANGES = {
    "min_split": (1, math.inf),
    "min_leaf": (1, math.inf),
    "min_gain": (0, math.inf),
    "cp": (0, math.inf),
    "confidence": (1e-6, 0.5),
}


@dataclass(frozen=True)
class HoldoutMarker:
    """The rows that have this value in this column are held out."""

    column: str
    value: str

    def __str__(self) -> str:
        return f"{self.column} = {self.value}"


@dataclass(frozen=True)
class Share:
    """A limit in percent of the training rows."""

    percent: float

    def __str__(self) -> str:
        return f"{self.percent:g}%"


def rows_of(limit: float | Share | None, size: float) -> float | None:
    """The limit among so many rows or cases."""
    if not isinstance(limit, Share):
        return limit
    return max(1, math.ceil(round(limit.percent * size / 100, 6)))


@dataclass(frozen=True)
class FirstSplit:
    """The root's column. Without `cuts`, which are written as its cells are, it takes its best."""

    column: str
    cuts: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.column} at {listed(self.cuts)}" if self.cuts else self.column


@dataclass(frozen=True)
class BaseRate:
    """The true share of a class, of which the table has too many rows or too few."""

    name: str
    share: float

    def __post_init__(self) -> None:
        if not 0 < self.share < 1:
            raise UserError("A base rate must be above 0% and below 100%.")

    @property
    def share_text(self) -> str:
        return f"{100 * self.share:.4g}%"


@dataclass(frozen=True)
class TreeOptions:
    """How to grow and prune. None leaves a choice to the method."""

    method: str = AUTO.name
    criterion: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_split: float | Share | None = None
    min_leaf: float | Share | None = None
    min_gain: float | None = None
    stop_on_holdout: bool = False
    holdout: float | HoldoutMarker | None = None  # a number is a share of the rows
    prune: str | None = None
    keep_ties: bool = False
    confidence: float | None = None
    cp: float | None = None
    size: int | None = None  # the largest tree of the pruning sequence with at most so many leaves
    class_weight: ClassWeighting | None = None
    seed: int = 0
    threads: int | None = None
    first_split: FirstSplit | None = None
    base_rate: BaseRate | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (getattr(TreeOptions, name), *choices):
                self._refuse(name, listed(list(choices), "or"))
        for name, least in _LEAST_WHOLE.items():
            value = getattr(self, name)
            is_default = value is getattr(TreeOptions, name)
            if not (is_default or (isinstance(value, Integral) and int(value) >= least)):
                self._refuse(name, f"a whole number, {least} or more")
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if isinstance(value, Share):
                if not 0 < value.percent <= 100:
                    self._refuse(name, "above 0% and at most 100%")
                continue
            is_number = isinstance(value, Real) and math.isfinite(value)
            if value is not None and not (is_number and low <= value <= high):
                self._refuse(
                    name, f"{low} or more" if high == math.inf else f"from {low:f} to {high}"
                )
        for name in self.unfit:
            if getattr(self, name) is not None:
                flag, title = name.replace("_", "-"), METHODS[self.method]
                raise UserError(
                    f"The option {flag} doesn't apply to {title}: it splits by p-value."
                )
        for label, weight in self.class_weight if isinstance(self.class_weight, tuple) else ():
            if not LIGHTEST_CLASS <= weight <= HEAVIEST_CLASS:
                limits = f"{LIGHTEST_CLASS} to {HEAVIEST_CLASS:,}"
                raise UserError(f"The weight of {quoted(label)} must be from {limits}.")
        if not (isinstance(self.holdout, HoldoutMarker | None) or 0 < self.holdout < 1):
            self._refuse("holdout", "a share between 0 and 1, such as 0.3")

    def with_method(self, method: str) -> "TreeOptions":
        """Without the options that don't fit it."""
        unset: dict[str, Any] = dict.fromkeys(METHOD_NAMED[method].unfit_options)
        return replace(self, method=method, **unset)

    @property
    def unfit(self) -> tuple[str, ...]:
        return METHOD_NAMED[self.method].unfit_options

    def without_pruning(self) -> "TreeOptions":
        """With the pruning, and all that belongs to one, left to the method."""
        return replace(self, prune=None, keep_ties=False, confidence=None, cp=None, size=None)

    def _refuse(self, name: str, allowed: str) -> None:
        given = quoted(str(getattr(self, name)))
        raise UserError(f"The option {name.replace('_', '-')} must be {allowed}, not {given}.")


@dataclass(frozen=True)
class Recipe:
    """The options of one tree, with nothing left open."""

    method: str
    criterion: str
    prune: str  # one of `RECIPE_PRUNINGS`
    min_split: float = 2
    min_leaf: float = 1
    min_gain: float = 0
    max_depth: int | None = None
    max_leaves: int | None = None
    column_count: int = 0  # that it chose among, which a copy without rows no longer lists
    allows_for_luck: bool = False  # it answers by what new rows should show; see `expectation.py`
    noisiness: float = 1  # down to 0, where the grower found that exact rules decide the outcome
    had_forest: bool = False  # which helped to choose its questions
    shrinkage: float = 0  # in place of those three, in a default tree that version 2 saved
    repeats: float = 1  # how many rows of one customer prove as much as one of each
    sameness: tuple[float, ...] = ()  # per column, its share of variance that is between customers

    @property
    def traits(self) -> Method:
        return METHOD_NAMED[self.method]

    @property
    def is_pruned_to_a_size(self) -> bool:
        """Whether its tree is one step of a pruning sequence."""
        return self.prune in ("cost-complexity", BY_WORTH)

    @property
    def measure(self) -> str:
        """What rival splits are compared by: one of `MEASURES`."""
        if not self.traits.tests_significance:
            return self.criterion
        return "f-test" if self.criterion == "squared-error" else "chi-square"
