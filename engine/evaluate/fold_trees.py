"""The trees that stand in for the one on show, each grown without a fold's test rows."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.kernels.arrays import FloatGrid, Floats
from engine.learning.dataset import Sample
from engine.learning.fit import Fit
from engine.learning.fitting import NO_ROWS, fit_rows
from engine.learning.grow.assembling import with_real_counts
from engine.learning.grow.grafting import grafted
from engine.learning.grow.kernel_inputs import NodeRows
from engine.learning.growers import grower_of
from engine.learning.row_figures import figures_from, rows_of
from engine.learning.sampling import with_class_weights
from engine.learning.study import Study
from engine.learning.validation import Fold, drawn_holdout
from engine.model.prediction import Predictions, predict, rows_at, tally
from engine.model.row_figures import Formulas
from engine.model.tree import Tree
from engine.model.tree_shape import Origin
from engine.progress import Progress

MOST_PROBABILITIES = 50_000_000  # rows × classes kept for the ROC and gains curves
MOST_TOTALS_KEPT = 500_000  # of a fold's tree, which is kept to measure the columns' importance


@dataclass(frozen=True, eq=False)
class FoldAnswers:
    answers: Floats
    probabilities: FloatGrid | None  # the estimates, without class weights
    tree: Tree | None = None  # that gave them, unless it is huge


def answers_of(tree: Tree, test: Sample, progress: Progress) -> FoldAnswers:
    wanted = 0 < len(tree.target.choices) * len(test.dataset.rows) <= MOST_PROBABILITIES
    found = _predicted(tree, test, progress, wanted)
    blends = found.probabilities
    return FoldAnswers(
        found.answers,
        None if blends is None else tree.target.without_class_weights(blends),
        tree if tree.totals.size <= MOST_TOTALS_KEPT else None,
    )


def fold_tree_answers(
    study: Study, fold: Fold, progress: Progress, threads: int | None
) -> FoldAnswers:
    is_one_leaf = study.tree.root.is_leaf and not study.spec.validation.column
    grow = _with_fixed_top if study.is_edited or is_one_leaf else _regrown
    tree = with_money_of(study, grow(study, fold.train, progress, threads), fold.train)
    return _with_answers_by_hand(answers_of(tree, fold.test, progress), study.tree, fold.test)


def with_money_of(study: Study, tree: Tree, train: Sample) -> Tree:
    """With the amounts of the rows that it was grown on."""
    policy = study.tree.policy.money_alone
    if policy.varying:
        formulas = Formulas(study.tree.policy.figures.formulas.amounts)
        figures = figures_from(tree, formulas, rows_of(train, study.table, tree), Progress())
        policy = replace(policy, figures=figures)
    return tree.with_policy(policy)


def _with_answers_by_hand(found: FoldAnswers, shown: Tree, test: Sample) -> FoldAnswers:
    """One that only repeats the tree's own has changed nothing, and so is not put to the test."""
    own = shown.with_policy(replace(shown.policy, answers={})).node_answers
    if not (changed := [leaf for leaf, code in shown.policy.answers.items() if code != own[leaf]]):
        return found
    by_hand = _predicted(shown, test, Progress(), False)
    is_changed = np.isin(by_hand.leaves, changed)
    return replace(found, answers=np.where(is_changed, by_hand.answers, found.answers))


def _regrown(study: Study, train: Sample, progress: Progress, threads: int | None) -> Tree:
    """By the same method, and at the same size where the rows or the slider chose one."""
    fit, shown = study.fit, study.fit.tree
    if study.spec.validation.column:  # given folds are for comparing whole recipes with others'
        return fit_rows(*_parts_like(fit, train), fit.options, progress, threads).tree
    if shown.recipe.is_pruned_to_a_size and fit.options.cp is None:
        return tree_near(sizes_like(fit, train, progress, threads), shown.leaf_count)
    # A fold has fewer rows, which must not change the choices that go by their number.
    options = replace(fit.options, prune=shown.recipe.prune, size=None)
    return fit_rows(*_parts_like(fit, train), options, progress, threads, method=shown.method).tree


def sizes_like(fit: Fit, train: Sample, progress: Progress, threads: int | None) -> Fit:
    """Grown on other rows as `fit` was, with all the sizes up to about that of its tree."""
    method, size = fit.tree.method, fit.tree.leaf_count
    max_leaves = fit.options.max_leaves or grower_of(method).leaves_to_grow(size)
    options = replace(fit.options, size=size, max_leaves=max_leaves)
    return fit_rows(*_parts_like(fit, train), options, progress, threads, method=method)


def tree_near(fit: Fit, leaves: int) -> Tree:
    """Of the sizes that ask anything, unless one leaf is wanted."""
    distances = np.abs(np.log(fit.sequence.leaves / leaves))
    first = 1 if leaves > 1 and len(distances) > 1 else 0
    return fit.sequence.pruned(first + int(distances[first:].argmin()))[0]


def _parts_like(fit: Fit, train: Sample) -> Fold:
    """With a hold-out of its own, if the tree needs one."""
    if not fit.holdout_played_a_part:
        return Fold(train, train.subset(NO_ROWS))
    share = len(fit.holdout_rows) / (len(fit.holdout_rows) + len(fit.training_rows))
    asked = fit.options.holdout
    return drawn_holdout(train, asked if isinstance(asked, float) else share, fit.options.seed)


def _with_fixed_top(study: Study, train: Sample, progress: Progress, threads: int | None) -> Tree:
    """The user's splits stay, with those that lead to them. The rest grows again, no larger."""
    tree, train = study.tree, with_class_weights(train, study.fit.options.class_weight)
    is_fixed = np.zeros(tree.id_count, bool)
    for node_id in tree.ids[tree.origin[tree.ids] == Origin.BY_HAND]:
        is_fixed[[node.id for node in tree.node(node_id).path]] = True
    cut = tree.cut_at(tree.ids[~is_fixed[tree.ids]])
    top, below = _recounted(cut.without_ghosts(), train, progress), {}
    for node, leaves in zip(
        map(top.node, top.leaf_ids), tree.leaves_below[cut.leaf_ids], strict=True
    ):
        node_rows = NodeRows(*rows_at(node, study.table, train.rows), len(node.path) - 1)
        if leaves > 1 and len(node_rows.rows):
            recipe, grower = replace(tree.recipe, max_leaves=round(leaves)), grower_of(tree.method)
            below[node.id] = grower.grow_below(train, recipe, node_rows, progress, threads)
    return grafted(top, below)


def _recounted(tree: Tree, sample: Sample, progress: Progress) -> Tree:
    """The same splits, with the totals of other rows."""
    rows, none = sample.rows, np.zeros((tree.id_count, 0))
    tallied = partial(tally, tree, sample.columns(tree.tested_columns), rows, progress)
    totals = sample.target.totals_by_node(
        tallied, sample.targets(rows), sample.weights(rows), tree.estimates
    )
    tree = replace(tree, target=sample.target, totals=totals, real_counts=none, weight_squares=none)
    return with_real_counts(tree, sample, progress)


def _predicted(tree: Tree, test: Sample, progress: Progress, with_blends: bool) -> Predictions:
    return predict(tree, test.columns(tree.tested_columns), test.rows, progress, with_blends)
