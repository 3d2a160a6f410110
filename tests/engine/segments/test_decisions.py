"""Measures, money from a column, budgets and base rates, against pandas."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Options, Table, UserError
from engine.cli import main
from engine.learning.study import with_decisions
from engine.project.project_file import load_project, project_of, save_project, without_rows
from engine.segments.wording import break_even_sentence


def loans(rows=4000, seed=0):
    """Small loans to those in debt are safe, so rates alone would misprice them."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"debt": random.integers(0, 4, rows), "age": random.integers(20, 70, rows)}
    )
    frame["amount"] = random.choice([100.0, 1000, 5000], rows)
    frame["town"] = random.choice(["north", "south"], rows)
    frame["w"] = random.choice([10.0, 30], rows)
    is_bad = random.random(rows) < 0.03 + 0.12 * frame.debt
    return frame.assign(loan=np.where(is_bad, "bad", "good"))


def grown(frame, **options):
    return engine.grow(Table.from_frame(frame), "loan", Options(**options))


def by_segment(tree, frame):
    return frame.groupby(engine.score_table(tree, Table.from_frame(frame)).segment.to_numpy())


def column(tree, key, later=None):
    return engine.segment_table(tree, later).set_index("segment")[key].sort_index()


LENDING = ["good:good=0.2*[amount]", "bad:good=-[amount]"]


def test_measures_follow_weights_and_skip_blanks():
    frame = loans()
    frame.loc[::7, "amount"] = np.nan
    measures = {
        "sum": "SUM([amount])",
        "mean": "AVERAGE(([amount]+1)*2)",
        "known": "COUNT([amount])/COUNT()",
        "north": '100*COUNT([town]="north")/SUM(1)',
        "none": "SUM([amount])/SUM(0*[age])",
    }
    tree = grown(frame, weight="w", measure=measures)
    for number, own in by_segment(tree, frame):
        known = own.dropna()
        assert column(tree, "measures")[number] == {
            "sum": pytest.approx(known.amount @ known.w),
            "mean": pytest.approx(np.average(2 * known.amount + 2, weights=known.w)),
            "known": pytest.approx(known.w.sum() / own.w.sum()),
            "north": pytest.approx(100 * np.average(own.town == "north", weights=own.w)),
            "none": None,
        }


@pytest.mark.parametrize(
    ("formula", "problem"),
    [
        ("[amount]", "made of SUM"),
        ("SUM([amont])", "Did you mean .amount."),
        ("SUM([town])", "where a number is needed"),
        ("SUM([age],[debt])", "one column or formula"),
        ("SUM(SUM([age]))", "no function"),
        ("3", "made of SUM"),
    ],
)
def test_a_wrong_measure_is_refused_with_its_place(formula, problem):
    with pytest.raises(UserError, match=f"The measure “m” goes wrong.*{problem}"):
        grown(loans(100), measure=[f"m={formula}"])


def test_a_later_file_has_its_own_measures_and_amounts():
    later = loans(seed=1).assign(amount=lambda t: 2 * t.amount)
    tree = grown(loans(), payoff=LENDING, measure=["lent=SUM([amount])"])
    measures, payoffs = (
        column(tree, k, Table.from_frame(later)) for k in ("new_measures", "new_payoff")
    )
    for number, own in by_segment(tree, later):
        paid = own.amount @ np.where(own.loan == "good", 0.2, -1)
        assert measures[number] == {"lent": own.amount.sum()}
        assert payoffs[number] == pytest.approx(paid * (column(tree, "answer")[number] == "good"))


def test_the_verdict_goes_by_each_rows_own_amount():
    frame = loans(12_000)
    found = engine.validate(Table.from_frame(frame), "loan", Options(payoff=LENDING))
    worth = frame.amount * (0.2 - 1.2 * (0.03 + 0.12 * frame.debt))
    assert found["payoff"] == pytest.approx(worth.clip(lower=0).mean(), rel=0.1)


def test_the_short_form_is_a_grid_and_its_words_are_everywhere(tmp_path):
    short = {"action_cost": 5, "outcome_value": 100, "success_rate": "30%", "focus": "bad"}
    tree = grown(loans(), action="call", currency="€", **short)
    same = grown(loans(), payoff=["bad:bad=25", "good:bad=-5"], focus="bad")
    assert engine.segment_table(tree).equals(engine.segment_table(same))
    engine.export(tree, "report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Answering “Call” costs €5" in page or "Answering “Call” earns €25" in page
    assert "t call" in page and "answering “bad”" not in page.lower()


@pytest.mark.parametrize("budget", [0, 500, 1100, 2100, 10_000])
def test_a_budget_takes_the_best_segments_that_fit(budget):
    found = engine.segment_table(grown(loans(), focus="bad", outcome_value=9, budget=budget))
    room = budget
    for row in found.itertuples():
        assert (row.answer == "bad") == (row.rows <= room)
        room -= row.rows * (row.answer == "bad")


def test_a_base_rate_gives_the_populations_money_and_honest_ranges():
    everyone = loans(200_000)
    everyone = everyone[(everyone.loan == "good") | (np.arange(len(everyone)) % 10 == 0)]
    sample, share = everyone.groupby("loan").head(1500), (everyone.loan == "bad").mean()
    options = Options(base_rate=f"bad={share}", focus="bad", action_cost=3, outcome_value=100)
    tree = engine.grow(Table.from_frame(sample), "loan", options)
    plain = grown(sample, focus="bad")
    assert column(tree, "rule").equals(column(plain, "rule"))
    truth = by_segment(tree, everyone).loan.agg(lambda own: (own == "bad").mean())
    low, high = column(tree, "low"), column(tree, "high")
    assert tree.leaf_count >= 3 and ((low <= truth) & (truth <= high)).mean() >= 0.75
    assert (high - low).max() < 0.015
    found = engine.validate(Table.from_frame(sample), "loan", options)
    called = engine.score_table(tree, Table.from_frame(everyone)).prediction.to_numpy() == "bad"
    paid = (called * (100 * (everyone.loan == "bad") - 3)).mean()
    assert found["payoff"] == pytest.approx(paid, abs=0.2)


def test_a_copy_without_rows_keeps_amounts_and_measures_but_no_identifier(tmp_path):
    frame = loans(600).assign(customer_id=[f"secret{n}" for n in range(600)])
    frame.to_csv(tmp_path / "t.csv", index=False)
    value = 'IF([customer_id]="secret7",0,[amount])'
    options = Options(action_cost=300, outcome_value=value, measure=[f"m=SUM({value})"])
    tree = engine.grow(engine.read_table(tmp_path / "t.csv"), "loan", options)
    save_project(without_rows(project_of(tree.study)), tmp_path / "bare.dtree")
    copy = engine.load_tree(tmp_path / "bare.dtree")
    assert engine.segment_table(copy).equals(engine.segment_table(tree))
    assert "secret" not in repr(load_project(tmp_path / "bare.dtree").work.spec)
    assert "secret" not in str(engine.summarize(tree))


def test_segments_are_broken_down_by_a_category(tmp_path, capsys):
    frame, path, project = loans(), str(tmp_path / "t.csv"), str(tmp_path / "p.dtree")
    frame.to_csv(path, index=False)
    assert main(["grow", path, "--target=loan", "--measure=lent=SUM([amount])", "-o", project]) == 0
    capsys.readouterr()
    assert main(["segments", project, "--by=town", "--json"]) == 0
    cells = json.loads(capsys.readouterr().out)["cells"]
    wanted = by_segment(engine.load_tree(project), frame).apply(
        lambda t: t.groupby("town").amount.sum()
    )
    assert len(cells) == wanted.size
    assert all(c["measures"]["lent"] == wanted.loc[c["segment"], c["category"]] for c in cells)


def test_money_needs_something_to_decide():
    with pytest.raises(UserError, match="needs classes or a treatment"):
        engine.grow(Table.from_frame(loans(99)), "age", Options(outcome_value=3))
    with pytest.raises(UserError, match="not “50 p”"):
        grown(loans(99), action_cost="50 p")


def test_looking_for_another_class_does_not_turn_the_action_round():
    frame = loans()
    tree = grown(frame, focus="good", action="lend", action_cost=80, outcome_value=100)
    other = with_decisions(tree.study, replace(tree.spec, class_of_interest="bad")).tree
    for each in (tree, other):
        scored = engine.score_table(each, Table.from_frame(frame))
        assert (scored.action == "Lend").tolist() == (frame.debt <= 1).tolist()
        assert "more than 80% of the rows are “good”" in break_even_sentence(each)
