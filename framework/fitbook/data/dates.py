"""Dates and times of day as people write them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitbook.data.cells import Cells, Mask, among, groups, matches, to_floats, to_mask

Stamps: TypeAlias = NDArray[np.datetime64]
Floats: TypeAlias = NDArray[np.float64]

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3_600 * SECOND, 86_400 * SECOND
ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?"

# In English, German and French.
_MONTHS = (
    "jan|january|januar|janv|janvier",
    "feb|february|februar|févr|février",
    "mar|march|mär|mrz|märz|mars",
    "apr|april|avr|avril",
    "may|mai",
    "jun|june|juni|juin",
    "jul|july|juli|juil|juillet",
    "aug|august|août",
    "sep|sept|september|septembre",
    "oct|october|okt|oktober|octobre",
    "nov|november|novembre",
    "dec|december|dez|dezember|déc|décembre",
)
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_QUARTERS = ("1|一", "2|二", "3|三", "4|四")
_YEAR, _ANY_YEAR, _DAY = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATES = (
    rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?) ?[日号號]?",
    rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_ANY_YEAR}",
    rf"{_YEAR} ?[-/年m] ?(?P<month>\d\d?) ?(?:月份?)?",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<month>\d\d?)[-/]{_YEAR}",
    rf"{_DAY}[-/. ]*{_MONTH}[-/, ]*{_ANY_YEAR}",
    rf"{_MONTH}[-/ ]{_DAY}[-/, ]+{_ANY_YEAR}",
    rf"{_MONTH}[-/, ]*{_ANY_YEAR}",
    rf"{_YEAR}[-/ ]{_MONTH}(?:[-/ ]{_DAY})?",
    rf"{_YEAR}(?:[- ]?q|年第?)(?P<quarter>[1-4一二三四])(?:季度?)?",
    rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
    rf"{_YEAR}年",
)
_CLOCK = (
    r"(?P<half>上午|下午)? ?(?P<hour>\d\d?)"
    r"(?:[:.时点](?P<minute>\d\d?)分?(?:[:.]?(?P<seconds>\d\d(?:[.,]\d+)?)秒?)?|[时点])"
    r" ?(?:(?P<meridiem>[ap]m)|uhr)?"
)
_ZONE = r"(?P<zone>z|utc|gmt|(?:utc|gmt)?(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\(?(?:星期|周|週)[一二三四五六日天]\)?)"
_STAMP = rf"(?:{_WEEKDAY},? )?(?P<date>.+?)(?: ?{_WEEKDAY})?(?:(?:,? +|[t_日]){_CLOCK} ?{_ZONE}?)?"


@dataclass(frozen=True)
class WrittenDates:
    """The fields of each cell, NaN where it has none. `first` and `second` are a day and a month in either order."""

    year: Floats
    month: Floats
    day: Floats
    first: Floats
    second: Floats
    clock: Floats
    offset: Floats
    """From UTC. Like `clock`, in microseconds."""

    def stamps(self, order: str) -> Stamps:
        """The wall-clock stamps when 01/02/03 is read in this order: "dmy", "mdy" or "ymd"."""
        fields = dict(zip(order, (self.first, self.second, self.year), strict=True))
        year, month, day = (
            np.where(np.isnan(self.first), sure, fields[letter])
            for letter, sure in zip("ymd", (self.year, self.month, self.day), strict=True)
        )
        # Two-digit years run from 1950 to 2049.
        return assemble(year + np.select([year < 50, year < 100], [2000, 1900]), month, day, self.clock)


def look_like_dates(cells: Cells) -> Mask:
    return matches(groups(pc.utf8_lower(cells), _STAMP)["date"], "|".join(_DATES))


def parse_dates(cells: Cells) -> WrittenDates:
    stamp = groups(pc.utf8_lower(cells), _STAMP)
    encoded = stamp["date"].fill_null("").dictionary_encode()
    dates = encoded.dictionary
    fields = {name: np.full(len(dates), np.nan) for name in ("year", "month", "day", "first", "second")}
    for pattern in _DATES:
        unread = np.flatnonzero(np.isnan(fields["year"]))
        if not len(unread):
            break
        fields["month"][unread] = fields["day"][unread] = 1
        for name, found in groups(dates.take(unread), pattern).items():
            if name == "name":
                fields["month"][unread] = _position(found, _MONTHS) + 1
            elif name == "quarter":
                fields["month"][unread] = _position(found, _QUARTERS) * 3 + 1
            else:
                fields[name][unread] = to_floats(found, absent=1)
    offset = to_floats(stamp["zone_hours"], 0) * HOUR + to_floats(stamp["zone_minutes"], 0) * MINUTE
    offset[among(stamp["sign"], "-")] *= -1
    offset[among(stamp["zone"], [""])] = np.nan
    codes = np.asarray(encoded.indices)
    return WrittenDates(**{name: values[codes] for name, values in fields.items()}, clock=_clock(stamp), offset=offset)


def parse_clocks(cells: Cells) -> Floats:
    """Microseconds since midnight, or NaN for a cell that is not a time of day."""
    return _clock(groups(pc.utf8_lower(cells), _CLOCK))


def _clock(found: dict[str, Cells]) -> Floats:
    hour, minute = to_floats(found["hour"], 0), to_floats(found["minute"], 0)
    seconds = to_floats(pc.replace_substring(found["seconds"], ",", "."), 0)
    half = pc.binary_join_element_wise(found["half"], found["meridiem"], "")
    hour = np.where(to_mask(pc.not_equal(half, "")), hour % 12 + 12 * among(half, ["pm", "下午"]), hour)
    clock = np.round(hour * HOUR + minute * MINUTE + seconds * SECOND)
    return np.where((clock <= DAY) & (minute < 60) & (seconds < 61), clock, np.nan)


def _position(cells: Cells, patterns: Sequence[str]) -> Floats:
    return np.select([matches(cells, pattern) for pattern in patterns], list(np.arange(len(patterns))), np.nan)


def assemble(year: Floats, month: Floats | float, day: Floats | float, clock: Floats | float = 0) -> Stamps:
    """Stamps from their fields; NaT where there is no such date."""
    valid = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31) & (clock >= 0)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("M8[M]")
    days = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype(np.int64)
    stamps = days + np.where(valid, clock, 0).astype(np.int64).astype("m8[us]")
    return np.where(valid & (days.astype("M8[M]") == months), stamps, np.datetime64("NaT", "us"))


def compact_dates(numbers: NDArray[Any]) -> Stamps | None:
    """Whole numbers such as 202106, 20210628 or 202106281830 as stamps, if that is what all of them are."""
    if (numbers[:100] < 190_001).any():
        return None
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    digits = next((count for count in (6, 8, 10, 12, 14) if 19e-2 * 10**count <= low <= high < 21e-2 * 10**count), 0)
    if not digits:
        return None
    padded = (numbers * 100.0 + 1 if digits == 6 else numbers) * 10.0 ** (14 - max(digits, 8))
    month, day, hour, minute, second = (padded // 10**power % 100 for power in (8, 6, 4, 2, 0))
    valid = (hour <= 24) & (minute < 60) & (second < 60) & (numbers % 1 == 0)
    clock = hour * HOUR + minute * MINUTE + second * SECOND
    stamps = assemble(np.where(valid, padded // 1e10, np.nan), month, day, clock)
    return stamps if (np.isnat(stamps) == np.isnan(numbers)).all() else None


def dotted_months(numbers: NDArray[Any]) -> Stamps | None:
    """2021.06 or 6.2021 as months, if that is what all of them are. Taken as numbers, they would sort wrongly."""
    if not (numbers[:100] % 1 > 0).any():
        return None
    whole = np.floor(numbers)
    for scale in (100, 10_000):
        digits = np.round((numbers - whole) * scale, 6)
        year, month = (whole, digits) if scale == 100 else (digits, whole)
        stamps = assemble(np.where((year >= 1900) & (year < 2100) & (digits % 1 == 0), year, np.nan), month, 1)
        # 1.2 alone is not January 2000.
        if (np.isnat(stamps) == np.isnan(numbers)).all() and (digits % 100 > 0).any():
            return stamps
    return None


def on_one_clock(wall: Stamps, offset: Floats, hours: float | None) -> tuple[Stamps, float | None]:
    """Stamps without zones, and the hours from UTC of their clock: None if each kept the time on its own.

    Daily data keeps its dates. Other data moves to the clock of its latest stamp, so that a clock change leaves
    neither repeats nor holes, and what follows the data is in local time.
    """
    zoned = ~np.isnan(offset) & ~np.isnat(wall)
    if hours is None:
        ticks = wall[zoned].astype(np.int64)
        if len(np.unique(ticks % DAY)) <= 1:
            return wall, None
        hours = float(offset[zoned][np.argmax(ticks - offset[zoned])] / HOUR)
    return wall + np.where(zoned, hours * HOUR - offset, 0).astype(np.int64).astype("m8[us]"), hours
