import math

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from dtree_gui.shell.welcome import PADDING, WelcomeButton
from dtree_gui.state.samples import SAMPLES
from engine.project.project_file import Project, save_project
from engine.project.work import Work

NO_KEYS = Qt.KeyboardModifier.NoModifier
SHOPS = "shop,size,sold\na,30,yes\nb,7,no\na,12,yes\nb,5,no\n"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_each_sample_opens_on_a_tree(app, sample):
    app.open(sample.title)
    assert app.document.tree.leaf_count > 2
    assert app.document.verdict.sentence
    assert app.window.windowTitle().startswith(sample.title)


def drop(app, *paths):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, NO_KEYS
    QApplication.sendEvent(app.window, QDragEnterEvent(QPointF(300, 300), *how))
    QApplication.sendEvent(app.window, QDropEvent(QPointF(300, 300), *how))
    QApplication.processEvents()
    app.settle()


def press(app, key, keys=NO_KEYS):
    with app.qtbot.waitActive(app.window):
        app.window.activateWindow()
    QTest.keyClick(app.window, key, keys)
    app.settle()


@pytest.fixture
def shops(tmp_path):
    (path := tmp_path / "shops.csv").write_text(SHOPS, encoding="utf-8")
    return path


def test_the_rows_of_further_dropped_files_are_offered(app, shops):
    (more := shops.with_name("shops2.csv")).write_text("SOLD;Shop\nyes;c\nno;a\n", encoding="utf-8")
    drop(app, more, shops)
    dialog = QApplication.activeModalWidget()
    assert dialog.summary.text() == "2 rows will be added, making 6."
    assert "shops2.csv has no “size”" in dialog.details.text()
    assert app.document.table.row_count == 4
    app.click(dialog.ok)
    assert app.document.tree.root.rows == 6 and app.document.tree.target.name == "sold"
    app.press("Ctrl+Z")
    assert app.document.tree.root.rows == 4


def test_a_dropped_file_opens(app, shops):
    drop(app, shops)
    assert app.space.data.model.rowCount() == 4 and app.document.tree.target.name == "sold"


def test_pasted_cells_open_as_a_table_that_has_nothing_to_reload(app):
    QApplication.clipboard().setText(SHOPS.replace(",", "\t"))
    press(app, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert app.space.data.model.rowCount() == 4
    assert not app.space.data.commands.reload.isEnabled()


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7", b"PK\x03\x04cut off", None])
def test_a_file_that_cannot_be_read_leaves_the_work_as_it_was(app, tmp_path, content):
    path, tree = tmp_path / "bad.xlsx", app.open("Weather").document.tree
    if content is not None:
        path.write_bytes(content)
    message = app.open(path).window.notices.message
    assert message.is_error and "bad.xlsx" in message.text and not message.offers
    assert app.document.tree is tree and app.space.data.model.rowCount() == 14


def test_reload_takes_new_rows_and_keeps_the_choices(app, shops):
    document, data = app.open(shops).document, app.space.data
    document.change_table("Kind", lambda table, _: table.with_kind(["size"], "category"))
    data.browsing.cycle_sort("size")
    app.settle()
    shops.write_text(SHOPS + "c,0,no\n", encoding="utf-8")
    press(app, Qt.Key.Key_F5)
    assert document.study.table.column("size").field.kind == "category"
    assert data.model.rows.tolist() == [4, 3, 1, 2, 0]
    assert shops.read_text(encoding="utf-8") == SHOPS + "c,0,no\n"


def test_reloading_a_shorter_parquet_file_ends_the_row_filter(app, tmp_path):
    frame = pd.DataFrame({"shop": list("aabbbb"), "sold": list("yynnnn")})
    frame.to_parquet(path := tmp_path / "shops.parquet")
    document = app.open(path).document
    document.selection.select(document.tree.root.children[1].id)
    frame[:3].to_parquet(path)
    press(app, Qt.Key.Key_F5)
    assert app.space.data.model.rowCount() == 3


def test_an_edit_behind_a_reload_never_lands_in_another_row(app, shops):
    data = app.open(shops).space.data
    shops.write_text(SHOPS.replace("sold\n", "sold\nc,1,no\n"), encoding="utf-8")
    data.commands.reload.trigger()
    data.model.setData(data.model.index(0, 1), "99")
    app.settle()
    assert app.document.table.column("size").values.tolist() == [1, 30, 7, 12, 5]


def test_a_project_without_rows_says_so(app, tmp_path):
    tree = app.open("Weather").document.tree
    save_project(Project(Work(), {}, tree), path := tmp_path / "bare.dtree")
    data = app.open(path).space.data
    assert "without its rows" in app.window.statusBar().verdict.text()
    assert not data.isVisible()
    on_table = [data.commands.reading, data.commands.reload, *data.commands.edit_actions]
    assert not any(each.isEnabled() for each in on_table if each)


def test_a_project_without_rows_names_its_pruning_and_lends_the_tables_room(start_app, tmp_path):
    app = start_app().open("Watermelon")
    heights = app.space.tabs.height(), app.space.data.height()
    save_project(Project(Work(), {}, app.document.tree), path := tmp_path / "bare.dtree")
    app = start_app().open(path)
    assert app.space.prune.method.currentText() == "Reduced error"
    assert app.space.tabs.height() >= sum(heights)
    app.open("Watermelon")
    assert app.space.data.height() == pytest.approx(heights[1], abs=20)


def test_a_sample_has_room_for_its_whole_description(app):
    app.window.resize(560, 768)
    app.settle()
    for card, sample in zip(app.window.welcome.findChildren(WelcomeButton), SAMPLES, strict=True):
        metrics, room = card.fontMetrics(), card.width() - 2 * PADDING
        lines = math.ceil(metrics.horizontalAdvance(sample.about) / room)
        assert card.height() > (1 + lines) * metrics.height() + PADDING


@pytest.mark.parametrize(("last", "offered"), [("age", ["clm", "a"]), ("outcome", [])])
def test_a_weak_guess_of_the_target_offers_others(app, tmp_path, last, offered):
    rows = (f"{n % 7},{n % 3},{n % 2},{n % 4},{n % 5},{n % 6},{n % 9}\n" for n in range(60))
    (path := tmp_path / "t.csv").write_text(f"a,b,clm,d,e,f,{last}\n" + "".join(rows), "utf-8")
    app.open(path)
    buttons = [each for each in app.window.notices.findChildren(QPushButton) if each.isVisible()]
    buttons = [each for each in buttons if each.text() in app.document.table.names]
    assert [each.text() for each in buttons] == offered and app.document.table.target == last
    for button in buttons[:1]:
        app.click(button)
        assert app.document.tree.target.name == "clm"


@pytest.mark.parametrize(
    ("last", "wanted"), [("depth", "price"), ("owner", "denied")], ids=["a price", "an outcome"]
)
def test_a_telling_name_is_offered_until_the_user_has_chosen(app, tmp_path, last, wanted):
    rows = np.arange(60)
    frame = pd.DataFrame({f"size {n}": rows * (n + 2) % 13 + 0.5 for n in range(6)})
    frame["price"] = rows**2 + 0.5
    if last == "owner":
        frame["denied"] = np.where(rows % 2, "yes", "no")
    frame[last] = np.where(rows % 3, "yes", "no") if last == "owner" else rows % 7 + 0.25
    frame.to_csv(tmp_path / "t.csv", index=False)
    notices = app.open(tmp_path / "t.csv").window.notices
    assert app.document.table.target == last and notices.news.banner.offers[0][0] == wanted
    app.space.menus.target.choice.setCurrentText("size 3")
    app.settle()
    assert notices.news.banner is None


def test_steps_of_a_scale_are_not_taken_for_numbered_people(app, tmp_path):
    steps = [f"emp_{n}" for n in (*range(1, 10), "lt_1", "ge_10", "unk")]
    people = [f"emp_{n}" for n in range(12)]
    frame = pd.DataFrame({"length": steps * 5, "who": people * 5, "class": [*"abc"] * 20})
    frame.to_csv(tmp_path / "t.csv", index=False)
    table = app.open(tmp_path / "t.csv").document.table
    assert table.column("length").used and not table.column("who").used
