"""A split's score worked out as a textbook sets it out: a table of its branches, then formulas."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.data.formula_escaping import pasteable
from engine.explain.candidates import SplitFigures
from engine.explain.chaid_working import chi_square_lines, chi_square_parts, f_lines, rows_text
from engine.kernels.arrays import FloatGrid, Floats
from engine.model.conditions import branch_condition
from engine.model.rule_names import category_in_rule
from engine.model.split import Split
from engine.model.tree import Tree
from engine.phrases import figure, score_text
from engine.targets.impurity import BY_DEVIANCE, entropy, gini
from engine.targets.target import Target


@dataclass(frozen=True)
class Step:
    title: str
    formula: str  # ends with "= " and the value
    value: float


@dataclass(frozen=True, eq=False)
class Working:
    """The table has a row per branch with rows, one for their total, and one for shared blanks."""

    corner: str  # the column that is split on
    branches: list[str]
    headings: list[str]
    values: FloatGrid
    weight_columns: int  # the first so many columns are amounts of rows
    target: Target
    steps: list[Step]

    def cell(self, row: int, column: int) -> str:
        value = float(self.values[row, column])
        if column < self.weight_columns:
            return rows_text(value)
        return self.target.gain_text(value)

    def text(self) -> str:
        """To be pasted: the table with tabs between its cells, then the formulas."""
        columns = range(len(self.headings))
        lines = ["\t".join(map(pasteable, [self.corner, *self.headings]))]
        for row, branch in enumerate(self.branches):
            lines.append("\t".join([pasteable(branch), *(self.cell(row, c) for c in columns)]))
        return "\n".join([*lines, "", *(f"{step.title}: {step.formula}" for step in self.steps)])


def working_of(tree: Tree, figures: SplitFigures, most_terms: int | None = None) -> Working:
    """The tree's own criterion comes first. Longer sums than `most_terms` are cut short."""
    split, target = figures.split, tree.target
    weights = target.weight(figures.branches)
    order = [branch for branch in split.order if weights[branch]]
    branches, names = figures.branches[order], [_branch_name(split, b) for b in order]
    writer = _Writer(figures, branches, target, most_terms)
    totals = np.vstack([branches, writer.pooled])
    names.append("All with a value" if writer.blank else "All")
    if writer.blank:
        totals, names = np.vstack([totals, figures.blanks]), [*names, "Blank (shared)"]
    rows = "Weight" if tree.is_weighted else "Rows"
    if not target.classes:
        rows = "Exposure" if tree.recipe.criterion == BY_DEVIANCE else rows
        columns = target.split_weight(totals), target.level(totals), target.impurity(totals)
        values = np.column_stack(columns)
        headings = [rows, target.level_name.capitalize(), target.impurity_name.capitalize()]
        steps = writer.impurity_steps()
        if figures.evidence:
            steps = [Step(*line) for line in f_lines(figures.evidence, branches, most_terms)]
        return Working(tree.features[split.column].title, names, headings, values, 1, target, steps)
    codes = [code for code in tree.target.class_order if totals[:, code].any()]
    if figures.evidence:
        parts = chi_square_parts(branches[:, codes]).sum(axis=1)
        values = np.column_stack([totals[:, codes], totals.sum(axis=1), [*parts, parts.sum()]])
        headings = [*(tree.classes[code] for code in codes), rows, "χ²"]
        lines = chi_square_lines(figures.evidence, branches[:, codes], most_terms)
        steps = [Step(*line) for line in lines]
        return Working(
            tree.features[split.column].title,
            names,
            headings,
            values,
            len(codes) + 1,
            target,
            steps,
        )
    by_gini = tree.recipe.criterion == "gini"
    measures = {"Entropy": entropy(totals), "Gini": gini(totals)}
    shown = sorted(measures, reverse=by_gini)
    values = np.column_stack(
        [totals[:, codes], totals.sum(axis=1), *map(measures.__getitem__, shown)]
    )
    headings = [*(tree.classes[code] for code in codes), rows, *shown]
    bits, ginis = writer.entropy_steps(), writer.gini_steps()
    steps = ginis + bits if by_gini else bits + ginis
    return Working(
        tree.features[split.column].title, names, headings, values, len(codes) + 1, target, steps
    )


def _branch_name(split: Split, branch: int) -> str:
    if split.is_per_category:
        return category_in_rule(split.field.categories[branch])
    return branch_condition(split, branch).listing(most=6)


class _Writer:
    def __init__(
        self, figures: SplitFigures, branches: FloatGrid, target: Target, most: int | None
    ) -> None:
        self.figures, self.branches, self.most = figures, branches, most
        self.target, self.weights = target, target.split_weight(branches)
        self.known, self.blank = (
            float(self.weights.sum()),
            float(target.split_weight(figures.blanks)),
        )
        self.pooled = target.pooled(branches)
        self.rows = "the rows with a value" if self.blank else "the node"

    def entropy_steps(self) -> list[Step]:
        figures, before = self.figures, float(entropy(self.pooled))
        steps = [
            self._step(f"Entropy of {self.rows}", self._entropy(self.pooled), before),
            self._fall("Information gain", before, entropy(self.branches), figures.plain_gain),
            *self._for_blanks("Gain", figures.plain_gain),
        ]
        if figures.penalty:
            everything = self.known + self.blank
            cuts = round(2 ** (figures.penalty * everything))
            charge = f"log₂({cuts})/{rows_text(everything)}"
            less = f"{score_text(steps[-1].value)} − {score_text(figures.penalty)}"
            steps.append(self._step(f"Penalty for trying {cuts:,} cuts", charge, figures.penalty))
            steps.append(self._step("Gain after the penalty", less, figures.gain))
        information, sizes = figures.split_information, np.append(self.weights, self.blank)
        steps.append(self._step("Split information", self._entropy(sizes), information))
        if figures.gain_ratio:
            quotient = f"{score_text(figures.gain)} / {score_text(information)}"
            steps.append(self._step("Gain ratio", quotient, figures.gain_ratio))
        return steps

    def gini_steps(self) -> list[Step]:
        before, after = float(gini(self.pooled)), self.figures.gini_index or 0.0
        fall = max(0.0, before - after)
        squares = self._sum(self.pooled[self.pooled > 0], lambda _, share: f"({share})²")
        show = self._precise_enough(before, fall)
        return [
            self._step(f"Gini of {self.rows}", f"1 − ({squares})", before),
            self._step("Gini index", self._average(gini(self.branches), score_text), after),
            self._step("Gini gain", f"{show(before)} − {show(after)}", fall),
            *self._for_blanks("Gini gain", fall),
        ]

    def impurity_steps(self) -> list[Step]:
        target, fall = self.target, self.figures.plain_gain
        before, gain_name = float(target.impurity(self.pooled)), target.gain_name.capitalize()
        title = f"{target.impurity_name.capitalize()} of {self.rows} ({target.answer_risk} / rows)"
        quotient = f"{figure(float(target.loss(self.pooled)))} / {rows_text(self.known)}"
        return [
            self._step(title, quotient, before),
            self._fall(gain_name, before, target.impurity(self.branches), fall),
            *self._for_blanks(gain_name, fall),
        ]

    def _step(self, title: str, expression: str, value: float) -> Step:
        return Step(title, f"{expression} = {self.target.gain_text(value)}", value)

    def _fall(self, title: str, before: float, after: Floats, fall: float) -> Step:
        show = self._precise_enough(before, fall)
        return self._step(title, f"{show(before)} − ({self._average(after, show)})", fall)

    def _for_blanks(self, name: str, value: float) -> list[Step]:
        if not self.blank:
            return []
        share = f"{rows_text(self.known)}/{rows_text(self.known + self.blank)}"
        product = f"{share}·{self.target.gain_text(value)}"
        return [
            self._step(f"{name}, allowing for blanks", product, value * self.figures.known_share)
        ]

    def _precise_enough(self, before: float, fall: float) -> Callable[[float], str]:
        """A small difference of large figures needs more of their digits."""
        extra = 0
        if fall > 1e-10 * before > 0:
            if not self.target.classes:  # shown to so many digits
                extra = math.floor(math.log10(before)) - math.floor(math.log10(fall))
            elif fall < 0.00095:  # shown to so many decimals
                extra = -2 - math.floor(math.log10(fall))
        return lambda value: self.target.gain_text(value, max(extra, 0))

    def _entropy(self, weights: Floats) -> str:
        return f"−({self._sum(weights[weights > 0], lambda _, share: f'{share}·log₂({share})')})"

    def _average(self, values: Floats, show: Callable[[float], str]) -> str:
        return self._sum(self.weights, lambda place, share: f"{share}·{show(values[place])}")

    def _sum(self, weights: Floats, term: Callable[[int, str], str]) -> str:
        """A term for each weight, written from its position and its share as a fraction."""
        whole, shown = rows_text(weights.sum()), weights[: self.most]
        terms = [term(place, f"{rows_text(weight)}/{whole}") for place, weight in enumerate(shown)]
        rest = len(weights) - len(shown)
        return " + ".join([*terms, f"… {rest:,} more"] if rest else terms)
