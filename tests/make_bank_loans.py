"""Writes the made-up bank-loan sample: python tests/make_bank_loans.py."""

from datetime import datetime
from pathlib import Path

import numpy as np
import xlsxwriter

TYPICAL_INCOME = {
    "teacher": 46_000,
    "engineer": 68_000,
    "nurse": 44_000,
    "shop worker": 27_000,
    "self-employed": 50_000,
    "student": 12_000,
}
EDUCATION = ["school", "college", "university"]


def customer(random):
    occupation = str(random.choice(list(TYPICAL_INCOME), p=[0.17, 0.17, 0.16, 0.2, 0.22, 0.08]))
    age = int(random.integers(19, 27) if occupation == "student" else random.integers(22, 66))
    education = int(random.integers(3))
    growth = (0.8 + age / 200) * (0.9 + education / 10) * random.lognormal(0, 0.25)
    income = round(TYPICAL_INCOME[occupation] * growth, -2)
    if income <= 32_000:
        chance = 0.8 if education == 2 else 0.15
    elif occupation == "self-employed":
        chance = 0.88 if age > 40 else 0.2
    else:
        chance = 0.94
    repaid = "yes" if random.random() < chance else "no"
    return [occupation, age, income, EDUCATION[education], repaid]


if __name__ == "__main__":
    random = np.random.default_rng(7)
    with xlsxwriter.Workbook(
        Path(__file__).parents[1] / "resources/samples/bank-loans.xlsx"
    ) as book:
        about = "Made up for dtree: these are not real people or loans."
        book.set_properties({"comments": about, "created": datetime(2026, 1, 1)})
        sheet = book.add_worksheet("Made-up loans")
        header = ["occupation", "age", "income", "education", "repaid"]
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        for row in range(1, 501):
            sheet.write_row(row, 0, customer(random))
        sheet.autofit()
