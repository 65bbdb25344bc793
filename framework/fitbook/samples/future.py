"""Where a forecast's history ends, and the known inputs for the steps after it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fitbook.data.labels import as_labels
from fitbook.data.reading import read_table
from fitbook.data.roles import Roles
from fitbook.data.table import Table
from fitbook.errors import InputError, listing
from fitbook.samples.dataset import Cells, PanelData
from fitbook.settings import ReadSettings, Settings
from fitbook.wording import Text

_CONVENTIONS = ("missing_value", "decimal", "day_first", "utc_offset")


class MissingFutureError(InputError):
    """`sheet` has a row for each series and future step, with the missing values left blank."""

    def __init__(self, message: str, sheet: pd.DataFrame | None = None) -> None:
        super().__init__(message)
        self.sheet = sheet


def same_conventions(settled: Mapping[str, Any], **given: Any) -> ReadSettings:
    """For another file of the same origin: it writes its values alike, whatever its encoding and layout."""
    return ReadSettings(**{name: settled[name] for name in _CONVENTIONS} | given)


def read_like(source: str | Path | pd.DataFrame, roles: Roles, settings: ReadSettings, needed: list[str]) -> Table:
    """Read a table whose columns and their types are already settled, and spell their names as `roles` does."""
    text = [*roles.categorical, *([roles.target] if roles.task == "classification" else [])]
    numbers = [name for name in (*roles.features, roles.target) if name not in text]
    table = read_table(source, settings, text=text, numbers=numbers)
    spelled = {table.find(name): name for name in needed}
    for found, name in spelled.items():
        if name not in roles.time:
            table.column(found)
    return replace(
        table,
        frame=table.frame.rename(columns=spelled),
        problems={spelled.get(name, name): problem for name, problem in table.problems.items()},
        unread_dates=frozenset(spelled.get(name, name) for name in table.unread_dates),
    )


def with_future(data: PanelData, source: str | Path | pd.DataFrame | None, settings: Settings) -> PanelData:
    """History ends with the last value of the target. Later rows, here or in `source`, give known inputs."""
    if not data.observed.any():
        raise InputError(f"{data.roles.target!r} has no value to forecast from.")
    end = int(np.flatnonzero(data.observed.any(axis=0))[-1]) + 1
    stop = end + settings.horizon
    grid = replace(data.grid, times=data.grid.times[:stop], rows=data.grid.rows[:, :stop].copy())
    notes = list(data.notes)
    if trailing := int((data.grid.rows[:, end:] >= 0).sum()):
        notes.append(
            Text(
                f"The last {trailing:,} rows have no target, so they count as the future.",
                f"最后 {trailing:,} 行没有目标值，视为未来数据。",
            )
        )
    if source is None:
        return PanelData(data.table, data.roles, grid, end, tuple(notes))
    roles, frame = data.roles, data.table.frame
    if not roles.known:
        raise InputError("--future gives the values of inputs known in advance; name those columns with --known.")
    like_history = same_conventions(settings.values() | dict(data.table.conventions))
    try:
        future = read_like(source, roles, like_history, [*roles.series, *roles.time, *roles.known])
        series, step = replace(grid, rows=np.where(np.arange(stop) < end, grid.rows, -1)).locate(future)
    except InputError as error:
        raise InputError(f"In --future: {error}") from error
    wanted = np.flatnonzero(step >= end)
    added = future.frame[list(roles.known)].take(wanted)
    cells = pd.Index(series[wanted] * stop + step[wanted])
    if cells.has_duplicates:
        twice = grid.labels(*np.divmod(cells[cells.duplicated()][:1], stop)).iloc[0]
        raise InputError(f"--future has more than one row for {listing(twice)}.")
    grid.rows[series[wanted], step[wanted]] = len(frame) + np.arange(len(wanted))
    if unused := len(step) - len(wanted):
        notes.append(
            Text(
                f"{unused:,} rows of --future lie outside the forecast's series or steps and were not used.",
                f"--future 中有 {unused:,} 行不在预测的序列或时间范围内，未予使用。",
            )
        )
    used = frame[[roles.target, *roles.features]]
    labels = {name: as_labels(used[name]) for name in roles.categorical if name in roles.known}
    added = added.assign(**{name: as_labels(added[name]) for name in labels})
    joined = pd.concat([used.assign(**labels), added], ignore_index=True)
    return PanelData(replace(data.table, frame=joined), roles, grid, end, tuple(notes))


def require_known(data: PanelData, series: Cells, known: tuple[str, ...]) -> None:
    """Every series to forecast needs each of these inputs at every future step."""
    series, step = np.repeat(series, data.steps - data.end), np.tile(np.arange(data.end, data.steps), len(series))
    values = data.table.frame[list(data.roles.known)].reindex(data.grid.rows[series, step]).reset_index(drop=True)
    blanks = values[list(known)].isna()
    if not blanks.any(axis=None):
        return
    keys = data.grid.labels(series, step)
    first = int(blanks.any(axis=1).argmax())
    where = listing(as_labels(keys[name]).iloc[first] for name in keys) or f"step {step[first] - data.end + 1}"
    counts = listing((f"{name} ({count:,})" for name, count in blanks.sum().items() if count), 10)
    raise MissingFutureError(
        f"Future values are missing for {counts}, first at {where}. Give them with --future.",
        pd.concat([keys, values], axis=1),
    )
