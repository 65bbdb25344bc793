"""Runs a search's trials on the workers, records each as it ends, and stops the hopeless ones."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitbook.errors import FitbookError
from fitbook.host.training import Monitor
from fitbook.job import Job
from fitbook.settings import SearchSettings
from fitbook.studies.fitting import fit, validation_split
from fitbook.studies.journal import Journal, Trial
from fitbook.studies.points import error_on
from fitbook.studies.space import Proposer, Space
from fitbook.studies.study import Study
from fitbook.studies.workers import Workers, describe_failure

_CURVES_BEFORE_PRUNING, _EPOCHS_BEFORE_PRUNING = 3, 5
_SCALES_THE_LOSS = {"loss", "anchor", "scale_method", "scale_target", "strategy"}


class TrialRunner:
    def __init__(
        self,
        workers: Workers,
        job: Job,
        space: Space,
        settings: SearchSettings,
        proposer: Proposer,
        journal: Journal,
        folder: Path | None,
    ) -> None:
        self._workers, self._job, self._settings, self._proposer = workers, job, settings, proposer
        self._journal, self._folder, self._space = journal, folder, space
        self._adapts = settings.search == "tpe"
        self._running: dict[Future[Trial], tuple[int, dict[str, Any]]] = {}

    def run(self, total: int, monitor: Monitor) -> None:
        deadline = time.monotonic() + (self._settings.timeout or math.inf)
        trials = self._journal.trials
        proposed: list[dict[str, Any]] = []
        for number in range(1, total + 1):
            if number in trials:
                proposed.append({name: self._space[name].value(value) for name, value in trials[number].values.items()})
                continue
            while len(self._running) >= self._workers.size:
                self._collect(total, monitor)
            if number > 1 and time.monotonic() > deadline:
                break
            proposed.append(self._proposer.propose(number, [(v, self._score(n)) for n, v in enumerate(proposed, 1)]))
            future = self._workers.submit(_run_trial, self._job, number, proposed[-1], self._median_curve())
            self._running[future] = number, proposed[-1]
        while self._running:
            self._collect(total, monitor)

    def _collect(self, total: int, monitor: Monitor) -> None:
        # A search that learns takes results in their own order, so that it repeats whichever worker is faster.
        awaited = list(self._running)[:1] if self._adapts else self._running
        for future in wait(awaited, return_when=FIRST_COMPLETED).done:
            number, values = self._running.pop(future)
            try:
                self._journal.trials[number] = self._workers.result(future)
            except Exception as error:
                self._journal.trials[number] = Trial(number, values, "failed", error=str(describe_failure(error)))
            if self._folder:
                self._journal.write(self._folder)
            monitor.finished(len(self._journal.trials), total)

    def _score(self, number: int) -> float | None:
        """A trial that was stopped or failed counts as the worst."""
        if (trial := self._journal.trials.get(number)) is None:
            return None
        scores = [each.score for each in self._journal.trials.values() if each.score is not None]
        return trial.score if trial.score is not None else max(scores, default=None)

    def _median_curve(self) -> list[float]:
        curves = [trial.curve for trial in self._journal.trials.values() if trial.state == "complete" and trial.curve]
        if not self._adapts or len(curves) < _CURVES_BEFORE_PRUNING or _SCALES_THE_LOSS & self._space.keys():
            return []
        epochs = range(max(map(len, curves)))
        return [statistics.median(curve[min(epoch, len(curve) - 1)] for curve in curves) for epoch in epochs]


class _Pruned(FitbookError):
    pass


class _Pruner(Monitor):
    """Stops a trial that, a fifth of the way in, has never been as good as the median one was by then."""

    def __init__(self, median: Sequence[float]) -> None:
        self._median, self.curve = median, list[float]()

    def epoch(self, number: int, total: int, loss: float, val_loss: float | None = None) -> None:
        if val_loss is None:
            return
        self.curve.append(min([val_loss, *self.curve[-1:]]))
        judged = self._median and max(_EPOCHS_BEFORE_PRUNING, total / 5) <= number < total
        if judged and self.curve[-1] > self._median[min(number, len(self._median)) - 1]:
            raise _Pruned


def _run_trial(study: Study, _: Monitor, job: Job, number: int, values: dict[str, Any], median: list[float]) -> Trial:
    started, pruner = time.perf_counter(), _Pruner(median)
    try:
        job = job.replace_values(**values)
        split = validation_split(study, job)
        fitted = fit(study, job, split, pruner)
        score = error_on(fitted.model, fitted.sampler, study.data, split.validation)
        trial = Trial(number, values, "complete", score, curve=pruner.curve)
    except _Pruned:
        trial = Trial(number, values, "pruned")
    except FitbookError as error:
        trial = Trial(number, values, "failed", error=str(error))
    return replace(trial, seconds=time.perf_counter() - started)
