"""Every series on one shared time line, for windows and forecasts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fitbook.data.calendars import Calendar, moments_of
from fitbook.data.frequency import far_off, infer_calendar
from fitbook.data.labels import as_labels, key_ranks
from fitbook.data.limits import require_memory
from fitbook.data.names import quoted
from fitbook.data.order import blank_time_notes
from fitbook.data.roles import Roles
from fitbook.data.stamps import split_stamps, stamps_of, time_parts
from fitbook.data.table import Table
from fitbook.errors import InputError, listing
from fitbook.wording import Text

__all__ = ["Calendar", "Grid", "make_grid"]

Positions: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Grid:
    calendar: Calendar
    times: pd.Index
    """Every step, absent ones too: stamps, the user's numbers, or 1, 2, 3 where there is no time column."""
    keys: pd.DataFrame
    """The user's series columns, one sorted row a series."""
    names: tuple[str, ...]
    rows: Positions
    """[series, step]: the position in the table's frame, or -1."""
    time_columns: Mapping[str, str] = field(default_factory=dict)
    """The user's time columns, and the part of a stamp that each holds."""

    @property
    def phase(self) -> Positions:
        """Each step's place in the season, from 0."""
        return self.calendar.phase(moments_of(self.times))

    def extended(self, steps: int) -> Grid:
        """This grid with future steps appended."""
        _require_room(len(self.names), len(self.times) + steps, "Lower --horizon.")
        moments = moments_of(self.times)
        times = self.calendar.index(np.append(moments, self.calendar.after(moments[-1], steps)))
        return replace(self, times=times, rows=np.pad(self.rows, ((0, 0), (0, steps)), constant_values=-1))

    def locate(self, table: Table) -> tuple[Positions, Positions]:
        """The series and the step of each row of another table; both are -1 for a row that is not on this grid."""
        series = np.zeros(len(table.frame), dtype=np.intp)
        if len(self.keys.columns):
            ours = pd.MultiIndex.from_arrays([as_labels(self.keys[name]) for name in self.keys.columns])
            series = ours.get_indexer(
                pd.MultiIndex.from_arrays([as_labels(table.column(name)) for name in self.keys.columns])
            )
        if self.time_columns:
            moments = moments_of(_stamps_for(self.calendar, table, list(self.time_columns)))
            steps, dated = np.full(len(series), -1), ~np.isnan(moments)
            steps[dated] = pd.Index(moments_of(self.times)).get_indexer(pd.Index(self.calendar.snap(moments[dated])))
        else:
            steps = np.flatnonzero((self.rows >= 0).any(axis=0))[-1] + 1 + _count_within(series)
        found = (series >= 0) & (steps >= 0) & (steps < len(self.times))
        return np.where(found, series, -1), np.where(found, steps, -1)

    def labels(self, series_idx: ArrayLike, step_idx: ArrayLike) -> pd.DataFrame:
        """The user's series and time columns for these cells."""
        series, steps = np.asarray(series_idx, dtype=np.intp), np.asarray(step_idx, dtype=np.intp)
        columns = {name: column.array.take(series) for name, column in self.keys.items()}
        columns |= {name: part.array.take(steps) for name, part in split_stamps(self.times, self.time_columns).items()}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(steps)), copy=False)


def make_grid(table: Table, roles: Roles, *, calendar: Calendar | None = None) -> tuple[Grid, list[str]]:
    """Place each row by its series and its time. A saved model hands back the `calendar` that it was trained on."""
    key_columns = {name: table.column(name) for name in roles.series}
    series = key_ranks(list(key_columns.values()), len(table.frame))
    rows, notes = np.flatnonzero(series >= 0), list[str]()
    if blank := len(series) - len(rows):
        notes.append(
            Text(f"Rows with a blank series were left out: {blank:,}.", f"已略去 {blank:,} 个序列标识为空的行。")
        )
    if roles.time:
        stamps = _stamps_for(calendar, table, roles.time)
        rows, time_notes = _rows_with_time(stamps, rows)
        notes += time_notes
    if not len(rows):
        raise InputError(f"No row has a value in {quoted([*roles.series, *roles.time])}. Check --series and --time.")
    _, first_rows, series = np.unique(series[rows], return_index=True, return_inverse=True)
    keys = pd.DataFrame(key_columns, index=table.frame.index).iloc[rows[first_rows]].reset_index(drop=True)
    names = tuple(map(" / ".join, zip(*(as_labels(keys[name]) for name in keys.columns), strict=True))) or ("",)

    if roles.time:
        moments = moments_of(stamps)[rows]
        calendar = calendar or infer_calendar(moments, series, dated=stamps.dtype.kind == "M")
        distinct, places = np.unique(moments, return_inverse=True)
        snapped = calendar.snap(distinct)
        _require_room(len(names), calendar.length(snapped if calendar.kind == "irregular" else np.unique(snapped)))
        line = calendar.line(np.unique(snapped))
        steps = np.searchsorted(line, snapped)[places]
        moved = int((snapped != distinct)[places].sum())
    else:
        calendar, lengths, moved = calendar or Calendar(), np.bincount(series), 0
        _require_room(len(names), lengths.max())
        line, steps = np.arange(1.0, lengths.max() + 1), _count_within(series) + (lengths.max() - lengths)[series]
    cells = np.full((len(names), len(line)), -1, dtype=np.intp)
    cells[series, steps] = rows
    grid = Grid(calendar, calendar.index(line), keys, names, cells, time_parts(table, roles.time) if roles.time else {})
    if (repeated := cells[series, steps] != rows).any():
        hint = _what_tells_apart(
            table.frame.iloc[rows].drop(columns=roles.target, errors="ignore"), series * len(line) + steps
        )
        raise _repeats_error(grid, series[repeated], steps[repeated], hint)
    return grid, notes + _grid_notes(grid, moved)


def _stamps_for(calendar: Calendar | None, table: Table, time: Sequence[str]) -> pd.Series:
    stamps = stamps_of(table, time)
    if calendar and calendar.dated != (stamps.dtype.kind == "M") and stamps.notna().any():
        kind = "dates" if calendar.dated else "plain numbers"
        raise InputError(f"{quoted(time)} must hold {kind}, as in the data that the model learns from.")
    return stamps


def _rows_with_time(stamps: pd.Series, rows: Positions) -> tuple[Positions, list[str]]:
    moments = moments_of(stamps)[rows]
    timed = ~np.isnan(moments)
    rows, notes = rows[timed], blank_time_notes(int((~timed).sum()))
    if (stray := far_off(moments[timed])).any():
        which = listing(as_labels(stamps.iloc[rows[stray]]).unique())
        notes.append(
            Text(
                f"Rows whose time is far from all the others ({which}) were left out: {stray.sum():,}.",
                f"已略去 {stray.sum():,} 个时间远离其余数据的行（{which}）。",
            )
        )
    return rows[~stray], notes


def _count_within(series: Positions) -> Positions:
    return np.asarray(pd.Series(series).groupby(series).cumcount(), dtype=np.intp)


def _require_room(series: int, steps: int, advice: str = "Check --series and --time, or keep fewer series.") -> None:
    # Whatever uses a grid keeps at least the target and a mask of the same shape.
    require_memory(16 * (int(series) + 2) * int(steps), f"A grid of {series:,} series by {steps:,} steps", advice)


def _what_tells_apart(frame: pd.DataFrame, cells: Positions) -> str:
    """A hint at the column, if there is one, that has few values and a different one in each row of a cell."""
    for name in frame.select_dtypes(["int64", "str"]).columns[:30]:
        codes, distinct = pd.factorize(frame[name])
        if len(distinct) <= 2 * np.bincount(cells).max() and pd.Index(cells * (len(distinct) + 1) + codes).is_unique:
            return f", though {name!r} tells them apart"
    return ""


def _repeats_error(grid: Grid, series: Positions, steps: Positions, hint: str) -> InputError:
    steps_shown, series_shown = np.divmod(np.unique(steps * len(grid.names) + series)[:4], len(grid.names))
    times = as_labels(pd.Series(grid.times[steps_shown]))
    shown = [
        f"{time} in series {grid.names[one]}" if grid.names[one] else time
        for time, one in zip(times, series_shown, strict=True)
    ]
    return InputError(
        f"Time stamps are repeated ({listing(shown, 3)}){hint}. Remove the repeats, "
        "name the column of the series with --series, add a second time column as in "
        f"--time {next(iter(grid.time_columns))},HOUR, or give --no-time."
    )


def _grid_notes(grid: Grid, moved: int) -> list[str]:
    notes: list[str] = []
    if grid.calendar.kind == "irregular":
        notes.append(
            Text(
                "The times follow no regular calendar, so each distinct time is one step.",
                "时间间隔不规则，每个不同的时间点记为一步。",
            )
        )
    if grid.calendar.kind == "weekdays":
        days = grid.calendar.weekmask.count("1")
        en, zh = (
            (", and dates that no series has are not steps", "，所有序列都没有的日期不计为步")
            if grid.calendar.skips_holidays
            else ("", "")
        )
        notes.append(Text(f"The data has {days} days a week{en}.", f"数据每周有 {days} 天{zh}。"))
    if moved:
        notes.append(
            Text(
                f"Time stamps were moved to their step of the regular calendar: {moved:,}.",
                f"{moved:,} 个时间戳已对齐到规则的时间步。",
            )
        )
    present = grid.rows >= 0
    spans = present.shape[1] - present[:, ::-1].argmax(axis=1) - present.argmax(axis=1)
    if absent := int(spans.sum() - present.sum()):
        notes.append(
            Text(
                f"Steps that have no row keep their place as blanks: {absent:,} of {spans.sum():,}.",
                f"{spans.sum():,} 个时间步中有 {absent:,} 个没有数据行，按空值保留其位置。",
            )
        )
    return notes
