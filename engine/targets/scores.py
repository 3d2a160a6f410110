"""How good a set of answers is: what the scores of every kind of target can be asked."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from numpy.typing import NDArray

from engine.data.field import Field
from engine.kernels.arrays import FloatGrid, Floats
from engine.messages import Message
from engine.results.grid import Grid, GridColumn
from engine.results.plot import Plot
from engine.results.value_kinds import PLAIN
from engine.targets.confusion import Confusion
from engine.targets.payoffs import MoneyTerms, RowPayoffs
from engine.targets.ranking import Ranking
from engine.targets.test_weights import TestWeights

SURE_RANKING = 2.0  # standard errors


@dataclass(frozen=True, eq=False)
class TestedRows:
    """The rows of one test, fold after fold."""

    actual: Floats
    answers: Floats
    estimates: FloatGrid | None  # without class weights; None where there were too many to keep
    weights: TestWeights
    training_totals: FloatGrid  # of each fold, without class weights: what guessing goes by
    fold_sizes: tuple[int, ...]
    is_by_time: bool = False


@dataclass(frozen=True, eq=False)
class Earnings:
    """Payoffs, as means per row."""

    payoff: float
    margin: float
    baseline: float  # of always giving `single_answer`
    single_answer: int
    beats_baseline: bool
    terms: MoneyTerms

    def text_of(self, amount: float) -> str:
        """To as many decimals as the margin deserves."""
        size = self.margin or abs(self.payoff) / 10 or 1
        decimals = 0 if size >= 100 else min(max(2, -math.floor(math.log10(size))), 9)
        return self.terms.text(amount, decimals=decimals)

    def texts(self) -> list[str]:
        """The payoff, its margin and the baseline."""
        return [self.text_of(amount) for amount in (self.payoff, self.margin, self.baseline)]


@dataclass(frozen=True)
class Score:
    """One figure of a test."""

    key: str
    title: str
    show: Callable[[float], str]
    value: float
    margin_text: str  # at 95%
    guessing: float  # the value of the best single answer
    remark: str = ""  # follows the title, where there is room
    show_roughly: Callable[[float], str] | None = None  # on an axis, if not as a plain number

    @property
    def text(self) -> str:
        return " ± ".join(filter(None, [self.show(self.value), self.margin_text]))

    def of_guessing(self) -> "Score":
        return replace(self, value=self.guessing, margin_text="")


class ScoreCharts(NamedTuple):
    summary: str
    plots: list[Plot]


class Claims(NamedTuple):
    """What a verdict says, the main thing first."""

    sentences: list[str]
    is_useful: bool  # clearly better than guessing at that thing
    figure: str  # the key of its `Score`
    doubt: Message | None = None  # what it means that it is not, if not the usual


@dataclass(frozen=True, eq=False)
class Scores(ABC):
    field: Field
    actual: NDArray[Any]
    predicted: NDArray[Any]
    tested: TestWeights

    charts_title: ClassVar[str]

    @property
    @abstractmethod
    def baseline(self) -> float:
        """The main figure, for the best single answer."""

    @property
    @abstractmethod
    def margin(self) -> float:
        """Of the main figure, at 95%."""

    @property
    @abstractmethod
    def beats_guessing(self) -> bool: ...

    @property
    @abstractmethod
    def losses(self) -> tuple[float, float]:
        """Per row, of these answers and of guessing."""

    @property
    def earnings(self) -> Earnings | None:
        """None without money."""
        return None

    def ranking(self, label: int | None = None) -> Ranking | None:
        """How well the rows are ordered by their chance of a class, where there are classes."""
        return None

    def confusion_table(self) -> Confusion | None:
        """Where answers are right or wrong."""
        return None

    def judged_by(self, class_of_interest: int | None, payoffs: RowPayoffs | None) -> "Scores":
        """With those of another tree, so as to be compared with it."""
        return self

    # For programs

    def facts(self) -> dict[str, Any]:
        return {"rows": self.tested.size, "baseline": self.baseline, "margin": self.margin}

    def verdict_facts(self) -> dict[str, Any]:
        """With those that take longer to work out."""
        return self.facts()

    # For people

    @abstractmethod
    def figures(self) -> list[Score]:
        """The one that matters most first."""

    @abstractmethod
    def value_of(self, key: str) -> float:
        """Of one of the `figures`, without the work of its margin."""

    def figures_grid(self) -> Grid:
        """A row for each figure, beside that of guessing."""
        figures = self.figures()
        titles = [", ".join(filter(None, [score.title, score.remark])) for score in figures]
        guessing = [score.of_guessing() for score in figures]
        columns = [
            GridColumn.of_words("measure", "Measure", titles),
            GridColumn("tree", "The tree, ± 95% margin", PLAIN, lambda row: figures[row].text),
            GridColumn("guessing", "One answer for all", PLAIN, lambda row: guessing[row].text),
        ]
        return Grid(columns, range(len(figures)))

    @abstractmethod
    def charts(self, class_of_interest: int | None) -> ScoreCharts: ...

    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def claims(self, where: str, is_one_leaf: bool, varies_its_answer: bool) -> Claims:
        """`where` is such as "on unseen rows"; the rest describes the tree on show."""

    @abstractmethod
    def holdout_text(self, rows: str) -> str:
        """`rows` is such as "the hold-out rows"."""

    @abstractmethod
    def truth_text(self, rows: str) -> str:
        """For a scored file. `rows` is such as "the 90 rows with a known “price”"."""
