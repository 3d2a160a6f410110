"""The one sentence under every tree, and the notices that go with it."""

from dataclasses import dataclass, fields

import numpy as np

from engine.errors import UserError
from engine.evaluate.evaluation import FEWEST_CASES, Evaluation, evaluate_study, holdout_scores
from engine.evaluate.schemes import TestScheme
from engine.learning.dependence.calendars import calendars
from engine.learning.dependence.row_dependence import NO_COLUMN
from engine.learning.fitting import dataset_for
from engine.learning.study import Study
from engine.messages import say, sentences
from engine.model.grounds import Grounds
from engine.model.options import TreeOptions
from engine.model.tree import Tree
from engine.notices import Notice, Remedy
from engine.phrases import clipped, counted
from engine.progress import Progress
from engine.targets.class_scores import LONGEST_LABEL
from engine.targets.scores import Score, Scores

MANY_COPIES = 0.25  # as a share of the rows

HINT_OF_RANKING = 0.6  # an AUC
LONGEST_SENTENCE = 185  # characters, in a small window

COMPARE = Remedy(say("verdict.compare_methods"), show="compare")


@dataclass(frozen=True, eq=False)
class Verdict:
    sentence: str
    evaluation: Evaluation | None = None
    notices: tuple[Notice, ...] = ()
    figure: Score | None = None  # the one that the sentence leads with
    is_useful: bool = False  # the tree surely does better than guessing

    @property
    def evaluation_to_show(self) -> Evaluation | None:
        """None where many rows come from too few customers. A small table's is a lesson."""
        test = self.evaluation
        return (
            test if test and (test.is_telling or test.scores.tested.size < FEWEST_CASES) else None
        )


def verdict_on(study: Study, progress: Progress | None = None) -> Verdict:
    try:
        evaluation = evaluate_study(study, progress or Progress())
    except UserError as error:
        return Verdict(f"Not tested on unseen rows. {error}")
    return verdict_from(study, evaluation)


def verdict_from(study: Study, evaluation: Evaluation) -> Verdict:
    scores, scheme, tree = evaluation.scores, evaluation.scheme, study.tree
    if not evaluation.is_telling:
        notices = filter(None, [_repeats(study, scheme)])
        return Verdict(_too_few(evaluation), evaluation, tuple(notices))
    is_plain = not tree.target.totals_are_sums
    if is_plain and np.ptp(np.append(scores.actual, scores.predicted)) == 0 and tree.root.is_leaf:
        return Verdict("Every row has the same answer, so there is nothing to test.", evaluation)
    claims = scores.claims(scheme.where.text, tree.root.is_leaf, len(_answered(tree)) > 1)
    doubts: list[Notice | None]
    if claims.doubt:
        doubts = [Notice(claims.doubt, urgent=not tree.root.is_leaf)]
    elif not claims.is_useful:
        doubts = [_unpaid(tree, scores) or _useless(study, scheme, scores)]
    else:
        doubts = [None if scores.earnings else _unanswered(tree)]
    doubts += [_drift(study, scheme), _trend(study, scheme), _repeats(study, scheme)]
    sentence = _joined(claims.sentences, tree.grounds, scheme.is_flattered)
    figure = next(score for score in scores.figures() if score.key == claims.figure)
    return Verdict(sentence, evaluation, tuple(filter(None, doubts)), figure, claims.is_useful)


def _too_few(evaluation: Evaluation) -> str:
    size, scheme = evaluation.scores.tested.size, evaluation.scheme
    rows = counted(size, "row")
    if size < FEWEST_CASES or not scheme.customers:
        return f"With only {rows} to test on, there is no telling how it does on unseen rows."
    count = len(np.unique(scheme.customers.keys[evaluation.rows]))
    return (
        f"The {rows} to test on come from only {count:,} {scheme.groups}, "
        "so there is no telling how it does on new ones."
    )


def _joined(claims: list[str], grounds: Grounds, is_flattered: bool) -> str:
    """As many of the claims as the status bar has room for."""
    after = " This test flatters your own splits." if is_flattered else ""
    whole = grounds.introducing(" ".join(claims) + after)
    return whole if len(whole) <= LONGEST_SENTENCE else grounds.introducing(claims[0] + after)


def holdout_sentence(study: Study) -> str:
    """How the tree does on its hold-out rows, saying so if they helped to make it."""
    if not len(study.fit.holdout_rows):
        return ""
    scores = holdout_scores(study.table, study.fit, study.tree)
    rows = "the pruning rows" if study.fit.holdout_played_a_part else "the hold-out rows"
    rows += ", which your changes had seen" if study.edits_saw_holdout else ""
    return study.tree.grounds.with_weight(scores.holdout_text(rows))


def _unpaid(tree: Tree, scores: Scores) -> Notice | None:
    if not (earnings := scores.earnings):
        return None
    single = clipped(tree.target.answer_text(earnings.single_answer), LONGEST_LABEL)
    return Notice(say("verdict.pays_no_more", answer=single), (COMPARE,), urgent=True)


def _useless(study: Study, scheme: TestScheme, scores: Scores) -> Notice | None:
    options, tree = study.fit.options, study.tree
    if study.is_edited and tree.root.is_leaf:
        return None  # the user is about to build it
    defaults = {
        field.name: field.default
        for field in fields(TreeOptions)
        if field.name not in ("seed", "threads", "holdout", "base_rate")
    }
    is_automatic = all(getattr(options, name) == value for name, value in defaults.items())
    remedy = Remedy(say("verdict.use_automatic_settings"), options=defaults)
    remedy = COMPARE if is_automatic or study.is_edited else remedy
    if tree.root.is_leaf:
        message = say("verdict.leaf_is_no_better", where=scheme.where)
    elif (ranking := scores.ranking()) and ranking.auc > HINT_OF_RANKING:
        message = say(
            "verdict.too_few_periods" if scheme.calendar else "verdict.too_few_rows",
            auc=round(ranking.auc, 2),
        )
    else:  # Its figures may well be above guessing's, so the notice denies only that this is sure.
        message = say("verdict.not_surely_better", where=scheme.where)
    # Of the default tree's one leaf, the headline has said it already.
    return Notice(message, (remedy,), urgent=not (is_automatic and tree.root.is_leaf))


def _drift(study: Study, scheme: TestScheme) -> Notice | None:
    if not scheme.calendar:
        return None
    dataset, tree = dataset_for(study.table, study.spec), study.tree
    dates = [scheme.calendar, *calendars(dataset.dependence.features, dataset.rows)]
    parts = dataset.dependence.calendar_parts
    names = tuple(dict.fromkeys([*(column.name for column in dates), *parts]))
    tested = {tree.features[column].name for column in tree.tested_columns}
    if not (asked := [name for name in names if name in tested]):
        return None
    # All of them, or the next tree would ask about another in place of this one.
    set_aside = Remedy(say("verdict.set_dates_aside", names=names), ignore=names)
    return Notice(say("verdict.asks_about_dates", names=asked), (set_aside,), urgent=True)


def _trend(study: Study, scheme: TestScheme) -> Notice | None:
    """Only the user knows whether such a date is a fact, or the time of recording."""
    dependence, tree = dataset_for(study.table, study.spec).dependence, study.tree
    if scheme.calendar or not dependence.dates_in_doubt:
        return None
    tested = {tree.features[column].name for column in tree.tested_columns}
    name = max(dependence.dates_in_doubt, key=lambda date: date.name in tested).name
    by_time = Remedy(say("verdict.test_on_latest"), time=name)
    return Notice(say("verdict.trend", name=name), (by_time,), urgent=name in tested, flag="--time")


def _repeats(study: Study, scheme: TestScheme) -> Notice | None:
    """About customers or copies that were found without being asked."""
    dataset = dataset_for(study.table, study.spec)
    if study.spec.roles.group or not (customers := dataset.dependence.customers):
        return None
    rows, distinct = len(dataset.rows), len(np.unique(customers.keys[dataset.rows]))
    found = say(
        "verdict.near_copies" if customers.are_near_copies else "verdict.copies",
        copies=rows - distinct,
        rows=rows,
    )
    if customers.columns:
        found = say("verdict.groups", rows=rows, groups=distinct, names=customers.columns)
    if not scheme.customers:
        effect = say("verdict.on_both_sides")
    else:
        effect = say(
            "verdict.groups_kept_whole" if customers.columns else "verdict.copies_together"
        )
    is_told = bool(scheme.customers and customers.columns)  # by the verdict itself
    is_urgent = not is_told and distinct <= (1 - MANY_COPIES) * rows
    if distinct >= FEWEST_CASES:
        return Notice(sentences(found, effect), urgent=is_urgent)
    # So few may as well be products or shops, and then the tree is held back for nothing.
    unrelated = Remedy(say("verdict.unrelated_rows"), group=NO_COLUMN)
    return Notice(found, (unrelated,), urgent=True, flag="--group none")


def _answered(tree: Tree) -> set[float]:
    return set(tree.node_answers[tree.leaf_ids].tolist())


def _unanswered(tree: Tree) -> Notice | None:
    answered, weights = _answered(tree), tree.root.weights
    present = [code for code in range(len(tree.classes)) if weights[code]]
    never = [tree.classes[code] for code in present if code not in answered]
    if not never:
        return None
    # That is usual for a rare class, and the picture and the verdict then go by rates anyway.
    advice = say("verdict.go_by_rates") if len(answered) == 1 else None
    return Notice(sentences(say("verdict.never_answers", labels=never), advice))
