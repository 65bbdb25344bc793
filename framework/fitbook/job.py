"""One algorithm with every setting decided."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from fitbook.descriptors import Algorithm, Kind
from fitbook.errors import InputError, nearest
from fitbook.parameters import Parameter, Parameters, flag_of
from fitbook.settings import ForecastOnlySettings, RunOnlySettings, Settings, WorkerSettings
from fitbook.wording import system_language

_FORECAST_DEFAULTS = {"anchor": "auto"}
USUAL_WINDOW = 12


class Job(NamedTuple):
    algorithm: Algorithm
    settings: Settings
    parameters: Parameters
    forecasts: bool
    repeat: int = 0
    """Shifts the model's seed and leaves the split's alone."""

    @property
    def kind(self) -> Kind:
        if self.forecasts:
            return "forecast"
        return "rows" if self.settings.window_size is None else "windows"

    @property
    def takes_anchor(self) -> bool:
        return self.kind != "rows" and self.settings.target_history and self.settings.task != "classification"

    @property
    def command(self) -> str:
        return "forecast" if self.forecasts else "run"

    def values(self) -> dict[str, Any]:
        """Every setting that shapes the result, as the command would take it."""
        everything = self.settings.values() | self.parameters.values()
        names = accepted(self.algorithm, self.forecasts).keys() - WorkerSettings.declared().keys()
        return {name: value for name, value in everything.items() if name in names}

    def replace_values(self, **changes: Any) -> Job:
        own = self.parameters.declared()
        changed = self._replace(
            settings=self.settings.replace(**{name: value for name, value in changes.items() if name not in own}),
            parameters=self.parameters.replace(**{name: value for name, value in changes.items() if name in own}),
        )
        return _with_possible_anchor(changed)


def accepted(algorithm: Algorithm | None, forecasts: bool | None) -> dict[str, Parameter]:
    """The declarations that a command takes. With `forecasts=None`, those of both commands."""
    foreign = {} if forecasts is None else (RunOnlySettings if forecasts else ForecastOnlySettings).declared()
    host = {name: parameter for name, parameter in Settings.declared().items() if name not in foreign}
    return host | (algorithm.parameters.declared() if algorithm else {})


def defaults_of(algorithm: Algorithm, forecasts: bool) -> dict[str, Any]:
    """The defaults that differ from the declared ones."""
    if forecasts:
        return {**_FORECAST_DEFAULTS, **algorithm.forecast_defaults}
    window = {"window_size": USUAL_WINDOW} if algorithm.needs_windows else {}
    return {**window, **algorithm.defaults}


def make_job(algorithm: Algorithm, given: Mapping[str, Any], *, forecasts: bool) -> Job:
    """Check the given settings and fill in the rest. None stands for a setting that was not given."""
    given = {name: value for name, value in given.items() if value is not None}
    _check_names(algorithm, given, forecasts)
    values = {"lang": system_language(), **defaults_of(algorithm, forecasts), **given}
    if not algorithm.learns:
        # A baseline is its anchor.
        values |= {"anchor": defaults_of(algorithm, forecasts).get("anchor", "none"), "target_history": True}
    own = algorithm.parameters.declared()
    settings = Settings(**{name: value for name, value in values.items() if name not in own})
    parameters = algorithm.parameters(**{name: value for name, value in values.items() if name in own})
    if settings.target is None:
        raise InputError("Name the column to predict with --target.")
    if forecasts and "horizon" not in given:
        raise InputError("Say how many steps to forecast with --horizon.")
    if settings.test_size > 1 and not settings.test_size.is_integer():
        raise InputError(f"--test-size is a share below 1 or a whole count, not {settings.test_size}.")
    if settings.time and settings.no_time:
        raise InputError("--time and --no-time contradict each other; give one of them.")
    job = Job(algorithm, settings, parameters, forecasts)
    if job.kind == "rows" and (settings.horizon > 1 or ("anchor" in given and settings.anchor != "none")):
        raise InputError("--horizon and --anchor apply to windows; add --window-size.")
    return _with_possible_anchor(job)


def _with_possible_anchor(job: Job) -> Job:
    return job if job.takes_anchor else job._replace(settings=job.settings.replace(anchor="none"))


def _check_names(algorithm: Algorithm, given: Mapping[str, Any], forecasts: bool) -> None:
    allowed = accepted(algorithm, forecasts)
    for name in given:
        if name in allowed:
            continue
        if name in ForecastOnlySettings.declared() or name == "future":
            raise InputError(f"{flag_of(name)} is a forecast's setting; use `fitbook forecast` with it.")
        if name in RunOnlySettings.declared():
            raise InputError(f"{flag_of(name)} does not apply to forecasts.")
        raise InputError(f"{algorithm.name} has no setting {name!r}. {nearest(name, allowed)}")
