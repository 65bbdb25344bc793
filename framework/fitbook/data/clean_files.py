"""The fast way through a long CSV file that needs no tidying: Arrow parses it straight to typed columns, on all cores.

A sample goes the usual way and decides the types. If any cell of the file then fails its type, all of it goes that way.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fitbook.data.cells import MISSING, Cells, Sheet, among, trimmed
from fitbook.data.frames import typed_column
from fitbook.data.kinds import WORDS, plain_type
from fitbook.data.layout import Body, find_body
from fitbook.data.names import match_name
from fitbook.data.text_files import parse_text
from fitbook.errors import InputError
from fitbook.settings import ReadSettings

_FEWEST_ROWS = 10_000
_WINDOWS, _LINES_A_WINDOW, _LINES_AT_ENDS = 50, 4, 50


def read_clean(path: Path, settings: ReadSettings, text: Collection[str]) -> tuple[Sheet, Body] | None:
    """None for a file that is short or not clean."""
    if (settings.header_row or 1) > 1 or (sample := _sample(path)) is None or re.search(rb'="|[,;\t|] "', sample):
        return None
    try:
        sheet = parse_text(sample, path.name, settings)
        width = len(sheet.columns)
        body = find_body(sheet, settings)
        if sheet.encoding != "utf-8" or body.notes or body.lines[0] != 2 or len(body.columns) != width:
            return None
        marks = [*MISSING, *settings.missing_value]
        met = {mark for cells in body.columns for mark in cells.filter(among(cells, marks)).unique().to_pylist()}
        types = [_arrow_type(cells.filter(~among(cells, marks))) for cells in body.columns]
        kept_as_text = {match_name(name, body.header) for name in text}
        # Arrow would read 007 as 7.
        padded = pa.int64() in types and _has_padded_cell(path, sheet.separator or ",")
        types = [
            pa.string() if name in kept_as_text or (padded and kind == pa.int64()) else kind
            for name, kind in zip(body.header, types, strict=True)
        ]
        table = _parse(path, sheet, types, sorted(met | {""}), has_quotes=b'"' in sample)
    except (InputError, pa.ArrowInvalid):
        return None
    if not _is_clean(table):
        return None
    lines = np.arange(2, table.num_rows + 2)
    return sheet, replace(body, columns=_columns(table), lines=lines, marks=tuple(sorted(met - {""})))


def _sample(path: Path) -> bytes | None:
    size = path.stat().st_size
    with path.open("rb") as file:
        lines = [file.readline(1 << 20) for _ in range(_LINES_AT_ENDS)]
        head = file.tell()
        if size * _LINES_AT_ENDS < head * _FEWEST_ROWS:
            return None
        *starts, tail = np.linspace(head, size - head, _WINDOWS, dtype=int).tolist()
        for start in starts:
            file.seek(start)
            lines += [file.readline() for _ in range(_LINES_A_WINDOW + 1)][1:]
        file.seek(tail)
        return b"".join(lines + file.readlines()[1:])


def _arrow_type(sample: Cells) -> Any:
    kind = plain_type(sample) if len(sample) else None
    # Words that seldom repeat gain nothing from a dictionary.
    return pa.string() if kind is None or (kind == WORDS and len(sample.unique()) > len(sample) / 2) else kind


def _has_padded_cell(path: Path, separator: str) -> bool:
    """Whether any cell starts with a zero and a digit or a letter."""
    with path.open("rb") as file:
        block = b""
        while more := file.read(1 << 18):
            block = block[-2:] + more
            codes = np.frombuffer(block, np.uint8)
            before, here, after = codes[:-2], codes[1:-1], codes[2:]
            starts = (before == ord(separator)) | (before == ord("\n")) | (before == ord('"'))
            if (starts & (here == ord("0")) & (after >= ord("0")) & (after != ord(separator))).any():
                return True
    return False


def _parse(path: Path, sheet: Sheet, types: list[Any], marks: list[str], *, has_quotes: bool) -> Any:
    names = [str(position) for position in range(len(types))]
    with pa.OSFile(str(path)) as file:
        return pyarrow.csv.read_csv(
            file,
            pyarrow.csv.ReadOptions(column_names=names, skip_rows_after_names=1),
            pyarrow.csv.ParseOptions(
                delimiter=sheet.separator, newlines_in_values=has_quotes, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=marks,
                strings_can_be_null=True,
                true_values=["True", "TRUE", "true"],
                false_values=["False", "FALSE", "false"],
            ),
        )


def _is_clean(table: Any) -> bool:
    """Whether the faults that parse without an error are absent: empty rows, a repeated header, an open quote."""
    columns = table.columns
    if all(column.null_count for column in columns) and pc.any(reduce(pc.and_, map(pc.is_null, columns))).as_py():
        return False
    return any(column.type not in (pa.string(), WORDS) for column in columns) and "\n" not in str(
        columns[-1][-1].as_py()
    )


def _columns(table: Any) -> list[Any]:
    typed = [field.name for field in table.schema if field.type not in (pa.string(), WORDS)]
    frame = table.select(typed).to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
    return [typed_column(frame[name]) if name in frame else _text(table[name]) for name in table.column_names]


def _text(column: Any) -> Cells:
    cells = column.combine_chunks()
    if cells.type == WORDS:
        return pa.DictionaryArray.from_arrays(cells.indices, trimmed(cells.dictionary), safe=False)
    return trimmed(cells)
