"""A tree's rules as text and as an Excel sheet."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from engine.findings.assumptions import assumptions_of
from engine.model.tree import Tree
from engine.phrases import counted, quoted
from engine.progress import Progress
from engine.results.grid import Grid, Medium
from engine.scoring.sheet_writer import SheetCells, write_sheet
from engine.segments.columns import segments_grid
from engine.segments.figures import training_figures
from engine.segments.listing import Segments

RULE_WIDTH, LEAST_WIDTH = 80, 14  # of a sheet's columns, in characters
IN_THE_RULE = "rule", "answer", "rows", "segment", "name"  # other figures follow the rows


def blanks_sentence(tree: Tree) -> str:
    """What the rules themselves leave unsaid."""
    unnamed = "Where no rule names it, a blank or unseen value"
    if tree.method.shares_blanks:
        return f"{unnamed} gets a blend of the rules that it could meet."
    if tree.is_weighted:
        return f"{unnamed} goes with the largest branch, by weight."
    return f"{unnamed} goes with the largest branch."


def rules_text(tree: Tree, progress: Progress) -> Iterator[str]:
    target = tree.target.title
    yield f"{counted(tree.leaf_count, 'rule')} for {quoted(target)}. "
    yield "The figures are on the training rows.\n"
    yield from (f"{sentence}\n" for sentence in assumptions_of(tree))
    yield f"{blanks_sentence(tree)}\n\n"
    grid = _by_number(tree, Medium.RULES_TEXT)

    def conclusion(place: int) -> str:
        if tree.target.terms.action:
            return tree.node(tree.segment_ids[place]).answer_text
        if tree.target.totals_are_sums:
            return f"the {'group' if tree.target.choices else 'rate'} is {answer.text(place)}"
        return f"{target} is {answer.text(place)}"

    rule, answer, rows, segment, name = (grid[key] for key in IN_THE_RULE)
    others = grid.without(*IN_THE_RULE).columns
    for place in grid.entries:
        progress.report("Writing the rules", place / tree.leaf_count)
        figures = [counted(rows.value(place), "row")]
        figures += [f"{c.title.lower()} {text}" for c in others if (text := c.text(place))]
        condition = "ALWAYS" if tree.root.is_leaf else f"IF {rule.text(place)} THEN"
        label = ": ".join(filter(None, [f"segment {segment.text(place)}", name.text(place)]))
        yield f"{condition} {conclusion(place)}  ({', '.join(figures)})  [{label}]\n"


def write_rules_sheet(tree: Tree, stream: BinaryIO, progress: Progress) -> None:
    grid, columns = _by_number(tree, Medium.RULES_SHEET), []
    cells: list[SheetCells] = []
    for column in grid.columns:
        progress.report("Writing the rules", len(cells) / len(grid.columns))
        width = RULE_WIDTH if column.key == "rule" else max(LEAST_WIDTH, len(column.title) + 4)
        columns.append((column.title, min(width, RULE_WIDTH), column.cell_format))
        cells.append(SheetCells.of([column.value(place) for place in grid.entries]))
    write_sheet(stream, "Rules", columns, [cells], tree.leaf_count, assumptions_of(tree))


def _by_number(tree: Tree, medium: Medium) -> Grid:
    return segments_grid(Segments(training_figures(tree)), medium, np.arange(tree.leaf_count))
