"""Made-up cases, answered by the forest, which steady the choice of each question."""

from dataclasses import dataclass

import numpy as np

from engine.kernels.arrays import FloatGrid, Floats, Longs
from engine.learning.guided.binning import Binned
from engine.learning.guided.evidence import Evidence
from engine.learning.guided.forest import Codes, Forest

SURE_SKILL = 2.2  # standard errors, of the forest on unseen customers
MADE_UP = 8_000  # cases
WEIGHT = 2  # times that of the real cases
FULL_WEIGHT_UP_TO = 4_000  # real cases; more speak for themselves
BORROWED = 0.3  # the chance that a cell comes from a neighbour
NEIGHBOURS = 10  # of each case
JITTER = 0.05  # of a number's ranks
IDLE, USEFUL = -0.5, 1.5  # a column's merit, in standard errors
BATCHES = 4  # each is answered by its own share of the trees


@dataclass(frozen=True, eq=False)
class Guide:
    codes: Codes
    outcomes: FloatGrid
    sources: Longs  # the real case that each was made from
    weight: float  # of them all, in times that of the real cases
    luck: float  # the share of its answers' spread that unseen customers don't bear out
    doubt: Floats  # per column, from 0 where they bear its splits out to 1 where they don't


def guide_of(
    forest: Forest,
    columns: list[Binned],
    codes: Codes,
    evidence: Evidence,
    rng: np.random.Generator,
) -> Guide | None:
    """None if the forest would only lend its luck to the tree."""
    foretold, merits = forest.out_of_bag(codes, evidence)
    if evidence.surplus(foretold) < SURE_SKILL:
        return None
    share = min(1, FULL_WEIGHT_UP_TO / codes.shape[1])
    sources = np.resize(rng.permutation(codes.shape[1]), round(MADE_UP * share))
    made_up = _made_up(sources, forest, columns, codes, rng)
    answers = [
        forest.predict(np.ascontiguousarray(batch), np.arange(turn, len(forest.has_seen), BATCHES))
        for turn, batch in enumerate(np.array_split(made_up, BATCHES, axis=1))
    ]
    borne_out = (foretold * evidence.deviations * evidence.weights).sum()
    spread = (foretold * foretold * evidence.weights).sum()
    return Guide(
        codes=made_up,
        outcomes=np.hstack(answers),
        sources=sources,
        weight=WEIGHT * share,
        luck=float(np.clip(1 - borne_out / (spread or 1), 0, 1)),
        doubt=np.interp(merits, (IDLE, USEFUL), (1, 0)),
    )


def _made_up(
    sources: Longs, forest: Forest, columns: list[Binned], codes: Codes, rng: np.random.Generator
) -> Codes:
    """Copies of real cases, with some cells from their neighbours and the numbers shaken."""
    count, near = len(sources), _neighbours(forest, codes, rng)
    made_up = np.empty((len(columns), count), np.uint8)
    for column, real, new in zip(columns, codes, made_up, strict=True):
        lenders = near[rng.integers(len(near), size=count), sources]
        new[:] = real[np.where(rng.random(count) < BORROWED, lenders, sources)]
        if column.is_scale:
            new[:] = _jittered(new, real, blank=column.size, rng=rng)
    return made_up


def _neighbours(forest: Forest, codes: Codes, rng: np.random.Generator) -> Longs:
    """[neighbour, case]: in each of a few trees, another case of the same leaf."""
    count = codes.shape[1]
    near = np.empty((NEIGHBOURS, count), np.int64)
    for tree, line in enumerate(near):
        leaves = forest.leaves(codes, tree)
        narrow = leaves.astype(np.min_scalar_type(leaves.max()))  # which numpy sorts by radix
        order, sizes = np.argsort(narrow, kind="stable"), np.bincount(leaves)
        line[:] = order[np.cumsum(sizes)[leaves] - 1 - rng.integers(sizes[leaves])]
    return near


def _jittered(bins: Codes, real: Codes, blank: int, rng: np.random.Generator) -> Codes:
    """Each case takes a rank within its bin, moves a little, and falls into that rank's bin."""
    sizes = np.bincount(real, minlength=blank + 1)
    ascending = np.repeat(np.arange(blank, dtype=np.uint8), sizes[:-1])
    ranks = np.cumsum(sizes)[bins] - rng.random(len(bins)) * sizes[bins]
    ranks += rng.normal(0, JITTER * len(ascending), len(bins))
    return np.where(bins == blank, bins, ascending.take(ranks.astype(np.int64), mode="clip"))
