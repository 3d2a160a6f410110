"""The Node panel: what the selected node holds, why it splits as it does, and its rivals."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from dtree_gui.panels.node.candidate_table import CandidatesTable
from dtree_gui.panels.node.detail import CandidateDetail
from dtree_gui.panels.node.differences_fold import DifferencesFold
from dtree_gui.panels.node.shaping import Shaping
from dtree_gui.state.document import Document
from dtree_gui.widgets.basics import (
    action,
    caption,
    describe,
    fill,
    holds_focus,
    plain_label,
    scrolling,
    show_text,
    tooltip,
)
from dtree_gui.widgets.layouts import STRETCH, hbox, vbox
from engine.explain.candidates import Candidate, NodeReport, report_on
from engine.explain.expected_rates import observed_and_expected
from engine.explain.explanation import headline, measures_text, set_aside_text, why
from engine.explain.steadiness import has_steadiness, steadiness_of
from engine.kernels import structures
from engine.learning.spec import Role
from engine.model.conditions import Rule, rule_of, rule_text
from engine.phrases import quoted
from engine.progress import Progress

LONGEST_RULE = 140  # characters; more would push the candidates out of sight
PATIENCE_MS = 150  # most reports arrive sooner, and an empty panel in between would flicker
EXPECTED_TIP = (
    "A group stands out partly by luck, so new rows are usually nearer the average. "
    "Plan with the expected figure."
)
STEADINESS_TIP = (
    "If another column often wins, next month's rows could well give another question here."
)
WITHOUT_ROWS = "This project was saved without its rows, so its columns can't be compared."


def _ending(rule: Rule) -> str:
    """Of a long rule, the last conditions."""
    kept = 1
    while kept < len(rule) and len(rule_text(rule[-kept - 1 :], most=4)) <= LONGEST_RULE:
        kept += 1
    text = rule_text(rule[-kept:], most=4)
    return f"… and {text}" if kept < len(rule) else text


class NodePanel(QWidget):
    def __init__(self, document: Document, shaping: Shaping) -> None:
        super().__init__()
        self._document = document
        self._shaping, self._is_behind = shaping, False
        self._is_textbook = False
        self.report: NodeReport | None = None
        self.headline, self.sentence = plain_label(bold=True), plain_label()
        self.rule, self.set_aside = plain_label(muted=True), plain_label(muted=True)
        self.expected, self.steadiness = plain_label(muted=True), plain_label(muted=True)
        self.measures = plain_label()
        self.expected.setToolTip(tooltip(EXPECTED_TIP))
        self.steadiness.setToolTip(tooltip(STEADINESS_TIP))
        for label in (self.headline, self.sentence, self.rule):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table, self.detail = CandidatesTable(), CandidateDetail(document, shaping)
        self.differences = DifferencesFold(document)
        self.change = self._menu_button(shaping)
        self._content = QWidget()
        self._arrange()
        self._thaw = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._thaw.timeout.connect(lambda: self._content.setUpdatesEnabled(True))
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._offer_actions)
        self.table.picked.connect(self._show_candidate)
        self.detail.fold.heading.clicked.connect(self._reveal_working)
        document.selection.node_changed.connect(self._follow)
        self._follow()

    def _menu_button(self, shaping: Shaping) -> QToolButton:
        button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setText("Change  ")
        describe(button, "Change this node", "Prune, restore, grow or split this node by hand")
        menu = QMenu(button, toolTipsVisible=True)
        self.copy_rule = action(self, "&Copy Its Rule", self._copy_rule)
        fill(menu, [*shaping.on_node, None, self.copy_rule])
        button.setMenu(menu)
        return button

    def _arrange(self) -> None:
        top = hbox((self.headline, 1), (self.change, Qt.AlignmentFlag.AlignTop))
        folds = hbox((self.table.more, 1), (self.table.others, 1))
        why = (
            top,
            self.rule,
            self.expected,
            self.measures,
            self.differences,
            self.sentence,
            self.table,
            folds,
        )
        below = self.detail, self.steadiness, self.set_aside
        vbox(*why, *below, STRETCH, on=self._content, margins=(9, 0, 9, 6), spacing=4)
        self.area = scrolling(self._content)
        vbox(self.area, on=self)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_behind:
            self._follow()

    def _follow(self) -> None:
        document = self._document
        node, study = document.selection.node, document.study
        document.jobs.drop("node", "steadiness")
        self._is_behind = not self.isVisible()
        self._take(None, WITHOUT_ROWS if node and not study else "")
        self.change.setVisible(node is not None)
        self.headline.setText(headline(node) if node else "")
        show_text(self.expected, observed_and_expected(node) if node else "")
        show_text(self.measures, measures_text(node) if node else "")
        rule = rule_of(node) if node else []
        show_text(self.rule, f"Where {_ending(rule)}" if rule else "")
        self.rule.setToolTip(tooltip(rule_text(rule, most=20)))
        if not (node and study) or self._is_behind:
            return

        def explain(progress: Progress) -> tuple[NodeReport, str]:
            report = report_on(study, node.id, progress)
            return report, why(study, report)

        self.sentence.setText("Scoring the columns…")
        self._content.setUpdatesEnabled(False)
        self._thaw.start()
        document.jobs.start(
            "node",
            document.after_a_drag(explain),
            lambda found: self._take(*found),
            on_error=lambda m: self._take(None, m),
        )

    def _take(self, report: NodeReport | None, sentence: str) -> None:
        # Where the rows agree, every score is zero and says nothing.
        is_settled = report and report.stop == structures.PURE and report.node.is_leaf
        shown = report if report and report.candidates and not is_settled else None
        self.report, study = report, self._document.study
        self.sentence.setText(sentence)
        if holds_focus(self.detail):
            self.table.setFocus()  # or it would fall to the next panel
        self.detail.show_candidate(None, None)
        if shown and shown.node.tree.is_for_teaching != self._is_textbook:
            self._is_textbook = not self._is_textbook  # a textbook gives every criterion
            self.table.show_report(None)
            self.table.others.setChecked(self._is_textbook)
        self.table.show_report(shown)
        if report or not self._document.study:  # hiding it for a moment would lose the focus
            self.table.setVisible(shown is not None)
        show_text(self.set_aside, set_aside_text(study) if study and shown else "")
        is_measured = study and report and has_steadiness(report.node)
        show_text(self.steadiness, "Trying random samples…" if is_measured else "")
        self._content.setUpdatesEnabled(True)
        if study and report and is_measured:
            self._document.jobs.start(
                "steadiness",
                partial(steadiness_of, study, report),
                lambda found: show_text(self.steadiness, str(found)),
                on_error=lambda _: show_text(self.steadiness, ""),
            )

    def _show_candidate(self) -> None:
        self.detail.show_candidate(self.report, self.table.candidate)

    def _offer_actions(self, place: QPoint) -> None:
        document, candidate = self._document, self.table.candidate
        menu = QMenu(self.table, toolTipsVisible=True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if candidate and self.report and document.can_shape:
            self._add_changes(menu, self.report, candidate)
        fill(menu, [None, self.table.copy_table])
        menu.popup(self.table.viewport().mapToGlobal(place))

    def _add_changes(self, menu: QMenu, report: NodeReport, candidate: Candidate) -> None:
        document, name = self._document, candidate.field.name
        if candidate.figures and not report.node.is_ghost:
            menu.addAction(action(menu, "&Split on This", lambda: self._shaping.split_on(name)))
            menu.addAction(action(menu, "&Your Own Split…", self.detail.adjust.click))
            menu.addSeparator()
        aside = action(
            menu,
            f"Set {caption(quoted(candidate.field.title))} &Aside",
            lambda: document.set_role("Set Column Aside", [name], Role.UNUSED),
            tip="Grow the tree again without this column",
        )
        aside.setEnabled(len(report.candidates) > 1)
        menu.addAction(aside)

    def _reveal_working(self, is_open: bool) -> None:
        def scroll() -> None:
            self.area.verticalScrollBar().setValue(self.detail.y())

        if is_open:
            QTimer.singleShot(30, self, scroll)  # once the layouts have made room

    def _copy_rule(self) -> None:
        if node := self._document.selection.node:
            QGuiApplication.clipboard().setText(rule_text(rule_of(node)))
