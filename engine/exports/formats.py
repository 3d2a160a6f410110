"""The formats that a tree can be exported in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from engine.data.table import Table
from engine.drawing.page_fitting import TreePart
from engine.drawing.svg import svg_of
from engine.errors import UserError
from engine.exports.graphs import dot_text, graphml_text
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.picture import picture_of, refuse_too_many_nodes
from engine.exports.handouts.report_page import report_page
from engine.exports.handouts.slides import write_slides
from engine.exports.rule_lists import rules_text, write_rules_sheet
from engine.exports.scorers.python_module import python_text
from engine.exports.scorers.scoring_model import ScoringModel
from engine.exports.scorers.scoring_workbook import write_scoring_workbook
from engine.exports.scorers.sql_query import sql_text
from engine.learning.learnt_categories import with_learnt_categories
from engine.learning.spec import TreeSpec
from engine.model.handing_on import with_bare_formulas, without_idle_categories
from engine.model.tree import Tree
from engine.phrases import listed, quoted
from engine.progress import Progress
from engine.safe_writing import Kept, PathLike, replacing
from engine.scoring.lineup import Lineup
from engine.segments.later_rows import with_later
from engine.segments.listing import Segments, segments_of
from engine.segments.own_rows import lineup_of
from engine.targets.payoffs import class_code


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    scores: bool = False  # it answers for new rows
    window_suffixes: tuple[str, ...] = ()  # of its other forms, which take Qt


FORMATS = {
    "picture": Format("Picture", ".svg", window_suffixes=(".png", ".pdf")),
    "report": Format("Report", ".html", window_suffixes=(".pdf",)),
    "slides": Format("Slides for PowerPoint", ".pptx"),
    "rules": Format("Rules as Text", ".txt"),
    "xlsx": Format("Rules as an Excel Sheet", ".xlsx"),
    "formulas": Format("Excel Workbook That Scores", ".xlsx", scores=True),
    "sql": Format("SQL Query", ".sql", scores=True),
    "python": Format("Python Function", ".py", scores=True),
    "dot": Format("Graphviz DOT", ".dot"),
    "graphml": Format("GraphML", ".graphml"),
}


HANDOUTS, WITH_THEN_AND_NOW = ("picture", "report", "slides"), ("report", "slides")


def export(
    tree: Tree | Handout,
    format: str,
    path: PathLike,
    dialect: str = "sqlite",
    table_name: str = "data",
    progress: Progress | None = None,
    keep: Kept = (),
    probability_of: str | None = None,
    headline: str = "",
    later: Table | Lineup | None = None,
) -> None:
    """None of `keep` is replaced, and no project either."""
    _check_request(format, path, probability_of)
    if headline and format not in HANDOUTS:
        raise UserError(f"Only the formats {listed(HANDOUTS)} have a headline.")
    if later is not None and format not in WITH_THEN_AND_NOW:
        raise UserError(f"Only the formats {listed(WITH_THEN_AND_NOW)} show a later file.")
    handout = tree if isinstance(tree, Handout) else _handout_of(tree)
    tree = with_learnt_categories(handout.tree, handout.study)
    handout = replace(handout, tree=tree, headline=headline)
    progress = progress or Progress()
    if later is not None:
        handout = replace(handout, later=_then_and_now(handout, later, progress))
    of_class = None if probability_of is None else class_code(tree.target.field, probability_of)
    if format in ("sql", "python"):  # which have no rules to word, and no list to choose from
        tree = without_idle_categories(tree.without_ghosts(), spared={})
    card = ScoringModel(with_bare_formulas(tree), of_class)
    with replacing(path, keep) as stream:
        if format == "slides":
            write_slides(handout, stream, progress)
        elif format == "picture":
            stream.write(_picture(handout, progress).encode())
        elif format == "report":
            stream.write(report_page(handout, progress).encode())
        elif format == "xlsx":
            write_rules_sheet(tree, stream, progress)
        elif format == "formulas":
            write_scoring_workbook(card, stream, progress)
        else:
            for piece in _text(card, format, dialect, table_name, progress):
                progress.check()
                stream.write(piece.encode())
        progress.check()


def _check_request(format: str, path: PathLike, probability_of: str | None) -> None:
    if format not in FORMATS:
        raise UserError(f"The format is {listed(list(FORMATS), 'or')}, not {quoted(format)}.")
    kind, suffix = FORMATS[format], Path(path).suffix.lower()
    if probability_of is not None and not kind.scores:
        scoring = listed([key for key, each in FORMATS.items() if each.scores])
        raise UserError(f"Only the formats {scoring} give the probability of a class.")
    if suffix in kind.window_suffixes:
        raise UserError(
            f"Only the window's Export menu writes a {format} as {suffix}. "
            f"Here, give a name that ends in {kind.suffix}."
        )


def _handout_of(tree: Tree) -> Handout:
    """An `engine.Tree` brings its rows. Their verdict is not true of answers changed since."""
    study = getattr(tree, "study", None)
    is_as_studied = study is not None and study.tree.policy.answers == tree.policy.answers
    return Handout(tree, study if is_as_studied else None, spec=getattr(tree, "spec", None))


def _then_and_now(handout: Handout, later: Table | Lineup, progress: Progress) -> Segments:
    tree, study = handout.tree, handout.study
    lineup = later if isinstance(later, Lineup) else lineup_of(tree, later)
    first, spec = segments_of(lineup.tree, None, progress), handout.spec or TreeSpec()
    return with_later(first, lineup, spec, study, progress)


def _picture(handout: Handout, progress: Progress) -> str:
    whole = TreePart.whole(handout.tree)
    refuse_too_many_nodes(handout.tree, whole)  # before the test, which takes long on such a tree
    return svg_of(picture_of(handout.tested(progress), whole, progress))


def _text(
    card: ScoringModel, format: str, dialect: str, table_name: str, progress: Progress
) -> Iterable[str]:
    tree = card.tree
    if format == "sql":
        return [sql_text(card, dialect, table_name, progress)]
    if format == "python":
        return python_text(card)
    if format == "rules":
        return rules_text(tree, progress)
    return dot_text(tree) if format == "dot" else graphml_text(tree)
