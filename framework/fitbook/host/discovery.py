"""Finds plugins and tries each on its own, so that a faulty one cannot harm the rest."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import entry_points
from inspect import get_annotations
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, get_args

import pluggy

from fitbook.descriptors import Algorithm, Exporter
from fitbook.errors import InputError, nearest
from fitbook.host import hookspecs
from fitbook.parameters import Parameters
from fitbook.settings import CompareSettings, SearchSettings, Settings, Task

GROUP_PREFIX = "fitbook.plugins"
GROUP = f"{GROUP_PREFIX}.v1"
STAGES = ("preprocess", "build_model", "train", "predict", "build_report", "save_model", "load_model")
_COMMAND_OPTIONS = {
    *("algorithm", "config", "data", "debug", "future", "help", "json", "models", "monitor"),
    *("out", "plugin", "plugins", "resume", "set", "space"),
}


class Plugin(NamedTuple):
    name: str
    origin: str
    """The distribution or file that it came from."""
    target: object = None
    algorithm: Algorithm | None = None
    exporter: Exporter | None = None
    fault: str | None = None
    """Why it is not in use."""
    source: str | None = None
    """Its entry point's value, or its file."""

    @property
    def kind(self) -> str:
        return "algorithm" if self.algorithm else "exporter" if self.exporter else "extension"


def new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    return manager


def is_wrapper(implementation: pluggy.HookImpl) -> bool:
    return implementation.wrapper or implementation.hookwrapper


def implements(manager: pluggy.PluginManager, hook: str) -> bool:
    """Whether a registered plugin answers the hook, rather than only wraps it."""
    return not all(map(is_wrapper, getattr(manager.hook, hook).get_hookimpls()))


@cache
def installed() -> tuple[Plugin, ...]:
    """Our own come first, so that a stranger's plugin cannot take their names."""
    return tuple(sorted(_entry_point_plugins(), key=lambda plugin: plugin.origin != hookspecs.PROJECT))


def _entry_point_plugins() -> Iterator[Plugin]:
    everything = entry_points()
    for group in sorted(group for group in everything.groups if group.startswith(GROUP_PREFIX)):
        for point in everything.select(group=group):
            origin = point.dist.name if point.dist else point.module
            if group == GROUP:
                yield examined(point.name, origin, point.load)._replace(source=point.value)
            else:
                yield Plugin(point.name, origin, fault=f"it registers in {group}, but this fitbook loads {GROUP}")


def module_from_file(path: Path) -> ModuleType:
    """Import a one-file plugin. It is pickled whole, since a worker may have no copy of the file."""
    import hashlib

    import cloudpickle

    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the plugin file {path}: {error.strerror}.") from None
    name = f"fitbook_file_{hashlib.sha256(source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path.resolve())
        try:
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        except BaseException as error:
            del sys.modules[name]
            if isinstance(error, KeyboardInterrupt):
                raise
            raise InputError(f"The plugin {path.name} failed to import: {type(error).__name__}: {error}") from error
        cloudpickle.register_pickle_by_value(module)
    return sys.modules[name]


def examined(name: str, origin: str, load: Callable[[], object]) -> Plugin:
    try:
        target = load()
    except (Exception, SystemExit) as error:
        return Plugin(name, origin, fault=f"it failed to import: {type(error).__name__}: {error}")
    manager = new_manager()
    try:
        manager.register(target)
        _check_hook_names(manager, target)
        manager.check_pending()
        algorithm, exporter = manager.hook.describe_algorithm(), manager.hook.describe_exporter()
        _check_contract(manager, algorithm, exporter)
    except (Exception, SystemExit) as error:
        return Plugin(name, origin, fault=" ".join(str(error).split()) or type(error).__name__)
    return Plugin((algorithm or exporter).name if algorithm or exporter else name, origin, target, algorithm, exporter)


def is_valid_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name)) and name not in ("none", "ensemble")


def _check_hook_names(manager: pluggy.PluginManager, target: object) -> None:
    hooks = manager.get_hookcallers(target)
    if not hooks:
        raise ValueError("it implements no hook; mark each one with @hookimpl")
    for hook in hooks:
        if not hook.has_spec() and not all(found.optionalhook for found in hook.get_hookimpls()):
            names = [name for name, caller in vars(manager.hook).items() if caller.has_spec()]
            raise ValueError(f"there is no hook {hook.name!r}. {nearest(hook.name, names)}")


def _check_contract(manager: pluggy.PluginManager, algorithm: object, exporter: object) -> None:
    for described, kind, needed in ((algorithm, Algorithm, "build_model"), (exporter, Exporter, "export")):
        hook = f"describe_{kind.__name__.lower()}"
        if not implements(manager, hook):
            continue
        if not isinstance(described, kind):
            raise ValueError(f"{hook} must return an {kind.__name__}")
        if not is_valid_name(described.name):
            raise ValueError(f"the name {described.name!r} is reserved, or is not lower-case letters, digits, - and _")
        if not implements(manager, needed):
            raise ValueError(f"it has {hook} but no {needed} hook")
    for hook in (*(() if algorithm else STAGES), *(() if exporter else ("export",))):
        if implements(manager, hook):
            kind_name = "exporter" if hook == "export" else "algorithm"
            raise ValueError(f"it implements {hook} but describes no {kind_name}; it may only wrap that stage")
    if isinstance(algorithm, Algorithm):
        if implements(manager, "save_model") != implements(manager, "load_model"):
            raise ValueError("save_model and load_model come as a pair")
        _check_parameters(algorithm.parameters)
        _check_claims(algorithm)


def _check_parameters(parameters: type[Parameters]) -> None:
    if not (isinstance(parameters, type) and issubclass(parameters, Parameters)):
        raise ValueError("its `parameters` must be a subclass of Parameters, and not an instance of one")
    taken = {*Settings.declared(), *CompareSettings.declared(), *SearchSettings.declared(), *_COMMAND_OPTIONS}
    for name, parameter in parameters.declared().items():
        if name in taken:
            raise ValueError(
                f"its parameter {name!r} is one of the host's settings; rename it, or set it in `defaults`"
            )
        if name not in get_annotations(parameter.owner):
            raise ValueError(f"its parameter {name!r} needs a type, as in `{name}: int = param(...)`")
        if not parameter.choices and parameter.item_type not in (bool, int, float, str):
            raise ValueError(f"its parameter {name!r} must be a bool, int, float, str, Literal or a tuple of one")
        parameter.convert(parameter.default)


def _check_claims(algorithm: Algorithm) -> None:
    if not algorithm.tasks or not set(algorithm.tasks) <= set(get_args(Task)):
        raise ValueError(f"its `tasks` must be a tuple of one or both of {get_args(Task)}, not {algorithm.tasks!r}")
    declared = Settings.declared() | algorithm.parameters.declared()
    for field in ("defaults", "forecast_defaults"):
        for name, value in getattr(algorithm, field).items():
            if name not in declared:
                raise ValueError(f"its `{field}` names {name!r}, which is no setting. {nearest(name, declared)}")
            declared[name].convert(value)
