"""From a table and options to a pruned tree, with the record of how it came about."""

from dataclasses import replace

import numpy as np

from engine.data.table import Table
from engine.errors import UserError
from engine.kernels.arrays import Longs
from engine.learning import sampling
from engine.learning.balance import balance_notices
from engine.learning.dataset import Dataset, Sample, dataset_of
from engine.learning.fit import Fit
from engine.learning.giveaways import giveaway_notices
from engine.learning.growers import grower_of
from engine.learning.outcomes import Aim
from engine.learning.pipeline import grow_and_prune
from engine.learning.prune.decisions import Stage
from engine.learning.prune.sizing import FEWEST_ROWS, fold_losses, validated
from engine.learning.recipes import (
    asked_pruning,
    check_fits_target,
    needs_holdout,
    recipe_for,
)
from engine.learning.spec import Role, TreeSpec
from engine.learning.validation import Fold, drawn_holdout
from engine.messages import say
from engine.model.methods import METHOD_NAMED, Method
from engine.model.options import DEFAULT_HOLDOUT, HoldoutMarker, TreeOptions
from engine.notices import Notice
from engine.phrases import counted, quoted
from engine.progress import Progress

NO_ROWS: Longs = np.empty(0, np.int64)


def dataset_for(table: Table, spec: TreeSpec) -> Dataset:
    target = spec.roles.target or table.target
    if target is None:
        raise UserError(f"No column of {table.name} is fit to predict. Choose the target.")
    others = {table.column(name).name: role for name, role in spec.bookkeeping.items()}
    if role := others.get(table.column(target).name):
        job = "mark the hold-out rows or folds" if role is Role.HOLDOUT else f"be the {role}"
        raise UserError(f"The target, {quoted(target)}, can't also {job}.")
    roles = spec.roles
    aim = Aim(base_rate=spec.options.base_rate)
    if not roles.is_plain:
        aim = replace(aim, roles=roles, sought=spec.class_of_interest)
    dataset = dataset_of(table, target, tuple(others), *spec.amounts(table), aim)
    return dataset.dependent_as_in(table, roles.group, roles.time)


def divided(table: Table, whole: Sample, options: TreeOptions) -> Fold:
    """The rows to grow on, and the hold-out, which may be empty."""
    held = NO_ROWS
    if isinstance(options.holdout, HoldoutMarker):
        held = sampling.marked_holdout(table, whole.rows, options.holdout)
    elif options.holdout or needs_holdout(options):
        return drawn_holdout(whole, options.holdout or DEFAULT_HOLDOUT, options.seed)
    rest = np.delete(whole.rows, np.searchsorted(whole.rows, held))
    return Fold(whole.subset(rest), whole.subset(held))


def parts_of(table: Table, fit: Fit) -> Fold:
    """The rows, or the cases, that the tree was grown on; and its hold-out."""
    dataset = dataset_for(table, fit.spec)
    whole = Sample(dataset, dataset.rows, fit.tree.target)
    if dataset.counts is not None:  # its cases are dealt again, by the same seed
        return divided(table, whole, fit.options)
    return Fold(whole.subset(fit.training_rows), whole.subset(fit.holdout_rows))


def training_sample(table: Table, fit: Fit) -> Sample:
    return parts_of(table, fit).train


def fit_table(table: Table, spec: TreeSpec, progress: Progress | None = None) -> Fit:
    """`table` is the one that `Work.table_for` gives."""
    dataset, options = dataset_for(table, spec), spec.options
    check_fits_target(options, dataset.target)
    notices = _notices_on_rows(table, dataset, spec)
    training, holdout = divided(table, dataset.whole, options)
    if len(holdout.rows) and not options.holdout:
        notices.append(Notice(say("tree.held_out", share=DEFAULT_HOLDOUT, rows=holdout.size)))
    fit = fit_rows(training, holdout, options, progress or Progress(), options.threads)
    notices += giveaway_notices(fit.base) + balance_notices(dataset.whole)
    return replace(fit, notices=tuple(notices), roles=spec.roles)


def _notices_on_rows(table: Table, dataset: Dataset, spec: TreeSpec) -> list[Notice]:
    name, messages = dataset.target.name, []
    own = dataset.dependence.target.values
    blank = int(np.count_nonzero(table.included & np.isnan(own)))
    known = int(np.count_nonzero(table.included & dataset.target.is_known(dataset.outcomes)))
    weightless, lacking = known - len(dataset.rows), int(table.included.sum()) - blank - known
    if blank:
        messages.append(say("tree.rows_without_target", count=blank, name=name))
    if lacking and spec.roles.exposure:
        messages.append(say("tree.rows_without_amount", count=lacking, names=[spec.roles.exposure]))
    elif lacking:
        groups = dataset.target.choices[::-1]
        messages.append(say("tree.rows_of_other_groups", count=lacking, groups=groups))
    if weightless:
        amounts = filter(None, spec.amounts(table))
        messages.append(say("tree.rows_without_amount", count=weightless, names=amounts))
    values = own[dataset.rows]
    if values.min() == values.max():
        only = dataset.target.field.format(values[0])
        messages.append(say("tree.one_outcome", value=only, name=name))
    return [Notice(message, urgent=True) for message in messages]


def fit_rows(
    sample: Sample,
    holdout: Sample,
    options: TreeOptions,
    progress: Progress,
    threads: int | None,
    *,
    method: Method | None = None,
) -> Fit:
    """The whole recipe, on these training rows. Cross-validation repeats it in each fold.

    A `method` overrules that of the options, and has no stand-in however few the rows.
    """
    sample = sampling.with_class_weights(sample, options.class_weight)
    # Judged without class weights, the very splits that they bring about would be cut.
    holdout, reason = replace(holdout, target=sample.target), ""
    if method is None:
        asked = METHOD_NAMED[options.method]
        method, reason = grower_of(asked).stand_in(sample) or (asked, "")
    recipe = recipe_for(method, options, sample)
    fit = replace(
        grow_and_prune(sample, holdout, recipe, options, progress, threads), reason=reason
    )
    if not recipe.is_pruned_to_a_size:
        return _explained(fit)
    if (step := _step_without_validating(fit)) is None:
        if sample.size < FEWEST_ROWS:
            few = counted(sample.size, "row")
            raise UserError(
                f"Cross-validation can't choose a size from {few}. Give a cp or a size."
            )
        folds = fold_losses(sample, holdout, recipe, fit.risk, options, progress, threads)
        curve = validated(fit.sequence, folds)
        fit, step = replace(fit, curve=curve), curve.smallest_within_one_error()
    return _explained(_at_step(fit, step))


def _step_without_validating(fit: Fit) -> int | None:
    if fit.options.size:
        return fit.sequence.step_within(fit.options.size)
    if fit.options.cp is not None:
        return fit.sequence.step_at(fit.options.cp)
    return grower_of(fit.base.method).usual_step(fit.sequence)


def _at_step(fit: Fit, step: int) -> Fit:
    tree, cuts = fit.sequence.pruned(step)
    if not (fit.base_is_pruned or tree.recipe.is_pruned_to_a_size):
        tree = replace(tree, recipe=replace(tree.recipe, prune="cost-complexity"))
    last_stage = Stage.PESSIMISTIC if fit.base_is_pruned else Stage.HOLDOUT_STOP
    earlier = fit.decisions.where(fit.decisions.stage <= last_stage)
    return replace(fit, tree=tree, decisions=earlier + cuts)


def _explained(fit: Fit) -> Fit:
    grower = grower_of(METHOD_NAMED[fit.options.method])
    return replace(fit, reason=grower.size_reason(fit.tree, fit.options) or fit.reason)


def resized(fit: Fit, leaves: int) -> Fit:
    """What fitting again with this `size` would give, without growing anything."""
    options = fit.options
    holdout = options.holdout or (DEFAULT_HOLDOUT if len(fit.holdout_rows) else None)
    prune = None if asked_pruning(options) is None else "cost-complexity"
    options = replace(options.without_pruning(), prune=prune, size=leaves, holdout=holdout)
    return _explained(_at_step(replace(fit, options=options), fit.sequence.step_within(leaves)))
