"""How each database writes names and values, and turns a column into what the tree expects."""

import math
from dataclasses import dataclass
from decimal import Decimal

from sqlglot import exp

from engine.errors import UserError
from engine.exports.spellings import spellings_of, words_for_numbers
from engine.tables.field import Field, Kind
from engine.tables.words import excerpt


@dataclass(frozen=True)
class Dialect:
    """`{}` stands for a column."""

    name: str  # as sqlglot knows it
    title: str
    text_type: str
    double_type: str
    is_boolean: str

    def identifier(self, name: str) -> str:
        # Spark fills in ${…} before it parses, and a name has no way to escape that.
        if "\0" in name or (self.name == "spark" and "${" in name):
            raise UserError(f"{self.title} can't have the name {excerpt(name)}. Rename it.")
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def text(self, text: str) -> str:
        if "\0" in text:
            raise UserError(f"SQL can't hold the null character in {excerpt(text)}.")
        literal = exp.Literal.string(text).sql(self.name)
        return literal.replace("${", "\\u0024{") if self.name == "spark" else literal

    def number(self, value: float) -> str:
        """With an exponent, because 0.1 alone would be a DECIMAL, which rounds in its own way."""
        text = repr(float(value))
        return text if "e" in text or self.name == "sqlite" else f"{text.removesuffix('.0')}e0"

    def limit(self, field: Field, value: float) -> str:
        if field.kind is Kind.DATE:
            kind = "" if self.name == "sqlite" else "TIMESTAMP " if field.has_time else "DATE "
            return f"{kind}'{field.format(value)}'"
        return _exact_in_sqlite(value) if self.name == "sqlite" else self.number(value)

    def value_of(self, field: Field, column: str) -> str:
        """A number, a date or a category's name; NULL for a blank or an unseen value."""
        if field.kind is Kind.CATEGORY:
            return self._category(field, column)
        measure, words = self._measure(field, column), words_for_numbers(field)
        if not words:
            return measure
        text = f"LOWER(TRIM(CAST({column} AS {self.text_type})))"
        whens = " ".join(f"WHEN {self.text(word)} THEN {number}" for word, number in words.items())
        return f"CASE {text} {whens}\n      ELSE {measure} END"

    def _measure(self, field: Field, column: str) -> str:
        if self.name == "sqlite":
            return self._measure_in_sqlite(field, column)
        if field.kind is Kind.NUMBER:
            value = (
                f"NULLIF(CAST({column} AS {self.double_type}), CAST('NaN' AS {self.double_type}))"
            )
        elif field.has_time:
            value = f"date_trunc('second', CAST({column} AS TIMESTAMP))"
        else:
            value = f"CAST({column} AS DATE)"
        if not field.blank_spellings:
            return value
        blanks = ", ".join(map(self.text, field.blank_spellings))
        return f"CASE WHEN CAST({column} AS {self.text_type}) NOT IN ({blanks}) THEN {value} END"

    def _measure_in_sqlite(self, field: Field, column: str) -> str:
        """Any column may hold text there, and 52,000 or 31/01/2024 must not pass for a blank."""
        if field.kind is Kind.NUMBER:
            test, value = f"CAST({column} AS NUMERIC) = {column}", f"CAST({column} AS REAL)"
        else:
            value = f"{'datetime' if field.has_time else 'date'}(substr({column}, 1, 19))"
            test = f"{column} GLOB '????-??-??*' AND {value} IS NOT NULL"
        blanks = ", ".join(map(self.text, field.blank_spellings))
        is_misfit = f"{column} GLOB '*[0-9]*' AND {column} NOT IN ({blanks})"
        # A query has no other way to stop with a message than a bad JSON path.
        failure = f"json_extract('{{}}', 'This is not a plain {field.kind}: ' || {column})"
        return f"CASE WHEN {test} THEN {value}\n      WHEN {is_misfit} THEN {failure} END"

    def _category(self, field: Field, column: str) -> str:
        spellings, text = spellings_of(field), f"CAST({column} AS {self.text_type})"
        lookups = [
            self._lookup(text, spellings.exact),
            self._lookup(f"LOWER(REPLACE({text}, ' ', ''))", spellings.loose),
        ]
        true, false = spellings.booleans
        words = {"true": true, "1": true, "false": false, "0": false}
        if by_truth := self._lookup(text, {word: name for word, name in words.items() if name}):
            lookups.append(f"CASE WHEN {self.is_boolean.format(column)} THEN {by_truth} END")
        return "COALESCE(\n      " + ",\n      ".join([*filter(None, lookups), "NULL"]) + ")"

    def _lookup(self, text: str, names: dict[str, str]) -> str:
        cases = [f"WHEN {self.text(key)} THEN {self.text(name)}" for key, name in names.items()]
        return f"CASE {text} {' '.join(cases)} END" if cases else ""


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("sqlite", "SQLite", "TEXT", "REAL", "typeof({}) = 'integer'"),
        Dialect("duckdb", "DuckDB", "TEXT", "DOUBLE", "typeof({}) = 'BOOLEAN'"),
        Dialect("postgres", "PostgreSQL", "TEXT", "FLOAT8", "pg_typeof({})::TEXT = 'boolean'"),
        Dialect("spark", "Spark", "STRING", "DOUBLE", "typeof({}) = 'boolean'"),
    )
}


def _exact_in_sqlite(value: float) -> str:
    """SQLite can misread a long decimal by one bit, which would move a row on the threshold."""
    text = repr(float(value))
    _, digits, exponent = Decimal(text).as_tuple()
    places = -int(exponent)
    if len(digits) <= 15 and 0 <= places <= 4:
        return text
    if len(digits) <= 15 and 0 <= places <= 18:
        return f"({Decimal(text).scaleb(places):f} / 1e{places})"
    fraction, power = math.frexp(value)
    steps, rest = divmod(abs(power - 53), 62)
    scaling = (" * " if power > 53 else " / ").join(["", *[str(2**62)] * steps, str(2**rest)])
    return f"(CAST({int(fraction * 2**53)} AS REAL){scaling} /* {text} */)"
