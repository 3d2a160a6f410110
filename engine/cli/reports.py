"""What each command prints: facts for --json, and lines for people."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import east_asian_width

from engine.cli.console import with_flag
from engine.data.field import Kind
from engine.data.set_aside import WORDING
from engine.data.table import Table
from engine.data.titles import titles_of
from engine.evaluate.evaluation import Evaluation, holdout_scores
from engine.evaluate.score_facts import evaluation_facts
from engine.evaluate.verdict import holdout_sentence
from engine.explain.candidates import Candidate, NodeReport
from engine.explain.chaid_figures import ChaidFigures, p_text, statistic_text
from engine.explain.differences import Difference
from engine.explain.expected_rates import observed_and_expected
from engine.explain.explanation import headline, why
from engine.explain.merit_reasons import merit_text
from engine.explain.steadiness import Steadiness
from engine.learning.spec import Role, TreeSpec
from engine.learning.study import Study
from engine.model.conditions import MOST_ON_A_LINE, branch_condition, edge_condition
from engine.model.node import Node
from engine.model.split import Split
from engine.model.tree import Tree
from engine.phrases import counted, quoted
from engine.results.grid import Grid, Medium
from engine.scoring.scored_rows import Scored
from engine.targets.class_scores import ClassScores
from engine.targets.scores import Scores

Facts = dict[str, Any]
DEEPEST_INDENT = 40
SCORE_TITLES = {
    "gain": "gain",
    "split_information": "split information",
    "gain_ratio": "gain ratio",
    "gini_index": "Gini index",
}


@dataclass(frozen=True)
class Report:
    """Only one of the two is worked out."""

    facts: Callable[[], Facts]
    lines: Iterable[str]


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, widths, strict=True)
        yield "  ".join(cell + " " * (width - _width(cell)) for cell, width in cells).rstrip()


def grid_lines(grid: Grid, blank: str = "") -> Iterator[str]:
    return aligned([grid.headings, *grid.texts(blank)])


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def table_report(table: Table, spec: TreeSpec) -> Report:
    titles = titles_of(tuple(table.names), spec.renames)
    columns = [
        {
            "name": c.name,
            "kind": c.field.kind,
            "used": c.used,
            "missing": c.missing,
            "set_aside": c.set_aside and WORDING[c.set_aside],
            "role": spec.role_of(table, c.name),
            "order": [c.field.categories[code] for code in c.field.order] or None,
            "ordered": c.field.ordered,
            "shown_as": titles.get(c.name, c.name),
        }
        for c in table.columns
    ]
    notices = [with_flag(notice.text, notice.flag) for notice in table.notices]
    facts = {
        "rows": table.row_count,
        "target": table.target,
        "notices": notices,
        "columns": columns,
    }
    rows = [["column", "kind", "blanks", "role"]]
    for column in table.columns:
        role, kind = spec.role_of(table, column.name), column.field.kind
        text = "in use" if role is Role.FEATURE else role.value
        if role is Role.UNUSED and column.set_aside:
            text = f"set aside: {WORDING[column.set_aside]}"
        shown = f"ordered {kind}" if column.field.ordered else kind
        name = f"{title} ({column.name})" if (title := titles.get(column.name)) else column.name
        rows.append([name, shown, f"{column.missing:,}", text])
    size = f"{counted(table.row_count, 'row')}, {counted(len(columns), 'column')}"
    return Report(lambda: facts, [f"{table.name}: {size}", *aligned(rows)])


def tree_report(study: Study) -> Report:
    tree, fit = study.tree, study.fit

    def facts() -> Facts:
        scores = holdout_scores(study.table, fit, tree) if len(fit.holdout_rows) else None
        return {
            "target": tree.target.name,
            "method": tree.method.name_in_json or tree.method.name,
            "criterion": tree.recipe.measure,
            "reason": fit.reason or None,
            "classes": tree.classes or None,
            "leaves": tree.leaf_count,
            "depth": tree.depth,
            "holdout_accuracy": scores.accuracy if isinstance(scores, ClassScores) else None,
            "holdout_pruned": fit.holdout_played_a_part,
            "nodes": [_node_facts(node) for node in tree.walk()],
        }

    def lines() -> Iterator[str]:
        yield from _outline(tree)
        size = f"{counted(tree.leaf_count, 'leaf', 'leaves')}, depth {tree.depth}."
        yield from ["", size, *tree.grounds.sentences]
        yield from filter(None, [fit.reason, holdout_sentence(study)])

    return Report(facts, lines())


def _outline(tree: Tree) -> Iterator[str]:
    """A line per node, with the id that `dtree explain --node` takes."""
    pending = [(tree.root, 0, tree.target.title)]
    while pending:
        node, depth, condition = pending.pop()
        yield f"{'|  ' * min(depth, DEEPEST_INDENT)}{condition}{_outcome(node)}"
        if split := node.split:
            for child in reversed(node.listed(node.children)):
                text = edge_condition(split, child).text(MOST_ON_A_LINE)
                pending.append((child, depth + 1, text))


def _outcome(node: Node) -> str:
    """A leaf's answer is given once."""
    if not node.is_leaf:
        return f"  [{node.id}] {headline(node, names_weight=False)}"
    rows = counted(node.rows, "row")
    target, answer = node.tree.target, f" → {node.answer_text}  [{node.id}]"
    if not target.is_mixed(node.weights):
        return f"{answer} {rows if node.rows or not target.classes else 'No rows'}"
    spread = target.spread(node.weights, node.tree.effective_rows[node.id])
    if spread is None or math.isnan(spread):
        return f"{answer} {headline(node, names_weight=False)}"
    return f"{answer} {rows}, spread {target.level_text(float(spread))}"


def _node_facts(node: Node) -> Facts:
    facts: Facts = {"id": node.id, "prediction": node.prediction, "rows": node.rows}
    if node.tree.classes:
        facts["weights"] = node.weights.tolist()
    if node.tree.answers_by_expectation and node.tree.classes:
        facts["expected"] = node.tree.expectation.estimates[node.id].tolist()
    facts["children"] = [child.id for child in node.children]
    if node.children and (split := node.split):
        facts |= {"column": split.field.name, **_split_facts(split), "blanks": split.blank_shares}
    return facts


def _split_facts(split: Split) -> Facts:
    field = split.field
    if split.breaks is None:
        return {"branches": [split.names(branch) for branch in range(split.branch_count)]}
    breaks = [field.format(cut) if field.kind is Kind.DATE else cut for cut in split.breaks]
    return {"thresholds": breaks} if len(breaks) > 1 else {"threshold": next(iter(breaks), None)}


def evaluation_report(tree: Tree, evaluation: Evaluation, sentence: str) -> Report:
    target, leaves, scheme = tree.target.title, tree.leaf_count, str(evaluation.scheme)
    about = f"A tree of {counted(leaves, 'leaf', 'leaves')} for {quoted(target)}"
    has_scores = evaluation.is_telling or evaluation.scheme.is_the_users
    details = ["", *score_lines(evaluation.scores)] if has_scores else []
    return Report(
        lambda: evaluation_facts(tree, evaluation, sentence),
        [f"{about}, tested by {scheme}.", sentence, *details],
    )


def score_lines(scores: Scores) -> Iterable[str]:
    confusion = scores.confusion_table()
    return grid_lines(confusion.grid(Medium.COMMAND), "-") if confusion else [scores.summary()]


def scoring_report(scored: Scored) -> Report:
    scores = scored.scores
    facts = {"rows": scored.table.row_count, "noted": len(scored.noted_rows)}
    return Report(
        lambda: (scores.facts() if scores else {}) | facts,
        [scored.summary, *(score_lines(scores) if scores else [])],
    )


def node_report(
    study: Study, report: NodeReport, steadiness: Steadiness | None, differences: list[Difference]
) -> Report:
    candidates = [_candidate_facts(candidate, study.tree) for candidate in report.candidates]
    sentence = why(study, report)
    facts = {
        "node": report.node.id,
        "why": sentence,
        "impurity": report.impurity,
        "candidates": candidates,
        "steadiness": steadiness and {"resamples": steadiness.resamples, "wins": steadiness.wins},
        "differences": [difference.facts() for difference in differences],
    }
    target = study.tree.target
    titles = SCORE_TITLES if target.classes else {"gain": target.gain_name}
    if study.tree.method.tests_significance:
        titles = {
            title: title for title in ("chi-square" if target.classes else "F", "df", "adjusted p")
        }
    rows = [
        [
            "column",
            *(["beyond luck"] if report.merits else []),
            *titles.values(),
            "first branch",
            "",
        ]
    ]
    for candidate, known in zip(report.candidates, candidates, strict=True):
        figures = candidate.figures
        if figures and (test := figures.evidence):
            scores = [statistic_text(test.statistic), test.df_text, p_text(test.log_adjusted)]
        else:
            values = map(known.get, titles)
            scores = ["-" if v is None else target.gain_text(v) for v in values]
        if report.merits:
            scores.insert(0, merit_text(candidate.beyond_luck or 0))
        first = branch_condition(figures.split, 0).label(most=3) if figures else ""
        rows.append(
            [
                candidate.field.title,
                *scores,
                first,
                "chosen" if candidate.chosen else candidate.excluded or "",
            ]
        )
    table = ["", *aligned(rows)] if candidates else []
    if differences:
        table += ["", "Against the other rows:", *(f"  {each.sentence}" for each in differences)]
    lines = headline(report.node), observed_and_expected(report.node), sentence, steadiness
    return Report(lambda: facts, [*(str(line) for line in lines if line), *table])


def _candidate_facts(candidate: Candidate, tree: Tree) -> Facts:
    figures = candidate.figures
    names = "gain", "plain_gain", "split_information", "gain_ratio", "gini_index", "score"
    return {
        "column": candidate.field.name,
        **{name: getattr(figures, name, None) for name in names},
        "threshold": None,
        **(_split_facts(figures.split) if figures else {}),
        "chosen": candidate.chosen,
        "excluded": candidate.excluded,
        **({"beyond_luck": candidate.beyond_luck} if tree.recipe.allows_for_luck else {}),
        **(
            _test_facts(figures.evidence if figures else None, tree)
            if tree.method.tests_significance
            else {}
        ),
    }


def _test_facts(evidence: ChaidFigures | None, tree: Tree) -> Facts:
    keys = {"chi_square": "statistic", "df": "df", "p_value": "p_value"}
    if not tree.classes:
        keys |= {"chi_square": "", "f": "statistic", "within_df": "within_df"}
    return {key: getattr(evidence, name, None) for key, name in keys.items()}
