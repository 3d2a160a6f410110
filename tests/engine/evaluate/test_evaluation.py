import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn import metrics

from engine import Options, UserError
from engine.api.trees import study_of
from engine.evaluate.comparison import compare_methods
from engine.evaluate.evaluation import evaluate_study, has_test_rows
from engine.evaluate.importance import importance_of
from engine.evaluate.row_answers import answers_for_rows
from engine.evaluate.tested_answers import answers_in
from engine.evaluate.verdict import holdout_sentence, verdict_on
from engine.learning.edits import Change, Edit
from engine.learning.spec import FoldChoice, TreeSpec
from engine.learning.study import study_table, with_edit
from engine.model.options import TreeOptions
from engine.progress import Progress
from tests.engine.learning.test_pruning import churn, watermelon
from tests.engine.random_tables import SEEDS, random_frame, table_of


def cross_validate(table, spec, progress):
    return evaluate_study(study_table(table, spec), progress)


def verdict(frame, edits=(), **options):
    return verdict_on(study_of(table_of(frame), Options(**options), edits))


@given(SEEDS)
def test_class_scores_are_those_of_scikit_learn(seed):
    table = table_of(random_frame(seed, 3, blanks=True, rows=60))
    evaluation = cross_validate(
        table, TreeSpec(options=TreeOptions("c45"), validation=FoldChoice(count=3)), Progress()
    )
    scores = evaluation.scores
    assert sorted(evaluation.rows) == list(range(60))
    expected = metrics.precision_recall_fscore_support(
        scores.actual, scores.predicted, average=None, zero_division=np.nan
    )
    for ours, theirs in zip((scores.precision, scores.recall, scores.f1), expected, strict=False):
        assert ours == pytest.approx(theirs, nan_ok=True)
    area = metrics.roc_auc_score(scores.actual == 1, scores.probabilities[:, 1].round(12))
    assert scores.ranking(1).auc == pytest.approx(area)


def test_number_scores_are_those_of_scikit_learn():
    scores = cross_validate(table_of(random_frame(1, 0, rows=200)), TreeSpec(), Progress()).scores
    pair = scores.actual, scores.predicted
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(*pair))
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(*pair))
    assert scores.r2 == pytest.approx(metrics.r2_score(*pair))
    assert scores.rmse < scores.baseline


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "id3"},
        {"prune": "reduced-error"},
        {"method": "cart", "stop_on_holdout": True},
    ],
)
def test_noise_is_not_reported_as_skill(options):
    labels = np.random.default_rng(5).choice(["a", "b"], 500)
    found = verdict(churn(500).assign(target=labels), **options)
    assert found.evaluation.scores.accuracy < 0.56
    assert "better than guessing" in found.notices[0].text
    assert found.notices[0].remedies


def test_a_holdout_is_the_test_only_if_it_played_no_part():
    frame = random_frame(2, rows=200)
    assert len(verdict(frame, holdout=0.3).evaluation.rows) == 60
    assert "cross-validation" in verdict(frame, holdout=0.3, keep_ties=True).evaluation.scheme.how
    assert (
        holdout_sentence(watermelon(keep_ties=True)) == "71.4% right on the pruning rows (5 of 7)"
    )


def test_splits_made_by_hand_are_tested_as_they_stand():
    frame = random_frame(2, rows=200)
    frame["flag"] = np.random.default_rng(0).choice(["u", "v"], 200)
    edits = Edit((), Change.SPLIT, "flag"), Edit((), Change.PRUNE)
    cut = verdict(frame, edits[1:], method="cart")
    assert cut.evaluation.scores.accuracy == pytest.approx(cut.evaluation.scores.baseline, abs=0.03)
    shaped = verdict(frame, edits[:1], method="cart")
    assert shaped.sentence.endswith("This test flatters your own splits.")
    assert not any("holdout" in r.options for n in shaped.notices for r in n.remedies)
    held = verdict(frame, edits[:1], holdout=0.3)
    assert (str(held.evaluation.scheme), "flatters" in held.sentence) == (
        "a hold-out of 60 rows",
        False,
    )


def test_a_rare_class_is_judged_by_auc_and_lift():
    found = verdict(churn(3000))
    assert found.sentence.startswith("The 10% it rates highest are “left” 3.")
    assert "AUC 0.7" in found.sentence
    assert "right" not in found.sentence  # with one answer, that would be guessing's figure
    assert found.notices[0].text.startswith("This tree never answers “left”. Use its rates")
    assert not verdict(churn(3000), class_weight="balanced").notices


def test_a_column_that_gives_the_answer_away_is_named():
    frame = random_frame(1, rows=300)
    frame.insert(0, "refund", frame["target"].map({"c0": "given", "c1": "none"}))
    (notice,) = study_of(table_of(frame)).notices
    assert notice.remedies[0].ignore == ("refund",)
    assert not study_of(table_of(frame[:60])).notices


@pytest.mark.parametrize(
    ("targets", "words"),
    [
        (["a"], "too few"),
        (list("abab"), "only 4 rows"),
        (["a"] * 40, "same answer"),
        (["a", "b"] * 30 + ["c"], "right on unseen"),
    ],
)
def test_awkward_targets_get_a_sensible_verdict(targets, words):
    frame = pd.DataFrame({"x": np.arange(len(targets)) % 2 * 1.5, "target": targets})
    assert words in verdict(frame).sentence


def test_a_fold_column_gives_the_folds_and_is_no_feature():
    frame = random_frame(1, rows=60)
    frame.insert(0, "fold", frame["target"])
    evaluation = cross_validate(
        table_of(frame), TreeSpec(validation=FoldChoice(column="fold")), Progress()
    )
    assert evaluation.scores.accuracy == 0
    with pytest.raises(UserError, match="from 2 to 60"):
        cross_validate(table_of(frame), TreeSpec(validation=FoldChoice(count=61)), Progress())


def test_methods_are_compared_on_the_same_rows():
    table = table_of(random_frame(1, rows=150))
    contenders = compare_methods(
        table, TreeSpec(options=TreeOptions("c45", confidence=0.1)), Progress()
    )
    assert [c.options for c in contenders] == [
        TreeOptions(m) for m in ("auto", "id3", "c45", "cart", "chaid")
    ]
    assert len({tuple(c.evaluation.rows) for c in contenders}) == 1
    assert contenders[1].leaves > contenders[3].leaves


def test_without_a_test_importance_is_the_share_of_impurity_removed():
    frame = pd.DataFrame(
        {"a": [0, 0, 1, 1] * 3, "b": [0, 1, 0, 1] * 3, "target": [0, 1, 3, 4.0] * 3}
    )
    tree = study_of(table_of(frame), Options("cart", min_leaf=1)).tree
    shares = importance_of(tree, None, Progress()).shares
    assert shares == pytest.approx({0: 0.9, 1: 0.1})


def test_a_single_leaf_that_is_always_wrong_is_not_excused():
    frame = pd.DataFrame({"x": [1.5, 2.5] * 30, "target": ["a"] * 30 + ["b"] * 30})
    found = verdict(frame.assign(part=["old"] * 30 + ["new"] * 30), holdout="part=new")
    assert found.sentence.startswith("0% right")


@pytest.mark.parametrize("options", [Options(), Options("id3"), Options("id3", holdout=0.3)])
def test_copies_of_rows_do_not_pass_for_skill(options):
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(200, 4)), columns=list("wxyz"))
    noise["target"] = random.choice(["a", "b"], 200)
    study = study_of(table_of(pd.concat([noise, noise], ignore_index=True)), options)
    verdict = verdict_on(study)
    assert verdict.evaluation.scores.accuracy < 0.62
    assert "200 of the 400 rows repeat" in verdict.notices[-1].text
    assert options.method != "auto" or study.tree.leaf_count < 5


def test_rows_that_are_alike_by_chance_test_each_other():
    codes = np.random.default_rng(0).integers(0, 100, 600)
    frame = pd.DataFrame({"x": codes, "target": np.array(["a", "b"])[codes % 2]})
    verdict = verdict_on(study_of(table_of(frame), Options("id3")))
    assert verdict.evaluation.scores.accuracy > 0.95
    assert "repeat" not in str(verdict.notices)


def test_a_tested_rows_probability_leaves_out_the_class_weights():
    frame = pd.DataFrame({"x": ["new"] * 400 + ["old"] * 600, "target": ["stays"] * 1000})
    frame.loc[:99, "target"] = "leaves"
    study = study_of(table_of(frame), Options("id3", class_weight="leaves=9"))
    tested = answers_in(verdict_on(study).evaluation, answers_for_rows(study, Progress()))
    assert tested.label(0) == "leaves"
    assert tested.confidence[:400] == pytest.approx(0.25, abs=0.02)


def test_a_hold_out_chosen_after_a_change_by_hand_is_no_strict_test():
    table = table_of(random_frame(2, rows=200))
    shaped = []
    for holdout in (None, 0.3):
        study = study_of(table, Options(method="cart", prune="none", holdout=holdout))
        edits = with_edit(study, Edit((), Change.PRUNE), Progress()).edits
        shaped.append(study_of(table, Options(method="cart", holdout=0.3), edits))
    assert [has_test_rows(study) for study in shaped] == [False, True]
