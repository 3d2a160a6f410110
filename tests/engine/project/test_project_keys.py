"""The schema holds all that is in memory, and its keys don't drift."""

import dataclasses
import typing
from pathlib import Path

import pytest
from msgspec import Struct, inspect

from engine.data.column import Column
from engine.data.reading_options import BY_COLUMN, NAME_LISTS, Reading
from engine.data.steps import ChooseRows, Step
from engine.data.table import Table
from engine.learning.spec import TreeSpec
from engine.model.tree import Tree
from engine.project import project_file, schema, stored_tree
from engine.project.stored_table import STORED_STEPS

# In Parquet files, where the round trips in test_project_file.py compare them.
ROWS = {Table: {"sound", "chosen", "lines"}, Column: {"values", "cells", "exact"}}
ROWS |= {ChooseRows: {"excluded", "included"}}
WORKED_OUT = {"said_blank", "wanted", "wanted_by", "made_from", "label", "shown_as"}
# How one tree sees a table follows from its spec.
SEEN = {Table: {"use", "target", "notices"}, Column: {"set_aside"}}
IN_STEPS_AND_ROLES = {"target", "derive", *NAME_LISTS, *BY_COLUMN}
ONLY_READ = {schema.StoredNote: {"share"}}  # from files of an earlier version
ONLY_READ |= {schema.StoredModel: {"kind"}}  # which is made from the target: see STORED_KINDS


def classes_in(hint):
    if dataclasses.is_dataclass(hint) or (isinstance(hint, type) and issubclass(hint, Struct)):
        return [hint]
    return [found for part in typing.get_args(hint) for found in classes_in(part)]


@pytest.mark.parametrize(
    "pair",
    [
        (TreeSpec, schema.StoredSpec),
        (Table, schema.StoredTable),
        (stored_tree.Model, schema.StoredModel),
        *STORED_STEPS.items(),
    ],
)
def test_every_field_in_memory_has_its_key(pair):
    pending, seen = [pair], set()
    while pending:
        memory, stored = pending.pop()
        if stored in seen:  # a formula's inputs are fields again
            continue
        seen.add(stored)
        hints, stored_hints = typing.get_type_hints(memory), typing.get_type_hints(stored)
        names = {field.name for field in dataclasses.fields(memory)} - ROWS.get(memory, set())
        names -= WORKED_OUT | SEEN.get(memory, set())
        names -= IN_STEPS_AND_ROLES if memory is Reading else set()
        stored_names = set(stored_hints) - ONLY_READ.get(stored, set())
        assert names == stored_names, f"{stored.__name__} in schema.py needs these fields"
        for name in names - {"steps"}:
            pending += zip(classes_in(hints[name]), classes_in(stored_hints[name]), strict=True)


def test_every_kind_of_step_is_saved():
    assert set(STORED_STEPS) == {
        s for s in Step.__subclasses__() if s.__module__.startswith("engine")
    }
    assert set(STORED_STEPS.values()) == set(typing.get_args(schema.StoredStep))


def test_every_field_of_a_tree_is_saved():
    shared = {field.name.removesuffix("s") for field in dataclasses.fields(stored_tree.Model)}
    shared -= {"class_weight"}  # which are part of the target
    from_the_spec = {"policy", "grounds"}
    arrays = stored_tree.NODE_TYPES.keys() | {*stored_tree.KEY_TYPES, *stored_tree.GRIDS}
    others = {field.name for field in dataclasses.fields(Tree)} - arrays - from_the_spec
    assert {name.removesuffix("s") for name in others} == shared


def stored_keys():
    """Each key with its type, or with each value that it can take."""
    keys, seen, pending = set(), set(), [("", inspect.type_info(schema.StoredProject))]
    while pending:
        path, kind = pending.pop()
        if isinstance(kind, inspect.StructType):
            name = kind.cls.__name__
            keys.add(f"{path}: {name}")
            if name not in seen:
                seen.add(name)
                pending += [(f"{name}.{field.encode_name}", field.type) for field in kind.fields]
        elif isinstance(kind, inspect.UnionType):
            pending += [(path, choice) for choice in kind.types]
        elif isinstance(kind, inspect.CollectionType):
            pending.append((f"{path}[]", kind.item_type))
        elif isinstance(kind, inspect.EnumType):
            keys |= {f"{path} = {member.value}" for member in kind.cls}
        else:
            keys.add(f"{path}: {type(kind).__name__.removesuffix('Type').lower()}")
    return {key for key in keys if not key.startswith(":")}


def test_every_version_has_its_reader():
    assert list(project_file.READERS) == list(range(1, schema.VERSION + 1))


def test_no_key_of_version_2_is_lost_renamed_or_retyped():
    """Today's structs read version 2 as it stands, but for what is rewritten first."""
    listed = Path(__file__).with_name("version-2-keys.txt").read_text("utf-8").splitlines()
    lost = {
        key.split(":")[0].split(" =")[0].removesuffix("[]") for key in {*listed} - stored_keys()
    }
    assert lost == {
        *("StoredNotice.text", "StoredRemedy.label"),
        "StoredColumn.set_aside",
        "StoredRecipe.is_guided",
        "StoredSpec.payoff_words",  # what they said is in the payoffs
        *(f"StoredTable.{key}" for key in ("target", "reading", "edits", "notices")),
        *(f"StoredReading.{key}" for key in IN_STEPS_AND_ROLES),
    }
