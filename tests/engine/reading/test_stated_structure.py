"""What a file states about its own header, order and roles is believed."""

import io
import struct
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import engine
from engine import Reading
from engine.learning.spec import Roles, TreeSpec
from engine.project.work import Work
from engine.reading.formats.by_sight import likely_others, samples_in
from engine.scoring.scored_rows import score_file

ROWS = 60
RANDOM = np.random.default_rng(0)


def read(tmp_path, columns, **choices):
    frame = pd.DataFrame(columns).assign(outcome=lambda t: np.resize(["a", "b", "b"], len(t)))
    frame.to_csv(tmp_path / "t.csv", index=False)
    return engine.read_table(tmp_path / "t.csv", Reading(**choices))


def workbook(path, sheets, merged=()):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells, text in merged:
                sheet.merge_range(cells, text)
            for number, row in enumerate(rows):
                for place, cell in enumerate(row):
                    if cell is not None:
                        sheet.write(number, place, cell)
    return path


def order_of(column):
    return [column.field.categories[code] for code in column.field.display_order()]


@pytest.mark.parametrize(
    "steps",
    [
        ["1) $0 - $100", "2) $100 - $200", "3) $200 - $1,000", "4) $1,000 +"],
        ["(-Inf,0]", "(0,2.5]", "(2.5,100]", "(100,1e+03]", "(1e+03,Inf]"],
        ["[-5, 5)", "[5, 10)", "[10, 100)"],
        ["0 = never", "1", "2", "3", "4 = always"],
        ["1 (left)", "2", "3 centre", "4", "5 (right)"],
    ],
)
def test_an_order_that_the_labels_state(tmp_path, steps):
    column = read(tmp_path, {"x": np.resize(steps[::-1], ROWS)}).column("x")
    assert column.field.ordered and order_of(column) == steps


def test_numbered_names_are_no_scale(tmp_path):
    names = ["1 married", "2 single", "3 widowed", "4 divorced"]
    assert not read(tmp_path, {"x": np.resize(names, ROWS)}).column("x").field.ordered


@pytest.mark.parametrize(
    ("labels", "is_scale"), [(["awful", "2", "3", "4", "superb"], True), ([*"abcde"], False)]
)
def test_a_labelled_scale_goes_by_its_codes(tmp_path, labels, is_scale):
    frame = pd.DataFrame({"x": np.resize([5.0, 3, 1, 2, 4], ROWS), "y": np.arange(ROWS) % 2})
    codes = {"x": dict(enumerate(labels, 1))}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=codes)
    column = engine.read_table(tmp_path / "t.sav").column("x")
    assert column.field.ordered is is_scale and (not is_scale or order_of(column) == labels)


def test_qualtrics_says_where_its_header_ends(tmp_path):
    names = [f"field{n}" for n in range(8)]
    rows = [names, names, [f'{{"ImportId":"{name}"}}' for name in names]]
    rows += RANDOM.choice(["slow", "fast"], (ROWS, 8)).tolist()
    pd.DataFrame(rows).to_csv(tmp_path / "t.csv", index=False, header=False)
    table = engine.read_table(tmp_path / "t.csv")
    assert (table.names, table.row_count) == (names, ROWS)


def test_a_heading_that_is_merged_down_shows_how_deep_the_header_is(tmp_path):
    top = [[None, "Size", None], [None, 1.1, 1.2], [None, "How tall?", "How wide?"]]
    rows = [*top, *RANDOM.integers(10, 99, (ROWS, 3)).tolist()]
    table = engine.read_table(workbook(tmp_path / "t.xlsx", {"s": rows}, [("A1:A3", "age")]))
    assert table.names == ["age", "Size 1.1 How tall?", "Size 1.2 How wide?"]
    assert table.row_count == ROWS


def test_tick_boxes_are_named_and_used_but_remarks_are_not(tmp_path):
    rows = [["age", "Travel by", None, "late", None]]
    for n in range(ROWS):
        ticks = ["bus" if n % 2 else None, "bike" if n % 7 == 0 else None]
        rows.append([20 + n % 9, *ticks, ["yes", "no"][n % 2], "check" if n == 5 else None])
    table = engine.read_table(workbook(tmp_path / "t.xlsx", {"s": rows}))
    assert [c.name for c in table.columns if c.used] == [
        "age",
        "Travel by",
        "Travel by bike",
        "late",
    ]


@pytest.mark.parametrize(("listed", "sheet"), [("abc", "Data"), ("xyz", "Variables")])
def test_a_sheet_that_lists_the_columns_of_another_is_not_the_data(tmp_path, listed, sheet):
    codebook = [["name", "meaning"], *([name, f"what {name} is"] for name in listed)]
    data = [[*"abc"], *RANDOM.integers(10, 99, (ROWS, 3)).tolist()]
    path = workbook(tmp_path / "t.xlsx", {"Variables": codebook, "Data": data})
    assert engine.read_table(path).origin.sheet == sheet


def test_a_workbook_whose_zip_times_disagree_is_sound(tmp_path):
    path = workbook(tmp_path / "t.xlsx", {"s": [["a", "b"], [1, 2], [3, 4]]})
    content = bytearray(path.read_bytes())
    for part in zipfile.ZipFile(io.BytesIO(content)).infolist():
        struct.pack_into("<H", content, part.header_offset + 10, 0x1234)
    path.write_bytes(content)
    assert engine.read_table(path).row_count == 2


@pytest.mark.parametrize(
    ("name", "is_used"), [("LEADID", False), ("ticketid", False), ("paid", True), ("lipid", True)]
)
def test_a_heading_that_ends_in_id(tmp_path, name, is_used):
    numbers = 1000 + RANDOM.permutation(9000)[:ROWS]
    assert read(tmp_path, {name: numbers}).column(name).used is is_used


def test_a_few_names_are_offered_but_not_used(tmp_path):
    names = [f"{first} Miller" for first in ("John", "Anna", "Michael", "Mary", "David", "Sarah")]
    table = read(tmp_path, {"manager": np.resize(names, ROWS), "x": np.arange(ROWS) % 7})
    assert not table.column("manager").used and "It has only 6" in table.notices[0].text


def test_a_count_beside_repeats_is_asked_about_once(tmp_path):
    design = pd.MultiIndex.from_product(
        [[*"xyz"], [1, 2, 3], [1, 2]], names=["dose", "plate", "rep"]
    )
    design.to_frame().assign(Count=RANDOM.integers(50, 300, 18)).to_csv(
        tmp_path / "t.csv", index=False
    )
    work = Work(engine.read_table(tmp_path / "t.csv", Reading(target="dose")))
    table = work.table_for(work.spec)
    assert table.count is None and table.notices[0].remedies[0].roles == {"count": "Count"}
    assert not work.table_for(TreeSpec(roles=Roles("dose", count="Count"))).notices


def test_namibia_can_be_kept_and_is_then_known_in_a_second_file(tmp_path):
    columns = {
        "country": np.resize(["NA", "ZA", "BW"], ROWS),
        "x": np.resize(["NA", *"1234"], ROWS),
    }
    assert read(tmp_path, columns).column("country").missing == ROWS / 3
    tree = engine.grow(read(tmp_path, columns, keep_codes=["country"]))
    assert tree.leaf_count == 2
    scored = score_file(tree, tmp_path / "t.csv")
    assert scored.predictions.labels[0] == "a" and not len(scored.noted_rows)


def test_a_firm_called_total_is_a_firm(tmp_path):
    firms = [f"Firm {n}" if n != 30 else "Total Roofing" for n in range(ROWS)]
    sectors = np.resize(["trade", "build"], ROWS)
    table = read(
        tmp_path, {"firm": firms, "staff": RANDOM.integers(5, 99, ROWS), "sector": sectors}
    )
    assert table.row_count == ROWS and not any("total" in n.text for n in table.notices)


def test_a_day_that_is_padded_with_a_space(tmp_path):
    column = read(tmp_path, {"day": np.resize(["11/ 8/95", "12/23/95"], ROWS)}).column("day")
    assert column.field.format(column.values[0]) == "1995-11-08"


def test_an_encoding_is_chosen_by_sight(tmp_path):
    (tmp_path / "t.csv").write_bytes("id,나이,키\n1,30,170\n2,41,165\n".encode("cp949"))
    table = engine.read_table(tmp_path / "t.csv")
    offers = {each.label: each.reading for notice in table.notices for each in notice.remedies}
    assert table.names[1] == "나이" or offers["나이,키"] == {"encoding": "cp949"}
    garbled = "나이".encode("cp949").decode("cp1252")
    assert samples_in(["id", garbled], "cp1252", ["cp949", "utf-8"]) == {"cp949": "나이"}
    assert not list(likely_others("Größe,é,\n".encode("cp1252"), "cp1252"))


def test_an_spss_file_in_a_named_korean_encoding(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"x": ["abcd", "e"]}), path := tmp_path / "t.sav")
    path.write_bytes(path.read_bytes().replace(b"abcd", "서울".encode("euc-kr")))
    assert engine.read_table(path, Reading(encoding="euc-kr")).column("x").text(0) == "서울"
