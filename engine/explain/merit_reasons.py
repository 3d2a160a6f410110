"""Why the default tree asks what it does, by what each column tells beyond luck."""

from engine.explain.candidates import Candidate, NodeReport, SplitFigures
from engine.learning.guided.guided_tree import WORTH_ITS_PRICE
from engine.learning.study import Study
from engine.phrases import percent, quoted


def merit_text(share: float) -> str:
    return "nothing" if share <= 0 else percent(share, 1 if share >= 0.00095 else 2)


def why_asked(study: Study, report: NodeReport, chosen: Candidate) -> str:
    """Of a split that the grower made."""
    first, name = report.candidates[0], quoted(chosen.field.title)
    own, best = chosen.beyond_luck or 0, first.beyond_luck or 0
    if own <= 0:
        opening = f"Splits on {name}, which alone tells no more here than luck could."
        return f"{opening} {_why_all_the_same(study, report)}".strip()
    opening = (
        f"Splits on {name}: beyond luck, it explains {merit_text(own)} of how these rows differ"
    )
    if first is not chosen:
        rival = f"{quoted(first.field.title)} explains {merit_text(best)}"
        return f"{opening}. {rival}{_why_passed_over(report, chosen, first)}."
    rivals = [each for each in report.candidates[1:] if each.figures]
    if rivals and (second := rivals[0].beyond_luck or 0) > 0:
        opening += f", ahead of {quoted(rivals[0].field.title)} with {merit_text(second)}"
    elif rivals:
        opening += ". No other column beats luck"
    flattered = max(rivals, key=lambda each: _gain(report, each.figures), default=None)
    return f"{opening}. {_looks_better(report, flattered, chosen) if flattered else ''}".strip()


def how_it_fared(report: NodeReport, candidate: Candidate) -> str:
    """Of a column that is not in use."""
    merit = merit_text(candidate.beyond_luck or 0)
    text = f"Not in use. Beyond luck, it explains {merit} of how these rows differ."
    chosen = next((each for each in report.candidates if each.chosen), None)
    if chosen and (candidate.beyond_luck or 0) < (chosen.beyond_luck or 0):
        return f"{text} {_looks_better(report, candidate, chosen)}".strip()
    return text


def _gain(report: NodeReport, figures: SplitFigures | None) -> float:
    """On the node's own rows, as a share of their loss."""
    if not (figures and report.impurity):
        return 0.0
    target, criterion = report.node.tree.target, report.node.tree.recipe.criterion
    return target.gain(figures.branches, criterion) / report.impurity


def _looks_better(report: NodeReport, rival: Candidate, chosen: Candidate) -> str:
    """Empty unless it does, even than the best cut of the column in use."""
    gain = _gain(report, rival.figures)
    own = max(_gain(report, chosen.figures), _gain(report, chosen.columns_best))
    if not (report.merits and rival.figures) or gain <= own * (1 + 1e-9):
        return ""
    cause = report.merits.why_less_than_it_looks(rival.figures.split, gain)
    return f"{quoted(rival.field.title)} seems to explain {merit_text(gain)}, {cause}."


def _why_passed_over(report: NodeReport, chosen: Candidate, first: Candidate) -> str:
    """Empty where the reason isn't known, as below a first split that the user chose."""
    if not (report.merits and chosen.figures and first.figures):
        return ""
    columns = chosen.figures.split.column, first.figures.split.column
    if report.node.tree.recipe.had_forest and report.merits.are_within_luck(*columns):
        return ", but that lead could be luck too, and many trial trees favour this one"
    return ""


def _why_all_the_same(study: Study, report: NodeReport) -> str:
    node, fit = report.node, study.fit
    if fit.sizes.worth is None or node.id >= fit.base.id_count:
        return ""
    usual, _ = fit.sequence.pruned(fit.sequence.step_at(WORTH_ITS_PRICE))
    if not (usual.is_live[node.id] and usual.child_count[node.id]):
        return "It is here because you chose a larger tree."
    if fit.sizes.worth[node.id] < WORTH_ITS_PRICE:
        return "The questions below it make up for that."
    if node.tree.recipe.had_forest:
        return "Many trial trees, which also look at similar rows, find it useful."
    return ""
