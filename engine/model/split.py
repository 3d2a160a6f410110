"""The test at an inner node."""

import math
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.field import Field
from engine.kernels.arrays import Floats, Longs
from engine.kernels.routing import BLANK


@dataclass(frozen=True)
class Split:
    """Maps a column's values to branches, and gives each branch its share of the blanks.

    It has `breaks`, or `groups`, or else one branch per category, numbered by code. After the
    branches for values there may be one for the blanks alone.
    """

    column: int  # in `Tree.features`
    field: Field
    blank_shares: tuple[float, ...]
    # Ascending; each belongs to the band below it. With none, all values of any kind go one way.
    breaks: tuple[float, ...] | None = None
    groups: tuple[tuple[int, ...], ...] | None = None  # category codes
    saw_blanks: bool = False  # among the node's training rows, or the user chose their branch

    @property
    def branch_count(self) -> int:
        return len(self.blank_shares)

    @property
    def value_branches(self) -> int:
        if self.breaks is not None:
            return len(self.breaks) + 1
        return len(self.groups or self.field.categories)

    @property
    def is_per_category(self) -> bool:
        return self.breaks is None and self.groups is None

    @property
    def blank_branch(self) -> int | None:
        """The one that takes the blanks; None if several share them."""
        return self.blank_shares.index(1) if 1 in self.blank_shares else None

    @cached_property
    def strays(self) -> frozenset[int]:
        """The categories that are in none of its groups, and so go as blanks do."""
        every = frozenset(range(len(self.field.categories)) if self.groups else ())
        return every.difference(*self.groups or ())

    @property
    def order(self) -> list[int]:
        """The branches as people expect to read them."""
        listed = self.field.display_order() if self.is_per_category else []
        return [*listed, *range(len(listed), self.branch_count)]

    def bounds(self, branch: int) -> tuple[float, float]:
        """It takes `low < value <= high`: nothing in the blanks' branch, all between categories."""
        if self.breaks is None:
            return -math.inf, math.inf
        edges = -math.inf, *self.breaks, math.inf, math.inf
        return edges[branch], edges[branch + 1]

    def members(self, branch: int) -> tuple[int, ...] | None:
        """The codes of the categories that it takes; None where `bounds` decide."""
        if self.breaks is not None:
            return None
        if branch >= self.value_branches:
            return ()
        return self.groups[branch] if self.groups else (branch,)

    def names(self, branch: int) -> list[str]:
        """Of its `members`, in the column's order if that has one."""
        codes = self.members(branch) or ()
        if len(codes) > 1 and self.field.order:
            codes = tuple(sorted(codes, key=self.field.order.index))
        return [self.field.categories[code] for code in codes]

    def branches(self, values: Floats) -> Longs:
        """Each value's branch; `BLANK` for a blank, and for a category that has no branch."""
        blank = np.isnan(values)
        if self.breaks is not None:
            is_two_way = len(self.breaks) == 1  # then comparing is much quicker than searching
            bands = values > self.breaks[0] if is_two_way else np.searchsorted(self.breaks, values)
            branches = bands.astype(np.int64, copy=False)
            branches[blank] = BLANK
            return branches
        count = len(self.field.categories)
        branch_of_code = np.append(np.arange(count), BLANK)
        if self.groups:
            branch_of_code[:] = BLANK
            for branch, codes in enumerate(self.groups):
                branch_of_code[list(codes)] = branch
        return branch_of_code[np.where(blank, count, values).astype(np.int64)]

    def with_blanks_to(self, branch: int) -> "Split":
        """`value_branches` gives them a branch of their own."""
        count = max(self.value_branches, branch + 1)
        return replace(self, blank_shares=tuple(float(b == branch) for b in range(count)))

    def without(self, codes: Container[int]) -> "Split":
        """Its groups rid of these categories, except where that would leave one empty."""
        groups = (tuple(c for c in group if c not in codes) or group for group in self.groups or ())
        return replace(self, groups=tuple(groups) or None)
