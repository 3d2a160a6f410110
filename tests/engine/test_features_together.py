"""Where two features meet, with the figures worked out again in pandas."""

import io
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Options, Reading, UserError, read_table
from engine.api.trees import study_of
from engine.data.quoting import formula_for_readers
from engine.evaluate.evaluation import evaluate_study
from engine.evaluate.row_answers import answers_for_rows
from engine.exports.formats import FORMATS
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.report_facts import data_facts
from engine.learning.edits import Change, Edit
from engine.learning.spec import Payoff, Role, TreeSpec
from engine.learning.study import study_table, with_edit
from engine.model.addresses import address_of
from engine.progress import Progress
from engine.project.kept_trees import named, protected
from engine.project.new_columns import without_column
from engine.project.project_file import (
    Project,
    load_project,
    project_of,
    save_project,
    without_rows,
)
from engine.project.refreshing import refreshed
from engine.project.work import Work
from engine.reading.reader import reload
from engine.results.grid import Medium
from engine.scoring.lineup import line_up
from engine.segments.columns import segments_grid
from engine.segments.later_rows import with_later
from engine.segments.listing import segments_of
from engine.segments.own_rows import score_own_rows
from tests.engine.exports.runners import by_python, by_sqlite

BURDEN, LATE = "burden=[debt]/[income]", 'late=IF([days]>30,"late","prompt")'


def loans(seed, rows=300):
    luck = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "email": [f"person{n}@example.com" for n in luck.integers(60, size=rows)],
            "debt": luck.integers(1, 60, rows),
            "income": luck.integers(30, 90, rows),
            "town": luck.choice(["North", "South", "West"], rows),
            "n": luck.integers(1, 5, rows),
            "w": luck.choice([0.5, 1, 4], rows),
        }
    )
    risk = frame.debt / frame.income + luck.normal(0, 0.15, rows)
    frame["days"] = (risk * 50).round()
    frame["y"] = np.where(risk < 0.5, "good", np.where(frame.town == "West", "fraud", "bad"))
    return frame


@pytest.fixture
def read(tmp_path):
    def read(frame, name="loans.csv", target="y", **reading):
        frame.to_csv(tmp_path / name, index=False)
        return read_table(tmp_path / name, Reading(target=target, **reading))

    return read


def by_segment(tree, table, frame, values, weights):
    segments = engine.score_table(tree, table).segment[frame.index]
    return ((values * weights).groupby(segments).sum() / weights.groupby(segments).sum()).to_dict()


def rates(segments, key):
    found = {
        record["segment"]: record[key]
        for record in segments_grid(segments, Medium.RECORDS).records()
    }
    return pytest.approx({number: rate for number, rate in found.items() if rate is not None})


def later(study, table, spec=None):
    found, lineup = segments_of(study.tree, None, Progress()), line_up(study.tree, table.path)
    return with_later(found, lineup, spec or study.spec, None if spec else study, Progress())


@pytest.mark.parametrize("method", ["chaid", "auto"])
def test_weights_and_counts_with_payoffs(read, method):
    frame, payoffs = loans(0), ["bad:bad=9", "good:bad=-2"]
    table = read(frame, ignore=["days"])
    options = Options(method=method, count="n", weight="w", payoff=payoffs, focus="bad")
    study, weights = study_of(table, options), frame.n * frame.w
    segments, tree = segments_of(study.tree, study, Progress()), study.tree
    assert tree.leaf_count > 1 and segments.training.rows.sum() == frame.n.sum()
    assert by_segment(tree, table, frame, frame.y == "bad", weights) == rates(segments, "rate")
    called = engine.score_table(tree, table).prediction == "bad"
    earned = called * frame.y.map({"bad": 9, "good": -2, "fraud": 0})
    worth = np.average(earned, weights=weights) * frame.n.sum()
    assert segments.training.payoff.sum() == pytest.approx(worth)


def test_a_table_of_counts_is_held_out_and_tested_by_its_cases(read):
    frame = loans(0).assign(low=lambda f: np.where(f.debt < 25, "low", "high"))
    counts = frame.groupby(["low", "town", "y"]).size().rename("n").reset_index()
    study = study_of(read(counts), Options(count="n", holdout=0.3))
    segments = segments_of(study.tree, study, Progress())
    held = segments.holdout.rows.sum()
    assert 80 <= held <= 100 and segments.training.rows.sum() == 300 - held
    assert evaluate_study(study, Progress()).scores.tested.cases.sum() == held


def test_a_later_file_is_filtered_and_weighed_by_the_first_ones_formulas(read):
    table = read(
        loans(0), derive=[BURDEN, LATE, "both=[n]*[w]"], target="late", blank=["income=40"]
    )
    options = Options(method="cart", max_leaves=4, where="[burden]<0.9", weight="both")
    study, new = study_of(table, options), loans(1)
    second, inside = read(new, "later.csv"), new[(new.debt / new.income < 0.9) & (new.income != 40)]
    segments = later(study, second)
    is_focus = (inside.days > 30) == (
        study.tree.classes[study.tree.target.class_of_interest] == "late"
    )
    assert segments.later.rows.sum() == len(inside)
    expected = by_segment(study.tree, second, inside, is_focus, inside.n * inside.w)
    assert expected == rates(segments, "new_rate")


def test_a_copy_without_rows_still_counts_a_later_files_cases(read):
    study = study_of(read(loans(0)), Options(method="cart", count="n"))
    copy = without_rows(project_of(study))
    segments = later(study, read(loans(1), "later.csv"), copy.work.spec)
    assert segments.later.rows.sum() == loans(1).n.sum()


def test_only_the_rows_of_the_filter_are_saved_with_segments(read):
    frame = loans(0)
    study = study_of(read(frame), Options(where='[town]<>"West"'))
    scored = score_own_rows(study.tree, study.table, None, Progress())
    assert scored.rows.tolist() == frame.index[frame.town != "West"].tolist()


@pytest.mark.parametrize("group", ["email", "who"])
def test_customers_stay_together_under_a_filter(read, group):
    frame, derive = loans(0), ["who=LEFT([email],8)"]
    options = Options(where='[town]<>"West"', group=group, holdout=0.3)
    fit = study_of(read(frame, derive=derive), options).fit
    grown, held = frame.iloc[fit.training_rows], frame.iloc[fit.holdout_rows]
    assert len(held) and not set(grown.email) & set(held.email)
    assert len(grown) + len(held) == sum(frame.town != "West")


def test_a_computed_date_can_be_the_time(read):
    frame = loans(0).assign(on=pd.date_range("2020-01-01", periods=300, freq="3D"))
    table = read(frame, derive=["due=[on]+[income]"])
    fit = study_of(table, Options(time="due", group="none", holdout=0.3)).fit
    due = frame.on + pd.to_timedelta(frame.income, "D")
    assert due[fit.training_rows].max() < due[fit.holdout_rows].min()


def test_what_names_a_class_waits_while_a_filter_leaves_it_out(read):
    payoffs = Payoff("fraud", "fraud", 50), Payoff("bad", "bad", 9)
    spec = TreeSpec(filter='[town]<>"West"', class_of_interest="fraud", payoffs=payoffs)
    spec, table = spec.with_options(class_weight=(("fraud", 5),)), read(loans(0))
    tree = study_table(Work(table).table_for(spec), spec).tree
    assert sorted(tree.classes) == ["bad", "good"] and np.sum(tree.policy.payoffs) == 9
    for typed in [{"focus": "frud"}, {"payoff": "bad:frud=1"}, {"class_weight": "frud=2"}]:
        with pytest.raises(UserError, match="no class “frud”"):
            study_of(table, Options(**typed))


def test_another_target_keeps_the_filter_and_drops_what_was_about_the_first(read):
    spec = TreeSpec(filter="[debt]>5", class_of_interest="bad", payoffs=(Payoff("bad", "bad", 9),))
    before = Work(read(loans(0)), (spec.with_options(class_weight=(("bad", 2),)),))
    for target in ("town", "days"):
        after = before.with_role([target], Role.TARGET).following(before, Progress()).spec
        assert after == TreeSpec(roles=after.roles, filter="[debt]>5")


TABLE_CHANGES = {
    "reload": lambda work: replace(work, table=reload(work.table)),
    "cell": lambda work: replace(work, table=work.table.with_cell(0, "days", "999")),
    "formula": lambda work: replace(work, table=work.table.with_formula("late", "[days]>9")),
    "removal": lambda work: without_column(work, "late"),
}


@pytest.mark.parametrize("change", TABLE_CHANGES.values(), ids=TABLE_CHANGES)
def test_a_kept_tree_of_a_computed_target_outlasts_changes_to_the_table(read, tmp_path, change):
    work = Work(read(loans(0), derive=[LATE])).with_role(["late"], Role.TARGET)
    kept = named(work.with_spec(replace(work.spec, locked=True)), 0, "Kept")
    study = study_table(kept.table_for(kept.spec), kept.spec)
    loans(1).to_csv(tmp_path / "loans.csv", index=False)
    with pytest.raises(UserError, match="locked"):
        protected(kept, change(kept))
    before = replace(kept, specs=(kept.spec, TreeSpec()), current=1)
    after = protected(before, change(before))
    assert after.specs[0] == kept.spec and after.table_for(kept.spec) is study.table
    save_project(Project(after, {0: study}), tmp_path / "p.dtree")
    assert np.array_equal(
        load_project(tmp_path / "p.dtree").studies[0].tree.totals, study.tree.totals
    )


@pytest.mark.parametrize(
    "formula",
    ["[email]", "LEFT([email],9)", 'IF([days]>68,[email],"none")', "LEFT([email],7)"],
)
def test_no_identifier_is_handed_on(read, tmp_path, formula):
    frame = loans(0).assign(y=lambda f: np.where(f.email.str[6] < "3", "good", "bad"))
    where = '[email]<>"person17@example.com"'
    options = Options(method="id3", prune="none", where=where, group="none")
    study = study_of(read(frame, derive={"made": formula}), options)
    is_used = "made" in [field.name for field in study.tree.features]
    assert is_used == (formula == "LEFT([email],7)")
    save_project(without_rows(project_of(study)), tmp_path / "copy.dtree")
    texts = [ZipFile(tmp_path / "copy.dtree").read("project.json")]
    for name in FORMATS:
        engine.export(study.tree, name, path := tmp_path / f"out{FORMATS[name].suffix}")
        content = path.read_bytes()
        parts = ZipFile(io.BytesIO(content)) if path.suffix in (".xlsx", ".pptx") else None
        texts += map(parts.read, parts.namelist()) if parts else [content]
    assert not any(b"person17" in text or b"@example" in text for text in texts)


def test_a_filter_is_quoted_without_the_identifiers_that_it_names(read):
    table = read(loans(0), derive=["who=LEFT([email],8)"])
    where = 'AND([town]="West", NOT([Email]="person1@example.com"), [who]<>"person17")'
    assert formula_for_readers(where, table) == 'AND([town]="West", NOT([Email]=…), [who]<>…)'


def test_a_report_quotes_no_identifier(read):
    table = read(loans(0), derive=['staff=SWITCH([email],"person17@example.com",1,0)'])
    study = study_of(table, Options(where='[email]<>"person18@example.com"', group="none"))
    handout = Handout(study.tree, study).tested(Progress())
    for text in (
        handout.heading,
        handout.data_sentence,
        handout.verdict_sentence,
        str(data_facts(handout)),
    ):
        assert "[email]" in text and "@" not in text


@pytest.mark.parametrize("hidden", ["North", "South", "West"])
def test_a_filtered_column_that_a_formula_reads_keeps_its_categories_apart(read, tmp_path, hidden):
    frame = loans(0)
    table = read(frame, derive=['far=IF([town]="East",0,[debt])'], ignore=["days", "debt", "n"])
    study = study_of(table, Options(method="id3", first_split="town", where=f'[town]<>"{hidden}"'))
    assert {"town", "far"} <= {study.tree.features[c].name for c in study.tree.tested_columns}
    shown = answers_for_rows(study, Progress())
    assert shown.is_wrong.mean() < 0.02  # ID3 learns its rows by heart
    types = {"town": "TEXT", "debt": "INTEGER", "income": "INTEGER", "w": "DOUBLE"}
    rows = frame[[*types]].to_numpy().tolist()
    for run in (by_python, by_sqlite):
        chances = [found[1] for found in run(study.tree, tmp_path, types, rows)]
        assert chances == pytest.approx(shown.confidence.tolist())


def test_chaid_cuts_a_computed_number_at_short_values(read):
    frame, table = loans(0), read(loans(0), derive=[BURDEN], ignore=["days"])
    root = study_of(table, Options(method="chaid")).tree.root
    breaks = root.split.breaks
    assert root.split.field.name == "burden" and all(cut == round(cut, 4) for cut in breaks)
    bands = np.searchsorted(breaks, frame.debt / frame.income)
    assert [child.rows for child in root.children] == np.bincount(bands).tolist()


def test_an_exposure_under_a_filter_with_a_measure(read):
    frame = loans(1, 1500)
    frame = frame.assign(y=np.random.default_rng(1).poisson(frame.debt / 30 * frame.w))
    table = read(frame[["debt", "income", "town", "w", "y"]])
    options = Options(exposure="w", where='[town]<>"West"', measure={"Pay": "AVERAGE([income])"})
    tree, inside = engine.grow(table, "y", options), frame[frame.town != "West"]
    found = engine.segment_table(tree).set_index("segment").sort_index()
    groups = inside.groupby(engine.score_table(tree, table).segment[inside.index])
    assert len(found) > 1 and found.rows.tolist() == groups.size().tolist()
    assert found.rate.tolist() == pytest.approx((groups.y.sum() / groups.w.sum()).tolist())
    assert [each["Pay"] for each in found.measures] == pytest.approx(groups.income.mean().tolist())


def test_a_treatment_with_weights_and_a_split_by_hand(read):
    frame, luck = loans(2, 3000)[["debt", "town", "w"]], np.random.default_rng(2)
    is_mailed = luck.random(len(frame)) < 0.5
    bought = luck.random(len(frame)) < 0.2 + 0.4 * is_mailed * (frame.debt > 30)
    frame = frame.assign(group=np.where(is_mailed, "mail", "none"), y=np.where(bought, "yes", "no"))
    study = study_of(read(frame), Options(treatment="group=mail", weight="w"))
    edit = Edit(address_of(study.tree.root), Change.SPLIT, "town")
    study = with_edit(study, edit, Progress())
    assert study.tree.root.split.field.name == "town"
    mailed, others = (
        by_segment(study.tree, study.table, frame[part], bought[part], frame.w[part])
        for part in (is_mailed, ~is_mailed)
    )
    effects = {segment: mailed[segment] - others[segment] for segment in mailed}
    assert effects == rates(segments_of(study.tree, study, Progress()), "rate")


def test_a_joined_table_is_refreshed_under_a_kept_tree(read, tmp_path):
    towns = pd.DataFrame({"town": ["North", "South", "West"], "coast": ["no", "no", "yes"]})
    towns.to_csv(tmp_path / "towns.csv", index=False)
    april, may = (loans(seed)[["debt", "income", "town", "y"]] for seed in (3, 4))
    table = engine.add_columns(read(april), tmp_path / "towns.csv", "town")
    work = named(Work(table), 0, "April")
    before = study_table(work.table_for(work.spec), work.spec).tree
    work = refreshed(work, read(may, "may.csv").path, Progress())
    save_project(Project(work), tmp_path / "both.dtree")
    work = load_project(tmp_path / "both.dtree").work
    for spec, frame in ((work.specs[0], april), (work.spec, may)):
        coast = work.table_for(spec).column("coast").written().to_pylist()
        assert coast == frame.merge(towns, how="left").coast.tolist()
    kept = study_table(work.table_for(work.specs[0]), work.specs[0]).tree
    assert np.array_equal(kept.totals, before.totals)
