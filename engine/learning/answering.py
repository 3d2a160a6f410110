"""The one place where a spec's decisions that grow nothing reach its tree."""

import weakref
from collections.abc import Mapping
from dataclasses import replace

from engine.data.quoting import formula_for_readers
from engine.data.table import Table
from engine.data.titles import titles_of
from engine.data.typing.values import found_class
from engine.errors import UserError
from engine.learning.fit import Fit
from engine.learning.fitting import training_sample
from engine.learning.pricing import formulas_in_money, payoffs_of, terms_of
from engine.learning.row_figures import amount_in, figures_from, measure_in, rows_of
from engine.learning.segment_notes import leaf_of, placed_notes
from engine.learning.spec import TreeSpec
from engine.model.answer_policy import AnswerPolicy
from engine.model.node import Node
from engine.model.row_figures import NO_FIGURES, Formulas, RowFigures
from engine.model.tree import Tree
from engine.progress import Progress
from engine.targets.payoffs import NO_TERMS
from engine.targets.target import Target


def with_answer_policy(
    tree: Tree, spec: TreeSpec, table: Table | None = None, fit: Fit | None = None
) -> Tree:
    """Quick, and replaces any earlier decisions.

    A filter or a reload may take a class or a column away. What names it then waits for its return.
    Without the tree's `table`, a segment's name needs the very rule that it was given for. Without
    its `fit`, the tree keeps the figures of formulas that it has.
    """
    action = spec.action
    tree = tree.with_titles(titles_for(tree, spec, table))
    class_of_interest = found_class(tree.target.field, spec.class_of_interest)
    if tree.target.looking_for(class_of_interest) != tree.target:
        tree = tree.looking_for(class_of_interest)
    figures = _figures(tree, spec, table, fit) if table and fit else tree.policy.figures
    terms = terms_of(tree.target, action)
    payoffs, varying = payoffs_of(replace(tree.target, terms=terms), spec)
    if any(price.formula not in figures.amounts for price in varying):
        payoffs, varying = (), ()
    placed = placed_notes(tree, spec, table)
    notes = {leaf.id: note for note in placed if (leaf := leaf_of(tree, note))}
    answers = {leaf: found_choice(tree.target, note.answer) for leaf, note in notes.items()}
    budget = None
    if payoffs and action.budget is not None:
        budget = action.budget / (action.audience or tree.root.rows)
    policy = AnswerPolicy(
        payoffs,
        {leaf: code for leaf, code in answers.items() if code is not None},
        {leaf: n.name for leaf, n in notes.items() if n.name},
        {leaf: n.note for leaf, n in notes.items() if n.note},
        varying,
        budget,
        figures,
    )
    tree = tree.with_terms(terms if payoffs else NO_TERMS)
    return tree if policy == tree.policy else tree.with_policy(policy)


def found_choice(target: Target, name: str | None) -> int | None:
    if target.classes:
        return found_class(target.field, name)
    return target.choices.index(name) if name in target.choices else None


def _figures(tree: Tree, spec: TreeSpec, table: Table, fit: Fit) -> RowFigures:
    amounts = tuple(formulas_in_money(spec)) if tree.target.choices else ()
    if not (amounts or spec.measures):
        return NO_FIGURES

    def worked_out() -> RowFigures:
        whole, formulas = tree.uncut(), checked_formulas(spec, table)[0]
        rows = rows_of(training_sample(table, fit), table, whole)
        formulas = formulas if amounts else formulas._replace(amounts=())
        readable = {each.text: formula_for_readers(each.text, table) for each in formulas.amounts}
        return replace(figures_from(whole, formulas, rows, Progress()), for_readers=readable)

    return tree.remembered((amounts, spec.measures, weakref.ref(table)), worked_out)


def checked_formulas(spec: TreeSpec, table: Table) -> tuple[Formulas, list[UserError]]:
    """Those of its money and its measures that fit the table, and what is wrong with the others."""
    amounts, measures, problems = [], [], []
    for text in formulas_in_money(spec):
        try:
            amounts.append(amount_in(text, table))
        except UserError as error:
            problems.append(error)
    for name, text in spec.measures:
        try:
            measures.append(measure_in(name, text, table))
        except UserError as error:
            problems.append(error)
    return Formulas(tuple(amounts), tuple(measures)), problems


def titles_for(tree: Tree, spec: TreeSpec, table: Table | None) -> Mapping[str, str]:
    names = table.names if table else [field.name for field in (*tree.features, tree.target.field)]
    return titles_of(tuple(names), spec.renames)


def numbered_segment(tree: Tree, number: int) -> Node:
    if number not in range(1, tree.leaf_count + 1):
        raise UserError(f"There is no segment {number}. The tree has 1 to {tree.leaf_count:,}.")
    return tree.node(tree.segment_ids[int(number) - 1])
