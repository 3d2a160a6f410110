"""The toolbar's choice of what to predict, and of the class of interest."""

from PySide6.QtWidgets import QLabel, QWidget

from dtree_gui.state.document import Document
from dtree_gui.widgets import theme
from dtree_gui.widgets.fields import Choice
from dtree_gui.widgets.layouts import STRETCH, hbox
from engine.data.field import Kind
from engine.learning.spec import Role

EVERY_CLASS = ""  # no class has this name


class TargetChooser(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.choice = Choice(
            "Predict", "The target: the column that the tree predicts.", self._choose
        )
        self.choice.setObjectName("target")
        self.choice.setMinimumContentsLength(18)
        self.choice.setFont(theme.scaled_font(bold=True))
        self.choice.setPlaceholderText("choose a column")
        label = QLabel("&Predict")
        label.setBuddy(self.choice)
        tip = "The class of interest: rates, colours, lifts and gains are about this one."
        self.class_of_interest = Choice("Class of interest", tip, self._choose_class_of_interest)
        self.class_of_interest.setObjectName("class_of_interest")
        self.class_of_interest.setMinimumContentsLength(14)
        self._looking = QLabel(" looking for")
        hbox(
            label,
            self.choice,
            self._looking,
            self.class_of_interest,
            STRETCH,
            on=self,
            margins=(8, 0, 0, 0),
        )
        document.work_changed.connect(self._show)
        for changed in (document.tree_changed, document.stale_changed):
            changed.connect(self._show_class_of_interest)

    def _show(self) -> None:
        table, tree = self._document.table, self._document.tree
        target = table.target if table else tree.target.name if tree else None
        names = [target] if target else []
        if table:
            kinds = Kind.CATEGORY, Kind.NUMBER
            names = [c.name for c in table.columns if c.field.kind in kinds or c.name == target]
        self.choice.show_value(target, {name: self._document.title_of(name) for name in names})
        self.choice.setEnabled(table is not None)

    def _show_class_of_interest(self) -> None:
        tree = self._document.tree
        for part in (self._looking, self.class_of_interest):
            part.setVisible(tree is not None and tree.target.sought_name is not None)
        can_change = self._document.table is not None or bool(tree and tree.classes)
        self.class_of_interest.setEnabled(can_change and not self._document.is_stale)
        if tree and tree.target.sought_name is not None:
            field = tree.target.field
            names = [field.categories[code] for code in field.display_order()]
            entries = {name: name for name in names}
            if len(names) > 2 and not tree.policy.payoffs:
                entries = {EVERY_CLASS: "every class"} | entries
            shown = EVERY_CLASS if tree.is_about_all_classes else tree.target.sought_name
            self.class_of_interest.show_value(shown, entries)

    def _choose_class_of_interest(self, name: str) -> None:
        self._document.set_spec("Change Class of Interest", class_of_interest=name or None)

    def _choose(self, name: str) -> None:
        self._document.set_role("Change Target", [name], Role.TARGET)
