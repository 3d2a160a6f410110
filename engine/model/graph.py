"""The tree as a networkx graph, for the canvas and for graph formats."""

from collections.abc import Iterable

import networkx as nx

from engine.model.conditions import branch_condition
from engine.model.tree import ROOT, Node, Tree


def to_networkx(tree: Tree, expanded: Iterable[int] | None = None) -> nx.DiGraph:
    """The whole tree, or only the branches of the `expanded` nodes, which may be cut or ghosts.

    Nodes are ids, with `rows`, `prediction`, `column` (None in a leaf) and, for classes, `counts`.
    Edges have a `label` and the `share` of all rows, and leave a node in reading order.
    """
    opened = set(tree.inner_ids.tolist() if expanded is None else expanded)
    graph = nx.DiGraph(target=tree.target.name, classes=tree.classes)
    _add_node(graph, tree.root)
    pending, all_rows = [tree.root] if ROOT in opened else [], tree.root.rows
    while pending:
        node = pending.pop()
        if not (split := node.split):
            continue
        for child in node.listed(node.branches):
            _add_node(graph, child)
            label = branch_condition(split, child.branch).label()
            graph.add_edge(node.id, child.id, label=label, share=child.rows / all_rows)
            if child.id in opened:
                pending.append(child)
    return graph


def _add_node(graph: nx.DiGraph, node: Node) -> None:
    tree = node.tree
    column = None if node.is_leaf else tree.features[tree.column[node.id]].name
    counts = {} if tree.is_regression else {"counts": tuple(node.counts.tolist())}
    graph.add_node(node.id, rows=node.rows, prediction=node.prediction, column=column, **counts)
