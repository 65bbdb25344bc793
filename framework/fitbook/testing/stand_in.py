"""An algorithm for the checks of exporters and extensions, which must not depend on what else is installed."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitbook.descriptors import Algorithm
from fitbook.host.hookspecs import hookimpl
from fitbook.host.training import Trained
from fitbook.samples.samples import Problem, Samples


class StandIn:
    """Least squares, on the target or on its classes' indicators."""

    def __init__(self, name: str = "stand-in") -> None:
        self.name = name

    @hookimpl
    def describe_algorithm(self) -> Algorithm:
        return Algorithm(self.name, "Stands in for an algorithm.")

    @hookimpl
    def build_model(self) -> StandIn:
        return self

    @hookimpl
    def train(self, training: Samples, problem: Problem) -> Trained:
        targets = np.eye(problem.classes)[training.y] if problem.classes else training.y
        weights = np.linalg.lstsq(_with_intercept(training), targets, rcond=1e-3)[0]
        errors = (np.zeros_like(targets), _with_intercept(training) @ weights)
        return Trained(weights, [{"loss": float(np.mean((targets - fitted) ** 2))} for fitted in errors])

    @hookimpl
    def predict(self, model: NDArray[Any], samples: Samples, problem: Problem) -> NDArray[Any]:
        output: NDArray[Any] = _with_intercept(samples) @ model
        return np.exp(output) / np.exp(output).sum(axis=1, keepdims=True) if problem.classes else output

    @hookimpl
    def save_model(self, model: NDArray[Any], folder: Path) -> list[Path]:
        np.save(folder / "weights.npy", model)
        return [folder / "weights.npy"]

    @hookimpl
    def load_model(self, folder: Path) -> Any:
        return np.load(folder / "weights.npy")


def _with_intercept(samples: Samples) -> NDArray[np.float64]:
    return np.column_stack([samples.x, np.ones(len(samples.x))])
