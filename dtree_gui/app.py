"""Start-up: show the window, then load the engine behind it."""

import gc
import importlib
import sys
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from dtree_gui.shell import desktop, faults
from dtree_gui.shell.window import MainWindow
from dtree_gui.widgets import theme

if TYPE_CHECKING:
    from dtree_gui.shell.controller import Controller

CONTROLLER = "dtree_gui.shell.controller"
# Each call into Qt gives up the GIL, and would wait this long for a busy job to give it back.
SWITCH_INTERVAL = 0.0005
USAGE = """\
usage: dtree-gui [FILE]         open the window, on a table or a .dtree project if given
       dtree-gui --add-to-menu  on Linux: add dtree to the menu, and open projects with it"""


def main() -> int:
    if {"-h", "--help"} & set(sys.argv[1:]):
        print(USAGE)
        return 0
    if sys.argv[1:] == ["--add-to-menu"] and sys.platform == "linux":
        print(f"dtree is in the menu. To take it off, delete {desktop.add_to_menu()}.")
        return 0
    app = QApplication.instance() or QApplication(sys.argv)
    assert isinstance(app, QApplication)
    app.setApplicationName("dtree")
    app.setDesktopFileName("dtree")
    theme.start(app)
    sys.setswitchinterval(SWITCH_INTERVAL)
    window = MainWindow()
    faults.install(window)
    window.workspace_needed.connect(lambda: _controller(window))
    if sys.platform == "darwin":
        app.installEventFilter(desktop.FileRequests(window))
    window.show()
    # Not `app.arguments()`, which on Windows loses the letters that the ANSI code page lacks.
    files = sys.argv[1:]
    # From the event loop, so that the window is painted first.
    QTimer.singleShot(0, window, lambda: _load_engine(window, Path(files[0]) if files else None))
    _collect_garbage_on_this_thread(window)
    return app.exec()


@cache
def _controller(window: MainWindow) -> "Controller":
    """Made on first need: its imports take longer than showing the window."""
    return importlib.import_module(CONTROLLER).Controller(window)


def _load_engine(window: MainWindow, path: Path | None) -> None:
    from engine.kernels import compiler
    from engine.workers import start_workers

    def load() -> None:
        compiler.start_compiling()
        start_workers(is_ahead=True)
        importlib.import_module(CONTROLLER)

    def join_when_loaded() -> None:
        loader.join(0.02)  # not a mere look: see `Jobs._give_way`
        if loader.is_alive():
            return
        timer.stop()
        if window.isVisible():
            _controller(window).start(path)
            gc.freeze()  # modules never die, so later collections needn't walk them
            if path is None:  # while the user looks for a file
                from dtree_gui.state.sources import warm_up

                _controller(window).document.jobs.start("warm-up", warm_up, lambda _: gc.freeze())

    loader, timer = threading.Thread(target=load, name="dtree imports"), QTimer(window, interval=10)
    timer.timeout.connect(join_when_loaded)
    loader.start()
    timer.start()


def _collect_garbage_on_this_thread(window: MainWindow) -> None:
    """Left to itself, Python collects on any thread, and a Qt object must die on its own."""

    def collect() -> None:
        due = [
            count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)
        ]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)

    gc.disable()
    timer = QTimer(window, interval=250)
    timer.timeout.connect(collect)
    timer.start()
