"""A tree in a project file. The kernels trust a tree's arrays, so all of it is checked here."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.data.field import Field, Kind
from engine.data.limits import MOST_CLASSES
from engine.kernels.arrays import Longs
from engine.model.answer_policy import AnswerPolicy
from engine.model.methods import METHOD_NAMED
from engine.model.options import CRITERIA, RECIPE_PRUNINGS, Recipe, TreeOptions
from engine.model.row_figures import Measured, RowFigures
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT, Origin, spans
from engine.progress import Progress
from engine.project.archive import Folder, read_arrays, require, write_arrays
from engine.project.schema import StoredEffect, StoredFigures, StoredModel, StoredRate
from engine.project.stored_table import fits
from engine.project.struct_mapping import attributes_for, converted
from engine.targets.effect import Effect
from engine.targets.kinds import target_of
from engine.targets.rate import Rate
from engine.targets.summed import Summed
from engine.targets.target import Target

NODE_TYPES = {
    "first_child": np.int32,
    "branch_count": np.int32,
    "column": np.int32,
    "threshold": np.float64,
    "key_start": np.int32,
    "key_count": np.int32,
    "saw_blanks": np.bool_,
    "origin": np.uint8,
    "is_cut": np.bool_,
    "blank_share": np.float64,
}
KEY_TYPES = {"keys": np.float64, "key_branch": np.int32}
TOTAL_TYPES = {"totals": np.float64}
AS_IN_OPTIONS = "criterion", "min_split", "min_leaf", "min_gain", "max_depth", "max_leaves"
GRIDS = "totals", "real_counts", "weight_squares"  # side by side in one file
STORED_KINDS: dict[Any, Any] = {Rate: StoredRate, Effect: StoredEffect}


@dataclass(frozen=True)
class Model:
    """What the trees of a study share, and the recipe of each."""

    features: tuple[Field, ...]
    target: Field
    class_weights: tuple[float, ...]
    recipes: tuple[Recipe, ...]


def write_trees(archive: Folder, trees: list[Tree], progress: Progress) -> StoredModel:
    for number, tree in enumerate(trees):
        folder = f"trees/{number}"
        write_arrays(archive, f"{folder}/nodes.parquet", vars(tree), NODE_TYPES, progress)
        write_arrays(archive, f"{folder}/groups.parquet", vars(tree), KEY_TYPES, progress)
        cells = {"totals": np.hstack([getattr(tree, name) for name in GRIDS]).ravel()}
        write_arrays(archive, f"{folder}/totals.parquet", cells, TOTAL_TYPES, progress)
    first = trees[0]
    recipes = tuple(tree.recipe for tree in trees)
    target = first.target
    model = Model(first.features, target.field, target.class_weights, recipes)
    stored = converted(model, StoredModel)
    if stored_kind := STORED_KINDS.get(type(target)):
        stored.kind = converted(target, stored_kind)
    return stored


def _target_in(model: Model, stored: StoredModel) -> Target:
    if not stored.kind:
        return target_of(model.target)
    kind = next(kind for kind, own in STORED_KINDS.items() if isinstance(stored.kind, own))
    target: Summed = kind(model.target, **attributes_for(kind, stored.kind))
    events = range(len(model.target.categories)) or [None]
    require(len(events) <= 2 and target.event in events, "its event doesn't fit its target")
    named = [target.treated, target.control] if isinstance(target, Effect) else []
    values = np.array([value for value in named if value is not None])
    require(fits(target.other, values), "its groups don't fit their column")
    return target


def stored_figures(figures: RowFigures) -> StoredFigures:
    amounts = {text: means.tolist() for text, means in figures.amounts.items()}
    return StoredFigures(amounts, [(*each[:2], each.values.tolist()) for each in figures.measures])


def with_figures(tree: Tree, stored: StoredFigures | None) -> Tree:
    if not (stored and (stored.amounts or stored.measures)):
        return tree
    amounts = {text: np.array(means, float) for text, means in stored.amounts.items()}
    measures = [
        Measured(name, share, np.array(each, float)) for name, share, each in stored.measures
    ]
    shape = tree.id_count, len(tree.target.choices)
    is_sound = all(means.shape == shape for means in amounts.values())
    is_sound &= all(len(each.values) == tree.id_count for each in measures)
    require(is_sound, "its amounts or measures don't fit its tree")
    return tree.with_policy(AnswerPolicy(figures=RowFigures(amounts, tuple(measures))))


def read_trees(archive: Folder, stored: StoredModel, progress: Progress) -> list[Tree]:
    model = converted(stored, Model)
    trees, target = [], _target_in(model, stored)
    _check_model(model, target)
    widths = target.totals_width, target.amounts(np.zeros(target.totals_width)).size, 1
    for number, recipe in enumerate(model.recipes):
        folder = f"trees/{number}"
        arrays: dict[str, Any] = read_arrays(
            archive, f"{folder}/nodes.parquet", NODE_TYPES, progress
        )
        arrays |= read_arrays(archive, f"{folder}/groups.parquet", KEY_TYPES, progress)
        count = len(arrays["column"])
        cells = read_arrays(archive, f"{folder}/totals.parquet", TOTAL_TYPES, progress)["totals"]
        ends = np.cumsum(widths)
        require(count and len(cells) in count * ends, "a tree's totals don't fit it")
        grids = np.hsplit(cells.reshape(count, -1), ends[:2])
        arrays |= dict(zip(GRIDS, map(np.ascontiguousarray, grids), strict=True))
        if not arrays["real_counts"].size and set(model.class_weights) - {1}:
            arrays["real_counts"] = arrays["totals"] / model.class_weights  # as version 1 had it
        tree = Tree(model.features, target=target, recipe=recipe, **arrays)
        _check_tree(tree)
        trees.append(replace(tree, target=target.as_trained(tree.root.counts, model.class_weights)))
    return trees


def _check_model(model: Model, kind: Target) -> None:
    fields, target = (*model.features, *kind.fields), model.target
    require(len({field.name for field in fields}) == len(fields), "two columns share a name")
    for field in fields:
        is_sound = (
            field.kind is not Kind.TEXT
            and (field.kind is Kind.CATEGORY or not field.categories)
            and len(set(field.categories)) == len(field.categories)
            and fits(field, np.array(field.two_values))
        )
        require(is_sound, f"the column {field.name} is not described properly")
    classes = len(target.categories)
    is_target = target.kind is Kind.NUMBER or 0 < classes <= MOST_CLASSES
    require(is_target, "its target can't be predicted")
    weights = model.class_weights
    require(
        len(weights) == len(kind.classes) and all(w > 0 for w in weights),
        "its class weights are wrong",
    )
    require(model.recipes, "it lists no tree")
    for recipe in model.recipes:
        TreeOptions(**{name: getattr(recipe, name) for name in AS_IN_OPTIONS})
        shares = recipe.noisiness, *recipe.sameness
        is_possible = (
            0 <= recipe.shrinkage < np.inf
            and recipe.column_count >= 0
            and 1 <= recipe.repeats < np.inf
            and len(recipe.sameness) in (0, len(model.features))
            and all(0 <= share <= 1 for share in shares)
        )
        require(is_possible, "a tree's allowance for luck is impossible")
        is_settled = recipe.method in METHOD_NAMED and recipe.criterion in CRITERIA
        is_settled = is_settled and recipe.prune in RECIPE_PRUNINGS
        fits_target = recipe.criterion in kind.criteria
        require(is_settled and fits_target, "a tree's method doesn't fit it")


def _check_tree(tree: Tree) -> None:
    ids = _reached(tree)
    totals, has_split = tree.totals[ids], tree.branch_count[ids] > 0
    counts = np.hstack([tree.counts[ids], tree.weight_squares[ids]])
    is_finite = np.isfinite(totals).all() and np.isfinite(counts).all()
    is_counted = is_finite and tree.target.are_possible(totals) and counts.min() >= 0
    is_counted = is_counted and min(tree.weight[ROOT], tree.row_counts[ROOT]) > 0
    with np.errstate(over="ignore"):  # a rate, over an exposure of next to nothing
        is_counted = is_counted and not np.isinf(tree.target.level(totals)).any()
    require(is_counted, "a node's totals are impossible")
    require(tree.origin[ids].max() <= max(Origin), "a split's origin is unknown")
    require(not tree.is_cut[ids[~has_split]].any(), "a leaf is marked as cut")
    if not len(inner := ids[has_split]):
        return
    shares = tree.blank_share[ids[1:]]
    require(((shares >= 0) & (shares <= 1 + 1e-9)).all(), "a share of blanks is impossible")
    sums = tree.sum_over_children(tree.blank_share, inner)
    require(np.allclose(sums, 1), "the shares of blanks don't add up")
    columns = tree.column[inner]
    require(columns.min() >= 0 and columns.max() < len(tree.features), "a split has no column")
    order = np.argsort(columns, kind="stable")
    tested, starts = np.unique(columns[order], return_index=True)
    for column, nodes in zip(tested, np.split(inner[order], starts[1:]), strict=True):
        _check_splits(tree, tree.features[column], nodes)


def _reached(tree: Tree) -> Longs:
    """The ids that splits lead to, ghosts included. Nothing ever reads the others."""
    levels, room = [np.array([ROOT])], tree.id_count - 1
    while len(level := levels[-1]):
        level = level[tree.branch_count[level] != 0]
        first, counts = tree.first_child[level].astype(np.int64), tree.branch_count[level]
        inside = (counts > 0) & (first > level) & (first + counts <= tree.id_count)
        room -= counts.sum()
        require(inside.all() and room >= 0, "a branch leads to no node")
        levels.append(spans(first, counts))
    ids = np.concatenate(levels)
    require(np.bincount(ids).max() == 1, "a node has two parents")
    return ids


def _check_splits(tree: Tree, field: Field, nodes: Longs) -> None:
    problem, categories = f"a split doesn't fit the column {field.name}", len(field.categories)
    thresholds, sizes = tree.threshold[nodes], tree.key_count[nodes]
    counts = tree.branch_count[nodes]
    is_listed, is_cut = sizes != 0, ~np.isnan(thresholds)
    starts, sizes = tree.key_start[nodes][is_listed].astype(np.int64), sizes[is_listed]
    inside = (starts >= 0) & (sizes > 0) & (starts + sizes <= len(tree.keys))
    require(inside.all() and sizes.sum() <= len(tree.keys) and not is_cut[is_listed].any(), problem)
    places = spans(starts, sizes)
    keys, branches = tree.keys[places], tree.key_branch[places]
    firsts = np.cumsum(sizes) - sizes
    ascending = keys[1:] > keys[:-1]
    ascending[firsts[1:] - 1] = True  # where the next split's keys begin
    require(ascending.all() and (branches >= 0).all(), problem)

    for_values = np.where(is_cut, 1 + (thresholds != np.inf), categories)
    for_values[is_listed] = np.maximum.reduceat(branches, firsts) + 1 if len(keys) else 0
    for_blanks = counts - for_values
    takes_blanks = tree.blank_share[tree.first_child[nodes] + counts - 1] == 1
    has_own = (for_blanks == 1) & takes_blanks & (is_cut | is_listed)
    require(((for_blanks == 0) | has_own).all(), problem)

    cuts = thresholds[is_cut & (thresholds != np.inf)]
    if field.kind is Kind.CATEGORY:
        require(not len(cuts) and np.isin(keys, np.arange(categories)).all(), problem)
        return
    in_turn = (branches == spans(0 * starts, sizes)).all() and (is_cut | is_listed).all()
    is_open = (keys[firsts + sizes - 1] == np.inf).all()
    require(in_turn and is_open and fits(field, np.append(cuts, keys[keys != np.inf])), problem)
