"""Finding the same node in another tree: the one that the same tests lead to."""

from dataclasses import dataclass

from engine.model.split import Split
from engine.model.tree import Node, Tree


@dataclass(frozen=True)
class Turn:
    """A branch, by names rather than by codes, which differ between tables."""

    column: str
    threshold: float | None = None  # None on categories, and where blanks are set apart
    above: bool = False  # above the threshold, or the blanks' side
    categories: tuple[str, ...] = ()


Address = tuple[Turn, ...]


def address_of(node: Node) -> Address:
    return tuple(_turn(split, branch) for split, branch in node.turns)


def nearest_node(tree: Tree, address: Address) -> tuple[Node, bool]:
    """The deepest node or ghost on the way to an address, and whether it is the node itself."""
    node = tree.root
    for turn in address:
        split = node.split
        if not split or split.field.name != turn.column:
            return node, False
        turns = [_turn(split, branch) for branch in range(len(split.blank_shares))]
        if turn not in turns:
            return node, False
        node = node.branches[turns.index(turn)]
    return node, True


def _turn(split: Split, branch: int) -> Turn:
    field = split.field
    if split.threshold is None:
        names = sorted(field.categories[code] for code in split.codes(branch))
        return Turn(field.name, categories=tuple(names))
    return Turn(field.name, None if split.sets_blanks_apart else split.threshold, bool(branch))
