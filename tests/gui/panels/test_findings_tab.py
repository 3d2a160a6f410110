"""The findings in the window, and the calm that the window is to keep."""

from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)

from dtree_gui.files.destination import export_path
from dtree_gui.panels.findings_tab import Claim
from dtree_gui.table.rename_dialog import RenameDialog
from dtree_gui.widgets import theme
from dtree_gui.widgets.bar_chart import BarChart
from dtree_gui.widgets.fields import Choice
from dtree_gui.widgets.grid_table import GridTable
from dtree_gui.widgets.headline import RewordDialog
from engine.drawing.colouring import Colouring
from engine.model.conditions import rule_of, rule_text
from tests.engine.findings.test_findings import customers, parties
from tests.gui.prompts import choosing

CONTROLS = QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit, QSlider, QTabBar


def opened(app, tmp_path, frame):
    frame.to_csv(tmp_path / "t.csv", index=False)
    return app.open(tmp_path / "t.csv")


@pytest.fixture
def churn(app, tmp_path):
    return opened(app, tmp_path, customers())


def headline(app):
    return app.space.tree_view.headline.button


def test_the_headline_stands_above_the_tree_and_leads_to_its_node(churn):
    assert headline(churn).isVisible() and headline(churn).sentence.startswith("Churn is ")
    churn.click(headline(churn))
    rule = rule_text(rule_of(churn.document.selection.node))
    assert rule == "plan is monthly and months is up to 18"
    fold = churn.space.node.differences
    churn.click(fold.heading)
    assert fold.text.text().startswith("app is on for ")


def test_each_claim_leads_to_its_node_or_its_rows(churn):
    tab, selection, frame = churn.space.findings, churn.document.selection, customers()
    churn.press("Alt+2")
    churn.click(tab.findChildren(BarChart)[0], QPoint(200, 5))
    assert churn.space.data.grid.isVisible()
    assert churn.space.data.model.rows.tolist() == np.flatnonzero(frame.plan == "monthly").tolist()
    churn.click(tab.findChildren(Claim)[1])
    assert selection.node.split.field.name == "months" and churn.space.tree_view.isVisible()
    churn.press("Alt+2")
    table = tab.findChild(GridTable)
    churn.click(table.viewport(), table.visualRect(table.model().index(0, 1)).center())
    assert str(selection.node.segment) == table.model().index(0, 0).data()
    table.copy_table.trigger()
    assert QApplication.clipboard().text().startswith("#\tSegment\tRows\tExpected")


def test_a_reworded_headline_gives_way_when_the_figures_change(churn):
    churn.click(churn.space.tree_view.headline.reword)
    dialog = churn.window.findChild(RewordDialog)
    dialog.words.setPlainText("<b>New</b> monthlies\nleave")
    churn.click(dialog.ok)
    assert headline(churn).sentence == "<b>New</b> monthlies leave"
    churn.document.set_options("Limit", max_depth=1)
    churn.settle()
    assert headline(churn).sentence.startswith("Churn is ")
    churn.press("Ctrl+Z")
    assert headline(churn).sentence == "<b>New</b> monthlies leave"


def test_a_rename_shows_everywhere_and_regrows_not_even_a_locked_tree(churn):
    document, space = churn.document, churn.space
    document.set_spec("Lock", locked=True)
    fit, dialog = document.study.fit, RenameDialog(churn.window, document, "plan")
    dialog.title.setText("Months")
    dialog.accept()
    assert "called “Months” already" in dialog.remark.text()
    dialog.title.setText("Contract")
    dialog.accept()
    churn.settle()
    assert document.study.fit is fit and "Contract is monthly" in headline(churn).sentence
    assert space.tree_view.canvas.scene.cards[0].title == ("Contract?",)
    assert space.node.sentence.text().startswith("Splits on “Contract”")
    assert space.data.model.title_of(3) == "Contract"


def test_a_nodes_caption_counts_the_rows_that_are_held_out_too(churn):
    document = churn.document
    document.set_options("Hold out", holdout=0.25)
    churn.settle()
    node = next(n for n in document.tree.root.children if "monthly" in rule_text(rule_of(n)))
    document.selection.select(node.id)
    count = (customers().plan == "monthly").sum()
    wanted = f"{count:,} of 3,000 rows ({count - node.rows:.0f} held out): plan is monthly"
    assert churn.space.data.bar.caption.text() == wanted


def test_the_first_picture_shows_the_highest_leaf_of_a_large_tree(app, tmp_path):
    frame = customers(6000)
    frame.loc[(frame.a > 1) & (frame.b > 0.5) & (frame.c > 0), "churn"] = "yes"
    opened(app, tmp_path, frame).document.set_options("Change", method="cart", cp=0, min_leaf=10)
    app.settle()
    tree, scene = app.document.tree, app.space.tree_view.canvas.scene
    highest = tree.leaf_ids[tree.target.level(tree.totals[tree.leaf_ids]).argmax()]
    assert any(card.is_folded for card in scene.cards) and scene.find(highest) is not None


def test_a_class_keeps_its_colour_when_another_is_looked_for(app, tmp_path):
    canvas = opened(app, tmp_path, parties()).space.tree_view.canvas
    colours = Colouring(canvas.scene, theme.LIGHT).classes
    for name in ("red", "blue"):
        app.document.set_spec("Look", class_of_interest=name)
        app.settle()
        assert Colouring(canvas.scene, theme.LIGHT).classes == colours


def commands_in(menu):
    menu.aboutToShow.emit()
    shown = [each for each in menu.actions() if each.isVisible() and not each.isSeparator()]
    return sum(commands_in(each.menu()) if each.menu() else 1 for each in shown)


def test_the_window_is_calm_and_the_tree_has_its_room(churn):
    window, space = churn.window, churn.space
    shown = [each for each in window.findChildren(QWidget) if not each.visibleRegion().isEmpty()]
    assert len([each for each in shown if isinstance(each, CONTROLS)]) < 36
    assert sum(map(commands_in, window.menus.values())) < 100
    canvas = space.tree_view.canvas
    assert canvas.width() * canvas.height() >= 0.4 * 1366 * 768
    assert {space.grow.criterion, space.prune.method, space.what_if.input} <= set(shown)
    for choice in (each for each in shown if isinstance(each, Choice)):
        assert not any("Usual" in choice.itemText(n) for n in range(choice.count()))


def test_the_table_takes_the_whole_middle_in_its_own_tab_and_find_goes_there(churn):
    data = churn.space.data
    assert not data.grid.isVisible()
    churn.press("Alt+5")
    assert data.grid.height() > 500
    churn.press("Ctrl+F")
    assert data.bar.field.hasFocus()
    data.commands.copy_table.trigger()
    churn.settle()
    assert len(QApplication.clipboard().text().split("\n")) == 3001
    churn.press("Alt+1")
    assert data.bar.isVisible() and not data.grid.isVisible()
    churn.press("Ctrl+F")
    assert churn.space.tree_view.find_box.field.hasFocus()


def test_the_methods_own_criterion_does_not_follow_to_another_method(app):
    grow = app.open("Weather").space.grow
    for choice, value in [(grow.method, "id3"), (grow.criterion, "gini"), (grow.criterion, "gain")]:
        choice.setCurrentIndex(choice.values.index(value))
        app.settle()
    grow.method.setCurrentIndex(grow.method.values.index("c45"))
    app.settle()
    assert (grow.criterion.value, app.space.prune.method.value) == ("gain-ratio", "pessimistic")


def test_an_export_is_offered_for_opening_and_its_folder_is_remembered(churn, tmp_path):
    (folder := tmp_path / "out").mkdir()
    exporting, news = churn.space.exporting, churn.window.notices.news
    for key, name, offers in ("python", "t.py", 1), ("rules", "t.txt", 2):
        with choosing(folder / name):
            exporting._choose(key)
        churn.settle()
        assert len(news.banner.offers) == offers
    with mock.patch.object(QDesktopServices, "openUrl") as open_url:
        churn.document.exported.emit("Exported.", folder / "t.txt")
        churn.settle()
        churn.click(next(b for b in news.findChildren(QPushButton) if b.isVisible()))
    assert Path(open_url.call_args.args[0].toLocalFile()) == folder / "t.txt"
    assert export_path(churn.document, " tree.pptx") == folder / "t tree.pptx"


def test_dark_can_be_chosen_and_is_remembered(app):
    theme.choose_appearance("dark")
    assert theme.scheme() is theme.DARK and theme.appearance() == "dark"
    theme.choose_appearance("light")
    assert theme.scheme() is theme.LIGHT


def test_of_three_classes_none_is_said_to_be_looked_for_until_one_is_chosen(app, tmp_path):
    chooser = opened(app, tmp_path, parties()).space.menus.target.class_of_interest
    assert chooser.currentText() == "every class"
    for place, is_about_all in [(1, False), (0, True)]:
        chooser.setCurrentIndex(place)
        chooser.activated.emit(place)
        app.settle()
        assert app.document.tree.is_about_all_classes is is_about_all
        assert chooser.currentIndex() == place


def test_a_large_window_keeps_the_page_narrow_and_its_rows_low(app):
    app.window.resize(1920, 1080)
    app.open("Bank loans (made up)").press("Alt+2")
    app.qtbot.wait(100)
    page, line = app.space.findings.area.widget(), app.window.fontMetrics().height()
    assert page.width() < app.space.findings.width() - 10 * line
    assert page.findChild(GridTable).rowHeight(0) < 3 * line
