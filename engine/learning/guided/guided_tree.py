"""Growing the default tree, and the larger ones that the slider reaches."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.learning.dataset import Sample
from engine.learning.guided.binned_table import BinnedTable, binned_table
from engine.learning.guided.counting import Counter
from engine.learning.guided.evidence import Evidence
from engine.learning.guided.forest import grow_forest
from engine.learning.guided.guide import Guide, guide_of
from engine.learning.guided.leads import Judge
from engine.learning.guided.prices import Prices
from engine.learning.guided.search import Search
from engine.learning.guided.tallies import Tallier
from engine.learning.prune.sequence import Sizes
from engine.model.options import Recipe, TreeOptions
from engine.progress import Progress

MOST_GUIDED = 10_000  # cases; more need no forest
MOST_LEAVES = 128  # of the default tree
SLIDER_LEAVES = 100  # the largest size on offer, unless the default tree has more
HOPE = 0.5  # of its price, a question must gain for those below it to be tried; less if clean
WORTH_ITS_PRICE = 1.0  # a question's worth is its gain over its price
LEAST_WORTH = 1e-3  # of the default search's questions. The slider's further ones have less
LEAST_TRUST = 0.15  # with less, the two sides of a question would be expected to be nearly alike
SMALLEST_LEAF, SMALLEST_CLEAN_LEAF = 5, 2  # cases
LEAVES_PER_ROOT = 3  # the usual least leaf is the square root of the cases, divided by this
SMALLER_FOR_CLASSES = 0.25  # and by this power of the classes beyond the first
ROOM_FOR_LEAVES = 10  # but it leaves room for so many leaves
MOST_ON_TRIAL = 3_000  # cases of the trial tree, which tells how noisy a table is
CLEAN, NOISY = 0.05, 0.3  # the share of the loss that it leaves
PURPOSE = 7  # sets its random numbers apart from those of folds


@dataclass(frozen=True, eq=False)
class Groundwork:
    """What the search knows of the real cases before it has a guide."""

    table: BinnedTable
    judge: Judge
    noisiness: float  # from 0, where exact rules decide the outcome, to 1
    rng: np.random.Generator

    def search(self, recipe: Recipe, progress: Progress, guided: Judge | None = None) -> Search:
        cases = np.arange((guided or self.judge).tallier.codes.shape[1])
        return Search(self.judge, guided, recipe, progress, cases)


def groundwork_for(sample: Sample, recipe: Recipe, seed: int, progress: Progress) -> Groundwork:
    rng = np.random.default_rng([seed, PURPOSE])
    table = binned_table(sample, rng, progress)
    tallier = Tallier(table.columns, table.codes, table.evidence, None, recipe.criterion, rng)
    judge = Judge(tallier, Prices(tallier, None))
    noisiness = _noisiness(judge, recipe, progress)
    judge = replace(judge, usual_leaf=_usual_leaf(sample, table.evidence, noisiness))
    return Groundwork(table, judge, noisiness, rng)


def _noisiness(judge: Judge, recipe: Recipe, progress: Progress) -> float:
    """By what a quick tree with small leaves fails to explain, whatever the user's limits."""
    tallier = judge.tallier
    least = SMALLEST_CLEAN_LEAF * tallier.evidence.repeats
    unlimited = Recipe(recipe.method, recipe.criterion, recipe.prune, min_leaf=least)
    cases = np.arange(min(tallier.real_count, MOST_ON_TRIAL))
    trial = Search(judge, None, unlimited, progress, cases)
    trial.choose(MOST_LEAVES, HOPE)
    return float(np.interp(trial.unexplained, (CLEAN, NOISY), (0, 1)))


def grow_guided(sample: Sample, recipe: Recipe, options: TreeOptions, progress: Progress) -> Sizes:
    """The largest tree. It may have more than `max_leaves`, if the default tree has."""
    progress.report("Growing the tree")
    groundwork = groundwork_for(sample, recipe, options.seed, progress)
    guided = _guided_judge(groundwork, recipe, progress)
    recipe = replace(recipe, noisiness=round(groundwork.noisiness, 2), had_forest=bool(guided))
    if not options.min_leaf:
        recipe = replace(recipe, min_leaf=_smallest_leaf(sample, groundwork))
    search = groundwork.search(recipe, progress, guided)
    search.choose(MOST_LEAVES, HOPE * groundwork.noisiness)
    counter = Counter(sample, groundwork.table, search)
    leaves = counter.take([counter.root()])
    chosen = list(counter.splits)

    room = (recipe.max_leaves or SLIDER_LEAVES) - len(leaves)
    search.extend([leaf.draft for leaf in leaves], most=room)
    counter.take(leaves)
    # The slider's further questions go in the order in which they came, before any of the others.
    # So a tree that was grown to fewer leaves has the same sizes, as far as it goes.
    worth = LEAST_WORTH / (2 + np.array(counter.turns))
    tree = counter.tree(recipe)
    own, trust = np.array(counter.worth)[chosen], tree.expectation.trust[tree.first_child[chosen]]
    own = np.where(trust < LEAST_TRUST, np.minimum(own, trust / LEAST_TRUST), own)
    worth[chosen] = np.maximum(own, LEAST_WORTH)
    return Sizes(tree, sample.target.estimate_risk, worth=worth)


def _guided_judge(groundwork: Groundwork, recipe: Recipe, progress: Progress) -> Judge | None:
    table, rng = groundwork.table, groundwork.rng
    if not (guide := _trusted_guide(table, rng, progress)):
        return None
    tallier = Tallier(table.columns, table.codes, table.evidence, guide, recipe.criterion, rng)
    return Judge(tallier, Prices(tallier, guide), groundwork.judge.usual_leaf)


def _trusted_guide(
    table: BinnedTable, rng: np.random.Generator, progress: Progress
) -> Guide | None:
    if table.codes.shape[1] > MOST_GUIDED:
        return None
    forest = grow_forest(table.columns, table.codes, table.evidence, rng, progress)
    return guide_of(forest, table.columns, table.codes, table.evidence, rng)


def _usual_leaf(sample: Sample, evidence: Evidence, noisiness: float) -> float:
    """It grows with the root of the table's size. Many classes and clean tables need less."""
    independent_cases, ways = sample.size / evidence.repeats, max(evidence.classes - 1, 1)
    usual = math.sqrt(independent_cases) / LEAVES_PER_ROOT / ways**SMALLER_FOR_CLASSES
    wanted = max(SMALLEST_LEAF, usual) * noisiness * evidence.repeats
    return min(wanted, sample.size / ROOM_FOR_LEAVES)


def _smallest_leaf(sample: Sample, groundwork: Groundwork) -> int:
    cases = float(np.interp(groundwork.noisiness, (0, 1), (SMALLEST_CLEAN_LEAF, SMALLEST_LEAF)))
    with_repeats = min(cases * groundwork.table.evidence.repeats, sample.size / ROOM_FOR_LEAVES)
    return round(max(cases, with_repeats, min(sample.target.fewest_rows, sample.size // 2)))
