"""Tables as files that a spreadsheet opens rightly."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from fitbook.errors import InputError
from fitbook.report.columns import local_clock, whole_days
from fitbook.report.model import Sheet

_FORMULA = re.compile(r"\s*[=+\-@][\s=+\-@]*[^\s=+\-@]")
_SIGNED_NUMBER = re.compile(r"\s*[+-](\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?\s*")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_ROWS_AT_ONCE = 65_536


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write UTF-8. Beyond ASCII it gets a byte-order mark, without which Excel assumes the system's code page."""
    header = io.StringIO()
    csv.writer(header).writerow(_defused(str(name)) for name in frame.columns)
    arrays = [_array(values) for _, values in frame.items()]
    labels = [label for array in arrays if pa.types.is_dictionary(array.type) for label in array.dictionary.to_pylist()]
    encoding = "utf-8" if all(map(str.isascii, [header.getvalue(), *labels])) else "utf-8-sig"
    # Arrow quotes all text or none.
    quoting = "needed" if any(map(_NEEDS_QUOTES.search, labels)) else "none"
    options = arrow_csv.WriteOptions(include_header=False, batch_size=_ROWS_AT_ONCE, quoting_style=quoting)
    with path.open("wb") as file:
        file.write((header.getvalue().removesuffix("\r\n") + "\n").encode(encoding))
        arrow_csv.write_csv(pa.table(arrays, names=[str(index) for index in range(len(arrays))]), file, options)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write a CSV file or a workbook, by the path's suffix."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        write_csv(frame, path)
        return
    if suffix != ".xlsx":
        raise InputError(f"Cannot write {path.name}; name a .csv or an .xlsx file.")
    from fitbook.report.workbook import MOST_ROWS, add_sheet, new_workbook

    if len(frame) >= MOST_ROWS:
        raise InputError(f"{len(frame):,} rows do not fit in a worksheet; name a .csv file instead.")
    book = new_workbook()
    add_sheet(book, Sheet("table", path.stem, frame, styles=dict.fromkeys(map(str, frame.columns), "verbatim")))
    book.save(path)


def _array(values: pd.Series[Any]) -> Any:
    if values.dtype.kind in "iuf":
        return pa.array(values, from_pandas=True)
    # Text and dates repeat, so each distinct value is prepared once.
    codes, found = values.factorize()
    distinct = pd.Series(found)
    if distinct.dtype.kind == "M":
        # pandas leaves out the time when it is always midnight, but only for dates without a zone.
        labels = (local_clock(distinct) if whole_days(distinct) else distinct).astype(str).tolist()
    else:
        labels = [_defused(label) for label in distinct.astype(str).tolist()]
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), pa.array(labels, pa.string()))


def _defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text
