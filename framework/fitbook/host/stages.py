"""Every hook call, typed and checked."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pluggy import HookImpl

from fitbook.data.roles import Roles
from fitbook.errors import FitbookError, InputError, PluginError
from fitbook.host import defaults
from fitbook.host.discovery import STAGES, Plugin, implements, is_wrapper, new_manager
from fitbook.host.hookspecs import hookimpl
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
        self._chosen = chosen
        self._plugins = [plugin for plugin in registry.working if plugin is chosen or plugin.kind == "extension"]
        self._manager = new_manager()
        for plugin in self._plugins:
            self._manager.register(plugin.target, name=str(id(plugin.target)))
        # A stage that the plugin has gets no default, so that a None cannot fall through to one.
        lacking = [hook for hook in STAGES if not implements(self._manager, hook) and hasattr(defaults, hook)]
        fallbacks = {hook: getattr(defaults, hook) for hook in (*lacking, "evaluate")}
        # Registered last, the defaults answer after every plugin and the guards sit inside every wrapper.
        for hooks in (fallbacks, {hook: _guard(hook) for hook in (*STAGES, "export")}):
            self._manager.register(SimpleNamespace(**hooks))

    def call(self, hook: str, expected: type[T], **arguments: Any) -> T:
        caller = getattr(self._manager.hook, hook)
        implementations = caller.get_hookimpls()
        try:
            returned = caller(**arguments)
        except _NothingReturned as error:
            raise _failure(self._chosen.name, hook, str(error)) from None
        except PluginError as error:
            raise _failure(self._culprit(error, implementations), hook, str(error)) from error
        except (FitbookError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise _failure(self._culprit(error, implementations), hook, f"{type(error).__name__}: {error}") from error
        if returned is None:
            wrappers = " or ".join(self._owners(found for found in implementations if is_wrapper(found)))
            raise _failure(wrappers, hook, "its wrapper returned None; return the value of its `yield`.")
        if not isinstance(returned, expected):
            raise self.broke(hook, f"it returned {type(returned).__name__} instead of {expected.__name__}")
        return returned

    def broke(self, hook: str, how: str) -> PluginError:
        return _failure(self._chosen.name, hook, f"{how}.")

    def broke_evaluate(self, arguments: Mapping[str, Any], answer: object) -> PluginError:
        """pluggy does not say whose an answer is, so each plugin is asked again."""
        hooks = self._manager.hook.evaluate.get_hookimpls()
        plain = [found for found in hooks if not is_wrapper(found)]
        answers = [(found, found.function(*(arguments[name] for name in found.argnames))) for found in plain]
        faulty = [found for found, given in answers if given is not None and not are_metrics(given)]
        names = " and ".join(self._owners(faulty or filter(is_wrapper, hooks))) or self._chosen.name
        return _failure(names, "evaluate", f"it returned {reprlib.repr(answer)}, not a dict of names and numbers.")

    def _owners(self, implementations: Iterable[HookImpl]) -> list[str]:
        return [plugin.name for found in implementations for plugin in self._plugins if plugin.target is found.plugin]

    def _culprit(self, error: BaseException, implementations: Sequence[HookImpl]) -> str:
        """The plugin whose hook the error left first."""
        from traceback import walk_tb

        by_code = {getattr(found.function, "__code__", None): found for found in implementations}
        inside = [by_code[frame.f_code] for frame, _ in walk_tb(error.__traceback__) if frame.f_code in by_code]
        return next(iter(self._owners(inside[-1:])), self._chosen.name)


class _NothingReturned(Exception):
    pass


def _guard(hook: str) -> Callable[[], Generator[None, object, object]]:
    """Stops a stage's None before the wrappers see it, so that a None that comes out is theirs."""

    @hookimpl(wrapper=True, trylast=True)
    def guard() -> Generator[None, object, object]:
        if (returned := (yield)) is None:
            raise _NothingReturned(f"it returned None; end {hook} with a return statement.")
        return returned

    return guard


def _failure(plugin: str, hook: str, how: str) -> PluginError:
    return PluginError(f"The plugin {plugin} failed in {hook}: {how}")


def are_metrics(answer: object) -> bool:
    return isinstance(answer, Mapping) and all(
        isinstance(name, str) and isinstance(value, Real) for name, value in answer.items()
    )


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
        trained = self._caller.call("train", Trained, **given, parameters=self._parameters, monitor=monitor)
        history: object = trained.history
        if not isinstance(history, Sequence) or not all(isinstance(e, Mapping) and "loss" in e for e in history):
            raise self._caller.broke("train", "its history must be a list with a dict for each epoch, holding `loss`")
        if isinstance(trained.notes, str):
            raise self._caller.broke("train", "its notes must be a list of sentences, and not one string")
        return trained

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
            if not are_metrics(metrics):
                raise self._caller.broke_evaluate(given, metrics)
            merged |= {name: float(value) for name, value in metrics.items() if name not in merged}
        return merged

    def build_report(self, outcome: Outcome) -> Report:
        return self._caller.call("build_report", Report, layout=Layout(outcome))

    def save_model(self, model: Any, folder: Path) -> None:
        self._caller.call("save_model", object, model=model, folder=folder)

    def load_model(self, folder: Path, problem: Problem) -> Any:
        return self._caller.call("load_model", object, folder=folder, problem=problem, parameters=self._parameters)


def export(registry: Registry, exporter: str, report: Report, destination: Destination) -> Sequence[Path]:
    chosen = next(p for p in registry.working if p.exporter and p.exporter.name == exporter)
    return _Caller(registry, chosen).call("export", Sequence, report=report, destination=destination)  # type: ignore[type-abstract]


def _flat(shape: tuple[int, int]) -> list[tuple[int, ...]]:
    return [(shape[0] * shape[1],), (shape[0] * shape[1], 1)]
