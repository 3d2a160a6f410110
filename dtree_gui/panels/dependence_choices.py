"""Choosing which rows a test keeps together, and by which column it takes the latest."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import plain_label
from dtree_gui.widgets.fields import Choice, form
from engine.learning.dependence.row_dependence import NO_COLUMN, can_be_time
from engine.learning.spec import Role
from engine.project.work import Work

GROUP_TIP = (
    "Rows with one value here belong to one customer, patient or firm. "
    "They are never tested by a tree that saw any of them, and the tree doesn't ask about it."
)
TIME_TIP = "Test on the latest rows by this column, having learnt from the earlier ones."


class DependenceChoices(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.group = Choice("Keep together by", GROUP_TIP, partial(self._choose, Role.GROUP))
        self.time = Choice("Test the latest by", TIME_TIP, partial(self._choose, Role.TIME))
        self._form = form(self)
        for choice in (self.group, self.time):
            choice.setMinimumContentsLength(17)
            self._form.addRow(plain_label(choice.accessibleName(), muted=True, wrap=False), choice)
        document.work_changed.connect(self._show)
        document.verdict_changed.connect(self._show)
        document.failed.connect(self._show)

    def _choose(self, role: Role, name: str | None) -> None:
        def change(work: Work, _: object) -> Work:
            if name:
                return work.with_role([name], role)
            roles = work.spec.roles
            roles = replace(roles, group=name) if role is Role.GROUP else replace(roles, time=name)
            return work.with_spec(replace(work.spec, roles=roles))

        self._document.change_work("Change How It Is Tested", change)

    def _show(self) -> None:
        document = self._document
        table, roles, verdict = document.table, document.spec.roles, document.verdict
        self.setVisible(table is not None)
        if table is None:
            return
        scheme = verdict.evaluation.scheme if verdict and verdict.evaluation else None
        found = dict.fromkeys((self.group, self.time), "none found" if scheme else "")
        if scheme and scheme.customers:
            names = scheme.customers.columns or ("copies",)
            found[self.group] = names[0] if len(names) == 1 else f"{len(names)} columns"
        if scheme and scheme.calendar:
            found[self.time] = scheme.calendar.name
        columns = [
            c for c in table.columns if c.name not in (table.target, roles.count, roles.weight)
        ]
        for choice, chosen, offered in [
            (self.group, roles.group, columns),
            (self.time, roles.time, list(filter(can_be_time, columns))),
        ]:
            is_known = chosen is None and found[choice]
            entries = {None: f"Auto: {found[choice]}" if is_known else "Auto", NO_COLUMN: "Nothing"}
            choice.show_value(
                chosen, entries | {c.name: document.title_of(c.name) for c in offered}
            )
            self._form.setRowVisible(choice, bool(offered))
