"""Which column plays which part."""

from __future__ import annotations

from dataclasses import dataclass

from fitbook.settings import Task


@dataclass(frozen=True)
class Roles:
    """Names are spelled as in the table. A saved model stores this as JSON."""

    target: str
    task: Task
    features: tuple[str, ...] = ()
    """The inputs, known ones included. Never the target or a time column."""
    categorical: tuple[str, ...] = ()
    """The features that are one-hot encoded."""
    known: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    series: tuple[str, ...] = ()
