"""The plugins in use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from fitbook.descriptors import Algorithm, Exporter
from fitbook.errors import InputError, nearest
from fitbook.host import discovery
from fitbook.host.discovery import Plugin


class Registry:
    """Installed plugins, and `extras`: one-file plugins, or modules and objects with hooks."""

    def __init__(self, extras: Iterable[object] = ()) -> None:
        extras = [extras] if isinstance(extras, str | PathLike) else list(extras)
        self.files = tuple(Path(extra).resolve() for extra in extras if isinstance(extra, str | PathLike))
        self._extras = [
            discovery.module_from_file(Path(extra)) if isinstance(extra, str | PathLike) else extra for extra in extras
        ]
        self.plugins: list[Plugin] = []
        for plugin in discovery.installed():
            self._add(plugin)
        for extra in self._extras:
            self._add_extra(extra)

    def __reduce__(self) -> tuple[Any, ...]:
        return Registry, (self._extras,)

    def _add(self, plugin: Plugin) -> Plugin:
        for other in self.working:
            shared = [name for kind, name in _claims(plugin) if (kind, name) in _claims(other)]
            if not plugin.fault and (shared or other.target is plugin.target):
                name = shared[0] if shared else other.name
                plugin = Plugin(plugin.name, plugin.origin, fault=f"the name {name!r} is taken by {other.origin}")
        self.plugins.append(plugin)
        return plugin

    def _add_extra(self, extra: object) -> None:
        source = getattr(extra, "__file__", None)
        file = Path(source or type(extra).__name__)
        # A file may hold its hooks itself, or in an object named `plugin`.
        target = getattr(extra, "plugin", extra)
        if all(target is not plugin.target for plugin in self.working):
            plugin = self._add(discovery.examined(file.stem, file.name, lambda: target)._replace(source=source))
            if plugin.fault:
                raise InputError(f"The plugin {file.name} cannot be used: {plugin.fault}")

    @property
    def working(self) -> list[Plugin]:
        return [plugin for plugin in self.plugins if not plugin.fault]

    @property
    def algorithms(self) -> dict[str, Algorithm]:
        return {plugin.algorithm.name: plugin.algorithm for plugin in self.working if plugin.algorithm}

    @property
    def exporters(self) -> dict[str, Exporter]:
        return {plugin.exporter.name: plugin.exporter for plugin in self.working if plugin.exporter}

    def algorithm(self, name: str) -> Algorithm:
        return self.algorithms[self._known(name, "algorithm", self.algorithms)]

    def chosen_exporters(self, names: Sequence[str]) -> list[Exporter]:
        if not names:
            return [exporter for exporter in self.exporters.values() if exporter.default]
        wanted = dict.fromkeys(name.lower() for name in names if name.lower() != "none")
        return [self.exporters[self._known(name, "exporter", self.exporters)] for name in wanted]

    def warm_up(self, names: Sequence[str]) -> None:
        """Let the chosen exporters start their slow preparation."""
        for start in dict.fromkeys(exporter.warm_up for exporter in self.chosen_exporters(names) if exporter.warm_up):
            start()

    def _known(self, name: str, kind: str, names: Iterable[str]) -> str:
        if name.lower() in names:
            return name.lower()
        for plugin in self.plugins:
            if plugin.fault and plugin.name == name.lower():
                raise InputError(f"The plugin {name} from {plugin.origin} cannot be used: {plugin.fault}")
        raise InputError(f"No {kind} named {name!r} is installed. {nearest(name, names)}")


def _claims(plugin: Plugin) -> list[tuple[str, str]]:
    """The names that it takes. One plugin may be both an algorithm and an exporter."""
    return [(plugin.kind, plugin.name), *([("exporter", plugin.exporter.name)] if plugin.exporter else [])]
