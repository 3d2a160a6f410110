"""Work on whole columns of text, done by Arrow so that other threads keep running."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.data.words import INVISIBLE, NUMBER_BLANKS
from engine.progress import Progress

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]
# What each cell means under each convention that might apply; NaN where it can't be read so.
Readings = dict[str, Floats]

SPACES = " \t\r\n\x0b\x0c\x1a\xa0\u2002\u2003\u2007\u2009\u202f\u3000" + INVISIBLE
_SAMPLE = 2_000
_SLICE = 50_000
_LONG = 10_000


def strings(texts: Iterable[str]) -> pa.Array:
    return pa.array(list(texts), pa.string())


def to_numpy(array: pa.Array) -> NDArray[Any]:
    return array.to_numpy(zero_copy_only=False)


def _bytes_of(cells: pa.Array) -> NDArray[np.uint8]:
    """Of all the cells, end to end. Looking at these is far quicker than any work per cell."""
    _, ends, data = cells.buffers()
    start, stop = np.frombuffer(ends, np.int32)[[cells.offset, cells.offset + len(cells)]]
    return np.frombuffer(data or b"", np.uint8)[start:stop]


def _is_long(cells: pa.Array) -> bool:
    return len(cells) > _LONG and cells.type == pa.string()


def trimmed(cells: pa.Array) -> pa.Array:
    # As signed bytes, those of the spaces beyond ASCII are below a space too.
    if _is_long(cells) and _bytes_of(cells).view(np.int8).min(initial=127) > ord(" "):
        return cells
    return pc.utf8_trim(cells, SPACES)


def may_hold_letters(cells: pa.Array) -> bool:
    """False only for a long column of digits and the marks that go with them, such as 1e-5."""
    if not _is_long(cells):
        return True
    written = _bytes_of(cells)
    return bool(((written > ord("9")) & (written != ord("e")) & (written != ord("E"))).any())


def is_filled(cells: pa.Array) -> Mask:
    return to_numpy(pc.binary_length(trimmed(cells))) > 0


def matches(texts: pa.Array, pattern: str) -> Mask:
    if not len(texts):  # compiling the pattern is the dear part of a short column
        return np.zeros(0, bool)
    return to_numpy(pc.match_substring_regex(texts, pattern))


def is_among(texts: pa.Array, words: frozenset[str]) -> Mask:
    """Which texts are one of the lower-case words, in any case."""
    return to_numpy(pc.is_in(pc.utf8_lower(texts), strings(words)))


def numbered(cells: pa.Array) -> Indices:
    """From 0 up, one number for the cells that are alike."""
    return to_numpy(cells.dictionary_encode().indices).astype(np.int64)


def spread(count: int, most: int) -> Indices:
    """Up to `most` positions, evenly spaced."""
    return np.arange(count) if count <= most else np.arange(most) * (count - 1) // (most - 1)


def sample_of(texts: pa.Array, most: int) -> pa.Array:
    return texts if len(texts) <= most else texts.take(spread(len(texts), most))


def with_texts(cells: pa.Array, texts: dict[int, str]) -> pa.Array:
    """`texts` are by row."""
    mask = np.zeros(len(cells), bool)
    mask[list(texts)] = True
    return pc.replace_with_mask(cells, pa.array(mask), strings(texts[r] for r in sorted(texts)))


def in_slices(read: Callable[[pa.Array], Readings], texts: pa.Array, job: Progress) -> Readings:
    """Read the texts a slice at a time, so that a cancelled job stops soon."""
    parts = []
    for start in range(0, max(len(texts), 1), _SLICE):
        job.check()
        parts.append(read(texts.slice(start, _SLICE)))
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def number_texts(values: Floats) -> pa.Array:
    """The shortest text that gives each value back; empty for NaN."""
    texts = pc.cast(pa.array(values, from_pandas=True), pa.string())
    size = np.abs(values)
    long = (size >= 1e9) & (size < 1e18)  # Arrow would write these with an exponent
    if long.any():
        whole = long & (values == np.floor(values))
        digits = pc.cast(pa.array(values[whole].astype(np.int64)), pa.string())
        texts = pc.replace_with_mask(texts, pa.array(whole), digits)
    return texts.fill_null("")


@dataclass(frozen=True)
class Distinct:
    """A column's texts, each once and in order of first appearance, so that each is read once."""

    written: pa.Array
    texts: pa.Array  # trimmed
    codes: Indices | None  # each row's text; None where every row has its own
    counts: Indices
    exact: Mask | None  # texts that the file stored as numbers

    @staticmethod
    def of(cells: pa.Array, exact: Mask | None = None, always: bool = False) -> "Distinct":
        """Unless `always`, a long column of mostly different texts is left as it is."""
        is_long = not always and len(cells) > _SAMPLE
        if is_long and len(sample_of(cells, _SAMPLE).unique()) > 0.9 * _SAMPLE:
            ones = np.broadcast_to(np.int64(1), len(cells))
            return Distinct(cells, trimmed(cells), None, ones, exact)
        encoded = cells.dictionary_encode()
        written, codes = encoded.dictionary, to_numpy(encoded.indices)
        if exact is not None:
            exact = np.bincount(codes[exact], minlength=len(written)) > 0
        counts = np.bincount(codes, minlength=len(written))
        return Distinct(written, trimmed(written), codes, counts, exact)

    def per_row(self, per_text: NDArray[Any]) -> NDArray[Any]:
        return per_text if self.codes is None else per_text[self.codes]

    def first(self, chosen: Mask) -> str:
        return self.texts[int(np.argmax(chosen))].as_py()

    def rows_with(self, chosen: Mask) -> int:
        return int(np.count_nonzero(chosen) if self.codes is None else self.counts[chosen].sum())

    def blanks_among(self, chosen: Mask) -> Mask:
        """Those that stand for a blank in a column of numbers or dates."""
        blank = chosen.copy()
        if chosen.any():
            blank[chosen] = is_among(pc.utf8_trim(self.texts.filter(chosen), "'\" "), NUMBER_BLANKS)
        return blank
