"""How a rule writes the user's own names, so that none is taken for the rule's own words."""

import re
from functools import lru_cache

from engine.phrases import quoted

_REMEMBERED = 4_096  # names; a large tree repeats the same few
_MISLEADING_ANYWHERE = r"""
    \s(?i:and|n?or)(?!\S) | (?<!\S)(?i:and|n?or)\s | ^(?:and|or)$  # OR alone is Oregon
    | ^(?i:not)(?!\S) | ^(?i:neither|none\ of|from)\s
    | ["“”]
    | ^\s | \s$ | ^$
"""
_MISLEADING_CATEGORY = re.compile(
    rf"""{_MISLEADING_ANYWHERE}
    | (?<!\d), | ,(?!\d)  # but 1,000 is one number
    | (?<!\S)\|(?!\S)  # it stands between branches
    | ^(?i:blank|no\ value|any\ other|[\d,]+\ more)$
    """,
    re.VERBOSE,
)
_MISLEADING_COLUMN = re.compile(
    rf"""{_MISLEADING_ANYWHERE}
    | \s(?:is|has)(?!\S)
    | (?:\S+\s+){{3}}\S  # four words make a sentence of their own
    """,
    re.VERBOSE,
)


@lru_cache(_REMEMBERED)
def category_in_rule(name: str) -> str:
    """Bare, or in quotes where it could be read as several: “Divorced or separated”."""
    is_misleading = _MISLEADING_CATEGORY.search(name) or _has_odd_brackets(name)
    return _in_quotes(name) if is_misleading else name


def end_of_run(name: str) -> str:
    """A category in "from … to …", where its own "to" would mislead too."""
    return _in_quotes(name) if "to" in name.lower().split() else category_in_rule(name)


@lru_cache(_REMEMBERED)
def column_in_rule(name: str) -> str:
    is_misleading = _MISLEADING_COLUMN.search(name) or _has_odd_brackets(name)
    return _in_quotes(name) if is_misleading else name


def _in_quotes(name: str) -> str:
    """Its own closing quotes are doubled, as in a spreadsheet's formula."""
    return quoted(name.replace("”", "””"))


def _has_odd_brackets(name: str) -> bool:
    """Whether one of them could pair with a bracket of the rule. A band such as (0-5] can."""
    depth = 0
    for bracket in re.findall("[()]", name):
        depth += 1 if bracket == "(" else -1
        if depth < 0:
            return True
    return depth > 0
