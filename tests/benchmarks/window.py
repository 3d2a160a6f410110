"""The window's figures. Each scenario runs in a process of its own, as a launch does."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.csv
import python_calamine
import xlsxwriter

import engine
from engine.scoring.scored_files import write_scored
from engine.scoring.scored_rows import score_file
from tests.benchmarks import workloads
from tests.benchmarks.measure import duration, heading, row, timed

OPENING = ("table", "tree", "verdict")


def probe(folder, scenario, *files, **settings):
    private = {f"XDG_{n}_HOME": tempfile.mkdtemp(dir=folder) for n in ("CONFIG", "DATA", "STATE")}
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, **private, **settings}
    command = [
        sys.executable,
        "-m",
        "tests.benchmarks.window_probe",
        scenario,
        str(time.time()),
        *files,
    ]
    done = subprocess.run(command, env=environment, capture_output=True, check=True, timeout=600)
    found = json.loads(done.stdout)
    assert "error" not in found, found
    return found


def part(measure):
    """With a heading, and a folder for its files."""

    def run(*arguments):
        heading(measure.__name__.capitalize(), "Measured")
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), *arguments)

    return run


def written(frame, path):
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame.round(10)), path, options)
    return path


@part
def launching(folder):
    empty, ours = (min(probe(folder, s)["window"] for _ in range(3)) for s in ("empty", "welcome"))
    row("First window", f"{duration(ours)}, {ours / empty:.1f}× an empty PySide6 window")
    found = probe(folder, "first_tree", XDG_CACHE_HOME=str(folder / "cache"))
    row("First launch, to the weather tree", duration(found["first tree"]))
    row("First launch, until the kernels are compiled", duration(found["compiled"]))
    row("… longest stall", duration(found["compiling stall"]))


@part
def everyday(folder, table):
    table = table or written(workloads.subscribers(), folder / "subscribers.csv")
    runs = [probe(folder, "open", table) for _ in range(3)]
    for last in (2, 3):
        waits = [sum(found[step] for step in OPENING[:last]) for found in runs]
        row(f"`{table.name}`, from Open to {OPENING[last - 1]}", _each(waits))
    row("… from the verdict to the findings", _each(found["findings"] for found in runs))
    row("… longest stall", _each(max(found[f"{s} stall"] for s in OPENING) for found in runs))


@part
def workbooks(folder):
    scored_sheet(folder)
    workbook(folder)


def workbook(folder):
    frame, path = workloads.numeric(100_000), folder / "book.xlsx"
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for line, cells in enumerate([frame.columns, *frame.round(9).itertuples(index=False)]):
            sheet.write_row(line, 0, cells)
    alone = timed(lambda: python_calamine.load_workbook(path).get_sheet_by_index(0).to_python())[0]
    ours = timed(lambda: engine.read_table(path))[0]
    row("Reading an xlsx of 100,000 × 20", f"{duration(ours)}, {ours / alone:.1f}× calamine alone")


def scored_sheet(folder):
    path = written(workloads.numeric(50_000), folder / "new.csv")
    tree = engine.grow(engine.read_table(path), None, engine.Options("cart", max_depth=5))
    scored = score_file(tree, path)
    text = timed(lambda: write_scored(scored, folder / "scored.csv"))[0]
    sheet = timed(lambda: write_scored(scored, folder / "scored.xlsx"))[0]
    row("Writing 50,000 × 20 scored rows as xlsx", f"{duration(sheet)}, {sheet / text:.1f}× CSV")


@part
def exploring(folder):
    found = probe(folder, "explore", written(workloads.numeric(100_000), folder / "medium.csv"))
    row("Click a node, to its candidates, 100,000 rows (slowest of 5)", duration(found["click"]))
    row("Moving the pruning slider, 100,000 rows (median / slowest)", _spread(found, "slider"))
    row(
        f"A frame of pan or zoom, {found['nodes']:,} nodes unfolded (median / slowest)",
        _spread(found, "frame"),
    )
    row("Laying out those nodes, in the background", duration(found["unfold"]))
    row("… longest stall", duration(found["unfold stall"]))


@part
def typing(folder):
    for frame in (workloads.wide(5_000), workloads.numeric(1_000_000)):
        path, rows, columns = written(frame, folder / "typed.csv"), len(frame), frame.shape[1] - 1
        label = f"A key in What if, to its answer, {rows:,} × {columns} (median / slowest)"
        row(label, _spread(probe(folder, "typing", path), "key"))


@part
def million(folder):
    path = written(workloads.numeric(1_000_000), folder / "large.csv")
    # In a new process, like the window: memory costs more the first time that it is touched.
    script = "import pandas, sys, time; t = time.time(); pandas.read_csv(sys.argv[1]); "
    plain = float(
        subprocess.check_output([sys.executable, "-c", f"{script}print(time.time() - t)", path])
    )
    found = probe(folder, "million", path)
    ratio = f"{found['table'] / plain:.1f}× `pandas.read_csv`"
    row(
        "CSV of 1,000,000 × 20, from Open to a browsable table",
        f"{duration(found['table'])}, {ratio}",
    )
    row(
        "… then to the automatic tree / then to its verdict",
        f"{duration(found['tree'])} / {duration(found['verdict'])}",
    )
    row("… in all", duration(sum(found[step] for step in OPENING)))
    row("… then to the findings", duration(found["findings"]))
    row("… and then to the root's candidates and the chart of sizes", duration(found["rest"]))
    row("… moving the pruning slider (median / slowest)", _spread(found, "slider"))
    row(
        "… Cancel while loading / growing",
        " / ".join(duration(found[f"cancel {n}"]) for n in ("loading", "growing")),
    )
    if found["memory"]:
        row(
            "… peak memory, loaded / over the whole run",
            f"{found['table memory'] / 1e9:.1f} GB / {found['memory'] / 1e9:.1f} GB",
        )
    for steps in (OPENING, ("rest", "sort", "save")):
        stalls = _each(found[f"{step} stall"] for step in steps)
        row(f"… longest stall: {' / '.join(steps)}", stalls)


def _each(times):
    return " / ".join(map(duration, times))


def _spread(found, name):
    return f"{duration(found[name])} / {duration(found[f'{name} worst'])}"
