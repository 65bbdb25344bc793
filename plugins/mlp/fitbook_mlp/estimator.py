"""Building, training and storing scikit-learn's MLPRegressor and MLPClassifier."""

from __future__ import annotations

import warnings
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

from fitbook.plugin import InputError, Monitor, Problem, Samples, Text, Trained, require_memory
from fitbook_mlp import MlpParameters

EARLY_STOPPING_ROWS = 10_000
_PATIENCE = 20
_FEWEST_TO_HOLD_OUT = 20
_WEIGHTS_FILE = "layers.npz"
_DIVERGED = (
    "The MLP's training diverged. Lower --learning-rate-init (now {rate:g}), keep --normalize, or use --solver adam."
)


def build(problem: Problem, parameters: MlpParameters) -> Any:
    sizes = (problem.window * problem.inputs + problem.inputs_ahead, *parameters.hidden_layers)
    weights = sum(before * after for before, after in pairwise(sizes))
    require_memory(32 * weights, "This network", "Lower --hidden-layers.")
    return (MLPClassifier if problem.classes else MLPRegressor)(
        hidden_layer_sizes=parameters.hidden_layers,
        activation=parameters.activation,
        solver=parameters.solver,
        alpha=parameters.alpha,
        learning_rate_init=parameters.learning_rate_init,
        max_iter=parameters.max_iter,
        random_state=problem.seed,
    )


def train(model: Any, training: Samples, problem: Problem, parameters: MlpParameters, monitor: Monitor) -> Trained:
    x, y = training.x, training.y
    wanted = len(x) >= EARLY_STOPPING_ROWS if parameters.early_stopping is None else parameters.early_stopping
    model.set_params(early_stopping=wanted and parameters.solver != "lbfgs" and _can_hold_out(y, problem.classes))
    if model.early_stopping and problem.kind != "forecast":
        # The held-out score is noisy, and scikit-learn's 10 epochs give up on it too soon.
        model.set_params(n_iter_no_change=_PATIENCE)
    # Scoring the training rows holds each layer's output for all of them.
    require_memory(8 * len(x) * max(parameters.hidden_layers), "This network", "Lower --hidden-layers.")
    _report_epochs(model, monitor)
    diverged = InputError(_DIVERGED.format(rate=parameters.learning_rate_init))
    # Batches of 200 rows are too small to share between threads; waking them costs more than they save.
    with warnings.catch_warnings(record=True) as caught, threadpool_limits(1, "blas"), np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            model.fit(x, y, sample_weight=training.weight if problem.kind == "forecast" else None)
        except ValueError as error:
            if "finite" in str(error) or "NaN" in str(error) or "infinity" in str(error):
                raise diverged from error
            raise
    # scikit-learn swallows Ctrl-C and hands back a half-trained model.
    if any("interrupted" in str(warning.message) for warning in caught):
        raise KeyboardInterrupt
    losses = getattr(model, "loss_curve_", [])
    if not np.isfinite(model.loss_) or (losses and min(losses) > 1e6 and losses[-1] > losses[0]):
        raise diverged
    notes = []
    if problem.kind != "forecast" and any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
        count = model.n_iter_
        notes.append(
            Text(
                f"The MLP had not converged when it stopped after {count} iterations; --max-iter allows more.",
                f"MLP 在 {count} 次迭代后停止时尚未收敛；可用 --max-iter 增加迭代次数。",
            )
        )
    best = int(np.argmax(model.validation_scores_)) + 1 if model.early_stopping else None
    return Trained(model, [{"loss": float(loss)} for loss in losses], best, notes)


def _can_hold_out(y: np.ndarray, classes: int) -> bool:
    # scikit-learn stratifies its held-out tenth, which takes two rows of each class.
    return len(y) >= max(_FEWEST_TO_HOLD_OUT, 10 * classes) and not (classes and np.bincount(y).min() < 2)


def _report_epochs(model: Any, monitor: Monitor) -> None:
    """scikit-learn has no callback, but it calls this method once an epoch."""
    after_epoch = getattr(model, "_update_no_improvement_count", None)

    def reporting(*arguments: Any, **named: Any) -> None:
        if after_epoch:
            after_epoch(*arguments, **named)
        monitor.epoch(model.n_iter_, model.max_iter, float(model.loss_))

    model._update_no_improvement_count = reporting


def save(model: Any, folder: Path) -> Path:
    np.savez(folder / _WEIGHTS_FILE, *model.coefs_, *model.intercepts_)
    return folder / _WEIGHTS_FILE


def load(folder: Path, problem: Problem, parameters: MlpParameters) -> Any:
    with np.load(folder / _WEIGHTS_FILE, allow_pickle=False) as stored:
        arrays = list(stored.values())
    model = build(problem, parameters).set_params(solver="adam")
    # One step on zeros sets up everything but the weights, with no reliance on private attributes.
    x = np.zeros((1, len(arrays[0])), dtype=np.float32)
    model.partial_fit(x, [0], **({"classes": np.arange(problem.classes)} if problem.classes else {}))
    model.coefs_, model.intercepts_ = arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :]
    return model
