"""All that a tree has found, from its figures and its verdict."""

from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine.evaluate.evaluation import Evaluation
from engine.evaluate.importance import Importance, importance_of
from engine.evaluate.verdict import Verdict
from engine.explain.differences import Difference, node_differences
from engine.findings.actions import Actions, actions_in
from engine.findings.assumptions import assumptions_of
from engine.findings.drivers import Driver, drivers_of, holding_columns
from engine.findings.profiles import MOST_TRAITS, Profile, profiles_of
from engine.findings.standouts import Standout, standout_in
from engine.learning.own_headline import holds_for
from engine.learning.spec import TreeSpec
from engine.learning.study import Study
from engine.model.grounds import LONGEST_WHERE
from engine.model.node import Node
from engine.model.rule_names import column_in_rule
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.phrases import clipped, counted, rate_text, sentence_case
from engine.progress import Progress
from engine.segments.listing import segments_of

NOT_A_CAUSE = "These things go together in the data. That doesn't show that one causes the other."
DRIVERS, PROFILES = "What matters most", "What each class is like"
BASIS = "What this rests on"
ABOUT_DRIVERS = (
    "Without each of these columns the tree does worse on unseen rows, and its importance says "
    "by how much. The bars show your own rows."
)

_importances: WeakKeyDictionary[Evaluation, Importance] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Findings:
    tree: Tree  # the one on show
    importance: Importance
    written_headline: str  # from the figures
    node: Node  # that the headline is about; the root if no group stands out
    actions: Actions
    own_headline: str = ""  # the user's
    drivers: list[Driver] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)  # of the headline's rows
    profiles: list[Profile] = field(default_factory=list)

    @property
    def headline(self) -> str:
        return self.own_headline or self.written_headline

    @property
    def has_any(self) -> bool:
        return bool(self.drivers or self.node.parent)

    @property
    def caveats(self) -> list[str]:
        """Only a test shows a cause, and its own assumption says so."""
        return [NOT_A_CAUSE] if self.has_any and not self.tree.target.is_a_difference else []

    @property
    def assumptions(self) -> list[str]:
        return assumptions_of(self.tree)

    @property
    def group_sentence(self) -> str:
        """How large the headline's group is, and what its effect is made of. May be empty."""
        target = self.tree.target
        groups = target.is_a_difference and target.support_text(self.node.figures(), 1)
        own = f"The table has {groups}." if groups else self._observed_sentence
        return f"{self._size_sentence} {own}".strip()

    @property
    def _observed_sentence(self) -> str:
        """A pivot table gives this figure, and not the headline's."""
        tree, node = self.actions.segments.tree, self.node.id
        shown, observed = (
            tree.target.level_text(float(tree.target.level(totals[node])))
            for totals in (tree.leading_totals, tree.real_totals)
        )
        if shown == observed:
            return ""
        return f"These rows show {observed}; allowing for luck, new ones should show {shown}."

    @property
    def _size_sentence(self) -> str:
        tree, node = self.actions.segments.tree, self.node.id
        if node == ROOT:
            return ""
        own, whole = tree.leading_totals[[node, ROOT]]
        share = rate_text(float(tree.target.weight(own) / tree.target.weight(whole)))
        text = f"That group has {counted(self.node.rows, 'row')}: {share} of all rows"
        if self.actions.segments.leading.has_gains:
            hits = rate_text(float(tree.target.hits(own) / tree.target.hits(whole)))
            text += f", and {hits} of {tree.target.whole}"
        return f"{text}."

    @property
    def differences_sentence(self) -> str:
        told = " ".join(each.sentence for each in self.differences[:MOST_TRAITS])
        return told and f"Its rows also differ from the rest: {told}"

    def facts(self) -> dict[str, Any]:
        """Under the keys that programs read."""
        together = sum(driver.importance for driver in self.drivers)
        return {
            "headline": self.headline,
            "drivers": [driver.facts(together) for driver in self.drivers],
            "segments": self.actions.numbers,
            "assumptions": self.assumptions,
            "node": self.node.id,
            "focus": self.actions.segments.tree.target.sought_name,
            "differences": [difference.facts() for difference in self.differences],
            "profiles": [profile.facts() for profile in self.profiles],
        }


def findings_of(
    tree: Tree, spec: TreeSpec, study: Study | None, verdict: Verdict | None, progress: Progress
) -> Findings:
    """Without a test that tells, there are no drivers, and the headline says so."""
    test = verdict.evaluation if verdict else None
    importance = _importance(tree, test, progress)
    holding = holding_columns(importance, bool(verdict and verdict.is_useful))
    drivers = drivers_of(study, tree, holding) if study else []
    # One column's part in an effect is much harder to show than that of the whole tree.
    holds_anyway = tree.target.is_a_difference and bool(verdict and verdict.is_useful)
    is_refuted = importance.is_on_unseen_rows and not (drivers or holds_anyway)
    profiles = [] if is_refuted else profiles_of(tree, study, holding or None, progress)
    standout = None if is_refuted else _main_standout(tree, profiles, holding)
    # Of many classes, the segments go by the one that the headline is about.
    node = standout.node if standout else (drivers[0].node.tree if drivers else tree).root
    actions = actions_in(segments_of(node.tree, study, progress))
    if not (standout or drivers or tree.target.is_a_difference):
        actions, profiles = replace(actions, places=np.zeros(0, np.int64)), []
    return Findings(
        tree,
        importance,
        _headline(tree, study, verdict, standout, drivers),
        tree.node(node.id),
        actions,
        spec.headline.text if spec.headline and holds_for(tree, spec.headline) else "",
        drivers,
        node_differences(study, node, progress) if study and standout else [],
        profiles,
    )


def _importance(tree: Tree, test: Evaluation | None, progress: Progress) -> Importance:
    """A test outlives a change of names, and so may this."""
    if test is None:
        return importance_of(tree, None, progress)
    if test not in _importances:
        _importances[test] = importance_of(tree, test, progress)
    return _importances[test]


def _main_standout(
    tree: Tree, profiles: list[Profile], holding: dict[int, float]
) -> Standout | None:
    """Its rule keeps to the columns that hold, if it can."""
    if not tree.is_about_all_classes:
        return standout_in(tree, holding or None) or standout_in(tree)
    standouts = (profile.standout for profile in profiles if profile.standout)
    return max(standouts, key=lambda standout: standout.merit, default=None)


def _overall_effect(tree: Tree, name: str) -> str:
    target, level = tree.target, float(tree.target.level(tree.real_totals[ROOT]))
    low, high = (float(end[0]) for end in tree.expected_range(np.array([ROOT])))
    claim = f"{target.claim(name, level)} overall ({target.range_text(low, high)})"
    if low > 0 or high < 0:
        return f"{claim}, and no group can be shown to be moved more than another"
    return f"Nothing found: {claim}, which may be luck"


def _headline(
    tree: Tree,
    study: Study | None,
    verdict: Verdict | None,
    standout: Standout | None,
    drivers: list[Driver],
) -> str:
    name, test = column_in_rule(tree.target.title), verdict.evaluation if verdict else None
    if standout:
        text = standout.claim
    elif drivers:
        text = drivers[0].sentence.removesuffix(".")
    elif tree.target.is_a_difference:
        text = _overall_effect(tree, name)
    elif tree.root.is_leaf and (study is None or study.is_edited or study.spec.options.size):
        text = f"Nothing found: this tree asks no questions about {name}"
    elif test and not test.is_telling:
        text = f"Nothing found: there are too few cases to tell what goes with {name}"
    elif tree.root.is_leaf:
        text = f"Nothing found: no column tells more about {name} than luck would"
    elif verdict and verdict.is_useful:
        text = f"Nothing found for sure: this tree beats guessing {name}, but by no one column"
    else:
        text = f"Nothing found: no column of this tree is sure to tell about {name} in new rows"
    where = tree.grounds.where and f"only rows where {clipped(tree.grounds.where, LONGEST_WHERE)}"
    if grounds := ", ".join(filter(None, [where, tree.grounds.weighted])):
        text += f" ({grounds})"
    if standout and (tree.is_for_teaching or (test and not test.is_telling)) and not drivers:
        text += ", but there are too few cases to rule out luck"
    return sentence_case(f"{text}.")
