"""Every column of the segment table, declared once for all the media that show it.

A column that names no media shows in all the usual ones. Keys are promised to programs, and the
sheets' titles and order to the workbooks that look values up in them.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from engine.kernels.arrays import Longs
from engine.model.conditions import MOST_ON_A_LINE, MOST_PRINTED, leaf_rules, rule_of, rule_text
from engine.model.node import Node
from engine.model.tree import Tree
from engine.phrases import amount, quoted, rate_text
from engine.results.grid import ColumnOrder, Grid, GridColumn, Medium, Subline
from engine.results.value_kinds import FACTOR, PLAIN, ROWS, SHARE, WORDS
from engine.segments.figures import Figures
from engine.segments.listing import Segments
from engine.segments.measures import measure_columns
from engine.segments.then_and_now import then_and_now_columns
from engine.statistics import ratio

LEVELS = "leading", "observed", "rate", "expected", "range"
OF_ONE_CLASS = "lift", "cumulative_hits", "holdout_rate"
MOST_SIDE_BY_SIDE = 6  # classes
FOR_PEOPLE = Medium.WINDOW | Medium.COMMAND | Medium.HANDOUTS
ORDERS: dict[Medium, ColumnOrder] = {
    Medium.WINDOW: ("segment", "rule", "rows", *LEVELS, "holdout_rate", ..., "answer"),
    Medium.LATER_FILE: ("segment", "rule", "then_share", "new_share", ...),
    Medium.COMMAND: (
        *("segment", "rows", "share", "then_share", "new_share", *LEVELS),
        *("holdout_rate", "then_rate", "new_rate", ..., "answer", "name", "rule"),
    ),
    Medium.RULES_SHEET: (
        *("rule", "answer", "rows", "spread", "accuracy", "answer_lift", "segment", "name"),
        *("rate", "lift", "payoff", "note", ...),
    ),
    Medium.SCORING_SHEET: (
        *("segment", "name", "rule", "answer", "rows", "share", "rate", "low", "high", "lift"),
        *("payoff", "note", ...),
    ),
}


def segments_grid(segments: Segments, medium: Medium, places: Longs | None = None) -> Grid:
    """By default of all the segments, the highest rate first."""
    target, training = segments.tree.target, segments.training
    columns = [
        *_names(segments),
        *_answer(segments),
        *_sizes(training),
        *_levels(segments),
        *target.segment_columns(training.totals, training.counts, training.effective),
        *_gains(segments),
        *_accuracy(segments),
        *_payoff(segments),
        *_holdout(segments),
        *then_and_now_columns(segments),
        _note(segments.tree),
        *_expected_for_programs(segments),
        *_class_rates(segments),
        *measure_columns(segments),
    ]
    entries = (segments.order if places is None else places).tolist()
    grid = Grid(columns, entries).for_medium(medium, ORDERS.get(medium, (...,)))
    is_side_by_side = medium is Medium.WINDOW and shows_all_classes(segments.tree)
    return grid.without(*LEVELS, *OF_ONE_CLASS) if is_side_by_side else grid


def shows_all_classes(tree: Tree) -> bool:
    """Side by side, in place of the figures of the class of interest."""
    return tree.is_about_all_classes and len(tree.classes) <= MOST_SIDE_BY_SIDE


def _class_rates(segments: Segments) -> Iterator[GridColumn]:
    tree, leading = segments.tree, segments.leading
    if not 2 < len(tree.classes) <= MOST_SIDE_BY_SIDE:
        return
    rows = "to expect in new rows" if leading.is_expected else "in the training rows"
    shown = Medium.RECORDS | (Medium.WINDOW | Medium.HANDOUTS).only_if(shows_all_classes(tree))
    for code in tree.target.class_order:
        name, rates = tree.classes[code], ratio(leading.totals[:, code], leading.known)
        tip = f"The share of {quoted(name)} {rows}"
        yield GridColumn(f"share_of_class {name}", name, SHARE, rates, tip, shown)


def _names(segments: Segments) -> Iterator[GridColumn]:
    tree, places = segments.tree, np.arange(segments.tree.leaf_count)
    rules = cache(lambda: [rule for _, rule in leaf_rules(tree)])
    yield GridColumn(
        "segment",
        "#",
        PLAIN,
        places + 1,
        tip="The segment's number, as in the picture and in scored rows",
        shown=Medium.USUAL | Medium.LATER_FILE,
        titles={Medium.SHEETS: "Segment"},
    )
    yield GridColumn(
        "name",
        "Name",
        WORDS,
        lambda place: segments.node(place).name,
        shown=Medium.USUAL & ~Medium.WINDOW & ~Medium.HANDOUTS,  # which put it with the rule
    )
    in_full = GridColumn(
        "rule",
        "Rule",
        WORDS,
        lambda place: rule_text(rules()[place]),
        tip="Its name, and what a row must meet",
        shown=Medium.USUAL & ~FOR_PEOPLE,
        titles={Medium.WINDOW | Medium.LATER_FILE: "Segment"},
        ranks=places,
    )
    yield in_full
    yield replace(
        in_full,
        values=lambda place: rule_text(rules()[place], MOST_ON_A_LINE),
        shown=FOR_PEOPLE | Medium.LATER_FILE,
    )


def described(node: Node, with_note: bool, most: int = MOST_PRINTED) -> str:
    """A segment's name, rule and note in one text."""
    rule, note = rule_text(rule_of(node), most), node.tree.policy.notes.get(node.id)
    named = f"{node.name}: {rule}" if node.name else rule
    return f"{named} — {note}" if note and with_note else named


def _note(tree: Tree) -> GridColumn:
    def note(place: int) -> str | None:
        return tree.policy.notes.get(int(tree.segment_ids[place]))

    return GridColumn("note", "Note", WORDS, note, shown=Medium.RECORDS | Medium.SHEETS)


def _answer(segments: Segments) -> Iterator[GridColumn]:
    tree, target = segments.tree, segments.tree.target

    def answer(place: int) -> str | float:
        return segments.node(place).prediction

    if not target.choices:  # elsewhere the level says the same
        shown = Medium.RECORDS | Medium.RULES
        yield GridColumn("answer", target.answer_title, target.level_kind, answer, shown=shown)
        return
    codes = tree.predicted_class[tree.segment_ids]
    best = "The likeliest class" if tree.classes else "The group that does better"
    best = "What pays best" if tree.policy.payoffs else best
    yield GridColumn("answer", target.answer_title, WORDS, answer, shown=Medium.USUAL & ~FOR_PEOPLE)
    yield GridColumn(
        "answer",
        target.answer_title,
        WORDS,
        lambda place: segments.node(place).answer_text,
        tip=f"{best}, by the {'expected' if tree.answers_by_expectation else 'observed'} figures",
        shown=FOR_PEOPLE,
        subline=_answer_remarks(segments),
        ranks=np.argsort(target.class_order)[codes] if tree.classes else codes,
    )


def _answer_remarks(segments: Segments) -> Subline:
    """That it was set by hand; or, of many classes, how often it is right."""
    tree = segments.tree

    def remark(place: int) -> str:
        if segments.node(place).id in tree.policy.answers:
            return "by hand"
        if len(tree.classes) <= 2 or shows_all_classes(tree) or tree.target.terms.action:
            return ""
        accuracy = segments.leading.accuracy[place]
        return "" if np.isnan(accuracy) else rate_text(accuracy)

    return Subline(remark)


def _sizes(training: Figures) -> Iterator[GridColumn]:
    tree = training.tree
    share = GridColumn(
        "share",
        "Share",
        SHARE,
        training.share,
        shown=Medium.RECORDS | Medium.COMMAND | Medium.SCORING_SHEET,
        titles={Medium.SCORING_SHEET: "Share of rows"},
    )
    yield GridColumn(
        "rows",
        "Rows",
        ROWS,
        training.rows,
        tip="The training rows, and their share of all. Blanks that are shared make fractions.",
        titles={Medium.SCORING_SHEET: "Training rows"},
        subline=Subline(share.text, "share"),
    )
    yield share
    label = tree.target.class_of_interest
    hits = training.hits if label is None else tree.counts[tree.segment_ids, label]
    yield GridColumn("hits", "Hits", ROWS, hits, shown=Medium.RECORDS)


def _levels(segments: Segments) -> Iterator[GridColumn]:
    """For people, the level that the tree answers by comes first, with the other beside it."""
    tree, training, expected = segments.tree, segments.training, segments.expected
    target, level, kind = tree.target, tree.target.level_name.capitalize(), tree.target.level_kind
    expected_leads = tree.answers_by_expectation
    if expected_leads:
        yield _expected(segments, "leading")
        yield _observed(training)
    yield GridColumn(
        "rate",
        level,
        kind,
        training.rate,
        tip=f"{_level_in_words(tree)} in the training rows",
        shown=FOR_PEOPLE.only_if(not expected_leads)
        | Medium.RECORDS
        | Medium.SCORING_SHEET
        | Medium.RULES_SHEET.only_if(target.choices),
        titles={
            Medium.RULES_SHEET: f"{level} of {target.name_of_interest or target.title}",
            Medium.SCORING_SHEET: tree.grounds.with_weight(f"{level} of {target.subject}"),
        },
        is_on_scale=True,
    )
    if not expected_leads:
        yield replace(_expected(segments, "expected"), is_on_scale=False)
    low, high = expected.interval
    in_cells = Medium.RECORDS | Medium.SCORING_SHEET
    yield GridColumn("low", "95% range, from", kind, low, shown=in_cells)
    yield GridColumn("high", "95% range, to", kind, high, shown=in_cells)
    in_words = Medium.COMMAND | Medium.HANDOUTS
    yield GridColumn("range", "95% range", PLAIN, expected.range_text, shown=in_words)


def _expected(segments: Segments, key: str) -> GridColumn:
    tree = segments.tree
    return GridColumn(
        key,
        "Expected",
        tree.target.level_kind,
        segments.expected.rate,
        tip=f"{_level_in_words(tree)} to expect in new rows. It allows for the luck that made this "
        "segment stand out. The true one lies in the range about 19 times in 20",
        shown=FOR_PEOPLE,
        subline=Subline(segments.expected.range_text, "95% range"),
        is_on_scale=True,
    )


def _observed(training: Figures) -> GridColumn:
    """As a count where there is one, so that it isn't taken for the rate to go by."""
    tree, target = training.tree, training.tree.target
    tip = f"{_level_in_words(tree)} in the training rows"
    column = GridColumn("observed", "Observed", target.level_kind, training.rate, tip, FOR_PEOPLE)
    if target.class_of_interest is None or tree.has_sampling_weights:
        return column

    def count(place: int) -> str:
        return f"{amount(training.hits[place])} of {amount(training.rows[place])}"

    return replace(
        column, kind=PLAIN, values=count, ranks=training.rate, subline=Subline(column.text)
    )


def _expected_for_programs(segments: Segments) -> Iterator[GridColumn]:
    tree, expected, shown = segments.tree, segments.expected, Medium.RECORDS | Medium.SHEETS
    title = f"Expected {tree.target.level_name}"
    yield GridColumn("expected", title, tree.target.level_kind, expected.rate, shown=shown)
    if tree.policy.payoffs:
        yield GridColumn(
            "expected_payoff",
            "Expected payoff",
            tree.target.terms.kind,
            expected.payoff,
            shown=shown,
        )


def _level_in_words(tree: Tree) -> str:
    return f"The {'share' if tree.classes else tree.target.level_name} of {tree.target.subject}"


def _gains(segments: Segments) -> Iterator[GridColumn]:
    """Programs and sheets get those of the training rows, and people the leading ones."""
    for figures, media in (segments.leading, FOR_PEOPLE), (segments.training, ~FOR_PEOPLE):
        for column in _gains_of(segments, figures):
            yield replace(column, shown=column.shown & media)


def _gains_of(segments: Segments, figures: Figures) -> Iterator[GridColumn]:
    target = segments.tree.target
    level = f"expected {target.level_name}" if figures.is_expected else target.level_name
    shown = Medium.RECORDS | (Medium.WINDOW | Medium.COMMAND).only_if(figures.has_gains)
    if not target.choices:
        tip = f"The segment's share of the sum of {target.subject}"
        where = Medium.RECORDS if target.totals_are_sums else shown  # which shows the sum itself
        yield GridColumn("share_of_total", "Share of total", SHARE, figures.hit_share, tip, where)
    of_a_class = (Medium.HANDOUTS | Medium.RULES_SHEET).only_if(target.classes)
    yield GridColumn(
        "lift",
        "Lift",
        FACTOR.phrased("{}×"),
        figures.lift,
        tip=f"The {level} over that of all rows",
        shown=shown | Medium.SCORING_SHEET.only_if(not target.is_a_difference) | of_a_class,
        titles={Medium.RULES_SHEET: f"Lift of {target.name_of_interest}"},
    )
    rows = segments.cumulative(figures.share)
    yield GridColumn("cumulative_share", "Cum. share", SHARE, rows, shown=Medium.RECORDS)
    yield GridColumn(
        "cumulative_hits",
        "Cum. gain",
        SHARE,
        segments.cumulative(figures.hit_share),
        tip=f"Down to this segment from the highest {level}: the share of all "
        f"{target.subject} that is found, and the share of the rows that this takes",
        shown=shown,
        subline=Subline(lambda place: f"in {rate_text(rows[place])}", "in rows"),
    )


def _accuracy(segments: Segments) -> Iterator[GridColumn]:
    """Of each segment's own answer, whichever class that is."""
    tree, training, leading = segments.tree, segments.training, segments.leading
    if not tree.classes:
        return
    title = "Expected right" if leading.is_expected else "Right"
    yield GridColumn("accuracy", title, SHARE, leading.accuracy, shown=Medium.HANDOUTS)
    yield GridColumn("accuracy", "Accuracy", SHARE, training.accuracy, shown=Medium.RULES)
    class_shares = training.totals.sum(axis=0) / training.known.sum()
    lift = ratio(training.accuracy, class_shares[tree.predicted_class[tree.segment_ids]])
    yield GridColumn("answer_lift", "Lift", FACTOR, lift, shown=Medium.RULES)


def _payoff(segments: Segments) -> Iterator[GridColumn]:
    tree, leading, held = segments.tree, segments.leading, segments.holdout
    if not tree.policy.payoffs:
        return
    if held:
        other, title, meaning = held.payoff, segments.holdout_name, "over those held out"
    elif leading.is_expected:
        is_other = tree.predicted_class[tree.segment_ids, None] != np.arange(
            len(tree.target.choices)
        )
        other = leading.payoff_by_answer.max(axis=1, where=is_other, initial=-np.inf)
        title, meaning = "otherwise", "what the best other answer would earn"
    else:
        other, title, meaning = segments.expected.payoff, "expected", "on as many new rows"
    worth = "should earn on as many new rows" if leading.is_expected else "earns on its rows"
    yield GridColumn(
        "payoff",
        "Payoff",
        tree.target.terms.kind,
        leading.payoff,
        tip=f"What the segment's answer {worth}, and below, {meaning}",
        shown=FOR_PEOPLE,
        titles={Medium.COMMAND | Medium.HANDOUTS: "Expected payoff"} if leading.is_expected else {},
        subline=Subline(lambda place: tree.target.terms.text(other[place]), title),
    )
    for_programs = Medium.RECORDS | Medium.SHEETS
    yield GridColumn(
        "payoff", "Payoff", tree.target.terms.kind, segments.training.payoff, shown=for_programs
    )


def _holdout(segments: Segments) -> Iterator[GridColumn]:
    tree, target = segments.tree, segments.tree.target
    if not (held := segments.holdout):
        return
    name, in_detail = segments.holdout_name.capitalize(), Medium.RECORDS | Medium.REPORT
    yield GridColumn("holdout_rows", f"{name} rows", ROWS, held.rows, shown=in_detail)
    yield GridColumn("holdout_share", f"{name} share", SHARE, held.share, shown=Medium.RECORDS)
    worth = "a fairer guide to new rows" if segments.is_holdout_unseen else "they pruned the tree"
    yield GridColumn(
        "holdout_rate",
        f"{name} {target.level_name}",
        target.level_kind,
        held.rate,
        tip=f"{_level_in_words(tree)} in the rows that were held out: {worth}",
        shown=Medium.USUAL & ~Medium.RULES & ~Medium.SHEETS,
        subline=Subline(lambda place: f"of {amount(held.rows[place])}"),
    )
    if tree.classes:
        title = f"{name} right"
        yield GridColumn("holdout_accuracy", title, SHARE, held.accuracy, shown=Medium.HANDOUTS)
    if tree.policy.payoffs:
        yield GridColumn(
            "holdout_payoff", f"{name} payoff", tree.target.terms.kind, held.payoff, shown=in_detail
        )
