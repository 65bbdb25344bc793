"""An outcome as its report sees it: what the tables, charts and sentences all need, worked out once."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.report.words import anchor_name
from fitbook.results import PARTS, Outcome
from fitbook.wording import Language

MOST_PANELS = 4


class View:
    def __init__(self, outcome: Outcome, title: str | None = None) -> None:
        self.outcome = outcome
        self.settings = outcome.job.settings
        self.say = Language(self.settings.lang or "en")
        self.kind = outcome.job.kind
        self.target = outcome.roles.target
        self.classifies = outcome.roles.task == "classification"
        self.title = self.say(title or outcome.job.algorithm.title or outcome.job.algorithm.name)
        # A baseline algorithm is its anchor, so naming or scoring the anchor again would say nothing.
        self.anchored = outcome.job.algorithm.learns and not self.classifies and self.settings.anchor != "none"
        self.anchor = outcome.anchor if self.anchored else None

    @property
    def model(self) -> str:
        return f"{self.title} + {anchor_name(self.say, self.settings.anchor)}" if self.anchored else self.title

    @property
    def baseline(self) -> str:
        """The baseline as it should be described: with no season, the last season is the last value."""
        name = self.outcome.baseline.name
        return "last-value" if name == "seasonal-naive" and self.outcome.season == 1 else name

    @property
    def time_label(self) -> str:
        return self.outcome.roles.time[0] if self.outcome.roles.time else self.say("Step", "时间步")

    @cached_property
    def parts(self) -> dict[str, pd.DataFrame]:
        """The scored points of each part that has any, under their positions in `outcome.points`."""
        values = self.outcome.points.values.reset_index(drop=True)
        if values.empty:
            return {}
        found = {part: np.flatnonzero(values["part"] == part) for part in PARTS}
        # A part's points are adjacent, and a slice copies none of them.
        return {part: values.iloc[rows[0] : rows[-1] + 1] for part, rows in found.items() if len(rows)}

    @cached_property
    def residuals(self) -> NDArray[Any]:
        test = self.parts["test"]
        return (test["actual"] - test["predicted"]).to_numpy(float)

    @cached_property
    def shown(self) -> tuple[int, ...]:
        """The series to chart: a forecast's own choice, else those with the most test points."""
        if self.outcome.forecast:
            return self.outcome.forecast.shown
        counts = np.bincount(self.parts["test"]["series"])
        return tuple(int(series) for series in np.argsort(-counts, kind="stable")[:MOST_PANELS] if counts[series])

    def series_title(self, series: int) -> str:
        columns = self.outcome.roles.series
        return f"{', '.join(columns)}: {self.outcome.series_names[series]}" if columns else ""


def confusion(classes: tuple[str, ...], actual: pd.Series[Any], predicted: pd.Series[Any]) -> NDArray[Any]:
    """Counts with one row for each actual class and one column for each predicted class."""
    names = pd.Index(classes)
    rows, columns = (names.get_indexer(pd.Index(labels.astype(str))) for labels in (actual, predicted))
    known = (rows >= 0) & (columns >= 0)
    size = len(classes)
    return np.bincount(rows[known] * size + columns[known], minlength=size * size).reshape(size, size)
