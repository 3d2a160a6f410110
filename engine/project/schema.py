"""What project.json holds in today's version. docs/project-format.md describes it.

Each struct takes its values from the attributes of the same names in memory. To save one more,
add a line here, with a default for the files that lack it. To rename one in memory, rename it
here too, and keep its key with `msgspec.field(name="earlier")`.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from engine.data.field import MOST_DIGITS, Kind
from engine.data.set_aside import Aside
from engine.learning.hand_change import Change
from engine.messages import Message
from engine.notices import Topic
from engine.targets.target import Risk

FORMAT, VERSION = "dtree project", 3
Names = tuple[str, ...]


class StoredRemedy(Struct):
    message: Message
    reading: dict[str, Any] = {}
    options: dict[str, Any] = {}
    ignore: Names = ()
    show: str | None = None
    weight: str | None = None
    time: str | None = None
    group: str | None = None
    roles: dict[str, str] = {}


class StoredNotice(Struct):
    message: Message
    remedies: tuple[StoredRemedy, ...] = ()
    urgent: bool = False
    flag: str = ""
    topic: Topic = Topic.RESULT


class StoredFormula(Struct):
    text: str
    inputs: "tuple[StoredField, ...]"


class StoredField(Struct):
    name: str
    kind: Kind
    categories: Names = ()
    spellings: dict[str, int] = {}
    blank_spellings: Names = ()
    has_time: bool = False
    two_values: tuple[float, ...] = ()
    decimal: str | None = None
    date_order: str | None = None
    unit: str = ""
    magnitudes: tuple[int, int] | None = None
    percent_range: tuple[float, float] | None = None
    order: tuple[int, ...] = ()
    ordered: bool = False
    blank_values: tuple[float, ...] = ()
    is_whole: bool = False
    currency: str = ""
    code_length: Annotated[int, Meta(ge=0, le=MOST_DIGITS)] = 0
    labels: dict[str, str] = {}
    formula: StoredFormula | None = None


class StoredConventions(Struct):
    decimal: str | None = None
    date_order: str | None = None
    chosen: tuple[Kind, ...] = ()
    separator: str | None = None
    blanks: Names = ()


class StoredColumn(Struct):
    field: StoredField
    conventions: StoredConventions
    doubt: Aside | None = None
    notices: tuple[StoredNotice, ...] = ()
    declared: Kind | None = None
    levels: Names = ()
    declared_missing: Names = ()


class StoredReading(Struct):
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    keep_case: bool = False
    keep_rows: bool = False
    drop_doubtful: bool = False
    drop_hidden: bool = False


class StoredAddition(Struct):
    path: str
    reading: StoredReading
    keys: tuple[str, str] | None = None


class StoredSource(Struct):
    reading: StoredReading
    path: str | None = None
    pasted: str | None = None
    additions: tuple[StoredAddition, ...] = ()


class StoredTopRow(Struct):
    number: int
    cells: Names
    role: str


class StoredOrigin(Struct):
    format: str
    path: str | None = None
    pasted: str | None = None
    sheets: Names = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    top_rows: tuple[StoredTopRow, ...] = ()
    letters: Names = ()
    taken: tuple[bool, ...] = ()
    margin: Names = ()
    file_column: str | None = None
    notices: tuple[StoredNotice, ...] = ()


class StoredCellEdit(Struct):
    row: int
    column: str
    original: str
    text: str


class StoredSetTypes(Struct, tag="set types"):
    number: Names = ()
    category: Names = ()
    date: Names = ()
    text: Names = ()
    keep_codes: Names = ()
    order: dict[str, Names] = {}
    blank: dict[str, Names] = {}


class StoredDerive(Struct, tag="derive"):
    name: str
    formula: str


class StoredEditCells(Struct, tag="edit cells"):
    edits: tuple[StoredCellEdit, ...]


class StoredChooseRows(Struct, tag="choose rows"):
    """The rows may be many, so they are in `chosen` of rows.parquet."""


StoredStep = StoredSetTypes | StoredDerive | StoredEditCells | StoredChooseRows


class StoredGuesses(Struct):
    targets: Names = ()
    classes: dict[str, bool] = {}


class StoredTable(Struct):
    name: str
    columns: tuple[StoredColumn, ...]
    source: StoredSource
    origin: StoredOrigin
    guesses: StoredGuesses
    steps: tuple[StoredStep, ...] = ()


class StoredRoles(Struct):
    target: str | None = None
    count: str | None = None
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    features: Names = ()
    unused: Names = ()
    exposure: str | None = None
    treatment: str | None = None
    treated: str | None = None
    control: str | None = None


class StoredMarker(Struct):
    column: str
    value: str


class StoredShare(Struct):
    percent: float


class StoredFirstSplit(Struct):
    column: str
    cuts: Names = ()


class StoredBaseRate(Struct):
    name: str
    share: float


class StoredOptions(Struct):
    method: str = "auto"
    criterion: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_split: float | StoredShare | None = None
    min_leaf: float | StoredShare | None = None
    min_gain: float | None = None
    stop_on_holdout: bool = False
    holdout: float | StoredMarker | None = None
    prune: str | None = None
    keep_ties: bool = False
    confidence: float | None = None
    cp: float | None = None
    size: int | None = None
    class_weight: Literal["balanced"] | tuple[tuple[str, float], ...] | None = None
    seed: int = 0
    threads: int | None = None
    first_split: StoredFirstSplit | None = None
    base_rate: StoredBaseRate | None = None


class StoredFolds(Struct):
    count: int | None = None
    column: str | None = None


class StoredTurn(Struct):
    column: str
    low: float | None = None
    high: float | None = None
    categories: Names = ()
    blanks_only: bool = False


class StoredEdit(Struct):
    address: tuple[StoredTurn, ...]
    change: Change
    column: str | None = None
    breaks: tuple[float, ...] = ()
    groups: tuple[Names, ...] = ()
    blanks: int | None = None
    holdout_stamp: int | None = None


class StoredNote(Struct):
    address: tuple[StoredTurn, ...]
    name: str = ""
    note: str = ""
    answer: str | None = None
    blank_shares: tuple[float, ...] = ()
    share: float = 0.0  # only in version 2


class StoredHeadline(Struct):
    text: str
    address: tuple[StoredTurn, ...]
    figures: tuple[float, ...]


class StoredAction(Struct):
    name: str = ""
    outcome: str = ""
    for_class: str | None = None
    cost: float | str = 0.0
    value: float | str = 0.0
    success: float = 1.0
    currency: str = ""
    budget: Annotated[int, Meta(ge=0)] | None = None
    audience: Annotated[int, Meta(ge=1)] | None = None


class StoredSpec(Struct):
    roles: StoredRoles
    options: StoredOptions
    validation: StoredFolds
    name: str = ""
    filter: str = ""
    class_of_interest: str | None = field(default=None, name="focus")
    payoffs: tuple[tuple[str, str, float | str], ...] = ()
    action: StoredAction = field(default_factory=StoredAction)
    measures: tuple[tuple[str, str], ...] = ()
    edits: tuple[StoredEdit, ...] = ()
    notes: tuple[StoredNote, ...] = ()
    locked: bool = False
    renames: tuple[tuple[str, str], ...] = ()
    headline: StoredHeadline | None = None


class StoredRecipe(Struct):
    method: str
    criterion: str
    prune: str
    min_split: float = 2
    min_leaf: float = 1
    min_gain: float = 0
    max_depth: int | None = None
    max_leaves: int | None = None
    column_count: int = 0
    allows_for_luck: bool = False
    noisiness: float = 1
    had_forest: bool = False
    shrinkage: float = 0
    repeats: float = 1
    sameness: tuple[float, ...] = ()


class StoredRate(Struct, tag="rate"):
    other: StoredField
    event: int | None
    usual_dispersion: Annotated[float, Meta(gt=0)]
    is_count: bool


class StoredEffect(Struct, tag="effect"):
    other: StoredField
    event: int | None
    treated: float
    control: float | None
    centre: float
    treated_share: Annotated[float, Meta(gt=0, lt=1)]
    large_square: Annotated[float, Meta(ge=0)]


class StoredModel(Struct):
    """What a tree shares with the stages of its pruning, and the recipe of each."""

    features: tuple[StoredField, ...]
    target: StoredField
    class_weights: tuple[float, ...]
    recipes: tuple[StoredRecipe, ...]
    kind: StoredRate | StoredEffect | None = None  # None for plain classes or a plain number


class StoredFit(Struct):
    """`pruned`, `grown` and `base` are positions in the model's recipes."""

    pruned: int
    grown: int
    base: int
    risk: Risk
    validated_weight: float | None  # None where there is no curve
    reason: str
    notices: tuple[StoredNotice, ...]
    idle_edits: int


class StoredGrounds(Struct):
    where: str = ""
    filter: StoredFormula | None = None
    base_rate: StoredBaseRate | None = None
    class_factors: tuple[Annotated[float, Meta(gt=0)], ...] = ()


class StoredFigures(Struct):
    """Each list has an entry per node."""

    amounts: dict[str, list[list[float]]] = {}
    measures: list[tuple[str, bool, list[float | None]]] = []


class StoredTree(Struct):
    spec: StoredSpec
    folder: str  # of its arrays
    model: StoredModel | None = None  # None if it has not been grown
    fit: StoredFit | None = None  # None also in a copy without rows
    earlier_table: int | None = None  # a position in `earlier_tables`; None for today's table
    grounds: StoredGrounds | None = None  # in a copy without rows, whose spec has no filter
    figures: StoredFigures | None = None  # likewise, where they can't be worked out again


class FormatHeading(Struct):
    """The part that no version may change."""

    format: str
    version: int


class StoredProject(FormatHeading):
    table: StoredTable | None
    trees: tuple[StoredTree, ...]
    current: int = 0
    earlier_tables: tuple[StoredTable, ...] = ()
    pinned: Names = ()
