"""Answered classes against the true ones."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.kernels.arrays import FloatGrid, Floats, LongGrid
from engine.phrases import clipped, percent, quoted
from engine.results.plot import Ink, Plot, Series, diagonal, share_axis
from engine.results.value_kinds import FINE_SHARE
from engine.statistics import ranks_of, ratio
from engine.targets.confusion import Confusion
from engine.targets.payoffs import NO_TERMS, MoneyTerms, RowPayoffs
from engine.targets.ranking import Ranking, ranking_of
from engine.targets.scores import Claims, Earnings, Score, ScoreCharts, Scores

LOPSIDED = 0.8  # guessing's accuracy, from which accuracy says little
TELLING_LIFT = 1.25
FINE_MARGIN = 0.015  # below it, an accuracy deserves a decimal
LONGEST_LABEL = 20  # characters, in a verdict in a small window


@dataclass(frozen=True, eq=False)
class ClassScores(Scores):
    """`actual` and `predicted` are class codes."""

    commonest: int  # among the training rows
    class_of_interest: int = 0
    probabilities: FloatGrid | None = None
    payoffs: RowPayoffs | None = None
    terms: MoneyTerms = NO_TERMS
    # The lengths of runs of rows, where each run's tree knew another time's level of risk.
    runs: tuple[int, ...] = ()
    has_class_weights: bool = False

    charts_title = "ROC and gains"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.field.categories

    @cached_property
    def confusion(self) -> LongGrid:
        """Real rows or cases, whatever their weights. Its rows are the true classes."""
        return np.rint(self._crossed(self.tested.cases)).astype(np.int64)

    @cached_property
    def _weighed(self) -> FloatGrid:
        return self._crossed(self.tested.weights)

    def _crossed(self, amounts: Floats) -> FloatGrid:
        count = len(self.classes)
        cells = np.bincount(self.actual * count + self.predicted, amounts, count * count)
        return cells.astype(float).reshape(count, count)

    def _hits_of(self, answers: Any) -> Floats:
        return (self.actual == answers).astype(float)

    @cached_property
    def accuracy(self) -> float:
        return self.tested.mean(self._hits_of(self.predicted))

    @cached_property
    def baseline(self) -> float:
        return self.tested.mean(self._hits_of(self.commonest))

    @cached_property
    def margin(self) -> float:
        return self.tested.share_margin(self._hits_of(self.predicted))

    @property
    def beats_guessing(self) -> bool:
        gains = self._hits_of(self.predicted) - self._hits_of(self.commonest)
        return self.tested.is_clearly_positive(gains)

    @property
    def losses(self) -> tuple[float, float]:
        return 1 - self.accuracy, 1 - self.baseline

    @cached_property
    def earnings(self) -> Earnings | None:
        if not self.payoffs:
            return None
        tested, answers = self.tested, range(len(self.classes))
        single = int(np.argmax([tested.mean(self._paid(answer)) for answer in answers]))
        own, plain = self._paid(self.predicted), self._paid(single)
        return Earnings(
            payoff=tested.mean(own),
            margin=tested.margin(own),
            baseline=tested.mean(plain),
            single_answer=single,
            beats_baseline=tested.is_clearly_positive(own - plain),
            terms=self.terms,
        )

    def _paid(self, answers: Any) -> Floats:
        assert self.payoffs
        return self.payoffs.of(self.actual, answers, len(self.actual))

    def _single_answer(self, earnings: Earnings) -> str:
        deed = self.terms.deed(earnings.single_answer == self.terms.acting)
        return quoted(deed) if deed else self._label(earnings.single_answer)

    @property
    def recall(self) -> Floats:
        """Per class; NaN where it has no rows. Likewise `precision` where it is never answered."""
        return ratio(np.diag(self._weighed), self._weighed.sum(axis=1))

    @property
    def precision(self) -> Floats:
        return ratio(np.diag(self._weighed), self._weighed.sum(axis=0))

    @property
    def f1(self) -> Floats:
        both = self._weighed.sum(axis=0) + self._weighed.sum(axis=1)
        return ratio(2 * np.diag(self._weighed), both)

    def ranking(self, label: int | None = None) -> Ranking | None:
        """By default of the class of interest. None unless the rows have both it and others."""
        label = self.class_of_interest if label is None else label
        hits = self.actual == label
        if self.probabilities is None or hits.all() or not hits.any():
            return None
        chances = self.probabilities[:, label].round(12)
        if len(self.runs) > 1:
            runs = np.split(chances, np.cumsum(self.runs)[:-1])
            chances = np.concatenate([ranks_of(run) for run in runs])
        return ranking_of(chances, hits, self.tested)

    def confusion_table(self) -> Confusion:
        shares = self.recall, self.precision, self.f1
        return Confusion(self.field, self.confusion, *shares, is_weighted=self.tested.is_weighted)

    def judged_by(self, class_of_interest: int | None, payoffs: RowPayoffs | None) -> "ClassScores":
        return replace(self, class_of_interest=class_of_interest or 0, payoffs=payoffs)

    # For programs

    def facts(self) -> dict[str, Any]:
        by_class = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {
            "accuracy": self.accuracy,
            **super().facts(),
            "classes": self.classes,
            "confusion": self.confusion.tolist(),
            **{
                name: [None if math.isnan(share) else share for share in shares.tolist()]
                for name, shares in by_class.items()
            },
        }

    def verdict_facts(self) -> dict[str, Any]:
        ranking = self.ranking()
        facts = self.facts() | {
            "auc": ranking and ranking.auc,
            "lift": ranking and ranking.lift(),
            "focus": self.classes[self.class_of_interest],
        }
        if earnings := self.earnings:
            facts |= {"payoff": earnings.payoff, "baseline_payoff": earnings.baseline}
        return facts

    # For people

    @property
    def _right_of_all(self) -> str:
        return f"{int(self.confusion.trace()):,} of {self.tested.size:,}"

    def figures(self) -> list[Score]:
        return list(filter(None, [self._payoff_score(), self._accuracy_score(), self._auc_score()]))

    def value_of(self, key: str) -> float:
        if key == "payoff":
            return self.tested.mean(self._paid(self.predicted))
        if key == "auc":
            return ranking.auc if (ranking := self.ranking()) else 0.5
        return self.accuracy

    def _payoff_score(self) -> Score | None:
        if not (earnings := self.earnings):
            return None
        return Score(
            key="payoff",
            title="Payoff a row",
            show=earnings.text_of,
            value=earnings.payoff,
            margin_text=earnings.text_of(earnings.margin),
            guessing=earnings.baseline,
        )

    def _accuracy_score(self) -> Score:
        single_answer = self.earnings.single_answer if self.earnings else self.commonest
        return Score(
            key="accuracy",
            title="Right",
            show=FINE_SHARE.text,
            value=self.accuracy,
            margin_text=f"{100 * self.margin:.1f}",
            guessing=self.tested.mean(self._hits_of(single_answer)),
            show_roughly=lambda share: f"{100 * share:.4g}%",
        )

    def _auc_score(self) -> Score | None:
        if not (ranking := self.ranking()):
            return None
        return Score(
            key="auc",
            title="AUC",
            show="{:.3f}".format,
            value=ranking.auc,
            margin_text=f"{ranking.auc_margin:.3f}",
            guessing=0.5,
            remark=f"in finding {quoted(self.classes[self.class_of_interest])}",
        )

    def charts(self, class_of_interest: int | None) -> ScoreCharts:
        label = self.class_of_interest if class_of_interest is None else class_of_interest
        name = quoted(self.classes[label])
        if not (ranking := self.ranking(label)):
            return ScoreCharts(f"The tested rows must hold both {name} and other classes.", [])
        summary = (
            f"Given one {name} row and one other, the tree picks the right one "
            f"{percent(ranking.auc, 0)} of the time (AUC {ranking.auc:.3f} ± "
            f"{ranking.auc_margin:.3f}; guessing gives 0.5). The 10% of rows that it rates "
            f"highest are {name} {ranking.lift():.1f} times as often as usual (lift)."
        )
        roc = Plot(
            [diagonal("guessing"), Series(*ranking.roc, Ink.ACCENT)],
            x=share_axis("other rows taken for it"),
            y=share_axis(f"ROC: {name} found"),
            title="ROC curve",
            tip="From the likeliest row down: the class found, against the others taken with it.",
        )
        gains = Plot(
            [diagonal("guessing"), Series(*ranking.gains, Ink.ACCENT)],
            x=share_axis("all rows, likeliest first"),
            y=share_axis(f"Gains: {name} found"),
            title="Cumulative gains",
            tip="The class found in the likeliest share of the rows.",
        )
        return ScoreCharts(summary, [roc, gains])

    def summary(self) -> str:
        weighted = " once weighted" if self.tested.is_weighted else ""
        text = f"{self._right_of_all} unseen rows right: {self._accuracy_score().text}{weighted}."
        if not (earnings := self.earnings):
            return text
        payoff, margin, baseline = earnings.texts()
        single = self._single_answer(earnings)
        return f"Pays {payoff} ± {margin} a row; always {single} pays {baseline}.\n{text}"

    def claims(self, where: str, is_one_leaf: bool, varies_its_answer: bool) -> Claims:
        """What the tree is good for comes first: its payoff, its ranking, or its answers."""
        if earnings := self.earnings:
            payoff, margin, baseline = earnings.texts()
            sentence = (
                f"Pays {payoff} a row {where} (± {margin}), "
                f"against {baseline} for always answering {self._single_answer(earnings)}."
            )
            return Claims([sentence], earnings.beats_baseline, "payoff")
        is_lopsided = self.baseline > LOPSIDED
        is_about_risk = is_lopsided or self.has_class_weights or not self.beats_guessing
        ranking = self.ranking() if is_about_risk and not is_one_leaf else None
        if not (ranking and ranking.beats_guessing):
            return Claims([self._accuracy_sentence(where)], self.beats_guessing, "accuracy")
        sentences = [self._ranking_sentence(ranking, where)]
        if varies_its_answer:  # or else it is exactly as often right as guessing
            sentences.append(self._accuracy_sentence(""))
        return Claims(sentences, is_useful=True, figure="auc")

    def _accuracy_sentence(self, where: str) -> str:
        decimals = 1 if self.margin < FINE_MARGIN else 0
        margin = max(100 * self.margin, 0.1)
        right = f"{percent(self.accuracy, decimals)} right {where}".strip()
        return (
            f"{right} (± {margin:.{decimals}f}), against {percent(self.baseline, decimals)} "
            f"for always answering {self._label(self.commonest)}."
        )

    def _ranking_sentence(self, ranking: Ranking, where: str) -> str:
        label = self._label(self.class_of_interest)
        auc = f"(AUC {ranking.auc:.2f} ± {max(ranking.auc_margin, 0.01):.2f})"
        if ranking.lift() < TELLING_LIFT:  # as for a common class, which can't be much commoner
            return f"Ranks the rows by their chance of {label} better than guessing {where} {auc}."
        often = f"{ranking.lift():.1f} times as often as usual"
        return f"The 10% it rates highest are {label} {often}, {where} {auc}."

    def _label(self, code: int) -> str:
        return quoted(clipped(self.classes[code], LONGEST_LABEL))

    def holdout_text(self, rows: str) -> str:
        unweighted = " before weighting" if self.tested.is_weighted else ""
        return f"{percent(self.accuracy, 1)} right on {rows} ({self._right_of_all}{unweighted})"

    def truth_text(self, rows: str) -> str:
        if earnings := self.earnings:
            payoff, _, baseline = earnings.texts()
            single = self._single_answer(earnings)
            return f"Pays {payoff} a row on {rows}. Always {single} pays {baseline}."
        single = quoted(self.classes[self.commonest])
        text = (
            f"{percent(self.accuracy, 1)} right on {rows}. "
            f"Always {single} gets {percent(self.baseline, 1)}."
        )
        ranking = self.ranking()
        return f"{text} AUC {ranking.auc:.2f}." if ranking else text
