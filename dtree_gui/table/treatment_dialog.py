"""Which of a column's groups was treated, and which it is compared with."""

from PySide6.QtWidgets import QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import plain_label
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import Choice, form
from engine.data.column import Column
from engine.learning.spec import Role
from engine.progress import Progress
from engine.project.role_questions import control_in, groups_in
from engine.project.work import Work
from engine.targets.effect import BLANK

ABOUT = (
    "The tree will look for whom the action moves, and not for who responds anyway. "
    "Rows of any other group are left out."
)


class TreatmentDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, column: Column) -> None:
        super().__init__(parent, "Test Groups")
        self._document, self._name = document, column.name
        groups = [*groups_in(column), *([BLANK] if column.missing else [])]
        control = control_in(column) or (BLANK if len(groups_in(column)) == 1 else groups[0])
        self.treated = Choice("Treated", "The rows that got the action.", self._check)
        self.control = Choice("Control", "The rows that did not.", self._check)
        treatable = [group for group in groups if group != BLANK]
        first = next((group for group in treatable if group != control), None)
        self.treated.show_value(first, {group: group for group in treatable})
        self.control.show_value(control, {group: group for group in groups})
        fields = form()
        fields.addRow("Treated", self.treated)
        fields.addRow("Compared with", self.control)
        self.lay_out(plain_label(ABOUT), fields, self.button_box)
        self.setMinimumWidth(24 * self.line_height)
        self._check()

    def _check(self, _: object = None) -> None:
        self.ok.setEnabled(self.treated.value not in (None, self.control.value))

    def accept(self) -> None:
        name, groups = self._name, {"treated": self.treated.value, "control": self.control.value}

        def change(work: Work, _: Progress) -> Work:
            return work.with_role([name], Role.TREATMENT).with_roles(**groups)

        super().accept()
        self._document.change_work("Use as Test Groups", change)
