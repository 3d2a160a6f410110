"""Filling in what the options leave open, and refusing options that contradict each other."""

from dataclasses import replace
from typing import Any

from engine.errors import UserError
from engine.learning.clustering import clustering_of
from engine.learning.dataset import Sample
from engine.model.methods import AUTO, BY_WORTH, Method
from engine.model.options import CRITERIA, METHODS, PRUNINGS, Recipe, TreeOptions, rows_of
from engine.phrases import listed, quoted
from engine.targets.summed import Summed
from engine.targets.target import Target

FEW_ROWS = 50  # below this, validation is mostly noise
TOO_FEW_TO_PRUNE = 20  # below this, it is nothing else
ROWS_FOR_A_MEAN = 5  # in a leaf of so small a table
FULL_SIZE = 1_000  # rows; on fewer, a method's larger limits shrink in proportion
SMALLEST_SCALED = 2  # rows, below which they shrink no further
# Each of these options belongs to one pruning, and implies it.
PRUNING_OF_OPTION = {
    "keep_ties": "reduced-error",
    "confidence": "pessimistic",
    "cp": "cost-complexity",
    "size": "cost-complexity",
}


def asked_pruning(options: TreeOptions) -> str | None:
    """The pruning that the options name or imply. A size alone leaves it to the method."""
    pruning, cause = options.prune, "the option prune"
    for name, implied in PRUNING_OF_OPTION.items():
        value = getattr(options, name)
        if value is None or value is False:
            continue
        flag = f"option {name.replace('_', '-')}"
        if pruning not in (None, implied):
            asks = f"{cause} asks for {PRUNINGS[str(pruning)]}"
            raise UserError(f"The {flag} belongs to {PRUNINGS[implied]}, but {asks}.")
        if name != "size":
            pruning, cause = implied, f"the {flag}"
    if options.cp is not None and options.size is not None:
        raise UserError("The options cp and size both set the tree's size; give one of them.")
    return pruning


def needs_holdout(options: TreeOptions) -> bool:
    return options.stop_on_holdout or asked_pruning(options) == "reduced-error"


def check_fits_target(options: TreeOptions, target: Target) -> None:
    if options.criterion in ("poisson", "effect") and options.criterion not in target.criteria:
        needed = "an exposure" if options.criterion == "poisson" else "a treatment"
        raise UserError(f"The criterion {CRITERIA[options.criterion]} needs {needed}.")
    name, has_unfit_criterion = (
        quoted(target.name),
        options.criterion not in (None, *target.criteria),
    )
    if target.methods:
        _check_serves(options, target)
        return
    if target.classes:
        if has_unfit_criterion:
            criterion = CRITERIA[str(options.criterion)].capitalize()
            raise UserError(f"{criterion} is for a number target, but {name} has classes.")
        return
    hint = f"needs classes, but {name} is a number. Make it a category, or choose another."
    if has_unfit_criterion:
        raise UserError(f"The criterion {CRITERIA[str(options.criterion)]} {hint}")
    if asked_pruning(options) == "pessimistic":
        raise UserError(f"Pessimistic pruning {hint}")
    if options.class_weight:
        raise UserError(f"Class weights need classes, but {name} is a number.")


def _check_serves(options: TreeOptions, target: Target) -> None:
    unfit = {
        METHODS[options.method]: options.method not in target.methods,
        f"The criterion {CRITERIA.get(str(options.criterion))}": options.criterion
        not in (None, *target.criteria),
        "Pessimistic pruning": asked_pruning(options) == "pessimistic",
        "Class weights": bool(options.class_weight),
    }
    if name := next((name for name, is_unfit in unfit.items() if is_unfit), None):
        others = listed([METHODS[method] for method in target.methods], "or")
        advice = f" Choose {others}." if options.method not in target.methods else ""
        raise UserError(f"{name} can't be used with {target.kind_name}.{advice}")


def recipe_for(method: Method, options: TreeOptions, sample: Sample) -> Recipe:
    target = sample.target
    criterion = method.criterion if method.criterion in target.criteria else target.criteria[0]
    min_leaf = _scaled_down(method.min_leaf, sample)
    if sample.size < FEW_ROWS and not target.classes:
        min_leaf = ROWS_FOR_A_MEAN
    min_leaf = max(min_leaf, min(target.fewest_rows, sample.size // 2))
    clustering = clustering_of(sample)
    return Recipe(
        method=method.name,
        criterion=options.criterion or criterion,
        prune=asked_pruning(options) or _usual_pruning(method, options, sample),
        min_split=rows_of(options.min_split, sample.size) or _scaled_down(method.min_split, sample),
        min_leaf=rows_of(options.min_leaf, sample.size) or min_leaf,
        min_gain=options.min_gain or 0,
        max_depth=method.max_depth if options.max_depth is None else options.max_depth,
        max_leaves=options.max_leaves,
        column_count=len(sample.dataset.features),
        allows_for_luck=method.allows_for_luck,
        repeats=clustering.repeats,
        sameness=clustering.sameness,
    )


def _usual_pruning(method: Method, options: TreeOptions, sample: Sample) -> str:
    pruning = method.class_pruning if sample.target.classes else method.number_pruning
    if options.size is not None:  # which takes an order in which the splits go
        return BY_WORTH if pruning == BY_WORTH else "cost-complexity"
    return "none" if pruning == "cost-complexity" and sample.size < FEW_ROWS else pruning


def _scaled_down(limit: float, sample: Sample) -> float:
    return max(min(limit, SMALLEST_SCALED), round(limit * min(1, sample.size / FULL_SIZE)))


def for_another_target(options: TreeOptions, is_number: bool, is_plain: bool = True) -> TreeOptions:
    """The options without what made sense only for the earlier target."""
    unset: dict[str, Any] = dict.fromkeys(
        ["cp", "size", "class_weight", "first_split", "base_rate"]
    )
    options = replace(options, **unset)
    if (options.criterion == "squared-error") != is_number or not is_plain:
        options = replace(options, criterion=None)
    if options.criterion in ("poisson", "effect"):
        options = replace(options, criterion=None)
    if not is_plain and options.method not in Summed.methods:
        options = replace(options, method=AUTO.name)
    if (is_number or not is_plain) and asked_pruning(options) == "pessimistic":
        options = options.without_pruning()
    return options
