"""Searches settings on validation rows. The test rows are used once, by the winner."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fitbook.errors import InputError, listing
from fitbook.host.registry import Registry
from fitbook.host.training import Monitor
from fitbook.job import USUAL_WINDOW, Job, make_job
from fitbook.parameters import as_text
from fitbook.results import Search
from fitbook.settings import OutputSettings, SearchSettings
from fitbook.studies.fitting import DEFAULT_VALIDATION, validation_split
from fitbook.studies.forecast import plan_forecast
from fitbook.studies.journal import JOURNAL, Journal, Trial
from fitbook.studies.points import error_name
from fitbook.studies.run import Finished
from fitbook.studies.single import finish_as_task, with_inputs
from fitbook.studies.space import Proposer, Space, declared_space, given_space
from fitbook.studies.study import Source, Study, open_study, settled
from fitbook.studies.trials import TrialRunner
from fitbook.studies.workers import Workers
from fitbook.wording import Text

DEFAULT_TRIALS = 20


def tune_model(
    registry: Registry,
    algorithm: str,
    data: Source,
    future: Source | None,
    ranges: Mapping[str, Any],
    given: Mapping[str, Any],
    folder: Path | None,
    monitor: Monitor,
) -> Finished:
    given = {name: value for name, value in given.items() if value is not None}
    search = SearchSettings(**{name: value for name, value in given.items() if name in SearchSettings.declared()})
    fixed = {name: value for name, value in given.items() if name not in SearchSettings.declared()}
    job = make_job(registry.algorithm(algorithm), fixed, forecasts="horizon" in fixed)
    if job.kind == "rows" and {"window_size", "window-size"} & ranges.keys():
        job = make_job(job.algorithm, fixed | {"window_size": USUAL_WINDOW}, forecasts=False)
    registry.chosen_exporters(job.settings.export)
    if future is not None and not job.forecasts:
        raise InputError("--future applies to forecasts; add --horizon.")
    study = open_study(registry, data, job, future)
    job = settled(study, job)
    if not (space := given_space(job, ranges)):
        longest = 1 if job.kind == "rows" else max(study.panel.end // 6, job.settings.window_size or 1)
        space = declared_space(job, fixed, longest)
    job = _on_one_split(job, space)
    # What would stop the winner must not wait for the end of the search.
    if job.forecasts:
        plan_forecast(study.panel, job)
    validation_split(study, job)

    call = {
        "algorithm": job.algorithm.name,
        "data": _path(study.table.source),
        "future": _path(study.future_input),
        "plugins": registry.files,
        "space": {name: _typed(values) for name, values in ranges.items()},
        "settings": given,
    }
    journal = _journal(folder, call, _identity(study, job, space, search))
    proposer = Proposer(space, search.search, job.values(), job.settings.random_state)
    total = int(min(search.trials or (math.inf if search.search == "grid" else DEFAULT_TRIALS), proposer.most_trials))
    monitor.stage(Text("Searching", "正在搜索参数"))
    with Workers(study, job, total - len(journal.trials), Monitor()) as workers:
        TrialRunner(workers, job, space, search, proposer, journal, folder).run(total, monitor)
        trials = [journal.trials[number] for number in sorted(journal.trials)]
        complete = [trial for trial in trials if trial.state == "complete"]
        if not complete:
            raise InputError(f"Every trial failed. The first said: {trials[0].error}")
        best = min(complete, key=lambda trial: trial.score or 0.0)
        monitor.stage(Text("Fitting the winner", "正在拟合最优参数"))
        winner = workers.result(workers.submit(finish_as_task, job.replace_values(**best.values)))
    outcome, model = with_inputs(winner, study)
    metric, counted = error_name(model), len(trials)
    note = Text(
        f"Trial {best.number} of {counted} had the lowest validation {metric}. Only its settings saw the test rows.",
        f"在 {counted} 次试验中，第 {best.number} 次的验证集 {metric} 最低。测试集仅用于评估这组参数。",
    )
    found = Search(search.search, metric, _table(trials, space), best.number)
    return Finished(replace(outcome, search=found, notes=(*outcome.notes, note)), model)


def _on_one_split(job: Job, space: Space) -> Job:
    """Every trial and the winner are cut alike, for the largest window."""
    if not job.forecasts:
        job = job.replace_values(val_size=job.settings.val_size or DEFAULT_VALIDATION)
    if "window_size" not in space:
        return job
    sizes = [*space["window_size"].grid(), job.settings.window_size or 1, job.settings.split_window or 1]
    return job.replace_values(split_window=max(sizes))


def _identity(study: Study, job: Job, space: Space, search: SearchSettings) -> dict[str, Any]:
    settings = {name: value for name, value in job.values().items() if name not in OutputSettings.declared()}
    identity = {
        "algorithm": job.algorithm.name,
        "data": int(pd.util.hash_pandas_object(study.table.frame).to_numpy().sum()),
        "space": {name: repr(dimension.grid()) for name, dimension in space.items()},
        "search": search.search,
    }
    plain: dict[str, Any] = json.loads(json.dumps(identity | settings))
    return plain


def _journal(folder: Path | None, call: dict[str, Any], identity: dict[str, Any]) -> Journal:
    if folder is None or not (folder / JOURNAL).exists():
        return Journal(call, identity)
    earlier = Journal.read(folder)
    if changed := [name for name in identity if identity[name] != earlier.identity.get(name)]:
        raise InputError(
            f"The search in {folder} cannot continue, because these differ from its own: {listing(changed)}."
        )
    return Journal(call, identity, earlier.trials)


def _table(trials: list[Trial], space: Space) -> pd.DataFrame:
    def shown(name: str, value: Any) -> Any:
        return as_text(value) if space[name].parameter.many else value

    rows = [
        {"trial": trial.number, "state": trial.state, "score": math.nan if trial.score is None else trial.score}
        | {name: shown(name, value) for name, value in trial.values.items()}
        | {"seconds": trial.seconds, "error": trial.error}
        for trial in trials
    ]
    return pd.DataFrame(rows)


def _path(source: object) -> str | None:
    return str(source.resolve()) if isinstance(source, Path) else None


def _typed(values: Any) -> Any:
    """JSON has no tuples, so a range is kept as it is typed."""
    is_range = isinstance(values, tuple) and len(values) == 2 and all(isinstance(end, int | float) for end in values)
    return f"{values[0]}..{values[1]}" if is_range else values
