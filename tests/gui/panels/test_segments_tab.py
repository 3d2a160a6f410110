"""A campaign from start to finish, on a table whose rates are known."""

import pandas as pd
import pytest
from pptx import Presentation
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from tests.gui.prompts import choosing

BOUGHT = {"cold": 2, "mild": 10, "warm": 30, "hot": 60}
LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


def leads(path, bought=BOUGHT):
    rows = [(g, "yes" if n < hits else "no") for g, hits in bought.items() for n in range(100)]
    pd.DataFrame(rows, columns=["lead", "bought"]).to_csv(path, index=False)
    return path


@pytest.fixture
def tab(app, tmp_path):
    app.open(leads(tmp_path / "leads.csv"))
    app.document.set_options("Change", method="id3")
    app.space.tabs.setCurrentWidget(app.space.segments)
    app.settle()
    return app.space.segments


def column(table, title):
    model = table.model()
    place = [each.title for each in model.columns].index(title)
    return [model.index(row, place).data() for row in range(model.rowCount())]


def click_row(app, tab, row):
    app.click(tab.table.viewport(), tab.table.visualRect(tab.table.model().index(row, 1)).center())


def dialog_of(app, command):
    command.trigger()
    app.settle()
    return QApplication.activeModalWidget()


def ok_of(dialog):
    return dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok)


def test_the_highest_rate_comes_first_and_follows_the_class_of_interest(app, tab):
    assert column(tab.table, "#") == ["4", "3", "2", "1"]
    assert column(tab.table, "Rate")[0] == "60%"
    assert column(tab.table, "Expected")[0] == "59%\n50–69%"
    assert column(tab.table, "Cum. gain")[1] == "88%\nin 50%"
    chooser = app.space.menus.target.class_of_interest
    chooser.setCurrentText("no")
    app.settle()
    assert column(tab.table, "Segment")[0] == "lead is cold"
    app.press("Ctrl+Z")
    assert (chooser.value, column(tab.table, "#")[0]) == ("yes", "4")
    header = tab.table.horizontalHeader()
    app.click(header.viewport(), QPoint(8, 8))
    assert column(tab.table, "#") == ["1", "2", "3", "4"]


def test_a_click_selects_the_node_and_its_rows_and_a_node_its_segment(app, tab):
    selection = app.document.selection
    click_row(app, tab, 1)
    assert (selection.node.segment, selection.row_filter.rows.tolist()) == (3, [*range(200, 300)])
    app.qtbot.keyClick(tab.table, Qt.Key.Key_C, CONTROL)
    app.settle()
    copied = QGuiApplication.clipboard().text().split("\n")[1].split("\t")
    assert copied[:8] == ["3", "", "lead is warm", "no", "100", "25.00%", "30", "30.00%"]
    selection.select(int(app.document.tree.segment_ids[0]))
    assert tab.table.selected.tolist() == [0]


def test_the_gains_chart_selects_the_best_segments_and_their_rows_are_saved(app, tab, tmp_path):
    app.click(tab.curves.gains, tab.curves.gains.rect().center())
    assert tab.summary.text().startswith("2 segments: 200 rows, 45% “yes”")
    assert len(app.document.selection.row_filter.rows) == 200
    for command, segments in ((tab.save_selected, {3, 4}), (tab.commands.save_rows, {1, 2, 3, 4})):
        with choosing(path := tmp_path / f"{len(segments)}.csv"):
            command.trigger()
        app.settle()
        assert pd.read_csv(path).segment.value_counts().to_dict() == dict.fromkeys(segments, 100)


def test_the_short_form_decides_the_answers_and_is_saved(app, tab, tmp_path):
    dialog = dialog_of(app, tab.commands.money)
    app.qtbot.keyClicks(dialog.cost, "50 p")
    assert "not “50 p”" in dialog.result_text.text() and not ok_of(dialog).isEnabled()
    dialog.cost.setEditText("5")
    for gap, text in [(dialog.action, "call"), (dialog.value, "100"), (dialog.currency, "$")]:
        app.qtbot.keyClicks(gap, text)
    app.settle()
    assert "“Call” pays where more than 5% of the rows" in dialog.result_text.text()
    app.click(ok_of(dialog))
    assert column(tab.table, "Answer") == ["Call", "Call", "Call", "Don't call"]
    payoffs = [cell.split("\n")[0] for cell in column(tab.table, "Payoff")]
    assert payoffs == ["$5,500", "$2,500", "$500", "$0"]
    stop = tab.curves.profit.plot.series[-1]
    assert (stop.x[0], stop.y[0]) == pytest.approx((0.75, 8500))
    app.space.saving.save_to(tmp_path / "p.dtree")
    app.settle()
    dialog = dialog_of(app.open(tmp_path / "p.dtree"), tab.commands.money)
    assert (dialog.action.text(), dialog.cost.currentText()) == ("call", "5")
    app.click(dialog.remove)
    assert not app.document.tree.policy.payoffs


def test_a_name_a_note_and_an_answer_by_hand_show_everywhere_and_are_undone(app, tab):
    click_row(app, tab, 1)
    dialog = dialog_of(app, tab.commands.name)
    app.qtbot.keyClicks(dialog.name, "<b>Warm")
    dialog.note.setPlainText("Call in May")
    dialog.answer.setCurrentText("yes, by hand")
    app.click(ok_of(dialog))
    assert column(tab.table, "Segment")[1] == "<b>Warm ✎\nlead is warm"
    assert column(tab.table, "Answer")[1] == "yes\nby hand"
    app.space.bring_forward("tree")
    card = app.space.tree_view.canvas.scene.cards[3]
    assert (card.title, card.notes) == (("<b>Warm",), ("30% yes", "100 rows", "answer: yes"))
    app.document.set_options("Change", max_depth=0)
    app.settle()
    assert any("1 segment that you" in notice.text for notice in app.document.notices)
    for names in (["<b>Warm"], []):
        app.press("Ctrl+Z")
        assert list(app.document.tree.policy.names.values()) == names


def test_a_later_file_marks_what_has_moved(app, tab, tmp_path):
    with choosing(leads(tmp_path / "later.csv", BOUGHT | {"hot": 25})):
        dialog = dialog_of(app, app.space.exporting.score_action)
    dialog.tabs.setCurrentWidget(view := dialog.later)
    assert view.headline.text().endswith("was 26% and is 17%, which is more than chance.")
    assert view.details.text().startswith("1 of 4 segments has moved by more than chance.")
    marked = view.table.model().index(0, 5).data()
    assert marked.startswith("▼ 25%") and "index 0.000" in view.details.text()
    dialog.reject()


def test_then_and_now_is_copied_and_handed_on(app, tab, tmp_path):
    with choosing(leads(tmp_path / "later.csv", BOUGHT | {"hot": 25})):
        dialog = dialog_of(app, app.space.exporting.score_action)
    dialog.rows.copy_table.trigger()
    assert len(QGuiApplication.clipboard().text().splitlines()) == 1 + 400
    dialog.tabs.setCurrentWidget(view := dialog.later)
    app.click(view.copy)
    assert "lead is hot" in QGuiApplication.clipboard().text().splitlines()[1]
    for button, name in ((view.slides, "a.pptx"), (view.report, "a.html"), (view.report, "a.pdf")):
        with choosing(tmp_path / name):
            app.click(button)
    slides = Presentation(tmp_path / "a.pptx").slides
    texts = [shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame]
    assert any("was 26% and is 17%" in text and "later.csv" in text for text in texts)
    assert "▼ 25%" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert dialog.isVisible() and dialog.ok.isEnabled()
    dialog.reject()
