"""Running one of this program's modules in a process of its own, with pipes to talk to it."""

import subprocess
import sys
from pathlib import Path


def start_module(name: str, *arguments: str) -> subprocess.Popen[bytes]:
    # All three streams are given, because under pythonw there are none to inherit.
    return subprocess.Popen(
        [sys.executable, "-m", name, *arguments],
        cwd=Path(__file__).parents[1],  # finds this very package, and none in the user's folder
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
