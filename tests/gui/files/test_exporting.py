"""The Export menu."""

import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from dtree_gui.files.scorer_dialog import ScorerDialog
from tests.gui.prompts import choosing


def choose(app, *titles, path=None):
    menu = app.space.exporting.menu
    for title in titles:
        entry = next(a for a in menu.actions() if a.text().replace("&", "").startswith(title))
        menu = entry.menu()
    with choosing(path):
        entry.trigger()
    app.settle()


def test_every_kind_of_file(app, tmp_path):
    app.open("Weather")
    for titles, name, sign in [
        (("Picture",), "tree.png", b"\x89PNG"),
        (("More", "Picture of the Part"), "tree.svg", b"overcast"),
        (("Picture",), "tree.pdf", b"%PDF"),
        (("Slides",), "tree.pptx", b"ppt/slides/slide2.xml"),
        (("Report",), "report.pdf", b"%PDF"),
        (("Report",), "tree.html", app.document.verdict.sentence.encode()),
        (("More", "Rules as Text"), "tree.txt", b"IF outlook is overcast THEN play is P"),
        (("More", "Rules as an Excel"), "tree.xlsx", b"xl/worksheets"),
        (("More", "Python"), "tree.py", b"def predict(row)"),
        (("More", "Graphviz"), "tree.dot", b"digraph"),
        (("More", "GraphML"), "tree.graphml", b"<graphml"),
    ]:
        choose(app, *titles, path=tmp_path / name)
        assert sign in (tmp_path / name).read_bytes()
        assert app.window.notices.message.text.startswith(f"Exported {name}")


def test_the_picture_goes_to_the_clipboard(app):
    QApplication.clipboard().clear()
    choose(app.open("Weather"), "More", "Copy the Part")
    assert QApplication.clipboard().image().pixelColor(0, 0).name() == "#ffffff"
    QApplication.clipboard().clear()


def test_sql_asks_for_the_database_and_the_table(app, tmp_path, qtbot):
    choose(app.open("Weather"), "SQL")
    dialog = app.window.findChild(ScorerDialog)
    qtbot.keyClicks(dialog.database, "Spark")
    qtbot.keyClicks(dialog.table, "sales.days")
    with choosing(tmp_path / "tree.sql"):
        qtbot.keyClick(dialog.table, Qt.Key.Key_Return)
    app.settle()
    assert "FROM `sales`.`days`" in (tmp_path / "tree.sql").read_text("utf-8")


def test_the_workbook_asks_whose_probability_it_gives(app, tmp_path, qtbot):
    choose(app.open("Weather"), "Excel Workbook")
    dialog = app.window.findChild(ScorerDialog)
    qtbot.keyClicks(dialog.of_class, "P")
    with choosing(tmp_path / "tree.xlsx"):
        dialog.accept()
    app.settle()
    headings = next(openpyxl.load_workbook(tmp_path / "tree.xlsx", read_only=True).active.values)
    assert headings[-4:-1] == ("prediction", "probability of P", "segment")


def test_exports_give_the_probability_that_the_picture_shows(app):
    choose(app.open("Bank loans (made up)"), "SQL")
    tree = app.document.tree
    assert app.window.findChild(ScorerDialog).of_class.value == tree.target.name_of_interest


def test_only_a_finished_tree_is_exported(app):
    exporting, document = app.space.exporting, app.document

    def states():
        return {exporting.menu.menuAction().isEnabled(), exporting.score_action.isEnabled()}

    assert states() == {False}
    app.open("Weather")
    document.set_options("Method", method="c45")
    assert states() == {False}
    app.settle()
    assert states() == {True}
    document.show_step(0)
    app.settle()
    assert states() == {False}


def test_the_open_table_is_not_overwritten(app, tmp_path):
    (path := tmp_path / "table.txt").write_text(text := "x,class\nu,a\nv,b\n", "utf-8")
    choose(app.open(path), "More", "Rules as Text", path=path)
    assert app.window.notices.message.is_error
    assert path.read_text("utf-8") == text
