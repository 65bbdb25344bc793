"""Each row is a sample."""

from __future__ import annotations

import numpy as np
import pandas as pd

from fitbook.data.stamps import stamps_of
from fitbook.errors import InputError
from fitbook.job import Job
from fitbook.samples.dataset import Cells, RowData, target_numbers
from fitbook.samples.sampler import Columns, Predictor, Preparation, Sampler, empty_matrix, encode_into, in_chunks
from fitbook.samples.samples import Samples


class RowSampler(Sampler):
    def __init__(self, data: RowData, job: Job, preparation: Preparation) -> None:
        self.data, self.preparation = data, preparation
        encoder = preparation.encoder
        if not encoder.columns:
            raise InputError(
                "No column is left to learn from. Name some with --features, "
                "or add --window-size to learn from the target's own past."
            )
        self.baseline_name = "most-frequent" if encoder.classes else "mean"
        self._matrix = empty_matrix(len(data.table.frame), len(encoder.names))
        encode_into(self._matrix, encoder.columns, data.table.frame)

    def labelled(self, cells: Cells, until: int | None = None) -> Samples:
        targets = target_numbers(self.data.table, self.preparation.roles, self.preparation.encoder.classes)
        cells = cells[np.isfinite(targets[cells])]
        return Samples(self._matrix, cells.astype(np.int32), **self.scaled(targets[cells, None]))

    def predict(self, cells: Cells, model: Predictor) -> Columns:
        def predict(rows: Cells) -> Columns:
            return self.restored(model(Samples(self._matrix, rows.astype(np.int32))))

        time = self.data.roles.time
        return {
            "series": np.zeros(len(cells), dtype=np.int32),
            "time": stamps_of(self.data.table, time).to_numpy()[cells] if time else cells + 1,
            "position": cells,
            "baseline": np.full(len(cells), self.preparation.typical),
            **in_chunks(cells, self._matrix.shape[1], predict),
        }

    def keys(self, points: Columns) -> pd.DataFrame:
        roles = self.data.roles
        return self.data.table.frame[[*roles.series, *roles.time]].take(points["position"]).reset_index(drop=True)

    def processed(self) -> pd.DataFrame:
        return pd.DataFrame(self._matrix, columns=self.preparation.encoder.names)
