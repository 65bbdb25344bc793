"""Reads the user's data for a job, and settles what the job leaves to the data."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from fitbook.data.reading import read_table
from fitbook.data.roles import Roles, choose_roles
from fitbook.data.table import Table
from fitbook.descriptors import Algorithm
from fitbook.errors import InputError
from fitbook.host.registry import Registry
from fitbook.job import Job
from fitbook.samples.dataset import Dataset, PanelData, RowData
from fitbook.samples.future import with_future

Source = str | Path | pd.DataFrame
_SHORTEST_DEFAULT_WINDOW, _LONGEST_DEFAULT_WINDOW = 12, 48


@dataclass(frozen=True)
class Study:
    """What every fit of a command shares. A worker gets it once."""

    registry: Registry
    table: Table
    data: Dataset
    notes: tuple[str, ...] = ()
    future_input: Path | pd.DataFrame | None = None

    @property
    def panel(self) -> PanelData:
        assert isinstance(self.data, PanelData)
        return self.data


def open_study(registry: Registry, source: Source, job: Job, future: Source | None = None) -> Study:
    return study_of(registry, read_table(source, job.settings), job, future)


def study_of(registry: Registry, table: Table, job: Job, future: Source | None) -> Study:
    settings = job.settings
    # The files are copied at export, by when the working folder may be another.
    table = replace(table, source=table.source and table.source.absolute())
    future_input = Path(future).expanduser().absolute() if isinstance(future, str | Path) else future
    roles, notes = choose_roles(table, settings, windows=job.kind != "rows")
    data: Dataset
    if job.kind == "rows":
        data = RowData.of(table, roles)
    elif job.forecasts and roles.task != "regression":
        raise InputError(
            f"A forecast needs a number, and {roles.target!r} holds classes. "
            "If they are numbers, add --task regression; "
            "to predict a class some steps on, use `fitbook run` with --horizon."
        )
    else:
        data = PanelData.of(table, roles, settings.horizon, settings.season)
        if job.forecasts:
            data = with_future(data, future, settings)
        if settings.season and settings.season >= data.end:
            raise InputError(f"--season {settings.season} never repeats in the data's {data.end} steps; lower it.")
    return Study(registry, table, data, (*table.notes, *notes, *data.notes), future_input)


def settled(study: Study, job: Job) -> Job:
    """The job with its task, its window and the file's conventions written in."""
    require_task(job.algorithm, study.data.roles)
    changes = {"task": study.data.roles.task, **study.table.conventions}
    if job.forecasts and job.settings.window_size is None:
        changes["window_size"] = _default_window(study.panel)
    return job.replace_values(**changes)


def require_task(algorithm: Algorithm, roles: Roles) -> None:
    if roles.task not in algorithm.tasks:
        raise InputError(f"{algorithm.name} does not do {roles.task}, which the target {roles.target!r} needs.")


def _default_window(data: PanelData) -> int:
    """Two seasons, as far as the history allows."""
    season = data.grid.calendar.season
    wanted = min(max(2 * season, _SHORTEST_DEFAULT_WINDOW), _LONGEST_DEFAULT_WINDOW)
    return max(min(wanted, data.end // 4), 1)
