"""A parameter is declared once. Flags, validation, sheets, search spaces, the web form and docs derive from it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, dataclass_transform, get_args, get_origin, get_type_hints

import click

from fitbook.errors import InputError, nearest


class Parameter:
    """One declaration. Its type is the annotation: bool, int, float, str, a Literal, a tuple of these, or None too."""

    name: str
    owner: type

    def __init__(
        self,
        default: Any,
        help: str,
        *,
        min: float | None = None,
        max: float | None = None,
        above: float | None = None,
        below: float | None = None,
        search: Sequence[Any] | None = None,
        log: bool = False,
        off_flag: str | None = None,
    ) -> None:
        self.default, self.help = default, help
        self.min, self.max, self.above, self.below = min, max, above, below
        self.search, self.log = search, log
        self.off_flag = off_flag

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner, self.name = owner, name

    @property
    def flag(self) -> str:
        return flag_of(self.name)

    @cached_property
    def _annotation(self) -> Any:
        return _annotations(self.owner)[self.name]

    @property
    def optional(self) -> bool:
        return NoneType in get_args(self._annotation)

    @cached_property
    def _given(self) -> Any:
        if get_origin(self._annotation) in (Union, UnionType):
            return next(member for member in get_args(self._annotation) if member is not NoneType)
        return self._annotation

    @property
    def many(self) -> bool:
        return get_origin(self._given) is tuple

    @property
    def item_type(self) -> Any:
        return get_args(self._given)[0] if self.many else self._given

    @property
    def choices(self) -> tuple[Any, ...]:
        return get_args(self.item_type) if get_origin(self.item_type) is Literal else ()

    @cached_property
    def click_type(self) -> click.ParamType[Any]:
        if self.choices:
            return click.Choice(self.choices, case_sensitive=False)
        low = self.min if self.above is None else self.above
        high = self.max if self.below is None else self.below
        if low is None and high is None:
            return {bool: click.BOOL, int: click.INT, float: click.FLOAT, str: click.STRING}[self.item_type]
        ranged: Any = {int: click.IntRange, float: click.FloatRange}[self.item_type]
        bounded: click.ParamType[Any] = ranged(low, high, self.above is not None, self.below is not None)
        return bounded

    def convert(self, value: Any) -> Any:
        """The checked value, from a flag's text, a config file or Python."""
        if value is None and self.optional:
            return None
        if not self.many:
            return self._convert_item(value)
        if isinstance(value, str):
            value = [item.strip() for item in value.replace("，", ",").split(",")] if value else []
        elif not hasattr(value, "__iter__"):
            value = [value]
        return tuple(self._convert_item(item) for item in value)

    def _convert_item(self, value: Any) -> Any:
        try:
            # Through text, so that 2.5 or True is not taken for a whole number.
            converted = self.click_type.convert(str(value), None, None)
        except click.BadParameter as error:
            reason = error.message.replace(" range.", ".")
        else:
            if not isinstance(converted, float) or math.isfinite(converted):
                return converted
            reason = f"{value} is not a finite number."
        example = "" if self.default in (None, ()) else f" A valid value is {as_text(self.default)}."
        raise InputError(f"{self.flag}: {reason}{example}")


def param(default: Any, help: str, **details: Any) -> Any:
    """Declare a parameter of a `Parameters` class.

    `min` and `max` are inclusive bounds, `above` and `below` exclusive ones. `search` is what `tune` tries: a
    (low, high) tuple, on a logarithmic scale with `log=True`, or a list of values.
    """
    return Parameter(default, help, **details)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Parameters:
    """A frozen, validated set of values. Subclass it and declare each one with `param`."""

    def __init__(self, **values: Any) -> None:
        declared = self.declared()
        for name in values.keys() - declared.keys():
            raise InputError(f"There is no setting {name!r}. {nearest(name, declared)}")
        for name, parameter in declared.items():
            self.__dict__[name] = parameter.convert(values[name]) if name in values else parameter.default

    @classmethod
    def declared(cls) -> dict[str, Parameter]:
        members = (item for owner in reversed(cls.__mro__) for item in vars(owner).items())
        return {name: member for name, member in members if isinstance(member, Parameter)}

    def values(self) -> dict[str, Any]:
        return dict(self.__dict__)

    def replace(self, **changes: Any) -> Self:
        return type(self)(**{**self.values(), **changes})

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Parameters are frozen; use replace().")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.values()})"


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_text(value: Any) -> str:
    """A value as it is typed after its flag."""
    return ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


_annotations = cache(get_type_hints)
