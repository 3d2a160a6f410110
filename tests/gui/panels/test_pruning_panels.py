"""The Grow and Prune panels, the verdict and the Evaluation tab, with real clicks and keys."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from dtree_gui.panels.segments.money_dialog import MoneyDialog
from dtree_gui.state import shown_tree
from dtree_gui.table import browsing
from engine.evaluate.row_answers import answers_for_rows
from engine.model.options import HoldoutMarker
from tests.engine.learning.test_pruning import churn
from tests.engine.random_tables import random_frame

LOANS = "Bank loans (made up)"


def choose(app, choice, value):
    choice.showPopup()
    view = choice.view()
    view.setCurrentIndex(view.model().index(choice.values.index(value), 0))
    QTest.keyClick(view, Qt.Key.Key_Return)
    app.settle()


def enter(app, field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    app.settle()


def open_frame(app, tmp_path, frame):
    frame.to_csv(tmp_path / "table.csv", index=False)
    return app.open(tmp_path / "table.csv")


def verdict(app):
    return app.window.statusBar().verdict.text()


def test_method_criterion_and_limits_regrow_and_undo(app):
    grow, document = app.open("Weather").space.grow, app.document
    assert "only 14 rows" in grow.reason.text()
    choose(app, grow.method, "cart")
    choose(app, grow.criterion, "gain")
    assert (document.tree.recipe.method, document.tree.recipe.criterion) == ("cart", "gain")
    app.click(grow.limits_fold.heading)
    enter(app, grow.limits["max_depth"], "1")
    assert (document.tree.depth, grow.limits_fold.heading.text()) == (1, "Limits (1 set)")
    enter(app, grow.limits["max_depth"], "")
    assert document.tree.depth > 1
    for _ in range(4):
        app.space.menus.undo.trigger()
    app.settle()
    assert (grow.method.value, document.tree.leaf_count, document.is_modified) == ("auto", 5, False)


def test_a_number_target_drops_the_options_that_need_classes(app):
    space = app.open(LOANS).space
    choose(app, space.grow.criterion, "gini")
    choose(app, space.prune.method, "pessimistic")
    choose(app, space.menus.target.choice, "income")
    assert not app.document.tree.target.choices
    assert "RMSE" in verdict(app)
    assert space.grow.weights.isHidden()
    assert "pessimistic" not in space.prune.method.values


def test_typed_class_weights(app):
    grow = app.open(LOANS).space.grow
    app.click(grow.limits_fold.heading)
    choose(app, grow.weights.kind, "typed")
    choose(app, grow.weights.label, "no")
    enter(app, grow.weights.weight, "3")
    tree = app.document.tree
    assert dict(zip(tree.classes, tree.target.class_weights, strict=True)) == {"no": 3, "yes": 1}
    assert tree.root.rows == pytest.approx(500)


def test_stepping_through_the_watermelon(app):
    stepper = app.open("Watermelon").space.prune.stepper
    app.click(stepper.start)
    seen = [(app.document.tree.leaf_count, stepper.score.text()[:5])]
    while stepper.forward.isEnabled():
        app.click(stepper.forward)
        seen.append((app.document.tree.leaf_count, stepper.score.text()[:5]))
    assert seen == [(11, "42.9%"), (9, "57.1%"), (9, "57.1%"), *[(7, "71.4%")] * 3]
    assert "not the finished tree" in verdict(app)
    app.click(stepper.done)
    assert "71.4% right on the pruning rows" in verdict(app)
    assert not app.document.is_modified


def test_ties_and_stopping_on_the_watermelon(app):
    prune = app.open("Watermelon").space.prune
    app.click(prune.keep_ties)
    assert app.document.tree.leaf_count == 3
    choose(app, prune.method, "none")
    assert app.document.tree.leaf_count == 11
    assert "42.9% right on the hold-out rows (3 of 7)" in verdict(app)
    choose(app, prune.method, "pre-pruning")
    assert verdict(app).endswith("71.4% right on the pruning rows (5 of 7)  ·  3 leaves")
    assert prune.method.currentText() == "Pre-pruning"
    choose(app, prune.method, "none")
    assert app.document.tree.leaf_count == 11


def test_a_pruning_that_needs_a_holdout_takes_one_and_says_so(app):
    prune = app.open(LOANS).space.prune
    choose(app, prune.method, "reduced-error")
    assert "30% of the rows (150)" in prune.note.text()
    app.click(prune.holdout_fold.heading)
    enter(app, prune.holdout.share, "20")
    assert app.document.tree.root.rows == 400


def test_the_slider_resizes_without_regrowing_and_is_one_undo_step(app):
    chooser, document = app.open(LOANS).space.prune.size_chooser, app.document
    choose(app, app.space.grow.method, "cart")
    grown, chosen, sizes = document.study.fit.grown, document.tree.leaf_count, []
    names = [series.name for series in chooser.chart.plot.series]
    assert names == ["training", "unseen", "this tree"]
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_End):
        QTest.keyClick(chooser.slider, key)
        sizes.append(document.tree.leaf_count)
        assert document.study.fit.grown is grown
        assert chooser.chart.plot.marker == sizes[-1]
    assert sizes[0] == 1 < sizes[1] < sizes[2] < sizes[3] == grown.leaf_count
    document.undo()
    assert document.tree.leaf_count == chosen


def test_a_drag_over_many_rows_answers_them_only_at_the_size_where_it_rests(app, monkeypatch):
    slider, answered = app.open(LOANS).space.prune.size_chooser.slider, []
    monkeypatch.setattr(shown_tree, "MANY_ROWS", 10)
    monkeypatch.setattr(shown_tree, "SLIDER_REST", 1.0)
    monkeypatch.setattr(
        browsing,
        "answers_for_rows",
        lambda study, progress: answered.append(study) or answers_for_rows(study, progress),
    )
    for stop in (1, 2, 3):
        slider.setValue(stop)
    app.settle()
    assert answered == [app.document.study]


def test_cancel_puts_the_controls_back(app, tmp_path):
    open_frame(app, tmp_path, churn(3000))
    tree, method = app.document.tree, app.space.grow.method
    QTest.keyClick(method, Qt.Key.Key_Down)
    assert app.document.is_stale
    assert verdict(app) == "The tree on show is out of date."
    app.window.statusBar().cancel.click()
    app.settle()
    assert (app.document.tree, method.value) == (tree, "auto")


def test_options_that_cannot_be_met_show_their_cause_and_can_be_undone(app):
    document = app.open("Weather").document
    document.set_options("Change Hold-out", holdout=HoldoutMarker("wind", "gale"))
    app.settle()
    assert document.tree is None
    assert "“gale”" in document.problem
    document.undo()
    assert document.tree.leaf_count == 5


def test_a_notice_offers_its_remedy(app, tmp_path):
    frame = churn(3000)
    frame.insert(0, "refund", (frame.iloc[:, -1] == "left") * 20)
    bar = open_frame(app, tmp_path, frame).window.notices
    assert bar.message.text.startswith("Is “refund” known beforehand?")
    buttons = bar.findChildren(type(app.window.statusBar().cancel))
    app.click(next(button for button in buttons if not button.isHidden()))
    assert "AUC" in verdict(app)
    assert not bar.isVisible()  # a rare class is no cause for a warning


def test_with_money_no_row_is_called_wrong(app):
    app.open(LOANS).space.bring_forward("data")
    app.space.segments.commands.money.trigger()
    dialog = app.window.findChild(MoneyDialog)
    app.qtbot.keyClicks(dialog.cost, "5")
    app.qtbot.keyClicks(dialog.value, "50")
    assert app.space.data.bar.wrong.isVisible()
    dialog.accept()
    app.settle()
    assert not app.space.data.bar.wrong.isVisible()  # a call that saves nobody is no mistake


def test_a_confusion_cell_selects_its_rows(app):
    space = app.open(LOANS).space
    space.tabs.setCurrentWidget(space.evaluation)
    app.settle()
    matrix = space.evaluation.confusion
    cell = matrix.model().index(0, 1)
    app.click(matrix.viewport(), matrix.visualRect(cell).center())
    rows = app.document.selection.row_filter.rows
    assert len(rows) == int(cell.data()) > 0
    assert {app.document.table.column("repaid").text(row) for row in rows} == {
        app.document.tree.classes[0]
    }
    assert "90% of the time (AUC 0.89" in space.evaluation.curves.summary.text()


def test_a_compared_method_is_adopted_by_a_click(app):
    space = app.open(LOANS).space
    space.bring_forward("compare")
    app.settle()
    comparison = space.evaluation.comparison
    leaves = comparison.cells[2][2].text()
    app.click(comparison.buttons[2])
    assert (app.document.options.method, str(app.document.tree.leaf_count)) == ("c45", leaves)
    assert comparison.cells[2][0].text()[:5] in space.evaluation.summary.text()
    assert comparison.buttons[2].text() == "In use"


@pytest.mark.parametrize("classes", [0, 3])
def test_every_part_of_the_evaluation_is_drawn(app, tmp_path, classes):
    tab = open_frame(app, tmp_path, random_frame(1, classes, rows=120)).space.evaluation
    app.space.tabs.setCurrentWidget(tab)
    app.settle()
    assert not tab.grab().isNull()
    assert tab.confusion.isVisible() == bool(classes)
    assert tab.comparison.again.isVisible() and not tab.comparison.contenders  # until it is asked
    assert len(tab.curves.charts[0].plot.series) == 2
    assert sum(bar.value for bar in tab.importance.chart.bars) == pytest.approx(1)


def test_the_rows_of_a_confusion_cell_show_the_answers_that_it_counts(app):
    space = app.open(LOANS).space
    choose(app, space.grow.method, "id3")  # right on every row that it has seen
    app.press("Alt+4")
    matrix, data = space.evaluation.confusion, space.data
    own, cell = data.model.answers, matrix.model().index(0, 1)
    app.click(matrix.viewport(), matrix.visualRect(cell).center())
    rows, answer = data.model.rows, app.document.tree.classes[1]
    assert {own.label(row) for row in rows} != {answer}
    assert {data.model.answers.label(row) for row in rows} == {answer}
    assert data.bar.wrong.text() == f"✗ {cell.data()} wrong"
    assert data.grid.corner.subtitle == "when unseen"
    app.click(data.bar.show_all)
    assert data.model.answers is own and data.grid.corner.subtitle == "and probability"


def test_the_size_chart_names_its_measure_and_has_its_ring_at_the_verdict(app, tmp_path):
    prune = open_frame(app, tmp_path, churn(3000)).space.prune
    chart = prune.size_chooser.chart
    assert chart.plot.y.title == "AUC"
    assert f"AUC {chart.plot.series[-1].y[0]:.2f}" in verdict(app)
    app.open("Watermelon")  # too few rows to test
    assert [series.name for series in chart.plot.series] == ["training"]
