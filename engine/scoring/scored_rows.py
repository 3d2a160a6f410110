"""A tree's answers for the rows of a second file, with the reason for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.data.cells import is_filled, number_texts, strings
from engine.data.column import Column
from engine.data.field import SECONDS_PER_DAY, Field, Kind
from engine.data.reading_options import Reading
from engine.data.source import Addition
from engine.data.table import Table
from engine.data.typing.values import Recoded, class_code, recode
from engine.data.words import distinct_names
from engine.errors import UserError
from engine.kernels.arrays import FlagGrid, Flags, Longs
from engine.learning.row_figures import row_payoffs
from engine.learning.spec import TreeSpec
from engine.learning.study import Study
from engine.messages import say
from engine.model.conditions import fractional_columns, leaf_rules, rule_text, with_exact_cuts
from engine.model.prediction import Predictions, beyond_training, mostly_unlike, predict
from engine.model.split_arrays import breaks_at
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.notices import Notice
from engine.phrases import counted, quoted
from engine.progress import Progress
from engine.safe_writing import PathLike
from engine.scoring.lineup import Lineup, Matching, line_up, tested_fields
from engine.targets.scores import Scores, TestedRows
from engine.targets.test_weights import TestWeights

ADDED = ("prediction", "probability", "rule", "note", "segment", "segment name")
MOST_NAMED = 50  # categories in one condition of a rule
MOST_ESTIMATES = 2  # per row, that are kept to say how well the rows are ranked
LONGEST_QUOTED = 40
AN_AGE = 30 * 365 * SECONDS_PER_DAY  # later dates are to be expected, but not ones so much earlier
BLENDED = "blend of several rules, mainly: "
SHIFTED = "not scored: the row has too few or too many cells, so its values may have shifted"


@dataclass(frozen=True, eq=False)
class Scored:
    tree: Tree
    table: Table
    asked: list[tuple[Column, Recoded]]  # for each column that the tree tests
    predictions: Predictions
    rules: pa.Array  # by node id
    scores: Scores | None  # on the rows that have a true answer
    notices: tuple[Notice, ...]
    of_class: int | None  # whose probability is given, if not that of each row's own answer
    rows: Longs  # those that are written
    is_outside: Flags  # of the tree's filter

    @property
    def added(self) -> list[str]:
        """The columns after the file's own. A figure that is no probability comes last."""
        figure = self.tree.target.certainty_name
        usual = ADDED if self.tree.policy.names else ADDED[:-1]
        action = ["action"] if self.tree.target.terms.action else []
        return [*usual, *([] if figure in usual else [figure]), *action]

    @property
    def added_numbers(self) -> list[str]:
        """Those of them that hold numbers."""
        answers = [] if self.tree.target.choices else ["prediction"]
        return [*{*answers, "probability", "segment", self.tree.target.certainty_name}]

    @cached_property
    def headings(self) -> list[str]:
        """The file's own stay as they are; an added one that clashes gets a number."""
        added = self.added
        if self.of_class is not None:
            added[1] += f" of {self.tree.classes[self.of_class]}"
        return distinct_names([*(column.name for column in self.table.columns), *added])

    @cached_property
    def noted_rows(self) -> Longs:
        return np.flatnonzero(self._met_blank | self.is_outside | ~self.table.included)

    @cached_property
    def _met_blank(self) -> Flags:
        return np.asarray(self.predictions.met_blank.any(axis=1))

    @property
    def summary(self) -> str:
        shifted = int(np.count_nonzero(~self.table.included))
        sentences = [f"Scored {counted(self.table.row_count - shifted, 'row')}."]
        if shifted:
            sentences.append(f"Not scored: {counted(shifted, 'row')} whose cells may have shifted.")
        if outside := int(np.count_nonzero(self.is_outside & self.table.included)):
            rows = f"{counted(outside, 'row')} {'lies' if outside == 1 else 'lie'}"
            sentences.append(f"{rows} outside {self.tree.grounds.own_rows}.")
        if noted := len(self.noted_rows) - shifted - outside:
            rows = f"{counted(noted, 'row')} {'has' if noted == 1 else 'have'}"
            sentences.append(f"{rows} a note: a blank, unseen or unreadable value mattered.")
        if scores := self.scores:
            noun = "row" if scores.tested.size == len(scores.actual) else "case"
            name = quoted(self.tree.target.name)
            known = f"the {counted(scores.tested.size, noun)} with a known {name}"
            if scores.tested.is_weighted:
                known += f", {self.tree.grounds.weighted}"
            sentences.append(scores.truth_text(known))
        return " ".join(sentences)

    def texts(self, rows: Longs) -> list[pa.Array]:
        """These rows as text, an array for each of `headings`."""
        own = [column.written().take(rows) for column in self.table.columns]
        answers, figures = self._answers(rows)
        found = {"prediction": answers, "rule": self._rules(rows), "note": self._notes(rows)}
        found |= {"probability": pa.repeat("", len(rows)), self.tree.target.certainty_name: figures}
        found |= dict(zip(ADDED[-2:], self._segments(rows), strict=False))
        if (target := self.tree.target).terms.action:
            deeds = strings([target.answer_text(code) for code in range(len(target.choices))])
            found["action"] = deeds.take(self.predictions.answers[rows].astype(np.int64))
        added = [found[key] for key in self.added]
        if not (is_sound := self.table.included[rows]).all():
            instead = (SHIFTED if key == "note" else "" for key in self.added)
            added = [pc.if_else(is_sound, *pair) for pair in zip(added, instead, strict=True)]
        return [*own, *added]

    def _answers(self, rows: Longs) -> tuple[pa.Array, pa.Array]:
        answers = self.predictions.answers[rows]
        if not self.tree.target.choices:
            return number_texts(answers), pa.repeat("", len(rows))
        labels = strings(self.tree.target.choices).take(answers.astype(np.int64))
        return labels, number_texts(self.predictions.confidence[rows].round(12))

    def _rules(self, rows: Longs) -> pa.Array:
        leaves = self.predictions.leaves[rows]
        rules = self.rules.take(leaves)
        if not self.tree.method.shares_blanks:
            return rules
        is_blended = (self.predictions.met_blank[rows] & self._shared_above[leaves]).any(axis=1)
        return pc.binary_join_element_wise(pc.if_else(is_blended, BLENDED, ""), rules, "")

    @cached_property
    def _shared_above(self) -> FlagGrid:
        """Per node and tested column, whether a split on the way shares out its blanks."""
        tree = self.tree
        shared = np.zeros((tree.id_count, len(tree.tested_columns)), bool)
        for level in tree.levels[1:]:
            shared[level] = shared[tree.parent[level]]
            asked = np.searchsorted(tree.tested_columns, tree.column[tree.parent[level]])
            shared[level, asked] |= tree.blank_share[level] < 1
        return shared

    def _segments(self, rows: Longs) -> list[pa.Array]:
        leaves, names = self.predictions.leaves[rows], self.tree.policy.names
        columns = [pa.array(self.tree.segment_numbers[leaves]).cast(self.rules.type)]
        if names:
            reached, places = np.unique(leaves, return_inverse=True)
            columns.append(strings([names.get(leaf, "") for leaf in reached.tolist()]).take(places))
        return columns

    def _notes(self, rows: Longs) -> pa.Array:
        met, outside = self.predictions.met_blank[rows], f"; outside {self.tree.grounds.own_rows}"
        parts = [pc.if_else(self.is_outside[rows], outside, "")]
        for position in np.flatnonzero(met.any(axis=0)):
            causes = _causes(*self.asked[position], rows)
            parts.append(pc.if_else(met[:, position], causes, ""))
        notes = pc.binary_join_element_wise(*parts, "")
        return pc.utf8_slice_codeunits(notes, len("; "))


def _causes(column: Column, recoded: Recoded, rows: Longs) -> pa.Array:
    """For each row, why its value would count as a blank."""
    cells = column.written().take(rows)
    reasons = strings(["has no branch here", "was not in the training table", "can't be read"])
    reason = reasons.take(recoded.unseen[rows] + 2 * recoded.unreadable[rows])
    value = pc.utf8_slice_codeunits(cells, 0, LONGEST_QUOTED)
    pieces = "; “", value, f"” in {column.name} ", reason, ", so it counts as blank"
    misfit = pc.binary_join_element_wise(*pieces, "")
    return pc.if_else(recoded.blank[rows], f"; {column.name} is blank", misfit)


def score_file(
    tree: Tree,
    path: PathLike,
    reading: Reading | None = None,
    matching: Matching | None = None,
    progress: Progress | None = None,
    probability_of: str | None = None,
    grown_by: tuple[TreeSpec, Study | None] | None = None,
    lookups: Sequence[Addition] = (),
) -> Scored:
    """`matching` need only hold the columns that the file calls by another name."""
    lineup = line_up(tree, path, reading, matching, progress, lookups)
    return score(lineup.counted_as(*grown_by) if grown_by else lineup, progress, probability_of)


def score(
    lineup: Lineup,
    progress: Progress | None = None,
    probability_of: str | None = None,
    with_rules: bool = True,
) -> Scored:
    """Wording the rules is most of the work for a large tree, and only written rows need them."""
    tree, table, progress = lineup.tree, lineup.table, progress or Progress()
    of_class = None if probability_of is None else _class_named(tree, probability_of)
    asked = []
    for column, field in zip(lineup.tested_columns(), tested_fields(tree), strict=True):
        progress.report("Scoring")
        asked.append((column, _in_coding(column, field)))
    values = [recoded.values for _, recoded in asked]
    rows = np.arange(table.row_count)
    keeps_estimates = tree.estimates.shape[1] <= MOST_ESTIMATES
    predictions = predict(tree, values, rows, progress, keeps_estimates, of_class)
    scores, about_target = _compared_with_truth(lineup, predictions)
    is_inside, about_filter = lineup.inside_filter()
    doubts = _doubtful_columns(tree, asked, is_inside)
    notices = (*doubts, *about_filter, *table.notices, *about_target)
    fractional = fractional_columns(tree, dict(zip(tree.tested_columns, values, strict=True)))
    worded = with_exact_cuts(tree, fractional)
    rules = _rules_reached(worded, predictions, progress) if with_rules else strings(())
    return Scored(
        tree, table, asked, predictions, rules, scores, notices, of_class, rows, ~is_inside
    )


def _in_coding(column: Column, field: Field) -> Recoded:
    if not field.formula:
        return recode(column, field)
    is_lost, nothing = np.isnan(column.values), np.zeros(len(column.values), bool)
    unseen = nothing if column.cells is None else is_lost & is_filled(column.cells)
    return Recoded(column.values, is_lost & ~unseen, unseen, nothing)


def _rules_reached(tree: Tree, predictions: Predictions, progress: Progress) -> pa.Array:
    count = tree.id_count
    texts, is_reached = [""] * count, np.bincount(predictions.leaves, minlength=count) > 0
    for leaf, rule in leaf_rules(tree):
        progress.check()
        if is_reached[leaf.id]:
            texts[leaf.id] = rule_text(rule, MOST_NAMED)
    return strings(texts)


def _doubtful_columns(
    tree: Tree, asked: list[tuple[Column, Recoded]], is_inside: Flags
) -> Iterator[Notice]:
    """Mostly misfits suggest the wrong column, or another way of coding it."""
    for position, (column, recoded) in zip(tree.tested_columns, asked, strict=True):
        field, filled = tree.features[position], np.sum(is_inside & ~recoded.blank)
        values = recoded.values[is_inside]
        is_far = beyond_training(field, values)
        if field.kind is Kind.DATE:
            _, limits = breaks_at(tree, tree.inner_ids[tree.column[tree.inner_ids] == position])
            is_far = values < (limits.min() if len(limits) else -np.inf) - AN_AGE
        if 2 * np.sum(is_inside & (recoded.unseen | recoded.unreadable)) > filled:
            yield Notice(mostly_unlike(column.name), urgent=True)
        elif 2 * np.sum(is_far) > filled:
            example = field.format(values[np.argmax(is_far)])
            message = say("scoring.mostly_out_of_range", name=column.name, example=example)
            yield Notice(message, urgent=True)


def _class_named(tree: Tree, name: str) -> int:
    if not tree.classes:
        why = f"has {tree.target.kind_name}" if tree.target.kind_name else "is a number"
        raise UserError(f"{quoted(tree.target.name)} {why}, so it has no probabilities.")
    return class_code(tree.target.field, name)


def _compared_with_truth(
    lineup: Lineup, predictions: Predictions
) -> tuple[Scores | None, list[Notice]]:
    tree, target, included = lineup.tree, lineup.tree.target, lineup.table.included
    if not (columns := lineup.outcome_columns()):
        return None, []
    truths, notices = list(map(_in_coding, columns, target.fields)), []
    for column, field, truth in zip(columns, target.fields, truths, strict=True):
        if misfits := int(np.sum((truth.unseen | truth.unreadable) & included)):
            message = say(
                "scoring.truth_never_answered" if field.categories else "scoring.truth_unreadable",
                count=misfits,
                name=column.name,
            )
            notices.append(Notice(message, urgent=True))
    outcomes = target.outcomes_of([truth.values for truth in truths])
    known = target.is_known(outcomes) & included
    if not known.any():
        return None, notices
    try:
        rows, counts, weights = lineup.rows_with_amounts(known)
    except UserError as error:
        return None, [Notice(say("scoring.not_compared", problem=str(error)), urgent=True)]
    cases, blends = (
        np.ones(len(rows)) if counts is None else counts[rows],
        predictions.probabilities,
    )
    tested = TestedRows(
        actual=outcomes[rows],
        answers=predictions.answers[rows],
        estimates=None if blends is None else target.without_class_weights(blends[rows]),
        weights=TestWeights(cases, cases if weights is None else cases * weights[rows]),
        training_totals=tree.real_totals[[ROOT]],
        fold_sizes=(len(rows),),
    )
    payoffs = row_payoffs(tree, lineup.formula_inputs(), rows, predictions.leaves[rows])
    return target.scores(tested, payoffs), notices
