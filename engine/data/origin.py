"""Where a table came from, and how its cells were found there."""

from dataclasses import dataclass

from engine.notices import Notice


@dataclass(frozen=True)
class TopRow:
    """One of the file's first rows, as it stands there."""

    number: int  # counted from 1
    cells: tuple[str, ...]
    role: str  # "header", "data" or "left out"


@dataclass(frozen=True)
class TableOrigin:
    format: str = "frame"  # or "text", "pasted", "workbook", "arff", "parquet"
    path: str | None = None
    pasted: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # as in `Reading`; None where the format names its columns
    top_rows: tuple[TopRow, ...] = ()
    letters: tuple[str, ...] = ()  # of the columns of `top_rows`
    taken: tuple[bool, ...] = ()  # likewise: whether each is part of the table
    margin: tuple[str, ...] = ()  # columns that are only notes beside the table, or its row index
    file_column: str | None = None  # says which file each row came from, once rows were added
    notices: tuple[Notice, ...] = ()
