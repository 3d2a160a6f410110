"""Rows that call themselves a total or another statistic."""

from dataclasses import dataclass

import numpy as np

from engine.data.cells import Distinct, Mask, matches, may_hold_letters
from engine.data.field import Kind
from engine.data.word_lists import any_word_for
from engine.reading.grid import rows_of
from engine.reading.layout.body import Body

_LABEL_COLUMNS = 3  # the first columns of words
_SUMMARY_ROWS = 4  # at the foot of a table, such as its mean, median, minimum and maximum
_USES_OF_A_CATEGORY = 3
_SPARSE_SHARE_OF_SUMMARIES = 0.75  # a label whose rows are sparse less often is a category

_GRAND = any_word_for("prefix_of_grand_total")
_SUM = (
    f"(?:{any_word_for('prefix_of_subtotal', 'prefix_of_grand_total')}?-?{any_word_for('total')}"
    f"|{any_word_for('sum_labels')})"
)
_UNSPACED_SUM = any_word_for("unspaced_sum_labels")
_STATISTIC = any_word_for("statistic_labels")
_SUM_LABEL = rf"(?i)^{_SUM}(?:$|[\s:(])|\s{_SUM}:?$|{_UNSPACED_SUM}"  # "Total north", "North total"
_ANY_LABEL = rf"{_SUM_LABEL}|(?:^|\s){_STATISTIC} ?:?$"
_BARE_LABEL = rf"(?i)^(?:{_GRAND} )?(?:{_SUM}|{_STATISTIC}|{_UNSPACED_SUM}) ?:?$"


@dataclass(frozen=True)
class Labels:
    """For each row of a body."""

    is_labelled: Mask
    is_bare: Mask  # the label says nothing else: "Total", and not "Total Wine"
    is_category: Mask  # it comes again and again in rows that are mostly full: "Total loss"


def find_labels(body: Body, is_sparse: Mask) -> Labels:
    is_labelled, is_bare, is_category = np.zeros((3, len(body.data)), bool)
    is_at_foot = np.arange(len(body.data)) >= len(body.data) - _SUMMARY_ROWS
    for column in {0, *body.columns_of(Kind.TEXT)[:_LABEL_COLUMNS]}:
        body.job.check()
        if not may_hold_letters(written := rows_of(body.grid.columns[column], body.data)):
            continue
        cells = Distinct.of(written)
        if not (labels := matches(cells.texts, _ANY_LABEL)).any():
            continue
        has_label, uses = cells.per_row(labels), cells.per_row(cells.counts)
        has_sum_label = cells.per_row(matches(cells.texts, _SUM_LABEL))
        has_bare_label = cells.per_row(matches(cells.texts, _BARE_LABEL))
        are_often_full = is_sparse[has_label].mean() < _SPARSE_SHARE_OF_SUMMARIES
        is_usual = (uses >= _USES_OF_A_CATEGORY) & are_often_full
        # "Max" is a name and "average" a grade, so those need the look of a summary too.
        looks_like_summary = is_sparse | (is_at_foot & has_bare_label & (uses == 1))
        found = has_sum_label | (has_label & ~is_usual & looks_like_summary)
        is_labelled |= found
        is_bare |= found & has_bare_label
        is_category |= found & is_usual
    return Labels(is_labelled=is_labelled, is_bare=is_bare, is_category=is_category)
