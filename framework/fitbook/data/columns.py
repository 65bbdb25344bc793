"""The type and values of each column, decided once for the whole column."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitbook.data import numerals
from fitbook.data.cells import (
    BOOLEAN,
    MISSING,
    MISSING_VALUE,
    Cells,
    Mask,
    among,
    blanked,
    from_series,
    matches,
    plain_forms,
    spread,
    to_series,
)
from fitbook.data.date_columns import dates_in_numbers, read_dates, without_zones
from fitbook.data.distinct import Distinct, Unreadable
from fitbook.data.kinds import WORDS, plain_type
from fitbook.data.labels import as_labels
from fitbook.data.names import named_like_identifier
from fitbook.data.remarks import Remarks
from fitbook.settings import ReadSettings

_EXACT_WHOLE_NUMBERS = 2**53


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

    def read(self, name: str, *, text: bool = False, numbers: bool = False, may_be_text: bool = False) -> pd.Series:
        column = self.columns[name]
        if isinstance(column, pd.Series):
            if not (numbers and column.dtype == "str"):
                return as_labels(column) if text else self._from_series(name, column, numbers)
            column = from_series(column)
        elif column.type == WORDS:
            if not numbers:
                return to_series(self._text(name, column.dictionary).cast(pa.large_string()).take(column.indices))
            column = column.dictionary_decode()
        if not text:
            sample = spread(column)
            kind = plain_type(sample.filter(~self._is_missing(sample)))
            try:
                values = self._read_plain(name, column, kind, numbers)
                if values is None and (numbers or kind != WORDS):
                    values = self._read_written(name, column, numbers)
                if values is not None:
                    return values
            except Unreadable as problem:
                if not may_be_text:
                    self.problems[name] = str(problem)
                    self.unread_dates.update([name] if problem.of_dates else [])
        return to_series(self._text(name, column))

    def _text(self, name: str, cells: Cells) -> Cells:
        cells = self._without_marks(cells)
        if among(cells, ["None"]).any():
            self.remarks.add("none", name)
        labels = spread(cells, 5_000).unique().drop_null()
        if len(labels) <= 100 and len(pc.utf8_lower(plain_forms(labels)).unique()) < len(labels):
            self.remarks.add("case", name)
        return cells

    def _from_series(self, name: str, column: pd.Series, numbers: bool) -> pd.Series:
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            wall = column.dt.tz_localize(None).to_numpy("M8[us]")
            offset = (wall - column.dt.tz_convert(None).to_numpy("M8[us]")) / np.timedelta64(1, "us")
            return pd.Series(without_zones(name, wall, offset, self.settings, self.remarks))
        if column.dtype.kind not in "if":
            return column
        return self._finish_numbers(name, column, numbers)

    def _without_marks(self, cells: Cells) -> Cells:
        missing = among(cells, self.marks)
        if missing.any():
            self.remarks.add("missing", *filter(None, cells.filter(missing).unique().to_pylist()))
        return blanked(cells, missing)

    def _read_plain(self, name: str, cells: Cells, kind: Any, numbers: bool) -> pd.Series | None:
        """Plain numbers and ISO dates by one cast, or None if some cell is not like the sample."""
        with suppress(pa.ArrowInvalid):
            if kind == pa.timestamp("us") and not numbers:
                return pd.Series(np.array(self._without_marks(cells).cast(kind)))
            # Arrow would also read 007 and 0x1F as whole numbers.
            if kind == pa.float64() or (kind == pa.int64() and not _any_padded(cells)):
                return self._finish_numbers(name, pd.Series(np.asarray(self._without_marks(cells).cast(kind))), numbers)
        return None

    def _read_written(self, name: str, cells: Cells, numbers: bool) -> pd.Series | None:
        """Values in any other form, or None for text."""
        encoded = cells.fill_null("").dictionary_encode()
        codes, missing = np.asarray(encoded.indices, dtype=np.intp), self._is_missing(encoded.dictionary)
        counts = np.where(missing, 0, np.bincount(codes))
        column = Distinct(name, blanked(plain_forms(encoded.dictionary), missing), codes, counts, self.lines)
        if not column.rows(~matches(column.cells, BOOLEAN)) and counts.any():
            flags = pd.Series(pd.arrays.BooleanArray(matches(column.cells, "(?i)true")[codes], missing[codes]))
            values: pd.Series | None = flags if missing.any() else flags.astype(bool)
        else:
            values = self._read_numbers(column, numbers)
            values = read_dates(column, self.settings, self.remarks) if values is None else values
        if values is not None:
            self.remarks.add("missing", *filter(None, encoded.dictionary.filter(missing).to_pylist()))
        return values

    def _is_missing(self, cells: Cells) -> Mask:
        return among(cells.fill_null(""), self.marks) | among(pc.utf8_lower(cells), MISSING_VALUE)

    def _read_numbers(self, column: Distinct, required: bool) -> pd.Series | None:
        name, cells = column.name, column.cells
        if not required:
            if column.rows(numerals.look_like_numbers(cells)) < column.counts.sum() / 2:
                return None
            if _holds_codes(column):
                self.remarks.add("digits", name)
                return None
        point, comma = numerals.parse_numbers(cells, "point"), numerals.parse_numbers(cells, "comma")
        fit_point, fit_comma = column.rows(~np.isnan(point)), column.rows(~np.isnan(comma))
        decimal = "comma" if fit_comma > fit_point else "point"
        two_ways = matches(cells, ".*[.,].*") & ~np.isnan(point) & ~np.isnan(comma)
        if (fit_point == fit_comma or self.settings.decimal) and column.rows(two_ways):
            decimal = self.settings.decimal or self._decimal_from_elsewhere(column, two_ways)
        values = comma if decimal == "comma" else point
        if column.rows(strays := np.isnan(values)):
            cell, where = column.first(strays)
            if not column.rows(np.isnan(point) & np.isnan(comma)):
                raise Unreadable(
                    f"The column {name!r} mixes decimal points and decimal commas, as in {where}. "
                    "Write them in one way, or name the column in --exclude or --categorical."
                )
            if required or column.only_few(strays):
                raise Unreadable(
                    f"The column {name!r} should hold numbers, but has {where}. Correct the cell, give "
                    f'--missing-value="{cell}" if it means a blank, or name the column in --exclude or --categorical.'
                )
            if (~strays).sum() > 10:
                self.remarks.add("mixed", f"{name} ({cell})")
            return None
        if decimal == "comma":
            self.remarks.conventions["decimal"].add(decimal)
            self.remarks.add("decimal comma", name)
        elif column.rows(matches(cells, ".*,.*")):
            self.remarks.conventions["decimal"].add(decimal)
            self.remarks.add("thousands", name)
        for remark, pattern in (("percent", ".*%.*"), ("suffix", r".*\d ?(?:[kKMB](?:[^rč].*)?|[千百万亿萬億].*)")):
            if column.rows(matches(cells, pattern)):
                self.remarks.add(remark, name)
        return self._finish_numbers(name, pd.Series(values[column.codes], copy=False), required)

    def _decimal_from_elsewhere(self, column: Distinct, two_ways: Mask) -> str:
        if len(self._decimal_marks) == 1:
            return next(iter(self._decimal_marks))
        cell, where = column.first(two_ways)
        # Where the comma is the decimal mark, spreadsheets separate cells with semicolons. And 980 beside 1.020,
        # with never one or two decimals, is how thousands look.
        doubtful = self.separator == ";" or "," in cell or (column.rows(two_ways) > 4 and column.rows(~two_ways))
        if not self._decimal_marks and (self.separator == "," or not doubtful):
            return "point"
        raise Unreadable(
            f"In the column {column.name!r}, {where} can be read with a decimal mark or a thousands separator. "
            "Give --decimal point or --decimal comma."
        )

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks of the columns that can be read in one way only."""
        marks = set()
        for cells in self.columns.values():
            if isinstance(cells, pd.Series):
                marks.update(["point"] if cells.dtype.kind == "f" and (cells % 1 > 0).any() else [])
            elif cells.type != WORDS:
                sample = plain_forms(spread(cells))
                present = ~self._is_missing(sample)
                fits = [
                    mark
                    for mark in ("point", "comma")
                    if not np.isnan(numerals.parse_numbers(sample, mark)[present]).any()
                ]
                marks.update(fits if len(fits) == 1 else [])
        return marks

    def _finish_numbers(self, name: str, column: pd.Series, required: bool) -> pd.Series:
        values = as_given = column.to_numpy()
        if values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
            self.remarks.add("infinite", name)
            values = np.where(infinite, np.nan, values)
        if len(self.missing_numbers) and (marked := np.isin(values, self.missing_numbers)).any():
            self.remarks.add("missing", *(f"{value:g}" for value in np.unique(values[marked])))
            values = np.where(marked, np.nan, values)
        if not required and (stamps := dates_in_numbers(name, values)) is not None:
            self.remarks.add("number dates", name)
            return pd.Series(stamps)
        if values.dtype.kind == "f" and _all_whole(values[:100]) and _all_whole(values):
            values = values.astype(np.int64)
        return column if values is as_given else pd.Series(values, copy=False)


def _all_whole(values: NDArray[Any]) -> bool:
    return bool((values == np.rint(values)).all() and abs(values).max() < _EXACT_WHOLE_NUMBERS)


def _any_padded(cells: Cells) -> bool:
    return bool(pc.any(pc.and_(pc.starts_with(cells, "0"), pc.not_equal(cells, "0"))).as_py())


def _holds_codes(column: Distinct) -> bool:
    """Whether the digits are identifiers, which a number would rob of leading zeros or of their last digits."""
    padded, long = matches(column.cells, r"0\d+"), matches(column.cells, r"\d{16,}")
    if not column.rows(padded | long) or column.rows(matches(column.cells, r".*\d[.,]\d.*")):
        return False
    one_length = len(pc.utf8_length(column.cells).drop_null().unique()) == 1
    return one_length or named_like_identifier(column.name) or (bool(padded.any()) and not column.only_few(padded))
