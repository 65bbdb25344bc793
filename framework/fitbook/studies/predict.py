"""A trained model on new data."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitbook.errors import InputError, listing
from fitbook.host.model import Model
from fitbook.results import Points, side_by_side
from fitbook.samples.dataset import PanelData, RowData
from fitbook.samples.future import read_like, require_known, same_conventions, with_future
from fitbook.samples.splits import origins, whole_windows
from fitbook.studies.fitting import sampler_for
from fitbook.studies.forecast import last_origins, series_notes, with_intervals
from fitbook.studies.points import PROBABILITY, forecast_table, predict_points, with_typed_labels
from fitbook.studies.study import Source
from fitbook.wording import Language, Text


class SavedModel:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.algorithm = model.job.algorithm.name
        self.settings = model.job.values()
        self.notes: list[str] = []
        """What the last `predict` did with the data."""

    def predict(self, data: Source, future: Source | None = None, **reading: Any) -> pd.DataFrame:
        """A row model adds `predicted` to the rows, a window model gives a row a window, a forecast its next steps."""
        model, job, roles = self._model, self._model.job, self._model.preparation.roles
        if future is not None and not job.forecasts:
            raise InputError("--future applies only to a model that `fitbook forecast` made.")
        given = {name: value for name, value in reading.items() if value is not None}
        settings = same_conventions(self.settings, **given)
        needed = list(roles.features)
        if job.kind != "rows":
            needed += [*roles.series, *roles.time, *([roles.target] if job.settings.target_history else [])]
        table = read_like(data, roles, settings, needed)
        notes = [*table.notes, *model.preparation.encoder.notes(table.frame, from_past=job.kind != "rows")]
        if job.kind == "rows":
            predicted = self._rows(RowData(table, replace(roles, time=(), series=()), np.arange(len(table.frame))))
        else:
            panel = PanelData.of(table, roles, job.settings.horizon, calendar=model.preparation.calendar)
            if future is not None and not roles.known:
                notes.append(
                    Text(
                        "This model reads no known input, so --future was not used.",
                        "该模型不读取已知输入，因此未使用 --future。",
                    )
                )
                future = None
            if job.forecasts:
                panel = with_future(panel, future, job.settings.replace(**settings.values()))
            notes += [*panel.notes, *self._new_series(panel)]
            predicted = self._forecast(panel, notes) if job.forecasts else self._windows(panel)
        self.notes = [Language(job.settings.lang or "en")(note) for note in notes]
        return predicted

    def _rows(self, data: RowData) -> pd.DataFrame:
        values = self._points(data, data.order).values
        ours = values[["predicted", *(name for name in values.columns if name.startswith(PROBABILITY))]]
        return side_by_side(data.table.frame, with_typed_labels(ours, self._model.preparation.encoder.classes))

    def _windows(self, data: PanelData) -> pd.DataFrame:
        window = self._model.problem.window
        last_row = data.steps - 1 - (data.grid.rows[:, ::-1] >= 0).argmax(axis=1)
        cells = origins(whole_windows(data, window) & (np.arange(data.steps) <= last_row[:, None]), 0, data.end)
        if not len(cells):
            raise InputError(f"This model reads windows of {window} steps, and no series here is that long.")
        points = self._points(data, cells)
        rows = points.values["row"].astype("Int64")
        table = Points(points.keys, points.values.assign(row=rows.mask(rows == 0))).table("row", "actual", "predicted")
        return with_typed_labels(table, self._model.preparation.encoder.classes)

    def _forecast(self, data: PanelData, notes: list[str]) -> pd.DataFrame:
        cells = last_origins(data, self._model.job)
        require_known(data, cells // data.steps, data.roles.known)
        future = with_intervals(self._model, self._points(data, cells))
        notes += series_notes(data, future)
        return forecast_table(future)

    def _new_series(self, data: PanelData) -> list[str]:
        trained_on = set(self._model.preparation.series)
        if not (new := [name for name in data.grid.names if name not in trained_on]):
            return []
        return [
            Text(
                f"Series that training never saw are predicted from their own past ({len(new):,}): {listing(new)}.",
                f"{len(new):,} 个序列未在训练数据中出现，依据其自身历史进行预测：{listing(new)}。",
            )
        ]

    def _points(self, data: RowData | PanelData, cells: np.ndarray) -> Points:
        sampler = sampler_for(data, self._model.job, self._model.preparation)
        return predict_points(self._model, sampler, data, cells, scored=False)
