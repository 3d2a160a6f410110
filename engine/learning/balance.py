"""Whether a test's groups are alike in their other columns, as chance would make them."""

import numpy as np
import scipy  # its parts load on first use, so the window starts no later

from engine.data.column import Column
from engine.kernels.arrays import Flags, Floats, Longs
from engine.learning.clustering import clustering_of
from engine.learning.dataset import Sample
from engine.messages import say
from engine.notices import Notice, Remedy

FALSE_ALARMS = 0.005  # the chance of this notice, where the groups were drawn at random
BANDS, FEWEST_EXPECTED = 10, 5
MOST_ROWS = 100_000


def balance_notices(sample: Sample) -> list[Notice]:
    rows = sample.content_order[:MOST_ROWS] if sample.target.is_a_difference else sample.rows[:0]
    if not len(rows) or (contrasts := sample.target.contrasts(sample.targets(rows))) is None:
        return []
    sizes, features = sample.sizes(rows) / clustering_of(sample).rows_each, sample.dataset.features
    p_values = {c.name: _p_value(_bands(c, rows), contrasts > 0, sizes) for c in features}
    unlike = [name for name, p in p_values.items() if p < FALSE_ALARMS / len(features)]
    if not (names := tuple(sorted(unlike, key=p_values.__getitem__))):
        return []
    set_aside = Remedy(say("tree.came_after", names=names), ignore=names)
    return [Notice(say("tree.unlike_groups", names=names), (set_aside,), urgent=True)]


def _bands(column: Column, rows: Longs) -> Longs:
    """0 for a blank."""
    values = column.values[rows]
    is_blank = np.isnan(values)
    if not column.field.categories and not is_blank.all():
        cuts = np.unique(np.quantile(values[~is_blank], np.arange(1, BANDS) / BANDS))
        values = np.searchsorted(cuts, values).astype(float)
    return np.where(is_blank, 0, values + 1).astype(np.int64)


def _p_value(bands: Longs, is_treated: Flags, sizes: Floats) -> float:
    """Pearson's test, of the bands that are large enough for it."""
    all_rows, treated = np.bincount(bands, sizes), np.bincount(bands, sizes * is_treated)
    share = treated.sum() / all_rows.sum()
    is_large = all_rows * min(share, 1 - share) >= FEWEST_EXPECTED
    if (freedom := int(is_large.sum()) - 1) < 1:
        return 1.0
    squares = (treated - share * all_rows)[is_large] ** 2 / all_rows[is_large]
    return float(scipy.special.chdtrc(freedom, squares.sum() / (share * (1 - share))))
