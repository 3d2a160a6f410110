"""Which segment a name, a note or an answer by hand belongs to, once the tree has changed."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.data.field import Field
from engine.data.table import Table
from engine.data.words import tidy
from engine.kernels.arrays import Flags, Floats
from engine.learning.amounts import rows_with_amounts
from engine.learning.spec import SegmentNote, TreeSpec
from engine.model.addresses import Address, Turn, address_of, node_at
from engine.model.node import Node
from engine.model.prediction import rows_at
from engine.model.tree import Tree

# Two rules mean the same if, of today's rows that meet either, this share meets both.
LEAST_IN_COMMON = 0.9

Notes = tuple[SegmentNote, ...]


def placed_notes(tree: Tree, spec: TreeSpec, table: Table | None) -> Notes:
    """The spec's notes, each moved to the leaf that means the same. The others stay as they are."""
    notes = list(spec.notes)
    taken = {leaf.id for note in notes if (leaf := leaf_of(tree, note))}
    for position, note in enumerate(spec.notes):
        node = with_same_turns(tree, note.address) or node_at(tree, note.address)
        if table is None or node is None or not _is_segment(node) or node.id in taken:
            continue
        if _share_in_common(node, note, table, spec) >= LEAST_IN_COMMON:
            notes[position] = moved_to(node, note)
            taken.add(node.id)
    return tuple(notes)


def leaf_of(tree: Tree, note: SegmentNote) -> Node | None:
    """The leaf with the note's very rule. While there is none, the note waits for its return."""
    node = with_same_turns(tree, note.address)
    if node is None or not _is_segment(node):
        return None
    own = moved_to(node, note)
    ways = [set(zip(each.address, each.blank_shares, strict=False)) for each in (own, note)]
    return node if ways[0] == ways[1] else None


def moved_to(leaf: Node, note: SegmentNote) -> SegmentNote:
    shares = tuple(float(split.blank_shares[branch]) for split, branch in leaf.turns)
    return replace(note, address=address_of(leaf), blank_shares=shares)


def notes_with(notes: Notes, leaf: Node, **changes: Any) -> Notes:
    """Placed `notes` with this leaf's name, note or answer changed. One that says nothing goes."""
    if changes.get("answer") is not None:
        leaf.tree.target.choice_named(changes["answer"])
    own = [note for note in notes if leaf_of(leaf.tree, note) == leaf] or [SegmentNote(())]
    placed = moved_to(leaf, own[-1])
    note = replace(placed, **changes)
    note = replace(note, name=tidy(note.name), note=note.note.strip())
    if note == placed:
        return notes
    others = tuple(each for each in notes if each not in own)
    return others if note.is_empty else (*others, note)


def _is_segment(node: Node) -> bool:
    return node.is_leaf and not node.is_ghost


def with_same_turns(tree: Tree, address: Address) -> Node | None:
    """The node that the very same turns lead to, whichever is asked first."""
    node, turns = tree.root, set(address)
    while turns:
        onward = [(child, address_of(child)[-1]) for child in node.children]
        if not (onward := [(child, turn) for child, turn in onward if turn in turns]):
            return None
        node = onward[0][0]
        turns.remove(onward[0][1])
    return node


def _share_in_common(leaf: Node, note: SegmentNote, table: Table, spec: TreeSpec) -> float:
    """Of the cases under the note's rule or the leaf's, which ask about the same columns."""
    has_target = table.included & ~np.isnan(table.values_as(leaf.tree.target.field))
    rows, counts, _ = rows_with_amounts(table, has_target, *spec.amounts(table))
    then, now = np.zeros((2, table.row_count))
    reached, shares = rows_at(leaf, table, rows)
    then[rows], now[reached] = 1, shares
    fields = {split.field.name: split.field for split, _ in leaf.turns}
    blank_shares = note.blank_shares or moved_to(leaf, note).blank_shares
    for turn, blank_share in zip(note.address, blank_shares, strict=False):
        values = table.values_as(fields[turn.column])
        then *= np.where(np.isnan(values), blank_share, _takes(turn, fields[turn.column], values))
    cases = np.ones(table.row_count) if counts is None else counts
    if not (in_either := np.maximum(then, now) @ cases):
        return float(set(note.address) == set(address_of(leaf)))
    return float(np.minimum(then, now) @ cases / in_either)


def _takes(turn: Turn, field: Field, values: Floats) -> Flags:
    if turn.blanks_only:
        return np.zeros(len(values), bool)
    if turn.categories:
        names = set(turn.categories)
        return np.isin(values, [n for n, name in enumerate(field.categories) if name in names])
    low, high = turn.bounds
    return (values > low) & (values <= high)
