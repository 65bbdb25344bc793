"""A stranger's one-file plugin, which misbehaves on request."""

import itertools
import os
import time
from typing import Literal

from fitbook.plugin import Algorithm, Parameters, Trained, hookimpl, param


class MoodyParameters(Parameters):
    mood: Literal["good", "endless", "silent", "crashing", "failing"] = param("good", "How it <b>behaves</b>.")
    centred: bool = param(True, "Fit an intercept.")


@hookimpl
def describe_algorithm():
    return Algorithm("moody", "Misbehaves on request.", MoodyParameters, tasks=("regression",))


@hookimpl
def build_model(parameters):
    from sklearn.linear_model import Ridge

    return Ridge(fit_intercept=parameters.centred)


@hookimpl
def train(model, training, parameters, monitor):
    if parameters.mood == "crashing":
        os._exit(3)
    if parameters.mood == "failing":
        raise RuntimeError("<img src=x onerror='window.injected=1'>")
    if parameters.mood != "good":
        for epoch in itertools.count(1):
            monitor.epoch(epoch, 10_000, 1 / epoch, 2 / epoch)
            time.sleep(600 if parameters.mood == "silent" else 0.05)
    return Trained(model.fit(training.x, training.y))
