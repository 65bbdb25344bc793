"""Reports that hold every kind of result, chart and table between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from fitbook.report.figures import Band, Bars, Chart, Dots, Guide, Heatmap, Histogram, Line, Mark, Panel
from fitbook.report.model import Report, Sheet, Tab
from fitbook.report.tables import charts_sheet
from fitbook.studies import api
from fitbook.testing.cases import DIRECT, ROW_CLASSES, ROWS, TARGET
from fitbook.testing.stand_in import StandIn


@cache
def results() -> dict[str, Report]:
    one, other = StandIn(), StandIn("understudy")
    studies = {
        "a regression": ROWS.study(one.name, ROWS.table(), [one]),
        "a classification in Chinese": ROW_CLASSES.study(one.name, ROW_CLASSES.table(), [one]),
        "a forecast": DIRECT.study(one.name, DIRECT.table(), [one]),
        "a forecast with no backtest, whose `scores` is None": DIRECT.study(one.name, DIRECT.table(), [one], folds=0),
        "a comparison": api.compare(
            ROWS.table(), [one.name, other.name], plugins=[one, other], target=TARGET, lang="en", jobs=1
        ),
    }
    return {name: study.report() for name, study in studies.items()}


@cache
def charts() -> dict[str, Chart]:
    x, y = np.arange(4.0), np.array([1.0, 3.0, 2.0, 4.0])
    days, names = pd.date_range("2024-01-01", periods=4).to_numpy(), ["low", "中"]
    marks: dict[str, list[Mark]] = {
        "a Line over dates, with a gap": [Line(days, np.array([1, 2, np.nan, 4]), TARGET, "actual", dashed=True)],
        "a Band": [Band(x, y - 1, y + 1, "interval")],
        "Dots": [Dots(x, y, tone="muted")],
        "a sloping and a vertical Guide": [Line(x, y), Guide(slope=1, label="ideal"), Guide(x=2)],
        "Bars": [Bars(names, [2, -1], ["2", "-1"], tones=[0, "muted"], spread=[0.5, 0.1])],
        "a Histogram": [Histogram(np.arange(5.0), y)],
        "a Heatmap": [Heatmap(names, np.array([[5, 0], [1, 4]]))],
    }
    panels = {kind: [Panel(each, "x", TARGET)] for kind, each in marks.items()}
    panels["several panels"] = [Panel([Line(x, y)], title="log", log_y=True), Panel([Dots(x, y)], square=True)]
    return {
        kind: Chart(f"chart_{number}", TARGET, each, columns=len(each))
        for number, (kind, each) in enumerate(panels.items())
    }


def sheets() -> dict[str, Sheet]:
    stamps = pd.Series(pd.to_datetime(["2024-01-01 00:00", "2024-01-02 13:30", "NaT"]))
    frames: dict[str, dict[str, Any]] = {
        "whole, tiny and huge numbers": {"whole": [1, -2, 3], "tiny": [1e-12, 0, -2.5], "huge": [1e18, 0, 1]},
        "blanks and infinities": {"x": [np.nan, np.inf, 1], "n": pd.array([1, None, 3]), "text": ["a", None, "c"]},
        "dates, times and time zones": {
            "day": stamps.dt.floor("D"),
            "time": stamps,
            "utc": stamps.dt.tz_localize("UTC"),
        },
        "booleans and mixed types": {"flag": [True, False, True], "mixed": [1.5, "a", None]},
        "Chinese text, markup and control characters": {TARGET: ["=1+1", "<b>|*&\\", "一行\n二行\x07"]},
        "no rows": {"x": pd.array([], dtype="float64")},
        "styled columns": {"share": [0.25, np.nan], "p": [1e-9, 0.5], "exact": [0.123456789, 2]},
        "only its first rows": {"x": [1.0, 2.0]},
    }
    made = {
        kind: Sheet(f"table_{number}", f"{number} {TARGET}", pd.DataFrame(columns), caption=kind)
        for number, (kind, columns) in enumerate(frames.items())
    }
    styled, cut = made["styled columns"], made["only its first rows"]
    return made | {
        "styled columns": replace(styled, styles={"share": "percent", "p": "p-value", "exact": "verbatim"}),
        "only its first rows": replace(cut, whole_in="predictions.csv", whole_rows=1_000_000),
    }


def report_of(shown: Sequence[Chart] = (), tables: Sequence[Sheet] = ()) -> Report:
    """A regression's report, with only these charts and tables."""
    report = results()["a regression"]
    index = charts_sheet(report.say, list(shown))
    return replace(
        report,
        charts=tuple(shown),
        sheets=(*tables, *([index] if index else [])),
        tabs=tuple(Tab(sheet.key, sheet.title, (sheet,)) for sheet in tables),
    )
