"""The Python calls that grow, test and load a tree."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

import networkx as nx
from numpy.typing import NDArray

from engine.api.options import Options
from engine.data.table import Table, check_is_table
from engine.evaluate.evaluation import evaluate_study
from engine.evaluate.score_facts import evaluation_facts
from engine.evaluate.verdict import verdict_from, verdict_on
from engine.explain.bands.band_facts import band_facts, bands_for
from engine.findings.findings import findings_of
from engine.learning.hand_change import Edit
from engine.learning.spec import TreeSpec
from engine.learning.study import Study, study_table
from engine.model.graph import to_networkx
from engine.model.prediction import predict_table
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.progress import Progress
from engine.project.kept_trees import open_tree
from engine.project.work import Work
from engine.safe_writing import PathLike


@dataclass(frozen=True, eq=False)
class GrownTree(Tree):
    """`engine.Tree`: a tree with the calls that the layers above it provide."""

    spec: TreeSpec = TreeSpec()  # noqa: RUF009 (it is immutable)
    study: Study | None = None  # None if its project has no rows

    def __getstate__(self) -> dict[str, Any]:
        """A tree that is sent to another process takes neither its caches nor the user's rows."""
        return {field.name: getattr(self, field.name) for field in fields(self)} | {"study": None}

    def predict(self, table: Table) -> NDArray[Any]:
        """The class name, or the number, for every row."""
        return predict_table(self, table).labels

    def to_networkx(
        self, expanded: Iterable[int] | None = None, top: int = ROOT, most: int | None = None
    ) -> nx.DiGraph:
        """See `engine.model.graph.to_networkx`."""
        return to_networkx(self, expanded, top, most)


def study_of(
    table: Table,
    options: Options | None = None,
    edits: tuple[Edit, ...] = (),
    target: str | None = None,
) -> Study:
    check_is_table(table)
    spec = replace((options or Options()).spec_for(table, target), edits=edits)
    return study_table(Work(table).table_for(spec), spec)


def grow(table: Table, target: str | None = None, options: Options | None = None) -> GrownTree:
    """The tree that predicts `target`, by default the table's own."""
    study = study_of(table, options, target=target)
    return _for_callers(study.tree, study.spec, study)


def validate(
    table: Table, target: str | None = None, options: Options | None = None
) -> dict[str, Any]:
    """The verdict on the tree that `grow` gives, with the keys of `dtree evaluate --json`."""
    study = study_of(table, options, target=target)
    evaluation = evaluate_study(study, Progress())
    return evaluation_facts(study.tree, evaluation, verdict_from(study, evaluation).sentence)


def summarize(tree: Tree) -> dict[str, Any]:
    """What the tree has found, with the keys of `dtree findings --json`."""
    spec, study = (tree.spec, tree.study) if isinstance(tree, GrownTree) else (TreeSpec(), None)
    verdict = verdict_on(study) if study else None
    return findings_of(tree, spec, study, verdict, Progress()).facts()


def suggest_bands(
    table: Table,
    column: str,
    into: int = 3,
    trend: str = "any",
    target: str | None = None,
    options: Options | None = None,
) -> dict[str, Any]:
    """The best bands or groups of all the training rows, with the keys of `dtree bands --json`."""
    study = study_of(table, options, target=target)
    return band_facts(bands_for(study, study.tree.root.id, column, into, trend, Progress()))


def _for_callers(tree: Tree, spec: TreeSpec, study: Study | None) -> GrownTree:
    own = {field.name: getattr(tree, field.name) for field in fields(tree)}
    return GrownTree(**own, spec=spec, study=study)


def load_tree(path: PathLike, name: str | None = None) -> GrownTree:
    """A project's kept tree of that name, or else the one that was on show."""
    project = open_tree(path, name)
    return _for_callers(project.tree, project.work.spec, project.study)
