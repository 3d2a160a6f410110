"""What learning makes of some rows: a pruned tree, with the record of how it came about."""

from dataclasses import dataclass

from engine.kernels.arrays import Longs
from engine.learning.prune.decisions import Decisions
from engine.learning.prune.sequence import PruningSequence, SizeCurve, Sizes
from engine.learning.recipes import needs_holdout
from engine.learning.spec import Roles, TreeSpec
from engine.model.options import TreeOptions
from engine.model.tree import Tree
from engine.notices import Notice
from engine.targets.target import Risk


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """Its trees, in the order in which they arise: `grown`, then `base`, then `tree`.

    It knows nothing of changes by hand, money or names. A `Study` adds those, and the table.
    """

    options: TreeOptions
    grown: Tree  # as the grower left it, before the first of `decisions`
    sizes: Sizes  # the slider's trees, from one leaf up to `base`
    tree: Tree  # after the last of `decisions`
    decisions: Decisions
    training_rows: Longs
    holdout_rows: Longs  # a counted row may have cases in both
    curve: SizeCurve | None = None  # where the size was chosen by validation
    reason: str = ""  # what `auto` chose, and why
    notices: tuple[Notice, ...] = ()
    roles: Roles = Roles()  # noqa: RUF009 (it is immutable)

    @property
    def spec(self) -> TreeSpec:
        """As far as it decides the growing."""
        sought = None if self.roles.is_plain else self.tree.target.sought_name
        return TreeSpec(roles=self.roles, options=self.options, class_of_interest=sought)

    @property
    def holdout_played_a_part(self) -> bool:
        return needs_holdout(self.options)

    @property
    def base_is_pruned(self) -> bool:
        """In a version 1 project, `auto` may have sized C4.5's tree after its own pruning."""
        return self.curve is not None and self.base.recipe.prune == "pessimistic"

    @property
    def base(self) -> Tree:
        """After collapsing and stopping on the hold-out, which belong to growing."""
        return self.sizes.largest

    @property
    def risk(self) -> Risk:
        return self.sizes.risk

    @property
    def sequence(self) -> PruningSequence:
        return self.sizes.sequence
