"""The report and the picture, as their readers get them."""

import html
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

from dtree_gui.canvas.picture import Picture
from dtree_gui.files.report_pages import HEIGHT, Strip, paged, report_pdf
from engine import Options, Reading, read_table
from engine.api.trees import study_of
from engine.drawing.page_fitting import TreePart
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.report_page import report_page
from engine.learning.hand_change import Change, Edit
from engine.learning.study import with_edit
from engine.model.addresses import address_of
from engine.progress import Progress
from tests.engine.exports.test_slides import ODD, grown


def cells_of(handout):
    """Each table row of the web page."""
    page = report_page(handout, Progress())
    assert report_pdf(handout, Progress()).startswith(b"%PDF")
    assert not any(text in page for text in ("<b>", "<town>", "secret", "\x07", "://"))
    rows = [re.findall("<t[dh][^>]*>([^<]*)", row) for row in re.findall("<tr>(.*?)</tr>", page)]
    return html.unescape(page), [[html.unescape(cell) for cell in row] for row in rows]


def test_it_tells_the_preparation_the_test_and_the_changes(qapp, tmp_path):
    lines = [
        f"secret{n},{n % 50},{'no' if n % 50 < 20 else 'yes' if n % 100 else ''}"
        for n in range(400)
    ]
    lines += [f"secret{n},30," for n in range(400, 407)]
    (tmp_path / "t.csv").write_text("\n".join(["id,size,answer", *lines]), encoding="utf-8")
    reading = Reading(target="answer", derive={"half": "[size] / 2"}, blank={"size": ["49"]})
    options = Options(where="[size] >= 10", holdout=0.25, payoff=["yes:yes=9", "no:yes=-3"])
    study = study_of(read_table(tmp_path / "t.csv", reading), options)
    study = with_edit(study, Edit(address_of(study.tree.root), Change.PRUNE), Progress())
    page, rows = cells_of(Handout(study.tree, study))
    for row in [
        ["Source", "t.csv: 407 rows and 3 columns"],
        ["Filter", "[size] >= 10"],
        ["Left out", "88 rows by the filter; 7 rows for having no “answer”"],
        ["Training rows", "234"],
        ["Hold-out rows", "78"],
        ["Formula", "half = [size] / 2"],
        ["Read as blank", "size: 49"],
        ["1", "Pruned the branches at the top."],
    ]:
        assert row in rows
    headings = next(row for row in rows if "Rule" in row)
    segment = dict(zip(headings, rows[rows.index(headings) + 1], strict=True))
    assert (segment["Rows"], segment["Hold-out rows"]) == ("234", "78")
    assert "costs 3 for a row that is really “no”" in page
    assert str(tmp_path) not in page


@pytest.mark.parametrize("target", ["answer", "kind", "spend"])
def test_any_target_with_or_without_rows(qapp, tmp_path, target):
    study = grown(tmp_path, target, method="cart", max_depth=3)
    page, rows = cells_of(Handout(study.tree, study))
    assert "Mistakes" in page and any("Rule" in row for row in rows)
    assert "<town>" in page
    page, _ = cells_of(Handout(study.tree))
    assert "without its rows" in page and "Mistakes" not in page and "made.csv" not in page


def test_a_heading_stays_with_its_text_and_a_table_repeats_its_own():
    row = Strip(100, print, heading=(top := Strip(30, print, keeps_next=True)))
    title = replace(top, height=40)
    pages = paged([Strip(HEIGHT - 120, print), title, top, *[row] * 15])
    assert [[strip for _, strip in page[:2]] for page in pages[1:]] == [[title, top], [top, row]]
    assert all(place + strip.height <= HEIGHT for page in pages for place, strip in page)


def test_the_picture_is_16_to_9_and_names_every_category(qapp, tmp_path):
    study = grown(tmp_path, method="cart", max_depth=2)
    handout = Handout(study.tree, study).tested(Progress())
    picture = Picture(handout, TreePart.whole(study.tree))
    image, words = (
        QImage.fromData(picture.png()),
        " ".join(ElementTree.fromstring(picture.svg()).itertext()),
    )
    assert image.width() * 9 == image.height() * 16
    assert all(
        text in words for text in (handout.heading[:40], handout.verdict.sentence, "made.csv")
    )
    assert all(re.search(rf"{re.escape(name)}\b", words) for name in ODD[3:])
    under_the_heading = words.split("overall")[-1]
    assert "…" not in under_the_heading and not re.search(r"\d more", under_the_heading)
