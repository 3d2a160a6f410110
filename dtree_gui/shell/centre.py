"""The middle of the window: the tabs, with the data table below them or in a tab of its own."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from dtree_gui.state import preferences
from dtree_gui.table.table_view import DataView
from dtree_gui.widgets.layouts import vbox

ROWS_SHARE = 0.25  # of the height, when they are below the tabs
ROOMY_LINES = 52  # in a lower window the rows start folded, which leaves the tree its room
UNLIMITED = 16_777_215  # Qt's own largest height


class Centre(QSplitter):
    def __init__(self, views: dict[str, QWidget], data: DataView) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._data, self._fold = data, data.bar.fold
        self._below, self._whole = QWidget(), QWidget()  # the two places of the data table
        self._layouts = {place: vbox(on=place) for place in (self._below, self._whole)}
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Views of the tree")
        for title, view in (views | {"Data": self._whole}).items():
            self.tabs.addTab(view, title)
        self.addWidget(self.tabs)
        self.addWidget(self._below)
        self.setChildrenCollapsible(False)
        self.setStretchFactor(0, 1)
        self._has_rows = True
        self.tabs.currentChanged.connect(self._place_data)
        self._fold.toggled.connect(self._place_data)
        self._fold.clicked.connect(lambda is_open: preferences.settings().setValue("rows", is_open))
        self._place_data()

    def start_as_usual(self, height: int) -> None:
        """With the rows as the user last had them, or else as a window so high has room for."""
        is_roomy = height >= ROOMY_LINES * self.fontMetrics().height()
        self._fold.setChecked(bool(preferences.settings().value("rows", is_roomy, bool)))
        self._divide(height)

    def offer_rows(self, has_rows: bool) -> None:
        self._has_rows = has_rows
        self.tabs.setTabVisible(self.tabs.indexOf(self._whole), has_rows)
        self._place_data()

    def show_rows(self) -> None:
        if self.tabs.currentWidget() is not self._whole:
            self._fold.setChecked(True)

    def _place_data(self) -> None:
        is_whole, data = self.tabs.currentWidget() is self._whole, self._data
        is_open, was_folded = is_whole or self._fold.isChecked(), data.grid.isHidden()
        if data.parentWidget() is not (place := self._whole if is_whole else self._below):
            self._layouts[place].addWidget(data)
        self._below.setVisible(self._has_rows and not is_whole)
        self._fold.setVisible(not is_whole)
        data.grid.setVisible(is_open)
        data.bar.show_tools(is_open)
        self._below.setMaximumHeight(UNLIMITED if is_open else data.bar.sizeHint().height())
        if is_open == was_folded:
            self._divide(self.height())

    def _divide(self, height: int) -> None:
        below = min(round(ROWS_SHARE * height), self._below.maximumHeight())
        self.setSizes([height - below, below])
