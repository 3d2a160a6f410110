"""Decision trees from spreadsheets. Nothing in this package uses Qt."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the window appears before pandas has loaded.
_HOMES = {
    "Options": "engine.api.options",
    "Reading": "engine.data.reading_options",
    "Table": "engine.data.table",
    "Tree": "engine.api.trees",
    "UserError": "engine.errors",
    "add_columns": "engine.reading.additions",
    "add_rows": "engine.reading.additions",
    "export": "engine.exports.formats",
    "grow": "engine.api.trees",
    "load_tree": "engine.api.trees",
    "read_table": "engine.reading.reader",
    "score_table": "engine.api.segments",
    "segment_table": "engine.api.segments",
    "suggest_bands": "engine.api.trees",
    "summarize": "engine.api.trees",
    "validate": "engine.api.trees",
    "with_segment": "engine.api.segments",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), "GrownTree" if name == "Tree" else name)
