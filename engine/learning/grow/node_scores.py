"""Every column's best split at one node, from the same kernel that grows trees."""

from dataclasses import dataclass, replace

import numpy as np

from engine.kernels import growth, structures
from engine.kernels.arrays import FloatGrid, Floats, Ints, LongGrid, Longs
from engine.kernels.column_scores import Scratch, new_scratch
from engine.kernels.structures import Columns
from engine.learning.dataset import Sample
from engine.learning.grow.deciles import breaks_between
from engine.learning.grow.kernel_inputs import NodeRows, columns_of, new_output, root_of, rules_of
from engine.learning.grow.thresholds import thresholds
from engine.model.options import Recipe
from engine.model.split import Split
from engine.progress import Progress

WITHOUT_SPLIT = (structures.ONE_VALUE, structures.TOO_FEW_ROWS, structures.NO_GAIN)


@dataclass(frozen=True)
class ColumnScore:
    status: int  # see `engine.kernels.structures`
    gain: float  # under the recipe's impurity, after every adjustment
    penalty: float
    merit: float  # what the columns are ranked by
    split: Split | None
    categories: int = 0  # that CHAID merged, blanks included


@dataclass(frozen=True)
class NodeScores:
    columns: list[ColumnScore]
    winner: int  # a column, or one of the negative reasons to stop in `layout`
    average_gain: float


def score_node(
    sample: Sample, recipe: Recipe, node_rows: NodeRows, progress: Progress
) -> NodeScores:
    """`node_rows` must have rows."""
    entries, columns, scratch, output = _scored(sample, recipe, node_rows, progress, None)
    found = []
    for column, score in enumerate(scratch.scores):
        progress.check()
        status, split = int(score[structures.STATUS]), None
        if status not in WITHOUT_SPLIT:
            line, sides = entries[column], scratch.sides[column]
            split = _scored_split(sample, recipe, column, score, line, sides, columns)
            has_blanks = (
                line[-1] >= structures.FIRST_BLANK_ENTRY and not recipe.traits.shares_blanks
            )
            side = int(score[structures.BLANK_SIDE]) if has_blanks else None
            split = with_blank_shares(split, sample, recipe, node_rows, side)
        gain, penalty, merit = score[
            [structures.GAIN, structures.PENALTY, structures.MERIT]
        ].tolist()
        categories = int(score[structures.CATEGORIES])
        found.append(ColumnScore(status, gain, penalty, merit, split, categories))
    return NodeScores(found, int(output.splits[0, growth.COLUMN]), float(scratch.average_gain[0]))


def winner_at(sample: Sample, recipe: Recipe, node_rows: NodeRows, progress: Progress) -> int:
    """As `NodeScores.winner`, on one thread."""
    return int(_scored(sample, recipe, node_rows, progress, 1)[-1].splits[0, growth.COLUMN])


def _scored(
    sample: Sample, recipe: Recipe, node_rows: NodeRows, progress: Progress, threads: int | None
) -> tuple[LongGrid, Columns, Scratch, growth.Output]:
    rules = rules_of(sample, recipe)
    columns = columns_of(sample, rules, progress, threads)
    scratch, output = new_scratch(rules, columns), new_output(rules, 1)
    entries, cases, branch = root_of(sample, node_rows, progress, threads)
    cancelled = np.frombuffer(progress.cancel_flag, np.uint8)
    growth.grow_nodes(entries, cases, branch, 0, rules, columns, scratch, output, cancelled)
    progress.check()
    return entries, columns, scratch, output


def _scored_split(
    sample: Sample,
    recipe: Recipe,
    column: int,
    score: Floats,
    line: Longs,
    sides: Ints,
    columns: Columns,
) -> Split:
    """What the kernel found for one column, without its blanks."""
    split, method = Split(column, sample.dataset.fields[column], ()), recipe.traits
    if score[structures.HIGH_RANK] == structures.BLANK_RANK:
        return replace(split, breaks=())
    if not (split.field.categories or method.tests_significance):
        low, high = score[[[structures.LOW_RANK], [structures.HIGH_RANK]]].astype(np.int64)
        return replace(split, breaks=tuple(thresholds(sample, method, column, low, high).tolist()))
    if method.branch_per_category:
        return split
    ranks = line >> structures.RANK_SHIFT
    ranks = ranks[(np.diff(ranks, prepend=-1) > 0) & (ranks != structures.BLANK_RANK)]
    if not split.field.categories:
        bands = np.unique(np.searchsorted(columns.band_ends[column], ranks))
        return replace(split, breaks=breaks_between(sample, column, bands, sides[bands]))
    groups = (ranks[sides[ranks] == branch].tolist() for branch in range(sides[ranks].max() + 1))
    return replace(split, groups=tuple(map(tuple, groups)))


def relaxed(recipe: Recipe) -> Recipe:
    """Without the rules that keep a column from being scored at all."""
    method = recipe.traits.unguarded.name
    return replace(recipe, method=method, min_leaf=2 * structures.C45_TIE, min_gain=0)


def with_blank_shares(
    split: Split, sample: Sample, recipe: Recipe, node_rows: NodeRows, blank_side: int | None = None
) -> Split:
    """The split with its blanks sent down a given branch, or else where the method sends them."""
    count = split.value_branches
    if blank_side is not None or count == 1:
        return replace(
            split.with_blanks_to(1 if blank_side is None else blank_side), saw_blanks=True
        )
    weights = sample.weights(node_rows.rows) * node_rows.shares
    branches = split.branches(sample.dataset.features[split.column].values[node_rows.rows])
    blanks, *known = np.bincount(branches + 1, weights, count + 1).tolist()
    split = replace(split, saw_blanks=blanks > 0)
    if recipe.traits.shares_blanks:
        return replace(split, blank_shares=tuple((np.array(known) / (sum(known) or 1)).tolist()))
    if not blanks:
        return split.with_blanks_to(
            int(np.argmax(np.array(known) >= max(known) - structures.C45_TIE))
        )
    return min(
        map(split.with_blanks_to, reversed(range(count))),
        key=lambda side: sample.target.loss(
            branch_totals(side, sample, node_rows)[0], recipe.criterion
        ).sum(),
    )


def branch_totals(split: Split, sample: Sample, node_rows: NodeRows) -> tuple[FloatGrid, Floats]:
    """The totals of each branch as the criterion sees them, and those of the blanks left out."""
    count = split.branch_count
    parts = split.branches(sample.dataset.features[split.column].values[node_rows.rows])
    parts[parts < 0] = count if split.blank_branch is None else split.blank_branch
    totals = node_rows_totals(sample, node_rows, parts, count + 1)
    return totals[:-1], totals[-1]


def node_rows_totals(
    sample: Sample, node_rows: NodeRows, parts: np.ndarray | None = None, part_count: int = 1
) -> FloatGrid:
    weights = sample.weights(node_rows.rows) * node_rows.shares
    parts = np.zeros(len(weights), np.int64) if parts is None else parts
    return sample.totals_by_part(parts, part_count, node_rows.rows, weights)
