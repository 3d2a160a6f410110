"""What each answer is worth at a node, and the answers that this settles."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.model.row_figures import RowFigures
from engine.model.tree_shape import ROOT
from engine.statistics import ratio

if TYPE_CHECKING:
    from engine.model.tree import Tree

TIED = 1e-9  # of the largest payoff, or of the rows


def payoff_by_answer(
    tree: Tree, totals: FloatGrid, ids: Longs, figures: RowFigures | None = None
) -> FloatGrid:
    """For rows with these totals at those nodes. Other rows may have amounts of their own."""
    policy, parts = tree.policy, tree.target.paid_parts(totals)
    amounts = {**policy.figures.amounts, **(figures.amounts if figures else {})}
    payoffs = parts @ np.array(policy.payoffs)
    for price in policy.varying:
        means = amounts[price.formula][ids, price.part]
        payoffs[:, price.answer] += parts[:, price.part] * price.factor * means
    return payoffs


def lead_of_acting(payoffs: FloatGrid, acting: int) -> Floats:
    """What it pays over the best other answer."""
    return payoffs[:, acting] - np.delete(payoffs, acting, axis=1).max(axis=1, initial=-np.inf)


def settled_answers(tree: Tree) -> Longs:
    """Per node, where amounts differ among the rows or there is a budget."""
    target, totals = tree.target, tree.leading_totals
    weight = target.weight(totals)
    payoffs = payoff_by_answer(tree, totals, np.arange(tree.id_count))
    per_row = np.nan_to_num(ratio(payoffs, weight[:, None]))
    if tree.classes:  # among answers that pay the same, the likelier wins
        per_row += TIED * (np.abs(per_row).max() or 1) * tree.estimates
    for level in tree.levels_with_ghosts[1:]:
        heirs = level[weight[level] <= 0]
        per_row[heirs] = per_row[tree.parent[heirs]]
    if tree.policy.budget is not None and (acting := target.acting_choice) is not None:
        leads, shares = lead_of_acting(per_row, acting), weight / weight[ROOT]
        per_row[_beyond_budget(tree, leads, shares, tree.policy.budget), acting] = -np.inf
    return per_row.argmax(axis=1)


def _beyond_budget(tree: Tree, leads: Floats, shares: Floats, room: float) -> list[int]:
    """Whole segments are taken, the best first. One that doesn't fit makes way for smaller ones."""
    by_hand, acting, beyond = tree.policy.answers, tree.target.acting_choice, []
    room -= sum(shares[leaf] for leaf, answer in by_hand.items() if answer == acting)
    for leaf in tree.leaf_ids[np.argsort(-leads[tree.leaf_ids], kind="stable")].tolist():
        if leaf in by_hand or leads[leaf] <= 0:
            continue
        if 0 < shares[leaf] <= room + TIED:
            room -= shares[leaf]
        else:
            beyond.append(leaf)
    return beyond
