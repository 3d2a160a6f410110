"""The menus and the toolbar. Each action is declared once, here or by the view that it works on."""

import sys
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QWidget

from dtree_gui.panels.target import TargetChooser
from dtree_gui.shell.help import show_about, show_help
from dtree_gui.shell.workspace import Workspace
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import Entries, action, action_button, caption, fill, tooltip

Keys = QKeySequence.StandardKey
# On a Mac, Option with a digit types a character such as @ or #.
VIEW_KEY = "Ctrl+Alt" if sys.platform == "darwin" else "Alt"


class Menus(QObject):
    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        window, document, opening = space.window, space.document, space.opening
        self._document, segments = document, space.segments.commands
        shaping, keeping, table = space.shaping, space.keeping, space.data.commands
        self.open = action(self, "&Open…", opening.choose_file, Keys.Open, "open")
        self.undo = action(self, "&Undo", document.undo, Keys.Undo, "undo")
        self.redo = action(self, "&Redo", document.redo, Keys.Redo, "redo")
        self.grow_again = action(self, "Grow &Again", document.grow_again, "Ctrl+G")
        paste = action(self, "&Paste Cells as a New Table", opening.paste, Keys.Paste)
        leave = action(self, "&Quit", window.close, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)
        about = action(self, "&About dtree", lambda: show_about(window))
        about.setMenuRole(QAction.MenuRole.AboutRole)
        self._add_keys_for_tabs(space)
        window.addAction(table.find)  # for its keys
        find = action(self, "&Find", space.find, Keys.Find, tip="In the tree, or among the rows")
        self.panels = action(self, "Side &Panels", space.toggle_panels, "F11")
        self.panels.setCheckable(True)
        window.menus["View"].aboutToShow.connect(lambda: self.panels.setChecked(space.has_panels))
        reset = action(self, "Reset &Layout", space.reset_layout)
        node = QMenu("Selected &Node", window, toolTipsVisible=True)
        fill(node, [*shaping.on_node, None, segments.name, space.filter.narrow])
        self._need_a_document = [node.menuAction(), find, self.panels, reset]
        contents: dict[str, Entries] = {
            "File": [
                *(self.open, opening.recent_menu, opening.samples_menu, None),
                *(table.reading, table.reload, *space.more_data.actions, None),
                *(*space.saving.actions, None),
                *(space.exporting.score_action, space.exporting.menu, None, leave),
            ],
            "Edit": [
                *(self.undo, self.redo, None, paste, find, None),
                *table.edit_actions,
            ],
            "Tree": [
                *(node, shaping.start_empty, keeping.changes, shaping.clear, None),
                *(*keeping.tree_actions, None, space.filter.edit, space.filter.remove, None),
                *(space.what_if.try_case, segments.money, self.grow_again),
            ],
            "View": [
                *space.tree_view.zoom_actions,
                None,
                *space.tree_view.looks,
                None,
                self._appearances(window),
                self.panels,
                reset,
            ],
            "Help": [
                action(self, "dtree &Help", lambda: show_help(window), Keys.HelpContents),
                about,
            ],
        }
        for title, entries in contents.items():
            fill(window.menus[title], entries)
            window.menus[title].setToolTipsVisible(True)
        self.toolbar = self._toolbar(space)
        window.addToolBar(self.toolbar)
        self.toolbar.hide()
        document.opened.connect(self.toolbar.show)
        for changed in (document.work_changed, document.verdict_changed):
            changed.connect(self._enable)
        self._enable()

    def _add_keys_for_tabs(self, space: Workspace) -> None:
        tabs = space.tabs

        def show(index: int) -> None:
            if tabs.isTabVisible(index):
                tabs.setCurrentIndex(index)

        for index in range(tabs.count()):
            key = action(self, tabs.tabText(index), partial(show, index), f"{VIEW_KEY}+{index + 1}")
            space.window.addAction(key)
            tabs.setTabToolTip(
                index, key.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            )

    def _appearances(self, window: QWidget) -> QMenu:
        menu, group = QMenu("&Appearance", window), QActionGroup(self)
        for key, text in theme.APPEARANCES.items():
            entry = action(self, text, partial(theme.choose_appearance, key))
            entry.setCheckable(True)
            entry.setChecked(key == theme.appearance())
            menu.addAction(group.addAction(entry))
        return menu

    def _toolbar(self, space: Workspace) -> QToolBar:
        toolbar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
        toolbar.setObjectName("toolbar")
        toolbar.toggleViewAction().setVisible(False)
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.addActions([self.open, space.saving.actions[0], space.exporting.score_action])
        space.exporting.menu.setIcon(theme.icon("export"))
        export = space.exporting.menu.menuAction()
        toolbar.addWidget(action_button(export, style=toolbar.toolButtonStyle()))
        toolbar.addSeparator()
        for step in (self.undo, self.redo):
            step.setPriority(QAction.Priority.LowPriority)  # the icon alone
            toolbar.addAction(step)
        toolbar.addSeparator()
        self.target = TargetChooser(space.document)
        toolbar.addWidget(self.target)
        toolbar.addWidget(space.filter)
        return toolbar

    def _enable(self) -> None:
        history = self._document.history
        for step, verb, label in [
            (self.undo, "&Undo", history.undo_label),
            (self.redo, "&Redo", history.redo_label),
        ]:
            step.setEnabled(bool(label))
            step.setText(f"{verb} {caption(label)}".strip())
            step.setToolTip(tooltip(f"{verb[1:]} {label}".strip()))
        for each in self._need_a_document:
            each.setEnabled(self._document.source is not None)
        self.grow_again.setVisible(self._document.was_cut_short)
