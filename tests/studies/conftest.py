import pytest

_SCRIPTED = """
import os
import time
from pathlib import Path

import numpy as np

from fitbook.plugin import Algorithm, Parameters, Trained, hookimpl, param


class ScriptedParameters(Parameters):
    miss: float = param(0.0, "Added to each prediction, in standard deviations.", search=(-1.0, 1.0))
    fail_at: float | None = param(None, "The miss at which training raises.")
    crash_at: float | None = param(None, "The miss at which the process dies.")
    log: str | None = param(None, "A folder that gets a file for each fit.")
    hold_at: float | None = param(None, "The miss at which training waits for a file `go` beside that folder.")


@hookimpl
def describe_algorithm():
    return Algorithm("scripted", "Least squares that goes wrong on request.", ScriptedParameters, tasks=("regression",))


@hookimpl
def build_model():
    return "untrained"


@hookimpl
def train(training, parameters, monitor):
    if parameters.log:
        Path(parameters.log, f"{parameters.miss}_{os.getpid()}_{time.time_ns()}").touch()
    while parameters.miss == parameters.hold_at and not Path(parameters.log).with_name("go").exists():
        time.sleep(0.02)
    if parameters.miss == parameters.fail_at:
        raise RuntimeError("asked to fail")
    if parameters.miss == parameters.crash_at:
        os._exit(9)
    for epoch in range(1, 21):
        monitor.epoch(epoch, 20, 1 / epoch, 1 / epoch + parameters.miss**2)
    weights = np.linalg.lstsq(np.column_stack([training.x, np.ones(len(training.x))]), training.y)[0]
    weights[-1] += parameters.miss
    return Trained(weights)


@hookimpl
def predict(model, samples):
    return samples.x @ model[:-1] + model[-1]


@hookimpl
def save_model(model, folder):
    np.save(folder / "weights.npy", model)
    return [folder / "weights.npy"]


@hookimpl
def load_model(folder):
    return np.load(folder / "weights.npy")
"""


@pytest.fixture(scope="session")
def scripted(tmp_path_factory):
    """The file of a quick algorithm whose error, failures and pauses a test decides."""
    path = tmp_path_factory.mktemp("plugin") / "scripted.py"
    path.write_text(_SCRIPTED, encoding="utf-8")
    return path


@pytest.fixture
def fits(tmp_path):
    """The folder for the scripted algorithm's `log`."""
    (tmp_path / "fits").mkdir()
    return tmp_path / "fits"


@pytest.fixture(scope="session")
def small():
    """Settings that make each built-in algorithm quick."""
    return {
        "lstm": {"units": 4, "epochs": 2},
        "mlp": {"hidden_layers": 8, "max_iter": 10},
        "xgboost": {"n_estimators": 10, "min_child_weight": 1},
        "naive": {},
        "seasonal-naive": {},
        "linear": {},
    }
