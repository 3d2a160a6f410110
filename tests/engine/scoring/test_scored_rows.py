"""Scoring a second file, and writing the result."""

import csv
import io
import runpy
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from python_calamine import load_workbook

from engine import Options, Reading, UserError, grow, read_table
from engine.api.trees import study_of
from engine.cases.answer import classify_text
from engine.exports.formats import export
from engine.scoring.scored_files import write_scored, write_scored_csv
from engine.scoring.scored_rows import score_file
from engine.scoring.sheet_writer import write_sheet
from tests.engine.exports.random_trees import write_csv

WEATHER = Path(__file__).parents[3] / "resources" / "samples" / "weather.csv"
HEADER = ["outlook", "humidity", "wind"]


@pytest.fixture(scope="module")
def weather():
    return grow(read_table(WEATHER))


@pytest.fixture
def score(weather, tmp_path):
    def score(rows, tree=weather, **choices):
        return score_file(tree, write_csv(tmp_path / "new.csv", rows), **choices)

    return score


def as_rows(scored):
    write_scored_csv(scored, text := io.StringIO(newline=""))
    return list(csv.DictReader(io.StringIO(text.getvalue(), newline="")))


def as_cells(scored, folder):
    write_scored(scored, folder / "scored.xlsx")
    return list(openpyxl.load_workbook(folder / "scored.xlsx").active.iter_rows(min_row=2))


def tree_of(folder, rows, method="cart"):
    return grow(read_table(write_csv(folder / "old.csv", rows)), None, Options(method=method))


def test_a_file_in_another_shape(score):
    rows = [["007", "wind", "Rainy", "high"], ["008", "wind", "overcast", ""]]
    assert as_rows(score([["Ref", "WIND", "Outlook ", "humidity"], *rows])) == [
        {"Ref": "007", "WIND": "wind", "Outlook": "Rainy", "humidity": "high", "prediction": "N"}
        | {
            "probability": "1",
            "rule": "outlook is rainy and wind is wind",
            "note": "",
            "segment": "5",
        },
        {"Ref": "008", "WIND": "wind", "Outlook": "overcast", "humidity": "", "prediction": "P"}
        | {"probability": "1", "rule": "outlook is overcast", "note": "", "segment": "3"},
    ]


def test_only_values_that_mattered_get_a_note(score):
    scored = score([HEADER, ["foggy", "high", ""], ["overcast", "damp", "?"]])
    blended, plain = as_rows(scored)
    assert blended["note"] == (
        "“foggy” in outlook was not in the training table, so it counts as blank; wind is blank"
    )
    assert (
        blended["rule"] == "blend of several rules, mainly: outlook is sunny and humidity is high"
    )
    assert (blended["prediction"], blended["probability"], plain["note"]) == ("N", "0.5", "")
    assert "1 row has a note" in scored.summary
    assert "Most values in “humidity”" not in str(scored.notices)


def test_a_column_of_misfits_is_pointed_out(score):
    scored = score([HEADER, ["sunny", "85", "wind"], ["sunny", "70", "wind"]])
    assert scored.notices[0].text.startswith("Most values in “humidity” are unlike")


def test_numbers_in_another_spelling(score, tmp_path):
    tree = tree_of(tmp_path, [["x", "y"], *[[1.25, 10.5], [2000.5, 20.5]] * 10])
    rows = as_rows(score([["x", "y"], ["1,5", "11,5"], ["2.500,75", "19,5"], ["lots", ""]], tree))
    assert [(row["prediction"], row["probability"]) for row in rows[:2]] == [
        ("10.5", ""),
        ("20.5", ""),
    ]
    assert rows[2]["note"] == "“lots” in x can't be read, so it counts as blank"
    assert score([["x", "y"], [1, 11.5], [3000, 19.5]], tree).scores.rmse == 1


def test_dates_that_could_be_either_way_are_refused(score, tmp_path):
    tree = tree_of(tmp_path, [["day", "class"], *[["2024-01-20", "a"], ["2024-05-20", "b"]] * 3])
    rows = [["day", "n"], ["01/06/2024", 1], ["02/06/2024", 2]]
    with pytest.raises(UserError, match="day first") as refusal:
        score(rows, tree)
    assert refusal.value.flag == "--date-order dmy or mdy"
    for order, expected in {"dmy": "b", "mdy": "a"}.items():
        scored = score(rows, tree, reading=Reading(date_order=order))
        assert scored.predictions.labels.tolist() == [expected] * 2


def test_a_missing_column_is_named_and_can_be_matched(score):
    rows = [["outlook", "moisture", "wind"], ["sunny", "normal", "wind"]]
    with pytest.raises(UserError, match=r"new\.csv has no column “humidity”.*“moisture”"):
        score(rows)
    assert as_rows(score(rows, matching={"humidity": "moisture"}))[0]["prediction"] == "P"


def test_swapped_columns_can_be_put_right(score):
    matching = {"outlook": "wind", "wind": "outlook"}
    assert as_rows(score([HEADER, ["wind", "high", "rainy"]], matching=matching))[0]["note"] == ""


def test_the_truth_is_compared(score):
    truths = ["P", "n", "", "maybe"]
    scored = score([[*HEADER, "Play"], *(["overcast", "high", "wind", t] for t in truths)])
    assert scored.scores.confusion.tolist() == [[0, 1], [0, 1]]
    assert "50.0% right on the 2 rows with a known “play”" in scored.summary
    assert "leaves out 1 row" in scored.notices[-1].text


def test_the_files_own_columns_keep_their_names(score):
    (row,) = as_rows(score([[*HEADER, "note", "prediction"], ["sunny", "high", "wind", "x", "y"]]))
    assert (row["note"], row["prediction"], row["prediction (2)"]) == ("x", "y", "N")


def test_formulas_stay_text(score, tmp_path):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "-A1"]
    safe = ["-5", "-1.5e-3", "-1.234,5", "-12%", "a;=b", 'two\nlines, "晴"', "<r>a&b</r>", "{=A1}"]
    scored = score([[*HEADER, "=x"], *(["sunny", "high", "wind", t] for t in risky + safe)])
    assert [row["'=x"] for row in as_rows(scored)] == [f"'{text}" for text in risky] + safe
    cells = [(row[3].value, row[3].data_type) for row in as_cells(scored, tmp_path)]
    assert cells == [(text, "s") for text in risky + safe]


def test_csv_declares_its_encoding_to_excel(score, tmp_path):
    write_scored(score([[*HEADER, "名"], ["sunny", "high", "wind", "晴"]]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith("\ufeffoutlook,humidity,wind,名".encode())


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("x;who\n1,25;a|b\n2,5;c\n", "1,25;a|b;10,5;;x is up to 3.5"),
        ("x;who\n1;a,=b\n2;c\n", '1;"a,=b";10,5;;x is up to 3.5'),
        ("x;who\n1.25;a\n2.5;c\n", "1.25;a;10.5;;x is up to 3.5"),
        ('x,who\n"1,25",a\n"2,5",c\n', '"1,25",a,"10,5",,x is up to 3.5'),
        ('x|who\n1.25|"a|b"\n2.5|c\n', '1.25|"a|b"|10.5||x is up to 3.5'),
        ("x\twho\n1,25\ta\n2,5\tc\n", "1,25\ta\t10,5\t\tx is up to 3.5"),
    ],
)
def test_a_csv_keeps_the_marks_of_the_scored_file(tmp_path, given, written):
    tree = tree_of(tmp_path, [["x", "y"], *[[1.5, 10.5], [5.5, 20.5]] * 10])
    (tmp_path / "new.csv").write_text(given)
    write_scored(scored := score_file(tree, tmp_path / "new.csv"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[1].startswith(written)
    assert as_rows(scored)[0]["prediction"] == "10.5"


def test_a_long_sheet_reads_back_whole(score, tmp_path):
    texts = ["a\x01b", "_x0041_", " <&> ", "two\nlines", ""]
    rows = [["sunny", "high", "wind", n + 0.5, texts[n % 5]] for n in range(12_000)]
    write_scored(score([[*HEADER, "n", "t"], *rows]), tmp_path / "out.xlsx")
    read = load_workbook(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert [row[:5] for row in read.to_python()[1:]] == rows


def test_a_sheet_holds_numbers_and_dates_as_such(score, tmp_path):
    extra = ["007", "1.5", "2024-01-31", "12%", "12345678901234567"]
    scored = score([[*HEADER, *"abcde"], *[["sunny", "high", "wind", *extra]] * 2])
    values = [cell.value for cell in as_cells(scored, tmp_path)[0][3:10]]
    assert values == ["007", 1.5, datetime(2024, 1, 31), "12%", "12345678901234567", "N", 1]


def test_what_excel_cannot_hold_is_refused(score, tmp_path):
    scored = score([[*HEADER, "essay"], ["sunny", "high", "wind", "a" * 40_000]])
    with pytest.raises(UserError, match="“essay” has 40,000 in row 2"):
        write_scored(scored, tmp_path / "out.xlsx")
    with pytest.raises(UserError, match=r"\.xlsx or \.csv, not as out\.xls"):
        write_scored(scored, tmp_path / "out.xls")
    with pytest.raises(UserError, match="holds 1,048,576 rows"):
        write_sheet(io.BytesIO(), "Scored", [("a", 10, "")], [], 1_048_576)
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_row_with_too_many_cells_gets_no_answer(score, tmp_path):
    sound = ["overcast", "high", "wind", "P"]
    scored = score([[*HEADER, "play"], sound, ["sunny", "high", "high", "wind", "N"], sound])
    shifted = as_rows(scored)[1]
    assert (shifted["prediction"], shifted["probability"], shifted["rule"]) == ("", "", "")
    assert "too many cells" in shifted["note"] and scored.noted_rows.tolist() == [1]
    assert scored.summary.startswith("Scored 2 rows. Not scored: 1 row whose cells may have")
    assert [row[5].value for row in as_cells(scored, tmp_path)] == ["P", None, "P"]


def test_a_sheet_hands_back_the_other_columns_as_they_were_written(score, tmp_path):
    passing = {
        "sort code": ["20-04-55", "30-12-77"],
        "phone": ["+447700900123", "+14155550100"],
        "version": ["1.10", "1.1"],
        "room": ["4E2", "2E3"],
        "born": ["07/18/45", "02/14/70"],
        "year": ["2009-10", "2010-11"],
        "amount": ["1,250", "2,500"],
        "created": ["2024-03-01T00:30:00.250+02:00", "2024-03-02T23:30:00-05:00"],
    }
    rows = [list(row) for row in zip(*passing.values(), strict=True)]
    scored = score([[*HEADER, *passing], *(["sunny", "high", "wind", *row] for row in rows)])
    assert [[cell.value for cell in row[3:-5]] for row in as_cells(scored, tmp_path)] == rows


@pytest.mark.parametrize(
    ("trained", "alike", "far"),
    [
        (["15000", "95000"], ["20000", "99000"], ["15", "95"]),
        (["2020-01-20", "2022-05-20"], ["2019-01-20", "2030-01-20"], ["1950-01-20", "1952-05-20"]),
    ],
)
def test_values_on_another_scale_are_pointed_out(score, tmp_path, trained, alike, far):
    tree = tree_of(tmp_path, [["x", "class"], *[[trained[0], "a"], [trained[1], "b"]] * 6])
    said = [
        " ".join(n.text for n in score([["x", "n"], *([v, "k"] for v in values)], tree).notices)
        for values in (alike, far)
    ]
    assert "outside the range" not in said[0]
    assert f"“x”, such as {far[0]}, lie outside the range" in said[1]


def test_one_class_can_have_its_probability_in_every_row(score):
    rows = [HEADER, ["sunny", "high", "wind"], ["overcast", "high", "wind"]]
    scored = as_rows(score(rows, probability_of="p"))
    assert [(row["prediction"], row["probability of P"]) for row in scored] == [
        ("N", "0"),
        ("P", "1"),
    ]
    with pytest.raises(UserError, match=r"no class “maybe”.*“N” and “P”"):
        score(rows, probability_of="maybe")


def test_class_weights_choose_the_answer_but_leave_its_probability_real(score, tmp_path):
    rows = [*[["new", "stays"]] * 30, *[["new", "leaves"]] * 10, *[["old", "stays"]] * 60]
    table = read_table(write_csv(tmp_path / "old.csv", [["age", "class"], *rows]))
    tree = grow(table, None, Options("id3", class_weight="balanced"))
    (row,) = as_rows(score([["age", "n"], ["new", 1]], tree))
    assert (row["prediction"], row["probability"]) == ("leaves", "0.25")
    answer = classify_text(tree, "new")
    assert answer.headline == "class: leaves weighs most, though only 25% likely"
    assert answer.support == "In the table: 10 of 40 rows."
    export(tree, "python", tmp_path / "model.py")
    module = runpy.run_path(str(tmp_path / "model.py"))
    assert module["predict"]({"age": "new"}) == "leaves"
    for probabilities in (answer.probabilities, module["probabilities"]({"age": "new"})):
        assert probabilities == pytest.approx({"stays": 0.75, "leaves": 0.25})


@pytest.mark.parametrize(
    ("role", "tested"),
    [("count", "20 cases"), ("weight", "4 rows with a known “y”, weighted by “n”")],
)
def test_the_comparison_with_the_truth_takes_counts_and_weights(tmp_path, score, role, tested):
    rows = [["x", "n", "y"], ["u", 9, "a"], ["u", 1, "b"], ["v", 2, "a"], ["v", 8, "b"]]
    table = read_table(write_csv(tmp_path / "first.csv", rows))
    study = study_of(table, Options(method="id3", **{role: "n"}), target="y")
    scored = score(rows, study.tree, grown_by=(study.spec, study))
    assert f"85.0% right on the {tested}" in scored.summary
    scored = score([*rows, ["v", -1, "b"]], study.tree, grown_by=(study.spec, study))
    assert scored.summary == "Scored 5 rows." and "“-1”" in scored.notices[-1].text
