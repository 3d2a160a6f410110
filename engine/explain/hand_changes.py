"""What the user changed by hand, in words."""

from dataclasses import dataclass, replace

from engine.learning.hand_change import Change, Edit
from engine.learning.segment_notes import leaf_of
from engine.learning.spec import SegmentNote, TreeSpec
from engine.learning.study import Study
from engine.model.addresses import Address, node_at
from engine.model.conditions import branch_condition, rule_of, rule_text
from engine.model.node import Node
from engine.phrases import listed, quoted

MOST_NAMED = 6  # categories of a branch, or branches of a split
DEEDS = {
    Change.PRUNE: "Pruned the branches",
    Change.RESTORE: "Restored the pruned branches",
    Change.GROW_ONE_LEVEL: "Grew one more level",
    Change.GROW_FULLY: "Grew the branches fully",
}


@dataclass(frozen=True)
class HandChange:
    text: str
    shows: bool  # False where pruning or a later change has taken its effect away
    source: Edit | SegmentNote

    def undone(self, spec: TreeSpec) -> TreeSpec:
        """Without this change alone."""
        notes = (replace(n, answer=None) if n is self.source else n for n in spec.notes)
        return replace(
            spec,
            edits=tuple(edit for edit in spec.edits if edit is not self.source),
            notes=tuple(note for note in notes if not note.is_empty),
        )


def has_changes(spec: TreeSpec) -> bool:
    return bool(spec.edits) or any(note.answer is not None for note in spec.notes)


def changes_by_hand(study: Study) -> list[HandChange]:
    """The edits in the order in which they were made, then the answers set by hand."""
    nodes = [_node_on_show(study, edit.address) for edit in study.edits]
    pairs = list(zip(study.edits, nodes, strict=True))
    last_split = {node.id: edit for edit, node in pairs if node and edit.change is Change.SPLIT}
    changes = []
    for edit, node in pairs:
        shows = node is not None and node.is_leaf == (edit.change is Change.PRUNE)
        deed, details = DEEDS.get(edit.change, f"Split on {quoted(str(edit.column))}"), ""
        if edit is study.edits[0] and edit == Edit((), Change.PRUNE):
            changes.append(HandChange("Started from an empty tree.", True, edit))
            continue
        if edit.change is Change.SPLIT and node and (split := node.split):
            shows = shows and last_split[node.id] is edit and split.field.name == edit.column
            conditions = (branch_condition(split, c.branch) for c in node.listed(node.children))
            labels = [condition.listing(MOST_NAMED) for condition in conditions] if shows else []
            details = ": " + " | ".join(labels[:MOST_NAMED] + ["…"] * (len(labels) > MOST_NAMED))
        changes.append(_worded(deed, details, edit, node, shows))
    for note, placed in zip(study.spec.notes, study.notes, strict=True):
        if note.answer is not None:
            node = leaf_of(study.tree, placed)
            deed = f"Set the answer to {quoted(note.answer)}"
            changes.append(_worded(deed, "", note, node, node is not None))
    return changes


def _node_on_show(study: Study, address: Address) -> Node | None:
    node = node_at(study.tree, address)
    return None if node is None or node.is_ghost else node


def _worded(
    deed: str, details: str, source: Edit | SegmentNote, node: Node | None, shows: bool
) -> HandChange:
    if not source.address:
        place = "at the top"
    elif node:
        place = f"where {rule_text(rule_of(node), MOST_NAMED)}"
    else:
        columns = dict.fromkeys(quoted(turn.column) for turn in source.address)
        place = f"below {listed(list(columns), most=MOST_NAMED)}"
    ending = f"{details}." if shows else ". This no longer shows in the tree."
    return HandChange(f"{deed} {place}{ending}", shows, source)
