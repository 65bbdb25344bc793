"""How time and memory grow with ten times the days or the series, on generated panels.

Usage: python benchmarks/growth.py [ALGORITHM]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import FITBOOK, measure

from fitbook.plugin import write_csv

SIZES = ((267, 181), (2670, 181), (267, 1810), (2670, 1810))
ROLES = ["--target", "sales", "--series", "store", "--horizon", 7]


def generated_panel(series, days):
    """It ends with a week of blank targets, which hold the future promotions."""
    random, dates = np.random.default_rng(0), pd.date_range("2020-01-01", periods=days + 7)
    promo = random.random((series, len(dates))) < 0.2
    weekday = random.uniform(0.6, 1.4, (series, 7))[:, dates.day_of_week]
    sales = random.poisson(random.lognormal(4, 0.7, (series, 1)) * weekday * (1 + 0.3 * promo)).astype(float)
    sales[:, days:] = np.nan
    keys = {"store": np.repeat(np.arange(series), len(dates)), "date": np.tile(dates, series)}
    return pd.DataFrame(keys | {"sales": sales.ravel(), "promo": promo.ravel().astype(int)})


def main(algorithm="lstm"):
    print("| series x days | forecast s | MB | predict s | MB |\n|---|---|---|---|---|")
    for series, days in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_csv(generated_panel(series, days), Path(folder, "panel.csv"))
            commands = (
                ["forecast", algorithm, "panel.csv", *ROLES, "--known", "promo", "--out", "ours"],
                ["predict", "ours", "panel.csv", "--out", "again.csv"],
            )
            runs = [measure([FITBOOK, *command], folder) for command in commands]
        figures = " | ".join(f"{run.seconds:.1f} | {run.megabytes:.0f}" for run in runs)
        print(f"| {series:,} x {days:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
