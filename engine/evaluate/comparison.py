"""Trees side by side, tested on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.table import Table
from engine.errors import UserError
from engine.evaluate.comparison_grid import Compared, comparison_grid
from engine.evaluate.evaluation import (
    Evaluation,
    evaluate_on_folds,
    evaluate_study,
    has_test_rows,
    validation_for,
)
from engine.learning.fitting import dataset_for
from engine.learning.spec import TreeSpec
from engine.learning.study import Study, study_table
from engine.model.options import METHODS, TreeOptions
from engine.progress import Progress
from engine.results.grid import Grid
from engine.targets.scores import Score


@dataclass(frozen=True, eq=False)
class Contender:
    options: TreeOptions
    evaluation: Evaluation | None = None
    leaves: int | None = None
    depth: int | None = None
    figures: Sequence[Score] = ()  # of the evaluation
    problem: str = ""  # why there is no evaluation


def as_preset(options: TreeOptions, method: str) -> TreeOptions:
    """The method with its own criterion and pruning. Limits, weights and hold-out stay."""
    return replace(
        options.without_pruning().with_method(method), criterion=None, stop_on_holdout=False
    )


def compare_methods(table: Table, spec: TreeSpec, progress: Progress) -> list[Contender]:
    contenders, first = [], None
    for position, method in enumerate(METHODS):
        progress.report(f"Comparing methods: {METHODS[method]}", position / len(METHODS))
        preset = as_preset(spec.options, method)
        try:
            study = study_table(table, replace(spec.as_grown(), options=preset), progress.silent())
            first = first or study
            if _share_a_holdout(study, first):
                evaluation = evaluate_study(study, progress.silent())
            else:
                evaluation = _on_folds_of(study, first, progress.silent())
            tree, figures = study.tree, evaluation.scores.figures()
            contenders.append(Contender(preset, evaluation, tree.leaf_count, tree.depth, figures))
        except UserError as error:
            contenders.append(Contender(preset, problem=str(error)))
    return contenders


def methods_grid(contenders: Sequence[Contender], forest: Compared) -> Grid:
    """A row for each method, one for guessing, and the forest's. Blank until they are tested."""
    rows = [Compared(title) for title in METHODS.values()]
    for row, each in enumerate(contenders):
        rows[row] = Compared(rows[row].title, each.figures, each.leaves, each.depth)
    figures = next((each.figures for each in contenders if each.figures), ())
    guessing = Compared("Best single answer", [score.of_guessing() for score in figures])
    return comparison_grid([*rows, guessing, forest])


def evaluate_together(studies: Sequence[Study], progress: Progress) -> list[Evaluation]:
    """On one hold-out if all have kept the same one unseen, else on the first one's folds.

    A study of other rows or another target is tested by itself: see `are_comparable`.
    """
    first, evaluations = studies[0], []
    alike = [study for study in studies if are_comparable(study, first)]
    have_one_holdout = all(_share_a_holdout(study, first) for study in alike)
    for position, study in enumerate(studies):
        progress.report("Comparing trees", position / len(studies))
        if have_one_holdout or study not in alike:
            evaluations.append(evaluate_study(study, progress.silent()))
        else:
            evaluations.append(_on_folds_of(study, first, progress.silent()))
    return evaluations


def are_comparable(study: Study, other: Study) -> bool:
    """Whether they predict the same thing of the same rows."""
    own, theirs = (dataset_for(s.table, s.spec) for s in (study, other))
    amounts = {(s.spec.amounts(s.table), s.spec.options.base_rate) for s in (study, other)}
    is_same_target = own.target == theirs.target
    return is_same_target and len(amounts) == 1 and np.array_equal(own.rows, theirs.rows)


def _share_a_holdout(study: Study, other: Study) -> bool:
    is_same = np.array_equal(study.fit.holdout_rows, other.fit.holdout_rows)
    return is_same and has_test_rows(study) and has_test_rows(other)


def _on_folds_of(study: Study, other: Study, progress: Progress) -> Evaluation:
    theirs, dataset = validation_for(other), dataset_for(study.table, study.spec)
    dataset = dataset.with_dependence(theirs.sample.dataset.dependence)
    sample = replace(theirs.sample, dataset=dataset)
    return evaluate_on_folds(study, replace(theirs, sample=sample), progress)
