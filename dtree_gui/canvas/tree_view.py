"""The Tree tab: the canvas with its legend and controls."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from dtree_gui.canvas.breadcrumb import Breadcrumb
from dtree_gui.canvas.find_box import FindBox
from dtree_gui.canvas.legend import Legend
from dtree_gui.canvas.picture import Picture, part_in_view
from dtree_gui.canvas.presenter import Presenter
from dtree_gui.canvas.tree_commands import TreeCommands
from dtree_gui.state.document import Document
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import Entries, action_button, fill
from dtree_gui.widgets.headline import Headline
from dtree_gui.widgets.layouts import hbox, vbox
from engine.drawing.page_fitting import TreePart
from engine.errors import UserError
from engine.exports.handouts.handout import Handout


class TreeView(QWidget):
    def __init__(self, document: Document, node_actions: list[QAction]) -> None:
        super().__init__()
        self._document, self._node_actions = document, node_actions
        self.presenter = presenter = Presenter(document, self)
        self.canvas = canvas = presenter.canvas
        self.legend, self.find_box = Legend(canvas.text), FindBox(document)
        self.breadcrumb = Breadcrumb(canvas.text.label)
        self.commands = commands = TreeCommands(self, document, presenter, self.find_box.begin)
        self.zoom_actions = [commands.fit, commands.zoom_in, commands.zoom_out]
        self.looks: Entries = [
            *(commands.depth_menu, commands.focus_here, commands.whole_tree, None),
            *(commands.sideways, commands.ghosts, commands.merged, commands.rates),
            commands.colour_menu,
        ]
        self.background_actions = [
            commands.fit,
            commands.depth_menu.menuAction(),
            commands.whole_tree,
        ]
        self.node_menu = QMenu(self)
        self.headline = Headline(document)
        vbox(self.headline, self._controls(), self.breadcrumb, (canvas, 1), on=self, spacing=0)
        presenter.changed.connect(self._follow_scene)
        canvas.menu_wanted.connect(self._show_menu)
        self.breadcrumb.chosen.connect(presenter.focus_on)
        self.find_box.found.connect(presenter.mark_found)
        self.find_box.left.connect(canvas.setFocus)

    def handout(self) -> Handout:
        """The tree on the screen, in its colours, with its rows and its verdict."""
        document, presenter = self._document, self.presenter
        if (tree := document.tree) is None:
            raise UserError("There is no tree to draw.")
        if presenter.tree is not tree:
            presenter.catch_up()
        style = replace(presenter.wish(tree).style, sideways=presenter.style.sideways, ghosts=False)
        is_finished = document.study is not None and document.study.tree is tree
        return Handout(
            tree, document.study, document.verdict if is_finished else None, style, document.spec
        )

    def picture(self, whole: bool) -> Picture:
        """Every node unfolded and no ghosts, or else the part in view."""
        handout, scene = self.handout(), self.presenter.scene
        if whole:
            part = TreePart.whole(handout.tree)
        elif scene is None:
            raise UserError("The tree is still being laid out. Try again in a moment.")
        else:
            handout = replace(handout, style=replace(handout.style, ghosts=scene.style.ghosts))
            part = part_in_view(scene, self.canvas.camera.view)
        return Picture(handout, part)

    def showEvent(self, event: QShowEvent) -> None:
        self.presenter.catch_up()

    def _controls(self) -> QHBoxLayout:
        commands = self.commands
        menu = QMenu(
            "How the Tree Is Drawn", self, icon=theme.icon("sliders"), toolTipsVisible=True
        )
        fill(menu, [commands.find, None, *self.looks])
        buttons = map(
            _button, (menu.menuAction(), commands.zoom_out, commands.zoom_in, commands.fit)
        )
        return hbox((self.legend, 1), self.find_box, *buttons, margins=(8, 1, 2, 1), spacing=0)

    def _follow_scene(self) -> None:
        scene = self.presenter.scene
        self.legend.show_scene(scene)
        self.breadcrumb.show_path(scene.tree.node(scene.ids[0]) if scene else None)

    def _show_menu(self, point: QPoint, is_on_node: bool) -> None:
        commands, menu = self.commands, self.node_menu
        groups = [commands.on_node, self._node_actions] if is_on_node else [self.background_actions]
        menu.clear()
        for group in groups:
            menu.addActions([each for each in group if each.isEnabled()])
            menu.addSeparator()
        if not menu.isEmpty():
            menu.popup(point)


def _button(action: QAction) -> QToolButton:
    button = action_button(action)
    button.setIconSize(QSize(17, 17))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action.menu():
        button.setStyleSheet("QToolButton::menu-indicator { image: none }")
    return button
