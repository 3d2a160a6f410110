"""Slides and reports, in every form that the window writes."""

from pathlib import Path

from dtree_gui.files.report_pages import report_pdf
from engine.exports.formats import FORMATS, export
from engine.exports.handouts.handout import Handout
from engine.progress import Progress
from engine.safe_writing import Kept, write_bytes

SLIDES = {FORMATS["slides"].suffix: FORMATS["slides"].title}
REPORTS = {".pdf": "PDF", ".html": "Web page"}


def write_handout(handout: Handout, path: Path, keep: Kept, progress: Progress) -> None:
    """The suffix, one of `SLIDES` or `REPORTS`, says which."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        write_bytes(path, report_pdf(handout, progress), keep, progress)
    else:
        format = "slides" if suffix in SLIDES else "report"
        export(handout, format, path, progress=progress, keep=keep)
