"""Whether the gap between two models could be chance."""

from __future__ import annotations

import math

import numpy as np

from fitbook.scoring.metrics import Floats

FEWEST_OBSERVATIONS = 10


def diebold_mariano(differences: Floats, horizon: int = 1) -> tuple[float, float]:
    """The statistic and two-sided p-value for a mean loss difference of zero; NaN with too little data.

    It has Harvey, Leybourne and Newbold's small-sample correction and `horizon - 1` lags. With a horizon of 1 it is
    exactly the paired t-test.
    """
    from scipy.special import stdtr

    count = len(differences)
    if count < max(FEWEST_OBSERVATIONS, 2 * horizon + 1):
        return math.nan, math.nan
    mean = float(differences.mean())
    centred = differences - mean
    covariances = np.array([centred[lag:] @ centred[: count - lag] for lag in range(horizon)]) / count
    variance = covariances[0] + 2 * covariances[1:].sum()
    if variance <= 0:
        # Equal weights can give a negative variance; Bartlett's cannot.
        variance = covariances[0] + 2 * (covariances[1:] * (1 - np.arange(1, horizon) / horizon)).sum()
    if variance <= 0:
        return (math.copysign(math.inf, mean), 0.0) if mean else (0.0, 1.0)
    correction = (count + 1 - 2 * horizon + horizon * (horizon - 1) / count) / count
    statistic = mean * math.sqrt(correction * count / variance)
    # The variance sums 2H - 1 estimated covariances, and is that much less certain. With the usual count - 1 degrees
    # of freedom, a test period of a few horizons tells equal models apart one time in five.
    freedom = (count - 1) / (2 * horizon - 1)
    return statistic, float(2 * stdtr(freedom, -abs(statistic)))


def holm(p_values: Floats) -> Floats:
    """Holm's step-down adjustment for testing several models at once. NaN stays NaN."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
