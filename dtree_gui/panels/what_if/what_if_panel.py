"""The What if panel: type a case, see its answer, and find out what would change it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from dtree_gui.panels.what_if.advice import Advice
from dtree_gui.panels.what_if.answer_parts import Stack
from dtree_gui.panels.what_if.answer_view import AnswerView
from dtree_gui.panels.what_if.chip_editor import ChipEditor
from dtree_gui.panels.what_if.chips import Chip, Chips, contents_of
from dtree_gui.panels.what_if.line import CaseBox
from dtree_gui.panels.what_if.pins import PinnedList
from dtree_gui.state.document import Document
from dtree_gui.state.selection import RowFilter
from dtree_gui.widgets.basics import (
    Collapsible,
    action,
    icon_button,
    scrolling,
    whole_height,
)
from dtree_gui.widgets.layouts import hbox, vbox
from engine.cases.answer import Answer, classify_line
from engine.cases.completion import example_for
from engine.cases.formula_inputs import inputs_behind
from engine.cases.parsing import read_line
from engine.cases.parts import Line
from engine.cases.pinned import compare_cases
from engine.cases.rows import row_as_text, rows_behind
from engine.cases.vocabulary import Vocabulary
from engine.model.conditions import fractional_columns
from engine.model.tree import Tree

Result = TypeVar("Result")

LANES = WORDS, ANSWER, PINS, ROWS = [f"case {part}" for part in ("words", "answer", "pins", "rows")]
PAUSE_MS = 200  # after a key, before the slower advice is sought
LAYOUT_MS = 30
LARGEST_SHARE, NODE_PANEL_LINES = 0.55, 32  # it shares its height with the Node panel
MOST_LINES = 24  # enough for an answer and an open section
QUICK_SIZE = 5_000  # see `_size`
MARGIN = 9
INVITATION = "Type a case, or press Return to try the example."


class WhatIfPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.answer: Answer | None = None
        self._words: Vocabulary | None = None  # of the tree on show, once they are ready
        self._example = ""
        self._is_outdated = False
        self._pinned_shown: tuple[str, ...] | None = None
        self._row_awaited: int | None = None
        self._keys = QTimer(self, singleShot=True, interval=0)  # keys that queued are read as one
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._build()
        tip = "Type a case to classify."
        self.try_case = action(self, "Try a Ca&se", self.start_typing, "Ctrl+E", tip=tip)
        self._keys.timeout.connect(partial(self._classify, is_finished=False))
        self._pause.timeout.connect(self._after_pause)
        self.input.typed.connect(self._keys.start)
        self.input.submitted.connect(self._submit)
        self.input.too_long.connect(self._refuse)
        for typed in (self.input.typed, self.input.submitted):
            typed.connect(lambda: self.area.ensureVisible(0, 0))
        for source in (self.view, self.pins, self.advice):
            source.text_chosen.connect(self._choose)
        self.view.rows_wanted.connect(self._show_rows)
        self.advice.column_found.connect(self._recommend)
        self.chips.clicked.connect(self._edit)
        self.chips.removed.connect(self._remove)
        document.opened.connect(lambda: self.input.setText(""))
        document.table_changed.connect(self._forget_row)
        document.tree_changed.connect(self._follow_tree)
        document.work_changed.connect(self._follow_pins)
        document.selection.row_sent.connect(self._take_row)
        self._follow_tree()

    def _build(self) -> None:
        self.input, self.view, self.chips = CaseBox(), AnswerView(), Chips()
        self.editor = ChipEditor(self, self._rewrite)
        self.clear = icon_button("close", "Clear the case", partial(self._choose, ""))
        self.pin = icon_button("pin", "Pin this case, to compare it", self._pin)
        self.clear.hide()
        self.pin.hide()
        self.advice, self.pins = Advice(self.document.jobs), PinnedList(self.document)
        self.folds = {
            name: Collapsible(title, Stack([content]), tip)
            for name, title, content, tip in [
                ("changes", "What would change the answer", self.advice, "Click one to apply it."),
                ("more", "More about this answer", self.view.more, "Its rows and its paths."),
                ("pins", "Pinned cases", self.pins, "Cases that follow the tree as it changes."),
            ]
        }
        self.folds["pins"].heading.setChecked(True)
        self.body = QWidget()
        folds = vbox(*self.folds.values(), spacing=0)
        parts = self.view, self.chips, self.view.reason, folds
        vbox(*parts, on=self.body, margins=(MARGIN, 0, 3, 6), spacing=6).addStretch(1)
        self.area = scrolling(self.body)
        self.area.setMinimumHeight(self.fontMetrics().height())
        buttons = [(button, Qt.AlignmentFlag.AlignTop) for button in (self.clear, self.pin)]
        top = hbox(self.input, *buttons, margins=(MARGIN, 3, 6, 0), spacing=2)
        self.view.result.setContentsMargins(MARGIN, 2, MARGIN, 0)
        vbox(top, self.view.result, (self.area, 1), on=self, spacing=4)

    def wanted_height(self, room: int) -> int:
        """With a case, all it may have: growing later would move what is under the pointer."""
        most = min(round(LARGEST_SHARE * room), MOST_LINES * self.fontMetrics().height())
        if self.input.text() or self.document.work.pinned:
            return most
        whole = self.area.y() + whole_height(self.body, self.body.width())
        spare = min(room // 3, room - NODE_PANEL_LINES * self.fontMetrics().height())
        return min(max(whole, spare), most)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Room is left for the scroll bar, so that no line wraps anew when it comes.
        self.body.setFixedWidth(self.width() - self.area.verticalScrollBar().sizeHint().width())
        QTimer.singleShot(0, self, self.input.place_offers)

    def start_typing(self) -> None:
        self.document.selection.view_wanted.emit("what-if")
        self.input.setFocus()
        self.input.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_outdated:
            self._follow_tree()

    def _run(
        self, lane: str, size: int, work: Callable[[], Result], take: Callable[[Result], None]
    ) -> bool:
        """Small work is done at once, so that nothing flickers. Returns whether it was."""
        self.document.jobs.drop(lane)
        if size <= QUICK_SIZE:
            take(work())
        else:
            self.document.jobs.start(lane, lambda _: work(), take)
        return size <= QUICK_SIZE

    def _follow_tree(self) -> None:
        document, tree = self.document, self.document.tree
        document.jobs.drop(*LANES)
        self._words = self.input.understood = self._pinned_shown = None
        self._is_outdated = not self.isVisible()
        self.try_case.setEnabled(tree is not None)
        if tree is None or self._is_outdated:
            self._show_nothing("" if tree else "A case can be tried once there is a tree.")
            return
        table = document.study.table if document.study else None
        sample = document.source.sample if document.source else None

        def learn() -> tuple[Vocabulary, str]:
            words = Vocabulary(tree, table)
            words.prepare()
            return words, example_for(tree, words, sample.example if sample else "")

        cells = table.row_count * len(tree.features) if table else 0
        if not self._run(WORDS, _size(tree) + cells // 10, learn, self._take_words):
            self._show_nothing("")

    def _take_words(self, found: tuple[Vocabulary, str]) -> None:
        self._words, self._example = found
        self.input.show_example(self._example)
        self._follow_pins()
        if self._row_awaited is None:
            self._classify()
        else:
            self._take_row(self._row_awaited)

    def _show_nothing(self, message: str) -> None:
        self._forget_answer()
        self.editor.hide()
        self.view.show_message(message)
        self.chips.show_contents([])
        for fold in self.folds.values():
            fold.hide()
        if not self.document.tree:
            self.input.show_example("")

    def _forget_answer(self, keeps_light: bool = False) -> None:
        self.answer = None
        self.document.jobs.drop(ROWS)
        self.advice.forget()
        self.pin.setEnabled(False)
        if self.document.selection.lit and not keeps_light:
            self.document.selection.light({})

    def _submit(self) -> None:
        if not self.input.text().strip() and self._words:
            self.input.setText(self._example)
        self._classify()

    def _refuse(self, pasted: str) -> None:
        if self._words:
            self._forget_answer()
            self.view.show_message(read_line(self._words, pasted).problems[0].problem, True)

    def _rewrite(self, text: str) -> None:
        self.input.setText(text)
        self._classify()

    def _choose(self, text: str) -> None:
        self.input.setFocus()  # what was clicked is about to go
        self._rewrite(text)
        self.area.ensureVisible(0, 0)

    def _edit(self, chip: Chip) -> None:
        if line := self.input.understood:
            self.editor.open_on(chip, line, chip.content)

    def _remove(self, chip: Chip) -> None:
        line, part = self.input.understood, chip.content.part
        if line and part and (part.problem or part.column is None):
            self._rewrite(line.with_choice(part, ""))
        elif line and part and part.column is not None:
            self._rewrite(line.with_parts({part.column: ""}))

    def _take_row(self, row: int) -> None:
        self.document.selection.view_wanted.emit("what-if")
        self._row_awaited = row  # until there is a tree of the table that it is from
        if self._words and (study := self.document.study) and not self.document.is_stale:
            self._row_awaited = None
            self._choose(row_as_text(self._words, study.table, row))

    def _forget_row(self) -> None:
        self._row_awaited = None

    def _classify(self, is_finished: bool = True) -> None:
        self._keys.stop()
        self._pause.stop()
        tree, words, text = self.document.tree, self._words, self.input.text()
        for button in (self.clear, self.pin):
            button.setVisible(bool(text))
        if tree is None or words is None:
            return

        def work() -> tuple[Line, Answer | None]:
            line = read_line(words, text)
            return line, classify_line(tree, line) if line.parts and not line.problems else None

        if not self._run(ANSWER, _size(tree) + len(text), work, partial(self._show, is_finished)):
            self._forget_answer(keeps_light=True)
            self._pause.start()

    def _after_pause(self) -> None:
        if self.answer:
            self.advice.seek()
        elif self.document.jobs.is_busy(ANSWER):  # and the last case's answer is still on show
            self._forget_answer()
            self.view.show_message("Classifying…")

    def _show(self, is_finished: bool, found: tuple[Line, Answer | None]) -> None:
        line, answer = found
        self._forget_answer(keeps_light=answer is not None)
        self.input.understood = line
        for name in ("changes", "more"):
            self.folds[name].setVisible(answer is not None)
        if answer:
            self._show_answer(line, answer)
            if is_finished:
                self.advice.seek()
            else:
                self._pause.start()
        elif line.problems:
            self.view.show_problem(line, is_finished)
        else:
            self.view.show_message(INVITATION if self._example else "Type a case.")
        self._show_chips(line)

    def _show_answer(self, line: Line, answer: Answer) -> None:
        self.answer, case_path = answer, answer.case_path
        has_rows = self.document.study is not None and case_path.main_leaf.rows > 0
        self.view.show_answer(line, answer, has_rows)
        self.advice.take(line, case_path)
        self.pin.setEnabled(bool(line.case or line.limits))
        self.document.selection.light(
            answer.shares, fractional_columns(case_path.tree, case_path.case)
        )

    def _show_chips(self, line: Line, best: int | None = None) -> None:
        words, answer = line.vocabulary, self.answer
        if answer:
            wanted = [*([] if best is None else [best]), *answer.case_path.unknown]
            inputs = (c for each in wanted for c in inputs_behind(answer.case_path.tree, each))
            wanted = list(dict.fromkeys(inputs))
        else:
            wanted = [] if line.parts else [c for c in words.tested_first if c in words.tested]
        self.chips.show_contents(contents_of(line, wanted, has_best=best is not None))

    def _recommend(self, column: int) -> None:
        if line := self.input.understood:
            self._show_chips(line, column)

    def _scroll_to(self, widget: QWidget) -> None:
        """Once the layout has made room for it."""
        QTimer.singleShot(LAYOUT_MS, widget, lambda: self.area.ensureWidgetVisible(widget, 0, 8))

    def _show_rows(self) -> None:
        study, selection = self.document.study, self.document.selection
        if not (study and self.answer):
            return
        case_path = self.answer.case_path
        selection.view_wanted.emit("data")
        if len(case_path.leaves) == 1:
            selection.select(case_path.leaves[0])
            return
        label = f"the {len(case_path.leaves):,} leaves that the case reaches"
        self.document.jobs.start(
            ROWS,
            partial(rows_behind, study, case_path),
            lambda rows: selection.filter_rows(RowFilter(label, rows)),
            "Finding the rows",
        )

    def _pin(self) -> None:
        if self._keys.isActive():
            self._classify()
        if self.answer and (line := self.input.understood):
            self.folds["pins"].heading.setChecked(True)
            self.pins.pin(line.in_full())
            self._scroll_to(self.pins)

    def _follow_pins(self) -> None:
        tree, words, pinned = self.document.tree, self._words, self.document.work.pinned
        if tree is None or words is None or pinned == self._pinned_shown:
            return
        self._pinned_shown = pinned
        size = sum(_size(tree) + len(text) for text in pinned)
        if not self._run(
            PINS, size, partial(compare_cases, tree, words, pinned), self.pins.show_cases
        ):
            self.pins.fill([])
        self.folds["pins"].setVisible(bool(pinned))


def _size(tree: Tree) -> int:
    """Roughly the steps that reading and classifying a case can take."""
    return tree.id_count + sum(5 + len(field.categories) for field in tree.features)
