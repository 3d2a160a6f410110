"""Rows and columns from further files, and next month's file."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Reading, Table, UserError, add_columns, add_rows, export, grow, read_table
from engine.cli import main
from engine.data.set_aside import Aside
from engine.progress import Progress
from engine.project.kept_trees import named
from engine.project.project_file import Project, load_project, save_project
from engine.project.refreshing import refreshed
from engine.project.work import Work
from engine.reading.reader import reload, reread


@pytest.fixture
def file(tmp_path):
    def write(name, *lines):
        (path := tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


def column_file(file, name, cells):
    return file(name, "x\ty", *(f"{cell}\t{'ab'[n % 2]}" for n, cell in enumerate(cells)))


def shown(table, name="x"):
    column = table.column(name)
    return ["" if np.isnan(value) else column.field.format(value) for value in column.values]


def warnings(table):
    return " ".join(notice.text for notice in table.notices if notice.urgent)


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        (["1.234", "2.000,5"], ["1.234", "7.5"], [1234, 2000.5, 1.234, 7.5]),
        (["1.234", "7.5"], ["1.234", "2.000,5"], [1.234, 7.5, 1234, 2000.5]),
        (["5%", "12.5%"], ["7,5%", "1%"], [0.05, 0.125, 0.075, 0.01]),
        (["$5.50", "$7"], ["$1,200.25", "n/a"], [5.5, 7, 1200.25, np.nan]),
        (["1", "0"], ["no", "yes"], [1, 0, 0, 1]),
        (["", ""], ["1,5", "2,25"], [np.nan, np.nan, 1.5, 2.25]),
    ],
)
def test_each_files_numbers_keep_their_meaning(file, first, second, values):
    table = read_table(column_file(file, "a.txt", first))
    table = add_rows(table, column_file(file, "b.txt", second))
    for each in (table, reload(table)):
        np.testing.assert_allclose(each.column("x").values, values)


def test_each_files_dates_keep_their_meaning(file):
    table = read_table(column_file(file, "a.txt", ["13/01/2024", "01/02/2024"]))
    table = add_rows(table, column_file(file, "b.txt", ["01/02/2024", "02/13/2024"]))
    assert shown(table) == ["2024-01-13", "2024-02-01", "2024-01-02", "2024-02-13"]


@pytest.mark.parametrize(
    ("first", "second"), [("${}", "€{}"), ("{} kg", "{} lb"), ("{}", "about {} or so")]
)
def test_another_currency_or_unit_is_never_mixed_in(file, first, second):
    table = read_table(column_file(file, "a.txt", map(first.format, range(5, 35))))
    with pytest.raises(UserError, match="“x”"):
        add_rows(table, column_file(file, "b.txt", map(second.format, range(11, 41))))


def test_a_percent_sign_in_one_file_only_is_named(file):
    table = read_table(column_file(file, "a.txt", [f"{n}%" for n in range(5, 35)]))
    table = add_rows(table, column_file(file, "b.txt", range(11, 41)))
    assert "“11” is taken as 11%" in warnings(table) and table.column("x").values[-1] == 0.4


def test_differences_are_named_and_the_file_is_set_aside(file):
    table = read_table(file("a.csv", "x,k,z,y", "1,p,5,a", "2,q,6,b"))
    table = add_rows(table, file("b.csv", "Y,X,K,w", "a,high,7,1", "b,4,8,2"))
    assert all(word in warnings(table) for word in ("no “z”", "has “w”", "high", "“k” has quite"))
    assert shown(table, "w") == ["", "", "1", "2"] and table.target == "y"
    assert shown(table, "From file") == ["a.csv", "a.csv", "b.csv", "b.csv"]
    assert table.column("From file").set_aside is Aside.FILE
    with pytest.raises(UserError, match="already"):
        add_rows(table, table.source.additions[0].path)
    with pytest.raises(UserError, match="lacks most"):
        add_rows(table, file("c.csv", "x,other", "1,2", "3,4"))


def test_edits_exclusions_and_formulas_outlive_more_rows_and_a_reload(file):
    table = read_table(column_file(file, "a.txt", [1, 2, 3])).with_formula("twice", "2*[x]")
    table = table.with_cell(0, "x", "9").with_included([1], False)
    table = add_rows(table, column_file(file, "b.txt", [4, 5])).with_cell(4, "x", "7")
    for each in (table, reload(table), reread(table, replace(table.reading, decimal="."))):
        assert each.column("twice").values.tolist() == [18, 4, 6, 8, 14]
        assert each.included.tolist() == [True, False, True, True, True]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 9), min_size=2, max_size=20), st.sets(st.integers(0, 9)), st.data())
def test_a_join_is_a_lookup(tmp_path_factory, keys, offered, data):
    offered = data.draw(st.permutations([*offered, keys[0], keys[0]]))
    path = tmp_path_factory.mktemp("join") / "b.csv"
    pd.DataFrame({"id": offered, "v": [10.5 * key for key in offered]}).to_csv(path, index=False)
    table = add_columns(Table.from_frame(pd.DataFrame({"k": keys})), path, "k=id")
    expected = [10.5 * key if key in offered else np.nan for key in keys]
    np.testing.assert_array_equal(table.column("v").values, expected)


def test_keys_match_across_case_padding_and_zeros_but_exact_ones_first(file):
    table = read_table(file("a.csv", "k,v", "007,1", " ab ,2", "Cd,3", "CD,4", ",5", "zz,6"))
    table = add_columns(table, file("b.csv", "K,v", "7,p", "AB,q", "CD,r", "Cd,s", ",t"), "k")
    assert shown(table, "v (2)") == ["p", "q", "s", "r", "", ""]
    assert "2 rows were matched although" in warnings(table) and "2 rows have no" in warnings(table)
    with pytest.raises(UserError, match="“AB” more than once"):
        add_columns(table, file("c.csv", "k,w", "Ab,1", "AB,2"), "k")


def test_long_keys_that_differ_in_their_last_digit_stay_apart(file):
    keys = [f"9007199254740993{n}" for n in range(3)]
    table = read_table(file("a.csv", "k,y", *(f"{key},a" for key in keys)))
    table = add_columns(table, file("b.csv", "k,v", f"{keys[2]},p", f"{keys[0]},q"), "k")
    assert shown(table, "v") == ["q", "", "p"]


def test_a_project_keeps_its_files_and_finds_them_after_a_move(file, tmp_path):
    (old := tmp_path / "old" / "data").mkdir(parents=True)
    table = read_table(file("old/data/a.csv", "k,x", "p,1", "q,2"))
    table = add_rows(table, file("old/data/b.csv", "k,x", "r,3", "p,4"))
    table = add_columns(table, lookup := file("old/c.csv", "k,y", "p,a", "q,b", "r,b"), "k")
    save_project(project := Project(Work(table)), old.parent / "p.dtree")
    with pytest.raises(UserError):
        save_project(project, lookup)
    shutil.move(old.parent, tmp_path / "new")
    file("new/c.csv", "k,y", "p,b", "q,a", "r,b")
    table = load_project(tmp_path / "new" / "p.dtree").work.table
    assert shown(table, "y") == ["a", "b", "b", "a"]
    assert shown(reload(table), "y") == ["b", "a", "b", "b"]
    assert table.column("From file").set_aside is Aside.FILE


def test_a_new_file_leaves_a_locked_tree_alone_and_needs_only_the_columns_in_use(file):
    table = read_table(file("a.csv", "x,z,y", "1,5,a", "2,6,b"), Reading(ignore=("z",)))
    work = named(Work(table), 0, "April")
    work = work.with_spec(replace(work.spec, locked=True))
    after = refreshed(work, file("b.txt", "Y;X", "a;1,5", "b;3", "b;4"), Progress())
    assert after.specs[0] == work.spec and after.source_of(work.spec) is work.table
    assert not after.spec.locked and after.table_for(after.spec).names == ["y", "x"]
    assert after.table.column("x").values.tolist() == [1.5, 3, 4] and after.table.target == "y"
    with pytest.raises(UserError, match="no column “x”"):
        refreshed(work, file("c.csv", "z,y", "1,a", "2,b"), Progress())


def test_a_new_file_says_which_added_rows_stay(file):
    table = add_rows(read_table(file("a.csv", "x,y", "1,a", "2,b")), file("b.csv", "x,y", "3,a"))
    after = refreshed(Work(table), file("c.csv", "x,y", "4,a", "5,b"), Progress()).table
    assert shown(after) == ["4", "5", "3"] and "b.csv are still added" in warnings(after)


def test_a_report_names_every_file_that_it_rests_on(file, tmp_path):
    table = add_rows(read_table(file("a.csv", "x,y", "1,a", "2,b")), file("b.csv", "x,y", "3,a"))
    export(grow(table), "report", tmp_path / "r.html")
    assert "3 training rows of a.csv and b.csv" in (tmp_path / "r.html").read_text("utf-8")


def test_codes_that_lost_their_leading_zeros_join_their_like(file):
    table = read_table(column_file(file, "a.txt", ["007", "012"] * 3))
    table = add_rows(table, column_file(file, "b.txt", ["7", "12"]))
    assert shown(table) == ["007", "012"] * 4


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, values in sheets.items():
            frame = pd.DataFrame({"x": values, "y": ["a", "b"] * (len(values) // 2)})
            frame.to_excel(book, sheet_name=name, index=False)
    return path


def test_an_added_workbook_keeps_the_sheet_that_was_guessed(file, tmp_path):
    path = workbook(tmp_path / "b.xlsx", May=[3, 4], June=[5, 6])
    table = add_rows(read_table(column_file(file, "a.txt", [1, 2])), path)
    with pytest.raises(UserError, match="already"):
        add_rows(table, path, Reading(sheet="May"))
    assert shown(add_rows(table, path, Reading(sheet="June"))) == [*"123456"]
    workbook(path, April=[7, 8], May=[3, 4])
    assert shown(reload(table)) == [*"1234"]
    july, (added,) = workbook(tmp_path / "c.xlsx", July=[8, 9]), table.source.additions
    later = refreshed(Work(table), july, Progress(), added)
    assert shown(later.table) == [*"1289"]


def test_rows_that_come_after_a_join_are_looked_up_unless_they_have_its_columns(file):
    table = read_table(file("a.csv", "k,x", "p,1", "q,2"))
    table = add_columns(table, file("b.csv", "k,v,x", "p,one,7", "q,two,8", "r,three,9"), "k")
    table = add_rows(table, file("c.csv", "K,x", "r,3", "s,4"))
    table = add_rows(table, file("d.csv", "k,x,v,x (2)", "p,5,own,0", "q,6,own,0"))
    for each in (table, reload(table)):
        assert each.names == ["k", "x", "v", "x (2)", "From file"]
        assert shown(each, "v") == ["one", "two", "three", "", "own", "own"]
        assert shown(each, "x (2)") == ["7", "8", "9", "", "0", "0"]
    assert "“s”" in warnings(table)


def test_a_scored_file_gets_looked_up_columns_but_never_a_namesake(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    planes = pd.DataFrame({"plane": [*"abcd"], "year": [1990, 2000, 1990, 2000]})
    flights = pd.DataFrame({"plane": [*"abcd"] * 4, "year": [2012] * 8 + [2013] * 8})
    flights["late"] = (flights.year > 2012) & flights.plane.isin([*"ac"])
    planes.to_csv("planes.csv", index=False)
    flights.to_csv("flights.csv", index=False)
    flights.drop(columns="year").to_csv("no year.csv", index=False)
    join = "--join", "planes.csv", "--on", "plane"
    assert not main(["grow", "flights.csv", *join, "--ignore", "plane", "-o", "t.dtree"])
    assert not main(["predict", "t.dtree", "flights.csv", *join, "-o", "out.csv"])
    assert pd.read_csv("out.csv").eval("prediction == late").all()
    assert not main(["segments", "t.dtree", "flights.csv", *join])
    assert main(["predict", "t.dtree", "no year.csv", *join]) == 2
    assert "means something else" in capsys.readouterr().err
