"""The grower of the default tree. Its questions need not be the best on their own rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.kernels.structures import C45_NEAREST_NEIGHBOURS
from engine.learning.dataset import Sample
from engine.learning.grow.grafting import grafted
from engine.learning.grow.growing import grow_tree
from engine.learning.grow.kernel_inputs import NodeRows
from engine.learning.grower import Contest, Grower, StandIn
from engine.learning.guided import reasons
from engine.learning.guided.counting import Counter
from engine.learning.guided.guided_tree import (
    SLIDER_LEAVES,
    SMALLEST_LEAF,
    WORTH_ITS_PRICE,
    groundwork_for,
    grow_guided,
)
from engine.learning.guided.node_merits import NodeMerits
from engine.learning.prune.sequence import PruningSequence, Sizes
from engine.learning.recipes import FEW_ROWS, TOO_FEW_TO_PRUNE
from engine.model.methods import BY_WORTH, C45, CART, ID3
from engine.model.options import Recipe, TreeOptions
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.phrases import counted, quoted
from engine.progress import Progress

SPARE_SHARE, SPARE_LEAVES = 0.25, 2  # beyond a size, since a sequence skips some sizes


class GuidedGrower(Grower):
    uses_kernels = False

    def stand_in(self, sample: Sample) -> StandIn | None:
        """A textbook method, where the table is too small for a forest."""
        if sample.size >= FEW_ROWS:
            return None
        if sample.target.methods:
            return StandIn(CART, f"CART, because {counted(sample.size, 'row')} are few.")
        if not sample.target.classes:
            return StandIn(CART, f"CART, because {quoted(sample.target.name)} is a number.")
        rows = counted(sample.size, "row")
        if sample.size < TOO_FEW_TO_PRUNE:
            reason = f"ID3: with only {rows}, the tree describes them and claims no more."
            return StandIn(ID3, reason)
        if _has_near_values(sample):
            return StandIn(CART, f"CART: {rows} are few, and C4.5 can't part values so close.")
        return StandIn(C45, f"C4.5: {rows} are too few to choose a size by validation.")

    def grow(
        self,
        sample: Sample,
        recipe: Recipe,
        options: TreeOptions,
        progress: Progress,
        threads: int | None,
    ) -> Sizes:
        return _within_max_leaves(grow_guided(sample, recipe, options, progress))

    def grow_branches(
        self,
        stump: Tree,
        parts: dict[int, NodeRows],
        sample: Sample,
        options: TreeOptions,
        progress: Progress,
        threads: int | None,
    ) -> Sizes:
        """Each branch is grown as a table of its own."""
        recipe, below, worths = _from_depth(stump.recipe, 1), {}, [np.zeros(stump.id_count)]
        for node, part in parts.items():
            if stump.row_counts[node] >= 2 * SMALLEST_LEAF:
                sizes = self.grow(sample.subset(part.rows), recipe, options, progress, threads)
                assert sizes.worth is not None
                below[node], worths[0][node] = sizes.largest, sizes.worth[ROOT]
                worths.append(sizes.worth)
        if below:  # the whole has the least of their limits, and the most of their noise
            least = min(tree.recipe.min_leaf for tree in below.values())
            noisiness = max(tree.recipe.noisiness for tree in below.values())
            stump = replace(
                stump, recipe=replace(stump.recipe, min_leaf=least, noisiness=noisiness)
            )
        tree, risk = grafted(stump, below), sample.target.estimate_risk
        return _within_max_leaves(Sizes(tree, risk, worth=np.concatenate(worths)))

    def grow_below(
        self,
        sample: Sample,
        recipe: Recipe,
        node_rows: NodeRows,
        progress: Progress,
        threads: int | None = None,
    ) -> Tree:
        own_recipe = _from_depth(recipe, node_rows.depth)
        if own_recipe.max_depth == 0 or recipe.max_leaves == 1:  # one leaf, whoever grows it
            return grow_tree(sample, recipe, progress, threads, node_rows)
        here = sample.subset(node_rows.rows)
        groundwork = groundwork_for(here, own_recipe, 0, progress)
        search = groundwork.search(own_recipe, progress)
        search.extend([search.root], most=(recipe.max_leaves or SLIDER_LEAVES) - 1)
        counter = Counter(here, groundwork.table, search)
        counter.take([counter.root()])
        return counter.tree(recipe)

    def usual_step(self, sequence: PruningSequence) -> int | None:
        return sequence.step_at(WORTH_ITS_PRICE) if sequence.tree.recipe.prune == BY_WORTH else None

    def leaves_to_grow(self, size: int) -> int:
        """The slider's larger trees would be half of the work."""
        return size + int(SPARE_SHARE * size) + SPARE_LEAVES

    def resampled_winners(
        self, sample: Sample, recipe: Recipe, node_rows: NodeRows, seed: int, progress: Progress
    ) -> Iterator[int]:
        return NodeMerits(sample, recipe, node_rows, seed, progress).resampled_winners(seed)

    def size_reason(self, tree: Tree, options: TreeOptions) -> str | None:
        return reasons.size_reason(tree, options)

    def leaf_reason(self, tree: Tree) -> str | None:
        is_full = tree.leaf_count == tree.recipe.max_leaves
        return None if is_full else "no question here would add enough to hold on new rows"

    def merits(
        self, sample: Sample, recipe: Recipe, node_rows: NodeRows, seed: int, progress: Progress
    ) -> NodeMerits | None:
        """None for a tree that an earlier version grew, by other rules."""
        if not recipe.allows_for_luck:
            return None
        return NodeMerits(sample, recipe, node_rows, seed, progress)

    def standing_text(self, contest: Contest) -> str:
        score = f"{contest.measure} {contest.own_score}"
        if contest.is_own_higher:
            return f"{score}, above any two-way split ({contest.top_score})"
        return f"{score}; on these rows the highest is {contest.top_name} ({contest.top_score})"

    def rival_text(self, contest: Contest) -> str:
        top = f"{contest.top_score} for {contest.top_name}"
        return f"Not in use. It scores {contest.own_score}, against {top}."

    def draft_text(self, contest: Contest) -> str:
        top = f"{contest.top_score}, on {contest.top_name}"
        return f"{contest.measure} {contest.own_score}. The best two-way split here scores {top}."


def _has_near_values(sample: Sample) -> bool:
    columns = sample.columns(list(range(len(sample.dataset.features))))
    steps = (np.diff(np.unique(values[sample.rows])) for values in columns)
    return any((each <= C45_NEAREST_NEIGHBOURS).any() for each in steps)


def _from_depth(recipe: Recipe, depth: int) -> Recipe:
    """For a tree whose root stands at that depth of the whole."""
    if recipe.max_depth is None:
        return recipe
    return replace(recipe, max_depth=max(recipe.max_depth - depth, 0))


def _within_max_leaves(sizes: Sizes) -> Sizes:
    if not (max_leaves := sizes.largest.recipe.max_leaves):
        return sizes
    assert sizes.worth is not None
    tree, _ = sizes.sequence.pruned(sizes.sequence.step_within(max_leaves))
    return Sizes(tree.without_ghosts(), sizes.risk, worth=sizes.worth[tree.ids])
