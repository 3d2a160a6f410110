"""Two files joined, and next month's in their place."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from dtree_gui.files.destination import suggested_path
from dtree_gui.state.samples import SAMPLE_FOLDER
from tests.gui.prompts import choosing


def customers(path, rows=200):
    frame = pd.DataFrame({"customer": [f"C{n:04}" for n in range(rows)]})
    frame["plan"], frame["town"] = ["a", "b"] * (rows // 2), ["x", "x", "y", "y"] * (rows // 4)
    frame.to_csv(path, index=False)
    return path


def outcomes(path, rows, period):
    left = ["yes" if n // period % 2 else "no" for n in range(rows)]
    frame = pd.DataFrame({"churn": left, "number": [f"C{n:04}" for n in range(rows)]})
    frame[::-1].to_csv(path, index=False)
    return path


def ask(app, command, path):
    with choosing(path):
        command.trigger()
        app.settle()
    return QApplication.activeModalWidget()


def button_of(dialog, text):
    return next(each for each in dialog.findChildren(QPushButton) if each.text() == text)


@pytest.fixture
def dialog(app, tmp_path):
    app.open(customers(tmp_path / "april.csv"))
    return ask(app, app.space.more_data.add_columns, outcomes(tmp_path / "left.csv", 180, 1))


def test_the_key_is_suggested_and_the_count_follows_it(app, dialog):
    assert (dialog.key.value, dialog.other_key.value) == ("customer", "number")
    assert dialog.summary.text() == "180 of 200 rows found a partner. New: churn."
    dialog.key.setCurrentText("plan")
    app.settle()
    assert not dialog.ok.isEnabled() and "No value of “plan”" in dialog.details.text()
    dialog.key.setCurrentText("customer")
    app.settle()
    app.click(dialog.ok)
    assert app.document.tree.target.name == "churn" and app.document.tree.root.rows == 180


def test_each_file_can_give_way_to_a_new_one_and_the_change_is_told(app, dialog, tmp_path):
    app.click(dialog.ok)
    told, more = [], app.space.more_data
    app.document.informed.connect(told.append)
    ask(app, more.refresh, customers(tmp_path / "may.csv", 400))
    assert app.document.name == "may.csv" and "Its segments are the same." in told[-1]
    new_file = button_of(ask(app, more.list_added, None), "Use a New File…")
    with choosing(outcomes(tmp_path / "left in may.csv", 400, 2)):
        app.click(new_file)
    assert "400 rows; it had 180" in told[-1] and "“town”, no longer about “plan”" in told[-1]
    app.click(button_of(ask(app, more.list_added, None), "Remove"))
    assert "churn" not in app.document.table.names and not more.list_added.isVisible()


def test_a_new_file_gives_its_name_to_what_is_saved(app, tmp_path):
    app.open("Weather")
    assert not app.space.data.commands.reload.isEnabled()
    shutil.copy(app.document.table.path, may := tmp_path / "may.csv")
    with choosing(may):
        app.space.more_data.refresh.trigger()
    app.settle()
    assert suggested_path(app.document, ".pptx") == tmp_path / "may.pptx"
    assert app.space.data.commands.reload.isEnabled()


def test_nothing_is_saved_among_the_samples(app):
    app.open(SAMPLE_FOLDER / "weather.csv")
    assert suggested_path(app.document, ".dtree") == Path.home() / "weather.dtree"


def test_a_scored_file_is_offered_the_lookup_that_the_tree_needs(app, tmp_path):
    customers(tmp_path / "plans.csv", 400)
    left = pd.read_csv(outcomes(tmp_path / "left.csv", 400, 1))
    left[:200].to_csv(tmp_path / "april.csv", index=False)
    left[200:].to_csv(tmp_path / "may.csv", index=False)
    app.open(tmp_path / "april.csv")
    app.click(ask(app, app.space.more_data.add_columns, tmp_path / "plans.csv").ok)
    dialog = ask(app, app.space.exporting.score_action, tmp_path / "may.csv")
    assert "needs “plan”" in dialog.summary.text()
    with choosing(tmp_path / "april.csv"):
        app.click(button_of(dialog, "From another…"))
    assert "customer" in dialog.notices.message.text and not dialog.ok.isEnabled()
    app.click([b for b in dialog.findChildren(QPushButton) if "same" in b.text()][-1])
    assert "100.0% right on the 200 rows" in dialog.summary.text()
    with choosing(tmp_path / "plans.csv"):
        app.click(dialog.ok)
    assert "would be overwritten" in dialog.notices.message.text
    dialog.reject()


def test_a_scored_file_can_get_its_outcomes_from_a_newer_file(app, dialog, tmp_path):
    app.click(dialog.ok)
    scoring = ask(app, app.space.exporting.score_action, customers(tmp_path / "may.csv", 400))
    assert scoring.scored.scores is None
    with choosing(outcomes(tmp_path / "left in may.csv", 400, 2)):
        app.click(button_of(scoring, "From another…"))
    assert "50.0% right on the 400 rows" in scoring.summary.text()
    scoring.reject()


def test_a_file_that_has_gone_meanwhile_is_not_taken_for_the_next(app, dialog, tmp_path):
    app.click(dialog.ok)
    app.click(ask(app, app.space.more_data.add_rows, customers(tmp_path / "may.csv", 40)).ok)
    more, (first, second) = app.space.more_data, app.document.table.source.additions
    refusals = []
    app.document.failed.connect(refusals.append)
    more.remove(first)
    more.remove(first)
    app.settle()
    with choosing(tmp_path / "left.csv"):
        more.use_new_file(first)
    app.settle()
    assert app.document.table.source.additions == (second,)
    assert refusals == ["left.csv is no longer added to the table."] * 2
