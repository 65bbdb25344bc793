"""The cells of a CSV or TSV file."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fitbook.data.cells import Cells, Sheet, blanked, matches
from fitbook.data.limits import require_memory, require_width
from fitbook.errors import InputError, listing
from fitbook.settings import ReadSettings
from fitbook.wording import Text

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_NO_SEPARATOR = "\x1f"
# Strict GB2312 goes before Windows-1252, which accepts nearly any bytes, and lenient GB18030 after it.
_ENCODINGS = ["utf-8", "gb2312", "cp1252", "gb18030"]
_SAMPLE_LINES, _SNIFFED_CHARACTERS = 60, 8_000


def parse_text(raw: bytes, file_name: str, settings: ReadSettings) -> Sheet:
    text, encoding = _decode(raw, file_name, settings.encoding)
    del raw
    if text[:200].count("\0") > len(text[:200]) / 50:
        raise InputError(
            f"{file_name} is not {encoding} text. "
            "Save it as CSV or .xlsx, or give its encoding, as in --encoding utf-16-le."
        )
    if re.match(r"(?i)\s*<(\?xml|!doctype|html|table|meta|head)", text):
        raise InputError(f"{file_name} is a web page or XML. Open it in a spreadsheet and save it as .xlsx or CSV.")
    # Old DOS programs end a file with Ctrl-Z, and fixed-width exports pad cells with NULs.
    data = text.rstrip("\x1a").replace("\0", "").encode("utf-8")
    del text
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    sample = list(
        islice((line for line in islice(lines, (settings.header_row or 1) - 1, None) if line.strip()), _SAMPLE_LINES)
    )
    if not sample:
        raise InputError(f"{file_name} is empty" + (" from --header-row on." if settings.header_row else "."))
    separator = _SEPARATORS[settings.separator] if settings.separator else _detect_separator(sample)
    try:
        columns = _split(data, separator, sample)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(
            f"{file_name} cannot be split into cells. Look for a quotation mark that is never closed."
        ) from error
    if separator == ";" and any(line.rstrip().endswith(";,") or ";,," in line for line in sample):
        # A semicolon file that a spreadsheet saved again as CSV has commas after its lines.
        columns[-1] = blanked(columns[-1], matches(columns[-1], ",+"))
    if any('="' in line or f'{separator} "' in line for line in sample):
        # Exports write ="007" to keep zeros from a spreadsheet, and people type a space before a quote.
        columns = [pc.replace_substring_regex(cells, r'^(?:="([\d.-]*)"| +"([^"]*)" *)$', r"\1\2") for cells in columns]
    return Sheet(
        columns,
        () if settings.encoding or encoding == "utf-8" else (encoding_note(encoding),),
        encoding,
        separator,
        sample[0].startswith('"'),
    )


def encoding_note(encoding: str) -> str:
    others = [other for other in ("gbk", "big5", "cp1252") if other != encoding]
    return Text(
        f"The file was read as {encoding}; if its text looks garbled, give another --encoding ({listing(others)}).",
        f"文件按 {encoding} 编码读取；如有乱码，请用 --encoding 改选（{listing(others)}）。",
    )


def _decode(raw: bytes, file_name: str, encoding: str | None) -> tuple[str, str]:
    if encoding is None:
        from bs4 import UnicodeDammit

        decoded = UnicodeDammit(raw, user_encodings=_ENCODINGS)
        return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    try:
        return raw.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise InputError(f"--encoding: {encoding!r} is not an encoding. Try utf-8, gbk, big5 or cp1252.") from None
    except UnicodeError:
        raise InputError(f"{file_name} is not {encoding} text. Give another --encoding, or none.") from None


def _detect_separator(sample: list[str]) -> str:
    from clevercsv import Detector

    # The last lines of the sample are the least likely to be titles.
    share = _SNIFFED_CHARACTERS // 4
    lines = [line[:share].rstrip("\n") for line in sample]
    count = max(4, _SNIFFED_CHARACTERS // max(map(len, lines)))
    dialect = Detector().detect("\n".join(lines[-count:]), delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise InputError("It is unclear what separates the columns. Give --separator comma, semicolon or tab.")
    return str(dialect.delimiter or _NO_SEPARATOR)


def _split(data: bytes, separator: str, sample: list[str]) -> list[Cells]:
    """Arrow parses the lines of the usual length. The few others are parsed here and put back in their places."""
    width = Counter(map(len, csv.reader(sample, delimiter=separator))).most_common(1)[0][0]
    require_width(width)
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names, has_quotes = [str(position) for position in range(width)], b'"' in data
    even = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # Only a single thread knows the number of a row.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    columns = [column.combine_chunks() for column in even.columns]
    del even
    if uneven:
        rows = [next(csv.reader(io.StringIO(text, newline=""), delimiter=separator), []) for text in uneven.values()]
        columns = _merge(columns, list(uneven), rows)
    last_row = "".join(column[-1].as_py() or "" for column in columns)
    if has_quotes and ("\n" in last_row or "\r" in last_row) and data.count(b'"') % 2:
        raise InputError(f"Row {len(columns[0]):,} opens a quotation mark that is never closed. Close or remove it.")
    return columns


def _merge(columns: list[Cells], places: list[int], rows: list[list[str]]) -> list[Cells]:
    height, width = len(columns[0]), max(len(columns), *map(len, rows))
    require_width(width)
    require_memory(
        8 * width * (height + len(rows)), f"A table of {width:,} columns", "Look for a line that is too long."
    )
    order = np.insert(np.arange(height), np.array(places) - np.arange(len(rows)), height + np.arange(len(rows)))
    merged = []
    for position in range(width):
        even = columns[position] if position < len(columns) else pa.nulls(height, pa.string())
        uneven = pa.array([row[position] if position < len(row) else None for row in rows], pa.string())
        merged.append(pa.concat_arrays([even, uneven]).take(order))
    return merged
