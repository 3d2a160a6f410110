"""One function per command. Each does its work, and returns what there is to print."""

import io
import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from engine.analysis.candidates import report_on
from engine.analysis.cases.answer import classify_text
from engine.analysis.evaluation import cross_validate, evaluate_study
from engine.analysis.verdict import verdict_from
from engine.cli import reports
from engine.cli.reports import Report
from engine.errors import UserError
from engine.exports import formats
from engine.exports.project import Project, load_project, save_project
from engine.exports.scored_files import write_scored, write_scored_csv
from engine.exports.scoring import score_file
from engine.learning.sampling import holdout_marker
from engine.learning.study import Study, study_table
from engine.model.options import Options
from engine.notices import Notice
from engine.progress import Progress
from engine.tables.reader import read_table
from engine.tables.reading import Reading
from engine.tables.table import Table

QUIET_SECONDS = 1


def describe(arguments: Namespace) -> Report:
    table = read_table(arguments.file, _reading(arguments), _progress())
    if not arguments.json:
        _tell(table.notices)
    return reports.table_report(table)


def grow(arguments: Namespace) -> Report:
    study = _study(arguments)
    if arguments.output:
        save_project(Project(study.tree, study), arguments.output, _progress())
    return reports.tree_report(study)


def evaluate(arguments: Namespace) -> Report:
    study, progress = _study(arguments, arguments.fold_column), _progress()
    folds = arguments.folds, arguments.fold_column
    evaluation = evaluate_study(study, progress) if folds == (None, None) else None
    evaluation = evaluation or cross_validate(study.table, study.fit.options, progress, *folds)
    verdict = verdict_from(study, evaluation)
    _tell(verdict.notices)
    return reports.evaluation_report(evaluation, verdict.sentence)


def explain(arguments: Namespace) -> Report:
    study = load_project(arguments.project).study
    if study is None:
        name = arguments.project.name
        raise UserError(f"{name} was saved without its rows, which the candidates come from.")
    return reports.node_report(study, report_on(study, arguments.node, _progress()))


def classify(arguments: Namespace) -> Report:
    project = load_project(arguments.project)
    table = project.study.table if project.study else None
    return reports.answer_report(classify_text(project.tree, arguments.case, table))


def predict(arguments: Namespace) -> Report | None:
    if arguments.json and not arguments.output:
        raise UserError("With --json, name a file for the scored rows: -o OUT.csv or -o OUT.xlsx.")
    project, progress = load_project(arguments.project), _progress()
    scored = score_file(project.tree, arguments.file, _reading(arguments), progress=progress)
    _tell(scored.notices)
    if arguments.output:
        write_scored(scored, arguments.output, progress, keep=[project.source_path])
        return reports.scoring_report(scored)
    print(scored.summary, file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")  # a line break inside a cell stays as it is
    write_scored_csv(scored, sys.stdout)
    return None


def export(arguments: Namespace) -> Report:
    project, path = load_project(arguments.project), arguments.output
    details = arguments.dialect, arguments.table, _progress()
    formats.export(project.tree, arguments.to, path, *details, keep=[project.source_path])
    return Report(lambda: {"output": str(path)}, [])


def _study(arguments: Namespace, fold_column: str | None = None) -> Study:
    options, progress = Options(**_given(Options, arguments)), _progress()
    table = read_table(arguments.file, _reading(arguments), progress)
    marker = holdout_marker(table, options.holdout)
    table = _without_bookkeeping(table, [fold_column, marker[0] if marker else None])
    _tell(table.notices)
    study = study_table(table, options, progress=progress)
    _tell(study.notices)
    return study


def _without_bookkeeping(table: Table, names: list[str | None]) -> Table:
    """A column of folds or of hold-out marks is no feature, and no guess for the target."""
    real_names = [table.column(name).name for name in names if name]
    return table.with_use([name for name in real_names if name != table.reading.target], False)


def _reading(arguments: Namespace) -> Reading:
    return Reading(**_given(Reading, arguments))


def _given(kind: type, arguments: Namespace) -> dict[str, Any]:
    return {f.name: getattr(arguments, f.name) for f in fields(kind) if f.name in arguments}


def _tell(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(reports.with_flag(notice.text, notice.flag), file=sys.stderr)


def _progress() -> Progress:
    """On a terminal, names each long step once."""
    started, named = time.monotonic(), set()

    def show(activity: str, share_done: float | None) -> None:
        if activity not in named and time.monotonic() - started > QUIET_SECONDS:
            named.add(activity)
            print(f"{activity}…", file=sys.stderr)

    return Progress(show if sys.stderr.isatty() else None)
