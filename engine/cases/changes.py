"""What would change a case's answer. Each change is checked by classifying the changed case."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.cases.case_path import CasePath
from engine.cases.formula_inputs import Case
from engine.cases.trials import (
    alternatives,
    crossing,
    nearest_value,
    passes,
    spread,
    trials_allowed,
)
from engine.cases.vocabulary import readable_value
from engine.data.field import Kind
from engine.model.conditions import Condition, branch_condition
from engine.model.node import Node
from engine.model.tree_shape import ROOT
from engine.progress import Progress

MOST_CHANGES = 6
MOST_PER_COLUMN = 3
MOST_TRIALS_FOR_A_NUMBER = 60  # per column, where the answer is a number
MOST_NODES_SEARCHED = 10_000


@dataclass(frozen=True, eq=False)
class CaseChange:
    values: Case  # only those that change
    text: str
    outcome: CasePath


def changes_of(
    case_path: CasePath, progress: Progress | None = None, wanted: int | None = None
) -> list[CaseChange]:
    """The smallest changes that give the `wanted` class, or any other; or move a number most.

    Changes to several columns at once are sought only if none to a single column will do.
    """
    progress, choices = progress or Progress(), case_path.tree.target.choices
    if not choices:
        found = [change for c in case_path.asked for change in _extremes(case_path, c, progress)]
        return sorted(found, key=lambda change: -abs(_shift(case_path, change)))[:MOST_CHANGES]
    goals = ({*range(len(choices))} if wanted is None else {wanted}) - {case_path.predicted_class}
    ranked = [
        ((rank, column not in case_path.case), change)
        for column in (case_path.asked if goals else ())
        for rank, change in enumerate(_flips(case_path, column, goals, progress))
    ]
    single = [change for _, change in sorted(ranked, key=lambda pair: pair[0])]
    joint = _joint_flips(case_path, goals, progress)
    return single[:MOST_CHANGES] or list(islice(joint, MOST_PER_COLUMN))


def _tried(case_path: CasePath, conditions: dict[int, Condition]) -> CaseChange | None:
    """The case, moved just far enough to pass each condition."""
    values, texts = {}, []
    for column, condition in conditions.items():
        field, old = condition.field, case_path.case.get(column)
        if (new := nearest_value(condition, old)) is None:
            return None
        values[column] = new
        before = "?" if old is None else readable_value(field, old)
        if column in case_path.limits:
            before = case_path.limits[column].text(field)
        limit = f" ({text})" if (text := crossing(condition, old)) else ""
        texts.append(f"{field.title}: {before} → {readable_value(field, new)}{limit}")
    return CaseChange(values, "\n".join(texts), case_path.changed(values))


def _directions(case_path: CasePath, column: int) -> list[list[Condition]]:
    """The alternatives to a column's value: all in one list, or downwards and upwards from it."""
    old = case_path.case.get(column)
    others = [other for other in alternatives(case_path, column) if not passes(other, old)]
    if old is None or math.isnan(old) or case_path.tree.features[column].kind is Kind.CATEGORY:
        return [others]
    below = [other for other in others if other.high < old]
    return [below[::-1], others[len(below) :]]


def _flips(
    case_path: CasePath, column: int, goals: set[int], progress: Progress
) -> list[CaseChange]:
    is_category = case_path.tree.features[column].kind is Kind.CATEGORY
    found: list[CaseChange] = []
    for direction in _directions(case_path, column):
        tried = _each_tried(case_path, column, direction, trials_allowed(case_path), progress)
        flips = (c for c in tried if c.outcome.predicted_class in goals)
        found += islice(flips, MOST_PER_COLUMN if is_category else 1)
    if len(found) == 2 and not is_category:
        found.sort(key=lambda change: abs(change.values[column] - case_path.case[column]))
    return found


def _extremes(case_path: CasePath, column: int, progress: Progress) -> list[CaseChange]:
    """The change that raises the number most, and the one that lowers it most."""
    most = min(MOST_TRIALS_FOR_A_NUMBER, trials_allowed(case_path))
    tried = [
        change
        for direction in _directions(case_path, column)
        for change in _each_tried(case_path, column, direction, most, progress)
    ]
    found = []
    for sign in (1, -1):
        best = max(tried, key=lambda change: sign * _shift(case_path, change), default=None)
        if best and sign * _shift(case_path, best) > 1e-9 * abs(case_path.blend[0]):
            found.append(best)
    return found


def _each_tried(
    case_path: CasePath, column: int, conditions: list[Condition], most: int, progress: Progress
) -> Iterator[CaseChange]:
    """If there are too many: the nearest in full, then a sample of the rest."""
    near = most // 2
    for condition in (*conditions[:near], *spread(conditions[near:], most - near)):
        progress.check()
        if change := _tried(case_path, {column: condition}):
            yield change


def _shift(case_path: CasePath, change: CaseChange) -> float:
    return float(change.outcome.blend[0] - case_path.blend[0])


def _joint_flips(case_path: CasePath, goals: set[int], progress: Progress) -> Iterator[CaseChange]:
    """The ways to a leaf of these classes that change the fewest columns, larger leaves first."""
    tree, fewest = case_path.tree, math.inf
    is_goal = np.isin(tree.predicted_class, list(goals)).astype(float)
    leads_to_a_goal = tree.sum_over_leaves(is_goal) > 0
    pending: list[tuple[int, float, int, dict[int, Condition]]] = [(0, 0.0, ROOT, {})]
    for _ in range(MOST_NODES_SEARCHED):
        progress.check()
        if not pending or pending[0][0] > fewest:
            return
        count, _, node_id, conditions = heapq.heappop(pending)
        node = Node(tree, node_id)
        if node.is_leaf or not (split := node.split):
            change = _tried(case_path, _failed(case_path, conditions))
            if change and change.outcome.predicted_class in goals:
                fewest = count
                yield change
            continue
        for child in node.children:
            if leads_to_a_goal[child.id]:
                condition = branch_condition(split, child.branch)
                if earlier := conditions.get(split.column):
                    condition = earlier.merged(condition)
                narrowed = conditions | {split.column: condition}
                cost = len(_failed(case_path, narrowed))
                heapq.heappush(pending, (cost, -child.rows, child.id, narrowed))


def _failed(case_path: CasePath, conditions: dict[int, Condition]) -> dict[int, Condition]:
    return {c: test for c, test in conditions.items() if not passes(test, case_path.case.get(c))}
