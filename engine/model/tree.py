"""The immutable tree: its shape, with the totals and the answer of each node."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.data.field import Field
from engine.errors import UserError
from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.model import base_rates
from engine.model.answer_policy import AnswerPolicy
from engine.model.expectation import Expectation, expectation_of
from engine.model.grounds import Grounds
from engine.model.methods import Method
from engine.model.money import settled_answers
from engine.model.node import Node
from engine.model.options import Recipe
from engine.model.tree_shape import (
    KEY_ARRAYS,
    ROOT,
    SPLIT_ARRAYS,
    TreeShape,
    same_after_cuts,
    spans,
)
from engine.statistics import shares_of
from engine.targets.payoffs import MoneyTerms
from engine.targets.target import Target

TIED_PROBABILITY = 1e-9  # the first choice this close to the best is the answer
FEWEST_ROWS_FOR_RATES = 50
DOUBT_OF_LUCK = 1.0  # the luck that is taken off a level may be wrong by so many times itself
NODE_ARRAYS = (*SPLIT_ARRAYS, "blank_share", "totals", "real_counts", "weight_squares")

Kept = TypeVar("Kept")


def best_choice(merits: FloatGrid) -> Longs:
    """For each row of merits."""
    # Column by column: numpy reduces a short last axis slowly.
    columns = np.ascontiguousarray(merits.T)
    return np.argmax(columns >= columns.max(axis=0) - TIED_PROBABILITY, axis=0)


@dataclass(frozen=True, eq=False)
class Tree(TreeShape):
    """Pruning and edits return a new tree with the same node ids."""

    target: Target
    recipe: Recipe
    totals: FloatGrid  # with sampling and class weights; the target knows its columns
    real_counts: FloatGrid  # see `counts`; no columns where `totals` are cases themselves
    weight_squares: FloatGrid  # the sum over cases of the sampling weight squared; or no columns
    policy: AnswerPolicy = AnswerPolicy()  # noqa: RUF009 (it is immutable)
    grounds: Grounds = Grounds()  # noqa: RUF009

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.classes

    @property
    def method(self) -> Method:
        return self.recipe.traits

    @property
    def has_sampling_weights(self) -> bool:
        return self.weight_squares.size > 0

    @property
    def is_weighted(self) -> bool:
        """So that its totals are not its counts."""
        return self.has_sampling_weights or self.target.has_class_weights

    @property
    def is_for_teaching(self) -> bool:
        """So few rows make no rates worth reading, and such tables are there to show the method."""
        return self.root.rows < FEWEST_ROWS_FOR_RATES

    @property
    def is_about_all_classes(self) -> bool:
        """Of three or more, while the user has singled out none."""
        is_singled_out = self.target.is_interest_chosen or bool(self.policy.payoffs)
        return len(self.classes) > 2 and not is_singled_out

    # Nodes

    @property
    def root(self) -> Node:
        return Node(self, ROOT)

    def node(self, node_id: int) -> Node:
        """A node of the tree, or a ghost."""
        if not self.has(node_id):
            raise UserError(f"The tree has no node {node_id}.")
        return Node(self, int(node_id))

    def walk(self) -> Iterator[Node]:
        """Every node before its children, in the order in which they are drawn."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.listed(node.children)))

    # What the training rows come to, per node

    @cached_property
    @same_after_cuts
    def weight(self) -> Floats:
        """With class weights applied."""
        return self.target.weight(self.totals)

    @property
    def counts(self) -> FloatGrid:
        """Real cases, in the columns of `Target.amounts`. Shared blanks leave fractions."""
        return self.real_counts if self.real_counts.size else self.target.amounts(self.totals)

    @cached_property
    @same_after_cuts
    def row_counts(self) -> Floats:
        return self.counts.sum(axis=1)

    @cached_property
    @same_after_cuts
    def real_totals(self) -> FloatGrid:
        """With sampling weights but no class weights: what levels are made of."""
        if not self.target.has_class_weights:
            return self.totals
        return self.totals / self.target.class_weights if self.has_sampling_weights else self.counts

    @cached_property
    @same_after_cuts
    def effective_rows(self) -> Floats:
        """Kish's effective size, which margins rest on."""
        if not self.has_sampling_weights:
            return self.row_counts
        weight = self.target.weight(self.real_totals)
        return weight**2 / np.maximum(self.weight_squares[:, 0], 1e-300)

    @cached_property
    @same_after_cuts
    def _losses(self) -> Floats:
        return self.target.loss(self.totals, self.recipe.criterion)

    @cached_property
    def split_gains(self) -> Floats:
        """For each of `inner_ids`, the impurity that its split removes."""
        if not len(inner := self.inner_ids):
            return np.zeros(0)
        return np.maximum(self._losses[inner] - self.sum_over_children(self._losses, inner), 0)

    @cached_property
    def gains_below(self) -> Floats:
        """Per node, the impurity that all the splits from there down remove."""
        left = self._losses.copy()
        for level in reversed(self.levels_with_ghosts[:-1]):
            if len(inner := level[self.child_count[level] > 0]):
                left[inner] = self.sum_over_children(left, inner)
        return self._losses - left

    def pooled_totals(self, node_ids: list[int]) -> Floats:
        """The `leading_totals` of these nodes as one."""
        totals = self.leading_totals[node_ids]
        return totals[0] if len(node_ids) == 1 else self.target.pooled(totals)

    # What it says of new rows, per node

    @cached_property
    @same_after_cuts
    def observed(self) -> FloatGrid:
        """As `estimates`, of the node's own rows alone. A node without rows has its parent's."""
        estimates = self.target.estimates(self.totals)
        is_empty = ~self.target.has_estimates(self.totals)
        if is_empty.any():
            for level in self.levels_with_ghosts[1:]:
                heirs = level[is_empty[level]]
                estimates[heirs] = estimates[self.parent[heirs]]
        return estimates

    @cached_property
    @same_after_cuts
    def expectation(self) -> Expectation:
        """What new rows should show, allowing for the luck that chose each split."""
        return base_rates.expectation(self) if self.grounds.base_rate else expectation_of(self)

    @property
    def answers_by_expectation(self) -> bool:
        """Then the expected figure leads wherever one is shown; otherwise the observed one does."""
        return self.recipe.allows_for_luck or self.recipe.shrinkage > 0

    @cached_property
    @same_after_cuts
    def estimates(self) -> FloatGrid:
        """What it answers by, such as the class probabilities, with class weights, or the mean."""
        if not self.answers_by_expectation:
            return self.observed
        target, expected = self.target, self.expectation.estimates
        return shares_of(expected * target.class_weights) if target.has_class_weights else expected

    @cached_property
    @same_after_cuts
    def expected_totals(self) -> FloatGrid:
        """The `real_totals` that as many new rows should come to."""
        return self.target.totals_at(self.expectation.estimates, self.real_totals)

    @property
    def leading_totals(self) -> FloatGrid:
        """Those whose level stands beside the answer."""
        return self.expected_totals if self.answers_by_expectation else self.real_totals

    def expected_range(self, node_ids: Longs) -> tuple[Floats, Floats]:
        """The 95% range of the true level."""
        if self.grounds.base_rate:
            return base_rates.expected_range(self, node_ids)
        target, expected = self.target, self.expected_totals[node_ids]
        level = target.level(expected)
        low, high = target.level_range(expected, self.expectation.independent_rows[node_ids])
        doubt = DOUBT_OF_LUCK * (target.level(self.real_totals[node_ids]) - level)
        wider = np.where(node_ids == ROOT, 1, target.widening(expected))
        below, above = wider * (level - low), wider * (high - level)
        ends = level - np.hypot(below, doubt), level + np.hypot(above, doubt)
        return np.clip(ends[0], *target.level_limits), np.clip(ends[1], *target.level_limits)

    @cached_property
    def node_answers(self) -> Floats:
        return self.decide(self.estimates, np.arange(self.id_count))

    @cached_property
    def predicted_class(self) -> Longs:
        """`node_answers` as positions, where the target has choices."""
        return self.node_answers.astype(np.int64)

    def decide(self, blends: FloatGrid, leaves: NDArray[Any]) -> Floats:
        """The answer for each row, from its blend of `estimates` and its main leaf.

        Among choices, that is the leaf's fixed answer, or else the one with the best merit.
        """
        if not self.target.choices:
            return blends[:, 0]
        best = best_choice(self.target.merits(blends, self.policy.payoffs)).astype(float)
        fixed = self.fixed_answers
        return best if fixed is None else np.where(fixed[leaves] >= 0, fixed[leaves], best)

    @cached_property
    def fixed_answers(self) -> Longs | None:
        """Per node, one that was set by hand or that its rows' money settles; or else -1."""
        policy = self.policy
        is_settled = policy.varying or policy.budget is not None
        if not (is_settled or policy.answers):
            return None
        fixed = settled_answers(self) if is_settled else np.full(self.id_count, -1)
        fixed[list(policy.answers)] = list(policy.answers.values())
        return fixed

    def remembered(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """For all the trees that have these totals, however they are cut."""
        if key not in self._shared:
            self._shared[key] = make()
        kept: Kept = self._shared[key]
        return kept

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process leaves behind what was remembered."""
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}

    # Changes

    def with_policy(self, policy: AnswerPolicy) -> Tree:
        return self._with_same_totals(policy=policy)

    def looking_for(self, class_of_interest: int | None) -> Tree:
        """None leaves it to a guess."""
        return self._with_same_totals(target=self.target.looking_for(class_of_interest))

    def with_terms(self, terms: MoneyTerms) -> Tree:
        is_same = terms == self.target.terms
        return self if is_same else self._with_same_totals(target=replace(self.target, terms=terms))

    def with_titles(self, titles: Mapping[str, str]) -> Tree:
        """With its columns shown under these, and the others under their names."""

        def titled(field: Field) -> Field:
            title = titles.get(field.name, "")
            return field if title == field.shown_as else replace(field, shown_as=title)

        fields = (*self.features, self.target.field)
        if all(titled(field) is field for field in fields):
            return self
        target = replace(self.target, field=titled(self.target.field))
        return self._with_same_totals(features=tuple(map(titled, self.features)), target=target)

    def cut_at(self, node_ids: Longs | Iterable[int]) -> Tree:
        """The tree with these nodes made leaves."""
        is_cut = self.is_cut.copy()
        is_cut[np.asarray(node_ids, np.int64)] = True
        return self._with_same_totals(is_cut=is_cut & (self.branch_count > 0))

    def _with_same_totals(self, **changes: Any) -> Tree:
        tree = replace(self, **changes)
        vars(tree)["_shared"] = self._shared
        return tree

    def uncut(self) -> Tree:
        return replace(self, is_cut=np.zeros_like(self.is_cut)) if self.is_cut.any() else self

    def without_ghosts(self) -> Tree:
        """The same tree with nothing that was cut, its nodes renumbered level by level."""
        arrays = {name: getattr(self, name)[self.ids] for name in NODE_ARRAYS}
        counts = self.child_count[self.ids]
        for name in SPLIT_ARRAYS:
            arrays[name][counts == 0] = 0
        kept = spans(arrays["key_start"], arrays["key_count"])
        arrays |= {name: getattr(self, name)[kept] for name in KEY_ARRAYS}
        arrays["key_start"][:] = np.cumsum(arrays["key_count"]) - arrays["key_count"]
        arrays["first_child"][:] = np.where(counts, 1 + np.cumsum(counts) - counts, 0)
        return replace(self, policy=self.policy.renumbered(self.ids), **arrays)
