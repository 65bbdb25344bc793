"""A table at a glance: what each column holds, and what might be asked of it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass

from fitbook.data.grid import make_grid
from fitbook.data.labels import as_labels
from fitbook.data.roles import Roles, find_time
from fitbook.data.screening import useless_features
from fitbook.data.table import Table
from fitbook.errors import InputError, listing
from fitbook.wording import Text

_KINDS = {
    "i": Text("whole number", "整数"),
    "f": Text("number", "数值"),
    "b": Text("true/false", "布尔值"),
    "M": Text("date", "日期"),
}
_LIKELY_TARGET = re.compile(r"(?i)y|target|label|class|sales|close|销量|销售额|收盘价?")
_MOST_KEYS_TRIED = 10


@dataclass(frozen=True)
class Suggestion:
    target: str
    time: tuple[str, ...] = ()
    series: tuple[str, ...] = ()
    horizon: int | None = None
    """None where the table is not one to forecast."""


def describe_column(table: Table, name: str) -> tuple[str, str, str, str]:
    """Its name, its type, its blanks, and its range or commonest values."""
    column = table.frame[name]
    present, kind = column.dropna(), _KINDS.get(column.dtype.kind, Text("text", "文本"))
    if present.empty:
        kind, values = Text("empty", "空列"), ""
    elif kind == "date":
        values = _span(*as_labels(present.agg(["min", "max"])))
    elif kind.endswith("number"):
        values = _span(f"{present.min():.10g}", f"{present.max():.10g}")
    else:
        counts = present.value_counts()
        commonest = listing((str(value)[:20] for value in counts.index[:4]), 3)
        values = Text(f"{len(counts):,} distinct: {commonest}", f"{len(counts):,} 种取值：{commonest}")
    kind = Text("problem", "有问题") if name in table.problems else kind
    return name, kind, f"{len(column) - len(present):,}", values


def _span(low: str, high: str) -> str:
    return Text(f"{low} to {high}", f"{low} 至 {high}")


def suggest(table: Table) -> Suggestion | None:
    """A guess at the target, and at the time and series if they place each row on a regular calendar."""
    frame = table.frame
    try:
        time = find_time(table)[0]
    except InputError:
        time = ()
    usable = [name for name in frame.columns if name not in (*table.problems, *time) and not table.holds_dates(name)]
    useless = useless_features(frame, Roles("", "regression", tuple(usable)), ())
    usable = [name for name in usable if name not in useless]
    if not usable:
        return None
    target = next(filter(_LIKELY_TARGET.fullmatch, usable), usable[-1])
    if time and frame[target].dtype.kind in "if" and frame[target].nunique() > 2:
        keys = [(name,) for name in usable if name != target and frame[name].dtype in ("int64", "str")]
        for key in [(), *keys[:_MOST_KEYS_TRIED]]:
            hourly = bool(key and re.fullmatch(r"(?i)hour|hr|小?时", key[0]))
            roles = Roles(target, "regression", time=time + key if hourly else time, series=() if hourly else key)
            with suppress(InputError):
                if (
                    not frame.duplicated([*time, *key]).any()
                    and (grid := make_grid(table, roles)[0]).calendar.frequency
                ):
                    horizon = max(1, min(grid.calendar.season, 24, len(grid.times) // 10))
                    return Suggestion(target, roles.time, roles.series, horizon)
    return Suggestion(target)
