"""Cells as text in Arrow arrays, the form that every kind of file is brought to before its values are read."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = Any
"""An Arrow array of strings."""
Mask: TypeAlias = NDArray[np.bool_]

MISSING = (
    *("", "NA", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "\\N", "?"),
    *("--", "---", "——", "――", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
MISSING_VALUE = (
    "-",
    "–",
    "—",
    "―",
    "－",
    ".",
    "..",
    "...",
    "…",
    "/",
    "na",
    "none",
    "nil",
    "missing",
    "无",
    "缺失",
    "空",
)
"""Missing among numbers or dates, in any case. Among words, these may well be categories."""
BOOLEAN = r"(?i)true|false"

TWO_WAYS = r"-?[1-9]\d{0,2}\.\d{3}"
"""A plain number that is also a whole one with a thousands separator."""

_COULD_BE_THOUSANDS = re.compile(TWO_WAYS)


@dataclass(frozen=True)
class Sheet:
    """Every row of a file, titles and footnotes too. A null is a cell that a short line did not have."""

    columns: list[Cells]
    notes: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    starts_with_quote: bool = False


def to_cells(values: Iterable[object]) -> Cells:
    return pa.array([_cell_text(value) for value in values], pa.string())


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating | Decimal):
        text = str(value).removesuffix(".0")
        # A true number must never be taken for 1.234 with a thousands separator.
        return text + "0" if _COULD_BE_THOUSANDS.fullmatch(text) else text
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, dt.timedelta) and value.days >= 0:
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def from_series(text: pd.Series) -> Cells:
    return pa.table({"text": text}).column(0).combine_chunks().cast(pa.string())


def to_series(cells: Cells) -> pd.Series:
    return pd.Series(pd.array(cells, dtype="str"))


def to_mask(flags: Any) -> Mask:
    return np.asarray(flags.fill_null(False), dtype=bool)


def matches(cells: Cells, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def among(cells: Cells, words: Iterable[str]) -> Mask:
    return to_mask(pc.is_in(cells, pa.array(list(words), pa.string())))


def blanked(cells: Cells, where: Mask) -> Cells:
    return pc.if_else(where, pa.scalar(None, cells.type), cells) if where.any() else cells


def groups(cells: Cells, pattern: str) -> dict[str, Cells]:
    """Each named group of a pattern: null where the cell does not match, and empty where only the group is absent."""
    found = pc.extract_regex(cells, f"^(?:{pattern})$")
    return {field.name: group for field, group in zip(found.type, found.flatten(), strict=True)}


def to_floats(digits: Cells, absent: float = np.nan) -> NDArray[np.float64]:
    """Plainly written numbers; NaN for a null and `absent` for an empty cell."""
    empty = to_mask(pc.equal(digits, ""))
    return np.where(empty, absent, np.asarray(blanked(digits, empty).cast(pa.float64())))


def plain_forms(cells: Cells) -> Cells:
    """Full-width digits, hard spaces and typographic minus signs as their ASCII twins."""
    if _is_ascii(cells):
        return cells
    return pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–]", "-")


def spread(cells: Cells, count: int = 200) -> Cells:
    """A few cells from all over a column."""
    return cells if len(cells) <= count else cells.take(np.linspace(0, len(cells) - 1, count).astype(np.intp))


def trimmed(cells: Cells) -> Cells:
    """Without the padding around them, and with each accent spelled in one way."""
    cells = pc.utf8_trim(cells, " \t\r\n\0\xa0\u3000\u200b\ufeff")
    return cells if _is_ascii(cells) else pc.utf8_normalize(cells, "NFC")


def _is_ascii(cells: Cells) -> bool:
    characters = cells.buffers()[2]
    return characters is None or bool(np.frombuffer(characters, np.uint8).max(initial=0) < 128)
