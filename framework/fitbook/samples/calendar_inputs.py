"""Inputs made from the time column, which are known for any future step."""

from __future__ import annotations

import datetime

import numpy as np
import pandas as pd

from fitbook.data.grid import Grid
from fitbook.errors import InputError
from fitbook.samples.anchors import Floats

HOLIDAY_COLUMNS = 4
"""With a country, the last columns of the calendar."""
_DAY = pd.Timedelta(days=1)
_MOST_INDICATORS = 12


def useful_calendar_inputs(grid: Grid, training_steps: int, country: str | None) -> tuple[str, ...]:
    """Those whose cycle training sees often enough. A cycle seen once would only memorise dates."""
    names = ["season"] if grid.calendar.season > 1 else []
    if not isinstance(grid.times, pd.DatetimeIndex):
        if country:
            raise InputError("--country needs a date column; name it with --time.")
        return tuple(names)
    span = grid.times[training_steps - 1] - grid.times[0]
    step = span / max(training_steps - 1, 1)
    if step < _DAY / 1.5 and span >= 14 * _DAY:
        names.append("weekday")
    if _DAY / 1.5 <= step < 2 * _DAY and span >= 120 * _DAY:
        names.append("day_of_month")
    if step < 2 * _DAY and span >= 700 * _DAY:
        names.append("day_of_year")
    return (*names, "holidays") if country else tuple(names)


def calendar_matrix(grid: Grid, names: tuple[str, ...], country: str | None) -> Floats:
    """[step, column]."""
    columns: list[Floats] = [np.empty((len(grid.times), 0))]
    if "season" in names:
        columns.append(_cycle(grid.phase, grid.calendar.season))
    if isinstance(times := grid.times, pd.DatetimeIndex):
        if "weekday" in names:
            columns.append(_cycle(times.day_of_week.to_numpy(), 7))
        if "day_of_month" in names:
            columns.append(_waves(((times.day - 1) / times.days_in_month).to_numpy(), 2))
        if "day_of_year" in names:
            columns.append(_waves(times.day_of_year.to_numpy() / 365.25, 2))
        if country:
            columns.append(_holidays(times, country))
    return np.hstack(columns).astype(np.float32)


def _cycle(position: np.ndarray, length: int) -> Floats:
    return np.eye(length)[position] if length <= _MOST_INDICATORS else _waves(position / length, 3)


def _waves(share: Floats, harmonics: int) -> Floats:
    angles = 2 * np.pi * share[:, None] * np.arange(1, harmonics + 1)
    return np.hstack([np.sin(angles), np.cos(angles)])


def _holidays(times: pd.DatetimeIndex, country: str) -> Floats:
    """For each step, the share of its days that are a holiday, a holiday's eve, the day after, a make-up day."""
    import holidays

    code, _, region = country.upper().partition("-")
    try:
        days = holidays.country_holidays(
            code, subdiv=region or None, years=range(times[0].year - 1, times[-1].year + 2)
        )
    except NotImplementedError:
        raise InputError(
            f"No holidays are known for --country {country}. Give a code such as CN, US or DE-SH."
        ) from None
    length = max(round((times[-1] - times[0]) / (len(times) - 1) / _DAY), 1)
    covered = times.to_numpy().astype("datetime64[D]")[:, None] + np.arange(length)
    if times.is_month_end.all():
        covered -= length - 1

    def share(dates: list[datetime.date], shift: int = 0) -> Floats:
        return np.asarray(np.isin(covered + shift, np.array(dates, dtype="datetime64[D]")).mean(axis=1))

    return np.column_stack([*(share(list(days), shift) for shift in (0, 1, -1)), share(list(days.weekend_workdays))])
