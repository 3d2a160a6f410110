"""A tree as a Python module that needs no package."""

import re
from collections.abc import Iterator, Mapping, Sequence

from engine.data.field import Field, Kind
from engine.exports.scorers.branch_shares import branch_shares_of
from engine.exports.scorers.calculation import Calculation, Cases, Plain
from engine.exports.scorers.derived_steps import tested_values
from engine.exports.scorers.scoring_model import TIED_SHARE, ScoringModel
from engine.exports.templates import template
from engine.model.node import Node
from engine.model.tree import TIED_PROBABILITY
from engine.targets.payoffs import scaled_payoffs

_FORMS = {
    "=": "{0} == {1}",
    "<>": "{0} != {1}",
    "^": "{0} ** {1}",
    "ABS": "abs({0})",
    "SIGN": "({0} > 0) - ({0} < 0)",
    "LN": "log({0})",
    "INT": "{0} // 1",
    "MIDNIGHT": "{0} // 86400 * 86400",
    **{part: f"_calendar({{0}})[{place}]" for place, part in enumerate(("YEAR", "MONTH", "DAY"))},
    "TRIM": "({0} and {0}.strip())",
    "LOWER": "({0} and {0}.lower())",
    "LEFT": "({0} and {0}[:{1}].strip() or None)",
    "PADDED": '{0}.rjust({1}, "0")',
    "KEY": "_key({0})",
    "REPLACE": "{0}.replace({1}, {2})",
    "UP TO": "{0}[: max({0}.find({1}), 0)]",
    "AFTER": "{0}[{0}.find({1}) + 1 :]",
    "HAS": "{1} in {0}",
    "IS BLANK": "{0} is None",
    "HAS DIGIT": "_has_digit({0})",
    "IS NUMERAL": '{0}.isascii() and {0}.removeprefix("-").replace(".", "", 1).isdigit()',
    "FROM NUMERAL": "float({0})",
    "SAME TEXT": "{0} == {1}",
    "OTHER TEXT": "{0} != {1}",
}


def python_text(card: ScoringModel) -> Iterator[str]:
    """The nodes are data, walked by a loop: nested ifs would stop at a depth of 100."""
    tree, steps = card.tree, _PythonSteps()
    payoffs = () if tree.policy.varying else tree.policy.payoffs
    values = {tree.features[c].name: step for c, step in tested_values(tree, steps).items()}
    return template("model.py.jinja").generate(
        card=card,
        tree=tree,
        tied=TIED_PROBABILITY,
        tied_share=TIED_SHARE,
        merits=scaled_payoffs(payoffs).tolist() if payoffs and tree.classes else None,
        steps=steps,
        values=values,
        nodes=((node.id, _entry(card, node)) for node in tree.walk()),
    )


class _PythonSteps(Calculation):
    blank, forms = "None", _FORMS

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # by code
        self.lookups: list[Mapping[str, Plain]] = []
        self.used: set[str] = set()  # forms

    def number(self, value: float) -> str:
        return f"({float(value)!r})" if value < 0 else repr(float(value))

    def text(self, text: str) -> str:
        return repr(text)

    def named(self, code: str, label: str, is_text: bool = False) -> str:
        if code in self.names.values():
            return code
        words = re.findall("[a-z0-9]+", label.lower()[:24])
        return self.names.setdefault(code, "_".join([f"v{len(self.names) + 1}", *words]))

    def first_of(self, cases: Cases, otherwise: str) -> str:
        return "".join(f"{value} if {test} else " for test, value in cases) + otherwise

    def looked_up(self, text: str, results: Mapping[str, Plain], otherwise: str, label: str) -> str:
        if results not in self.lookups:
            self.lookups.append(results)
        table, key = f"LOOKUP_{self.lookups.index(results) + 1}", self.named(text, f"{label} key")
        if otherwise == self.blank:
            return f"{table}.get({key})"
        return self.first_of([(f"{key} in {table}", f"{table}[{key}]")], otherwise)

    def computed(self, form: str, parts: Sequence[str], label: str) -> str:
        self.used.add(form)
        is_extreme = form in ("MIN", "MAX")
        code = f"{form.lower()}({', '.join(parts)})" if is_extreme else self.form(form, *parts)
        return self.named(f"_or_blank(lambda: {code})", label)

    def cell_text(self, field: Field) -> str:
        return self.named(f"_cell(row, {field.name!r})", f"{field.name} cell")

    def cell_measure(self, field: Field, text: str) -> str:
        self.used.add(field.kind)
        return f"_seconds({text})" if field.kind is Kind.DATE else f"float({text})"


def _entry(card: ScoringModel, node: Node) -> dict[str, object]:
    tree = node.tree
    if node.is_leaf:
        entry: dict[str, object] = {"segment": node.segment}
        if node.segment in card.by_hand:
            entry["fixed answer"] = node.prediction
        if not tree.target.choices:
            return entry | {"answer": {"mean": node.answer}}
        (present,) = node.estimates.nonzero()
        return entry | {
            "answer": {tree.target.choices[k]: float(node.estimates[k]) for k in present}
        }
    branch_shares = sorted(
        ((child.id, branch_share) for child, branch_share in branch_shares_of(node))
    )
    field = branch_shares[0][1].field
    entry = {"column": field.name}
    if field.kind is Kind.CATEGORY:
        entry["branches"] = {
            field.categories[code]: child
            for child, branch_share in branch_shares
            for code in branch_share.codes_by_share().get(1, ())
        }
    else:
        bands = [(p.high, child) for child, p in branch_shares if p.limits() is not None]
        entry |= {"up to": bands[:-1], "above": bands[-1][1]}
    return entry | {"blank": {child: p.blank for child, p in branch_shares if p.blank}}
