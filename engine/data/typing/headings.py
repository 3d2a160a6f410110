"""What a column's heading says about its cells."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from engine.data.word_lists import any_word_for, words_for
from engine.data.words import fold, name_words

_PERSON, _NUMBER = any_word_for("people"), any_word_for("number_labels")
_NUMBERED = any_word_for("people", "documents", "dealings")
_CATALOGUED = any_word_for("catalogued")

# These are matched against a heading's words run together, as databases have them: CUSTNO.
_OWN_NUMBER = re.compile(rf"{_NUMBERED}{_NUMBER}$|^(?:id|no|nr|n){_PERSON}$|^(?:id|uid|[gu]uid)$")
_OTHER_NUMBER = re.compile(
    rf"(?:cust|emp|{any_word_for('documents')})num|{_CATALOGUED}{_NUMBER}"
    rf"|{any_word_for('numbered_headings')}"
)
_LONG_NUMBER = re.compile(
    rf"(?:{any_word_for('long_number_endings')}|^{any_word_for('long_number_headings')}){_NUMBER}?$"
)
_NUMBER_OR_AMOUNT = re.compile(rf"index|(?:{_NUMBERED}|{_CATALOGUED})(?:num)?")
_PLAIN_ID = re.compile(
    rf"(?:{any_word_for('plain_id_endings')}|^{any_word_for('plain_id_words')})$"
)
_PERSON_ID = re.compile(rf"{_PERSON}id$")
_HEADCOUNT = re.compile(rf"(?:no|nr|n)?{_PERSON}")
_OWN_NAME = re.compile(
    rf"{any_word_for('people', 'kinds_of_name')}name$|^{any_word_for('name_headings')}$"
)
_ADDRESS = re.compile(rf"{any_word_for('addresses')}(?:line)?\d?$")
_AMOUNT = re.compile(any_word_for("amounts"))
_COUNT = re.compile(
    rf"{any_word_for('counts')}|(?:n|num|no|number|count)?(?:of)?{any_word_for('cases')}"
)
_WEIGHT = re.compile(any_word_for("weights"))
_SURVEY_WEIGHT = re.compile(
    rf"{any_word_for('kinds_of_survey_weight')}{_WEIGHT.pattern}"
    rf"|{any_word_for('known_survey_weights')}"
)

# These are matched against its words with spaces between.
_BIRTH = re.compile(rf"{any_word_for('birth_stems')}|\b{any_word_for('birth_words')}\b")
_MAKING = re.compile(rf"\b{any_word_for('making_stems')}|\b{any_word_for('making_words')}\b")
_YEAR = re.compile(rf"{any_word_for('year_stems')}|\b{any_word_for('year_words')}\b")
_OCCASION = re.compile(
    rf"^{any_word_for('date', 'calendar_headings')}$|{any_word_for('occasion_stems')}"
)
_POSTCODE = re.compile(
    rf"(?:\b{any_word_for('postcode_words')}|(?:zip|post|postal|pin) ?(?:code|nr|nummer)"
    rf"|c[oó]d\w* postale?)(?: ?(?:5|cd|prefix))?$|\bplz\b|{any_word_for('postcode_stems')}"
)


@dataclass(frozen=True)
class Heading:
    name: str

    @cached_property
    def words(self) -> list[str]:
        return name_words(self.name) or [""]

    @cached_property
    def joined(self) -> str:
        return "".join(self.words)

    @cached_property
    def spaced(self) -> str:
        return " ".join(self.words)

    def has_word_for(self, *lists: str) -> bool:
        return not words_for(*lists).isdisjoint(self.words)

    def is_word_for(self, *lists: str) -> bool:
        return self.joined in words_for(*lists)

    @property
    def names_a_number(self) -> bool:
        """Anything's number, as "item no", "ID" and "phone" do; but not "lines of code"."""
        ends_in_label = self.words[-1] in words_for("number_labels") | {"idx", "uid", "row"}
        folded = fold(self.name)
        return bool(
            (ends_in_label and self.words[-2:-1] != ["of"])
            or self.words[0] == "id"
            or (self.words[-1].endswith("id") and not _PLAIN_ID.search(self.words[-1]))
            or _OTHER_NUMBER.fullmatch(self.joined)
            or _OWN_NUMBER.search(self.joined)
            or self.names_a_long_number
            or folded.startswith("n°")
            or folded.endswith(tuple(words_for("number_endings")))
        )

    @property
    def may_name_a_number(self) -> bool:
        """Or else an amount or a count, as "loan" and "order num" may."""
        return self.words[-1] == "num" or bool(_NUMBER_OR_AMOUNT.fullmatch(self.joined))

    @property
    def names_an_own_number(self) -> bool:
        """That of a person, a document or a dealing; not of a product, which many rows share."""
        return "of" not in self.words and bool(_OWN_NUMBER.search(self.joined))

    @property
    def names_a_long_number(self) -> bool:
        """The cells must bear it out: "phone" may also hold a model or a monthly bill."""
        return bool(_LONG_NUMBER.search(self.joined))

    @property
    def names_a_persons_id(self) -> bool:
        return bool(_PERSON_ID.search(self.joined))

    @property
    def names_a_holder(self) -> bool:
        """It is only a word for a person, or for what a person holds."""
        return self.is_word_for("people") or self.joined in ("account", "card")

    @property
    def may_name_a_headcount(self) -> bool:
        """Over small numbers, "guest" may say how many there are, not which one it is."""
        return bool(_HEADCOUNT.fullmatch(self.joined))

    @property
    def names_peoples_names(self) -> bool:
        return bool(_OWN_NAME.search(self.joined))

    @property
    def names_addresses(self) -> bool:
        return bool(_ADDRESS.search(self.joined))

    @property
    def names_postcodes(self) -> bool:
        return bool(_POSTCODE.search(self.spaced))

    @property
    def mentions_an_amount(self) -> bool:
        return bool(_AMOUNT.search(self.joined))

    @property
    def names_counts(self) -> bool:
        return bool(_COUNT.fullmatch(self.joined))

    @property
    def mentions_a_weight(self) -> bool:
        return bool(_WEIGHT.search(self.joined))

    @property
    def names_a_survey_weight(self) -> bool:
        return bool(_SURVEY_WEIGHT.fullmatch(self.joined))

    @property
    def mentions_birth(self) -> bool:
        return bool(_BIRTH.search(self.spaced))

    @property
    def mentions_making(self) -> bool:
        """As "year built" does."""
        return bool(_MAKING.search(self.spaced))

    @property
    def mentions_a_year(self) -> bool:
        return bool(_YEAR.search(self.spaced))

    @property
    def names_an_occasion(self) -> bool:
        """Over dates, it says when each row arose, as "order date" does."""
        return bool(_OCCASION.search(self.spaced))

    @property
    def mentions_a_date(self) -> bool:
        """But not as "sales to date" does."""
        is_running_total = self.has_word_for("running_totals")
        return self.has_word_for("date", "hints_of_a_date") and not is_running_total

    @property
    def names_an_amount_at_a_date(self) -> bool:
        """As "salary at hire date" does, and "pay date" doesn't."""
        dates, amounts = words_for("date", "hints_of_a_date"), words_for("amounts", "short_amounts")
        last = max((place for place, word in enumerate(self.words) if word in dates), default=0)
        return "at" in self.words[1:last] or any(
            word in amounts and following not in words_for("date")
            for word, following in pairwise([*self.words, ""])
        )
