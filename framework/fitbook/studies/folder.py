"""A results folder, which is either finished or plainly not."""

from __future__ import annotations

import itertools
import shutil
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from fitbook.errors import InputError

SUMMARY = "summary.json"
_STAGING = "unfinished"


class ResultsFolder:
    """Claimed before training, so that a bad path costs nothing. Files gather in `staging` until `finish`."""

    def __init__(self, path: str | Path | None, name: str, may_hold: Collection[str] = ()) -> None:
        self.stamp = datetime.now().strftime("%Y%m%d_%H%M%S")
        self.path = Path("results", f"{name}_{self.stamp}") if path is None else Path(path).expanduser()
        self._created = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        try:
            if path is None:
                self._claim_new_name()
            self.path.mkdir(parents=True, exist_ok=True)
            if may_hold:
                shutil.rmtree(self.staging, ignore_errors=True)
            if any(entry.name not in may_hold for entry in self.path.iterdir()):
                raise InputError(
                    f"The folder {self.path} is not empty. Name a new one, so that nothing is overwritten."
                )
            self.staging.mkdir()
        except OSError as error:
            self._remove_created()
            raise InputError(
                f"Cannot write to the folder {self.path}: {error.strerror}. Choose another --out."
            ) from None

    @property
    def staging(self) -> Path:
        return self.path / _STAGING

    def _claim_new_name(self) -> None:
        first = self.path
        first.parent.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(2):
            with suppress(FileExistsError):
                self.path.mkdir()
                self._created = [self.path, *(folder for folder in self._created if folder != first)]
                return
            self.path = first.with_name(f"{first.name}_{number}")

    def finish(self) -> None:
        # The summary marks a finished folder, so it goes last.
        for entry in sorted(self.staging.iterdir(), key=lambda entry: entry.name == SUMMARY):
            entry.rename(self.path / entry.name)
        self.staging.rmdir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.staging.exists():
            shutil.rmtree(self.staging, ignore_errors=True)
            self._remove_created()

    def _remove_created(self) -> None:
        for folder in self._created:
            with suppress(OSError):
                folder.rmdir()
