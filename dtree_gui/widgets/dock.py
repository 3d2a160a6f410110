"""A side panel with a quiet heading."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from dtree_gui.widgets.basics import plain_label

LARGEST_BORROWED_SHARE = 0.6


class Dock(QDockWidget):
    """Dragged by its heading, and shown or hidden from the View menu."""

    def __init__(self, title: str, content: QWidget, home: Qt.DockWidgetArea) -> None:
        super().__init__(title)
        self.home = home
        self.setObjectName(title)
        self.setWidget(content)
        digits = 36 if home is Qt.DockWidgetArea.LeftDockWidgetArea else 50
        self.usual_width = self.fontMetrics().horizontalAdvance("0" * digits)
        content.setMinimumWidth(round(0.76 * self.usual_width))  # it never scrolls sideways
        feature = QDockWidget.DockWidgetFeature
        self.setFeatures(feature.DockWidgetMovable | feature.DockWidgetClosable)
        heading = plain_label(title, bold=True, wrap=False)
        heading.setContentsMargins(9, 7, 9, 2)
        self.setTitleBarWidget(heading)
        self.toggleViewAction().setText(f"{title} Panel")


class HeightFitter(QObject):
    """When a dock's content changes, makes it as tall, and gives the rest to the dock below."""

    def __init__(self, window: QMainWindow, dock: Dock, content: QWidget, below: Dock) -> None:
        super().__init__(dock)
        self._window, self._dock, self._content, self._below = window, dock, content, below
        self._fitted = (0, 0)  # until these heights change, the user's drag stays
        self._soon = QTimer(self, singleShot=True, interval=0)  # once the layouts are up to date
        self._soon.timeout.connect(self._fit)
        content.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:  # as after Reset Layout
            self._fitted = (0, 0)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            self._soon.start()
        return False

    def _fit(self) -> None:
        dock, below, content = self._dock, self._below, self._content
        if not (dock.isVisible() and below.isVisible() and dock.x() == below.x()):
            return
        wanted = max(content.heightForWidth(dock.width()), content.minimumSizeHint().height())
        room = dock.height() + below.height()
        height = min(wanted + dock.titleBarWidget().height(), room * 2 // 3)
        if self._fitted != (wanted, room):
            self._fitted = wanted, room
            sizes = [height, room - height]
            self._window.resizeDocks([dock, below], sizes, Qt.Orientation.Vertical)


class HeightBorrower(QObject):
    """While a dock is in use, it takes the height that it wants from the dock above.

    It only grows meanwhile, so that it doesn't bounce with every key typed.
    """

    def __init__(
        self,
        window: QMainWindow,
        dock: Dock,
        content: QWidget,
        above: Dock,
        wanted: Callable[[], int],
    ) -> None:
        super().__init__(dock)
        self._window, self._dock, self._above, self._wanted = window, dock, above, wanted
        self._own_height = self._taken_height = 0
        self._soon = QTimer(self, singleShot=True, interval=0)  # once the layouts are up to date
        self._soon.timeout.connect(self._borrow)
        content.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:  # as after Reset Layout
            self._taken_height = 0
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._soon.start()
        return False

    def give_back(self) -> None:
        """Unless the user has moved the divider since."""
        if self._dock.height() == self._taken_height:
            self._resize(self._own_height)
        self._taken_height = 0

    def _borrow(self) -> None:
        dock, above = self._dock, self._above
        if not (dock.isVisible() and above.isVisible() and dock.x() == above.x()):
            return
        if not (wanted := self._wanted()):
            self.give_back()
            return
        most = int(LARGEST_BORROWED_SHARE * (dock.height() + above.height()))
        height = min(wanted + dock.titleBarWidget().height(), most)
        if height > max(dock.height(), self._taken_height):
            if dock.height() != self._taken_height:
                self._own_height = dock.height()
            self._taken_height = height
            self._resize(height)

    def _resize(self, height: int) -> None:
        sizes = [self._dock.height() + self._above.height() - height, height]
        self._window.resizeDocks([self._above, self._dock], sizes, Qt.Orientation.Vertical)
