"""The Python calls. Each mirrors the command of the same name, with its flags as keyword arguments."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitbook.host.registry import Registry
from fitbook.host.training import Monitor
from fitbook.job import Job, make_job
from fitbook.studies.study import Source, open_study, settled

# The rest loads only once the data has been read, so that a mistyped name is reported at once.
if TYPE_CHECKING:
    from fitbook.studies.predict import SavedModel
    from fitbook.studies.result import ComparisonResult, Result
    from fitbook.studies.run import Finished

Plugins = Iterable[object]


def run(
    algorithm: str, data: Source, *, plugins: Plugins = (), monitor: Monitor | None = None, **settings: Any
) -> Result:
    """Train and score one model. `data` is a path or a DataFrame."""
    return _one(algorithm, data, None, plugins, monitor, settings, forecasts=False)


def forecast(
    algorithm: str,
    data: Source,
    *,
    future: Source | None = None,
    plugins: Plugins = (),
    monitor: Monitor | None = None,
    **settings: Any,
) -> Result:
    """Backtest, refit, and forecast steps 1 to `horizon` past the end of the data."""
    return _one(algorithm, data, future, plugins, monitor, settings, forecasts=True)


def compare(
    data: Source,
    models: str | Sequence[str],
    *,
    set: Mapping[str, Any] | None = None,
    future: Source | None = None,
    plugins: Plugins = (),
    monitor: Monitor | None = None,
    **settings: Any,
) -> ComparisonResult:
    """Score several models on the same test rows. `set={"lstm.units": 32}` gives one of them a setting."""
    from fitbook.studies.compare import compare_models
    from fitbook.studies.result import ComparisonResult

    registry = Registry(plugins)
    return ComparisonResult(*compare_models(registry, data, future, models, set or {}, settings, monitor or Monitor()))


def tune(
    algorithm: str,
    data: Source,
    *,
    space: Mapping[str, Any] | None = None,
    resume: str | Path | None = None,
    future: Source | None = None,
    plugins: Plugins = (),
    monitor: Monitor | None = None,
    **settings: Any,
) -> Result:
    """Search settings on validation rows, then score the winner.

    `space` gives each name a list of values or a `(low, high)` tuple. With `resume`, a folder, finished trials are
    kept there and never repeated.
    """
    from fitbook.studies.tune import tune_model

    started, journal = time.perf_counter(), None if resume is None else Path(resume)
    registry = Registry(plugins)
    finished = tune_model(registry, algorithm, data, future, space or {}, settings, journal, monitor or Monitor())
    return _result(finished, started)


def load(folder: str | Path, *, plugins: Plugins = ()) -> SavedModel:
    """Open the model in a results folder."""
    from fitbook.host.model import Model
    from fitbook.studies.predict import SavedModel

    return SavedModel(Model.open(Registry(plugins), Path(folder).expanduser()))


def _one(
    algorithm: str,
    data: Source,
    future: Source | None,
    plugins: Plugins,
    monitor: Monitor | None,
    settings: Mapping[str, Any],
    *,
    forecasts: bool,
) -> Result:
    started, registry = time.perf_counter(), Registry(plugins)
    job: Job = make_job(registry.algorithm(algorithm), settings, forecasts=forecasts)
    registry.chosen_exporters(job.settings.export)
    study = open_study(registry, data, job, future)

    from fitbook.studies.single import finish

    return _result(finish(study, monitor or Monitor(), settled(study, job)), started)


def _result(finished: Finished, started: float) -> Result:
    from fitbook.studies.result import Result

    seconds = {**finished.outcome.seconds, "total": time.perf_counter() - started}
    return Result(replace(finished.outcome, seconds=seconds), finished.model)
