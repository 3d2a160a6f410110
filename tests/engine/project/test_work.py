"""Roles are decisions of a spec, which leave the shared table alone."""

from dataclasses import replace

import pandas as pd
import pytest

from engine import Options, Table, UserError
from engine.learning.hand_change import Change, Edit
from engine.learning.spec import Payoff, Role
from engine.progress import Progress
from engine.project.work import Work

FRAME = {"x": [1.5, 2.5, 4.5, 8.5] * 3, "part": list("aab") * 4, "y": ["a:b", "c=d"] * 6}


@pytest.fixture
def work():
    return Work(Table.from_frame(pd.DataFrame(FRAME)))


def roles(work):
    return [work.spec.role_of(work.table_for(work.spec), name) for name in FRAME]


def test_a_column_has_the_role_that_it_was_given_last(work):
    for role in (Role.UNUSED, Role.GROUP, Role.FEATURE, Role.UNUSED):
        work = work.with_role(["part"], role)
        assert roles(work) == [Role.FEATURE, role, Role.TARGET]
        assert work.table_for(work.spec) is work.table_for(
            replace(work.spec, class_of_interest="a:b")
        )
    assert work.table.column("part").used


def test_another_target_leaves_behind_what_was_for_the_earlier_one(work):
    options = Options(class_weight="balanced", criterion="gini", max_depth=2, focus="a:b")
    spec = replace(options.spec_for(work.table), edits=(Edit((), Change.PRUNE),))
    work = work.with_spec(spec)
    assert work.with_role(["x"], Role.UNUSED).following(work, Progress()).spec.edits
    after = work.with_role(["x"], Role.TARGET).following(work, Progress())
    assert after.spec == Options(max_depth=2).spec_for(work.table, "x")


def test_a_payoffs_classes_may_hold_its_own_signs(work):
    spec = Options(payoff=["a:b:c=d=-2.5"]).spec_for(work.table)
    assert spec.payoffs == (Payoff("a:b", "c=d", -2.5),)
    for text, cause in [("yes=5", "TRUE:ANSWER=AMOUNT"), ("a:b=lots", "must be a plain number")]:
        with pytest.raises(UserError, match=cause):
            Options(payoff=[text]).spec_for(work.table)
