"""Show a column's sum, mean or share on every node, in one click."""

from functools import partial

from PySide6.QtWidgets import QMenu

from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import action, caption
from engine.data.column import Column
from engine.data.field import Kind
from engine.project.usual_measures import ratio_measure, toggled, usual_measures

MOST_DIVISORS = 30


def fill_measure_menu(menu: QMenu, document: Document, column: Column) -> None:
    def offer(place: QMenu, text: str, measure: tuple[str, str]) -> None:
        measures = toggled(document.spec.measures, measure)
        change = partial(document.set_spec, "Change Measures", measures=measures)
        entry = action(place, caption(text), change)
        entry.setCheckable(True)
        entry.setChecked(len(measures) < len(document.spec.measures))
        place.addAction(entry)

    menu.clear()
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    own = column.name, document.title_of(column.name)
    for measure in usual_measures(column, own[1]):
        offer(menu, measure[0], measure)
    columns = document.table.columns if document.table and column.field.kind is Kind.NUMBER else ()
    others = [c.name for c in columns if c.field.kind is Kind.NUMBER and c.name != column.name]
    if others:
        per = menu.addMenu("Its Sum, &Divided by That of")
        for name in others[:MOST_DIVISORS]:
            title = document.title_of(name)
            offer(per, title, ratio_measure(own, (name, title)))
