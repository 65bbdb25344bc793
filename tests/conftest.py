"""Generated tables, and the command line, for every test."""

import os
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from fitbook.cli import execute

# These tables are too small to share between threads, which would only spin against the other test processes.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Notes are matched in English, whatever the machine speaks.
os.environ.pop("LC_ALL", None)
os.environ.pop("LC_MESSAGES", None)
os.environ["LANG"] = "en_US.UTF-8"


@pytest.fixture(scope="session")
def make_rows():
    """Undated rows: y follows a and b, and `noise` has no part in it."""

    def make(count=200, seed=0):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(count, 3)), columns=["a", "b", "noise"])
        return frame.assign(y=10 + 3 * frame["a"] - 2 * frame["b"] + random.normal(0, 0.5, count))

    return make


@pytest.fixture(scope="session")
def make_series():
    """A daily series with a weekly wave, which x moves on the next day."""

    def make(count=200, seed=0):
        random = np.random.default_rng(seed)
        x = random.normal(size=count)
        y = 50 + 8 * np.sin(2 * np.pi * np.arange(count) / 7) + 2 * np.roll(x, 1) + random.normal(size=count)
        return pd.DataFrame({"date": pd.date_range("2022-01-03", periods=count), "x": x, "y": y})

    return make


@pytest.fixture(scope="session")
def make_stores():
    """Daily sales of stores that differ in size, lifted by a promotion."""

    def make(stores=3, days=120, seed=0):
        random = np.random.default_rng(seed)
        store, day = np.divmod(np.arange(stores * days), days)
        promo = random.integers(2, size=len(day))
        shape = 1 + 0.2 * np.sin(2 * np.pi * day / 7) + 0.3 * promo + random.normal(0, 0.04, len(day))
        return pd.DataFrame(
            {
                "store": [f"s{number}" for number in store],
                "date": pd.Timestamp("2023-01-02") + pd.to_timedelta(day, "D"),
                "promo": promo,
                "sales": 100.0 * (1 + store) ** 2 * shape,
            }
        )

    return make


class Reply(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run a command line in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        capfd.readouterr()
        return Reply(execute([*line.split(), *map(str, more)]), *capfd.readouterr())

    return run
