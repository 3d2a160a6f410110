"""The window as a whole: menus, keys, focus, layout and Help."""

import re
import subprocess
import sys
from collections import Counter
from importlib import resources

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QCheckBox, QMenu, QToolButton

from dtree_gui.panels.grow import LIMITS
from dtree_gui.panels.node.candidate_table import BEST_ROWS, MEASURES
from dtree_gui.panels.prune import TITLES
from dtree_gui.shell.window import MainWindow
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import plain_label
from dtree_gui.widgets.tables import COPY_TABLE

LOANS = "Bank loans (made up)"


def repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]


def command(app, text):
    return next(a for a in app.window.findChildren(QAction) if a.text().replace("&", "") == text)


def open_rows(app, tmp_path, rows):
    (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), "utf-8")
    return app.open(tmp_path / "t.csv")


def test_no_two_commands_share_a_shortcut_or_a_menu_letter(app):
    window = app.open(LOANS).window
    commands = [each for each in window.findChildren(QAction) if each.text() != COPY_TABLE]
    keys = [{key.toString() for key in each.shortcuts()} for each in commands]
    assert repeated(key for each in keys for key in each) == []
    for menu in [window.menuBar(), *window.findChildren(QMenu)]:
        texts = " ".join(each.text().replace("&&", "") for each in menu.actions())
        assert repeated(re.findall("&(.)", texts.lower())) == [], texts


def test_commands_that_need_a_table_are_disabled_until_one_is_open(app):
    menus = [app.window.menus[title] for title in ("Edit", "Tree", "View")]
    enabled = [a.text() for m in menus for a in m.actions() if a.isEnabled() and a.text()]
    assert enabled == ["&Paste Cells as a New Table", "&Appearance"]


def test_the_title_names_the_table_and_marks_unsaved_work(app):
    assert app.window.windowTitle() == "dtree"
    assert not app.window.windowIcon().pixmap(32).isNull()
    assert app.open("Weather").window.windowTitle() == "Weather[*] — dtree"
    app.press("Ctrl+K")
    assert app.window.isWindowModified()
    app.press("Ctrl+Z")
    assert not app.window.isWindowModified()


def test_the_first_window_on_a_small_screen_is_maximised(qtbot):
    qtbot.addWidget(window := MainWindow())
    room = window.screen().availableSize()
    assert window.height() < room.height()
    assert window.isMaximized() or room.height() > 1000


def test_the_layout_is_remembered_and_can_be_reset(start_app):
    first = start_app().open("Weather")
    command(first, "Side Panels").trigger()
    first.window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, first.space.docks["node"])
    assert first.window.close()
    app = start_app().open("Weather")
    node, prune = app.space.docks["node"], app.space.docks["prune"]
    assert not prune.isVisible()
    assert app.window.dockWidgetArea(node) != node.home
    command(app, "Reset Layout").trigger()
    assert prune.isVisible()
    assert app.window.dockWidgetArea(node) == node.home


def test_tab_goes_round_every_panel(app):
    space = app.open(LOANS).space
    space.bring_forward("data")
    stops = [space.tree_view.canvas, space.data.grid, space.grow.method, space.prune.method]
    stops += [space.node.table, space.what_if.input, space.menus.target]
    stops[0].setFocus()
    visited = []
    for _ in range(45):
        visited.append(app.window.focusWidget())
        app.press("Tab")
    reached = [next((s for s in stops if s is w or s.isAncestorOf(w)), None) for w in visited]
    assert list(dict.fromkeys(stop for stop in reached if stop)) == stops


def test_undo_after_a_forced_split_undoes_the_split_and_not_the_typed_case(app):
    space = app.open("Weather").space
    app.press("Ctrl+E")
    app.qtbot.keyClicks(space.what_if.input, "sunny\r")
    space.node.table.selectRow(1)
    app.click(space.node.detail.use)
    assert app.document.spec.edits
    app.press("Ctrl+Z")
    assert not app.document.spec.edits
    assert space.what_if.input.text() == "sunny"


def test_in_the_typed_line_undo_and_redo_take_whichever_change_came_last(app):
    line = app.open("Weather").space.what_if.input
    app.press("Ctrl+E")
    app.qtbot.keyClicks(line, "sunny\r")
    app.space.shaping.on_node[0].trigger()  # as from the menu, which leaves the focus where it is
    app.settle()
    states = [(line.text(), len(app.document.spec.edits))]
    for keys in ("Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+Shift+Z"):
        app.press(keys)
        assert app.window.focusWidget() is line
        states.append((line.text(), len(app.document.spec.edits)))
    assert states == [("sunny", 1), ("sunny", 0), ("", 0), ("sunny", 0), ("sunny", 1)]


def test_undo_takes_back_a_limit_while_its_field_has_the_focus(app):
    grow = app.open("Weather").space.grow
    app.click(grow.limits_fold.heading)
    field = grow.limits["max_depth"]
    field.setFocus()
    for depth in "21":
        field.selectAll()
        app.qtbot.keyClicks(field, f"{depth}\r")
    depths = [app.document.options.max_depth]
    for keys in ("Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"):
        app.press(keys)
        depths.append(app.document.options.max_depth)
    assert depths == [1, 2, None, 2]
    assert field.number == 2


def test_one_shortcut_copies_the_picture(app):
    QApplication.clipboard().clear()
    app.open("Weather").press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().width() > 300
    QApplication.clipboard().clear()


def test_the_grow_panel_is_as_tall_as_its_content(app):
    space = app.open(LOANS).space
    bar, dock = space.docks["grow"].widget().verticalScrollBar(), space.docks["grow"]
    app.qtbot.wait(50)
    closed = dock.height()
    app.click(space.grow.limits_fold.heading)
    app.qtbot.waitUntil(lambda: dock.height() > closed and not bar.maximum())
    app.click(space.grow.limits_fold.heading)
    app.qtbot.waitUntil(lambda: dock.height() == closed)


def test_the_divider_under_the_grow_panel_stays_where_it_is_put(app):
    docks = app.open(LOANS).space.docks
    dock, fitted = docks["grow"], docks["grow"].height()
    sizes = [fitted + 80, docks["prune"].height() - 80]
    app.window.resizeDocks([dock, docks["prune"]], sizes, Qt.Orientation.Vertical)
    app.qtbot.wait(100)
    assert dock.height() == fitted + 80
    app.space.reset_layout()
    app.qtbot.waitUntil(lambda: dock.height() == fitted)


def test_further_candidates_unfold_without_a_second_scroll_bar(app, tmp_path):
    rows = [[*(row * (n + 2) % 7 for n in range(12)), "ab"[row % 2]] for row in range(30)]
    table = open_rows(app, tmp_path, [[*"cdefghijklmn", "class"], *rows]).space.node.table
    assert table.viewport().height() == BEST_ROWS * table.rowHeight(0)
    app.click(table.more)
    assert table.viewport().height() == table.model().rowCount() * table.rowHeight(0)
    assert not table.verticalScrollBar().isVisible()


def test_a_class_that_is_a_number_does_not_run_into_its_probability(app, tmp_path):
    rows = [("sex", "survived"), *[("female", 1), ("male", 0)] * 15]
    panel = open_rows(app, tmp_path, rows).space.what_if
    app.qtbot.keyClicks(panel.input, "female\r")
    assert panel.view.result.text().startswith("survived: 1, 100% likely")
    assert "· 100%" in app.space.tree_view.picture(True).svg().decode()


def test_the_columns_of_many_classes_are_numbered_like_their_rows(app, tmp_path):
    rows = [(f"place {n % 9}", f"kind {'abcdefghi'[n % 9]}") for n in range(90)]
    open_rows(app, tmp_path, [("place", "class"), *rows]).press("Alt+4")
    model = app.space.evaluation.confusion.model()
    headings = [model.headerData(n, Qt.Orientation.Horizontal) for n in range(6)]
    assert headings == ["Found\n(recall)", "Right\n(precision)", "F1", "#1", "#2", "#3"]
    assert [model.index(2, n).data() for n in (0, 4, 5)] == ["100.0%", "0", "10"]
    assert model.headerData(2, Qt.Orientation.Vertical) == "#3  kind c"


def test_a_project_without_rows_hides_what_needs_them(app, tmp_path):
    app.open(LOANS).space.saving.save_to(tmp_path / "bare.dtree", is_copy=True)
    app.settle()
    app.open(tmp_path / "bare.dtree").press("Alt+4")
    assert app.space.evaluation.importance.isVisible()
    assert not app.space.prune.size_chooser.isVisible()


def test_the_size_slider_stays_in_place_while_it_is_moved(app):
    slider = app.open(LOANS).space.prune.size_chooser.slider
    app.qtbot.wait(50)
    top = app.space.docks["prune"].y()
    app.qtbot.keyClick(slider, Qt.Key.Key_Left)
    app.settle()
    app.qtbot.wait(50)
    assert app.space.docks["prune"].y() == top


def test_the_arrow_keys_walk_a_tree_as_soon_as_it_opens(app):
    app.open("Weather").press("Down")
    assert app.document.selection.node.id != app.document.tree.root.id


def test_a_long_name_on_a_node_breaks_after_its_underscores(app):
    name = "days_since_the_customer_last_placed_an_order"
    lines = app.space.tree_view.canvas.text.title.wrap(name, 110)
    assert "".join(lines) == name and len(lines) > 1
    assert all(line.endswith("_") for line in lines[:-1])


def test_a_long_word_wraps_and_keeps_its_text(qtbot):
    qtbot.addWidget(label := plain_label(name := "days_since_the_last_order" * 3))
    assert label.heightForWidth(200) > 2 * label.fontMetrics().height()
    assert label.text() == name


def test_an_empty_tick_box_shows_after_a_switch_to_dark(app, qapp):
    box = QCheckBox(app.window)
    theme.apply(qapp, theme.DARK)
    image = box.grab().toImage()
    across = [image.pixelColor(x, image.height() // 2).lightness() for x in range(image.width())]
    assert max(across) - min(across) > 60


@pytest.mark.parametrize(
    "terms",
    [
        [limit[0] for limit in LIMITS.values()],
        [measure.title for measures in MEASURES.values() for measure in measures],
        list(TITLES.values())[1:],
        ["Recall", "Precision", "F1"],
    ],
)
def test_help_explains_the_terms_on_screen(terms):
    text = (resources.files("resources") / "help.md").read_text("utf-8").lower()
    assert [term for term in terms if term.lower() not in text] == []


def test_the_panels_keep_a_usable_width_in_a_small_window(app):
    app.window.resize(960, 600)
    app.open("Weather")
    assert app.window.width() < 1024
    for panel in (app.space.grow, app.space.prune):
        assert panel.width() <= panel.parentWidget().width()
    assert app.space.node.width() > 240


def test_the_first_window_waits_for_no_slow_import(tmp_path):
    script = f"""
import sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from dtree_gui.app import MainWindow
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path)!r})
application, window = QApplication([]), MainWindow()
window.show()
application.processEvents()
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    modules = set(loaded.stdout.decode().split())
    assert "dtree_gui.shell.welcome" in modules
    assert not modules & {"numpy", "pandas", "importlib.metadata"}


def test_the_node_panel_gets_the_room_that_an_idle_what_if_leaves(app):
    app.window.resize(1366, 700)  # what a small screen leaves inside the frame
    space = app.open("Weather").space
    bars = [panel.area.verticalScrollBar() for panel in (space.node, space.what_if)]
    app.qtbot.waitUntil(lambda: not any(bar.maximum() for bar in bars))


def test_grow_again_is_offered_only_after_a_cancel(app):
    again = app.open(LOANS).space.menus.grow_again
    assert not again.isVisible()
    jobs = app.document.jobs

    def cancel_the_test():
        if jobs.is_busy("verdict"):
            jobs.cancel_shown()

    jobs.changed.connect(cancel_the_test)
    app.document.set_options("Change", seed=1)
    app.settle()
    jobs.changed.disconnect(cancel_the_test)
    assert again.isVisible()
    again.trigger()
    app.settle()
    assert app.document.verdict.evaluation and not again.isVisible()


def test_every_icon_is_drawn(app):
    buttons = [b for b in app.window.findChildren(QToolButton) if not b.icon().isNull()]
    pictures = [button.icon().pixmap(24, 24).toImage() for button in buttons]
    assert len(pictures) > 15
    for picture in pictures:
        assert any(picture.pixelColor(x, y).alpha() for x in range(24) for y in range(24))
