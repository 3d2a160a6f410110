"""Runs the real program through one scenario, and prints what it measured as JSON.

python -m tests.benchmarks.window_probe SCENARIO STARTED [FILE]. STARTED is the time of launch.
"""

import json
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

SECONDS_PER_KEY = 0.15


def wait_until(condition):
    loop, timer = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


class Probe:
    def __init__(self, window, started, path):
        self.window, self.started, self.path, self.found = window, started, path, {}
        wait_until(lambda: window.findChild(QObject, "controller"))
        self.space = window.findChild(QObject, "controller")
        self.document = self.space.document

    def measure(self, name, act, is_done):
        """The time until `is_done`, and the longest that the event loop stood still."""
        ticks = [time.perf_counter()]
        act()
        wait_until(lambda: ticks.append(time.perf_counter()) or is_done())
        self.found[name] = ticks[-1] - ticks[0]
        self.found[f"{name} stall"] = max(b - a for a, b in pairwise(ticks))

    def is_idle(self):
        return not self.document.jobs.is_busy()

    def has_tree(self):
        return self.document.tree is not None and not self.document.is_stale

    def open(self):
        wait_until(self.is_idle)
        rows = self.space.data.grid.model().rowCount
        self.measure("table", lambda: self.window.open_file(self.path), lambda: rows() > 0)
        self.found["table memory"] = peak_memory()
        self.measure("tree", lambda: None, self.has_tree)
        self.measure("verdict", lambda: None, lambda: self.document.verdict)
        self.measure("findings", lambda: None, lambda: self.document.findings)
        self.measure("rest", lambda: None, self.is_idle)

    def first_tree(self):
        from dtree_gui.state.samples import SAMPLES
        from engine.kernels import compiler

        self.space.opening.open_sample(SAMPLES[0])
        wait_until(self.has_tree)
        self.found["first tree"] = time.time() - self.started
        self.measure("compiling", lambda: None, compiler.is_cached)
        self.found["compiled"] = time.time() - self.started

    def million(self):
        document, data = self.document, self.space.data
        self.open()
        column = document.table.columns[3].name
        self.measure("sort", lambda: data.browsing.cycle_sort(column), self.is_idle)
        self.slide()
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder) / "saved.dtree"
            self.measure("save", lambda: self.space.saving.save_to(target), self.is_idle)
        self.cancel("growing", lambda: document.set_options("", method="c45"))
        self.cancel("loading", lambda: self.window.open_file(self.path))

    def cancel(self, name, start):
        """Until the job's threads have ended; the window is free at once."""
        start()
        begun = time.perf_counter()
        wait_until(lambda: time.perf_counter() - begun > 0.7)
        job = self.document.jobs.shown
        self.measure(
            f"cancel {name}", self.document.jobs.cancel_shown, lambda: not job.thread.is_alive()
        )

    def slide(self):
        slider, times = self.space.prune.size_chooser.slider, []
        for stop in range(1, min(slider.maximum(), 40)):
            begun = time.perf_counter()
            slider.setValue(stop)
            self.window.repaint()
            times.append(time.perf_counter() - begun)
            wait_until(lambda: True)
        self.found |= {"slider": statistics.median(times), "slider worst": max(times)}
        self.document.undo()
        wait_until(self.is_idle)

    def explore(self):
        document, view = self.document, self.space.tree_view
        self.open()
        self.slide()
        clicks = []
        for node in document.tree.ids[[1, 2, 0, 3, 0]].tolist():
            self.measure("click", lambda node=node: document.selection.select(node), self.is_idle)
            clicks.append(self.found["click"])
        self.found["click"] = max(clicks)
        document.set_options("", method="cart", prune="none", min_leaf=1)
        document.change_table("", lambda table, _: table.with_target("x19"))
        document.set_options("", max_leaves=25_001)
        wait_until(lambda: not document.tree.target.choices and self.has_tree())
        document.jobs.drop("verdict")
        wait_until(self.is_idle)
        self.measure("unfold", lambda: view.presenter.unfold_all(document.tree.root), self.is_idle)
        self.found["nodes"] = len(view.canvas.scene.cards)
        self.frames(view.canvas)

    def typing(self):
        """Each key is timed until its answer or question is painted."""
        self.open()
        panel, table, times = self.space.what_if, self.document.table, []
        names = [column.name for column in table.columns[:4]]
        case = "{} 0.25 and {} under 0.5 with {} is -1, {} between 0 and 1, unkown".format(*names)
        for letter in case:
            begun = time.perf_counter()
            panel.input.insertPlainText(letter)
            while panel.input.understood.text != panel.input.text():
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            panel.repaint()
            times.append(time.perf_counter() - begun)
            wait_until(lambda begun=begun: time.perf_counter() - begun > SECONDS_PER_KEY)
        self.found |= {"key": statistics.median(times), "key worst": max(times)}

    def frames(self, canvas):
        canvas.fit()
        times = []
        for frame in range(240):
            begun = time.perf_counter()
            if frame % 4:
                canvas.move_view(canvas.camera.panned(-15, 0))
            else:
                canvas.zoom_by(1.25 if frame < 160 else 0.8)
            canvas.repaint()
            times.append(time.perf_counter() - begun)
            wait_until(lambda: True)
        self.found |= {"frame": statistics.median(times), "frame worst": max(times)}


def peak_memory():
    """In bytes; None where the system doesn't tell."""
    status = Path("/proc/self/status")
    return (
        int(status.read_text("utf-8").split("VmHWM:")[1].split()[0]) * 1024
        if status.exists()
        else None
    )


class AfterFirstPaint(QObject):
    def __init__(self, scenario, started, path):
        super().__init__()
        self.scenario, self.started, self.path = scenario, started, path

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and isinstance(watched, QMainWindow):
            QApplication.instance().removeEventFilter(self)
            self.painted = time.time() - self.started
            QTimer.singleShot(0, lambda: self.run(watched))
        return False

    def run(self, window):
        found = {"window": self.painted}
        try:
            if self.scenario not in ("empty", "welcome"):
                window.showNormal()
                window.resize(1366, 768)
                probe = Probe(window, self.started, self.path)
                getattr(probe, self.scenario)()
                probe.document.mark_saved(None, probe.document.work)
                found |= probe.found
            print(json.dumps(found | {"memory": peak_memory()}))
        except Exception as error:
            print(json.dumps({"error": repr(error)}))
        window.close()
        QApplication.exit()


if __name__ == "__main__":
    scenario, started, *files = sys.argv[1:]
    del sys.argv[1:]
    app = QApplication(sys.argv)
    watcher = AfterFirstPaint(scenario, float(started), Path(files[0]) if files else None)
    app.installEventFilter(watcher)
    if scenario == "empty":
        (empty := QMainWindow()).show()
        app.exec()
    else:
        from dtree_gui.app import main

        main()
