"""A table with its tree: what the window shows and a project file keeps."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from engine.data.table import Table
from engine.errors import UserError
from engine.kernels.arrays import Floats, Longs
from engine.learning.answering import checked_formulas, with_answer_policy
from engine.learning.edits import Change, Edit, applied, is_within
from engine.learning.fit import Fit
from engine.learning.fitting import fit_table
from engine.learning.pricing import class_that_action_awaits, class_that_money_awaits
from engine.learning.segment_notes import Notes, leaf_of, placed_notes
from engine.learning.spec import TreeSpec
from engine.messages import Message, say
from engine.model.addresses import node_at
from engine.model.node import Node
from engine.model.prediction import rows_at
from engine.model.tree import Tree
from engine.notices import Notice
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    spec: TreeSpec
    fit: Fit
    tree: Tree  # `fit.tree` with the spec's edits and decisions
    idle_edits: int = 0  # of `edits`, those that have no place in this tree

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.spec.edits

    @property
    def holdout_stamp(self) -> int:
        return zlib.crc32(self.fit.holdout_rows.tobytes())

    @property
    def edits_saw_holdout(self) -> bool:
        """Whether a change was made by hand before these rows were held out."""
        stamps = {edit.holdout_stamp for edit in self.edits} - {None}
        return self.is_edited and bool(stamps - {self.holdout_stamp})

    @property
    def is_edited(self) -> bool:
        return len(self.edits) > self.idle_edits

    @cached_property
    def notes(self) -> Notes:
        """The spec's, each at its segment of this tree if it has one."""
        return placed_notes(self.tree, self.spec, self.table)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*(Notice(each, urgent=True) for each in self._unmet_decisions()), *self.fit.notices)

    def _unmet_decisions(self) -> Iterator[Message]:
        """What the user decided that has no place in this tree."""
        if self.idle_edits:
            yield say("tree.idle_edits", count=self.idle_edits)
        if lost := [note for note in self.notes if leaf_of(self.tree, note) is None]:
            names = [note.name for note in lost if note.name]
            yield say(
                "tree.lost_named_segments" if names else "tree.lost_segments",
                count=len(lost),
                names=names,
            )
        if gone := class_that_money_awaits(self.tree.target.field, self.spec):
            is_partly_used = bool(self.tree.policy.payoffs)
            yield say("tree.some_money_idle" if is_partly_used else "tree.money_idle", label=gone)
        elif gone := class_that_action_awaits(self.tree.target, self.spec.action):
            yield say("tree.action_idle", label=gone)
        for problem in self._formula_problems:
            yield say("tree.formula_idle", problem=problem)

    @cached_property
    def _formula_problems(self) -> list[str]:
        return [str(error) for error in checked_formulas(self.spec, self.table)[1]]

    def rows_at(self, node: Node) -> tuple[Longs, Floats]:
        """The training rows at a node, and the share of each."""
        return rows_at(node, self.table, self.fit.training_rows)


def study_table(table: Table, spec: TreeSpec, progress: Progress | None = None) -> Study:
    """Grow the spec's tree on the table that `Work.table_for` gives, with the edits that apply."""
    progress = progress or Progress()
    return with_edits(table, spec, fit_table(table, spec, progress), progress)


def with_decisions(study: Study, spec: TreeSpec) -> Study:
    """The study of a spec of the same `shape`, without growing anything."""
    tree = with_answer_policy(study.tree, spec, study.table, study.fit)
    is_same = tree is study.tree and spec == study.spec
    return study if is_same else replace(study, spec=spec, tree=tree)


def with_edits(table: Table, spec: TreeSpec, fit: Fit, progress: Progress) -> Study:
    edits, tree, idle = spec.edits, fit.tree, set[int]()
    for position, edit in enumerate(edits):
        try:
            before, (tree, kept) = tree, applied(edit, tree, table, fit, progress)
        except UserError:
            idle.add(position)
            continue
        if edit.change is not Change.SPLIT:
            continue
        waiting = sorted(idle)
        idle |= {n for n, id_ in _below(edit, edits[:position], before) if id_ not in kept}
        for earlier in waiting:  # the new split may have brought its node back
            if _lies_below(edits[earlier], edit, tree):
                with suppress(UserError):
                    tree = applied(edits[earlier], tree, table, fit, progress).tree
                    idle.remove(earlier)
    return Study(table, spec, fit, with_answer_policy(tree, spec, table, fit), len(idle))


def with_edit(study: Study, edit: Edit, progress: Progress) -> Study:
    """One more edit. Raises `UserError` if it can't be made."""
    edit = replace(edit, holdout_stamp=study.holdout_stamp)
    table, fit, spec = study.table, study.fit, replace(study.spec, edits=(*study.edits, edit))
    tree = applied(edit, study.tree, table, fit, progress).tree
    if edit.change is Change.SPLIT and any(_lies_below(e, edit, study.tree) for e in study.edits):
        return with_edits(table, spec, fit, progress)
    return Study(table, spec, fit, with_answer_policy(tree, spec, table, fit), study.idle_edits)


def _lies_below(edit: Edit, upper: Edit, tree: Tree) -> bool:
    node = node_at(tree, upper.address)
    return node is not None and len(edit.address) > len(upper.address) and is_within(edit, node)


def _below(upper: Edit, edits: tuple[Edit, ...], tree: Tree) -> Iterator[tuple[int, int]]:
    """The edits that show below another: the position of each, and its node."""
    for position, edit in enumerate(edits):
        node = node_at(tree, edit.address) if _lies_below(edit, upper, tree) else None
        if node and not node.is_ghost:
            yield position, node.id
