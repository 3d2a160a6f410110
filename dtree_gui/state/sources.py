"""What the window can open: a file, a sample or pasted cells. All of it runs in the background."""

import math
from dataclasses import dataclass
from pathlib import Path

from dtree_gui.state.samples import SAMPLE_FOLDER, SAMPLES, SampleTable
from engine.api.options import Options
from engine.data.reading_options import Reading
from engine.kernels import compiler
from engine.progress import Progress
from engine.project.project_file import Project, is_project, load_project, revision_of
from engine.project.work import Work
from engine.reading.formats.registry import EXTENSIONS
from engine.reading.reader import read_pasted, read_table
from engine.safe_writing import remove_abandoned_files

TABLE_PATTERNS = " ".join(f"*.{extension}" for extension in EXTENSIONS)


@dataclass(frozen=True, eq=False)
class Opened:
    name: str
    project: Project
    path: Path | None = None  # of the user's file
    sample: SampleTable | None = None
    revision: str = ""  # of a project file; empty for a table


def open_file(path: Path, progress: Progress, reading: Reading | None = None) -> Opened:
    if not is_project(path):
        work = Work(read_table(path, reading, progress))
        work.table_for(work.spec, progress)  # here, or a wide table would stall the window
        return Opened(path.name, Project(work), path)
    remove_abandoned_files(path.parent)
    revision = revision_of(path)  # first, so that a save in between counts as a change
    return Opened(path.name, load_project(path, progress), path, revision=revision)


def open_sample(sample: SampleTable, progress: Progress) -> Opened:
    table = read_table(SAMPLE_FOLDER / sample.file, Reading(**sample.reading), progress)
    work = Work(table, specs=(Options(**sample.options).spec_for(table),))
    return Opened(sample.title, Project(work), sample=sample)


def open_pasted(text: str, progress: Progress) -> Opened:
    table = read_pasted(text, None, progress)
    return Opened(table.name, Project(Work(table)))


def warm_up(progress: Progress) -> None:
    """Load the libraries and the kernels that the first real file would otherwise wait for."""
    open_sample(SAMPLES[0], progress)
    compiler.prepare(math.inf, progress)
