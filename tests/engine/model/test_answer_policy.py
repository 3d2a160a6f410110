import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.field import Field, Kind
from engine.errors import UserError
from engine.learning.pricing import payoffs_of
from engine.learning.spec import Payoff, TreeSpec
from engine.model.answer_policy import AnswerPolicy
from engine.model.prediction import predict_table
from engine.targets.class_of_interest import guess_class_of_interest
from engine.targets.payoffs import class_code


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"No": 1, "Yes": 9}, "Yes"),
        ({"1": 9, "0": 1}, "1"),
        ({"1": 9, "2": 1}, "2"),
        ({"1": 9, "-1": 1}, "1"),
        ({"good": 3, "bad": 7}, "bad"),
        ({"Not churned": 1, "Churned": 9}, "Churned"),
        ({"no claim": 1, "claim": 9}, "claim"),
        ({"f": 1, "m": 9}, "f"),
        ({"a": 5, "b": 0, "c": 2}, "c"),
        ({"a": 50, "b": 1, "c": 20, "d": 30, "e": 9}, "c"),
        ({"a": 50, "fraud": 1, "c": 20, "d": 30}, "fraud"),
    ],
)
def test_the_class_of_interest_is_what_happened_or_the_rarest(counts, expected):
    target = Field("y", Kind.CATEGORY, tuple(counts))
    assert (
        target.categories[guess_class_of_interest(target, np.array([*counts.values()]))] == expected
    )


@pytest.fixture
def table():
    bought = {"c": 1, "a": 8, "b": 14}
    rows = [(g, "yes" if n < hits else "no") for g, hits in bought.items() for n in range(20)]
    return engine.Table.from_frame(pd.DataFrame(rows, columns=["group", "y"]))


def grown(table, **options):
    return engine.grow(table, "y", engine.Options(method="id3", **options))


@pytest.mark.parametrize("weights", [None, "yes=30"])
def test_each_leaf_gives_the_answer_that_pays_best(table, weights):
    tree = grown(table, class_weight=weights)
    spec = TreeSpec(payoffs=(Payoff("yes", "yes", 40), Payoff("no", "yes", -10)))
    payoffs, _ = payoffs_of(tree.target, spec)
    assert predict_table(tree.with_policy(AnswerPolicy(payoffs=payoffs)), table).labels[
        ::20
    ].tolist() == [
        "no",
        "yes",
        "yes",
    ]


def test_an_answer_by_hand_and_a_name_outlast_renumbering(table):
    tree = grown(table)
    leaf = int(tree.segment_ids[0])
    policy = AnswerPolicy(
        answers={leaf: class_code(tree.target.field, "YES")}, names={leaf: "Cold"}
    )
    tree = tree.with_policy(policy).without_ghosts()
    assert predict_table(tree, table).labels[::20].tolist() == ["yes", "no", "yes"]
    assert predict_table(tree, table).segments[::20].tolist() == [1, 2, 3]
    assert [(n.segment, n.name) for n in tree.walk()][:3] == [(0, None), (1, "Cold"), (2, None)]


def test_a_class_that_does_not_exist_is_named(table):
    with pytest.raises(UserError, match=r"no class “maybe” in “y”\. There are “yes” and “no”"):
        class_code(grown(table).target.field, "maybe")
