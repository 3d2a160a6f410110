"""The guides' steps in the window lead to the sentences that they quote."""

import re
from pathlib import Path

from PySide6.QtWidgets import QAbstractButton, QApplication, QPushButton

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


def test_the_tour_from_a_file_to_a_slide(app):
    document, tour = (
        app.open("Bank loans (made up)").document,
        (GUIDES.parent / "tour.md").read_text("utf-8"),
    )
    low_income = document.tree.root.children[0]
    assert [round(100 * n.counts.min() / n.rows) for n in (document.tree.root, low_income)] == [
        28,
        25,
    ]
    assert document.verdict.sentence.startswith("92% right") and "right on 92%" in tour
    app.space.segments.commands.money.trigger()
    dialog = QApplication.activeModalWidget()
    for gap, text in [(dialog.action, "accept"), (dialog.cost, "500"), (dialog.value, "600")]:
        app.qtbot.keyClicks(gap, text)
    app.settle()
    assert "4 of 7 segments" in dialog.result_text.text() and "four of the seven" in tour
    dialog.reject()


def test_every_command_that_the_manual_names_is_in_its_menu(app):
    def paths(menu, above):
        menu.aboutToShow.emit()
        for entry in menu.actions():
            yield (path := f"{above} ▸ {entry.text().replace('&', '')}")
            yield from paths(entry.menu(), path) if entry.menu() else ()

    app.open("Bank loans (made up)")
    menus = {**app.window.menus, "Export": app.space.exporting.menu}
    known = [path for title, menu in menus.items() for path in paths(menu, title)]
    pages = [*GUIDES.parent.rglob("*.md"), GUIDES.parents[1] / "resources" / "help.md"]
    text = " ".join(" ".join(page.read_text("utf-8") for page in pages).split())
    named = re.findall(rf"\*\*((?:{'|'.join(menus)}) ▸ [^*]+?)…?\*\*", text)
    assert len(named) > 30
    assert [name for name in named if not any(path.startswith(name) for path in known)] == []


def test_a_further_band_gets_questions_of_its_own(app):
    app.open("Bank loans (made up)").space.node.detail.adjust.click()
    app.settle()
    editor = QApplication.activeModalWidget()
    for start in ("3", "Round", "Split"):
        app.click(
            next(b for b in editor.findChildren(QAbstractButton) if b.text().startswith(start))
        )
    middle = app.document.tree.root.children[1]
    assert middle.rows == 301 and middle.split.field.name == "occupation"
    assert app.document.verdict.evaluation.scores.accuracy > 0.9
