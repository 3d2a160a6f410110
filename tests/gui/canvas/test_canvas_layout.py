"""The picture's geometry: nothing overlaps, whatever the tree says and however it is drawn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtree_gui.canvas.arranging import SceneRequest, arrange
from dtree_gui.canvas.camera import Camera
from dtree_gui.canvas.canvas import Canvas
from dtree_gui.canvas.lettering import Lettering
from dtree_gui.canvas.picture import Picture
from dtree_gui.widgets import theme
from engine import Options
from engine.api.trees import study_of
from engine.browse.finding import find_nodes
from engine.browse.folding import EVERY_LEVEL, Folding, Move, most_telling_first
from engine.drawing.cards import Style
from engine.drawing.page_fitting import TreePart
from engine.drawing.tidy_layout import tidy_centres
from engine.errors import UserError
from engine.exports.handouts.handout import Handout
from engine.model.conditions import branch_condition
from engine.reading.reader import read_table

ROOM = 780, 430
WORDS = {
    "long": "a remarkably long name that an analyst typed into a cell ",
    "unbroken": "Donaudampfschifffahrtsgesellschaftskapitaenswitwe",
    "chinese": "西瓜的纹理是否清晰以及根蒂的形状",
    "korean": "서울특별시 범죄 발생 건수 ",
    "russian": "среднемесячный доход домохозяйства ",
    "short": "v",
}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    """For each script, trees on 30 categories, 19 classes and numbers with many digits."""
    random, grown = np.random.default_rng(0), {}
    for script, word in WORDS.items():
        many, few = random.integers(30, size=150), random.integers(3, size=150)
        frame = {
            f"{word}1": [f"{word[: 3 + 2 * n]}{n}" for n in many],
            f"{word}2": [f"{word}{n}" for n in few],
            f"{word}3": np.where(random.random(150) < 0.1, np.nan, random.normal(size=150) * 1e5),
            "answer": [f"{word}{n}" for n in (many + few * (many % 4 == 0)) % 19],
        }
        path = tmp_path_factory.mktemp(script) / "table.csv"
        pd.DataFrame(frame).to_csv(path, index=False, encoding="utf-8")
        table = read_table(path)
        assert table.target == "answer"
        for method in ("id3", "cart"):
            options = Options(method=method, prune="none", max_depth=7)
            grown[script, method] = study_of(table, options).tree
    return grown


def everything(tree, **style):
    wish = SceneRequest(tree, Folding(depth=EVERY_LEVEL), Style(**style), ROOM)
    return arrange(wish, Lettering())


@st.composite
def shapes(draw):
    counts, total = [], 1
    while len(counts) < total:
        counts.append(draw(st.sampled_from([0, 0, 1, 2, 3, 7])) if total < 80 else 0)
        total += counts[-1]
    return counts, draw(st.lists(st.floats(1, 300), min_size=total, max_size=total))


@given(shapes())
def test_a_level_keeps_its_order_and_its_gaps_and_parents_are_centred(shape):
    counts, breadths = shape
    centres = tidy_centres(counts, breadths, 10)
    levels = [0]
    for node, count in enumerate(counts):
        if count:
            outer = centres[len(levels)] + centres[len(levels) + count - 1]
            assert centres[node] == pytest.approx(outer / 2, abs=1e-6)
        levels += [levels[node] + 1] * count
    for n in range(1, len(counts)):
        if levels[n] == levels[n - 1]:
            assert centres[n] - centres[n - 1] >= (breadths[n] + breadths[n - 1]) / 2 + 10 - 1e-6


def test_a_chain_5000_deep_draws_but_is_too_large_a_picture(qtbot, tmp_path):
    rows = [f"{n + 0.25},{'ab'[n % 2]}" for n in range(5001)]
    (tmp_path / "chain.csv").write_text("\n".join(["size,answer", *rows]), encoding="utf-8")
    options = Options(method="cart", prune="none")
    scene = everything(study_of(read_table(tmp_path / "chain.csv"), options).tree)
    assert scene.levels.max() == 5000
    qtbot.addWidget(canvas := Canvas(str))
    canvas.show_scene(scene, Camera(scene.size, canvas.room).fitted())
    pixels = canvas.grab().toImage()
    assert theme.class_colour(0).rgb() in np.frombuffer(pixels.constBits(), np.uint32)
    with pytest.raises(UserError, match="10,001 nodes"):
        Picture(Handout(scene.tree), TreePart(frozenset(scene.tree.inner_ids.tolist()))).png()


@settings(max_examples=40)
@given(
    st.sampled_from(list(WORDS)),
    st.sampled_from(["id3", "cart"]),
    st.builds(Style, st.booleans(), st.booleans(), st.booleans(), st.booleans()),
    st.sampled_from([None, 2, EVERY_LEVEL]),
    st.randoms(),
)
def test_nothing_overlaps_and_text_fits_its_box(qapp, trees, script, method, style, depth, random):
    tree, folding, text = trees[script, method], Folding(depth=depth), Lettering()
    inner = tree.inner_ids.tolist()[1:]
    tree = tree.cut_at(random.sample(inner, len(inner) // 5))
    for node in random.sample(inner, len(inner) // 3):
        folding = folding.after(random.choice(list(Move)), tree.node(node))
    scene = arrange(SceneRequest(tree, folding, style, ROOM), text)
    boxes = np.concatenate([scene.boxes, scene.labels, scene.tags])
    boxes = boxes[(boxes[:, 2:] > boxes[:, :2]).all(axis=1)]
    shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(
        boxes[:, None, :2], boxes[:, :2]
    )
    assert (shared > 1e-6).all(axis=2).sum() == len(boxes)  # each with itself
    assert (boxes[:, :2] >= 0).all()
    assert (boxes[:, 2:] <= scene.size).all()
    for card, box, label in zip(scene.cards, scene.boxes, scene.labels, strict=True):
        assert (
            max(text.title.widest(card.title), text.note.widest(card.notes)) < box[2] - box[0] < 330
        )
        assert all(text.label.width(line) < label[2] - label[0] for line in card.label)


def test_a_tall_tree_spends_its_spare_width_on_longer_lines(qapp, tmp_path):
    """The rooms are measured from the tree itself, so that any font gives them the same shape."""
    names = [f"the {nth} of the long categories" for nth in ("first", "second", "third")]
    rows = [
        [*(name if column != odd else f"not {name}" for column in range(4)), f"class {odd}"]
        for odd in range(5)
        for name in names * (10 - odd)
    ]
    pd.DataFrame(rows, columns=[*"abcd", "class"]).to_csv(tmp_path / "t.csv", index=False)
    tree = study_of(read_table(tmp_path / "t.csv"), Options(method="cart", prune="none")).tree

    def scene_in(room):
        wish = SceneRequest(tree, Folding(depth=EVERY_LEVEL), Style(sideways=False), room)
        return arrange(wish, Lettering())

    def label_lines(scene):
        return sum(len(card.label) for card in scene.cards)

    usual = scene_in((100_000, 100_000))
    width, height = usual.size
    low, narrow = scene_in((4 * width, height / 2)), scene_in((width / 4, height / 2))
    assert label_lines(low) < label_lines(usual) == label_lines(narrow)


def test_thresholds_are_written_in_full(qapp, trees):
    tree = trees["long", "cart"]
    nodes = [(tree.node(card.nodes[0]), card) for card in everything(tree).cards[1:]]
    on_numbers = [(node, card) for node, card in nodes if node.parent.split.breaks]
    assert on_numbers
    for node, card in on_numbers:
        assert " ".join(card.label) == branch_condition(node.parent.split, node.branch).label()


def test_merging_keeps_every_row_and_joins_only_one_answer(qapp, trees):
    tree = trees["short", "id3"]
    scene = everything(tree, merged=True)
    assert len(scene.cards) < len(tree.ids)
    assert sum(card.rows for card in scene.cards if not card.is_question) == pytest.approx(150)
    for card in scene.cards:
        assert len({tree.node(node).prediction for node in card.nodes}) == 1


def test_the_most_telling_branches_open_first(trees):
    tree = trees["short", "cart"]
    gains = tree.gains_below[most_telling_first(tree, 0, 20)].tolist()
    assert gains == sorted(tree.gains_below[tree.inner_ids], reverse=True)[:10]


def test_a_folding_follows_its_nodes_into_a_renumbered_tree(trees):
    old = trees["short", "cart"]
    node = old.node(old.inner_ids[-1])
    aside = [n for n in old.inner_ids.tolist() if old.node(n) not in node.path]
    new = old.cut_at(aside).without_ghosts()
    carried = replace(Folding(), top=node.id).after(Move.FOLD, node).carried(old, new)
    assert carried.top == carried.steps[0].node == new.inner_ids[-1] != node.id


@pytest.mark.parametrize("method", ["id3", "cart"])
def test_finding_a_value_gives_the_branches_that_take_it(trees, method):
    tree = trees["russian", method]
    field = tree.features[0]
    expected = {
        node.id
        for node in tree.walk()
        if node.parent
        and node.parent.split.column == 0
        and 4 in node.parent.split.members(node.branch)
    }
    assert expected
    assert set(find_nodes(tree, field.categories[4].upper())) == expected
    assert set(find_nodes(tree, f"{field.name} = {field.categories[4]}")) == expected
    assert not len(find_nodes(tree, "nowhere"))


def test_finding_a_threshold(trees):
    tree = trees["long", "cart"]
    node = next(n for n in tree.walk() if n.split and n.split.breaks)
    assert node.id in find_nodes(tree, node.split.field.format(node.split.breaks[0]))
