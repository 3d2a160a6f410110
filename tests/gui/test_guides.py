"""The guides' steps in the window lead to the sentences that they quote."""

from pathlib import Path

from PySide6.QtWidgets import QPushButton

from dtree_gui.state.samples import GUIDE_SAMPLES
from engine.cases.answer import classify_text
from engine.learning.spec import Role

GUIDES = Path(__file__).parents[2] / "docs" / "guides"


def open_sample(app, title):
    sample = next(each for each in GUIDE_SAMPLES if each.title.startswith(title))
    app.space.opening.open_sample(sample)
    app.settle()
    assert classify_text(app.document.tree, sample.example, app.document.table).prediction


def click(app, text):
    next(
        b for b in app.window.findChildren(QPushButton) if b.text() == text and b.isVisible()
    ).click()
    app.settle()


def headline_is_in(app, guide):
    return f"> {app.document.findings.headline}\n" in (GUIDES / guide).read_text("utf-8")


def test_who_will_leave(app):
    open_sample(app, "Subscribers")
    assert headline_is_in(app, "who-will-leave.md")


def test_whom_to_mail(app):
    open_sample(app, "Mail test")
    click(app, "Yes: “mailed”")
    assert headline_is_in(app, "whom-to-mail.md")


def test_a_tariff(app):
    open_sample(app, "Motor policies")
    click(app, "Yes, show rates")
    assert headline_is_in(app, "a-tariff.md")
    chooser = app.space.menus.target.choice
    chooser.setCurrentIndex(chooser.findText("claim cost"))
    app.settle()
    app.document.set_role("Use as Exposure", ["claims"], Role.EXPOSURE)
    app.settle()
    assert app.document.tree.leaf_count == 2, app.document.findings.headline
    assert headline_is_in(app, "a-tariff.md")
