"""The Findings tab: what the tree has found, each claim leading to its node or its rows."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from dtree_gui.state.document import Document
from dtree_gui.state.selection import matching
from dtree_gui.widgets import theme
from dtree_gui.widgets.bar_chart import BarChart
from dtree_gui.widgets.basics import heading_label, plain_label, scrolling, tooltip
from dtree_gui.widgets.grid_table import GridTable
from dtree_gui.widgets.headline import MARGIN, Headline
from dtree_gui.widgets.layouts import STRETCH, Part, hbox, vbox
from engine.findings.drivers import Driver
from engine.findings.findings import ABOUT_DRIVERS, BASIS, DRIVERS, PROFILES, Findings
from engine.findings.profiles import Profile, class_rates_grid
from engine.model.conditions import rows_that_meet, rule_text

WIDEST_PAGE = 56  # in lines; on a large screen, a chart must stay near its sentence


class Claim(QWidget):
    """A name and a sentence, which a click or Return follows."""

    def __init__(self, name: str, sentence: str, follow: Callable[[], object] | None) -> None:
        super().__init__()
        self._follow, self.name = follow, plain_label(name, bold=True)
        self.setAccessibleName(f"{name}: {sentence}")
        vbox(self.name, plain_label(sentence), STRETCH, on=self, spacing=1)
        if follow:
            self.name.setForegroundRole(self.palette().ColorRole.Link)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setToolTip(tooltip("Show it in the tree"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._follow and event.button() == Qt.MouseButton.LeftButton:
            self._follow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._follow and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self._follow()
        else:
            event.ignore()


class FindingsTab(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._selection = document, document.selection
        self._shown: Findings | None = None
        self.headline, self.area = Headline(document), scrolling(QWidget())
        vbox(self.headline, (self.area, 1), on=self, spacing=2)
        document.findings_changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        findings = self._document.findings
        if findings is self._shown or (findings and not self.isVisible()):
            return
        self._shown, page = findings, QWidget()
        parts = list(self._parts(findings)) if findings else []
        vbox(*parts, STRETCH, on=page, margins=(MARGIN, 0, MARGIN, MARGIN), spacing=7)
        page.setMaximumWidth(WIDEST_PAGE * self.fontMetrics().height())
        if earlier := self.area.takeWidget():
            earlier.deleteLater()  # not at once: a click in it may have led here
        self.area.setWidget(page)
        page.setAutoFillBackground(False)

    def _parts(self, findings: Findings) -> Iterator[Part]:
        if findings.group_sentence:
            yield _selectable(f"{findings.group_sentence} {findings.differences_sentence}")
        if findings.drivers:
            yield heading_label(DRIVERS)
            yield plain_label(f"{ABOUT_DRIVERS} Click a bar to see them.", muted=True)
            yield from map(self._driver, findings.drivers)
        if findings.profiles:
            yield heading_label(PROFILES)
            yield from map(self._profile, findings.profiles)
            yield (
                rates := GridTable("The classes side by side", class_rates_grid(findings.profiles))
            )
            rates.chosen.connect(self._selection.lead_to)
        if (actions := findings.actions).numbers:
            yield from (heading_label(actions.title), _selectable(actions.sentence))
            yield (table := GridTable(actions.title, actions.grid))
            table.chosen.connect(lambda n: self._selection.lead_to(actions.segments.node(n).id))
            yield plain_label(actions.remark, muted=True)
        verdict = self._document.verdict
        basis = [verdict.sentence] if verdict else ["This tree was saved without its rows."]
        basis += [*findings.assumptions, *findings.caveats]
        yield from (heading_label(BASIS), _selectable("\n".join(basis)))

    def _driver(self, driver: Driver) -> Part:
        claim = Claim(
            driver.heading, driver.caption, partial(self._selection.lead_to, driver.node.id)
        )
        chart = BarChart()
        chart.setFont(theme.scaled_font(0.94))
        chart.setCursor(Qt.CursorShape.PointingHandCursor)
        chart.draw(driver.chart)
        chart.picked.connect(partial(self._show_rows, driver))
        return hbox((claim, 1), (vbox(chart, STRETCH), 1), margins=(0, 3, 0, 3), spacing=18)

    def _show_rows(self, driver: Driver, bar: int) -> None:
        if study := self._document.study:
            rule, table = driver.bands[bar].rule, study.table
            rows = rows_that_meet(rule, table, np.flatnonzero(table.included))
            self._selection.filter_rows(matching(study, rule_text(rule, most=4), rows))
            self._selection.view_wanted.emit("data")

    def _profile(self, profile: Profile) -> Claim:
        standout = profile.standout
        follow = partial(self._selection.lead_to, standout.node.id) if standout else None
        return Claim(profile.name, profile.whole_text, follow)


def _selectable(text: str) -> QLabel:
    label = plain_label(text.strip())
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
