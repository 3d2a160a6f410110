"""A case's answer in one line, and the rows behind it in another."""

import numpy as np

from engine.cases.case_path import CasePath
from engine.phrases import rate_text


def verdict_parts(case_path: CasePath) -> tuple[str, str]:
    """The answer, and its probability if it has one."""
    if not case_path.tree.target.choices:
        return case_path.tree.target.answer_text(case_path.answer), ""
    return str(case_path.prediction), rate_text(case_path.probabilities[case_path.predicted_class])


def headline(case_path: CasePath) -> str:
    """As in "repaid: yes, 92% likely (88–95%)"."""
    tree, (answer, chance) = case_path.tree, verdict_parts(case_path)
    name, bracket = tree.target.title, _range(case_path)
    if not chance:
        return f"{name}: about {answer} {bracket}".rstrip()
    likely = f"{chance} {'likely' if tree.classes else tree.target.certainty_name}"
    is_likeliest = case_path.predicted_class == case_path.probabilities.argmax()
    if case_path.main_leaf.id in tree.policy.answers:
        answer += ", set by hand"
    elif (
        tree.classes and not is_likeliest and (tree.policy.payoffs or tree.target.has_class_weights)
    ):
        why = "pays best" if tree.policy.payoffs else "weighs most"
        answer, likely = f"{answer} {why}", f"though only {likely}"
    return f"{name}: {answer}, {likely} {bracket}".rstrip()


def _range(case_path: CasePath) -> str:
    """Where the figure is one that is expected of a single leaf, its 95% range."""
    tree, leaf = case_path.tree, case_path.main_leaf
    if not tree.answers_by_expectation or len(case_path.leaves) > 1 or not leaf.rows:
        return ""
    if tree.classes:
        tree = tree.looking_for(case_path.predicted_class)
    elif tree.target.choices:
        return ""
    low, high = tree.expected_range(np.array([leaf.id]))
    text = tree.target.range_text(float(low[0]), float(high[0]))
    return f"({text})" if text and tree.classes else text


def support(case_path: CasePath) -> str:
    """As in "In the table: 8 of 30 rows." """
    tree, leaf = case_path.tree, case_path.main_leaf
    if len(case_path.leaves) > 1:
        text = f"A blend of {len(case_path.leaves):,} leaves."
    elif leaf.rows:
        text = f"In the table: {tree.target.support_text(leaf.figures(), case_path.answer)}."
    else:
        text = "No row is like it, so this is the answer of the node above."
    return tree.grounds.with_weight(text)
