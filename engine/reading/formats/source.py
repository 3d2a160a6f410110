"""What every format is given, and what it gives back."""

import codecs
import io
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from encodings.aliases import aliases
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO

from engine.data.limits import LONGEST_LINE
from engine.data.origin import TableOrigin
from engine.data.reading_options import Reading
from engine.data.words import nearest
from engine.errors import UserError
from engine.messages import say
from engine.notices import Notice, Remedy
from engine.phrases import listed, quoted
from engine.progress import Progress
from engine.reading.formats.by_sight import likely_others
from engine.reading.grid import Grid
from engine.reading.layout.cutting import Layout

BLOCK = 1_000_000  # characters that are read at a time
_SIGNATURE_BYTES = 512  # enough to recognise any format by
_BYTES_FOR_ENCODING = 4 * BLOCK
_ENCODINGS_OFFERED = 3
_SHARE_OF_PROGRESS = 0.5  # the rest is for finding the kinds of the columns
# What spreadsheets save in. Given all that it knows, the library takes German for DOS Hebrew.
_USUAL_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5", "euc-jp"),
)


@dataclass(frozen=True)
class TableFile:
    """A file to be read, as bytes or as text."""

    path: Path
    reading: Reading
    job: Progress
    top_only: bool = False  # its first rows will do
    unpacked: bytes | None = None  # what it holds, if it is compressed

    @property
    def name(self) -> str:
        return self.path.name

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.unpacked is None else io.BytesIO(self.unpacked)

    @cached_property
    def start(self) -> bytes:
        with self.open() as file:
            return file.read(_SIGNATURE_BYTES)

    @cached_property
    def text_origin(self) -> TableOrigin:
        """With a notice if the encoding is a guess, which a few letters are too little for."""
        if self.reading.encoding:
            return TableOrigin("text", encoding=self.reading.encoding)
        import chardet  # slow to import

        data = self._telling_bytes()
        found = chardet.detect(data, max_bytes=sys.maxsize, include_encodings=_USUAL_ENCODINGS)
        # The library calls a file binary for a few control characters, as old databases leave.
        is_plain = data.isascii() and b"\0" not in data
        if (encoding := found["encoding"] or ("ascii" if is_plain else None)) is None:
            raise UserError(f"{self.name} is not a table: it holds neither text nor a workbook.")
        if encoding.lower().startswith("utf") or data.isascii():
            return TableOrigin("text", encoding=encoding)
        message = say("formats.encoding_guessed", encoding=encoding)
        remedy = Remedy(say("formats.choose_encoding"), show="reading")
        others = [
            Remedy(say("formats.as_it_reads", sample=sample), {"encoding": other})
            for other, sample in islice(likely_others(data, encoding), _ENCODINGS_OFFERED)
        ]
        notice = Notice(message, (*others, remedy), urgent=True, flag="--encoding")
        return TableOrigin("text", encoding=encoding, notices=(notice,))

    def _telling_bytes(self) -> bytes:
        """The first block, and those with more than plain letters, which say nothing."""
        with self.open() as file:
            data = file.read(BLOCK) + file.readline(BLOCK)
            while len(data) < _BYTES_FOR_ENCODING and (block := file.read(BLOCK)):
                rest_of_line = file.readline(BLOCK)
                if not (block.isascii() and rest_of_line.isascii()):
                    data += block + rest_of_line
        return data

    @cached_property
    def top_text(self) -> str:
        return next(self.text_blocks(), "").lstrip()

    def text_blocks(self) -> Iterator[str]:
        """The text in pieces that end with a line."""
        encoding = checked_encoding(self.text_origin.encoding or "")
        size = len(self.unpacked or b"") or self.path.stat().st_size
        try:
            with self.open() as data, io.TextIOWrapper(data, encoding, newline="") as file:
                while block := file.read(BLOCK):
                    share_read = data.tell() / max(size, 1)
                    self.job.report("Reading the file", _SHARE_OF_PROGRESS * share_read)
                    block += file.readline(LONGEST_LINE)
                    if len(block) == BLOCK + LONGEST_LINE:
                        raise UserError(f"{self.name} is not a table: it has a line of over 4 MB.")
                    yield block.lstrip("\ufeff")
        except UnicodeError as error:
            raise UserError(
                f"{self.name} is not all {encoding} text. It may be cut off, "
                "or need another encoding.",
                flag="--encoding",
            ) from error


@dataclass(frozen=True)
class FileFormat:
    extensions: str  # for the Open dialog only: the content decides
    recognises: Callable[[TableFile], object]
    read: Callable[[TableFile], Grid | Layout]  # a layout, if it names its own columns


def checked_encoding(encoding: str) -> str:
    try:
        " ".encode(encoding)
    except (LookupError, ValueError):
        near = nearest(encoding, sorted({name.replace("_", "-") for name in aliases.values()}))
        raise UserError(
            f"There is no encoding {quoted(encoding)}. Did you mean {listed(near, 'or')}?"
        ) from None
    return codecs.lookup(encoding).name
