import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from engine import Options, Table, UserError
from engine.api.trees import study_of
from engine.learning.answering import numbered_segment, with_answer_policy
from engine.learning.hand_change import Change, Edit
from engine.learning.segment_notes import notes_with
from engine.learning.spec import TreeSpec
from engine.learning.study import study_table
from engine.progress import Progress
from engine.segments.curves import profit_curve
from engine.segments.figures import figures_of
from engine.segments.later_rows import with_later
from engine.segments.listing import segments_of
from engine.segments.own_rows import lineup_of, score_own_rows
from tests.engine.node_cases import for_some_seeds, random_study

RATES = {"cold": 0.02, "mild": 0.1, "warm": 0.3, "hot": 0.6}
CAMPAIGN = ["yes:yes=95", "no:yes=-5"]
ID3 = Options(method="id3")


def exact_table(rates=RATES):
    rows = [(g, "yes" if n < 100 * rate else "no") for g, rate in rates.items() for n in range(100)]
    return Table.from_frame(pd.DataFrame(rows, columns=["lead", "y"]))


def drawn_table(seed, rates=RATES, shares=None, rows=2000):
    random = np.random.default_rng(seed)
    lead = random.choice(list(rates), rows, p=shares)
    bought = random.random(rows) < pd.Series(lead).map(rates)
    return Table.from_frame(pd.DataFrame({"lead": lead, "y": np.where(bought, "yes", "no")}))


def test_the_figures_of_a_campaign():
    tree = engine.grow(exact_table(), "y", Options(method="id3", payoff=CAMPAIGN))
    found = engine.segment_table(tree)
    assert found.attrs == {"focus": "yes"}
    assert found.rule.tolist() == [f"lead is {lead}" for lead in ("hot", "warm", "mild", "cold")]
    assert found.segment.tolist() == [4, 3, 2, 1]
    assert found.answer.tolist() == ["yes", "yes", "yes", "no"]
    assert found.payoff.tolist() == pytest.approx([5500, 2500, 500, 0])
    assert found.lift[0] == pytest.approx(0.6 / 0.255)
    assert found.cumulative_hits.tolist() == pytest.approx(np.cumsum([60, 30, 10, 2]) / 102)
    wilson = stats.binomtest(2, 100).proportion_ci(method="wilson")
    assert (found.low[3], found.high[3]) == pytest.approx(tuple(wilson), abs=0.01)
    segments = segments_of(tree, None, Progress())
    shares, payoffs = profit_curve(segments, segments.training)
    assert shares.tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert 400 * payoffs == pytest.approx([0, 5500, 8000, 8500, 8200])


def test_a_number_has_a_mean_a_spread_and_a_share_of_the_total():
    frame = pd.DataFrame({"kind": ["a", "b"] * 20, "y": np.arange(40) / 7 + [0, 50] * 20})
    top = engine.segment_table(engine.grow(Table.from_frame(frame), "y", ID3)).iloc[0]
    own = frame.y[frame.kind == "b"]
    assert (top.rate, top.spread) == pytest.approx((own.mean(), own.std()))
    assert top.share_of_total == pytest.approx(own.sum() / frame.y.sum())
    assert (top.low, top.high) == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval())


@for_some_seeds
def test_counting_the_training_rows_again_gives_the_trees_own_figures(seed):
    study = random_study(seed)
    tree, own = study.tree, segments_of(study.tree, study, Progress()).training
    columns = [study.table.values_as(tree.features[c]) for c in tree.tested_columns]
    targets, rows = study.table.values_as(tree.target.field), study.fit.training_rows
    again = figures_of(tree, columns, targets, rows, (None, None), {}, Progress())
    assert again.totals[own.rows > 0] == pytest.approx(own.totals[own.rows > 0], abs=1e-6)
    assert tree.segment_ids.tolist() == [node.id for node in tree.walk() if node.is_leaf]
    assert again.rows == pytest.approx(own.rows)
    assert again.rate == pytest.approx(own.rate, nan_ok=True)


def test_the_holdout_stands_beside_the_training_rows():
    study = study_of(table := drawn_table(0), Options(method="id3", holdout=0.3))
    held = engine.score_table(study.tree, table).assign(y=table.column("y").written().to_pylist())
    held = held.iloc[study.fit.holdout_rows]
    expected = (held.y == "yes").groupby(held.segment).mean().tolist()
    assert segments_of(study.tree, study, Progress()).holdout.rate == pytest.approx(expected)


def test_an_unchanged_population_is_seldom_marked():
    marks = 0
    for seed in range(60):
        tree = engine.grow(drawn_table(seed), "y", ID3)
        found = engine.segment_table(tree, drawn_table(1000 + seed, rows=700))
        marks += (found.share_moved | found.rate_moved).any()
    assert marks <= 5


def test_few_rows_of_a_skewed_number_raise_no_more_alarms():
    def drawn(seed, each):
        spend = np.random.default_rng(seed).lognormal(size=8 * each)
        return Table.from_frame(pd.DataFrame({"shop": [*"abcdefgh"] * each, "y": spend}))

    tree = engine.grow(drawn(0, 500), "y", ID3)
    assert sum(engine.segment_table(tree, drawn(n, 15)).rate_moved.any() for n in range(1, 41)) <= 2


def test_the_segments_that_moved_are_marked():
    tree = engine.grow(drawn_table(0), "y", ID3)
    later = drawn_table(1, RATES | {"warm": 0.1}, [0.4, 0.25, 0.25, 0.1])
    found = engine.segment_table(tree, later).set_index("rule")
    assert found.index[found.rate_moved].tolist() == ["lead is warm"]
    assert found.index[found.share_moved].tolist() == ["lead is hot", "lead is cold"]
    assert found.attrs["psi"] == pytest.approx(0.21, abs=0.05)


def test_a_later_file_may_lack_the_target_and_whole_segments():
    tree = engine.grow(exact_table(), "y", ID3)
    found = engine.segment_table(tree, Table.from_frame(pd.DataFrame({"lead": ["hot"] * 9})))
    assert found.new_rows.tolist() == [9, 0, 0, 0] and found.new_rate.isna().all()
    assert 1 < found.attrs["psi"] < np.inf


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("n" * 20 + "y" * 20, "2 rows (3, 4) are later in “day” than 2024-02-08"),
        ("nynn" * 10, "1 row (4) is “c” in “shop”"),
    ],
)
def test_later_dates_and_new_groups_are_named_where_the_tree_asks(answers, expected):
    days, answers = pd.date_range("2024-01-01", periods=40), [*answers]
    frame = pd.DataFrame({"day": days, "shop": ["a", "b", "a", "c"] * 10, "y": answers})
    table = Table.from_frame(frame).with_included(np.flatnonzero(frame.shop == "c"), False)
    study = study_of(table.with_use(["day"], True), Options(method="cart", prune="none"))
    later = Table.from_frame(frame[:4].assign(day=days[-4:] + pd.Timedelta(days=1)))
    segments = segments_of(study.tree, study, Progress())
    found = with_later(segments, lineup_of(study.tree, later), study.spec, study, Progress())
    assert [notice.text.split(", the")[0].split(", of")[0] for notice in found.notices] == [
        expected
    ]


def test_names_and_answers_by_hand_reach_the_scored_rows():
    tree = engine.grow(table := exact_table(), "y", ID3)
    rows = engine.score_table(engine.with_segment(tree, 3, "Warm", answer="yes"), table)[::100]
    assert rows.prediction.tolist() == ["no", "no", "yes", "yes"]
    assert rows.probability.tolist() == [0.98, 0.9, 0.3, 0.6]
    assert (rows.segment.tolist(), rows["segment name"][200]) == ([1, 2, 3, 4], "Warm")
    chosen = score_own_rows(tree, table.with_included([0], False), np.array([1, 4]), Progress())
    assert chosen.rows.tolist() == [*range(1, 100), *range(300, 400)]
    with pytest.raises(UserError, match="no segment 5"):
        engine.with_segment(tree, 5, "None")


def test_a_name_stays_with_its_segment_while_the_tree_changes_around_it():
    cells = [(a, b, "yes" if (a, b) == ("p", "s") else "no") for a in "pq" for b in "rs"]
    cells = cells * 9 + [("q", "r", "yes")] * 12
    table = Table.from_frame(pd.DataFrame(cells, columns=["a", "b", "y"]))
    first, second = (study_of(table, ID3, (Edit((), Change.SPLIT, name),)).tree for name in "ab")
    spec = TreeSpec(notes=notes_with((), numbered_segment(first, 2), name=" Keen "))
    pruned = first.cut_at([first.root.children[1].id])
    for tree, rule in [(pruned, "a is p and b is s"), (second, "b is s and a is p")]:
        assert (
            engine.segment_table(with_answer_policy(tree, spec, table))
            .set_index("name")
            .rule["Keen"]
            == rule
        )
    assert not with_answer_policy(first.cut_at([0]), spec).policy.names
    assert notes_with(spec.notes, numbered_segment(first, 2), name="") == ()


@pytest.mark.parametrize("role", ["count", "weight"])
def test_counts_and_weights_give_the_rates_of_the_table_written_out(role):
    cells = [("a", "yes", 3), ("a", "no", 1), ("b", "yes", 1), ("b", "no", 9)] * 10
    table = Table.from_frame(pd.DataFrame(cells, columns=["lead", "y", "n"]))
    tree = engine.grow(table, "y", Options(method="id3", focus="yes", **{role: "n"}))
    top = engine.segment_table(tree, table, **{role: "n"}).iloc[0]
    assert (top.rate, top.new_rate) == pytest.approx((0.75, 0.75))
    assert (top.share, top.new_share) == pytest.approx((4 / 14, 4 / 14))
    assert (top.rows, top.hits, top.new_rows) == ((40, 30, 40) if role == "count" else (20, 10, 20))
    size = 40 if role == "count" else 40**2 // 100  # Kish's
    wilson = stats.binomtest(size * 3 // 4, size).proportion_ci(method="wilson")
    assert top.high - top.low == pytest.approx(wilson.high - wilson.low, abs=0.015)


def test_a_holdout_of_counted_cases_has_just_the_cases_that_training_lacks():
    cells = [("a", "yes", 300), ("a", "no", 100), ("b", "yes", 100), ("b", "no", 500)]
    table = Table.from_frame(pd.DataFrame(cells, columns=["lead", "y", "n"]))
    study = study_of(table, Options(method="id3", count="n", holdout=0.3), target="y")
    segments = segments_of(study.tree, study, Progress())
    assert (segments.training.rows + segments.holdout.rows).tolist() == [400, 600]


def test_rows_outside_the_filter_are_named_and_not_compared():
    study = study_of(table := exact_table(), Options(method="id3", where='[lead]<>"cold"'))
    segments = segments_of(study.tree, study, Progress())
    found = with_later(segments, lineup_of(study.tree, table), study.spec, study, Progress())
    assert found.notices[0].text.startswith("100 rows (1, 2, 3, 4, 5, …) are outside the rows")
    assert (found.later.rows.sum(), found.drift.psi) == (300, 0)
    assert len(score_own_rows(study.tree, study.table, None, Progress()).rows) == 300


def test_segments_are_numbered_as_they_are_drawn():
    frame = pd.DataFrame({"x": pd.Categorical(["10", "9", "100"] * 2), "y": list("abc") * 2})
    found = engine.segment_table(engine.grow(Table.from_frame(frame), "y", ID3))
    assert found.sort_values("segment").rule.tolist() == ["x is 9", "x is 10", "x is 100"]


@pytest.mark.parametrize(("cuts", "names"), [("22|60", ["Small"]), ("60", []), ("5|20|60", [])])
def test_a_name_follows_a_moved_cut_but_no_merge_or_further_cut(cuts, names):
    frame = pd.DataFrame({"x": [*range(100)] * 2, "y": [*"ab"] * 100})
    first, second = (
        engine.grow(
            engine.Table.from_frame(frame),
            "y",
            engine.Options(first_split=f"x={text}", max_depth=1),
        )
        for text in ("20|60", cuts)
    )
    spec = TreeSpec(notes=notes_with((), numbered_segment(first, 1), name="Small"))
    assert list(with_answer_policy(second, spec, second.study.table).policy.names.values()) == names


def test_money_waits_for_a_class_that_may_have_been_renamed():
    frame = pd.DataFrame({"x": [1, 2] * 10, "y": ["good", "bad"] * 10})
    options = engine.Options(payoff=["good:good=100", "bad:good=-300"])
    spec = options.spec_for(engine.Table.from_frame(frame), "y")
    renamed = engine.Table.from_frame(frame.replace("bad", "default")).with_target("y")
    study = study_table(renamed, spec)
    assert not study.tree.policy.payoffs and "it names “bad”" in study.notices[0].text
