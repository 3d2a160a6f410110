"""A node's candidates: every column with its scores, its best split, and why it didn't win."""

from dataclasses import dataclass, replace

import numpy as np

from engine.data.field import Field
from engine.explain.chaid_figures import LOG_10, ChaidFigures, evidence_for
from engine.kernels import structures
from engine.kernels.arrays import FloatGrid, Floats
from engine.learning.dataset import Sample
from engine.learning.edits import Edit, node_rows_at
from engine.learning.fitting import training_sample
from engine.learning.grow.kernel_inputs import NodeRows
from engine.learning.grow.node_scores import (
    ColumnScore,
    branch_totals,
    node_rows_totals,
    relaxed,
    score_node,
)
from engine.learning.grower import Merits
from engine.learning.growers import grower_of
from engine.learning.hand_splits import wanted_split
from engine.learning.study import Study
from engine.model.node import Node
from engine.model.options import Recipe
from engine.model.split import Split
from engine.phrases import counted, score_text
from engine.progress import Progress
from engine.targets.impurity import entropy

STATUS_ORDER = (
    *(
        structures.COMPETES,
        structures.NOT_SIGNIFICANT,
        structures.BELOW_MIN_GAIN,
        structures.BELOW_AVERAGE,
        structures.PENALISED,
    ),
    *(structures.NO_GAIN, structures.TOO_FEW_ROWS, structures.ONE_VALUE),
)


@dataclass(frozen=True, eq=False)
class SplitFigures:
    """One split under every criterion. Entropy and Gini figures are None for a number target."""

    split: Split
    branches: FloatGrid  # as `Tree.totals`, a row per branch
    blanks: Floats  # the totals of the rows that the branches share; zero under CART
    known_share: float
    plain_gain: float  # information gain, or the fall in variance, on the rows in `branches`
    penalty: float  # C4.5's charge for having tried many cuts
    gain: float  # plain_gain × known_share − penalty
    split_information: float
    gain_ratio: float | None
    gini_index: float | None  # the weighted Gini of the branches: lower is better
    score: float  # under the tree's criterion, higher is better; for Gini, its decrease
    evidence: ChaidFigures | None = None  # under CHAID, whose `score` is −log₁₀ of the adjusted p


@dataclass(frozen=True, eq=False)
class Candidate:
    field: Field
    figures: SplitFigures | None  # None if the column can't divide these rows
    chosen: bool = False  # the node asks this
    best: bool = False  # the method's own pick for these rows, even where the node is a leaf
    excluded: str | None = None  # why it may not compete
    columns_best: SplitFigures | None = None  # if the node's split on this column is another one
    status: int = structures.COMPETES
    beyond_luck: float | None = None  # see `Merits`

    @property
    def is_pick(self) -> bool:
        """Whether `figures` are of the very split that the method would make here."""
        return self.best and not self.columns_best


@dataclass(frozen=True, eq=False)
class NodeReport:
    node: Node
    node_rows: NodeRows
    impurity: float  # under the tree's criterion
    candidates: list[Candidate]  # best first, the excluded last; none where no rows arrive
    average_gain: float | None  # where it is a bar to clear: under gain ratio
    stop: int | None  # why the method would not split here: a reason in `engine.kernels.structures`
    merits: Merits | None = None  # where they rank the candidates

    @property
    def pick(self) -> SplitFigures | None:
        """The split that the method would make of these rows, but for limits on the tree's size."""
        best = next((candidate for candidate in self.candidates if candidate.best), None)
        return (best.columns_best or best.figures) if best else None

    def are_tied(self, one: SplitFigures, other: SplitFigures) -> bool:
        return abs(one.score - other.score) <= _tie(self.node.tree.recipe, self.impurity)


def _tie(recipe: Recipe, node_impurity: float) -> float:
    if recipe.traits.tests_significance:
        return structures.C45_TIE
    in_bits = recipe.traits.guards_against_chance and recipe.criterion in ("gain", "gain-ratio")
    return structures.C45_TIE if in_bits else structures.RELATIVE_TIE * node_impurity


def report_on(study: Study, node_id: int, progress: Progress | None = None) -> NodeReport:
    """Works for ghosts too."""
    progress = progress or Progress()
    node, recipe = study.tree.node(node_id), study.tree.recipe
    node_rows = node_rows_at(node, study.table, study.fit)
    if not len(node_rows.rows):
        return NodeReport(node, node_rows, 0.0, [], None, structures.TOO_SMALL)
    sample = training_sample(study.table, study.fit)
    node_impurity = float(
        sample.target.impurity(node_rows_totals(sample, node_rows), recipe.criterion)[0]
    )
    scores = unbound = score_node(sample, replace(recipe, max_depth=None), node_rows, progress)
    if any(s.status in (structures.TOO_FEW_ROWS, structures.NO_GAIN) for s in scores.columns):
        unbound = score_node(sample, relaxed(recipe), node_rows, progress)

    candidates, asked = [], node.split if not node.is_leaf else None
    for column, (score, free) in enumerate(zip(scores.columns, unbound.columns, strict=True)):
        progress.check()
        split = score.split or free.split
        figures = (
            figures_of(split, sample, recipe, node_rows, score.penalty, score.categories)
            if split
            else None
        )
        excluded = _exclusion(score, split, recipe, scores.average_gain)
        field, best = study.tree.features[column], column == scores.winner
        candidate = Candidate(field, figures, best=best, excluded=excluded, status=score.status)
        if asked and asked.column == column:
            actual = figures_of(asked, sample, recipe, node_rows, score.penalty, score.categories)
            candidate = _as_chosen(candidate, actual, _tie(recipe, node_impurity))
        candidates.append(candidate)

    stop = scores.winner if scores.winner < 0 else None
    if stop is None and recipe.max_depth is not None and node_rows.depth >= recipe.max_depth:
        stop = structures.TOO_DEEP
    scale = 1.0 if recipe.traits.tests_significance else node_impurity
    candidates.sort(key=lambda candidate: _rank(candidate, scale))
    grower, seed = grower_of(recipe.traits), study.fit.options.seed
    merits = grower.merits(sample, recipe, node_rows, seed, progress)
    if merits := merits if merits and merits.beyond_luck else None:
        candidates = _by_merit(candidates, merits, sample)
    average = scores.average_gain if recipe.criterion == "gain-ratio" else None
    return NodeReport(node, node_rows, node_impurity, candidates, average, stop, merits)


def _by_merit(candidates: list[Candidate], merits: Merits, sample: Sample) -> list[Candidate]:
    found = {sample.dataset.fields[c].name: merit for c, merit in merits.beyond_luck.items()}
    places = {name: place for place, name in enumerate(found)}
    ranked = [replace(each, beyond_luck=found.get(each.field.name)) for each in candidates]
    return sorted(
        ranked, key=lambda c: (STATUS_ORDER.index(c.status), places.get(c.field.name, len(places)))
    )


def _as_chosen(candidate: Candidate, actual: SplitFigures, tie: float) -> Candidate:
    """With the node's own split, which raising or an edit can make other than the column's best."""
    best, candidate = candidate.figures, replace(candidate, chosen=True, figures=actual)
    if best and abs(best.score - actual.score) <= tie:
        return candidate
    return replace(candidate, columns_best=best, excluded=None, status=structures.COMPETES)


def preview(study: Study, report: NodeReport, edit: Edit, progress: Progress) -> SplitFigures:
    """How a split by hand would score at the node. Raises `UserError` if it can't be made."""
    sample, recipe = training_sample(study.table, study.fit), study.tree.recipe
    split = wanted_split(edit, sample, recipe, report.node_rows, progress)
    known = next(c.figures for c in report.candidates if c.field.name == edit.column)
    penalty, evidence = (known.penalty, known.evidence) if known else (0.0, None)
    categories = evidence.categories if evidence else 0
    return figures_of(split, sample, recipe, report.node_rows, penalty, categories)


def figures_of(
    split: Split,
    sample: Sample,
    recipe: Recipe,
    node_rows: NodeRows,
    penalty: float = 0.0,
    categories: int = 0,
) -> SplitFigures:
    branches, blanks = branch_totals(split, sample, node_rows)
    target = sample.target
    weights = target.weight(branches)
    known, unknown = float(weights.sum()), float(target.weight(blanks))
    known_share = known / (known + unknown)
    plain_gain = target.gain(branches)
    gain = plain_gain * known_share - penalty
    information = float(entropy(np.append(weights, unknown)))
    ratio, gini_index, score = None, None, gain
    if target.classes:
        ratio = gain / information if information > structures.C45_TIE else 0.0
        gini_index = float(target.loss(branches, "gini").sum()) / known
        by_criterion = {"gain-ratio": ratio, "gini": target.gain(branches, "gini") * known_share}
        score = by_criterion.get(recipe.criterion, gain)
    evidence = None
    if recipe.traits.tests_significance:
        evidence = evidence_for(split, branches, sample, node_rows, categories)
        score = -evidence.log_adjusted / LOG_10
    return SplitFigures(
        split,
        branches,
        blanks,
        known_share,
        plain_gain,
        penalty,
        gain,
        information,
        ratio,
        gini_index,
        score,
        evidence,
    )


def _rank(candidate: Candidate, node_impurity: float) -> tuple[int, bool, float]:
    # Rounded, so that tied columns stay in the table's order.
    score = round(candidate.figures.score / (node_impurity or 1), 10) if candidate.figures else -9
    return STATUS_ORDER.index(candidate.status), not candidate.is_pick, -score


def _exclusion(
    score: ColumnScore, split: Split | None, recipe: Recipe, average: float
) -> str | None:
    least = counted(recipe.min_leaf, "row")
    if score.status == structures.ONE_VALUE:
        return "It has only one value here, or none."
    if score.status == structures.TOO_FEW_ROWS:
        if split and split.is_per_category:
            return f"Fewer than two of its branches would have {least}."
        if recipe.traits.guards_against_chance:
            return (
                f"No cut leaves enough rows on each side (at least {recipe.min_leaf:g}; C4.5 asks "
                "for up to 25 in a large node) between values more than 0.00001 apart."
            )
        if recipe.traits.tests_significance:
            return f"Merging until each branch has {least} leaves one branch."
        return f"No split of it leaves {least} on each side."
    return {
        structures.NOT_SIGNIFICANT: f"Its adjusted p is above {structures.SIGNIFICANCE}.",
        structures.NO_GAIN: "No cut that C4.5 allows gains anything.",
        structures.PENALISED: "Its gain is less than C4.5's penalty for trying so many cuts.",
        structures.BELOW_AVERAGE: (
            f"Its gain is below the average, {score_text(average)}, so its ratio doesn't count."
        ),
        structures.BELOW_MIN_GAIN: f"Its gain is below the limit of {recipe.min_gain:g}.",
    }.get(score.status)
