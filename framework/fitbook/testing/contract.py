"""What all checks share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np
import pandas as pd

from fitbook.errors import InputError, nearest
from fitbook.host.discovery import Plugin
from fitbook.host.registry import Registry
from fitbook.studies.workers import describe_failure


class CheckFailed(AssertionError):
    """The plugin breaks its contract. The message says what to change."""


class CheckSkipped(SkipTest):
    """The check cannot tell until another one passes."""


@dataclass(frozen=True)
class Check:
    """Call it; it raises `CheckFailed` or `CheckSkipped` unless it passes."""

    rule: str
    test: Callable[[], None]
    case: str = ""

    @property
    def name(self) -> str:
        return f"{self.rule} ({self.case})" if self.case else self.rule

    def __call__(self) -> None:
        try:
            self.test()
        except (CheckFailed, CheckSkipped):
            raise
        except Exception as error:
            # What a plugin returned may break the host's own code, further on.
            raise CheckFailed(str(describe_failure(error))) from error


@dataclass(frozen=True)
class Subject:
    """The plugin under test."""

    plugin: Plugin
    registry: Registry
    settings: Mapping[str, Any]

    @classmethod
    def all_named(cls, name: str, files: Iterable[str | Path], settings: Mapping[str, Any]) -> list[Subject]:
        """An algorithm and an exporter may share a name, and so may a plugin that lost it to another."""
        registry = Registry(files)
        found = [cls(plugin, registry, settings) for plugin in registry.plugins if plugin.name.lower() == name.lower()]
        if not found:
            offer = nearest(name, (plugin.name for plugin in registry.plugins))
            raise InputError(f"No plugin named {name!r} is installed, or given with --plugin. {offer}")
        return found


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise CheckFailed(otherwise)


def same(one: Any, other: Any) -> bool:
    """Equality, through the dataclasses, frames and arrays that hooks are given."""
    if type(one) is not type(other):
        return False
    if is_dataclass(one):
        return all(same(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    if isinstance(one, pd.DataFrame):
        return one.equals(other)
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind in "fM")
    if isinstance(one, Mapping):
        return same(list(one.items()), list(other.items()))
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other or (pd.isna(one) and pd.isna(other)))
