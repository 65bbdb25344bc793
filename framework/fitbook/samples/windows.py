"""A window of past steps predicts the one target `horizon` steps on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from fitbook.errors import InputError
from fitbook.job import Job
from fitbook.samples.anchors import SEASONS, Floats, History, Lanes, Seasons, fit_anchor
from fitbook.samples.dataset import Cells, PanelData, filled_from_past, target_numbers
from fitbook.samples.sampler import (
    Columns,
    Predictor,
    Preparation,
    Sampler,
    empty_matrix,
    encode_into,
    in_chunks,
    places,
)
from fitbook.samples.samples import Samples
from fitbook.samples.splits import Split


class WindowSampler(Sampler):
    def __init__(self, data: PanelData, job: Job, preparation: Preparation) -> None:
        self.data, self.preparation = data, preparation
        self._window, self._leads = job.settings.window_size or 1, np.array([job.settings.horizon])
        encoder = preparation.encoder
        self.baseline_name = "last-label" if encoder.classes else "last-value"
        columns = (*encoder.columns, encoder.target) if job.settings.target_history else encoder.columns
        if not columns:
            raise InputError("No column is left to learn from. Name some with --features, or drop --no-target-history.")
        self._names = replace(encoder, columns=columns).names
        self._matrix = empty_matrix(data.grid.rows.size, len(self._names))
        encode_into(self._matrix, columns, data.table.frame, data)
        values = data.spread(target_numbers(data.table, preparation.roles, encoder.classes))
        leading = preparation.typical if encoder.classes else encoder.target.fill
        filled = np.nan_to_num(filled_from_past(values), nan=leading)
        self._history = History(values.ravel(), filled.ravel(), Seasons(data.grid.phase))

    @classmethod
    def fitted(cls, data: PanelData, job: Job, preparation: Preparation, split: Split) -> WindowSampler:
        self = cls(data, job, preparation)
        lanes, targets = Lanes.of(split.train, data.steps), self._targets(split.train)
        anchor = fit_anchor(job.settings.anchor, self._history, lanes, self._leads, self._window, targets)
        self.preparation = replace(preparation, anchor=anchor, calendar=data.grid.calendar, series=data.grid.names)
        return self

    def labelled(self, cells: Cells, until: int | None = None) -> Samples:
        cells = cells[np.isfinite(self._targets(cells)[:, 0])]
        scaled = self.scaled(self._targets(cells), self._anchor(cells))
        return Samples(self._matrix, cells.astype(np.int32), self._window, **scaled)

    def predict(self, cells: Cells, model: Predictor) -> Columns:
        def predict(origins: Cells) -> Columns:
            anchor = self._anchor(origins)
            output = model(Samples(self._matrix, origins.astype(np.int32), self._window))
            return self.restored(output, anchor) | ({} if anchor is None else {"anchor": anchor.ravel()})

        return {
            **places(self.data, cells, self._leads),
            "baseline": self._history.filled[cells],
            **in_chunks(cells, self._window * self._matrix.shape[1], predict),
        }

    def keys(self, points: Columns) -> pd.DataFrame:
        return self.data.grid.labels(points["series"], points["origin"] + points["step"])

    def processed(self) -> pd.DataFrame:
        rows = self.data.grid.rows.ravel()
        return pd.DataFrame(self._matrix[rows >= 0], index=rows[rows >= 0], columns=self._names)

    def _targets(self, cells: Cells) -> Floats:
        return np.asarray(self._history.values[cells[:, None] + self._leads])

    def _anchor(self, cells: Cells) -> Floats | None:
        anchor = self.preparation.anchor
        if anchor.name == "none":
            return None

        def values(origins: Cells) -> Columns:
            return {"anchor": anchor.values(self._history, Lanes.of(origins, self.data.steps), self._leads)}

        return in_chunks(cells, self._window + SEASONS, values)["anchor"] if len(cells) else np.empty((0, 1))
