"""Saves each case's model, and opens them all in one new process, which has nothing but the files."""

from __future__ import annotations

import re
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from fitbook.errors import FitbookError, listing
from fitbook.studies import api
from fitbook.studies.workers import describe_failure
from fitbook.testing.contract import Check, CheckFailed, CheckSkipped, Subject, require
from fitbook.testing.trial import Trial

_PICKLE = re.compile(rb"\x80[\x02-\x05].*\.", re.DOTALL)


class _Reloaded(NamedTuple):
    predicted: pd.DataFrame
    pickled: list[str]
    """The files that are pickles, and the classes that opening the model unpickled."""


def saving_checks(subject: Subject, trials: Sequence[Trial]) -> list[Check]:
    @cache
    def reloaded() -> dict[Trial, _Reloaded] | FitbookError:
        try:
            return _reload(subject, [trial for trial in trials if not isinstance(trial.attempt.result, FitbookError)])
        except Exception as error:
            return describe_failure(error)

    def save_and_reload() -> None:
        if isinstance(models := reloaded(), FitbookError):
            reason = str(models).partition(" The other outputs")[0]
            raise CheckFailed(f"{reason}\nsave_model must write all that load_model needs into `folder`.") from models
        if not models:
            raise CheckSkipped("It has to pass `shapes` first.")
        for trial, model in models.items():
            try:
                pd.testing.assert_frame_equal(model.predicted, trial.result.predict(trial.attempt.table), atol=1e-6)
            except AssertionError as error:
                raise CheckFailed(
                    f"Reloaded in a new process, the model predicts differently ({trial.case.name}). "
                    "Save all that train learned, at full precision, and restore it in load_model."
                ) from error

    def no_pickle() -> None:
        if isinstance(models := reloaded(), FitbookError) or not models:
            raise CheckSkipped("It has to pass `save and reload` first.")
        pickled = dict.fromkeys(name for model in models.values() for name in model.pickled)
        require(
            not pickled,
            f"The saved model uses pickle ({listing(pickled)}), so opening one could run its sender's code. "
            "Write the library's own format, JSON or numpy.savez, and not pickle or joblib.",
        )

    return [Check("save and reload", save_and_reload), Check("no pickle", no_pickle)]


def _reload(subject: Subject, trials: Sequence[Trial]) -> dict[Trial, _Reloaded]:
    from loky import ProcessPoolExecutor

    with tempfile.TemporaryDirectory() as root, ProcessPoolExecutor(1) as process:
        folders = [
            trial.result.export(Path(root, "saved")).rename(Path(root, f"模型 {number}"))
            for number, trial in enumerate(trials)
        ]
        return {
            trial: process.submit(_open_and_predict, folder, subject.registry.files, trial.attempt.table).result()
            for trial, folder in zip(trials, folders, strict=True)
        }


def _open_and_predict(folder: Path, plugins: Sequence[Path], table: pd.DataFrame) -> _Reloaded:
    files = (path for path in folder.rglob("*") if path.is_file())
    pickled = [path.name for path in files if _PICKLE.fullmatch(path.read_bytes())]

    # This sees a pickle however it was compressed or wrapped.
    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "pickle.find_class":
            pickled.append(".".join(arguments))

    # Some libraries unpickle their own data as they are imported, so it is the second opening that is watched.
    api.load(folder, plugins=plugins)
    sys.addaudithook(notice)
    model = api.load(folder, plugins=plugins)
    found = pickled.copy()
    return _Reloaded(model.predict(table), found)
