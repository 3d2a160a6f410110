"""A segment's name and note, and its answer where the user knows better than the tree."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import describe, plain_label
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import Choice, form
from engine.learning.segment_notes import notes_with, placed_notes
from engine.model.conditions import rule_of, rule_text
from engine.model.node import Node

LONGEST_NAME = 80


class NamingDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, node: Node) -> None:
        super().__init__(parent, f"Segment {node.segment}")
        self._document, self._node, tree = document, node, node.tree
        self.name = QLineEdit(node.name or "", maxLength=LONGEST_NAME)
        describe(self.name, "Name", "Shown in the picture, and given to scored rows.")
        self.note = QPlainTextEdit(tree.policy.notes.get(node.id, ""), tabChangesFocus=True)
        describe(self.note, "Note", "For you and your colleagues. It is saved with the project.")
        self.note.setFixedHeight(5 * self.line_height)
        self.answer = Choice("Answer", "What the segment's rows are answered.", lambda _: None)
        fields = form()
        fields.addRow("Name", self.name)
        fields.addRow("Note", self.note)
        if tree.target.choices:
            own = tree.with_policy(replace(tree.policy, answers={})).node(node.id).answer_text
            why = "pays best" if tree.policy.payoffs else "is the tree’s answer"
            entries: dict[str | None, str] = {None: f"{own}, which {why}"}
            for code in tree.target.choice_order:
                label, deed = tree.target.choices[code], tree.target.answer_text(code)
                entries[label] = (
                    f"{label}, by hand" if deed == label else f"{deed} ({label}), by hand"
                )
            self.answer.show_value(
                node.prediction if node.id in tree.policy.answers else None, entries
            )
            fields.addRow("Answer", self.answer)
        rule = plain_label(rule_text(rule_of(node)[:12], most=8), muted=True)
        self.lay_out(rule, fields, self.button_box)
        self.setMinimumWidth(26 * self.line_height)
        document.tree_changed.connect(self.reject)

    def accept(self) -> None:
        said = {"name": self.name.text(), "note": self.note.toPlainText()}
        document = self._document
        placed = placed_notes(self._node.tree, document.spec, document.table)
        notes = notes_with(placed, self._node, answer=self.answer.value, **said)
        super().accept()
        document.set_spec("Change Segment", notes=notes)
