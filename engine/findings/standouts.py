"""The group of rows that stands out most, and the sentence that says so."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from engine.model.conditions import Rule, rule_in_a_sentence, rule_of
from engine.model.node import Node
from engine.model.rule_names import column_in_rule
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT

MOST_CONDITIONS, LONGEST_RULE = 3, 170  # the second in characters
MOST_NAMED = 3  # categories in a condition
MUCH_LUCK = 0.1  # of what sets a group apart
DEEPEST, MOST_TRIED = 6, 60
PRICE_OF_A_CONDITION = 0.03  # of a group's merit
PRICE_OF_A_LONG_LIST = 0.15  # that has to be cut short


class Standout(NamedTuple):
    """Its node's tree is looking for the class that stands out there."""

    node: Node
    merit: float  # comparable between the classes of one tree

    @property
    def claim(self) -> str:
        """With the figure that the node shows in the picture. It lacks its full stop."""
        tree, node = self.node.tree, self.node.id
        target = tree.target
        own, overall = map(float, target.level(tree.leading_totals[[node, ROOT]]))
        where = rule_in_a_sentence(rule_of(self.node), MOST_NAMED)
        text = f"{claim_of(tree, own)} where {where}, against {target.level_text(overall)} overall"
        expected = float(target.level(tree.expected_totals[node]))
        if own - expected > MUCH_LUCK * (own - overall) and not tree.is_for_teaching:
            return f"{text} (expect {target.level_text(expected)} there in new rows)"
        return text


def claim_of(tree: Tree, level: float) -> str:
    return tree.target.claim(column_in_rule(tree.target.title), level)


def standout_in(tree: Tree, columns: Container[int] | None = None) -> Standout | None:
    """Surely above the overall level, large, and quickly said; with a rule on `columns` alone.

    Its merit is how far its range lies above the overall level × the root of its share of the rows.
    """
    ids = np.concatenate([np.zeros(0, np.int64), *tree.levels_with_ghosts[1 : DEEPEST + 1]])
    ids = ids[tree.is_live[ids] & (tree.row_counts[ids] > 0)]
    target, totals = tree.target, tree.real_totals
    overall = float(target.level(totals[ROOT]))
    lowest = target.level(totals[ids]) if tree.is_for_teaching else tree.expected_range(ids)[0]
    shares = target.weight(totals[ids]) / target.weight(totals[ROOT])
    merits = np.nan_to_num(lowest - overall) * np.sqrt(shares)
    if tree.classes:
        merits /= np.sqrt(overall * (1 - overall)) or 1
    found = []
    for place in np.argsort(-merits, kind="stable")[:MOST_TRIED]:
        node = tree.node(ids[place])
        is_allowed = columns is None or all(split.column in columns for split, _ in node.turns)
        if merits[place] > 1e-9 * abs(overall) and is_allowed and _is_brief(rule := rule_of(node)):
            found.append(Standout(node, merits[place] * (1 - _price_of(rule))))
    return max(found, key=lambda each: each.merit, default=None)


def _price_of(rule: Rule) -> float:
    long_lists = sum(each.label(MOST_NAMED) != each.label() for each in rule)
    return PRICE_OF_A_CONDITION * len(rule) + PRICE_OF_A_LONG_LIST * long_lists


def _is_brief(rule: Rule) -> bool:
    is_short = len(rule_in_a_sentence(rule, MOST_NAMED)) <= LONGEST_RULE
    return len(rule) == 1 or (len(rule) <= MOST_CONDITIONS and is_short)
