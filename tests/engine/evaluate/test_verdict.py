import tracemalloc

import numpy as np
import pandas as pd
import pytest

from engine import Options, validate
from engine.api.trees import study_of
from engine.evaluate import fold_trees
from engine.evaluate.comparison import evaluate_together
from engine.evaluate.evaluation import evaluate_study
from engine.evaluate.verdict import LONGEST_SENTENCE, verdict_on
from engine.learning.hand_change import Change, Edit
from engine.progress import Progress
from engine.targets.test_weights import TestWeights
from tests.engine.evaluate.test_evaluation import verdict
from tests.engine.learning.test_pruning import churn
from tests.engine.random_tables import random_frame, table_of
from tests.engine.tied_tables import dated, outcome, visits


def test_remembering_customers_does_not_pass_for_skill():
    found, off = verdict(visits(), method="id3"), verdict(visits(), method="id3", group="none")
    assert "right on unseen patients" in found.sentence
    assert found.evaluation.scores.accuracy < 0.62 < 0.75 < off.evaluation.scores.accuracy
    assert found.evaluation.scores.margin > 1.96 * 0.5 / 150**0.5


def test_remembering_months_does_not_pass_for_skill():
    found, off = verdict(dated(), method="c45"), verdict(dated(), method="c45", time="none")
    assert "on the latest months" in found.sentence
    assert found.evaluation.scores.accuracy < off.evaluation.scores.accuracy - 0.1
    assert found.notices[-1].remedies[0].ignore == ("booked",)


def test_a_marked_holdout_that_parts_customers_is_not_called_unseen_customers():
    frame = visits()
    frame.insert(0, "part", ["old", "old", "new"] * 200)
    found = verdict(frame, method="id3", holdout="part=new")
    assert "on unseen rows" in found.sentence
    assert "flatters" in found.notices[-1].text


@pytest.mark.parametrize(
    "options", [Options("cart"), Options("cart", size=5), Options(size=4, threads=1)]
)
def test_the_folds_trees_are_about_as_large_as_the_one_on_show(options, monkeypatch):
    study, leaves = study_of(table_of(random_frame(3, rows=400)), options), []
    answers_of = fold_trees.answers_of
    monkeypatch.setattr(
        fold_trees,
        "answers_of",
        lambda t, *rest: leaves.append(t.leaf_count) or answers_of(t, *rest),
    )
    evaluate_study(study, Progress())
    assert np.median(leaves) == pytest.approx(study.tree.leaf_count, abs=1)


def test_what_grew_below_a_split_by_hand_cannot_remember_its_rows():
    frame = churn(400).assign(target=outcome(np.random.default_rng(0), np.zeros(400)))
    frame.insert(0, "noise", np.random.default_rng(1).normal(size=400))
    edits = Edit((), Change.SPLIT, "noise"), Edit((), Change.GROW_FULLY)
    study = study_of(table_of(frame), Options("id3"), edits)
    assert study.tree.leaf_count > 50
    assert verdict_on(study).evaluation.scores.accuracy < 0.6


def test_payoffs_lead_the_verdict():
    frame = pd.DataFrame({"x": ["new"] * 400 + ["old"] * 600, "target": ["no"] * 1000})
    frame.loc[:99, "target"] = "yes"
    found = verdict(frame, method="id3", payoff=["yes:yes=95", "no:yes=-5"])
    earnings = found.evaluation.scores.earnings
    assert (earnings.payoff, earnings.baseline) == pytest.approx((8, 5))
    assert found.sentence.startswith("Pays 8.00 a row on unseen rows")
    assert found.sentence.endswith("against 5.00 for always answering “yes”.")
    assert not found.notices


def test_a_count_gives_the_verdict_of_the_table_written_out():
    short = pd.DataFrame({"x": list("aabb"), "n": [700, 300, 200, 800], "target": list("pqpq")})
    long = short.loc[short.index.repeat(short.n)].drop(columns="n")
    ours, theirs = verdict(short, count="n").evaluation.scores, verdict(long).evaluation.scores
    assert ours.confusion.tolist() == theirs.confusion.tolist()
    assert (ours.accuracy, ours.margin) == pytest.approx((theirs.accuracy, theirs.margin))


def test_weights_weigh_the_scores_and_widen_the_margin():
    frame = pd.DataFrame({"x": list("aabb"), "w": [9, 1, 1, 9], "target": list("pqpq")})
    frame = pd.concat([frame] * 50, ignore_index=True)
    scores = verdict(frame, method="id3", weight="w").evaluation.scores
    assert (scores.accuracy, scores.confusion.sum()) == (pytest.approx(0.9), 200)
    assert scores.tested.effective_size == pytest.approx(1000**2 / 8200)


@pytest.mark.parametrize("each", [1, 6])
def test_margins_hold_on_rows_that_err_together(each):
    random, held = np.random.default_rng(0), np.zeros(2)
    keys = np.repeat(np.arange(80), each)
    basis = TestWeights(np.ones(len(keys)), np.ones(len(keys)), (keys,))
    for _ in range(400):
        hits, squares = (random.random(80) < 0.8)[keys] * 1.0, random.normal(size=80)[keys] ** 2
        held[0] += abs(hits.mean() - 0.8) <= basis.share_margin(hits)
        held[1] += abs(squares.mean() ** 0.5 - 1) <= basis.root_margin(squares)
    assert all(0.94 <= share < 0.995 for share in held / 400)


def test_the_sentence_names_a_filter_and_stays_short():
    frame = churn(2000)
    frame["target"] = frame.target + " for good, as far as anyone here can tell"
    frame.insert(0, "a rather long heading", np.arange(2000) % 7)
    where = "AND([a rather long heading]>0, [a rather long heading]<6)"
    edits = (Edit((), Change.SPLIT, frame.columns[1]),)
    for sentence in (verdict(frame, made, where=where).sentence for made in ((), edits)):
        assert sentence.startswith("Where AND([a rather long")
        assert len(sentence) <= LONGEST_SENTENCE


def test_several_trees_are_tested_on_the_same_folds():
    table = table_of(random_frame(1, rows=150))
    specs = Options("c45"), Options("cart", seed=3), Options("id3", holdout=0.3)
    tested = evaluate_together([study_of(table, options) for options in specs], Progress())
    assert len({tuple(evaluation.rows) for evaluation in tested}) == 1


def test_testing_many_classes_holds_one_folds_tree_at_a_time():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(1500, 3)), columns=list("xyz"))
    study = study_of(
        table_of(frame.assign(target=[f"k{n // 2}" for n in range(1500)])), Options("id3")
    )
    tracemalloc.start()
    evaluate_study(study, Progress())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 7 * study.tree.totals.nbytes


def test_python_gets_the_commands_keys():
    found = validate(table_of(visits()), options=Options("c45", payoff=["yes:yes=2", "no:yes=-1"]))
    assert (found["group"], found["time"], found["focus"]) == (("patient_id",), None, "yes")
    assert found["baseline_payoff"] == pytest.approx(3 * (visits().target == "yes").mean() - 1)
    assert found["auc"] == pytest.approx(0.5, abs=0.15)
