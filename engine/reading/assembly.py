"""From the cells that were found in a source, to its typed table."""

from dataclasses import replace
from pathlib import Path

from engine.data.choices import ColumnUse
from engine.data.guesses import Guesses
from engine.data.reading_options import Reading
from engine.data.source import Source
from engine.data.steps import steps_of
from engine.data.table import Table
from engine.data.typing.table_typing import type_columns
from engine.progress import Progress
from engine.reading.formats.registry import PASTED
from engine.reading.layout.cutting import Layout


def source_at(path: Path) -> Source:
    return Source(path=str(path.absolute()))


def table_of(layout: Layout, source: Source, reading: Reading, job: Progress) -> Table:
    """The table of these cells, with the steps that `reading` stands for."""
    name = Path(source.path).name if source.path else PASTED
    reading = reading.spelt_as(name, [cells.name for cells in layout.sources])
    # A source's columns get their chosen types at once, so that none is typed twice.
    columns = type_columns(layout.sources, reading, layout.origin.separator, layout.lines, job)
    table = Table(
        name=name,
        columns=tuple(columns),
        sound=layout.included,
        source=replace(source, reading=reading.of_file),
        origin=layout.origin,
        lines=layout.lines,
        steps=steps_of(reading),
        guesses=Guesses(targets=(reading.target,) if reading.target else ()),
        use=ColumnUse.of(reading),
    )
    return table.seen_with(table.use)
