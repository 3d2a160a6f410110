"""The measures that a column's menu offers."""

from engine.data.column import Column
from engine.data.field import Kind
from engine.data.formulas.syntax import column_reference, text_literal
from engine.data.words import distinct_names

Measures = tuple[tuple[str, str], ...]  # each a name and a formula

MOST_CATEGORIES = 12


def usual_measures(column: Column, title: str) -> Measures:
    field, own = column.field, column_reference(column.name)
    if field.kind is Kind.NUMBER:
        return (f"Sum of {title}", f"SUM({own})"), (f"Mean {title}", f"AVERAGE({own})")
    labels = [field.categories[code] for code in field.display_order()[:MOST_CATEGORIES]]
    return tuple((f"Share {label}", f"AVERAGE({own}={text_literal(label)})") for label in labels)


def ratio_measure(above: tuple[str, str], below: tuple[str, str]) -> tuple[str, str]:
    """Each side is a column's name and its title."""
    sums = (f"SUM({column_reference(name)})" for name, _ in (above, below))
    return f"{above[1]} per {below[1]}", "/".join(sums)


def toggled(measures: Measures, measure: tuple[str, str]) -> Measures:
    """Without any that has this formula; or else with it, under a name of its own."""
    name, formula = measure
    if len(others := tuple(each for each in measures if each[1] != formula)) < len(measures):
        return others
    return *measures, (distinct_names([*(each[0] for each in measures), name])[-1], formula)
