"""A side panel with a quiet heading."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from dtree_gui.widgets.basics import plain_label


class Dock(QDockWidget):
    """Dragged by its heading."""

    def __init__(self, title: str, content: QWidget, home: Qt.DockWidgetArea) -> None:
        super().__init__(title)
        self.home = home
        self.setObjectName(title)
        self.setWidget(content)
        digits = 34 if home is Qt.DockWidgetArea.LeftDockWidgetArea else 47
        self.usual_width = self.fontMetrics().horizontalAdvance("0" * digits)
        content.setMinimumWidth(round(0.76 * self.usual_width))  # it never scrolls sideways
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        heading = plain_label(title, bold=True, wrap=False)
        heading.setContentsMargins(9, 7, 9, 2)
        self.setTitleBarWidget(heading)


class HeightFitter(QObject):
    """Keeps a dock as tall as its content wants, and gives the rest to the other.

    `wanted` gets the height that the two docks share.
    """

    def __init__(
        self,
        window: QMainWindow,
        dock: Dock,
        other: Dock,
        content: QWidget,
        wanted: Callable[[int], int],
    ) -> None:
        super().__init__(dock)
        self._window, self._dock, self._other, self._wanted = window, dock, other, wanted
        self._fitted = (0, 0)  # until these heights change, the user's drag stays
        self._soon = QTimer(self, singleShot=True, interval=0)  # once the layouts are up to date
        self._soon.timeout.connect(self._fit)
        for watched in (content, dock):
            watched.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:  # as after Reset Layout
            self._fitted = (0, 0)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            self._soon.start()
        return False

    def _fit(self) -> None:
        dock, other = self._dock, self._other
        if not (dock.isVisible() and other.isVisible() and dock.x() == other.x()):
            return
        room = dock.height() + other.height()
        height = self._wanted(room) + dock.titleBarWidget().height()
        if self._fitted != (height, room):
            self._fitted = height, room
            sizes = [height, room - height]
            self._window.resizeDocks([dock, other], sizes, Qt.Orientation.Vertical)
