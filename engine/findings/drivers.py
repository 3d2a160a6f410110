"""The columns that matter on unseen rows, each with the two sides that show it best."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy  # its parts load on first use, so the window starts no later

from engine.data.field import Field
from engine.drawing.colouring import level_colour
from engine.evaluate.importance import Importance
from engine.findings.standouts import MOST_NAMED, claim_of
from engine.kernels.arrays import Floats, Longs
from engine.learning.fitting import training_sample
from engine.learning.round_values import roundest
from engine.learning.study import Study
from engine.model.conditions import (
    Condition,
    Rule,
    edge_condition,
    narrowed,
    rows_that_meet,
    rule_in_a_sentence,
    rule_of,
    rule_text,
)
from engine.model.node import Node
from engine.model.rule_names import column_in_rule
from engine.model.split import Split
from engine.model.tree import Tree
from engine.phrases import rate_text, sentence_case
from engine.results.plot import Bar, Bars

MOST_DRIVERS = 5
FALSE_DRIVERS = 0.002  # the nominal chance of any among idle columns; folds share their rows
LEAST_SURENESS = 2.5  # of the strongest column of a tree that surely beats guessing
LEAST_SHARE = 0.02  # of the importance
LONGEST_REPEATED = 20  # characters of a column's name
LEAST_KEPT = 0.4  # of a split's difference, for it to be shown on more rows than its node's
FAR_MORE = 3  # times that difference, for it to be shown on fewer
MOST_BARS, USUAL_BANDS, MOST_CATEGORIES_TRIED = 6, 4, 20
FEWEST_ROWS_IN_A_BAR, NARROWEST_BAND = 10, 0.08
MOST_ROWS_FOR_CUTS = 20_000


class Side(NamedTuple):
    """The training rows that meet a rule. Its last condition is on the driver's column."""

    rule: Rule
    rows: float
    totals: Floats


@dataclass(frozen=True, eq=False)
class Driver:
    node: Node  # the strongest split on the column; its tree is looking for the class that it moves
    importance: float  # its share among all the tree's columns
    among: Rule  # where the column tells; empty if it does so among all rows
    high: Side
    low: Side
    is_low_the_rest: bool
    bands: list[Side]

    @property
    def field(self) -> Field:
        return self.high.rule[-1].field

    def level(self, side: Side) -> float:
        return float(self.node.tree.target.level(side.totals))

    @property
    def sentence(self) -> str:
        high = self.high.rule[-1].text(MOST_NAMED)
        return self._said(f"{claim_of(self.node.tree, self.level(self.high))} where {high}")

    @property
    def heading(self) -> str:
        return f"{self.field.title} (importance {rate_text(self.importance)})"

    @property
    def caption(self) -> str:
        """As `sentence`, to stand under the column's name."""
        level = self.node.tree.target.level_phrase(self.level(self.high))
        title = self.field.title  # a long one stands just above
        name = column_in_rule(title) if len(title) <= LONGEST_REPEATED else "it"
        return self._said(f"{level} where {name} is {self.high.rule[-1].label(MOST_NAMED)}")

    def _said(self, high: str) -> str:
        low = self.node.tree.target.level_text(self.level(self.low))
        where = f"where it is {self.low.rule[-1].label(MOST_NAMED)}"
        text = f"{high}, against {low} {'otherwise' if self.is_low_the_rest else where}."
        if self.among:
            return f"Among the rows where {rule_in_a_sentence(self.among, MOST_NAMED)}: {text}"
        return sentence_case(text)

    @property
    def chart(self) -> Bars:
        """The bars of the high side are the strong ones."""
        target = self.node.tree.target
        bars = [
            Bar(
                _bar_label(band.rule[-1]),
                self.level(band),
                target.level_text(self.level(band)),
                is_faint=not _lies_within(band, self.high),
            )
            for band in self.bands
        ]
        return Bars(bars, level_colour(target), f"{target.level_title}, by {self.field.title}")

    def facts(self, importance_of_all_drivers: float) -> dict[str, Any]:
        def side_facts(side: Side) -> dict[str, Any]:
            return {"rule": rule_text(side.rule), "rows": side.rows, "rate": self.level(side)}

        return {
            "column": self.field.name,
            "importance": self.importance / importance_of_all_drivers,
            "sentence": self.sentence,
            "high": side_facts(self.high),
            "low": side_facts(self.low),
            "class": self.node.tree.target.name_of_interest,
            "node": self.node.id,
        }


def _lies_within(band: Side, side: Side) -> bool:
    """No band lies across a side's edge, so any value in common tells."""
    return band is side or not side.rule[-1].merged(band.rule[-1]).takes_no_value


def _bar_label(condition: Condition) -> str:
    """A category on its own needs no quotes."""
    if condition.codes and len(condition.codes) == 1 and not condition.names_blanks:
        return condition.field.categories[min(condition.codes)]
    return condition.label(2)


def holding_columns(importance: Importance, is_tree_useful: bool) -> dict[int, float]:
    """Those that the tree surely does worse without, with their shares, the largest first."""
    if not importance.sureness:
        return {}
    least = -scipy.special.ndtri(FALSE_DRIVERS / len(importance.sureness))
    shares, sureness = importance.shares, importance.sureness
    holding = {column: share for column, share in shares.items() if sureness[column] >= least}
    first = next(iter(shares))
    if is_tree_useful and sureness[first] >= LEAST_SURENESS:
        return {first: shares[first]} | holding
    return holding


def drivers_of(study: Study, tree: Tree, holding: dict[int, float]) -> list[Driver]:
    strongest = [column for column, share in holding.items() if share >= LEAST_SHARE]
    found = {c: _Sides(study, _strongest_split(tree, c)) for c in strongest[:MOST_DRIVERS]}
    return [sides.driver(holding[column]) for column, sides in found.items() if sides.differ]


def _strongest_split(tree: Tree, column: int) -> Node:
    asks = tree.column[tree.inner_ids] == column
    node = tree.node(tree.inner_ids[asks][tree.split_gains[asks].argmax()])
    if not tree.is_about_all_classes:
        return node
    branches = tree.real_totals[[child.id for child in node.children]]
    if_alike = branches.sum(axis=1, keepdims=True) * branches.sum(axis=0) / branches.sum()
    moved = np.nan_to_num((branches - if_alike) ** 2 / np.maximum(if_alike, 1e-9)).sum(axis=0)
    return tree.looking_for(int(moved.argmax())).node(node.id)


class _Sides:
    """The highest and the lowest branch of a split, on as many rows as show their difference."""

    def __init__(self, study: Study, node: Node) -> None:
        assert node.split
        self._study, self._node, self._split = study, node, node.split
        self._sample, self._target = training_sample(study.table, study.fit), node.tree.target
        self._conditions = _extreme_branches(node, node.split)
        own_gap = self._look_among(rule_of(node))
        self.differ = own_gap > 0
        if self._look_beside_a_later_question(own_gap):
            self.differ = True
            return
        for above in node.path:
            if self._look_among(rule_of(above)) >= LEAST_KEPT * own_gap and self._bands_agree():
                break

    def _look_beside_a_later_question(self, own_gap: float) -> bool:
        """A column may tell nothing alone, and much among the rows of one answer to the next."""
        rule, column = rule_of(self._node), self._split.column
        contexts = [
            narrowed(rule, edge_condition(split, below))
            for child in self._node.children[:2]
            if not child.is_leaf and (split := child.split) and split.column != column
            for below in child.children[:MOST_BARS]
        ]
        enough = self._node.rows / MOST_BARS**2 + FEWEST_ROWS_IN_A_BAR
        gaps = []
        for context in contexts:
            gap = self._look_among(context)
            gaps.append(gap if min(self._high.rows, self._low.rows) >= enough else 0.0)
        if not gaps or max(gaps) <= 0 or max(gaps) < FAR_MORE * np.nan_to_num(own_gap):
            return False
        self._look_among(contexts[int(np.argmax(gaps))])
        return True

    def _look_among(self, rule: Rule) -> float:
        """Returns how far the two sides' levels lie apart there."""
        self._among = rule
        self._rows = rows_that_meet(rule, self._study.table, self._sample.rows)
        self._values = self._study.table.values_as(self._split.field)[self._rows]
        self._high, self._low = map(self._side, self._conditions)
        return float(self._target.level(self._high.totals) - self._target.level(self._low.totals))

    def _side(self, condition: Condition) -> Side:
        rows: Longs = self._rows[condition.passes(self._values)]
        sample = self._sample.subset(rows)
        totals = sample.totals(sample.sampling_weights(rows))
        return Side(narrowed(self._among, condition), sample.size, totals)

    def driver(self, importance: float) -> Driver:
        high, low, bands = self._high, self._low, self._bands()
        is_low_the_rest = high.rows + low.rows == self._sample.sizes(self._rows).sum()
        if len(bands) > MOST_BARS:  # the highest and the lowest categories
            bands = [*bands[: MOST_BARS // 2], *bands[-MOST_BARS // 2 :]]
        bands = bands if len(bands) > 1 else [high, low]
        return Driver(self._node, importance, self._among, high, low, is_low_the_rest, bands)

    def _bands_agree(self) -> bool:
        """Whether none of a few categories lies beyond the other side's level."""
        if not self._split.field.categories or len(bands := self._bands()) > MOST_BARS:
            return True
        level, high, low = self._target.level, self._high, self._low
        return all(
            level(band.totals) >= level(low.totals) for band in bands if _lies_within(band, high)
        ) and all(
            level(band.totals) <= level(high.totals) for band in bands if _lies_within(band, low)
        )

    def _bands(self) -> list[Side]:
        """Those with enough rows. Categories that have no order come from the highest down."""
        field, values = self._split.field, self._values[~np.isnan(self._values)]
        if field.categories:
            sizes = np.bincount(values.astype(np.int64), minlength=len(field.categories))
            commonest = set(np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES_TRIED].tolist())
            codes = [code for code in field.display_order() if code in commonest]
            conditions = [Condition(field, codes=frozenset([code])) for code in codes]
        else:
            cuts = _round_cuts(field, values, self._split.breaks or ())
            conditions = [Condition(field, *ends) for ends in pairwise([-np.inf, *cuts, np.inf])]
        fewest = max(FEWEST_ROWS_IN_A_BAR, self._target.fewest_rows)
        bands = [band for band in map(self._side, conditions) if band.rows >= fewest]
        bands = [band for band in bands if not np.isnan(self._target.level(band.totals))]
        if field.categories and not (field.ordered and len(bands) <= MOST_BARS):
            bands.sort(key=lambda band: -self._target.level(band.totals))
        return bands


def _extreme_branches(node: Node, split: Split) -> tuple[Condition, Condition]:
    """Those that are most surely above and below the node."""
    tree, ids = node.tree, [child.id for child in node.children]
    levels = tree.target.level(tree.real_totals[[node.id, *ids]])
    gaps = np.nan_to_num(levels[1:] - levels[0]) * np.sqrt(tree.row_counts[ids])
    high, low = node.children[gaps.argmax()], node.children[gaps.argmin()]
    return edge_condition(split, high), edge_condition(split, low)


def _round_cuts(field: Field, values: Floats, own: tuple[float, ...]) -> list[float]:
    """The split's own, and others that make bands of about equal size."""
    ascending = np.sort(values[:: 1 + len(values) // MOST_ROWS_FOR_CUTS])
    cuts = list(own[:: 1 + len(own) // MOST_BARS])
    shares = (np.searchsorted(ascending, cuts, "right") / max(len(ascending), 1)).tolist()
    for wanted in np.arange(1, USUAL_BANDS if len(ascending) else 0) / USUAL_BANDS:
        low, high = np.quantile(ascending, [wanted - 0.05, wanted + 0.05], method="lower")
        above = ascending[ascending > low]
        if not len(above) or len(cuts) + 1 >= MOST_BARS:
            break
        cut = roundest(field, float(low), float(max(high, above[0])))
        share = np.searchsorted(ascending, cut, "right") / len(ascending)
        if min(abs(share - other) for other in (0, 1, *shares)) >= NARROWEST_BAND:
            cuts.append(cut)
            shares.append(share)
    return sorted(cuts)
