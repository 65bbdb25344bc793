"""Runs a command as a whole process, and scores a forecast against its truth."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

FITBOOK = str(Path(sys.executable).with_name("fitbook"))
_SAMPLE_SECONDS = 0.1


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the process and its workers together, sampled ten times a second."""
    output: str


def measure(command, folder, status=0):
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=errors)
        # Without a timeout, wait() does not poll, so the time is exact.
        with ThreadPoolExecutor(1) as pool:
            ended = pool.submit(lambda: (process.wait(), time.perf_counter()))
            while not wait([ended], _SAMPLE_SECONDS).done:
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
        code, finished = ended.result()
        output.seek(0), errors.seek(0)
        if code != status:
            raise SystemExit(f"{subprocess.list2cmdline(process.args)} failed:\n{errors.read().decode()[-2000:]}")
        return Measured(finished - started, peak / 2**20, output.read().decode("utf-8"))


def forecast_flags(case):
    """The flags for a folder that holds history.csv, future.csv and truth.csv."""
    known = pd.read_csv(case / "future.csv").columns.difference(["store", "date"])
    roles = ["--target", "sales", "--time", "date", "--series", "store", "--known", ",".join(known)]
    return [case / "history.csv", *roles, "--future", case / "future.csv", "--horizon", 7]


def beside_truth(results, case):
    truth = pd.read_csv(case / "truth.csv")
    scored = truth.merge(pd.read_csv(results / "forecast.csv"))
    assert len(scored) == len(truth)
    return scored


def wape(scored):
    return (scored["sales"] - scored["predicted"]).abs().sum() / scored["sales"].sum()
