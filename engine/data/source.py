"""Where a table's cells come from."""

from dataclasses import dataclass
from pathlib import Path

from engine.data.reading_options import Reading


@dataclass(frozen=True)
class Addition:
    """A further file. With keys, its columns are looked up; without, its rows go below."""

    path: str
    reading: Reading = Reading()  # noqa: RUF009 (it is immutable); as in `Source`
    keys: tuple[str, str] | None = None  # the table's column, and this file's

    @property
    def name(self) -> str:
        file = Path(self.path).name
        return f"{file} ({self.reading.sheet})" if self.reading.sheet else file


@dataclass(frozen=True)
class Source:
    """A file or pasted text, and how it is read. A data frame has neither."""

    path: str | None = None
    pasted: str | None = None
    reading: Reading = Reading()  # noqa: RUF009 (it is immutable); no choices about single columns
    additions: tuple[Addition, ...] = ()  # in the order in which they are made

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for path in (self.path, *(a.path for a in self.additions)) if path]
