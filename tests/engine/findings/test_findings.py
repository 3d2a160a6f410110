"""What is said to be found, on made-up tables whose truth is known."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pptx
import pytest

import engine
from engine import Options, Table
from engine.api.trees import study_of
from engine.evaluate.verdict import verdict_on
from engine.explain.differences import node_differences
from engine.findings.findings import findings_of
from engine.learning.own_headline import own_headline
from engine.learning.study import study_table
from engine.phrases import figure, rate_text
from engine.progress import Progress
from engine.project.project_file import load_project, project_of, save_project, without_rows
from tests.engine.targets.test_effect import campaign, mailed


def customers(rows=3000, seed=0):
    """Churn is 5% on yearly plans; on monthly ones, 70% up to 18 months and 30% after."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["a", "b", "c"])
    frame["plan"] = random.choice(["monthly", "yearly"], rows)
    frame["months"] = random.integers(1, 61, rows)
    frame["app"] = np.where(random.random(rows) < 0.2 + 0.6 * (frame.months <= 18), "on", "off")
    chances = np.where(frame.plan == "yearly", 0.05, np.where(frame.months <= 18, 0.7, 0.3))
    return frame.assign(churn=np.where(random.random(rows) < chances, "yes", "no"))


def grown(frame, target="churn", **options):
    return engine.grow(Table.from_frame(frame), target, Options(**options))


def found_in(study):
    return findings_of(study.tree, study.spec, study, verdict_on(study), Progress())


@pytest.fixture(scope="module")
def tree():
    return grown(customers())


def test_the_headline_names_the_planted_group_with_the_figures_of_its_node(tree):
    found, frame = engine.summarize(tree), customers()
    own = rate_text(tree.node(found["node"]).estimates[tree.classes.index("yes")])
    overall = rate_text((frame.churn == "yes").mean())
    where = "plan is monthly and months is up to 18"
    assert found["headline"] == f"Churn is {own} where {where}, against {overall} overall."
    assert int(own[:-1]) == pytest.approx(70, abs=5)
    assert found["assumptions"] == []


def test_the_drivers_are_the_planted_ones_and_their_sides_agree_with_pandas(tree):
    frame, (plan, months) = customers(), engine.summarize(tree)["drivers"]
    assert (plan["column"], months["column"]) == ("plan", "months")
    assert plan["importance"] + months["importance"] == pytest.approx(1)
    for side, rule, is_inside in [
        (plan["high"], "plan is monthly", frame.plan == "monthly"),
        (months["low"], "months is over 18", frame.months > 18),
    ]:
        rate = pytest.approx((frame.churn[is_inside] == "yes").mean())
        assert side == {"rule": rule, "rows": is_inside.sum(), "rate": rate}


def test_a_column_that_tells_only_beside_another_is_shown_among_those_rows():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"a": random.choice([*"mf"], 1500), "b": random.choice([*"uv"], 1500)})
    is_yes = (frame.a == "m") ^ (frame.b == "u") ^ (random.random(1500) < 0.1)
    drivers = engine.summarize(grown(frame.assign(churn=np.where(is_yes, "yes", "no"))))["drivers"]
    assert len(drivers) == 2
    for driver in drivers:
        assert driver["sentence"].startswith("Among the rows where")
        assert driver["high"]["rate"] - driver["low"]["rate"] == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("method", ["auto", "id3", "c45", "chaid"])
@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_nothing_found(method, seed):
    frame = customers(500, seed)
    frame["churn"] = np.random.default_rng(seed + 50).choice(["yes", "no"], 500)
    found = engine.summarize(grown(frame, method=method))
    assert found["headline"].startswith("Nothing found")
    assert found["drivers"] == found["segments"] == found["differences"] == []


def test_a_textbook_trees_lucky_figure_comes_with_the_one_to_expect():
    random = np.random.default_rng(1)
    towns = random.integers(0, 40, 800)
    churn = np.where(random.random(800) < 0.1 + towns / 80, "yes", "no")
    frame = pd.DataFrame({"town": [f"t{number}" for number in towns], "churn": churn})
    found = engine.summarize(grown(frame, method="cart", prune="none", max_depth=1))
    observed, expected = re.search(r"is (\d+)% .*\(expect (\d+)% there", found["headline"]).groups()
    assert int(expected) < int(observed)


def test_a_few_rows_are_said_to_be_too_few():
    table = engine.read_table("resources/samples/weather.csv")
    found = engine.summarize(engine.grow(table))
    assert "outlook is overcast" in found["headline"] and "too few" in found["headline"]
    assert found["drivers"] == []


def test_the_segments_to_act_on_are_surely_high_or_else_those_that_pay(tree):
    segments = engine.segment_table(tree).set_index("segment")
    assert segments.rule[engine.summarize(tree)["segments"]].str.contains("monthly").all()
    paid = grown(customers(), payoff=["yes:yes=137", "no:yes=-100"])
    found, segments = engine.summarize(paid), engine.segment_table(paid).set_index("segment")
    assert segments.rule[found["segments"]].tolist() == ["plan is monthly and months is up to 18"]
    assert "earns 137" in found["assumptions"][0] and "costs 100" in found["assumptions"][0]


def test_a_filter_and_a_weight_are_named_and_obeyed():
    frame = customers().assign(w=lambda f: np.where(f.app == "on", 3.0, 1.0))
    found = engine.summarize(grown(frame, where="[a]>0", weight="w"))
    assert "(only rows where [a]>0, weighted by “w”)" in found["headline"]
    assert len(found["assumptions"]) == 2
    rows, high = frame[(frame.a > 0) & (frame.plan == "monthly")], found["drivers"][0]["high"]
    assert high["rows"] == len(rows)
    assert high["rate"] == pytest.approx(np.average(rows.churn == "yes", weights=rows.w))


def test_a_node_differs_in_a_column_that_the_tree_never_asks_about_and_in_no_idle_one(tree):
    node, frame = tree.node(engine.summarize(tree)["node"]), customers()
    (app,) = node_differences(tree.study, node, Progress())
    is_inside = (frame.plan == "monthly") & (frame.months <= 18)
    shares = [(frame.app[side] == "on").mean() for side in (is_inside, ~is_inside)]
    assert [app.inside, app.outside] == pytest.approx(shares)
    assert app.sentence == f"app is on for {rate_text(shares[0])}, against {rate_text(shares[1])}."


def test_a_number_is_said_to_average():
    frame = customers().drop(columns="churn")
    frame["spend"] = 1000 + 4000 * (frame.plan == "yearly") + 300 * frame.pop("a")
    headline = engine.summarize(grown(frame, "spend"))["headline"]
    own, overall = re.fullmatch(
        r"Spend averages (.+) where plan is yearly, against (.+) overall\.", headline
    ).groups()
    assert overall == figure(frame.spend.mean()) and own[:3] in ("4,9", "5,0")


def parties():
    random, frame = np.random.default_rng(3), customers().drop(columns="churn")
    usual = np.where(frame.plan == "yearly", "red", np.where(frame.a > 0.5, "green", "blue"))
    stray = random.choice(["red", "green", "blue"], len(frame))
    return frame.assign(vote=np.where(random.random(len(frame)) < 0.2, stray, usual))


def test_each_of_three_classes_has_a_profile_and_all_rates_stand_side_by_side():
    tree = grown(parties(), "vote")
    profiles = {each["class"]: each for each in engine.summarize(tree)["profiles"]}
    assert "where plan is yearly" in profiles["red"]["sentence"]
    assert "a is over 0.5" in profiles["green"]["sentence"]
    assert {trait["column"] for trait in profiles["green"]["traits"]} == {"a", "plan"}
    shares = engine.segment_table(tree).filter(like="share_of_class")
    assert shares.shape[1] == 3 and np.allclose(shares.sum(axis=1), 1)


def test_a_chosen_class_is_the_one_that_is_spoken_of():
    found = engine.summarize(grown(parties(), "vote", focus="green"))
    assert found["headline"].startswith("Vote is “green” for")
    assert {driver["class"] for driver in found["drivers"]} == {"green"}


def test_the_users_headline_is_saved_and_stands_only_while_its_figures_do(tree, tmp_path):
    study = tree.study
    spec = replace(study.spec, headline=own_headline("New monthlies leave", found_in(study).node))
    project = project_of(study_table(study.table, spec))
    for each in (project, without_rows(project)):
        save_project(each, tmp_path / "t.dtree")
        assert (
            engine.summarize(engine.load_tree(tmp_path / "t.dtree"))["headline"]
            == spec.headline.text
        )
    assert load_project(tmp_path / "t.dtree").study is None
    for other in (replace(spec, class_of_interest="no"), spec.with_options(max_depth=1)):
        assert found_in(study_table(study.table, other)).headline.startswith("Churn is")


def texts_of(path):
    return [
        " ".join(slide.element.xpath(".//a:t/text()")) for slide in pptx.Presentation(path).slides
    ]


def test_handouts_lead_with_the_finding_and_leave_out_what_is_empty(tmp_path):
    tree = grown(customers().replace({"monthly": "<b>=monthly</b>"}))
    tree = engine.with_segment(tree, 1, name="Loyal", note="Leave them be")
    headline = engine.summarize(tree)["headline"]
    for form, name in ("slides", "s.pptx"), ("report", "r.html"), ("picture", "p.svg"):
        engine.export(tree, form, tmp_path / name)
    first, second, *_ = texts_of(tmp_path / "s.pptx")
    assert first.startswith(headline) and "Loyal" in second and "Leave them be" in second
    page = (tmp_path / "r.html").read_text("utf-8")
    assert html.unescape(re.search("<h1>(.*)</h1>", page)[1]) == headline
    assert "<b>" not in page and "Changes by hand" not in page and "Payoff" not in page
    assert page.index("What matters most") < page.index("The tree</h2>") < page.index("Settings")
    assert "Churn is" in (tmp_path / "p.svg").read_text("utf-8")


def test_a_later_file_and_a_headline_of_ones_own_go_into_the_handouts(tree, tmp_path):
    later = customers(seed=9)
    later.loc[later.plan == "yearly", "churn"] = "yes"
    for form, name in ("slides", "s.pptx"), ("report", "r.html"):
        engine.export(tree, form, tmp_path / name, headline="Mine", later=Table.from_frame(later))
    slides, page = texts_of(tmp_path / "s.pptx"), (tmp_path / "r.html").read_text("utf-8")
    assert slides[0].startswith("Mine") and "<h1>Mine</h1>" in page
    for text in (" ".join(slides), page):
        assert "Does it still hold?" in text and "▲ 100%" in text
    with pytest.raises(engine.UserError, match="report and slides"):
        engine.export(tree, "sql", tmp_path / "t.sql", later=Table.from_frame(later))


def test_where_to_act_gives_the_same_overall_effect_as_the_headline():
    frame = campaign(8000)
    frame = frame[(frame.age < 40) | (frame.group == "mail") | (frame.index % 3 == 0)]
    study = study_of(Table.from_frame(frame).with_target("bought"), mailed())
    found = findings_of(study.tree, study.spec, study, None, Progress())
    (overall,) = re.findall(r"against \S+ points overall", found.headline)
    assert overall in found.actions.sentence
