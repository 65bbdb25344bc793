"""The stages that an algorithm gets unless it brings its own. They expect a scikit-learn estimator."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitbook.errors import InputError, listing
from fitbook.host.hookspecs import hookimpl
from fitbook.host.training import Trained

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from fitbook.data.roles import Roles
    from fitbook.report.layout import Layout
    from fitbook.report.model import Report
    from fitbook.samples.encoding import Encoder
    from fitbook.samples.samples import Problem, Samples
    from fitbook.settings import Task

_MODEL_FILE = "estimator.skops"
# skops trusts scikit-learn's estimators, but not the classes of these modules, which hold their fitted numbers.
# None imports or calls anything that a file names. Trees follow their indices unchecked, so a forged file can crash
# the process, which is why skops leaves the choice to us.
_PLAIN_DATA = {
    "sklearn._loss.link",
    "sklearn._loss.loss",
    "sklearn.calibration",
    "sklearn.ensemble._hist_gradient_boosting.predictor",
    "sklearn.gaussian_process._gpc",
    "sklearn.gaussian_process.kernels",
    "sklearn.metrics._dist_metrics",
    "sklearn.neighbors._ball_tree",
    "sklearn.neighbors._kd_tree",
    "sklearn.neural_network._stochastic_optimizers",
    "sklearn.tree._tree",
}


@hookimpl(trylast=True)
def preprocess(rows: pd.DataFrame, roles: Roles) -> Encoder:
    from fitbook.samples.encoding import Encoder

    return Encoder.fit(rows, roles)


@hookimpl(trylast=True)
def train(model: Any, training: Samples, problem: Problem) -> Trained:
    from inspect import signature

    weighs = problem.kind == "forecast" and "sample_weight" in signature(model.fit).parameters
    model.fit(training.x, training.y, **({"sample_weight": training.weight} if weighs else {}))
    return Trained(model)


@hookimpl(trylast=True)
def predict(model: Any, samples: Samples, problem: Problem) -> NDArray[Any]:
    import numpy as np

    if problem.task == "regression":
        return np.asarray(model.predict(samples.x))
    if not hasattr(model, "predict_proba"):
        return np.asarray(np.eye(problem.classes)[model.predict(samples.x)])
    # An estimator has no column for a class that was in no training sample.
    probabilities = np.zeros((len(samples), problem.classes))
    probabilities[:, getattr(model, "classes_", slice(None))] = model.predict_proba(samples.x)
    return probabilities


@hookimpl(trylast=True)
def evaluate(actual: NDArray[Any], predicted: NDArray[Any], task: Task) -> dict[str, float]:
    from fitbook.scoring.metrics import classification_metrics, regression_metrics

    return (regression_metrics if task == "regression" else classification_metrics)(actual, predicted)


@hookimpl(trylast=True)
def build_report(layout: Layout) -> Report:
    return layout.report()


@hookimpl(trylast=True)
def save_model(model: Any, folder: Path) -> list[Path]:
    from zipfile import ZIP_DEFLATED

    import skops.io

    saved = skops.io.dumps(model, compression=ZIP_DEFLATED, compresslevel=1)
    if foreign := _foreign_types(skops.io.get_untrusted_types(data=saved)):
        raise TypeError(f"{listing(foreign)} cannot be saved safely by default; add save_model and load_model hooks")
    (folder / _MODEL_FILE).write_bytes(saved)
    return [folder / _MODEL_FILE]


@hookimpl(trylast=True)
def load_model(folder: Path) -> Any:
    import skops.io

    saved = (folder / _MODEL_FILE).read_bytes()
    untrusted = skops.io.get_untrusted_types(data=saved)
    if foreign := _foreign_types(untrusted):
        raise InputError(f"The saved model was not opened, because it asks for code to run: {listing(foreign)}.")
    return skops.io.loads(saved, trusted=untrusted)


def _foreign_types(untrusted: list[str]) -> list[str]:
    def is_plain_data(name: str) -> bool:
        # A module's own classes only: what it merely imports could be anything.
        module, _, attribute = name.rpartition(".")
        found = getattr(sys.modules.get(module), attribute, None) if module in _PLAIN_DATA else None
        return isinstance(found, type) and found.__module__ == module

    return [name for name in untrusted if not is_plain_data(name)]
