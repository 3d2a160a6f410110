"""How much each column contributes to a tree: what is lost when its values are shuffled."""

from typing import NamedTuple

import numpy as np

from engine.evaluate.evaluation import Evaluation
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.learning.dataset import Sample
from engine.model.prediction import predict
from engine.model.tree import Tree
from engine.phrases import counted, rate_text
from engine.progress import Progress
from engine.results.plot import Bar, Bars, Ink

MOST_ROWS = 20_000  # of all the tests together
MOST_ESTIMATES = 4_000_000  # rows × classes
FEWEST_ROWS = 8_000  # with fewer, each column is shuffled several times
MOST_SHUFFLES = 8
MOST_COLUMNS = 60  # the others would have no bar to speak of
MOST_BARS = 12


class Importance(NamedTuple):
    shares: dict[int, float]  # of the tree's columns, by position, the largest first
    is_on_unseen_rows: bool  # or else it is what their splits gain on the training rows
    sureness: dict[int, float]  # on unseen rows, each column's in standard errors

    def bars(self, tree: Tree) -> Bars:
        shares = list(self.shares.items())
        bars = [(tree.features[column].title, share) for column, share in shares[:MOST_BARS]]
        if rest := [share for _, share in shares[MOST_BARS:]]:
            bars.append((counted(len(rest), "more column"), sum(rest)))
        drawn = [Bar(label, share, rate_text(share)) for label, share in bars]
        return Bars(drawn, Ink.ACCENT, "Column importance")

    @property
    def meaning(self) -> str:
        if self.is_on_unseen_rows:
            return "How much each column helps the tree on unseen rows. Together they make 100%."
        return (
            "Each column's share of the uncertainty that the tree removes from its training rows."
        )


def importance_of(tree: Tree, evaluation: Evaluation | None, progress: Progress) -> Importance:
    """Permutation importance (Breiman, 2001), in the verdict's own test where there is one."""
    gains = np.bincount(tree.column[tree.inner_ids], tree.split_gains, len(tree.features))
    columns = sorted(tree.tested_columns, key=lambda column: -gains[column])
    if not (evaluation and evaluation.is_telling and evaluation.tests and columns):
        return Importance(_shares(columns, gains[columns].astype(float)), False, {})
    columns = columns[:MOST_COLUMNS]
    most = min(MOST_ROWS, MOST_ESTIMATES // tree.estimates.shape[1]) // len(evaluation.tests)
    shuffles = int(np.clip(FEWEST_ROWS // len(evaluation.rows), 1, MOST_SHUFFLES))
    rng, losses, rows = np.random.default_rng(0), [], []
    for fold_tree, test in evaluation.tests:
        rows.append(test.content_order[: max(most, 2)])
        losses.append(_losses_without(fold_tree, columns, test, rows[-1], shuffles, rng, progress))
    keys = test.dataset.dependence.customer_keys
    by_row, tested = np.hstack(losses), np.concatenate(rows)
    owners = np.unique(tested if keys is None else keys[tested], return_inverse=True)[1]
    errors = [np.linalg.norm(np.bincount(owners, line - line.mean())) for line in by_row]
    lost = by_row.sum(axis=1)
    sureness = {
        column: float(total / error) if error else 0.0
        for column, total, error in zip(columns, lost, errors, strict=True)
    }
    return Importance(_shares(columns, np.maximum(lost, 0)), True, sureness)


def _losses_without(
    tree: Tree,
    columns: list[int],
    test: Sample,
    rows: Longs,
    shuffles: int,
    rng: np.random.Generator,
    progress: Progress,
) -> FloatGrid:
    """[column, row]: how much worse its estimate gets when that column is another row's."""
    asked, repeated = tree.tested_columns, np.tile(rows, shuffles)
    values = [column[repeated] for column in test.columns(asked)]
    outcomes, donors = test.targets(repeated), rng.permutation(len(repeated))

    def squared_errors(values: list[Floats]) -> Floats:
        blends = predict(tree, values, np.arange(len(repeated)), progress, True).probabilities
        assert blends is not None
        errors = tree.target.squared_errors(tree.target.without_class_weights(blends), outcomes)
        return errors.reshape(shuffles, -1).mean(axis=0)

    whole, losses = squared_errors(values), np.zeros((len(columns), len(rows)))
    for line, column in zip(losses, columns, strict=True):
        if column in asked:
            mixed = [v[donors] if c == column else v for c, v in zip(asked, values, strict=True)]
            line[:] = squared_errors(mixed) - whole
    return losses * test.sampling_weights(rows)


def _shares(columns: list[int], amounts: Floats) -> dict[int, float]:
    shares, order = amounts / (amounts.sum() or 1), np.argsort(-amounts, kind="stable")
    return {columns[place]: float(shares[place]) for place in order}
