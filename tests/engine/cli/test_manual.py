"""Each page's commands run and print what the page quotes, and its links lead somewhere.

A page for the window keeps the commands behind its quotations in a comment at its end.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from engine.cli import main

PROJECT = Path(__file__).parents[3]
PAGES = {page: page.read_text("utf-8") for page in sorted(PROJECT.glob("docs/**/*.md"))}
PAGES |= {page: page.read_text("utf-8") for page in sorted(PROJECT.glob("*.md"))}
QUOTING = [page for page, text in PAGES.items() if "\n> " in text]


@pytest.mark.parametrize("page", QUOTING, ids=lambda page: page.stem)
def test_a_page_quotes_what_its_commands_print(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(PROJECT / "resources" / "samples", tmp_path / "samples"))
    commands = re.findall(r"(?m)^    dtree (.+)", PAGES[page])
    for command in commands:
        assert not main(shlex.split(command))
    printed = " ".join(" ".join(capsys.readouterr()).split())
    assert [
        quote for quote in re.findall(r"(?m)^> (.+)", PAGES[page]) if quote not in printed
    ] == []
    if page.parent.name != "guides":
        formulas = [code for code in PAGES[page].split("`")[1::2] if re.search(r"\[\w", code)]
        assert [each for each in formulas if each not in " ".join(commands)] == []


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", PAGES[page])
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_page_and_its_heading():
    broken = []
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page.name, file, anchor))
    assert broken == []
