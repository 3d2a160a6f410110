"""What the figures rest on besides the table, in sentences."""

from collections.abc import Iterator

from engine.model.tree import Tree
from engine.phrases import figure, listed, quoted, rate_text

DIGITS_AS_TYPED = 10
MOST_LISTED = 8  # classes in one sentence


def assumptions_of(tree: Tree) -> list[str]:
    """None for a plain table without money."""
    basis = [tree.target.basis] if tree.target.basis else []
    return [*basis, *tree.grounds.sentences, *_class_weights(tree), *_money(tree)]


def _class_weights(tree: Tree) -> Iterator[str]:
    if tree.target.has_class_weights:
        pairs = zip(tree.classes, tree.target.class_weights, strict=True)
        counts = listed(
            [f"{quoted(name)} {figure(w)} times" for name, w in pairs], most=MOST_LISTED
        )
        yield f"In choosing questions and answers, a row counts as: {counts}. The rates are real."


def _money(tree: Tree) -> Iterator[str]:
    target, policy = tree.target, tree.policy
    if not policy.payoffs:
        return
    order = target.choice_order
    parts = ["each row", f"each extra {target.terms.outcome or target.outcome}"]
    if tree.classes:
        parts = [f"a row that is really {quoted(name)}" for name in tree.classes]
        if target.terms.outcome:
            parts[target.acting_choice or 0] += f" (a {target.terms.outcome})"
    unpaid = []
    for answer in order:
        worths = ((_worths(tree, part, answer), parts[part]) for part in order)
        if amounts := [f"{listed(worth)} for {part}" for worth, part in worths if worth]:
            yield f"Answering {target.choice_text(answer)} {listed(amounts)}."
        else:
            unpaid.append(target.choice_text(answer))
    if unpaid := list(dict.fromkeys(unpaid)):
        yield f"Answering {listed(unpaid, 'or', MOST_LISTED)} earns and costs nothing."
    if policy.varying:
        yield "Each segment goes by the amounts of its own rows. A blank one counts as the average."
    if policy.budget is not None:
        share = rate_text(min(policy.budget, 1))
        yield f"The budget is for {share} of the rows. Whole segments are taken, the best first."


def _worths(tree: Tree, part: int, answer: int) -> list[str]:
    policy, worths = tree.policy, []
    if amount := policy.payoffs[part][answer]:
        size = tree.target.terms.text(abs(amount), digits=DIGITS_AS_TYPED)
        worths.append(f"{'earns' if amount > 0 else 'costs'} {size}")
    for price in policy.varying:
        if (price.part, price.answer) == (part, answer):
            share = "" if abs(price.factor) == 1 else f"{rate_text(abs(price.factor))} of "
            formula = policy.figures.for_readers.get(price.formula, price.formula)
            worths.append(f"{'earns' if price.factor > 0 else 'costs'} {share}{formula}")
    return worths
