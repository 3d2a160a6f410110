"""Whom an action moves, on made-up tests whose effects are known."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Options, Table, UserError
from engine.exports.formats import FORMATS
from engine.learning.spec import TreeSpec
from engine.project.work import Work


def true_effect(frame):
    return np.select([frame.age < 35, frame.age > 60], [0.15, -0.08], 0)


def campaign(rows, seed=0, strength=1):
    """The loyal buy most, mailed or not. Mail wins the young, and annoys the old."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(18, 75, rows), "x": random.normal(size=rows)})
    frame["loyal"] = random.choice(["yes", "no"], rows)
    frame["group"] = random.choice(["mail", "control"], rows, p=[0.7, 0.3])
    moved = strength * true_effect(frame) * (frame.group == "mail")
    chances = np.where(frame.loyal == "yes", 0.5, 0.1) + moved
    return frame.assign(bought=np.where(random.random(rows) < chances, "yes", "no"))


def mailed(**options):
    return Options(treatment="group=mail", **options)


def grown(frame, target="bought", **options):
    return engine.grow(Table.from_frame(frame), target, mailed(**options))


@pytest.fixture(scope="module")
def large():
    return campaign(20_000)


@pytest.mark.parametrize("method", ["auto", "cart"])
def test_it_asks_who_is_moved_and_not_who_buys(large, method):
    scored = engine.score_table(grown(large, method=method), Table.from_frame(large))
    assert np.abs(scored.effect - true_effect(large)).mean() < (
        0.025 if method == "auto" else 0.035
    )
    assert (scored.prediction[large.age < 33] == "mail").mean() > 0.95
    assert (scored.prediction[large.age > 62] == "control").mean() > 0.95


def test_looking_for_the_other_class_turns_the_effect_round(large):
    found = [engine.segment_table(grown(large, focus=focus)) for focus in ("yes", "no")]
    assert sorted(found[0].rate) == pytest.approx(sorted(-found[1].rate))


def test_a_large_difference_in_both_groups_does_not_hide_the_effect():
    frame = campaign(3000)
    noise = np.random.default_rng(1).normal(size=len(frame))
    moved = 20 * true_effect(frame) * (frame.group == "mail")
    frame = frame.assign(spend=8 * (frame.loyal == "yes") + moved + noise).drop(columns="bought")
    tree = grown(frame, "spend")
    assert {tree.features[column].name for column in tree.tested_columns} == {"age"}


def test_ranges_hold_on_new_rows():
    fresh, held = campaign(20_000, 99), []
    for seed in range(15):
        tree = grown(campaign(4000, seed))
        segment = engine.score_table(tree, Table.from_frame(fresh)).segment.to_numpy()
        truth, found = (
            pd.Series(true_effect(fresh)).groupby(segment).mean(),
            engine.segment_table(tree),
        )
        held += [row.low <= truth[row.segment] <= row.high for row in found.itertuples()]
    assert np.mean(held) >= 0.87


def test_the_verdict_is_what_the_picked_rows_add(large):
    found = engine.validate(
        Table.from_frame(large), "bought", mailed(action_cost=3, outcome_value=50)
    )
    worth = 50 * true_effect(large) - 3
    assert found["payoff"] == pytest.approx(np.maximum(worth, 0).mean(), abs=found["margin"])
    rates = (large.bought == "yes").groupby(large.group).mean()
    assert found["payoff_of_all"] == pytest.approx(50 * (rates["mail"] - rates["control"]) - 3)
    assert found["qini"] > 0 and "for treating all and 0 for none" in found["verdict"]


def test_an_action_that_moves_nobody_is_said_to():
    found = [engine.summarize(grown(campaign(3000, seed, 0)))["headline"] for seed in range(5)]
    assert sum(headline.startswith("Nothing found") for headline in found) >= 4


def test_groups_that_were_not_drawn_at_random_are_pointed_out():
    frame = campaign(3000)
    assert not grown(frame).study.notices
    frame.loc[(frame.loyal == "yes") & (frame.x > 0), "group"] = "mail"
    assert "not drawn at random" in grown(frame).study.notices[0].text


def test_blanks_can_be_the_control():
    frame = campaign(3000)
    found = engine.segment_table(grown(frame.replace({"group": {"control": None}})))
    assert found.control_rows.sum() == (frame.group == "control").sum()


def test_a_column_that_looks_like_a_test_is_asked_about():
    frame = campaign(300)
    table = Work(Table.from_frame(frame)).table_for(TreeSpec())
    assert [remedy.label for remedy in table.notices[0].remedies] == [
        "Yes: “mail”",
        "No",
    ]
    plain = frame.replace({"group": {"control": "shop"}})
    assert not Work(Table.from_frame(plain)).table_for(TreeSpec()).notices


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"control": "mail"}, "needs a treated group and another"),
        ({"control": "phone"}, "No row in use has “phone”"),
        ({"exposure": "age"}, "not both"),
        ({"method": "chaid"}, "CHAID can't be used with a treatment"),
        ({"base_rate": "yes=2%"}, "A base rate is for classes"),
        ({"payoff": ["yes:yes=1"]}, "for plain classes"),
    ],
)
def test_what_makes_no_sense_is_refused(options, problem):
    with pytest.raises(UserError, match=problem):
        grown(campaign(200), **options)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kind", ["treatment", "exposure"])
def test_every_format_is_written_and_says_what_its_figures_are(kind, name, tmp_path):
    frame = campaign(4000).assign(years=1.5)
    options = mailed(action_cost=1, outcome_value="[age]", measure=["age=AVERAGE([age])"])
    options = options if kind == "treatment" else Options(exposure="years")
    tree = engine.grow(Table.from_frame(frame), "bought", options)
    engine.export(tree, name, path := tmp_path / f"tree{FORMATS[name].suffix}")
    assert path.stat().st_size > 100
    assert name not in ("report", "rules") or tree.target.basis[:30] in path.read_text("utf-8")
