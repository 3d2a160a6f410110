"""A project restores everything, and anything else is refused by name."""

import io
import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Options, Reading, UserError, read_table, segment_table
from engine.api.trees import study_of
from engine.explain.pruning_steps import decision_text, tree_after
from engine.exports.formats import FORMATS, export
from engine.learning.edits import Change, Edit
from engine.learning.fitting import resized
from engine.learning.spec import TreeSpec
from engine.learning.study import study_table, with_edit
from engine.model.addresses import address_of
from engine.model.options import TreeOptions
from engine.model.prediction import predict_table
from engine.model.tree import NODE_ARRAYS
from engine.model.tree_shape import KEY_ARRAYS
from engine.progress import Progress
from engine.project.project_file import (
    Project,
    is_project,
    load_project,
    project_of,
    save_project,
    without_rows,
)
from engine.project.work import Work
from engine.scoring.scored_rows import score_file
from tests.engine.exports.random_trees import trial, write_csv

SAMPLES = Path(__file__).parents[3] / "resources" / "samples"
VERSION_1 = Path(__file__).with_name("version-1.dtree")


def assert_same_arrays(first, second, names):
    for name in names:
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name), strict=True)


def assert_same_study(first, second):
    fits = first.fit, second.fit
    trees = [
        (study.tree, study.fit.tree, study.fit.grown, study.fit.base) for study in (first, second)
    ]
    for one, other in zip(*trees, strict=True):
        assert_same_arrays(one, other, (*NODE_ARRAYS, *KEY_ARRAYS))
        assert (one.features, one.target, one.recipe) == (
            other.features,
            other.target,
            other.recipe,
        )
    assert_same_arrays(*fits, ("training_rows", "holdout_rows"))
    assert_same_arrays(*(fit.decisions for fit in fits), vars(first.fit.decisions))
    if first.fit.curve or second.fit.curve:
        assert_same_arrays(*(fit.curve for fit in fits), vars(first.fit.curve))
    for name in ("options", "risk", "reason", "notices"):
        assert getattr(first.fit, name) == getattr(second.fit, name)
    assert (first.spec, first.idle_edits) == (second.spec, second.idle_edits)
    for name in ("name", "target", "notices", "reading", "origin", "edits"):
        assert getattr(first.table, name) == getattr(second.table, name)
    for one, other in zip(first.table.columns, second.table.columns, strict=True):
        assert_same_arrays(one, other, ["values"])
        assert (one.field, one.cells, one.set_aside) == (other.field, other.cells, other.set_aside)


def round_trip(project, folder):
    save_project(project, folder / "work.dtree")
    return load_project(folder / "work.dtree")


@pytest.fixture(scope="module")
def penguins():
    table = read_table(SAMPLES / "penguins.csv", Reading(target="species"))
    table = table.with_cell(0, "island", "Dream").with_included([1, 2], False)
    study = study_of(table, Options(method="cart", holdout=0.2, class_weight="balanced"))
    study = with_edit(study, Edit((), Change.SPLIT, "island", groups=(("Biscoe",),)), Progress())
    inner = next(child for child in study.tree.root.children if not child.is_leaf)
    study = with_edit(study, Edit(address_of(inner), Change.PRUNE), Progress())
    return project_of(study, Work(table, pinned=("island=Dream, sex=male",)))


@pytest.fixture(scope="module")
def members(penguins, tmp_path_factory):
    save_project(penguins, path := tmp_path_factory.mktemp("sound") / "work.dtree")
    return members_of(path)


def members_of(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, folder):
    with ZipFile(folder / "changed.dtree", "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return folder / "changed.dtree"


def with_value(members, name, key, row, value):
    rows = pq.read_table(pa.BufferReader(members[name]))
    values = rows[key].to_numpy().copy()
    values[row % len(values)] = np.array(value).astype(values.dtype)
    rows = rows.set_column(rows.column_names.index(key), key, pa.array(values))
    pq.write_table(rows, data := io.BytesIO())
    return members | {name: data.getvalue()}


def test_everything_comes_back(penguins, tmp_path):
    loaded = round_trip(penguins, tmp_path)
    assert loaded.work.pinned == penguins.work.pinned
    assert_same_study(penguins.study, loaded.study)
    again = study_table(loaded.study.table, loaded.study.spec)
    assert_same_study(penguins.study, again)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_random_studies_come_back_without_their_file(tmp_path_factory, seed):
    case = trial(seed, folder := tmp_path_factory.mktemp("trial"))
    (folder / "training.csv").unlink()
    project = project_of(case.study)
    assert_same_study(case.study, round_trip(project, folder).study)
    bare = round_trip(without_rows(project), folder).tree
    found, expected = (
        score_file(tree, folder / "probes.csv", Reading(separator=",")).predictions.labels.tolist()
        for tree in (bare, case.study.tree)
    )
    assert found == expected


def test_a_file_of_version_1_still_opens():
    project = load_project(VERSION_1)
    table, fit = project.study.table, project.study.fit
    segments = segment_table(project.tree).sort_values("segment")
    assert list(zip(segments.rule, segments.answer, strict=True)) == [
        ("island is Biscoe", "Gentoo"),
        ("island is not Biscoe and bill_length_mm is up to 42.35 or blank", "Adelie"),
        ("island is Dream and bill_length_mm is over 42.35", "Chinstrap"),
        ("island is Torgersen and bill_length_mm is over 42.35", "Adelie"),
    ]
    assert np.unique(predict_table(project.tree, table).labels, return_counts=True)[1].tolist() == [
        107,
        69,
        168,
    ]
    assert (table.column("island").text(0), table.included.sum()) == ("Dream", 342)
    assert (fit.options.class_weight, len(fit.holdout_rows)) == ("balanced", 68)
    assert fit.curve.leaves.tolist() == [1, 2, 3, 4, 5, 6, 8]
    assert [edit.change for edit in project.study.edits] == [Change.SPLIT, Change.PRUNE]
    assert project.work.pinned == ("island=Dream, sex=male",)


def test_a_size_from_the_slider_is_saved(penguins, tmp_path):
    fit = resized(penguins.study.fit, np.int64(2))
    study = replace(penguins.study, spec=fit.spec, fit=fit, tree=fit.tree)
    assert round_trip(project_of(study), tmp_path).study.fit.options.size == 2


def test_work_without_a_tree_is_kept(penguins, tmp_path):
    spec = TreeSpec(options=TreeOptions(criterion="squared-error"))
    loaded = round_trip(Project(Work(penguins.work.table, (spec,), pinned=("a",))), tmp_path)
    assert (loaded.work.spec, loaded.work.pinned, loaded.has_tree) == (spec, ("a",), False)
    assert loaded.work.table.column("island").text(0) == "Dream"


def test_a_copy_without_rows_holds_nothing_of_other_columns(tmp_path):
    rows = [[f"secret {n % 2}", "abc"[n % 3], "pqq"[n % 3]] for n in range(30)]
    rows[0][2] = "q"
    table = read_table(write_csv(tmp_path / "secret.csv", [["secret", "x", "class"], *rows]))
    study = study_of(table, Options(method="id3"))
    study = with_edit(
        study, Edit(address_of(study.tree.root.children[0]), Change.PRUNE), Progress()
    )
    loaded = round_trip(
        without_rows(project_of(study, Work(table, pinned=("secret 1, a",)))), tmp_path
    )
    stored = members_of(tmp_path / "work.dtree")
    assert b"secret" not in stored["project.json"]
    assert all(name.startswith(("project.json", "0/trees/0/")) for name in stored)
    assert (loaded.study, loaded.tree.id_count) == (None, 4)
    assert (
        predict_table(loaded.tree, table).labels.tolist()
        == predict_table(study.tree, table).labels.tolist()
    )
    for format in FORMATS:
        export(loaded.tree, format, tmp_path / format)
        assert (tmp_path / format).stat().st_size


def test_a_renamed_project_is_recognised(penguins, tmp_path):
    save_project(penguins, tmp_path / "work.bak")
    assert is_project(tmp_path / "work.bak")
    assert not is_project(SAMPLES / "bank-loans.xlsx")
    assert not is_project(SAMPLES / "weather.csv")


def test_a_newer_project_is_refused(members, tmp_path):
    newer = {"project.json": json.dumps({"format": "dtree project", "version": 99, "model": 1})}
    with pytest.raises(UserError, match=r"changed\.dtree was saved by a newer dtree"):
        load_project(zipped(members | newer, tmp_path))


def test_a_missing_file_or_part_is_named(members, tmp_path):
    with pytest.raises(UserError, match=r"gone\.dtree can't be opened"):
        load_project(tmp_path / "gone.dtree")
    for name in members:
        with pytest.raises(UserError, match=f"damaged.*{name} is missing"):
            load_project(zipped({k: v for k, v in members.items() if k != name}, tmp_path))


@pytest.mark.parametrize(
    ("name", "key", "value", "problem"),
    [
        ("trees/0/nodes", "first_child", 0, "leads to no node"),
        ("trees/0/nodes", "first_child", 2**31 - 1, "leads to no node"),
        ("trees/0/nodes", "branch_count", -2, "leads to no node"),
        ("trees/0/nodes", "column", 99, "has no column"),
        ("trees/0/nodes", "key_start", 10**6, "doesn't fit the column island"),
        ("trees/0/nodes", "threshold", 0.5, "doesn't fit the column island"),
        ("trees/0/totals", "totals", np.nan, "totals are impossible"),
        ("decisions", "node", 10**9, "record of pruning"),
        ("curve", "leaves", 7, "pruning curve"),
        ("parts", "part", 0, "training rows"),
    ],
)
def test_an_inconsistent_project_is_refused(members, tmp_path, name, key, value, problem):
    changed = with_value(members, f"0/{name}.parquet", key, 0, value)
    with pytest.raises(UserError, match=f"changed.dtree is damaged.*{problem}"):
        load_project(zipped(changed, tmp_path))


def assert_refused_or_usable(path):
    try:
        project = load_project(path)
    except UserError as error:
        assert path.name in str(error)
        return
    if not (study := project.study):
        return
    assert len(predict_table(project.tree, study.table).labels) == study.table.row_count
    assert len(segment_table(project.tree)) == project.tree.leaf_count
    assert resized(study.fit, 2).tree.leaf_count <= 2
    for count in range(len(study.fit.decisions)):
        assert tree_after(study.table, study.fit, count, Progress()).leaf_count
        assert decision_text(study.fit, count)


@given(st.data())
def test_fuzzed_bytes(members, tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("fuzz")
    name = data.draw(st.sampled_from([None, *members]))
    changed = bytearray(members[name] if name else zipped(members, folder).read_bytes())
    changed[-data.draw(st.integers(1, len(changed)))] ^= data.draw(st.integers(1, 255))
    path = zipped(members | ({name: changed} if name else {}), folder)
    if not name:
        path.write_bytes(changed)
    assert_refused_or_usable(path)
