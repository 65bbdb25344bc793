"""Which moments are steps. A moment is a float: microseconds since 1970, or the user's own number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data.dates import DAY, MINUTE, Floats

_A_MONDAY, _FIRST_MONDAY = np.datetime64("1970-01-05"), np.datetime64("0001-01-01")


@dataclass(frozen=True)
class Calendar:
    """A saved model stores this as JSON."""

    frequency: str | None = None
    """As pandas abbreviates it, such as "h", "15min", "D", "B", "W-MON" or "ME"; None without regular dates."""
    season: int = 1
    long_season: int = 0
    kind: Literal["rows", "fixed", "days", "weekdays", "months", "irregular"] = "rows"
    dated: bool = False
    step: float = 1
    """In the unit of a moment, but in months for the kind "months"."""
    origin: float = 0
    """Any one step; for the kind "months", its month counted from 1970."""
    day: int = 1
    """Of the month. 31 is the last, however long the month is."""
    clock: float = 0
    """The time of day of steps that are days or months."""
    weekmask: str = "1111111"
    """The days that are steps, from Monday."""

    @property
    def skips_holidays(self) -> bool:
        return self.kind == "weekdays" and self.weekmask.count("1") == 5

    def snap(self, moments: Floats) -> Floats:
        """The step that each moment belongs to."""
        if self.kind in ("days", "weekdays", "months"):
            # A second before midnight is the next day, if that is when the other stamps are.
            moments = (moments + (0 if self.clock else MINUTE)) // DAY * DAY + self.clock
        if self.kind in ("days", "weekdays"):
            return moments
        return moments if self.kind == "irregular" else self._moments(self._count(moments))

    def length(self, steps: Floats) -> int:
        """About how long the line through these sorted, distinct steps is, without making it."""
        if self.kind == "irregular" or self.skips_holidays:
            return len(steps)
        return int(np.ptp(self._count(steps[[0, -1]]))) + 1

    def line(self, steps: Floats) -> Floats:
        """These sorted, distinct steps and the absent ones between them."""
        if self.kind == "irregular" or self.skips_holidays:
            return steps
        first, last = self._count(steps[[0, -1]])
        line = self._moments(np.arange(first, last + 1))
        return np.union1d(line[line >= steps[0]], steps) if self.kind == "weekdays" else line

    def after(self, last: float, count: int) -> Floats:
        ahead = np.arange(1.0, count + 1)
        if self.kind == "irregular":
            return last + self.step * ahead
        return self._moments(self._count(np.array([last])) + ahead)

    def phase(self, steps: Floats) -> NDArray[np.intp]:
        """Each step's place in the season. It goes by the stamp, so that it is the same in any table."""
        if self.kind in ("rows", "irregular"):
            count = np.arange(len(steps), dtype=float)
        elif self.kind == "months":
            count = months_of(steps) // self.step
        elif self.kind == "weekdays" or not self.dated:
            count = self._count(steps)
        elif self.step == 7 * DAY and self.season == 52:
            # Years are not 52 weeks long, so counting weeks would drift.
            days = _days(steps)
            count = np.minimum((days - days.astype("M8[Y]")).astype(float) // 7, 51)
        else:
            count = (steps - _A_MONDAY.astype(float) * DAY) // self.step
        return (count % self.season).astype(np.intp)

    def _count(self, moments: Floats) -> Floats:
        if self.kind == "weekdays":
            days = np.busday_offset(_days(moments), 0, "backward", self.weekmask)
            # Counting starts before any data, since NumPy counts backwards in another way.
            return np.asarray(np.busday_count(_FIRST_MONDAY, days, self.weekmask), dtype=float)
        lead = 0.5
        if self.dated and self.step == 7 * DAY and (weekday := (self.origin // DAY + 3) % 7) < 5:
            # A holiday moves a weekly stamp to another day of the same working week, even from Friday to Monday.
            lead = (weekday + 1) / 7
        position = months_of(moments) if self.kind == "months" else moments - self.clock
        return np.floor((position - self.origin) / self.step + lead)

    def _moments(self, counts: Floats) -> Floats:
        if self.kind == "weekdays":
            days = np.busday_offset(_FIRST_MONDAY, counts.astype(np.int64), "forward", self.weekmask)
        elif self.kind == "months":
            months = (self.origin + counts * self.step).astype(np.int64).astype("M8[M]")
            days = np.minimum(months.astype("M8[D]") + (self.day - 1), (months + 1).astype("M8[D]") - 1)
        else:
            moments = self.origin + self.clock + counts * self.step
            return moments if self.step % 1 == 0 == self.origin % 1 else moments.round(10)
        return np.asarray(days.astype(float) * DAY + self.clock)

    def index(self, moments: Floats) -> pd.Index:
        if self.dated:
            return pd.DatetimeIndex(moments.astype(np.int64).astype("M8[us]"))
        return pd.Index(moments if (moments % 1).any() else moments.astype(np.int64))


def moments_of(stamps: pd.Series | pd.Index) -> Floats:
    """NaN for a blank."""
    if stamps.dtype.kind != "M":
        return stamps.to_numpy(float)
    values = stamps.to_numpy("M8[us]")
    return np.where(np.isnat(values), np.nan, values.astype(np.int64))


def months_of(moments: Floats) -> Floats:
    return _days(moments).astype("M8[M]").astype(float)


def _days(moments: Floats) -> NDArray[np.datetime64]:
    return (moments // DAY).astype(np.int64).astype("M8[D]")
