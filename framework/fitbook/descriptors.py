"""What a plugin says about itself when it loads."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from fitbook.parameters import Parameters
from fitbook.settings import Task

Kind = Literal["rows", "windows", "forecast"]
_NOTHING: Mapping[str, Any] = {}


class Algorithm(NamedTuple):
    name: str
    summary: str
    parameters: type[Parameters] = Parameters
    title: str | None = None
    """Its name in reports."""
    tasks: Sequence[Task] = ("regression", "classification")
    needs_windows: bool = False
    """True if it cannot learn from single rows."""
    defaults: Mapping[str, Any] = _NOTHING
    """Its own defaults for host settings, such as `window_size`."""
    forecast_defaults: Mapping[str, Any] = _NOTHING
    """Defaults for host settings and for its parameters in forecasts, where `defaults` does not apply."""
    search: Mapping[str, Sequence[Any]] = _NOTHING
    """Host settings for `tune` to search, each with a (low, high) tuple or a list of values."""
    learns: bool = True
    """False for a baseline, which stays out of ensembles."""
    thread_safe: bool = False
    """True if two fits may share a process and still repeat exactly."""
    libraries: Sequence[str] = ()
    """The distributions whose versions are recorded with a result."""


class Exporter(NamedTuple):
    name: str
    summary: str
    default: bool = False
    """True to run when `--export` is not given."""
    warm_up: Callable[[], None] | None = None
    """Called before training, to start slow preparation in the background."""
    preview: Callable[[Any], str] | None = None
    """Turns a `Report` into the HTML that a notebook shows."""
    runs_first: bool = False
    """True if it has much to do before it needs what is prepared in the background."""
