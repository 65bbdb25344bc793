"""A user's table, as read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fitbook.data.names import match_name
from fitbook.data.text_files import encoding_note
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
    unread_dates: frozenset[str] = frozenset()
    """The columns with a problem that hold dates. Like all such columns, they stay text in the frame."""
    conventions: Mapping[str, Any] = field(default_factory=dict)
    """The `ReadSettings` that the cells settled, for reading a shorter file of the same origin in the same way."""

    def find(self, name: str) -> str:
        """The column that the user means, whatever its case and surrounding spaces."""
        names = [str(column) for column in self.frame.columns]
        if (found := match_name(name, names)) is not None:
            return found
        hint = f" {encoding_note(self.encoding)}" if self.encoding else ""
        if self.encoding and len(names) == 1:
            hint += " It has one column only; --separator says where to split it."
        raise InputError(f"There is no column {name!r}. {nearest(name, names)}{hint}")

    def column(self, name: str) -> pd.Series:
        """A column that is about to be used."""
        name = name if name in self.frame.columns else self.find(name)
        if name in self.problems:
            raise InputError(self.problems[name])
        return self.frame[name]

    def holds_dates(self, name: str) -> bool:
        return name in self.unread_dates or self.frame[name].dtype.kind == "M"
