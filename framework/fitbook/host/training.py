"""What the `train` hook reports while it runs, and what it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Trained(NamedTuple):
    model: Any
    history: Sequence[Mapping[str, float]] = ()
    """One entry an epoch: `loss` and, if there are any, `val_loss` and `learning_rate`."""
    best_epoch: int | None = None
    """The epoch, from 1, whose weights the model has."""
    notes: Sequence[str] = ()


class Monitor:
    """Follows a study. This one ignores it all; a subclass may show progress, or raise to stop training."""

    def stage(self, description: str) -> None:
        """The study has moved on to something else."""

    def epoch(self, number: int, total: int, loss: float, val_loss: float | None = None) -> None:
        """An algorithm calls this after each epoch, counting from 1."""

    def finished(self, number: int, total: int) -> None:
        """Another of a study's many fits is done."""
