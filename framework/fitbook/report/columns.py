"""How a table's column is shown, decided once for every format."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from fitbook.report.display import decimals_for, number, percent, printable
from fitbook.report.model import Sheet, Style

_MOST_DECIMALS = 8


class Column(NamedTuple):
    name: str
    values: pd.Series[Any]
    """Dates are on the local clock, without their zone."""
    kind: Literal["date", "time", "percent", "p-value", "decimal", "number", "other"]
    """A `decimal` is rounded to `decimals`, or needs an exponent if that is None; a `number` is shown as it is."""
    decimals: int | None = None

    @property
    def numeric(self) -> bool:
        return self.kind in ("percent", "p-value", "decimal", "number")

    def texts(self, rows: int | None = None) -> list[str]:
        return ["" if pd.isna(value) else self._text(value) for value in self.values.iloc[:rows]]

    def _text(self, value: Any) -> str:
        match self.kind:
            case "date":
                return str(value.date())
            case "time":
                return str(value.isoformat(" ", "seconds" if value.second else "minutes"))
            case "percent":
                return percent(value, 2)
            case "p-value":
                return "< 0.001" if value < 0.001 else f"{value:.3f}"
            case "decimal":
                return number(value) if self.decimals is None else f"{value:,.{self.decimals}f}"
        return f"{value:.10g}" if isinstance(value, float) else printable(value)


def columns_of(sheet: Sheet, rows: int | None = None) -> list[Column]:
    frame = sheet.frame.iloc[:rows]
    return [_column(str(name), values, sheet.styles.get(str(name))) for name, values in frame.items()]


def local_clock(stamps: pd.Series[Any]) -> pd.Series[Any]:
    return stamps.dt.tz_localize(None) if isinstance(stamps.dtype, pd.DatetimeTZDtype) else stamps


def whole_days(stamps: pd.Series[Any]) -> bool:
    moments = local_clock(stamps).dropna().to_numpy()
    return bool((moments == moments.astype("datetime64[D]")).all())


def _column(name: str, values: pd.Series[Any], style: Style | None) -> Column:
    if values.dtype.kind == "M":
        return Column(name, local_clock(values), "date" if whole_days(values) else "time")
    if values.dtype.kind not in "iuf":
        return Column(name, values, "other")
    if style in ("percent", "p-value"):
        return Column(name, values, style)
    if style == "verbatim" or values.dtype.kind != "f":
        return Column(name, values, "number")
    sizes = np.abs(values.to_numpy(float, na_value=np.nan))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if not len(sizes) or (sizes.max() < 1e15 and (sizes == sizes.round()).all()):
        return Column(name, values, "decimal", 0)
    # One number of decimals keeps the points in line. A column that spans many powers of ten follows its large end.
    decimals = decimals_for(max(float(np.quantile(sizes, 0.25, method="lower")), float(sizes.max()) / 20))
    return Column(name, values, "decimal", decimals and min(decimals, _MOST_DECIMALS))
