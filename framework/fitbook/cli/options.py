"""Flags made from parameter declarations, and the config file that may stand in for them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from fitbook.errors import InputError
from fitbook.parameters import Parameter, as_text

PLUGIN = click.Option(
    ["--plugin", "plugins"], multiple=True, metavar="FILE.py", help="Also use this one-file plugin. May be repeated."
)
FUTURE = click.Option(["--future"], metavar="FILE", help="The known inputs' values for the steps to forecast.")
_PATHS = ("data", "future", "out", "plugin", "resume")
_PYTHON_ONLY = ("plugins", "monitor")


def options_for(declared: Mapping[str, Parameter], defaults: Mapping[str, Any] | None = None) -> list[click.Option]:
    """Their values stay text, which the declarations check as they do a config file's or Python's."""
    options = []
    for name, parameter in declared.items():
        default = (defaults or {}).get(name, parameter.default)
        shown = "" if default in (None, ()) else f"  [default: {_shown(default)}]"
        details: dict[str, Any] = {"default": None, "help": parameter.help + shown}
        flags = parameter.flag
        if parameter.item_type is bool and not parameter.many:
            negative = not name.startswith("no_") and (parameter.off_flag or f"--no-{flags[2:]}")
            flags += f"/{negative}" if negative else ""
            details["is_flag"] = True
        else:
            details |= {"metavar": _metavar(parameter), "multiple": parameter.many}
        options.append(click.Option([flags, name], **details))
    return options


def _shown(default: Any) -> str:
    return ("on" if default else "off") if isinstance(default, bool) else as_text(default)


def _metavar(parameter: Parameter) -> str:
    if parameter.choices:
        return f"[{'|'.join(map(str, parameter.choices))}]"
    one = {int: "N", float: "X"}.get(parameter.item_type, "TEXT")
    return f"{one},..." if parameter.many else one


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that the user typed. A repeated flag adds to its list."""
    typed = {name: value for name, value in values.items() if value not in (None, ())}
    return {name: ",".join(value) if isinstance(value, tuple) else value for name, value in typed.items()}


def assignments(items: Iterable[str], flag: str) -> dict[str, str]:
    pairs = {}
    for item in items:
        name, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, not {item!r}.")
        pairs[name.strip()] = value.strip()
    return pairs


def read_config(path: str | None) -> dict[str, Any]:
    """Keys are the flags' names, with - or _. Paths in it start from the file's own folder."""
    if path is None:
        return {}
    import tomllib

    try:
        stored = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the config file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"The config file {path} is not valid UTF-8 TOML: {error}.") from None
    config = {name.replace("-", "_"): value for name, value in stored.items()}
    for name in config.keys() & _PYTHON_ONLY:
        raise InputError(f"The config file {path} has {name!r}, which is no flag. A plugin's file goes in `plugin`.")
    for name in config.keys() & {"algorithm", "models"}:
        config[name] = as_text(config[name])
    for name in config.keys() & _PATHS:
        listed = config[name] if isinstance(config[name], list) else [config[name]]
        paths = [str(Path(path).parent / str(each)) for each in listed]
        config[name] = paths if name == "plugin" else next(iter(paths), None)
    return config
