"""The project file. docs/project-format.md describes it, and later releases must read it."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
import numpy as np
import pyarrow as pa

from engine.errors import UserError
from engine.learning.answering import found_choice, with_answer_policy
from engine.learning.learnt_categories import with_learnt_categories
from engine.learning.own_headline import holds_for
from engine.learning.segment_notes import leaf_of
from engine.learning.spec import Action, Roles, TreeSpec
from engine.learning.study import Study
from engine.model.grounds import Grounds
from engine.model.handing_on import with_bare_formulas
from engine.model.row_figures import RowFigures
from engine.model.tree import Tree
from engine.progress import Progress
from engine.project import version_1, version_2
from engine.project.archive import Folder, RowsUpgrade, read_member, read_rows, require, write_rows
from engine.project.moved_files import find_moved_files
from engine.project.schema import (
    FORMAT,
    VERSION,
    FormatHeading,
    StoredGrounds,
    StoredProject,
    StoredSpec,
    StoredTree,
)
from engine.project.stored_study import read_study, trees_of, write_fit
from engine.project.stored_table import fits, from_stored, to_stored
from engine.project.stored_tree import read_trees, stored_figures, with_figures, write_trees
from engine.project.struct_mapping import converted
from engine.project.work import Work
from engine.safe_writing import PROJECT_SUFFIX, Kept, PathLike, replacing

CONTENTS, ROWS = "project.json", "rows.parquet"

# For each version, what gives its contents and its arrays as today's.
READERS: dict[int, tuple[Callable[[bytes], StoredProject], RowsUpgrade | None]] = {
    1: (version_1.contents_of, version_1.upgraded_rows),
    2: (version_2.contents_of, None),
    3: (partial(msgspec.json.decode, type=StoredProject), None),
}

# What the libraries raise for bytes that are not what they should be.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError, OverflowError),
    *(msgspec.MsgspecError, pa.ArrowException),
)


@dataclass(frozen=True, eq=False)
class Project:
    """The work, and the trees that have been grown from it."""

    work: Work
    studies: Mapping[int, Study] = field(default_factory=dict)  # by the position of their spec
    bare_tree: Tree | None = None  # in a copy without rows

    @property
    def study(self) -> Study | None:
        return self.studies.get(self.work.current)

    @property
    def has_tree(self) -> bool:
        return bool(self.study or self.bare_tree)

    @property
    def tree(self) -> Tree:
        if tree := self.study.tree if self.study else self.bare_tree:
            return tree
        raise UserError("The project has no tree.")

    @property
    def source_paths(self) -> list[Path]:
        """The files that its tables were read from; they may be long gone."""
        return self.work.source_paths


def project_of(study: Study, work: Work | None = None) -> Project:
    """`work` is what the study came from; without it, the study's own table is kept."""
    work = work.with_spec(study.spec) if work else Work(study.table, (study.spec,))
    return Project(work, {work.current: study})


def without_rows(project: Project) -> Project:
    """Only what it takes to predict. Pinned cases go too, because they are often real rows."""
    tree, spec = project.tree.without_ghosts(), project.work.spec
    tree = with_bare_formulas(with_learnt_categories(tree, project.study))
    tested = tree.tested_columns
    features = tuple(tree.features[column] for column in tested)
    sameness = tuple(tree.recipe.sameness[column] for column in tested if tree.recipe.sameness)
    columns = tree.recipe.column_count or len(tree.features)
    recipe = replace(tree.recipe, sameness=sameness, column_count=columns)
    column = np.searchsorted(tested, tree.column).astype(np.int32)
    placed = project.study.notes if project.study else spec.notes

    def own_class(name: str | None) -> str | None:
        """A spec may name one that the filter or a reload took away."""
        return None if found_choice(tree.target, name) is None else name

    def for_readers(amount: float | str) -> float | str:
        readable = tree.policy.figures.for_readers
        return readable.get(amount, amount) if isinstance(amount, str) else amount

    notes = tuple(replace(n, answer=own_class(n.answer)) for n in placed if leaf_of(tree, n))
    in_use = spec.payoffs if tree.policy.payoffs else ()
    payoffs = tuple(
        payoff._replace(amount=for_readers(payoff.amount))
        for payoff in in_use
        if own_class(payoff.truth) and own_class(payoff.answer)
    )
    action = spec.action if tree.policy.payoffs else Action()
    action = replace(action, cost=for_readers(action.cost), value=for_readers(action.value))
    figures = tree.policy.figures
    amounts = {str(for_readers(text)): means for text, means in figures.amounts.items()}
    tree = tree.with_policy(replace(tree.policy, figures=RowFigures(amounts, figures.measures)))
    count, weight = spec.amounts(project.study.table if project.study else None)
    roles = Roles(count=count, weight=weight)  # by which a later file is compared
    spec = TreeSpec(
        spec.name,
        roles,
        class_of_interest=own_class(spec.class_of_interest),
        payoffs=payoffs,
        action=action,
        notes=notes,
        renames=tuple((f.name, f.title) for f in (*features, tree.target.field) if f.shown_as),
        headline=spec.headline if spec.headline and holds_for(tree, spec.headline) else None,
    )
    grounds = replace(tree.grounds, filter=None) if tree.grounds.is_private else tree.grounds
    tree = replace(tree, features=features, column=column, grounds=grounds, recipe=recipe)
    return Project(Work(specs=(spec,)), {}, with_answer_policy(tree, spec))


def is_project(path: PathLike) -> bool:
    """By its name or, if it was renamed, by its contents."""
    if Path(path).suffix.lower() == PROJECT_SUFFIX:
        return True
    if not Path(path).is_file():
        return False
    try:
        with ZipFile(path) as archive:
            return CONTENTS in archive.namelist()
    except _DAMAGE:
        return False


class ChangedOnDisk(UserError):
    """Saving would overwrite what someone else has saved."""


def revision_of(path: PathLike) -> str:
    """Differs when the contents do, but not when a backup merely touches the file."""
    try:
        with ZipFile(path) as archive:
            return _revision(archive)
    except _DAMAGE:
        return "unreadable"


def _revision(archive: ZipFile) -> str:
    return "".join(f"{member.CRC:08x}" for member in archive.infolist())


def save_project(
    project: Project,
    path: PathLike,
    progress: Progress | None = None,
    keep: Kept = (),
    over_revision: str | None = None,
) -> str:
    """Returns the new revision. Neither the table's own file nor one of `keep` is replaced, nor,
    given `over_revision`, a file of another revision."""
    progress = progress or Progress()

    def check_revision() -> None:
        if over_revision is not None and Path(path).exists() and revision_of(path) != over_revision:
            raise ChangedOnDisk(f"{Path(path).name} has changed since you opened or saved it.")

    sources = *project.source_paths, *keep
    with (
        replacing(path, sources, is_project=True, last_check=check_revision) as stream,
        ZipFile(stream, "w") as archive,
    ):
        contents = _write_parts(Folder(archive), project, progress)
        archive.writestr(CONTENTS, _encoded(contents), ZIP_DEFLATED)
        progress.check()
        return _revision(archive)


def load_project(path: PathLike, progress: Progress | None = None) -> Project:
    name = Path(path).name
    try:
        stream = Path(path).open("rb")  # noqa: SIM115 (its errors are not damage)
    except OSError as error:
        raise UserError(f"{name} can't be opened: {str(error.strerror).lower()}.") from error
    try:
        with stream, ZipFile(stream) as archive:
            text = read_member(Folder(archive), CONTENTS)
            heading = msgspec.json.decode(text, type=FormatHeading)
            require(heading.format == FORMAT and heading.version >= 1, "its heading is wrong")
            if heading.version in READERS:
                contents_of, upgrade = READERS[heading.version]
                top = Folder(archive, upgrade=upgrade)
                contents = contents_of(text)
                if contents.table:
                    find_moved_files(contents.table.source, Path(path).absolute().parent)
                return _read_parts(top, contents, progress or Progress())
    except (UserError, msgspec.ValidationError) as error:
        raise UserError(f"{name} is damaged, or is not a dtree project: {error}") from error
    except MemoryError:
        raise
    except _DAMAGE as error:
        raise UserError(f"{name} is damaged or cut off, or is not a dtree project.") from error
    raise UserError(f"{name} was saved by a newer dtree. Update dtree to open it.")


def _write_parts(top: Folder, project: Project, progress: Progress) -> StoredProject:
    work, table, trees = project.work, None, []
    if work.table:
        table, rows = to_stored(work.table)
        write_rows(top, ROWS, rows, progress)
    earlier, stored_earlier = list(dict.fromkeys(work.earlier_tables.values())), []
    for number, each in enumerate(earlier):
        stored_table, rows = to_stored(each)
        write_rows(top, f"earlier/{number}/{ROWS}", rows, progress)
        stored_earlier.append(stored_table)
    for position, spec in enumerate(work.specs):
        stored = StoredTree(converted(spec, StoredSpec), f"{position}/")
        folder = replace(top, path=stored.folder)
        if spec.name in work.earlier_tables:
            stored.earlier_table = earlier.index(work.earlier_tables[spec.name])
        if study := project.studies.get(position):
            stored.model = write_trees(folder, trees_of(study), progress)
            stored.fit = write_fit(folder, study, progress)
        elif project.bare_tree:
            stored.model = write_trees(folder, [project.bare_tree], progress)
            stored.grounds = converted(project.bare_tree.grounds, StoredGrounds)
            stored.figures = stored_figures(project.bare_tree.policy.figures)
        trees.append(stored)
    return StoredProject(
        FORMAT, VERSION, table, tuple(trees), work.current, tuple(stored_earlier), work.pinned
    )


def _read_parts(top: Folder, contents: StoredProject, progress: Progress) -> Project:
    require(0 <= contents.current < len(contents.trees), "its tree is missing")
    earlier = {
        number: from_stored(table, read_rows(top, f"earlier/{number}/{ROWS}", progress))
        for number, table in enumerate(contents.earlier_tables)
    }
    numbers = {tree.spec.name: tree.earlier_table for tree in contents.trees}
    require(len(numbers) == len(contents.trees), "two trees share a name")
    require({*numbers.values()} <= {None, *earlier}, "a tree's table is missing")
    work = Work(
        from_stored(contents.table, read_rows(top, ROWS, progress)) if contents.table else None,
        tuple(converted(stored.spec, TreeSpec) for stored in contents.trees),
        contents.current,
        contents.pinned,
        {name: earlier[number] for name, number in numbers.items() if number is not None},
    )
    studies = {}
    for position, (spec, stored) in enumerate(zip(work.specs, contents.trees, strict=True)):
        folder = replace(top, path=stored.folder)
        trees = read_trees(folder, stored.model, progress) if stored.model else []
        if trees and contents.version == 2:
            spec = version_2.with_notes_placed(spec, stored.spec, trees[0])
            work = replace(replace(work, current=position).with_spec(spec), current=work.current)
        if work.table is None:
            require(trees and not stored.fit and len(work.specs) == 1, "its table is missing")
            tree = with_figures(_with_grounds(trees[0], stored), stored.figures)
            return Project(work, {}, with_answer_policy(tree, spec))
        require(bool(trees) == bool(stored.fit), "its tree is missing")
        table = work.table_for(spec, progress)  # which the window takes for granted
        if not stored.fit:
            continue
        try:
            studies[position] = read_study(folder, stored.fit, trees, table, spec, progress)
        except UserError:
            if contents.version != 2 or not (spec.filter or table.reading.derive):
                raise
            studies[position] = version_2.grown_again(table, spec, progress)
    return Project(work, studies)


def _with_grounds(tree: Tree, stored: StoredTree) -> Tree:
    """In a copy without rows. Any other tree has them from its table and its spec."""
    roles, grounds = stored.spec.roles, converted(stored.grounds or StoredGrounds(), Grounds)
    factors = len(tree.classes) if grounds.base_rate else 0
    is_scaled = len(grounds.class_factors) == factors and (not factors or tree.has_sampling_weights)
    require(is_scaled and (factors or not grounds.base_rate), "its base rate doesn't fit its tree")
    if grounds.filter:
        is_sound = all(fits(field, np.empty(0)) for field in grounds.filter.inputs)
        require(is_sound and grounds.test, "its filter doesn't fit its columns")
    return replace(tree, grounds=replace(grounds, count=roles.count, weight=roles.weight))


def _encoded(contents: StoredProject) -> bytes:
    try:
        return msgspec.json.encode(contents)
    except UnicodeEncodeError as error:
        raise UserError("The name of the table's file or folder is not valid text.") from error
