"""The tree as a networkx graph, for the canvas and for graph formats."""

from collections.abc import Iterable, Iterator
from typing import Any

import networkx as nx

from engine.model.conditions import Pieces, edge_condition
from engine.model.node import Node
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT


def to_networkx(
    tree: Tree, expanded: Iterable[int] | None = None, top: int = ROOT, most: int | None = None
) -> nx.DiGraph:
    """The whole tree, or only the branches of the `expanded` nodes, which may be cut or ghosts.

    Nodes are ids, with `rows`, `prediction`, `column` (None in a leaf) and, for classes, `counts`.
    A leaf also has its `segment` number. `question` is the column under its title.
    Edges have a `label` and the `share` of all rows, and leave a node in reading order.
    An edge's `pieces` are its label's, between which a line may break.
    The graph starts at `top`, and a label names about `most` categories at most.
    """
    opened = set(tree.inner_ids.tolist() if expanded is None else expanded)
    ids, parents, labels = [top], [], []
    pending = [top] if top in opened else []
    while pending:
        parent = pending.pop()
        for child, label in _branches(Node(tree, parent), most):
            ids.append(child)
            parents.append(parent)
            labels.append(label)
            if child in opened:
                pending.append(child)
    graph = nx.DiGraph(target=tree.target.name, classes=tree.classes)
    for node, attributes in zip(ids, _attributes(tree, ids), strict=True):
        graph.add_node(node, **attributes, segment=int(tree.segment_numbers[node]) or None)
    shares = (tree.row_counts[ids[1:]] / tree.root.rows).tolist()
    for parent, child, label, share in zip(parents, ids[1:], labels, shares, strict=True):
        graph.add_edge(parent, child, label=" ".join(label), pieces=label, share=share)
    return graph


def _branches(node: Node, most: int | None) -> Iterator[tuple[int, Pieces]]:
    if not (split := node.split):
        return
    conditions = {c.id: edge_condition(split, c) for c in node.listed(node.branches)}
    sizes = {child: len(condition.codes or ()) for child, condition in conditions.items()}
    long = [child for child, size in sizes.items() if most is not None and size > most + 1]
    has_every_category = not split.strays
    for child, condition in conditions.items():
        takes_the_rest = condition.takes_blanks or has_every_category
        if long == [child] and takes_the_rest and len(conditions) > 2:
            yield child, ("any other", "or blank") if condition.names_blanks else ("any other",)
        else:
            yield child, condition.label_pieces(most)


def _attributes(tree: Tree, ids: list[int]) -> Iterator[dict[str, Any]]:
    tests = zip(tree.column[ids].tolist(), tree.child_count[ids].tolist(), strict=True)
    fields = [tree.features[column] if children else None for column, children in tests]
    answers = tree.target.plain_answers(tree.node_answers[ids]).tolist()
    nodes = zip(tree.row_counts[ids].tolist(), answers, fields, tree.counts[ids], strict=True)
    for rows, answer, field, counts in nodes:
        by_class = {"counts": tuple(counts.tolist())} if tree.classes else {}
        asked = {"column": field and field.name, "question": field and field.title}
        yield {"rows": rows, "prediction": answer, **asked, **by_class}
