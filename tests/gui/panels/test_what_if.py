"""The What if panel, by keys and clicks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton

from dtree_gui.panels.what_if.chips import MOST_CHIPS, Look
from engine.model.prediction import predict_table

LEFT = Qt.MouseButton.LeftButton


class Panel:
    def __init__(self, app):
        self.app, self.qtbot, self.document = app, app.qtbot, app.document
        self.widget = app.space.what_if
        self.line, self.view = self.widget.input, self.widget.view

    @property
    def result(self):
        return self.view.result.text()

    @property
    def prediction(self):
        return self.widget.answer.prediction

    def type(self, text):
        self.line.setText("")
        self.qtbot.keyClicks(self.line, text)
        self.qtbot.keyClick(self.line, Qt.Key.Key_Return)
        self.app.settle()

    def click(self, widget):
        assert widget.isVisible()
        self.qtbot.mouseClick(widget, LEFT)
        self.app.settle()

    def unfold(self, name):
        self.click(self.widget.folds[name].heading)

    def chips(self):
        return {chip.accessibleName(): chip for chip in self.widget.chips.chips}

    def correct(self, chip, keys):
        self.click(self.chips()[chip])
        self.enter(keys)

    def enter(self, keys):
        assert self.widget.editor.isVisible()
        self.qtbot.keyClicks(self.widget.editor.entry, keys + "\r")
        self.app.settle()

    def choose(self, chip, value):
        self.click(self.chips()[chip])
        choices = self.widget.editor.list
        model = choices.model()
        place = choices.visualRect(model.index(model.stringList().index(value))).center()
        self.qtbot.mouseClick(choices.viewport(), LEFT, pos=place)
        self.app.settle()

    def pinned(self):
        rows = [row.layout().itemAt(0).widget() for row in self.widget.pins.rows if row.layout()]
        return [row.accessibleName() for row in rows]


@pytest.fixture
def panel(app):
    return Panel(app.open("Weather"))


def test_a_case_is_answered_explained_and_lit(panel):
    panel.type("overcast cool normal no wind")
    assert panel.result == "play: P, 100% likely"
    assert panel.view.reason.text() == "Because outlook is overcast. In the table: 4 of 4 rows."
    assert list(panel.chips()) == [
        "outlook: overcast",
        "temperature: cool",
        "humidity: normal",
        "wind: no wind",
    ]
    assert list(panel.document.selection.lit.values()) == [1, 1]
    assert not panel.view.bars.isVisible()
    panel.unfold("more")
    assert [(name, chance) for _, name, chance in panel.view.bars.bars] == [("N", 0), ("P", 1)]
    panel.click(panel.view.rows_link)
    assert panel.document.selection.row_filter.rows.tolist() == [2, 6, 11, 12]
    panel.click(panel.widget.clear)
    assert not panel.document.selection.lit


def test_return_alone_tries_the_example(panel):
    panel.type("")
    assert panel.line.text() == panel.line.placeholderText() == "overcast, cool, normal, no wind"
    assert panel.result.startswith("play: P")


def test_a_blend_invites_the_column_to_know_and_chips_correct_the_case(panel):
    panel.type("sunny")
    assert panel.result == "play: N, 60% likely"
    panel.unfold("more")
    panel.click(panel.view.rows_link)
    assert len(panel.document.selection.row_filter.rows) == 5
    assert panel.chips()["+ humidity"].content.look is Look.BEST
    panel.choose("+ humidity", "normal")
    assert (panel.line.text(), panel.result) == ("sunny, normal", "play: P, 100% likely")
    panel.correct("outlook: sunny", "rainy or overcast")
    assert "outlook: overcast or rainy" in panel.chips()
    panel.qtbot.keyClick(panel.chips()["outlook: overcast or rainy"], Qt.Key.Key_Delete)
    assert panel.line.text() == "normal"


def test_a_misspelt_word_gets_a_choice_and_no_answer(panel):
    panel.type("sunny")
    panel.type("ovrcast, cool, purple")
    assert "ovrcast" in panel.result
    assert not panel.document.selection.lit
    assert list(panel.chips())[:3] == ["ovrcast ?", "temperature: cool", "purple ?"]
    panel.click(panel.view.choices.rows[0])
    assert "purple" in panel.result
    panel.choose("purple ?", "Leave it out")
    assert panel.result == "play: P, 100% likely"


def test_completion_waits_to_be_chosen(panel):
    panel.app.window.activateWindow()
    panel.line.setFocus()
    panel.qtbot.waitUntil(panel.line.hasFocus)
    panel.qtbot.keyClicks(panel.line, "sunny, hum")
    assert panel.line.offers.stringList() == ["humidity="]
    panel.qtbot.keyClick(panel.line.popup, Qt.Key.Key_Tab)
    assert panel.line.offers.stringList() == ["humidity=high", "humidity=normal"]
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Return):
        panel.qtbot.keyClick(panel.line.popup, key)
    assert (panel.line.text(), panel.prediction) == ("sunny, humidity=normal", "P")
    panel.line.clear()
    panel.qtbot.keyClicks(panel.line, "rainy, wind")
    assert panel.line.popup.isVisible()
    panel.qtbot.keyClick(panel.line.popup, Qt.Key.Key_Return)
    assert (panel.line.text(), panel.prediction) == ("rainy, wind", "N")
    assert not panel.line.popup.isVisible()


def test_a_change_is_applied_by_a_click(panel):
    panel.type("sunny, hot, high, wind")
    panel.unfold("changes")
    assert not panel.widget.advice.wanted.isVisible()
    changes = panel.widget.advice.changes.rows
    panel.click(next(row for row in changes if "humidity" in row.accessibleName()))
    assert "humidity=normal" in panel.line.text()
    assert panel.prediction == "P"


def test_with_three_classes_the_route_to_one_can_be_asked_for(app):
    panel = Panel(app.open("Penguins"))
    panel.type("Torgersen, 39, 18.7, 181, 3750, male, 2007")
    panel.unfold("changes")
    panel.widget.advice.wanted.setCurrentText("To Gentoo")
    app.settle()
    panel.click(panel.widget.advice.changes.rows[0])
    assert panel.prediction == "Gentoo"


def test_the_answer_and_the_pins_follow_the_tree(panel):
    for text in ("sunny, high", "sunny, normal"):
        panel.type(text)
        panel.click(panel.widget.pin)
    assert panel.pinned() == ["high: N  100%", "normal: P  100%"]
    panel.document.set_options("Depth", max_depth=1)
    panel.app.settle()
    assert panel.result == "play: N, 60% likely"
    assert panel.pinned() == ["high: N  60%", "normal: N  60%"]
    assert len(panel.document.selection.lit) == 2
    panel.click(panel.widget.pins.rows[-1].findChild(QToolButton))
    assert len(panel.pinned()) == 1
    panel.document.undo()
    assert len(panel.pinned()) == 2


def test_a_sent_row_gets_the_tables_prediction_even_while_hidden(app):
    panel = Panel(app.open("Penguins"))
    app.space.docks["what-if"].hide()
    app.document.set_options("Method", method="cart")
    app.document.selection.row_sent.emit(3)  # its measurements are blank
    app.settle()
    assert "=(blank)" in panel.line.text()
    expected = predict_table(app.document.tree, app.document.table).labels
    assert panel.widget.answer.prediction == expected[3]
    app.open("Fish")
    assert (panel.line.text(), panel.widget.answer) == ("", None)


def test_in_a_wide_table_a_column_is_found_by_typing(app, tmp_path):
    values = np.random.default_rng(0).normal(size=(12, 320)).round(2)
    frame = pd.DataFrame(values).add_prefix("m").assign(label=np.where(values[:, 7] > 0, "a", "b"))
    frame.to_csv(tmp_path / "wide.csv", index=False)
    panel = Panel(app.open(tmp_path / "wide.csv"))
    panel.correct("+ m7", "0.9")
    assert (panel.line.text(), panel.prediction) == ("m7: 0.9", "a")
    panel.correct("+ …", "m319")
    panel.enter("lots")
    assert "takes a number" in panel.result
    app.document.selection.row_sent.emit(0)
    app.settle()
    assert list(panel.chips())[MOST_CHIPS:] == [f"{320 - MOST_CHIPS} more…"]


def test_the_menu_brings_the_line_forward(panel):
    panel.app.space.docks["what-if"].hide()
    action = panel.widget.try_case
    action.trigger()
    assert panel.line.isVisible()
    assert panel.app.window.focusWidget() is panel.line
    shortcuts = [other.shortcut() for other in panel.app.window.findChildren(QAction)]
    assert shortcuts.count(action.shortcut()) == 1


def test_nothing_moves_when_a_section_opens(app):
    app.window.resize(1366, 700)
    panel = Panel(app.open("Bank loans (made up)"))
    panel.type("teacher")
    for name in ("more", "changes"):
        heading = panel.widget.folds[name].heading
        watched = heading, panel.view.result, panel.line, *panel.widget.chips.chips
        panel.qtbot.wait(100)
        before = [widget.mapToGlobal(QPoint()) for widget in watched]
        panel.unfold(name)
        panel.qtbot.wait(100)
        assert [widget.mapToGlobal(QPoint()) for widget in watched] == before


def test_a_case_borrows_room_until_it_is_cleared(app):
    panel = Panel(app.open("Bank loans (made up)"))
    dock = app.space.docks["what-if"]
    usual = dock.height()
    panel.type("teacher")
    panel.qtbot.waitUntil(lambda: dock.height() > usual, timeout=60_000)
    panel.click(panel.widget.clear)
    panel.qtbot.waitUntil(lambda: dock.height() == usual, timeout=60_000)


def test_the_box_grows_to_show_a_whole_case(panel):
    one_line = panel.line.height()
    panel.type("the outlook is sunny and the temperature is hot and the humidity is high")
    assert panel.line.height() > one_line
    assert panel.line.verticalScrollBar().maximum() == 0


@pytest.mark.parametrize("way", ["pasted", "corrected"])
def test_the_box_grows_for_a_case_that_comes_all_at_once(panel, way):
    if way == "pasted":
        copied = QMimeData()
        copied.setText("outlook=sunny, temperature=cool, humidity=normal, wind=no wind")
        panel.line.insertFromMimeData(copied)
    else:
        panel.type("overcast, cool, normal, no wind")
        panel.choose("outlook: overcast", "sunny")
    panel.app.settle()
    block = panel.line.document().firstBlock()
    needed = panel.line.blockBoundingRect(block).height()
    assert block.lineCount() > 1
    assert panel.line.viewport().height() >= needed


def test_a_pasted_sheet_is_refused_and_the_case_is_kept(panel):
    panel.type("sunny")
    pasted = QMimeData()
    pasted.setText("sunny\thot\n" * 100_000)
    panel.line.insertFromMimeData(pasted)
    assert (panel.line.text(), panel.widget.answer) == ("sunny", None)
    assert "far longer than one case" in panel.result


def test_a_case_outside_the_filter_is_answered_and_told_so(app):
    document = app.open("Penguins").document
    males = replace(document.spec, filter='[sex]="male"')
    document.change_work("Filter Rows", lambda work, _: work.with_spec(males))
    app.settle()
    panel = Panel(app)
    panel.type("female")
    assert panel.result.startswith("This case lies outside")
    assert "sex: female" in panel.chips()
