"""What it takes to repeat a result, and to know that it was repeated."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from fitbook.report.model import Recipe
from fitbook.results import Comparison, Outcome


def outcome_recipe(outcome: Outcome) -> Recipe:
    numbers = {f"{part} {name}": value for part, metrics in outcome.metrics.items() for name, value in metrics.items()}
    if outcome.future is not None and outcome.roles.task == "regression":
        predicted = outcome.future.values["predicted"]
        numbers |= {"forecast mean": predicted.mean(), "forecast deviation": predicted.std()}
    job = outcome.job
    return _recipe(outcome, job.command, (job.algorithm.name,), job.values(), numbers)


def comparison_recipe(comparison: Comparison) -> Recipe:
    scores = comparison.leaderboard.set_index("model").drop(columns="seconds")
    numbers = {f"{model} {name}": value for model, row in scores.iterrows() for name, value in row.items()}
    return _recipe(comparison.first, "compare", (), comparison.settings, numbers)


def _recipe(
    outcome: Outcome, command: str, arguments: tuple[str, ...], settings: Mapping[str, Any], numbers: Mapping[str, Any]
) -> Recipe:
    finite = {name: float(value) for name, value in numbers.items() if value is not None and math.isfinite(value)}
    data = outcome.table.source or outcome.table.frame
    return Recipe(command, arguments, data, outcome.future_input, settings, outcome.plugin_files, finite)
