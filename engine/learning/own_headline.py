"""A headline in the user's words, which must not outlive the figures that it was written for."""

import numpy as np

from engine.data.words import tidy
from engine.learning.segment_notes import with_same_turns
from engine.learning.spec import OwnHeadline
from engine.model.addresses import address_of
from engine.model.node import Node
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT


def own_headline(text: str, node: Node) -> OwnHeadline | None:
    """About this node; the root where nothing was found."""
    return OwnHeadline(tidy(text), address_of(node), _figures_of(node)) if text.strip() else None


def holds_for(tree: Tree, headline: OwnHeadline) -> bool:
    node = with_same_turns(tree, headline.address)
    figures = _figures_of(node) if node else ()
    is_as_many = len(figures) == len(headline.figures)
    return node is not None and is_as_many and np.allclose(figures, headline.figures, 1e-6, 0)


def _figures_of(node: Node) -> tuple[float, ...]:
    """What the node and all rows come to, and the class that this is said of."""
    tree = node.tree
    about = tree.target.class_of_interest or 0, tree.leaf_count if node.id == ROOT else 0
    return *map(float, about), *tree.leading_totals[[node.id, ROOT]].ravel().tolist()
