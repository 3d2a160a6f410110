"""A split while the user shapes it. Each change gives a new draft."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from engine.explain.bands.rate_profile import AMOUNT, ROWS, RateProfile
from engine.kernels.arrays import FloatGrid
from engine.learning.hand_change import BLANKS_ALONE, Edit
from engine.learning.hand_splits import edit_of
from engine.model.conditions import branch_condition
from engine.model.node import Node
from engine.model.split import Split

MOST_NAMED = 6  # categories in a branch's label


@dataclass(frozen=True)
class SplitDraft:
    profile: RateProfile
    breaks: tuple[float, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()  # of positions in `profile.levels`
    blanks: int | None = None  # as in `Edit`; None where the node has none, or they are shared

    @classmethod
    def of(cls, profile: RateProfile, split: Split) -> SplitDraft:
        blanks = split.blank_branch if split.saw_blanks else None
        blanks = BLANKS_ALONE if blanks == split.value_branches else blanks
        if not profile.field.categories:
            return cls(profile, split.breaks or (), (), blanks)
        place_of = {branch: place for place, branch in enumerate(split.order)}
        branches = split.branches(profile.levels).tolist()
        labels = [place_of.get(branch, split.branch_count) for branch in branches]
        return cls(profile)._grouped(
            labels, None if blanks is None else place_of.get(blanks, blanks)
        )

    @property
    def value_branches(self) -> int:
        return len(self.groups) or len(self.breaks) + 1

    @cached_property
    def _value_tallies(self) -> FloatGrid:
        if not self.groups:
            return self.profile.bands(self.breaks)
        return np.array([self.profile.tallies[list(group)].sum(axis=0) for group in self.groups])

    @cached_property
    def split(self) -> Split:
        profile, amounts = self.profile, self._value_tallies[:, AMOUNT]
        split = Split(profile.column, profile.field, (), self.breaks)
        if self.groups:
            split = replace(split, breaks=None, groups=self._codes())
        if self.blanks is not None:
            branch = self.value_branches if self.blanks == BLANKS_ALONE else self.blanks
            return replace(split.with_blanks_to(branch), saw_blanks=True)
        if profile.tree.method.shares_blanks:
            if profile.tree.target.has_class_weights:
                branches = self._labels()[profile.row_levels]
                amounts = np.bincount(branches, profile.weights, len(amounts)).astype(float)
            return replace(split, blank_shares=tuple((amounts / amounts.sum()).tolist()))
        return split.with_blanks_to(int(np.argmax(amounts)))

    @cached_property
    def tallies(self) -> FloatGrid:
        """Per branch, with its blanks."""
        tallies = np.outer(self.split.blank_shares, self.profile.blanks)
        tallies[: self.value_branches] += self._value_tallies
        return tallies

    @property
    def divides(self) -> bool:
        return int(np.count_nonzero(self.tallies[:, ROWS])) > 1

    def label(self, branch: int, with_blanks: bool = True) -> str:
        condition = branch_condition(self.split, branch)
        return replace(condition, saw_blanks=self.split.saw_blanks and with_blanks).listing(
            MOST_NAMED
        )

    def edit(self, node: Node) -> Edit:
        return edit_of(node, self.split)

    def with_breaks(self, breaks: Iterable[float]) -> SplitDraft:
        """Blanks stay in their band; where bands come or go, with the middle of its rows."""
        draft = replace(self, breaks=tuple(sorted(set(breaks))))
        if self.blanks in (None, BLANKS_ALONE) or len(draft.breaks) == len(self.breaks):
            return draft
        shares = self.profile.shares
        edges = shares[[0, *self.profile.places(self.breaks), -1]]
        middle = edges[self.blanks :][:2].mean()
        band = np.searchsorted(shares[self.profile.places(draft.breaks)], middle)
        return replace(draft, blanks=int(band))

    def with_moved(self, levels: Collection[int], group: int) -> SplitDraft:
        """To a group, or after the last to a new one. In an order, those between go along."""
        labels = self._labels()
        moved = [*levels, *(self.groups[group] if group < len(self.groups) else ())]
        labels[range(min(moved), max(moved) + 1) if self.profile.has_order else moved] = group
        is_emptied = self.blanks not in (None, BLANKS_ALONE) and self.blanks not in labels
        return self._grouped(labels.tolist(), group if is_emptied else self.blanks)

    def with_each_alone(self) -> SplitDraft:
        is_joined = self.blanks is not None and self.blanks != BLANKS_ALONE
        blanks = self.groups[self.blanks or 0][0] if is_joined else self.blanks
        return self._grouped(list(range(len(self.profile.levels))), blanks)

    def _labels(self) -> np.ndarray:
        """Each level's branch."""
        labels = np.searchsorted(self.breaks, self.profile.levels)
        for branch, group in enumerate(self.groups):
            labels[list(group)] = branch
        return labels

    def _grouped(self, labels: list[int], blanks: int | None) -> SplitDraft:
        """`blanks` is one of the labels, or as in `Edit`."""
        levels = list(range(len(labels)))
        if not self.profile.has_order:
            levels.sort(key=labels.__getitem__)
        groups = tuple(tuple(run) for _, run in groupby(levels, labels.__getitem__))
        if blanks is not None and blanks != BLANKS_ALONE:
            hosts = (n for n, group in enumerate(groups) if labels[group[0]] == blanks)
            blanks = next(hosts, BLANKS_ALONE)
        return replace(self, groups=groups, blanks=blanks)

    def _codes(self) -> tuple[tuple[int, ...], ...]:
        """In an order, a category that has no rows here goes with the one before it."""
        field, codes = self.profile.field, self.profile.levels.astype(int)
        if not field.ordered:
            return tuple(tuple(codes[list(group)].tolist()) for group in self.groups)
        ranks, order = field.ranks(), field.display_order()
        starts = [0, *(ranks[codes[group[0]]] for group in self.groups[1:]), len(order)]
        return tuple(tuple(order[a:b]) for a, b in pairwise(starts))
