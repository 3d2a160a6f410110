"""The slides, read back with python-pptx."""

import re
import subprocess
import sys
from itertools import combinations
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pptx
import pytest
from pptx.shapes.connector import Connector
from pptx.util import Pt

from engine import Options, Table, UserError, read_table
from engine.api.trees import study_of
from engine.evaluate.verdict import verdict_on
from engine.exports.formats import export
from engine.exports.handouts.handout import Handout
from engine.model.conditions import MOST_PRINTED, edge_condition
from engine.project.project_file import project_of, save_project

ODD = ["=1+1", "<b>&amp;</b>", "bell\x07 and\ttab", "西瓜", *(f"town {n}" for n in range(56))]


def grown(tmp_path, target="answer", **options):
    random = np.random.default_rng(0)
    town, size = random.integers(0, len(ODD), 900), random.integers(0, 100, 900)
    frame = pd.DataFrame({"id": [f"secret-{n}" for n in range(900)], "size": size})
    frame["<town>"] = np.array(ODD)[town]
    is_yes = (town % 2 == 0) & (size > 30) ^ (random.random(900) < 0.05)
    frame["spend"] = size * (1 + town % 2) + 0.5
    frame["kind"] = [f"=kind {n}" for n in town % 12]
    frame["answer"] = np.where(is_yes, "yes", "no")
    frame[["id", "size", "<town>", target]].to_csv(tmp_path / "made.csv", index=False)
    return study_of(read_table(tmp_path / "made.csv"), Options(**options), target=target)


def slides_of(what, tmp_path):
    export(what, "slides", tmp_path / "tree.pptx")
    return list(pptx.Presentation(tmp_path / "tree.pptx").slides)


def cards_of(slide):
    return [shape for shape in slide.shapes if shape.name.startswith(("Node ", "Segment "))]


def squeezed(text):
    return "".join(letter for letter in text if letter.isprintable() and letter != " ")


@pytest.mark.parametrize(
    "options",
    [
        {"method": "cart", "max_depth": 2, "payoff": ["yes:yes=9", "no:yes=-3"], "holdout": 0.3},
        {"method": "cart", "prune": "none", "max_leaves": 28},
        {"method": "cart", "prune": "none", "max_leaves": 12},
        {"method": "id3", "max_depth": 1, "target": "kind"},
        {"method": "cart", "max_depth": 3, "target": "spend"},
        {"method": "cart", "min_leaf": 800},
    ],
)
def test_every_node_is_a_glued_and_legible_shape_with_its_condition(tmp_path, options, monkeypatch):
    monkeypatch.setattr("engine.exports.handouts.slides.MOST_TREE_SLIDES", 99)
    study = grown(tmp_path, **options)
    tree, slides = study.tree, slides_of(Handout(study.tree, study), tmp_path)
    texts, glued = {}, set()
    for slide in slides:
        assert slide.shapes.title.text
        assert min(map(int, slide.element.xpath(".//@sz[. > 0 and number(.) = .]"))) >= 1000
        cards = {card.shape_id: card for card in cards_of(slide)}
        boxes = [(c.left, c.top, c.left + c.width, c.top + c.height) for c in cards.values()]
        assert all(min(b) >= 0 and b[2] <= Pt(960) and b[3] <= Pt(540) for b in boxes)
        for a, b in combinations(boxes, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        texts |= {card.name: squeezed(card.text_frame.text) for card in cards.values()}
        for line in (shape for shape in slide.shapes if isinstance(shape, Connector)):
            ends = line.element.xpath(".//a:stCxn/@id | .//a:endCxn/@id")
            glued.add(tuple(cards[int(end)].name for end in ends))
        for card in cards.values():
            if onward := card.click_action.target_slide:
                assert cards_of(onward)[0].name == card.name
                assert f"see slide {slides.index(onward) + 1}" in card.text_frame.text

    def name(node):
        return f"Segment {node.segment}" if node.is_leaf else f"Node {node.id}"

    nodes = [node for node in tree.walk() if node.parent]
    assert glued == {(name(node.parent), name(node)) for node in nodes}
    for node in nodes:
        condition = edge_condition(node.parent.split, node).text(MOST_PRINTED)
        assert texts[name(node)].startswith(squeezed(condition))
    tables = [s.table for slide in slides for s in slide.shapes if s.name == "Segments"]
    rows = [[cell.text for cell in row.cells] for table in tables for row in table.rows]
    sizes = {int(r[0]): r[rows[0].index("Rows")] for r in rows if r[0].isdigit()}
    assert sizes == {n.segment: f"{n.rows:,.0f}" for n in nodes if n.is_leaf}
    with ZipFile(tmp_path / "tree.pptx") as archive:
        assert not any(b"secret" in archive.read(part) for part in archive.namelist())


def test_a_deep_tree_of_ordinary_size_takes_one_slide(tmp_path):
    frame = pd.DataFrame(
        {"months with us": np.arange(90) // 9 + 0.5, "y": [*"a" * 9, *"b" * 9] * 5}
    )
    tree = study_of(Table.from_frame(frame), Options(method="cart", prune="none"), target="y").tree
    counts = [len(cards_of(slide)) for slide in slides_of(tree, tmp_path)]
    assert (tree.depth, [count for count in counts if count]) == (9, [19])


def test_of_a_large_tree_one_slide_shows_the_top_with_its_highest_segment(tmp_path):
    study = grown(tmp_path, method="cart", prune="none", max_leaves=70, target="spend")
    (cards,) = filter(None, map(cards_of, slides_of(Handout(study.tree, study), tmp_path)))
    leaves = [node for node in study.tree.walk() if node.is_leaf]
    highest = max((leaf for leaf in leaves if leaf.rows >= 9), key=lambda leaf: leaf.answer)
    assert f"Segment {highest.segment}" in [card.name for card in cards]
    folded = re.findall(r"\+ (\d+) segments", " ".join(card.text_frame.text for card in cards))
    assert sum(map(int, folded)) + sum("Segment" in card.name for card in cards) == len(leaves)


def test_the_caption_and_the_chart_are_true_of_the_tree(tmp_path):
    study = grown(tmp_path, max_depth=2, where="[size] > 9", payoff=["yes:yes=9", "no:yes=-3"])
    slides = slides_of(Handout(study.tree, study), tmp_path)
    caption = next(s.text_frame.text for s in slides[0].shapes if s.name == "Caption")
    assert verdict_on(study).sentence in caption and "made.csv, where [size] > 9" in caption
    chart = next(shape.chart for shape in slides[1].shapes if shape.has_chart)
    expected = study.tree.expected_totals[study.tree.leaf_ids].sum(axis=0)
    yes, no = (expected[study.tree.classes.index(c)] for c in ("yes", "no"))
    assert "earns 9 for a row that is really “yes”" in caption and "costs 3" in caption
    assert chart.series[-1].name.startswith("the tree stops at")
    assert list(chart.series[0].values)[-1] == pytest.approx(9 * yes - 3 * no)


def test_a_tree_without_rows_says_so_and_a_huge_one_is_refused(tmp_path):
    slides = slides_of(grown(tmp_path, max_depth=1).tree, tmp_path)
    assert any(
        "without its rows" in s.text_frame.text for s in slides[0].shapes if s.has_text_frame
    )
    frame = pd.DataFrame({"x": np.arange(400) + 0.5, "y": np.random.default_rng(0).random(400)})
    frame.to_csv(tmp_path / "huge.csv", index=False)
    huge = study_of(
        read_table(tmp_path / "huge.csv"),
        Options(method="cart", prune="none", min_leaf=1),
        target="y",
    )
    with pytest.raises(UserError, match="at most 300"):
        export(huge.tree, "slides", tmp_path / "huge.pptx")
    assert not (tmp_path / "huge.pptx").exists()


def test_the_command_needs_no_qt(tmp_path):
    save_project(project_of(grown(tmp_path, max_depth=1)), tmp_path / "t.dtree")
    script = "import sys; sys.modules['PySide6'] = None; from engine.cli import main; main()"
    words = ["export", tmp_path / "t.dtree", "--to", "slides", "-o", tmp_path / "t.pptx"]
    subprocess.run([sys.executable, "-c", script, *words], check=True)
    shapes = pptx.Presentation(tmp_path / "t.pptx").slides[0].shapes
    assert any("on unseen rows" in s.text_frame.text for s in shapes if s.name == "Caption")
