"""What the figures rest on besides the table, in sentences."""

from collections.abc import Iterator

from engine.model.tree import Tree
from engine.phrases import figure, listed, money_text, quoted

DIGITS_AS_TYPED = 10
MOST_LISTED = 8  # classes in one sentence


def assumptions_of(tree: Tree) -> list[str]:
    """None for a plain table without money."""
    return [*tree.grounds.sentences, *_class_weights(tree), *_money(tree)]


def _class_weights(tree: Tree) -> Iterator[str]:
    if tree.target.has_class_weights:
        pairs = zip(tree.classes, tree.target.class_weights, strict=True)
        counts = listed(
            [f"{quoted(name)} {figure(w)} times" for name, w in pairs], most=MOST_LISTED
        )
        yield f"In choosing questions and answers, a row counts as: {counts}. The rates are real."


def _money(tree: Tree) -> Iterator[str]:
    payoffs, order = tree.policy.payoffs, tree.target.field.display_order()
    if not payoffs:
        return
    names, unpaid = [quoted(name) for name in tree.classes], []
    for answer in order:
        amounts = [
            f"{_worth(payoffs[truth][answer])} for a row that is really {names[truth]}"
            for truth in order
            if payoffs[truth][answer]
        ]
        if amounts:
            yield f"Answering {names[answer]} {listed(amounts)}."
        else:
            unpaid.append(names[answer])
    if unpaid:
        yield f"Answering {listed(unpaid, 'or', MOST_LISTED)} earns and costs nothing."


def _worth(amount: float) -> str:
    return f"{'earns' if amount > 0 else 'costs'} {money_text(abs(amount), digits=DIGITS_AS_TYPED)}"
