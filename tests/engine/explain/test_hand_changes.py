"""Each change by hand is told truly, and can be undone alone."""

from dataclasses import replace

import pytest

from engine.explain.hand_changes import changes_by_hand
from engine.learning.hand_change import Change, Edit
from engine.learning.segment_notes import notes_with
from engine.learning.study import study_table, with_decisions, with_edit
from engine.model.addresses import address_of
from engine.progress import Progress
from tests.engine.node_cases import sample_study


def changed(study, node, change, column=None):
    return with_edit(study, Edit(address_of(node), change, column), Progress())


def child(study, position):
    return study.tree.root.children[position]


@pytest.fixture
def study():
    study = sample_study("weather.csv", method="id3")
    study = changed(study, child(study, 0), Change.PRUNE)
    study = changed(study, child(study, 2), Change.SPLIT, "humidity")
    notes = notes_with((), child(study, 1), answer="N", name="Grey")
    return with_decisions(study, replace(study.spec, notes=notes))


def test_changes_in_words(study):
    assert [change.text for change in changes_by_hand(study)] == [
        "Pruned the branches where outlook is sunny.",
        "Split on “humidity” where outlook is rainy: high | normal.",
        "Set the answer to “N” where outlook is overcast.",
    ]


def test_one_is_undone_and_the_others_stay(study):
    changes = changes_by_hand(study)
    for change in changes:
        again = study_table(study.table, change.undone(study.spec))
        assert changes_by_hand(again) == [other for other in changes if other is not change]
        assert child(again, 1).name == "Grey"


def test_a_change_that_was_overtaken_says_so(study):
    study = changed(study, child(study, 2), Change.SPLIT, "wind")
    assert [change.shows for change in changes_by_hand(study)] == [True, False, True, True]
    study = changed(study, study.tree.root, Change.PRUNE)
    shown = [change.text for change in changes_by_hand(study) if change.shows]
    assert shown == ["Pruned the branches at the top."]
