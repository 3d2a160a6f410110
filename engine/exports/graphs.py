"""A tree for graph programs: Graphviz's DOT, and GraphML."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from engine.exports.templates import template
from engine.model.graph import to_networkx
from engine.model.tree import Tree
from engine.phrases import counted

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})
_LONGEST_DOT_STRING = 2_000  # characters; Graphviz reads at most 16 kB between two quotes


def dot_text(tree: Tree) -> Iterator[str]:
    graph = to_networkx(tree)
    yield "digraph tree {\n  graph [ordering=out];\n"
    if caption := "\n".join(tree.grounds.sentences):
        yield f'  graph [label={_dot_string(caption)}, fontname="sans-serif"];\n'
    yield '  node [shape=box, fontname="sans-serif"];\n  edge [fontname="sans-serif"];\n'
    for node, facts in graph.nodes(data=True):
        style = "" if facts["column"] else ", style=rounded"
        yield f"  {node} [label={_dot_string(_label(tree, facts))}{style}];\n"
    for above, below, facts in graph.edges(data=True):
        label, width = _dot_string(f" {facts['label']}"), 1 + 4 * facts["share"]
        yield f"  {above} -> {below} [label={label}, penwidth={width:.2f}];\n"
    yield "}\n"


def graphml_text(tree: Tree) -> Iterator[str]:
    """Piece by piece: networkx's writer builds it all in memory, and stalls other threads."""
    page = template("tree.graphml.jinja")
    label = partial(_label, tree)
    return map(_printable, page.generate(tree=tree, graph=to_networkx(tree), label=label))


def _label(tree: Tree, facts: dict[str, Any]) -> str:
    answer = facts["prediction"]
    answer = answer if isinstance(answer, str) else tree.target.answer_text(answer)
    title = f"{facts['question']}?" if facts["column"] else answer
    segment = f"\nsegment {facts['segment']}" if facts["segment"] else ""
    return f"{title}\n{counted(facts['rows'], 'row')}{segment}"


def _printable(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def _dot_string(text: str) -> str:
    text, step = _printable(text), _LONGEST_DOT_STRING
    pieces = (text[at : at + step].translate(_DOT_ESCAPES) for at in range(0, len(text), step))
    return " + ".join(f'"{piece}"' for piece in pieces)
