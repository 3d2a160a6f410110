"""What it takes to go down a branch or to reach a node, as data and in words.

Words are made last, and never read again. They come in pieces, such as the items of a list, so
that whoever lays them out knows where a line may break.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.field import Field, Kind
from engine.data.table import Table
from engine.kernels.arrays import Flags, Floats, Longs
from engine.model.node import Node
from engine.model.rule_names import category_in_rule, column_in_rule, end_of_run
from engine.model.split import Split
from engine.model.tree import Tree
from engine.phrases import listed

Pieces = tuple[str, ...]  # with a space between each and the next
SECONDS_A_DAY = 86_400
MOST_PRINTED, MOST_ON_A_LINE = 40, 12  # categories in a list: on paper, and in a terminal
LETTERS_EACH = 24  # a list has this room for each name that it may have
NEVER_CUT = 3  # names, however long


@dataclass(frozen=True)
class Condition:
    """The values of one column that pass: those in `low < value <= high`, and among `codes`."""

    field: Field
    low: float = -math.inf
    high: float = math.inf
    codes: frozenset[int] | None = None
    takes_blanks: bool = False  # all of them, not a share
    saw_blanks: bool = False  # blanks are mentioned only where training rows had them
    strays: frozenset[int] = frozenset()  # categories that no training row brought to the split

    def merged(self, other: "Condition") -> "Condition":
        """Both at once."""
        sets = [codes for codes in (self.codes, other.codes) if codes is not None]
        return replace(
            self,
            low=max(self.low, other.low),
            high=min(self.high, other.high),
            codes=frozenset.intersection(*sets) if sets else None,
            takes_blanks=self.takes_blanks and other.takes_blanks,
            saw_blanks=self.saw_blanks or other.saw_blanks,
            strays=self.strays | other.strays,
        )

    def passes(self, values: Floats) -> Flags:
        """Just as its words say, so a blank passes only where they name it."""
        inside = (values > self.low) & (values <= self.high)
        if self.codes is not None:
            inside &= np.isin(values, list(self.codes))
        return inside | (np.isnan(values) & self.names_blanks)

    @property
    def takes_no_value(self) -> bool:
        return self.low >= self.high or self.codes == frozenset()

    @property
    def takes_any_value(self) -> bool:
        return self.codes is None and math.isinf(self.low) and math.isinf(self.high)

    @property
    def names_blanks(self) -> bool:
        return self.takes_blanks and self.saw_blanks

    @property
    def _named_count(self) -> int:
        """How many categories it takes to list those that pass, with the blank."""
        return len(self.codes or ()) + (1 if self.names_blanks else 0)

    @property
    def _burden(self) -> int:
        """Of that list on a reader. A stray counts double, since the tree knows nothing of it."""
        return self._named_count + len(self.strays & (self.codes or frozenset()))

    @property
    def _only_number(self) -> float | None:
        """In a column of two numbers, the one that passes."""
        inside = [value for value in self.field.two_values if self.low < value <= self.high]
        return inside[0] if len(inside) == 1 else None

    @property
    def _whole_ends(self) -> tuple[float, float] | None:
        """The first and the last whole number that pass, where those say it better than the cuts.

        They claim no value that doesn't pass: after "up to 1" comes "2 or more", not 1.2.
        """
        if not self.field.is_whole:
            return None
        if math.isinf(self.high) and float(self.low).is_integer():  # "over 3" is exact
            return None
        first, last = float(np.floor(self.low)) + 1, float(np.floor(self.high))
        return (first, last) if first <= last else None

    @property
    def _run(self) -> tuple[int, int] | None:
        """The first and last code, if three or more ordered categories pass, without a gap."""
        if not (self.field.ordered and self.codes):
            return None
        order = self.field.display_order()
        places = [place for place, code in enumerate(order) if code in self.codes]
        is_run = len(places) > 2 and places[-1] - places[0] == len(places) - 1
        return (order[places[0]], order[places[-1]]) if is_run else None

    # Words

    def label(self, most: int | None = None) -> str:
        """Without the column's name, as on an edge; at most `most` categories are named."""
        return " ".join(self.label_pieces(most))

    def label_pieces(self, most: int | None = None) -> Pieces:
        if self.takes_no_value:
            return ("blank",) if self.takes_blanks else ("no value",)
        if self.takes_any_value:
            return ("not blank",)
        if self.codes is None:
            return self._range() + self._or_blank
        return self._categories(self.codes, most)

    def listing(self, most: int | None = None) -> str:
        """As `label`, but a group of categories is always named by its own members."""
        return " ".join(any_of(self._names(most))) if self.codes else self.label(most)

    def text(self, most: int | None = None) -> str:
        """With the column's name, as in a rule."""
        if most not in self._texts:
            self._texts[most] = " ".join(self.text_pieces(most))
        return self._texts[most]

    @cached_property
    def _texts(self) -> dict[int | None, str]:
        """The rules of all the leaves below a split share its condition."""
        return {}

    def text_pieces(self, most: int | None = None) -> Pieces:
        """The first is the column's name."""
        first, *rest = self.label_pieces(most)
        verb = "has" if self.takes_no_value and not self.takes_blanks else "is"
        return column_in_rule(self.field.title), f"{verb} {first}", *rest

    @property
    def _or_blank(self) -> Pieces:
        return ("or blank",) if self.names_blanks else ()

    @property
    def _is_period(self) -> bool:
        """Whether it reads "after …, up to …"."""
        return self.field.kind is Kind.DATE and self._only_number is None and not self._whole_ends

    def _categories(self, codes: frozenset[int], most: int | None) -> Pieces:
        """By their names, by the ends of an ordered run, or by those that don't pass."""
        if len(codes) > 1:
            other_codes = frozenset(range(len(self.field.categories))) - codes
            others = replace(self, codes=other_codes, takes_blanks=not self.takes_blanks)
            if not other_codes and not self.takes_blanks:
                return ("not blank",)
            if (run := self._run) and others._named_count > 1:
                first, last = (end_of_run(self.field.categories[code]) for code in run)
                return f"from {first}", f"to {last}", *self._or_blank
            if other_codes and others._burden < self._burden:
                return none_of(others._names(most))
        return any_of(self._names(most))

    def _names(self, most: int | None) -> list[Pieces]:
        codes = self.codes or frozenset()
        ordered = sorted(codes) if len(codes) == 1 else self.field.display_order()
        if most is not None and len(codes) > NEVER_CUT:  # the few that are named should matter
            ordered.sort(key=self.strays.__contains__)
        names = [(category_in_rule(self.field.categories[c]),) for c in ordered if c in codes]
        return [*summed_up(names, most), *([("blank",)] if self.names_blanks else [])]

    def _range(self) -> Pieces:
        if (number := self._only_number) is not None:
            return (self._cut(number),)
        if ends := self._whole_ends:
            return (self._whole_range(*ends),)
        above = "after" if self._is_period else "over"
        if math.isinf(self.low):
            return (self._up_to(self.high),)
        if math.isinf(self.high):
            return (f"{above} {self._cut(self.low)}",)
        return f"{above} {self._cut(self.low)},", f"up to {self._cut(self.high)}"

    def _whole_range(self, first: float, last: float) -> str:
        if math.isinf(first):
            return self._up_to(last)
        if math.isinf(last):
            return f"{self._cut(first)} or more"
        return self._cut(last) if first == last else f"{self._cut(first)} to {self._cut(last)}"

    def _up_to(self, value: float) -> str:
        """Not "none" for 0, which would be false of a negative number in a later file."""
        if self._is_period or value > 0:
            return f"up to {self._cut(value)}"
        return f"{self._cut(value)} or less"

    def _cut(self, value: float) -> str:
        """A day's last second needs no time: "up to" a day takes in the whole of it."""
        if self._is_period and value % SECONDS_A_DAY == SECONDS_A_DAY - 1:
            return replace(self.field, has_time=False).format_cut(value)
        return self.field.format_cut(value)


def summed_up(items: Sequence[Pieces], most: int | None) -> list[Pieces]:
    """Of a long list, the first few and "7 more". Long names leave room for fewer."""
    if most is None or len(items) <= NEVER_CUT:
        return list(items)
    lengths = np.cumsum([len(" ".join(item)) for item in items[: most + 1]])
    if len(items) <= most + 1 and lengths[-1] <= most * LETTERS_EACH:  # "1 more" saves nothing
        return list(items)
    most = min(most, MOST_ON_A_LINE, len(items) - 2)
    count = max(1, int(np.count_nonzero(lengths[:most] <= most * LETTERS_EACH)))
    return [*items[:count], (f"{len(items) - count:,} more",)]


def any_of(items: Sequence[Pieces], conjunction: str = "or") -> Pieces:
    """As in "a, b or c"."""
    if len(items) == 1:
        return items[0]
    *early, before_last, last = items
    with_commas = [piece for item in early for piece in (*item[:-1], f"{item[-1]},")]
    return *with_commas, *before_last, f"{conjunction} {last[0]}", *last[1:]


def none_of(items: Sequence[Pieces]) -> Pieces:
    """As in "not a", "neither a nor b" and "none of a, b or c"."""
    opening, conjunction = {1: ("not", ""), 2: ("neither", "nor")}.get(
        len(items), ("none of", "or")
    )
    first, *rest = any_of(items, conjunction)
    return f"{opening} {first}", *rest


Rule = list[Condition]


def branch_condition(split: Split, branch: int) -> Condition:
    members = split.members(branch)
    return Condition(
        split.field,
        *split.bounds(branch),
        None if members is None else frozenset(members),
        split.blank_shares[branch] == 1,
        split.saw_blanks,
        split.strays,
    )


def edge_condition(split: Split, child: Node) -> Condition:
    """Of its parent's split. As the child's rule does, it covers the strays that come this way."""
    condition = branch_condition(split, child.branch)
    if not (condition.codes and condition.takes_blanks and condition.strays):
        return condition
    own = next(each for each in rule_of(child) if each.field.name == condition.field.name)
    return replace(condition, codes=own.codes)


def rule_of(node: Node) -> Rule:
    """One condition per column on the way to a node, in the order in which they are first asked."""
    conditions: dict[int, Condition] = {}
    for split, branch in node.turns:
        conditions = _narrowed(conditions, split, branch)
    return list(conditions.values())


def leaf_rules(tree: Tree) -> Iterator[tuple[Node, Rule]]:
    """Every leaf with its rule, left to right."""
    pending: list[tuple[Node, dict[int, Condition]]] = [(tree.root, {})]
    while pending:
        node, conditions = pending.pop()
        if node.is_leaf or not (split := node.split):
            yield node, list(conditions.values())
            continue
        for child in reversed(node.listed(node.children)):
            pending.append((child, _narrowed(conditions, split, child.branch)))


def rule_text(rule: Rule, most: int | None = None) -> str:
    return " and ".join(condition.text(most) for condition in rule) or "all rows"


def rule_in_a_sentence(rule: Rule, most: int) -> str:
    """As in "a, b and c", unless a condition has a list of its own."""
    texts = [condition.text(most) for condition in rule]
    has_lists = any(len(condition.label_pieces(most)) > 2 for condition in rule)
    return " and ".join(texts) if has_lists else listed(texts)


def narrowed(rule: Rule, condition: Condition) -> Rule:
    """With one more condition, which comes last."""
    name = condition.field.name
    for earlier in (each for each in rule if each.field.name == name):
        condition = earlier.merged(condition)
    return [*(each for each in rule if each.field.name != name), condition]


def rows_that_meet(rule: Rule, table: Table, rows: Longs) -> Longs:
    for condition in rule:
        rows = rows[condition.passes(table.values_as(condition.field)[rows])]
    return rows


def fractional_columns(tree: Tree, values: Mapping[int, Floats | float]) -> frozenset[int]:
    """The columns of whole numbers, or of just two, for which other values have been given."""

    def has_others(field: Field, given: Floats) -> bool:
        if field.two_values:
            return bool(np.any(~np.isin(given, field.two_values) & ~np.isnan(given)))
        return field.is_whole and bool(np.any(np.mod(given, 1) > 0))

    given = (column for column in tree.tested_columns if column in values)
    return frozenset(c for c in given if has_others(tree.features[c], np.asarray(values[c])))


def with_exact_cuts(tree: Tree, columns: frozenset[int]) -> Tree:
    """The same tree, whose conditions on these columns read "up to 1.5", as a 1.2 needs."""
    if not columns:
        return tree
    features = (
        replace(f, is_whole=False, two_values=()) if n in columns else f
        for n, f in enumerate(tree.features)
    )
    return replace(tree, features=tuple(features))


def _narrowed(conditions: dict[int, Condition], split: Split, branch: int) -> dict[int, Condition]:
    condition = branch_condition(split, branch)
    if condition.codes and condition.takes_blanks:  # and so the categories that have no branch
        condition = replace(condition, codes=condition.codes | condition.strays)
    earlier = conditions.get(split.column)
    return conditions | {split.column: earlier.merged(condition) if earlier else condition}
