"""A user's table, as read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from fitbook.errors import InputError, nearest


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Data rows in file order under a RangeIndex. Columns are int64, float64, bool, boolean, datetime64 or str."""
    source: Path | None = None
    encoding: str | None = None
    notes: tuple[str, ...] = ()
    problems: Mapping[str, str] = field(default_factory=dict)
    """Why a column cannot be used as it stands. Only using the column is an error."""

    def find(self, name: str) -> str:
        """The column that the user means, whatever its case and surrounding spaces."""
        names = [str(column) for column in self.frame.columns]
        if name in names:
            return name
        for column in names:
            if column.casefold() == name.strip().casefold():
                return column
        hint = f" The file was read as {self.encoding}; --encoding changes that." if self.encoding else ""
        raise InputError(f"There is no column {name!r}. {nearest(name, names)}{hint}")
