from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from engine.data.field import Field, Kind
from engine.errors import UserError
from engine.explain.bands import best_bands
from engine.explain.bands.best_bands import Trend
from engine.explain.bands.rate_profile import ROWS, rate_profile
from engine.explain.bands.split_draft import SplitDraft
from engine.explain.bands.suggestions import ROUNDING_KEEPS, rounded, suggested
from engine.explain.candidates import preview, report_on
from engine.learning.hand_change import BLANKS_ALONE
from engine.learning.round_values import roundest
from engine.learning.study import with_edit
from engine.progress import Progress
from tests.engine.node_cases import for_some_seeds, frame_study, random_study
from tests.engine.random_tables import SEEDS


def profile_of(study, name="x"):
    column = [field.name for field in study.tree.features].index(name)
    return rate_profile(study, report_on(study, 0), column)


def weighted_study(seed):
    rng = np.random.default_rng(seed)
    rows, classes = int(rng.integers(15, 60)), int(rng.choice([0, 2, 2, 4]))
    y = [f"c{n}" for n in rng.permutation(rows) % classes] if classes else rng.normal(size=rows)
    columns = {
        "x": rng.integers(0, 11, rows) * 1.5,
        "n": rng.integers(1, 4, rows),
        "w": rng.uniform(0.5, 2, rows),
        "y": y,
    }
    return frame_study(
        columns,
        count="n",
        weight="w",
        min_leaf=int(rng.integers(1, 20)),
        method="cart",
        prune="none",
        criterion=str(rng.choice(["gini", "gain"])) if classes else None,
        class_weight="c0=3" if classes and seed % 2 else None,
    )


def loss_of(profile, breaks):
    """By the grower's own criterion, from the rows."""
    parts, tree = np.searchsorted(breaks, profile.levels[profile.row_levels]), profile.tree
    totals = tree.target.totals_by_part(parts, len(breaks) + 1, profile.targets, profile.weights)
    return tree.target.loss(totals, tree.recipe.criterion).sum()


def is_allowed(profile, breaks, trend):
    bands = profile.bands(breaks)
    return (
        bands[:, ROWS].min() >= profile.least and (np.diff(profile.rates(bands)) * trend >= 0).all()
    )


@settings(max_examples=25, deadline=None)
@given(SEEDS)
def test_the_suggested_bands_are_the_best_of_all(seed):
    profile = profile_of(weighted_study(seed))
    for count in (2, 3, 4, 5):
        every = {c: loss_of(profile, c) for c in combinations(profile.levels[:-1], count - 1)}
        for trend in Trend:
            allowed = [loss for cuts, loss in every.items() if is_allowed(profile, cuts, trend)]
            if not allowed:
                with pytest.raises(UserError, match=r"no \d bands of at least|has only"):
                    suggested(profile, count, trend, Progress())
                continue
            breaks = suggested(profile, count, trend, Progress()).breaks
            assert len(breaks) == count - 1 and is_allowed(profile, breaks, trend)
            assert loss_of(profile, breaks) == pytest.approx(min(allowed))


def test_among_too_many_values_the_true_steps_are_still_found():
    x = np.random.default_rng(0).permutation(30 * best_bands.MOST_PLACES) + 0.5
    study = frame_study({"x": x, "y": 1.5 * (x > 7001) + (x > 22_223)}, max_depth=1)
    assert suggested(profile_of(study), 3, Trend.RISING, Progress()).breaks == (7001, 22_223)


def test_the_best_groups_of_two_classes_are_the_best_of_all():
    rng = np.random.default_rng(1)
    codes = rng.integers(0, 6, 300)
    y = np.where(rng.random(300) < rng.random(6)[codes], "yes", "no")
    profile = profile_of(frame_study({"x": [f"k{c}" for c in codes], "y": y}, min_leaf=1))

    def loss(labels):
        parts = np.array(labels)[profile.row_levels]
        target = profile.tree.target
        return target.loss(
            target.totals_by_part(parts, 3, profile.targets, profile.weights), "gini"
        ).sum()

    draft = suggested(profile, 3, Trend.ANY, Progress())
    best = min(map(loss, np.ndindex(*[3] * 6)))
    assert loss(draft.split.branches(profile.levels)) == pytest.approx(best)


def test_rounding_keeps_the_gain_the_least_size_and_the_trend():
    offers = 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        x = rng.lognormal(8, 0.7, 800).round(2)
        y = np.where(rng.random(800) < x / (x + 6000), "bad", "good")
        profile = profile_of(frame_study({"x": x, "y": y}, max_depth=1, focus="bad"))
        draft = suggested(profile, 4, Trend.RISING, Progress())
        if offer := rounded(draft):
            offers += 1
            before, after = (
                loss_of(profile, ()) - loss_of(profile, cuts)
                for cuts in (draft.breaks, offer.breaks)
            )
            assert after / before == pytest.approx(offer.kept) and offer.kept >= ROUNDING_KEEPS
            assert is_allowed(profile, offer.breaks, Trend.RISING)
    assert offers >= 6


def seconds(text):
    return pd.Timestamp(text).timestamp()


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        *[(1987, 2013, 2000), (0.29, 0.31, 0.3), (-3, 8, 0), (12, 13, 12), (-2013, -1987, -2000)],
        *[(-np.inf, 3, 0), (1e308, np.inf, 1e308), (1, 1 + 2e-16, 1)],
    ],
)
def test_the_roundest_number(low, high, cut):
    assert roundest(Field("x", Kind.NUMBER), low, high) == cut


def test_the_roundest_date_ends_a_period():
    day = Field("x", Kind.DATE)
    for field, low, high, cut in [
        (day, "2023-11-20", "2024-02-03", "2023-12-31"),
        (day, "2024-02-11", "2024-03-05", "2024-02-29"),
        (day, "1960-02-11", "1960-02-12", "1960-02-11"),
        (
            replace(day, has_time=True),
            "2024-02-11 20:00",
            "2024-02-12 03:00",
            "2024-02-11 23:59:59",
        ),
    ]:
        assert roundest(field, seconds(low), seconds(high)) == seconds(cut)


def assert_true_of_the_tree(study, node, draft):
    tree = with_edit(study, draft.edit(node), Progress()).tree
    twin = tree.root
    for above in node.path[1:]:
        twin = twin.children[above.branch]
    ids = [child.id for child in twin.children]
    assert [child.rows for child in twin.children] == pytest.approx(draft.tallies[:, ROWS])
    rates = tree.target.level(tree.real_totals[ids])
    reached = draft.tallies[:, ROWS] > 0
    assert rates[reached] == pytest.approx(draft.profile.rates(draft.tallies)[reached])


@for_some_seeds
def test_a_drafts_rows_and_rates_are_those_of_the_tree_that_it_makes(seed):
    rng = np.random.default_rng(seed)
    for study in (random_study(seed), weighted_study(seed)):
        report = report_on(study, study.tree.inner_ids[-1] if len(study.tree.inner_ids) else 0)
        for split in (c.figures.split for c in report.candidates if c.figures):
            profile = rate_profile(study, report, split.column)
            draft = SplitDraft.of(profile, split)
            if draft.groups:
                moved = [int(rng.integers(len(profile.levels)))]
                other = draft.with_moved(moved, int(rng.integers(len(draft.groups) + 1)))
            else:
                other = draft.with_breaks(profile.even_cuts(3))
            for each in (draft, other, replace(other, blanks=BLANKS_ALONE)):
                if each.divides:
                    assert_true_of_the_tree(study, report.node, each)
                else:
                    with pytest.raises(UserError):
                        preview(study, report, each.edit(report.node), Progress())


def test_ordered_categories_stay_with_their_neighbours():
    sizes = pd.Categorical([*"abcde"] * 8, [*"abcde"], ordered=True)
    profile = profile_of(frame_study({"x": sizes, "y": ["p", "q"] * 20}))
    draft = SplitDraft(profile, groups=((0,), (1, 2, 3), (4,)), blanks=2)
    assert draft.with_moved([2], 0).groups == ((0, 1, 2), (3,), (4,))
    assert draft.with_moved([0], 2) == SplitDraft(profile, groups=((0, 1, 2, 3, 4),), blanks=0)
    apart = draft.with_moved([2], 3)
    assert (apart.groups, apart.blanks) == (((0,), (1,), (2,), (3,), (4,)), 4)
    groups = suggested(profile, 3, Trend.ANY, Progress()).groups
    assert all(one[-1] + 1 == other[0] for one, other in pairwise(groups))
