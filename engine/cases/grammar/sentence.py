"""A run of typed words, with what each stretch of it could be."""

from collections.abc import Iterator
from itertools import islice

from engine.cases.grammar.lexicon import Fit, Fits, Lexicon
from engine.cases.grammar.small_words import end_of, is_small
from engine.cases.grammar.tokens import Token, TokenKind, plain, tokens_of
from engine.cases.grammar.units import is_unit
from engine.cases.pieces import Span
from engine.cases.vocabulary import Vocabulary
from engine.data.typing.yes_no import NO, YES
from engine.data.word_lists import words_for

MOST_GUESSED = 10  # words, since looking for what they resemble takes time
MOST_FILLERS = 4  # in a row, within one statement
_ANSWERS = frozenset(map(plain, {*YES, *NO, "blank", "missing"}))
_PREFIXES = sorted(words_for("denying_prefixes"), key=len, reverse=True)


class Sentence:
    """Positions count tokens."""

    def __init__(self, words: Vocabulary, line: str, span: Span) -> None:
        self.words, self.line = words, line
        self.tokens = [each for token in tokens_of(line, *span) for each in self._parted(token)]
        strangers = (at for at, token in enumerate(self.tokens) if self._is_strange(token))
        self._guessed = list(islice(strangers, MOST_GUESSED))
        self._found: dict[tuple[Lexicon, int], dict[int, Fits]] = {}

    def _is_strange(self, token: Token) -> bool:
        is_own = token.kind is TokenKind.WORD and not (is_small(token.key) or is_unit(token.key))
        return is_own and not (self.words.names.has(token.key) or self.words.labels.has(token.key))

    def _parted(self, token: Token) -> list[Token]:
        """ "nonsmoker" is "not smoker", unless the table has that very word."""
        for prefix in _PREFIXES if self._is_strange(token) else ():
            rest, cut = token.key.removeprefix(prefix), token.start + len(prefix)
            has_rest = self.words.names.has(rest) or self.words.labels.has(rest)
            if rest != token.key and len(rest) > len(prefix) and has_rest:
                return [token._replace(key="not", end=cut), token._replace(key=rest, start=cut)]
        return [token]

    def span_of(self, start: int, end: int) -> Span:
        return Span(self.tokens[start].start, self.tokens[end - 1].end)

    def text_of(self, start: int, end: int) -> str:
        return self.line[self.tokens[start].start : self.tokens[end - 1].end]

    def after(self, start: int, *lists: str) -> int | None:
        """The position after a small word of these lists, if there is one at `start`."""
        return end_of(self.tokens, start, *lists)

    def past_fillers(self, start: int) -> Iterator[int]:
        """`start`, and the position after each filler that follows."""
        position: int | None = start
        for _ in range(MOST_FILLERS + 1):
            if position is None or position >= len(self.tokens):
                return
            yield position
            position = self.after(position, "fillers")

    def is_answer(self, position: int) -> bool:
        return position < len(self.tokens) and self.tokens[position].key in _ANSWERS

    def names_at(self, start: int) -> dict[int, Fits]:
        if quotation := self._quotation_at(start):
            name = self.words.name(quotation)
            return {start + 1: {name: Fit.EXACT}} if name else {}
        labels = self.labels_at(start).items()
        whole_values = {end for end, fits in labels if min(fits.values()) <= Fit.LOOSE}
        return {
            end: self._by_name(_only_whole(names) if end in whole_values else names)
            for end, names in self._matches(self.words.names, start).items()
        }

    def _by_name(self, fits: Fits) -> Fits:
        """A column that has a title fits as well as that or its name does."""
        worst_first = sorted(fits.items(), key=lambda pair: -pair[1])
        best = {self.words.name_by_title.get(text, text): fit for text, fit in worst_first}
        return {name: best[name] for name in (self.words.name_by_title.get(t, t) for t in fits)}

    def labels_at(self, start: int) -> dict[int, Fits]:
        if quotation := self._quotation_at(start):
            return {start + 1: {quotation: Fit.EXACT}} if self.words.holders(quotation) else {}
        return self._matches(self.words.labels, start)

    def _quotation_at(self, position: int) -> str:
        tokens = self.tokens[position : position + 1]
        return tokens[0].key if tokens and tokens[0].kind is TokenKind.QUOTATION else ""

    def _matches(self, lexicon: Lexicon, start: int) -> dict[int, Fits]:
        if start >= len(self.tokens):
            return {}
        if (lexicon, start) not in self._found:
            self._found[lexicon, start] = lexicon.matches(
                self.line, self.tokens, start, self._guessed
            )
        return self._found[lexicon, start]


def _only_whole(names: Fits) -> Fits:
    """Where "manager" is a job, it is not also short for "years with manager"."""
    return {name: fit if fit <= Fit.LOOSE else Fit.NEAR for name, fit in names.items()}
