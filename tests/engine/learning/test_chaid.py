"""CHAID against scipy's tests, and against its rules written out plainly."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import special, stats

from engine import Options, Table, UserError, grow
from engine.api.trees import study_of
from engine.explain.candidates import report_on
from engine.explain.chaid_figures import p_text
from engine.explain.explanation import why
from engine.explain.working import working_of
from engine.kernels import compiler
from engine.kernels.significance import (
    largest_statistic,
    log_bonferroni,
    log_chi_square_tail,
    log_f_tail,
    means_are_apart,
)
from engine.model.prediction import rows_at
from tests.engine.random_tables import SEEDS, random_frame, table_of

BLANK = math.inf


@pytest.fixture(autouse=True, scope="module")
def compiled():
    compiler.prepare(math.inf)


@given(st.floats(0.001, 60), st.integers(1, 20), st.integers(1, 100_000))
def test_the_tails_are_those_of_scipy(ratio, df, within):
    assert log_chi_square_tail(ratio * df, df) == pytest.approx(stats.chi2.logsf(ratio * df, df))
    expected = math.log(stats.f.sf(ratio, df, within))
    assert log_f_tail(ratio, df, within) == pytest.approx(expected, abs=1e-8)


def test_a_p_far_below_what_a_float_holds():
    assert log_chi_square_tail(1e6, 2) == pytest.approx(-5e5)
    assert log_chi_square_tail(1e6, 1) == pytest.approx(math.log(2) + special.log_ndtr(-1000))
    assert log_f_tail(1e6, 2, 1e4) == pytest.approx(-5e3 * math.log1p(200))
    assert [p_text(log) for log in (-5e5, math.log(9.99e-5), -3, 2)] == [
        "5.7e-217148",
        "1.0e-4",
        "0.05",
        "1",
    ]


def multiplier(c, r, is_ordered, has_blanks):
    if not is_ordered:
        return special.stirling2(c, r, exact=True)
    if has_blanks:
        return math.comb(c - 2, r - 2) + r * math.comb(c - 2, r - 1)
    return math.comb(c - 1, r - 1)


def test_bonferroni():
    for c, r, *kind in itertools.product([2, 5, 300], [2, 3, 5], [False, True], [False, True]):
        if r <= c:
            expected = math.log(multiplier(c, r, *kind))
            assert log_bonferroni(c, r, *kind, np.zeros(r)) == pytest.approx(expected)


def p_of(groups, keys, targets, is_number):
    parts = [targets[np.isin(keys, group)] for group in groups]
    if is_number:
        return stats.f_oneway(*parts).pvalue if sum(map(len, parts)) > len(parts) else 1.0
    classes = np.unique(np.concatenate(parts))
    table = [(part[:, None] == classes).sum(axis=0) for part in parts]
    return stats.chi2_contingency(table, correction=False).pvalue


def merged(keys, targets, is_ordered, is_number, least):
    """The groups of keys, and their adjusted p."""
    groups = [[key] for key in np.unique(keys)]
    count, has_blanks = len(groups), BLANK in keys

    def most_alike(among=None):
        pairs = [
            (a, b)
            for a, b in itertools.combinations(range(len(groups)), 2)
            if (not is_ordered or b == a + 1 or groups[b] == [BLANK]) and among in (None, a, b)
        ]
        ps = [
            round(math.log(p_of([groups[a], groups[b]], keys, targets, is_number)), 9)
            for a, b in pairs
        ]
        return math.exp(max(ps)), *pairs[np.argmax(ps)]

    while len(groups) > 2 and (found := most_alike())[0] > 0.05:
        groups[found[1]] += groups.pop(found[2])
    while len(groups) > 1 and min(sizes := [np.isin(keys, g).sum() for g in groups]) < least:
        _, a, b = most_alike(np.argmin(sizes))
        groups[a] += groups.pop(b)
    if len(groups) < 2:
        return groups, math.inf
    ways = multiplier(count, len(groups), is_ordered, has_blanks)
    return groups, p_of(groups, keys, targets, is_number) * ways


def keys_of(field, values):
    known = values[~np.isnan(values)]
    if field.categories:
        keys = np.array(field.ranks())[np.nan_to_num(values).astype(int)]
    elif len(np.unique(known)) > 10:
        keys = np.searchsorted(np.sort(known)[-(-np.arange(1, 10) * len(known) // 10) - 1], values)
    else:
        keys = values
    return np.where(np.isnan(values), BLANK, keys)


@settings(max_examples=6, phases=[Phase.generate])
@given(SEEDS, st.sampled_from([0, 2, 3]), st.booleans(), st.booleans())
def test_every_node_follows_the_rules(seed, classes, blanks, ordered):
    table = table_of(random_frame(seed, classes, blanks, rows=300, most_categories=7))
    table = table.with_order("kind", [f"k{n}" for n in range(7)]) if ordered else table
    study = study_of(table, Options("chaid", max_depth=2))
    tree, targets = study.tree, table.values_as(study.tree.target.field)
    assert (tree.recipe.min_split, tree.recipe.min_leaf) == (30, 15)
    for node in tree.walk():
        rows, _ = rows_at(node, table, np.arange(300))
        if len(node.path) > 2 or len(rows) < 30:
            assert node.is_leaf
            continue
        found = {}
        for field in tree.features:
            keys = keys_of(field, table.values_as(field))[rows]
            is_ordered = field.ordered or not field.categories
            found[field.name] = keys, *merged(keys, targets[rows], is_ordered, not classes, 15)
        report = report_on(study, node.id)
        for candidate in report.candidates:
            if (p := found[candidate.field.name][2]) < math.inf:
                assert candidate.figures.evidence.p_value == pytest.approx(min(p, 1), 1e-6, 0)
        best = min(found, key=lambda name: found[name][2])
        keys, groups, p = found[best]
        sizes = [np.isin(keys, group).sum() for group in groups] if p <= 0.05 else []
        assert [child.rows for child in node.children] == sizes
        assert "None" not in why(study, report)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_many_small_categories_are_merged_pair_by_pair(classes):
    rng = np.random.default_rng(classes)
    keys = np.concatenate([np.arange(18), rng.integers(18, size=72)])
    scores = keys % 3 * 2 + rng.normal(size=90)
    targets = np.digitize(scores, [1, 3][: classes - 1]) if classes else scores
    outcome = [f"class {each}" for each in targets] if classes else targets
    frame = pd.DataFrame({"shop": pd.Categorical([f"s{key:02}" for key in keys]), "y": outcome})
    options = Options("chaid", max_depth=1, min_leaf=1, min_split=2)
    split = study_of(Table.from_frame(frame).with_target("y"), options).tree.root.split
    found = {frozenset(int(split.field.categories[c][1:]) for c in group) for group in split.groups}
    assert found == {*map(frozenset, merged(keys, targets, False, not classes, 1)[0])}


@given(st.floats(-0.6, 0), st.integers(1, 12), st.floats(1, 500))
def test_no_pair_is_passed_over_that_could_win(log_p, df, within):
    limit = largest_statistic(log_p, df, False)
    assert all(stats.chi2.logsf(limit, each) < log_p for each in range(1, df + 1))
    assert stats.f.logsf(largest_statistic(log_p, 1, True), 1, within) < log_p


@given(st.integers(0, 10_000), st.integers(1, 6), st.integers(1, 6), st.floats(0.01, 20))
def test_means_count_as_apart_only_beyond_the_bar(seed, first, second, bar):
    rng = np.random.default_rng(seed)
    one, other = rng.normal(size=first), rng.normal(2, size=second)
    tally = np.array([[g.sum(), len(g), 0, len(g), g @ g, len(g)] for g in (one, other)])
    if means_are_apart(tally, 0, 1, bar):
        assert first + second > 2
        assert stats.f_oneway(one, other).statistic > bar


def test_the_working_of_a_table_worked_by_hand():
    frame = pd.DataFrame(
        {
            "x": np.repeat(list("aabbcc"), [30, 10, 30, 10, 20, 60]),
            "target": np.repeat(list("pqpqpq"), [30, 10, 30, 10, 20, 60]),
        }
    )
    study = study_of(table_of(frame), Options("chaid"))
    report = report_on(study, 0)
    working = working_of(study.tree, report.pick)
    assert working.branches == ["a or b", "c", "All"]
    assert [step.formula for step in working.steps] == [
        "80·80/160 = 40",
        "(60 − 40)²/40 + (20 − 40)²/40 + (20 − 40)²/40 + (60 − 40)²/40 = 40.000",
        "(2 − 1)·(2 − 1) = 1",
        "P(χ² > 40.000) = 2.54e-10",
        "S(3, 2) = 3",
        "2.54e-10·3 = 7.62e-10",
    ]
    assert "adjusted p 7.6e-10" in why(study, report)


def test_unequal_weights_find_no_more_in_noise_than_chance_allows():
    splits = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(
            {"x": random.choice(["a", "b"], 600), "w": random.lognormal(0, 1.2, 600)}
        )
        table = table_of(frame.assign(target=random.choice(["p", "q"], 600)))
        splits += grow(table, "target", Options("chaid", weight="w")).leaf_count > 1
    assert splits <= 7


def test_options_that_do_not_fit_are_refused():
    with pytest.raises(UserError, match="criterion doesn't apply to CHAID"):
        Options("chaid", "gini")
