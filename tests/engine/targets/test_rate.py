"""Events per unit of exposure, on made-up policies whose rates are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import engine
from engine import Options, Table, UserError


def true_rate(frame):
    return np.where(frame.age < 30, 0.5, np.where(frame.area == "city", 0.25, 0.1))


def policies(rows, seed=0, shape=None):
    """With a `shape`, each policy has a risk of its own, so counts vary more than Poisson's."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(18, 70, rows), "x": random.normal(size=rows)})
    frame["area"] = random.choice(["city", "town", "village"], rows)
    frame["years"] = random.uniform(0.02, 3, rows).round(2)
    risk = random.gamma(shape, 1 / shape, rows) if shape else 1
    return frame.assign(claims=random.poisson(true_rate(frame) * frame.years * risk))


def grown(frame, target="claims", **options):
    return engine.grow(Table.from_frame(frame), target, Options(exposure="years", **options))


@pytest.mark.parametrize("seed", range(3))
def test_cart_is_scikit_learns_tree_to_the_last_leaf(seed):
    frame = policies(1500, seed).drop(columns="area").assign(x=lambda t: t.x.astype("float32"))
    peer = DecisionTreeRegressor(criterion="poisson", max_depth=4, min_samples_leaf=20)
    peer.fit(frame[["age", "x"]], frame.claims / frame.years, sample_weight=frame.years)
    tree = grown(frame.astype({"x": float}), method="cart", prune="none", max_depth=4, min_leaf=20)
    assert tree.predict(Table.from_frame(frame)) == pytest.approx(peer.predict(frame[["age", "x"]]))


@pytest.mark.parametrize("method", ["auto", "cart"])
def test_the_tariff_is_found_and_exposure_is_no_question(method):
    tree, fresh = grown(policies(10_000), method=method), policies(500, 9)
    answers = tree.predict(Table.from_frame(fresh.drop(columns=["years", "claims"])))
    assert np.abs(answers - true_rate(fresh)).mean() < 0.015
    assert "years" not in [field.name for field in tree.features]


@pytest.mark.parametrize("shape", [None, 0.15])
def test_ranges_hold_also_where_counts_vary_more_than_poissons(shape):
    fresh, held = policies(20_000, 99), []
    for seed in range(15):
        tree = grown(policies(2500, seed, shape))
        segment = engine.score_table(tree, Table.from_frame(fresh)).segment.to_numpy()
        sums = fresh.assign(due=true_rate(fresh) * fresh.years).groupby(segment)
        truth, found = sums.due.sum() / sums.years.sum(), engine.segment_table(tree)
        held += [row.low <= truth[row.segment] <= row.high for row in found.itertuples()]
    assert np.mean(held) >= 0.87


def test_noise_is_one_leaf_whatever_the_exposure():
    def noise(seed):
        frame = policies(3000, seed)
        return frame.assign(claims=np.random.default_rng(seed).poisson(0.2 * frame.years))

    assert sum(grown(noise(seed)).leaf_count == 1 for seed in range(10)) >= 8


def test_two_classes_count_the_one_that_is_looked_for():
    frame = policies(2000)
    frame = frame.assign(left=np.where(frame.claims > 0, "yes", "no")).drop(columns="claims")
    for focus in ("yes", "no"):
        found = engine.segment_table(grown(frame, "left", focus=focus))
        assert found.hits.sum() == (frame.left == focus).sum()
        assert found.exposure.sum() == pytest.approx(frame.years.sum())


def test_rows_without_exposure_are_left_out_and_a_negative_one_is_refused():
    frame = policies(300)
    frame.loc[:4, "years"] = [0, 0, np.nan, 1, 1]
    tree = grown(frame)
    assert tree.root.rows == 297
    assert "3 rows that have a zero or a blank in “years”" in tree.study.notices[0].text
    frame.loc[6, "years"] = -1
    with pytest.raises(UserError, match="Row 7 has “-1” in “years”"):
        grown(frame)


@pytest.mark.parametrize(("method", "name"), [("id3", "ID3"), ("c45", "C4.5"), ("chaid", "CHAID")])
def test_a_method_that_cannot_serve_says_so(method, name):
    with pytest.raises(UserError, match=f"{name} can't be used with an exposure"):
        grown(policies(100), method=method)
