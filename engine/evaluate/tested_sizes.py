"""The verdict that each size of a tree would get, for the chart beside the slider."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.evaluate.evaluation import (
    FEWEST_CASES,
    has_test_rows,
    in_each_fold,
    scores_of,
    validation_for,
)
from engine.evaluate.fold_trees import answers_of, sizes_like, tree_near, with_money_of
from engine.evaluate.schemes import TestScheme, scheme_of
from engine.kernels.arrays import Floats, Longs
from engine.learning.fit import Fit
from engine.learning.fitting import resized, training_sample
from engine.learning.study import Study
from engine.learning.validation import Fold
from engine.model.tree import Tree
from engine.progress import Progress
from engine.results.plot import Axis, Ink, Plot, Series
from engine.targets.scores import Score

EVERY_SIZE_UP_TO, FURTHER_SIZES = 12, 14
MOST_TRAINING_ROWS = 100_000  # behind the training line, which only shows a tendency
HEADROOM = 0.1  # of the figures' range, at each end


@dataclass(frozen=True, eq=False)
class TestedSizes:
    figure: Score  # the kind that the values are of
    leaves: Longs
    training: Floats
    unseen: Floats | None  # None with too few rows to tell
    is_the_verdicts_test: bool  # or else the hold-out is, which must not choose a size


def tested_sizes(study: Study, figure: Score, progress: Progress) -> TestedSizes:
    """Of the tree as grown. The folds, their trees and the scores are made as the verdict's are."""
    fit = study.fit
    leaves, sample = _some_of(fit.sequence.leaves), training_sample(study.table, fit)

    def value(folds: list[Fold], trees: list[Tree], scheme: TestScheme) -> float:
        parts = [
            answers_of(with_money_of(study, tree, fold.train), fold.test, progress.silent())
            for tree, fold in zip(trees, folds, strict=True)
        ]
        return scores_of(study.tree, study.table, folds, parts, scheme).value_of(figure.key)

    some = sample.subset(sample.rows[:: 1 + len(sample.rows) // MOST_TRAINING_ROWS])
    training = [value([Fold(some, some)], [tree_near(fit, n)], TestScheme("")) for n in leaves]
    found = TestedSizes(figure, leaves, np.array(training), None, not has_test_rows(study))
    if sample.size < FEWEST_CASES:
        return found
    grow = partial(_sizes_in_fold, resized(fit, int(leaves[-1])))
    validation = validation_for(study, None if found.is_the_verdicts_test else sample)
    folds, fits = in_each_fold(study, validation, progress, grow)
    scheme = scheme_of(validation, folds)
    unseen = [value(folds, [tree_near(each, n) for each in fits], scheme) for n in leaves]
    return replace(found, unseen=np.array(unseen))


def _sizes_in_fold(
    largest: Fit, _: Study, fold: Fold, progress: Progress, threads: int | None
) -> Fit:
    return sizes_like(largest, fold.train, progress, threads)


def _some_of(leaves: Longs) -> Longs:
    """Every small size, and large ones at growing intervals."""
    wanted = np.geomspace(min(EVERY_SIZE_UP_TO, leaves[-1]), leaves[-1], FURTHER_SIZES).round()
    return np.union1d(leaves[leaves <= EVERY_SIZE_UP_TO], leaves[np.searchsorted(leaves, wanted)])


def sizes_plot(sizes: TestedSizes, leaves: int, verdict: float | None, is_a_size: bool) -> Plot:
    """With a ring for the tree on show, at its `verdict`. C4.5's own is none of the sizes."""
    across = sizes.leaves.astype(float)
    series = [Series(across, sizes.training, Ink.EDGE, "training")]
    if (unseen := sizes.unseen) is not None:
        if not sizes.is_the_verdicts_test:
            verdict = float(np.interp(leaves, across, unseen)) if is_a_size else None
        elif verdict is not None and is_a_size:  # whose size need not be among those tested
            others = across != leaves
            place = np.searchsorted(across[others], leaves)
            across = np.insert(across[others], place, leaves)
            unseen = np.insert(unseen[others], place, verdict)
        name = "unseen" if sizes.is_the_verdicts_test else "folds"
        series.append(Series(across, unseen, Ink.ACCENT, name))
        if verdict is not None:
            point = np.array([float(leaves)]), np.array([verdict])
            series.append(Series(*point, Ink.ACCENT, "this tree", "ring"))
    heights = np.concatenate([each.y for each in series])
    room = HEADROOM * (np.ptp(heights) or abs(heights[0]) or 1)
    limits = heights.min() - room, heights.max() + room
    up = Axis(sizes.figure.title, sizes.figure.show_roughly or Axis().show, limits)
    return Plot(series, Axis("leaves", logarithmic=True), up, leaves)
