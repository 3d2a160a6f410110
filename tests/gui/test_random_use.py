"""A seeded random sequence of actions, many of them in the middle of background work.

For a long run: DTREE_STEPS=10000 ./run test tests/gui/test_random_use.py
"""

import os
import random

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QLineEdit,
    QMenu,
)
from shiboken6 import isValid

from dtree_gui.files.scoring_dialog import ScoringDialog
from dtree_gui.panels.node.editor.split_editor import SplitDialog
from dtree_gui.prepare.formula_dialog import FormulaDialog
from dtree_gui.prepare.formula_sources import TypedFormula
from dtree_gui.state.samples import SAMPLES
from dtree_gui.widgets.copyable_chart import CopyableChart
from engine.cases.answer import classify_text
from engine.explain.explanation import headline
from engine.learning.study import study_table
from engine.project.project_file import save_project
from tests.engine.mixed_projects import mixed_project
from tests.engine.random_tables import random_frame
from tests.gui.prompts import answering, choosing

STEPS = int(os.environ.get("DTREE_STEPS", 250))
SEED = int(os.environ.get("DTREE_SEED", 0))
KINDS = None, "exposure", "treatment"
KEYS = [Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space]
TEXTS = ["sunny", "k1, smooth=0.3", "?", "on", "7", "-1.5", "", "<b>&", "teacher, age=30", "晴"]
FORMULAS = ["{}/{}", "{}>{}", "NOT(ISBLANK({}))", "LEFT({},1)", 'IF({}>0.4,"<b>",{})', "{}+"]


class User:
    def __init__(self, start_app, folder):
        self.start_app, self.folder, self.random = start_app, folder, random.Random(SEED)
        self.app = start_app()
        for name, classes, rows in [("classes", 3, 400), ("numbers", 0, 120), ("few", 2, 6)]:
            random_frame(1, classes, True, rows).to_csv(folder / f"{name}.csv", index=False)
        random_frame(2, 3, True, 150).to_csv(folder / "later.csv", index=False)
        lookup = random_frame(1, 3, True, 400)[["kind"]].dropna().drop_duplicates()
        lookup.assign(score=range(len(lookup))).to_csv(folder / "lookup.csv", index=False)
        (folder / "broken.csv").write_bytes(b"")
        for kind in KINDS:
            save_project(mixed_project(SEED, folder, kind)[0], folder / f"{kind}.dtree")
        self.actions = [
            *[self.set_control] * 6,
            *[self.pick_from_menu] * 6,
            *[self.press_button] * 5,
            *[self.use_canvas, self.undo_or_redo, self.edit_table, self.type_text] * 2,
            *[self.split_by_hand, self.use_candidates] * 2,
            *[self.slide, self.cancel, self.check_settled] * 2,
            *(self.open_something, self.save, self.click_table, self.use_segments, self.prepare),
            *(self.copy_chart, self.open_mixed, self.open_mixed, self.use_context_menu),
            *[self.keep_tree, self.give_role, self.bring_more_data] * 2,
            self.score_file,
        ]

    def step(self):
        if not self.app.document.source:
            self.app.space.opening.open_sample(self.random.choice(SAMPLES))
        act = self.random.choice(self.actions) if self.random.random() > 0.01 else self.restart
        with choosing(self.some_file()):
            act()
            self.app.qtbot.wait(self.random.choice([1, 1, 5, 30]))
            self.close_dialogs()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.check_always()

    def some_file(self):
        names = ["classes.csv", "numbers.csv", "few.csv", "broken.csv", "saved.dtree", "out", None]
        return (name := self.random.choice([*names, "table.csv"])) and self.folder / name

    def live(self, kind, parent=None):
        found = [
            w
            for w in (parent or self.app.window).findChildren(kind)
            if w.isVisible() and w.isEnabled()
        ]
        return self.random.choice(found) if found else None

    def set_control(self, parent=None):
        if self.random.random() < 0.7:
            if (choice := self.live(QComboBox, parent)) and choice.count():
                choice.setCurrentIndex(self.random.randrange(choice.count()))
        elif field := self.live(QDoubleSpinBox, parent):
            field.stepBy(self.random.choice([-100, -1, 1, 3, 20]))

    def pick_from_menu(self, menu=None):
        menu = menu or self.random.choice(
            [m for name, m in self.app.window.menus.items() if name != "Help"]
        )
        while menu:
            menu.aboutToShow.emit()
            entries = [
                a
                for a in menu.actions()
                if a.isEnabled() and a.isVisible() and "Quit" not in a.text()
            ]
            if not entries:
                return
            entry = self.random.choice(entries)
            menu = next(
                (m for m in self.app.window.findChildren(QMenu) if m.menuAction() is entry), None
            )
        entry.trigger()

    def use_context_menu(self):
        space = self.app.space
        self.pick_from_menu(
            self.random.choice([space.segments.menu, space.data.commands.cell_menu])
        )
        self.accept_dialogs()

    def accept_dialogs(self):
        for dialog in filter(is_open, self.app.window.findChildren(QDialog)):
            self.set_control(dialog)
            for box in dialog.findChildren(QDialogButtonBox) if is_open(dialog) else ():
                if (ok := box.button(QDialogButtonBox.StandardButton.Ok)) and ok.isVisible():
                    ok.click()

    def keep_tree(self):
        keeping = self.app.space.keeping
        self.app.settle()
        self.random.choice([keeping.keep, *keeping.tree_actions]).trigger()
        self.accept_dialogs()
        self.set_control(keeping)

    def bring_more_data(self):
        commands = self.app.space.more_data
        command, name = self.random.choice(
            [
                (commands.add_rows, self.random.choice(["later.csv", "few.csv", "table.csv"])),
                (commands.add_columns, "lookup.csv"),
                (commands.refresh, self.random.choice(["later.csv", "classes.csv", "table.csv"])),
                (commands.list_added, "later.csv"),
            ]
        )
        with choosing(self.folder / name):
            command.trigger()
            self.app.settle()
            self.accept_dialogs()

    def score_file(self):
        with choosing(self.folder / self.random.choice(["later.csv", "lookup.csv", "few.csv"])):
            self.app.space.exporting.score_action.trigger()
            self.app.settle()
            for dialog in filter(is_open, self.app.window.findChildren(ScoringDialog)):
                self.press_button(dialog.notices)
                self.app.settle()

    def give_role(self):
        self.click_table()
        if (menu := self.app.space.data.commands.column_menu).menuAction().isEnabled():
            self.pick_from_menu(menu)
        self.accept_dialogs()

    def open_mixed(self):
        self.app.window.open_file(self.folder / f"{self.random.choice(KINDS)}.dtree")

    def press_button(self, parent=None):
        button = self.live(QAbstractButton, parent)
        if button and not opens_menu(button):
            button.click()

    def somewhere(self, widget):
        return QPoint(
            self.random.randrange(widget.width() + 1), self.random.randrange(widget.height() + 1)
        )

    def click_somewhere(self, widget):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=self.somewhere(widget))

    def use_candidates(self):
        table, shaping = self.app.space.node.table, self.app.space.shaping
        self.click_somewhere(table.viewport())
        table.customContextMenuRequested.emit(QPoint())
        menu = QApplication.activePopupWidget()
        merges = [shaping.merge_previous, shaping.merge_next, shaping.start_empty]
        self.random.choice([*merges, *(menu.actions() if menu else ())]).trigger()

    def split_by_hand(self):
        self.app.settle()
        self.app.space.shaping.split.trigger()
        for editor in filter(is_open, self.app.window.findChildren(SplitDialog)):
            self.app.settle()
            for _ in range(6):
                view = editor.chart if editor.chart.isVisible() else editor.branches
                area = view if view is editor.chart else view.viewport()
                QTest.mousePress(area, Qt.MouseButton.LeftButton, pos=self.somewhere(area) / 2)
                QTest.mouseMove(area, self.somewhere(area))
                QTest.mouseRelease(area, Qt.MouseButton.LeftButton)
                QTest.keyClick(
                    view, self.random.choice([*KEYS, Qt.Key.Key_Plus, Qt.Key.Key_Delete])
                )
                self.random.choice([editor.round, *editor.suggestions.buttons.values()]).click()
                self.set_control(editor)
                self.app.qtbot.wait(self.random.choice([1, 30]))
            editor.ok.click()

    def use_canvas(self):
        self.app.space.bring_forward("tree")
        canvas = self.app.space.tree_view.canvas
        self.click_somewhere(canvas)
        for key in self.random.choices(KEYS, k=3):
            QTest.keyClick(canvas, key)

    def use_segments(self):
        tab = self.app.space.segments
        self.app.space.tabs.setCurrentWidget(tab)
        self.app.qtbot.wait(20)
        self.click_somewhere(self.random.choice([tab.table.viewport(), tab.curves.gains]))
        own = tab.commands
        self.random.choice(
            [own.name, own.money, own.measures, own.break_down, tab.save_selected]
        ).trigger()
        for dialog in self.app.window.findChildren(QDialog):
            if is_open(dialog) and (line := self.live(QLineEdit, dialog)):
                line.insert(self.random.choice(["9", "COUNT()", *TEXTS]))
                QTest.keyClick(line, Qt.Key.Key_Return)

    def prepare(self):
        steps, table = self.app.space.data.commands.steps, self.app.document.table
        self.click_table()
        offered = [steps.new, self.app.space.filter.edit, *filter(None, steps.entries())]
        self.random.choice(offered).trigger()
        for dialog in filter(is_open, self.app.window.findChildren(FormulaDialog)):
            if isinstance(dialog.source, TypedFormula):
                names = [f"[{column.name}]" for column in self.random.choices(table.columns, k=2)]
                dialog.source.field.setPlainText(self.random.choice(FORMULAS).format(*names))
            dialog.accept()
            self.app.settle()

    def copy_chart(self):
        if charts := self.app.window.findChildren(CopyableChart):
            self.random.choice(charts).copy_action.trigger()
            QApplication.clipboard().clear()

    def click_table(self):
        self.click_somewhere(self.app.space.data.grid.viewport())

    def undo_or_redo(self):
        menus = self.app.space.menus
        self.random.choice([menus.undo, menus.undo, menus.redo]).trigger()

    def edit_table(self):
        model = self.app.space.data.grid.model()
        if model.rowCount():
            cell = (
                self.random.randrange(model.rowCount()),
                self.random.randrange(model.columnCount()),
            )
            model.setData(model.index(*cell), self.random.choice(TEXTS))

    def type_text(self):
        if line := self.live(QLineEdit):
            line.selectAll()
            line.insert(self.random.choice(TEXTS))
            QTest.keyClick(line, Qt.Key.Key_Return)

    def slide(self):
        slider = self.app.space.prune.size_chooser.slider
        if slider.isEnabled() and slider.isVisible():
            slider.setValue(self.random.randint(0, slider.maximum()))

    def cancel(self):
        self.app.window.statusBar().cancel.click()

    def open_something(self):
        if self.random.random() < 0.5:
            self.app.space.opening.open_sample(self.random.choice(SAMPLES))
        else:
            self.app.space.menus.open.trigger()

    def save(self):
        if self.app.document.source:
            self.app.space.saving.save_to(self.folder / "saved.dtree")

    def restart(self):
        self.set_control()
        if self.app.window.close():
            self.app = self.start_app()

    def close_dialogs(self):
        while popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in self.app.window.findChildren(QDialog):
            for use in (self.set_control, self.press_button, QDialog.close):
                if is_open(dialog):
                    self.app.qtbot.wait(20)
                if is_open(dialog):  # it closes by itself if its tree goes
                    use(dialog)

    def check_always(self):
        document = self.app.document
        if (study := document.study) and not document.is_stale:
            assert (study.table, study.fit.options) == (document.table, document.options)
            assert document.step is not None or study.edits == document.spec.edits
        assert not (document.is_stale and document.verdict)
        assert (document.selection.node and document.selection.node.tree) is document.tree

    def check_settled(self):
        """Every view shows what the table and options on the screen give when worked out afresh."""
        self.app.qtbot.wait(1)
        self.app.settle()
        document, space = self.app.document, self.app.space
        assert not document.is_stale
        if not document.study:
            assert document.tree or document.problem or not document.source
            return
        assert space.grow.method.value == document.options.method
        assert space.menus.target.choice.value == document.tree.target.name
        if document.step is None:
            fresh = study_table(document.table, document.spec).tree
            assert outline(fresh) == outline(document.tree)
            assert document.verdict.sentence in self.app.window.statusBar().verdict.text()
        if space.tree_view.canvas.isVisible():
            assert space.tree_view.canvas.scene.tree is document.tree
        if space.node.isVisible():
            assert space.node.headline.text() == headline(document.selection.node)
        if space.what_if.isVisible() and space.what_if.answer:
            self.app.qtbot.wait(300)  # typing is answered after a pause
            self.app.settle()
        if space.what_if.isVisible() and (answer := space.what_if.answer):
            again = classify_text(document.tree, space.what_if.input.text(), document.table)
            assert answer.prediction == again.prediction
        rows = (
            document.selection.row_filter.rows
            if document.selection.row_filter
            else range(document.table.row_count)
        )
        assert space.data.grid.model().rowCount() <= len(rows)


def is_open(dialog):
    return isValid(dialog) and dialog.isVisible() and not dialog.inherits("QMessageBox")


def opens_menu(button):
    """A click on such a button would not return until the menu was closed."""
    owners = [button, *button.actions()]
    return any(owner.menu() for owner in owners if hasattr(owner, "menu"))


def outline(tree):
    return [(node.rows, node.prediction, not node.is_leaf and node.split) for node in tree.walk()]


def test_nothing_breaks_and_nothing_stale_is_shown(start_app, tmp_path):
    user = User(start_app, tmp_path)
    with answering(None):
        for _ in range(STEPS):
            user.step()
        user.check_settled()
