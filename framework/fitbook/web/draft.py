"""What one browser tab has chosen so far. It outlasts a reload and a change of language."""

from __future__ import annotations

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from fitbook.data.reading import read_table
from fitbook.data.summary import Suggestion, describe_column, suggest
from fitbook.descriptors import Algorithm
from fitbook.host.registry import Registry
from fitbook.job import accepted, defaults_of
from fitbook.parameters import Parameter
from fitbook.settings import CompareSettings, ReadSettings
from fitbook.studies.demo import Demo
from fitbook.web.order import Command, Order

COLUMN_SETTINGS = ("target", "features", "exclude", "categorical", "time", "series", "known")
_ROWS_SHOWN = 12


@dataclass(frozen=True)
class Preview:
    """As much of a table as the page shows."""

    rows: int
    head: pd.DataFrame
    columns: list[tuple[str, str, str, str]]
    encoding: str | None
    notes: tuple[str, ...]
    problems: tuple[str, ...]
    suggestion: Suggestion | None

    @classmethod
    def of(cls, path: Path, reading: dict[str, Any]) -> Preview:
        table = read_table(path, ReadSettings(**reading))
        return cls(
            len(table.frame),
            table.frame.head(_ROWS_SHOWN).copy(),
            [describe_column(table, name) for name in table.frame.columns],
            table.encoding,
            table.notes,
            tuple(table.problems.values()),
            suggest(table),
        )


@dataclass
class Draft:
    registry: Registry
    lang: str
    data: Path | None = None
    future: Path | None = None
    preview: Preview | None = None
    unreadable: str | None = None
    """Why the data has no preview."""
    command: Command = "run"
    algorithm: str = ""
    models: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    """Only what the user has set, as typed. The study checks it."""
    parameters: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    """Each algorithm's own."""
    tab: str = "data"
    opened: str | None = None
    """The key of the results on show."""
    watched: object = None
    """The latest study whose start this tab has been shown."""
    seen: object = None
    """The latest study whose ending this tab has been shown."""

    def copy(self) -> Draft:
        changeable = ("models", "reading", "settings", "parameters")
        return replace(self, **{name: deepcopy(getattr(self, name)) for name in changeable})

    @property
    def columns(self) -> list[str]:
        return list(self.preview.head.columns) if self.preview else []

    @property
    def forecasts(self) -> bool:
        return self.command == "forecast" or (self.command == "compare" and "horizon" in self.settings)

    @property
    def algorithms(self) -> list[Algorithm]:
        names = self.models if self.command == "compare" else [self.algorithm]
        return [self.registry.algorithm(name) for name in names]

    def declared(self) -> dict[str, Parameter]:
        """The host's settings that the command takes."""
        return accepted(None, self.forecasts) | (CompareSettings.declared() if self.command == "compare" else {})

    def default(self, parameter: Parameter, algorithm: Algorithm | None = None) -> Any:
        """None where there is none, or where the chosen algorithms differ in it."""
        if parameter.name == "horizon" and self.command != "run":
            return None
        owners = [algorithm] if algorithm else self.algorithms
        found = [defaults_of(owner, self.forecasts).get(parameter.name, parameter.default) for owner in owners]
        first = found[0] if found else parameter.default
        return first if all(each == first for each in found) else None

    def use_file(self, path: Path) -> None:
        self.data, self.future, self.preview, self.unreadable = path, None, None, None
        self.reading, self.settings = {}, {}

    def use_preview(self, preview: Preview) -> None:
        """Keep the choices that still name its columns, and guess the rest."""
        self.preview, self.unreadable = preview, None
        for name in self.settings.keys() & COLUMN_SETTINGS:
            chosen = self.settings[name]
            if not set([chosen] if isinstance(chosen, str) else chosen) <= set(self.columns):
                del self.settings[name]
        if "target" in self.settings:
            return
        guess = preview.suggestion
        if guess:
            roles = {"target": guess.target, "time": guess.time, "series": guess.series}
            self.settings |= {name: value for name, value in roles.items() if value}
        dated = bool(guess and guess.time)
        installed = self.registry.algorithms
        fitting = [name for name, each in installed.items() if each.learns and (dated or not each.needs_windows)]
        self.algorithm, self.models = next(iter(fitting or installed)), fitting
        self.use_command("run")

    def use_command(self, command: Command) -> None:
        self.command = command
        guess = self.preview and self.preview.suggestion
        # A horizon means one target in a run, and every step up to it elsewhere.
        if command == "run":
            self.settings.pop("horizon", None)
        elif command == "forecast" and guess and guess.horizon:
            self.settings.setdefault("horizon", guess.horizon)

    def use_demo(self, demo: Demo, folder: Path) -> None:
        self.command = "forecast" if demo.command == "forecast" else "run"
        self.algorithm = demo.algorithm if demo.algorithm in self.registry.algorithms else self.algorithm
        self.future = folder / demo.future if demo.future else None
        declared = self.declared()
        self.settings |= {name: declared[name].convert(value) for name, value in demo.settings.items()}

    def order(self) -> Order:
        assert self.data is not None
        declared = self.declared()
        given = self.settings | self.reading
        settings = {name: value for name, value in given.items() if name in declared}
        overrides: dict[str, Any] = {}
        for algorithm in self.algorithms:
            if self.command == "compare":
                overrides |= {f"{algorithm.name}.{n}": value for n, value in self.parameters[algorithm.name].items()}
            else:
                settings |= self.parameters[algorithm.name]
        settings.setdefault("lang", self.lang)
        names = tuple(algorithm.name for algorithm in self.algorithms)
        future = self.future if self.forecasts else None
        return Order(self.command, names, self.data, settings, overrides, future, self.registry.files)

    def words(self) -> list[str]:
        own = {} if self.command == "compare" else self.algorithms[0].parameters.declared()
        return self.order().words(self.declared() | own)
