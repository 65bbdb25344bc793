"""The checks of an exporter."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from fitbook.descriptors import Exporter
from fitbook.errors import FitbookError, listing
from fitbook.host.stages import export
from fitbook.report.model import Destination, Report
from fitbook.testing import reports
from fitbook.testing.contract import Check, CheckFailed, CheckSkipped, Subject, require, same

T = TypeVar("T")
_DPI = 50
_watching: list[set[Path]] = []


@dataclass(frozen=True)
class _Export:
    returned: Sequence[Any]
    inside: set[Path]
    outside: set[Path]
    changed_report: bool


_Write = Callable[[Report], _Export]


def exporter_checks(subject: Subject, exporter: Exporter) -> list[Check]:
    write = partial(_export, subject, exporter)

    @cache
    def ordinary() -> _Export:
        report = reports.results()["a regression"]
        try:
            # Libraries fill their caches the first time, which is not the exporter's doing.
            first = write(report)
            return first if first.changed_report else write(report)
        except FitbookError:
            raise CheckSkipped("It has to pass `every result` first.") from None

    return [
        Check("every result", partial(_every_result, write)),
        Check("every chart", lambda: _every(write, "chart", reports.charts(), reports.report_of)),
        Check("every table", lambda: _every(write, "table", reports.sheets(), partial(reports.report_of, ()))),
        Check("stays in the folder", lambda: _stays_in_the_folder(ordinary())),
        Check("returned paths", lambda: _returned_paths(ordinary())),
        Check("unchanged inputs", lambda: _unchanged_inputs(ordinary())),
    ]


def _every_result(write: _Write) -> None:
    for kind, report in reports.results().items():
        try:
            write(report)
        except FitbookError as error:
            raise CheckFailed(f"{error}\nMake it handle the report of {kind}.") from error


def _every(write: _Write, noun: str, kinds: Mapping[str, T], report_of: Callable[[Sequence[T]], Report]) -> None:
    try:
        write(report_of(list(kinds.values())))
    except FitbookError as error:
        failing = [kind for kind, item in kinds.items() if _fails(write, report_of([item]))]
        which = "; ".join(failing) or "several kinds in one report"
        raise CheckFailed(f"{error}\nMake it handle, or leave out, a {noun} with {which}.") from error


def _fails(write: _Write, report: Report) -> bool:
    try:
        write(report)
    except FitbookError:
        return True
    return False


def _stays_in_the_folder(done: _Export) -> None:
    require(
        not done.outside,
        f"It wrote outside the results folder: {listing(sorted(done.outside))}. "
        "Start every path from `destination.folder`, and remove temporary files.",
    )


def _returned_paths(done: _Export) -> None:
    require(done.inside, "It wrote nothing. Write its files under `destination.folder`.")
    returned = {path.resolve() if isinstance(path, Path) else path for path in done.returned}
    require(
        returned == done.inside,
        "export must return a list with the Path of each file that it wrote, and no other. "
        f"These differ: {listing(sorted(getattr(path, 'name', repr(path)) for path in returned ^ done.inside))}.",
    )


def _unchanged_inputs(done: _Export) -> None:
    require(not done.changed_report, "It changed the report, which the other exporters read too. Work on a copy.")


def _export(subject: Subject, exporter: Exporter, report: Report) -> _Export:
    before = deepcopy(report)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        folder = root / "deep" / "结果 1"
        folder.mkdir(parents=True)
        try:
            with chdir(root), _files_opened_to_write() as opened:
                returned = export(subject.registry, exporter.name, report, Destination(folder, "20240101_120000", _DPI))
        finally:
            if changed := not same(before, report):
                reports.results.cache_clear()
                reports.charts.cache_clear()
        files = {path for path in (*root.rglob("*"), *opened) if path.is_file()}
        inside = {path for path in files if path.is_relative_to(folder)}
        return _Export(returned, inside, files - inside, changed)


@contextmanager
def _files_opened_to_write() -> Iterator[set[Path]]:
    _listen()
    _watching.append(set())
    try:
        yield _watching[-1]
    finally:
        _watching.pop()


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is one, and it is idle between exports."""

    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        if _watching and event == "open":
            path, _, flags = arguments
            if not isinstance(path, int) and flags & (os.O_WRONLY | os.O_RDWR):
                _watching[-1].add(Path(os.fsdecode(path)).resolve())

    sys.addaudithook(notice)
