"""A table with its roles settled and its rows in order."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.grid import Calendar, Grid, make_grid
from fitbook.data.labels import as_labels
from fitbook.data.order import row_order
from fitbook.data.roles import Roles
from fitbook.data.table import Table

Cells = NDArray[np.intp]
"""Row positions for a row model. For windows, origins: `series * steps + step` on the grid."""


@dataclass(frozen=True)
class RowData:
    table: Table
    roles: Roles
    order: Cells
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, roles: Roles) -> RowData:
        order, notes = row_order(table, roles)
        return cls(table, roles, order, tuple(notes))


@dataclass(frozen=True)
class PanelData:
    """Series on a shared time line. A single series is a panel of one."""

    table: Table
    roles: Roles
    grid: Grid
    """It runs `horizon` steps past `end`."""
    end: int
    """How many steps are history."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, table: Table, roles: Roles, horizon: int, season: int | None = None, calendar: Calendar | None = None
    ) -> PanelData:
        grid, notes = make_grid(table, roles, calendar=calendar)
        if season is not None:
            grid = replace(grid, calendar=replace(grid.calendar, season=season))
        return cls(table, roles, grid.extended(horizon), len(grid.times), tuple(notes))

    @property
    def steps(self) -> int:
        return len(self.grid.times)

    def spread(self, by_row: NDArray[np.floating]) -> NDArray[np.floating]:
        """Values given row by row, placed on the grid. Absent cells are NaN."""
        placed = by_row[self.grid.rows]
        placed[self.grid.rows < 0] = np.nan
        return placed

    @cached_property
    def observed(self) -> NDArray[np.bool_]:
        """Where the target has a value."""
        return np.append(target_column(self.table, self.roles).notna().to_numpy(), False)[self.grid.rows]

    @cached_property
    def first_step(self) -> Cells:
        return np.asarray((self.grid.rows >= 0).argmax(axis=1))

    def rows_before(self, step: int) -> Cells:
        """The table's rows, series by series in time order."""
        rows = self.grid.rows[:, :step].ravel()
        return np.asarray(rows[rows >= 0], dtype=np.intp)


Dataset = RowData | PanelData


def target_column(table: Table, roles: Roles) -> pd.Series[Any]:
    """New data for a model that does not read the target's past may lack it, or hold placeholders."""
    if roles.target not in table.frame or roles.target in table.problems:
        return pd.Series(np.nan, table.frame.index)
    return table.frame[roles.target]


def target_numbers(table: Table, roles: Roles, classes: tuple[str, ...]) -> NDArray[np.float64]:
    """The target row by row: its values, or positions in `classes`. Blanks and other classes are NaN."""
    column = target_column(table, roles)
    if roles.task == "regression":
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    codes = pd.Index(classes).get_indexer(pd.Index(as_labels(column)))
    return np.where(codes < 0, np.nan, codes)


def filled_from_past(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each blank along the second axis takes the last value before it. Leading blanks stay."""
    steps = np.arange(values.shape[1], dtype=np.int32).reshape(1, -1, *[1] * (values.ndim - 2))
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, steps), axis=1)
    return np.take_along_axis(values, latest, axis=1)


def without(roles: Roles, dropped: Collection[str]) -> Roles:
    """The roles with some inputs left out."""
    groups = {"features": roles.features, "categorical": roles.categorical, "known": roles.known}
    kept: dict[str, Any] = {
        role: tuple(name for name in names if name not in dropped) for role, names in groups.items()
    }
    return replace(roles, **kept)
