"""From the money of a spec, in its short form or as a grid, to the payoffs of a tree."""

from collections.abc import Iterator

import numpy as np

from engine.data.field import Field
from engine.data.typing.values import found_class
from engine.learning.spec import Action, TreeSpec
from engine.targets.payoffs import MoneyTerms, Payoffs, Price
from engine.targets.target import Target


def terms_of(target: Target, action: Action) -> MoneyTerms:
    """Looking for another class must not turn “Call” into its opposite."""
    acting = None
    if target.classes and action != Action(currency=action.currency):
        named = found_class(target.field, action.for_class)
        acting = target.orange_class if named is None else named
    return MoneyTerms(action.name, action.currency, action.outcome, acting)


def class_that_action_awaits(target: Target, action: Action) -> str | None:
    """One that has gone, or that an effect no longer counts."""
    if action.for_class is None:
        return None
    code = found_class(target.field, action.for_class)
    is_counted = target.classes or code == found_class(target.field, target.sought_name)
    return None if code is not None and is_counted else action.for_class


def payoffs_of(target: Target, spec: TreeSpec) -> tuple[Payoffs, tuple[Price, ...]]:
    """Those that are the same for every row, and those that are formulas."""
    if not (spec.has_money and target.choices) or class_that_action_awaits(target, spec.action):
        return (), ()
    fixed, varying = np.zeros((len(target.choices),) * 2), []
    for part, answer, factor, amount in _amounts(target, spec):
        if isinstance(amount, str):
            varying.append(Price(part, answer, factor, amount))
        else:
            fixed[part, answer] += factor * amount
    return (tuple(map(tuple, fixed.tolist())) if fixed.any() or varying else ()), tuple(varying)


def _amounts(target: Target, spec: TreeSpec) -> Iterator[tuple[int, int, float, float | str]]:
    action, acting = spec.action, target.acting_choice or 0
    costing, earning = target.action_payoffs()
    yield from ((part, acting, -1.0, action.cost) for part in costing)
    yield earning, acting, action.success, action.value
    is_waiting = class_that_money_awaits(target.field, spec) and not spec.filter
    if is_waiting or not target.classes:  # a filter may mean to hide the class
        return
    by_pair = {}
    for payoff in spec.payoffs:
        truth, answer = (found_class(target.field, name) for name in payoff[:2])
        if truth is not None and answer is not None:
            by_pair[truth, answer] = payoff.amount
    yield from ((*pair, 1.0, amount) for pair, amount in by_pair.items())


def formulas_in_money(spec: TreeSpec) -> list[str]:
    amounts = spec.action.cost, spec.action.value, *(payoff.amount for payoff in spec.payoffs)
    return list(dict.fromkeys(amount for amount in amounts if isinstance(amount, str)))


def class_that_money_awaits(target: Field, spec: TreeSpec) -> str | None:
    """One that has gone while another has no money: if that is its new name, half would be lost."""
    codes = {name: found_class(target, name) for payoff in spec.payoffs for name in payoff[:2]}
    has_unpriced = len({*codes.values()} - {None}) < len(target.categories)
    return next((name for name, code in codes.items() if code is None and has_unpriced), None)
