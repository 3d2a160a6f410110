"""Finding totals and subtotals.

A row is a suspect if it has a label such as "Total" (`labels.py`), or lacks the words that other
rows have. It is left out if it also adds up (`adding_up.py`). A row that only has the label, or
only adds up (`unmarked.py`), is kept and asked about.
"""

import numpy as np

from engine.data.cells import Floats, Indices, Mask, is_filled, spread
from engine.data.field import Kind
from engine.reading.grid import rows_of
from engine.reading.layout.body import Body, Finding, Reason
from engine.reading.layout.profile import SAMPLED_ROWS
from engine.reading.layout.totals.adding_up import adding_up
from engine.reading.layout.totals.labels import find_labels
from engine.reading.layout.totals.unmarked import unmarked_sums

_WORD_COLUMNS = 6  # the first ones, in which a gap makes a row a suspect
_MOST_SUSPECTS = 0.5  # of the rows: more are the table itself
_SHARE_ADDING_UP = 0.75  # of the suspects; if fewer do, they may do so by chance
# Points of evidence, as `adding_up` gives them.
_PROOF_IN_SPARSE_ROWS = 2
_PROOF_IN_FULL_ROWS = 3
_PROOF_AGAINST_CHANCE = 4
_ROWS_TO_TRUST_A_LABEL = 4  # in fewer, nothing shows which cells a row usually fills
_ROWS_FOR_UNMARKED_SUMS = 5
# A long table is added up in full only if its start shows a reason to.
_LONG_TABLE = 10_000
_SUSPECTS_TRIED = 30
_ROWS_TRIED = 2_000
_LARGE_END = 10  # times the sum of a sample of the rows


def find_totals(body: Body) -> list[Finding]:
    search = _Search(body)
    if search.columns:
        for suspects in search.kinds_of_suspects():
            search.try_suspects(suspects)
        if search.count >= _ROWS_FOR_UNMARKED_SUMS:
            search.try_unmarked_rows()
    return search.findings()


class _Search:
    """Each mask has a place for each row of the body."""

    def __init__(self, body: Body) -> None:
        self.body, self.count = body, len(body.data)
        self.columns = body.columns_to_add_up()
        self._numbers: dict[int, list[Floats]] = {}
        self.is_sparse = body.grid.fill[body.data] < body.usual_fill
        self.labels = find_labels(body, self.is_sparse)
        self.lacks_word = _lacking_words(body, self.is_sparse)
        # What has been found so far:
        self.is_total = np.zeros(self.count, bool)
        # A full row with other words beside its label is a firm, such as "Total Roofing".
        is_a_name = ~self.labels.is_bare & ~self.is_sparse & (len(body.columns_of(Kind.TEXT)) > 2)
        self.is_doubted = self.labels.is_labelled & ~is_a_name
        self.is_no_case = self.labels.is_bare.copy()  # so it goes even from a file to be scored

    def kinds_of_suspects(self) -> list[Mask]:
        """The labelled rows, the wordless ones, and those without a word in each one column."""
        is_wordless = np.logical_and.reduce(self.lacks_word)
        return [self.labels.is_labelled, is_wordless, *self.lacks_word]

    def try_suspects(self, suspects: Mask) -> None:
        if not self._are_worth_adding_up(suspects):
            return
        labels = self.labels
        adds_up, evidence = adding_up(self._first_numbers(self.count), suspects | self.is_total)
        if adds_up[suspects].mean() < _SHARE_ADDING_UP:
            adds_up &= (evidence >= _PROOF_AGAINST_CHANCE) | (labels.is_bare & ~labels.is_category)
        adds_up &= ~self.is_total
        self.is_total |= adds_up & self._is_proven(adds_up, evidence)
        self.is_doubted |= adds_up & (evidence > 0)
        is_lone_labelled_row = adds_up.sum() == 1 and labels.is_labelled[adds_up].any()
        if not is_lone_labelled_row:  # which may be a firm called "Total Wine"
            self.is_no_case |= adds_up

    def try_unmarked_rows(self) -> None:
        is_searched_in_full = self.count <= _LONG_TABLE or self._has_large_end()
        sums = self._unmarked_sums(self.count if is_searched_in_full else _ROWS_TRIED)
        if sums.any() and not is_searched_in_full:
            sums = self._unmarked_sums(self.count)
        if not sums.any():
            return
        self.is_doubted |= sums
        if sums.sum() == 1:
            self.is_total |= sums & self.is_sparse

    def findings(self) -> list[Finding]:
        rows, is_total = self.body.data, self.is_total
        is_foot = is_total & self.labels.is_bare & (rows == rows[-1])  # too usual to ask about
        is_doubted = self.is_doubted & ~is_total
        are_categories = self.labels.is_category[is_doubted].all()
        return [
            Finding(rows[is_foot], Reason.TOTAL, urgent=False),
            Finding(rows[is_total & self.is_no_case & ~is_foot], Reason.TOTAL, urgent=True),
            Finding(
                rows[is_total & ~self.is_no_case], Reason.TOTAL, urgent=True, could_be_case=True
            ),
            Finding(rows[is_doubted], Reason.TOTAL, urgent=not are_categories, is_unsure=True),
        ]

    def _first_numbers(self, length: int) -> list[Floats]:
        if length not in self._numbers:
            rows = self.body.data[:length]
            self._numbers[length] = [self.body.numbers(column, rows) for column in self.columns]
        return self._numbers[length]

    def _are_worth_adding_up(self, suspects: Mask) -> bool:
        """Of many suspects, half of the first ones must add up."""
        if not (suspects & ~self.is_total).any() or suspects.mean() > _MOST_SUSPECTS:
            return False
        length = int(np.searchsorted(np.cumsum(suspects), _SUSPECTS_TRIED)) + 1
        if length >= self.count:
            return True
        adds_up, _ = adding_up(self._first_numbers(length), (suspects | self.is_total)[:length])
        return bool(adds_up.sum() >= _SUSPECTS_TRIED / 2)

    def _is_proven(self, adds_up: Mask, evidence: Indices) -> Mask:
        """By the evidence of all the rows together, a point each at least; or by a row's label."""
        needed = np.where(self.is_sparse, _PROOF_IN_SPARSE_ROWS, _PROOF_IN_FULL_ROWS)
        by_numbers = evidence[adds_up].sum() >= np.maximum(needed, adds_up.sum())
        by_bare_label = self.labels.is_bare & (evidence > 0)
        has_no_other_word = self.is_sparse & ((~self.lacks_word).sum(axis=0) <= 1)
        by_lone_label = self.labels.is_labelled & has_no_other_word
        return by_numbers | by_bare_label | (by_lone_label & (self.count >= _ROWS_TO_TRUST_A_LABEL))

    def _unmarked_sums(self, length: int) -> Mask:
        return unmarked_sums(self.body, self._first_numbers(length), ~self.is_total[:length])

    def _has_large_end(self) -> bool:
        """Whether the first or the last row of a long table could be the sum of the rest."""
        rows = self.body.data[spread(self.count, SAMPLED_ROWS)]
        sizes = np.abs(np.nan_to_num([self.body.numbers(column, rows) for column in self.columns]))
        ends, between = sizes[:, [0, -1]], sizes[:, 1:-1]
        return bool((ends.max(axis=1) > _LARGE_END * between.sum(axis=1)).any())


def _lacking_words(body: Body, is_sparse: Mask) -> Mask:
    """For each of the first columns of words or dates, the sparse rows that are empty there."""
    worded = body.columns_of(Kind.TEXT, Kind.DATE)[:_WORD_COLUMNS] if is_sparse.any() else []
    filled = [is_filled(rows_of(body.grid.columns[column], body.data)) for column in worded]
    return is_sparse & ~np.array(filled, bool).reshape(len(worded), len(body.data))
