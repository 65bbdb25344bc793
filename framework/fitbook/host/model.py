"""A trained model, and the folder that stores it."""

from __future__ import annotations

import hashlib
import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from fitbook.data.grid import Calendar
from fitbook.data.roles import Roles
from fitbook.errors import InputError, PluginError
from fitbook.host.registry import Registry
from fitbook.host.stages import Stages
from fitbook.job import Job, make_job
from fitbook.samples.anchors import Anchor, Floats
from fitbook.samples.encoding import Column, Encoder
from fitbook.samples.sampler import PanelFit, Preparation
from fitbook.samples.samples import Problem, Samples

FORMAT_VERSION = 1
MANIFEST, PREPROCESSING, WEIGHTS = "manifest.json", "preprocessing.json", "weights"


class Model:
    """It holds the algorithm's own model, the files that the algorithm saved, or both; each makes the other."""

    def __init__(
        self,
        registry: Registry,
        job: Job,
        preparation: Preparation,
        problem: Problem,
        *,
        native: Any = None,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        self.registry, self.job, self.preparation, self.problem = registry, job, preparation, problem
        self._native, self._files = native, files
        self.interval_widths: tuple[float, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "stages"}
        return state | {"_native": None, "_files": self.files()}

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.registry, self.job)

    def __call__(self, samples: Samples) -> Floats:
        return self.stages.predict(self.native(), samples, self.problem)

    def native(self) -> Any:
        if self._native is None:
            with tempfile.TemporaryDirectory() as folder:
                _write(self.files(), Path(folder))
                self._native = self.stages.load_model(Path(folder), self.problem)
        return self._native

    def files(self) -> Mapping[str, bytes]:
        if self._files is None:
            with tempfile.TemporaryDirectory() as folder:
                self.stages.save_model(self._native, Path(folder))
                self._files = _read(Path(folder))
        return self._files

    def save(self, folder: Path, versions: Mapping[str, str]) -> None:
        fitted = {"problem": asdict(self.problem), "interval_widths": self.interval_widths, **asdict(self.preparation)}
        files = {PREPROCESSING: _as_json(fitted)} | {f"{WEIGHTS}/{name}": data for name, data in self.files().items()}
        manifest = {
            "format_version": FORMAT_VERSION,
            "algorithm": self.job.algorithm.name,
            "command": self.job.command,
            "settings": self.job.values(),
            "columns": fitted["roles"],
            "classes": self.preparation.encoder.classes,
            "versions": dict(versions),
            "sha256": {name: _digest(name, data) for name, data in files.items()},
        }
        _write(files | {MANIFEST: _as_json(manifest)}, folder)

    @classmethod
    def open(cls, registry: Registry, folder: Path) -> Model:
        """`folder` is a results folder, or the `model` folder inside one."""
        folder = folder / "model" if (folder / "model").is_dir() else folder
        if not (folder / MANIFEST).is_file():
            inside = sorted(str(found.parents[1]) for found in folder.glob(f"*/model/{MANIFEST}"))
            example = f", such as {inside[0]}" if inside else ""
            raise InputError(f"{folder} holds no saved model. Give the results folder of one run or forecast{example}.")
        try:
            model = cls._from_files(registry, _read(folder))
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
            raise InputError(f"The model in {folder} is damaged: {type(error).__name__}: {error}") from error
        try:
            model.native()
        except PluginError as error:
            raise InputError(f"The model in {folder} cannot be opened. {error}") from error
        return model

    @classmethod
    def _from_files(cls, registry: Registry, files: Mapping[str, bytes]) -> Model:
        manifest = json.loads(files[MANIFEST])
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"This model has format version {manifest['format_version']}, from a newer fitbook than this one, "
                f"which reads version {FORMAT_VERSION}. Upgrade fitbook."
            )
        for name, digest in manifest["sha256"].items():
            if name not in files or _digest(name, files[name]) != digest:
                raise InputError(f"The saved model is damaged: {name} is missing or has changed. Copy it again.")
        if manifest["algorithm"] not in registry.algorithms:
            raise InputError(
                f"This model needs the algorithm {manifest['algorithm']!r}, which is not installed or failed to load. "
                "Install its plugin, or give its file with --plugin."
            )
        algorithm = registry.algorithm(manifest["algorithm"])
        job = make_job(algorithm, manifest["settings"], forecasts=manifest["command"] == "forecast")
        fitted = _with_tuples(json.loads(files[PREPROCESSING]))
        encoder = fitted["encoder"]
        preparation = Preparation(
            Roles(**fitted["roles"]),
            Encoder(tuple(Column(**column) for column in encoder["columns"]), Column(**encoder["target"])),
            fitted["typical"],
            Anchor(**fitted["anchor"]),
            fitted["calendar"] and Calendar(**fitted["calendar"]),
            fitted["series"],
            PanelFit(**fitted["panel"]),
        )
        weights = {
            name.removeprefix(f"{WEIGHTS}/"): files[name] for name in manifest["sha256"] if name != PREPROCESSING
        }
        model = cls(registry, job, preparation, Problem(**fitted["problem"]), files=weights)
        model.interval_widths = fitted["interval_widths"]
        return model


def _digest(name: str, data: bytes) -> str:
    # Git on Windows may change a text file's line ends, which leaves its meaning whole.
    return hashlib.sha256(data.replace(b"\r\n", b"\n") if name.endswith(".json") else data).hexdigest()


def _as_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=1).encode("utf-8") + b"\n"


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _read(folder: Path) -> dict[str, bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()
    }


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
