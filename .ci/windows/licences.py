"""Gathers the licences of all that the installer holds."""

import json
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

PACKAGES = "Lib/site-packages"
SYSTEM_LICENCES = Path("/usr/share/common-licenses")
NOT_OURS = "LicenseRef-Qt-Commercial.txt"  # the only one in Qt's wheels
NOTICE = """\
dtree for Windows includes the programs and libraries below, unchanged but for unused files.
Qt, PySide6 and Shiboken6 are used under the GNU LGPL, version 3. They stand as separate libraries
in Lib\\site-packages, where you may replace them. Their sources are at https://code.qt.io.

Qt has other people's code built in, such as FreeType, HarfBuzz, libpng, PCRE2 and zlib. Portions of
this software are copyright The FreeType Project (https://freetype.org). All rights reserved.
The notices for that code follow under "Built into Qt", as Debian lists them for Qt's sources.
Debian's list lacks these:

- D3D12 Memory Allocator: copyright Advanced Micro Devices, Inc.; MIT licence.
- Emoji Segmenter: copyright Google LLC; Apache License 2.0.
- MIME type definitions from Apache Tika: The Apache Software Foundation; Apache License 2.0.
- BLAKE2, SipHash and tl::expected: CC0 1.0.
- Unicode's character database and locale data: copyright Unicode, Inc.; Unicode License 3.0.
- Wintab: copyright LCS/Telegraphics.

Qt's own list is at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""

Part = tuple[str, list[Path]]


def write_licences(runtime: Path) -> None:
    with (runtime / "Third-party licences.txt").open("w", encoding="utf-8", newline="\r\n") as out:
        out.write(NOTICE)
        for title, files in (*_of_qt(runtime.parent), *_of_python(runtime), *_of_wheels(runtime)):
            out.write(f"\n{'=' * 79}\n{title.removesuffix(' ()')}\n{'=' * 79}\n")
            for file in filter(Path.is_file, files):
                out.write(file.read_text("utf-8", "replace") + "\n")


def _of_qt(work: Path) -> Iterator[Part]:
    yield "Qt, PySide6 and Shiboken6", [SYSTEM_LICENCES / "LGPL-3", SYSTEM_LICENCES / "GPL-3"]
    core, svg = sorted(work.glob("debian/usr/share/doc/*/copyright"))
    yield "Built into Qt", [core, svg, SYSTEM_LICENCES / "Apache-2.0", SYSTEM_LICENCES / "CC0-1.0"]


def _of_python(runtime: Path) -> Iterator[Part]:
    for record in sorted(runtime.glob("conda-meta/*.json")):
        facts = json.loads(record.read_text("utf-8"))
        files = Path(facts["extracted_package_dir"], "info", "licenses").rglob("*")
        yield f"{facts['name']} {facts['version']} ({facts.get('license', '')})", sorted(files)


def _of_wheels(runtime: Path) -> Iterator[Part]:
    folders = [str(runtime / PACKAGES), str(runtime.parent / "launcher")]
    for package in metadata.distributions(path=folders):
        named = package.metadata.get("License-Expression") or package.metadata.get("License") or ""
        files = [
            Path(str(file.locate()))
            for file in package.files or ()
            if any(word in str(file).lower() for word in ("licen", "copying", "notice."))
            and not file.suffix.startswith(".py")
            and file.name != NOT_OURS
        ]
        if package.name != "dtree":
            yield f"{package.name} {package.version} ({named.partition(chr(10))[0]})", files
