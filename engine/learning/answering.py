"""The one place where a spec's decisions that grow nothing reach its tree."""

from collections.abc import Mapping

from engine.data.field import Field
from engine.data.table import Table
from engine.data.titles import titles_of
from engine.data.typing.values import found_class
from engine.errors import UserError
from engine.learning.segment_notes import leaf_of, placed_notes
from engine.learning.spec import TreeSpec
from engine.model.answer_policy import AnswerPolicy
from engine.model.node import Node
from engine.model.tree import Tree
from engine.targets.payoffs import payoff_matrix


def with_answer_policy(tree: Tree, spec: TreeSpec, table: Table | None = None) -> Tree:
    """Quick, and replaces any earlier decisions.

    A filter or a reload may take a class away. What names it then waits for its return.
    Without the tree's `table`, a segment's name needs the very rule that it was given for.
    """
    tree = tree.with_titles(titles_for(tree, spec, table))
    target = tree.target.field
    payoffs = [p for p in spec.payoffs if None not in (found_class(target, n) for n in p[:2])]
    if class_that_money_awaits(target, spec) and not spec.filter:  # which may mean to hide it
        payoffs = []
    placed = placed_notes(tree, spec, table)
    notes = {leaf.id: note for note in placed if (leaf := leaf_of(tree, note))}
    answers = {leaf: found_class(target, note.answer) for leaf, note in notes.items()}
    policy = AnswerPolicy(
        payoff_matrix(target, payoffs) if payoffs else (),
        {leaf: code for leaf, code in answers.items() if code is not None},
        {leaf: n.name for leaf, n in notes.items() if n.name},
        {leaf: n.note for leaf, n in notes.items() if n.note},
    )
    class_of_interest = found_class(target, spec.class_of_interest)
    if tree.target.looking_for(class_of_interest) != tree.target:
        tree = tree.looking_for(class_of_interest)
    return tree if policy == tree.policy else tree.with_policy(policy)


def titles_for(tree: Tree, spec: TreeSpec, table: Table | None) -> Mapping[str, str]:
    names = table.names if table else [field.name for field in (*tree.features, tree.target.field)]
    return titles_of(tuple(names), spec.renames)


def class_that_money_awaits(target: Field, spec: TreeSpec) -> str | None:
    """One that has gone while another has no money: if that is its new name, half would be lost."""
    codes = {name: found_class(target, name) for payoff in spec.payoffs for name in payoff[:2]}
    has_unpriced = len({*codes.values()} - {None}) < len(target.categories)
    return next((name for name, code in codes.items() if code is None and has_unpriced), None)


def numbered_segment(tree: Tree, number: int) -> Node:
    if number not in range(1, tree.leaf_count + 1):
        raise UserError(f"There is no segment {number}. The tree has 1 to {tree.leaf_count:,}.")
    return tree.node(tree.segment_ids[int(number) - 1])
