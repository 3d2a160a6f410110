"""The default tree, on made-up tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Options, grow, read_table
from engine.api.trees import study_of
from engine.evaluate.forest_score import forest_figures
from engine.evaluate.verdict import verdict_on
from engine.explain.candidates import report_on
from engine.explain.expected_rates import observed_and_expected
from engine.explain.explanation import why
from engine.explain.steadiness import steadiness_of
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.report_facts import settings_facts
from engine.learning.edits import Change, Edit
from engine.learning.fitting import resized
from engine.learning.spec import FoldChoice
from engine.model.prediction import rows_at
from engine.progress import Progress
from tests.engine.random_tables import SEEDS, random_frame, table_of


def numbers(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=list("wxyz")), rng


def answered(frame, rng, log_odds):
    is_yes = rng.random(len(frame)) < 1 / (1 + np.exp(-log_odds))
    return frame.assign(target=np.where(is_yes, "yes", "no"))


def studied(frame, edits=(), **options):
    return study_of(table_of(frame), Options(**options), edits)


def asked(tree):
    return {tree.features[column].name for column in tree.tested_columns}


def shape(tree):
    return [(node.rows, None if node.is_leaf else node.split) for node in tree.walk()]


def with_idle_towns():
    frame, rng = numbers(1500)
    frame["town"] = [f"town {n}x" for n in rng.integers(300, size=1500)]
    return answered(frame, rng, 0.7 * frame.x)


def test_many_idle_categories_never_win_and_the_node_says_why():
    study = studied(with_idle_towns())
    assert study.tree.root.split.field.name == "x"
    assert "town" not in asked(study.fit.base)
    report = report_on(study, 0)
    assert report.candidates[0].chosen
    assert "categories give only 0.0%" in why(study, report)
    assert (
        str(steadiness_of(study, report, Progress()))
        == "In 100 random samples of these rows, x wins 100 times."
    )


def test_idle_categories_stay_out_below_a_split_by_hand():
    study = studied(with_idle_towns(), (Edit((), Change.SPLIT, "w"),))
    assert "x" in asked(study.tree)
    assert "town" not in asked(study.tree)


def test_idle_numbers_beside_a_telling_one_are_seldom_asked():
    tables = [
        answered(f, rng, 2.0 * (f.x > 0) - 1) for f, rng in map(numbers, [600] * 20, range(20))
    ]
    used = [asked(studied(table).tree) for table in tables]
    assert all("x" in names for names in used)
    assert sum(names != {"x"} for names in used) <= 3


def test_many_telling_categories_are_used():
    frame, rng = numbers(1500)
    brand = rng.integers(100, size=1500)
    frame["brand"] = [f"brand {n}x" for n in brand]
    split = studied(answered(frame, rng, np.where(brand % 2, 3, -3))).tree.root.split
    assert split.field.name == "brand"
    assert all(len({int(n[6:-1]) % 2 for n in split.names(branch)}) == 1 for branch in (0, 1))


def test_one_very_large_value_chooses_no_question_but_counts_in_the_mean():
    frame, rng = numbers(400)
    frame["target"] = (np.where(frame.x > 0, 300, 100) + rng.normal(0, 30, 400)).round()
    frame.loc[7, "target"] = 1e7
    tree = studied(frame).tree
    assert tree.root.split.field.name == "x"
    assert tree.root.answer == pytest.approx(frame.target.mean())


@pytest.mark.parametrize("rows", [300, 20_000])
def test_noise_is_one_leaf_that_says_why(rows):
    fit = studied(answered(*numbers(rows), np.zeros(rows))).fit
    assert fit.tree.leaf_count == 1
    assert "than luck would" in fit.reason


@pytest.mark.parametrize("rows", [600, 150_000])
def test_an_exact_rule_is_found_and_nothing_more(rows):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"pay": rng.integers(1, 90_000, rows), "age": rng.integers(18, 80, rows)})
    tree = studied(
        frame.assign(target=np.where((frame.pay > 30_000) & (frame.age > 37), "a", "b"))
    ).tree
    cuts = sorted(tree.node(node).split.breaks[0] for node in tree.inner_ids)
    assert cuts == [37, pytest.approx(30_000, abs=400_000 / rows)]
    assert (tree.leaf_count, tree.root.rows, tree.recipe.shrinkage) == (3, rows, 0)


def test_a_rare_class_in_a_large_table_keeps_its_risk_group():
    frame, rng = numbers(200_000)
    tree = studied(answered(frame, rng, np.where(frame.x > 1.5, -4.5, -6.5))).tree
    assert tree.root.split.field.name == "x"
    assert tree.leaf_count <= 4


def test_repeated_customers_are_not_learnt_by_heart():
    sizes = []
    for seed in range(3):
        people = answered(*numbers(200, seed), np.zeros(200)).assign(who=np.arange(200))
        orders = people.loc[people.index.repeat(8)].reset_index(drop=True)
        sizes.append(studied(orders, group="who").tree.leaf_count)
    assert sorted(sizes)[1] == 1


@pytest.mark.parametrize(("period_noise", "change"), [(2, 0), (0.4, 3)])
def test_a_date_is_asked_for_a_lasting_change_but_not_for_period_noise(period_noise, change):
    frame, rng = numbers(2000)
    day = np.sort(rng.integers(0, 720, 2000))
    frame["date"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D")
    odds = frame.x + rng.normal(0, period_noise, 24)[day // 30] + change * (day > 400)
    assert ("date" in asked(studied(answered(frame, rng, odds)).tree)) == bool(change)


def test_a_date_is_not_asked_for_a_wave_that_has_passed():
    frame, rng = numbers(3000)
    day = np.sort(rng.integers(0, 720, 3000))
    frame["date"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D")
    odds = frame.x + 1.5 * np.sin(np.pi * day / 720) ** 2
    assert "date" not in asked(studied(answered(frame, rng, odds)).tree)


def test_a_day_of_the_month_does_not_bring_back_the_storms_of_the_past():
    frame, rng = numbers(6000)
    day = rng.integers(0, 61, 6000)
    dates = pd.Series(pd.Timestamp("2021-05-01") + pd.to_timedelta(day, "D"))
    frame = frame.assign(date=dates, day=dates.dt.day, month=dates.dt.month)
    study = studied(answered(frame, rng, frame.x + rng.normal(0, 1.5, 61)[day] + 2 * (day > 30)))
    assert "x" in asked(study.tree) and "day" not in asked(study.tree)
    (remedy,) = next(n for n in verdict_on(study).notices if "the past" in str(n.message)).remedies
    assert set(remedy.ignore) == {"date", "day", "month"}


def test_counts_give_the_tree_of_the_table_written_out():
    frame = random_frame(3, rows=150).assign(times=np.arange(150) % 4 + 1)
    written = frame.loc[frame.index.repeat(frame.times)].drop(columns="times")
    counted, plain = studied(frame, count="times").tree, studied(written, group="").tree
    assert counted.leaf_count > 2
    assert shape(counted) == shape(plain)


def test_ordered_categories_are_grouped_with_their_neighbours():
    frame, rng = numbers(900)
    level = rng.integers(5, size=900)
    frame["level"] = pd.Categorical.from_codes(level, list("abcde"), ordered=True)
    tree = studied(answered(frame, rng, np.where(level % 2, 2, -2))).tree
    splits = [node.split for node in tree.walk() if node.children and node.split.groups]
    assert len(splits) >= 4
    assert all("".join(split.names(0) + split.names(1)) in "abcde" for split in splits)


def test_expected_rates_are_less_extreme_and_are_labelled():
    frame, rng = numbers(300)
    tree = studied(answered(frame, rng, frame.x)).tree
    rates = tree.observed[tree.leaf_ids, 0]
    top = tree.node(tree.leaf_ids[rates.argmax()])
    assert tree.observed[0, 0] < top.estimates[0] < rates.max()
    luckiest = tree.node(tree.leaf_ids[abs(rates - tree.estimates[tree.leaf_ids, 0]).argmax()])
    assert observed_and_expected(luckiest).startswith("In new rows, expect ")
    assert observed_and_expected(tree.root) == ""


def test_the_slider_goes_further_and_agrees_with_growing_again():
    frame = random_frame(5, rows=600)
    fit = studied(frame, threads=1).fit
    larger = resized(fit, 2 * fit.tree.leaf_count).tree
    assert larger.leaf_count > fit.tree.leaf_count
    assert shape(larger) == shape(studied(frame, size=2 * fit.tree.leaf_count, threads=3).tree)


@pytest.mark.parametrize("method", ["auto", "c45"])
def test_two_columns_that_tell_the_same_share_the_resamples(method):
    frame, rng = numbers(200)
    frame = frame[["x", "y"]]
    frame = pd.concat(
        [
            half := answered(frame, rng, 2 * (frame.x + frame.y)),
            half.rename(columns={"x": "y", "y": "x"}),
        ]
    )
    study = studied(frame, method=method)
    wins = steadiness_of(study, report_on(study, 0), Progress()).wins
    assert wins["x"] + wins["y"] == 100
    assert 15 < wins["x"] < 85


OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "max_depth": st.integers(0, 3),
        "max_leaves": st.integers(1, 6),
        "min_leaf": st.integers(1, 40),
        "min_split": st.integers(2, 90),
        "min_gain": st.just(0.03),
        "prune": st.sampled_from(["none", "reduced-error"]),
        "stop_on_holdout": st.booleans(),
        "criterion": st.sampled_from(["gain", "gain-ratio"]),
        "class_weight": st.just("c0=9"),
        "weight": st.just("weight"),
    },
)


@settings(max_examples=12, deadline=None)
@given(SEEDS, st.sampled_from([0, 2, 5, 40]), st.booleans(), OPTIONS)
def test_every_count_is_of_real_rows_and_every_limit_holds(seed, classes, blanks, options):
    if not classes:
        options = {k: v for k, v in options.items() if k not in ("criterion", "class_weight")}
    frame = random_frame(seed, classes, blanks, rows=160, most_categories=2 + seed % 40)
    study = studied(frame.assign(weight=1.0 + np.arange(160) % 7), **options)
    tree = study.tree
    assert tree.recipe.method == "auto"
    assert tree.depth <= options.get("max_depth", 99)
    assert tree.leaf_count <= options.get("max_leaves", 99)
    assert study.fit.reason.startswith("One leaf:") == (tree.leaf_count == 1)
    for node in tree.walk():
        assert node.rows == rows_at(node, study.table, study.fit.training_rows)[1].sum()
        assert node.rows >= options.get("min_leaf", 5)
        assert node.is_leaf or node.rows >= options.get("min_split", 2)
        assert not classes or node.estimates.sum() == pytest.approx(1)
    assert why(study, report_on(study, int(tree.ids[seed % len(tree.ids)])))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_forest_is_tested_on_unseen_rows_and_finds_what_is_there(classes):
    frame = random_frame(2, classes, blanks=True, rows=200)
    study = studied(frame)
    spec = replace(study.spec, validation=FoldChoice(2))
    shuffled = studied(frame.assign(target=frame.target.sample(frac=1, random_state=0).to_numpy()))
    real, noise = (forest_figures(s.table, spec, Progress())[0].value for s in (study, shuffled))
    assert real > noise + 0.1 if classes else real < 0.9 * noise
    assert not classes or noise < 1 / classes + 0.1


@pytest.mark.parametrize(
    ("options", "pruning"),
    [({}, "automatic"), ({"size": 3}, "automatic"), ({"cp": 0.01}, "cost-complexity")],
)
def test_the_report_names_the_pruning_that_was_used(options, pruning):
    frame, rng = numbers(200)
    tree = grow(table_of(answered(frame, rng, 3 * frame.x)), options=Options(**options))
    facts = dict(settings_facts(Handout(tree, tree.study)))
    assert facts["Method"] == "Automatic, Gini"
    assert facts["Pruning"].startswith(pruning)


def test_a_time_is_cut_where_the_clock_is_round(tmp_path):
    rows = [f"{1 + n % 20}:30,{'ab'[n % 20 > 9]}\n" for n in range(60)]
    (tmp_path / "calls.csv").write_text("call,class\n" + "".join(rows), "utf-8")
    assert grow(read_table(tmp_path / "calls.csv")).root.split.breaks == (11 * 3600,)
