"""One function per command. Each does its work, and returns what there is to print."""

import io
import sys
from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from engine.api.options import Options
from engine.cases.answer import classify_line
from engine.cases.changes import changes_of
from engine.cases.parsing import read_line
from engine.cases.vocabulary import Vocabulary
from engine.cli import reports
from engine.cli.answer_report import answer_report
from engine.cli.band_report import band_report
from engine.cli.console import new_progress, remark, tell
from engine.cli.findings_report import findings_report
from engine.cli.kept_report import kept_report
from engine.cli.reports import Report
from engine.cli.segment_report import breakdown_report, segments_report
from engine.data.reading_options import NAME_LISTS, Reading
from engine.data.source import Addition
from engine.data.table import Table
from engine.errors import UserError
from engine.evaluate.evaluation import evaluate_study
from engine.evaluate.verdict import verdict_from, verdict_on
from engine.explain.bands.band_facts import bands_for
from engine.explain.candidates import report_on
from engine.explain.differences import node_differences
from engine.explain.explanation import set_aside_text
from engine.explain.steadiness import steadiness_of
from engine.explain.tree_changes import tree_changes
from engine.findings.findings import findings_of
from engine.learning.answering import numbered_segment, with_answer_policy
from engine.learning.recipes import needs_holdout
from engine.learning.segment_notes import notes_with
from engine.learning.spec import SINGLE_ROLES, FoldChoice, Role
from engine.learning.study import Study, study_table, with_decisions
from engine.messages import say
from engine.notices import Notice
from engine.phrases import quoted
from engine.project.kept_comparison import compare_kept
from engine.project.kept_trees import open_tree, with_another
from engine.project.project_file import (
    ChangedOnDisk,
    Project,
    is_project,
    load_project,
    project_of,
    revision_of,
    save_project,
)
from engine.project.refreshing import addition_named, refreshed
from engine.project.work import Work
from engine.reading.additions import addition_of
from engine.reading.reader import read_table
from engine.scoring.lineup import line_up
from engine.scoring.scored_rows import score, score_file
from engine.segments.later_rows import with_later
from engine.segments.listing import segments_of
from engine.segments.measures import breakdown_grid
from engine.targets.payoffs import class_code


def describe(arguments: Namespace) -> Report:
    table = _table(arguments)
    spec = Options(**_given(Options, arguments)).spec_for(table)
    table = Work(table).table_for(spec)
    if not arguments.json:
        tell(table.notices)
    return reports.table_report(table, spec)


def grow(arguments: Namespace) -> Report:
    path = _project_output(arguments)
    study = _with_segment_flags(_study(work := _work(arguments)), arguments)
    work = work.with_spec(study.spec)
    if path:
        save_project(project_of(study, work), path, new_progress())
    return reports.tree_report(study)


def refresh(arguments: Namespace) -> Report:
    path, project, progress = _project_output(arguments), _project(arguments), new_progress()
    work, name = project.work, arguments.in_place_of
    old = addition_named(work.table.source.additions, name) if name and work.table else None
    work = refreshed(work, _table_path(arguments), progress, old)
    tell(work.table_for(work.spec, progress).notices)
    study = _study(work)
    if path:
        studies = {**project.studies, work.current: study}
        save_project(Project(work.with_spec(study.spec), studies), path, progress)
    else:
        remark("Nothing was saved. To keep this tree, add -o and a project's name.")
    changes, report = [*tree_changes(project.tree, study.tree)], reports.tree_report(study)
    return Report(lambda: report.facts() | {"changes": changes}, [*report.lines, "", *changes])


def evaluate(arguments: Namespace) -> Report:
    work = _work(arguments)
    options = work.spec.options
    if work.spec.validation != FoldChoice() and options.holdout and not needs_holdout(options):
        remark("The folds test every row, so --holdout plays no part in these figures.")
    study = _study(work)
    evaluation = evaluate_study(study, new_progress())
    verdict = verdict_from(study, evaluation)
    tell(verdict.notices)
    return reports.evaluation_report(study.tree, evaluation, verdict.sentence)


def findings(arguments: Namespace) -> Report:
    project, progress = _project(arguments), new_progress()
    verdict = verdict_on(project.study, progress) if project.study else None
    tell(verdict.notices if verdict else ())
    found = findings_of(project.tree, project.work.spec, project.study, verdict, progress)
    return findings_report(found, verdict)


def _study_with_rows(arguments: Namespace) -> Study:
    if (study := _project(arguments).study) is None:
        name = arguments.project.name
        raise UserError(f"{name} was saved without its rows, which the candidates come from.")
    return study


def bands(arguments: Namespace) -> Report:
    wanted = arguments.node, arguments.column, arguments.into, arguments.trend
    return band_report(bands_for(_study_with_rows(arguments), *wanted, new_progress()))


def explain(arguments: Namespace) -> Report:
    study = _study_with_rows(arguments)
    progress = new_progress()
    report = report_on(study, arguments.node, progress)
    steadiness = steadiness_of(study, report, progress)
    differences = node_differences(study, report.node, progress)
    return reports.node_report(study, report, steadiness, differences)


def classify(arguments: Namespace) -> Report:
    project = _project(arguments)
    table = project.study.table if project.study else None
    line = read_line(Vocabulary(project.tree, table), " ".join(arguments.case))
    answer, routes = classify_line(project.tree, line), None
    if arguments.want is not None:
        if not project.tree.target.choices:
            raise UserError("--want names a class, but this tree predicts a number.")
        wanted = project.tree.target.choice_named(arguments.want)
        routes = changes_of(answer.case_path, wanted=wanted)
    return answer_report(line, answer, routes)


def predict(arguments: Namespace) -> Report | None:
    from engine.scoring.scored_files import write_scored, write_scored_csv  # slow to import

    if arguments.json and not arguments.output:
        raise UserError("With --json, name a file for the scored rows: -o OUT.csv or -o OUT.xlsx.")
    project, progress = _project(arguments), new_progress()
    reading, grown_by = _second_reading(arguments), (project.work.spec, project.study)
    path, of_class = _table_path(arguments), arguments.probability_of
    lookups = _lookups(arguments)
    scored = score_file(project.tree, path, reading, None, progress, of_class, grown_by, lookups)
    tell(scored.notices)
    if arguments.output:
        keep = arguments.project, *project.source_paths
        write_scored(scored, arguments.output, progress, keep)
        return reports.scoring_report(scored)
    remark(scored.summary)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")  # a line break inside a cell stays as it is
    write_scored_csv(scored, sys.stdout)
    return None


def segments(arguments: Namespace) -> Report:
    project, progress = _project(arguments), new_progress()
    tree, spec = project.tree, project.work.spec
    if arguments.focus is not None:
        sought = tree.target.field.categories[class_code(tree.target.field, arguments.focus)]
        if not tree.classes and sought != tree.target.sought_name:
            raise UserError(f"With {tree.target.kind_name}, give --focus when the tree is grown.")
        table = project.study.table if project.study else None
        tree = with_answer_policy(tree, replace(spec, class_of_interest=arguments.focus), table)
    found = segments_of(tree, project.study, progress)
    if arguments.by:
        if arguments.file or not project.study:
            raise UserError("--by needs a project with its rows, and no later file.")
        grid = breakdown_grid(found, project.study, arguments.by, progress)
        return breakdown_report(grid)
    if arguments.file:
        path, reading = _table_path(arguments), _second_reading(arguments)
        lineup = line_up(tree, path, reading, None, progress, _lookups(arguments))
        found = with_later(found, lineup, spec, project.study, progress)
        tell([*score(lineup, progress, with_rules=False).notices, *found.notices])
    return segments_report(found)


def keep(arguments: Namespace) -> Report:
    while True:  # each further round means that another writer has finished
        try:
            return _keep_in_latest(arguments)
        except ChangedOnDisk:
            remark(
                f"{arguments.project.name} was saved meanwhile. Adding the tree to that version."
            )


def _keep_in_latest(arguments: Namespace) -> Report:
    path, options = arguments.project, Options(**_given(Options, arguments))
    revision, project = revision_of(path), load_project(path)
    work, shown = project.work, project.work.spec
    table = work.table_for(replace(shown, filter=""))
    if not (options.exposure or options.treatment):
        own = shown.roles
        treatment = own.treatment and f"{own.treatment}={own.treated}"
        control = options.control or (own.control if treatment else None)
        options = replace(options, exposure=own.exposure, treatment=treatment, control=control)
    spec = options.spec_for(table, arguments.target or table.target)
    if spec.roles.target in (ignored := [table.column(name).name for name in arguments.ignore]):
        raise UserError(f"The target, {quoted(str(spec.roles.target))}, can't be ignored.")
    roles = replace(
        shown.roles, target=None, treated=spec.roles.treated, control=spec.roles.control
    )
    for role in SINGLE_ROLES:
        if (name := getattr(spec.roles, role)) is not None:
            roles = roles.given([name], role) if name else replace(roles, **{role.value: name})
    spec = replace(spec, roles=roles.given(ignored, Role.UNUSED), renames=shown.renames)
    work = with_another(work, spec, arguments.name)
    study = _study(replace(work, current=(last := len(work.specs) - 1)))
    project = Project(work, {**project.studies, last: study})
    save_project(project, path, new_progress(), over_revision=revision)
    return reports.tree_report(study)


def trees(arguments: Namespace) -> Report:
    project = load_project(arguments.project)
    if project.work.table is None:
        name = arguments.project.name
        raise UserError(f"{name} was saved without its rows, which its tree would be tested on.")
    standings = compare_kept(project.work, project.studies, new_progress())
    return kept_report(standings, project.work.current)


def export(arguments: Namespace) -> Report:
    from engine.exports import formats  # slow to import
    from engine.exports.handouts.handout import Handout

    sql = {"dialect": arguments.dialect, "table_name": arguments.table}
    sql = {name: value for name, value in sql.items() if value is not None}
    if sql and arguments.to != "sql":
        raise UserError("--dialect and --table belong to --to sql.")
    project, path = _project(arguments), arguments.output
    progress, later = new_progress(), None
    if arguments.later:
        later = line_up(project.tree, arguments.later, Reading(), None, progress)
        tell(score(later, progress).notices)
    formats.export(
        Handout(project.tree, project.study, spec=project.work.spec),
        arguments.to,
        path,
        progress=progress,
        keep=(arguments.project, *project.source_paths, arguments.later),
        probability_of=arguments.probability_of,
        headline=arguments.headline or "",
        later=later,
        **sql,
    )
    return Report(lambda: {"output": str(path)}, [])


def _project_output(arguments: Namespace) -> Path | None:
    path = arguments.output
    if path and path.is_file() and not is_project(path):
        raise UserError(
            f"{path.name} is not a project, and would be overwritten. "
            "Choose a name that ends in .dtree."
        )
    return path


def _table(arguments: Namespace) -> Table:
    additions = [*map(addition_of, arguments.append), *_lookups(arguments)]
    return read_table(_table_path(arguments), _reading(arguments), new_progress(), additions)


def _lookups(arguments: Namespace) -> list[Addition]:
    files, sheets = arguments.join, arguments.join_sheet or [None] * len(arguments.join)
    if not len(files) == len(arguments.on) == len(sheets):
        raise UserError("Give one --on for each --join, and likewise --join-sheet if you use it.")
    lookups = zip(files, sheets, arguments.on, strict=True)
    return [addition_of(path, Reading(sheet=sheet), on) for path, sheet, on in lookups]


def _table_path(arguments: Namespace) -> Path:
    if is_project(arguments.file):
        raise UserError(
            f"{arguments.file.name} names a project, but a table such as a CSV file or a workbook "
            "belongs here."
        )
    return arguments.file


def _project(arguments: Namespace) -> Project:
    return open_tree(arguments.project, arguments.tree)


def _work(arguments: Namespace) -> Work:
    options = Options(**_given(Options, arguments))
    table = _table(arguments)
    spec = options.spec_for(table)
    if "folds" in arguments:
        column = arguments.fold_column and table.column(arguments.fold_column).name
        spec = replace(spec, validation=FoldChoice(arguments.folds, column))
    work = Work(table, specs=(spec,))
    prepared = work.table_for(spec, new_progress())
    if prepared.target != table.target and prepared.target:  # the first guess has another role
        tell([Notice(say("table.other_target", name=prepared.target), flag="--target")])
    tell(prepared.notices)
    return work


def _study(work: Work) -> Study:
    study = study_table(work.table_for(work.spec), work.spec, new_progress())
    tell(study.notices)
    if set_aside := set_aside_text(study):
        remark(set_aside)
    return study


def _with_segment_flags(study: Study, arguments: Namespace) -> Study:
    notes = study.spec.notes
    for key, texts in (("name", arguments.segment_name), ("answer", arguments.segment_answer)):
        for text in texts:
            number, equals, value = text.partition("=")
            if not (equals and number.strip().isdecimal()):
                raise UserError(f"--segment-{key} is N={key.upper()}, not {quoted(text)}.")
            notes = notes_with(notes, numbered_segment(study.tree, int(number)), **{key: value})
    return with_decisions(study, replace(study.spec, notes=notes))


def _second_reading(arguments: Namespace) -> Reading:
    # The tree settles kinds and roles, and the flags that grew it may name columns absent here.
    lists: dict[str, Any] = dict.fromkeys([*NAME_LISTS, "derive"], ())
    return replace(_reading(arguments), target=None, order={}, **lists)


def _reading(arguments: Namespace) -> Reading:
    return Reading(**_given(Reading, arguments))


def _given(kind: type, arguments: Namespace) -> dict[str, Any]:
    return {f.name: getattr(arguments, f.name) for f in fields(kind) if f.name in arguments}
