"""Testing a tree, or trees made like it, on rows that had no part in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.data.table import Table
from engine.errors import UserError
from engine.evaluate.fold_trees import FoldAnswers, answers_of, fold_tree_answers
from engine.evaluate.schemes import TestScheme, holdout_scheme, scheme_of
from engine.kernels import compiler
from engine.kernels.arrays import Floats, Longs
from engine.learning.clustering import clustering_of
from engine.learning.dataset import Sample
from engine.learning.dependence.calendars import periods_of
from engine.learning.dependence.row_dependence import times_in
from engine.learning.fit import Fit
from engine.learning.fitting import dataset_for, parts_of
from engine.learning.growers import grower_of
from engine.learning.prune.sizing import MOST_TOTALS_AT_ONCE
from engine.learning.row_figures import columns_of, row_payoffs
from engine.learning.spec import FoldChoice
from engine.learning.study import Study
from engine.learning.validation import STRETCHES, VERDICT, Fold, Validation
from engine.model.tree import Tree
from engine.phrases import counted, quoted
from engine.progress import Progress
from engine.targets.scores import Scores, TestedRows
from engine.targets.test_weights import TestWeights
from engine.threads import Result, in_parallel
from engine.workers import shared_out, start_workers

USUAL_FOLDS = 10
# Larger tables need fewer repeats to be as sure.
FIVE_FOLDS_ABOVE, ONE_FOLD_ABOVE = 20_000, 200_000
MOST_FOLDS = 1_000
FEWEST_CASES = 20  # independent ones; a test of fewer tells nothing
PERIODS = 8  # of the tested time; how they differ gives the margin
# The folds' trees share their rows, and none is the tree on show. See docs/methods.md.
WIDENING, NUMBER_WIDENING = 1.35, 1.1
# Cells of the table. A worker takes half a second to start, and gets a copy.
WORTH_A_WORKER, MOST_CELLS_SHARED = 50_000, 10_000_000
TESTING = "Testing on unseen rows"

Answerer = Callable[[Study, Fold, Progress, int | None], FoldAnswers]


@dataclass(frozen=True, eq=False)
class Evaluation:
    rows: Longs  # in the table, one for each of the answers in `scores`; a counted one may recur
    scores: Scores
    scheme: TestScheme
    independent_cases: float  # the tested rows are as sure as so many unrelated ones
    tests: tuple[tuple[Tree, Sample], ...] = ()  # each tree that was kept, with its unseen rows

    @property
    def is_telling(self) -> bool:
        return self.independent_cases >= FEWEST_CASES


def evaluate_study(study: Study, progress: Progress, rival: Answerer | None = None) -> Evaluation:
    """With a `rival`, it is that one's answers that are tested, on the same rows."""
    if not has_test_rows(study):
        return evaluate_on_folds(study, validation_for(study), progress, rival or fold_tree_answers)
    fold = parts_of(study.table, study.fit)
    scheme = holdout_scheme(fold)
    answers = (
        rival(study, fold, progress, None) if rival else answers_of(study.tree, fold.test, progress)
    )
    return _evaluation(study, [fold], [answers], scheme)


def has_test_rows(study: Study) -> bool:
    """Whether it is tested on a hold-out that played no part in it."""
    is_unseen = len(study.fit.holdout_rows) > 0 and not study.fit.holdout_played_a_part
    return is_unseen and not study.edits_saw_holdout and study.spec.validation == FoldChoice()


def holdout_scores(table: Table, fit: Fit, tree: Tree) -> Scores:
    """No test if `fit.holdout_played_a_part`."""
    fold = parts_of(table, fit)
    return scores_of(tree, table, [fold], [answers_of(tree, fold.test, Progress())], TestScheme(""))


def validation_for(study: Study, sample: Sample | None = None) -> Validation:
    """The folds of its verdict; or such folds of only some rows."""
    spec, count = study.spec, study.spec.validation.count
    dataset = dataset_for(study.table, spec)
    whole, calendar = sample or dataset.whole, dataset.dependence.calendar
    if name := spec.validation.column:
        return Validation(whole, 0, 0, VERDICT, marks=_marks(study.table, whole.rows, name))
    if whole.size < 2:
        raise UserError("One row is too few to test a tree on rows that it has not seen.")
    most = min(round(whole.size), MOST_FOLDS)
    if count is not None and not 2 <= count <= most:
        rows = counted(whole.size, "row")
        raise UserError(f"With {rows}, the number of folds must be from 2 to {most:,}.")
    usual = STRETCHES if calendar else USUAL_FOLDS if len(whole.rows) <= FIVE_FOLDS_ABOVE else 5
    only_one = count is None and len(whole.rows) > ONE_FOLD_ABOVE
    seed = spec.options.seed
    return Validation(whole, count or usual, seed, VERDICT, calendar, only_one, ignores_order=True)


def evaluate_on_folds(
    study: Study, validation: Validation, progress: Progress, answer: Answerer = fold_tree_answers
) -> Evaluation:
    """In each fold, a tree made like the study's answers the rows that it has not seen."""
    folds, answers = in_each_fold(study, validation, progress, answer)
    is_flattered = study.is_edited and not study.tree.root.is_leaf
    scheme = replace(scheme_of(validation, folds), is_flattered=is_flattered)
    widening = WIDENING if study.tree.classes else NUMBER_WIDENING
    return _evaluation(study, folds, answers, scheme, widening)


def in_each_fold(
    study: Study,
    validation: Validation,
    progress: Progress,
    work: Callable[[Study, Fold, Progress, int | None], Result],
) -> tuple[list[Fold], list[Result]]:
    whole, folds = validation.sample, list(validation.folds())
    if not folds:
        raise UserError("No rows can be kept apart from all those that the tree needs to grow on.")
    threads = study.spec.options.threads
    if not grower_of(study.tree.method).uses_kernels:
        cells = study.table.row_count * len(study.table.columns)
        if WORTH_A_WORKER <= cells <= MOST_CELLS_SHARED and len(folds) > 1:
            start_workers(threads)
        sharing = threads if cells <= MOST_CELLS_SHARED else 1
        on_fold = partial(_on_fold, work, study)
        return folds, shared_out(on_fold, folds, progress, TESTING, sharing)
    compiler.prepare(whole.cells * len(folds) * 2, progress)
    quiet, finished = progress.silent(), []
    # Folds in parallel would each hold a copy of a large table, or a large tree.
    totals = len(whole.rows) * len(study.tree.classes)
    in_turn = len(whole.rows) > FIVE_FOLDS_ABOVE or totals > MOST_TOTALS_AT_ONCE

    def test(fold: Fold) -> Result:
        result = work(study, fold, quiet, threads if in_turn else 1)
        finished.append(fold)
        progress.report(TESTING, len(finished) / len(folds))
        return result

    progress.report(TESTING, 0)
    return folds, in_parallel(test, folds, 1 if in_turn else threads)


def _on_fold(
    work: Callable[[Study, Fold, Progress, int | None], Result],
    study: Study,
    fold: Fold,
    progress: Progress,
) -> Result:
    return work(study, fold, progress, study.spec.options.threads)


def _evaluation(
    study: Study,
    folds: list[Fold],
    parts: list[FoldAnswers],
    scheme: TestScheme,
    widening: float = 1,
) -> Evaluation:
    rows = np.concatenate([fold.test.rows for fold in folds])
    scores = scores_of(study.tree, study.table, folds, parts, scheme, widening)
    repeats = clustering_of(folds[0].test.dataset.whole).repeats if scheme.customers else 1
    tests = ((part.tree, fold.test) for part, fold in zip(parts, folds, strict=True) if part.tree)
    return Evaluation(rows, scores, scheme, scores.tested.size / repeats, tuple(tests))


def _marks(table: Table, rows: Longs, name: str) -> Floats:
    column = table.column(name)
    values = table.with_use([column.name], True).column(column.name).values[rows]
    if blank := int(np.isnan(values).sum()):
        raise UserError(f"The fold column {quoted(name)} is blank in {counted(blank, 'row')}.")
    if not 2 <= (found := len(np.unique(values))) <= MOST_FOLDS:
        has = counted(found, "value")
        raise UserError(f"The fold column {quoted(name)} has {has}; it needs 2 to {MOST_FOLDS:,}.")
    return values


def scores_of(
    tree: Tree,
    table: Table,
    folds: list[Fold],
    parts: list[FoldAnswers],
    scheme: TestScheme,
    widening: float = 1,
) -> Scores:
    tests, dataset = [fold.test for fold in folds], folds[0].test.dataset
    rows = np.concatenate([test.rows for test in tests])
    clusters = [] if (keys := dataset.dependence.customer_keys) is None else [keys[rows]]
    if scheme.calendar:
        clusters.append(periods_of(times_in(scheme.calendar, rows), PERIODS))
    weights = TestWeights(
        np.concatenate([test.sizes(test.rows) for test in tests]),
        np.concatenate([test.sampling_weights(test.rows) for test in tests]),
        tuple(clusters),
        widening,
    )
    estimates = [part.probabilities for part in parts if part.probabilities is not None]
    trains = [fold.train for fold in folds]
    tested = TestedRows(
        actual=dataset.outcomes[rows],
        answers=np.concatenate([part.answers for part in parts]),
        estimates=np.concatenate(estimates) if len(estimates) == len(parts) else None,
        weights=weights,
        training_totals=np.array([t.totals(t.sampling_weights(t.rows)) for t in trains]),
        fold_sizes=tuple(len(test.rows) for test in tests),
        is_by_time=scheme.calendar is not None,
    )
    return tree.target.scores(tested, row_payoffs(tree, columns_of(table), rows))
