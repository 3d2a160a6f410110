"""The kept trees in one table, and any two of them as pictures."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QGridLayout,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from dtree_gui.canvas.arranging import SceneRequest, arrange
from dtree_gui.canvas.canvas import Canvas
from dtree_gui.canvas.legend import Legend
from dtree_gui.canvas.lettering import Lettering
from dtree_gui.canvas.viewpoint import camera_for
from dtree_gui.kept.naming import NameDialog
from dtree_gui.state.document import Document
from dtree_gui.widgets import theme
from dtree_gui.widgets.basics import plain_label, push_button, tooltip
from dtree_gui.widgets.dialog import Dialog
from dtree_gui.widgets.fields import Choice
from dtree_gui.widgets.layouts import hbox, vbox
from dtree_gui.widgets.tables import cells_of, offer_copy
from engine.browse.folding import Folding
from engine.drawing.cards import Style
from engine.drawing.scene import Scene
from engine.model.tree import Tree
from engine.project.kept_comparison import Standing, compare_kept, notes_on, standings_grid
from engine.project.kept_trees import title_of, without

LANE = "kept trees"
MOST_ROWS_IN_VIEW, COLUMN_GAP = 5, 20


class TreePicture(QWidget):
    """As much of a tree as can be read in the room that it has."""

    def __init__(self, document: Document, lane: str) -> None:
        super().__init__()
        self._document, self.lane = document, lane
        self.tree: Tree | None = None
        self.canvas = Canvas(lambda _: "")
        self._legend = Legend(self.canvas.text)
        vbox(self._legend, (self.canvas, 1), on=self, spacing=0)
        self._timer = QTimer(self, singleShot=True, interval=100)
        self._timer.timeout.connect(self._draw)
        self.canvas.resized.connect(self._timer.start)

    def show_tree(self, tree: Tree | None) -> None:
        if tree is not self.tree:
            self.tree = tree
            self.canvas.show_message("")
            self._legend.show_scene(None)
            self._draw()

    def _draw(self) -> None:
        self._document.jobs.drop(self.lane)
        if self.tree and self.isVisible():
            wish = SceneRequest(self.tree, Folding(), Style(ghosts=False), self.canvas.room)
            self._document.jobs.start(
                self.lane, lambda progress: arrange(wish, Lettering(), progress), self._take
            )

    def _take(self, scene: Scene) -> None:
        self.canvas.show_scene(scene, camera_for(scene, self.canvas.room, None, False))
        self._legend.show_scene(scene)


class SideBySide(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Kept Trees", "")
        self._document = document
        self.resize(parent.size() * 0.92)
        self.standings: list[Standing] = []
        self.table = table = QTableWidget()
        offer_copy(table, lambda: cells_of(table))
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.setWordWrap(False)
        table.setAccessibleName("Kept trees")
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setHighlightSections(False)
        table.doubleClicked.connect(lambda: self._switch())
        self.note = plain_label(muted=True)
        self.switch = push_button("Switch to It", "Show the selected tree.", self._switch)
        self.rename = push_button("Name…", "Keep the selected tree under a name.", self._rename)
        self.delete = push_button("Delete", "Undo brings it back.", self._delete)
        buttons = self.switch, self.rename, self.delete, self.button_box
        below = hbox((self.note, 1), *((each, Qt.AlignmentFlag.AlignTop) for each in buttons))
        self.choices = [
            Choice(f"{side} tree", "The tree to draw here.", lambda _: self._draw())
            for side in ("Left", "Right")
        ]
        self.pictures = [TreePicture(document, f"{LANE} {side}") for side in range(2)]
        pair = QGridLayout()
        for side in range(2):
            self.choices[side].setFont(theme.scaled_font(bold=True))
            pair.addWidget(self.choices[side], 0, side)
            pair.addWidget(self.pictures[side], 1, side)
            pair.setColumnStretch(side, 1)
        pair.setRowStretch(1, 1)
        self.lay_out(table, below, (pair, 1))
        self._work = document.work
        self.finished.connect(self._stop)
        document.work_changed.connect(self._follow)
        document.opened.connect(self.close)
        self._compare()

    def _stop(self) -> None:
        self._document.work_changed.disconnect(self._follow)
        self._document.jobs.drop(LANE, *(picture.lane for picture in self.pictures))

    def _follow(self) -> None:
        if self._work != self._document.work:
            self._work = self._document.work
            self._compare()

    def _compare(self) -> None:
        document, work = self._document, self._work
        known = {n: s for n, spec in enumerate(work.specs) if (s := document.known_study(spec))}
        self._show([Standing(spec, known.get(n)) for n, spec in enumerate(work.specs)])
        self.note.setText("Testing each tree on unseen rows…")
        document.jobs.start(
            LANE,
            lambda progress: compare_kept(work, known, progress),
            self._take,
            "Comparing",
            self.note.setText,
            lambda: self.note.setText("The test was cancelled."),
        )

    def _take(self, standings: list[Standing]) -> None:
        for standing in standings:
            if standing.study:
                self._document.remember(self._work, standing.study)
        self._show(standings)
        self.note.setText(" ".join(notes_on(standings)))

    def _show(self, standings: list[Standing]) -> None:
        table, current = self.table, self._work.current
        self.standings, selected = standings, table.currentRow()
        grid = standings_grid(standings)
        headings, rows = grid.headings, grid.texts(blank="–")
        table.setRowCount(len(rows))
        table.setColumnCount(len(headings))
        table.setHorizontalHeaderLabels(headings)
        for row, texts in enumerate([headings, *rows], -1):
            for column, text in enumerate(texts):
                is_figure = grid.columns[column].kind.is_figure
                side = Qt.AlignmentFlag.AlignHCenter if is_figure else Qt.AlignmentFlag.AlignLeft
                item = QTableWidgetItem(text)
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
                item.setFont(theme.scaled_font(bold=row == current and not column))
                item.setToolTip("" if is_figure else tooltip(text))
                if row < 0:
                    table.setHorizontalHeaderItem(column, item)
                else:
                    table.setItem(row, column, item)
        for column in range(len(headings) - 1):
            table.resizeColumnToContents(column)
            table.setColumnWidth(column, table.columnWidth(column) + COLUMN_GAP)
        table.setColumnWidth(len(headings) - 1, 0)  # it takes the rest
        table.selectRow(selected if 0 <= selected < len(rows) else current)
        height = min(len(rows), MOST_ROWS_IN_VIEW) * table.rowHeight(0)
        table.setFixedHeight(height + table.horizontalHeader().sizeHint().height() + 4)
        self.delete.setEnabled(len(rows) > 1)
        titles = dict(enumerate(title_of(standing.spec) for standing in standings))
        usual = sorted([current, current - 1 if current else len(rows) - 1])
        for choice, position in zip(self.choices, usual, strict=True):
            choice.show_value(choice.value if len(choice.values) == len(rows) else position, titles)
        self.choices[1].setHidden(len(rows) == 1)
        self.pictures[1].setHidden(len(rows) == 1)
        self._draw()

    def _draw(self) -> None:
        for choice, picture in zip(self.choices, self.pictures, strict=True):
            study = self.standings[choice.value].study
            picture.show_tree(study.tree if study else None)

    def _switch(self) -> None:
        work = replace(self._work, current=self.table.currentRow())
        self.close()
        self._document.commit("Switch Tree", work)

    def _rename(self) -> None:
        NameDialog(self, self._document, self.table.currentRow()).open()

    def _delete(self) -> None:
        self._document.commit("Delete Tree", without(self._work, self.table.currentRow()))
