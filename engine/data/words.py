"""How names, categories and blanks are compared, one text at a time."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from engine.data.word_lists import words_for
from engine.errors import UserError
from engine.phrases import listed, quoted

INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
DEFAULT_NAME = re.compile(r"Column [1-9]\d*")
_VISIBLE = str.maketrans("", "", INVISIBLE)

ALWAYS_BLANK = words_for("blanks", "error_values")
SHARED_BLANKS = words_for("shared_blanks")  # among categories too, if the file's numbers use them
NUMBER_BLANKS = ALWAYS_BLANK | SHARED_BLANKS | words_for("number_blanks")


def tidy(text: str) -> str:
    """The text as it is shown: one Unicode form, and single spaces only between words."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_VISIBLE))
    return " ".join(text.split())


def unquoted(text: str) -> str:
    """Tidy, and without the quotation marks that a program left around it."""
    text = tidy(text)
    is_wrapped = text[:1] in ("'", '"') and text.find(text[0], 1) == len(text) - 1
    return text[1:-1].strip() if is_wrapped else text


def fold(text: str) -> str:
    """The form in which names and categories are matched: no case, no width and no spaces."""
    return "".join(unicodedata.normalize("NFKC", text.translate(_VISIBLE)).casefold().split())


def nearest(text: str, choices: Sequence[str], most: int = 3) -> list[str]:
    from rapidfuzz import fuzz, process  # here, so that the workbook process starts without it

    found = process.extract(text, choices, scorer=fuzz.ratio, processor=fold, limit=most)
    return [choice for choice, _, _ in found]


def find_name(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that is meant, whatever its case and spacing."""
    if name in names:
        return name
    folded = fold(name)
    alike = [other for other in names if fold(other) == folded]
    return alike[0] if len(alike) == 1 else None


def unknown_name(owner: str, noun: str, name: str, names: Sequence[str]) -> UserError:
    near = listed([quoted(other) for other in nearest(name, names)], "or")
    return UserError(f"{owner} has no {noun} {quoted(name)}. Did you mean {near}?")


def meant_name(owner: str, noun: str, name: str, names: Collection[str]) -> str:
    if (found := find_name(name, names)) is None:
        raise unknown_name(owner, noun, name, list(names))
    return found


def shortened(text: str, most: int = 40) -> str:
    """As much of a cell as a sentence can hold."""
    text = tidy(text[: 4 * most])  # tidying a huge cell would be slow
    return text if len(text) <= most else text[: most - 1] + "…"


def excerpt(text: str, most: int = 40) -> str:
    return quoted(shortened(text, most))


def column_letters(index: int) -> str:
    """A, B, … Z, AA, … for a position counted from 0."""
    letters = ""
    while index >= 0:
        index, last = divmod(index, 26)
        letters, index = chr(ord("A") + last) + letters, index - 1
    return letters


def column_count(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def name_words(name: str) -> list[str]:
    """The words of a name such as customerID or order_no, in lower case."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def default_name(position: int) -> str:
    return f"Column {position + 1}"


def distinct_names(headings: Iterable[str]) -> list[str]:
    """A name for each column: empty headings get one, and repeated ones a number."""
    wanted = [tidy(heading) for heading in headings]
    reserved, used = set(wanted), set()
    last_number: dict[str, int] = {}
    names = []
    for position, heading in enumerate(wanted):
        stem = name = heading or default_name(position)
        while name in used or (name != heading and name in reserved):
            last_number[stem] = last_number.get(stem, 1) + 1
            name = f"{stem} ({last_number[stem]})"
        used.add(name)
        names.append(name)
    return names


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or else "name (2)" and so on, so that it is like none that is taken."""
    folded = {fold(each) for each in taken}
    numbered = (f"{name} ({number})" for number in range(2, len(folded) + 2))
    return next(each for each in (name, *numbered) if fold(each) not in folded)
