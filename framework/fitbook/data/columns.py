"""The type and values of each column, decided once for the whole column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitbook.data import dates, numerals
from fitbook.data.cells import (
    BOOLEAN,
    MISSING,
    MISSING_VALUE,
    Cells,
    Mask,
    among,
    blanked,
    matches,
    plain_forms,
    spread,
    to_series,
)
from fitbook.data.dates import Floats, Stamps
from fitbook.data.names import named_like_date, named_like_identifier
from fitbook.data.remarks import Remarks
from fitbook.settings import ReadSettings

_EXACT_WHOLE_NUMBERS = 2**53


class _Unreadable(Exception):
    """A column that is neither plain text nor safely anything else."""

    def __init__(self, message: str, *, of_dates: bool = False) -> None:
        super().__init__(message)
        self.of_dates = of_dates


@dataclass(frozen=True)
class _Distinct:
    """A column's distinct cells, so that each is parsed once."""

    name: str
    cells: Cells
    codes: NDArray[np.intp]
    """Each row's place in `cells`."""
    counts: NDArray[np.intp]
    """The rows that hold each cell; 0 for a mark of a missing value."""
    lines: NDArray[np.intp]

    def rows(self, which: Mask) -> int:
        return int(self.counts[which].sum())

    def first(self, which: Mask) -> tuple[str, str]:
        """The first of these cells, and words that point to it."""
        row = int(np.argmax((which & (self.counts > 0))[self.codes]))
        cell = self.cells[self.codes[row]].as_py()[:40]
        return cell, f"{cell!r} in row {self.lines[row]:,}"

    def only_few(self, strays: Mask) -> bool:
        """Whether the cells that do not fit are slips, rather than categories such as the a and b among 0, a and b."""
        wrong, fitting = self.rows(strays), int((~strays & (self.counts > 0)).sum())
        return (wrong < 0.01 * self.counts.sum() and fitting >= 2) or (wrong <= 2 and fitting >= 8)


class ColumnReader:
    """Reads the columns of one table, and keeps what was decided and what could not be."""

    def __init__(
        self, columns: Mapping[str, Any], lines: NDArray[np.intp], settings: ReadSettings, separator: str | None
    ) -> None:
        """A column is trimmed `Cells`, or a Series of numbers, booleans, stamps or categories."""
        self.columns, self.lines, self.settings, self.separator = columns, lines, settings, separator
        self.marks = [*MISSING, *settings.missing_value]
        self.missing_numbers = numerals.parse_numbers(pa.array(settings.missing_value, pa.string()), "point")
        self.remarks = Remarks()
        self.problems: dict[str, str] = {}
        self.unread_dates: set[str] = set()
        self.conventions: defaultdict[str, set[Any]] = defaultdict(set)

    def read(self, name: str, *, text: bool = False, numbers: bool = False, may_be_text: bool = False) -> pd.Series:
        column = self.columns[name]
        if isinstance(column, pd.Series):
            return self._from_series(name, column, numbers)
        if not text:
            try:
                values = self._read_plain(name, column, numbers)
                values = self._read_written(name, column, numbers) if values is None else values
                if values is not None:
                    return values
            except _Unreadable as problem:
                if not may_be_text:
                    self.problems[name] = str(problem)
                    self.unread_dates.update([name] if problem.of_dates else [])
        return to_series(self._without_marks(column))

    def _from_series(self, name: str, column: pd.Series, numbers: bool) -> pd.Series:
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            wall = column.dt.tz_localize(None).to_numpy("M8[us]")
            offset = (wall - column.dt.tz_convert(None).to_numpy("M8[us]")) / np.timedelta64(1, "us")
            return pd.Series(self._without_zones(name, wall, offset))
        return self._finish_numbers(name, column.to_numpy(), numbers) if column.dtype.kind in "if" else column

    def _without_marks(self, cells: Cells) -> Cells:
        missing = among(cells, self.marks)
        if missing.any():
            self.remarks.add("missing", *filter(None, cells.filter(missing).unique().to_pylist()))
        return blanked(cells, missing)

    def _read_plain(self, name: str, cells: Cells, numbers: bool) -> pd.Series | None:
        """The fast way, for columns of plain numbers or ISO dates. A sample says which cast is worth trying."""
        sample = spread(cells)
        sample = sample.filter(~among(sample, self.marks)).drop_null()
        whole = matches(sample, numerals.WHOLE)
        with suppress(pa.ArrowInvalid):
            if whole.all():
                cells = self._without_marks(cells)
                values = cells.cast(pa.int64())
                # Arrow also reads 007 and 0x1F.
                padded = pc.any(pc.and_(pc.starts_with(cells, "0"), pc.not_equal(cells, "0"))).as_py()
                if not padded and (not values.null_count or (pc.max(values).as_py() or 0) < _EXACT_WHOLE_NUMBERS):
                    return self._finish_numbers(name, np.asarray(values), numbers)
            elif matches(sample, numerals.PLAIN).all() and not (whole | matches(sample, numerals.TWO_WAYS)).all():
                return self._finish_numbers(name, np.asarray(self._without_marks(cells).cast(pa.float64())), numbers)
            elif not numbers and matches(sample, dates.ISO).all():
                return pd.Series(np.array(self._without_marks(cells).cast(pa.timestamp("us"))))
        return None

    def _read_written(self, name: str, cells: Cells, numbers: bool) -> pd.Series | None:
        """Values in any other form, or None for text."""
        sample = plain_forms(spread(cells))
        sample = sample.filter(~self._is_missing(sample))
        if not numbers and len(sample) > 50 and matches(sample, rf"(?s).*\d.*|{BOOLEAN}").mean() < 0.3:
            return None
        encoded = cells.fill_null("").dictionary_encode()
        codes, missing = np.asarray(encoded.indices, dtype=np.intp), self._is_missing(encoded.dictionary)
        counts = np.where(missing, 0, np.bincount(codes))
        column = _Distinct(name, blanked(plain_forms(encoded.dictionary), missing), codes, counts, self.lines)
        if not column.rows(~matches(column.cells, BOOLEAN)) and counts.any():
            flags = pd.Series(pd.arrays.BooleanArray(matches(column.cells, "(?i)true")[codes], missing[codes]))
            values: pd.Series | None = flags if missing.any() else flags.astype(bool)
        else:
            values = self._read_numbers(column, numbers)
            values = self._read_dates(column) if values is None else values
        if values is not None:
            self.remarks.add("missing", *filter(None, encoded.dictionary.filter(missing).to_pylist()))
        return values

    def _is_missing(self, cells: Cells) -> Mask:
        return among(cells.fill_null(""), self.marks) | among(pc.utf8_lower(cells), MISSING_VALUE)

    def _read_numbers(self, column: _Distinct, required: bool) -> pd.Series | None:
        name, cells = column.name, column.cells
        if not required:
            if column.rows(numerals.look_like_numbers(cells)) < column.counts.sum() / 2:
                return None
            if column.rows(matches(cells, numerals.IDENTIFIER)) and not column.rows(matches(cells, r".*\d[.,]\d.*")):
                self.remarks.add("digits", name)
                return None
        point, comma = numerals.parse_numbers(cells, "point"), numerals.parse_numbers(cells, "comma")
        fit_point, fit_comma = column.rows(~np.isnan(point)), column.rows(~np.isnan(comma))
        decimal = "comma" if fit_comma > fit_point else "point"
        if fit_point == fit_comma and column.rows(two_ways := abs(point - comma) > 0):
            decimal = self._decimal_from_elsewhere(column, two_ways)
        values = comma if decimal == "comma" else point
        if column.rows(strays := np.isnan(values)):
            cell, where = column.first(strays)
            if required or column.only_few(strays):
                raise _Unreadable(
                    f"The column {name!r} holds numbers, but also {where}. Correct the cell, give "
                    f'--missing-value="{cell}" if it means a blank, or name the column in --exclude or --categorical.'
                )
            if (~strays).sum() > 10:
                self.remarks.add("mixed", f"{name} ({cell})")
            return None
        if decimal == "comma":
            self.conventions["decimal"].add(decimal)
            self.remarks.add("decimal comma", name)
        elif column.rows(matches(cells, ".*,.*")):
            self.conventions["decimal"].add(decimal)
            self.remarks.add("thousands", name)
        for remark, pattern in (("percent", ".*%.*"), ("suffix", r".*\d ?[kKMB千百万亿].*")):
            if column.rows(matches(cells, pattern)):
                self.remarks.add(remark, name)
        return self._finish_numbers(name, values[column.codes], required)

    def _decimal_from_elsewhere(self, column: _Distinct, two_ways: Mask) -> str:
        if self.settings.decimal:
            return self.settings.decimal
        if len(self._decimal_marks) == 1:
            return next(iter(self._decimal_marks))
        cell, where = column.first(two_ways)
        # Where the comma is the decimal mark, spreadsheets separate cells with semicolons.
        if not self._decimal_marks and (self.separator == "," or ("." in cell and self.separator != ";")):
            return "point"
        raise _Unreadable(
            f"In the column {column.name!r}, {where} can be read with a decimal mark or a thousands separator. "
            "Give --decimal point or --decimal comma."
        )

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks of the columns that can be read in one way only."""
        marks = set()
        for cells in self.columns.values():
            if not isinstance(cells, pd.Series):
                sample = plain_forms(spread(cells))
                present = ~self._is_missing(sample)
                fits = [
                    mark
                    for mark in ("point", "comma")
                    if not np.isnan(numerals.parse_numbers(sample, mark)[present]).any()
                ]
                marks.update(fits if len(fits) == 1 else [])
        return marks

    def _finish_numbers(self, name: str, values: NDArray[Any], required: bool) -> pd.Series:
        if (infinite := np.isinf(values)).any():
            self.remarks.add("infinite", name)
        if (marked := np.isin(values, self.missing_numbers)).any():
            self.remarks.add("missing", *(f"{value:g}" for value in np.unique(values[marked])))
        if (blank := infinite | marked).any():
            values = np.where(blank, np.nan, values)
        if not required and (stamps := self._as_dates(name, values)) is not None:
            self.remarks.add("number dates", name)
            return pd.Series(stamps)
        if values.dtype.kind == "f" and (values == np.rint(values)).all() and abs(values).max() < _EXACT_WHOLE_NUMBERS:
            values = values.astype(np.int64)
        return pd.Series(values)

    def _as_dates(self, name: str, values: NDArray[Any]) -> Stamps | None:
        """20210628 and its kin, and a spreadsheet's day numbers under a name that says "date"."""
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if not 10_000 <= low <= high < 1e14 or named_like_identifier(name):
            return None
        if high < 73_000 and name.casefold() in ("date", "datetime", "日期"):
            seconds = np.round(values * 86_400.0).astype("m8[s]")
            return np.asarray(np.datetime64("1899-12-30", "us") + seconds)
        digits = len(str(int(low)))
        if digits not in (6, 8, 10, 12, 14) or not 19 <= low // 10 ** (digits - 2) <= high // 10 ** (digits - 2) <= 20:
            return None
        stamps = dates.compact_dates(values.astype(float), digits)
        # A few amounts or codes can be dates by chance.
        plausible = named_like_date(name) or len(np.unique(stamps)) >= (3 if digits == 8 else 13)
        return stamps if plausible and (np.isnat(stamps) == np.isnan(values)).all() else None

    def _read_dates(self, column: _Distinct) -> pd.Series | None:
        if not dates.look_like_dates(spread(column.cells)).any():
            return None
        written = dates.parse_dates(column.cells)
        readings = {order: written.stamps(order) for order in ("dmy", "mdy")}
        strays = np.isnat(readings["dmy"]) & np.isnat(readings["mdy"])
        if column.rows(strays) and not (column.only_few(strays) or column.rows(strays) <= column.counts.sum() / 10):
            return None
        order = self._date_order(column, written, readings) if column.rows(~np.isnan(written.first)) else "dmy"
        stamps = written.stamps(order)
        if column.rows(strays := np.isnat(stamps)):
            cell, where = column.first(strays)
            way = {"dmy": " day-first", "mdy": " month-first"}.get(order, "") if column.rows(written.first > 0) else ""
            raise _Unreadable(
                f"The column {column.name!r} holds{way} dates, but also {where}. "
                f'Correct the cell, or give --missing-value="{cell}" if it means a blank.',
                of_dates=True,
            )
        if column.rows(~np.isnan(written.offset)):
            stamps = self._without_zones(column.name, stamps, written.offset)
        return pd.Series(stamps[column.codes])

    def _date_order(self, column: _Distinct, written: dates.WrittenDates, readings: dict[str, Stamps]) -> str:
        if self.settings.day_first is not None:
            return "dmy" if self.settings.day_first else "mdy"
        misfits = {order: column.rows(np.isnat(stamps)) for order, stamps in readings.items()}
        order = min(misfits, key=misfits.__getitem__)
        if not column.rows(written.year >= 100) and not column.rows(np.isnat(year_first := written.stamps("ymd"))):
            # Read the wrong way round, the days of 21/06/28 scatter over decades.
            spans = [np.ptp(stamps[~np.isnat(stamps)]) for stamps in (year_first, readings[order])]
            if spans[0] * 2 < spans[1]:
                self.remarks.add("ymd", column.name)
                return "ymd"
        differ = (readings["dmy"] < readings["mdy"]) | (readings["dmy"] > readings["mdy"])
        if misfits["dmy"] != misfits["mdy"]:
            self.remarks.add(order, column.name)
            self.conventions["day_first"].add(order == "dmy")
        elif column.rows(differ):
            raise _Unreadable(
                f"In the column {column.name!r}, {column.first(differ)[1]} can have its day or its month first. "
                "Give --day-first or --month-first.",
                of_dates=True,
            )
        return order

    def _without_zones(self, name: str, wall: Stamps, offset: Floats) -> Stamps:
        stamps, hours = dates.on_one_clock(wall, offset, self.settings.utc_offset)
        self.remarks.add("zone", name if hours is None else f"{name} (UTC{hours:+g})")
        self.conventions["utc_offset"].update([] if hours is None else [hours])
        return stamps
