"""A segment column that is declared once must reach every medium."""

import json

import openpyxl
import pandas as pd
import pptx
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import engine
from engine.cli import main
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.report_page import report_page
from engine.progress import Progress
from engine.results.grid import GridColumn
from engine.results.value_kinds import ValueKind
from engine.targets.number import Number

TITLE, TEXTS, VALUES = "Half of it", ["15.25 crowns", "5.25 crowns"], [15.25, 5.25]


@pytest.fixture(autouse=True)
def further_column(monkeypatch):
    def columns(target, totals, counts, effective_rows):
        crowns = ValueKind("{:.2f} crowns".format, "0.000")
        return [GridColumn("half", TITLE, crowns, target.level(totals) / 2, "Half of the mean")]

    monkeypatch.setattr(Number, "segment_columns", columns)


@pytest.fixture
def source(tmp_path):
    rows = [
        (town, base + n / 49) for town, base in (("north", 10), ("south", 30)) for n in range(50)
    ]
    pd.DataFrame(rows, columns=["town", "price"]).to_csv(tmp_path / "prices.csv", index=False)
    return tmp_path / "prices.csv"


@pytest.fixture
def tree(source):
    return engine.grow(engine.read_table(source), "price")


def test_in_the_window_and_on_the_clipboard(app, source):
    tab = app.open(source).space.segments
    app.space.tabs.setCurrentWidget(tab)
    app.settle()
    model, across = tab.table.model(), Qt.Orientation.Horizontal
    place = [model.headerData(n, across) for n in range(model.columnCount())].index("Half\nof it")
    assert [model.index(row, place).data() for row in range(2)] == TEXTS
    assert "Half of the mean" in model.headerData(place, across, Qt.ItemDataRole.ToolTipRole)
    for first in TEXTS:  # each click sorts the other way
        tab.table.horizontalHeader().sectionClicked.emit(place)
        assert model.index(0, place).data() == first
    tab.copy_all.trigger()
    app.settle()
    headings, *rows = (line.split("\t") for line in QGuiApplication.clipboard().text().split("\n"))
    assert [row[headings.index("half")] for row in rows] == ["5.25", "15.25"]


def test_in_the_command_its_json_and_python(source, tree, tmp_path, capsys):
    def printed(*words):
        assert not main([str(word) for word in words])
        return capsys.readouterr().out

    printed("grow", source, "--target=price", "-o", project := tmp_path / "tree.dtree")
    text = printed("segments", project)
    assert TITLE in text and TEXTS[0] in text
    records = json.loads(printed("segments", project, "--json"))["segments"]
    assert [record["half"] for record in records] == pytest.approx(VALUES)
    assert engine.segment_table(tree).half.tolist() == pytest.approx(VALUES)


def test_on_the_slides_in_the_report_and_in_the_rules(qapp, tree, tmp_path):
    engine.export(tree, "slides", tmp_path / "tree.pptx")
    slides = pptx.Presentation(tmp_path / "tree.pptx").slides
    table = next(
        shape.table for slide in slides for shape in slide.shapes if shape.name == "Segments"
    )
    columns = zip(*([cell.text for cell in row.cells] for row in table.rows), strict=True)
    assert (TITLE, *TEXTS) in columns
    page = report_page(Handout(tree), Progress())
    assert f">{TITLE}</th>" in page and f">{TEXTS[0]}</td>" in page
    engine.export(tree, "rules", tmp_path / "rules.txt")
    assert f"(50 rows, half of it {TEXTS[0]})" in (tmp_path / "rules.txt").read_text("utf-8")


@pytest.mark.parametrize(("name", "sheet"), [("xlsx", "Rules"), ("formulas", "Segments")])
def test_in_both_workbooks_after_the_documented_columns(tree, tmp_path, name, sheet):
    engine.export(tree, name, tmp_path / "tree.xlsx")
    *_, (heading, *cells), _expected = openpyxl.load_workbook(tmp_path / "tree.xlsx")[sheet].columns
    assert heading.value == TITLE
    assert sorted(cell.value for cell in cells) == pytest.approx(sorted(VALUES))
    assert {cell.number_format for cell in cells} == {"0.000"}
