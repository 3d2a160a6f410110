"""What a tree answers for each row of its own table, and where it is wrong."""

from dataclasses import dataclass

import numpy as np

from engine.kernels.arrays import Flags, Floats, Longs
from engine.learning.study import Study
from engine.model.prediction import predict_table
from engine.model.tree import Tree
from engine.phrases import rate_text
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class RowAnswers:
    study: Study
    answers: Floats  # a class code, or the number
    confidence: Floats
    truth: Floats  # coded like `answers`
    is_wrong: Flags  # never an excluded row, one without a target, or see `has_mistakes`
    is_held_out: Flags

    def wrong_among(self, rows: Longs) -> int:
        return int(np.count_nonzero(self.is_wrong[rows]))

    def label(self, row: int) -> str:
        return self.study.tree.target.answer_text(self.answers[row])

    def detail(self, row: int) -> str:
        """The probability of a class, or how far a number lies above the true one."""
        target = self.study.tree.target
        if target.choices:
            return (rate_text if target.classes else target.level_text)(self.confidence[row])
        if target.totals_are_sums:
            return ""
        miss = self.answers[row] - self.truth[row]
        if np.isnan(miss):
            return ""
        sign = "+" if miss > 0 else "−" if miss < 0 else ""
        return sign + self.study.tree.target.level_text(abs(miss))

    def sentence(self, row: int) -> str:
        tree, detail = self.study.tree, self.detail(row)
        text = f"The tree predicts {self.label(row)}"
        if tree.target.totals_are_sums:
            level = self.confidence[row] if tree.target.choices else self.answers[row]
            text = f"{tree.target.level_title}, in rows like this: {tree.target.level_text(level)}."
            return f"{text} Its answer is {self.label(row)}." if tree.target.choices else text
        if np.isnan(self.truth[row]):
            return f"{text}{f' ({detail})' if detail else ''}. The row has no {tree.target.title}."
        truth = tree.target.field.format(self.truth[row])
        if not tree.target.choices:
            return f"{text}; the row has {truth} (off by {detail})."
        if not has_mistakes(tree):
            return f"Answering {self.label(row)} ({detail}) pays best here. The row has {truth}."
        if self.answers[row] == self.truth[row]:
            return f"{text} ({detail}), which is right."
        return f"{text} ({detail}), which is wrong: the row has {truth}."

    def sort_keys(self) -> Floats:
        """By number; or by class, the surest rows of each first."""
        tree = self.study.tree
        if not tree.target.choices:
            return self.answers
        if not tree.classes:
            return -self.confidence
        places = np.argsort(tree.target.class_order)
        return 2 * places[self.answers.astype(np.intp)] - self.confidence


def has_mistakes(tree: Tree) -> bool:
    """With money, an answer is a decision: a call that brings no sale was still worth making."""
    return bool(tree.classes) and not tree.policy.payoffs


def answers_for_rows(study: Study, progress: Progress) -> RowAnswers:
    table, tree = study.table, study.tree
    found, truth = predict_table(tree, table, progress), table.values_as(tree.target.field)
    is_wrong, is_held_out = np.zeros((2, table.row_count), bool)
    if has_mistakes(tree):
        is_wrong = (found.answers != truth) & ~np.isnan(truth) & table.included
    is_held_out[study.fit.holdout_rows] = True
    return RowAnswers(study, found.answers, found.confidence, truth, is_wrong, is_held_out)
