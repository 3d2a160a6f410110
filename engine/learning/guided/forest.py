"""A forest of extremely randomised trees (Geurts and others, 2006), all grown level by level.

A split is a mask with a bit for each bin that goes right, for numbers, categories and blanks alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels.arrays import Flags, FloatGrid, Floats, Longs
from engine.learning.guided.binning import Binned
from engine.learning.guided.evidence import Evidence
from engine.progress import Progress
from engine.targets.impurity import purity

Codes = NDArray[np.uint8]  # [column, case]
Masks = NDArray[np.uint64]
Singles = NDArray[np.float32]  # precise enough for a guide, and quicker

TREES = 32
BAG = 0.67  # the share of the customers that each tree sees
MOST_IN_BAG = 1_500  # cases
SMALLEST_SPLIT = 6  # cases
DEEPEST = 14  # levels
MOST_JUDGES = 11  # trees that answer for a case which they didn't see
TRIES = 0.7  # random splits per node, as a share of the columns
FEWEST_TRIES, MOST_TRIES = 3, 16
SPARE = 3  # times as many are drawn, since two cases often have the same value
HALF_TRUSTED = 50  # cases in a node, whose split then counts half towards its column's merit
LIGHTEST_CASE, LIGHTEST_SIDE = 1e-4, 1e-6  # weights, so that nothing is divided by 0
WEIGHT_TOLERANCE = 1e-3  # for sums in single precision
ONE = np.uint64(1)


class OutOfBag(NamedTuple):
    """How a forest fares on its own cases, each judged by trees that didn't see its customer."""

    foretold: FloatGrid  # [outcome, case]: its deviation from the mean
    merits: Floats  # per column, in standard errors: how far the cases bear its splits out


@dataclass(frozen=True, eq=False)
class Forest:
    """Node t is the root of tree t. A leaf has no bits, and is its own first child."""

    column: Longs
    mask: Masks
    first_child: Longs
    answers: Singles  # [node, outcome]
    sizes: Singles
    depth: int
    has_seen: Flags  # [tree, case]

    def leaves(self, codes: Codes, tree: int) -> Longs:
        """Each case's leaf in one tree."""
        cases = np.arange(codes.shape[1])
        nodes = np.full(len(cases), tree)
        for _, below in self._descent(codes, nodes, cases):
            nodes = below
        return nodes

    def _descent(self, codes: Codes, nodes: Longs, cases: Longs) -> Iterator[tuple[Longs, Longs]]:
        """Level by level, the cell of `codes` that each case is asked for, and its next node."""
        starts, flat = self.column * codes.shape[1], codes.ravel()
        for _ in range(self.depth):
            cells = starts.take(nodes) + cases
            goes_right = (self.mask.take(nodes) >> flat.take(cells) & ONE).view(np.int64)
            nodes = self.first_child.take(nodes) + goes_right
            yield cells, nodes

    def predict(self, codes: Codes, trees: Longs | None = None) -> FloatGrid:
        """[outcome, case], as the mean of these trees."""
        trees = np.arange(len(self.has_seen)) if trees is None else trees
        total = np.zeros((codes.shape[1], self.answers.shape[1]))
        for tree in trees:
            total += self.answers.take(self.leaves(codes, tree), 0)
        return total.T / len(trees)

    def out_of_bag(self, codes: Codes, evidence: Evidence) -> OutOfBag:
        """For the cases that it was grown on."""
        is_judge = ~self.has_seen & (np.cumsum(~self.has_seen, axis=0) <= MOST_JUDGES)
        roots, cases = np.nonzero(is_judge)
        outcomes = evidence.outcomes.T[cases].astype(np.float32)
        trust = self.sizes / (self.sizes + HALF_TRUSTED)
        agreements = np.zeros(codes.size)  # per cell
        nodes, answers = roots, self.answers.take(roots, 0)
        for cells, below in self._descent(codes, roots, cases):
            # A split is borne out where it moves the answer towards the case's outcome.
            answers_below = self.answers.take(below, 0)
            agreement = ((answers_below - answers) * (outcomes - answers)).sum(axis=1)
            agreements += np.bincount(cells, agreement * trust.take(nodes), codes.size)
            nodes, answers = below, answers_below
        deviations = answers - self.answers.take(roots, 0)
        sums = np.array([np.bincount(cases, line, codes.shape[1]) for line in deviations.T])
        by_column = agreements.reshape(codes.shape)
        return OutOfBag(
            foretold=sums / np.maximum(is_judge.sum(axis=0), 1),
            merits=np.array([evidence.in_errors(line) for line in by_column]),
        )


class _Level(NamedTuple):
    """The nodes of all the trees at one depth; see `Forest`."""

    ids: Longs
    column: Longs
    mask: Masks
    first_child: Longs
    answers: Singles
    sizes: Singles


def grow_forest(
    columns: list[Binned],
    codes: Codes,
    evidence: Evidence,
    rng: np.random.Generator,
    progress: Progress,
    *,
    trees: int = TREES,
    most_in_bag: int = MOST_IN_BAG,
) -> Forest:
    has_seen = _bags(evidence, trees, most_in_bag, rng)
    chooser, levels = _Chooser(columns, codes, rng), []
    for level in _levels(has_seen, evidence, chooser):
        progress.check()
        levels.append(level)
    ids, *arrays = map(np.concatenate, zip(*levels, strict=True))
    by_id = np.argsort(ids)
    column, mask, first_child, answers, sizes = (array[by_id] for array in arrays)
    return Forest(column, mask, first_child, answers, sizes, len(levels) - 1, has_seen)


def _bags(evidence: Evidence, trees: int, most_in_bag: int, rng: np.random.Generator) -> Flags:
    """[tree, case]: whether it sees the case. Each customer is seen whole, by as many trees."""
    share = min(BAG, most_in_bag / len(evidence.rows))
    is_in_bag = np.arange(trees) < max(1, round(share * trees))
    bags = rng.permuted(np.tile(is_in_bag, (evidence.customer_count, 1)), axis=1)
    has_seen = bags.T[:, evidence.customers]
    has_seen[~has_seen.any(axis=1)] = True  # no tree is left with nothing
    return has_seen


def _levels(has_seen: Flags, evidence: Evidence, chooser: "_Chooser") -> Iterator[_Level]:
    """`cases` holds those of one node after another, and `sizes` how many each node has."""
    case_weight = min(1, evidence.weights.mean() * evidence.repeats)
    lightest_split = SMALLEST_SPLIT * case_weight - WEIGHT_TOLERANCE
    # [weight, then weight × each outcome; case]
    amounts = np.vstack([np.ones(len(evidence.rows)), evidence.outcomes])
    amounts = (np.maximum(evidence.weights, LIGHTEST_CASE) * amounts).astype(np.float32)
    cases, sizes = np.nonzero(has_seen)[1], has_seen.sum(axis=1)
    ids, next_id, depth = np.arange(len(has_seen)), len(has_seen), 0
    while len(ids):
        starts, own = np.cumsum(sizes) - sizes, amounts.take(cases, axis=1)
        totals, targets = np.add.reduceat(own, starts, axis=1), evidence.targets.take(cases)
        is_mixed = np.minimum.reduceat(targets, starts) < np.maximum.reduceat(targets, starts)
        is_open = is_mixed & (totals[0] >= lightest_split) & (depth < DEEPEST)
        column, mask, first_child = np.zeros_like(ids), np.zeros(len(ids), np.uint64), ids.copy()
        lefts = ids[:0]
        if is_open.any():
            stays = np.repeat(is_open, sizes)
            cases, own, sizes = cases.compress(stays), own.compress(stays, axis=1), sizes[is_open]
            column[is_open], mask[is_open] = chooser.best(cases, own, sizes, totals[:, is_open])
            cases, sizes = chooser.divided(cases, sizes, column[is_open], mask[is_open])
            first_child[mask > 0] = lefts = next_id + 2 * np.arange(np.count_nonzero(mask))
        yield _Level(ids, column, mask, first_child, (totals[1:] / totals[0]).T, totals[0])
        ids, next_id, depth = np.append(lefts, lefts + 1), next_id + 2 * len(lefts), depth + 1


class _Chooser:
    """Splits for all the open nodes of a level at once."""

    def __init__(self, columns: list[Binned], codes: Codes, rng: np.random.Generator) -> None:
        self.flat, self.count, self.rng = codes.ravel(), codes.shape[1], rng
        self.is_free = np.array([column.is_free for column in columns])
        self.blank_bit = ONE << np.array([column.size for column in columns], np.uint64)
        varies = codes.min(axis=1) < codes.max(axis=1)
        self.varied = np.flatnonzero(varies) if varies.any() else np.arange(len(columns))
        self.tries = min(max(FEWEST_TRIES, round(TRIES * len(self.varied))), MOST_TRIES)

    def best(
        self, cases: Longs, amounts: Singles, sizes: Longs, totals: Singles
    ) -> tuple[Longs, Masks]:
        """Per node, the best of a few random splits; no bits where none of them divides it."""
        starts = np.cumsum(sizes) - sizes
        columns, masks = self._drawn(cases, starts, sizes)
        rights = np.empty((len(amounts), *masks.shape), np.float32)  # [amount, try, node]
        for turn, (column, mask) in enumerate(zip(columns, masks, strict=True)):
            goes_right = self._goes_right(cases, sizes, column, mask)
            np.add.reduceat(amounts * goes_right, starts, axis=1, out=rights[:, turn])
        merits = _purity(totals[:, None] - rights) + _purity(rights)
        best = np.where(masks > 0, merits, -1).argmax(axis=0), np.arange(len(sizes))
        return columns[best], masks[best]

    def divided(
        self, cases: Longs, sizes: Longs, column: Longs, mask: Masks
    ) -> tuple[Longs, Longs]:
        """The next level's cases and sizes: all the left halves, then all the right ones."""
        is_split, goes_right = mask > 0, self._goes_right(cases, sizes, column, mask)
        goes_left = ~goes_right & np.repeat(is_split, sizes)
        rights = np.add.reduceat(goes_right, np.cumsum(sizes) - sizes, dtype=np.int64)
        return (
            np.concatenate([cases.compress(goes_left), cases.compress(goes_right)]),
            np.concatenate([(sizes - rights)[is_split], rights[is_split]]),
        )

    def _goes_right(self, cases: Longs, sizes: Longs, column: Longs, mask: Masks) -> Flags:
        cells, bits = np.repeat(column * self.count, sizes), np.repeat(mask, sizes)
        cells += cases
        bits >>= self.flat.take(cells)
        return (bits.astype(np.uint8) & 1).view(bool)

    def _drawn(self, cases: Longs, starts: Longs, sizes: Longs) -> tuple[Longs, Masks]:
        """[try, node]. Each parts two of the node's cases, so neither side is empty."""
        rng, shape = self.rng, (SPARE * self.tries, len(sizes))
        columns = self.varied[rng.integers(len(self.varied), size=shape)]
        pairs = cases.take(starts + (rng.random((2, *shape)) * sizes).astype(np.int64))
        one, other = self.flat.take(columns * self.count + pairs)
        unequal_first = np.argsort(one == other, axis=0, kind="stable")
        kept = unequal_first[: self.tries] * len(sizes) + np.arange(len(sizes))
        columns, one, other = columns.take(kept), one.take(kept), other.take(kept)
        low = np.minimum(one, other).astype(np.uint64)
        high = np.maximum(one, other).astype(np.uint64)

        # A coin sends each free bin its way. Bins in order are cut, and only their blanks toss one.
        coins = rng.integers(1 << 64, size=low.shape, dtype=np.uint64)
        last_left = low + (rng.random(low.shape) * (high - low)).astype(np.uint64)
        cuts = (~ONE << last_left) ^ (coins & self.blank_bit[columns])
        masks = np.where(self.is_free[columns], coins, cuts)
        parting_the_pair = (masks & ~(ONE << low)) | (ONE << high)
        return columns, np.where(low < high, parting_the_pair, np.uint64(0))


def _purity(totals: Singles) -> FloatGrid:
    """A class is scored as a number that is 0 or 1, which comes to Gini."""
    return purity(totals[1:], np.maximum(totals[0], LIGHTEST_SIDE), "squared-error")
