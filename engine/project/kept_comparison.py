"""The trees of a work in one table, those of the same rows tested on the same folds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.errors import UserError
from engine.evaluate.comparison import are_comparable, evaluate_together
from engine.evaluate.comparison_grid import Compared, comparison_grid
from engine.evaluate.evaluation import Evaluation
from engine.explain.options_in_words import options_in_words
from engine.learning.fitting import parts_of
from engine.learning.row_figures import columns_of, row_payoffs
from engine.learning.spec import TreeSpec
from engine.learning.study import Study, study_table
from engine.model.options import CRITERIA, METHODS, PRUNINGS
from engine.phrases import counted, listed, quoted
from engine.progress import Progress
from engine.project.kept_trees import title_of
from engine.project.work import Work
from engine.results.grid import Grid, GridColumn
from engine.results.value_kinds import WHOLE
from engine.targets.scores import Score


@dataclass(frozen=True, eq=False)
class Standing:
    spec: TreeSpec
    study: Study | None = None
    evaluation: Evaluation | None = None
    figures: Sequence[Score] = ()  # of the evaluation
    league: int = 0  # trees of one league were tested on the same rows
    problem: str = ""  # why there is no tree, or no test


def compare_kept(work: Work, grown: Mapping[int, Study], progress: Progress) -> list[Standing]:
    """One for each spec. Those that are not among the `grown` grow first."""
    standings = [Standing(spec, grown.get(n)) for n, spec in enumerate(work.specs)]
    leagues: list[dict[int, Study]] = []
    # The tree on show comes first, so that the folds are those of its own verdict.
    for position in dict.fromkeys([work.current, *range(len(standings))]):
        spec = work.specs[position]
        try:
            study = grown.get(position) or study_table(work.table_for(spec), spec, progress)
        except UserError as error:
            standings[position] = Standing(spec, problem=str(error))
            continue
        rivals = (own for own in leagues if are_comparable(study, next(iter(own.values()))))
        if (league := next(rivals, None)) is None:
            leagues.append(league := {})
        league[position] = study
    for number, league in enumerate(leagues):
        trees = [study.tree for study in league.values()]
        # Amounts can be compared only at one set of prices. Each tree keeps its own answers.
        class_of_interest = trees[0].target.class_of_interest
        priced = next((tree for tree in trees if tree.policy.payoffs), trees[0])
        try:
            tests = evaluate_together(list(league.values()), progress)
            for (position, study), test in zip(league.items(), tests, strict=True):
                payoffs = row_payoffs(priced, columns_of(study.table), test.rows)
                test = replace(test, scores=test.scores.judged_by(class_of_interest, payoffs))
                figures = test.scores.figures()
                standings[position] = Standing(study.spec, study, test, figures, number)
        except UserError as error:
            for position, study in league.items():
                standings[position] = Standing(study.spec, study, problem=str(error))
    return standings


def standings_grid(standings: Sequence[Standing]) -> Grid:
    targets = {each.study.tree.target.name for each in standings if each.study}
    rows, sizes, makings = [], [], []
    for each in standings:
        title = title_of(each.spec)
        if study := each.study:
            rows.append(Compared(title, each.figures, study.tree.leaf_count, study.tree.depth))
            sizes.append(_rows_used(study))
            makings.append("; ".join(_making(study, names_target=len(targets) > 1)))
        else:
            rows.append(Compared(title))
            sizes.append(np.nan)
            makings.append(each.problem)
    return comparison_grid(
        rows,
        GridColumn("rows", "Rows", WHOLE, np.array(sizes)),
        GridColumn.of_words("making", "Made by", makings),
    )


def _rows_used(study: Study) -> float:
    held = parts_of(study.table, study.fit).test.size if len(study.fit.holdout_rows) else 0
    return study.tree.root.rows + held


def notes_on(standings: Sequence[Standing]) -> list[str]:
    """How the figures came about, and which of them can be compared."""
    tests = [(each, each.evaluation) for each in standings if each.evaluation]
    leagues = dict.fromkeys(each.league for each, _ in tests)
    notes = []
    for league in leagues:
        names = [quoted(title_of(each.spec)) for each, _ in tests if each.league == league]
        scheme = next(test.scheme for each, test in tests if each.league == league)
        who = "All" if len(names) == len(standings) > 1 else listed(names)
        how = "were tested on the same rows," if len(names) > 1 else "was tested"
        notes.append(f"{who} {how} by {replace(scheme, is_flattered=False)}.")
        prices = {each.spec.money for each, _ in tests if each.league == league}
        if len(prices) > 1:
            notes.append("Their answers are valued at the same payoffs, whatever each was given.")
    if len(leagues) > 1:
        notes.append("Figures for other rows or another target can't be compared.")
    if by_hand := [quoted(title_of(each.spec)) for each, test in tests if test.scheme.is_flattered]:
        notes.append(f"Changes by hand have seen those rows, which flatters {listed(by_hand)}.")
    notes += [f"{title_of(s.spec)}: {s.problem}" for s in standings if s.problem and s.study]
    return [*notes, "The ± is a 95% margin."] if tests else notes


def _making(study: Study, names_target: bool) -> Iterator[str]:
    spec, options = study.spec, study.spec.options
    yield METHODS[options.method] + (f" for {study.tree.target.name}" if names_target else "")
    if options.prune:
        yield PRUNINGS[options.prune]
    yield from filter(None, [CRITERIA.get(options.criterion or ""), options_in_words(options)])
    for words, names in (("with", spec.roles.features), ("without", spec.roles.unused)):
        if names:
            yield f"{words} {listed(list(names), most=3)}"
    yield from (f"{role} {name}" for name, role in spec.bookkeeping.items() if role != "hold-out")
    if spec.has_money:
        yield "answers by payoff"
    if spec.filter:
        yield f"where {spec.filter}"
    if shown := len(study.edits) - study.idle_edits:
        yield f"{counted(shown, 'change')} by hand"
    if spec.locked:
        yield "locked"
