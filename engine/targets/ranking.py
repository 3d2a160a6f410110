"""How well chances order the rows: the ROC and gains curves, and the AUC."""

from dataclasses import dataclass

import numpy as np

from engine.kernels.arrays import Flags, Floats, Longs
from engine.targets.test_weights import TestWeights


@dataclass(frozen=True, eq=False)
class Ranking:
    """Going down the rows from the likeliest, the running weight of a class and of the others."""

    found: Floats
    passed: Floats
    auc: float
    auc_margin: float

    @property
    def roc(self) -> tuple[Floats, Floats]:
        return self.passed / self.passed[-1], self.found / self.found[-1]

    @property
    def gains(self) -> tuple[Floats, Floats]:
        """The share of the rows taken, and the share of the class among them."""
        taken = self.found + self.passed
        return taken / taken[-1], self.found / self.found[-1]

    @property
    def beats_guessing(self) -> bool:
        return self.auc - self.auc_margin > 0.5

    def lift(self, share: float = 0.1) -> float:
        """How many times as common the class is in the likeliest `share` of the rows."""
        return float(np.interp(share, *self.gains)) / share


def running_sums(keys: Floats, *amounts: Floats) -> tuple[Floats, ...]:
    """Of each amount, from 0 and then from the highest key down. Equal keys make one step."""
    _, place = np.unique(-keys, return_inverse=True)
    return tuple(_running(place, each) for each in amounts)


def _running(place: Longs, amounts: Floats) -> Floats:
    return np.append(0, np.cumsum(np.bincount(place, amounts)))


def ranking_of(chances: Floats, hits: Flags, tested: TestWeights) -> Ranking:
    """The rows include both hits and others."""
    weights = tested.weights
    _, place = np.unique(-chances, return_inverse=True)
    found, passed = _running(place, weights * hits), _running(place, weights * ~hits)
    # DeLong's: what each row adds to the AUC is the share of the other kind that it outranks.
    outranks = 1 - (passed[place] + passed[place + 1]) / 2 / passed[-1]
    outranked = (found[place] + found[place + 1]) / 2 / found[-1]
    auc = float(weights[hits] @ outranks[hits] / found[-1])
    pull = np.where(hits, (outranks - auc) / found[-1], (outranked - auc) / passed[-1])
    # A handful of rows that all happen to rank well show no spread, and yet prove little.
    fewer = min(tested.cases[hits].sum(), tested.cases[~hits].sum())
    margin = max(tested.margin(pull * weights.sum()), 1 / (1 + float(fewer)))
    return Ranking(found, passed, auc, margin)
