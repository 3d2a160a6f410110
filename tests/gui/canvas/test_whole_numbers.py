import pandas as pd
from PySide6.QtCore import Qt


def test_a_typed_fraction_makes_the_cuts_on_whole_numbers_exact(app, tmp_path):
    pd.DataFrame({"cars": [0, 1, 2, 3] * 5, "y": [*"aabb"] * 5}).to_csv(
        tmp_path / "t.csv", index=False
    )
    app.open(tmp_path / "t.csv").document.set_options("Change", method="cart", prune="none")
    app.settle()
    field = app.window.findChild(object, "example_input")
    for case, labels in [
        ("cars=1.2", ["up to 1.5", "over 1.5"]),
        ("cars=1", ["up to 1", "2 or more"]),
    ]:
        field.setText(case)
        app.qtbot.keyClick(field, Qt.Key.Key_Return)
        app.settle()
        assert [card.label[0] for card in app.space.tree_view.canvas.scene.cards[1:]] == labels


def test_a_large_cut_has_its_thousands_marked_and_is_found_either_way(app, tmp_path):
    frame = pd.DataFrame({"pay": [100_000, 110_000, 140_000, 150_000] * 5, "y": [*"aabb"] * 5})
    frame.to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv").document.set_options("Change", method="cart", prune="none")
    app.settle()
    view = app.space.tree_view
    assert [card.label[0] for card in view.canvas.scene.cards[1:]] == [
        "up to 125,000",
        "over 125,000",
    ]
    for typed in ("125,000", "125000"):
        view.find_box.field.setText(typed)
        app.settle()
        assert view.canvas.marks.found.tolist() == [0]
