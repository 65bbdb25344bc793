"""One time stamp a row, from the one or more columns that spell it, and back."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fitbook.data.cells import to_cells
from fitbook.data.dates import (
    HOUR,
    MINUTE,
    SECOND,
    Floats,
    assemble,
    compact_dates,
    dotted_months,
    look_like_dates,
    parse_clocks,
)
from fitbook.data.names import quoted
from fitbook.data.table import Table
from fitbook.errors import InputError

_FIELDS = ("year", "month", "day", "hour", "minute", "second")
_FIELD_NAMES = {
    "year": "year|yr|年份?|年度",
    "quarter": "quarter|qtr|q|季度?",
    "month": "month|mnth|mon?|月份?",
    "day": "day|日",
    "hour": "hour|hr|小?时",
    "minute": "minute|min|分钟?",
}
_RANGES = {
    "year": (1000, 9999),
    "quarter": (1, 4),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 24),
    "hhmm": (0, 2400),
}


def stamps_of(table: Table, time: Sequence[str]) -> pd.Series:
    """Stamps with NaT for blanks, or numbers when the time is one plain number column."""
    parts = time_parts(table, time)
    if len(parts) == 1:
        column = table.column(time[0])
        # In a file of a row or two, or under any name, the reader could not tell these from amounts.
        for as_dates in () if column.dtype.kind == "M" else (compact_dates, dotted_months):
            if (stamps := as_dates(column.to_numpy())) is not None:
                return pd.Series(stamps)
        return column
    columns = {part: table.column(name) for name, part in parts.items()}
    fields = {part: _field(column, part) for part, column in columns.items() if part != "date"}
    hhmm = fields.get("hhmm", np.zeros(len(table.frame)))
    hours = fields.get("hour", 0) + fields.get("hour ending", 0) + hhmm // 100
    minutes = fields.get("minute", 0) + hhmm % 100
    clock = fields.get("clock", 0) + hours * HOUR + minutes * MINUTE + fields.get("second", 0) * SECOND
    if "date" in columns:
        return pd.Series(columns["date"].dt.normalize().to_numpy() + clock.round().astype("m8[us]"))
    month = fields["quarter"] * 3 - 2 if "quarter" in fields else fields["month"]
    stamps = assemble(fields["year"], month, fields.get("day", 1), clock)
    impossible = np.isnat(stamps) & ~np.isnan(sum(fields.values()))
    if impossible.any():
        cells = table.frame[list(parts)].iloc[np.argmax(impossible)]
        raise InputError(f"--time: {quoted(parts)} spell a date that does not exist: {', '.join(map(str, cells))}.")
    return pd.Series(stamps)


def time_parts(table: Table, time: Sequence[str]) -> dict[str, str]:
    """What each time column holds: the whole "stamp", or a "date", "clock", "hour", "year" and so on."""
    columns = {table.find(name): table.column(name) for name in time}
    if len(columns) == 1:
        ((name, column),) = columns.items()
        if column.dtype.kind not in "Mif":
            cells = to_cells(column.dropna().unique())
            example = f", such as {cells[np.argmin(look_like_dates(cells))].as_py()[:40]!r}" if len(cells) else ""
            raise InputError(
                f"--time: the column {name!r} holds neither dates nor numbers{example}. "
                "Write dates as 2021-06-28, or give --no-time to keep the file's order."
            )
        return {name: "stamp"}
    dated = [name for name in columns if table.holds_dates(name)]
    others = [name for name in columns if name not in dated]
    by_name = [
        next((part for part, words in _FIELD_NAMES.items() if re.fullmatch(words, name.lower())), "") for name in others
    ]
    by_position = _FIELDS[3:] if dated else _FIELDS
    if len(dated) > 1 or len(others) > len(by_position):
        raise InputError("--time takes a date column, a date and an hour column, or year, month, day and hour columns.")
    trusted = not dated and all(by_name) and "year" in by_name and {"month", "quarter"} & set(by_name)
    parts = dict.fromkeys(dated, "date") | dict(zip(others, by_name if trusted else by_position, strict=False))
    for name in others:
        if parts[name] == "hour":
            parts[name] = _kind_of_hour(columns[name])
    return {name: parts[name] for name in columns}


def split_stamps(stamps: pd.Index, parts: Mapping[str, str]) -> dict[str, Any]:
    """The user's time columns for these stamps."""
    if not isinstance(stamps, pd.DatetimeIndex) or len(parts) < 2:
        return dict.fromkeys(parts, stamps)
    # Hours 1 to 24 end their day, so hour 24 belongs to the date before.
    moments = stamps - pd.Timedelta(hours=int("hour ending" in parts.values()))

    def column(part: str) -> Any:
        match part:
            case "date":
                return moments.normalize()
            case "clock":
                return moments.strftime("%H:%M:%S")
            case "hour ending":
                return moments.hour.astype(np.int64) + 1
            case "hhmm":
                return (moments.hour * 100 + moments.minute).astype(np.int64)
        return getattr(moments, part).astype(np.int64)

    return {name: column(part) for name, part in parts.items()}


def holds_clocks(column: pd.Series) -> bool:
    if column.dtype != "str" or np.isnan(parse_clocks(to_cells(column.dropna().head(1)))).all():
        return False
    return not np.isnan(parse_clocks(to_cells(column.dropna().unique()))).any()


def _kind_of_hour(column: pd.Series) -> str:
    numbers = pd.to_numeric(column.drop_duplicates(), errors="coerce")
    if column.dtype == "str" and numbers.isna().all():
        return "clock"
    if numbers.max() >= 100 and not (numbers % 100 >= 60).any():
        return "hhmm"
    return "hour ending" if numbers.max() == 24 and numbers.min() >= 1 else "hour"


def _field(column: pd.Series, part: str) -> Floats:
    codes, distinct = pd.factorize(column)
    if part == "clock":
        values = parse_clocks(to_cells(distinct))
        wrong = np.isnan(values)
    else:
        values = pd.to_numeric(pd.Series(distinct), errors="coerce").to_numpy(float)
        low, high = _RANGES.get(part.removesuffix(" ending"), (0, 59))
        wrong = ~((values >= low) & (values <= high))
    if wrong.any():
        meaning = {"clock": "time of day", "hhmm": "time of day", "hour ending": "hour"}.get(part, part)
        raise InputError(
            f"--time: the column {column.name!r} should hold the {meaning}, but has {str(distinct[wrong][0])!r}. "
            "Name a date and an hour column, or year, month, day and hour columns in that order."
        )
    return np.asarray(np.append(values, np.nan)[codes])
