"""The grower of the textbook methods: each node takes its best split, by the method's traits."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.kernels import compiler
from engine.learning.dataset import Sample
from engine.learning.grow.grafting import grafted
from engine.learning.grow.growing import best_first, grow_tree
from engine.learning.grow.kernel_inputs import NodeRows
from engine.learning.grow.node_scores import winner_at
from engine.learning.grower import RESAMPLES, Contest, Grower
from engine.learning.prune.sequence import Sizes
from engine.model.options import Recipe, TreeOptions
from engine.model.tree import Tree
from engine.progress import Progress
from engine.threads import in_parallel, thread_count

MOST_RESAMPLED_CELLS = 100_000_000  # in all resamples together, beyond which there are fewer
FEWEST_RESAMPLES = 20
MOST_CELLS_AT_ONCE = 5_000_000


class GreedyGrower(Grower):
    uses_kernels = True

    def grow(
        self,
        sample: Sample,
        recipe: Recipe,
        options: TreeOptions,
        progress: Progress,
        threads: int | None,
    ) -> Sizes:
        return Sizes(grow_tree(sample, recipe, progress, threads), sample.target.answer_risk)

    def grow_branches(
        self,
        stump: Tree,
        parts: dict[int, NodeRows],
        sample: Sample,
        options: TreeOptions,
        progress: Progress,
        threads: int | None,
    ) -> Sizes:
        recipe = stump.recipe
        below = {n: grow_tree(sample, recipe, progress, threads, part) for n, part in parts.items()}
        tree = grafted(stump, below)
        if recipe.max_leaves:
            tree = best_first(tree, recipe.max_leaves)
        return Sizes(tree, sample.target.answer_risk)

    def grow_below(
        self,
        sample: Sample,
        recipe: Recipe,
        node_rows: NodeRows,
        progress: Progress,
        threads: int | None = None,
    ) -> Tree:
        return grow_tree(sample, recipe, progress, threads, node_rows)

    def resampled_winners(
        self,
        sample: Sample,
        recipe: Recipe,
        node_rows: NodeRows,
        seed: int,
        progress: Progress,
    ) -> Iterator[int]:
        """A customer's rows are drawn together, counted cases apart."""
        compiler.prepare(compiler.WORTH_LOADING)
        rows, keys = node_rows.rows, sample.dataset.dependence.customer_keys
        sizes, rng = sample.sizes(rows), np.random.default_rng(seed)
        owners = None if keys is None else np.unique(keys[rows], return_inverse=True)[1]

        def drawn() -> NodeRows:
            if owners is None:
                times = rng.multinomial(round(sizes.sum()), sizes / sizes.sum()) / sizes
            else:
                count = owners.max() + 1
                times = rng.multinomial(count, np.ones(count) / count)[owners].astype(float)
            is_drawn = times > 0
            return NodeRows(rows[is_drawn], (node_rows.shares * times)[is_drawn], node_rows.depth)

        winner = partial(winner_at, sample, recipe, progress=progress.silent())
        count = _resample_count(sample, recipe)
        # Each holds a copy of the node's rows.
        at_once = thread_count(None) if sample.cells <= MOST_CELLS_AT_ONCE else 1
        for done in range(0, count, at_once):
            yield from in_parallel(winner, [drawn() for _ in range(min(at_once, count - done))])

    def standing_text(self, contest: Contest) -> str:
        return (
            f"{contest.measure} {contest.own_score}; on these rows the method would choose "
            f"{contest.top_name} ({contest.top_score})"
        )

    def rival_text(self, contest: Contest) -> str:
        if contest.is_tied:
            return (
                f"Tied with {contest.top_name}, which wins by standing further left in the table."
            )
        scores = f"{contest.own_score} against {contest.top_score}"
        return f"Lost to {contest.top_name}: {contest.measure} {scores}."

    def draft_text(self, contest: Contest) -> str:
        score = f"{contest.measure} {contest.own_score}"
        if contest.is_tied:
            return f"{score}: as good as the method's own choice."
        return f"{score}, against {contest.top_score} for the method's {contest.top_name}."


def _resample_count(sample: Sample, recipe: Recipe) -> int:
    work = sample.cells
    if recipe.traits.tests_significance:  # which compares every pair of a column's categories
        work += sum(len(field.categories) ** 2 for field in sample.dataset.fields)
    return int(np.clip(MOST_RESAMPLED_CELLS // work, FEWEST_RESAMPLES, RESAMPLES))
