"""The order of the notices, and moving among them."""

from dataclasses import replace

import pytest


@pytest.fixture
def bar(app, tmp_path):
    """Spellings to merge, dates that read both ways, and a column that gives the answer away."""
    regions = ["North", "north", "South"]
    rows = [
        f"{regions[n % 3]},0{1 + n % 9}/0{1 + n % 7}/2024,{'ab'[n % 2]},{['no', 'yes'][n % 2]}"
        for n in range(300)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["region,day,code,class", *rows]), "utf-8")
    return app.open(tmp_path / "t.csv").window.notices.standing


def test_a_question_comes_first_and_the_result_before_the_reading(app, bar):
    assert "day first" in bar.banner.text and bar.position.text() == "1 of 3"
    app.click(bar.next)
    assert "“code”" in bar.banner.text
    app.click(bar.next)
    assert "“region”" in bar.banner.text and bar.position.text() == "3 of 3"


def test_turning_dismisses_nothing_and_keeps_the_focus(app, bar):
    first = bar.banner.text
    bar.previous.setFocus()
    for position in ("3 of 3", "2 of 3", "1 of 3"):
        app.press("Space")
        assert bar.position.text() == position
    assert bar.banner.text == first


def test_dismissing_takes_only_the_notice_on_show(app, bar):
    app.click(bar.next)
    bar.dismissed.emit()
    assert "“region”" in bar.banner.text and bar.position.text() == "2 of 2"
    bar.dismissed.emit()
    assert "day first" in bar.banner.text and not bar.next.isVisible()


def test_news_and_errors_hide_no_warning(app, bar):
    notices, warning = app.window.notices, bar.banner
    app.document.failed.emit("No.")
    app.document.informed.emit("Saved.")
    assert all(strip.isVisible() for strip in (bar, notices.error, notices.news))
    assert (bar.banner, notices.error.banner.text) == (warning, "No.")
    app.document.failed.emit("Not saved.")
    assert bar.isVisible() and not notices.news.isVisible()


def test_a_notice_with_two_causes_is_shown_once(app, bar):
    test = '[region]<>"Nrth"'
    app.document.change_table("New Column", lambda table, _: table.with_formula("away", test))
    app.document.change_work("Filter", lambda w, _: w.with_spec(replace(w.spec, filter=test)))
    app.settle()
    texts = []
    for _ in range(int(bar.position.text().split()[-1])):
        texts.append(bar.banner.text)
        bar.next.click()
    assert len(set(texts)) == len(texts) and any("Nrth" in text for text in texts)
