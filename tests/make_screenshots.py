"""Redraws the manual's pictures from the real window: python -m tests.make_screenshots."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from dtree_gui.shell.controller import Controller
from dtree_gui.shell.window import MainWindow
from dtree_gui.state.samples import GUIDE_SAMPLES, SAMPLES
from dtree_gui.widgets import theme

IMAGES = Path(__file__).parents[1] / "docs" / "images"


class Photographer:
    def __init__(self):
        self.window = MainWindow()
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.space = Controller(self.window)

    def settle(self):
        while True:
            loop = QEventLoop()
            QTimer.singleShot(400, loop.quit)
            loop.exec()
            if not self.space.document.jobs.is_busy():
                return

    def open(self, file):
        self.sample = next(each for each in (*SAMPLES, *GUIDE_SAMPLES) if each.file == file)
        self.space.opening.open_sample(self.sample)
        self.settle()

    def type_example(self):
        line = self.window.findChild(QWidget, "example_input")
        line.setText(self.sample.example)
        QTest.keyClick(line, Qt.Key.Key_Return)

    def shoot(self, name):
        self.settle()
        self.window.grab().save(str(IMAGES / f"{name}.png"))

    def money(self, **gaps):
        self.space.segments.commands.money.trigger()
        dialog = QApplication.activeModalWidget()
        dialog.success.selectAll()
        for name, text in gaps.items():
            QTest.keyClicks(getattr(dialog, name), text)
        self.settle()
        return dialog

    def tour(self):
        self.open("bank-loans.xlsx")
        self.type_example()
        self.shoot("window")
        self.space.tabs.setCurrentWidget(self.space.evaluation)
        self.shoot("evaluation")
        self.space.tabs.setCurrentWidget(self.space.segments)
        self.money(action="accept", cost="500", outcome="repayment", value="600").accept()
        self.shoot("segments")
        self.space.document.undo()
        self.open("subscribers-april.csv")
        self.space.tabs.setCurrentWidget(self.space.findings)
        self.shoot("findings")
        self.space.tabs.setCurrentWidget(self.space.segments)
        self.shoot("subscribers")
        dialog = self.money(action="call", cost="10", outcome="rescue", value="200", success="25")
        dialog.grab().save(str(IMAGES / "money.png"))
        dialog.reject()
        self.open("weather.csv")
        self.space.node.detail.fold.heading.click()
        self.type_example()
        self.shoot("weather")
        self.space.node.detail.fold.heading.click()
        self.open("watermelon.csv")
        self.space.document.show_step(3)
        self.shoot("pruning")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    IMAGES.mkdir(exist_ok=True)
    app = QApplication([])
    app.setStyle("Fusion")
    theme.apply(app, theme.LIGHT)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        photographer = Photographer()
        photographer.tour()
        photographer.window.close()
