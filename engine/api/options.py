"""Where the text of a flag becomes part of a `TreeSpec`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral

from engine.data.table import Table
from engine.data.titles import Renames, with_rename
from engine.data.words import tidy
from engine.errors import UserError
from engine.learning.answering import checked_formulas
from engine.learning.dependence.row_dependence import NO_COLUMN
from engine.learning.fitting import dataset_for
from engine.learning.spec import SINGLE_ROLES, Action, Roles, TreeSpec
from engine.model.options import TreeOptions
from engine.phrases import quoted
from engine.project.option_texts import (
    base_rate_in,
    class_weights_in,
    first_split_in,
    holdout_in,
    limit_in,
    measure_named_in,
    money_in,
    payoff_in,
    rename_in,
    share_in,
    treatment_in,
)
from engine.project.work import Work, with_use
from engine.targets.payoffs import class_code


@dataclass(frozen=True)
class Options:
    """The flags of `dtree grow`, as they are typed. The first ones become `TreeOptions`."""

    method: str = TreeOptions.method
    criterion: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_split: float | str | None = None
    min_leaf: float | str | None = None
    min_gain: float | None = None
    stop_on_holdout: bool = False
    holdout: float | str | None = None
    prune: str | None = None
    keep_ties: bool = False
    confidence: float | None = None
    cp: float | None = None
    size: int | None = None
    class_weight: str | None = None
    seed: int = TreeOptions.seed
    threads: int | None = None
    first_split: str | None = None
    base_rate: str | None = None

    count: str | None = None
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    where: str | None = None
    focus: str | None = None  # the class of interest
    payoff: Sequence[str] = ()  # each "TRUE:ANSWER=AMOUNT"
    rename: Sequence[str] | Mapping[str, str] = ()  # each "OLD=NEW"
    exposure: str | None = None
    treatment: str | None = None  # "COLUMN=VALUE"
    control: str | None = None
    measure: Sequence[str] | Mapping[str, str] = ()  # each "NAME=FORMULA"
    action_cost: float | str = 0.0
    outcome_value: float | str = 0.0
    success_rate: float | str = 1.0
    action: str = ""
    currency: str = ""
    budget: int | None = None

    def __post_init__(self) -> None:
        self._typed(None)

    def spec_for(self, table: Table, target: str | None = None) -> TreeSpec:
        named = {role.value: getattr(self, role, None) for role in SINGLE_ROLES}
        named["target"] = table.use.target if target is None else target
        named["treatment"], treated = self._treatment(table)
        columns = {column.name for column in table.columns}
        off = {r: NO_COLUMN for r in ("group", "time") if named[r] in {"", "none"} - columns}
        named = {role: name for role, name in named.items() if role not in off}
        # A frame's columns may be numbered.
        real = {role: table.column(str(n)).name for role, n in named.items() if n is not None}
        for role, name in real.items():
            if (first := next(other for other in real if real[other] == name)) != role:
                raise UserError(f"{quoted(name)} can't be both the {first} and the {role}.")
        payoffs = [self.payoff] if isinstance(self.payoff, str) else self.payoff
        spec = TreeSpec(
            roles=Roles(**real, **off, treated=treated, control=self.control),  # type: ignore[arg-type]
            filter=self.where or "",
            options=self._typed(table),
            class_of_interest=None if self.focus is None else str(self.focus),
            payoffs=tuple(payoff_in(text, table) for text in payoffs),
            action=self._action(),
            measures=_measures(self.measure),
            renames=_renames(self.rename, table),
        )
        spec = with_use(spec, table.use)
        _check_classes(table, spec)
        _check_decisions(table, spec)
        return spec

    def _treatment(self, table: Table) -> tuple[str | None, str | None]:
        if self.treatment is None and self.control is not None:
            raise UserError("The option control belongs to the option treatment.")
        return (None, None) if self.treatment is None else treatment_in(self.treatment, table)

    @property
    def _has_action(self) -> bool:
        return bool(
            self.action or self.action_cost or self.outcome_value or self.budget is not None
        )

    def _action(self) -> Action:
        if self.budget is not None and not (isinstance(self.budget, Integral) and self.budget >= 0):
            raise UserError("The option budget must be a whole number of rows, 0 or more.")
        return Action(
            name=tidy(self.action),
            for_class=str(self.focus) if self.focus is not None and self._has_action else None,
            cost=money_in(self.action_cost, "The option action-cost"),
            value=money_in(self.outcome_value, "The option outcome-value"),
            success=share_in(self.success_rate, "The option success-rate"),
            currency=tidy(self.currency),
            budget=self.budget,
        )

    def _typed(self, table: Table | None) -> TreeOptions:
        values = {field.name: getattr(self, field.name) for field in fields(TreeOptions)}
        if isinstance(self.holdout, str):
            values["holdout"] = holdout_in(self.holdout, table)
        if self.class_weight is not None:
            values["class_weight"] = class_weights_in(self.class_weight)
        for name in ("min_split", "min_leaf"):
            if isinstance(values[name], str):
                values[name] = limit_in(values[name], name.replace("_", "-"))
        if self.first_split is not None:
            values["first_split"] = first_split_in(str(self.first_split), table) if table else None
        if self.base_rate is not None:
            values["base_rate"] = base_rate_in(str(self.base_rate))
        return TreeOptions(**values)


def _measures(given: Sequence[str] | Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    texts = [given] if isinstance(given, str) else given
    pairs = list(texts.items() if isinstance(texts, Mapping) else map(measure_named_in, texts))
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise UserError(f"Two measures are called {quoted(name)}.")
    return tuple(pairs)


def _check_decisions(table: Table, spec: TreeSpec) -> None:
    """A spec lets money or a measure wait for its column; one that has just been typed can't."""
    if spec.action != Action() and not spec.has_money:
        raise UserError("An action, a currency or a budget needs money: give the outcome's value.")
    if not (spec.has_money or spec.measures):
        return
    table = Work(table).table_for(spec)
    if problems := checked_formulas(spec, table)[1]:
        raise problems[0]
    if spec.payoffs and not spec.roles.is_plain:
        raise UserError("The option payoff is for plain classes. Give an action's cost and value.")
    if spec.has_money and not dataset_for(table, spec).target.choices:
        raise UserError(
            "Money decides between answers, so it needs classes or a treatment. "
            "For what a number is worth in each segment, add a measure."
        )


def _renames(given: Sequence[str] | Mapping[str, str], table: Table) -> Renames:
    texts = [given] if isinstance(given, str) else given
    pairs = texts.items() if isinstance(texts, Mapping) else [rename_in(t, table) for t in texts]
    renames: Renames = ()
    for name, title in pairs:
        renames = with_rename(renames, table.names, table.column(str(name)).name, str(title))
    return renames


def _check_classes(table: Table, spec: TreeSpec) -> None:
    """A spec lets a name wait for its class; one that has just been typed is a mistake."""
    names = [spec.class_of_interest, *(name for payoff in spec.payoffs for name in payoff[:2])]
    names += [spec.options.base_rate.name] if spec.options.base_rate else []
    weights = spec.options.class_weight if isinstance(spec.options.class_weight, tuple) else ()
    if names == [None] and not weights:
        return
    if (table := Work(table).table_for(spec)).target:
        target = table.as_target(table.target).field
        for name in (name for name in names if name is not None):
            class_code(target, name)
        for name, _ in weights if target.categories else ():
            class_code(target, name)
