"""Row numbers and identifiers are set aside, and measurements are not."""

import random

import pytest

from engine.tables import roles

WITH_GAPS = sorted(random.Random(1).sample(range(90), 40))
SHUFFLED = random.Random(2).sample(range(90), 40)
ISSUED = random.Random(3).sample(range(100_000, 200_000), 40)
AMOUNTS = random.Random(4).sample(range(900, 90_000), 40)


def text_of(name, numbers, others="size,result"):
    rows = "".join(f"{number},{i % 7}.5,{'ab'[i % 2]}\n" for i, number in enumerate(numbers))
    return rows if name is None else f"{name},{others}\n{rows}"


@pytest.mark.parametrize("name", ["", "Unnamed: 0", "X", "...1"])
@pytest.mark.parametrize("numbers", [WITH_GAPS, SHUFFLED, list(map(float, WITH_GAPS))])
def test_an_index_with_gaps_is_set_aside(read, name, numbers):
    first, *others = read(text_of(name, numbers)).columns
    assert first.set_aside == roles.ROW_NUMBERS
    assert all(column.used for column in others)


def test_an_index_that_was_saved_twice(read):
    numbers = [f"{new},{old}" for new, old in zip(WITH_GAPS, SHUFFLED, strict=True)]
    table = read(text_of(",X", numbers))
    assert [column.used for column in table.columns] == [False, False, True, True]


def test_an_index_can_be_brought_back(read):
    assert read(text_of("", WITH_GAPS), use=["Column 1"]).column("Column 1").used


@pytest.mark.parametrize(
    "name", ["CUSTNO", "ACCTNUM", "ticket_num", "S/N", "Serial", "Invoice", "orderid", "Part Num"]
)
@pytest.mark.parametrize("numbers", [WITH_GAPS, ISSUED])
def test_identifiers_are_set_aside(read, name, numbers):
    assert read(text_of(name, numbers)).column(name).set_aside == roles.IDENTIFIERS


@pytest.mark.parametrize(
    "text",
    [
        text_of(None, WITH_GAPS),
        text_of("age", WITH_GAPS),
        text_of("amountpaid", ISSUED),
        text_of("Invoice", AMOUNTS),
        text_of("Loan", random.Random(5).sample(range(100_000, 750_000), 40)),
        text_of("Index", AMOUNTS),
        text_of("lines of code", AMOUNTS),
        text_of("follower_num", AMOUNTS),
        text_of("ticket_num", [1, 2, 3, 4] * 10),
        text_of("X", AMOUNTS),
        text_of("X", WITH_GAPS, "Y,result"),
        text_of("X", range(10, 410, 10)),
        text_of("", range(1980, 2020)),
        text_of("", [number + 0.5 for number in WITH_GAPS]),
        text_of("", [3, 1, 4, 1, 5] * 8),
    ],
    ids=lambda text: text[:20],
)
def test_measurements_stay_in_use(read, text):
    assert read(text).columns[0].used
