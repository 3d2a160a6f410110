"""Rules, graphs and the report."""

from pathlib import Path

import networkx as nx
import openpyxl
import pytest

from engine import Options, Reading, grow, read_table
from engine.api.trees import study_of
from engine.exports.formats import export
from tests.engine.exports.random_trees import write_csv

SAMPLES = Path(__file__).parents[3] / "resources" / "samples"


@pytest.fixture
def awkward(tmp_path):
    rows = [['a "b" \\N', "=1+1"], ["<script>&\x01", "<b>"]] * 3
    rows = [["who", "=x", "class"], *([f"secret{n}", *row] for n, row in enumerate(rows * 2))]
    table = read_table(write_csv(tmp_path / "t.csv", rows), Reading(encoding="utf-8"))
    return study_of(table, Options(method="id3"))


def test_rules_as_text(tmp_path):
    export(grow(read_table(SAMPLES / "weather.csv")), "rules", tmp_path / "rules.txt")
    lines = (tmp_path / "rules.txt").read_text("utf-8").splitlines()
    rule = "IF outlook is overcast THEN play is P  (4 rows, accuracy 100%, lift 1.56)"
    assert f"{rule}  [segment 3]" in lines
    assert sum(line.startswith("IF ") for line in lines) == 5


def test_rules_as_a_sheet(awkward, tmp_path):
    export(awkward.tree, "xlsx", tmp_path / "rules.xlsx")
    heading, first, _ = openpyxl.load_workbook(tmp_path / "rules.xlsx").active.rows
    assert [cell.value for cell in heading[:5]] == ["Rule", "Answer", "Rows", "Accuracy", "Lift"]
    assert [cell.value for cell in first[:6]] == ['=x is “a "b" \\N”', "=1+1", 6, 1, 2, 1]
    assert [cell.data_type for cell in first[:5]] == list("ssnnn")


def test_dot_escapes_text(awkward, tmp_path):
    export(awkward.tree, "dot", tmp_path / "tree.dot")
    text = (tmp_path / "tree.dot").read_text("utf-8")
    assert r'0 -> 1 [label=" “a \"b\" \\N”"' in text
    assert '0 -> 2 [label=" <script>&amp;\ufffd"' in text


def test_graphml_reads_back(awkward, tmp_path):
    export(awkward.tree, "graphml", tmp_path / "tree.graphml")
    graph = nx.read_graphml(tmp_path / "tree.graphml")
    assert (graph.nodes["0"]["column"], graph.nodes["2"]["rows of <b>"]) == ("=x", 6)
    assert graph.nodes["2"]["segment"] == 2
    assert graph.edges["0", "1"]["label"] == '“a "b" \\N”'


def test_a_rule_of_one_row_has_no_spread(tmp_path):
    rows = [["x", "class"], ["u", 1.5], ["u", 3.5], ["v", 9.5]]
    table = read_table(write_csv(tmp_path / "t.csv", rows))
    export(grow(table, None, Options(prune="none", min_leaf=1)), "rules", tmp_path / "rules.txt")
    text = (tmp_path / "rules.txt").read_text("utf-8")
    assert "(2 rows, spread 1.414)" in text and "(1 row)" in text
