"""A test's figures under the keys that programs read."""

from typing import Any

from engine.evaluate.evaluation import Evaluation
from engine.model.tree import Tree

NO_SCORES = "rows", "classes", "focus"


def evaluation_facts(tree: Tree, evaluation: Evaluation, sentence: str) -> dict[str, Any]:
    scores, scheme = evaluation.scores, evaluation.scheme
    figures = scores.verdict_facts()
    return {
        "target": tree.target.name,
        "leaves": tree.leaf_count,
        "verdict": sentence,
        "design": str(scheme),
        **telling(figures, evaluation),
        "group": scheme.customers and scheme.customers.columns,
        "time": scheme.calendar and scheme.calendar.name,
    }


def telling(figures: dict[str, Any], evaluation: Evaluation) -> dict[str, Any]:
    """With None for each score, where the test has too few independent cases."""
    if evaluation.is_telling or evaluation.scheme.is_the_users:
        return figures
    return {key: value if key in NO_SCORES else None for key, value in figures.items()}
