"""A side panel with a quiet heading."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QWidget

from dtree_gui.widgets.basics import plain_label


class Dock(QDockWidget):
    """Dragged by its heading, and shown or hidden from the View menu."""

    def __init__(self, title: str, content: QWidget, home: Qt.DockWidgetArea) -> None:
        super().__init__(title)
        self.home = home
        self.setObjectName(title)
        self.setWidget(content)
        feature = QDockWidget.DockWidgetFeature
        self.setFeatures(feature.DockWidgetMovable | feature.DockWidgetClosable)
        heading = plain_label(title, bold=True, wrap=False)
        heading.setContentsMargins(9, 7, 9, 2)
        self.setTitleBarWidget(heading)
