"""A study as the page asks for it, which is both a Python call and a command line."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from fitbook.host.training import Monitor
from fitbook.parameters import Parameter, as_text
from fitbook.studies import api

if TYPE_CHECKING:
    from fitbook.studies.result import Exportable

Command = Literal["run", "forecast", "compare"]


@dataclass(frozen=True)
class Order:
    command: Command
    algorithms: tuple[str, ...]
    data: Path
    settings: Mapping[str, Any]
    overrides: Mapping[str, Any]
    """A comparison's `MODEL.NAME` settings."""
    future: Path | None
    plugins: tuple[Path, ...]

    @property
    def name(self) -> str:
        return "compare" if self.command == "compare" else self.algorithms[0]

    def call(self, monitor: Monitor) -> Exportable:
        given = {"plugins": self.plugins, "monitor": monitor, **self.settings}
        if self.command == "compare":
            return api.compare(self.data, self.algorithms, set=self.overrides, future=self.future, **given)
        if self.command == "forecast":
            return api.forecast(self.name, self.data, future=self.future, **given)
        return api.run(self.name, self.data, **given)

    def words(self, declared: Mapping[str, Parameter]) -> list[str]:
        """The command line that does the same, before quoting."""
        data = str(self.data)
        start = [data, "--models", as_text(self.algorithms)] if self.command == "compare" else [self.name, data]
        words = ["fitbook", self.command, *start]
        for name, value in self.settings.items():
            words += _flag(declared[name], value)
        for name, value in self.overrides.items():
            words += ["--set", f"{name}={as_text(value)}"]
        if self.future:
            words += ["--future", str(self.future)]
        for plugin in self.plugins:
            words += ["--plugin", str(plugin)]
        return words


def _flag(parameter: Parameter, value: Any) -> list[str]:
    if not isinstance(value, bool):
        return [parameter.flag, as_text(value)]
    return [parameter.flag if value else parameter.off_flag or f"--no-{parameter.flag[2:]}"]
