"""Work that is shared with further processes gives what one process would."""

import os
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest

from engine import Options, Table, workers
from engine.errors import Cancelled, UserError
from engine.evaluate import evaluation
from engine.evaluate import tested_sizes as sizes
from engine.evaluate.evaluation import evaluate_study
from engine.learning.study import study_table
from engine.progress import Progress
from engine.project.work import Work
from tests import worker_jobs
from tests.benchmarks import workloads


@pytest.fixture(autouse=True)
def a_worker():
    workers.start_workers(2)


def share(work, count=6, progress=None):
    return workers.shared_out(work, range(count), progress or Progress(), "Working", 2)


def test_the_results_keep_their_order_and_come_from_two_processes(tmp_path):
    found = share(partial(worker_jobs.once_another_has_begun, os.getpid(), tmp_path))
    assert [item for item, _ in found] == [*range(6)]
    assert len({process for _, process in found}) == 2


def test_what_a_worker_dies_of_is_done_here(tmp_path):
    found = share(partial(worker_jobs.fatal_elsewhere, os.getpid(), tmp_path))
    assert found == [(item, os.getpid()) for item in range(6)]


def test_an_error_in_the_work_reaches_the_caller():
    with pytest.raises(UserError, match="No good"):
        share(worker_jobs.refusing)


def test_cancelling_ends_the_wait():
    progress, begun = Progress(), []
    threading.Timer(0.1, progress.cancel).start()
    with pytest.raises(Cancelled):
        share(partial(worker_jobs.noting, begun), 1_000, progress)
    assert len(begun) < 1_000


@pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")
def test_a_worker_ends_with_a_killed_program():
    script = (
        "import os; from engine import workers; workers.start_workers(2);"
        "print(workers._all[0].process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    worker = int(subprocess.run([sys.executable, "-c", script], capture_output=True).stdout)
    for _ in range(600):
        if not worker_jobs.is_running(worker):
            break
        time.sleep(0.1)
    assert not worker_jobs.is_running(worker)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_copy_leaves_the_workers_to_its_parent():
    script = (
        "import os, sys; from engine import workers; workers.start_workers(2)\n"
        "if not os.fork(): print(len(workers._all), flush=True); sys.exit()\n"
        "os.wait(); print(workers._all[0].ask(workers._packed(None)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["0", "None"]


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("target", {}),
        ("paid", {"weight": "fee"}),
        ("target", {"class_weight": "balanced", "measure": {"Fee": "AVERAGE([fee])"}}),
        ("target", {"treatment": "choice_0=plus"}),
        ("paid", {"exposure": "tenure"}),
    ],
)
def test_a_worker_tests_a_tree_as_this_process_does(monkeypatch, target, options):
    table = Table.from_frame(workloads.subscribers(500)).with_target(target)
    work = Work(table, specs=(Options(**options).spec_for(table),))
    study = study_table(work.table_for(work.spec), work.spec)

    def figures():
        scores = evaluate_study(study, Progress()).scores
        chart = sizes.tested_sizes(study, scores.figures()[0], Progress())
        return [*(figure.value for figure in scores.figures()), *chart.unseen]

    def only_there(work, items, *_):
        batch = workers._Batch(len(items))
        batch.feed(workers._packed((work, items)))
        return [batch.results[place] for place in range(len(items))]

    monkeypatch.setattr(evaluation, "shared_out", only_there)
    there = figures()
    monkeypatch.setattr(evaluation, "shared_out", lambda w, items, p, *_: [w(i, p) for i in items])
    np.testing.assert_array_equal(there, figures())
