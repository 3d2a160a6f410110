"""What a node's answer costs, on its own rows or on others."""

from functools import partial

import numpy as np

from engine.kernels.arrays import Floats, Longs
from engine.learning.dataset import Sample
from engine.learning.grow.assembling import summed_totals
from engine.model.prediction import tally
from engine.model.tree import Tree
from engine.progress import Progress
from engine.targets.target import Risk


def training_loss(tree: Tree, risk: Risk, nodes: Longs | slice = slice(None)) -> Floats:
    """Per node, were it a leaf."""
    totals = tree.totals[nodes]
    if risk is Risk.ERRORS:
        return tree.weight[nodes] - totals.max(axis=1)
    return tree.target.loss(totals, "gini" if risk is Risk.PROBABILITIES else None)


class Visits:
    """Rows sent down a tree. One that is shared among branches counts in each by its share."""

    def __init__(self, tree: Tree, sample: Sample, progress: Progress) -> None:
        columns, rows = sample.columns(tree.tested_columns), sample.rows
        targets = sample.targets(rows)
        weights, sizes = sample.weights(rows), sample.sizes(rows)
        self._tree, tallied = tree, partial(tally, tree, columns, rows, progress)
        if tree.target.answer_risk is Risk.OWN_LOSS:
            self._tally = summed_totals(tree, sample, progress)
        else:
            self._tally = self._squares = tallied(targets, weights)
            if sample.is_weighted:  # the squares go by each case's weight squared
                self._squares = tallied(targets, weights**2 / sizes)
        self.weight = tree.target.weight(self._tally)

    def loss(self, risk: Risk) -> Floats:
        """Per node, were it a leaf."""
        tree, counts = self._tree, self._tally
        if risk is Risk.OWN_LOSS:
            return tree.target.loss_at(counts, tree.estimates)
        if risk is Risk.SQUARED_ERROR:
            return counts[:, 1]
        if risk is Risk.PROBABILITIES:
            squares = 1 + (tree.estimates**2).sum(axis=1)
            return self.weight * squares - 2 * (counts * tree.estimates).sum(axis=1)
        return self.weight - counts[np.arange(len(counts)), tree.predicted_class]

    def squared_loss(self, risk: Risk) -> Floats:
        """Per node, the sum of each row's loss squared, from which its spread follows."""
        if risk is Risk.OWN_LOSS:  # nearly all its spread is common to every size, so none counts
            return np.zeros(len(self._tally))
        tree, counts = self._tree, self._squares
        if risk is Risk.SQUARED_ERROR:
            return counts[:, 2]
        if risk is Risk.PROBABILITIES:
            by_class = 1 + (tree.estimates**2).sum(axis=1, keepdims=True) - 2 * tree.estimates
        else:
            by_class = np.arange(counts.shape[1]) != tree.predicted_class[:, None]
        return (counts * by_class**2).sum(axis=1)
