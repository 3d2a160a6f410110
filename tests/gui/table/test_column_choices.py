"""Orders, blanks and special roles, from a column's menu."""

import pytest
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QDialogButtonBox

from dtree_gui.table.columns_dialog import ColumnsDialog
from dtree_gui.table.order_dialog import OrderDialog
from engine.learning.spec import Role
from engine.project.project_file import load_project, project_of, save_project
from tests.gui.table.test_table import User

ROWS = [f"{'cab'[n % 3]},{20 + n % 11},{1 + n % 4},{'uv'[n % 3 == 0]}\n" for n in range(36)]
TEXT = "tier,age,people,class\n" + "".join(ROWS) + "a,99999999,1,u\nb,-999,1,u\n"


@pytest.fixture
def user(app, tmp_path):
    (path := tmp_path / "t.csv").write_text(TEXT)
    return User(app).open(path)


def listing(table):
    field = table.column("tier").field
    return "".join(field.categories[code] for code in field.order)


def open_order(user):
    user.click_heading(0, line=1)
    user.choose(user.view.commands.changes.order)
    return [d for d in user.app.window.findChildren(OrderDialog) if d.isVisible()][-1]


def test_an_order_is_set_saved_removed_and_undone(user, tmp_path):
    dialog, document = open_order(user), user.document
    dialog.list.model().moveRow(QModelIndex(), 0, QModelIndex(), 3)  # as a drop does
    user.click(dialog.reverse)
    user.click(dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok))
    assert listing(document.table) == "cba" and document.tree.features[0].ordered
    user.click_heading(0)
    assert user.column(0) == sorted(user.column(0), reverse=True)
    save_project(project_of(document.study, document.work), tmp_path / "p.dtree")
    assert listing(load_project(tmp_path / "p.dtree").study.table) == "cba"
    user.click(open_order(user).unorder)
    assert listing(document.table) == ""
    user.app.space.menus.undo.trigger()
    assert listing(document.table) == "cba"


def test_a_value_is_made_blank_and_restored(user):
    commands = user.view.commands

    def toggle(text):
        commands.column_menu.aboutToShow.emit()
        (entry,) = [each for each in commands.blank_menu.actions() if each.text() == text]
        assert entry.isChecked()
        entry.trigger()
        user.app.settle()
        return user.document.table.column("age").field.blank_values

    user.click_cell(0, 1)
    commands.blank.trigger()
    user.app.settle()
    assert user.document.table.column("age").missing == 4 + 2
    assert toggle("99999999") == (-999, 20)
    assert toggle("20") == (-999,)


def test_a_role_is_given_and_taken_back(user):
    user.view.commands.columns.trigger()
    dialog = user.app.window.findChild(ColumnsDialog)
    dialog.list.setCurrentIndex(dialog.list.model().index(0, 0))
    assert [role for role, each in dialog.changes.roles.items() if each.isEnabled()] == [
        Role.GROUP,
        Role.TREATMENT,
    ]
    dialog.list.setCurrentIndex(dialog.list.model().index(2, 0))
    for role, rows in ((Role.COUNT, 92), (Role.FEATURE, 38)):
        dialog.changes.roles[Role.COUNT].trigger()
        user.app.settle()
        assert (user.document.role_of("people"), user.document.tree.root.rows) == (role, rows)


@pytest.mark.parametrize(
    ("name", "amounts", "before", "after"),
    [
        ("Freq", (9, 2, 3, 8), Role.COUNT, Role.FEATURE),
        ("wt", (0.5, 1.5, 1, 1), Role.UNUSED, Role.WEIGHT),
    ],
)
def test_the_notice_about_a_count_or_weight(app, tmp_path, name, amounts, before, after):
    rows = [f"{row},{n}\n" for row, n in zip(("a,u", "a,v", "b,u", "b,v"), amounts, strict=True)]
    (path := tmp_path / "t.csv").write_text(f"plan,class,{name}\n" + "".join(rows))
    document = User(app).open(path).document
    assert document.role_of(name) is before
    assert document.tree.root.rows == (22 if before is Role.COUNT else 4)
    document.apply_remedy(document.table.notices[0].remedies[0])
    app.settle()
    assert document.role_of(name) is after and not document.table.notices
