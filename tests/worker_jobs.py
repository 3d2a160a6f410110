"""Work for test_workers.py, in a module that another process can import by name."""

import os
import time
from pathlib import Path

from engine.errors import UserError


def once_another_has_begun(caller, folder, item, progress):
    if os.getpid() != caller:
        (folder / "begun").touch()
    while not (folder / "begun").exists():
        time.sleep(0.01)
    return item, os.getpid()


def fatal_elsewhere(caller, folder, item, progress):
    found = once_another_has_begun(caller, folder, item, progress)
    if os.getpid() != caller:
        os._exit(1)
    return found


def refusing(item, progress):
    raise UserError("No good")


def noting(begun, item, progress):
    begun.append(item)
    time.sleep(0.01)


def is_running(process):
    try:
        return "(zombie)" not in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return False
