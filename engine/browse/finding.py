"""Finding a tree's nodes by a column, a value or an answer."""

import unicodedata

import numpy as np

from engine.data.field import Field, Kind
from engine.kernels.arrays import Longs
from engine.model.split_arrays import breaks_at, children_taking
from engine.model.tree import Tree


def find_nodes(tree: Tree, query: str) -> Longs:
    """Nodes that ask about a column, branches that take a value, and leaves by answer or name.

    Whole names win over parts of names. `column = value` looks in that column only. The nodes
    with most rows come first.
    """
    wanted = _plain(query)
    for whole in (True, False) if wanted else ():
        found = np.unique(np.concatenate(_matches(tree, wanted, whole)))
        if len(found):
            return found[np.argsort(-tree.row_counts[found], kind="stable")]
    return np.empty(0, np.int64)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _fits(wanted: str, text: str, whole: bool) -> bool:
    return wanted == _plain(text) if whole else wanted in _plain(text)


def _matches(tree: Tree, wanted: str, whole: bool) -> list[Longs]:
    name, _, value = (part.strip() for part in wanted.partition("="))
    found = [np.empty(0, np.int64)]
    for column in tree.tested_columns:
        field, asking = tree.features[column], tree.inner_ids[tree.column[tree.inner_ids] == column]
        names = {field.name, field.title}
        if any(_fits(wanted.removesuffix("?") or wanted, each, whole) for each in names):
            found.append(asking)
        found.append(_with_value(tree, field, asking, wanted, whole))
        if value and any(_fits(name, each, whole) for each in names):
            found.append(_with_value(tree, field, asking, value, whole))
    named = [leaf for leaf, text in tree.policy.names.items() if _fits(wanted, text, whole)]
    found.append(np.array(named, np.int64))
    if tree.target.choices:
        answers = [
            code for code, text in enumerate(tree.target.choices) if _fits(wanted, text, whole)
        ]
        found.append(tree.leaf_ids[np.isin(tree.predicted_class[tree.leaf_ids], answers)])
    return found


def _with_value(tree: Tree, field: Field, asking: Longs, wanted: str, whole: bool) -> Longs:
    """The branches that take a category, or the nodes that cut at a number or a date."""
    if field.kind is not Kind.CATEGORY:
        return _with_threshold(tree, field, asking, wanted, whole)
    codes = [code for code, text in enumerate(field.categories) if _fits(wanted, text, whole)]
    return children_taking(tree, asking, codes)


def _with_threshold(tree: Tree, field: Field, asking: Longs, wanted: str, whole: bool) -> Longs:
    if not wanted.lstrip("-")[:1].isdigit():
        return asking[:0]
    asking, cuts = breaks_at(tree, asking)
    wanted = wanted.replace(",", "")  # the picture marks thousands
    if field.two_values:  # its branches read "= 0" and "= 1"
        sides = [side for side, v in enumerate(field.two_values) if field.format(v) == wanted]
        return np.add.outer(tree.first_child[asking], np.array(sides, np.int64)).ravel()
    shown = [(cut, field.format(cut)) for cut in np.unique(cuts).tolist()]
    if field.is_whole:  # a cut at 1.5 reads "≤ 1" and "≥ 2"
        shown = [(cut, field.format(end(cut))) for cut, _ in shown for end in (np.floor, np.ceil)]
    fitting = [cut for cut, text in shown if (text == wanted if whole else text.startswith(wanted))]
    return asking[np.isin(cuts, fitting)]
