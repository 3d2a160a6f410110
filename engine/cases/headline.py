"""A case's answer in one line, and the rows behind it in another."""

import numpy as np

from engine.cases.case_path import CasePath
from engine.phrases import rate_text


def verdict_parts(case_path: CasePath) -> tuple[str, str]:
    """The answer, and its probability if it has one."""
    target = case_path.tree.target
    answer = target.answer_text(case_path.answer)
    if not target.choices:
        return answer, ""
    if target.classes and not target.terms.action:
        return answer, rate_text(case_path.probabilities[case_path.predicted_class])
    return answer, _level_of(case_path)


def headline(case_path: CasePath) -> str:
    """As in "repaid: yes, 92% likely (88–95%)"."""
    tree, (answer, chance) = case_path.tree, verdict_parts(case_path)
    name, bracket = tree.target.title, _range(case_path)
    if not chance:
        name = tree.target.level_title if tree.target.totals_are_sums else name
        return f"{name}: about {answer} {bracket}".rstrip()
    is_by_hand = case_path.main_leaf.id in tree.policy.answers
    if not tree.classes or tree.target.terms.action:
        answer += ", set by hand" if is_by_hand else ""
        return f"{answer}: {chance} {bracket}".rstrip()
    likely = f"{chance} likely"
    is_likeliest = case_path.predicted_class == case_path.probabilities.argmax()
    if is_by_hand:
        answer += ", set by hand"
    elif (
        tree.classes and not is_likeliest and (tree.policy.payoffs or tree.target.has_class_weights)
    ):
        why = "pays best" if tree.policy.payoffs else "weighs most"
        answer, likely = f"{answer} {why}", f"though only {likely}"
    return f"{name}: {answer}, {likely} {bracket}".rstrip()


def _level_of(case_path: CasePath) -> str:
    """Beside an answer that is a deed, and no class."""
    target = case_path.tree.target
    about = target.class_of_interest if target.classes else target.acting_choice
    return target.level_phrase(float(case_path.probabilities[about or 0]))


def _range(case_path: CasePath) -> str:
    """Where the figure is one that is expected of a single leaf, its 95% range."""
    tree, leaf = case_path.tree, case_path.main_leaf
    if not tree.answers_by_expectation or len(case_path.leaves) > 1 or not leaf.rows:
        return ""
    if tree.classes and not tree.target.terms.action:
        tree = tree.looking_for(case_path.predicted_class)
    low, high = tree.expected_range(np.array([leaf.id]))
    text = tree.target.range_text(float(low[0]), float(high[0]))
    return text if not text or text.startswith("±") else f"({text})"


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
