import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from dtree_gui.table.clipboard import AS_NEW_TABLE, OVER_CELLS
from dtree_gui.table.columns_dialog import ColumnsDialog
from dtree_gui.table.model import Role
from engine.data.field import Kind
from engine.learning import spec

LEFT, Key, Keys = Qt.MouseButton.LeftButton, Qt.Key, Qt.KeyboardModifier
CTRL, SHIFT, NONE = Keys.ControlModifier, Keys.ShiftModifier, Keys.NoModifier
PETS = (
    "id,pet,kilos,class\n1,dog,10,big\n2,Cat,9,small\n3,ant,,small\n4,cow,100,big\n5,bee,2,small\n"
)


class User:
    def __init__(self, app):
        self.app, self.document, self.view = app, app.document, app.space.data
        self.grid, self.model, self.bar = self.view.grid, self.view.model, self.view.bar

    def open(self, source):
        self.app.open(source).space.bring_forward("data")
        self.app.settle()
        with self.app.qtbot.waitActive(self.app.window):
            self.app.window.activateWindow()
        self.grid.setFocus()
        return self

    def column(self, section):
        return [self.model.index(n, section).data() for n in range(self.model.rowCount())]

    def numbers(self):
        count = self.model.rowCount()
        return [int(self.model.headerData(n, Qt.Orientation.Vertical)) for n in range(count)]

    def click(self, widget, point=None, keys=NONE):
        QTest.mouseClick(widget, LEFT, keys, point or widget.rect().center())
        self.app.settle()

    def click_heading(self, section, line=0, keys=NONE):
        self.click(self.grid.heads.viewport(), self.grid.heads.parts(section)[line].center(), keys)

    def click_cell(self, place, section, keys=NONE):
        point = self.grid.visualRect(self.model.index(place, section)).center()
        self.click(self.grid.viewport(), point, keys)

    def click_row(self, place, keys=NONE):
        point = QPoint(8, self.grid.rowViewportPosition(place) + 8)
        self.click(self.grid.sides.viewport(), point, keys)

    def press(self, key, keys=NONE):
        QTest.keyClick(QApplication.focusWidget(), key, keys)
        QApplication.processEvents()
        self.app.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClick(QApplication.focusWidget(), letter)
        self.press(Key.Key_Return)

    def choose(self, act):
        menu = QApplication.activePopupWidget()
        self.click(menu, menu.actionGeometry(act).center())

    def answer(self, text):
        box = self.grid.findChild(QMessageBox)
        self.click(next(button for button in box.buttons() if button.text() == text))


@pytest.fixture
def user(app):
    return User(app)


@pytest.fixture
def pets(user, tmp_path):
    (path := tmp_path / "pets.csv").write_text(PETS, encoding="utf-8")
    yield user.open(path)
    assert path.read_text(encoding="utf-8") == PETS


@pytest.fixture
def long_table(user, tmp_path):
    """Long enough to be sorted and searched in the background."""
    lines = [f"{n * 7919 % 6000 / 4},{'abc'[n % 3]},{'xy'[n % 3 == 0]}\n" for n in range(6000)]
    (path := tmp_path / "long.csv").write_text("size,shop,class\n" + "".join(lines), "utf-8")
    return user.open(path)


def test_three_clicks_sort_up_down_and_back_and_leave_the_tree(pets):
    tree = pets.document.tree
    pets.click_heading(2)
    assert (pets.column(2), pets.numbers()) == (["2", "9", "10", "100", ""], [5, 2, 1, 4, 3])
    pets.click_heading(2)
    assert pets.column(2) == ["100", "10", "9", "2", ""]
    pets.click_heading(2)
    assert pets.numbers() == [1, 2, 3, 4, 5]
    pets.click_heading(1)
    assert pets.column(1) == ["ant", "bee", "Cat", "cow", "dog"]
    assert pets.document.tree is tree and not pets.document.is_modified


def test_a_node_filters_the_rows_and_show_all_is_the_way_back(user):
    user.open("Weather")
    assert user.bar.caption.text() == "14 rows" and "Quinlan" in user.bar.credit.text()
    assert not user.bar.show_all.isVisible()
    user.document.selection.select(user.document.tree.root.children[0].id)
    assert user.bar.caption.text() == "5 of 14 rows: outlook is sunny"
    assert user.numbers() == [1, 2, 8, 9, 11]
    user.click(user.bar.show_all)
    assert user.model.rowCount() == 14


def test_find_narrows_the_rows_and_return_walks_the_cells(pets):
    pets.press(Key.Key_F, CTRL | SHIFT)
    pets.type("c")
    assert pets.bar.caption.text() == "2 of 5 rows: containing “c”"
    assert pets.grid.currentIndex().data() == "Cat"
    pets.press(Key.Key_Return)
    assert pets.grid.currentIndex().data() == "cow"
    pets.click(pets.bar.show_all)
    assert pets.model.rowCount() == 5 and not pets.bar.field.text()


def test_the_heading_changes_kind_and_role(pets):
    changes = pets.view.commands.changes
    pets.click(pets.grid.heads.viewport(), pets.grid.heads.use_button(0).center())
    assert pets.document.table.column("id").used
    pets.click_heading(2, line=1)
    pets.choose(changes.kinds[Kind.CATEGORY])
    assert pets.document.table.column("kilos").field.kind is Kind.CATEGORY
    pets.click_heading(1, line=1)
    pets.choose(changes.predict)
    assert pets.document.tree.target.name == "pet"
    assert "Target" in pets.grid.heads.tip(1) and "1 blank" in pets.grid.heads.tip(2)


def test_many_columns_change_in_one_step_by_keyboard(user):
    user.open("Weather")
    user.click_heading(1, keys=CTRL)
    user.click_heading(4, keys=SHIFT)
    user.press(Key.Key_Down, Keys.AltModifier)
    QTest.keyClick(QApplication.activePopupWidget(), Key.Key_A)
    user.app.settle()
    assert [c.name for c in user.document.table.columns if c.used] == ["outlook", "play"]
    user.document.undo()
    assert all(column.used for column in user.document.table.columns)


def test_the_list_of_columns_sets_those_found_aside(user):
    user.open("Penguins").click(user.bar.columns)
    dialog = user.app.window.findChild(ColumnsDialog)
    QTest.keyClicks(dialog.search, "BILL")
    QTest.keyClick(dialog.list, Key.Key_A, CTRL)
    user.click(dialog.buttons[dialog.changes.set_aside])
    assert user.document.spec.roles.unused == ("bill_depth_mm", "bill_length_mm")
    assert dialog.buttons[dialog.changes.use].isEnabled()
    dialog.reject()


def test_an_edit_reaches_the_row_under_the_cursor_in_a_sorted_table(pets):
    pets.click_heading(2)
    pets.click_cell(0, 2)
    pets.type("50")
    assert pets.document.study.table.column("kilos").values[4] == 50
    assert pets.column(2) == ["9", "10", "50", "100", ""]
    assert "the file has “2”" in pets.grid.currentIndex().data(Role.AccessibleDescriptionRole)
    pets.press(Key.Key_Z, CTRL)
    assert pets.column(2) == ["2", "9", "10", "100", ""]


def test_a_word_in_a_number_column_is_refused(pets):
    table = pets.document.table
    pets.click_cell(0, 2)
    pets.type("heavy")
    assert pets.document.table is table and "heavy" in pets.app.window.notices.message.text


def test_excluded_rows_leave_the_tree_and_can_return(user):
    commands = user.open("Weather").view.commands
    user.click_row(0)
    user.click_row(3, SHIFT)
    user.click_row(1, CTRL)
    assert not commands.include.isEnabled()
    commands.exclude.trigger()
    user.app.settle()
    assert np.flatnonzero(~user.document.study.table.included).tolist() == [0, 2, 3]
    assert user.bar.caption.text() == "14 rows, 3 excluded"
    commands.include.trigger()
    user.app.settle()
    assert len(user.document.study.fit.training_rows) == 14


def test_a_long_table_keeps_its_sort_and_scroll_position_through_a_change(long_table):
    user = long_table
    user.click_heading(0)
    user.grid.verticalScrollBar().setValue(4000)
    user.click_cell(4001, 1)
    user.type("d")
    assert user.grid.verticalScrollBar().value() == 4000
    assert [user.model.index(4001, n).data() for n in (0, 1)] == ["1000.25", "d"]
    user.press(Key.Key_A, CTRL)
    user.press(Key.Key_C, CTRL)
    lines = QApplication.clipboard().text().split("\n")
    assert [float(line.split("\t")[0]) for line in lines[1:]] == [n / 4 for n in range(6000)]


def test_only_wrong_rows_follow_the_tree_and_a_stale_tree_predicts_nothing(user):
    user.open("Weather").click(user.bar.wrong)
    assert user.model.rowCount() == 0
    user.document.set_options("Depth", max_depth=1)
    assert user.model.answers is None
    user.app.settle()
    assert user.numbers() == [6, 9, 11, 14] and "4 wrong" in user.bar.wrong.text()
    said = user.model.headerData(0, Qt.Orientation.Vertical, Role.AccessibleDescriptionRole)
    assert "predicts P (60%), which is wrong" in said
    user.document.selection.select(user.document.tree.root.children[0].id)
    assert user.numbers() == [9, 11] and "2 wrong" in user.bar.wrong.text()


def test_hold_out_rows_and_their_column_are_named(user):
    user.open("Watermelon")
    assert (np.flatnonzero(user.model.answers.is_held_out) + 1).tolist() == [4, 5, 8, 9, 11, 12, 13]
    section = [column.name for column in user.model.columns].index("set")
    assert "Marks the hold-out" in user.grid.heads.tip(section)


def test_a_row_is_sent_by_its_place_in_the_table(pets, qtbot):
    pets.click_heading(2)
    pets.click_cell(0, 1)
    with qtbot.waitSignal(pets.document.selection.row_sent) as sent:
        pets.press(Key.Key_T, CTRL)
    assert sent.args == [4]


def test_copy_gives_cells_and_whole_columns_with_their_names(pets):
    pets.click_cell(1, 1)
    pets.click_cell(2, 2, SHIFT)
    pets.press(Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == "Cat\t9\nant\t"
    pets.click_heading(1, keys=CTRL)
    pets.press(Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == "pet\ndog\nCat\nant\ncow\nbee"


def test_one_pasted_value_goes_into_the_cell(pets):
    pets.click_cell(2, 2)
    QApplication.clipboard().setText("0.5\r\n")
    pets.press(Key.Key_V, CTRL)
    assert pets.column(2) == ["10", "9", "0.5", "100", "2"]


def test_a_pasted_block_changes_nothing_until_the_user_says_how(pets):
    table = pets.document.table
    pets.click_cell(0, 1)
    QApplication.clipboard().setText("fox\t7\nhen\t3\n")
    pets.press(Key.Key_V, CTRL)
    assert pets.document.table is table
    pets.answer(OVER_CELLS)
    assert (pets.column(1)[:3], pets.column(2)[:3]) == (["fox", "hen", "ant"], ["7", "3", ""])
    pets.document.undo()
    assert pets.document.table is table


def test_a_pasted_block_can_open_as_a_new_table(pets, qtbot):
    pets.click_cell(3, 3)
    QApplication.clipboard().setText("age\tbuys\n20\tno\n60\tyes\n")
    pets.press(Key.Key_V, CTRL)
    pets.answer(AS_NEW_TABLE)
    qtbot.waitUntil(lambda: pets.column(1) == ["no", "yes"])


def test_a_number_target_shows_each_rows_error(user):
    user.open("Penguins").document.set_role("T", ["body_mass_g"], spec.Role.TARGET)
    user.app.settle()
    answers = user.model.answers
    assert float(answers.detail(0).replace("−", "-")) == pytest.approx(
        answers.answers[0] - 3750, abs=0.1
    )
    assert not user.bar.wrong.isVisible()
    user.click(user.grid.corner)
    assert (np.diff(answers.answers[user.model.rows]) >= 0).all()


def test_copying_no_table_leaves_the_clipboard_alone(app):
    QApplication.clipboard().setText("mine")
    app.space.data.commands.copy_table.trigger()
    app.settle()
    assert QApplication.clipboard().text() == "mine"
