"""The command's flags."""

from argparse import ArgumentParser
from importlib import metadata
from pathlib import Path

from engine.model.options import CRITERIA, METHODS, PRUNINGS


def build_parser() -> ArgumentParser:
    about = "Decision trees from spreadsheets. For the window, run dtree-gui."
    parser = ArgumentParser("dtree", description=about)
    parser.add_argument("--version", action="version", version=f"dtree {metadata.version('dtree')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *paths: str) -> ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for path in paths:
            made.add_argument(path, type=Path, metavar=path.upper())
        made.add_argument("--json", action="store_true", help="print one JSON object")
        if "file" in paths:
            _add_reading(made)
        if "project" in paths and name not in ("keep", "trees"):
            made.add_argument("--tree", metavar="NAME", help="a kept tree; else the one on show")
        return made

    _add_roles(describe := command("describe", "show how a table is read", "file"))
    grow = command("grow", "grow a tree", "file")
    grow.add_argument("-o", "--output", type=Path, metavar="PROJECT.dtree", help="save a project")
    _add_growing(grow)
    for flag, form, effect in [
        ("--segment-name", "N=NAME", "name a segment; repeatable"),
        ("--segment-answer", "N=CLASS", "set a segment's answer by hand; repeatable"),
    ]:
        grow.add_argument(flag, action="append", default=[], metavar=form, help=effect)
    evaluate = command("evaluate", "test a recipe on rows that it has not seen", "file")
    folds = evaluate.add_mutually_exclusive_group()
    folds.add_argument("--folds", type=int, metavar="N", help="usually 10")
    folds.add_argument("--fold-column", metavar="COLUMN", help="gives each row's fold")
    _add_growing(evaluate)
    for each in (describe, grow, evaluate):
        _add_further_files(each)
    refresh = command("refresh", "grow the tree again from a new file", "project")
    refresh.add_argument("file", type=Path, metavar="FILE")
    saved = "save it there; if left out, only say what would change"
    refresh.add_argument("-o", "--output", type=Path, metavar="OUT.dtree", help=saved)
    refresh.add_argument("--in-place-of", metavar="NAME", help="an added file; else the first file")
    command("findings", "say what the tree has found", "project")
    explain = command("explain", "show a node's candidates", "project")
    bands = command("bands", "suggest the best bands or groups of a column", "project")
    bands.add_argument("column", metavar="COLUMN")
    bands.add_argument("--into", type=int, default=3, metavar="N", help="3 if left out")
    bands.add_argument("--trend", choices=("any", "rising", "falling"), default="any")
    for each in (explain, bands):
        each.add_argument("--node", type=int, default=0, metavar="ID", help="the root if left out")
    classify = command("classify", "answer a typed case", "project")
    example = 'such as "overcast, cool, normal, no wind"'
    classify.add_argument("case", nargs="+", metavar="CASE", help=example)
    classify.add_argument("--want", metavar="CLASS", help="list changes that give this answer")
    predict = command("predict", "score every row of a second file", "project", "file")
    predict.add_argument("-o", "--output", type=Path, metavar="OUT.csv|OUT.xlsx")
    predict.add_argument(
        "--probability-of", metavar="CLASS", help="give this class's probability in every row"
    )
    segments = command("segments", "list the leaves by their rates", "project")
    later = "a later file, to see whether they still hold"
    segments.add_argument("file", type=Path, nargs="?", metavar="FILE", help=later)
    segments.add_argument("--focus", metavar="CLASS", help="the class of interest")
    segments.add_argument("--by", metavar="COLUMN", help="break each down by this category")
    _add_reading(segments)
    for each in (predict, segments):
        _add_further_files(each, with_rows=False)
    keep = command("keep", "grow another tree in a project, and keep it under a name", "project")
    keep.add_argument("name", metavar="NAME")
    keep.add_argument("--target", metavar="COLUMN", help="if not that of the tree on show")
    keep.add_argument("--ignore", action="append", default=[], metavar="COLUMN", help="repeatable")
    _add_growing(keep)
    command("trees", "compare a project's trees on the same rows", "project")
    _add_exporting(command("export", "write the tree in another form", "project"))
    return parser


def _add_exporting(parser: ArgumentParser) -> None:
    """The exporters check these names: importing them here would slow every command."""
    add = parser.add_argument
    formats = (
        "picture (SVG), report (HTML), slides, rules, xlsx, formulas, sql, python, dot or graphml"
    )
    add("--to", required=True, metavar="FORMAT", help=formats)
    add("-o", "--output", type=Path, required=True, metavar="OUT")
    others = "duckdb, postgres, mysql, sqlserver, oracle, bigquery, snowflake or spark"
    add("--dialect", metavar="NAME", help=f"of SQL: sqlite (if left out), {others}")
    add("--probability-of", metavar="CLASS", help="give this class's probability in every row")
    add("--headline", metavar="TEXT", help="your own, for the slides, the report or the picture")
    add("--later", type=Path, metavar="FILE", help="add then and now to the slides or the report")
    add("--table", metavar="NAME", help="that the SQL selects from; data if left out")


def _add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file").add_argument
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    add("--encoding", metavar="NAME", help="of a text file, such as cp1252")
    add("--separator", metavar="MARK", help="one character, or tab or space")
    add("--decimal", metavar="MARK", help="a point or a comma, where the cells can't tell")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="where the cells can't tell")
    add("--keep-case", action="store_true", help="keep categories apart that differ only in case")
    add("--keep-rows", action="store_true", help="leave no row out as a total or a note")
    add("--drop-doubtful", action="store_true", help="also leave out rows that look like totals")
    add("--drop-hidden", action="store_true", help="leave out a sheet's hidden rows and columns")
    add("--target", metavar="COLUMN", help="the column to predict")
    for flag, effect in [
        ("--ignore", "set it aside"),
        ("--number", "use it as numbers"),
        ("--category", "use it as categories, in no order"),
        ("--date", "use it as dates"),
        ("--keep-codes", "keep the likes of -999 in it as numbers"),
    ]:
        add(flag, action="append", default=[], metavar="COLUMN", help=f"{effect}; repeatable")
    for flag, form, effect in [
        ("--order", "COLUMN=LOW|…|HIGH", "use it as ordered categories"),
        ("--blank", "COLUMN=VALUE", "that value means a blank"),
        ("--rename", "OLD=NEW", "its name in rules and handouts"),
    ]:
        add(flag, action="append", default=[], metavar=form, help=f"{effect}; repeatable")
    new_column = "a new column, such as burden=[debt]/[income]; repeatable"
    add("--derive", action="append", default=[], metavar="NAME=FORMULA", help=new_column)


def _add_further_files(parser: ArgumentParser, with_rows: bool = True) -> None:
    add = parser.add_argument_group("further files; each flag is repeatable").add_argument
    for flag, form, effect in [
        *([("--append", "FILE", "add its rows")] if with_rows else []),
        ("--join", "FILE", "add its columns, after any rows"),
        ("--on", "KEY[=ITS KEY]", "the column that a --join is matched by"),
        ("--join-sheet", "NAME", "the sheet of a --join; if given, then for each"),
    ]:
        add(flag, action="append", default=[], metavar=form, help=effect)


def _add_roles(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns that describe the rows").add_argument
    add("--count", metavar="COLUMN", help="how many cases each row stands for")
    add("--weight", metavar="COLUMN", help="sampling weights")
    add("--group", metavar="COLUMN", help="keep rows with one value together; or none")
    add("--time", metavar="COLUMN", help="test on the latest rows by it; or none")
    add("--exposure", metavar="COLUMN", help="the target is counted per unit of it")
    add("--treatment", metavar="COLUMN=VALUE", help="the rows that were treated in a test")
    add("--control", metavar="VALUE", help="the group to compare those with")


def _add_decisions(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("money and measures").add_argument
    add("--action-cost", default=0.0, metavar="AMOUNT", help="of acting on a row, or a formula")
    add("--outcome-value", default=0.0, metavar="AMOUNT", help="of one more outcome, or a formula")
    add("--success-rate", default=1.0, metavar="SHARE", help="how often acting brings that in")
    add("--action", default="", metavar="VERB", help="its name, such as call")
    add("--currency", default="", metavar="SIGN", help="such as $ or EUR")
    add("--budget", type=int, metavar="ROWS", help="act on at most so many of the rows")
    worth = "what that answer is worth for a row of that class; repeatable"
    add("--payoff", action="append", default=[], metavar="TRUE:ANSWER=AMOUNT", help=worth)
    add("--base-rate", metavar="CLASS=SHARE", help="the true share of a class, such as yes=2%%")
    figure = "a figure for each node, such as lent=SUM([amount]); repeatable"
    add("--measure", action="append", default=[], metavar="NAME=FORMULA", help=figure)


def _add_growing(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("growing and pruning").add_argument
    add("--method", choices=METHODS, default="auto", help="auto if left out")
    add("--criterion", choices=CRITERIA, help="the method's own if left out")
    add("--max-depth", type=int, metavar="N")
    add("--max-leaves", type=int, metavar="N", help="the best splits are made first")
    add("--min-split", metavar="ROWS|SHARE", help="such as 100 or 10%%")
    add("--min-leaf", metavar="ROWS|SHARE", help="such as 50 or 5%%")
    add("--first-split", metavar="COLUMN[=CUT|…]", help="the root's question")
    add("--min-gain", type=float, metavar="GAIN")
    add("--stop-on-holdout", action="store_true", help="split only if the hold-out scores better")
    add("--holdout", metavar="SHARE|COLUMN=VALUE", help="such as 30%% or set=test")
    add("--prune", choices=PRUNINGS, help="the method's own if left out")
    add("--keep-ties", action="store_true", help="in reduced-error pruning")
    add("--confidence", type=float, metavar="CF", help="in pessimistic pruning; usually 0.25")
    add("--cp", type=float, help="in cost-complexity pruning; usually cross-validated")
    add("--size", type=int, metavar="LEAVES", help="prune to at most this, as the slider does")
    add("--class-weight", metavar="balanced|CLASS=W,…", help="such as yes=1,no=3")
    _add_roles(parser)
    add("--where", metavar="FORMULA", help="learn only from the rows where this is true")
    add("--focus", metavar="CLASS", help="the class of interest")
    _add_decisions(parser)
    add("--seed", type=int, default=0, metavar="N", help="of the random draws; 0 if left out")
    add("--threads", type=int, metavar="N", help="changes no result")
