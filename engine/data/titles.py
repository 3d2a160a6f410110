"""The names under which columns are shown: the user's own, or long headings made short."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from engine.data.words import fold, tidy
from engine.errors import UserError
from engine.phrases import quoted

Renames = tuple[tuple[str, str], ...]  # a column's name, and the user's for it

LONG, LONGEST = 40, 60  # characters; a long heading loses what it shares, and a longer one is cut
LONGEST_RENAME = 80
FEWEST_STEM_WORDS = 4  # that two headings begin with, for these to be left out
FEWEST_CLAUSE_WORDS = 4  # "Overall, how satisfied were you?" may lose its beginning
# As between a survey's question and its item: "How do you rate these? - Breakfast".
_BETWEEN_PARTS = re.compile(r"\s[-–—|]\s|(?<=[?:？：])\s|(?<=\w\w\.)\s(?=[A-Z])|\s\[|\]$")
_LAST_REMARK = re.compile(r"\s*\((?:[^()\s]+\s){3}[^()]*\)$")  # too long to be a unit


@lru_cache(maxsize=8)
def titles_of(names: tuple[str, ...], renames: Renames) -> Mapping[str, str]:
    """By name, for the columns that aren't shown under it. No two are alike."""
    given = {name: title for name, title in renames if name in names}
    long = [name for name in names if len(name) > LONG]
    whole = dict(zip(long, _without_stems(_own_parts(long)), strict=True))
    titles = {name: _first_words(_last_clause(text)) for name, text in whole.items()} | given
    # Where two come out alike, each takes the next longer form.
    for longer in ({name: _both_ends(text) for name, text in whole.items()}, whole, {}):
        uses = Counter(fold(titles.get(name, name)) for name in names)
        uses.update(fold(name) for name, title in titles.items() if fold(title) != fold(name))
        clashing = [name for name, title in titles.items() if uses[fold(title)] > 1]
        titles |= {name: longer.get(name, name) for name in clashing}
    return {name: title for name, title in titles.items() if title != name}


def with_rename(renames: Renames, names: Iterable[str], name: str, title: str) -> Renames:
    """An empty title takes the rename back. Raises `UserError` if it is another column's."""
    others, title = {old: new for old, new in renames if old != name}, tidy(title)
    if len(title) > LONGEST_RENAME:
        raise UserError(f"A column's new name may have {LONGEST_RENAME} characters at most.")
    taken = [*(other for other in names if other != name), *others.values()]
    if title and fold(title) in map(fold, taken):
        raise UserError(f"Another column is called {quoted(title)} already.")
    return tuple(sorted((others | ({name: title} if title not in ("", name) else {})).items()))


def _own_parts(headings: Sequence[str]) -> list[str]:
    """Each without the parts that it shares with another, and without a remark in brackets."""
    parts = [
        [part.strip(" -–—") for part in _BETWEEN_PARTS.split(_LAST_REMARK.sub("", tidy(heading)))]
        for heading in headings
    ]
    uses = Counter(part for own in parts for part in set(own))

    def shortened(heading: str, own: list[str]) -> str:
        """An item may stand under two questions, and then it takes both to tell them apart."""
        unshared = [part for part in own if part and uses[part] == 1]
        is_whole = not unshared or len(unshared) == len(list(filter(None, own)))
        return (_LAST_REMARK.sub("", heading) or heading) if is_whole else " ".join(unshared)

    return list(map(shortened, headings, parts))


def _without_stems(texts: list[str]) -> list[str]:
    """Those that are still long lose the words that they begin with as another does."""
    words, stems = [text.split() for text in texts], [0] * len(texts)
    for pair in pairwise(sorted(range(len(texts)), key=words.__getitem__)):
        both = zip(words[pair[0]], words[pair[1]], strict=False)
        shared = len(list(takewhile(lambda two: two[0] == two[1], both)))
        for place in pair:
            if FEWEST_STEM_WORDS <= shared < len(words[place]):
                stems[place] = max(stems[place], shared)
    return [
        "…" + " ".join(own[stem:]) if stem and len(text) > LONGEST else text
        for text, own, stem in zip(texts, words, stems, strict=True)
    ]


def _last_clause(text: str) -> str:
    """A question's opening words are left out, as in "All in all, would you come again?"."""
    opening, comma, rest = text.partition(", ")
    is_question = comma and rest.endswith("?") and "," not in rest
    if len(text) > LONGEST and is_question and len(rest.split()) >= FEWEST_CLAUSE_WORDS:
        return rest[0].upper() + rest[1:] if len(rest) > len(opening) else text
    return text


def _first_words(text: str, most: int = LONGEST) -> str:
    if len(text) <= most:
        return text
    start = text[:most]
    whole_words = start.rpartition(" ")[0].rstrip(" ,;:-")
    return (whole_words if len(whole_words) > most / 2 else start[:-1]) + "…"


def _both_ends(text: str) -> str:
    if len(text) <= LONGEST:
        return text
    return _first_words(text, LONGEST // 2) + _first_words(text[::-1], LONGEST // 2)[-2::-1]
