"""Each guide's commands run, and print the sentences that the guide quotes."""

import shlex
import shutil
from pathlib import Path

import pytest

from engine.cli import main

PROJECT = Path(__file__).parents[3]


@pytest.mark.parametrize("guide", sorted(PROJECT.glob("docs/guides/*.md")), ids=lambda p: p.stem)
def test_a_guide_quotes_what_its_commands_print(guide, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(PROJECT / "resources" / "samples", tmp_path / "samples"))
    lines = guide.read_text("utf-8").splitlines()
    for command in (line for line in lines if line.startswith("    dtree ")):
        assert not main(shlex.split(command)[1:])
    printed, quotes = capsys.readouterr().out, [line[2:] for line in lines if line.startswith("> ")]
    assert quotes and [quote for quote in quotes if quote not in printed] == []
