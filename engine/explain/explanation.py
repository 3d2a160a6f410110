"""A node in words: what it holds, why it splits as it does, and why each rival lost."""

import math

from engine.explain.candidates import Candidate, NodeReport, SplitFigures
from engine.explain.chaid_figures import p_text
from engine.explain.merit_reasons import how_it_fared, why_asked
from engine.explain.pruning_steps import pruning_reason
from engine.kernels import structures
from engine.learning.edits import Change
from engine.learning.grower import Contest, Grower
from engine.learning.growers import grower_of
from engine.learning.study import Study
from engine.model.addresses import node_at
from engine.model.conditions import branch_condition
from engine.model.methods import BY_WORTH
from engine.model.node import Node
from engine.model.options import Recipe
from engine.model.rule_names import category_in_rule
from engine.model.split import Split
from engine.model.tree_shape import ROOT, Origin
from engine.phrases import counted, listed, quoted, rate_text, score_text
from engine.targets.target import Target

SCORE_NAMES = {
    "gain": "gain",
    "gain-ratio": "gain ratio",
    "gini": "Gini gain",
    "squared-error": "fall in variance",
    "poisson": "fall in deviance",
    "effect": "difference in effect",
    "chi-square": "adjusted p",
    "f-test": "adjusted p",
}
MOST_NAMED = 4


def headline(node: Node, names_weight: bool = True) -> str:
    """Such as "All 14 rows: 9 P, 5 N". A list of many nodes names their weight once, itself."""
    tree = node.tree
    weighted = tree.grounds.weighted if names_weight else ""
    if node.rows <= 0:
        return "No rows"
    rows = counted(node.rows, "row")
    rows = f"All {rows}" if node.id == ROOT and node.rows > 1 else rows
    if tree.classes and tree.is_weighted:  # its weights follow its counts, and need a name
        weighted = weighted or "weighted"
    return f"{rows}: {tree.target.contents_text(node.figures(weighted))}"


def measures_text(node: Node) -> str:
    """Of its training rows, a line for each."""
    values = ((each, each.values[node.id]) for each in node.tree.policy.figures.measures)
    return "\n".join(f"{m.name}: {'–' if math.isnan(v) else m.kind.text(v)}" for m, v in values)


def split_text(split: Split, most: int = MOST_NAMED) -> str:
    """Its branches in a few words, without the column's name."""
    count = split.branch_count
    if split.is_per_category:
        names = [category_in_rule(split.field.categories[c]) for c in split.field.display_order()]
        return " | ".join(names) if count <= most else f"one branch for each of {count:,} values"
    labels = [branch_condition(split, branch).label(most) for branch in range(count)]
    return " | ".join(labels if count <= 2 * most else [*labels[:most], "…", labels[-1]])


def _title_of(split: Split, report: NodeReport) -> str:
    """A rival split has the table's own field, which lacks it."""
    return report.node.tree.features[split.column].title


def why(study: Study, report: NodeReport) -> str:
    """Why a node splits as it does, or why it is a leaf."""
    node = report.node
    pruning = pruning_reason(study, node)
    if node.is_ghost:
        return f"No longer in the tree. {pruning}"
    if node.is_cut and node.id == ROOT and _by_hand(node):
        return "An empty tree. Choose a column to split on."
    if node.is_cut:
        is_plain = _by_hand(node) or study.tree.recipe.prune == BY_WORTH
        return str(pruning) if is_plain else f"Pruning made this a leaf. {pruning}"
    if not report.candidates:
        answer = (
            "so it gives its parent's answer" if node.is_leaf else "so there is nothing to score"
        )
        return f"No training row comes here, {answer}."
    if node.is_leaf:
        return f"A leaf: {_why_it_stopped(study, report)}."
    chosen = next(candidate for candidate in report.candidates if candidate.chosen)
    if _by_hand(node):
        return f"{_what_was_done(study, node)} on {_standing(report, chosen)}."
    if pruning:
        return f"{pruning} It now splits on {_standing(report, chosen)}."
    if report.merits:
        return why_asked(study, report, chosen)
    if not chosen.is_pick and any(above.origin is Origin.RAISED for above in node.path):
        moved = "It was chosen on fewer rows, before pruning raised its branch"
        return f"Splits on {_standing(report, chosen)}. {moved}."
    return f"Splits on {_standing(report, chosen)}."


def _grower(report: NodeReport) -> Grower:
    return grower_of(report.node.tree.method)


def _contest(report: NodeReport, own: SplitFigures, top: SplitFigures) -> Contest:
    own_score, top_score = _told_apart(report, own, top)
    return Contest(
        measure=SCORE_NAMES[report.node.tree.recipe.measure],
        own_score=own_score,
        top_score=top_score,
        top_name=quoted(_title_of(top.split, report)),
        is_tied=report.are_tied(own, top),
        is_own_higher=own.score > top.score,
    )


def _by_hand(node: Node) -> bool:
    return node.origin is Origin.BY_HAND


def _what_was_done(study: Study, node: Node) -> str:
    changes = [edit.change for edit in study.edits if node_at(node.tree, edit.address) == node]
    if not changes and node.id == ROOT:
        return "You chose the first split, which is"
    if changes[-1:] == [Change.RESTORE]:
        return "You restored the split"
    return "You split it" if changes[-1:] == [Change.SPLIT] else "You grew it, with a split"


def _standing(report: NodeReport, chosen: Candidate) -> str:
    """The column and its score, against its nearest rival's."""
    assert chosen.figures
    own, name = chosen.figures, SCORE_NAMES[report.node.tree.recipe.measure]
    opening = f"{quoted(chosen.field.title)}: {name}"
    if not chosen.is_pick:
        if not (figures := report.pick):
            return f"{opening} {_text(report, own)}, though the method would make a leaf here"
        contest = _contest(report, own, figures)
        if chosen.best:
            contest = contest._replace(top_name=f"another split of it, {split_text(figures.split)}")
        return f"{quoted(chosen.field.title)}: {_grower(report).standing_text(contest)}"
    rivals = [c for c in report.candidates if c is not chosen and c.figures and not c.excluded]
    if tied := [c for c in rivals if c.figures and report.are_tied(own, c.figures)]:
        names = listed([quoted(c.field.title) for c in tied], most=MOST_NAMED - 1)
        return f"{opening} {_text(report, own)}, tied with {names}; the leftmost column wins a tie"
    if not (rivals and rivals[0].figures):
        others = [c for c in report.candidates if c is not chosen and c.figures]
        if any(c.status == structures.BELOW_AVERAGE for c in others):
            return f"{opening} {_text(report, own)}; no other column reaches the average gain"
        rest = "is allowed to compete" if others else "divides these rows"
        return f"{opening} {_text(report, own)}; no other column {rest}"
    mine, theirs = _told_apart(report, own, rivals[0].figures)
    return f"{opening} {mine}, ahead of {quoted(rivals[0].field.title)} with {theirs}"


def _text(report: NodeReport, figures: SplitFigures, extra_digits: int = 0) -> str:
    if figures.evidence:
        return p_text(figures.evidence.log_adjusted, extra_digits)
    return report.node.tree.target.gain_text(figures.score, extra_digits)


def _told_apart(report: NodeReport, one: SplitFigures, other: SplitFigures) -> tuple[str, str]:
    """Two scores, with as many digits as it takes to see that they differ."""
    is_small = not one.evidence and 0.00095 <= max(one.score, other.score) < 0.0095
    for extra in range(is_small, is_small + 1 if report.are_tied(one, other) else 9):
        texts = _text(report, one, extra), _text(report, other, extra)
        if texts[0] != texts[1]:
            break
    return texts


def _why_it_stopped(study: Study, report: NodeReport) -> str:
    node = report.node
    tree, recipe = node.tree, node.tree.recipe
    if report.stop == structures.PURE and len(report.node_rows.rows) == 1 and node.rows <= 1:
        return "it has only one row"
    if report.stop == structures.PURE:
        return f"all its rows have the same {quoted(tree.target.title)}"
    if report.stop == structures.TOO_SMALL:
        least = counted(max(recipe.min_split, 2 * recipe.min_leaf), "row")
        if 2 * recipe.min_leaf > recipe.min_split:
            return f"a split needs at least {least}, {recipe.min_leaf:g} for each of two branches"
        return f"a split needs at least {least}"
    if report.stop in (structures.NO_CANDIDATE, structures.NOTHING_TO_AVERAGE):
        return _why_none_will_do(report, recipe)
    if node.id >= study.fit.tree.id_count:
        cause = "the branch that you changed was not grown any further"
    elif report.stop == structures.TOO_DEEP:
        cause = f"the tree's depth is limited to {recipe.max_depth}"
    elif reason := _grower(report).leaf_reason(tree):
        return reason
    elif recipe.max_leaves is not None:
        cause = f"the tree is limited to {counted(recipe.max_leaves, 'leaf', 'leaves')}"
    else:
        cause = "it was grown on fewer rows, before pruning raised its branch"
    if not (pick := report.pick):
        return cause
    score = f"{SCORE_NAMES[recipe.measure]} {_text(report, pick)}"
    return f"{cause}; the next split would be on {quoted(_title_of(pick.split, report))} ({score})"


def _why_none_will_do(report: NodeReport, recipe: Recipe) -> str:
    statuses = {candidate.status for candidate in report.candidates}
    if report.stop == structures.NOTHING_TO_AVERAGE:
        return "the only columns that could split it have too many values for C4.5 to trust"
    if statuses == {structures.ONE_VALUE}:
        return "no column tells its rows apart"
    if structures.NOT_SIGNIFICANT in statuses:
        return f"no split is significant: every adjusted p is above {structures.SIGNIFICANCE}"
    if structures.BELOW_MIN_GAIN in statuses:
        return f"no split reaches the least gain that you set, {recipe.min_gain:g}"
    if statuses <= {structures.ONE_VALUE, structures.TOO_FEW_ROWS}:
        return "no split leaves enough rows in two of its branches"
    if structures.PENALISED in statuses:
        return "no split gains anything once C4.5 has charged for the cuts that it tried"
    return "no split that C4.5 allows gains anything"


def can_improve(candidate: Candidate) -> bool:
    """Whether the method has a better split of the column in use, as it may not of bands."""
    best, own = candidate.columns_best, candidate.figures
    return best is not None and own is not None and best.score > own.score


def outcome(report: NodeReport, candidate: Candidate) -> str:
    """How one candidate fared."""
    if candidate.chosen:
        if (best := candidate.columns_best) and candidate.figures and can_improve(candidate):
            score = _told_apart(report, best, candidate.figures)[0]
            score = f"adjusted p {score}" if best.evidence else score
            if report.merits:
                return f"In use here. For just these rows, {split_text(best.split)} fits better."
            return f"In use here. The column's best split is {split_text(best.split)} ({score})."
        if candidate.excluded:
            return f"In use here, though the method rules it out. {candidate.excluded}"
        is_best = candidate is report.candidates[0] if report.merits else candidate.is_pick
        return "The best split, and in use here." if is_best else "In use here."
    if candidate.excluded or not candidate.figures:
        return f"Ruled out. {candidate.excluded}"
    if report.merits:
        return how_it_fared(report, candidate)
    if candidate.best:
        return "The best split of these rows, but not in use."
    if not (figures := report.pick):
        return "The method would not split these rows at all."
    return _grower(report).rival_text(_contest(report, candidate.figures, figures))


def exclusion_heading(report: NodeReport, status: int) -> str:
    """In a few words, what the candidates with this status have in common."""
    return {
        structures.BELOW_MIN_GAIN: f"Gain below your limit, {report.node.tree.recipe.min_gain:g}",
        structures.BELOW_AVERAGE: f"Below the average gain, {score_text(report.average_gain or 0)}",
        structures.NOT_SIGNIFICANT: f"Not significant: p above {structures.SIGNIFICANCE}",
        structures.PENALISED: "Gain smaller than C4.5's penalty",
        structures.NO_GAIN: "No allowed cut gains anything",
        structures.TOO_FEW_ROWS: "Too few rows in the branches",
        structures.ONE_VALUE: "Only one value here",
    }[status]


def adjustment_text(figures: SplitFigures, target: Target) -> str:
    """The gain before and after blanks and C4.5's penalty; or CHAID's test; or empty."""
    if figures.evidence:
        return figures.evidence.text
    causes = [f"allowing for {rate_text(1 - figures.known_share)} blanks"] * (
        figures.known_share < 1
    )
    causes += [f"C4.5's penalty of {score_text(figures.penalty)}"] * (figures.penalty > 0)
    before, after = map(target.gain_text, (figures.plain_gain, figures.gain))
    return f"Raw {target.gain_name} {before}; {after} after {listed(causes)}." if causes else ""


def comparison_text(report: NodeReport, figures: SplitFigures) -> str:
    """A split of the user's own against the method's."""
    if pick := report.pick:
        text = _grower(report).draft_text(_contest(report, figures, pick))
    else:
        name = SCORE_NAMES[report.node.tree.recipe.measure]
        text = f"{name} {_text(report, figures)}. The method would make a leaf here."
    return text[0].upper() + text[1:]


def set_aside_text(study: Study) -> str:
    """The columns that were never candidates; empty if there are none."""
    asked = {field.name for field in (*study.tree.features, *study.tree.target.fields)}
    asked.update(filter(None, study.spec.amounts(study.table)))
    names = [quoted(column.name) for column in study.table.columns if column.name not in asked]
    return f"Set aside, so not tried: {listed(names, most=6)}." if names else ""
