"""A column that is written in percent is shown and typed in percent."""

import io
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Options, Reading, UserError, grow, read_table
from engine.cases.parsing import read_line
from engine.cases.vocabulary import Vocabulary
from engine.data.field import Field, Kind
from engine.data.summary import summarize
from engine.data.typing.values import parse_value
from engine.exports.formats import export
from engine.model.conditions import leaf_rules, rule_text
from engine.reading.reader import reload
from engine.scoring.scored_files import write_scored_csv
from engine.scoring.scored_rows import score_file


@pytest.fixture
def table(tmp_path):
    rows = [f"{n}%;{'Y' if n % 2 else 'N'};{'ab'[n > 12]}\n" for n in range(1, 21)]
    (tmp_path / "sales.csv").write_text("discount;member;class\n" + "".join(rows), "utf-8")
    return read_table(tmp_path / "sales.csv")


def tree_of(table):
    return grow(table, None, Options(method="cart", prune="none"))


def test_rules_are_in_percent_and_code_takes_fractions(table, tmp_path):
    tree = tree_of(table)
    rules = [rule_text(rule) for _, rule in leaf_rules(tree)]
    assert rules == ["discount is up to 12.5%", "discount is over 12.5%"]
    assert summarize(table.column("discount")).text.startswith("1% to 20%, median 10.5%;")
    export(tree, "python", tmp_path / "model.py")
    predict = runpy.run_path(str(tmp_path / "model.py"))["predict"]
    assert [predict({"discount": share}) for share in (0.125, 0.126)] == ["a", "b"]


@pytest.mark.parametrize(
    ("typed", "value"), [("2", 0.02), ("25", 0.25), ("0.125", 0.125), ("0", 0), ("200%", 2)]
)
@pytest.mark.parametrize("form", ["discount={}", "{}; Y"])
def test_a_typed_number_goes_by_its_size(table, form, typed, value):
    assert read_line(Vocabulary(tree_of(table)), form.format(typed)).case[0] == value


@pytest.mark.parametrize("text", ["discount=0.5", "0.5, Y", "0.5"])
def test_a_typed_number_that_fits_neither_way_is_asked_about(table, text):
    (part,) = read_line(Vocabulary(tree_of(table)), text).problems
    assert part.choices == ("discount=0.5%", "discount=50%")


def column_of(folder, cells, **reading):
    rows = "".join(f"{cell};{'ab'[n % 2]}\n" for n, cell in enumerate(cells))
    (folder / "mixed.csv").write_text("rate;class\n" + rows, "utf-8")
    return read_table(folder / "mixed.csv", Reading(**reading))


@pytest.mark.parametrize(
    "cells",
    [("5%", "12", "20%", "7%"), ("5%", "0.12", "20%", "0.07")],
)
def test_a_forgotten_sign_goes_by_the_other_cells(tmp_path, cells):
    table = column_of(tmp_path, cells)
    assert table.column("rate").values.tolist() == [0.05, 0.12, 0.2, 0.07]
    edited = table.with_cell(3, "rate", "150%")
    for column in (edited.column("rate"), reload(edited).column("rate")):
        assert column.values.tolist() == [0.05, 0.12, 0.2, 1.5]


@pytest.mark.parametrize(
    ("cells", "unconverted"),
    [
        (("€5", "$7", "£3", "€5"), [5, 7, 3, 5]),
        (("10%", "$5", "20%", "$7"), [0.1, 5, 0.2, 7]),
        (("5%", "0.12", "12", "20%"), [0.05, 0.12, 12, 0.2]),
        (("52000", "12%", "48000", "61000"), [52000, 0.12, 48000, 61000]),
    ],
)
def test_numbers_that_cannot_be_compared_wait_for_the_user(tmp_path, cells, unconverted):
    column = column_of(tmp_path, cells).column("rate")
    assert column.is_question and not column.used
    (remedy,) = column.notices[0].remedies
    assert (
        column_of(tmp_path, cells, **remedy.reading).column("rate").values.tolist() == unconverted
    )


def test_a_stray_sign_goes_by_the_other_cells(tmp_path):
    table = column_of(tmp_path, ("5", "12%", "20", "7"))
    assert table.column("rate").values.tolist() == [5, 12, 20, 7]
    assert table.with_cell(0, "rate", "6").column("rate").values.tolist() == [6, 12, 20, 7]


def test_one_currency_may_be_written_in_two_ways(tmp_path):
    column = column_of(tmp_path, ("€5", "7 EUR", "3", "9 €")).column("rate")
    assert (column.values.tolist(), column.notices) == ([5, 7, 3, 9], ())


def test_a_second_file_with_some_signs_goes_by_a_first_without(tmp_path):
    tree = tree_of(column_of(tmp_path, ("5", "32", "7", "25", "6", "28")))
    table = column_of(tmp_path, ("6", "30%", "27", "5"))
    assert tree.predict(table).tolist() == ["a", "b", "b", "a"]
    write_scored_csv(score_file(tree, tmp_path / "mixed.csv"), text := io.StringIO())
    assert [line.split(",")[2] for line in text.getvalue().splitlines()[1:]] == [*"abba"]


def test_an_edited_cell_stays_a_percentage(table):
    edited = table.with_cell(0, "discount", "7").with_cell(1, "discount", "150%")
    for column in (edited.column("discount"), reload(edited).column("discount")):
        assert column.values[:3].tolist() == [0.07, 1.5, 0.03]
        assert ([column.text(row) for row in range(3)], column.notices) == (
            ["7%", "150%", "3%"],
            (),
        )
    with pytest.raises(UserError, match=r"0\.5% or 50%"):
        table.with_cell(0, "discount", "0.5")


@given(
    st.floats(-1e30, 1e30) | st.integers(0, 10**6).map(lambda n: n / 100_000),
    st.sampled_from([None, ".", ","]),
)
def test_a_shown_percentage_is_the_very_value(value, decimal):
    field = Field("x", Kind.NUMBER, decimal=decimal, percent_range=(0.01, 0.2))
    assert parse_value(field, field.format(value)) == value
    assert parse_value(field, field.format_for_input(value)) == value


def test_exported_code_knows_yes_and_no_as_a_second_file_does(table, tmp_path):
    export(
        tree_of(table.with_target("discount").with_use(["class"], False)), "python", tmp_path / "m"
    )
    predict = runpy.run_path(str(tmp_path / "m"))["predict"]
    answers = [predict({"member": word}) for word in ("True", "yes", 1, "No", "0")]
    assert answers == pytest.approx([0.1, 0.1, 0.1, 0.11, 0.11])
