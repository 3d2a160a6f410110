"""From what a node's rows show to what new rows can be expected to.

A split was chosen because its branches differ, so part of that difference is luck. Each split is
trusted as far as its chi-square exceeds the one that the search for it would find in noise. The
constants were fitted on made-up tables whose truth is known; see docs/methods.md.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.model.tree_shape import ROOT, spans
from engine.statistics import ratio
from engine.targets.target import Splits

if TYPE_CHECKING:
    from engine.model.tree import Tree

# Luck, as a chi-square:
BASE_LUCK = 1.0
LUCK_PER_LOG_COLUMNS, LUCK_PER_LOG_CUTS, LUCK_PER_LOG_PARTS = 1.5, 0.7, 2.5
CLEAN_LUCK = 0.4  # the share of all that which holds in a table without noise
MOST_CUTS = 64  # finer ones are nearly the same question
GROUPING_POWER = 1.5  # the best r groups of idle categories take 1 − r^−1.5 of their freedom
STEEPNESS = 2.5  # of trust, as the chi-square passes luck's
MANY_CATEGORIES = 12  # beyond these, a column's splits share one stock of luck
MOST_SHARE = 2.0  # of its parent's luck, that a branch can have
PURE_BY_LUCK = 5.0  # rows, in which a small variance is half believed
LITTLE_LEFT = 0.5  # of a node's variance, in its branches
NEGLIGIBLE = 1e-4  # of a branch's difference from its parent
TINY = 1e-12


class Expectation(NamedTuple):
    """Per node."""

    estimates: FloatGrid  # without class weights
    independent_rows: Floats  # its rows are as sure as so many unrelated ones
    trust: Floats  # the share of its difference from its parent that new rows should show again


def expectation_of(tree: Tree) -> Expectation:
    """Ghosts included, so that pruning moves no other node's figure."""
    target, observed = tree.target, tree.target.without_class_weights(tree.observed)
    repeats = _repeats(tree)
    independent_rows = tree.effective_rows / repeats
    if tree.recipe.shrinkage:
        expected, trust = _as_in_version_2(tree, observed)
        return Expectation(expected, independent_rows, trust)
    trust, variance = _trust(tree, repeats), target.variance(tree.real_totals)
    expected, weight = observed.copy(), target.split_weight(tree.real_totals)
    shares = weight / np.maximum(weight[tree.parent], TINY)
    for level in tree.levels_with_ghosts[1:]:
        above = tree.parent[level]
        # The luck of the splits above lies in rows that vary, so a pure branch has none of it.
        its_share = np.minimum(variance[level] / np.maximum(variance[above], TINY), MOST_SHARE)
        its_share += (1 - its_share) * PURE_BY_LUCK / (independent_rows[level] + PURE_BY_LUCK)
        # Together they have all of it, so that the parts add up, unless little is left to vary.
        together = _among_siblings(its_share * shares[level], above)
        its_share /= np.maximum(together, LITTLE_LEFT)
        fair = observed[level] - its_share[:, None] * (observed[above] - expected[above])
        step = target.nearest_possible(fair) - expected[above]
        estimates = expected[above] + trust[level, None] * step
        # So that a branch of 60,000 zeros is expected to give 0, and not 6e-10.
        luck = np.abs(estimates - observed[level]).max(axis=1)
        is_negligible = luck <= NEGLIGIBLE * np.abs(step).max(axis=1)
        expected[level] = np.where(is_negligible[:, None], observed[level], estimates)
    return Expectation(expected, independent_rows, trust)


def _among_siblings(values: Floats, parents: Longs) -> Floats:
    """For each node of a level, the sum over it and the other branches of its parent."""
    families = np.cumsum(np.diff(parents, prepend=parents[0]) != 0)
    return np.bincount(families, values)[families].astype(float)


def _repeats(tree: Tree) -> Floats:
    """Per node, how many of its rows prove as much as one: Kish's design effect."""
    excess = np.full(tree.id_count, tree.recipe.repeats - 1)
    for level in tree.levels_with_ghosts[1:] if tree.recipe.repeats > 1 else ():
        above = tree.parent[level]
        whole = _sameness(tree, above)  # the share of the customers that the split leaves whole
        share = np.nan_to_num(ratio(tree.row_counts[level], tree.row_counts[above]))
        excess[level] = excess[above] * (whole + (1 - whole) * share)
    return 1 + excess


def _sameness(tree: Tree, nodes: Longs) -> Floats:
    sameness = tree.recipe.sameness
    return np.array(sameness)[tree.column[nodes]] if sameness else np.zeros(len(nodes))


def _trust(tree: Tree, repeats: Floats) -> Floats:
    trust, ids = np.zeros(tree.id_count), np.concatenate(tree.levels_with_ghosts)
    if not len(inner := ids[tree.branch_count[ids] > 0]):
        return trust
    splits = _Splits(tree, inner)
    rows = tree.effective_rows[inner] / (1 + (repeats[inner] - 1) * _sameness(tree, inner))
    chi_square = np.maximum(splits.chi_square(rows), TINY)
    of_categories = np.zeros(tree.id_count)
    of_categories[inner] = np.maximum(1 - splits.luck_of_categories() / chi_square, 0)
    luck = splits.luck_of_search() * np.interp(tree.recipe.noisiness, (0, 1), (CLEAN_LUCK, 1))
    of_search = 1 / (1 + (luck / chi_square) ** STEEPNESS)
    of_split = of_search * _with_earlier_groupings(tree, of_categories)[inner]
    trust[splits.children] = splits.by_branch(of_split)
    return trust


def _with_earlier_groupings(tree: Tree, trust: Floats) -> Floats:
    """Many categories that are parted again look less apart, and yet are as real as before."""
    is_grouping = (tree.key_count > 0) & (tree.branch_count > 0)
    for column in np.unique(tree.column[is_grouping & (tree.key_count > MANY_CATEGORIES)]):
        asks = is_grouping & (tree.column == column)
        # On each path, the highest node that groups many of them.
        first = np.where(asks & (tree.key_count > MANY_CATEGORIES), np.arange(tree.id_count), -1)
        for level in tree.levels_with_ghosts[1:]:
            above = first[tree.parent[level]]
            first[level] = np.where(above >= 0, above, first[level])
        asks &= first >= 0
        earlier = trust[first[asks]]
        if not tree.method.ranks_categories_once:  # so they rest on fewer rows each
            rows_each = tree.row_counts / np.maximum(tree.key_count, 1)
            odds = earlier * np.nan_to_num(ratio(rows_each[asks], rows_each[first[asks]]))
            earlier = odds / np.maximum(odds + 1 - earlier, TINY)
        trust[asks] = np.maximum(trust[asks], earlier)
    return trust


class _Splits:
    """Some nodes that have a split. Arrays have an entry for each, unless they say otherwise."""

    def __init__(self, tree: Tree, inner: Longs) -> None:
        self.tree, self.inner, self.counts = tree, inner, tree.branch_count[inner]
        self.children = spans(tree.first_child[inner], self.counts)
        weight = tree.target.weight(tree.real_totals)
        self.shares = weight[self.children] / self._each(np.maximum(weight[inner], TINY))
        self.branches = self._summed(np.sign(self.shares))  # that have rows
        self.ways = tree.target.ways_to_differ(tree.real_totals[inner])
        self.keys = tree.key_count[inner]  # the categories that it groups, or its bands
        fields, columns = tree.features, tree.column[inner]
        self.is_number = np.array([not field.categories for field in fields])[columns]
        self.is_in_order = self.is_number | np.array([field.ordered for field in fields])[columns]

    def _each(self, values: Floats) -> Floats:
        """For each child."""
        return np.repeat(values, self.counts)

    def _summed(self, values: Floats) -> Floats:
        return np.add.reduceat(values, np.cumsum(self.counts) - self.counts, dtype=float)

    @cached_property
    def _evenness(self) -> Floats:
        """The share of a typical branch: a half for two equal ones, and less for unequal ones."""
        return (1 - self._summed(self.shares**2)) / np.maximum(self.branches - 1, 1)

    def chi_square(self, rows: Floats) -> Floats:
        target, totals = self.tree.target, self.tree.real_totals
        splits = Splits(totals[self.inner], totals[self.children], self.counts)
        return target.chi_square_of(splits, rows)

    def luck_of_search(self) -> Floats:
        """What the best of all the columns and cuts gains where none tells anything."""
        tree = self.tree
        has_two_values = np.array([bool(field.two_values) for field in tree.features])
        cuts = np.where(self.is_number, MOST_CUTS, self.keys - 1)
        cuts = np.minimum(cuts, tree.row_counts[self.inner])
        has_cuts = self.is_in_order & ~has_two_values[tree.column[self.inner]]
        has_cuts &= ~tree.is_per_category[self.inner]
        of_cuts = has_cuts * (self.branches - 1) * np.log(np.maximum(cuts, 1))
        # The smaller the part that it singles out, the more such parts a table has.
        part = 2 * self._evenness * tree.row_counts[self.inner] / tree.row_counts[ROOT]
        return (
            BASE_LUCK
            + LUCK_PER_LOG_COLUMNS * math.log(tree.recipe.column_count or len(tree.features))
            + LUCK_PER_LOG_CUTS * of_cuts
            - LUCK_PER_LOG_PARTS * np.log(np.clip(part, TINY, 1))
        )

    def luck_of_categories(self) -> Floats:
        """The degrees of freedom beyond the first: of the branches, and of grouping categories."""
        tree, inner = self.tree, self.inner
        of_branches = np.maximum((self.branches - 1) * self.ways - 1, 0)
        entropy = -self._summed(self.shares * np.log(np.maximum(self.shares, TINY)))
        grouped = np.maximum(self.keys - self.branches, 0) * ~self.is_in_order
        if tree.method.ranks_categories_once:  # on all rows, so few of its luck are at this node
            share = tree.row_counts[inner] / tree.row_counts[ROOT]
            grouped = grouped * np.where(self.keys > MANY_CATEGORIES, share, 1)
        return of_branches + grouped * (1 - np.exp(-GROUPING_POWER * entropy))

    def by_branch(self, trust: Floats) -> Floats:
        """For each child. Among many branches a small one is less sure; of two, both are alike."""
        shares, squares = self.shares, self._summed(self.shares**2)
        own = shares * (1 - 2 * shares + self._each(squares)) / np.maximum(1 - shares, TINY)
        odds = self._each(trust) * own
        return odds / np.maximum(odds + self._each((1 - trust) * self._evenness), TINY)


def _as_in_version_2(tree: Tree, observed: FloatGrid) -> tuple[FloatGrid, Floats]:
    """For a tree saved then. Each step down counts rows ÷ (rows + shrinkage), by the parent's."""
    expected, trust, rows = observed.copy(), np.ones(len(observed)), tree.effective_rows
    for level in tree.levels_with_ghosts[1:]:
        above = tree.parent[level]
        trust[level] = np.minimum(trust[above], rows[above] / (rows[above] + tree.recipe.shrinkage))
        expected[level] = expected[above] + trust[level, None] * (observed[level] - observed[above])
    return expected, trust
