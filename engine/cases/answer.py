"""A tree's answer for a typed case, with its reasons in words."""

import math
from dataclasses import dataclass

from engine.cases.case_path import CasePath, travel
from engine.cases.formula_inputs import TypedText, case_fields, inputs_behind, passes_filter
from engine.cases.headline import headline, support
from engine.cases.limits import AnyOf, Between, Limit
from engine.cases.parsing import read_line
from engine.cases.parts import Line, NotUnderstood
from engine.cases.vocabulary import Vocabulary, shown_value
from engine.data.field import Field, Kind
from engine.data.table import Table
from engine.model.conditions import fractional_columns, rule_of, rule_text, with_exact_cuts
from engine.model.node import Node
from engine.model.tree import Tree
from engine.phrases import counted, listed, quoted, rate_text

# None where unknown or blank; a list of alternatives; a range as its text.
Plain = str | float | list[str | float | None] | None

MOST_PATHS = 5  # put into words
MOST_NAMES = 4


@dataclass(frozen=True, eq=False)
class Answer:
    prediction: str | float
    probabilities: dict[str, float]  # empty for a number target
    values: dict[str, Plain]
    path: list[int]  # root first, to the leaf with the largest share
    warnings: list[str]  # to be read before the answer is relied on
    remarks: list[str]  # how it came about
    shares: dict[int, float]  # of the case, by node
    reason: str  # the path in words, up to where it divides
    forks: list[str]  # the main paths from there on
    caveat: str  # stands before the headline
    headline: str
    support: str  # the rows behind it
    case_path: CasePath

    @property
    def notes(self) -> list[str]:
        return [*filter(None, [self.caveat]), *self.warnings, *self.remarks]

    @property
    def explanation(self) -> str:
        return "\n".join([self.reason, *self.forks])


def classify_text(tree: Tree, text: str, table: Table | None = None) -> Answer:
    """`table` has the rows that resemble the case, and their ranges. Raises `NotUnderstood`."""
    return classify_line(tree, read_line(Vocabulary(tree, table), text))


def path_of(tree: Tree, line: Line) -> CasePath:
    return travel(tree, line.case, line.limits, line.vocabulary.like_rows)


def classify_line(tree: Tree, line: Line) -> Answer:
    if problems := line.problems:
        raise NotUnderstood("\n".join(part.problem for part in problems), problems[0].choices)
    case_path = path_of(tree, line)
    fork, is_inside = _fork(case_path), passes_filter(tree, line.case)
    unseen = [part.note for part in line.parts if part.is_unseen]
    outside = [_outside_filter(tree)] if is_inside is False else []
    holds_for = tree.grounds.where and is_inside is None
    return Answer(
        prediction=case_path.prediction,
        probabilities=_by_class(case_path) if tree.classes else {},
        values={
            field.name: plain_value(field, line.limits.get(c) or case_path.case.get(c, math.nan))
            for c, field in enumerate(case_fields(tree))
        },
        path=[node.id for node in case_path.main_leaf.path],
        warnings=[
            *([f"This holds for {tree.grounds.own_rows}."] if holds_for else []),
            *(note for note in line.notes if note not in unseen),
            *_outside_ranges(line),
        ],
        remarks=_remarks(case_path),
        shares=case_path.shares,
        reason=_reason(case_path, fork),
        forks=_forks(case_path, fork),
        caveat=" ".join([*unseen, *outside]),
        headline=headline(case_path),
        support=support(case_path),
        case_path=case_path,
    )


def unused_inputs(case_path: CasePath) -> str:
    names = [case_fields(case_path.tree)[column].title for column in case_path.unused]
    return f"Its path does not ask for {listed(names, most=3 * MOST_NAMES)}." if names else ""


def _by_class(case_path: CasePath) -> dict[str, float]:
    return dict(zip(case_path.tree.classes, case_path.probabilities.tolist(), strict=True))


def plain_value(field: Field, value: float | Limit) -> Plain:
    if isinstance(value, Between):
        return value.text_for_input(field)
    if isinstance(value, AnyOf):
        return [_one_value(field, each) for each in sorted(value.values)]
    return _one_value(field, value)


def _one_value(field: Field, value: float) -> str | float | None:
    if math.isnan(value):
        return None
    return value if field.kind is Kind.NUMBER else shown_value(field, value)


def _fork(case_path: CasePath) -> Node:
    """The last node that the whole case reaches."""
    tree = with_exact_cuts(case_path.tree, fractional_columns(case_path.tree, case_path.case))
    path = tree.node(case_path.main_leaf.id).path
    return next(node for node in path[::-1] if case_path.shares[node.id] == 1)


def _reason(case_path: CasePath, fork: Node) -> str:
    rule = rule_text(rule_of(fork), MOST_NAMES)
    if not fork.is_leaf and (split := fork.split):
        divides = f"divides at {quoted(split.field.title)}"
        return f"It goes where {rule}, then {divides}." if fork.parent else f"It {divides}."
    if not fork.parent:
        return "The tree is a single leaf, so every case gets this answer."
    return f"It goes where {rule}." if case_path.unmatched else f"Because {rule}."


def _forks(case_path: CasePath, fork: Node) -> list[str]:
    if fork.is_leaf:
        return []
    tree, shares, lines = fork.tree, case_path.shares, []
    leaves, so_far = sorted(case_path.leaves, key=lambda leaf: -shares[leaf]), rule_of(fork)
    for leaf in (Node(tree, leaf) for leaf in leaves[:MOST_PATHS]):
        rule = rule_text([test for test in rule_of(leaf) if test not in so_far], MOST_NAMES)
        lines.append(f"{rate_text(shares[leaf.id])}: {rule} → {leaf.answer_text}")
    if rest := leaves[MOST_PATHS:]:
        share = rate_text(sum(shares[leaf] for leaf in rest))
        lines.append(f"{share}: {counted(len(rest), 'other path')}")
    return lines


def _how_derived(case_path: CasePath, column: int) -> str:
    fields = case_fields(case_path.tree)
    name = quoted(fields[column].title)
    if column in case_path.given:
        return f"{name} was given, so its formula is not used."
    if column in case_path.case:
        value = fields[column].format_roughly
        is_blank = math.isnan(case_path.case[column])
        return f"{name} comes to {'a blank' if is_blank else value(case_path.case[column])}."
    lacking = [c for c in inputs_behind(case_path.tree, column) if c not in case_path.case]
    return f"{name} needs {listed([quoted(fields[c].title) for c in lacking])}."


def _outside_filter(tree: Tree) -> str:
    return f"This case lies outside {tree.grounds.own_rows}, so the answer may not hold for it."


def _outside_ranges(line: Line) -> list[str]:
    """Also of the columns that its path doesn't ask for: no row like it has been seen."""
    words, notes = line.vocabulary, []
    for part in line.parts:
        if part.column is None or not words.is_measured(part.column):
            continue
        field, extent = words.fields[part.column], words.extents[part.column]
        if isinstance(part.limit, Between):
            is_outside = part.limit.within(Between(extent.low, extent.high)).is_empty
        elif part.limit:
            is_outside = not all(map(extent.holds, part.limit.values))
        else:
            is_number = part.value is not None and not math.isnan(part.value)
            is_outside = is_number and not extent.holds(part.value or 0)
        if is_outside:
            own = f"the table's {extent.text(field)}" if extent.is_exact else "the table's range"
            notes.append(f"{quoted(field.title)} {line.value_text(part)} is outside {own}.")
    return list(dict.fromkeys(notes))


def _remarks(case_path: CasePath) -> list[str]:
    fields, case, notes = case_path.tree.features, case_path.case, []

    def subject(columns: list[int]) -> str:
        names = listed([quoted(fields[column].title) for column in columns], most=MOST_NAMES)
        return f"{names} {'is' if len(columns) == 1 else 'are'}"

    unknown = case_path.unknown
    if filled_in := [column for column in unknown if column in case_path.filled_in]:
        notes.append(f"{subject(filled_in)} unknown, and filled in from the rows like this case.")
    if blended := [column for column in unknown if column not in filled_in]:
        rows = "weighted rows" if case_path.tree.is_weighted else "rows"
        notes.append(
            f"{subject(blended)} unknown, so the answer blends the branches by their {rows}."
        )
    if limited := [
        c for c in case_path.limits if len(case_path.leaves) > 1 and c in case_path.asked
    ]:
        notes.append(f"{subject(limited)} not one value, so the answer is over the cases that fit.")
    notes += (
        _how_derived(case_path, column) for column in case_path.asked if fields[column].formula
    )
    unmatched = sorted(case_path.unmatched)
    blanks = [column for column in unmatched if math.isnan(case[column])]
    if blanks := [column for column in blanks if not isinstance(case[column], TypedText)]:
        notes.append(f"{subject(blanks)} blank, so the case goes where the tree sends blanks.")
    for column in unmatched:
        if column not in blanks:
            name = quoted(fields[column].title)
            value = quoted(shown_value(fields[column], case[column]))
            notes.append(f"No row on this path had {value} for {name}, so it counts as a blank.")
    return notes
