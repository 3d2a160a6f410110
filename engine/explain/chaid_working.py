"""The steps of CHAID's test, from a split's table of branches to its adjusted p."""

import math

import numpy as np

from engine.explain.chaid_figures import ChaidFigures, p_text, power_text, statistic_text
from engine.kernels.arrays import FloatGrid
from engine.phrases import figure
from engine.targets.number import MEAN, SQUARED_ERROR, WEIGHT

Line = tuple[str, str, float]  # a title, a formula that ends with its value, and that value


def chi_square_parts(counts: FloatGrid) -> FloatGrid:
    """Per branch and class."""
    expected = _expected(counts)
    return (counts - expected) ** 2 / expected


def chi_square_lines(evidence: ChaidFigures, counts: FloatGrid, most: int | None) -> list[Line]:
    """`counts` has only the branches and classes that have rows."""
    expected, plain = _expected(counts), float(chi_square_parts(counts).sum())
    row, column, whole = map(rows_text, (counts[0].sum(), counts[:, 0].sum(), counts.sum()))
    cells = zip(counts.ravel()[:most], expected.ravel(), strict=False)
    terms = [f"({rows_text(seen)} − {rows_text(due)})²/{rows_text(due)}" for seen, due in cells]
    lines = [
        (
            "Expected in the first cell, were the branches alike",
            f"{row}·{column}/{whole} = {rows_text(expected[0, 0])}",
            float(expected[0, 0]),
        ),
        ("Chi-square", f"{_sum(terms, counts.size)} = {statistic_text(plain)}", plain),
    ]
    if not math.isclose(evidence.effective_rows, counts.sum()):
        scaled = f"{statistic_text(plain)}·{rows_text(evidence.effective_rows)}/{whole}"
        formula = f"{scaled} = {statistic_text(evidence.statistic)}"
        lines.append(("Chi-square, for the weights' effective size", formula, evidence.statistic))
    df = f"({counts.shape[0]} − 1)·({counts.shape[1]} − 1) = {evidence.df:,}"
    return [*lines, ("Degrees of freedom", df, evidence.df), *_p_lines(evidence, "χ²")]


def f_lines(evidence: ChaidFigures, branches: FloatGrid, most: int | None) -> list[Line]:
    weights, means, errors = branches[:, [WEIGHT, MEAN, SQUARED_ERROR]].T
    mean = float(np.average(means, weights=weights))
    between, within = float(weights @ (means - mean) ** 2), float(errors.sum())
    apart = [
        f"{rows_text(weight)}·({figure(own)} − {figure(mean)})²"
        for weight, own in zip(weights[:most], means, strict=False)
    ]
    inside = _sum(list(map(figure, errors[:most])), len(errors))
    groups, rows = len(branches), rows_text(evidence.effective_rows)
    ratio = (
        f"({figure(between)}/{evidence.df})/({figure(within)}/{rows_text(evidence.within_df or 0)})"
    )
    return [
        ("Squares between the branches", f"{_sum(apart, groups)} = {figure(between)}", between),
        ("Squares within them", f"{inside} = {figure(within)}", within),
        (
            "Degrees of freedom",
            f"{groups} − 1 and {rows} − {groups} = {evidence.df_text}",
            evidence.df,
        ),
        ("F", f"{ratio} = {statistic_text(evidence.statistic)}", evidence.statistic),
        *_p_lines(evidence, "F"),
    ]


def _p_lines(evidence: ChaidFigures, name: str) -> list[Line]:
    c, r = evidence.categories, evidence.groups
    ways = f"S({c}, {r})"
    if evidence.is_ordered:
        ways = f"C({c - 1}, {r - 1})"
        ways = f"C({c - 2}, {r - 2}) + {r}·C({c - 2}, {r - 1})" if evidence.has_blanks else ways
    p, multiplier = p_text(evidence.log_p, 1), power_text(evidence.log_multiplier, 1)
    product = f"{p}·{multiplier}, at most 1" if evidence.log_adjusted > 0 else f"{p}·{multiplier}"
    tail = f"P({name} > {statistic_text(evidence.statistic)})"
    return [
        ("p", f"{tail} = {p}", math.exp(evidence.log_p)),
        (
            f"Bonferroni's multiplier: the ways to make {r} groups of {c} values or bands",
            f"{ways if 1 < r < c else 'nothing was merged'} = {multiplier}",
            math.exp(min(evidence.log_multiplier, 700)),
        ),
        ("Adjusted p", f"{product} = {p_text(evidence.log_adjusted, 1)}", evidence.p_value),
    ]


def _expected(counts: FloatGrid) -> FloatGrid:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def rows_text(value: float) -> str:
    return figure(value) if value < 10 else f"{value:.2f}".rstrip("0").rstrip(".")


def _sum(terms: list[str], count: int) -> str:
    return " + ".join([*terms, f"… {count - len(terms):,} more"] if count > len(terms) else terms)
