"""A column's role, and the actions that change the kind and role of chosen columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from dtree_gui.state.document import Document
from dtree_gui.table.order_dialog import MOST_TO_DRAG, OrderDialog
from dtree_gui.table.rename_dialog import RenameDialog
from dtree_gui.table.treatment_dialog import TreatmentDialog
from dtree_gui.widgets.basics import action
from engine.data.column import Column
from engine.data.field import CLOCK_UNITS, Kind
from engine.data.set_aside import WORDING, Aside
from engine.learning.spec import Role
from engine.progress import Progress
from engine.project.role_questions import groups_in
from engine.project.work import Work

ROLE_TEXTS = {
    Role.FEATURE: "In use",
    Role.TARGET: "Target",
    Role.COUNT: "Counts the cases",
    Role.WEIGHT: "Weighs the rows",
    Role.GROUP: "Groups the rows",
    Role.TIME: "Orders the rows in time",
    Role.EXPOSURE: "Is the exposure",
    Role.TREATMENT: "Says who was treated",
    Role.HOLDOUT: "Marks the hold-out",
}
SPECIAL_ROLES = {
    Role.COUNT: ("&Count of Cases", "Each row stands for this many cases", {Kind.NUMBER}),
    Role.WEIGHT: ("Survey &Weight", "Some rows weigh more than others", {Kind.NUMBER}),
    Role.GROUP: ("Customer or &Group", "Test on other customers than those learnt from", {*Kind}),
    Role.TIME: ("&Time", "Learn from earlier rows, test on the latest", {Kind.DATE, Kind.NUMBER}),
    Role.EXPOSURE: ("&Exposure", "Count the target per year, or other unit, of it", {Kind.NUMBER}),
    Role.TREATMENT: ("Test G&roups…", "Find whom an action moves", {Kind.CATEGORY, Kind.NUMBER}),
}


def role_text(document: Document, column: Column) -> str:
    if text := ROLE_TEXTS.get(document.role_of(column.name)):
        return text
    if column.set_aside in (None, Aside.BY_CHOICE):
        return "Set aside by choice"
    reason = WORDING[column.set_aside or Aside.BY_CHOICE]
    return f"Set aside: {reason[:1].lower()}{reason[1:]}"


def kind_text(column: Column) -> str:
    if column.field.unit in CLOCK_UNITS:
        return "time"
    return "ordered" if column.field.ordered else column.field.kind


def set_use(document: Document, columns: Sequence[Column], used: bool) -> None:
    names = dict.fromkeys(column.name for column in columns)
    label = _label("Use {}" if used else "Set {} Aside", list(names))
    document.set_role(label, names, Role.FEATURE if used else Role.UNUSED)


def _without_time(work: Work, _: Progress) -> Work:
    return work.with_spec(replace(work.spec, roles=replace(work.spec.roles, time=None)))


def _label(pattern: str, names: Sequence[str]) -> str:
    return pattern.format("Column" if len(names) == 1 else "Columns")


class ColumnActions(QObject):
    """They work on whatever `chosen` returns. Call `refresh` when that changes."""

    def __init__(
        self, parent: QWidget, document: Document, chosen: Callable[[], Sequence[Column]]
    ) -> None:
        super().__init__(parent)
        self._parent, self._document, self._chosen = parent, document, chosen
        self.predict = action(self, "&Predict This", self._predict, tip="Make it the target")
        self.use = action(
            self, "&Use", partial(self._set_use, True), tip="Let the tree ask about these columns"
        )
        self.set_aside = action(
            self, "Set &Aside", partial(self._set_use, False), tip="Keep these out of the tree"
        )
        self.rename = action(self, "&Rename…", self._rename, tip="Show it under another name")
        self.kinds: dict[Kind, QAction] = {}
        for kind in Kind:
            self.kinds[kind] = action(self, f"&{kind.capitalize()}", partial(self._set_kind, kind))
            self.kinds[kind].setCheckable(True)
        self.order = action(self, "&Ordered Category…", self._order, tip="From lowest to highest")
        self.order.setCheckable(True)
        self.roles: dict[Role, QAction] = {}
        self.role_menu = QMenu("Use A&s", parent, toolTipsVisible=True)
        for role, (text, tip, _) in SPECIAL_ROLES.items():
            self.roles[role] = action(self, text, partial(self._toggle_role, role), tip=tip)
            self.roles[role].setCheckable(True)
            self.role_menu.addAction(self.roles[role])

    def refresh(self) -> None:
        columns = self._chosen()
        roles = {self._document.role_of(column.name) for column in columns}
        kinds = {column.field.kind for column in columns}
        is_one = len(columns) == 1
        self.predict.setEnabled(is_one and not roles & {Role.TARGET, Role.HOLDOUT})
        self.rename.setEnabled(is_one)
        self.use.setEnabled(Role.UNUSED in roles or (is_one and roles <= {*SPECIAL_ROLES}))
        self.set_aside.setEnabled(
            Role.FEATURE in roles or (is_one and roles <= {Role.TARGET, *SPECIAL_ROLES})
        )
        self.order.setEnabled(is_one and 1 < len(columns[0].field.categories) <= MOST_TO_DRAG)
        self.order.setChecked(is_one and columns[0].field.ordered)
        self.role_menu.menuAction().setEnabled(is_one and Role.HOLDOUT not in roles)
        for role, each in self.roles.items():
            each.setChecked(roles == {role})
            each.setEnabled(is_one and (roles == {role} or kinds <= SPECIAL_ROLES[role][2]))
        if is_one and not 0 < len(groups_in(columns[0])) <= MOST_TO_DRAG:
            self.roles[Role.TREATMENT].setEnabled(False)
        for kind, each in self.kinds.items():
            each.setEnabled(bool(columns))
            each.setChecked(kinds == {kind} and not self.order.isChecked())

    def _predict(self) -> None:
        name = self._chosen()[0].name

        def change(work: Work, progress: Progress) -> Work:
            work = work.with_role([name], Role.TARGET)
            work.table_for(work.spec, progress).as_target(name)  # refuses what no tree can predict
            return work

        self._document.change_work("Change Target", change)

    def _rename(self) -> None:
        RenameDialog(self._parent.window(), self._document, self._chosen()[0].name).open()

    def _order(self) -> None:
        self.refresh()
        OrderDialog(self._parent.window(), self._document, self._chosen()[0].field).open()

    def _toggle_role(self, role: Role) -> None:
        column, document = self._chosen()[0], self._document
        self.refresh()  # the tick follows the table, not the click
        if role is Role.TREATMENT and document.role_of(column.name) is not role:
            TreatmentDialog(self._parent.window(), document, column).open()
        elif document.role_of(column.name) is not role:
            document.set_role(f"Use as {role.capitalize()}", [column.name], role)
        elif role is Role.TIME:
            document.change_work("Remove Time Role", _without_time)
        else:
            set_use(document, [column], column.doubt in (None, Aside.COUNT, Aside.WEIGHT))

    def _set_use(self, used: bool) -> None:
        # Among many columns the target is spared, or another would silently take its place.
        columns, role = self._chosen(), Role.UNUSED if used else Role.FEATURE
        changing = [column for column in columns if self._document.role_of(column.name) == role]
        set_use(self._document, changing or columns, used)

    def _set_kind(self, kind: Kind) -> None:
        # Choosing Number for a target of a few whole numbers stops them counting as classes.
        names = dict.fromkeys(
            column.name
            for column in self._chosen()
            if column.field.kind is not kind
            or column.field.ordered
            or self._document.role_of(column.name) == Role.TARGET
        )
        self.refresh()  # the tick follows the table, not the click
        if names:
            label = f"Read as {kind.capitalize()}"
            self._document.change_work(label, lambda work, p: work.with_kind(names, kind, p))
