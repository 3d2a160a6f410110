"""From the search's draft to a tree of real splits, counted on every real row."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.kernels.structures import RELATIVE_TIE
from engine.learning.dataset import Sample
from engine.learning.grow.assembling import tree_of
from engine.learning.guided.binned_table import BinnedTable
from engine.learning.guided.natural_cuts import natural_threshold
from engine.learning.guided.search import Draft, Question, Search
from engine.learning.guided.tallies import CASE_TOLERANCE
from engine.model.options import Recipe
from engine.model.split import Split
from engine.model.tree import Tree

MOST_OF_REAL_GAIN = 2.0  # a question's gain counts for no more than so many times its real one
# A question that changes the answer is worth more than one that only tells rates apart.
FOR_RATES, FOR_ANSWERS = 0.85, 0.3
MOST_ANSWERS_PER_GAIN = 4  # more right answers than so many times the gain are taken for luck


@dataclass(eq=False)
class Pending:
    """A node of the tree, with the draft that says what it may ask."""

    node: int
    draft: Draft
    real: Longs  # among the evidence's cases
    rows: Longs  # in the table


@dataclass(eq=False)
class Counter:
    """Node ids count up as the questions are taken, so more can be added below the leaves."""

    sample: Sample
    table: BinnedTable
    search: Search
    totals: list[Floats] = field(default_factory=list)
    worth: list[float] = field(default_factory=list)  # a question's gain over its price
    turns: list[int] = field(default_factory=list)  # see `Question.turn`
    splits: dict[int, tuple[Split, int]] = field(default_factory=dict)

    def root(self) -> Pending:
        rows = self.sample.rows
        self.totals = list(self._totals(rows, np.zeros(len(rows), np.int64), 1))
        self.worth, self.turns = [0.0], [0]
        return Pending(0, self.search.root, np.arange(self.search.tallier.real_count), rows)

    def take(self, nodes: list[Pending]) -> list[Pending]:
        """Make the questions that are chosen at and below these nodes. Returns the leaves."""
        waiting, leaves = deque(nodes), []
        while waiting:
            self.search.progress.check()
            at = waiting.popleft()
            if not (question := at.draft.chosen):
                leaves.append(at)
            elif below := self._divided(at, question):
                waiting += below
            elif self.search.recipe.min_gain:
                at.draft.chosen = None
            else:  # the real rows don't bear it out, so go on as most of them would
                at.draft = max(question.sides, key=lambda side: len(side.cases))
                waiting.appendleft(at)
        return leaves

    def tree(self, recipe: Recipe) -> Tree:
        return tree_of(self.sample, recipe, np.array(self.totals), self.splits)

    def _divided(self, at: Pending, question: Question) -> list[Pending]:
        """The two nodes below; none if the real rows don't allow the question."""
        sample, tallier = self.sample, self.search.tallier
        values = sample.dataset.features[self.table.positions[question.column]].values
        own, seen = values[at.rows], values[tallier.evidence.rows[at.real]]
        if not (split := self._split(at, question, own, seen)):
            return []
        sides, seen_sides = split.branches(own), split.branches(seen)
        blank = sides < 0
        blank_side = int(question.goes_right[-1])
        if not blank.any() and split.value_branches > 1:
            blank_side = int(np.bincount(sides, sample.weights(at.rows), 2).argmax())
        sides[blank], seen_sides[seen_sides < 0] = blank_side, blank_side
        sizes = np.bincount(sides, sample.sizes(at.rows), 2).astype(float)
        if not self._are_enough(sizes):
            return []
        totals = self._totals(at.rows, sides, 2)
        if not self._gains_enough(self.totals[at.node], totals) or not tallier.noise(at.real):
            return []
        first = len(self.totals)
        split = replace(split.with_blanks_to(blank_side), saw_blanks=bool(blank.any()))
        self.splits[at.node] = split, first
        self.worth[at.node] = self._worth(at, question, seen_sides)
        self.totals += list(totals)
        self.turns[at.node] = question.turn
        self.worth += [0.0, 0.0]
        self.turns += [0, 0]
        return [
            Pending(
                first + side,
                draft,
                at.real.compress(seen_sides == side),  # several times as fast as indexing
                at.rows.compress(sides == side),
            )
            for side, draft in enumerate(question.sides)
        ]

    def _are_enough(self, sizes: Floats) -> bool:
        recipe = self.search.recipe
        has_full_sides = sizes.min() >= recipe.min_leaf - CASE_TOLERANCE
        return bool(has_full_sides and sizes.sum() >= recipe.min_split - CASE_TOLERANCE)

    def _gains_enough(self, whole: Floats, sides: FloatGrid) -> bool:
        target, recipe = self.sample.target, self.search.recipe
        if not recipe.min_gain:
            return True
        saved = target.loss(whole, recipe.criterion) - target.loss(sides, recipe.criterion).sum()
        return bool(saved / target.split_weight(whole) >= recipe.min_gain * (1 - RELATIVE_TIE))

    def _worth(self, at: Pending, question: Question, sides: Longs) -> float:
        tallier = self.search.tallier
        real_gain = float(tallier.real_gains(sides, at.real, 2)[0])
        before, *after = (tallier.right_answers(d.tally) for d in (at.draft, *question.sides))
        gain = min(question.gain, MOST_OF_REAL_GAIN * real_gain)
        if tallier.has_guide:  # real cases alone change answers by luck too often
            more_right = min(sum(after) - before, MOST_ANSWERS_PER_GAIN * gain)
            gain = FOR_RATES * gain + FOR_ANSWERS * more_right
        return max(gain, 0) / (question.price + question.reading_cost)

    def _split(self, at: Pending, question: Question, own: Floats, seen: Floats) -> Split | None:
        """Without its blanks' shares. None if the node's rows can't be divided so."""
        column, goes_right = self.table.columns[question.column], question.goes_right
        position = self.table.positions[question.column]
        field = self.sample.dataset.fields[position]
        if column.tops is None:
            assert column.bin_of_category is not None
            codes = np.flatnonzero(np.bincount(own[~np.isnan(own)].astype(np.int64)))
            right = goes_right[column.bin_of_category[codes]]
            if right.any() and not right.all():
                groups = tuple(codes[~right].tolist()), tuple(codes[right].tolist())
                return Split(position, field, (0, 0), groups=groups)
        else:
            bins = self.search.tallier.codes[question.column, at.real]
            right = goes_right[bins[bins < column.size]]
            if right.any() and not right.all():
                threshold = natural_threshold(
                    question, self.search, field=field, tops=column.tops, real=at.real, values=seen
                )
                breaks = None if threshold is None else (threshold,)
                return Split(position, field, (0, 0), breaks) if breaks else None
        # All the values go one way, so the question can only be whether there is one.
        if not len(right) or right[0] == goes_right[-1]:
            return None
        if right[0]:  # the blanks' own branch comes last
            question.goes_right, question.sides = ~goes_right, question.sides[::-1]
        return Split(position, field, (0, 0), breaks=())

    def _totals(self, rows: Longs, parts: Longs, count: int) -> FloatGrid:
        sample = self.sample
        return sample.totals_by_part(parts, count, rows, sample.weights(rows))
