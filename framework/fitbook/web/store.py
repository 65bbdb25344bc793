"""The one folder that the page reads and writes: results, and the uploads they were made from."""

from __future__ import annotations

import hashlib
import itertools
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from fitbook.errors import InputError
from fitbook.parameters import as_text
from fitbook.studies.folder import SUMMARY, ResultsFolder

REPORT = "report.html"
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)")
_LONGEST_NAME = 60


class Finished(NamedTuple):
    key: str
    """Its path within the store."""
    algorithms: str
    target: str
    task: str
    forecasts: bool
    time: datetime


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.uploads = self.root / "uploads"
        try:
            self.root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write to the folder {root}: {error.strerror}. Choose another --out.") from None

    def keep(self, name: str, content: bytes) -> Path:
        """Save an upload. Its folder is named after its content, so a command line keeps its meaning."""
        name = _NOT_IN_NAMES.sub("_", name)[-_LONGEST_NAME:].strip(". ") or "data"
        name = f"_{name}" if _WINDOWS_DEVICE.match(name) else name
        path = self.uploads / hashlib.sha256(content).hexdigest()[:10] / name
        if not (path.exists() and path.stat().st_size == len(content)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return path

    def claim(self, name: str) -> ResultsFolder:
        first = f"{name}_{datetime.now():%Y%m%d_%H%M%S}"
        paths = (self.root / (first if number == 1 else f"{first}_{number}") for number in itertools.count(1))
        return ResultsFolder(next(path for path in paths if not path.exists()), name)

    def folder(self, key: str) -> Path | None:
        """The finished results folder of this key, if it is one and lies within the store."""
        # Looked up, not joined: on Windows, merely resolving a stranger's path can contact a network share.
        return next((path for path in self._folders() if self._key(path) == key), None)

    def finished(self) -> list[Finished]:
        """Newest first."""
        found = []
        for folder in self._folders():
            # Another program's summary.json is none of our business.
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                summary = json.loads((folder / SUMMARY).read_text(encoding="utf-8"))
                settings = summary["settings"]
                algorithms = as_text(settings.get("models", summary["algorithm"])).replace(",", ", ")
                time = datetime.fromtimestamp((folder / SUMMARY).stat().st_mtime)
                about = (str(settings["target"]), str(summary["task"]), "folds" in settings)
                found.append(Finished(self._key(folder), algorithms, *about, time))
        return sorted(found, key=lambda each: each.time, reverse=True)

    def _folders(self) -> Iterator[Path]:
        for child in self.root.iterdir():
            # `fitbook demo` leaves its results one level further down.
            for summary in list(child.glob(SUMMARY)) or child.glob(f"*/{SUMMARY}"):
                if summary.parent.name != "unfinished" and child != self.uploads and _is_unlinked(summary):
                    yield summary.parent

    def _key(self, folder: Path) -> str:
        return folder.relative_to(self.root).as_posix()


def write_zip(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and _is_unlinked(path):
                archive.write(path, path.relative_to(folder.parent))


def _is_unlinked(path: Path) -> bool:
    return path.resolve() == path
