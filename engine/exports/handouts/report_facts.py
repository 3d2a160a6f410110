"""What the report says of the data and the settings. It names columns, and quotes no rows."""

from collections import defaultdict

import numpy as np

from engine.data.quoting import formula_for_readers
from engine.data.set_aside import WORDING, Aside
from engine.data.table import Table
from engine.explain.options_in_words import options_in_words
from engine.exports.handouts.handout import Handout
from engine.learning.fitting import dataset_for, parts_of
from engine.learning.spec import Role
from engine.learning.study import Study
from engine.model.options import MEASURES, RECIPE_PRUNINGS
from engine.model.tree import Tree
from engine.phrases import amount, counted, listed, quoted
from engine.segments.listing import holdout_name

MOST_LISTED = 40
ROLE_NAMES = {
    Role.COUNT: "Count of cases",
    Role.WEIGHT: "Weight",
    Role.GROUP: "Group",
    Role.TIME: "Time",
    Role.HOLDOUT: "Marks test rows",
}

Facts = list[tuple[str, str]]


def data_facts(handout: Handout) -> Facts:
    tree, study = handout.tree, handout.study
    noun = "cases" if tree.grounds.count else "rows"
    training = [(f"Training {noun}", amount(tree.root.rows))]
    short_names = [("Full heading", f"{title}: {name}") for title, name in handout.short_names]
    if not study:
        asked = [tree.features[column] for column in tree.tested_columns]
        formulas = [
            ("Formula", f"{f.name} = {formula_for_readers(f.formula.text, f.formula.inputs)}")
            for f in asked
            if f.formula
        ]
        names = "Columns asked", listed([field.title for field in asked], most=MOST_LISTED)
        amounts = [
            (ROLE_NAMES[Role.COUNT], tree.grounds.count or ""),
            (ROLE_NAMES[Role.WEIGHT], tree.grounds.weight or ""),
        ]
        where = "Filter", tree.grounds.where
        return [where, *training, *_target(tree), names, *amounts, *formulas, *short_names]
    table = study.table
    held = parts_of(table, study.fit).test.size if len(study.fit.holdout_rows) else 0
    held_name = holdout_name(is_unseen=not study.fit.holdout_played_a_part)
    size = f"{counted(table.row_count, 'row')} and {counted(len(table.originals), 'column')}"
    return [
        ("Source", f"{handout.source}: {size}"),
        ("Filter", tree.grounds.where),
        ("Left out", _left_out(study)),
        *training,
        (f"{held_name.capitalize()} {noun}", amount(held) if held else ""),
        *_target(tree),
        *_roles(study),
        *_preparation(table),
        *short_names,
    ]


def _target(tree: Tree) -> Facts:
    target = tree.target
    if not tree.classes:
        return [("Target", f"{target.title}: {target.contents_text(tree.root.figures())}")]
    classes = [f"{tree.classes[k]} ({amount(tree.root.counts[k])})" for k in target.class_order]
    return [
        ("Target", f"{target.title}: {listed(classes, most=MOST_LISTED)}"),
        ("Looking for", tree.target.subject),
    ]


def _left_out(study: Study) -> str:
    """Each row is counted once, under its first reason."""
    table, name = study.table, study.tree.target.name
    is_out = np.ones(table.row_count, bool)
    is_out[study.fit.training_rows] = is_out[study.fit.holdout_rows] = False
    reasons = {
        "as a total, a note or a broken row": ~table.sound & ~table.unexcluded,
        "by hand": ~table.unexcluded,
        "by the filter": ~table.included,
        f"for having no {quoted(name)}": np.isnan(table.as_target(name).values),
        _lacking(study): ~study.tree.target.is_known(dataset_for(table, study.spec).outcomes),
        "for a zero or blank count or weight": is_out.copy(),
    }
    texts = []
    for reason, applies in reasons.items():
        if count := int((is_out & applies).sum()):
            texts.append(f"{counted(count, 'row')} {reason}")
        is_out &= ~applies
    return "; ".join(texts) or "No rows"


def _lacking(study: Study) -> str:
    return "for being in another group" if study.spec.roles.treatment else "for having no exposure"


def _roles(study: Study) -> Facts:
    table, tree = study.table, study.tree
    asked = [tree.features[column].title for column in tree.tested_columns]
    others = [field.title for field in tree.features if field.title not in asked]
    facts = [
        ("Columns asked", listed(asked, most=MOST_LISTED)),
        ("Also on offer", listed(others, most=MOST_LISTED)),
    ]
    aside = defaultdict(list)
    for column in table.columns:
        if (role := study.spec.role_of(table, column.name)) in ROLE_NAMES:
            facts.append((ROLE_NAMES[role], column.name))
        elif role is Role.UNUSED and column.set_aside:
            aside[
                "By choice" if column.set_aside is Aside.BY_CHOICE else WORDING[column.set_aside]
            ].append(column.name)
    return facts + [
        ("Set aside", f"{listed(names, most=MOST_LISTED)} ({why[0].lower()}{why[1:]})")
        for why, names in aside.items()
    ]


def _preparation(table: Table) -> Facts:
    facts = []
    for column in table.columns:
        field, said = column.field, table.reading.blank.get(column.name, ())
        if field.formula:
            text = formula_for_readers(field.formula.text, table)
            facts.append(("Formula", f"{field.name} = {text}"))
        # What was struck from a column of identifiers may be one itself.
        if not (column.used or column.name == table.target):
            continue
        codes = [field.format(value) for value in field.blank_values]
        if blanks := list(dict.fromkeys([*said, *codes])):
            facts.append(("Read as blank", f"{field.name}: {listed(blanks, most=MOST_LISTED)}"))
        if order := table.reading.order.get(field.name):
            facts.append(("Order", f"{field.name}: {' < '.join(order)}"))
    facts.sort(key=lambda fact: fact[0])
    return [*facts, ("Edited", counted(len(table.edits), "cell") if table.edits else "")]


def settings_facts(handout: Handout) -> Facts:
    tree, study, recipe = handout.tree, handout.study, handout.tree.recipe
    facts = [
        ("Method", f"{tree.method.title}, {MEASURES[recipe.measure]}"),
        ("Pruning", RECIPE_PRUNINGS[recipe.prune]),
        ("Size", f"{counted(tree.leaf_count, 'leaf', 'leaves')}, depth {tree.depth:,}"),
    ]
    if study:
        facts += [("Choice", study.fit.reason), ("Options", options_in_words(study.fit.options))]
    return [*facts, ("Tested by", str(handout.evaluation.scheme) if handout.evaluation else "")]
