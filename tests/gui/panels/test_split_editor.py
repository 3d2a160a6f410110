import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.cases.answer import classify_text
from engine.explain.hand_changes import changes_by_hand
from engine.model.options import Share

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


def editor_on(app, column):
    app.space.shaping.ask_for_split(column)
    app.settle()
    return QApplication.activeModalWidget()


def lines(editor, columns=2):
    view = editor.branches
    tops = map(view.topLevelItem, range(len(editor.draft.tallies)))
    return [tuple(top.text(column) for column in range(columns)) for top in tops]


def place_of(editor, text):
    (item,) = editor.branches.findItems(text, Qt.MatchFlag.MatchRecursive)
    return editor.branches.visualItemRect(item).center()


def type_cuts(app, editor, text):
    editor.cuts.selectAll()
    QTest.keyClicks(editor.cuts, text)
    app.settle()


def do(app, action):
    assert action.isEnabled()
    action.trigger()
    app.settle()


@pytest.fixture
def loans(app, tmp_path):
    rng = np.random.default_rng(0)
    amount = rng.integers(100, 9000, 600).astype(float)
    risk = 0.05 + 0.35 * (amount > 2000) + 0.45 * (amount > 5000)
    columns = {
        "amount": np.where(np.arange(600) < 40, np.nan, amount),
        "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 600), "D"),
        "age": rng.integers(18, 70, 600),
        "outcome": np.where(rng.random(600) < risk, "bad", "good"),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "loans.csv", index=False)
    app.open(tmp_path / "loans.csv")
    app.document.set_spec("Look for", class_of_interest="bad")
    app.settle()
    do(app, app.space.shaping.start_empty)
    return pd.DataFrame(columns)


def test_rows_follow_a_dragged_category(app):
    editor = editor_on(app.open("Weather"), "outlook")
    view = editor.branches.viewport()
    QTest.mousePress(view, LEFT, pos=place_of(editor, "rainy"))
    QTest.mouseMove(view, place_of(editor, "sunny"))
    app.settle()
    assert lines(editor) == [("sunny or rainy", "10"), ("overcast", "4"), ("rainy", "0")]
    assert editor.score.text() == "Gain 0.226, against 0.247 for the method's “outlook”."
    QTest.mouseRelease(view, LEFT)
    assert lines(editor) == [("sunny or rainy", "10"), ("overcast", "4")]
    QTest.keyClick(editor.branches, Key.Key_Right)
    assert lines(editor) == [("sunny", "5"), ("overcast or rainy", "9")]
    app.click(editor.ok)
    assert [child.rows for child in app.document.tree.root.children] == [5, 9]


def test_cuts_by_mouse_and_keyboard(app, loans):
    editor = editor_on(app, "age")
    chart = editor.chart
    type_cuts(app, editor, "30")
    QTest.mousePress(chart, LEFT, pos=QPoint(round(chart.across((30,))[1]), 50))
    QTest.mouseMove(chart, QPoint(chart.width() // 2, 50))
    (middle,) = editor.draft.breaks
    assert abs(middle - loans.age.median()) <= 1
    assert lines(editor)[0] == (f"up to {middle:g}", str((loans.age <= middle).sum()))
    QTest.mouseRelease(chart, LEFT)
    QTest.mouseClick(chart, LEFT, pos=QPoint(chart.width() // 5, 50))
    low = editor.draft.breaks[0]
    QTest.keyClick(chart, Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert editor.cuts.text() == f"{low + 1:g}, {middle:g}"
    for _ in range(30):
        QTest.keyClick(chart, Key.Key_Right)
    assert editor.draft.breaks == (middle - 1, middle)
    QTest.keyClick(chart, Key.Key_Delete)
    QTest.keyClick(chart, Key.Key_Plus)
    assert len(editor.draft.breaks) == 2
    for cut in editor.draft.breaks:
        place = QPoint(round(chart.across((cut,))[1]), 50)
        QTest.mouseClick(chart, Qt.MouseButton.RightButton, pos=place)
    assert editor.draft.breaks == () and not editor.ok.isEnabled()


def test_typed_cuts(app, loans):
    editor = editor_on(app, "age")
    for text, says in [("old", "“old” is not a number"), ("9", "same way"), ("9, 40", "no rows")]:
        type_cuts(app, editor, text)
        assert says in editor.score.text()
        assert editor.ok.isEnabled() == (text == "9, 40")
    type_cuts(app, editor, "30,50")
    assert editor.draft.breaks == (30, 50)
    editor.column.setCurrentText("opened")
    app.settle()
    type_cuts(app, editor, "2020-12-31, 2021-12-31")
    QTest.keyClick(editor.cuts, Key.Key_Return)
    app.settle()
    years = loans.opened.dt.year.value_counts().sort_index().tolist()
    assert [child.rows for child in app.document.tree.root.children] == years


def test_a_tree_from_nothing_is_banded_merged_locked_and_reopened(app, loans, tmp_path):
    document, shaping = app.document, app.space.shaping
    assert document.tree.leaf_count == 1 and not document.verdict.notices
    document.set_options("Limit", min_leaf=Share(5))
    app.settle()
    editor = editor_on(app, "amount")
    editor.suggestions.trend.setCurrentText("with falling rates")
    app.settle()
    assert editor.score.text().startswith("There are no 3 bands of at least 30 rows with falling")
    editor.suggestions.trend.setCurrentText("with rising rates")
    app.settle()
    assert editor.draft.breaks == pytest.approx((2000, 5000), abs=300)
    assert lines(editor)[-1] == ("blank", "40")
    app.click(editor.round)
    assert all(cut % 100 == 0 for cut in editor.draft.breaks)
    type_cuts(app, editor, "2000,5000,7000")
    editor.blanks.setCurrentIndex(editor.blanks.values.index(1))
    app.click(editor.ok)
    document.selection.select(document.tree.root.children[0].id)
    shaping.split_on("age")
    app.settle()
    document.selection.select(document.tree.root.children[3].id)
    assert not shaping.merge_next.isEnabled()
    do(app, shaping.merge_previous)
    document.set_spec("Lock", locked=True)
    app.space.saving.save_to(tmp_path / "loans.dtree")
    app.settle()
    app.open("Weather").open(tmp_path / "loans.dtree")
    root = document.tree.root
    assert (root.split.breaks, root.split.blank_branch) == ((2000, 5000), 1)
    assert [child.is_leaf for child in root.children] == [False, True, True]
    assert root.children[2].rows == (loans.amount > 5000).sum()
    assert classify_text(document.tree, "amount=6000", document.table).prediction == "bad"
    assert changes_by_hand(document.study)[0].text == "Started from an empty tree."
    assert "flatters" in document.verdict.sentence and not document.study.idle_edits


def test_merging_leaves_the_other_branches_as_they_were(app):
    document = app.open("Weather").document
    document.selection.select(document.tree.root.children[1].id)
    do(app, app.space.shaping.merge_previous)
    merged, rainy = document.tree.root.children
    assert (merged.rows, rainy.split.field.name) == (9, "wind")
