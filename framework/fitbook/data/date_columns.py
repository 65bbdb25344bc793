"""Whether a column holds dates, and which way round they are written."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.data import dates
from fitbook.data.cells import spread
from fitbook.data.dates import Floats, Stamps
from fitbook.data.distinct import Distinct, Unreadable
from fitbook.data.names import named_like_date, named_like_identifier
from fitbook.data.remarks import Remarks
from fitbook.settings import ReadSettings

_SERIAL_NAMES = ("date", "datetime", "timestamp", "日期", "时间")


def dates_in_numbers(name: str, values: NDArray[Any]) -> Stamps | None:
    """20210628 and its kin where they plausibly are dates, and day numbers or 2021.06 under a telling name."""
    if name.casefold() in _SERIAL_NAMES and 25_000 <= np.fmin.reduce(values) <= np.fmax.reduce(values) < 60_000:
        return np.asarray(np.datetime64("1899-12-30", "us") + np.round(values * 86_400.0).astype("m8[s]"))
    if named_like_date(name) and (months := dates.dotted_months(values)) is not None:
        return months
    if named_like_identifier(name) or (stamps := dates.compact_dates(values)) is None:
        return None
    # A few amounts or codes can be dates by chance, and more easily so with six digits.
    enough = 13 if np.fmax.reduce(values) < 1e6 else 3
    return stamps if named_like_date(name) or len(pd.unique(stamps)) >= enough else None


def read_dates(column: Distinct, settings: ReadSettings, remarks: Remarks) -> pd.Series | None:
    if not dates.look_like_dates(spread(column.cells)).any():
        return None
    written = dates.parse_dates(column.cells)
    readings = {order: written.stamps(order) for order in ("dmy", "mdy")}
    strays = np.isnat(readings["dmy"]) & np.isnat(readings["mdy"])
    if column.rows(strays) and not (column.only_few(strays) or column.rows(strays) <= column.counts.sum() / 10):
        return None
    order = (
        _date_order(column, written, readings, settings.day_first, remarks)
        if column.rows(~np.isnan(written.first))
        else "dmy"
    )
    stamps = written.stamps(order)
    if column.rows(strays := np.isnat(stamps)):
        cell, where = column.first(strays)
        way = {"dmy": " day-first", "mdy": " month-first"}.get(order, "") if column.rows(written.first > 0) else ""
        raise Unreadable(
            f"The column {column.name!r} holds{way} dates, but also {where}. "
            f'Correct the cell, or give --missing-value="{cell}" if it means a blank.',
            of_dates=True,
        )
    if column.rows(~np.isnan(written.offset)):
        stamps = without_zones(column.name, stamps, written.offset, settings, remarks)
    return pd.Series(stamps[column.codes])


def _date_order(
    column: Distinct, written: dates.WrittenDates, readings: dict[str, Stamps], day_first: bool | None, remarks: Remarks
) -> str:
    if day_first is not None:
        return "dmy" if day_first else "mdy"
    misfits = {order: column.rows(np.isnat(stamps)) for order, stamps in readings.items()}
    order = min(misfits, key=misfits.__getitem__)
    if not column.rows(written.year >= 100) and not column.rows(np.isnat(year_first := written.stamps("ymd"))):
        # Read the wrong way round, the days of 21/06/28 scatter over decades.
        spans = [np.ptp(stamps[~np.isnat(stamps)].astype(np.int64)) for stamps in (year_first, readings[order])]
        if spans[0] * 2 < spans[1]:
            remarks.add("ymd", column.name)
            return "ymd"
    differ = (readings["dmy"] < readings["mdy"]) | (readings["dmy"] > readings["mdy"])
    if misfits["dmy"] != misfits["mdy"]:
        remarks.add(order, column.name)
        remarks.conventions["day_first"].add(order == "dmy")
    elif column.rows(differ):
        raise Unreadable(
            f"In the column {column.name!r}, {column.first(differ)[1]} can have its day or its month first. "
            "Give --day-first or --month-first.",
            of_dates=True,
        )
    return order


def without_zones(name: str, wall: Stamps, offset: Floats, settings: ReadSettings, remarks: Remarks) -> Stamps:
    stamps, hours = dates.on_one_clock(wall, offset, settings.utc_offset)
    remarks.add("zone", name if hours is None else f"{name} (UTC{hours:+g})")
    remarks.conventions["utc_offset"].update([] if hours is None else [hours])
    return stamps
