import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QPushButton

from dtree_gui.files.reading_dialog import ReadingDialog
from engine.data.field import Kind

LEFT = Qt.MouseButton.LeftButton
SHOPS = [["shop", "sold"], ["a", "yes"], ["b", "no"], ["a", "yes"], ["b", "no"]]


def click(app, button):
    QTest.mouseClick(button, LEFT)
    app.settle()
    return app.window.findChild(ReadingDialog)


def open_dialog(app, path):
    return click(app, app.open(path).space.data.bar.reading)


def pick(app, box, text):
    for _ in range(box.findText(text) - box.currentIndex()):
        QTest.keyClick(box, Qt.Key.Key_Down)
    app.settle()
    assert box.currentText() == text


def names(app):
    return [column.name for column in app.document.table.columns]


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.title = "first"
    second = book.create_sheet("second")
    for row in [["Sales in May"], [], *SHOPS]:
        book.active.append(row)
    for row in [["town", "won"], *SHOPS[1:]]:
        second.append(row)
    return book


def test_a_workbook_shows_its_guesses_and_another_sheet_is_one_step(app, book, tmp_path):
    book.save(path := tmp_path / "book.xlsx")
    dialog = open_dialog(app, path)
    shown = [key for key, box in dialog.choices.lists.items() if box.isVisible()]
    assert shown == ["sheet"] and dialog.choices.header_row.text() == "Automatic: row 3"
    assert dialog.raw.headerData(0, Qt.Orientation.Vertical) == "1  left out"
    listed = {label.text() for label in dialog.notices.findChildren(QLabel)}
    assert len(listed - {"•"}) == len(app.document.table.notices) >= 2
    assert app.space.data.bar.reading.text().endswith(f"({len(app.document.table.notices)})")
    click(app, dialog.notices.findChild(QPushButton))
    assert dialog.raw.index(0, 0).data() == "town" and names(app) == ["shop", "sold"]
    click(app, dialog.ok)
    assert names(app) == ["town", "won"]
    app.document.undo()
    assert names(app) == ["shop", "sold"] and not app.document.history.undo_label


def test_a_double_click_names_the_header_and_escape_changes_nothing(app, tmp_path):
    dialog = open_dialog(app, written(tmp_path / "t.csv", "a,b\nx,y\n1,p\n2,q\n3,p\n"))
    table, point = app.document.table, dialog.grid.visualRect(dialog.raw.index(2, 0)).center()
    QTest.mouseClick(dialog.grid.viewport(), LEFT, pos=point)
    QTest.mouseDClick(dialog.grid.viewport(), LEFT, pos=point)
    app.settle()
    assert dialog.choices.header_row.value() == 3 and dialog.extent.text() == "2 rows, 2 columns"
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    app.settle()
    assert app.document.table is table


def test_the_date_order_settles_a_column_in_doubt(app, tmp_path):
    text = "day,sold\n01/02/2024,yes\n03/04/2024,no\n05/06/2024,no\n"
    dialog = open_dialog(app, written(tmp_path / "t.csv", text))
    pick(app, dialog.choices.lists["date_order"], "month first")
    click(app, dialog.ok)
    day = app.document.table.column("day")
    assert day.field.kind is Kind.DATE and day.field.format(day.values[0]) == "2024-01-02"


def test_a_choice_that_fails_says_why_and_cannot_be_applied(app, tmp_path):
    dialog = open_dialog(app, written(tmp_path / "t.csv", "été,sold\n1,no\n2,yes\n", "cp1252"))
    pick(app, dialog.choices.lists["encoding"], "UTF-8")
    assert not dialog.ok.isEnabled()
    assert any("t.csv" in label.text() for label in dialog.notices.findChildren(QLabel))
    pick(app, dialog.choices.lists["encoding"], "Western (Windows): été")
    click(app, dialog.ok)
    assert names(app) == ["été", "sold"]


def test_a_workbook_that_fails_on_one_sheet_offers_the_others(app, book, tmp_path):
    book["first"]["ALL100000"] = "stray"
    book.save(path := tmp_path / "book.xlsx")
    app.open(path)
    assert app.document.table is None
    dialog = click(app, app.window.notices.findChild(QPushButton))
    pick(app, dialog.choices.lists["sheet"], "second")
    click(app, dialog.ok)
    assert names(app) == ["town", "won"] and app.document.tree


def test_the_notice_of_a_guessed_encoding_leads_to_the_chooser(app, tmp_path):
    app.open(written(tmp_path / "t.csv", "Größe,class\n1,p\n2,q\n3,p\n", "cp1252"))
    buttons = app.window.notices.findChildren(QPushButton)
    dialog = click(app, next(b for b in buttons if b.text() == "Choose the encoding"))
    assert dialog.choices.lists["encoding"].isVisible()
    assert not dialog.notices.findChildren(QPushButton)
