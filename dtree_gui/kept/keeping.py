"""The actions that keep, lock and switch trees, and the list of them."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from dtree_gui.kept.change_list import ChangeList
from dtree_gui.kept.naming import NameDialog
from dtree_gui.kept.side_by_side import SideBySide
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import action, action_button
from dtree_gui.widgets.fields import Choice
from dtree_gui.widgets.layouts import hbox
from engine.explain.hand_changes import has_changes
from engine.project.kept_trees import on_latest_table, title_of


class Keeping(QWidget):
    """Beside the tabs, where it shows nothing until a tree is kept or locked."""

    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__()
        self._document = document
        self.keep = action(
            self,
            "&Keep This Tree…",
            lambda: NameDialog(window, document, document.work.current).open(),
            "Ctrl+D",
            tip="Give this tree a name. It then stays as it is while you try others",
        )
        self.compare = action(
            self,
            "&Compare Kept Trees…",
            lambda: SideBySide(window, document).open(),
            "Ctrl+Shift+D",
            "compare",
            "See the trees side by side; switch, rename or delete",
        )
        self.compare.setIconText("Compare")
        self.lock = action(
            self,
            "&Lock Tree",
            self._lock,
            icon="lock",
            tip="No option, column or row of a locked tree can change. Your own splits still can",
        )
        self.lock.setCheckable(True)
        self.lock.setIconVisibleInMenu(False)  # it would take the place of the tick
        self.lock.setIconText("Locked")
        self.update_rows = action(
            self,
            "Grow on the Latest &Table",
            lambda: document.change_work("Grow on Latest Table", lambda w, _: on_latest_table(w)),
            tip="Grow this tree again, on the table with your later changes",
        )
        self.changes = action(
            self,
            "List Changes by Han&d…",
            lambda: ChangeList(window, document).open(),
            tip="Read what you changed by hand, and undo any one change",
        )
        self.tree_actions = [self.keep, self.compare, self.lock, self.update_rows]
        self.choice = Choice("Tree on show", "Switch to another of your trees.", self._switch)
        self.choice.setMinimumContentsLength(14)
        self._label = QLabel("Tree")
        self._compare, self._lock_button = (
            action_button(each, style=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            for each in (self.compare, self.lock)
        )
        hbox(self._label, self.choice, self._compare, self._lock_button, on=self)
        for changed in (document.work_changed, document.tree_changed):
            changed.connect(self._show)
        self._show()

    def _lock(self) -> None:
        locked = not self._document.spec.locked
        self._document.set_spec("Lock Tree" if locked else "Unlock Tree", locked=locked)

    def _switch(self, position: int) -> None:
        self._document.commit("Switch Tree", replace(self._document.work, current=position))

    def _show(self) -> None:
        document = self._document
        work, spec = document.work, document.spec
        has_tree = document.study is not None
        has_kept = work.table is not None and any(each.name for each in work.specs)
        self.keep.setEnabled(has_tree and not spec.name)
        self.lock.setEnabled(has_tree or spec.locked)
        self.lock.setChecked(spec.locked)
        self.update_rows.setVisible(spec.name in work.earlier_tables)
        self.changes.setVisible(has_tree and has_changes(spec))
        self.compare.setVisible(has_kept)
        self.choice.show_value(work.current, dict(enumerate(map(title_of, work.specs))))
        for part in (self._label, self.choice, self._compare):
            part.setVisible(has_kept)
        self._lock_button.setVisible(spec.locked)
