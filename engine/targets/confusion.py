"""The confusion matrix with each class's recall, precision and F1, for every medium."""

from dataclasses import dataclass, replace

import numpy as np

from engine.data.field import Field
from engine.kernels.arrays import Floats, LongGrid
from engine.phrases import quoted
from engine.results.grid import Grid, GridColumn, Medium
from engine.results.value_kinds import FINE_SHARE, WHOLE

# On a page:
MOST_CROSSED = 5  # of more classes, only the commonest mistakes are counted
MOST_MISTAKES = 12
MOST_CLASSES = 60


@dataclass(frozen=True, eq=False)
class Confusion:
    """Arrays go by class code."""

    field: Field
    counts: LongGrid  # real rows, by true class and then by answer
    recall: Floats
    precision: Floats
    f1: Floats
    is_weighted: bool  # the three shares, unlike the counts

    @property
    def classes(self) -> tuple[str, ...]:
        return self.field.categories

    def cell_name(self, actual: int, answered: int) -> str:
        return f"really {quoted(self.classes[actual])}, answered {quoted(self.classes[answered])}"

    def measures(self) -> list[GridColumn]:
        found = "Of the rows that really are this class, the share that the tree finds."
        right = "When the tree answers this class, how often it is right."
        both = "Recall and precision in one figure, which is high only if both are."
        return [
            GridColumn("recall", "Found (recall)", FINE_SHARE, self.recall, found),
            GridColumn("precision", "Right (precision)", FINE_SHARE, self.precision, right),
            GridColumn("f1", "F1", FINE_SHARE, self.f1, both, Medium.WINDOW | Medium.COMMAND),
        ]

    def grid(self, medium: Medium) -> Grid:
        """A row for each true class."""
        order, sizes = list(self.field.display_order()), self.counts.sum(axis=1)
        names = GridColumn.of_words("class", "Really", self.classes)
        names = replace(names, titles={Medium.COMMAND: "Really \\ answered"})
        answered = [
            GridColumn(
                f"answered_{code}",
                f"Answered {quoted(self.classes[code])}",
                WHOLE,
                self.counts[:, code],
                shown=Medium.COMMAND | Medium.HANDOUTS.only_if(len(order) <= MOST_CROSSED),
                titles={Medium.COMMAND: self.classes[code]},
            )
            for code in order
        ]
        if medium in Medium.HANDOUTS and len(order) > MOST_CLASSES:
            largest = set(np.argsort(-sizes, kind="stable")[:MOST_CLASSES].tolist())
            order = [code for code in order if code in largest]
            names = replace(names, title=f"Really (the {MOST_CLASSES} largest classes)")
        rows = GridColumn("rows", "Rows", WHOLE, sizes, shown=Medium.HANDOUTS)
        return Grid([names, rows, *answered, *self.measures()], order).for_medium(medium)

    def commonest_mistakes(self) -> Grid | None:
        """None where a page has room for all the counts, or nothing was wrong."""
        wrong = np.where(np.eye(len(self.classes), dtype=bool), 0, self.counts)
        if len(self.classes) <= MOST_CROSSED or not wrong.any():
            return None
        count = min(MOST_MISTAKES, int(np.count_nonzero(wrong)))
        worst = np.argsort(-wrong, axis=None, kind="stable")[:count]
        actual, answered = np.unravel_index(worst, wrong.shape)
        columns = [
            GridColumn.of_words("class", "Really", [self.classes[code] for code in actual]),
            GridColumn.of_words("answer", "Answered", [self.classes[code] for code in answered]),
            GridColumn("rows", "Rows", WHOLE, wrong[actual, answered]),
        ]
        return Grid(columns, range(count))
