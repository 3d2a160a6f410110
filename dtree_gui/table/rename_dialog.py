"""Another name for a column, on the screen and in what is handed on."""

from PySide6.QtWidgets import QLineEdit, QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import describe, mark_error, plain_label
from dtree_gui.widgets.dialog import Dialog
from engine.data.titles import LONGEST_RENAME
from engine.errors import UserError
from engine.phrases import clipped, quoted

LONGEST_HEADING = 400
REMARK = "Formulas and later files still go by the heading in the file. Leave it empty to use that."


class RenameDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, name: str) -> None:
        super().__init__(parent, "Rename Column", "Rename")
        self._document, self._name = document, name
        self.title = QLineEdit(document.title_of(name), maxLength=LONGEST_RENAME)
        describe(self.title, "New name", "Shown in the tree, its rules, the slides and the report.")
        self.title.selectAll()
        self.remark = plain_label(REMARK, muted=True)
        heading = plain_label(f"Show {quoted(clipped(name, LONGEST_HEADING))} as:")
        self.lay_out(heading, self.title, self.remark, self.button_box)
        self.setMinimumWidth(28 * self.line_height)
        document.table_changed.connect(self.reject)

    def accept(self) -> None:
        try:
            work = self._document.work.with_rename(self._name, self.title.text())
        except UserError as error:
            self.remark.setText(str(error))
            mark_error(self.remark, True)
            return
        super().accept()
        self._document.commit("Rename Column", work)
