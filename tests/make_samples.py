"""Makes up the tables of docs/guides: python -m tests.make_samples. Their truth stands here."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "resources" / "samples"


def yes_or_no(rng, chances):
    return np.where(rng.random(len(chances)) < chances, "yes", "no")


def subscribers(seed, first_number, leaving_after_calls):
    rng, count = np.random.default_rng(seed), 3_000
    contract = rng.choice(["monthly", "one year", "two years"], count, p=[0.5, 0.3, 0.2])
    months, calls = rng.integers(1, 61, count), rng.poisson(1.2, count)
    is_monthly = contract == "monthly"
    chances = np.select(
        [is_monthly & (months <= 12), is_monthly & (calls >= 3), is_monthly],
        [0.5, leaving_after_calls, 0.12],
        0.04,
    )
    return pd.DataFrame(
        {
            "customer id": [f"C{first_number + n}" for n in range(count)],
            "contract": contract,
            "months with us": months,
            "support calls": calls,
            "monthly fee": rng.choice([19, 29, 39, 59], count),
            "region": rng.choice(["north", "south", "east", "west"], count),
            "left": yes_or_no(rng, chances),
        }
    )


def mail_test():
    rng, count = np.random.default_rng(3), 8_000
    is_mailed, idle_months = rng.random(count) < 0.5, rng.integers(1, 25, count)
    is_lapsed = idle_months > 12
    chances = np.where(is_lapsed, 0.04 + 0.12 * is_mailed, 0.3)
    return pd.DataFrame(
        {
            "months inactive": idle_months,
            "age": rng.integers(18, 80, count),
            "channel": rng.choice(["web", "shop", "phone"], count),
            "group": np.where(is_mailed, "mailed", "control"),
            "bought": yes_or_no(rng, chances),
        }
    )


def motor_policies():
    rng, count = np.random.default_rng(4), 10_000
    age, area = rng.integers(18, 80, count), rng.choice(["city", "town", "country"], count)
    car = rng.choice(["small", "family", "sports"], count, p=[0.45, 0.4, 0.15])
    years = np.minimum(rng.uniform(0.05, 1.5, count), 1).round(2)
    rate = np.where(age <= 25, 0.4, np.where(area == "city", 0.18, 0.08))
    claims = rng.poisson(rate * years)
    cost = rng.gamma(3 * claims, np.where(car == "sports", 4_000, 1_800) / 3).round(-1)
    return pd.DataFrame(
        {
            "driver age": age,
            "area": area,
            "car": car,
            "exposure years": years,
            "claim cost": cost.astype(int),
            "claims": claims,
        }
    )


if __name__ == "__main__":
    for name, frame in {
        "subscribers-april": subscribers(1, 10_000, leaving_after_calls=0.35),
        "subscribers-may": subscribers(2, 20_000, leaving_after_calls=0.65),
        "mail-test": mail_test(),
        "motor-policies": motor_policies(),
    }.items():
        frame.to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
