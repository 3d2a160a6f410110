"""From the shares of a row that reach the leaves to its answer, as `Tree.decide` has it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.words import distinct_names
from engine.kernels.arrays import FloatGrid, Floats
from engine.model.node import Node
from engine.model.tree import Tree
from engine.scoring.lineup import needed_fields
from engine.targets.payoffs import scaled_payoffs

TIED_SHARE = 1e-9  # relative


@dataclass(frozen=True, eq=False)
class ScoringModel:
    """Each grid has a row per leaf, and a blended row gets Σ share × that row.

    Its segment is the first of `leaves` with the largest share. Its answer is that leaf's, if it is
    fixed, or else the first class with the best merit. Its probability is chance ÷ total.
    """

    tree: Tree
    of_class: int | None = None  # whose probability is given, if not that of the row's own answer

    @cached_property
    def leaves(self) -> list[Node]:
        return [Node(self.tree, leaf) for leaf in self.tree.leaf_ids.tolist()]

    @cached_property
    def blends(self) -> bool:
        """Whether a row can be shared among leaves."""
        return not np.isin(self.tree.blank_share[self.tree.ids[1:]], (0, 1)).all()

    @cached_property
    def chances(self) -> FloatGrid:
        """The estimates, divided by any class weights."""
        estimates, target = self.tree.estimates[self.tree.leaf_ids], self.tree.target
        return estimates / target.class_weights if target.has_class_weights else estimates

    @cached_property
    def totals(self) -> Floats | None:
        """None where they are all 1."""
        return self.chances.sum(axis=1) if self.tree.target.has_class_weights else None

    @cached_property
    def merits(self) -> FloatGrid:
        """As `Target.merits`, times any `totals`."""
        tree, payoffs = self.tree, self.tree.policy.payoffs
        if payoffs and tree.target.has_class_weights:
            return self.chances @ scaled_payoffs(payoffs)
        return tree.target.merits(tree.estimates[tree.leaf_ids], payoffs)

    @cached_property
    def contenders(self) -> list[int]:
        """The classes that can have the best merit."""
        if self.tree.policy.payoffs:
            return list(range(len(self.tree.target.choices)))
        return np.flatnonzero(self.merits.any(axis=0)).tolist()

    @cached_property
    def answerable(self) -> list[int]:
        return sorted({*self.contenders, *self.by_hand.values()})

    @cached_property
    def by_hand(self) -> dict[int, int]:
        """The choice of each segment whose answer doesn't follow from its class probabilities."""
        tree = self.tree
        if tree.policy.payoffs and not tree.classes:
            return {leaf.segment: leaf.predicted_class for leaf in self.leaves}
        if (fixed := tree.fixed_answers) is None:
            return {}
        return {leaf.segment: int(fixed[leaf.id]) for leaf in self.leaves if fixed[leaf.id] >= 0}

    @cached_property
    def names(self) -> dict[int, str]:
        return dict(sorted((leaf.segment, leaf.name) for leaf in self.leaves if leaf.name))

    def probability(self, leaf: Node) -> float:
        """Of a row that reaches only this leaf; to as many digits as scored rows have."""
        about = leaf.predicted_class if self.of_class is None else self.of_class
        return round(float(self.tree.target.certainties(leaf.estimates)[about]), 12)

    def headings(self) -> list[str]:
        """Of the added columns; one that clashes gets a number. Case is no difference in SQL."""
        beside = [field.name for field in (*self.tree.features, *self.tree.target.fields)]
        beside += [field.name for field in needed_fields(self.tree)]
        figure = self.tree.target.certainty_name
        added = ["prediction", figure, "segment", *["segment name"][: len(self.names)]]
        if self.of_class is not None:
            added[1] += f" of {self.tree.classes[self.of_class]}"
        return distinct_names([*(name.lower() for name in beside), *added])[len(beside) :]
