import csv
import io
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pytest
from pytest import approx

from engine.cli import main
from engine.exports.formats import FORMATS
from engine.exports.scorers.sql_dialects import DIALECTS
from engine.project.project_file import load_project, save_project, without_rows

MANUAL = Path(__file__).parents[3] / "docs" / "command-line.md"
COMMAND = [sys.executable, "-c", "import sys, engine.cli; sys.exit(engine.cli.main())"]
WATERMELON = "watermelon.csv --ignore density --ignore sugar --method id3 --holdout set=validation"


class Shell:
    def __init__(self, capsys):
        self.capsys = capsys

    def run(self, line):
        try:
            status = main(shlex.split(line))
        except SystemExit as end:
            status = end.code
        return status, *self.capsys.readouterr()

    def output(self, line):
        status, output, messages = self.run(line)
        assert status == 0, messages
        return output

    def facts(self, line):
        return json.loads(self.output(f"{line} --json"))


@pytest.fixture
def dtree(tmp_path, monkeypatch, capsys):
    """In a folder with the samples and weather.dtree."""
    for sample in (resources.files("resources") / "samples").iterdir():
        (tmp_path / sample.name).write_bytes(sample.read_bytes())
    monkeypatch.chdir(tmp_path)
    shell = Shell(capsys)
    shell.output("grow weather.csv -o weather.dtree")
    return shell


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def test_describe_gives_each_columns_kind_and_role(dtree):
    write("t.csv", "size,when,kind,y\n1.5,2020-01-02,a,p\n,2020-03-04,b,q\n2.5,2020-01-09,a,p\n")
    facts = dtree.facts("describe t.csv --ignore kind")
    assert (facts["rows"], facts["target"], facts["notices"]) == (3, "y", [])
    assert [(c["name"], c["kind"], c["used"], c["missing"]) for c in facts["columns"]] == [
        ("size", "number", True, 1),
        ("when", "date", True, 0),
        ("kind", "category", False, 0),
        ("y", "category", True, 0),
    ]


def test_grow_gives_quinlans_tree(dtree):
    facts = dtree.facts("grow weather.csv")
    assert (facts["classes"], facts["leaves"], facts["holdout_accuracy"]) == (["N", "P"], 5, None)
    root, nodes = facts["nodes"][0], {node["id"]: node for node in facts["nodes"]}
    assert (root["column"], root["prediction"], root["weights"]) == ("outlook", "P", [5, 9])
    assert root["branches"] == [["sunny"], ["overcast"], ["rainy"]]
    assert root["blanks"] == approx([5 / 14, 4 / 14, 5 / 14])
    assert [nodes[child].get("column") for child in root["children"]] == ["humidity", None, "wind"]


def test_the_outline_gives_a_leafs_answer_once(dtree):
    assert dtree.output("grow weather.csv --max-depth 1").splitlines()[:3] == [
        "play  [0] All 14 rows: 9 P, 5 N",
        "|  outlook is sunny → N  [1] 5 rows: 3 N, 2 P",
        "|  outlook is overcast → P  [2] 4 rows",
    ]


def test_explain_gives_the_textbook_figures(dtree):
    facts = dtree.facts("explain weather.dtree")
    assert facts["impurity"] == approx(0.940, abs=5e-4)
    keys = "gain", "split_information", "gain_ratio", "gini_index"
    assert [(c["column"], *(round(c[key], 3) for key in keys)) for c in facts["candidates"]] == [
        ("outlook", 0.247, 1.577, 0.156, 0.343),
        ("humidity", 0.152, 1.000, 0.152, 0.367),
        ("wind", 0.048, 0.985, 0.049, 0.429),
        ("temperature", 0.029, 1.557, 0.019, 0.440),
    ]
    first, *_, last = dtree.facts("explain weather.dtree --node 1")["candidates"]
    assert (first["column"], first["chosen"], first["excluded"]) == ("humidity", True, None)
    assert (last["column"], last["chosen"], last["threshold"]) == ("outlook", False, None)
    assert "one value" in last["excluded"]


@pytest.mark.parametrize(
    ("flags", "right", "leaves"),
    [
        ("--stop-on-holdout", 5, 3),
        ("--prune reduced-error", 5, 3),
        ("--prune reduced-error --keep-ties", 5, 7),
        ("--prune none", 3, 11),
    ],
)
def test_pruning_gives_the_watermelon_figures(dtree, flags, right, leaves):
    facts = dtree.facts(f"grow {WATERMELON} {flags}")
    assert (facts["holdout_accuracy"], facts["leaves"]) == (approx(right / 7), leaves)
    rows = "hold-out rows" if flags == "--prune none" else "pruning rows"
    assert f"right on the {rows} ({right} of 7)" in dtree.output(f"grow {WATERMELON} {flags}")


def test_classify_answers_with_or_without_quotes(dtree):
    facts = dtree.facts('classify weather.dtree "overcast, cool, normal, no wind"')
    assert facts == dtree.facts("classify weather.dtree overcast, cool, normal, no wind")
    assert (facts["prediction"], facts["probabilities"]) == ("P", {"N": 0, "P": 1})
    assert (facts["values"]["wind"], facts["path"], facts["notes"]) == ("no wind", [0, 2], [])
    dtree.output("grow fish.csv -o fish.dtree")
    assert dtree.facts("classify fish.dtree 1,0")["prediction"] == "no"


def test_evaluate_uses_the_marked_folds_and_never_as_a_feature(dtree):
    write("t.csv", "x,y,fold\n" + "a,p,1\nb,q,1\nb,q,1\na,p,2\nb,q,2\nb,q,2\nb,p,2\n")
    facts = dtree.facts("evaluate t.csv --fold-column fold")
    assert (facts["target"], facts["confusion"]) == ("y", [[2, 1], [0, 4]])
    assert (facts["accuracy"], facts["baseline"]) == approx((6 / 7, 4 / 7))


def test_a_holdout_may_be_a_percentage_and_folds_say_that_they_replace_it(dtree):
    facts = dtree.facts("evaluate weather.csv --holdout 50%")
    assert facts == dtree.facts("evaluate weather.csv --holdout 0.5")
    assert facts["rows"] == 7
    assert "plays no part" in dtree.run("evaluate weather.csv --holdout 50% --folds 2")[2]


def test_a_number_target_goes_through_every_command(dtree):
    write("t.csv", "x,y\n" + "1,0.0015\n3,0.0035\n" * 12)
    facts = dtree.facts("grow t.csv -o t.dtree")
    root, low, high = facts["nodes"]
    assert (facts["classes"], root["threshold"], "weights" in root) == (None, 2, False)
    assert (low["prediction"], high["prediction"]) == (0.0015, 0.0035)
    facts = dtree.facts("evaluate t.csv")
    assert (facts["rmse"], facts["mae"], facts["r2"]) == (0, 0, 1)
    assert dtree.output("explain t.dtree").splitlines()[-1].split()[:2] == ["x", "0.000001"]
    assert dtree.facts("classify t.dtree x=3")["prediction"] == 0.0035
    assert dtree.facts("predict t.dtree t.csv -o out.xlsx")["rmse"] == 0


def test_dates_are_iso_text_and_a_split_of_blanks_has_no_threshold(dtree):
    write("t.csv", "when,y\n" + "2020-01-01,p\n2020-01-11,q\n" * 3)
    assert dtree.facts("grow t.csv -o t.dtree")["nodes"][0]["threshold"] == "2020-01-06"
    assert dtree.facts("classify t.dtree when=2020-01-07")["values"] == {"when": "2020-01-07"}
    write("t.csv", "x,y\n" + "1.5,p\n2.5,p\n,q\n" * 3)
    root = dtree.facts("grow t.csv --method cart")["nodes"][0]
    assert (root["threshold"], root["blanks"]) == (None, [0, 1])


def test_predict_and_sql_give_the_same_answers(dtree):
    heading, *rows = csv.reader(io.StringIO(dtree.output("predict weather.dtree weather.csv")))
    assert heading[4:] == ["play", "prediction", "probability", "rule", "note", "segment"]
    assert "".join(row[5] for row in rows) == "NNPPPNPNPPPPPN"
    dtree.output("export weather.dtree --to sql --table days -o tree.sql")
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE days (outlook, temperature, humidity, wind)")
    database.executemany("INSERT INTO days VALUES (?, ?, ?, ?)", [row[:4] for row in rows])
    answers = database.execute(Path("tree.sql").read_text(encoding="utf-8")).fetchall()
    database.close()
    assert "".join(row[4] for row in answers) == "NNPPPNPNPPPPPN"


def test_predict_accepts_the_flags_that_grew_the_tree(dtree):
    write("new.csv", "outlook,humidity,wind\nsunny,high,wind\n")
    output = dtree.output("predict weather.dtree new.csv --target play --ignore temperature")
    assert output.splitlines()[1].startswith("sunny,high,wind,N,1,")


def test_the_help_names_every_format_and_dialect(dtree):
    words = dtree.output("export --help").replace(",", " ").split()
    assert {*FORMATS, *DIALECTS} <= set(words)


def test_a_project_without_rows_answers_but_cannot_explain(dtree):
    save_project(without_rows(load_project("weather.dtree")), "bare.dtree")
    assert dtree.facts('classify bare.dtree "sunny, high"')["prediction"] == "N"
    assert dtree.facts("predict bare.dtree weather.csv -o out.csv")["accuracy"] == 1
    status, _, message = dtree.run("explain bare.dtree")
    assert status == 2 and "without its rows" in message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("grow absent.csv", "absent.csv"),
        ("grow weather.dtree", "names a project"),
        ("grow weather.csv --target paly", "“play”"),
        ("grow weather.csv --holdout lots", "a share such as 30%"),
        ("grow weather.csv --holdout 130%", "between 0 and 1"),
        ("grow weather.csv --holdout outlook=foggy", "“foggy”"),
        ("grow weather.csv --cp 0.1 --prune none", "cost-complexity"),
        ("grow weather.csv --criterion squared-error", "number target"),
        ("grow weather.csv -o weather.csv", "overwritten"),
        ("grow weather.csv -o fish.csv", "overwritten"),
        ("grow weather.csv -o absent/t.dtree", "folder"),
        ("evaluate weather.csv --folds 15", "from 2 to 14"),
        ("explain weather.csv", "not a dtree project"),
        ("explain weather.dtree --node 99", "no node 99"),
        ("classify weather.dtree sunyy", "“outlook=sunny”"),
        ("predict weather.dtree fish.csv", "“outlook”"),
        ("predict weather.dtree weather.csv --json", "-o"),
        ("predict weather.dtree weather-days.csv -o weather-days.csv", "overwritten"),
        ("predict weather.dtree weather-days.csv -o weather.csv", "overwritten"),
        ("predict renamed weather.csv -o renamed", "overwritten"),
        ("export renamed --to rules -o renamed", "overwritten"),
        ("export weather.dtree --to pdf -o out", "graphml"),
        ("export weather.dtree --to rules --dialect spark -o out", "--to sql"),
        ("export weather.dtree --to sql --dialect db2 -o out", "“db2”"),
    ],
)
def test_a_mistake_ends_with_status_2_names_its_cause_and_changes_no_file(dtree, line, cause):
    shutil.copy("weather.dtree", "renamed")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, output, message = dtree.run(line)
    assert (status, output) == (2, "")
    assert cause in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_any_script_is_written_under_a_windows_code_page_and_qt_is_never_loaded(dtree):
    write("t.csv", "纹理,y\n清晰,是\n模糊,否\n")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*COMMAND, "grow", "t.csv"], capture_output=True, env=environment)
    assert "纹理 is 清晰 → 是" in done.stdout.decode("utf-8")
    assert b"engine.cli.reports" in done.stderr and b"PySide6" not in done.stderr
    assert dtree.output("grow t.csv --json").isascii()


def test_the_project_is_saved_although_nobody_reads_the_output(dtree):
    reader, writer = os.pipe()
    os.close(reader)
    words = ["grow", "weather.csv", "--prune", "reduced-error", "-o", "t.dtree"]  # has a notice
    status = subprocess.run([*COMMAND, *words], stdout=writer, stderr=writer).returncode
    os.close(writer)
    assert status == 0
    assert load_project("t.dtree").study.fit.notices


def test_the_manuals_examples_run_and_print_what_it_shows(dtree):
    blocks = MANUAL.read_text(encoding="utf-8").split("```")[1::2]
    sessions = "".join(b.removeprefix("console\n") for b in blocks if b.startswith("console"))
    for example in sessions.split("$ dtree ")[1:]:
        line, _, shown = example.partition("\n")
        assert dtree.output(line).startswith(shown)
    (script,) = (block.removeprefix("python") for block in blocks if block.startswith("python"))
    names = {}
    exec(script, names)
    assert list(names["answers"]) == ["P", "N"]


def test_the_route_to_a_wanted_class(dtree):
    dtree.output("grow penguins.csv --target species -o p.dtree")
    case = "Torgersen, 39, 18.7, 181, 3750, male, 2007"
    found = dtree.facts(f'classify p.dtree "{case}" --want Gentoo')
    assert found["prediction"] == "Adelie" and found["routes"]
    for route in found["routes"]:
        changed = ", ".join(f"{name}={value}" for name, value in (found["values"] | route).items())
        assert dtree.facts(f'classify p.dtree "{changed}"')["prediction"] == "Gentoo"
    assert dtree.facts(f'classify p.dtree "{case}" --want Adelie')["routes"] == []


def test_segments_keep_their_names_and_answers_and_meet_a_later_file(dtree):
    flags = "--segment-name 3=Grey --segment-answer 3=N --payoff P:P=2 --payoff N:P=-1"
    dtree.output(f"grow weather.csv {flags} -o named.dtree")
    found = dtree.facts("segments named.dtree --focus P weather-days.csv")
    assert (found["focus"], found["psi"]) == ("P", 0)
    keys = "segment", "name", "answer", "rate", "new_rate", "payoff"
    assert [found["segments"][0][key] for key in keys] == [3, "Grey", "N", 1, 1, 0]
    assert "Grey  outlook is overcast" in dtree.output("segments named.dtree")
    assert "no class “Q”" in dtree.run("segments named.dtree --focus Q")[2]
    assert "no segment 9" in dtree.run("grow weather.csv --segment-name 9=x")[2]


def test_flags_about_other_columns_play_no_part_in_scoring(dtree):
    flags = "--order zz=a|b --keep-codes zz --derive new=[zz]+1"
    plain = dtree.output("predict weather.dtree weather.csv")
    assert dtree.output(f"predict weather.dtree weather.csv {flags}") == plain


def test_one_leaf_is_not_called_the_size_that_was_chosen(dtree):
    shown = dtree.output("grow penguins.csv --size 2 --class-weight balanced --json")
    assert '"leaves": 2' in shown or "more than the 2 leaves" in shown
