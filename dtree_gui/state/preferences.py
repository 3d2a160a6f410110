"""What the program remembers between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings

MOST_RECENT_FILES = 10


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "dtree", "dtree")


def recent_files() -> list[Path]:
    """Newest first. They may be gone: looking could hang on a network drive."""
    names = settings().value("recent", [], list)
    return [Path(str(name)) for name in names] if isinstance(names, list) else []


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    settings().setValue("recent", [str(each) for each in paths][:MOST_RECENT_FILES])


def forget_files() -> None:
    settings().remove("recent")


def remember_export(path: Path) -> None:
    settings().setValue("export folder", str(path.absolute().parent))


def export_folder() -> Path | None:
    return Path(name) if (name := str(settings().value("export folder", ""))) else None


def last_folder() -> Path:
    return next((path.parent for path in recent_files()), Path.home())
