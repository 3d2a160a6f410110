"""Counts, weights, limits, orders and a chosen first split, through every method."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from engine import Options, UserError, grow, score_table
from engine.api.trees import study_of
from engine.cases.case_path import travel
from engine.explain.candidates import report_on
from engine.learning.edits import Change, Edit
from engine.learning.hand_change import BLANKS_ALONE
from engine.model.conditions import leaf_rules, rule_text
from engine.scoring.scored_rows import BLENDED
from tests.engine.random_tables import SEEDS, random_frame, table_of

METHODS = ["id3", "c45", "cart", "chaid"]
SCALE = ["s1", "s2", "s3", "s4", "s5"]


def assert_same_shape(one, other):
    for ours, theirs in zip(one.walk(), other.walk(), strict=True):
        assert ours.weights == pytest.approx(theirs.weights, abs=1e-7)
        assert ours.counts == pytest.approx(theirs.counts)
        if ours.children:
            parts = [(s.field.name, s.breaks, s.groups) for s in (ours.split, theirs.split)]
            assert parts[0] == parts[1]


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(SEEDS, st.sampled_from([0, 2, 4]), st.booleans(), st.sampled_from([None, 6, "5%"]))
def test_counts_equal_the_table_written_out(method, seed, classes, blanks, min_leaf):
    frame = random_frame(seed, classes, blanks, rows=50)
    frame["n"] = np.random.default_rng(seed).integers(1, 9, 50)
    frame["w"] = np.random.default_rng(seed).uniform(0.5, 2, 50) if seed % 3 == 0 else 1.0
    options = {"method": method, "min_leaf": min_leaf, "weight": "w" if seed % 3 == 0 else None}
    options["cp"] = 0.01 if method == "cart" or (method == "c45" and not classes) else None
    options["class_weight"] = "balanced" if classes and seed % 4 == 0 else None
    edits = (Edit((), Change.SPLIT, "tied", (1, 3)),) if seed % 5 == 0 else ()
    long = frame.loc[frame.index.repeat(frame["n"])].drop(columns="n").reset_index(drop=True)
    short = study_of(table_of(frame), Options(count="n", **options), edits)
    long = study_of(table_of(long), Options(**options), edits)
    assert_same_shape(short.tree, long.tree)
    assert travel(short.tree, {}).blend == pytest.approx(travel(long.tree, {}).blend)
    scores = [
        {c.field.name: c.figures and c.figures.score for c in report_on(study, 0).candidates}
        for study in (short, long)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=1e-8)


def weighted_frame(seed, classes=2, blanks=False):
    weights = np.random.default_rng(seed).lognormal(size=300)
    return random_frame(seed, classes, blanks, rows=300).assign(w=weights)


@pytest.mark.parametrize("method", METHODS)
def test_the_unit_of_the_weights_changes_nothing(method):
    frame, options = weighted_frame(1, blanks=True), Options(method, weight="w")
    trees = [grow(table_of(frame.assign(w=frame["w"] * k)), "target", options) for k in (1, 1e4)]
    assert_same_shape(*trees)
    tree, weights = trees[0], frame["w"]
    assert tree.row_counts[tree.leaf_ids].sum() == pytest.approx(300)
    assert tree.effective_rows[0] == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


def test_weights_give_the_tree_of_scikit_learn():
    frame = weighted_frame(2)[["smooth", "tied", "w", "target"]]
    options = Options("cart", prune="none", max_depth=3, min_leaf=20, weight="w")
    tree = grow(table_of(frame), "target", options)
    peer = DecisionTreeClassifier(max_depth=3, min_samples_leaf=20)
    peer.fit(frame[["smooth", "tied"]], frame["target"], frame["w"])
    assert [node.rows for node in tree.walk()] == peer.tree_.n_node_samples.tolist()


@settings(max_examples=15)
@given(SEEDS, st.sampled_from(["cart", "chaid"]), st.sampled_from([0, 2, 3]), st.booleans())
def test_limits_count_real_rows(seed, method, classes, blanks):
    weighting = {"weight": "w", "class_weight": "c0=19" if classes else None}
    options = Options(method, prune="none", min_leaf="5%", min_split="20%", **weighting)
    tree = grow(table_of(weighted_frame(seed, classes, blanks)), "target", options)
    assert tree.row_counts[tree.ids].min() >= 15
    assert (tree.row_counts[tree.inner_ids] >= 60).all()


@pytest.mark.parametrize("limit", ["0%", "101%", "five", "nan%"])
def test_a_limit_that_makes_no_sense_is_refused(limit):
    with pytest.raises(UserError, match="min-leaf must be"):
        Options(min_leaf=limit)


def scale_table(seed):
    random = np.random.default_rng(seed)
    steps, x = random.integers(0, 5, 400), random.normal(size=400)
    chance = np.array([0.9, 0.1, 0.8, 0.2, 0.9])[steps] * np.where(x > 0, 1, 0.6)
    frame = pd.DataFrame({"scale": np.array(SCALE)[steps], "x": x})
    frame["target"] = np.where(random.random(400) < chance, "p", "q")
    return table_of(frame).with_order("scale", SCALE)


@pytest.mark.parametrize("method", ["cart", "chaid"])
@settings(max_examples=5)
@given(SEEDS)
def test_ordered_categories_group_only_with_neighbours(method, seed):
    tree = grow(scale_table(seed), "target", Options(method, prune="none"))
    pending = [(tree.root, SCALE)]
    while pending:
        node, possible = pending.pop()
        groups = [possible] * len(node.children)
        if node.children and node.split.field.name == "scale":
            groups = [node.split.names(child.branch) for child in node.children]
            assert [name for group in groups for name in group] == possible
        pending += zip(node.children, groups, strict=True)


@pytest.mark.parametrize("method", ["auto", *METHODS])
@pytest.mark.parametrize(
    "pruning", [{}, {"prune": "reduced-error"}, {"size": 1}, {"confidence": 0.01}]
)
def test_no_pruning_takes_back_the_first_split(method, pruning):
    frame = random_frame(3, rows=200).assign(noise=np.arange(200) % 17)
    tree = grow(table_of(frame), "target", Options(method, first_split="noise=9|4", **pruning))
    assert (tree.root.split.field.name, tree.root.split.breaks) == ("noise", (4, 9))
    assert len(tree.root.children) == 3


def test_a_first_split_of_an_ordered_category():
    tree = grow(
        scale_table(0),
        "target",
        Options("cart", max_depth=1, prune="none", first_split="scale=s1|s3"),
    )
    assert [rule_text(rule) for _, rule in leaf_rules(tree)] == [
        "scale is s1",
        "scale is s2 or s3",
        "scale is s4 or s5",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smooth=abc", "“abc” is not a number"),
        ("smooth=99", "the same way"),
        ("flag=on", "no order to cut"),
        ("target", "not in use"),
        ("smoth", "smoth"),
    ],
)
def test_a_first_split_that_cannot_be_made_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        grow(table_of(random_frame(3, rows=60)), "target", Options(first_split=text))


@pytest.mark.parametrize(
    ("blanks", "is_blended"), [(None, True), (0, False), (BLANKS_ALONE, False)]
)
def test_a_blank_with_a_branch_of_its_own_is_not_called_a_blend(blanks, is_blended):
    frame = random_frame(1, blanks=True, rows=60)
    table, edit = table_of(frame), Edit((), Change.SPLIT, "tied", (1, 3), (), blanks)
    tree = study_of(table, Options("c45", max_depth=0), (edit,)).tree
    rules = score_table(tree, table)["rule"][frame["tied"].isna()]
    assert set(rules.str.startswith(BLENDED)) == {is_blended}
