"""Stepping through pruning's decisions, one at a time."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from dtree_gui.document import Document
from dtree_gui.widgets.basics import icon_button, plain_label, push_button, show_text
from engine.analysis.pruning_steps import decision_text
from engine.analysis.verdict import holdout_sentence
from engine.phrases import counted


class Stepper(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        tip = "See each of pruning's decisions in turn, with its figures."
        self.start = push_button("", tip, lambda: self._go(0))
        self.start.setAccessibleName("Step through the decisions")
        self.back = icon_button("chevron-left", "Previous decision", lambda: self._go_by(-1))
        self.forward = icon_button("chevron-right", "Next decision", lambda: self._go_by(1))
        self.done = push_button("Done", "Back to the finished tree.", lambda: self._go(None))
        self.position, self.text = plain_label(wrap=False), plain_label()
        self.score = plain_label(bold=True)
        self._stepping = QWidget()
        row = QHBoxLayout()
        for widget in (self.back, self.position, self.forward):
            row.addWidget(widget)
        row.addStretch()
        row.addWidget(self.done)
        inner = QVBoxLayout(self._stepping)
        inner.setContentsMargins(0, 0, 0, 0)
        inner.addLayout(row)
        inner.addWidget(self.text)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (self.start, self._stepping, self.score):
            layout.addWidget(part)
        document.tree_changed.connect(self._show)
        document.stale_changed.connect(lambda: self.setEnabled(not document.is_stale))
        self._show()

    def _go(self, step: int | None) -> None:
        self._document.show_step(step)

    def _go_by(self, steps: int) -> None:
        self._go((self._document.step or 0) + steps)

    def _show(self) -> None:
        study, step = self._document.study, self._document.step
        count = len(study.fit.decisions) if study else 0
        had_focus = self.start.hasFocus()
        self.start.setText(f"Step through {counted(count, 'decision')}")
        self._stepping.setVisible(step is not None)
        self.start.setVisible(count > 0 and step is None)
        show_text(self.score, holdout_sentence(study) if study and step is not None else "")
        if not study or step is None:
            return
        self.position.setText(f"{step:,} of {count:,}")
        self.back.setEnabled(step > 0)
        self.forward.setEnabled(step < count)
        self.text.setText(decision_text(study.fit, step - 1) if step else "Before any decision.")
        if had_focus:
            self.forward.setFocus()
