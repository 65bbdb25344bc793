"""Forecasts each panel case with default settings and scores it against its truth.

Usage: python benchmarks/accuracy.py DATA_DIR [ALGORITHM ...]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import FITBOOK, beside_truth, forecast_flags, measure, wape


def main(data, *algorithms):
    cases = sorted(path.parent for path in Path(data).resolve().glob("panels/*/truth.csv"))
    for algorithm in algorithms or ("lstm", "xgboost"):
        scored = {}
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                measure([FITBOOK, "forecast", algorithm, *forecast_flags(case), "--export=none", "--out=ours"], folder)
                scored[case.name] = beside_truth(Path(folder, "ours"), case)
        errors = pd.Series({name: wape(points) for name, points in scored.items()})
        pooled = pd.concat(scored.values())
        print(f"{algorithm}\n{errors.round(4).to_string()}")
        print(errors.groupby(lambda name: f"mean of {name.rpartition('-')[0]}").mean().round(4).to_string())
        print(f"inside the 80% intervals: {pooled['sales'].between(pooled['lower'], pooled['upper']).mean():.1%}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
