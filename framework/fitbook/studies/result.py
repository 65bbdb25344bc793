"""What the Python calls return."""

from __future__ import annotations

import errno
import json
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fitbook.errors import FitbookError, PluginError
from fitbook.host.model import Model
from fitbook.host.registry import Registry
from fitbook.host.stages import export
from fitbook.job import Job
from fitbook.report.comparison import comparison_report
from fitbook.report.files import write_csv
from fitbook.report.model import Destination, Report
from fitbook.results import Comparison, Outcome, side_by_side
from fitbook.studies.folder import SUMMARY, ResultsFolder
from fitbook.studies.points import forecast_table, with_typed_labels
from fitbook.studies.predict import SavedModel
from fitbook.studies.study import Source
from fitbook.wording import Language

_COPY_EXPORTERS = ("excel", "charts")


class ExportError(FitbookError):
    """Some outputs failed. The rest are in the folder."""


class Exportable(ABC):
    def __init__(self, name: str, registry: Registry, job: Job, notes: tuple[str, ...], seconds: Mapping[str, float]):
        self.name, self._registry, self._settings = name, registry, job.settings
        self.notes = [Language(job.settings.lang or "en")(note) for note in notes]
        self._seconds = dict(seconds)

    @abstractmethod
    def _build_report(self) -> Report: ...

    @abstractmethod
    def _summary(self) -> dict[str, Any]: ...

    @abstractmethod
    def _write_data(self, folder: Path, stamp: str) -> list[str]:
        """Write what no --export setting leaves out, and return what failed."""

    @cached_property
    def _report(self) -> Report:
        return self._build_report()

    @property
    def verdict(self) -> str:
        """How it did against the baseline, in a sentence or two."""
        return self.report().verdict

    def report(self) -> Report:
        """The sheets, charts and sentences that exporters write."""
        return self._report

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        plain: dict[str, Any] = _plain(self._summary() | {"notes": self.notes, "seconds": self._seconds})
        return plain

    def export(self, folder: str | Path | None = None) -> Path:
        """Write the results folder, which must be new or empty, and return its path."""
        with ResultsFolder(folder, self.name) as claimed:
            self.export_into(claimed)
        return claimed.path

    def export_into(self, folder: ResultsFolder) -> None:
        failures = self.write(folder.staging, folder.stamp)
        folder.finish()
        if failures:
            raise ExportError(f"{' '.join(failures)} The other outputs are in {folder.path}.")

    def export_copy(self, folder: Path, stamp: str) -> None:
        """For the repro script: a second workbook and set of charts, beside the originals."""
        destination = replace(self._destination(folder, stamp), suffix="_repro")
        for name in _COPY_EXPORTERS:
            export(self._registry, name, self.report(), destination)

    def write(self, folder: Path, stamp: str) -> list[str]:
        started, failures = time.perf_counter(), []
        destination = self._destination(folder, stamp)
        exporters = self._registry.chosen_exporters(self._settings.export)
        for exporter in sorted(exporters, key=lambda exporter: not exporter.runs_first):
            failures += _attempt(lambda: export(self._registry, exporter.name, self.report(), destination))  # noqa: B023
        failures += self._write_data(folder, stamp)
        summary = self.summary
        summary["seconds"]["total"] += time.perf_counter() - started
        summary["notes"] += failures
        (folder / SUMMARY).write_text(json.dumps(summary, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
        return list(dict.fromkeys(failures))

    def _destination(self, folder: Path, stamp: str) -> Destination:
        return Destination(folder, stamp, self._settings.dpi, self._settings.figure_format)

    def _repr_html_(self) -> str | None:
        previews = (exporter.preview for exporter in self._registry.exporters.values() if exporter.preview)
        return next((preview(self.report()) for preview in previews), None)

    def __repr__(self) -> str:
        return f"<fitbook {self.name}: {self.verdict}>"


class Result(Exportable):
    """One trained and scored model. Nothing is on disk until `export`."""

    def __init__(self, outcome: Outcome, model: Model) -> None:
        super().__init__(outcome.job.algorithm.name, model.registry, outcome.job, outcome.notes, outcome.seconds)
        self.outcome, self._model = outcome, model
        self.metrics = pd.DataFrame(outcome.metrics)
        """One column a part: `result.metrics["test"]["rmse"]`."""
        self.history = outcome.history
        self.importance = outcome.importance
        self.trials = outcome.search.trials if outcome.search else None

    @cached_property
    def predictions(self) -> pd.DataFrame:
        table = self.outcome.points.table(*_point_columns(self.outcome), "predicted")
        return with_typed_labels(table, self.outcome.classes)

    @cached_property
    def forecast(self) -> pd.DataFrame | None:
        """The predictions past the end of the data; None for a row model."""
        future = self.outcome.future
        return None if future is None else with_typed_labels(forecast_table(future), self.outcome.classes)

    def predict(self, data: Source, future: Source | None = None, **reading: Any) -> pd.DataFrame:
        return SavedModel(self._model).predict(data, future, **reading)

    def _build_report(self) -> Report:
        return self._model.stages.build_report(self.outcome)

    def _summary(self) -> dict[str, Any]:
        outcome = self.outcome
        summary = _shared_summary(outcome) | {
            "algorithm": self.name,
            "settings": outcome.job.values(),
            "features": outcome.roles.features,
            "samples": outcome.samples,
            "metrics": outcome.metrics,
            "anchor": outcome.anchor and asdict(outcome.anchor),
            "epochs": {"run": len(outcome.history), "best": outcome.best_epoch},
        }
        if outcome.forecast:
            summary["known"] = outcome.roles.known
            summary["intervals"] = {"level": outcome.job.settings.level, "coverage": outcome.forecast.coverage}
        elif self.forecast is not None:
            summary["next"] = json.loads(self.forecast.to_json(orient="records", date_format="iso", date_unit="s"))
        if search := outcome.search:
            summary["search"] = {
                "method": search.method,
                "metric": search.metric,
                "trials": len(search.trials),
                "best_trial": search.best,
            }
        return summary

    def _write_data(self, folder: Path, stamp: str) -> list[str]:
        outcome = self.outcome
        write_csv(self.predictions, folder / "predictions.csv")
        if outcome.forecast and self.forecast is not None:
            write_csv(self.forecast, folder / "forecast.csv")
        if outcome.importance is not None:
            write_csv(outcome.importance, folder / "importance.csv")
        if outcome.search:
            import tomli_w

            write_csv(outcome.search.trials, folder / "trials.csv")
            chosen = {name: value for name, value in outcome.job.values().items() if value not in (None, ())}
            if not outcome.job.forecasts:
                # It is always 1 here, and `tune` would take a file that names it for a forecast's.
                del chosen["horizon"]
            (folder / "best.toml").write_text(tomli_w.dumps(chosen), encoding="utf-8")
        return _attempt(lambda: self._model.save(folder / "model", outcome.versions))


class ComparisonResult(Exportable):
    """Several models on the same test rows."""

    def __init__(self, outcome: Comparison, models: Mapping[str, Model]) -> None:
        registry = next(iter(models.values())).registry
        super().__init__("compare", registry, outcome.first.job, outcome.notes, outcome.seconds)
        self.outcome = outcome
        self.leaderboard = outcome.leaderboard
        self.failures = dict(outcome.failures)
        self.results = {name: Result(each, models[name]) for name, each in outcome.outcomes.items()}

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The test points, with one column of predictions a model."""
        keys, values = self.outcome.points.keys, self.outcome.points.values
        ours = pd.concat([values[_point_columns(self.outcome.first)], self.outcome.predicted], axis=1)
        labelled = ["actual", *self.outcome.predicted.columns]
        return side_by_side(keys, with_typed_labels(ours, self.outcome.first.classes, labelled))

    def _build_report(self) -> Report:
        try:
            reports = {name: result.report() for name, result in self.results.items()}
        except PluginError:
            # That model's own folder tells of it; the comparison makes do with the generic wording.
            reports = None
        return comparison_report(self.outcome, reports)

    def _summary(self) -> dict[str, Any]:
        first, scores = self.outcome.first, self.leaderboard.set_index("model")
        return _shared_summary(first) | {
            "algorithm": self.name,
            "settings": self.outcome.settings,
            "features": first.roles.features,
            "samples": first.samples,
            "metrics": scores.drop(columns=["seconds", "p_value"]).to_dict("index"),
            "p_values": scores["p_value"].to_dict(),
            "winner": scores.index[0],
            "verdict": self.verdict,
            "failures": self.failures,
        }

    def _write_data(self, folder: Path, stamp: str) -> list[str]:
        write_csv(self.leaderboard, folder / "leaderboard.csv")
        write_csv(self.predictions, folder / "predictions.csv")
        failures = []
        for name, result in self.results.items():
            (folder / name).mkdir()
            failures += result.write(folder / name, stamp)
        return failures


def _shared_summary(outcome: Outcome) -> dict[str, Any]:
    return {
        "algorithm": None,
        "task": outcome.roles.task,
        "rows": len(outcome.table.frame),
        "series": len(outcome.series_names),
        "classes": outcome.classes,
        "baseline": asdict(outcome.baseline),
        "versions": outcome.versions,
    }


def _point_columns(outcome: Outcome) -> list[str]:
    return ["row", "part", *(["step"] if outcome.forecast else []), "actual"]


def _attempt(write: Callable[[], object]) -> list[str]:
    """One output's failure spares the others, unless the disk is full."""
    try:
        write()
    except PluginError as error:
        if isinstance(error.__cause__, OSError) and error.__cause__.errno == errno.ENOSPC:
            raise error.__cause__ from None
        return [str(error).rstrip(".") + "."]
    return []


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
