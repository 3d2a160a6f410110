"""How much less a table proves because its customers have several rows each."""

from typing import NamedTuple

import numpy as np

from engine.kernels.arrays import FloatGrid
from engine.learning.dataset import Sample
from engine.learning.dependence.stamps import plain_values
from engine.statistics import likeness, ranks_of

MOST_CLASSES = 8  # the commonest, by which outcomes are compared
DECIMALS = 4  # so that the order of a sum can't show


class Clustering(NamedTuple):
    rows_each: float = 1.0  # of the customer that an average row belongs to
    repeats: float = 1.0  # so many rows prove as much about the outcome as one of each customer
    sameness: tuple[float, ...] = ()  # per column, the share of its variance between customers


def clustering_of(sample: Sample) -> Clustering:
    if (keys := sample.dataset.dependence.customer_keys) is None:
        return Clustering()
    rows, owners = sample.rows, keys[sample.rows]
    sizes = np.bincount(owners, sample.sizes(rows))
    rows_each, outcomes = float(sizes @ sizes / sizes.sum()), sample.split_values(rows)

    def between_customers(lines: FloatGrid) -> float:
        return round(likeness(lines - lines.mean(axis=1, keepdims=True), owners), DECIMALS)

    if sample.target.classes:
        commonest = np.argsort(-np.bincount(outcomes.astype(np.int64)))[:MOST_CLASSES]
        lines = (outcomes == commonest[:, None]).astype(float)
    else:
        lines = ranks_of(outcomes)[None, :]
    columns = (np.fmin(plain_values(column, rows), np.inf) for column in sample.dataset.features)
    return Clustering(
        rows_each,
        round(1 + (rows_each - 1) * between_customers(lines), DECIMALS),
        tuple(between_customers(ranks_of(values)[None, :]) for values in columns),
    )
