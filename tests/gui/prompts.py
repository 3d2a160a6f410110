"""Answering the system's file dialogs, and the window's questions."""

from contextlib import contextmanager
from unittest import mock

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox


@contextmanager
def choosing(path):
    """In any file dialog; None is Cancel."""
    chosen = mock.Mock(return_value=(str(path or ""), ""))
    several = mock.Mock(return_value=([str(path)] if path else [], ""))
    with mock.patch.multiple(
        QFileDialog, getSaveFileName=chosen, getOpenFileName=chosen, getOpenFileNames=several
    ):
        yield chosen


@contextmanager
def answering(button):
    """Clicks that button, or with None each in turn, in each question, and lists what was asked."""
    asked, timer = [], QTimer(interval=5)

    def answer():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            in_turn = box.buttons()[len(asked) % len(box.buttons())]
            (box.button(QMessageBox.StandardButton[button]) if button else in_turn).click()

    timer.timeout.connect(answer)
    timer.start()
    try:
        yield asked
    finally:
        timer.stop()
