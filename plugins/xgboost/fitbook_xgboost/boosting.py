"""The boosting rounds."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from fitbook.plugin import Monitor, Problem, Samples, Trained
from fitbook_xgboost import XgboostParameters

_FEWEST_VALUES_FOR_THREADS = 300_000
"""With fewer, threads mostly wait for each other, and for very long on a busy machine."""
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
    absolute = parameters.loss == "mae" and not problem.classes
    config = config | ({"nthread": 1} if training.x.size < _FEWEST_VALUES_FOR_THREADS else {})
    matrix = xgboost.QuantileDMatrix(training.x, y, weight=None if absolute else weight, max_bin=parameters.max_bin)
    booster = xgboost.Booster(config, [matrix])
    held_out = None if validation is None else (xgboost.DMatrix(validation.x), validation.y, validation.weight)
    smoothing = _SMOOTHING * float(np.average(np.abs(y), weights=weight)) or 1.0

    def loss(output: NDArray[Any], target: NDArray[Any], weights: NDArray[Any]) -> float:
        if problem.classes:
            return float(-np.log(output[np.arange(len(target)), target].clip(1e-15)).mean())
        return float(np.average(np.abs(output - target) ** (1 if absolute else 2), weights=weights))

    def reweighted_squares(output: NDArray[Any], _: object) -> tuple[NDArray[Any], NDArray[Any]]:
        """Absolute error. XGBoost's own sorts every leaf's errors, which takes longer than growing the tree."""
        curvature = weight * smoothing / np.maximum(np.abs(output - y), smoothing)
        return (output - y) * curvature, curvature

    rounds = problem.epochs or parameters.n_estimators
    history: list[dict[str, float]] = []
    best, best_round = math.inf, 0
    for number in range(1, rounds + 1):
        booster.update(matrix, number - 1, reweighted_squares if absolute else None)
        entry = {"loss": loss(booster.predict(matrix), y, weight)}
        if held_out:
            entry["val_loss"] = loss(booster.predict(held_out[0]), *held_out[1:])
        history.append(entry)
        monitor.epoch(number, rounds, entry["loss"], entry.get("val_loss"))
        if held_out and entry["val_loss"] < best:
            best, best_round = entry["val_loss"], number
        elif held_out and number - best_round >= parameters.patience:
            break
    return Trained(booster[:best_round] if best_round else booster, history, best_round or None)
