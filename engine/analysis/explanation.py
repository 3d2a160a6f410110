"""A node in words: what it holds, why it splits as it does, and why each rival lost."""

import numpy as np

from engine.analysis.candidates import Candidate, Figures, NodeReport
from engine.analysis.pruning_steps import pruning_reason
from engine.kernels import layout
from engine.learning.study import Study
from engine.model.conditions import branch_condition
from engine.model.options import Recipe
from engine.model.split import Split
from engine.model.tree import ROOT, Node, Origin
from engine.phrases import amount, counted, figure, listed, quoted

SCORE_NAMES = {
    "gain": "gain",
    "gain-ratio": "gain ratio",
    "gini": "Gini gain",
    "squared-error": "fall in variance",
}
MOST_NAMED = 4


def score_text(score: float, is_regression: bool = False, extra_digits: int = 0) -> str:
    """Three decimals as textbooks have it; more where those would show next to nothing."""
    if is_regression:
        return f"{score:,.{4 + extra_digits}g}" if extra_digits else figure(score)
    if abs(score) < 1e-12:
        return "0"
    needed = 3 if abs(score) >= 0.00095 else 1 - int(np.floor(np.log10(abs(score))))
    return f"{score:.{needed + extra_digits}f}".replace("-", "−")


def headline(node: Node) -> str:
    """Such as "All 14 rows: 9 P, 5 N"."""
    tree = node.tree
    if node.rows <= 0:
        return "No rows"
    rows = counted(node.rows, "row")
    rows = f"All {rows}" if node.id == ROOT and node.rows > 1 else rows
    if tree.is_regression:
        return f"{rows}: mean {figure(node.mean)}, spread {figure(node.spread)}"
    codes = [code for code in tree.target.display_order() if node.weights[code] > 0]
    rest: list[int] = []
    if len(codes) > MOST_NAMED + 1:
        codes.sort(key=lambda code: -node.weights[code])
        codes, rest = codes[:MOST_NAMED], codes[MOST_NAMED:]
    names = [_class_name(tree.classes[code]) for code in codes]
    parts = [f"{_some(node.counts[code])} {name}" for code, name in zip(codes, names, strict=True)]
    if rest:
        parts.append(f"{_some(node.counts[rest].sum())} in {len(rest)} other classes")
    text = f"{rows}: {', '.join(parts)}"
    if not tree.is_weighted:
        return text
    weights = [*node.weights[codes], *([node.weights[rest].sum()] if rest else [])]
    return f"{text} (weighted: {', '.join(map(_some, weights))})"


def _class_name(name: str) -> str:
    """So that nine rows of class 1 don't read as "9 1"."""
    return quoted(name) if name[:1].isdigit() else name


def _some(count: float) -> str:
    return "<0.1" if count < 0.05 else amount(count)


def split_text(split: Split, most: int = MOST_NAMED) -> str:
    """Its branches in a few words, without the column's name."""
    count = len(split.blank_shares)
    if split.threshold is None and not split.groups:
        names = [split.field.categories[code] for code in split.field.display_order()]
        return " | ".join(names) if count <= most else f"one branch for each of {count:,} values"
    return " | ".join(branch_condition(split, branch).label(most) for branch in range(count))


def why(study: Study, report: NodeReport) -> str:
    """Why a node splits as it does, or why it is a leaf."""
    node = report.node
    pruning = pruning_reason(study, node)
    if node.is_ghost:
        return f"No longer in the tree. {pruning}"
    if node.is_cut:
        return f"A leaf by your choice. {pruning}" if _by_hand(node) else f"A leaf. {pruning}"
    if not report.candidates:
        answer = (
            "so it gives its parent's answer" if node.is_leaf else "so there is nothing to score"
        )
        return f"No training row comes here, {answer}."
    if node.is_leaf:
        return f"A leaf: {_why_it_stopped(report)}."
    chosen = next(candidate for candidate in report.candidates if candidate.chosen)
    if _by_hand(node):
        return f"Split by hand on {_standing(report, chosen)}."
    if pruning:
        return f"{pruning} It now splits on {_standing(report, chosen)}."
    if not chosen.is_pick and _is_below(node, Origin.RAISED):
        moved = "It was chosen on fewer rows, before pruning raised its branch"
        return f"Splits on {_standing(report, chosen)}. {moved}."
    return f"Splits on {_standing(report, chosen)}."


def _by_hand(node: Node) -> bool:
    return node.origin is Origin.BY_HAND


def _is_below(node: Node, origin: Origin) -> bool:
    return any(above.origin is origin for above in node.path[:-1])


def _standing(report: NodeReport, chosen: Candidate) -> str:
    """The column and its score, against its nearest rival's."""
    assert chosen.figures
    own, name = chosen.figures, SCORE_NAMES[report.node.tree.recipe.criterion]
    opening = f"{quoted(chosen.field.name)}: {name}"
    if not chosen.is_pick:
        best = next((c for c in report.candidates if c.best), None)
        figures = best and (best.columns_best or best.figures)
        if not (best and figures):
            return f"{opening} {_text(report, own)}, though the method would make a leaf here"
        mine, theirs = _told_apart(report, own, figures)
        pick = f"another split of it, {split_text(figures.split)}"
        pick = pick if best is chosen else quoted(best.field.name)
        return f"{opening} {mine}; on these rows the method would choose {pick} ({theirs})"
    rivals = [c for c in report.candidates if c is not chosen and c.figures and not c.excluded]
    if tied := [c for c in rivals if c.figures and report.are_tied(own, c.figures)]:
        names = listed([quoted(c.field.name) for c in tied], most=MOST_NAMED - 1)
        return f"{opening} {_text(report, own)}, tied with {names}; the leftmost column wins a tie"
    if not (rivals and rivals[0].figures):
        others = [c for c in report.candidates if c is not chosen and c.figures]
        if any(c.status == layout.BELOW_AVERAGE for c in others):
            return f"{opening} {_text(report, own)}; no other column reaches the average gain"
        rest = "is allowed to compete" if others else "divides these rows"
        return f"{opening} {_text(report, own)}; no other column {rest}"
    mine, theirs = _told_apart(report, own, rivals[0].figures)
    return f"{opening} {mine}, ahead of {quoted(rivals[0].field.name)} with {theirs}"


def _text(report: NodeReport, figures: Figures, extra_digits: int = 0) -> str:
    return score_text(figures.score, report.node.tree.is_regression, extra_digits)


def _told_apart(report: NodeReport, one: Figures, other: Figures) -> tuple[str, str]:
    """Two scores, with as many digits as it takes to see that they differ."""
    for extra in range(1 if report.are_tied(one, other) else 9):
        texts = _text(report, one, extra), _text(report, other, extra)
        if texts[0] != texts[1]:
            break
    return texts


def _why_it_stopped(report: NodeReport) -> str:
    node = report.node
    tree, recipe = node.tree, node.tree.recipe
    if report.stop == layout.PURE:
        return f"all its rows have the same {quoted(tree.target.name)}"
    if report.stop == layout.TOO_SMALL:
        unit = "weighted row" if tree.is_weighted else "row"
        least = counted(max(recipe.min_split, 2 * recipe.min_leaf), unit)
        cause = f", {recipe.min_leaf:g} for each of two branches"
        return f"a split needs at least {least}{cause * (2 * recipe.min_leaf > recipe.min_split)}"
    if report.stop in (layout.NO_CANDIDATE, layout.NOTHING_TO_AVERAGE):
        return _why_none_will_do(report, recipe)
    if report.stop == layout.TOO_DEEP and not _is_below(node, Origin.BY_HAND):
        cause = f"the tree's depth is limited to {recipe.max_depth}"
    elif _is_below(node, Origin.BY_HAND):
        cause = "the branch that you changed above was not grown any further"
    elif recipe.max_leaves is not None:
        cause = f"the tree is limited to {counted(recipe.max_leaves, 'leaf', 'leaves')}"
    else:
        cause = "it was grown on fewer rows, before pruning raised its branch"
    best = next((c for c in report.candidates if c.best), None)
    if not (best and best.figures):
        return cause
    score = f"{SCORE_NAMES[recipe.criterion]} {_text(report, best.figures)}"
    return f"{cause}; the next split would be on {quoted(best.field.name)} ({score})"


def _why_none_will_do(report: NodeReport, recipe: Recipe) -> str:
    statuses = {candidate.status for candidate in report.candidates}
    if report.stop == layout.NOTHING_TO_AVERAGE:
        return "the only columns that could split it have too many values for C4.5 to trust"
    if statuses == {layout.ONE_VALUE}:
        return "no column tells its rows apart"
    if layout.BELOW_MIN_GAIN in statuses:
        return f"no split reaches the least gain that you set, {recipe.min_gain:g}"
    if statuses <= {layout.ONE_VALUE, layout.TOO_FEW_ROWS}:
        return "no split leaves enough rows in two of its branches"
    if layout.PENALISED in statuses:
        return "no split gains anything once C4.5 has charged for the cuts that it tried"
    return "no split that C4.5 allows gains anything"


def outcome(report: NodeReport, candidate: Candidate) -> str:
    """How one candidate fared."""
    if candidate.chosen:
        if not (candidate.columns_best and candidate.figures):
            return "The node splits on this." + ("" if candidate.best else " It is not the best.")
        best = candidate.columns_best
        score = _told_apart(report, best, candidate.figures)[0]
        return f"The node splits on this. The column's best is {split_text(best.split)} ({score})."
    if candidate.excluded or not candidate.figures:
        return f"Ruled out. {candidate.excluded}"
    if candidate.best:
        return "The best split of these rows, but the node does not use it."
    leader = next((c for c in report.candidates if c.best), None)
    figures = leader and (leader.columns_best or leader.figures)
    if not (leader and figures):
        return "The method would not split these rows at all."
    name = quoted(leader.field.name)
    if report.are_tied(figures, candidate.figures):
        return f"Tied with {name}, which wins by standing further left in the table."
    theirs, mine = _told_apart(report, figures, candidate.figures)
    score = SCORE_NAMES[report.node.tree.recipe.criterion]
    return f"Lost to {name}: {score} {mine} against {theirs}."


def set_aside_text(study: Study) -> str:
    """The columns that were never candidates; empty if there are none."""
    asked = {field.name for field in (*study.tree.features, study.tree.target)}
    names = [quoted(column.name) for column in study.table.columns if column.name not in asked]
    return f"Set aside, so not tried: {listed(names, most=6)}." if names else ""
