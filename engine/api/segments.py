"""The Python calls for segments and scored rows."""

import warnings
from dataclasses import replace
from typing import Any

import pandas as pd

from engine.api.trees import GrownTree
from engine.data.table import Table, check_is_table
from engine.learning.answering import numbered_segment
from engine.learning.spec import TreeSpec
from engine.model.tree import Tree
from engine.progress import Progress
from engine.results.grid import Medium
from engine.scoring.scored_rows import score
from engine.segments.columns import segments_grid
from engine.segments.later_rows import with_later
from engine.segments.listing import segments_of
from engine.segments.own_rows import lineup_of


def segment_table(
    tree: Tree, later: Table | None = None, count: str | None = None, weight: str | None = None
) -> pd.DataFrame:
    """A row per segment, the highest rate first. With `later`, `attrs` holds "psi" and
    "overall_moved".

    `count` and `weight` name columns of `later`, if not those that the tree was grown with.
    """
    spec, study = (tree.spec, tree.study) if isinstance(tree, GrownTree) else (TreeSpec(), None)
    segments = segments_of(tree, study, progress := Progress())
    if later is not None:
        check_is_table(later)
        named = {"count": count, "weight": weight}
        real: dict[str, Any] = {role: later.column(n).name for role, n in named.items() if n}
        spec = replace(spec, roles=replace(spec.roles, **real))
        segments = with_later(segments, lineup_of(tree, later), spec, study, progress)
    for notice in segments.notices:
        warnings.warn(notice.text, stacklevel=2)
    grid = segments_grid(segments, Medium.RECORDS)
    types = {each.key: each.numbers.dtype for each in grid.columns if each.numbers is not None}
    frame = pd.DataFrame(grid.records()).astype(types)
    frame.attrs["focus"] = tree.target.name_of_interest
    if segments.drift:
        frame.attrs.update(segments.drift.facts())
    return frame


def score_table(tree: Tree, table: Table, probability_of: str | None = None) -> pd.DataFrame:
    """The columns that `dtree predict` adds, for each row in order."""
    check_is_table(table)
    # Rows that were left out of learning are scored like any other.
    scored = score(lineup_of(tree, replace(table, chosen=None)), probability_of=probability_of)
    for notice in scored.notices:
        if notice.urgent and notice not in table.notices:
            warnings.warn(notice.text, stacklevel=2)
    added = scored.texts(scored.rows)[len(table.columns) :]
    frame = pd.DataFrame(
        {key: texts.to_pylist() for key, texts in zip(scored.added, added, strict=True)}
    )
    for key in scored.added_numbers:
        frame[key] = pd.to_numeric(frame[key])
    return frame


def with_segment(
    tree: Tree, number: int, name: str = "", note: str = "", answer: str | None = None
) -> Tree:
    """The tree with this segment named, annotated or answered by hand. The rest of it stays."""
    leaf, policy = numbered_segment(tree, number).id, tree.policy
    answers = {} if answer is None else {leaf: tree.target.choice_named(str(answer))}
    names, notes = ({leaf: text} if text else {} for text in (name, note))
    return tree.with_policy(
        replace(
            policy,
            answers={**policy.answers, **answers},
            names={**policy.names, **names},
            notes={**policy.notes, **notes},
        )
    )
