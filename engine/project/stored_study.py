"""In a project file, the record of how the tree came about."""

from dataclasses import replace

import numpy as np

from engine.data.table import Table
from engine.kernels.arrays import Longs
from engine.learning.answering import with_answer_policy
from engine.learning.fit import Fit
from engine.learning.fitting import dataset_for
from engine.learning.prune.decisions import Action, Decisions, Stage
from engine.learning.prune.sequence import SizeCurve, Sizes
from engine.learning.spec import TreeSpec
from engine.learning.study import Study
from engine.model.methods import BY_WORTH
from engine.model.tree import Tree
from engine.notices import Notice
from engine.progress import Progress
from engine.project.archive import Folder, read_arrays, require, write_arrays
from engine.project.schema import StoredFit, StoredNotice
from engine.project.struct_mapping import converted

_WHOLES, _FIGURES = ("stage", "node", "action", "column"), ("as_subtree", "as_leaf", "detail")
DECISION_TYPES = dict.fromkeys(_WHOLES, np.int64) | dict.fromkeys(_FIGURES, np.float64)
CURVE_TYPES = {"leaves": np.int64} | dict.fromkeys(
    ("training", "validation", "standard_error"), np.float64
)
WORTH_TYPES = {"worth": np.float64}
PART_TYPES = {"part": np.uint8}
UNUSED, TRAINING, HOLDOUT = range(3)  # their sum marks a counted row with cases in both


def trees_of(study: Study) -> list[Tree]:
    """Each once, the finished one first."""
    return list(dict.fromkeys([study.tree, study.fit.tree, study.fit.grown, study.fit.base]))


def write_fit(archive: Folder, study: Study, progress: Progress) -> StoredFit:
    fit, number = study.fit, trees_of(study).index
    parts = np.full(study.table.row_count, UNUSED, np.uint8)
    parts[fit.training_rows] += TRAINING
    parts[fit.holdout_rows] += HOLDOUT
    write_arrays(archive, "parts.parquet", {"part": parts}, PART_TYPES, progress)
    write_arrays(archive, "decisions.parquet", vars(fit.decisions), DECISION_TYPES, progress)
    if fit.sizes.worth is not None:
        write_arrays(archive, "worth.parquet", {"worth": fit.sizes.worth}, WORTH_TYPES, progress)
    if fit.curve:
        write_arrays(archive, "curve.parquet", vars(fit.curve), CURVE_TYPES, progress)
    return StoredFit(
        pruned=number(fit.tree),
        grown=number(fit.grown),
        base=number(fit.base),
        risk=fit.risk,
        validated_weight=float(fit.curve.validated_weight) if fit.curve else None,
        reason=fit.reason,
        notices=converted(fit.notices, tuple[StoredNotice, ...]),
        idle_edits=study.idle_edits,
    )


def read_study(
    archive: Folder,
    stored: StoredFit,
    trees: list[Tree],
    table: Table,
    spec: TreeSpec,
    progress: Progress,
) -> Study:
    grounds = dataset_for(table, spec).grounds
    trees = [replace(tree, grounds=grounds) for tree in trees]
    tree, notices = trees[0], converted(stored.notices, tuple[Notice, ...])
    numbers = stored.pruned, stored.grown, stored.base
    require(all(0 <= number < len(trees) for number in numbers), "a tree is missing")
    risks = tree.target.answer_risk, tree.target.estimate_risk
    require(stored.risk in risks, "its risk doesn't fit it")
    require(0 <= stored.idle_edits <= len(spec.edits), "an edit is missing")
    pruned, grown, base = (trees[number] for number in numbers)
    training, holdout = _read_parts(archive, table, spec, tree, progress)
    decisions = _read_decisions(archive, grown, progress)
    curve = None
    if stored.validated_weight is not None:
        arrays = read_arrays(archive, "curve.parquet", CURVE_TYPES, progress)
        curve = SizeCurve(validated_weight=stored.validated_weight, **arrays)
    worth = None
    if base.recipe.prune == BY_WORTH:
        worth = read_arrays(archive, "worth.parquet", WORTH_TYPES, progress)["worth"]
        is_sound = len(worth) == base.id_count and np.isfinite(worth).all() and worth.min() >= 0
        require(is_sound, "its order of pruning doesn't fit its tree")
    fit = Fit(
        options=spec.options,
        grown=grown,
        sizes=Sizes(base, stored.risk, worth),
        tree=pruned,
        decisions=decisions,
        training_rows=training,
        holdout_rows=holdout,
        curve=curve,
        reason=stored.reason,
        notices=notices,
        roles=spec.roles,
    )
    if curve:
        is_whole = all(np.isfinite(array).all() for array in arrays.values())
        fits = is_whole and np.array_equal(curve.leaves, fit.sequence.leaves)
        require(fits, "its pruning curve doesn't fit its tree")
    return Study(table, spec, fit, with_answer_policy(tree, spec, table, fit), stored.idle_edits)


def _read_parts(
    archive: Folder, table: Table, spec: TreeSpec, tree: Tree, progress: Progress
) -> tuple[Longs, Longs]:
    dataset = dataset_for(table, spec)
    agree = dataset.fields == tree.features and dataset.target.fields == tree.target.fields
    require(agree, "its tree doesn't belong to its table")
    parts = read_arrays(archive, "parts.parquet", PART_TYPES, progress)["part"]
    most = HOLDOUT if dataset.counts is None else TRAINING + HOLDOUT
    is_divided = parts.max(initial=0) <= most and bool((parts & TRAINING).any())
    require(
        is_divided and np.array_equal(np.flatnonzero(parts), dataset.rows),
        "its training rows don't fit its table",
    )
    return np.flatnonzero(parts & TRAINING), np.flatnonzero(parts & HOLDOUT)


def _read_decisions(archive: Folder, grown: Tree, progress: Progress) -> Decisions:
    made = Decisions(**read_arrays(archive, "decisions.parquet", DECISION_TYPES, progress))
    is_sound = (
        np.isin(made.stage, list(Stage)).all()
        and np.isin(made.action, list(Action)).all()
        and ((made.column >= 0) & (made.column < len(grown.features))).all()
        and np.isin(made.node, np.concatenate(grown.levels_with_ghosts)).all()
        and grown.branch_count[made.node].all()
    )
    require(is_sound, "its record of pruning doesn't fit its tree")
    return made
