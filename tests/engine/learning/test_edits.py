import contextlib
import itertools
from dataclasses import replace

import numpy as np
import pytest

from engine import Options
from engine.api.trees import study_of
from engine.errors import UserError
from engine.explain.candidates import report_on
from engine.explain.explanation import why
from engine.learning.edits import Change, Edit, can_grow, edits_after_restoring, node_rows_at
from engine.learning.fitting import training_sample
from engine.learning.grow.node_scores import node_rows_totals
from engine.learning.hand_change import BLANKS_ALONE
from engine.learning.hand_splits import edit_of, merging
from engine.learning.study import study_table, with_edit, with_edits
from engine.model.addresses import address_of, node_at
from engine.model.conditions import leaf_rules, rule_text
from engine.model.prediction import predict_table
from engine.model.tree_shape import Origin
from engine.progress import Progress
from tests.engine.node_cases import (
    for_some_seeds,
    frame_study,
    nodes_and_ghosts,
    random_study,
    sample_study,
)


def edited(study, node, change, *details, **named):
    return with_edit(study, Edit(address_of(node), change, *details, **named), Progress())


def restored(study, node):
    spec = replace(study.spec, edits=edits_after_restoring(study.edits, node))
    return with_edits(study.table, spec, study.fit, Progress())


def rules(study):
    return [(rule_text(rule), round(leaf.rows, 6)) for leaf, rule in leaf_rules(study.tree)]


def randomly_edited(seed):
    study, rng = random_study(seed), np.random.default_rng(seed)
    choices = [
        *[(change,) for change in Change if change is not Change.SPLIT],
        *[(Change.SPLIT, name) for name in ("few", "fine", "colour", "size")],
        (Change.SPLIT, "fine", (0.1,)),
        (Change.SPLIT, "fine", (-0.5, 0, 0.5), (), BLANKS_ALONE),
        (Change.SPLIT, "few", (0, 2), (), 1),
        (Change.SPLIT, "colour", (), (("red",), ("blue",)), BLANKS_ALONE),
        (Change.SPLIT, "colour", (), (("red", "grey"),)),
    ]
    for _ in range(6):
        node = study.tree.node(rng.choice(study.tree.ids[:6]))
        with contextlib.suppress(UserError):
            study = edited(study, node, *choices[rng.integers(len(choices))])
    return study


@for_some_seeds
def test_an_edited_trees_totals_are_those_of_its_rows(seed):
    study = randomly_edited(seed)
    tree, sample = study.tree, training_sample(study.table, study.fit)
    for node in nodes_and_ghosts(tree, 60):
        actual = node_rows_totals(sample, node_rows_at(node, study.table, study.fit))[0]
        width = len(actual) if node.rows else 1
        assert tree.totals[node.id, :width] == pytest.approx(actual[:width], abs=1e-7)
        if node.split:
            assert sum(node.split.blank_shares) == pytest.approx(1)
    assert tree.row_counts[tree.leaf_ids].sum() == pytest.approx(len(study.fit.training_rows))
    for node in nodes_and_ghosts(tree, 8):
        text = why(study, report_on(study, node.id))
        assert "None" not in text and "yet to decide" not in text


@for_some_seeds
def test_edits_come_back_after_a_regrow(seed):
    study = randomly_edited(seed)
    again = study_table(study.table, study.spec)
    assert again.idle_edits == study.idle_edits
    assert rules(again) == rules(study)
    assert list(predict_table(again.tree, study.table).labels) == list(
        predict_table(study.tree, study.table).labels
    )


@for_some_seeds
def test_restoring_takes_back_a_prune(seed):
    study = randomly_edited(seed)
    for node_id in study.tree.inner_ids[:4]:
        pruned = edited(study, study.tree.node(node_id), Change.PRUNE)
        assert pruned.tree.node(node_id).is_leaf
        assert rules(restored(pruned, pruned.tree.node(node_id))) == rules(study)


@for_some_seeds
def test_growing_a_bare_root_fully_gives_the_unpruned_tree(seed):
    limits = {"prune": "none", "max_leaves": None, "min_gain": None}
    whole, bare = (random_study(seed, max_depth=depth, **limits) for depth in (None, 0))
    if not whole.fit.grown.root.is_leaf:
        one_level = edited(bare, bare.tree.root, Change.GROW_ONE_LEVEL)
        assert one_level.tree.depth == 1
        with contextlib.suppress(UserError):
            one_level = edited(one_level, one_level.tree.root, Change.GROW_FULLY)
        grown = [rule_text(rule) for _, rule in leaf_rules(whole.fit.grown)]
        assert [text for text, _ in rules(one_level)] == grown


def test_a_grouping_of_ones_own():
    study = sample_study("weather.csv", max_depth=0)
    study = edited(study, study.tree.root, Change.SPLIT, "outlook", groups=(("overcast",),))
    assert rules(study) == [("outlook is overcast", 4), ("outlook is not overcast", 10)]
    assert study.tree.root.origin is Origin.BY_HAND
    assert [can_grow(node) for node in study.tree.walk()] == [True, False, True]


def test_the_branches_of_a_split_by_hand_keep_to_the_depth_limit():
    study = sample_study("penguins.csv", {"target": "species"}, method="id3", max_depth=2)
    assert edited(study, study.tree.root, Change.SPLIT, "sex").tree.depth == 2


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"column": "x", "breaks": (99.0,)}, "every row at the node the same way"),
        ({"column": "x", "breaks": (float("nan"),)}, "every row at the node the same way"),
        ({"column": "c", "groups": (("a", "b"),)}, "every row at the node the same way"),
        ({"column": "c", "groups": (("gone",),)}, "has no category “gone”"),
        ({"column": "c", "breaks": (1.0,)}, "is now a category"),
        ({"column": "y"}, "is not in use"),
    ],
)
def test_a_split_that_divides_nothing_is_refused(details, message):
    study = frame_study({"x": [1.5, 2, 3, 4], "c": list("abab"), "y": list("ppqq")})
    with pytest.raises(UserError, match=message):
        edited(study, study.tree.root, Change.SPLIT, **details)


def test_an_edit_without_a_place_waits_and_is_mentioned():
    study = sample_study("weather.csv")
    study = edited(study, study.tree.root.children[0], Change.PRUNE)
    other = study_of(study.table, Options(max_depth=0), study.edits)
    assert other.idle_edits == 1 and "1 change made by hand" in other.notices[0].text
    assert rules(study_of(study.table, Options(), other.edits)) == rules(study)


def test_restoring_works_where_pruning_has_overtaken_a_prune_by_hand():
    study = sample_study("weather.csv")
    study = edited(study, study.tree.root, Change.PRUNE)
    study = study_of(study.table, Options(method="id3", size=1), study.edits)
    study = restored(study, study.tree.root)
    assert not study.tree.root.is_leaf and study.idle_edits == 0


def test_a_useless_split_forced_on_top_keeps_the_questions_below_it():
    rows = np.array(list(itertools.product([0, 1], repeat=3)) * 5)
    columns = {name: np.array(["p", "q"])[rows[:, n]] for n, name in enumerate(["u", "v", "idle"])}
    study = frame_study(columns | {"y": np.where(rows[:, 0] != rows[:, 1], "a", "b")}, method="id3")
    forced = edited(study, study.tree.root, Change.SPLIT, "idle").tree
    assert (study.tree.leaf_count, forced.leaf_count) == (4, 8)


def built_by_hand(*splits):
    """Each split is the branches that lead to its node, then its details."""
    rng = np.random.default_rng(0)
    columns = {"x": rng.integers(0, 40, 400) * 1.0, "z": rng.integers(0, 40, 400) * 1.0}
    columns |= {"c": rng.choice(list("abcd"), 400), "y": rng.choice(["p", "q"], 400)}
    study = frame_study(columns, method="cart", max_depth=0)
    for way, *details in splits:
        node = study.tree.root
        for branch in way:
            node = node.children[branch]
        study = edited(study, node, Change.SPLIT, *details)
    return study


def texts(study):
    return [text for text, _ in rules(study)]


def test_changes_follow_a_moved_threshold():
    study = built_by_hand(
        ((), "x", (15.5,)), ((1,), "z", (9,)), ((1, 0), "z", (4,)), ((), "x", (18,))
    )
    assert texts(study) == [
        "x is up to 18",
        "x is over 18 and z is up to 4",
        "x is over 18 and z is 5 to 9",
        "x is over 18 and z is over 9",
    ]
    assert not study.notices
    child = study.tree.root.children[1]
    assert why(study, report_on(study, child.id)).startswith("You split it")
    assert "x is over 18 and z is up to 4" not in texts(restored(study, child))


def test_changes_follow_a_changed_grouping():
    study = built_by_hand(((), "c", (), (("a", "b"),)), ((0,), "z", (9,)), ((), "c", (), (("c",),)))
    assert study.tree.root.children[1].split.field.name == "z"
    assert study.tree.leaf_count == 3 and not study.notices


def test_a_prune_follows_with_the_grown_splits_that_lead_to_it():
    study = sample_study("penguins.csv", {"target": "species"}, method="cart", prune="none")
    root = study.tree.root
    deep = next(node for node in study.tree.walk() if len(node.path) == 3 and not node.is_leaf)
    study = edited(study, deep, Change.PRUNE)
    study = edited(study, root, Change.SPLIT, root.split.field.name, (204,))
    moved = node_at(study.tree, address_of(deep))
    assert moved.is_cut and moved.origin is Origin.BY_HAND and not study.idle_edits
    assert len(restored(study, moved).edits) == 1


@pytest.mark.parametrize("above", [("x", (30,)), ("z", (20,))])
def test_a_change_that_cannot_follow_is_mentioned_and_returns(above):
    splits = ((), "x", (15.5,)), ((1,), "x", (25,)), ((), *above)
    assert "1 change made by hand" in built_by_hand(*splits).notices[0].text
    back = built_by_hand(*splits, ((), "x", (18,)))
    assert "x is 19 to 25" in " ".join(texts(back)) and not back.notices


def with_blanks(method):
    x = [*range(12), np.nan, np.nan]
    return frame_study({"x": x, "y": list("ppppqqqqppppqq")}, method=method, max_depth=0)


@pytest.mark.parametrize("method", ["c45", "cart"])
def test_bands_with_a_branch_for_blanks_and_their_merging(method):
    study = with_blanks(method)
    study = edited(study, study.tree.root, Change.SPLIT, "x", (7, 3), (), BLANKS_ALONE)
    assert rules(study) == [
        ("x is up to 3", 4),
        ("x is 4 to 7", 4),
        ("x is over 7", 4),
        ("x is blank", 2),
    ]
    assert edit_of(study.tree.root, study.tree.root.split).blanks == BLANKS_ALONE
    with pytest.raises(UserError, match="only neighbours"):
        merging(study.tree.root, 0, 2)
    for pair, expected in [
        ((3, 2), [("x is up to 3", 4), ("x is 4 to 7", 4), ("x is over 7 or blank", 6)]),
        ((0, 1), [("x is up to 7", 8), ("x is over 7 or blank", 6)]),
        ((0, 1), [("all rows", 14)]),
    ]:
        study = with_edit(study, merging(study.tree.root, *pair), Progress())
        assert rules(study) == expected


def test_any_two_categories_merge():
    study = sample_study("weather.csv", max_depth=1)
    study = with_edit(study, merging(study.tree.root, 2, 0), Progress())
    assert study.tree.root.split.groups == ((0, 2), (1,))


def test_a_change_stays_in_its_band_when_another_is_added():
    study = built_by_hand(((), "x", (10, 20)), ((1,), "z", (9,)), ((), "x", (5, 10, 22)))
    assert [child.is_leaf for child in study.tree.root.children] == [True, True, False, True]
