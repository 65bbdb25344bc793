"""Charts along the time axis. Each series has its own panel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.report.columns import local_clock
from fitbook.report.figures import Band, Chart, Line, Mark, Panel, Tone
from fitbook.report.view import View
from fitbook.report.words import ACTUAL, PART_NAMES, PREDICTED, counted

_OVERLAID_STEPS = (1, 4, 16, 64)
_MOST_OVERLAID_DATES = 400
# Without step numbers, a pause this many times the usual one is a gap; a long weekend on an exchange is not.
_GAP_FACTOR = 4.5


def times(rows: pd.DataFrame) -> NDArray[Any]:
    return local_clock(rows["time"]).to_numpy()


def trace(rows: pd.DataFrame, column: str, label: str, tone: Tone, dashed: bool = False) -> Line:
    """One series' values in time order, broken where steps are missing."""
    x, y = times(rows), rows[column].to_numpy(float, na_value=np.nan)
    if "origin" in rows:
        position = rows["origin"] + rows["step"] if "step" in rows else rows["origin"]
        gaps = np.diff(position) > 1
    else:
        pauses = np.diff(x).astype(float)
        gaps = pauses > _GAP_FACTOR * np.median(pauses) if len(pauses) else pauses > 0
    after = np.flatnonzero(gaps) + 1
    return Line(np.insert(x, after, x[after]), np.insert(y, after, np.nan), label, tone, dashed)


def of_series(rows: pd.DataFrame, series: int) -> pd.DataFrame:
    return rows.iloc[np.flatnonzero(rows["series"].to_numpy() == series)]


def by_series(view: View, name: str, caption: str, marks: Callable[[int], Sequence[Mark]]) -> Chart | None:
    drawn = [(series, marks(series)) for series in view.shown]
    panels = [Panel(found, view.time_label, view.target, view.series_title(series)) for series, found in drawn if found]
    total = len(view.outcome.series_names)
    if total > len(panels):
        caption += view.say(f" ({len(panels)} of {total:,} series)", f"（{total:,} 个序列中的 {len(panels)} 个）")
    return Chart(name, caption, panels, columns=1 if len(panels) <= 4 else 2) if panels else None


def over_time(view: View) -> Chart | None:
    if view.kind == "rows" or view.classifies or "test" not in view.parts:
        return None
    say, target = view.say, view.target

    def marks(series: int) -> list[Mark]:
        rows = of_series(view.parts["test"], series)
        if view.kind == "forecast":
            rows = rows[rows["step"] == 1]
        lines: list[Mark] = [trace(rows, "actual", say(ACTUAL), "actual"), trace(rows, "predicted", say(PREDICTED), 1)]
        return lines if len(rows) else []

    ahead = 1 if view.kind == "forecast" else view.settings.horizon
    caption = say(
        f"Actual {target} and its prediction {counted(ahead, 'step')} ahead, over the test period",
        f"测试期内 {target} 的真实值与提前 {ahead} 步的预测值",
    )
    return by_series(view, "pred_vs_true", caption, marks)


def all_parts(view: View) -> Chart | None:
    if view.kind != "windows" or view.classifies:
        return None
    say, tones = view.say, {"train": 0, "validation": 2, "test": 1}

    def marks(series: int) -> list[Mark]:
        parts = {part: of_series(rows, series) for part, rows in view.parts.items()}
        actual = trace(pd.concat(parts.values()), "actual", say(ACTUAL), "muted")
        predicted = (trace(rows, "predicted", say(PART_NAMES[part]), tones[part]) for part, rows in parts.items())
        return [actual, *predicted]

    caption = say(
        f"Actual {view.target} and its predictions in each part of the data",
        f"{view.target} 的真实值与各数据集上的预测值",
    )
    return by_series(view, "pred_comparison", caption, marks)


def forecast(view: View) -> Chart | None:
    details, future, say = view.outcome.forecast, view.outcome.future, view.say
    if details is None or future is None:
        return None
    level = f"{view.settings.level:g}%"

    def marks(series: int) -> list[Mark]:
        ahead = of_series(future.values, series)
        found: list[Mark] = [trace(of_series(details.past, series), "actual", say("History", "历史值"), "actual")]
        from_model = "method" not in ahead or (ahead["method"] == "model").all()
        label = say("Forecast", "预测值") if from_model else say("Baseline forecast", "基线预测")
        found.append(trace(ahead, "predicted", label, 1 if from_model else 0))
        if "lower" in ahead and ahead["lower"].notna().any():
            bounds = (ahead[name].to_numpy(float) for name in ("lower", "upper"))
            found.append(
                Band(times(ahead), next(bounds), next(bounds), say(f"{level} interval", f"{level} 预测区间"), 1)
            )
        return found

    horizon = view.settings.horizon
    caption = say(
        f"Recent {view.target} and its forecast for the next {counted(horizon, 'step')}",
        f"{view.target} 的近期历史与未来 {horizon} 步的预测",
    )
    return by_series(view, "forecast", caption, marks)


def step_overlay(view: View) -> Chart | None:
    steps, say = [step for step in _OVERLAID_STEPS if step <= view.settings.horizon], view.say
    if view.kind != "forecast" or "test" not in view.parts or len(steps) < 2:
        return None

    def marks(series: int) -> list[Mark]:
        rows = of_series(view.parts["test"], series)
        dates = rows.drop_duplicates("time").sort_values("time").tail(_MOST_OVERLAID_DATES)
        rows = rows[rows["time"].isin(dates["time"])]
        actual = trace(dates, "actual", say(ACTUAL), "actual")
        predicted = (
            trace(rows[rows["step"] == step], "predicted", say(f"{step}-step", f"{step} 步预测"), tone)
            for tone, step in enumerate(steps)
        )
        return [actual, *predicted] if len(rows) else []

    caption = say(
        f"The latest backtest predictions of {view.target}, by how far ahead they were made",
        f"回测末段不同提前步数下 {view.target} 的预测值",
    )
    return by_series(view, "step_overlay", caption, marks)
