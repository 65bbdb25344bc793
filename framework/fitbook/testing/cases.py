"""Small generated tables with an easy signal, and the studies that the checks run on them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fitbook.descriptors import Algorithm, Kind
from fitbook.studies import api
from fitbook.studies.result import Result

TARGET = "销量 <kg/day> & more"
LABELS = ("low", "中", "High")
"""From the lowest values up, which is not the order that they sort in."""
_DAYS = 364
_WEEK = np.array([-1.0, -1.2, -0.2, 0.1, 1.0, 1.4, -0.1])


@dataclass(frozen=True)
class Case:
    name: str
    kind: Kind
    classes: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    variant: bool = False
    """True if it differs from another case only in shapes, so that training need not be repeated."""

    def table(self, labels: tuple[Any, ...] = LABELS) -> pd.DataFrame:
        """In a series, both the target's own past and the other input give the next value away."""
        random = np.random.default_rng(0)
        if self.kind == "rows":
            signal = random.normal(size=_DAYS)
            table = pd.DataFrame({"size": signal, "colour": random.choice(["red", "蓝"], _DAYS)})
        else:
            shops = ["north", "南"] if self.kind == "forecast" else ["north"]
            days = pd.date_range("2024-01-01", periods=_DAYS // len(shops))
            table = pd.MultiIndex.from_product([shops, days], names=["shop", "date"]).to_frame(index=False)
            signal = _WEEK[table["date"].dt.day_of_week]
            table["orders"] = np.roll(signal, -1) + random.normal(0, 0.1, _DAYS)
        if self.classes:
            return table.assign(**{TARGET: np.array(labels)[np.digitize(signal, [-0.5, 0.5][: self.classes - 1])]})
        return table.assign(**{TARGET: 100 + 20 * signal + random.normal(0, 1, _DAYS)})

    def study(self, algorithm: str, table: pd.DataFrame, plugins: Iterable[object], **changes: Any) -> Result:
        given = {"target": TARGET, "lang": "en", "export": "none", "jobs": 1, **self.settings, **changes}
        given["task"] = "classification" if self.classes else "regression"
        return (api.forecast if self.kind == "forecast" else api.run)(algorithm, table, plugins=plugins, **given)


# Without an anchor, what is learned is the algorithm's own work.
_FORECAST = {"series": "shop", "horizon": 3}
ROWS = Case("rows", "rows")
ROW_CLASSES = Case("rows, 3 classes", "rows", 3, {"lang": "zh"})
WINDOWS = Case("windows", "windows", 0, {"anchor": "none", "val_size": 0.2})
WINDOW_CLASSES = Case("windows, 3 classes", "windows", 3, {"val_size": 0, "lang": "zh"})
DIRECT = Case("direct forecast", "forecast", 0, _FORECAST | {"strategy": "direct", "anchor": "none"})
RECURSIVE = Case(
    "recursive forecast",
    "forecast",
    settings=_FORECAST | {"strategy": "recursive", "anchor": "last", "exclude": "orders"},
    variant=True,
)


def cases_for(algorithm: Algorithm) -> list[Case]:
    """Those that its descriptor says it can do."""
    on_rows = not algorithm.needs_windows and "window_size" not in algorithm.defaults
    cases = []
    if "regression" in algorithm.tasks:
        cases += [ROWS, WINDOWS, DIRECT, RECURSIVE]
    if "classification" in algorithm.tasks:
        kind: Kind = "rows" if on_rows else "windows"
        cases += [ROW_CLASSES, WINDOW_CLASSES, Case(f"{kind}, 2 classes", kind, 2, variant=True)]
    return [case for case in cases if on_rows or case.kind != "rows"]
