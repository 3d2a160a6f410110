"""The views around one document: where each stands in the window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, Qt

from dtree_gui.canvas.tree_view import TreeView
from dtree_gui.files.destination import offers_to_open
from dtree_gui.files.exporting import Exporting
from dtree_gui.files.more_data import MoreData
from dtree_gui.files.opening import Opening
from dtree_gui.files.saving import Saving
from dtree_gui.kept.keeping import Keeping
from dtree_gui.panels.evaluation_tab import EvaluationTab
from dtree_gui.panels.findings_tab import FindingsTab
from dtree_gui.panels.grow import GrowPanel
from dtree_gui.panels.node.node_panel import NodePanel
from dtree_gui.panels.node.shaping import Shaping
from dtree_gui.panels.prune import PrunePanel
from dtree_gui.panels.segments.segment_actions import SegmentActions
from dtree_gui.panels.segments.segments_tab import SegmentsTab
from dtree_gui.panels.what_if.what_if_panel import WhatIfPanel
from dtree_gui.prepare.filter_controls import FilterChip
from dtree_gui.shell.centre import Centre
from dtree_gui.shell.undo_keys import UndoKeys
from dtree_gui.shell.window import MainWindow
from dtree_gui.state import preferences
from dtree_gui.state.document import Document
from dtree_gui.table.table_view import DataView
from dtree_gui.widgets.basics import holds_focus, scrolling
from dtree_gui.widgets.dimming import StaleVeil
from dtree_gui.widgets.dock import Dock, HeightFitter
from dtree_gui.widgets.notice_bar import Banner
from dtree_gui.widgets.status_bar import StatusBar

LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
LAYOUT_VERSION = 2


class Workspace(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.document = document = Document(self)
        self.saving = Saving(window, document)
        self.opening = Opening(window, window.notices, document, self.saving)
        self.more_data = MoreData(window, document)
        self.opening.came_with.connect(self.more_data.offer_rows)
        self.shaping = Shaping(window, document)
        commands = SegmentActions(window, document)
        self.filter = FilterChip(document)
        on_nodes = [commands.name, *self.shaping.on_node, self.filter.narrow]
        self.tree_view = TreeView(document, on_nodes)
        self.exporting = Exporting(window, document, self.tree_view, commands.save_rows)
        self.tree_view.background_actions.append(self.exporting.copy_picture)
        self.data, self.segments = DataView(document), SegmentsTab(document, commands)
        self.evaluation = EvaluationTab(document)
        self.grow, self.prune = GrowPanel(document), PrunePanel(document)
        self.node, self.what_if = NodePanel(document, self.shaping), WhatIfPanel(document)

        self.findings = FindingsTab(document)
        views = {
            "Tree": self.tree_view,
            "Findings": self.findings,
            "Segments": self.segments,
            "Evaluation": self.evaluation,
        }
        self.centre = Centre(views, self.data)
        self.tabs, self.keeping = self.centre.tabs, Keeping(window, document)
        self.tabs.setCornerWidget(self.keeping)
        window.pages.addWidget(self.centre)
        self.docks = {
            "grow": Dock("Grow", scrolling(self.grow), LEFT),
            "prune": Dock("Prune", scrolling(self.prune), LEFT),
            "node": Dock("Node", self.node, RIGHT),
            "what-if": Dock("What if", self.what_if, RIGHT),
        }
        for dock in self.docks.values():
            window.addDockWidget(dock.home, dock)
            dock.hide()
        grow, prune, node, what_if = self.docks.values()
        HeightFitter(window, grow, prune, self.grow, self.grow.wanted_height)
        HeightFitter(window, what_if, node, self.what_if.body, self.what_if.wanted_height)
        for result in (*views.values(), self.node, self.what_if):
            StaleVeil(result, document)
        window.setStatusBar(StatusBar(document))
        UndoKeys(window, document)

        document.opened.connect(self._show_opened)
        document.work_changed.connect(self._show_title)
        document.tree_changed.connect(lambda: window.notices.clear_error())
        document.failed.connect(lambda text: window.notices.flash(Banner(text, is_error=True)))
        document.informed.connect(lambda text: window.notices.flash(Banner(text, is_news=True)))
        document.exported.connect(self._announce_export)
        document.table_changed.connect(lambda: self.centre.offer_rows(document.table is not None))
        for changed in (document.table_changed, document.verdict_changed):
            changed.connect(self._show_notices)
        document.selection.view_wanted.connect(self.bring_forward)
        self.data.new_table_wanted.connect(self.opening.paste)

    def close(self) -> bool:
        """False if the user would rather stay."""
        if not self.saving.may_discard():
            return False
        self.saving.recovery.shut_down()
        self.document.jobs.shut_down()
        if self.document.source:
            preferences.settings().setValue("docks", self.window.saveState(LAYOUT_VERSION))
        return True

    def bring_forward(self, view: str) -> None:
        if view in self.docks:
            self.docks[view].show()
            self.docks[view].raise_()
        elif view == "data":
            self.centre.show_rows()
        elif view == "reading":
            self.data.commands.reading.trigger()
        elif view == "tree":
            self.tabs.setCurrentWidget(self.tree_view)
        elif view == "compare":
            self.tabs.setCurrentWidget(self.evaluation)
            self.evaluation.show_comparison()

    def reset_layout(self) -> None:
        window, docks = self.window, list(self.docks.values())
        for dock in docks:
            window.removeDockWidget(dock)
            window.addDockWidget(dock.home, dock)
            dock.show()
        widths = [min(dock.usual_width, window.width() // 4) for dock in docks]
        window.resizeDocks(docks, widths, Qt.Orientation.Horizontal)
        self.centre.start_as_usual(window.height())

    @property
    def has_panels(self) -> bool:
        return not all(dock.isHidden() for dock in self.docks.values())

    def toggle_panels(self) -> None:
        is_wanted = not self.has_panels
        for dock in self.docks.values():
            dock.setVisible(is_wanted)

    def find(self) -> None:
        """In the rows if the user is among them, and otherwise in the tree."""
        is_in_rows = holds_focus(self.data) or self.tabs.currentWidget().isAncestorOf(self.data)
        (self.data.commands if is_in_rows else self.tree_view.commands).find.trigger()

    def _announce_export(self, text: str, path: Path) -> None:
        preferences.remember_export(path)
        self.window.notices.flash(Banner(text, offers_to_open(path), is_news=True))

    def _show_opened(self) -> None:
        self.window.notices.forget()
        self.tabs.setCurrentIndex(0)
        if self.window.pages.currentWidget() is not self.centre:
            self._replace_welcome()
        self.tree_view.canvas.setFocus()

    def _replace_welcome(self) -> None:
        self.window.pages.setCurrentWidget(self.centre)
        self.window.pages.removeWidget(self.window.welcome)
        self.reset_layout()
        if isinstance(state := preferences.settings().value("docks"), QByteArray):
            self.window.restoreState(state, LAYOUT_VERSION)

    def _show_title(self) -> None:
        if name := self.document.name:
            self.window.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] — dtree")
            self.window.setWindowModified(self.document.is_modified)

    def _show_notices(self) -> None:
        urgent = sorted((n for n in self.document.notices if n.urgent), key=lambda n: n.rank)
        apply = self.document.apply_remedy
        self.window.notices.set_standing(
            [Banner(n.message, [(r.label, partial(apply, r)) for r in n.remedies]) for n in urgent]
        )
