"""One fit: screen the inputs, encode, anchor, train. It changes nothing outside itself."""

from __future__ import annotations

import time
from dataclasses import dataclass

import numpy as np

from fitbook.data.names import match_name
from fitbook.data.screening import useless_features
from fitbook.errors import InputError, PluginError
from fitbook.host.model import Model
from fitbook.host.stages import Stages
from fitbook.host.training import Monitor, Trained
from fitbook.job import Job
from fitbook.samples.dataset import Dataset, RowData, target_numbers, without
from fitbook.samples.forecasts import ForecastSampler
from fitbook.samples.rows import RowSampler
from fitbook.samples.sampler import Preparation, Sampler
from fitbook.samples.samples import Problem
from fitbook.samples.splits import Split, backtest_steps, split_forecast, split_rows, split_windows
from fitbook.samples.windows import WindowSampler
from fitbook.studies.study import Study
from fitbook.wording import Text

DEFAULT_VALIDATION = 0.2


@dataclass(frozen=True)
class Prepared:
    sampler: Sampler
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Fit:
    model: Model
    sampler: Sampler
    trained: Trained
    samples: int
    seconds: float
    notes: tuple[str, ...]


def holdout_split(study: Study, job: Job) -> Split:
    if isinstance(study.data, RowData):
        return split_rows(study.data, job.settings)
    return split_windows(study.data, job.settings)


def validation_split(study: Study, job: Job) -> Split:
    """A split with a validation part, for choices that must not look at the test rows."""
    job = job.replace_values(val_size=job.settings.val_size or DEFAULT_VALIDATION)
    if not job.forecasts:
        split = holdout_split(study, job)
    else:
        held_out = backtest_steps(study.panel, job.settings) if job.settings.folds else 0
        split = split_forecast(study.panel, job.settings, study.panel.end - held_out)
    if not len(split.validation):
        raise InputError("The target is blank in all the validation rows; raise --val-size.")
    return split


def sampler_for(data: Dataset, job: Job, preparation: Preparation) -> Sampler:
    """A sampler for any data, with everything already fitted."""
    if isinstance(data, RowData):
        return RowSampler(data, job, preparation)
    return (ForecastSampler if job.forecasts else WindowSampler)(data, job, preparation)


def prepare(study: Study, job: Job, split: Split) -> Prepared:
    data, roles = study.data, study.data.roles
    rows = data.table.frame.take(split.seen)
    if rows[roles.target].nunique() < 2:
        raise InputError(
            f"{roles.target!r} has only one value in the training rows, so there is nothing to learn. "
            f"Lower --test-size{', or try --no-time' if job.kind == 'rows' and roles.time else ''}."
        )
    if not job.algorithm.learns:
        alone = Text(
            f"{job.algorithm.name} reads only the target's own past, so the inputs are not used.",
            f"{job.algorithm.name} 只使用目标自身的历史值，各输入列未予使用。",
        )
        useless: dict[str, str] = dict.fromkeys(roles.features, alone)
    else:
        categories = (match_name(name, roles.features) or name for name in job.settings.categorical)
        useless = useless_features(rows, roles, roles.features if job.settings.features else set(categories))
    roles = without(roles, useless)
    encoder = Stages(study.registry, job).preprocess(rows[[*roles.features, roles.target]], roles)
    used = {column.name for column in encoder.columns}
    if not used <= set(roles.features):
        raise PluginError(
            f"The plugin {job.algorithm.name} failed in preprocess: it encodes a column that is no input."
        )
    roles = without(roles, set(roles.features) - used)
    targets = target_numbers(data.table, roles, encoder.classes)[split.seen]
    targets = targets[np.isfinite(targets)]
    typical = np.bincount(targets.astype(int)).argmax() if encoder.classes else targets.mean()
    preparation = Preparation(roles, encoder, float(typical))
    sampler: Sampler
    if isinstance(data, RowData):
        sampler = RowSampler(data, job, preparation)
    else:
        sampler = (ForecastSampler if job.forecasts else WindowSampler).fitted(data, job, preparation, split)
    return Prepared(sampler, tuple(useless.values()))


def fit(
    study: Study, job: Job, split: Split, monitor: Monitor, epochs: int | None = None, prepared: Prepared | None = None
) -> Fit:
    prepared = prepared or prepare(study, job, split)
    sampler, preparation = prepared.sampler, prepared.sampler.preparation
    job = job.replace_values(anchor=preparation.anchor.name)
    training = sampler.labelled(split.train, split.until)
    validation = sampler.labelled(split.validation) if len(split.validation) else None
    problem = Problem(
        task=preparation.roles.task,
        kind=job.kind,
        seed=job.settings.random_state + job.repeat,
        inputs=training.matrix.shape[1],
        window=training.window,
        steps=training.steps,
        inputs_ahead=0 if training.ahead is None else training.ahead.shape[2],
        classes=len(preparation.encoder.classes),
        anchored=preparation.anchor.name != "none",
        epochs=epochs,
    )
    stages = Stages(study.registry, job)
    untrained = stages.build_model(problem)
    started = time.perf_counter()
    trained = stages.train(untrained, training, validation or None, problem, monitor)
    seconds = time.perf_counter() - started
    model = Model(study.registry, job, preparation, problem, native=trained.model)
    return Fit(model, sampler, trained._replace(model=None), len(training), seconds, (*prepared.notes, *trained.notes))
