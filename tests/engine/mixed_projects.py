"""Projects that mix every feature at random, grown by the command and then changed by hand."""

import contextlib
import random
from dataclasses import replace
from datetime import date, timedelta

from engine.cli import main
from engine.errors import UserError
from engine.learning.hand_change import BLANKS_ALONE, Change, Edit
from engine.learning.segment_notes import notes_with
from engine.learning.study import with_decisions, with_edit
from engine.model.addresses import address_of
from engine.progress import Progress
from engine.project.project_file import load_project, project_of
from tests.engine.exports.random_trees import write_csv

TYPES = {
    "debt": "DOUBLE",
    "income": "INTEGER",
    "size": "TEXT",
    "town": "TEXT",
    "signed": "DATE",
    "rooms": "INTEGER",
    "cases": "INTEGER",
    "w": "DOUBLE",
    "arm": "TEXT",
}
SIZES, TOWNS = ["tiny", "fair", "big", "vast"], ["North", "South", "O'Neil", "Élan", "晴"]
METHODS = ["auto", "id3", "c45", "cart", "chaid"]
CLASSES = ["keep", "leave", "upgrade"]
FORMULAS = [
    "burden=[debt]/[income]",
    'band=IF([income]<=40,"low",IF([income]<=70,"mid","high"))',
    'side=SWITCH([town],"North","N","South","S",[size])',
    "due=[signed]+[rooms]",
    'risky=OR([debt]>30,[town]="Élan")',
]
FILTERS = ['[town]<>"South"', "[income]>25", 'OR([size]<>"vast",ISBLANK([size]))']
SPLITS = [
    ("income", (35, 60, 80), ()),
    ("burden", (0.25, 0.5), ()),
    ("due", (1_705_000_000, 1_707_000_000), ()),
    ("town", (), (("North", "晴"), ("O'Neil",))),
    ("size", (), (("tiny",), ("fair", "big"))),
    ("side", (), (("N", "big"),)),
    ("rooms", (), ()),
]


def _row(luck, blanks, is_number, kind):
    debt, income = round(luck.uniform(0, 60), 1), luck.randint(10, 100)
    size, town, days = luck.choice(SIZES), luck.choice(TOWNS), luck.randrange(60)
    level = min(2, debt / income) + SIZES.index(size) / 3 + (town == "North") + days / 60
    level += luck.gauss(0, 0.4)
    values = [
        luck.choice([debt] * 9 + [-1.0]),
        income,
        luck.choice([size] * 9 + ["refused"]),
        town,
        date(2024, 1, 1) + timedelta(days),
        luck.randint(1, 4),
    ]
    values = [None if luck.random() < blanks else value for value in values]
    target = round(level, 2) if is_number else CLASSES[(level > 1.6) + (level > 2.4)]
    arm = luck.choice(["called", "called", "left", "left", "mailed"]) if kind else "left"
    if kind:
        level = max(level, 0) * (1 if kind == "exposure" or arm == "called" else 0.3)
        target = round(level) if is_number else CLASSES[level > 1]
    return [*values, luck.choice([0, 1, 1, 2, 5]), luck.choice([0.25, 1.0, 3.5]), arm, target]


def _flags(luck, method, is_number, kind):
    def perhaps(share, *words):
        return words if luck.random() < share else ()

    flags = [
        *("--target=y", f"--method={method}", "--number=cases", "--threads=1"),
        *perhaps(0.6, "--blank=debt=-1", "--blank=size=refused"),
        *perhaps(0.5, "--order=size=" + "|".join([*SIZES, "refused"])),
        *perhaps(0.3, "--category=rooms"),
        *(f"--derive={formula}" for formula in FORMULAS if luck.random() < 0.6),
        *perhaps(0.3, f"--ignore={luck.choice(['town', 'debt', 'size'])}"),
        *perhaps(0.4, "--count=cases"),
        *perhaps(0.4, "--weight=w"),
        *perhaps(0.4, f"--where={luck.choice(FILTERS)}"),
        *perhaps(0.4, "--holdout=25%"),
        *perhaps(0.5 * (method != "auto"), "--prune=none", "--max-depth=4"),
    ]
    flags += ["--measure=owed=SUM([debt])/COUNT([town])"]
    money = ["--action-cost=0.01*[income]", "--outcome-value=2"]
    if kind == "exposure":
        return [*flags, "--derive=years=1+[w]", "--exposure=years"]
    if kind == "treatment":
        money = luck.choice([[], money, ["--action-cost=0.5", "--outcome-value=1"]])
        return [*flags, "--treatment=arm=called", "--control=left", *money]
    if not is_number and luck.random() < 0.3:
        return [
            *flags,
            *money,
            "--focus=leave",
            *perhaps(0.5, "--budget=20", "--base-rate=keep=60%"),
        ]
    if not is_number:
        flags += perhaps(0.4, f"--class-weight={luck.choice(['balanced', 'leave=3'])}")
        flags += perhaps(0.5, "--payoff=leave:leave=9", "--payoff=keep:leave=-3")
    return flags


def _changed_by_hand(luck, study):
    for column, breaks, groups in luck.sample(SPLITS, luck.choice([0, 2, 4])):
        node = study.tree.node(luck.choice(study.tree.ids[:4]))
        blanks = luck.choice([None, 0, 1, BLANKS_ALONE]) if breaks or groups else None
        edit = Edit(address_of(node), Change.SPLIT, column, breaks, groups, blanks)
        with contextlib.suppress(UserError):  # the column may be absent, or divide nothing there
            study = with_edit(study, edit, Progress())
    notes, tree = (), study.tree
    for leaf in luck.sample(tree.leaf_ids.tolist(), min(tree.leaf_count, luck.choice([0, 3]))):
        answer = luck.choice([None, *tree.target.choices])
        notes = notes_with(notes, tree.node(leaf), name=f"leaf {leaf}", answer=answer)
    return with_decisions(study, replace(study.spec, notes=notes))


def mixed_project(seed, folder, kind=None):
    """The project, and its rows in the order of `TYPES`. They are also in table.csv."""
    luck, method = random.Random(seed), METHODS[seed % len(METHODS)]
    method = ("auto", "cart")[seed % 2] if kind else method
    is_number = method not in ("id3", "c45") and luck.random() < 0.4
    blanks = luck.choice([0, 0.12])
    rows = [
        _row(luck, blanks, is_number, kind)
        for _ in range(luck.choice([40, 130]) + 260 * bool(kind))
    ]
    table, grown = write_csv(folder / "table.csv", [[*TYPES, "y"], *rows]), folder / "grown.dtree"
    assert main(["grow", str(table), "-o", str(grown), *_flags(luck, method, is_number, kind)]) == 0
    project = load_project(grown)
    study = _changed_by_hand(luck, project.study)
    return project_of(study, project.work), [row[:-1] for row in rows]
