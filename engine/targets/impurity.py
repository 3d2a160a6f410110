"""How mixed some rows are: the one place where numpy works that out."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.kernels.arrays import FloatGrid, Floats
from engine.statistics import shares_of

BY_ENTROPY = "gain", "gain-ratio"
BY_DEVIANCE = "poisson"  # the other criteria go by squares
OF_NUMBERS = "squared-error", "effect", BY_DEVIANCE


def purity(sums: NDArray[np.floating], weight: FloatGrid | float, criterion: str) -> FloatGrid:
    """Minus the loss of some rows, but for a term that no split of them changes.

    So a split's gain is the purity of its branches less that of their node. Along its first axis,
    `sums` has the weight of each class, or one entry: a number's weighted sum. Each entry adds its
    own term. `weight` is that of all the rows, and above 0. Entropy is in bits.
    """
    if criterion == BY_DEVIANCE:
        return 2 * math.log(2) * purity(sums, weight, BY_ENTROPY[0])
    if criterion in BY_ENTROPY:
        return (sums * np.log2(np.where(sums > 0, sums / weight, 1))).sum(axis=0)
    return np.asarray(np.einsum("i...,i...->...", sums, sums) / weight)


def running_purity(targets: Floats, weights: Floats, criterion: str) -> Floats:
    """The `purity` of the first row, of the first two, and so on."""
    total = np.cumsum(weights)
    if criterion in OF_NUMBERS:
        return purity(np.cumsum(weights * targets)[None], total, criterion)
    # A row changes only its own class's term, so the cost doesn't grow with the classes.
    order = np.argsort(targets.astype(np.int16), kind="stable")
    running = np.cumsum(weights[order])
    first_of_class = np.searchsorted(targets[order], targets[order])
    own_class = np.empty(len(weights))
    own_class[order] = running - (running - weights[order])[first_of_class]

    def term(sums: Floats) -> Floats:
        return purity(sums[None], 1.0, criterion)

    terms = np.cumsum(term(own_class) - term(own_class - weights))
    return terms - term(total) if criterion in BY_ENTROPY else terms / total


def entropy(weights: FloatGrid | Floats) -> Floats:
    """In bits, of the class weights along the last axis."""
    return 0.0 - purity(shares_of(weights).T, 1.0, "gain").T


def gini(weights: FloatGrid | Floats) -> Floats:
    """Of the class weights along the last axis; 0 where there are none."""
    shares = shares_of(weights)
    return shares.sum(axis=-1) - purity(shares.T, 1.0, "gini").T
