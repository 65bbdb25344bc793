"""Tables as worksheets that read well as they open, and whose text stays text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from fitbook.report.columns import Column, columns_of
from fitbook.report.display import printable, text_width
from fitbook.report.model import Sheet

# Excel's own limits.
MOST_ROWS = 1_048_576
_MOST_CHARACTERS = 32_767
_MOST_TITLE_CHARACTERS = 31
_TALLEST_ROW_POINTS = 409
_LARGEST_EXACT_INTEGER = 10**15 - 1
_DAY_ZERO = np.datetime64("1899-12-30")
_FIRST_TRUE_DAY = 61  # Excel counts a 29 February 1900, and has no earlier dates than that year's.

_CHARACTER_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_NOT_IN_TITLES = re.compile(r"[\\*?:/\[\]\s]|^'|'$")
_ROWS_MEASURED = 100
_WIDEST, _WIDEST_BESIDE_PICTURES, _PADDING = 80, 36, 3
_NARROWEST = {"time": 21}
_LINE_POINTS, _WRAPPING_WASTE = 15, 1.15
_FORMATS = {
    "date": "yyyy-mm-dd",
    "time": "yyyy-mm-dd hh:mm:ss",
    "percent": "0.00%",
    "p-value": '[<0.001]"< 0.001";0.000',
}

Entry = tuple[Any, str]
"""A cell's value and its type: n for a number, b for a boolean, s for text."""


class _Cell:
    """The little of a cell that openpyxl's writer reads, reused down a column.

    Its own cells guess each value's type, which makes formulas of text, and with a format take twice as long.
    """

    __slots__ = ("_value", "coordinate", "data_type", "has_style", "letter", "style_id")
    _comment = hyperlink = None
    _value: Any
    coordinate: str
    data_type: str

    def __init__(self, page: Any, position: int, **style: Any) -> None:
        template = WriteOnlyCell(page)
        for name, value in style.items():
            setattr(template, name, value)
        self.letter, self.style_id, self.has_style = get_column_letter(position), template.style_id, template.has_style


def new_workbook() -> Any:
    return Workbook(write_only=True)


def add_sheet(book: Any, sheet: Sheet, remark: str = "", heights: Sequence[float] = ()) -> Any:
    """Write a table and return its worksheet.

    A remark stands to the right of the header, clear of the data. `heights` are those of the first rows, in points.
    """
    page = book.create_sheet(_NOT_IN_TITLES.sub(" ", printable(sheet.title))[:_MOST_TITLE_CHARACTERS])
    page._values_to_row = _fill
    page.freeze_panes = "A2"
    page.print_title_rows = "1:1"
    page.sheet_properties.pageSetUpPr.fitToPage = True
    page.page_setup.fitToHeight = 0

    columns = columns_of(sheet)
    header, cells, lines = [], [], np.ones(min(len(sheet.frame), _ROWS_MEASURED))
    for position, column in enumerate(columns, 1):
        needs = np.array([text_width(text) + _PADDING for text in (column.name, *column.texts(_ROWS_MEASURED))])
        widest = _WIDEST_BESIDE_PICTURES if heights else _WIDEST
        width = float(np.clip(needs.max(), _NARROWEST.get(column.kind, 10), widest))
        page.column_dimensions[get_column_letter(position)].width = width
        # Not every spreadsheet fits a row to wrapped text, so text wraps only in rows that were all measured.
        wraps = bool(needs.max() > width) and len(lines) == len(sheet.frame)
        if wraps:
            lines = np.maximum(lines, np.ceil(needs[1:] * _WRAPPING_WASTE / width))
        header.append(
            _header_cell(page, position, "right" if column.numeric or column.values.dtype.kind == "b" else "left")
        )
        cells.append(_Cell(page, position, **_style(column, wraps, tall=wraps or bool(heights))))
    for row, height in enumerate(heights or (lines * _LINE_POINTS).tolist(), 2):
        if height > _LINE_POINTS:
            page.row_dimensions[row].height = min(height, _TALLEST_ROW_POINTS)
    titles = [_text(column.name) for column in columns]
    if remark:
        position = len(columns) + 2
        page.column_dimensions[get_column_letter(position)].width = text_width(remark) + 6
        header.append(_Cell(page, position, font=Font(name="Calibri", size=11, bold=True, color="B45309")))
        titles.append(_text(remark))

    page.append((header, titles))
    for entries in zip(*map(_entries, columns), strict=True):
        page.append((cells, entries))
    return page


def _fill(row: tuple[Sequence[_Cell], Sequence[Entry]], row_number: int) -> Iterator[_Cell]:
    digits = str(row_number)
    for cell, (value, data_type) in zip(*row, strict=True):
        if value is not None:
            cell._value, cell.data_type, cell.coordinate = value, data_type, cell.letter + digits
            yield cell


def _header_cell(page: Any, position: int, side: str) -> _Cell:
    font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
    alignment = Alignment(horizontal=side, vertical="center", indent=int(side == "left"))
    return _Cell(page, position, font=font, fill=PatternFill("solid", fgColor="1F3A5F"), alignment=alignment)


def _style(column: Column, wraps: bool, tall: bool) -> dict[str, Any]:
    style: dict[str, Any] = {}
    if not column.numeric and column.values.dtype.kind != "b":
        # The indent keeps text clear of the right-aligned numbers before it.
        style["alignment"] = Alignment(horizontal="left", indent=1, wrap_text=wraps, vertical="top" if tall else None)
    if column.kind in _FORMATS:
        style["number_format"] = _FORMATS[column.kind]
    elif column.kind == "decimal":
        decimals = column.decimals
        style["number_format"] = "0.000E+00" if decimals is None else f"#,##0.{'0' * decimals}".rstrip(".")
    return style


def _entries(column: Column) -> Iterable[Entry]:
    values = column.values
    if column.kind in ("date", "time"):
        days = (values.to_numpy() - _DAY_ZERO) / np.timedelta64(1, "D")
        return map(_text, column.texts()) if (days < _FIRST_TRUE_DAY).any() else _numbers(days)
    if values.dtype.kind == "f":
        return _numbers(values.to_numpy(float, na_value=np.nan))
    if values.dtype == "int64" and values.abs().max() <= _LARGEST_EXACT_INTEGER:
        return zip(map(str, values.tolist()), repeat("n"))
    if values.dtype == object:
        return map(_entry, values.where(values.notna(), None))
    codes, distinct = values.factorize()
    entries = [*map(_entry, distinct.tolist()), _entry(None)]  # A blank's code is -1.
    return map(entries.__getitem__, codes.tolist())


def _numbers(values: Any) -> Iterable[Entry]:
    if np.isfinite(values).all():
        return zip(map(repr, values.tolist()), repeat("n"))
    return map(_entry, values.tolist())


def _entry(value: Any) -> Entry:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None, "n"
    if isinstance(value, bool):
        return str(int(value)), "b"
    if (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and abs(value) <= _LARGEST_EXACT_INTEGER
    ):
        return repr(value), "n"
    return _text(value)


def _text(value: object) -> Entry:
    # Excel would read _x0041_ as the letter A.
    return _CHARACTER_ESCAPE.sub("_x005F_", printable(value))[:_MOST_CHARACTERS] or None, "s"
