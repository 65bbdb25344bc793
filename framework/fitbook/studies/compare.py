"""Several algorithms on the same test rows."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Any

from fitbook.data.reading import read_table
from fitbook.data.roles import Roles, choose_roles
from fitbook.errors import FitbookError, InputError, nearest
from fitbook.host.model import Model
from fitbook.host.registry import Registry
from fitbook.host.training import Monitor
from fitbook.job import USUAL_WINDOW, Job, accepted, defaults_of, make_job
from fitbook.parameters import flag_of
from fitbook.results import Comparison
from fitbook.settings import CompareSettings, Settings
from fitbook.studies.leaderboard import Leaderboard
from fitbook.studies.run import Finished
from fitbook.studies.single import finish_as_task, with_inputs
from fitbook.studies.study import Source, Study, require_task, settled, study_of
from fitbook.studies.workers import Workers, describe_failure
from fitbook.wording import Text

# Models may differ in these host settings and still share their test rows.
_OWN_SETTINGS = ("window_size", "anchor", "val_size", "strategy", "target_history", "select_features", "importance")


def compare_models(
    registry: Registry,
    data: Source,
    future: Source | None,
    models: str | Sequence[str],
    overrides: Mapping[str, Any],
    given: Mapping[str, Any],
    monitor: Monitor,
) -> tuple[Comparison, dict[str, Model]]:
    started = time.perf_counter()
    given = {name: value for name, value in given.items() if value is not None}
    repeats = CompareSettings(repeats=given.pop("repeats", 1)).repeats
    jobs = _jobs(registry, models, overrides, given)
    first = next(iter(jobs.values()))
    registry.chosen_exporters(first.settings.export)
    if future is not None and not first.forecasts:
        raise InputError("--future applies to forecasts; add --horizon.")
    if not first.settings.folds:
        raise InputError("A comparison needs a backtest, which --folds 0 skips.")
    table = read_table(data, first.settings)
    failures = _unsuited(jobs, choose_roles(table, first.settings, windows=True)[0], "window_size" in given)
    runs: dict[str, list[Finished]] = {}
    if suited := [name for name in jobs if name not in failures]:
        overrides = {key: value for key, value in overrides.items() if _parsed(key)[0] in suited}
        jobs = _jobs(registry, suited, overrides, given)
        study = study_of(registry, table, jobs[suited[0]], future)
        jobs = _on_one_split({name: settled(study, job) for name, job in jobs.items()})
        runs = _run_all(study, jobs, repeats, monitor, failures)
    if not runs:
        reasons = {str(error): name for name, error in failures.items()}
        if len(reasons) == 1:
            raise next(iter(failures.values()))
        message = " ".join(f"{name}: {reason}" for reason, name in reasons.items())
        raise (InputError if all(isinstance(e, InputError) for e in failures.values()) else FitbookError)(message)

    outcomes = {name: each[0].outcome for name, each in runs.items()}
    board = Leaderboard(runs, study.data)
    notes = [note for note in board.first.notes if all(note in each.notes for each in outcomes.values())]
    for name, outcome in outcomes.items():
        own = (note for note in outcome.notes if note not in notes)
        notes += [
            note if note.startswith(f"{name} ") else Text(f"{name}: {note}", f"{name}：{getattr(note, 'zh', note)}")
            for note in own
        ]
    notes += [Text(f"{name} failed: {error}", f"{name} 运行失败：{error}") for name, error in failures.items()]
    differing = {*_OWN_SETTINGS, "split_window", "horizon"} - given.keys()
    shared = board.first.job.values().keys() & Settings.declared().keys() - differing
    checked = board.first.job.values() | {
        name: Settings.declared()[name].convert(value) for name, value in given.items()
    }
    repeatable = {name: value for name, value in checked.items() if name in shared}
    own_values = {f"{model}.{name}": jobs[model].values()[name] for model, name in map(_parsed, overrides)}
    comparison = Comparison(
        outcomes=outcomes,
        leaderboard=board.table,
        points=board.first.points.part("test"),
        predicted=board.predicted,
        verdict=board.verdict(),
        test_name=board.test_name,
        settings=repeatable | {"models": list(jobs), "set": own_values, "repeats": repeats},
        failures={name: str(error) for name, error in failures.items()},
        notes=tuple(notes),
        seconds={"train": float(board.table["seconds"].sum()), "total": time.perf_counter() - started},
    )
    return comparison, {name: each[0].model for name, each in runs.items()}


def _jobs(
    registry: Registry, models: str | Sequence[str], overrides: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Job]:
    names = [name.strip() for name in (models.split(",") if isinstance(models, str) else models) if name.strip()]
    algorithms = {algorithm.name: algorithm for algorithm in map(registry.algorithm, names)}
    if not algorithms:
        raise InputError(f"Name the models to compare with --models. {nearest('', registry.algorithms)}")
    for name in given.keys() - Settings.declared().keys():
        raise InputError(f"compare has no setting {name!r}. Give a model's own as --set MODEL.{name}=VALUE.")
    forecasts = "horizon" in given
    own: dict[str, dict[str, Any]] = {name: {} for name in algorithms}
    for key, value in overrides.items():
        model, name = _parsed(key)
        if model not in own or not name:
            raise InputError(f"--set {key}: write MODEL.SETTING=VALUE, with one of the models {', '.join(own)}.")
        if name in accepted(None, forecasts) and name not in _OWN_SETTINGS:
            raise InputError(f"--set {key}: all models share this setting; give it as {flag_of(name)}.")
        own[model][name] = value
    # An algorithm's own defaults for the split would give it other test rows.
    shared = {name: Settings.declared()[name].default for name in ("test_size", "random_state")} | dict(given)
    values = {name: shared | own[name] for name in algorithms}
    windows = {
        name: values[name].get("window_size", defaults_of(algorithms[name], False).get("window_size"))
        for name in values
    }
    if not forecasts and any(windows.values()):
        # If one model reads windows, all do: as long as those of the models that learn.
        sizes = [Settings(window_size=size).window_size for name, size in windows.items() if algorithms[name].learns]
        lent = max(filter(None, sizes), default=USUAL_WINDOW)
        values = {name: each | {"window_size": windows[name] or lent} for name, each in values.items()}
    return {name: make_job(algorithms[name], each, forecasts=forecasts) for name, each in values.items()}


def _parsed(key: str) -> tuple[str, str]:
    model, _, name = key.strip().partition(".")
    return model.lower(), name.replace("-", "_")


def _unsuited(jobs: Mapping[str, Job], roles: Roles, wants_windows: bool) -> dict[str, FitbookError]:
    """A model that cannot run here must not turn the others' rows into windows."""
    in_sequence = (
        wants_windows
        or roles.time
        or any(job.forecasts or (job.algorithm.learns and job.algorithm.needs_windows) for job in jobs.values())
    )
    failures: dict[str, FitbookError] = {}
    for name, job in jobs.items():
        try:
            require_task(job.algorithm, roles)
            if job.algorithm.needs_windows and not in_sequence:
                raise InputError("These rows have no dates; add --window-size if they are in time order.")
        except InputError as error:
            failures[name] = error
    return failures


def _on_one_split(jobs: dict[str, Job]) -> dict[str, Job]:
    sizes = [size for job in jobs.values() for size in (job.settings.window_size, job.settings.split_window) if size]
    return {name: job.replace_values(split_window=max(sizes, default=None)) for name, job in jobs.items()}


def _run_all(
    study: Study, jobs: dict[str, Job], repeats: int, monitor: Monitor, failures: dict[str, FitbookError]
) -> dict[str, list[Finished]]:
    """Each model's runs, seed by seed."""
    tasks = [
        job._replace(repeat=repeat)
        for repeat in range(repeats)
        for job in jobs.values()
        if job.algorithm.learns or not repeat
    ]
    runs: dict[str, list[Finished]] = {name: [] for name in jobs}
    monitor.stage(Text("Fitting the models", "正在拟合各模型"))
    with Workers(
        study, tasks[0], len(tasks), monitor, threads=all(job.algorithm.thread_safe for job in tasks)
    ) as workers:
        futures = [workers.submit(finish_as_task, job) for job in tasks]
        for number, (job, future) in enumerate(zip(tasks, futures, strict=True), 1):
            try:
                runs[job.algorithm.name].append(with_inputs(workers.result(future), study))
            except Exception as error:
                failures.setdefault(job.algorithm.name, describe_failure(error))
            monitor.finished(number, len(tasks))
    return {name: each for name, each in runs.items() if name not in failures}
