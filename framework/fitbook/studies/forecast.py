"""Backtest, refit on everything, and forecast past the end of the data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fitbook.errors import InputError, listing, nearest
from fitbook.host.model import Model
from fitbook.host.training import Monitor, Trained
from fitbook.job import Job
from fitbook.results import Forecast, Outcome, Points, Reference
from fitbook.samples.dataset import Cells, PanelData, target_numbers
from fitbook.samples.future import require_known
from fitbook.samples.splits import Split, backtest_splits, live_origins, lookback_of, origins, split_forecast
from fitbook.scoring.intervals import bounds, conformal_widths, fewest_errors, later_coverage
from fitbook.studies.backtest import BacktestScorer
from fitbook.studies.cautions import cautions
from fitbook.studies.fitting import Prepared, fit, prepare, validation_split
from fitbook.studies.importance import permutation_importance, with_selected_features
from fitbook.studies.points import joined, named, predict_points
from fitbook.studies.run import Finished, common_fields
from fitbook.studies.study import Study
from fitbook.studies.workers import Workers
from fitbook.wording import Text

_SERIES_SHOWN = 4
_CALENDAR_WORDS = {
    "season": Text("the point of the season", "季节周期内的位置"),
    "weekday": Text("the weekday", "星期"),
    "day_of_month": Text("the day of the month", "月内日期"),
    "day_of_year": Text("the day of the year", "年内日期"),
    "holidays": Text("public holidays", "法定节假日"),
}


@dataclass(frozen=True)
class _Fold:
    points: Points
    model: Model | None
    trained: Trained
    samples: int
    seconds: float
    notes: tuple[str, ...]
    importance: pd.DataFrame | None = None


def plan_forecast(data: PanelData, job: Job) -> tuple[list[Split], Split, tuple[int, ...]]:
    """The backtest's splits, the refit's, and the series to chart. It refuses all that it can without training."""
    settings = job.settings
    if settings.importance and not settings.folds:
        raise InputError("--importance is measured on the backtest, which --folds 0 skips.")
    splits = backtest_splits(data, settings)
    last = last_origins(data, job)
    final = replace(split_forecast(data, settings.replace(val_size=0), data.end), test=last)
    shown = _shown_series(data, job, last // data.steps)
    require_known(data, last // data.steps, data.roles.known)
    return splits, final, shown


def forecast_study(study: Study, job: Job, monitor: Monitor) -> Finished:
    data, settings = study.panel, job.settings
    splits, final, shown = plan_forecast(data, job)
    study = with_selected_features(study, job, monitor)

    monitor.stage(Text("Backtest and refit", "正在回测并重新拟合") if splits else Text("Training", "正在训练"))
    *folds, refit = _fit_all(study, job, [split for split in splits if len(split.test)], final, monitor)
    monitor.stage(Text("Scoring", "正在评估"))
    model = refit.model
    assert model is not None
    points = backtest_points([fold.points for fold in folds] or [refit.points.select(refit.points.values["step"] < 0)])
    values, first = points.values, (folds or [refit])[0]
    metrics, baseline, anchor = {}, {}, None
    forecast = Forecast(_recent_past(data, job, shown), shown, known=_known_inputs(model))
    if len(values):
        scorer = BacktestScorer(model, data, values)
        metrics, baseline = {"test": scorer.overall("predicted")}, scorer.overall("baseline")
        anchor = Reference(model.job.settings.anchor, scorer.overall("anchor")) if "anchor" in values else None
        widths = conformal_widths(values, settings.horizon, settings.level)
        model.interval_widths = () if np.isnan(widths).any() else tuple(widths.tolist())
        coverage = later_coverage(values, settings.horizon, settings.level)
        forecast = replace(forecast, by_step=scorer.by("step"), by_series=scorer.by("series"), coverage=coverage)
    future = with_intervals(model, refit.points)
    notes = [
        *refit.notes,
        *model.preparation.encoder.notes(study.table.frame, from_past=True),
        *_input_notes(model),
        *series_notes(data, future),
        *_backtest_notes(job, values, forecast.coverage),
        *cautions(model, data, values),
    ]
    outcome = Outcome(
        **common_fields(study, model, first.trained, notes),
        points=points,
        metrics=metrics,
        samples={"train": first.samples, "validation": len(splits[0].validation) if splits else 0, "test": len(values)},
        baseline=Reference("seasonal-naive", baseline),
        anchor=anchor,
        in_time_order=True,
        future=future,
        forecast=forecast,
        importance=first.importance,
        seconds={"train": sum(fold.seconds for fold in (*folds, refit))},
    )
    return Finished(outcome, model)


def _fit_all(study: Study, job: Job, splits: list[Split], final: Split, monitor: Monitor) -> list[_Fold]:
    """Each fold, then the refit. Without validation none waits for another."""
    everything, prepared = [*splits, final], None
    if job.settings.anchor == "auto" and splits:
        # Chosen once, before the backtest starts, so that the anchor that is scored is the one that forecasts.
        prepared = prepare(study, job, splits[0])
        job = job.replace_values(anchor=prepared.sampler.preparation.anchor.name)
    with Workers(study, job, len(everything), monitor, threads=job.algorithm.thread_safe) as workers:
        tasks: list[tuple[Any, ...]] = [
            (job, split, split is final, job.settings.importance and split is everything[0], None, None)
            for split in everything
        ]
        if workers.share_memory:
            tasks[0] = (*tasks[0][:-1], prepared)
        del prepared
        if not job.settings.val_size:
            return workers.map(_fit_fold, tasks)
        folds = workers.map(_fit_fold, tasks[:-1])
        settled = folds[-1].trained if folds else fit(study, job, validation_split(study, job), monitor).trained
        epochs = settled.best_epoch or len(settled.history) or None
        return [*folds, *workers.map(_fit_fold, [(job, final, True, False, epochs, None)])]


def _fit_fold(
    study: Study,
    monitor: Monitor,
    job: Job,
    split: Split,
    is_final: bool,
    with_importance: bool,
    epochs: int | None,
    prepared: Prepared | None,
) -> _Fold:
    fitted = fit(study, job, split, monitor, epochs, prepared)
    return _Fold(
        predict_points(fitted.model, fitted.sampler, study.data, split.test, scored=not is_final),
        fitted.model if is_final else None,
        fitted.trained,
        fitted.samples,
        fitted.seconds,
        fitted.notes,
        permutation_importance(fitted.model, study.data, split.test)[0] if with_importance else None,
    )


def backtest_points(folds: list[Points]) -> Points:
    points = named(joined(folds), "test")
    if len(folds) == 1:
        return points
    order = np.argsort(points.values["series"].to_numpy(), kind="stable")
    return Points(points.keys.take(order).reset_index(drop=True), points.values.take(order).reset_index(drop=True))


def last_origins(data: PanelData, job: Job) -> Cells:
    return origins(live_origins(data, lookback_of(data, job.settings)), data.end - 1, data.end)


def with_intervals(model: Model, points: Points) -> Points:
    values = points.values.drop(columns=["row", "actual"])
    lower, upper = bounds(values, np.array(model.interval_widths)) if model.interval_widths else (np.nan, np.nan)
    method = np.where(values["by_model"], "model", "baseline")
    return Points(points.keys, values.assign(lower=lower, upper=upper, method=method))


def series_notes(data: PanelData, future: Points) -> Iterator[str]:
    values, names = future.values, np.array(data.grid.names, dtype=object)
    if len(short := names[values.loc[~values["by_model"], "series"].unique()]):
        yield Text(
            f"Series shorter than a window get the baseline forecast ({len(short):,}): {listing(short)}.",
            f"{len(short):,} 个序列短于窗口长度，使用基线预测：{listing(short)}。",
        )
    if len(skipped := np.delete(names, values["series"].unique())):
        yield Text(
            f"Series with no value in their last window were skipped ({len(skipped):,}): {listing(skipped)}.",
            f"{len(skipped):,} 个序列的最后一个窗口内没有数据，已跳过：{listing(skipped)}。",
        )


def _known_inputs(model: Model) -> tuple[str, ...]:
    calendar = model.preparation.panel.calendar_inputs if model.job.algorithm.learns else ()
    return (*model.preparation.roles.known, *(_CALENDAR_WORDS[name] for name in calendar))


def _input_notes(model: Model) -> Iterator[str]:
    preparation = model.preparation
    roles, static = preparation.roles, preparation.panel.static
    past = [name for name in roles.features if name not in (*roles.known, *static)]
    for names, en, zh in (
        (_known_inputs(model), "Treated as known in advance", "视为事先已知的输入"),
        (static, "Constant for each series", "各序列内恒定的输入"),
        (past, "Read from the past only", "仅使用历史值的输入"),
    ):
        if names:
            in_chinese = "、".join(getattr(name, "zh", name) for name in names)
            yield Text(f"{en}: {', '.join(names)}.", f"{zh}：{in_chinese}。")
    known = preparation.encoder.only(roles.known).names
    if closed := listing(dict.fromkeys(known[column] for column, _ in preparation.panel.closed)):
        yield Text(
            f"The target was always zero under one value of {closed}, so such steps are forecast as zero.",
            f"{closed} 取某一值时目标恒为零，因此这些时间步的预测值为零。",
        )


def _backtest_notes(job: Job, values: pd.DataFrame, coverage: float | None) -> Iterator[str]:
    if values.empty:
        why = Text("There is no backtest", "未进行回测")
        if job.settings.folds:
            why = Text("The backtest's span has no value that could be forecast", "回测区间内没有可供预测的值")
        yield Text(f"{why}, so there are no scores or intervals.", f"{why.zh}，因此没有评分和预测区间。")
        return
    if zeros := int((values["actual"] == 0).sum()):
        yield Text(
            f"MAPE and MPE leave out {zeros:,} of {len(values):,} test points whose actual value is zero.",
            f"{len(values):,} 个测试点中有 {zeros:,} 个真实值为零，未计入 MAPE 和 MPE。",
        )
    demand, forecast = values["actual"].sum(), values["predicted"].sum()
    if zeros > len(values) / 2 and forecast < demand / 2 and demand > 0:
        yield Text(
            f"Warning: most values are zero, and the backtest's forecasts add up to {forecast / demand:.0%} of the "
            "actual total. Absolute error aims at the median; to plan totals, train on squared error (--loss mse).",
            f"警告：多数取值为零，回测预测值的总和仅为真实总和的 {forecast / demand:.0%}。"
            "绝对误差对应的是中位数；如需规划总量，请改用平方误差（--loss mse）。",
        )
    level = job.settings.level
    if coverage is not None:
        yield Text(
            f"The {level:g}% intervals held {coverage:.1%} of the values at origins later than their calibration.",
            f"在校准之后的预测起点上，{level:g}% 区间覆盖了 {coverage:.1%} 的真实值。",
        )
    if coverage is None or len(values) < 2 * fewest_errors(level) * job.settings.horizon:
        yield Text(
            "The backtest is short, so the intervals are rough; a larger --test-size makes them firmer.",
            "回测较短，预测区间较为粗略；增大 --test-size 可使其更可靠。",
        )


def _shown_series(data: PanelData, job: Job, forecast: Cells) -> tuple[int, ...]:
    """The series that the user named, or a few from the largest to the smallest."""
    names = {name.casefold(): position for position, name in enumerate(data.grid.names)}
    if job.settings.show and not data.roles.series:
        raise InputError("--show picks among several series; name the column that tells them apart with --series.")
    for name in job.settings.show:
        if name.casefold() not in names:
            raise InputError(f"--show: there is no series {name!r}. {nearest(name, data.grid.names)}")
    if job.settings.show:
        return tuple(names[name.casefold()] for name in job.settings.show)
    if len(forecast) <= _SERIES_SHOWN + 2:
        return tuple(forecast.tolist())
    sizes = np.nanmean(np.abs(data.spread(target_numbers(data.table, data.roles, ()))[forecast]), axis=1)
    ranks = (np.linspace(0, 0.9, _SERIES_SHOWN) * len(forecast)).astype(int)
    return tuple(forecast[np.argsort(-sizes, kind="stable")[ranks]].tolist())


def _recent_past(data: PanelData, job: Job, shown: tuple[int, ...]) -> pd.DataFrame:
    length = max(4 * job.settings.horizon, min(6 * data.grid.calendar.season, 200), 60)
    steps = np.arange(max(data.end - length, 0), data.end)
    actual = np.append(target_numbers(data.table, data.roles, ()), np.nan)[data.grid.rows[list(shown)][:, steps]]
    times = data.grid.times[np.tile(steps, len(shown))]
    return pd.DataFrame({"series": np.repeat(shown, len(steps)), "time": times, "actual": actual.ravel()})
