"""One real study of an algorithm, watched closely enough to serve all of a case's checks."""

from __future__ import annotations

from collections.abc import Generator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.roles import Roles
from fitbook.errors import FitbookError
from fitbook.host.hookspecs import hookimpl
from fitbook.host.stages import Stages
from fitbook.host.training import Monitor, Trained
from fitbook.job import USUAL_WINDOW
from fitbook.samples.encoding import Encoder
from fitbook.samples.samples import Problem, Samples
from fitbook.studies.result import Result
from fitbook.studies.workers import describe_failure
from fitbook.testing.cases import LABELS, Case
from fitbook.testing.contract import CheckSkipped, Subject, same

_PROBED_SAMPLES = 24


@dataclass(frozen=True)
class Training:
    """What `train` was given, and the model that came of it."""

    samples: Samples
    validation: Samples | None
    problem: Problem
    model: Any


class Watcher:
    """Wraps the stages, and keeps what went in."""

    def __init__(self) -> None:
        self.encodings: list[tuple[pd.DataFrame, Roles, Encoder]] = []
        self.trainings: list[Training] = []
        self.changed: list[str] = []

    @hookimpl(wrapper=True)
    def preprocess(self, rows: pd.DataFrame, roles: Roles) -> Generator[None, Encoder, Encoder]:
        before = rows.copy()
        encoder = yield
        self._compare("preprocess changed `rows`", before, rows)
        self.encodings.append((before, roles, encoder))
        return encoder

    @hookimpl(wrapper=True)
    def train(self, training: Samples, validation: Samples | None, problem: Problem) -> Generator[None, Any, Any]:
        before, held_out = deepcopy((training, validation))
        trained = yield
        self._compare("train changed `training`", before, training)
        self._compare("train changed `validation`", held_out, validation)
        if isinstance(trained, Trained):
            self.trainings.append(Training(before, held_out, problem, trained.model))
        return trained

    @hookimpl(wrapper=True)
    def predict(self, samples: Samples) -> Generator[None, Any, Any]:
        before = deepcopy(samples)
        output = yield
        self._compare("predict changed `samples`", before, samples)
        return output

    def _compare(self, change: str, before: Any, after: Any) -> None:
        if not same(before, after) or (isinstance(after, Samples) and not same(before.x, after.x)):
            self.changed.append(change)


@dataclass(frozen=True)
class Attempt:
    table: pd.DataFrame
    watcher: Watcher
    result: Result | FitbookError


class Trial:
    """Nothing is fitted until a check asks, and nothing twice."""

    def __init__(self, subject: Subject, case: Case) -> None:
        self.subject, self.case = subject, case

    @cached_property
    def with_text_labels(self) -> Attempt:
        return self._attempt(LABELS)

    @cached_property
    def attempt(self) -> Attempt:
        """If text labels fail, numbers are tried, which tells that fault from the others."""
        if self.case.classes and isinstance(self.with_text_labels.result, FitbookError):
            return self._attempt(tuple(range(len(LABELS))))
        return self.with_text_labels

    @property
    def result(self) -> Result:
        if isinstance(self.attempt.result, FitbookError):
            raise CheckSkipped("It has to pass `shapes` first.")
        return self.attempt.result

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.subject.registry, self.result.outcome.job)

    @property
    def training(self) -> Training:
        """The first, which in a forecast is the backtest's."""
        assert self.result
        return self.attempt.watcher.trainings[0]

    @cached_property
    def probe(self) -> Samples:
        """A few samples to predict."""
        return some_of(self.training.samples, slice(-_PROBED_SAMPLES, None))

    @cached_property
    def output(self) -> NDArray[Any]:
        return self.predict(self.probe)

    def predict(self, samples: Samples) -> NDArray[Any]:
        return self.stages.predict(self.training.model, deepcopy(samples), self.training.problem)

    @cached_property
    def ignores_held_out_rows(self) -> bool:
        """Whether training gives the same model again when the rows that it must not read are different."""
        given = [samples for samples in (self.training.samples, self.training.validation) if samples]
        return self._trains_alike(scrambled(given[0], np.concatenate([samples.last for samples in given]), self.case))

    @cached_property
    def repeats(self) -> bool:
        return self.ignores_held_out_rows or self._trains_alike(self.training.samples.matrix)

    def _trains_alike(self, matrix: NDArray[np.float32]) -> bool:
        stages, first, problem = self.stages, self.training, self.training.problem
        validation = first.validation and replace(first.validation, matrix=matrix)
        given = deepcopy((replace(first.samples, matrix=matrix), validation))
        trained = stages.train(stages.build_model(problem), *given, problem, Monitor())
        return close(stages.predict(trained.model, deepcopy(self.probe), problem), self.output)

    def _attempt(self, labels: tuple[Any, ...]) -> Attempt:
        subject, table, watcher = self.subject, self.case.table(labels), Watcher()
        assert subject.plugin.algorithm
        settings = dict(subject.settings)
        if self.case.kind == "windows":
            settings.setdefault("window_size", subject.plugin.algorithm.defaults.get("window_size", USUAL_WINDOW))
        elif self.case.kind == "rows":
            settings.pop("window_size", None)
        try:
            result = self.case.study(subject.plugin.name, table, [*subject.registry.files, watcher], **settings)
        except Exception as error:
            return Attempt(table, watcher, describe_failure(error))
        return Attempt(table, watcher, result)


def some_of(samples: Samples, part: slice) -> Samples:
    """As `predict` gets them."""
    arrays = {name: array[part] for name, array in samples.arrays.items() if name != "matrix"}
    return Samples(samples.matrix, window=samples.window, **arrays)  # type: ignore[arg-type]


def scrambled(samples: Samples, allowed: NDArray[np.int32], case: Case, *, targets: bool = True) -> NDArray[np.float32]:
    """The matrix, with noise in the rows that samples ending at `allowed` have no right to."""
    rows = np.arange(len(samples.matrix))
    barred = ~np.isin(rows, allowed) if case.kind == "rows" else rows > allowed.max() + targets * samples.steps
    noise = np.random.default_rng(0).normal(5, 5, samples.matrix.shape).astype(np.float32)
    return np.where(barred[:, None], noise, samples.matrix)


def close(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Within what float32 sums lose when their order changes."""
    return bool(np.allclose(one, other, rtol=1e-4, atol=1e-5))
