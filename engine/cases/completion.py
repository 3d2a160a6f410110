"""What could be typed: the rest of a part, or a whole example."""

from collections.abc import Collection, Iterator
from itertools import islice

from engine.cases.parsing import read_line
from engine.cases.pieces import NAMING_SIGN, Span, cut, protected, trimmed
from engine.cases.trials import nearest_value
from engine.cases.vocabulary import Vocabulary
from engine.data.words import fold
from engine.model.conditions import rule_of
from engine.model.tree import Tree

MOST_COMPLETIONS = 30
MOST_LABELS_SEARCHED = 5_000  # between two keys
PARTS_IN_AN_EXAMPLE = 3
LEAVES_TRIED = 5  # the largest is often one question deep, which shows little of what to type


def part_at(text: str, cursor: int) -> Span:
    return trimmed(text, next(span for span in cut(text) if span.end >= cursor))


def completions(words: Vocabulary, typed: str, given: Collection[int] = ()) -> list[str]:
    """What could replace a part. Columns that are `given` elsewhere are left out."""
    name, *rest = NAMING_SIGN.split(typed, maxsplit=1)
    column = words.columns.get(words.name(name) or "") if rest else None
    if column is None:
        offers = _from_any_column(words, fold(typed), given) if typed else iter(())
    else:
        field, start = words.fields[column], fold(rest[0])
        codes = field.display_order()[:MOST_LABELS_SEARCHED]
        labels = [field.categories[code] for code in codes] or map(field.format, field.two_values)
        offers = (words.named(column, label) for label in labels if fold(label).startswith(start))
    found = list(islice(offers, MOST_COMPLETIONS))
    return [] if [fold(offer) for offer in found] == [fold(typed)] else found


def _from_any_column(words: Vocabulary, start: str, given: Collection[int]) -> Iterator[str]:
    columns = [column for column in words.tested_first if column not in given]
    labels = (
        (column, code, label)
        for column in columns
        for code, label in enumerate(words.fields[column].categories)
    )
    for column, code, label in islice(labels, MOST_LABELS_SEARCHED):
        if fold(label).startswith(start):
            yield words.shortest(column, code)
    for column in columns:
        if fold(name := words.fields[column].title).startswith(start):
            yield f"{protected(name, is_name=True)}="


def example_for(tree: Tree, words: Vocabulary, preferred: str = "") -> str:
    """`preferred` if the tree understands it, or else a case that reaches a large leaf."""
    if preferred and not ((line := read_line(words, preferred)).problems or line.notes):
        return preferred
    leaves = tree.leaf_ids[(-tree.weight[tree.leaf_ids]).argsort(kind="stable")[:LEAVES_TRIED]]
    rules = [rule_of(tree.node(int(leaf))) for leaf in leaves]
    return ", ".join(
        words.shortest(words.columns[condition.field.name], value)
        for condition in min(rules, key=lambda rule: abs(len(rule) - PARTS_IN_AN_EXAMPLE))
        if (value := nearest_value(condition, None)) is not None
    )
