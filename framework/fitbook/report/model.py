"""A report: everything that an exporter writes, in one language, with no trace of how it was computed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from fitbook.report.figures import Chart
from fitbook.wording import Language

if TYPE_CHECKING:
    import pandas as pd

MOST_SHEET_ROWS = 100_000
PREVIEW_ROWS = 1_000

Style = Literal["percent", "p-value", "verbatim"]


@dataclass(frozen=True, eq=False)
class Sheet:
    key: str
    """What it holds, whatever its title: raw, metrics, test, charts, ..."""
    title: str
    frame: pd.DataFrame
    caption: str = ""
    styles: Mapping[str, Style] = field(default_factory=dict)
    """By column: fractions to show as percentages, p-values, or numbers to show unrounded."""
    whole_in: str | None = None
    """Another file in the results folder that has all its rows."""
    whole_rows: int | None = None
    """How many those are, when `frame` is only the first."""
    charts: tuple[Chart, ...] = ()
    """The charts that its rows index, one a row."""

    @property
    def rows(self) -> int:
        return self.whole_rows or len(self.frame)


@dataclass(frozen=True)
class Tab:
    """Tables that are read together."""

    key: str
    title: str
    sheets: tuple[Sheet, ...]
    charts: tuple[Chart, ...] = ()


@dataclass(frozen=True)
class Recipe:
    """The call that repeats a result: `fitbook.<command>(*arguments, data, future=future, **settings)`."""

    command: str
    arguments: tuple[str, ...]
    data: Path | pd.DataFrame
    future: Path | pd.DataFrame | None
    settings: Mapping[str, Any]
    plugin_files: tuple[Path, ...]
    numbers: Mapping[str, float]
    """What a repeat must find again."""


@dataclass(frozen=True, eq=False)
class Report:
    name: str
    """The algorithm's name, or compare. File names start from it."""
    lang: str
    title: str
    model: str
    """What to call the model, its anchor included."""
    facts: tuple[tuple[str, str], ...]
    """The data and the task at a glance, as labels and values."""
    verdict: str
    notes: tuple[str, ...]
    scores: Sheet | None
    """The test scores beside their references. A forecast without a backtest has none."""
    parameters: Sheet
    """The settings that a paper would list."""
    sheets: tuple[Sheet, ...]
    """The workbook, in order."""
    tabs: tuple[Tab, ...]
    charts: tuple[Chart, ...]
    """The main one first."""
    model_method: str
    """The algorithm's own sentences, which `method` includes."""
    method: tuple[str, ...]
    results: tuple[str, ...]
    recipe: Recipe

    @property
    def say(self) -> Language:
        return Language(self.lang)


@dataclass(frozen=True)
class Destination:
    folder: Path
    stamp: str
    """The time of the run, like 20270102_161000."""
    dpi: int = 200
    figure_format: str = "png"
    suffix: str = ""
    """Sets a second copy's files apart from the first's in the same folder."""

    @property
    def plots(self) -> Path:
        return self.folder / f"plots{self.suffix}"

    def workbook(self, report: Report) -> Path:
        return self.folder / f"{report.name}_results_{self.stamp}{self.suffix}.xlsx"
