"""How the growing kernels hold a node's rows, and what they hand each other.

`entries[column]` lists the rows in order of that column's value. An entry is `rank << 32 |
label << 30 | slot`: equal values have equal ranks, a category's rank is its code, and blanks come
last. A node is a range of positions, the same in every column. `cases[slot]` is the row's target
and weight, and then its size in real cases if that differs from its weight. Limits count sizes.
With few classes, `label` repeats the target, which spares a scan its waits for memory.
"""

from typing import NamedTuple

from engine.kernels.arrays import Flags, Floats, IntGrid, Ints

RANK_SHIFT, LABEL_SHIFT = 32, 30
SLOT_MASK, LABEL_MASK = (1 << LABEL_SHIFT) - 1, 3
FEW_CLASSES = 3
BLANK_RANK = (1 << 31) - 1
FIRST_BLANK_ENTRY = BLANK_RANK << RANK_SHIFT
TARGET, WEIGHT = range(2)

ENTROPY, GINI, SQUARED_ERROR, POISSON = range(4)  # the last two are for numbers

RELATIVE_TIE = 1e-10
C45_TIE = 1e-6  # also the slack in every comparison of weights, which sharing makes inexact
C45_AVERAGE_SLACK = 1e-3
C45_NEAREST_NEIGHBOURS = 1e-5
C45_LARGEST_SIDE_LIMIT = 25.0
MOST_CATEGORIES_TRIED_IN_FULL = 12
MOST_BANDS = 10  # that CHAID cuts a number into
SIGNIFICANCE = 0.05  # at which CHAID stops merging, and splits

# Rows of `sums`, each with the weight per class, or the one sum of deviations from the mean.
ALL, KNOWN, BLANKS, LEFT, RIGHT, LEFT_TERMS, RIGHT_TERMS, DIRECTION = range(8)
SUM_ROWS = 8

# Columns of `scores`, which has a row per table column.
STATUS, GAIN, PENALTY, SPLIT_INFORMATION, MERIT, LOW_RANK, HIGH_RANK, BLANK_SIDE = range(8)
BRANCHES, CATEGORIES = 8, 9  # CHAID's groups, and what it merged into them
SCORE_COLUMNS = 10
COMPETES, ONE_VALUE, TOO_FEW_ROWS, NO_GAIN, PENALISED, BELOW_AVERAGE, BELOW_MIN_GAIN = range(7)
NOT_SIGNIFICANT = 7

# Why a node is a leaf, in place of the column that it splits on.
PURE, TOO_SMALL, TOO_DEEP, NO_CANDIDATE, NOTHING_TO_AVERAGE = range(-1, -6, -1)

# Rows of `ordering`, which has a column per category present at the node.
CODE, ORDER, SIDE, MEMBERS = range(4)


class Rules(NamedTuple):
    impurity: int
    by_ratio: bool
    c45: bool
    two_groups: bool  # CART: categories in two groups, and blanks on one side
    merges: bool  # CHAID: categories and bands in any number of groups, and blanks in one
    width: int  # classes, or 1 for a number target
    min_split: float
    min_leaf: float
    min_gain: float
    max_depth: int


class Columns(NamedTuple):
    category_count: Ints  # 0 for a number column
    averaged: Flags  # counts towards the average gain
    next_distinct: IntGrid  # C4.5: per rank, the first rank more than 1e-5 above it
    widest_step: Ints  # ranks further apart than this need no look-up in `next_distinct`
    nlogn: Floats
    ordered: Flags  # numbers, and categories that are grouped only with their neighbours
    places: IntGrid  # per category code, its place in the column's order
    band_ends: IntGrid  # CHAID: per band of a number column, its highest rank


class Summary(NamedTuple):
    """A node's rows. Its `loss` and every `decrease` are an impurity times a weight."""

    weight: float
    size: float
    is_weighted: bool  # sizes differ from weights
    mean: float  # that a number's sums are measured from; 0 for classes and for rates
    loss: float
    tie: float  # decreases closer than this are tied
    pure: bool
    whole: bool  # all weights are whole, so `nlogn` can stand in for logarithms
    plain: bool  # few classes, and every weight is 1, so the entries tell all


class Blanks(NamedTuple):
    """A node's rows that have no value in one column."""

    weight: float
    size: float
