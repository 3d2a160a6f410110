"""A case's answer with its reasons, or the question that stands in its way."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette

from dtree_gui.panels.what_if.answer_parts import LinkRow, ProbabilityBars, Stack, remark, shortened
from dtree_gui.panels.what_if.chip_editor import LEAVE_OUT
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import describe, plain_label, show_text
from engine.cases.answer import Answer, unused_inputs
from engine.cases.parts import Line, Part

LONGEST_EXPLANATION = 900
MOST_CHOICES = 5  # the chip lists them all


class AnswerView(Stack):
    """What must be read with the answer. The panel places `result`, `reason` and `more`."""

    text_chosen = Signal(str)  # a whole line
    rows_wanted = Signal()

    def __init__(self) -> None:
        self.result, self.warnings, self.reason = plain_label(), plain_label(), plain_label()
        self.choices, self.bars, self.remarks = Stack(), ProbabilityBars(), plain_label(muted=True)
        self.paths = Stack(spacing=4)
        super().__init__([self.warnings, self.choices], spacing=4)
        tip = "Shows in the table the rows that this answer was learnt from."
        self.rows_link = LinkRow("Show the rows behind it", tip, self.rows_wanted.emit)
        self.more = Stack([self.bars, self.remarks, self.paths, self.rows_link], spacing=4)
        self.result.setObjectName("example_result")
        describe(
            self.result,
            "Answer",
            "What the tree predicts. The true figure is likely to lie in the range.",
        )
        self.warnings.setForegroundRole(QPalette.ColorRole.BrightText)
        for label in (self.result, self.warnings, self.reason, self.remarks):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def show_message(self, text: str, is_error: bool = False) -> None:
        role = QPalette.ColorRole
        self._show_result(text, role.BrightText if is_error else role.PlaceholderText)
        for part in (self.warnings, self.reason):
            show_text(part, "")
        self.choices.fill([])

    def show_problem(self, line: Line, is_finished: bool) -> None:
        """One at a time, and quietly while it may only be half typed."""
        first = line.problems[0]
        self.show_message(shortened(first.problem), is_error=is_finished)
        self.choices.fill(self._choices(line, first))

    def show_answer(self, line: Line, answer: Answer, has_rows: bool) -> None:
        text = "\n".join(filter(None, [shortened(answer.caveat), shortened(answer.headline)]))
        self._show_result(text, QPalette.ColorRole.WindowText, is_bold=not answer.caveat)
        show_text(self.warnings, shortened(" ".join(answer.warnings), LONGEST_EXPLANATION))
        self.choices.fill([])
        has_one_leaf = len(answer.case_path.leaves) == 1
        reason = f"{shortened(answer.reason)} {answer.support}" if has_one_leaf else ""
        show_text(self.reason, reason)
        target = answer.case_path.tree.target
        self.bars.show_probabilities(answer.probabilities, target.orange_class)
        remarks = [] if has_one_leaf else [answer.support, answer.reason]
        remarks += [*answer.remarks, unused_inputs(answer.case_path)]
        show_text(self.remarks, shortened(" ".join(remarks).strip(), LONGEST_EXPLANATION))
        self.paths.fill(remark(path, muted=False) for path in answer.forks)
        self.rows_link.setVisible(has_rows)

    def _choices(self, line: Line, part: Part) -> list[LinkRow]:
        tip = f"In place of “{shortened(line.text_of(part), 60)}”."
        return [
            LinkRow(choice or LEAVE_OUT, tip, partial(self._choose, line, part, choice))
            for choice in part.choices[:MOST_CHOICES]
        ]

    def _choose(self, line: Line, part: Part, choice: str) -> None:
        self.text_chosen.emit(line.with_choice(part, choice))

    def _show_result(self, text: str, ink: QPalette.ColorRole, is_bold: bool = False) -> None:
        self.result.setText(text)
        self.result.setFont(theme.scaled_font(1.15 if is_bold else 1.0, bold=is_bold))
        self.result.setForegroundRole(ink)
