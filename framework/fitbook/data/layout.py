"""Where the table lies in a sheet: its header, and the titles, footnotes and empty rows and columns around it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitbook.data.cells import (
    MISSING,
    MISSING_VALUE,
    Cells,
    Mask,
    Sheet,
    among,
    plain_forms,
    to_mask,
    trimmed,
)
from fitbook.data.dates import look_like_dates, parse_clocks
from fitbook.data.kinds import look_like_values
from fitbook.errors import InputError, listing
from fitbook.settings import ReadSettings
from fitbook.wording import Text

_TOP_ROWS, _BOTTOM_ROWS = 100, 40
_TOTAL = re.compile(
    r"(?i)((grand |sub-?)?total[es]?|total g[eé]n[eé]ral|totaal|sum|summ?[ae]|razem|average|mean"
    r"|(ins)?gesamt|gesamtsumme|(gesamt)?ergebnis|[合总總小共]\s*[计計]|[总總]和|汇总|平均值?)\s*[:：]?"
)
_PROSE = re.compile(r"(?is)[#*©注（(].*|(notes?|source)\b.*|.*(：|: ).*|.*:|(\S+ ){4}.*")


@dataclass(frozen=True)
class Body:
    header: list[str]
    columns: list[Cells]
    lines: NDArray[np.intp]
    """Each row's number in the file, from 1."""
    notes: list[str]
    marks: tuple[str, ...] = ()
    """Those for missing values that have been made blanks already."""


class _Glimpse:
    """What kind of thing is in each cell of the first and last rows. Rows are counted within the glimpse."""

    def __init__(self, columns: Sequence[Cells], rows: NDArray[np.intp], marks: Sequence[str]) -> None:
        self.rows = rows
        cells = pa.concat_arrays([column.take(rows) for column in columns]).fill_null("")
        plain = plain_forms(cells)

        def by_row(flags: Mask) -> Mask:
            return flags.reshape(len(columns), len(rows)).T

        self.text = np.asarray(cells).reshape(len(columns), len(rows)).T
        self.filled = by_row(~among(cells, [""]))

        self.value = by_row(look_like_values(plain) | (parse_clocks(plain) >= 0))
        word = ~self.value & by_row(~among(cells, [*MISSING, *marks]) & ~among(pc.utf8_lower(cells), MISSING_VALUE))
        values = self.value.sum(axis=0)
        between_values = (self.value.cumsum(axis=0) > 0) & (self.value.cumsum(axis=0) < values)
        of_values = (values >= np.maximum(1, word.sum(axis=0))) & (
            (word & between_values).sum(axis=0) <= 1 + values / 5
        )
        self.values, self.words = self.value[:, of_values].sum(axis=1), word[:, of_values].sum(axis=1)
        """How many values, and how many words, each row has in the columns that mostly hold values."""
        self.widths = self.filled.sum(axis=1)
        self.usual_width = float(np.median(self.widths))
        # R's header stands one cell to the left of its columns, so its last name is over none.
        self.words[0] += not columns[-1][rows[0]].is_valid and self.widths[0] == self.usual_width - 1

    def line(self, row: int) -> int:
        return int(self.rows[row]) + 1

    def follows_gap(self, row: int) -> bool:
        return row > 0 and self.line(row) - self.line(row - 1) > 1

    def find_header(self) -> int:
        wide = self.widths > self.usual_width / 2
        is_data = wide & (self.values > self.words)
        # A title may hold a value too, but neither has data below it nor a full row of names above.
        full_of_names = (self.widths >= self.usual_width) & (self.words > 0) & (self.values == 0)
        starts = np.flatnonzero(is_data & (np.append(is_data[1:], True) | np.append(False, full_of_names[:-1])))
        if not len(starts):
            return int(np.argmax(wide))
        start = int(starts[0])
        # The first column is often unnamed, so a header may be one cell short.
        covers = self.widths + ~self.filled[:, 0] > (self.usual_width / 2 if self.usual_width > 2 else 0)
        above = [row for row in range(start) if self.words[row] and covers[row]]
        header = max(above, key=lambda row: (self.widths[row] - self.values[row], row), default=int(np.argmax(is_data)))
        self._check_header(header, above)
        return header

    def _check_header(self, header: int, rivals: list[int]) -> None:
        line, names = self.line(header), self.text[header][self.filled[header]]
        dates = names[look_like_dates(pa.array(names, pa.string()))]
        if len(dates) > max(2, len(names) / 2) and look_like_dates(pa.array(self.text[-1], pa.string())).sum() < 3:
            raise InputError(
                f"Time runs across the columns ({listing(dates, 3)}), and it must run down the rows. "
                f"Transpose the table, or give --header-row {line} to read it as it is."
            )
        if not self.words[header] and not _numbered_columns(self.text[header][self.value[header]]):
            raise InputError(
                f"Row {line} holds values ({listing(names, 3)}), not column names. "
                "Add a row of names, or point to it with --header-row."
            )
        if header and not self.follows_gap(header) and self.widths[header - 1] > 1:
            tied = (
                header - 1 in rivals and self.widths[header - 1] == self.widths[header] and not self.values[header - 1]
            )
            completes = (self.filled[header - 1] & ~self.filled[header] & self.filled[header + 1 :].any(axis=0)).any()
            if tied or len(set(names)) < len(names) or (completes and self.filled[header - 1, 2:].any()):
                raise InputError(
                    f"The table has two header rows, {line - 1} and {line}. "
                    "Merge them into one row of distinct names, or choose one with --header-row."
                )

    def first_data(self, header: int) -> int:
        """The first row past any units, translated names or total under the header."""
        row = header + 1
        while row < min(header + 4, len(self.rows) - 1) and not self.value[row].any():
            # One word in a full row is more likely a slip in the data.
            if self.words[row] + (self.widths[row] < self.widths[header]) < 2:
                break
            row += 1
        return row + (row < len(self.rows) - 1 and self._is_total(row))

    def _is_total(self, row: int) -> bool:
        return bool(_TOTAL.fullmatch(self._label(row)))

    def _label(self, row: int) -> str:
        """The row's first cell, unless that is a value or other rows have it too, as a series' name would."""
        column = int(np.argmax(self.filled[row]))
        opening: str = self.text[row, column]
        is_data = self.value[row, column] or opening in MISSING or (self.text[:, column] == opening).sum() > 1
        return "" if is_data else opening

    def first_footnote(self, first: int, width: int) -> int:
        end = len(self.rows)
        lowest = max(first + 1, end - _BOTTOM_ROWS + 1)
        gaps = [row for row in range(lowest, end) if self.follows_gap(row)]
        # Empty rows all through the data do not set anything apart.
        apart_from = gaps[0] if 0 < len(gaps) <= 3 else end
        while end > lowest and self._is_footnote(end - 1, width, apart=end > apart_from):
            end -= 1
        return end

    def _is_footnote(self, row: int, width: int, apart: bool) -> bool:
        if not (opening := self._label(row)):
            return False
        if self._is_total(row):
            return True
        narrow, prose = self.widths[row] <= width / 2, bool(_PROSE.fullmatch(opening))
        if self.words[row]:
            return bool(self.words[row] >= self.values[row] and (narrow or apart or prose))
        return bool(narrow and (apart or prose) and (not self.values[row] or (apart and prose)))


def _numbered_columns(names: Sequence[str]) -> bool:
    """Whether numbers in a header are names: 0, 1, 2, or years, or the wavelengths of a spectrum."""
    try:
        numbers = np.array(names, dtype=float)
    except ValueError:
        return False
    steps = np.diff(numbers)
    if len(numbers) >= 8:
        return bool((steps > 0).all() or (steps < 0).all())
    return len(numbers) > 1 and bool((abs(steps) == 1).all()) and (numbers[0] in (0, 1) or 1900 <= numbers[0] <= 2100)


def find_body(sheet: Sheet, settings: ReadSettings) -> Body:
    """Cut the table out of a sheet, whose columns are replaced as they shrink, to save memory."""
    columns, height = sheet.columns, len(sheet.columns[0])
    filled = np.zeros(height, dtype=bool)
    for position, column in enumerate(columns):
        columns[position] = trimmed(column)
        filled |= _has_text(columns[position])
    rows = np.flatnonzero(filled)
    if settings.header_row:
        rows = rows[rows >= settings.header_row - 1]
        if not len(rows) or rows[0] >= settings.header_row:
            raise InputError(f"--header-row: row {settings.header_row} is empty.")
    if not len(rows):
        raise InputError("The file is empty.")
    glimpse = _Glimpse(columns, np.union1d(rows[:_TOP_ROWS], rows[-_BOTTOM_ROWS:]), settings.missing_value)
    header = 0 if settings.header_row else glimpse.find_header()
    first = glimpse.first_data(header)
    if first == len(glimpse.rows):
        raise InputError(f"The table has column names ({listing(filter(None, glimpse.text[header]), 3)}) but no rows.")
    end = glimpse.first_footnote(first, glimpse.widths[header])
    notes = _margin_notes(glimpse, header, first, end)

    names = [column[glimpse.rows[header]].as_py() for column in columns]
    span = np.arange(glimpse.rows[first], glimpse.rows[end - 1] + 1)
    # In a single column, an empty line is a missing value, unless the file is double-spaced.
    keeps_place = glimpse.widths[header:end].max() == 1 and filled[span].mean() > 0.6
    kept = span if keeps_place else span[filled[span]]
    if empty := len(span) - len(kept):
        notes.append(Text(f"Empty rows were skipped: {empty:,}.", f"已跳过 {empty:,} 个空行。"))
    repeats = _header_repeats(columns, names, kept)
    if len(repeats):
        kept, where = np.setdiff1d(kept, repeats, assume_unique=True), listing(repeats + 1)
        notes.append(Text(f"Rows that repeat the header were skipped: {where}.", f"已跳过重复表头的行：{where}。"))
    if not len(kept):
        raise InputError("The table has column names but no rows.")
    for position, column in enumerate(columns):
        columns[position] = (
            column.slice(kept[0], len(kept)) if len(kept) == kept[-1] - kept[0] + 1 else column.take(kept)
        )
    return _align(names, sheet, kept + 1, notes)


def _has_text(cells: Cells) -> Mask:
    return to_mask(pc.not_equal(cells, ""))


def _margin_notes(glimpse: _Glimpse, header: int, first: int, end: int) -> list[str]:
    notes: list[str] = []
    if header:
        line = glimpse.line(header)
        notes.append(
            Text(
                f"The column names were taken from row {line}, and the rows above skipped; --header-row changes that.",
                f"列名取自第 {line} 行，其上各行已跳过，可用 --header-row 更改。",
            )
        )
    for rows, en, zh in (
        (range(header + 1, first), "units, further names or totals", "单位、附加列名或合计"),
        (range(end, len(glimpse.rows)), "footnotes or totals", "脚注或合计"),
    ):
        if rows:
            where = listing(f"{glimpse.line(row)} ({next(filter(None, glimpse.text[row]))[:20]!r})" for row in rows)
            notes.append(Text(f"Rows of {en} were skipped: {where}.", f"已跳过{zh}行：{where}。"))
    return notes


def _header_repeats(columns: list[Cells], names: list[str | None], rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Files that were joined end to end keep their headers."""
    for column, name in zip(columns, names, strict=True):
        if name and len(rows):
            rows = rows[to_mask(pc.equal(column, name))[rows]]
    return rows


def _starts_with_row_names(sheet: Sheet) -> bool:
    """Whether that is why each row has a cell too many, rather than an unquoted 1,234 in each."""
    first = sheet.columns[0]
    if pc.count_distinct(first).as_py() < len(first):
        return False
    counts = len(sheet.columns) > 2 and first.equals(pa.array(np.arange(1, len(first) + 1)).cast(pa.string()))
    return sheet.separator != "," or sheet.starts_with_quote or counts


def _align(names: list[str | None], sheet: Sheet, lines: NDArray[np.intp], notes: list[str]) -> Body:
    """Put each name over its column. A name is None where the header's line had already ended."""
    columns = sheet.columns
    used = [bool(_has_text(column).any()) for column in columns]
    unnamed = [position for position, name in enumerate(names) if name is None and used[position]]
    if unnamed:
        extra = columns[unnamed[0]]
        if len(unnamed) > 1 or extra.null_count or not _starts_with_row_names(sheet):
            raise InputError(
                f"Row {lines[np.argmax(_has_text(extra))]:,} has more cells than the header has names. "
                "Put quotes around values that contain the separator, or give --separator or --header-row."
            )
        # R writes no name over its row names.
        names = ["", *names[:-1]]
    kept = [position for position, name in enumerate(names) if name or used[position]]
    if short := columns[kept[-1]].null_count:
        line = lines[np.argmax(to_mask(columns[kept[-1]].is_null()))]
        notes.append(
            Text(
                f"Rows with fewer cells than the header were filled up with blanks: {short:,}, first row {line:,}.",
                f"{short:,} 行的单元格少于表头（首见于第 {line:,} 行），已用空值补齐。",
            )
        )
    if empty := kept[-1] + 1 - len(kept):
        notes.append(Text(f"Empty columns without a name were skipped: {empty:,}.", f"已跳过 {empty:,} 个无名空列。"))
    return Body([names[position] or "" for position in kept], [columns[position] for position in kept], lines, notes)
