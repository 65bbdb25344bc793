"""Time fitbook's reader beside pandas.read_csv on clean CSV files: python benchmarks/reading.py [ROWS]

Exits with status 1 if it takes more than twice as long on any of them.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from fitbook.data.reading import read_table
from fitbook.settings import ReadSettings

ALLOWED_RATIO = 2.0
REPEATS = 3


def tables(rows: int) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(0)
    return {
        "sales panel": pd.DataFrame(
            {
                "date": (np.datetime64("2020-01-01") + np.arange(rows) // 1_000).astype(str),
                "store": np.arange(rows) % 1_000,
                "weather": rng.choice(["sun", "rain", "snow", "fog"], rows),
                "promo": rng.random(rows) < 0.3,
                "price": rng.uniform(1, 100, rows).round(2),
                "temperature": np.where(rng.random(rows) < 0.02, np.nan, rng.normal(12, 8, rows).round(1)),
                "sales": rng.poisson(500, rows),
            }
        ),
        "10 decimal columns": pd.DataFrame(rng.normal(size=(rows, 10)).round(6)).add_prefix("x"),
        "10 whole columns": pd.DataFrame(rng.integers(0, 100, size=(rows, 10))).add_prefix("x"),
    }


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def main(rows: int) -> int:
    worst = 0.0
    print(f"{f'{rows:,} rows':20} {'pandas':>8} {'fitbook':>8} {'ratio':>6}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clean.csv"
        for name, frame in tables(rows).items():
            pyarrow.csv.write_csv(pa.table(frame), path, pyarrow.csv.WriteOptions(quoting_style="none"))
            readers = (partial(pd.read_csv, path), partial(read_table, path, ReadSettings()))
            # In turns, so that a busy machine slows both alike.
            theirs, ours = np.min([[seconds(reader) for reader in readers] for _ in range(REPEATS)], axis=0)
            print(f"{name:20} {theirs:7.2f}s {ours:7.2f}s {ours / theirs:6.2f}")
            worst = max(worst, ours / theirs)
    return int(worst > ALLOWED_RATIO)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000))
