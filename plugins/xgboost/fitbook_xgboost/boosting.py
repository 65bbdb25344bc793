"""The boosting rounds."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from fitbook.plugin import Monitor, Problem, Samples, Trained
from fitbook_xgboost import XgboostParameters

_SMOOTHING = 0.3
"""Absolute error is rounded off within this share of the typical error."""


def train(
    config: dict[str, Any],
    training: Samples,
    validation: Samples | None,
    problem: Problem,
    parameters: XgboostParameters,
    monitor: Monitor,
) -> Trained:
    y, weight = training.y, training.weight
    matrix = xgboost.QuantileDMatrix(training.x, y, max_bin=parameters.max_bin)
    booster = xgboost.Booster(config, [matrix])
    held_out = None if validation is None else (xgboost.DMatrix(validation.x), validation.y, validation.weight)
    absolute = parameters.loss == "mae" and not problem.classes
    smoothing = _SMOOTHING * float(np.average(np.abs(y), weights=weight)) or 1.0

    def loss(output: NDArray[Any], target: NDArray[Any], weights: NDArray[Any]) -> float:
        if problem.classes:
            return float(-np.log(output[np.arange(len(target)), target].clip(1e-15)).mean())
        return float(np.average(np.abs(output - target) ** (1 if absolute else 2), weights=weights))

    rounds = problem.epochs or parameters.n_estimators
    history: list[dict[str, float]] = []
    best, best_round = math.inf, 0
    output = np.zeros(len(y), dtype=np.float32)
    for number in range(1, rounds + 1):
        if absolute:
            # Reweighted least squares. XGBoost's own absolute error sorts every leaf, which takes three times as long.
            error = output - y
            curvature = weight * smoothing / np.maximum(np.abs(error), smoothing)
            booster.boost(matrix, number - 1, error * curvature, curvature)
        else:
            if number == 1:
                matrix.set_weight(weight)
            booster.update(matrix, number - 1)
        output = booster.predict(matrix)
        entry = {"loss": loss(output, y, weight)}
        if held_out:
            entry["val_loss"] = loss(booster.predict(held_out[0]), *held_out[1:])
        history.append(entry)
        monitor.epoch(number, rounds, entry["loss"], entry.get("val_loss"))
        if held_out and entry["val_loss"] < best:
            best, best_round = entry["val_loss"], number
        elif held_out and number - best_round >= parameters.patience:
            break
    return Trained(booster[:best_round] if best_round else booster, history, best_round or None)
