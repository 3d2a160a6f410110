"""What every kind of target can be asked. `kinds.py` lists them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.data.field import Field
from engine.errors import UserError
from engine.kernels.arrays import Flags, FloatGrid, Floats, Ints, Longs
from engine.phrases import listed, quoted
from engine.results.grid import GridColumn
from engine.results.value_kinds import ValueKind
from engine.statistics import ratio
from engine.targets.payoffs import NO_TERMS, MoneyTerms, Payoffs, RowPayoffs, class_code
from engine.targets.scores import Scores, TestedRows

LEAST_LEFT = 1e-300  # of a variance, so that an exact split has a logarithm

# From each row's value and amount to a row of sums per node: see `prediction.tally`.
Tally = Callable[[Floats, Floats], FloatGrid]


class Risk(StrEnum):
    """The loss that pruning weighs against a tree's size."""

    ERRORS = "errors"
    PROBABILITIES = "probabilities"  # the Brier score
    SQUARED_ERROR = "squared error"
    OWN_LOSS = "loss"  # see `Target.loss_at`


class Splits(NamedTuple):
    """The totals of some nodes, and of their branches one node after another."""

    wholes: FloatGrid
    branches: FloatGrid
    counts: Ints  # of each node's branches

    def summed(self, by_branch: Floats) -> Floats:
        return np.add.reduceat(by_branch, np.cumsum(self.counts) - self.counts, dtype=float)

    def each(self, by_node: Floats) -> Floats:
        return np.repeat(by_node, self.counts)


class LevelScale(NamedTuple):
    """The levels that a picture's colours span."""

    low: float
    high: float
    neutral: float | None = None  # where there is one, the colours diverge from it


class NodeFigures(NamedTuple):
    """What a target needs in order to put one node into words."""

    totals: Floats  # with sampling and class weights
    counts: Floats  # real cases, in the columns of `Target.amounts`
    effective_rows: float
    weighting: str  # such as "weighted", where that makes the totals other than the counts


@dataclass(frozen=True)
class Target(ABC):
    """The column that a tree predicts, and what it means to predict it.

    - **Totals** sum up some rows. Only the target knows what their columns are.
    - **Estimates** are what a leaf says of new rows. A shared row gets a weighted mean of them.
    - An **answer** is the position of one of `choices` or, where there are none, a number.
    - A **level** is the one figure that ranks and colours nodes, such as a rate or a mean.

    Arrays have a row per node or segment, unless they are said to be of one.
    """

    field: Field
    _: KW_ONLY
    terms: MoneyTerms = NO_TERMS

    level_name: ClassVar[str]
    criteria: ClassVar[tuple[str, ...]]  # that can score its splits; the first gives the "gain"
    gain_name: ClassVar[str]
    impurity_name: ClassVar[str]
    answer_risk: ClassVar[Risk]  # of a tree's answers
    estimate_risk: ClassVar[Risk]  # of its estimates
    level_limits: ClassVar[tuple[float, float]] = -np.inf, np.inf
    certainty_name: ClassVar[str] = "probability"  # of the figure that is given with a choice
    methods: ClassVar[tuple[str, ...]] = ()  # that can grow its trees; none for all
    kind_name: ClassVar[str] = ""  # for saying which can't, as in "a treatment"
    totals_are_sums: ClassVar[bool] = False  # over rows with two columns each; see `summed.py`
    is_a_difference: ClassVar[bool] = False  # so its level may be below 0, and 0 means nothing

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def title(self) -> str:
        return self.field.title

    # Rows

    @property
    def fields(self) -> tuple[Field, ...]:
        """The columns that say how a row turned out."""
        return (self.field,)

    def outcomes_of(self, columns: Sequence[Floats]) -> Floats:
        """From the values of `fields`, what totals are made of: one entry, or one line, per row."""
        return columns[0]

    def is_known(self, outcomes: Floats) -> Flags:
        is_blank = np.isnan(outcomes)
        return np.asarray(~(is_blank.any(axis=1) if is_blank.ndim > 1 else is_blank))

    def as_seen_in(self, outcomes: Floats, weights: Floats) -> Target:
        """With what it must know of all the rows in use, before any totals are made."""
        return self

    # Growers part rows by one value each: a class, or a number

    def split_values(self, outcomes: Floats) -> Floats:
        return outcomes

    def split_factors(self, outcomes: Floats) -> Floats | None:
        """What each row's weight is multiplied by, where it goes with that value."""
        return None

    def contrasts(self, outcomes: Floats) -> Floats | None:
        """Where that value is the distance of the first outcome from its mean, times these."""
        return None

    def split_weight(self, totals: FloatGrid | Floats) -> Floats:
        """The sum of those weights."""
        return self.weight(totals)

    @property
    def fewest_rows(self) -> float:
        """That a leaf needs to have a level worth reading."""
        return 0

    # Totals

    @property
    @abstractmethod
    def totals_width(self) -> int: ...

    @abstractmethod
    def totals_by_part(
        self, parts: Longs, part_count: int, values: Floats, weights: Floats
    ) -> FloatGrid:
        """The totals of the rows in each part."""

    @abstractmethod
    def totals_by_node(
        self, tally: Tally, values: Floats, weights: Floats, estimates: FloatGrid
    ) -> FloatGrid:
        """The totals of the rows that reach each node of a tree with these `estimates`."""

    def amounts_by_node(self, tally: Tally, values: Floats, weights: Floats) -> FloatGrid:
        """Likewise, only their `amounts`."""
        return self.amounts(tally(values, weights)).copy()

    @abstractmethod
    def tally_centres(self, estimates: FloatGrid) -> Floats:
        """Per node, what a tally measures values from; none to have them counted by class."""

    @abstractmethod
    def pooled(self, totals: FloatGrid) -> Floats:
        """The totals of all these parts as one."""

    @abstractmethod
    def amounts(self, totals: FloatGrid) -> FloatGrid:
        """The columns of `totals`, or of a tally, that share out its weight."""

    def weight(self, totals: FloatGrid | Floats) -> Floats:
        return self.amounts(totals).sum(axis=-1)

    @abstractmethod
    def are_possible(self, totals: FloatGrid) -> bool:
        """Whether finite totals from a project file could have come from rows."""

    # Loss

    @abstractmethod
    def impurity(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        """Per unit of weight. By default under the first of `criteria`."""

    def loss(self, totals: FloatGrid | Floats, criterion: str | None = None) -> Floats:
        return self.impurity(totals, criterion) * self.weight(totals)

    def loss_at(self, totals: FloatGrid, estimates: FloatGrid) -> Floats:
        """Of rows that get these estimates, where its risk is `Risk.OWN_LOSS`."""
        raise NotImplementedError

    def gain(self, branches: FloatGrid, criterion: str | None = None) -> float:
        """The fall in impurity from the pooled branches to the separate ones."""
        after = self.loss(branches, criterion).sum() / self.split_weight(branches).sum()
        return max(0.0, float(self.impurity(self.pooled(branches), criterion) - after))

    def is_mixed(self, totals: FloatGrid | Floats) -> Flags:
        """Whether the rows leave anything to tell apart."""
        return self.loss(totals) > 0

    # Telling a difference from luck

    def variance(self, totals: FloatGrid) -> Floats:
        """Of one row's outcome."""
        return self.impurity(totals)

    def deviance(self, totals: FloatGrid) -> Floats:
        """Per unit of weight: what `chi_square` compares."""
        return self.variance(totals)

    def chi_square_of(self, splits: Splits, rows: Floats) -> Floats:
        """How far each node's branches differ, were its rows so many independent ones."""
        wholes = np.maximum(self.weight(splits.wholes), LEAST_LEFT)
        shares = self.weight(splits.branches) / splits.each(wholes)
        after = splits.summed(shares * self.deviance(splits.branches))
        return self.chi_square(self.deviance(splits.wholes), after, rows)

    def chi_square(self, before: Floats, after: Floats, rows: Floats) -> Floats:
        """The likelihood-ratio statistic of splits, from the `deviance` of so many rows."""
        left = np.nan_to_num(ratio(after, before), nan=1)
        return -np.maximum(rows - 2, 0) * np.log(np.maximum(left, LEAST_LEFT))

    def ways_to_differ(self, totals: FloatGrid) -> Floats:
        """The degrees of freedom between two branches."""
        return np.ones(len(totals))

    # Estimates and answers

    @abstractmethod
    def estimates(self, totals: FloatGrid) -> FloatGrid:
        """Of each node's own rows alone."""

    def has_estimates(self, totals: FloatGrid) -> Flags:
        return self.weight(totals) > 0

    @abstractmethod
    def totals_at(self, estimates: FloatGrid, totals: FloatGrid) -> FloatGrid:
        """As many rows as in `totals`, were their estimates these."""

    def nearest_possible(self, estimates: FloatGrid) -> FloatGrid:
        return estimates

    def squared_errors(self, estimates: FloatGrid, outcomes: Floats) -> Floats:
        """Per row, of its estimates without class weights."""
        return (estimates[:, 0] - outcomes) ** 2

    @property
    def choices(self) -> tuple[str, ...]:
        """The answers that a tree chooses among. Without any, it answers its first estimate."""
        return ()

    def merits(self, estimates: FloatGrid, payoffs: Payoffs) -> FloatGrid:
        """Per choice. The highest is the answer."""
        return estimates

    def certainties(self, estimates: FloatGrid) -> FloatGrid:
        """Per choice, the figure that is given with it."""
        return self.without_class_weights(estimates)

    def plain_answer(self, answer: float) -> str | float:
        """As a program gets it."""
        return self.choices[int(answer)] if self.choices else float(answer)

    def plain_answers(self, answers: Floats) -> NDArray[Any]:
        return np.array(self.choices, object)[answers.astype(np.int64)] if self.choices else answers

    # Money, where there are choices. A payoff is for one part of some rows, and one answer

    @property
    def acting_choice(self) -> int | None:
        """The answer that means doing something."""
        return self.class_of_interest if self.terms.acting is None else self.terms.acting

    def paid_parts(self, totals: FloatGrid) -> FloatGrid:
        """How much there is of each, such as the rows of each class."""
        return totals

    def paid_parts_of_rows(self, outcomes: Floats) -> list[Floats]:
        """For each part, how far each row's own amount is one of its amounts."""
        return [(outcomes == code).astype(float) for code in range(len(self.classes))]

    def action_payoffs(self) -> tuple[list[int], int]:
        """The parts that an action costs something for, and the one that it earns for."""
        return list(range(len(self.classes))), self.acting_choice or 0

    def choice_named(self, name: str) -> int:
        """Raises `UserError`, naming the choices, if it has no such one."""
        if self.classes or not self.kind_name:
            return class_code(self.field, name)
        if name in self.choices:
            return self.choices.index(name)
        answers = (
            listed([quoted(choice) for choice in self.choices], "or") if self.choices else "a rate"
        )
        raise UserError(f"With {self.kind_name}, the answer is {answers}, not {quoted(name)}.")

    @property
    def choice_order(self) -> list[int]:
        return self.class_order or list(range(len(self.choices)))

    def choice_text(self, choice: int) -> str:
        """As it stands in a sentence."""
        return quoted(self.answer_text(choice))

    # Classes, which most kinds lack

    @property
    def classes(self) -> tuple[str, ...]:
        return ()

    @property
    def class_order(self) -> list[int]:
        """As they are listed."""
        return self.field.display_order() if self.classes else []

    @property
    def class_weights(self) -> tuple[float, ...]:
        return ()

    @property
    def has_class_weights(self) -> bool:
        """They decide answers, but leave the probabilities that are shown real."""
        return any(weight != 1 for weight in self.class_weights)

    def without_class_weights(self, estimates: FloatGrid) -> FloatGrid:
        return estimates

    @property
    def class_of_interest(self) -> int | None:
        return None

    @property
    def orange_class(self) -> int | None:
        """The one that is usually looked for. It keeps its colour when another is."""
        return None

    @property
    def name_of_interest(self) -> str | None:
        return None if self.class_of_interest is None else self.classes[self.class_of_interest]

    @property
    def sought_name(self) -> str | None:
        """The class that its level is about, whether or not it answers with classes."""
        return self.name_of_interest

    @property
    def is_interest_chosen(self) -> bool:
        """By the user, rather than guessed."""
        return False

    def looking_for(self, code: int | None) -> Target:
        """With that class of interest; None leaves it to a guess."""
        return self

    def as_trained(self, counts: Floats, class_weights: tuple[float, ...]) -> Target:
        """For a tree whose training rows have these real `amounts`."""
        return self

    # Level and range

    @abstractmethod
    def hits(self, totals: FloatGrid | Floats) -> Floats:
        """The level × the weight, such as the rows of the class of interest."""

    @abstractmethod
    def level(self, totals: FloatGrid | Floats) -> Floats:
        """Of totals without class weights; NaN where there are no rows."""

    @abstractmethod
    def level_range(self, totals: FloatGrid, effective_rows: Floats) -> tuple[Floats, Floats]:
        """The 95% interval of the level."""

    def widening(self, totals: FloatGrid) -> Floats:
        """Of the range of a node that a search has found, where that would hold too seldom."""
        return np.ones(len(totals))

    @abstractmethod
    def change_p_values(
        self, levels: Floats, then: tuple[FloatGrid, Floats], now: tuple[FloatGrid, Floats]
    ) -> Floats:
        """Of the level `now` against `levels`. Each side is its totals and its effective rows."""

    def spread(self, totals: FloatGrid, effective_rows: Floats) -> Floats | None:
        """How far single rows lie from the level, where that says more than the level does."""
        return None

    def segment_columns(
        self, totals: FloatGrid, counts: FloatGrid, effective_rows: Floats
    ) -> list[GridColumn]:
        """What this kind adds to the segment table, after the level. `counts` are real cases."""
        return []

    def level_scale(self, levels: Floats, overall: float) -> LevelScale:
        return LevelScale(float(levels.min()), float(levels.max()))

    # Scores

    @abstractmethod
    def scores(self, tested: TestedRows, payoffs: RowPayoffs | None = None) -> Scores: ...

    # Words

    @property
    @abstractmethod
    def subject(self) -> str:
        """What the level is of, in quotes."""

    @property
    @abstractmethod
    def whole(self) -> str:
        """What the hits add up to, as in "30% of the total"."""

    @property
    def outcome(self) -> str:
        """What is counted, in quotes."""
        return quoted(self.sought_name or self.title)

    @property
    def basis(self) -> str:
        """A sentence on what the level is, unless that goes without saying."""
        return ""

    @property
    def answer_title(self) -> str:
        return "Answer" if self.choices else self.level_name.capitalize()

    @property
    @abstractmethod
    def level_title(self) -> str:
        """As a legend has it."""

    @property
    @abstractmethod
    def is_level_in_percent(self) -> bool: ...

    @abstractmethod
    def level_text(self, level: float) -> str:
        """Empty for NaN."""

    @property
    def level_kind(self) -> ValueKind:
        if self.is_level_in_percent:
            return ValueKind(self.level_text, "0.0%", is_percent=True)
        return ValueKind(self.level_text, "#,##0.00##")

    @abstractmethod
    def level_phrase(self, level: float) -> str:
        """With what it is, as in "mean 3.2" or "27% “yes”"."""

    def claim(self, name: str, level: float) -> str:
        """To be followed by "where …". `name` is the target's, as a rule writes it."""
        return f"the {self.level_name} of {name} is {self.level_text(level)}"

    @abstractmethod
    def range_text(self, low: float, high: float) -> str: ...

    def answer_text(self, answer: float) -> str:
        """For people: “Call” or “Don't call”, where the action has a name."""
        if not self.choices:
            return self.level_text(answer)
        return self.terms.deed(answer == self.acting_choice) or self.choices[int(answer)]

    @abstractmethod
    def gain_text(self, gain: float, extra_digits: int = 0) -> str:
        """A split's score, or an impurity."""

    def leaf_lines(self, totals: Floats) -> list[str]:
        """What a picture of levels says under one leaf's level, besides its rows."""
        return []

    @abstractmethod
    def question_lines(self, totals: Floats, rows: float) -> list[str]:
        """What a picture of levels says under one node's question."""

    @abstractmethod
    def contents_text(self, node: NodeFigures) -> str:
        """What a node's rows hold, as in "9 P, 5 N"."""

    @abstractmethod
    def support_text(self, node: NodeFigures, answer: float) -> str:
        """The rows behind an answer, as in "9 of 14 rows"."""
