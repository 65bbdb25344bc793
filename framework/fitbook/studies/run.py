"""Train and score one model on rows or windows."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import metadata
from platform import python_version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fitbook.data.labels import sorted_labels
from fitbook.errors import listing
from fitbook.host.model import Model
from fitbook.host.training import Monitor, Trained
from fitbook.job import Job
from fitbook.results import PARTS, Outcome, Points, Reference, side_by_side
from fitbook.samples.dataset import PanelData, RowData
from fitbook.samples.splits import live_origins, origins, whole_windows
from fitbook.studies.cautions import cautions
from fitbook.studies.fitting import Fit, fit, holdout_split
from fitbook.studies.importance import permutation_importance, with_selected_features
from fitbook.studies.points import evaluate, joined, named, predict_points
from fitbook.studies.study import Study
from fitbook.version import __version__
from fitbook.wording import Text


class Finished(NamedTuple):
    outcome: Outcome
    model: Model


def run_study(study: Study, job: Job, monitor: Monitor) -> Finished:
    split = holdout_split(study, job)
    study = with_selected_features(study, job, monitor)
    monitor.stage(Text("Training", "正在训练"))
    fitted = fit(study, job, split, monitor)
    monitor.stage(Text("Scoring", "正在评估"))
    model, data, encoder = fitted.model, study.data, fitted.model.preparation.encoder
    parts = {
        part: named(predict_points(model, fitted.sampler, data, cells, scored=True), part)
        for part, cells in split.parts.items()
    }
    points, test = joined(list(parts.values())), parts["test"].values
    anchor = model.preparation.anchor.name
    unseen = sorted_labels(set(points.values["actual"].unique()) - set(encoder.classes)) if encoder.classes else []
    used = np.concatenate(list(split.parts.values())) if isinstance(data, RowData) else data.rows_before(data.end)
    notes = [
        *split.notes,
        *fitted.notes,
        *encoder.notes(study.table.frame.take(used), from_past=job.kind != "rows"),
        *_class_notes(unseen, points.values, split.stratified or split.in_time_order or not encoder.classes),
        *cautions(model, data, points.values),
    ]
    outcome = Outcome(
        **common_fields(study, model, fitted.trained, notes),
        points=points,
        metrics={part: evaluate(model, scored.values) for part, scored in parts.items()},
        samples={part: len(parts[part].values) if part in parts else 0 for part in PARTS},
        baseline=Reference(fitted.sampler.baseline_name, evaluate(model, test, "baseline")),
        anchor=None if anchor == "none" else Reference(anchor, evaluate(model, test, "anchor")),
        classes=(*encoder.classes, *unseen),
        stratified=split.stratified,
        in_time_order=split.in_time_order,
        processed=_processed(study, fitted),
        future=None if isinstance(data, RowData) else _next_points(fitted, data),
        importance=permutation_importance(model, data, split.test)[0] if job.settings.importance else None,
        seconds={"train": fitted.seconds},
    )
    return Finished(outcome, model)


def common_fields(study: Study, model: Model, trained: Trained, notes: Iterable[str]) -> dict[str, Any]:
    """The fields of an `Outcome` that runs and forecasts fill alike."""
    history = pd.DataFrame(trained.history)
    if len(history):
        history.insert(0, "epoch", np.arange(1, len(history) + 1))
    fields = {
        "job": model.job,
        "table": study.table,
        "roles": model.preparation.roles,
        "history": history,
        "best_epoch": trained.best_epoch,
        "notes": tuple(dict.fromkeys([*study.notes, *notes])),
        "versions": _versions(model.job),
        "future_input": study.future_input,
        "plugin_files": study.registry.files,
    }
    if isinstance(study.data, PanelData):
        fields |= {"series_names": study.data.grid.names, "season": study.data.grid.calendar.season}
    return fields


def _versions(job: Job) -> dict[str, str]:
    versions = {"fitbook": __version__, "python": python_version(), "numpy": np.__version__, "pandas": pd.__version__}
    for library in job.algorithm.libraries:
        if found := next(iter(metadata.distributions(name=library)), None):
            versions[library] = found.version
    return versions


def _class_notes(unseen: list[str], values: pd.DataFrame, fairly_split: bool) -> list[str]:
    notes: list[str] = []
    if not fairly_split:
        rarest = values["actual"].value_counts().index[-1]
        notes.append(
            Text(
                f"The split is not stratified, because a class such as {rarest} has too few rows.",
                f"由于 {rarest} 等类别的样本过少，划分时未做分层抽样。",
            )
        )
    if unseen:
        notes.append(
            Text(
                f"These classes occur in no training row, so the model cannot predict them: {listing(unseen)}.",
                f"以下类别未在训练集中出现，模型无法预测：{listing(unseen)}。",
            )
        )
    return notes


def _processed(study: Study, fitted: Fit) -> pd.DataFrame | None:
    inputs, roles = fitted.sampler.processed(), study.data.roles
    if inputs is None:
        return None
    rows = study.table.frame.take(inputs.index.to_numpy())
    keys = rows[[name for name in (*roles.series, *roles.time) if name not in inputs]]
    return side_by_side(pd.concat([keys, inputs], axis=1), rows[[roles.target]]).reset_index(drop=True)


def _next_points(fitted: Fit, data: PanelData) -> Points | None:
    """The targets past the end of the data that its last windows reach. Trailing blanks are not yet data."""
    settings = fitted.model.job.settings
    window, end = settings.window_size or 1, data.end
    if settings.target_history:
        end = int(np.flatnonzero(data.observed.any(axis=0))[-1]) + 1
    usable = whole_windows(data, window) & (live_origins(data, window) | (not settings.target_history))
    cells = origins(usable, max(end - settings.horizon, 0), end)
    if not len(cells):
        return None
    points = predict_points(fitted.model, fitted.sampler, data, cells, scored=False)
    step = points.values["origin"] + settings.horizon - end + 1
    return Points(points.keys, points.values.assign(step=step).drop(columns=["row", "actual"]))
