"""A file's letters as other encodings give them, so that the user can choose by sight."""

import codecs
import re
from collections.abc import Iterable, Iterator

from engine.data.words import tidy
from engine.phrases import clipped

LONGEST_SAMPLE = 20  # characters
# Other text is seldom valid in these, so where it is, they are worth offering unasked.
_OF_SEVERAL_BYTES = "cp949", "cp932", "gb18030", "big5", "euc-jp"
# What they make of a European word with an accent, such as Köln.
_INSIDE_A_WORD = re.compile(r"[a-z][^\x00-\x7f]|[^\x00-\x7f][a-z]")
_FROM_A_TELLING_WORD = re.compile(r"[^\s,;|\"]*[^\x00-\x7f].*")


def telling_letters(text: str) -> str:
    """From the first word that has more than plain letters; empty if none has."""
    found = _FROM_A_TELLING_WORD.search(text)
    return clipped(tidy(found[0]), LONGEST_SAMPLE) if found else ""


def likely_others(data: bytes, guess: str) -> Iterator[tuple[str, str]]:
    """Each encoding in which all of `data` is valid, with a sample that differs from the rest."""
    line = next((line for line in data.splitlines() if not line.isascii()), b"")
    seen = {telling_letters(line.decode(guess, "replace"))}
    for encoding in _OF_SEVERAL_BYTES:
        try:
            data.decode(encoding)
        except UnicodeError:
            continue
        sample = telling_letters(line.decode(encoding))
        if sample not in seen and not _INSIDE_A_WORD.search(sample):
            seen.add(sample)
            yield encoding, sample


def samples_in(cells: Iterable[str], read_as: str, encodings: Iterable[str]) -> dict[str, str]:
    """Of cells that were read in one encoding, for the others in which they are valid."""
    text = next((cell for cell in cells if not cell.isascii()), "")
    is_a_guess = not codecs.lookup(read_as).name.startswith("utf")
    data = text.encode(read_as, "replace") if is_a_guess else b""
    samples = {
        encoding: telling_letters(data.decode(encoding, "replace")) for encoding in encodings
    }
    return {encoding: text for encoding, text in samples.items() if text and "\ufffd" not in text}
