"""What one small tree leaves on the table: a forest's answers, on the same rows."""

from dataclasses import replace

import numpy as np

from engine.data.table import Table
from engine.evaluate.comparison import as_preset
from engine.evaluate.evaluation import evaluate_study
from engine.evaluate.fold_trees import FoldAnswers
from engine.learning.guided.binned_table import binned_table
from engine.learning.guided.evidence import MOST_CLASSES
from engine.learning.guided.forest import grow_forest
from engine.learning.sampling import with_class_weights
from engine.learning.spec import TreeSpec
from engine.learning.study import Study, study_table
from engine.learning.validation import Fold
from engine.model.methods import AUTO
from engine.progress import Progress
from engine.statistics import shares_of
from engine.targets.scores import Score

TREES = 50
MOST_IN_BAG = 4_000  # cases


def forest_figures(table: Table, spec: TreeSpec, progress: Progress) -> list[Score]:
    """On the folds of `compare_methods`. Empty where the forest has no answers of that kind."""
    spec = replace(spec.as_grown(), options=as_preset(spec.options, AUTO.name))
    study = study_table(table, spec, progress.silent())
    if study.tree.method is not AUTO or len(study.tree.classes) > MOST_CLASSES:
        return []
    if study.tree.target.totals_are_sums or study.tree.fixed_answers is not None:
        return []
    return evaluate_study(study, progress, _forest_answers).scores.figures()


def _forest_answers(study: Study, fold: Fold, progress: Progress, _: int | None) -> FoldAnswers:
    options, test = study.fit.options, fold.test
    train, rng = (
        with_class_weights(fold.train, options.class_weight),
        np.random.default_rng(options.seed),
    )
    table = binned_table(train, rng, progress)
    evidence, columns, codes = table.evidence, table.columns, table.codes
    real = train.targets(evidence.rows)
    middle, unit = real.mean(), real.std() or 1
    if not evidence.classes:  # its means are of the values as they are
        evidence = replace(evidence, targets=(real - middle) / unit)
    forest = grow_forest(
        columns, codes, evidence, rng, progress, trees=TREES, most_in_bag=MOST_IN_BAG
    )
    features = [test.dataset.features[position] for position in table.positions]
    unseen = [
        column.bins_of(f.values[test.rows]) for column, f in zip(columns, features, strict=True)
    ]
    outcomes = forest.predict(np.array(unseen))
    if not evidence.classes:
        return FoldAnswers(middle + unit * outcomes[0], None)
    shares = outcomes if evidence.classes > 2 else np.vstack([1 - outcomes, outcomes]).clip(0)
    numbers, first = np.unique(evidence.targets.astype(np.int64), return_index=True)
    blends = np.zeros((len(test.rows), len(study.tree.classes)))
    blends[:, real[first].astype(np.int64)] = shares[numbers].T
    if factors := train.dataset.grounds.class_factors:
        blends = shares_of(blends * factors)
    judge = replace(study.tree, target=train.target)
    answers = judge.decide(blends, np.zeros(len(blends), np.int64))
    return FoldAnswers(answers, judge.target.without_class_weights(blends))
