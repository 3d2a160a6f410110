import re
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import engine
from engine import Options, Table
from engine.cases.answer import classify_text
from engine.data.field import Field, Kind
from engine.drawing.typefaces import Typeface
from engine.model.conditions import Condition, rule_text
from engine.model.graph import to_networkx

TENURE = Field("tenure", Kind.NUMBER, is_whole=True)
JOB = Field("job", Kind.CATEGORY, tuple("abcdef"))
PAY = Field("pay", Kind.NUMBER, magnitudes=(3, 5))
INF = np.inf


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (Condition(TENURE, 15.5, 55.5), "tenure is 16 to 55"),
        (Condition(TENURE, -INF, 14.5), "tenure is up to 14"),
        (Condition(TENURE, -INF, 0.5), "tenure is 0 or less"),
        (Condition(TENURE, -INF, -1.5), "tenure is -2 or less"),
        (Condition(TENURE, 1.5, INF), "tenure is 2 or more"),
        (Condition(TENURE, 75, INF), "tenure is over 75"),
        (Condition(Field("at", Kind.DATE, has_time=True), 86_399), "at is after 1970-01-01"),
        (Condition(TENURE, 2.5, 3.5, None, True, True), "tenure is 3 or blank"),
        (Condition(TENURE, 2.2, 2.7), "tenure is over 2.2, up to 2.7"),
        (Condition(PAY, 5400.25, 125_000), "pay is over 5,400.25, up to 125,000"),
        (Condition(replace(PAY, decimal=","), 125_000), "pay is over 125000"),
        (Condition(Field("year", Kind.NUMBER, magnitudes=(3, 3)), 2019), "year is over 2019"),
        (Condition(Field("dose", Kind.NUMBER), 4.5e-05), "dose is over 0.000045"),
        (Condition(JOB, codes=frozenset(range(1, 6))), "job is not a"),
        (Condition(JOB, codes=frozenset(range(2, 6))), "job is neither a nor b"),
        (
            Condition(JOB, codes=frozenset(range(1, 6)), saw_blanks=True),
            "job is neither a nor blank",
        ),
        (Condition(JOB, codes=frozenset(range(3))), "job is a, b or c"),
        (
            Condition(JOB, codes=frozenset(range(3)), strays=frozenset({0})),
            "job is none of d, e or f",
        ),
        (
            Condition(JOB.with_order(range(6), True), codes=frozenset(range(1, 4))),
            "job is from b to d",
        ),
    ],
)
def test_a_condition_is_as_short_as_it_can_be(condition, text):
    assert rule_text([condition]) == text


def meets(frame, condition):
    """Read from the words alone, as a person would."""
    name, test = condition.split(" is ")
    values, denial = frame[name], re.match("not |neither |none of |", test)[0]
    test = test.removeprefix(denial)
    if name == "job" or test == "blank":
        return values.astype(object).fillna("blank").isin(re.split(", | n?or ", test)) ^ bool(
            denial
        )
    ends = list(map(int, re.findall(r"\d+", test)))
    low = -INF if "up to" in test or "or less" in test else ends[0] + ("over" in test)
    high = INF if "over" in test or "or more" in test else ends[-1]
    return values.between(low, high) | (values.isna() & test.endswith("or blank"))


@pytest.mark.parametrize("seed", range(6))
def test_a_rule_selects_just_the_rows_of_its_segment(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"job": random.choice([*"abcdefg"], 400), "n": random.integers(0, 12, 400)}
    )
    frame = frame.mask(random.random(frame.shape) < 0.1).assign(y=random.choice(["p", "q"], 400))
    tree = engine.grow(table := Table.from_frame(frame), "y", Options(method="cart", prune="none"))
    segments = engine.score_table(tree, table).segment
    for number, rule in engine.segment_table(tree)[["segment", "rule"]].to_numpy():
        chosen = np.all([meets(frame, condition) for condition in rule.split(" and ")], axis=0)
        assert (chosen == (segments == number)).all(), rule


def test_a_fraction_in_a_column_of_whole_numbers_gets_the_exact_cut():
    table = Table.from_frame(pd.DataFrame({"cars": [0, 1, 2, 3] * 5, "y": [*"aabb"] * 5}))
    tree = engine.grow(table, "y", Options(method="cart", prune="none"))
    assert classify_text(tree, "cars=1").reason == "Because cars is up to 1."
    assert classify_text(tree, "cars=1.2").reason == "Because cars is up to 1.5."
    later = Table.from_frame(pd.DataFrame({"cars": [1.2, 1.8]}))
    assert engine.score_table(tree, later).rule.tolist() == [
        "cars is up to 1.5",
        "cars is over 1.5",
    ]


def only(category):
    return Condition(Field("status", Kind.CATEGORY, (category, "z")), codes=frozenset({0}))


@pytest.mark.parametrize(
    "name",
    [
        *("Divorced or separated", "Food AND drink", "Paris, Texas", "a,b", "Not stated", "Blank"),
        *(
            '12" pipe',
            "any other",
            "3 more",
            "(0-5]",
            "a | b",
            "or",
            "none of it",
            "Neither a nor b",
            "from 1",
        ),
    ],
)
def test_a_category_that_reads_like_a_rule_is_quoted(name):
    assert (
        rule_text([only(name), Condition(TENURE, 75)])
        == f"status is “{name}” and tenure is over 75"
    )


@pytest.mark.parametrize(
    "name",
    [
        *("Never married", "OR", "Andorra", "Not-in-family", "Blanket", "<=50K", "1 to 2", "R&D"),
        *("Bank transfer (automatic)", "$1,000-$2,000", "Master's", "No"),
    ],
)
def test_an_ordinary_category_is_bare(name):
    assert rule_text([only(name)]) == f"status is {name}"


def test_the_ends_of_a_run_and_a_columns_name_are_quoted_likewise():
    bands = Field("not paid", Kind.CATEGORY, ("0", "1 to 2", "3", "4+", "x")).with_order(range(5))
    run = Condition(bands, codes=frozenset({1, 2, 3}))
    assert rule_text([run]) == "“not paid” is from “1 to 2” to 4+"


def test_a_label_breaks_between_categories_and_not_within_quotes():
    face, last = Typeface(12), "or “Divorced or separated”"
    field = Field("status", Kind.CATEGORY, ("Widowed", "Divorced or separated", "a", "b"))
    pieces = Condition(field, codes=frozenset({0, 1})).label_pieces()
    assert face.wrap_pieces(pieces, face.width(last)) == ("Widowed", last)


PIECES = [
    "a",
    "b",
    "a",
    "b",
    " or ",
    " and ",
    ", ",
    ",",
    " ",
    "not ",
    "blank",
    " to ",
    " is ",
    " nor ",
]
NAMES = st.lists(st.sampled_from([*PIECES, *'“”"()']), min_size=1, max_size=3).map("".join)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(NAMES, min_size=3, max_size=3, unique=True), st.booleans())
@example(["a", "b", "blank"], False)
def test_different_conditions_never_print_alike(names, is_ordered):
    """Random names seldom clash, so further ones are made of the very words of the rules."""
    first, second, _ = names
    other = Condition(Field("y", Kind.CATEGORY, ("a", "b")), codes=frozenset({0}))
    joined = [
        f"{first}{glue}{second}" for glue in (" or ", " nor ", ", ", " to ", "” or “", "”, “")
    ]
    names = list(dict.fromkeys([*names, *joined, f"{first} or blank", f"{first} and y is a"]))
    meanings = {}
    for column in ("x", "not x", f"x is {first} and x"):
        field = Field(column, Kind.CATEGORY, tuple(names)).with_order([], is_ordered)
        sizes = 0, 1, 2, 3, len(names) - 2, len(names) - 1
        for codes in (c for size in sizes for c in combinations(range(len(names)), size)):
            for takes_blanks, rest in product((False, True), ([], [other])):
                own = Condition(field, -INF, INF, frozenset(codes), takes_blanks, saw_blanks=True)
                meaning = column, codes, takes_blanks
                text = rule_text([own, *rest])
                assert meanings.setdefault(text, (meaning, rest)) == (meaning, rest), text
            label = column, own.label()
            assert meanings.setdefault(label, codes) == codes, label


def test_the_quotes_are_wherever_a_rule_is(tmp_path):
    status = ["divorced or separated", "single", "widowed"] * 10
    table = Table.from_frame(pd.DataFrame({"status": status, "y": [*"abb"] * 10}))
    tree, label = engine.grow(table, "y", Options(method="cart")), "“divorced or separated”"
    assert label in [edge["label"] for *_, edge in to_networkx(tree).edges(data=True)]
    assert f"status is {label}" in engine.segment_table(tree).rule.tolist()
    assert engine.score_table(tree, table).rule[0] == f"status is {label}"
    for format in ("rules", "dot", "graphml"):
        engine.export(tree, format, tmp_path / format)
        assert label in (tmp_path / format).read_text("utf-8")


def test_a_number_beside_the_two_that_were_learnt_gets_a_rule_that_is_true_of_it():
    table = Table.from_frame(pd.DataFrame({"kids": [0, 1] * 10, "y": [*"ab"] * 10}))
    tree = engine.grow(table, "y", Options(method="cart", prune="none"))
    assert engine.score_table(tree, table).rule[1] == "kids is 1"
    later = Table.from_frame(pd.DataFrame({"kids": [3, -1]}))
    assert engine.score_table(tree, later).rule.tolist() == [
        "kids is over 0.5",
        "kids is up to 0.5",
    ]


def test_an_edge_says_what_the_rule_says_also_of_a_category_that_never_came_there():
    frame = pd.DataFrame({"net": ["no"] * 8 + ["yes"] * 12, "tv": ["none"] * 8 + [*"aab"] * 4})
    frame["y"] = [*"nnnnnnnn", *"ppq" * 4]
    options = Options(method="cart", prune="none", first_split="net")
    tree = engine.grow(Table.from_frame(frame), "y", options)
    labels = {edge["label"] for *_, edge in to_networkx(tree).edges(data=True)}
    assert labels == {"no", "yes", "not b", "b"}
    assert "net is yes and tv is not b" in engine.segment_table(tree).rule.tolist()


def test_a_long_list_is_summed_up_for_people_and_whole_for_programs():
    field = Field("item", Kind.CATEGORY, tuple(f"item {n}" for n in range(400)))
    condition = Condition(field, codes=frozenset(range(150)), strays=frozenset({0}))
    assert condition.text(2) == "item is item 1, item 2 or 148 more"
    assert condition.text().count("item ") == 151
