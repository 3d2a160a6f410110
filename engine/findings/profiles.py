"""With three classes or more: where each is commonest, and what its rows are like."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.explain.differences import Difference, differences_of
from engine.findings.standouts import MOST_NAMED, Standout, standout_in
from engine.learning.study import Study
from engine.model.conditions import rule_in_a_sentence, rule_of, rule_text
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.phrases import rate_text, sentence_case
from engine.progress import Progress
from engine.results.grid import Grid, GridColumn
from engine.results.value_kinds import ROWS, SHARE, WORDS
from engine.statistics import shares_of

MOST_PROFILES = 8  # of the commonest classes
MOST_TRAITS = 3


@dataclass(frozen=True, eq=False)
class Profile:
    tree: Tree  # looking for the class
    standout: Standout | None
    traits: list[Difference]  # of its rows, against those of the other classes

    @property
    def name(self) -> str:
        return self.tree.target.name_of_interest or ""

    @property
    def sentence(self) -> str:
        target, totals = self.tree.target, self.tree.leading_totals
        overall = f"{rate_text(float(target.level(totals[ROOT])))} of all rows"
        if not self.standout:
            return f"{overall}. It stands out in no group that is quickly described."
        node = self.standout.node
        where = rule_in_a_sentence(rule_of(node), MOST_NAMED)
        return f"{overall}, but {rate_text(float(target.level(totals[node.id])))} where {where}."

    @property
    def traits_text(self) -> str:
        return " ".join(trait.sentence for trait in self.traits)

    @property
    def whole_text(self) -> str:
        traits = self.traits_text and f" Against the other classes: {self.traits_text}"
        return self.sentence + traits

    def facts(self) -> dict[str, Any]:
        return {
            "class": self.name,
            "sentence": self.sentence,
            "node": self.standout.node.id if self.standout else None,
            "traits": [trait.facts() for trait in self.traits],
        }


def profiles_of(
    tree: Tree, study: Study | None, columns: Container[int] | None, progress: Progress
) -> list[Profile]:
    """The commonest class first. None for fewer than three."""
    sizes = tree.real_totals[ROOT] if len(tree.classes) > 2 else np.zeros(0)
    commonest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_PROFILES)]
    profiles = []
    for code in commonest.tolist():
        traits, looking = [], tree.looking_for(code)
        if study:
            rows = study.fit.training_rows
            own_rows = rows[study.table.values_as(tree.target.field)[rows] == code]
            traits = differences_of(study, own_rows, progress)[:MOST_TRAITS]
        standout = standout_in(looking, columns) or standout_in(looking)
        profiles.append(Profile(looking, standout, traits))
    return profiles


def class_rates_grid(profiles: Sequence[Profile]) -> Grid:
    """All the classes side by side: in all rows, and where each stands out. An entry is a node."""
    tree = profiles[0].tree
    nodes = dict.fromkeys([ROOT, *(each.standout.node.id for each in profiles if each.standout)])

    def rule(node: int) -> str:
        return sentence_case(rule_text(rule_of(tree.node(node)), MOST_NAMED))

    def rates(profile: Profile) -> GridColumn:
        code = profile.tree.target.class_of_interest
        key = f"rate of {profile.name}"
        return GridColumn(
            key, profile.name, SHARE, lambda n: shares_of(tree.leading_totals[n])[code]
        )

    columns = [
        GridColumn("rule", "Where", WORDS, rule),
        GridColumn("rows", "Rows", ROWS, tree.row_counts),
        *map(rates, profiles),
    ]
    return Grid(columns, list(nodes))
