"""Columns under the user's own names, and long headings made short."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine import Options, Table, UserError
from engine.cases.answer import classify_text
from engine.data.titles import titles_of
from engine.data.words import fold
from engine.project.project_file import project_of, save_project, without_rows

STEM = "Thinking about your last stay, how far do you agree with the following? - "


@pytest.mark.parametrize(
    "titles",
    [
        {f"{STEM}The room was clean": "The room was clean", f"{STEM}It was quiet": "It was quiet"},
        {f"Please rate each part of your stay with us [{x}]": x for x in ("Bed", "Food")},
        {
            "How satisfied were you with the cleanliness of the rooms that you saw": (
                "…cleanliness of the rooms that you saw"
            ),
            "How satisfied were you with the speed of checking in at the front desk": (
                "…speed of checking in at the front desk"
            ),
        },
        {
            "All things considered, would you recommend our hotel to a colleague?": (
                "Would you recommend our hotel to a colleague?"
            ),
            "What was the purpose of your stay? (please select one answer only)": (
                "What was the purpose of your stay?"
            ),
        },
    ],
)
def test_a_long_heading_keeps_what_is_its_own(titles):
    assert titles_of(("age", *titles), ()) == titles


def test_a_heading_of_ordinary_length_keeps_its_unit():
    assert titles_of(("Gross yearly income of the household (USD)",), ()) == {}


PIECES = ["how good was the ", "room ", "breakfast ", " - ", "? ", ", ", "(a b c d)", "x" * 30]
HEADINGS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(HEADINGS, max_size=6, unique_by=fold))
def test_no_title_is_empty_or_stands_for_two_columns(names):
    titles = titles_of(tuple(names), ())
    assert all(title.strip() for title in titles.values())
    for name, title in titles.items():
        others = [each for each in names if each != name]
        assert fold(title) not in map(fold, [*others, *(titles.get(each, each) for each in others)])


@pytest.fixture
def table():
    frame = pd.DataFrame({"q1": ["a", "b"] * 30, "secret": range(60), "q9": ["yes", "no"] * 30})
    return Table.from_frame(frame)


def test_a_new_name_is_shown_while_files_and_code_go_by_the_old_one(table, tmp_path):
    tree = engine.grow(table, "q9", Options(rename=["q1=Plan", "q9=Stays"]))
    assert engine.score_table(tree, table).rule[0] == "Plan is a"
    assert engine.summarize(tree)["headline"].startswith("Stays is ")
    for case in ("Plan=a", "q1=a", "plan a"):
        assert classify_text(tree, case).reason == "Because Plan is a."
    engine.export(tree, "sql", tmp_path / "t.sql")
    assert (
        '"q1"' in (tmp_path / "t.sql").read_text()
        and '"Plan"' not in (tmp_path / "t.sql").read_text()
    )


def test_a_copy_without_rows_keeps_only_the_names_that_it_shows(table, tmp_path):
    tree = engine.grow(table, "q9", Options(rename={"q1": "Plan", "secret": "Salary"}))
    save_project(copy := without_rows(project_of(tree.study)), tmp_path / "t.dtree")
    assert engine.segment_table(engine.load_tree(tmp_path / "t.dtree")).rule[0] == "Plan is a"
    assert "Salary" not in json.dumps(copy.work.spec.renames)


@pytest.mark.parametrize(
    ("rename", "problem"),
    [
        ("q1=Secret", "called “Secret” already"),
        ("q1", "OLD=NEW"),
        ("q1=", "OLD=NEW"),
        ("zz=x", "zz"),
    ],
)
def test_a_rename_that_would_confuse_is_refused(table, rename, problem):
    with pytest.raises(UserError, match=problem):
        engine.grow(table, "q9", Options(rename=[rename]))
