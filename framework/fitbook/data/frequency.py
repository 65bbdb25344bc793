"""Finding the calendar that a table's stamps follow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.calendars import Calendar, months_of
from fitbook.data.dates import DAY, HOUR, MINUTE, SECOND, Floats

_WEEK = 7 * DAY
_ROUND_STEPS = np.array(
    [
        *(count * unit for unit in (1_000, SECOND, MINUTE) for count in (1, 2, 5, 10, 15, 20, 30)),
        *(count * 1_000 for count in (50, 100, 200, 250, 500)),
        *(count * HOUR for count in (1, 2, 3, 4, 6, 8, 12, 24)),
        _WEEK,
    ],
    dtype=float,
)
_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_JITTER = 0.21
"""How far from its step a stamp may lie, as a share of the step."""


def infer_calendar(moments: Floats, series: NDArray[np.intp], *, dated: bool) -> Calendar:
    """The first calendar that keeps each series' stamps apart and is not mostly empty."""
    order = np.lexsort((moments, series))
    moments = moments[order]
    follows = (np.diff(series[order]) == 0) & (np.diff(moments) > 0)
    distinct, places = np.unique(moments, return_inverse=True)
    gaps = np.diff(moments)[follows] if follows.any() else np.diff(distinct)
    if not len(gaps):
        return _at_usual_clock(_DAILY, distinct) if dated else Calendar(kind="fixed", origin=float(distinct[0]))
    for calendar in _dated_candidates(distinct, gaps) if dated else _fixed_candidates(distinct, gaps, dated=False):
        snapped = calendar.snap(distinct)
        merged = (np.diff(snapped[places]) == 0)[follows].sum()
        steps = np.unique(snapped)
        # A few merged stamps are the table's fault, and are reported as repeats.
        if merged <= 0.01 * len(gaps) and 2 * len(steps) >= calendar.length(steps):
            return calendar
    return Calendar(kind="irregular", dated=dated, step=_middle(gaps))


def far_off(moments: Floats) -> NDArray[np.bool_]:
    """The few stamps, mistyped as a rule, that lie farther from the rest than the rest is long."""
    distinct = np.unique(moments)
    if len(distinct) < 10:
        return np.zeros(len(moments), dtype=bool)
    few, gaps = max(min(3, len(distinct) // 8), len(distinct) // 50), np.diff(distinct)
    breaks = np.flatnonzero(gaps > max(distinct[-few - 1] - distinct[few], 50 * _middle(gaps)))
    low = distinct[breaks[breaks < few].max(initial=-1) + 1]
    high = distinct[breaks[breaks >= len(gaps) - few].min(initial=len(gaps))]
    return np.asarray((moments < low) | (moments > high))


_DAILY = Calendar("D", 7, 364, "days", dated=True, step=DAY)


def _dated_candidates(distinct: Floats, gaps: Floats) -> Iterator[Calendar]:
    usual = _middle(gaps)
    # Four weeks or thirty days, again and again, are not months.
    even = len(gaps) >= 4 and (gaps == usual).mean() > 0.9 and usual < 360 * DAY
    if usual >= 28 * DAY and not even:
        yield from (_at_usual_clock(calendar, distinct) for calendar in _monthly(distinct))
    if usual < 0.75 * DAY or usual > 1.5 * DAY:
        yield from (calendar for calendar in _fixed_candidates(distinct, gaps, dated=True) if calendar.step != DAY)
    if usual >= 0.75 * DAY:
        daily = _at_usual_clock(_DAILY, distinct)
        yield from _some_weekdays(np.unique(daily.snap(distinct) // DAY), daily)
        yield daily


def _at_usual_clock(calendar: Calendar, distinct: Floats) -> Calendar:
    clock = _origin(distinct, DAY)
    return (
        replace(calendar, clock=clock) if (abs(_off_grid(distinct - clock, DAY)) <= MINUTE).mean() >= 0.9 else calendar
    )


def _monthly(distinct: Floats) -> Iterator[Calendar]:
    months = np.unique(months_of(distinct))
    if len(months) < 2:
        return
    step = int(_commonest(np.diff(months)))
    origin = _commonest(months % step)
    dates = pd.DatetimeIndex(_DAILY.index(distinct))
    days = dates.day.to_numpy(float)
    day = int(_commonest(days))
    fixed_day = (days == np.minimum(day, dates.days_in_month)).mean() > 0.9
    # The first or last trading day of a month stands for its start or end.
    if dates.is_month_end.all() or (not fixed_day and _middle(days) > 25):
        day = 31
    elif not fixed_day and _middle(days) < 5:
        day = 1
    if (months % step == origin).mean() >= 0.9 and (abs(days - day) <= 10).mean() >= 0.9:
        unit = {3: "Q", 12: "Y"}.get(step, "M" if step == 1 else f"{step}M")
        season = 12 // step if step in (1, 3) else 1
        yield Calendar(unit + ("E" if day == 31 else "S"), season, 0, "months", True, step, origin, day)


def _some_weekdays(days: Floats, daily: Calendar) -> Iterator[Calendar]:
    counts = np.bincount(((days + 3) % 7).astype(np.intp), minlength=7)
    is_open = counts > 0.1 * counts.max()
    # One weekend without data may be chance, and so may a few days missing from a sparse table.
    if np.ptp(days) >= 14 and 2 <= is_open.sum() < 7 and counts[is_open].min() >= 2:
        weekmask = "".join(map(str, is_open.astype(int)))
        frequency = "B" if weekmask == "1111100" else "C"
        yield replace(
            daily, frequency=frequency, season=int(is_open.sum()), long_season=0, kind="weekdays", weekmask=weekmask
        )


def _fixed_candidates(distinct: Floats, gaps: Floats, *, dated: bool) -> Iterator[Calendar]:
    steps = []
    for gap in (_middle(gaps), float(np.quantile(gaps, 0.1, method="lower"))):
        nearest = float(_ROUND_STEPS[np.argmin(abs(_ROUND_STEPS - gap))])
        steps += [nearest, gap] if dated and abs(nearest - gap) <= _JITTER * nearest else [gap]
    for step in dict.fromkeys(steps if dated else [float(f"{step:.9g}") for step in steps]):
        origin = _origin(distinct, step) if dated else float(distinct[0])
        if (abs(_off_grid(distinct - origin, step)) <= _JITTER * step).mean() >= 0.9:
            yield _dated_fixed(step, origin) if dated else Calendar(kind="fixed", step=step, origin=origin)


def _origin(distinct: Floats, step: float) -> float:
    offsets = distinct % step
    commonest = _commonest(offsets)
    if (offsets == commonest).mean() >= 0.75:
        return commonest
    # Stamps that jitter are meant to be at the roundest time within their scatter.
    middle = commonest + _middle(_off_grid(offsets - commonest, step))
    scatter = np.quantile(abs(_off_grid(offsets - middle, step)), 0.95)
    grains = _ROUND_STEPS[min(step, DAY) >= _ROUND_STEPS]
    rounded = (round(middle / grain) * grain for grain in np.sort(grains)[::-1])
    return float(next((time for time in rounded if abs(time - middle) <= 1.5 * scatter), middle) % step)


def _dated_fixed(step: float, origin: float) -> Calendar:
    units = (("D", DAY), ("h", HOUR), ("min", MINUTE), ("s", SECOND), ("ms", 1_000), ("us", 1))
    unit, size = next((unit, size) for unit, size in units if step % size == 0)
    frequency, season, long_season = unit if step == size else f"{int(step // size)}{unit}", 1, 0
    if step == _WEEK:
        frequency, season = f"W-{_WEEKDAYS[int(origin // DAY + 3) % 7]}", 52
    elif DAY % step == 0:
        season, long_season = int(DAY // step), int(_WEEK // step)
    return Calendar(frequency, season, long_season, "fixed", True, step, origin)


def _off_grid(moments: Floats, step: float) -> Floats:
    return (moments + step / 2) % step - step / 2


def _middle(values: Floats) -> float:
    return float(np.quantile(values, 0.5, method="lower"))


def _commonest(values: Floats) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[np.argmax(counts)])
