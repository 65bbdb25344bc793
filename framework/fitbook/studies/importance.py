"""Which of the user's columns matter, found by shuffling each in turn."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from fitbook.errors import listing
from fitbook.host.model import Model
from fitbook.host.training import Monitor
from fitbook.job import Job
from fitbook.samples.dataset import Cells, Dataset, RowData, without
from fitbook.studies.fitting import fit, sampler_for, validation_split
from fitbook.studies.points import error_on
from fitbook.studies.study import Study
from fitbook.wording import Text

_SHUFFLES = 5
_MOST_SAMPLES = 5_000
_NEGLIGIBLE = 0.002
"""A rise in error below this share of it is no help."""


def permutation_importance(model: Model, data: Dataset, cells: Cells) -> tuple[pd.DataFrame, float]:
    """How much the error on these samples rises when a column is shuffled, and the error itself."""
    random = np.random.default_rng(model.job.settings.random_state)
    if len(cells) > _MOST_SAMPLES:
        cells = np.sort(random.choice(cells, _MOST_SAMPLES, replace=False))
    if isinstance(data, RowData):
        table = replace(data.table, frame=data.table.frame.take(cells).reset_index(drop=True))
        rows = cells = np.arange(len(cells))
        data = RowData(table, data.roles, rows)
    else:
        # No value comes from after the last step that these samples predict.
        rows = data.rows_before(int((cells % data.steps).max()) + model.job.settings.horizon + 1)
    frame = data.table.frame

    def error(shuffled: str | None = None) -> float:
        changed = frame.copy(deep=False)
        if shuffled:
            order = np.arange(len(frame))
            order[rows] = random.permutation(rows)
            changed[shuffled] = frame[shuffled].array.take(order)
        other = replace(data, table=replace(data.table, frame=changed))
        return error_on(model, sampler_for(other, model.job, model.preparation), other, cells)

    whole = error()
    features = model.preparation.roles.features
    rises = np.array([[error(name) - whole for _ in range(_SHUFFLES)] for name in features]).reshape(-1, _SHUFFLES)
    table_of_rises = pd.DataFrame({"feature": features, "importance": rises.mean(axis=1), "spread": rises.std(axis=1)})
    return table_of_rises.sort_values("importance", ascending=False, kind="stable", ignore_index=True), whole


def with_selected_features(study: Study, job: Job, monitor: Monitor) -> Study:
    """The study without the inputs that do not help on validation rows."""
    if not (job.settings.select_features and job.algorithm.learns and study.data.roles.features):
        return study
    monitor.stage(Text("Selecting inputs", "正在筛选输入"))
    split = validation_split(study, job)
    model = fit(study, job, split, monitor).model
    table, error = permutation_importance(model, study.data, split.validation)
    idle = list(table.loc[table["importance"] <= np.maximum(table["spread"], _NEGLIGIBLE * error), "feature"])
    notes = []
    if idle and len(idle) == len(table) and (job.kind == "rows" or not job.settings.target_history):
        best = idle.pop(0)
        notes.append(
            Text(
                f"No input helps on validation rows; {best} was kept, because the model needs one.",
                f"各输入在验证集上均无帮助；因模型至少需要一个输入，保留了 {best}。",
            )
        )
    if idle:
        names = listing(idle, 30)
        notes.append(
            Text(
                f"Dropped the inputs that did not help on validation rows: {names}.",
                f"已剔除在验证集上没有帮助的输入：{names}。",
            )
        )
    if len(table) and not notes:
        notes.append(
            Text("No input was dropped: each helps on validation rows.", "各输入在验证集上均有帮助，未剔除任何输入。")
        )
    return replace(study, data=replace(study.data, roles=without(study.data.roles, idle)), notes=(*study.notes, *notes))
