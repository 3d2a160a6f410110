"""Help and About."""

from importlib import metadata, resources

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QMessageBox, QTextBrowser, QWidget

from dtree_gui.state.samples import SAMPLES
from dtree_gui.widgets.layouts import USUAL, vbox


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("dtree Help")
        self.resize(640, 620)
        self.page = QTextBrowser(openLinks=False)
        self.page.setAccessibleName("Help")
        self.page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page.document().setDocumentMargin(16)
        self.page.setMarkdown((resources.files("resources") / "help.md").read_text("utf-8"))
        self.search = QLineEdit(
            placeholderText="Find a term; Return finds the next", clearButtonEnabled=True
        )
        self.search.setAccessibleName("Find a term")
        self.search.textChanged.connect(self._find_first)
        self.search.returnPressed.connect(self._find_next)
        vbox(self.search, self.page, on=self, margins=USUAL)

    def _find_first(self) -> None:
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.page.find(self.search.text())

    def _find_next(self) -> None:
        if not self.page.find(self.search.text()):
            self._find_first()


def show_help(window: QWidget) -> None:
    dialog = window.findChild(HelpDialog) or HelpDialog(window)
    dialog.show()
    dialog.activateWindow()


def show_about(window: QWidget) -> None:
    box = QMessageBox(window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("About dtree")
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.setText(f"dtree {metadata.version('dtree')}: decision trees from spreadsheets.")
    credits = "\n".join(f"{sample.title}: {sample.credit}" for sample in SAMPLES)
    box.setInformativeText(f"It works offline; your data stays on this computer.\n\n{credits}")
    box.open()
