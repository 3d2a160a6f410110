"""Keeps the grid in step with the document, and with what is sorted, found and filtered."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from dtree_gui.state.document import Document
from dtree_gui.state.selection import RowFilter
from dtree_gui.table.cell_grid import CellGrid
from dtree_gui.table.column_header import sort_mark
from engine.browse.row_order import Arrangement, RowQuery, Sorting, arrange
from engine.evaluate.row_answers import RowAnswers, answers_for_rows, has_mistakes
from engine.evaluate.tested_answers import answers_in
from engine.phrases import counted, quoted
from engine.progress import Progress

ARRANGING, PREDICTING = "arranging", "row answers"
AT_ONCE_ROWS, AT_ONCE_COLUMNS = 5_000, 50


class Browsing(QObject):
    changed = Signal()

    def __init__(self, document: Document, grid: CellGrid) -> None:
        super().__init__(grid)
        self._document, self._grid, self._model = document, grid, grid.rows_model
        self.sorting: Sorting | None = None
        self.text, self.only_wrong = "", False
        self._shown: Arrangement | None = None
        self._shown_label = self._shown_remark = ""  # of the row filter in `_shown`
        self._from_top = False
        document.opened.connect(self._forget)
        document.table_changed.connect(self._take_table)
        document.tree_changed.connect(self._predict)
        document.stale_changed.connect(self._predict)
        document.selection.rows_changed.connect(self._follow_filter)

    @property
    def is_narrowed(self) -> bool:
        query = self._shown.query if self._shown else None
        return bool(query and (query.within is not None or query.text or query.only_wrong))

    @property
    def caption(self) -> str:
        """What the grid holds now, which may lag behind what was asked for."""
        table, shown = self._model.table, self._shown
        if table is None:
            return ""
        total = counted(table.row_count, "row")
        if shown and self.is_narrowed:
            reasons = [
                self._shown_label,
                "predicted wrongly" if shown.query.only_wrong else "",
                f"containing {quoted(shown.query.text)}" if shown.query.text else "",
            ]
            is_whole = not (shown.query.only_wrong or shown.query.text)
            remark = f" ({self._shown_remark})" if self._shown_remark and is_whole else ""
            return f"{len(shown.rows):,} of {total}{remark}: {', '.join(filter(None, reasons))}"
        kept, learnt_from = map(np.count_nonzero, (table.unexcluded, table.included))
        left_out = {"excluded": table.row_count - kept, "filtered out": kept - learnt_from}
        return ", ".join([total, *(f"{count:,} {why}" for why, count in left_out.items() if count)])

    def sort(self, sorting: Sorting | None) -> None:
        self.sorting = sorting
        self._arrange(from_top=True)

    def cycle_sort(self, column: str | None) -> None:
        """Ascending, descending, then the file's order."""
        if self.sorting == Sorting(column, descending=True):
            self.sort(None)
        else:
            self.sort(Sorting(column, descending=self.sorting == Sorting(column)))

    def find(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self._arrange(from_top=True)

    def show_only_wrong(self, only_wrong: bool) -> None:
        self.only_wrong = only_wrong
        self._arrange(from_top=True)

    def show_all(self) -> None:
        self.text, self.only_wrong = "", False
        self._document.selection.filter_rows(None)
        self._arrange()

    def _forget(self) -> None:
        self.sorting, self.text, self.only_wrong, self._shown = None, "", False, None
        self._grid.forget()

    def _take_table(self) -> None:
        table, rows = self._document.table, self._model.rows
        if not self._model.has_rows_of(table):
            self._shown, rows = None, np.arange(table.row_count if table else 0)
        self._grid.show_rows(table, rows)
        names = [column.name for column in self._model.columns]
        if self.sorting and self.sorting.column not in (None, *names):
            self.sorting = None
        self._predict()
        self._arrange()

    def _predict(self) -> None:
        document, answers = self._document, self._model.answers
        study = document.study
        if document.is_stale or (study and study.table is not self._model.table):
            study = None
        if answers and answers.study is study:
            return
        document.jobs.drop(PREDICTING)
        self._take_answers(None)
        if study:
            work = document.after_a_drag(lambda progress: answers_for_rows(study, progress))
            document.jobs.start(PREDICTING, work, self._take_answers)

    def _take_answers(self, answers: RowAnswers | None) -> None:
        self._show_answers(answers)
        tree = self._document.tree
        by_prediction = self.sorting is not None and self.sorting.column is None
        is_needed = self.only_wrong or by_prediction
        if tree is None or not has_mistakes(tree):
            self.only_wrong = False
        if tree is None and by_prediction:
            self.sorting = None
        if is_needed:
            self._arrange()
        self.changed.emit()

    def _show_answers(self, answers: RowAnswers | None) -> None:
        within = self._row_filter()
        self._model.answers = answers_in(within.test if within else None, answers)
        self._grid.sides.measure()
        self._grid.corner.follow_answers()

    def _follow_filter(self) -> None:
        self._show_answers(self._model.answers)
        self._arrange()

    def _row_filter(self) -> RowFilter | None:
        """A stale tree's rows mean nothing once the file has been read again."""
        study = self._document.study
        is_foreign = study is not None and not self._model.has_rows_of(study.table)
        return None if is_foreign else self._document.selection.row_filter

    def _arrange(self, from_top: bool = False) -> None:
        jobs, table, within = self._document.jobs, self._model.table, self._row_filter()
        jobs.drop(ARRANGING)
        self._from_top |= from_top
        self._grid.heads.sorting = self.sorting
        self._grid.corner.sort_mark = sort_mark(self.sorting, None)
        self._grid.corner.update()
        self._grid.heads.viewport().update()
        self.changed.emit()
        if table is None or table is not self._document.table:
            return
        rows, answers, earlier = within.rows if within else None, self._model.answers, self._shown
        query = RowQuery(table, rows, self.text, self.only_wrong, self.sorting, answers)
        if query.needs_answers and answers is None:
            return  # until they arrive

        def take(arrangement: Arrangement) -> None:
            label = within.label if within else ""
            from_top, self._from_top = self._from_top or label != self._shown_label, False
            self._shown, self._shown_label = arrangement, label
            self._shown_remark = within.remark if within else ""
            self._model.found_text = query.text.lower()
            self._grid.show_rows(table, arrangement.rows, from_top)
            self.changed.emit()

        is_small = table.row_count <= AT_ONCE_ROWS and len(table.columns) <= AT_ONCE_COLUMNS
        if is_small or not (query.text or query.sorting):
            take(arrange(query, earlier, Progress()))
        else:
            activity = "Sorting" if query.sorting else "Finding"
            jobs.start(
                ARRANGING,
                lambda progress: arrange(query, earlier, progress),
                take,
                activity,
                on_cancel=self._fall_back,
            )

    def _fall_back(self) -> None:
        """Cancel gives up the search, or else the sorting."""
        if self.text:
            self.find("")
        else:
            self.sort(None)
