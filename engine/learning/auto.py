"""The `auto` method: the smallest tree that validates about as well as the best."""

from dataclasses import dataclass, replace

import numpy as np

from engine.kernels.arrays import Floats, Longs
from engine.learning.dataset import Sample
from engine.learning.growing import TreeTooLarge
from engine.learning.pipeline import Stages, grow_and_prune
from engine.learning.recipes import FEW_ROWS, recipe_for
from engine.learning.risk import Risk
from engine.learning.sequence import PruningSequence
from engine.learning.sizing import MANY_ROWS, FoldTrees, SizeCurve
from engine.model.options import METHODS, Options
from engine.phrases import counted, percent, quoted
from engine.progress import Progress

TOO_FEW_TO_PRUNE = 20
RARE_BELOW = 0.2  # the share of the rows outside the commonest class
SLACK = 1.0


@dataclass(frozen=True, eq=False)
class Choice:
    """The size is `step` in the pruning sequence of `stages.pruned`."""

    stages: Stages
    sequence: PruningSequence
    curve: SizeCurve
    step: int
    reason: str = ""

    @property
    def leaves(self) -> int:
        return int(self.curve.leaves[self.step])

    @property
    def loss(self) -> float:
        return float(self.curve.validation[self.step])


def method_without_validation(sample: Sample) -> tuple[str, str] | None:
    """The method and the reason for it, where the target or the table's size settles it."""
    rows = counted(len(sample.rows), "row")
    if sample.dataset.is_regression:
        return "cart", f"CART, because {quoted(sample.target.name)} is a number."
    if len(sample.rows) < TOO_FEW_TO_PRUNE:
        return "id3", f"ID3: with only {rows}, the tree describes them and claims no more."
    if len(sample.rows) < FEW_ROWS:
        return "c45", f"C4.5: {rows} are too few to choose a size by validation."
    return None


def choose(
    sample: Sample, holdout: Longs, options: Options, progress: Progress, threads: int | None
) -> Choice:
    """Validate CART's pruning sequence and that of C4.5's pruned tree."""
    usual = options.without_pruning()
    rivals = []
    for method in ("cart", "c45"):
        recipe = recipe_for(method, usual, sample)
        try:
            stages = grow_and_prune(sample, holdout, recipe, usual, progress, threads)
            rivals.append((stages, FoldTrees(sample, holdout, recipe, usual, progress, threads)))
        except TreeTooLarge:
            if not rivals:
                raise
    others = 1 - rivals[0][0].grown.root.probabilities.max()
    is_rare = 0 < others < RARE_BELOW
    choice = _smallest_good(rivals, Risk.PROBABILITIES if is_rare else Risk.ERRORS)
    if choice.leaves == 1 and not is_rare:
        by_risk = _smallest_good(rivals, Risk.PROBABILITIES)
        choice = by_risk if by_risk.leaves > 1 else choice
    return replace(choice, reason=_reason(choice, len(sample.rows), others if is_rare else None))


def _smallest_good(rivals: list[tuple[Stages, FoldTrees]], risk: Risk) -> Choice:
    bests = []
    for stages, folds in rivals:
        sequence = PruningSequence(stages.pruned, risk)
        curve = folds.curve(sequence)
        bests.append(Choice(stages, sequence, curve, int(np.argmin(curve.validation))))
    best = min(bests, key=lambda choice: (choice.loss, choice.leaves))
    good = []
    for rival in bests:
        within = rival.curve.validation <= best.loss + _margins(rival, best) + 1e-12
        if within.any():
            good.append(replace(rival, step=int(np.argmax(within))))
    return min(good, key=lambda choice: (choice.leaves, choice.loss))


def _margins(rival: Choice, best: Choice) -> Floats | float:
    """How much worse than the best a tree may validate and still count as about as good."""
    if best.curve.risk is Risk.ERRORS:
        return SLACK * float(best.curve.standard_error[best.step])
    # Most of a Brier score's noise is the same for every tree, so the error of the difference is
    # what counts. For nested trees, it follows from how far their training losses lie apart.
    apart = np.abs(rival.curve.training - best.curve.training[best.step])
    classes = max(2, np.count_nonzero(best.stages.grown.root.weights))
    return 2 * np.sqrt(best.loss / (classes - 1) * apart / best.curve.validated_weight)


def _reason(choice: Choice, rows: int, rare_share: float | None) -> str:
    test = "on rows held back" if rows > MANY_ROWS else "in cross-validation"
    if choice.leaves == 1:
        return f"One leaf: no tree by CART or C4.5 did clearly better than none {test}."
    tree = f"{METHODS[choice.stages.grown.recipe.method]} with {choice.leaves:,} leaves"
    if choice.curve.risk is Risk.ERRORS:
        return (
            f"{tree}: the smallest tree by CART or C4.5 that did about as well as the best {test}."
        )
    cause = "accuracy alone would leave one leaf"
    if rare_share is not None:
        cause = f"only {percent(rare_share)} of the rows are outside the commonest class"
    return f"{tree}, sized {test} by how well it tells risks apart, because {cause}."
