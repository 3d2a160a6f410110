import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel

from engine.learning.spec import Role
from engine.model.tree_shape import Origin

LEFT = Qt.MouseButton.LeftButton
SUNNY, OVERCAST = 1, 2


def cells(view):
    model = view.model()
    columns = range(model.columnCount())
    return [[model.index(row, c).data() for c in columns] for row in range(model.rowCount())]


def click_row(app, view, text):
    row = [line[0] for line in cells(view)].index(text)
    index = view.model().index(row, 0)
    view.scrollTo(index)
    app.qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
    app.settle()


def shown_texts(widget):
    return [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]


def select(app, node_id):
    app.document.selection.select(node_id)
    app.settle()


def trigger(app, action):
    assert action.isEnabled()
    action.trigger()
    app.settle()


def open_dialog(app, button):
    app.click(button)
    return QApplication.activeModalWidget()


@pytest.fixture
def panel(app):
    return app.open("Weather").space.node


def test_the_weather_root_shows_the_textbooks_figures(app, panel):
    assert panel.headline.text() == "All 14 rows: 9 P, 5 N"
    assert cells(panel.table) == [
        ["outlook", "0.247", "0.156", "0.343"],
        ["humidity", "0.152", "0.152", "0.367"],
        ["wind", "0.048", "0.049", "0.429"],
        ["temperature", "0.029", "0.019", "0.440"],
    ]
    assert panel.table.visibleRegion().boundingRect() == panel.table.rect()
    app.click(panel.detail.fold.heading)
    formula = "0.940 − (5/14·0.971 + 4/14·0 + 5/14·0.971) = 0.247"
    assert formula in shown_texts(panel)
    app.click(panel.detail.working.copy)
    assert formula in QGuiApplication.clipboard().text()
    for information in ("1.000", "0.985", "1.557"):
        app.qtbot.keyClick(panel.table, Qt.Key.Key_Down)
        assert any(t.startswith("−(") and t.endswith(information) for t in shown_texts(panel))
    assert panel.detail.outcome.text() == "Lost to “outlook”: gain 0.029 against 0.247."


def test_the_day_wins_until_c45_rules_it_out(app):
    panel = app.open("Weather with the day column").space.node
    assert cells(panel.table)[0] == ["day", "0.940", "0.247", "0"]
    app.click(panel.detail.fold.heading)
    assert "0.940 / 3.807 = 0.247" in shown_texts(panel)
    app.document.set_options("Method", method="c45")
    app.settle()
    assert [line[0] for line in cells(panel.table)] == [
        *("outlook", "humidity", "Below the average gain, 0.119", "wind", "temperature"),
        *("Too few rows in the branches", "day"),
    ]
    for _ in range(2):
        app.qtbot.keyClick(panel.table, Qt.Key.Key_Down)
    assert panel.detail.outcome.text().startswith("Ruled out. Its gain is below the average")


def test_the_watermelons_number_columns(app):
    app.open("Watermelon")
    panel, document = app.space.node, app.document
    assert "tied with “colour”" in panel.sentence.text()
    assert "“density”" in panel.set_aside.text()
    document.set_options("All rows", holdout=None, prune="none", keep_ties=False)
    document.change_work("Use", lambda work, _: work.with_role(["density", "sugar"], Role.FEATURE))
    app.settle()
    assert cells(panel.table)[0][:2] == ["texture", "0.381"]
    app.click(panel.detail.fold.heading)
    assert any(text.startswith("0.998 − (") for text in shown_texts(panel))
    for name, cut, gain in [("density", 0.3815, "0.262"), ("sugar", 0.126, "0.349")]:
        click_row(app, panel.table, name)
        assert [name, gain] in [line[:2] for line in cells(panel.table)]
        assert f"up to {cut}" in panel.detail.title.text()
        assert panel.detail.charts.isVisible() and panel.detail.charts.scores.plot.marker == (cut,)


def test_the_fish(app):
    panel = app.open("Fish").space.node
    assert panel.sentence.text().startswith("Splits on “no surfacing”")
    select(app, app.document.tree.inner_ids[1])
    assert panel.sentence.text().startswith("Splits on “flippers”")
    assert panel.rule.text() == "Where no surfacing is 1"


def test_actions_are_enabled_only_where_they_apply(app, panel):
    def enabled():
        shaping = app.space.shaping
        return [each.isEnabled() for each in (*shaping.on_node, shaping.start_empty, shaping.clear)]

    assert enabled() == [True, False, False, False, True, False, False, True, False]
    select(app, OVERCAST)
    assert enabled() == [False] * 5 + [True, True, True, False]
    assert not panel.table.isVisible()
    select(app, SUNNY)
    trigger(app, app.space.shaping.prune)
    assert enabled() == [False, True, True, True, True, False, True, True, True]
    assert panel.sentence.text() == "You pruned the tree here."
    trigger(app, app.space.shaping.restore)
    assert (app.document.tree.leaf_count, app.document.spec.edits) == (5, ())


def test_growing_by_hand_from_the_keyboard(app, panel):
    app.document.set_options("Depth", max_depth=0)
    app.settle()
    app.window.activateWindow()
    app.qtbot.waitUntil(app.window.isActiveWindow)
    app.qtbot.keyClick(panel.table, Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    app.settle()
    assert app.document.tree.leaf_count == 3
    trigger(app, app.space.shaping.grow_fully)
    assert app.document.tree.leaf_count == 5
    trigger(app, app.space.shaping.clear)
    assert app.document.tree.leaf_count == 1


def test_a_split_on_a_rival_survives_a_regrow_and_can_be_undone(app, panel):
    document = app.document
    click_row(app, panel.table, "wind")
    app.click(panel.detail.use)
    assert panel.sentence.text().startswith("You split it on “wind”")
    assert panel.table.candidate.field.name == "wind"
    document.set_options("Criterion", criterion="gini")
    app.settle()
    assert (document.tree.root.split.field.name, document.tree.root.origin) == (
        "wind",
        Origin.BY_HAND,
    )
    for expected in ("wind", "outlook"):
        trigger(app, app.space.menus.undo)
        assert document.tree.root.split.field.name == expected


def test_only_the_criterion_in_use_shows_until_the_others_are_asked_for(app):
    panel = app.open("Weather").open("Penguins").space.node
    assert {len(line) for line in cells(panel.table)} == {2}
    click_row(app, panel.table, "island")
    app.click(panel.table.others)
    assert {len(line) for line in cells(panel.table)} == {6}
    assert panel.table.candidate.field.name == "island"
    app.click(panel.table.others)
    app.document.set_options("Method", method="chaid")
    app.settle()
    titles = [panel.table.model().headerData(n, Qt.Orientation.Horizontal) for n in (1, 2, 3)]
    assert titles == ["Adjusted p", "χ²", "df"] and not panel.table.others.isVisible()


def test_the_rate_by_category(app, panel):
    app.document.set_spec("Look for", class_of_interest="P")
    app.settle()
    chart = panel.detail.categories
    assert chart.isVisible()
    assert [line[1:] for line in chart.lines] == [
        *(("sunny", 0.4, 5), ("overcast", 1, 4), ("rainy", 0.6, 5))
    ]
    chart.copy_action.trigger()
    assert not QGuiApplication.clipboard().image().isNull()


def test_a_right_click_sets_a_candidate_aside(app, panel):
    click_row(app, panel.table, "outlook")
    panel.table.customContextMenuRequested.emit(QPoint(20, 5))
    menu = QApplication.activePopupWidget()
    assert menu.actions()[-3].text() == "Set “outlook” &Aside"
    menu.actions()[-3].trigger()
    menu.close()
    app.settle()
    assert app.document.tree.root.split.field.name == "humidity"
    assert "“outlook”" in panel.set_aside.text()
    trigger(app, app.space.menus.undo)
    assert app.document.tree.root.split.field.name == "outlook"


def test_the_dialog_closes_when_its_tree_goes(app, panel):
    open_dialog(app, panel.detail.adjust)
    app.document.set_options("Method", method="cart")
    app.settle()
    assert QApplication.activeModalWidget() is None
    assert app.document.spec.edits == ()


def test_a_hidden_panel_catches_up_when_shown(app, panel):
    app.space.docks["node"].hide()
    select(app, SUNNY)
    assert panel.report is None
    app.space.docks["node"].show()
    app.settle()
    assert cells(panel.table)[0][:2] == ["humidity", "0.971"]
