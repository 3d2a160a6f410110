"""However a tree is asked, it gives each row the same answer, probability and segment.

For a long run: DTREE_MIXES=300 ./run test tests/engine/test_agreement.py
"""

import os

import pandas as pd
import pytest

import engine
from engine.cases.answer import classify_text
from engine.cases.rows import row_as_text
from engine.cases.vocabulary import Vocabulary
from engine.cli import main
from engine.evaluate.row_answers import answers_for_rows
from engine.learning.study import study_table
from engine.model.prediction import predict_table
from engine.progress import Progress
from engine.project.project_file import load_project, save_project, without_rows
from engine.segments.own_rows import score_own_rows
from tests.engine.exports.runners import by_duckdb, by_python, by_sqlite
from tests.engine.mixed_projects import TYPES, mixed_project

FIRST = int(os.environ.get("DTREE_SEED", 30))
SEEDS = range(FIRST, FIRST + int(os.environ.get("DTREE_MIXES", 15)))
KINDS = "exposure", "treatment"


def triples(tree, labels, chances, segments):
    chances = [None] * len(labels) if not tree.target.choices else chances
    return list(zip(labels, chances, segments, strict=True))


def in_the_window(study):
    tree, found = study.tree, answers_for_rows(study, Progress())
    labels = tree.target.plain_answers(found.answers)
    return triples(tree, [*labels], found.confidence, predict_table(tree, study.table).segments)


def as_typed(tree, study):
    words, found = Vocabulary(tree, study.table), []
    for row in range(study.table.row_count):
        answer = classify_text(tree, row_as_text(words, study.table, row))
        chance = answer.probabilities.get(answer.prediction)
        if tree.target.is_a_difference:
            chance = answer.case_path.probabilities[1]
        found.append((answer.prediction, chance, answer.case_path.main_leaf.segment))
    return found


def in_frame(tree, frame):
    return triples(tree, frame.prediction, frame[tree.target.certainty_name], frame.segment)


def by_command(path, folder):
    assert main(["predict", str(path), str(folder / "table.csv"), "-o", str(folder / "o.csv")]) == 0
    return pd.read_csv(folder / "o.csv")


@pytest.mark.filterwarnings("ignore:Most values")
@pytest.mark.parametrize(
    ("seed", "kind"),
    [(seed, None) for seed in SEEDS] + [(seed, kind) for seed in SEEDS[::3] for kind in KINDS],
)
def test_every_way_of_asking_agrees(tmp_path, seed, kind):
    project, rows = mixed_project(seed, tmp_path, kind)
    study, tree = project.study, project.tree
    save_project(project, whole := tmp_path / "whole.dtree")
    save_project(without_rows(project), bare := tmp_path / "bare.dtree")
    reopened, copy = load_project(whole), engine.load_tree(bare)
    spec, plain = reopened.work.spec, engine.read_table(tmp_path / "table.csv")
    own = score_own_rows(tree, study.table, None, Progress()).predictions
    ways = {
        "reopened": in_the_window(reopened.study),
        "grown again": in_the_window(study_table(reopened.work.table_for(spec), spec)),
        "saved with segments": triples(tree, own.labels, own.confidence, own.segments),
        "typed": as_typed(tree, study),
        "typed into the copy": as_typed(copy, study),
        "command": in_frame(tree, by_command(whole, tmp_path)),
        "command on the copy": in_frame(tree, by_command(bare, tmp_path)),
        "Python call": in_frame(tree, engine.score_table(copy, plain)),
        "Python export": by_python(tree, tmp_path, TYPES, rows),
        "SQLite": by_sqlite(copy, tmp_path, TYPES, rows),
        "DuckDB": by_duckdb(tree, tmp_path, TYPES, rows),
    }
    expected = [pytest.approx(each, abs=1e-9) for each in in_the_window(study)]
    for way, found in ways.items():
        assert [each[:3] for each in found] == expected, way
    assert engine.segment_table(copy).equals(engine.segment_table(tree))
