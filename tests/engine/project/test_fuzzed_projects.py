"""A project with one value changed, and right checksums, is refused by name or can be used.

For a long run: DTREE_FUZZ=2000 ./run test tests/engine/project/test_fuzzed_projects.py
"""

import io
import json
import os
import random
from contextlib import suppress
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import engine
from engine.cases.answer import classify_text
from engine.cases.rows import row_as_text
from engine.cases.vocabulary import Vocabulary
from engine.cli import reports
from engine.errors import UserError
from engine.evaluate.row_answers import answers_for_rows
from engine.explain.candidates import report_on
from engine.explain.explanation import headline
from engine.explain.hand_changes import changes_by_hand
from engine.learning.fitting import resized
from engine.learning.study import study_table
from engine.progress import Progress
from engine.project.kept_trees import named, protected
from engine.project.project_file import Project, load_project, save_project, without_rows
from engine.results.grid import Medium
from engine.segments.columns import segments_grid
from engine.segments.listing import segments_of
from engine.targets.rate import EXPOSURE
from tests.engine.mixed_projects import mixed_project

ROUNDS = int(os.environ.get("DTREE_FUZZ", 24))
NUMBERS = [-1, 0, 1, 2, 7, 0.5, 1e-320, 1e300, -1e300, 2**31, 2**63]
OTHERS = [None, "", "[debt]/", "<b>\n", [], {}, True, False]


def members_of(project, folder):
    save_project(project, folder / "sound.dtree")
    with ZipFile(folder / "sound.dtree") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    """Each with a kept tree on an earlier table, and as a copy without rows."""
    folder, found = tmp_path_factory.mktemp("sound"), []
    for seed in (2, 4, 5, 8):
        project = mixed_project(seed, folder)[0]
        kept = named(project.work, 0, "Kept")
        work = protected(kept, replace(kept, table=kept.table.with_cell(0, "income", "50")))
        both = Project(replace(work, current=0), project.studies)
        found += [members_of(each, folder) for each in (both, without_rows(project))]
    return found


def places_in(holder, path=()):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield (path := (*path, key if isinstance(key, str) else "#")), holder, key
        if isinstance(holder[key], dict | list):
            yield from places_in(holder[key], path)
        path = path[:-1]


def with_other_contents(luck, text):
    """Each key of the format is as likely as any other, however often it occurs."""
    by_path, contents = {}, json.loads(text)
    for path, holder, key in places_in(contents):
        by_path.setdefault(path[-2:], []).append((holder, key))
    holder, key = luck.choice(places := luck.choice(list(by_path.values())))
    value, choices = holder[key], [[each[name] for each, name in places], OTHERS]
    if isinstance(value, list):
        choices += [[value[1:], value[::-1], value * 2, [0], ["debt"], [1e300, -1]]] * 2
    elif isinstance(value, str):
        choices += [[h[k] for _, h, k in places_in(contents) if isinstance(h[k], str)]] * 2
    else:
        choices += [NUMBERS] * 2
    holder[key] = json.loads(json.dumps(luck.choice(luck.choice(choices))))
    return json.dumps(contents), (key, holder[key])


def with_other_rows(luck, data):
    rows = pq.read_table(pa.BufferReader(data))
    key = luck.choice(rows.column_names)
    values, change = rows[key].to_numpy().copy(), luck.choice(["shorter", "longer", "without"])
    if len(values) and luck.random() < 0.8:
        change = luck.choice([*NUMBERS[:-1], np.nan, np.inf, luck.choice(values), len(values)])
        with np.errstate(all="ignore"), suppress(ValueError):
            kind = str if values.dtype == object else values.dtype
            values[luck.randrange(len(values))] = np.array(change).astype(kind).item()
        rows = rows.set_column(rows.column_names.index(key), key, pa.array(values))
    else:
        longer, shorter = pa.concat_tables([rows, rows]), rows.slice(1)
        rows = {"shorter": shorter, "longer": longer, "without": rows.drop_columns(key)}[change]
    pq.write_table(rows, written := io.BytesIO())
    return written.getvalue(), (key, change)


def uses_of(project, folder):
    tree, study, progress = project.tree, project.study, Progress()
    yield lambda: [headline(node) for node in tree.walk()]
    yield lambda: classify_text(tree, "income=50").headline
    yield lambda: list(segments_grid(segments_of(tree, study, progress), Medium.RECORDS).records())
    for name in ("rules", "sql", "python", "dot"):
        yield lambda name=name: engine.export(tree, name, folder / "out") or True
    if study:
        table = study.table
        yield lambda: answers_for_rows(study, progress).sentence(0)
        yield lambda: classify_text(tree, row_as_text(Vocabulary(tree, table), table, 0))
        yield lambda: reports.node_report(study, report_on(study, 0, progress), None, [])
        yield lambda: (changes_by_hand(study), study.notices, resized(study.fit, 2))
        yield lambda: study_table(table, study.spec)
        yield lambda: project.work.table.with_cell(1, "debt", "3").with_target("town")


@pytest.mark.parametrize("seed", sorted({*range(ROUNDS), 143, 160}))  # a leaf of no weight
def test_refused_or_usable(projects, tmp_path, seed):
    luck, path = random.Random(seed), tmp_path / "changed.dtree"
    for _ in range(8):
        members = luck.choice(projects)
        name = luck.choice(["project.json", luck.choice(list(members))])
        mutate = with_other_contents if name == "project.json" else with_other_rows
        data, change = mutate(luck, members[name])
        print(name, change)
        with ZipFile(path, "w") as archive:
            for member in (members | {name: data}).items():
                archive.writestr(*member)
        try:
            project = load_project(path)
        except UserError as error:
            assert path.name in str(error)
            continue
        for use in uses_of(project, tmp_path) if project.has_tree else ():
            with suppress(UserError):
                assert use()


def test_an_endless_rate_is_refused(tmp_path):
    members = members_of(mixed_project(1, tmp_path, "exposure")[0], tmp_path)
    name = next(name for name in members if name.endswith("0/totals.parquet"))
    rows = pq.read_table(pa.BufferReader(members[name]))
    totals = rows["totals"].to_numpy().copy()
    totals[EXPOSURE] = 1e-320
    rows = rows.set_column(rows.column_names.index("totals"), "totals", pa.array(totals))
    pq.write_table(rows, written := io.BytesIO())
    with ZipFile(tmp_path / "changed.dtree", "w") as archive:
        for each, data in (members | {name: written.getvalue()}).items():
            archive.writestr(each, data)
    with pytest.raises(UserError, match="totals are impossible"):
        load_project(tmp_path / "changed.dtree")
