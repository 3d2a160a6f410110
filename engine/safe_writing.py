"""Writing a file so that it appears whole, or else leaves the earlier one as it was."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import SoftFileLease, Timeout

from engine.errors import UserError
from engine.progress import Progress

if sys.platform != "win32":
    import fcntl

PathLike = str | os.PathLike[str]
Kept = Iterable[PathLike | None]  # files that the work came from, and must never replace
PROJECT_SUFFIX = ".dtree"
PARTIAL_FILES = f"dtree-{'[0-9a-f]' * 8}.tmp"
SETTLING_TIME = 60  # seconds
# Held for the instant in which a project is checked and moved into place. It is a file that then
# goes again, since that also works on a shared drive.
TURN_FILE = ".dtree-saving.lock"
TURN_EXPIRES, LONGEST_WAIT = 10, 30  # seconds; a turn expires only if its writer was killed
PAUSES = 0.05, 0.1, 0.2, 0.4, 0.8  # seconds, between tries to move a file into place

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.ENOENT: "its folder does not exist",
    errno.EACCES: "it is open in another program, such as Excel, or you may not write there",
}


@contextmanager
def replacing(
    path: PathLike,
    keep: Kept = (),
    is_project: bool = False,
    last_check: Callable[[], None] = lambda: None,
) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` once the block has ended without an error.

    `last_check` may still refuse. Nobody saves a project in that folder between it and the move.
    """
    name = Path(path).name or str(path)
    target = Path(os.path.realpath(path))  # a link stays a link
    partial = target.parent / f"dtree-{secrets.token_hex(4)}.tmp"
    try:
        _check_destination(target, name, keep, is_project)
        remove_abandoned_files(target.parent)
        with partial.open("xb") as stream:
            with suppress(OSError):  # on a disk without locks, nothing counts as abandoned
                _lock(stream)
            with suppress(OSError):  # there is no earlier file, or the disk has no permissions
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            if sys.platform == "win32":  # which renames no open file
                stream.close()
            with _turn_in(target.parent) if is_project else nullcontext():
                _move(partial, target, last_check)
    except Timeout as error:
        raise UserError(
            f"{name} could not be written: another dtree is still saving in that folder. "
            "Nothing was changed."
        ) from error
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).lower()
        raise UserError(f"{name} could not be written: {cause}. Nothing was changed.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _move(partial: Path, target: Path, last_check: Callable[[], None]) -> None:
    """A virus scanner or OneDrive may hold either file for a moment."""
    for pause in PAUSES:
        last_check()
        with suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(pause)
    last_check()
    partial.replace(target)


def _turn_in(folder: Path) -> SoftFileLease:
    return SoftFileLease(folder / TURN_FILE, lease_duration=TURN_EXPIRES, timeout=LONGEST_WAIT)


def remove_abandoned_files(folder: Path) -> None:
    """Those of writers that were killed. A living writer holds its file's lock."""
    with suppress(OSError):
        for path in folder.glob(PARTIAL_FILES):
            with suppress(OSError):
                status = path.stat()
                # A file is unlocked for an instant before its first byte and, on Windows, after
                # its last.
                may_be_unlocked = not status.st_size or sys.platform == "win32"
                is_recent = time.time() - status.st_mtime < SETTLING_TIME
                if path.is_file() and not (may_be_unlocked and is_recent):
                    with path.open("r+b") as stream:
                        _lock(stream)
                    path.unlink()


def _lock(stream: BinaryIO) -> None:
    """Windows needs none: it removes no file that is open."""
    if sys.platform != "win32":
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)


def write_bytes(path: PathLike, data: bytes, keep: Kept, progress: Progress) -> None:
    with replacing(path, keep) as stream:
        stream.write(data)
        progress.check()


def is_same_file(first: PathLike, second: PathLike | None) -> bool:
    try:
        return second is not None and Path(first).samefile(second)
    except (OSError, ValueError):
        return False


def _check_destination(target: Path, name: str, keep: Kept, is_project: bool) -> None:
    if not target.exists():
        return
    if not target.is_file():
        problem = "is a folder or a device, not a file"
    elif any(is_same_file(target, kept) for kept in keep):
        problem = "is a file that this work came from, and would be overwritten"
    elif not is_project and target.suffix.lower() == PROJECT_SUFFIX:
        problem = "is a project, and would be overwritten"
    elif not os.access(target, os.W_OK):
        problem = "is read-only"
    else:
        return
    raise UserError(f"{name} {problem}. Choose another name.")
