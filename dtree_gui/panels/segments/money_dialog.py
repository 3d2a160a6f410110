"""What an action costs and earns, as a sentence with gaps, and what that comes to."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QLayout, QLineEdit, QWidget

from dtree_gui.panels.segments.amount_field import AmountField
from dtree_gui.panels.segments.payoff_grid import PayoffGrid
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import Collapsible, describe, mark_error, plain_label, show_text
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.layouts import STRETCH, hbox, vbox
from engine.data.words import excerpt, tidy
from engine.errors import UserError
from engine.learning.answering import checked_formulas, with_answer_policy
from engine.learning.outcomes import looks_balanced
from engine.learning.pricing import formulas_in_money
from engine.learning.spec import Action, TreeSpec
from engine.model.options import BaseRate
from engine.phrases import rate_text
from engine.project.option_texts import percentage_in, rows_in
from engine.segments.figures import training_figures
from engine.segments.listing import Segments
from engine.segments.wording import break_even_sentence, payoff_sentence

LANE = "money"
LONGEST_WORD = 30  # characters


class MoneyDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Money")
        assert document.tree
        self._document, self._tree, spec = document, document.tree, document.spec
        self._spec, action, table = spec, spec.action, document.table
        rate, target = spec.options.base_rate, self._tree.target
        self._class = (
            target.choices[target.acting_choice or 0] if target.classes else target.sought_name
        )
        self.action = self._gap("The action", action.name, "call", 8)
        example = "hit" if target.classes else "sale" if self._class else "unit"
        self.outcome = self._gap("The outcome", action.outcome, example, 9)
        self.cost = AmountField("The cost", action.cost, table)
        self.value = AmountField("What it earns", action.value, table)
        self.success = self._gap("How often it works", f"{100 * action.success:.10g}", "100", 4)
        self.currency = self._gap("The currency", action.currency, "$", 4)
        budget = "" if action.budget is None else str(action.budget)
        self.budget = self._gap("The budget", budget, "any number", 9)
        all_rows = f"{self._tree.root.rows:.0f}"
        self.audience = self._gap(
            "The rows to choose from", str(action.audience or ""), all_rows, 9
        )
        self.true_rate = self._gap(
            "The true rate", f"{100 * rate.share:.10g}" if rate else "", "", 5
        )
        self.grid = PayoffGrid(self._tree, spec.payoffs, table)
        self.result_text = plain_label()
        self.remove = self.button_box.addButton("No Money", QDialogButtonBox.ButtonRole.ResetRole)
        self.remove.setVisible(spec.has_money)
        self._lay_out()
        for field in (self.cost, self.value):
            field.editTextChanged.connect(self._read)
        self.grid.changed.connect(self._read)
        self.remove.clicked.connect(self._remove)
        document.tree_changed.connect(self.reject)
        self.finished.connect(lambda: document.jobs.drop(LANE))
        self._read()

    def _gap(self, name: str, text: str, example: str, letters: int) -> QLineEdit:
        gap = QLineEdit(text, placeholderText=example, maxLength=LONGEST_WORD)
        describe(gap, name, name)
        gap.setFixedWidth((letters + 2) * self.fontMetrics().horizontalAdvance("0"))
        gap.textEdited.connect(self._read)
        return gap

    def _lay_out(self) -> None:
        layout, tree = self.lay_out(), self._tree
        an_outcome = "A" if tree.classes else "Each extra"
        layout.addLayout(_sentence("To", self.action, "a row costs", self.cost))
        earns = f"({excerpt(self._class, 24)}) earns" if self._class else "earns"
        layout.addLayout(_sentence(an_outcome, self.outcome, earns, self.value))
        layout.addLayout(
            _sentence("It works", self.success, "% of the time. Amounts are in", self.currency)
        )
        rest = vbox(on=(more := QWidget()))
        rest.addLayout(_sentence("We can act on", self.budget, "of", self.audience, "rows."))
        if tree.classes and self._document.table:
            is_asked = looks_balanced(tree) or self._spec.options.base_rate
            (layout if is_asked else rest).addLayout(self._true_rate_question())
        if tree.classes:
            rest.addWidget(self.grid)
        self.more = Collapsible("A budget, and other amounts" if tree.classes else "A budget", more)
        self.more.heading.setChecked(bool(self._spec.payoffs or self.budget.text()))
        self.result_text.setMinimumSize(32 * self.line_height, 5 * self.line_height)
        self.result_text.setAlignment(Qt.AlignmentFlag.AlignTop)
        for part in (self.more, self.result_text, self.button_box):
            layout.addWidget(part)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

    def _true_rate_question(self) -> QLayout:
        tree, rate = self._tree, self._spec.options.base_rate
        self._rate_class = rate.name if rate else tree.target.sought_name or ""
        counts = tree.root.counts[tree.target.choice_named(self._rate_class)] / tree.root.rows
        name = excerpt(self._rate_class, 24)
        asked = f"{rate_text(counts)} of these rows are {name}. In real life, it is"
        return _sentence(asked, self.true_rate, "%.")

    def _typed(self) -> TreeSpec:
        """Raises `UserError`."""
        action = Action(
            name=tidy(self.action.text()),
            outcome=tidy(self.outcome.text()),
            for_class=self._class,
            cost=self.cost.amount(),
            value=self.value.amount(),
            success=percentage_in(self.success.text() or "100", "How often it works"),
            currency=tidy(self.currency.text()),
            budget=rows_in(self.budget.text(), "The budget", least=0),
            audience=rows_in(self.audience.text(), "The rows to choose from", least=1),
        )
        spec, rate = replace(self._document.spec, action=action, payoffs=self.grid.payoffs()), None
        if action == Action(for_class=self._class):
            spec = replace(spec, action=Action())
        if text := self.true_rate.text().strip():
            rate = BaseRate(self._rate_class, percentage_in(text, "The true rate"))
        if table := self._document.table:
            if problems := checked_formulas(replace(spec, measures=()), table)[1]:
                raise problems[0]
        elif {*formulas_in_money(spec)} - {*self._tree.policy.figures.amounts}:
            raise UserError("This project has no rows to work out a new formula from.")
        return spec.with_options(base_rate=rate) if table else spec

    def _read(self) -> None:
        document = self._document
        document.jobs.drop(LANE)
        try:
            self._spec = spec = self._typed()
        except UserError as error:
            self._show(str(error), is_error=True)
            return
        study, tree = document.study, self._tree

        def result(_: object) -> str:
            own = (study.table, study.fit) if study else ()
            priced = with_answer_policy(tree, spec, *own)
            if not priced.policy.payoffs:
                return "Without money, each segment gives the answer that it has now."
            total = payoff_sentence(Segments(training_figures(priced)))
            return f"{break_even_sentence(priced)}\n{total}".strip()

        self._show(self.result_text.text() if self.ok.isEnabled() else "")
        if spec.options != document.options:
            self._show("The tree will be grown again, with the rows weighed to match that rate.")
        else:
            document.jobs.start(LANE, result, self._show)

    def _show(self, text: str, is_error: bool = False) -> None:
        mark_error(self.result_text, is_error)
        show_text(self.result_text, text)
        self.ok.setEnabled(not is_error)

    def _remove(self) -> None:
        self._spec = replace(self._document.spec, action=Action(), payoffs=())
        self.accept()

    def accept(self) -> None:
        super().accept()
        self._document.commit("Change Money", self._document.work.with_spec(self._spec))


def _sentence(*parts: str | QWidget) -> QLayout:
    def widget(part: str | QWidget) -> QLabel | QWidget:
        return plain_label(part, wrap=False) if isinstance(part, str) else part

    *start, last = map(widget, parts)
    end = [(last, 1)] if isinstance(last, AmountField) else [last, STRETCH]  # room for a formula
    return hbox(*start, *end, spacing=5)
