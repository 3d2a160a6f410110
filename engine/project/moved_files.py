"""Finding a project's source files after its folder has moved, or gone to another computer."""

import os
from pathlib import Path, PureWindowsPath

from engine.project.schema import StoredSource


def find_moved_files(source: StoredSource, folder: Path) -> None:
    """Changes the paths of `source`. `folder` is where the project is now."""
    source.path = source.path and _found(source.path, folder)
    for addition in source.additions:
        addition.path = _found(addition.path, folder)


def _found(path: str, folder: Path) -> str:
    """Below `folder`, by the longest ending of the path that is there, such as data/may.csv."""
    parts = PureWindowsPath(path).parts[1:]  # which takes either kind of slash
    places = [str(folder.joinpath(*parts[start:])) for start in range(len(parts))]
    # A path on another computer is not asked for, as merely opening a project uses no network.
    own = [] if path.startswith(("\\\\", "//")) else [path]
    return next(filter(os.path.isfile, [*own, *places]), path)
