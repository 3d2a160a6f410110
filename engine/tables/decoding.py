"""A file's bytes as text."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from encodings.aliases import aliases
from itertools import islice
from pathlib import Path

from engine.errors import UserError
from engine.phrases import listed, quoted
from engine.progress import Progress
from engine.tables.limits import LONGEST_LINE
from engine.tables.words import nearest

BLOCK = 1_000_000
# What spreadsheets save in. Given all that it knows, the library takes German for DOS Hebrew.
_USUAL_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5", "euc-jp"),
)
_WORD = re.compile(rb"[\x40-\xff]+")


def find_encoding(path: Path, job: Progress) -> str:
    import chardet  # slow to import

    encoding = chardet.detect(
        _sample(path, job),
        max_bytes=sys.maxsize,
        prefer_superset=True,
        include_encodings=_USUAL_ENCODINGS,
    )["encoding"]
    if encoding is None:
        raise UserError(f"{path.name} is not a table: it holds neither text nor a workbook.")
    return encoding


def _sample(path: Path, job: Progress) -> bytes:
    """The file's different words: digits and repeats mislead a library that expects prose."""
    with path.open("rb") as file:
        if b"\0" in (start := file.read(BLOCK)):  # as in UTF-16, where every byte has its place
            return start
        file.seek(0)

        def beyond_ascii() -> Iterator[bytes]:
            while block := file.read(BLOCK) + file.readline(LONGEST_LINE):
                job.check()
                if not block.isascii():
                    yield block

        words = (word for block in islice(beyond_ascii(), 2) for word in _WORD.findall(block))
        return b"".join(word + b" " for word in dict.fromkeys(words))


def text_blocks(path: Path, encoding: str, job: Progress) -> Iterator[str]:
    """The file's text in pieces that end with a line."""
    _check_name(encoding)
    size = path.stat().st_size
    try:
        with path.open("rb") as data, io.TextIOWrapper(data, encoding, newline="") as file:
            while block := file.read(BLOCK):
                job.report("Reading the file", 0.5 * data.tell() / max(size, 1))
                block += file.readline(LONGEST_LINE)
                if len(block) == BLOCK + LONGEST_LINE:
                    raise UserError(f"{path.name} is not a table: it has a line of over 4 MB.")
                yield block
    except UnicodeError as error:
        raise UserError(
            f"{path.name} is not all {codecs.lookup(encoding).name} text. It may be cut off, "
            "or need another encoding.",
            flag="--encoding",
        ) from error


def _check_name(encoding: str) -> None:
    try:
        " ".encode(encoding)
    except (LookupError, ValueError):
        near = nearest(encoding, sorted({name.replace("_", "-") for name in aliases.values()}))
        raise UserError(
            f"There is no encoding {quoted(encoding)}. Did you mean {listed(near, 'or')}?"
        ) from None
