"""Whatever goes wrong while a file is written, the earlier one stays whole."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine import Options, UserError, read_table
from engine.api.trees import study_of
from engine.errors import Cancelled
from engine.exports.formats import export
from engine.progress import Progress
from engine.project.project_file import Project, load_project, project_of, save_project
from engine.project.work import Work
from engine.safe_writing import replacing
from engine.scoring.scored_files import write_scored
from engine.scoring.scored_rows import score_file

WEATHER = Path(__file__).parents[2] / "resources" / "samples" / "weather.csv"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


@pytest.fixture
def project(tmp_path):
    study = study_of(read_table(shutil.copy(WEATHER, tmp_path)), Options())
    return project_of(study)


WRITERS = {
    "work.dtree": save_project,
    "tree.py": lambda project, path: export(project.tree, "python", path),
    "rules.xlsx": lambda project, path: export(project.tree, "xlsx", path),
    "scored.csv": lambda project, path: write_scored(score_file(project.tree, WEATHER), path),
    "scored.xlsx": lambda project, path: write_scored(score_file(project.tree, WEATHER), path),
}


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@posix_only
@pytest.mark.parametrize("name", WRITERS)
def test_no_room_midway(project, tmp_path, name):
    import resource

    WRITERS[name](project, path := tmp_path / name)
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier) // 2, limits[1]))
    try:
        with pytest.raises(UserError, match=f"{name} could not be written: file too large"):
            WRITERS[name](project, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == earlier
    assert names_in(tmp_path) == sorted([name, "weather.csv"])


def test_cancelled_midway(project, tmp_path):
    save_project(
        Project(Work(pinned=("earlier",)), {}, project.tree), path := tmp_path / "work.dtree"
    )
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        save_project(project, path, progress)
    assert load_project(path).work.pinned == ("earlier",)
    assert names_in(tmp_path) == ["weather.csv", "work.dtree"]


def test_killed_midway(tmp_path):
    (path := tmp_path / "rules.txt").write_bytes(b"earlier")
    script = (
        "import os, sys; from engine.safe_writing import replacing\n"
        "with replacing(sys.argv[1]) as stream: stream.write(b'new'); stream.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 9
    assert path.read_bytes() == b"earlier"
    (left,) = tmp_path.glob("*.tmp")
    (own := tmp_path / "dtree-my-notes.tmp").write_bytes(b"mine")
    for each in (left, own):
        os.utime(each, (0, 0))
    with replacing(path) as stream:
        stream.write(b"later")
    assert names_in(tmp_path) == [own.name, "rules.txt"]


@pytest.mark.parametrize("written", [b"", b"slow"])
def test_a_save_under_way_is_left_alone_however_old(tmp_path, written):
    with replacing(tmp_path / "slow.txt") as slow:
        slow.write(written)
        slow.flush()
        os.utime(next(tmp_path.glob("*.tmp")), (0, 0))
        with replacing(tmp_path / "quick.txt") as quick:
            quick.write(b"quick")
    assert (tmp_path / "slow.txt").read_bytes() == written


def test_a_file_that_excel_has_open(project, tmp_path, monkeypatch):
    def as_windows_does(*_):
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "rules.xlsx").write_bytes(b"earlier")
    monkeypatch.setattr(os, "replace", as_windows_does)
    with pytest.raises(UserError, match="open in another program, such as Excel"):
        export(project.tree, "xlsx", path)
    assert (path.read_bytes(), names_in(tmp_path)) == (b"earlier", ["rules.xlsx", "weather.csv"])


@posix_only
def test_a_file_that_a_virus_scanner_holds_for_a_moment(tmp_path, monkeypatch):
    (path := tmp_path / "out.csv").write_text("old")
    refusals, move = [PermissionError(13, "in use")] * 3, Path.replace

    def held(source, target):
        if refusals:
            raise refusals.pop()
        return move(source, target)

    monkeypatch.setattr(Path, "replace", held)
    with replacing(path) as stream:
        stream.write(b"new")
    assert path.read_text() == "new" and [*tmp_path.iterdir()] == [path]


def test_permissions_and_links_are_kept(project, tmp_path):
    (path := tmp_path / "private.dtree").touch(0o600)
    (link := tmp_path / "link.dtree").symlink_to(path)
    save_project(project, link)
    assert link.is_symlink()
    assert (path.stat().st_mode & 0o777, load_project(path).tree.leaf_count) == (0o600, 5)


def test_what_the_work_came_from_is_never_replaced(project, tmp_path):
    source, saved = tmp_path / "weather.csv", tmp_path / "work.dtree"
    save_project(project, saved)
    os.link(source, other_name := tmp_path / "other.csv")
    for write in (
        lambda: save_project(project, other_name),
        lambda: write_scored(score_file(project.tree, source), other_name),
        lambda: write_scored(score_file(project.tree, WEATHER), source, keep=[source]),
        lambda: export(project.tree, "rules", source, keep=project.source_paths),
        lambda: export(project.tree, "rules", saved),
    ):
        with pytest.raises(UserError, match="would be overwritten"):
            write()
    assert source.read_bytes() == WEATHER.read_bytes()
    assert load_project(saved).tree.leaf_count == 5


def test_a_bad_destination_is_named(project, tmp_path):
    with pytest.raises(UserError, match="its folder does not exist"):
        save_project(project, tmp_path / "nowhere" / "work.dtree")
    with pytest.raises(UserError, match="is a folder"):
        save_project(project, tmp_path)
