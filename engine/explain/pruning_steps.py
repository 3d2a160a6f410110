"""Pruning's decisions in words, and the tree after each of them."""

import numpy as np

from engine.data.table import Table
from engine.learning.fit import Fit
from engine.learning.fitting import training_sample
from engine.learning.prune import pruning
from engine.learning.prune.decisions import Action, Stage
from engine.learning.prune.risk import training_loss
from engine.learning.study import Study
from engine.model.methods import BY_WORTH
from engine.model.node import Node
from engine.model.options import DEFAULT_CONFIDENCE
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT, Origin
from engine.phrases import amount, counted, figure, in_digits, quoted
from engine.progress import Progress
from engine.targets.target import Risk

RISK_NAMES = {
    Risk.ERRORS: "training errors",
    Risk.PROBABILITIES: "Brier loss",
    Risk.SQUARED_ERROR: "squared error",
    Risk.OWN_LOSS: "loss",
}


def tree_after(table: Table, fit: Fit, count: int, progress: Progress) -> Tree:
    """The tree as it stood after the first `count` decisions."""
    made, to_come = fit.decisions.where(slice(count)), fit.decisions.where(slice(count, None))
    tree = fit.grown.cut_at(made.where(made.stage < Stage.PESSIMISTIC).cut_nodes)
    if len(to_come) and to_come.stage[0] == Stage.HOLDOUT_STOP:
        # This stage decides whether to grow, so what it has not reached isn't there yet.
        return tree.cut_at(to_come.node[to_come.stage == Stage.HOLDOUT_STOP])
    if pessimistic := int(np.sum(made.stage == Stage.PESSIMISTIC)):
        confidence = fit.options.confidence or DEFAULT_CONFIDENCE
        sample = training_sample(table, fit)
        tree, _ = pruning.pessimistic(tree, sample, confidence, progress, pessimistic)
    return tree.cut_at(made.where(made.stage > Stage.PESSIMISTIC).cut_nodes)


def decision_text(fit: Fit, position: int) -> str:
    """One decision, with its figures."""
    decisions, tree = fit.decisions, fit.grown
    stage, action = Stage(decisions.stage[position]), Action(decisions.action[position])
    name = quoted(tree.features[decisions.column[position]].title)
    subtree, leaf = float(decisions.as_subtree[position]), float(decisions.as_leaf[position])
    detail = float(decisions.detail[position])
    outcome = f"Cut the split on {name}" if action is Action.CUT else f"Kept the split on {name}"
    weighted = "weighted " if tree.is_weighted else ""
    if stage is Stage.COLLAPSE:
        return f"{outcome}: {amount(leaf)} {weighted}training errors with it or without."
    if stage is Stage.PESSIMISTIC:
        errors = f"{subtree:,.2f} estimated errors as it stands, {leaf:,.2f} as a leaf"
        if action is Action.RAISED:
            raised = f"Replaced the split on {name} by its largest branch"
            return f"{raised}: {errors}, {detail:,.2f} with that branch raised."
        close = action is Action.CUT and leaf > subtree
        return f"{outcome}: {errors}." + (" Within 0.1, the leaf wins." if close else "")
    if stage is Stage.COST_COMPLEXITY and fit.base.recipe.prune == BY_WORTH:
        cause = "to hold on new rows and be worth reading"
        if fit.options.size:
            cause = "for the size that you chose"
        leaves = counted(detail, "extra leaf", "extra leaves")
        return f"{outcome}: its {leaves} would add too little {cause}."
    if stage is Stage.COST_COMPLEXITY:
        show = amount if fit.risk is Risk.ERRORS else figure
        cp = (leaf - subtree) / detail / (training_loss(tree, fit.risk, slice(1))[ROOT] or 1)
        return (
            f"{outcome}: its {counted(detail, 'extra leaf', 'extra leaves')} took the {weighted}"
            f"{RISK_NAMES[fit.risk]} from {show(leaf)} to {show(subtree)}, which is too little "
            f"for the size chosen (cp {in_digits(max(cp, 0), 3)})."
        )
    if stage is Stage.HOLDOUT_STOP:
        outcome = f"Did not split on {name}" if action is Action.CUT else f"Split on {name}"
    if detail == 0:
        return f"{outcome}: no hold-out rows come here."
    rows = counted(detail, f"{weighted}hold-out row")
    if tree.target.answer_risk is not Risk.ERRORS:
        risk = RISK_NAMES[tree.target.answer_risk]
        scores = f"the {risk} is {figure(subtree)} with it and {figure(leaf)} without"
        return f"{outcome}: on the {rows} here, {scores}."
    scores = f"{amount(detail - subtree)} right with it, {amount(detail - leaf)} without"
    return f"{outcome}: of the {rows} here, {scores}."


def pruning_reason(study: Study, node: Node) -> str | None:
    """Why a node is cut, a ghost or raised; None for any other."""
    cause = next((above for above in node.path if above.is_cut), node)
    if cause.is_cut and cause.origin is Origin.BY_HAND:
        return (
            "You pruned the tree here." if cause == node else "You pruned the tree above this node."
        )
    if not cause.is_cut and cause.origin is not Origin.RAISED:
        return None
    decisions = study.fit.decisions
    wanted = Action.CUT if cause.is_cut else Action.RAISED
    positions = np.flatnonzero((decisions.node == cause.id) & (decisions.action == wanted))
    if not len(positions):
        return "Pruning has yet to decide on this split."
    return decision_text(study.fit, int(positions[-1]))
