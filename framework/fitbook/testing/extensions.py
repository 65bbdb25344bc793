"""The checks of a plugin that adds metrics or wraps stages."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fitbook.host import defaults
from fitbook.host.discovery import implements, new_manager
from fitbook.host.stages import are_metrics
from fitbook.studies import api
from fitbook.testing.cases import DIRECT, LABELS, ROW_CLASSES, ROWS, Case
from fitbook.testing.contract import Check, CheckFailed, CheckSkipped, Subject, require, same
from fitbook.testing.stand_in import StandIn

_Arguments = Mapping[str, Any]


def extension_checks(subject: Subject) -> list[Check]:
    checks = [Check("runs", partial(_runs, subject, case), case.name) for case in (ROWS, ROW_CLASSES, DIRECT)]
    manager = new_manager()
    manager.register(subject.plugin.target)
    if implements(manager, "evaluate"):
        metric = _Metric(manager.hook.evaluate)
        rules = {
            "shapes": metric.shapes,
            "text labels": metric.text_labels,
            "awkward values": metric.awkward_values,
            "unchanged inputs": metric.unchanged_inputs,
            "same result": metric.same_result,
            "own names": metric.own_names,
        }
        checks += [Check(rule, test) for rule, test in rules.items()]
    return checks


def _runs(subject: Subject, case: Case) -> None:
    """Through every stage of an algorithm."""
    algorithm, table = StandIn(), case.table()
    plugins = [*subject.registry.files, algorithm]
    result = case.study(algorithm.name, table, plugins)
    result.report()
    with tempfile.TemporaryDirectory() as folder:
        api.load(result.export(Path(folder)), plugins=plugins).predict(table)


class _Metric:
    def __init__(self, evaluate: Any) -> None:
        self._evaluate = evaluate

    def shapes(self) -> None:
        for given in _ordinary():
            self._answer(given, "Return None for a task that the metric does not apply to.")
        require(any(map(self._answer, _ordinary())), "evaluate returns no metric for either task. Return a dict.")

    def text_labels(self) -> None:
        self._answer(
            _classes([*LABELS, "new"], [*LABELS, LABELS[0]], LABELS),
            "Labels are text, and an actual one that training never saw has no column in `probabilities`.",
        )

    def awkward_values(self) -> None:
        for what, given in {
            "a single point": _numbers([2], [3]),
            "actual values that are all zero": _numbers([0, 0], [0, 1]),
            "perfect predictions, some of them negative": _numbers([-1, 0, 2], [-1, 0, 2]),
            "one class only": _classes(["0", "0"], ["0", "0"], ("0", "1")),
        }.items():
            self._answer(given, f"It was given {what}; return NaN where the metric is undefined.")

    def unchanged_inputs(self) -> None:
        for given in _ordinary():
            before = deepcopy(given)
            self._answer(given)
            require(
                same(before, given), "evaluate changed its arguments, which other metrics read too. Work on a copy."
            )

    def same_result(self) -> None:
        first, second = ([self._answer(given) for given in _ordinary()] for _ in range(2))
        require(same(first, second), "The same values got two scores. Give any random choice a fixed seed.")

    def own_names(self) -> None:
        for given in _ordinary():
            core = defaults.evaluate(given["actual"], given["predicted"], given["task"])
            taken = sorted(self._answer(given).keys() & core.keys())
            require(
                not taken, f"fitbook keeps its own {', '.join(taken)} and drops this plugin's. Choose another name."
            )

    def _answer(self, given: _Arguments, advice: str | None = None) -> dict[str, float]:
        """Without `advice`, a fault is another check's to report."""
        try:
            with warnings.catch_warnings(action="ignore"):
                answers = self._evaluate(**given)
            if not all(map(are_metrics, answers)):
                raise TypeError(f"it returned {answers[0]!r}, not a dict of names and single numbers")
        except Exception as error:
            if advice is None:
                raise CheckSkipped("It has to pass `shapes` first.") from None
            raise CheckFailed(
                f"evaluate failed in {given['task']}: {type(error).__name__}: {error}\n{advice}"
            ) from error
        return {name: value for answer in answers for name, value in answer.items()}


def _ordinary() -> Iterator[_Arguments]:
    random = np.random.default_rng(0)
    yield _numbers(*random.uniform(1, 9, (2, 30)))
    for labels in (("0", "1"), ("0", "1", "2")):
        yield _classes(*random.choice(labels, (2, 30)).tolist(), labels)  # type: ignore[call-arg]


def _numbers(actual: Any, predicted: Any) -> _Arguments:
    values = {"actual": np.array(actual, dtype=float), "predicted": np.array(predicted, dtype=float)}
    return {**values, "probabilities": None, "task": "regression"}


def _classes(actual: list[str], predicted: list[str], labels: tuple[str, ...]) -> _Arguments:
    values = {"actual": np.array(actual, dtype=object), "predicted": np.array(predicted, dtype=object)}
    chances = {label: 0.7 * (values["predicted"] == label) + 0.3 / len(labels) for label in labels}
    return {**values, "probabilities": pd.DataFrame(chances), "task": "classification"}
