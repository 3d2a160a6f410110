"""A table with its tree: what the window shows and a project file keeps."""

from dataclasses import dataclass

from engine.errors import UserError
from engine.kernels.arrays import Floats, Longs
from engine.learning.edits import Edit, applied
from engine.learning.fitting import Fit, fit_table
from engine.model.options import Options
from engine.model.prediction import rows_at
from engine.model.tree import Node, Tree
from engine.notices import Notice
from engine.phrases import counted
from engine.progress import Progress
from engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    fit: Fit
    tree: Tree  # `fit.tree` with the edits made
    edits: tuple[Edit, ...] = ()
    idle_edits: int = 0  # of `edits`, those that have no place in this tree

    @property
    def is_edited(self) -> bool:
        return len(self.edits) > self.idle_edits

    @property
    def notices(self) -> tuple[Notice, ...]:
        if not self.idle_edits:
            return self.fit.notices
        text = (
            f"{counted(self.idle_edits, 'change')} made by hand can't be made to this tree. "
            "Undo goes back; otherwise each returns when its node does."
        )
        return (Notice(text, urgent=True), *self.fit.notices)

    def rows_at(self, node: Node) -> tuple[Longs, Floats]:
        """The training rows at a node, and the share of each."""
        return rows_at(node, self.table, self.fit.training_rows)


def study_table(
    table: Table, options: Options, edits: tuple[Edit, ...] = (), progress: Progress | None = None
) -> Study:
    """Grow the tree of the table's target, and make the edits that still apply."""
    progress = progress or Progress()
    return with_edits(table, fit_table(table, None, options, progress), edits, progress)


def with_edits(table: Table, fit: Fit, edits: tuple[Edit, ...], progress: Progress) -> Study:
    tree, idle = fit.tree, 0
    for edit in edits:
        try:
            tree = applied(edit, tree, table, fit, progress)
        except UserError:
            idle += 1
    return Study(table, fit, tree, edits, idle)


def with_edit(study: Study, edit: Edit, progress: Progress) -> Study:
    """One more edit. Raises `UserError` if it can't be made."""
    tree = applied(edit, study.tree, study.table, study.fit, progress)
    return Study(study.table, study.fit, tree, (*study.edits, edit), study.idle_edits)
