"""Scores a backtest: overall, by step and by series."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fitbook.host.model import Model
from fitbook.samples.dataset import PanelData, target_numbers
from fitbook.scoring.metrics import forecast_metrics, seasonal_naive_error
from fitbook.studies.points import evaluate


class BacktestScorer:
    def __init__(self, model: Model, data: PanelData, values: pd.DataFrame) -> None:
        self._model, self._values, self._names = model, values, data.grid.names
        before = data.spread(target_numbers(data.table, data.roles, ()))[:, : values["origin"].min() + 1]
        self._naive_error = seasonal_naive_error(before, data.grid.calendar.season)[values["series"]]

    def overall(self, column: str) -> dict[str, float]:
        metrics = self._table(column, np.zeros(len(self._values), dtype=np.intp)).iloc[0]
        return {str(name): float(value) for name, value in metrics.items()} | {
            **evaluate(self._model, self._values, column)
        }

    def by(self, key: str) -> pd.DataFrame:
        groups = self._values[key].to_numpy()
        table = self._table("predicted", groups).join(self._table("baseline", groups).add_prefix("baseline_"))
        table.insert(0, key, [self._names[code] for code in table.index] if key == "series" else table.index)
        return table.reset_index(drop=True)

    def _table(self, column: str, groups: np.ndarray) -> pd.DataFrame:
        actual, predicted = self._values["actual"].to_numpy(), self._values[column].to_numpy()
        return forecast_metrics(actual, predicted, self._naive_error, groups)
