"""Typed cases: how a line is understood, and the answer that it gets."""

import csv
import math
import re
from importlib import resources
from pathlib import Path

import pytest

from dtree_gui.state.samples import SAMPLES
from engine import Options
from engine.api.trees import study_of
from engine.cases.answer import classify_text, unused_inputs
from engine.cases.changes import changes_of
from engine.cases.completion import completions, example_for
from engine.cases.parsing import read_line
from engine.cases.parts import NotUnderstood
from engine.cases.pinned import compare_cases
from engine.cases.value_of_information import most_informative_column
from engine.cases.vocabulary import Vocabulary
from engine.data.reading_options import Reading
from engine.reading.reader import read_table

FOLDER = resources.files("resources") / "samples"
PAGES = [Path(__file__).parents[3] / name for name in ("docs/typed-cases.md", "resources/help.md")]
CUSTOMERS = [
    ["id", "partner", "backup", "senior", "windy", "band", "place", "pay 2", "joined", "left"],
    ["K-1", "Yes", "No", 0, "TRUE", "<=50K", "Paris, Texas", "52,000", "2020-01-05", "yes"],
    ["K-2", "No", "Yes", 1, "FALSE", "0<=X<200", "Paris", "7,500.5", "2021-03-20", "no"],
    ["K-3", "No", "No internet service", 0, "FALSE", "1:2", "Oslo", "900", "2019-12-31", "no"],
]


@pytest.fixture
def grown(tmp_path):
    def grow(rows, separator=",", reading=None, **options):
        with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
        table = read_table(tmp_path / "t.csv", Reading(separator=separator, **(reading or {})))
        return study_of(table, Options(**({"method": "id3"} | options)))

    return grow


@pytest.fixture
def customers(grown):
    return grown([*CUSTOMERS, *CUSTOMERS[1:]], reading={"ignore": ("id",)})


@pytest.fixture(scope="module")
def weather():
    return study_of(read_table(FOLDER / "weather.csv"), Options()).tree


def given(tree, text, table=None):
    values = classify_text(tree, text, table).values
    return {name: value for name, value in values.items() if value is not None}


def refusal(tree, text, table=None):
    with pytest.raises(NotUnderstood) as caught:
        classify_text(tree, text, table)
    return caught.value


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_each_samples_example_is_understood_in_full(sample):
    table = read_table(FOLDER / sample.file, Reading(**sample.reading))
    tree = study_of(table, Options(**sample.options)).tree
    assert len(given(tree, sample.example)) == len(sample.example.split(", "))
    assert example_for(tree, Vocabulary(tree), sample.example) == sample.example
    assert given(tree, example_for(tree, Vocabulary(tree), "no such thing"))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("overcast, cool, normal, no wind", "P"),
        ("No Wind; HIGH;  sunny; hot", "N"),
        ("outlook=rainy, wind: wind", "N"),
        ("outlook rainy，NOWIND,", "P"),
        ("rainy, wind=no", "P"),
        ("sunny\thot\tnormal\twind\tN\r\n", "P"),
    ],
)
def test_weather(weather, text, answer):
    assert classify_text(weather, text).probabilities[answer] == 1


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("partner, no back", {"partner": "Yes", "backup": "No"}),
        ("no internet service", {"backup": "No internet service"}),
        ("senior, no wind", {"senior": 1, "windy": "FALSE"}),
        ("senior=no, windy: yes", {"senior": 0, "windy": "TRUE"}),
        ("<=50K", {"band": "<=50K"}),
        ("band=0<=X<200", {"band": "0<=X<200"}),
        ("1:2, paris,texas", {"band": "1:2", "place": "Paris, Texas"}),
        ("place=Paris, Texas, <=50k", {"band": "<=50K", "place": "Paris, Texas"}),
        ('"Paris", true', {"place": "Paris", "windy": "TRUE"}),
        ("pay 2=52,000,Oslo", {"pay 2": 52000, "place": "Oslo"}),
        ("pay 2 34,567.5", {"pay 2": 34567.5}),
        ("pay 2=3500,5", {"pay 2": 3500.5}),
        ("place=Oslo band=1:2", {"band": "1:2", "place": "Oslo"}),
        ("PAY2: $70", {"pay 2": 70}),
        ("2020-02-03", {"joined": "2020-02-03"}),
        ("joined=Jan 5, 2020, Oslo", {"joined": "2020-01-05", "place": "Oslo"}),
        (
            "No, Yes, 1, ?, ?, ?, 12, ?",
            {"partner": "No", "backup": "Yes", "senior": 1, "pay 2": 12},
        ),
    ],
)
def test_awkward_names_and_values(customers, text, values):
    assert given(customers.tree, text) == values


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Yes", "“partner” or “backup”"),
        ("70", "“70”"),
        ("pay 2=3,5", "far outside"),
        ("pay 2=lots", "“lots”"),
        ("joined=03/04/2020", "2024-01-31"),
        ("Oslo, Paris", "twice"),
        ("plaec=Oslo", "place=Oslo"),
        ("place", "needs a value"),
        ("s", "“s”"),
    ],
)
def test_nothing_is_guessed_or_dropped(customers, text, named):
    assert named in str(refusal(customers.tree, text, customers.table))


def test_a_choice_mends_the_line(weather):
    for text in ("ovrcast, cool", "ov"):
        assert refusal(weather, text).choices == ("outlook=overcast", "")
    line = read_line(Vocabulary(weather), "sunny\thot\thgih\twind\tN")
    mended = line.with_choice(line.problems[0], line.problems[0].choices[0])
    assert given(weather, mended) == given(weather, "sunny, hot, high, wind")


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_whole_pasted_row(customers, separator):
    cells = [f'"{c}"' if separator in str(c) else str(c) for c in CUSTOMERS[1]]
    answer = classify_text(customers.tree, separator.join(cells), customers.table)
    assert (answer.values["pay 2"], answer.values["place"]) == (52000, "Paris, Texas")
    assert "“id” and “left”" in answer.notes[0]


def test_rewriting_never_joins_two_values_into_one(grown):
    tree = grown([["p", "q", "r", "class"], *[["a", "b", "a, b", "y"], [*"cden"]] * 3]).tree
    line = read_line(Vocabulary(tree), "a;b")
    assert given(tree, line.with_parts({})) == {"p": "a", "q": "b"}


def test_decimal_commas_and_times(grown):
    rows = [[f"{n},5", f"1.{n}00", f"2{n}.01.2020 10:30", "ab"[n > 4]] for n in range(1, 9)]
    tree = grown([["Größe", "Preis", "Zeit", "class"], *rows], ";").tree
    assert given(tree, "Größe=1,25, Preis=1.395") == {"Größe": 1.25, "Preis": 1395}
    assert given(tree, "1,5; 2,5; ?") == given(tree, "1,5, 2,5, ?") == {"Größe": 1.5, "Preis": 2.5}
    assert given(tree, "Zeit: 03.04.2020 08:15") == {"Zeit": "2020-04-03 08:15:00"}


def test_chinese(grown):
    rows = [["青绿", "是", 0.5, "好"], ["乌黑", "否", 0.7, "坏"]] * 3
    tree = grown([["色泽", "有风", "密度", "结果"], *rows]).tree
    assert given(tree, "青绿，密度：０.６；有风") == {"色泽": "青绿", "密度": 0.6, "有风": "是"}
    assert given(tree, "色泽乌黑、密度0.6、不有风") == {"色泽": "乌黑", "密度": 0.6, "有风": "否"}


def test_unknown_blends_by_rows_but_a_blank_goes_with_the_blanks(grown):
    rows = [["x", "p", "no"], ["x", "q", "no"], ["x", "p", "no"], ["y", "q", "yes"]] * 3
    tree = grown([["a", "b", "out"], *rows], method="cart", prune="none").tree
    for text in ("b=p", "?, p", "a=?"):
        assert classify_text(tree, text).probabilities == {"no": 0.75, "yes": 0.25}
    for text in ("a=(blank)", ",p", "a=foggy"):
        assert classify_text(tree, text).probabilities == {"no": 1, "yes": 0}
    assert "foggy" in classify_text(tree, "a=foggy").notes[0]


def test_the_path_in_words_and_shares(weather):
    answer = classify_text(weather, "sunny, hot")
    assert sorted(answer.shares.values()) == [0.4, 0.6, 1, 1]
    assert answer.explanation.splitlines() == [
        "It goes where outlook is sunny, then divides at “humidity”.",
        "60%: humidity is high → N",
        "40%: humidity is normal → P",
    ]
    assert (answer.path[0], len(answer.path)) == (0, 3)
    assert unused_inputs(answer.case_path) == "Its path does not ask for temperature."


@pytest.mark.parametrize(
    ("text", "column"), [("hot", "outlook"), ("sunny", "humidity"), ("overcast", None)]
)
def test_the_most_helpful_column(weather, text, column):
    found = most_informative_column(classify_text(weather, text).case_path)
    assert (None if found is None else weather.features[found].name) == column


def test_changes_to_one_column_and_to_two(weather):
    def changes(text):
        return [change.text for change in changes_of(classify_text(weather, text).case_path)]

    assert "humidity: high → normal" in changes("sunny, high, wind")
    assert changes("overcast, normal, no wind") == [
        "outlook: overcast → sunny\nhumidity: normal → high",
        "outlook: overcast → rainy\nwind: no wind → wind",
    ]


def test_a_number_moves_just_past_the_nearest_threshold(grown):
    rows = [[x, "b" if 30 <= x < 80 else "a"] for x in range(0, 100, 5)]
    tree = grown([["x", "class"], *rows], reading={"number": ("x",)}).tree
    changes = changes_of(classify_text(tree, "x=70").case_path)
    assert [change.text for change in changes] == [
        "x: 70 → 78 (78 or more)",
        "x: 70 → 27 (up to 27)",
    ]


def test_for_a_number_the_largest_moves_come_first(grown):
    rows = [[a, b, 100.5 * (a == "y") + 40.5 * (b == "q")] for a in "xy" for b in "pq"] * 20
    tree = grown([["a", "b", "price"], *rows], method="cart", prune="none").tree
    changes = changes_of(classify_text(tree, "x, p").case_path)
    assert [change.outcome.prediction for change in changes] == pytest.approx([100.5, 40.5])


def test_completions(weather, customers):
    words = Vocabulary(weather)
    assert completions(words, "o") == ["overcast", "outlook="]
    assert completions(words, "o", given=[0]) == completions(words, "sunny") == []
    assert completions(words, "humidity: n") == ["humidity=normal"]
    assert completions(Vocabulary(customers.tree), "ye") == ["partner=Yes", "backup=Yes"]


def test_pinned_cases_show_where_they_differ(weather):
    pinned = compare_cases(weather, Vocabulary(weather), ["sunny, high", "sunny, normal", "a=1"])
    assert pinned.shared == "sunny"
    assert [case.differences for case in pinned.cases[:2]] == ["high", "normal"]
    assert [case.case_path and case.case_path.prediction for case in pinned.cases] == [
        "N",
        "P",
        None,
    ]


def test_a_chain_is_followed_without_recursion(grown):
    rows = [[x / 2, "ab"[x % 2]] for x in range(1200)]
    tree = grown([["x", "class"], *rows], reading={"number": ("x",)}).tree
    answer = classify_text(tree, "x=599.5")
    assert (answer.prediction, tree.depth) == ("b", 1199)
    assert math.isclose(changes_of(answer.case_path)[0].values[0], 599.2)


def test_an_endless_line_is_refused(weather):
    assert "at most" in str(refusal(weather, "," * 1_000_000))
    assert "one at a time" in str(refusal(weather, "“," * 5_000))


def test_without_rows_only_a_numbers_size_can_be_judged(tmp_path):
    path = tmp_path / "ages.csv"
    path.write_text("age,class\n" + "".join(f"{20 + n},{'ab'[n > 7]}\n" for n in range(15)))
    tree = study_of(read_table(path, Reading(number=("age",))), Options()).tree
    assert classify_text(tree, "age=30").notes == []
    assert classify_text(tree, "age=300").notes == ["“age” 300 is outside the table's range."]
    assert "far outside" in str(refusal(tree, "age=3000"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_example_in_the_manual_works_on_the_sample_that_it_names(page):
    text = page.read_text("utf-8").split("<!--")[0]
    if page.name == "help.md":
        text = text.split("## Typing a case")[1].split("\n## ")[0]
    tried, study = 0, None
    for title, example, is_asked in re.findall(r"\*\*(.+?)\*\*|`(.+?)`( \| A question)?", text):
        if sample := next((s for s in SAMPLES if s.title.split(" (")[0] == title), None):
            table = read_table(FOLDER / sample.file, Reading(**sample.reading))
            study = study_of(table, Options(**sample.options))
        elif example and not example.startswith(("repaid:", "dtree")):
            line = read_line(Vocabulary(study.tree, study.table), example)
            assert bool(line.problems) == bool(is_asked), example
            tried += 1
    assert tried >= 3
