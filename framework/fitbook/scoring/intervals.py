"""Split conformal intervals: the future's errors are taken to be like the backtest's."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from fitbook.scoring.metrics import Floats


def conformal_widths(points: pd.DataFrame, horizon: int, level: float) -> Floats:
    """For each step, the half width in units of a series' `noise` that holds `level` percent of the errors."""
    points = points.loc[points["noise"] > 0, ["step", "actual", "predicted", "noise"]]
    scores = (points["actual"] - points["predicted"]).abs() / points["noise"]
    widths = np.full(horizon, np.nan)
    for step, of_step in scores.groupby(points["step"]):
        enough = of_step if len(of_step) >= fewest_errors(level) else scores
        rank = min(math.ceil((len(enough) + 1) * level / 100), len(enough))
        widths[int(step) - 1] = np.partition(enough.to_numpy(), rank - 1)[rank - 1]
    return pd.Series(widths).ffill().bfill().to_numpy()


def fewest_errors(level: float) -> int:
    """With fewer, no rank of the errors guarantees the level, and the steps share theirs."""
    return math.ceil(level / (100 - level))


def bounds(points: pd.DataFrame, widths: Floats) -> tuple[Floats, Floats]:
    predicted = points["predicted"].to_numpy()
    margin = widths[points["step"].to_numpy() - 1] * points["noise"].to_numpy()
    return np.maximum(predicted - margin, points["floor"].to_numpy()), predicted + margin


def later_coverage(points: pd.DataFrame, horizon: int, level: float) -> float | None:
    """Calibrate on what was known at the middle origin, and count the hits from that origin on."""
    origins = np.unique(points["origin"])
    middle = origins[len(origins) // 2]
    earlier, later = points[points["origin"] + points["step"] <= middle], points[points["origin"] >= middle]
    widths = conformal_widths(earlier, horizon, level)
    if np.isnan(widths).any():
        return None
    lower, upper = bounds(later, widths)
    return float(((lower <= later["actual"]) & (later["actual"] <= upper)).mean())
