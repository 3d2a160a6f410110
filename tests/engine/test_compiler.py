import os
import shutil
import subprocess
import sys
from pathlib import Path

import engine

PACKAGE = Path(engine.__file__).parent


def run(script, folder, cache):
    places = {"XDG_CACHE_HOME": str(cache), "HOME": str(cache), "LOCALAPPDATA": str(cache)}
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=folder, env=os.environ | places, text=True)


def test_a_small_table_needs_no_compiler_on_first_launch(tmp_path):
    script = (
        "import sys, engine; from engine.kernels import compiler\n"
        "table = engine.read_table('resources/samples/penguins.csv')\n"
        "tree = engine.grow(table, 'species')\n"
        "print(tree.predict(table)[0], 'numba' in sys.modules, compiler._child)"
    )
    assert run(script, PACKAGE.parent, tmp_path).split() == ["Adelie", "False", "None"]


def test_a_change_to_any_helper_leaves_the_old_machine_code_behind(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "engine")
    script = "from engine.kernels import compiler; print(compiler._cache_folder())"
    before = run(script, tmp_path, tmp_path)
    assert run(script, tmp_path, tmp_path) == before
    with (tmp_path / "engine/kernels/layout.py").open("a", encoding="utf-8") as source:
        source.write("RELATIVE_TIE = 0\n")
    assert run(script, tmp_path, tmp_path) != before
