"""The verdict and its neighbours, on tables that invite a flattering figure."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Options, Table
from engine.api.trees import study_of
from engine.evaluate.importance import importance_of
from engine.evaluate.tested_sizes import tested_sizes as sizes_when_tested
from engine.evaluate.verdict import verdict_on
from engine.learning.spec import SegmentNote
from engine.learning.study import with_decisions
from engine.model.addresses import address_of
from engine.progress import Progress
from engine.reading.reader import read_pasted
from tests.engine.known_truth import (
    chance,
    drawn,
    measurements,
    slope,
    studied,
    villages,
    with_outcome,
)
from tests.engine.tied_tables import visits


def keys(notices):
    return [notice.message.key for notice in notices]


@pytest.mark.parametrize("dropped", [[], ["patient_id"]])
def test_a_dozen_patients_give_no_figure(dropped):
    frame = visits(people=12, each=150).drop(columns=dropped)
    facts = engine.validate(Table.from_frame(frame), "target")
    assert (facts["accuracy"], facts["auc"], facts["rows"]) == (None, None, 1800)
    assert "come from only 12 " in facts["verdict"]


def test_a_dozen_shops_with_unrelated_rows_do_give_one():
    frame = drawn(slope, 900).assign(shop_id=100_000 + np.arange(900) % 12)
    assert engine.validate(Table.from_frame(frame), "target")["auc"] > 0.6
    assert engine.validate(Table.from_frame(frame), "target", Options(group="shop_id"))["auc"] > 0.6


@pytest.mark.parametrize("method", ["auto", "c45"])
def test_near_copies_are_tested_together(method):
    rng = np.random.default_rng(0)
    originals = with_outcome(measurements(rng, 150), 0.5, rng)
    frame = originals.loc[originals.index.repeat(6)].reset_index(drop=True)
    frame.iloc[:, :-1] += rng.normal(0, 0.03, (900, 6))
    verdict = verdict_on(studied(frame, method=method))
    assert verdict.evaluation.scores.accuracy < 0.62
    assert any("but for small changes" in notice.text for notice in verdict.notices)


def test_a_sharp_rule_makes_no_near_copies():
    frame = measurements(np.random.default_rng(0), 2000, 2)
    frame["target"] = np.where(np.sin(3 * frame.m0) > frame.m1, "yes", "no")
    assert verdict_on(studied(frame)).evaluation.scheme.customers is None


@pytest.mark.parametrize("heading", ["last order", "Kunde seit"])
@pytest.mark.parametrize("odds", [lambda day: (400 - day) / 100, lambda day: 2 - 4 * (day > 500)])
def test_a_trend_is_tested_at_random_and_asked_about(heading, odds):
    rng = np.random.default_rng(0)
    frame, day = measurements(rng, 1500, 2), rng.integers(0, 800, 1500)
    frame[heading] = pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")
    frame = with_outcome(frame, chance(odds(day) + 0.5 * frame.m0), rng)
    verdict = verdict_on(studied(frame))
    assert verdict.evaluation.scheme.calendar is None
    assert keys(verdict.notices) == ["verdict.trend"]
    answered = studied(frame, time=verdict.notices[0].remedies[0].time)
    assert verdict_on(answered).evaluation.scheme.calendar.name == heading


def test_only_an_answer_that_changes_something_moves_the_verdict():
    study = studied(drawn(villages, 1500))
    leaf = study.tree.node(study.tree.leaf_ids[study.tree.row_counts[study.tree.leaf_ids].argmax()])

    def accuracy(answer):
        spec = replace(study.spec, notes=(SegmentNote(address_of(leaf), answer=answer),))
        return verdict_on(with_decisions(study, spec)).evaluation.scores.accuracy

    assert leaf.prediction == "no"
    assert accuracy("no") == verdict_on(study).evaluation.scores.accuracy > accuracy("yes") + 0.05


@pytest.mark.parametrize(
    "options", [{}, {"method": "id3"}, {"method": "cart"}, {"payoff": ["yes:yes=3", "no:yes=-2"]}]
)
def test_the_chart_of_sizes_has_the_verdict_of_each(options):
    frame = drawn(slope, 300)
    study = studied(frame, **options)
    figure = verdict_on(studied(frame, size=4, **options)).figure
    sizes = sizes_when_tested(study, figure, Progress())
    for place in (1, 3, 6):
        resized = studied(frame, size=int(sizes.leaves[place]), **options)
        assert sizes.unseen[place] == verdict_on(resized).evaluation.scores.value_of(figure.key)


def test_the_chart_never_looks_at_a_hold_out_that_will_test_the_size():
    frame = drawn(slope, 300).assign(part=["grow", "grow", "test"] * 100)
    flipped = frame.assign(target=frame.target.where(frame.part != "test", "no"))
    studies = [studied(each, method="cart", holdout="part=test") for each in (frame, flipped)]
    figure = verdict_on(studied(frame, method="cart")).figure
    one, other = (sizes_when_tested(study, figure, Progress()) for study in studies)
    assert one.unseen.tolist() == other.unseen.tolist()
    assert not one.is_the_verdicts_test


@pytest.mark.parametrize("method", ["auto", "c45", "cart"])
@pytest.mark.parametrize("shape", ["blanks", "typos", "two"])
def test_a_column_from_the_future_is_asked_about_at_once(method, shape):
    frame, luck = drawn(slope, 1200), np.random.default_rng(1).random(1200)
    left = frame.target == "yes"
    later = {
        "blanks": {"reason": np.where(left & (luck < 0.7), np.where(luck < 0.3, "a", "b"), None)},
        "typos": {"status": np.where(left ^ (luck < 0.012), "shut", "open")},
        "two": {"refund": left * (luck < 0.35) * 50, "fee": left * (luck >= 0.35) * 9},
    }[shape]
    if (method, shape) == ("c45", "blanks"):
        later["reason"] = np.where(pd.isna(later["reason"]), "none", later["reason"])
    (notice,) = studied(frame.assign(**later), method=method).notices
    assert "known beforehand?" in notice.text
    assert set(notice.remedies[0].ignore) == set(later)


def test_a_column_that_says_who_spent_at_all_is_asked_about():
    frame = measurements(rng := np.random.default_rng(0), 20_000)
    frame["bought"] = np.where(rng.random(20_000) < 0.02, "yes", "no")
    frame["target"] = ((frame.bought == "yes") * rng.lognormal(4, 0.8, 20_000)).round(2)
    study = studied(frame)
    assert [notice.remedies[0].ignore for notice in study.notices] == [("bought",)]
    tree = study.tree
    assert tree.leaf_count == 2 and tree.estimates[tree.leaf_ids].min() == 0
    assert verdict_on(study).sentence.startswith("Half the answers are exact")


def test_a_strong_column_is_no_giveaway():
    frame = measurements(rng := np.random.default_rng(0), 1200)
    assert studied(with_outcome(frame, chance(3 * frame.m0), rng)).notices == ()


@pytest.mark.parametrize(
    ("strength", "opening"), [(1.0, "The 10% it rates highest"), (0, "Can't be shown")]
)
def test_mostly_zero_amounts_are_not_said_to_be_typically_far_off(strength, opening):
    frame = measurements(rng := np.random.default_rng(0), 4000)
    has_claim = rng.random(4000) < chance(strength * frame.m0 - 2.8)
    frame["target"] = (has_claim * rng.lognormal(7, 0.8, 4000)).round(2)
    verdict = verdict_on(studied(frame))
    scores = verdict.evaluation.scores
    assert verdict.sentence.startswith(opening)
    assert f"within {scores.field.figure(scores.median_miss)}" in verdict.sentence
    assert scores.median_miss == pytest.approx(
        np.median(abs(scores.predicted - scores.actual)), 0.02
    )


def by_name(study, importance):
    return {study.tree.features[column].name: share for column, share in importance.shares.items()}


def test_both_halves_of_an_xor_matter_alike():
    frame = measurements(rng := np.random.default_rng(0), 800, 3)
    a, b = rng.integers(2, size=(2, 800))
    frame = frame.assign(a=np.array(["p", "q"])[a], b=np.array(["r", "s"])[b])
    study = studied(with_outcome(frame, np.where(a ^ b, 0.9, 0.1), rng))
    shares = by_name(study, importance_of(study.tree, verdict_on(study).evaluation, Progress()))
    assert (shares["a"], shares["b"]) == pytest.approx((0.5, 0.5), abs=0.06)


def test_a_column_that_was_learnt_by_heart_has_no_importance():
    frame = measurements(rng := np.random.default_rng(0), 600, 3)
    study = studied(with_outcome(frame, chance(3 * frame.m0), rng), method="id3")
    importance = importance_of(study.tree, verdict_on(study).evaluation, Progress())
    assert by_name(study, importance)["m0"] > 0.9
    assert by_name(study, importance_of(study.tree, None, Progress()))["m0"] < 0.8


def test_a_year_that_each_customer_has_once_is_asked_about():
    random, years = np.random.default_rng(0), np.tile(np.arange(2015, 2021), 200)
    frame = pd.DataFrame({"customer id": np.repeat(np.arange(200), 6) + 1000, "year": years})
    frame["wage"] = 50 * (years - 2015) + random.normal(800, 60, len(frame))
    table = read_pasted(frame.to_csv(index=False, sep="\t"))
    notices = verdict_on(study_of(table, Options())).notices
    assert [remedy.time for notice in notices for remedy in notice.remedies] == ["year"]
