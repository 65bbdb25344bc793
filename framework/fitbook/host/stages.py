"""Every hook call, typed and checked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.roles import Roles
from fitbook.errors import FitbookError, InputError, PluginError
from fitbook.host import defaults
from fitbook.host.discovery import Plugin, new_manager
from fitbook.host.registry import Registry
from fitbook.host.training import Monitor, Trained
from fitbook.job import Job
from fitbook.report.layout import Layout
from fitbook.report.model import Destination, Report
from fitbook.results import Outcome
from fitbook.samples.encoding import Encoder
from fitbook.samples.samples import Problem, Samples
from fitbook.settings import Task

T = TypeVar("T")


class _Caller:
    """Calls hooks on one chosen plugin, on the extensions, and on the defaults for what the plugin lacks."""

    def __init__(self, registry: Registry, chosen: Plugin) -> None:
        self._chosen, self._plugins = chosen, registry.working
        self._manager = new_manager()
        for target in (defaults, *(plugin.target for plugin in self._plugins)):
            self._manager.register(target, name=str(id(target)))
        self._others = [p.target for p in self._plugins if p is not chosen and p.kind != "extension"]

    def call(self, hook: str, expected: type[T], **arguments: Any) -> T:
        implementations = getattr(self._manager.hook, hook).get_hookimpls()
        replaced = hook != "evaluate" and any(
            found.plugin is self._chosen.target and not (found.wrapper or found.hookwrapper)
            for found in implementations
        )
        caller = self._manager.subset_hook_caller(hook, [*self._others, *([defaults] if replaced else [])])
        try:
            returned = caller(**arguments)
        except (FitbookError, MemoryError):
            raise
        except Exception as error:
            culprit = self._culprit(error, implementations)
            raise PluginError(f"The plugin {culprit} failed in {hook}: {type(error).__name__}: {error}") from error
        if returned is None or not isinstance(returned, expected):
            wanted = "a model" if expected is object else f"a {expected.__name__}"
            raise self.broke(hook, f"it returned {type(returned).__name__} instead of {wanted}")
        return returned

    def broke(self, hook: str, how: str) -> PluginError:
        return PluginError(f"The plugin {self._chosen.name} failed in {hook}: {how}.")

    def _culprit(self, error: Exception, implementations: Sequence[Any]) -> str:
        """The plugin whose hook the error left first."""
        from traceback import walk_tb

        owners = {getattr(found.function, "__code__", None): found.plugin for found in implementations}
        inside = [owners[frame.f_code] for frame, _ in walk_tb(error.__traceback__) if frame.f_code in owners]
        return next((p.name for p in self._plugins if inside and p.target is inside[-1]), self._chosen.name)


class Stages:
    """The stages of one job's algorithm."""

    def __init__(self, registry: Registry, job: Job) -> None:
        chosen = next(p for p in registry.working if p.algorithm and p.algorithm.name == job.algorithm.name)
        self._caller, self._parameters = _Caller(registry, chosen), job.parameters
        self._name = job.algorithm.name

    def preprocess(self, rows: pd.DataFrame, roles: Roles) -> Encoder:
        return self._caller.call("preprocess", Encoder, rows=rows, roles=roles, parameters=self._parameters)

    def build_model(self, problem: Problem) -> Any:
        return self._caller.call("build_model", object, problem=problem, parameters=self._parameters)

    def train(
        self, model: Any, training: Samples, validation: Samples | None, problem: Problem, monitor: Monitor
    ) -> Trained:
        given = {"model": model, "training": training, "validation": validation, "problem": problem}
        return self._caller.call("train", Trained, **given, parameters=self._parameters, monitor=monitor)

    def predict(self, model: Any, samples: Samples, problem: Problem) -> NDArray[np.floating[Any]]:
        output = np.asarray(self._caller.call("predict", object, model=model, samples=samples, problem=problem))
        shape = (len(samples), problem.classes or samples.steps)
        if output.dtype.kind not in "fiu" or output.shape not in (shape, *([] if problem.classes else _flat(shape))):
            wanted = shape if problem.classes else _flat(shape)[0]
            raise self._caller.broke(
                "predict", f"it returned {output.dtype} {output.shape}, not numbers of shape {wanted}"
            )
        if not np.isfinite(output).all():
            raise InputError(
                f"{self._name} predicted values that are not numbers, so its training diverged. "
                "Lower its learning rate, or scale the inputs."
            )
        return output.reshape(shape).astype(np.float64)

    def evaluate(
        self, actual: NDArray[Any], predicted: NDArray[Any], probabilities: pd.DataFrame | None, task: Task
    ) -> dict[str, float]:
        given = {"actual": actual, "predicted": predicted, "probabilities": probabilities, "task": task}
        merged: dict[str, float] = {}
        # The core answers last; its metrics come first, and no plugin may redefine them.
        for metrics in reversed(self._caller.call("evaluate", list, **given)):
            if not isinstance(metrics, Mapping) or not all(np.isscalar(value) for value in metrics.values()):
                raise PluginError(f"A plugin failed in evaluate: it returned {metrics!r}, not names and numbers.")
            merged |= {name: float(value) for name, value in metrics.items() if name not in merged}
        return merged

    def build_report(self, outcome: Outcome) -> Report:
        return self._caller.call("build_report", Report, layout=Layout(outcome))

    def save_model(self, model: Any, folder: Path) -> None:
        self._caller.call("save_model", object, model=model, folder=folder)

    def load_model(self, folder: Path, problem: Problem) -> Any:
        return self._caller.call("load_model", object, folder=folder, problem=problem, parameters=self._parameters)


def export(registry: Registry, exporter: str, report: Report, destination: Destination) -> None:
    chosen = next(p for p in registry.working if p.exporter and p.exporter.name == exporter)
    _Caller(registry, chosen).call("export", Sequence, report=report, destination=destination)  # type: ignore[type-abstract]


def _flat(shape: tuple[int, int]) -> list[tuple[int, ...]]:
    return [(shape[0] * shape[1],), (shape[0] * shape[1], 1)]
