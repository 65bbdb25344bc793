"""Real processes, stopped part way."""

import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import psutil
import pytest

import fitbook

SEARCH = {"target": "y", "search": "grid", "space": {"miss": [0, 0.1, 0.2, 0.3, 0.4, 0.5]}}
_PATIENCE = 120


def wait_for(condition):
    deadline = time.monotonic() + _PATIENCE
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)
    return found


@pytest.fixture
def start(tmp_path):
    """Start `python -m ...`, and end it with the test."""
    with ExitStack() as stack:

        def module(*words, **options):
            process = subprocess.Popen([sys.executable, "-m", *map(str, words)], cwd=tmp_path, **options)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield module


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process on Windows")
def test_ctrl_c_leaves_a_search_that_resumes_and_repeats_no_trial(start, cli, scripted, make_rows, fits, tmp_path):
    make_rows().to_csv("rows.csv", index=False)
    line = "tune scripted rows.csv --target y --search grid --space miss=0,0.1,0.2,0.3 --hold-at 0.2 --jobs 1"
    process = start(
        *f"fitbook {line} --export none --out search".split(),
        *("--plugin", scripted, "--log", fits),
        stderr=subprocess.PIPE,
        encoding="utf-8",
        # A test runner in the background hands its children an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: list(fits.glob("0.2_*")))
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=_PATIENCE)[1]
    assert process.returncode == 130
    assert "--resume" in said
    assert "Traceback" not in said
    assert [entry.name for entry in (tmp_path / "search").iterdir()] == ["search.json"]

    (tmp_path / "go").touch()
    assert cli("tune --resume search").status == 0
    assert pd.read_csv("search/trials.csv")["miss"].tolist() == [0, 0.1, 0.2, 0.3]
    # The first is fitted again as the winner, and the third was cut short.
    assert [len(list(fits.glob(f"{miss}_*"))) for miss in (0.0, 0.1, 0.2, 0.3)] == [2, 1, 2, 1]


def test_a_search_on_a_cluster_outlives_a_worker(start, scripted, make_rows, fits, tmp_path):
    distributed = pytest.importorskip("distributed")
    record, quiet = tmp_path / "scheduler.json", {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    start("distributed.cli.dask_scheduler", *loopback, "--port", 0, "--scheduler-file", record, **quiet)
    wait_for(lambda: record.exists() and record.read_text(encoding="utf-8").rstrip().endswith("}"))
    address = json.loads(record.read_text(encoding="utf-8"))["address"]
    own = ("--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
    workers = [start("distributed.cli.dask_worker", address, *loopback, *own, **quiet) for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=_PATIENCE)

    settings = {"plugins": [scripted], "log": str(fits), "hold_at": 0.2, **SEARCH}
    with ThreadPoolExecutor(1) as background:
        search = background.submit(fitbook.tune, "scripted", make_rows(), scheduler=address, **settings)
        try:
            wait_for(lambda: search.result() if search.done() else list(fits.glob("0.2_*")))
            holder = psutil.Process(int(next(fits.glob("0.2_*")).name.split("_")[1]))
            # On Windows, a virtual environment's Python is the child of the process that was started.
            assert {holder.pid, holder.ppid()} & {worker.pid for worker in workers}
            # By then the others have finished, and Dask has dropped whatever copies it holds to be spare.
            wait_for(lambda: list(fits.glob("0.5_*")))
            time.sleep(3)
            holder.kill()
        finally:
            (tmp_path / "go").touch()
        remote = search.result(_PATIENCE)
    assert len(list(fits.glob("0.2_*"))) == 2
    local = fitbook.tune("scripted", make_rows(), jobs=1, **settings)
    pd.testing.assert_frame_equal(remote.trials.drop(columns="seconds"), local.trials.drop(columns="seconds"))
    pd.testing.assert_frame_equal(remote.predictions, local.predictions)
