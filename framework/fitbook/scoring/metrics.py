"""The metrics that every result reports."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def regression_metrics(actual: Floats, predicted: Floats) -> dict[str, float]:
    error = actual - predicted
    squared, variance = float(np.mean(error**2)), float(np.var(actual))
    return {
        "rmse": math.sqrt(squared),
        "mae": float(np.mean(np.abs(error))),
        "r2": 1 - squared / variance if np.ptp(actual) else math.nan,
    }


def classification_metrics(actual: NDArray[Any], predicted: NDArray[Any]) -> dict[str, float]:
    """F1 is averaged over the classes that occur in either, as scikit-learn does."""
    codes, classes = pd.factorize(np.concatenate([actual, predicted]))
    true, guessed = np.split(codes, 2)
    support, calls, hits = (
        np.bincount(part, minlength=len(classes)) for part in (true, guessed, true[true == guessed])
    )
    f1 = 2 * hits / (support + calls)
    return {
        "accuracy": float(np.mean(true == guessed)),
        "f1_macro": float(f1.mean()),
        "f1_weighted": float(np.average(f1, weights=support)),
    }


def forecast_metrics(actual: Floats, predicted: Floats, naive_error: Floats, group: NDArray[Any]) -> pd.DataFrame:
    """One row for each group, a whole number from 0.

    MAPE and MPE leave out zero actuals. MASE divides each error by its series' `naive_error`, and leaves out
    series for which that is zero or unknown.
    """
    error = actual - predicted
    count = np.bincount(group)

    def mean(values: Floats) -> Floats:
        known = np.isfinite(values)
        return np.asarray(np.bincount(group, np.where(known, values, 0)) / np.bincount(group, known))

    with np.errstate(divide="ignore", invalid="ignore"):
        mae, share = mean(np.abs(error)), error / actual
        table = {
            "rmse": np.sqrt(mean(error**2)),
            "mae": mae,
            "mape": mean(np.abs(share)),
            "mpe": mean(share),
            "wape": mae / mean(np.abs(actual)),
            "mase": mean(np.abs(error) / naive_error),
        }
    return pd.DataFrame(table)[count > 0].replace(np.inf, np.nan)


def seasonal_naive_error(values: Floats, season: int) -> Floats:
    """Each series' mean absolute change over one season, or over one step where it is shorter than a season."""

    def change(lag: int) -> Floats:
        changes = np.abs(values[:, lag:] - values[:, :-lag])
        with np.errstate(invalid="ignore"):
            return np.asarray(np.nansum(changes, axis=1) / np.isfinite(changes).sum(axis=1))

    seasonal = change(season)
    return np.where(np.isnan(seasonal), change(1), seasonal)
