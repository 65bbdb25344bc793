"""A progress bar with the loss and the time left, on standard error."""

from __future__ import annotations

import sys
from typing import Any, Self

from fitbook.host.training import Monitor


class Progress(Monitor):
    """It draws only on a terminal, so logs and pipes stay clean."""

    def __init__(self, shown: bool) -> None:
        self._bar: Any = None
        if shown and sys.stderr.isatty():
            from rich import console, progress

            self._bar = progress.Progress(
                progress.TextColumn("{task.description}"),
                progress.BarColumn(),
                progress.TextColumn("{task.fields[detail]}"),
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
                refresh_per_second=4,
            )

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
            self.stage("Reading the data")
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def stage(self, description: str) -> None:
        if self._bar:
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(description, total=None, detail="")

    def epoch(self, number: int, total: int, loss: float, val_loss: float | None = None) -> None:
        validation = "" if val_loss is None else f", validation {val_loss:.4g}"
        self._show(number, total, f"epoch {number}/{total}, loss {loss:.4g}{validation}")

    def finished(self, number: int, total: int) -> None:
        self._show(number, total, f"{number}/{total} done")

    def _show(self, number: int, total: int, detail: str) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[-1], completed=number, total=total, detail=detail)
