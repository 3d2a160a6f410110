"""The canvas, driven with the pointer and the keys."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QImage,
    QNativeGestureEvent,
    QPointingDevice,
    QWheelEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton, QToolTip

from dtree_gui.widgets import theme
from engine.drawing.colouring import Colouring
from engine.drawing.palette import CLASS_COLOURS, ORANGE
from engine.drawing.shapes import Text
from engine.errors import UserError
from engine.model.options import HoldoutMarker

LEFT, PLAIN, Key = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.Key


class Viewer:
    def __init__(self, app):
        self.app, self.document, self.view = app, app.document, app.space.tree_view
        self.canvas, self.commands = self.view.canvas, self.view.commands

    def open(self, source, **options):
        self.app.open(source)
        if options:
            self.set(**options)
        return self

    def set(self, **options):
        self.document.set_options("Change", **options)
        self.app.settle()

    @property
    def cards(self):
        return self.canvas.scene.cards

    @property
    def selected(self):
        return self.cards[self.canvas.marks.selected]

    def at(self, label):
        return next(n for n, card in enumerate(self.cards) if " ".join(card.label) == label)

    def click(self, position):
        QTest.mouseClick(self.canvas, LEFT, pos=self.canvas.point_of(position))

    def click_tag(self, position):
        middle = self.canvas.scene.tags[position].reshape(2, 2).mean(axis=0)
        QTest.mouseClick(
            self.canvas, LEFT, pos=QPointF(*self.canvas.camera.to_screen(middle)).toPoint()
        )

    def key(self, key, modifier=PLAIN):
        QTest.keyClick(self.canvas, key, modifier)

    def press(self, action):
        buttons = [b for b in self.view.findChildren(QToolButton) if b.defaultAction() is action]
        if buttons:
            QTest.mouseClick(buttons[0], LEFT)
        else:
            action.trigger()
        self.app.settle()

    def choose(self, menu, text):
        if not menu.isVisible():
            menu.popup(QPoint(50, 50))
        entry = next(each for each in menu.actions() if each.text().replace("&", "") == text)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
        self.app.settle()

    def context_menu(self, position):
        point, reason = self.canvas.point_of(position), QContextMenuEvent.Reason.Mouse
        self.send(QContextMenuEvent(reason, point, self.canvas.mapToGlobal(point)))
        return self.view.node_menu

    def wheel(self, point, notches, phase=Qt.ScrollPhase.NoScrollPhase):
        turn, buttons = QPoint(0, round(120 * notches)), Qt.MouseButton.NoButton
        self.send(QWheelEvent(point, point, QPoint(), turn, buttons, PLAIN, phase, False))

    def hover_text(self, position):
        point = self.canvas.point_of(position)
        self.send(QHelpEvent(QEvent.Type.ToolTip, point, self.canvas.mapToGlobal(point)))
        return QToolTip.text()

    def send(self, event):
        QApplication.sendEvent(self.canvas, event)

    def is_in_view(self, node_id):
        position = self.canvas.scene.find(node_id)
        return position is not None and self.canvas.rect().contains(self.canvas.point_of(position))


def has_colour(image, colour):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return QColor(colour).rgb() in np.frombuffer(image.constBits(), np.uint32)


@pytest.fixture
def viewer(app):
    return Viewer(app)


@pytest.fixture
def weather(viewer):
    return viewer.open("Weather")


@pytest.fixture
def big(viewer, tmp_path):
    """Several hundred nodes, grown on noise."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(900, 2)).round(3), columns=["width", "height"])
    frame["answer"] = random.choice(["yes", "no"], 900)
    frame.to_csv(tmp_path / "noise.csv", index=False)
    return viewer.open(tmp_path / "noise.csv", method="cart", prune="none")


def test_a_small_tree_is_whole_and_a_click_selects_and_a_hover_gives_the_rule(weather):
    assert len(weather.cards) == 8
    assert weather.canvas.camera.shows_everything
    assert weather.canvas.camera.zoom >= 1
    assert not weather.canvas.minimap.isVisible()
    weather.click(weather.at("overcast"))
    assert (weather.selected.title, weather.selected.notes) == (("P",), ("4 rows",))
    assert len(weather.document.selection.row_filter.rows) == 4
    widths = weather.canvas.scene.edge_widths
    assert widths[weather.at("overcast")] / widths[weather.at("sunny")] == pytest.approx(4 / 5)
    assert "If outlook is sunny\nand humidity is high" in weather.hover_text(weather.at("high"))


def test_wheel_and_pinch_zoom_at_the_pointer_and_dragging_pans(weather):
    canvas, card = weather.canvas, weather.at("rainy")
    point, zoom = canvas.point_of(card), canvas.camera.zoom
    weather.wheel(QPointF(point), 2)
    pinch, fingers = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    weather.send(QNativeGestureEvent(pinch, fingers, 2, *[QPointF(point)] * 3, 0.1, QPointF()))
    assert canvas.camera.zoom == pytest.approx(zoom * 1.25**2 * 1.1)
    assert (canvas.point_of(card) - point).manhattanLength() <= 2
    assert canvas.minimap.isVisible()
    before = canvas.point_of(card)
    QTest.mousePress(canvas, LEFT, pos=point)
    QTest.mouseMove(canvas, point + QPoint(40, 30))
    QTest.mouseRelease(canvas, LEFT, pos=point + QPoint(40, 30))
    weather.wheel(QPointF(point), -1, Qt.ScrollPhase.ScrollUpdate)
    assert canvas.point_of(card) - before == QPoint(40, 30 - 60)
    assert weather.document.selection.node.id == 0
    weather.press(weather.commands.fit)
    assert canvas.point_of(card) == point


def test_keys_walk_fold_and_zoom_in_both_directions(weather):
    for key, label in [
        (Key.Key_Down, "sunny"),
        (Key.Key_Right, "overcast"),
        (Key.Key_Left, "sunny"),
    ]:
        weather.key(key)
        assert weather.selected.label == (label,)
    tree = weather.document.tree
    weather.key(Key.Key_Space)
    assert (len(weather.cards), weather.selected.tag) == (6, "+ 2 leaves")
    assert weather.document.tree is tree
    weather.press(weather.commands.sideways)
    weather.key(Key.Key_Right)
    assert (len(weather.cards), weather.selected.label) == (8, ("high",))
    assert weather.canvas.point_of(0).x() < weather.canvas.point_of(weather.at("sunny")).x()
    weather.key(Key.Key_Home)
    assert weather.document.selection.node.id == 0
    zoom = weather.canvas.camera.zoom
    weather.key(Key.Key_Minus)
    assert weather.canvas.camera.zoom == pytest.approx(zoom / 1.25)


def test_folding_focus_and_viewpoint_survive_a_regrow(weather):
    weather.click(weather.at("rainy"))
    QTest.mouseDClick(weather.canvas, LEFT, pos=weather.canvas.point_of(weather.at("rainy")))
    weather.click(weather.at("high"))
    weather.key(Key.Key_Plus)
    tree, point = weather.document.tree, weather.canvas.point_of(weather.at("high"))
    weather.set(method="c45")
    assert weather.canvas.scene.tree is weather.document.tree is not tree
    assert weather.cards[weather.at("rainy")].is_folded
    assert weather.selected.label == ("high",)
    assert weather.canvas.point_of(weather.at("high")) == point
    weather.choose(weather.context_menu(weather.at("sunny")), "Focus on This Subtree")
    weather.set(method="id3")
    assert [card.title[0] for card in weather.cards] == ["humidity?", "N", "P"]
    crumbs = [b for b in weather.view.breadcrumb.findChildren(QToolButton) if b.isVisible()]
    assert [crumb.text() for crumb in crumbs] == ["Whole tree", "outlook is sunny"]
    QTest.mouseClick(crumbs[0], LEFT)
    assert weather.cards[0].title == ("outlook?",)
    assert not weather.view.breadcrumb.isVisible()


def test_the_context_menu_prunes_and_the_node_is_marked(weather):
    menu = weather.context_menu(weather.at("sunny"))
    prune = next(each for each in menu.actions() if "prune" in each.iconText().lower())
    weather.choose(menu, prune.text().replace("&", ""))
    assert (weather.selected.title, weather.selected.mark) == (("N",), "by hand")


def test_ghosts_are_selectable_explained_and_can_be_hidden(viewer):
    viewer.open("Watermelon")
    ghosts = [n for n, card in enumerate(viewer.cards) if card.is_ghost]
    assert len(ghosts) == 6
    viewer.click(ghosts[0])
    assert viewer.document.selection.node.is_ghost
    assert "Cut the split on “colour”" in viewer.hover_text(ghosts[0])
    viewer.press(viewer.commands.ghosts)
    assert not any(card.is_ghost or card.tag for card in viewer.cards)
    assert viewer.document.selection.node.is_cut
    viewer.press(viewer.commands.ghosts)
    assert sum(card.is_ghost for card in viewer.cards) == 6


def test_a_big_tree_opens_readable_and_its_stubs_unfold(big):
    assert big.canvas.camera.zoom > 0.7
    assert big.canvas.camera.shows_everything
    stubs = [n for n, card in enumerate(big.cards) if card.is_folded]
    held = sum(int(big.cards[n].tag.split()[1]) for n in stubs)
    assert held + sum(not card.is_question for card in big.cards) == big.document.tree.leaf_count
    node = big.document.tree.node(big.cards[stubs[0]].nodes[0])
    big.click_tag(stubs[0])
    assert all(big.is_in_view(child.id) for child in node.children)


def test_ghosts_of_a_big_tree_wait_behind_tags(big):
    big.set(prune="cost-complexity", size=12)
    assert not any(card.is_ghost or card.tag == "pruned" for card in big.cards)
    big.press(big.commands.ghosts)
    assert not any(card.is_ghost for card in big.cards)
    big.click_tag(next(n for n, card in enumerate(big.cards) if card.tag == "pruned"))
    assert sum(card.is_ghost for card in big.cards) == 2


def test_depth_overview_and_minimap(big):
    big.choose(big.commands.depth_menu, "2 Levels")
    assert big.canvas.scene.levels.max() == 2
    big.choose(big.commands.depth_menu, "Everything")
    assert len(big.cards) == len(big.document.tree.ids) > 300
    big.app.window.resize(1300, 700)
    big.app.qtbot.waitUntil(lambda: big.canvas.camera.room == big.canvas.room)
    assert big.canvas.camera.shows_everything
    assert has_colour(big.canvas.grab().toImage(), CLASS_COLOURS[ORANGE])
    QTest.mouseDClick(big.canvas, LEFT, pos=big.canvas.point_of(0))
    assert big.canvas.camera.zoom == pytest.approx(1)
    minimap = big.canvas.minimap
    QTest.mouseClick(minimap, LEFT, pos=minimap.rect().bottomRight() - QPoint(3, 3))
    assert big.canvas.camera.view[2:] == pytest.approx(big.canvas.scene.size)


def test_a_large_layout_never_arrives_for_an_earlier_tree(big):
    big.view.presenter.show_depth(1000)
    big.set(max_depth=2)
    assert big.canvas.scene.tree is big.document.tree
    assert len(big.cards) == len(big.document.tree.ids)


def test_a_selection_made_on_another_tab_is_unfolded_and_in_view(big):
    deepest = int(big.document.tree.levels[-1][0])
    big.app.space.tabs.setCurrentIndex(1)
    big.document.selection.select(deepest)
    big.app.space.tabs.setCurrentIndex(0)
    assert big.is_in_view(deepest)
    assert big.selected.nodes == (deepest,)


def test_a_case_is_unfolded_and_lit_by_its_weight(weather):
    weather.choose(weather.commands.depth_menu, "1 Level")
    field = weather.app.window.findChild(object, "example_input")
    QTest.keyClicks(field, "humidity=high, no wind")
    QTest.keyClick(field, Key.Key_Return)
    weather.app.settle()
    lit = weather.canvas.marks.lit
    shares = [lit[weather.at(label)] for label in ("high", "overcast", "normal")]
    assert shares == pytest.approx([5 / 14, 4 / 14, 0])
    assert has_colour(weather.canvas.grab().toImage(), theme.LIGHT.lit)


def test_find_marks_matches_and_return_steps_through_them(weather):
    weather.commands.find.trigger()
    box = weather.view.find_box
    QTest.keyClicks(box.field, "WIND")
    QTest.keyClick(box.field, Key.Key_Return)
    weather.app.settle()
    assert (box.count.text(), weather.selected.title) == ("1 of 2", ("wind?",))
    QTest.keyClick(box.field, Key.Key_Return)
    assert weather.selected.label == ("wind",)
    assert len(weather.canvas.marks.found) == 2
    QTest.keyClick(box.field, Key.Key_Escape)
    assert not len(weather.canvas.marks.found)


def test_like_leaves_merge_and_a_click_draws_them_apart(viewer):
    viewer.open("Weather with the day column")
    viewer.commands.merged.trigger()
    assert sorted(card.rows for card in viewer.cards) == [5, 9, 14]
    viewer.click(1)
    assert len(viewer.cards) == 15
    assert viewer.selected.rows == 1


def test_a_textbook_table_gives_answers_until_rates_are_asked_for(weather):
    weather.set(class_weight=(("N", 3),))
    assert weather.cards[0].notes == ("14 rows", "weighted 24")
    weather.commands.rates.trigger()
    assert weather.cards[0].notes == ("64% of 14",)
    assert weather.cards[weather.at("overcast")].notes == ("4 rows", "answer: P")


@pytest.mark.parametrize("first", ["yes", "no"])
def test_every_node_shows_its_rate_in_the_same_colours_whichever_class_comes_first(
    viewer, tmp_path, first
):
    bought = {"cold": 0, "warm": 5, "hot": 64}
    rows = [(g, "yes" if n < hits else "no") for g, hits in bought.items() for n in range(100)]
    rows.sort(key=lambda row: row[1] != first)
    pd.DataFrame(rows, columns=["lead", "bought"]).to_csv(tmp_path / "t.csv", index=False)
    viewer.open(tmp_path / "t.csv", method="id3")
    assert viewer.cards[0].notes == ("23% of 300",)
    leaves = {card.label[0]: (*card.title, card.aside) for card in viewer.cards[1:]}
    assert leaves == {"cold": ("0%", "yes"), "warm": ("5.0%", "yes"), "hot": ("64%", "yes")}
    assert [card.segment for card in viewer.cards] == ["", "1", "2", "3"]
    colours = Colouring(viewer.canvas.scene, theme.LIGHT)
    shown = [colours.shades[colours.keys[viewer.at(g)]].strong for g in ("cold", "hot")]
    assert shown == list(CLASS_COLOURS[:2])


def test_a_number_target_shows_means_and_no_tree_shows_the_problem(viewer, tmp_path):
    rows = [f"{'ab'[n % 2]},{100 * (n % 2) + n / 10}" for n in range(60)]
    (tmp_path / "prices.csv").write_text("\n".join(["kind,price", *rows]), encoding="utf-8")
    viewer.open(tmp_path / "prices.csv")
    assert [card.title[0] for card in viewer.cards] == ["kind?", "2.9", "103"]
    assert not viewer.commands.rates.isVisible()
    viewer.set(holdout=HoldoutMarker("kind", "nothing"), prune="reduced-error")
    assert viewer.canvas.scene is None
    assert viewer.canvas.message == viewer.document.problem != ""
    with pytest.raises(UserError, match="no tree"):
        viewer.view.picture(True)


def test_pictures_are_light_whole_and_escape_text(viewer, tmp_path, qapp):
    names = ["<b>&amp;</b>", "西瓜", "доход"]
    rows = [f"{names[n % 3]},{'xyz'[n % 3]}" for n in range(30)]
    (tmp_path / "odd.csv").write_text("\n".join(["kind,a<b", *rows]), encoding="utf-8")
    viewer.open(tmp_path / "odd.csv", method="id3")
    viewer.key(Key.Key_Space)
    theme.apply(qapp, theme.DARK)
    whole, part = viewer.view.picture(True), viewer.view.picture(False)
    assert {*names, "a<b:"} <= set(ElementTree.fromstring(whole.svg()).itertext())
    assert "+ 3 leaves" in ElementTree.fromstring(part.svg()).itertext()
    image = QImage.fromData(whole.png())
    assert image.pixelColor(0, 0) == QColor("white")
    assert all(has_colour(image, theme.class_colour(code)) for code in range(3))
    assert whole.pdf().startswith(b"%PDF")


def test_a_legend_without_room_for_all_starts_with_the_leaves_drawn(app, tmp_path):
    classes = [f"a kind with a long name {n:02}" for n in range(20)]
    rows = [("rare", name) for name in classes] + [("x", classes[18]), ("y", classes[19])] * 30
    pd.DataFrame(rows * 2, columns=["sign", "class"]).to_csv(tmp_path / "t.csv", index=False)
    viewer = Viewer(app).open(tmp_path / "t.csv", method="id3")
    _, *named, more = [s.words for s in viewer.view.legend.key.shapes if isinstance(s, Text)]
    assert more == f"+ {len(classes) - len(named)} more"
    assert len(named) < len(classes) and sorted(named[:2]) == classes[18:]


def test_a_found_node_is_never_left_under_the_map(app):
    viewer = Viewer(app).open("Bank loans (made up)", method="id3")
    canvas, box = viewer.canvas, viewer.view.find_box
    canvas.zoom_by(1.2)
    app.qtbot.keyClicks(box.field, "yes")
    app.settle()
    for _ in range(40):
        QTest.keyClick(box.field, Key.Key_Return)
        app.settle()
        corners = canvas.scene.boxes[canvas.marks.selected].reshape(2, 2)
        card = QRectF(*(QPointF(*canvas.camera.to_screen(corner)) for corner in corners)).toRect()
        assert canvas.minimap.isVisible() and not card.intersects(canvas.minimap.geometry())
        assert canvas.rect().contains(card)


def test_without_scroll_phases_fingers_pan_and_a_wheel_zooms(weather, monkeypatch):
    monkeypatch.setattr("dtree_gui.canvas.touchpad.HAS_PHASES", False)
    canvas, point = weather.canvas, QPointF(50, 50)
    start = canvas.camera
    weather.wheel(point, 2)
    zoomed = canvas.camera
    assert zoomed.zoom > start.zoom
    for notches in (-0.25, -1):  # in one stroke, the second is a whole notch by chance
        weather.wheel(point, notches)
    assert canvas.camera.zoom == zoomed.zoom and canvas.camera != zoomed
