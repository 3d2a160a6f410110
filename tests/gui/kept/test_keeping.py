"""Keeping, comparing and locking trees, and undoing one change by hand."""

import shutil
from dataclasses import replace
from importlib import resources

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QPushButton

from dtree_gui.kept.change_list import ChangeList
from dtree_gui.kept.naming import NameDialog
from dtree_gui.kept.side_by_side import SideBySide
from dtree_gui.state import shown_tree
from engine.learning.segment_notes import notes_with
from engine.learning.spec import Payoff, Role


@pytest.fixture
def penguins(app, tmp_path):
    shutil.copy(resources.files("resources") / "samples" / "penguins.csv", tmp_path)
    app.open(tmp_path / "penguins.csv").document.set_role("Target", ["species"], Role.TARGET)
    app.settle()
    do(app, app.document.set_options, "Method", method="c45")
    app.keeping = app.space.keeping
    return app


def do(app, act, *details, **named):
    act(*details, **named)
    app.qtbot.wait(1)
    app.settle()


def shown(app, kind):
    return next(dialog for dialog in app.window.findChildren(kind) if dialog.isVisible())


def give_name(app, name):
    dialog = shown(app, NameDialog)
    dialog.name.setText(name)
    do(app, dialog.ok.click)


def keep(app, name):
    app.keeping.keep.trigger()
    give_name(app, name)


def test_keep_try_another_and_switch_back_after_reopening(penguins, tmp_path, monkeypatch):
    app, document, choice = penguins, penguins.document, penguins.keeping.choice
    assert not choice.isVisible()
    first, verdict = document.tree, document.verdict
    keep(app, "<b>Full & fair")
    assert choice.isVisible() and (document.tree, document.verdict) == (first, verdict)
    do(app, document.change_table, "Exclude", lambda t, _: t.with_included(range(44), False))
    for depth in range(1, 11):  # more trees than undo remembers
        document.set_options("Depth", max_depth=11 - depth)
        app.settle()
    assert choice.currentText() == "Not kept yet"
    do(app, app.space.saving.save_to, tmp_path / "work.dtree")
    monkeypatch.setattr(shown_tree, "study_table", None)  # nothing may grow again
    app.open(tmp_path / "work.dtree")
    assert (document.tree.depth, document.tree.root.rows) == (1, 300)
    do(app, choice.setCurrentIndex, 0)
    assert (document.tree.leaf_count, document.tree.root.rows) == (first.leaf_count, 344)
    assert "before your later changes" in document.notices[0].text
    do(app, document.undo)
    assert document.tree.depth == 1 and not document.is_modified


def test_compare_rename_delete_and_switch(penguins):
    app, document = penguins, penguins.document
    keep(app, "Full")
    do(app, document.set_options, "Depth", max_depth=1, seed=5, holdout=0.3)
    do(app, app.keeping.compare.trigger)
    dialog = shown(app, SideBySide)
    full, stump = (standing.evaluation for standing in dialog.standings)
    assert full.rows.tolist() == stump.rows.tolist()
    assert full.scores.accuracy > stump.scores.accuracy + 0.1
    assert "All were tested on the same rows" in dialog.note.text()
    app.qtbot.waitUntil(lambda: all(picture.canvas.scene for picture in dialog.pictures))
    assert [picture.tree.depth > 1 for picture in dialog.pictures] == [True, False]
    dialog.rename.click()
    give_name(app, "Stump")
    assert [dialog.table.item(row, 0).text() for row in range(2)] == ["Full", "Stump"]
    do(app, dialog.delete.click)
    assert [spec.name for spec in document.work.specs] == ["Full"] and document.tree.depth > 1
    do(app, document.undo)
    dialog.table.selectRow(0)
    do(app, dialog.switch.click)
    assert (document.spec.name, len(document.work.specs)) == ("Full", 2)


def test_a_locked_tree_outlasts_options_reload_and_reopening(penguins, tmp_path):
    app, document = penguins, penguins.document
    do(app, app.keeping.lock.trigger)
    do(app, app.space.saving.save_to, tmp_path / "work.dtree")
    app.open(tmp_path / "work.dtree")
    tree = document.tree
    assert not app.space.grow.method.isEnabled()
    for attempt in (
        lambda: document.resize(2),
        lambda: app.space.menus.target.choice.setCurrentIndex(1),
        lambda: app.space.data.grid.model().setData(app.space.data.grid.model().index(0, 1), "40"),
        app.space.data.commands.reload.trigger,
    ):
        app.window.notices.clear_error()
        do(app, attempt)
        assert document.tree is tree and "locked" in app.window.notices.message.text
    assert app.space.menus.target.choice.value == "species" and not document.is_modified
    do(app, app.keeping.lock.trigger)
    assert document.tree is tree and app.space.grow.method.isEnabled()


def test_the_first_of_two_changes_by_hand_is_undone(app):
    document = app.open("Weather").document
    for position in (0, 2):
        document.selection.select(document.tree.root.children[position].id)
        do(app, app.space.shaping.prune.trigger)
    do(app, app.space.keeping.changes.trigger)
    dialog = shown(app, ChangeList)
    do(app, next(b for b in dialog.findChildren(QPushButton) if b.text() == "Undo").click)
    assert [child.is_leaf for child in document.tree.root.children] == [False, True, True]
    texts = [label.text() for label in dialog.findChildren(QLabel) if label.isVisible()]
    assert texts == ["1.", "Pruned the branches where outlook is rainy."]


def test_its_keys_are_taken_by_no_other_action(app):
    keys = [each.shortcut() for each in app.window.findChildren(QAction)]
    keeping = app.space.keeping
    assert [keys.count(each.shortcut()) for each in (keeping.keep, keeping.compare)] == [1, 1]


def test_payoffs_grow_nothing_and_a_name_tests_nothing(penguins):
    app, document = penguins, penguins.document
    fit, earlier = document.study.fit, document.verdict
    do(app, document.set_spec, "Payoffs", payoffs=(Payoff("Gentoo", "Gentoo", 5),))
    verdict = document.verdict
    assert document.study.fit is fit and verdict is not earlier
    leaf = document.tree.node(document.tree.leaf_ids[0])
    document.set_spec("Name", notes=notes_with((), leaf, name="Small ones"))
    assert document.verdict is verdict and document.tree.node(leaf.id).name == "Small ones"


def test_a_column_that_only_one_trees_table_has_can_be_switched_past(penguins):
    app, document, commands = penguins, penguins.document, penguins.space.data.commands

    def derive(**formulas):
        do(
            app,
            document.change_table,
            "",
            lambda t, _: t.with_reading(replace(t.reading, derive=formulas)),
        )

    derive(old="2*[body_mass_g]")
    keep(app, "First")
    derive(new="3*[body_mass_g]")
    do(app, document.commit, "Switch", replace(document.work, current=0))
    commands._go_to("old")
    assert commands.steps.entries() == []
    latest = document.work.table
    later = latest.with_reading(replace(latest.reading, derive={"newer": "[body_mass_g]/2"}))
    do(app, document.commit, "Add", replace(document.work, table=later))
    assert document.table.columns[-1].name == "old"
