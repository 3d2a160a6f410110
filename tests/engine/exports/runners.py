"""Each runs an exported tree on typed rows, and gives a (prediction, probability, segment) per row.

`types` has an SQL type for each column. The two servers are those of `.ci/with-databases`.
"""

import os
import runpy
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import date
from operator import itemgetter
from unittest.mock import patch

import duckdb
import openpyxl
import pg8000.dbapi
import pymysql
import pytest

from engine import export
from engine.exports.scorers import scoring_workbook

ZONE = "+09:00"  # of each session, so that a time that is moved by mistake shows


def exported(tree, format, folder, **choices):
    export(tree, format, folder / "model", **choices)
    return (folder / "model").read_text("utf-8-sig")


def python_module(tree, folder, **choices):
    exported(tree, "python", folder, **choices)
    return runpy.run_path(str(folder / "model"))


def by_python(tree, folder, types, rows, **choices):
    module = python_module(tree, folder, **choices)
    names = "predict", tree.target.certainty_name, "segment"
    calls = [module.get(name, lambda _: None) for name in names]
    return [tuple(call(dict(zip(types, row, strict=True))) for call in calls) for row in rows]


def by_sqlite(tree, folder, types, rows, **choices):
    rows = [[str(v) if isinstance(v, date) else v for v in row] for row in rows]
    query = exported(tree, "sql", folder, **choices)
    return selected(sqlite3.connect(":memory:"), query, dict.fromkeys(types, ""), rows, "?")


def by_duckdb(tree, folder, types, rows, **choices):
    query = exported(tree, "sql", folder, dialect="duckdb", **choices)
    database = duckdb.connect(config={"threads": 1})
    return selected(database, query, types, rows, "?", "SET TimeZone = 'Asia/Tokyo'")


def postgres():
    return pg8000.dbapi.connect("dtree", database="postgres", unix_sock=_socket("DTREE_POSTGRES"))


def by_postgres(tree, folder, types, rows, **choices):
    query = exported(tree, "sql", folder, dialect="postgres", **choices)
    types = {name: kind.replace("DOUBLE", "FLOAT8") for name, kind in types.items()}
    return selected(postgres(), query, types, rows, "%s", f"SET TIME ZONE '{ZONE}'; SET jit = off")


def by_mariadb(tree, folder, types, rows, **choices):
    query = exported(tree, "sql", folder, dialect="mysql", **choices)
    database = pymysql.connect(user="root", unix_socket=_socket("DTREE_MARIADB"))
    own = {"TIMESTAMP": "DATETIME", "TIMESTAMPTZ": "TEXT", "REAL": "FLOAT"}
    types = {name: own.get(kind, kind) for name, kind in types.items()}
    rows = [[None if value != value else value for value in row] for row in rows]  # it has no NaN
    setup = "CREATE DATABASE IF NOT EXISTS dtree CHARACTER SET utf8mb4; USE dtree"
    return selected(database, query, types, rows, "%s", f"{setup}; SET time_zone = '{ZONE}'", "`")


def by_workbook(tree, folder, types, rows, **choices):
    return by_workbooks(folder, [(tree, types, rows, choices)])[0]


def by_workbooks(folder, jobs, with_notes=False):
    """Several at once, since LibreOffice is slow to start."""
    paths = [folder / f"{number}.xlsx" for number in range(len(jobs))]
    for path, (tree, types, rows, choices) in zip(paths, jobs, strict=True):
        with patch.object(scoring_workbook, "MOST_ROWS", len(rows)):
            export(tree, "formulas", path, **choices)
        book = openpyxl.load_workbook(path)
        for place, heading in enumerate(next(book.active.values), 1):
            for line, row in enumerate(rows if heading in types else [], 2):
                cell = book.active.cell(line, place)
                cell.value = row[list(types).index(heading)]
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type
        for line in range(2, len(rows) + 2):
            book.active.cell(line, 1, line)  # without an ID, a row that is all empty is no case
        book.save(path)
    return [
        [line[headings.index("prediction") : None if with_notes else -1] for line in lines[:-1]]
        for headings, *lines in recalculated(folder, paths)
    ]


def recalculated(folder, paths):
    """The rows of each workbook's first sheet, as LibreOffice calculates them."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    profile = f"-env:UserInstallation={(folder.parent / 'libreoffice').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        folder / "done",
    ]
    subprocess.run([*command, *paths], check=True, capture_output=True, timeout=600)
    results = []
    for path in paths:
        with closing(
            openpyxl.load_workbook(folder / "done" / path.name, True, data_only=True)
        ) as b:
            results.append(list(b.worksheets[0].values))
    return results


def _socket(variable):
    return os.environ.get(variable) or pytest.skip("needs the servers of .ci/with-databases")


def selected(database, query, types, rows, mark, setup="", quote='"'):
    """The rows are numbered, since a table keeps them in no order."""
    types, rows = {"n": "INTEGER", **types}, [[n, *row] for n, row in enumerate(rows)]
    columns = [f"{quote}{n.replace(quote, quote * 2)}{quote} {kind}" for n, kind in types.items()]
    marks = ", ".join([f"({', '.join([mark] * len(types))})"] * len(rows))
    with closing(database):
        cursor = database.cursor()
        for statement in filter(None, setup.split(";")):
            cursor.execute(statement)
        cursor.execute(f"CREATE TEMPORARY TABLE data ({', '.join(columns)})")
        cursor.execute(f"INSERT INTO data VALUES {marks}", [v for row in rows for v in row])
        if isinstance(cursor, duckdb.DuckDBPyConnection):  # its zoned times would need pytz
            added = cursor.sql(query).to_arrow_table().columns[len(types) :]
            return list(zip(*(column.to_pylist() for column in added), strict=True))
        cursor.execute(query)
        names = [column[0] for column in cursor.description]
        assert names[: len(types) + 1] == [*types, "prediction"]
        return [tuple(row[len(types) :]) for row in sorted(cursor.fetchall(), key=itemgetter(0))]


DATABASES = by_sqlite, by_duckdb, by_postgres, by_mariadb
RUNNERS = by_python, *DATABASES
