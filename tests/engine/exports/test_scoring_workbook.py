"""The workbook of formulas gives the tree's own answers, as LibreOffice calculates them."""

import re
from datetime import datetime, timedelta
from itertools import product
from random import Random
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.formula.translate import Translator

from engine import Options, UserError, grow, read_table
from engine.exports.formats import export
from engine.exports.scorers import scoring_workbook, workbook_notes
from engine.exports.scorers.scoring_model import ScoringModel
from engine.model.answer_policy import AnswerPolicy
from engine.scoring.scored_rows import score_file
from tests.engine.exports.random_trees import TYPES, tree_of, trial, write_csv
from tests.engine.exports.runners import by_workbooks, recalculated

ID = "ID (optional)"


def test_random_trees(tmp_path):
    cases = [trial(seed, tmp_path, for_sheet=True) for seed in range(6)]
    found = by_workbooks(tmp_path, [(c.tree, TYPES, c.rows, c.choices) for c in cases])
    assert found == [case.expected for case in cases]


def test_what_a_spreadsheet_would_misread(tmp_path):
    words = ["mW", "MW", "a*", "ab", "a?", "~", ">1", "=1+1", 'say "hi"', "é" * 300]
    checks = [  # the training rows, then values with their answers
        ([[word, f"={word}"] for word in words], [(word, f"={word}") for word in words]),
        ([["yes", "a"], ["no", "b"]], [(True, "a"), (False, "b"), (" YES ", "a")]),
        ([["01", "a"], ["02", "b"], ["03", "c"]], [(3, "c"), ("02", "b")]),
        (
            [[-1.5, "a"], [2.5, "b"], [3.5, "b"]],
            [
                (0, "a"),
                (None, "b"),
                ("#N/A", "b"),
                ("-7.5", "a"),
                ("1,2 kg", "“x” is not a number"),
            ],
        ),
        (
            [["2024-01-20", "a"], ["2024-01-21", "b"]],
            [
                (datetime(2024, 1, 20, 23), "a"),
                ("2024-01-21", "b"),
                ("1/2/24", "“x” is not a date"),
            ],
        ),
        ([["1:05:30", "a"], ["1:05:32", "b"]], [(timedelta(seconds=3931), "a"), ("1:06", "b")]),
        (
            [["2h 50m", "a"], ["2h 52m", "b"]],
            [("2h 51m", "a"), ("172 mins", "b"), ("1:00 PM", "b"), ("2h50", "“x” is not a number")],
        ),
        ([["u", "a"], ["v", "a"], ["u", "b"], ["v", "b"]], [("u", "a")]),
    ]
    jobs = [
        (tree_of(tmp_path, [["x", "class"], *rows * 3]), ["x"], [[v] for v, _ in probes], {})
        for rows, probes in checks
    ]
    for found, (_, probes) in zip(by_workbooks(tmp_path, jobs), checks, strict=True):
        assert [row[0] for row in found] == [answer for _, answer in probes]


def test_the_sheets_describe_the_tree_in_plain_text(tmp_path):
    tree = tree_of(tmp_path, [["=x", "class"], *[["u", "=a"], ["v", "b"]] * 2, ["v", "b"]])
    tree = tree.with_policy(AnswerPolicy(names={int(tree.segment_ids[0]): "<r>first</r>"}))
    export(tree, "formulas", tmp_path / "model.xlsx")
    book = openpyxl.load_workbook(tmp_path / "model.xlsx", read_only=True)
    headings, *cases = book.worksheets[0].values
    assert headings[:-1] == (ID, "=x", "prediction", "probability", "segment", "segment name")
    assert len(cases) > 1_000 and cases[-2][2].startswith("=IF(")
    assert list(book["Segments"].values)[1][:5] == (1, "<r>first</r>", "=x is u", "=a", 2)
    assert list(book["Tree"].values)[3] == ("=x is v", 3, 2, "b", 1)
    for name in ("Segments", "Tree", "About"):
        assert "f" not in {cell.data_type for row in book[name].rows for cell in row}
    book.close()


def test_a_deep_tree_keeps_within_excels_limits_and_a_large_one_is_refused(tmp_path):
    def chain(count):
        rows = [[x / 2, "ab"[x % 2]] for x in range(count)]
        return tree_of(tmp_path, [["x", "class"], *rows], number=("x",))

    export(chain(100), "formulas", tmp_path / "deep.xlsx")
    with ZipFile(tmp_path / "deep.xlsx") as book:
        formulas = re.findall("<f>(.*?)</f>", book.read("xl/worksheets/sheet5.xml").decode())
    assert max(map(len, formulas)) < 1_000
    with pytest.raises(UserError, match="too large for a workbook: it needs more than 1,000"):
        export(chain(600), "formulas", tmp_path / "large.xlsx")
    assert not (tmp_path / "large.xlsx").exists()


@pytest.fixture
def filled(tmp_path, monkeypatch):
    """Makes a workbook with formulas for five cases, and types these rows into it."""
    monkeypatch.setattr(scoring_workbook, "MOST_ROWS", 5)
    rows = [["u", 1.5, "a"], ["u", 8.5, "b"], ["v", 1.5, "c"], ["v", 8.5, "c"]] * 3
    tree = tree_of(tmp_path, [["x", "n", "class"], *rows], "cart")

    def fill(name, cases, fill_down=()):
        export(tree, "formulas", path := tmp_path / f"{name}.xlsx")
        book = openpyxl.load_workbook(path)
        for line, case in cases.items():
            for place, value in enumerate(case, 1):
                book.active.cell(line, place).value = value
        for sheet in (book[title] for title in fill_down):
            for cell in (cell for cell in sheet[6] if cell.data_type == "f"):
                below = cell.offset(row=1)
                below.value = Translator(cell.value, cell.coordinate).translate_formula(
                    below.coordinate
                )
        book.save(path)
        return path

    return fill


def test_an_empty_row_gets_no_answer_and_a_doubtful_one_a_note(tmp_path, filled):
    cases = [[None] * 3, [None, " ", None], ["007", "w", 1], [None, "u", None], [None, "v", None]]
    [(headings, *rows, _)] = recalculated(tmp_path, [filled("gaps", dict(enumerate(cases, 2)))])
    assert headings == (ID, "x", "n", "prediction", "probability", "segment", "note")
    assert not any(rows[0][3:] + rows[1][3:])
    assert rows[2][0] == "007" and all(row[3] for row in rows[2:])
    assert [row[-1] for row in rows[2:]] == [
        "“w” in x is unknown to the tree, so it counts as blank",
        "n is blank",
        None,  # the tree didn't ask for n
    ]


def test_cases_past_the_formulas_are_announced_until_those_are_filled_down(tmp_path, filled):
    case = [None, "v", 1]
    paths = [
        filled("within", {6: case}),
        filled("past", {7: case}),
        filled("far", {900: case}),
        filled("half", {7: case}, fill_down=["Score"]),
        filled("mended", {7: case}, fill_down=["Score", "Workings"]),
    ]
    within, past, far, half, mended = recalculated(tmp_path, paths)
    assert within[0][-1] == mended[0][-1] == "note"
    for sheet in (past, far, half):
        assert sheet[0][-1].startswith("Warning: the cases below row 6 have no answer.")
    assert within[6][3].startswith("The formulas end above this row.")
    assert (half[6][3], mended[6][3]) == ("Fill Workings down too", "c")


@pytest.mark.parametrize("method", ["cart", "c45"])
def test_the_rows_with_a_note_are_those_of_a_scored_file(tmp_path, monkeypatch, method):
    monkeypatch.setattr(workbook_notes, "LONGEST_PART", 30)
    pick, names = Random(1).choice, ["plan", "town", "size"]
    values = [[*"abcd"], [*"efghij"], [1.5, 2.5, 3.5]]
    rows = [[*map(pick, values), pick("pq")] for _ in range(40)]
    tree = tree_of(tmp_path, [[*names, "class"], *rows], method)
    probes = list(product([*"abcd", "new"], [*"efghij", None], [1.5, 3.5, None]))
    scored = score_file(tree, write_csv(tmp_path / "probes.csv", [names, *probes]))
    [found] = by_workbooks(tmp_path, [(tree, names, probes, {})], with_notes=True)
    named = [[name in (row[-1] or "") for name in names] for row in found]
    asked = [tree.features[column].name for column in tree.tested_columns]
    assert named == scored.predictions.met_blank[:, list(map(asked.index, names))].tolist()


def test_the_example_is_made_up_and_reaches_the_largest_segment(tmp_path, monkeypatch):
    monkeypatch.setattr(scoring_workbook, "MOST_ROWS", 2)
    tables = {
        "number": ["1.37", "8.91"],
        "date": ["2024-01-20", "2024-03-21"],
        "time": ["1:05:37", "3:25:11"],
        "percent": ["12.5%", "81.5%"],
    }
    for name, (low, high) in tables.items():
        rows = [[low, "a"], [low.replace("1", "2", 1), "a"], *[[high, "b"]] * 3] * 3
        tree = tree_of(tmp_path, [["x", "class"], *rows], "cart")
        export(tree, "formulas", tmp_path / f"{name}.xlsx")
    penguins = grow(read_table("resources/samples/penguins.csv"), "species", Options(method="cart"))
    export(penguins, "formulas", tmp_path / "penguins.xlsx")
    paths = [tmp_path / f"{name}.xlsx" for name in (*tables, "penguins")]
    *examples, penguin = (sheet[1] for sheet in recalculated(tmp_path, paths))
    assert {(row[0], row[2], row[-1]) for row in examples} == {("Example", "b", None)}
    assert examples[0][1] not in (1.37, 2.37, 8.91)
    assert None not in penguin[:-1]
    assert penguin[-2] == max(ScoringModel(penguins).leaves, key=lambda leaf: leaf.rows).segment


def test_a_column_that_only_a_formula_reads_takes_any_text_and_offers_none(tmp_path):
    rows = [["anna", "a"], ["arne", "a"], ["bert", "b"], ["bodo", "b"]] * 3
    choices = {"derive": ["initial=LEFT([who],1)"], "ignore": ["who"]}
    tree = tree_of(tmp_path, [["who", "class"], *rows], "cart", **choices)
    export(tree, "formulas", tmp_path / "model.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "model.xlsx").active
    assert (sheet["B1"].value, sheet["B2"].value) == ("who", None)
    assert sheet.column_dimensions["B"].number_format == "@"
    assert not sheet.data_validations.dataValidation
