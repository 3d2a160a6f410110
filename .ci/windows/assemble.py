"""Turns a Windows Python with dtree in it into what the installer holds: assemble.py WORK_FOLDER"""

import io
import shutil
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from licences import PACKAGES, write_licences
from packaging.utils import canonicalize_name
from PIL import Image
from PySide6.QtGui import QGuiApplication, QIcon

QT_MODULES = {"Core", "Gui", "Widgets", "Svg", "PrintSupport", "Test"}  # Test, for `try`
QT_PLUGINS = {"qwindows", "qoffscreen", "qsvg", "qsvgicon"}
UNUSED = """
    conda-meta bin etc include lib libs share Library Scripts Tools api-ms-win-* ucrtbase.dll
    Lib/ensurepip Lib/idlelib Lib/lib2to3 Lib/test Lib/tkinter Lib/turtledemo DLLs/_t[ek]*
    **/*.pdb **/*.lib **/*.pyi **/*.pxd **/*.pyx **/*.h **/__pycache__
    Lib/site-packages/bin Lib/site-packages/*/**/tests
    Lib/site-packages/pyarrow/*flight* Lib/site-packages/PySide6/*.exe
    Lib/site-packages/PySide6/opengl32sw.dll Lib/site-packages/PySide6/metatypes
    Lib/site-packages/PySide6/qml Lib/site-packages/PySide6/resources
    Lib/site-packages/PySide6/translations Lib/site-packages/PySide6/typesystems
"""


def check_locked(runtime: Path) -> None:
    lock = Path("requirements.lock").read_text("utf-8")
    for package in metadata.distributions(path=[str(runtime / PACKAGES)]):
        pin = f"{canonicalize_name(package.name)}=={package.version}"
        if package.name != "dtree" and pin not in lock.split():
            sys.exit(f"{pin} is not in requirements.lock.")


def write_command(runtime: Path) -> None:
    """The launcher that pip gives every command. A batch file would act on a > or an &."""
    command = runtime.parent / "dtree.exe"
    launcher = runtime.parent / "launcher" / "distlib" / "t64.exe"
    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        archive.writestr("__main__.py", "from engine.cli import main\nraise SystemExit(main())\n")
    python = b"#!<launcher_dir>\\program\\python.exe\r\n"
    command.write_bytes(launcher.read_bytes() + python + script.getvalue())


def stand_alone(runtime: Path) -> None:
    """It needs no activated environment, and heeds no other Python's variables or packages."""
    for library in runtime.glob("Library/bin/*.dll"):
        if not library.name.startswith(("tcl", "tk")):
            shutil.copy(library, runtime)
    (core,) = runtime.glob("python3?*.dll")
    core.with_suffix("._pth").write_text("Lib\nDLLs\nLib\\site-packages\n")
    # Under its own name in the task manager, and still Python for dtree's child processes.
    (runtime / "pythonw.exe").rename(runtime / "dtree-gui.exe")


def trim(runtime: Path) -> None:
    qt = runtime / PACKAGES / "PySide6"
    unused = [path for pattern in UNUSED.split() for path in runtime.glob(pattern)]
    unused += [path for path in qt.glob("Qt*") if path.stem[2:].lstrip("6") not in QT_MODULES]
    unused += [path for path in qt.glob("plugins/*/*") if path.stem not in QT_PLUGINS]
    for path in unused:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def draw_icon(runtime: Path) -> None:
    application, picture = QGuiApplication([]), runtime / "dtree.png"
    QIcon(str(runtime / PACKAGES / "resources" / "icon.svg")).pixmap(256, 256).save(str(picture))
    Image.open(picture).save(runtime / "dtree.ico")
    picture.unlink()
    application.shutdown()


if __name__ == "__main__":
    for step in (check_locked, write_licences, write_command, stand_alone, trim, draw_icon):
        step(Path(sys.argv[1], "runtime"))
