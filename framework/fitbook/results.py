"""What a study leaves, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fitbook.data.roles import Roles
from fitbook.data.table import Table
from fitbook.job import Job

PARTS = ("train", "validation", "test")
Metrics = Mapping[str, float]


@dataclass(frozen=True)
class Points:
    """One long frame of predictions, with the user's own keys kept apart so that no names clash."""

    keys: pd.DataFrame
    """The user's series and time columns, row for row."""
    values: pd.DataFrame
    """Always `series` (a position in `Outcome.series_names`), `time` (a date, else a step or row number) and
    `predicted`. Scored points add `row` (the data row, from 1), `part`, `actual`, `baseline` and, with an anchor,
    `anchor`; windows and forecasts add `origin` (a step number); forecasts and future points add `step`;
    intervals add `lower` and `upper`; classes add `probability_<class>`. Sorted by part, series, origin, step."""

    def table(self, *columns: str) -> pd.DataFrame:
        """The user's keys, then those of the named columns that exist, then the class probabilities."""
        names = [name for name in columns if name in self.values]
        names += [name for name in self.values.columns if name.startswith("probability_")]
        return side_by_side(self.keys, self.values[names])

    def select(self, wanted: pd.Series[bool]) -> Points:
        return Points(self.keys[wanted].reset_index(drop=True), self.values[wanted].reset_index(drop=True))

    def part(self, name: str) -> Points:
        return self.select(self.values["part"] == name)


def side_by_side(users: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then ours. Ours keep their names, since programs read them."""
    taken = {*users.columns, *ours.columns}
    renamed = {}
    for name in users.columns.intersection(ours.columns):
        renamed[name] = f"{name}_input"
        while renamed[name] in taken:
            renamed[name] += "_"
    return pd.concat([users.rename(columns=renamed), ours], axis=1)


@dataclass(frozen=True)
class Reference:
    """A baseline or an anchor, with its score on the test points."""

    name: str
    """A baseline is mean, most-frequent, last-value, last-label or seasonal-naive; an anchor has its setting's name."""
    metrics: Metrics


@dataclass(frozen=True)
class Forecast:
    """What only a forecast has. The metric tables and the coverage are absent without a backtest."""

    past: pd.DataFrame
    """`series`, `time` and `actual` for the recent past of the series in `shown`."""
    shown: tuple[int, ...]
    """The series to chart."""
    by_step: pd.DataFrame | None = None
    """`step`, one column a metric, then `baseline_<metric>` for each."""
    by_series: pd.DataFrame | None = None
    """`series` (its name), then the same columns as `by_step`."""
    coverage: float | None = None
    """The share of later backtest points inside intervals calibrated on earlier ones."""
    known: tuple[str, ...] = ()
    """The inputs treated as known in advance, the calendar's included."""


@dataclass(frozen=True)
class Search:
    method: str
    metric: str
    """The validation score that was minimised: rmse, mae or error_rate."""
    trials: pd.DataFrame
    """`trial` (from 1), `state` (complete, pruned or failed), `score`, the searched settings, `seconds`, `error`."""
    best: int
    """The winning trial's number."""


@dataclass(frozen=True)
class Outcome:
    """One algorithm, trained and scored."""

    job: Job
    """With what the data decided filled in: the task, a forecast's window, an `auto` anchor."""
    table: Table
    roles: Roles
    """Its features are those that the model used."""
    points: Points
    """Every scored point. A forecast has only test points, and none without a backtest."""
    metrics: Mapping[str, Metrics]
    """By part; an absent part has no entry. mape, mpe and wape are fractions, not percentages."""
    samples: Mapping[str, int]
    baseline: Reference
    anchor: Reference | None = None
    classes: tuple[str, ...] = ()
    """The labels as text, in the order of their codes; those seen only outside training rows come last."""
    series_names: tuple[str, ...] = ("",)
    season: int = 1
    stratified: bool = False
    in_time_order: bool = False
    """Whether the test rows are the latest ones rather than a random draw."""
    history: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`epoch`, `loss` and, where the algorithm has them, `val_loss` and `learning_rate`. May be empty."""
    best_epoch: int | None = None
    processed: pd.DataFrame | None = None
    """Row by row, the user's keys, the encoded inputs and the target as read. Forecasts have none."""
    future: Points | None = None
    """Predictions past the data's end, for windows and forecasts. A forecast's have `method`: model or baseline."""
    forecast: Forecast | None = None
    importance: pd.DataFrame | None = None
    """`feature`, `importance` (the rise in test error when it is shuffled) and `spread`, largest first."""
    search: Search | None = None
    notes: tuple[str, ...] = ()
    seconds: Mapping[str, float] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    future_input: Path | pd.DataFrame | None = None
    plugin_files: tuple[Path, ...] = ()

    @property
    def error_metric(self) -> str:
        """The metric that ranks models. Lower is better, except for accuracy."""
        if self.roles.task == "classification":
            return "accuracy"
        return "mae" if self.job.forecasts else "rmse"


@dataclass(frozen=True)
class Comparison:
    """Several algorithms, scored on the same test points."""

    outcomes: Mapping[str, Outcome]
    """Those that finished, with the first seed."""
    leaderboard: pd.DataFrame
    """Best first: `model`, one column a metric, `seconds`, `p_value`; with repeats, `<error metric>_std` too.
    The baseline (under its `Reference` name) and `ensemble` have rows."""
    points: Points
    """The test points. Each model's own predictions are in `predicted`."""
    predicted: pd.DataFrame
    """One column for each row of the leaderboard, row for row with `points`."""
    verdict: str
    test_name: str
    """The significance test, as a sentence would name it."""
    settings: Mapping[str, Any]
    """The keyword arguments that make `fitbook.compare` repeat it, `models` among them."""
    failures: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    seconds: Mapping[str, float] = field(default_factory=dict)

    @property
    def first(self) -> Outcome:
        """For what all outcomes share: the table, the roles, the baseline, the output settings."""
        return next(iter(self.outcomes.values()))
