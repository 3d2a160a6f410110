"""A campaign, a tariff and a loan cut-off, done in the window."""

import io

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication, QMenu

from dtree_gui.table.measure_menu import fill_measure_menu
from engine.learning.spec import Role
from tests.engine.segments.test_decisions import loans
from tests.engine.targets.test_effect import campaign
from tests.engine.targets.test_rate import policies


def opened(app, tmp_path, frame):
    frame.to_csv(tmp_path / "t.csv", index=False)
    return app.open(tmp_path / "t.csv")


def answer_the_question(app, label):
    remedies = (remedy for notice in app.document.table.notices for remedy in notice.remedies)
    app.document.apply_remedy(next(remedy for remedy in remedies if remedy.label == label))
    app.settle()


def dialog_of(app, command):
    command.trigger()
    app.settle()
    return QApplication.activeModalWidget()


def visit_every_tab(app):
    for index in range(app.space.tabs.count()):
        app.space.tabs.setCurrentIndex(index)
        app.document.selection.select(int(app.document.tree.ids[-1]))
        app.settle()
    app.space.tabs.setCurrentIndex(0)
    app.settle()


def notes_of(app):
    return [note for card in app.space.tree_view.canvas.scene.cards for note in card.notes]


def test_a_campaign_is_one_answer_and_one_sentence_away(app, tmp_path):
    answer_the_question(opened(app, tmp_path, campaign(8000)), "Yes: “mail”")
    assert not app.document.table.notices and app.space.grow.method.values == ["auto", "cart"]
    dialog = dialog_of(app, app.space.segments.commands.money)
    for gap, text in [(dialog.action, "mail"), (dialog.cost, "3"), (dialog.value, "50")]:
        app.qtbot.keyClicks(gap, text)
    app.settle()
    assert "where the effect is above +6.0 points" in dialog.result_text.text()
    dialog.accept()
    visit_every_tab(app)
    assert {"Mail", "Don't mail"} <= {*notes_of(app)}
    assert "for treating all and 0 for none" in app.document.verdict.sentence
    app.qtbot.keyClicks(app.space.what_if.input, "age=20\r")
    app.settle()
    assert app.space.what_if.view.result.text().startswith("Mail: effect +1")


def test_no_is_an_answer_too(app, tmp_path):
    answer_the_question(opened(app, tmp_path, campaign(300)), "No")
    assert not app.document.table.notices and app.document.tree.classes


def test_a_tariff_with_a_measure_that_colours_it(app, tmp_path):
    frame = policies(6000).rename(columns={"years": "exposure"})
    answer_the_question(opened(app, tmp_path, frame), "Yes, show rates")
    assert not app.space.segments.commands.money.isVisible()
    fill_measure_menu(menu := QMenu(), app.document, app.document.table.column("age"))
    next(entry for entry in menu.actions() if entry.text() == "Mean age").trigger()
    visit_every_tab(app)
    assert f"Mean age: {frame.age.mean():.4g}" in notes_of(app)
    colours = app.space.tree_view.commands.colour_menu
    colours.aboutToShow.emit()
    colours.actions()[1].trigger()
    app.settle()
    assert app.space.tree_view.canvas.scene.measure.name == "Mean age"
    app.space.tabs.setCurrentWidget(app.space.segments)
    app.settle()
    app.space.segments.copy_all.trigger()
    app.settle()
    pasted = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t")
    assert np.average(pasted["Mean age"], weights=pasted.rows) == pytest.approx(frame.age.mean())
    QApplication.clipboard().clear()
    dialog = dialog_of(app, app.space.segments.commands.break_down)
    assert dialog.table.model().index(0, 1).data().split()[1] == "is"
    dialog.column.setCurrentText("area")
    app.settle()
    assert dialog.table.model().rowCount() >= app.document.tree.leaf_count


def test_another_target_that_cannot_have_an_exposure_drops_it(app, tmp_path):
    opened(app, tmp_path, policies(500)).document.set_role("Use", ["years"], Role.EXPOSURE)
    app.document.set_role("Change", ["area"], Role.TARGET)
    app.settle()
    assert len(app.document.tree.classes) == 3


def test_a_balanced_table_is_asked_for_its_true_rate_with_the_money(app, tmp_path):
    opened(app, tmp_path, loans())
    dialog = dialog_of(app, app.space.segments.commands.money)
    assert not dialog.true_rate.isVisible()
    dialog.reject()
    opened(app, tmp_path, loans().groupby("loan").head(600))
    dialog = dialog_of(app, app.space.segments.commands.money)
    assert dialog.true_rate.isVisible()
    app.qtbot.keyClicks(dialog.true_rate, "2")
    dialog.accept()
    app.settle()
    tree = app.document.tree
    assert tree.target.level(tree.real_totals[0]) == pytest.approx(0.02)
    assert "t a true rate of 2%" in app.document.verdict.sentence


def test_a_measure_is_typed_and_a_wrong_one_cannot_be_accepted(app, tmp_path):
    dialog = dialog_of(opened(app, tmp_path, loans(500)), app.space.segments.commands.measures)
    app.qtbot.keyClicks(dialog.lines[0][1], "SUM([amount]")
    assert "closing bracket" in dialog.problem.text() and not dialog.ok.isEnabled()
    app.qtbot.keyClicks(dialog.lines[0][1], ")")
    dialog.accept()
    app.settle()
    assert app.space.node.measures.text() == f"SUM([amount]): {loans(500).amount.sum():,.0f}"
