"""A grid for the clipboard: tabs between the cells, and every figure in a cell of its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from engine.data.formula_escaping import pasteable
from engine.progress import Progress
from engine.results.grid import Grid, GridColumn


def clipboard_text(grid: Grid, progress: Progress) -> str:
    columns = [part for column in grid.columns for part in _spread(column, grid)]
    lines = ["\t".join(pasteable(column.key.replace("_", " ")) for column in columns)]
    for entry in grid.entries:
        progress.check()
        lines.append("\t".join(_cell(column, entry) for column in columns))
    return "\n".join(lines)


def _spread(column: GridColumn, grid: Grid) -> Iterator[GridColumn]:
    """A column that holds several figures by name, as the measures' does, gives one for each."""
    if not (grid.entries and isinstance(first := column.value(grid.entries[0]), dict)):
        yield column
        return
    for name in first:
        yield replace(column, key=name, values=partial(_named_value, column, name))


def _named_value(column: GridColumn, name: str, entry: int) -> Any:
    return column.value(entry)[name]


def _cell(column: GridColumn, entry: int) -> str:
    value = column.value(entry)
    if not isinstance(value, float):
        return "" if value is None else pasteable(str(value))
    if column.kind.is_percent:
        return f"{value:.2%}"
    return f"{value:.4g}" if abs(value) < 1 else f"{round(value, 4):.12g}"  # a rate may be tiny
