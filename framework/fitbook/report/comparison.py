"""The report of several models on the same test points."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fitbook.job import accepted
from fitbook.report import method, tables, timelines
from fitbook.report.charts import confusion_panel, sampling_remark, scatter_panel
from fitbook.report.figures import Bars, Chart, Mark, Panel, Tone
from fitbook.report.layout import Layout
from fitbook.report.model import Report, Sheet, Tab
from fitbook.report.recipe import comparison_recipe
from fitbook.report.verdict import score_list
from fitbook.report.view import View
from fitbook.report.words import (
    ACTUAL,
    baseline_name,
    closed_up,
    counted,
    header,
    joined,
    metric_text,
    paragraph,
)
from fitbook.results import Comparison, Points
from fitbook.settings import CompareSettings

ENSEMBLE = "ensemble"
_MOST_STEPS_DRAWN = 60


def comparison_report(comparison: Comparison, reports: Mapping[str, Report] | None = None) -> Report:
    """`reports` are the models' own, which know what each should be called and how it works."""
    reports = reports or {name: Layout(outcome).report() for name, outcome in comparison.outcomes.items()}
    view = View(comparison.first)
    say, names = view.say, _names(view, comparison, reports)
    verdict, notes = say(comparison.verdict), tuple(map(say, comparison.notes))

    board = comparison.leaderboard.assign(model=comparison.leaderboard["model"].map(names))
    leaderboard = tables.titled(say, "leaderboard", board)
    leaderboard = replace(leaderboard, styles={**leaderboard.styles, header(say, "p_value"): "p-value"})
    predictions = _predictions(view, comparison)
    charts = (_against_truth(view, comparison, names), _ranking(view, comparison, names))
    declared = accepted(None, None) | CompareSettings.declared()
    settings = _flattened(comparison.settings)
    sheets = (
        leaderboard,
        predictions,
        tables.settings_sheet(say, settings, declared),
        tables.charts_sheet(say, charts),
        tables.notes_sheet(say, verdict, notes),
    )
    own = tuple(f"{name}{say(': ', '：')}{report.model_method}" for name, report in reports.items())
    models = joined(say, comparison.outcomes)
    return Report(
        name="compare",
        lang=say.code,
        title=say(f"Predicting {view.target}: {models} compared", f"{view.target} 的预测：{models} 对比"),
        model=models,
        facts=method.facts(view),
        verdict=verdict,
        notes=notes,
        scores=leaderboard,
        parameters=tables.settings_sheet(say, tables.modelling_settings(settings, view.kind), declared),
        sheets=tuple(sheet for sheet in sheets if sheet),
        tabs=(
            Tab("leaderboard", leaderboard.title, (leaderboard,), charts[1:]),
            Tab("test", say("Test set", "测试集预测"), (predictions,)),
        ),
        charts=charts,
        model_method=paragraph(say, *own),
        method=(_design(view, comparison), *own, _testing(view, comparison)),
        results=(paragraph(say, _leader(view, comparison, names), verdict),),
        recipe=comparison_recipe(comparison),
    )


def _names(view: View, comparison: Comparison, reports: Mapping[str, Report]) -> dict[str, str]:
    say, baseline = view.say, view.outcome.baseline.name
    names = {ENSEMBLE: say("Ensemble", "集成（均值）"), baseline: baseline_name(say, view.baseline)}
    names |= {name: report.model for name, report in reports.items()}
    return {name: names.get(name, name) for name in comparison.leaderboard["model"]}


def _tones(view: View, names: Mapping[str, str]) -> dict[str, Tone]:
    """One colour for each model in every chart; the winner's is that of predictions elsewhere."""
    baseline = view.outcome.baseline.name
    models = [name for name in names if name != baseline]
    tones: dict[str, Tone] = dict(zip(models, [1, 0, *range(2, len(models))], strict=False))
    return tones | {baseline: "muted"}


def _flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            prefix = "" if name == "set" else f"{name}."
            flat |= {prefix + inner: item for inner, item in _flattened(value).items()}
        else:
            flat[name] = value
    return flat


def _predictions(view: View, comparison: Comparison) -> Sheet:
    values = comparison.points.values
    shared = values[[name for name in ("row", "step", "actual") if name in values]].reset_index(drop=True)
    points = Points(comparison.points.keys, shared)
    sheet = tables.points_sheet(view, "test", points, shared, "predictions.csv")
    predicted = comparison.predicted.head(len(sheet.frame)).reset_index(drop=True)
    return replace(sheet, frame=pd.concat([sheet.frame, predicted], axis=1))


def _against_truth(view: View, comparison: Comparison, names: Mapping[str, str]) -> Chart:
    say, target, values = view.say, view.target, comparison.points.values
    if view.kind != "rows" and not view.classifies:
        return _over_time(view, comparison, names)
    draw = confusion_panel if view.classifies else scatter_panel
    learned = {name: title for name, title in names.items() if name != view.outcome.baseline.name}
    panels = [draw(view, values["actual"], comparison.predicted[name], title) for name, title in learned.items()]
    caption = say(
        f"Each model's predictions against actual {target} on the test samples",
        f"测试集上各模型对 {target} 的预测值与真实值",
    )
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    return Chart("comparison", caption + sampling_remark(view, len(values)), panels, columns)


def _over_time(view: View, comparison: Comparison, names: Mapping[str, str]) -> Chart:
    """One series: a forecast from its last complete origin, or its latest test steps."""
    say, target, values = view.say, view.target, comparison.points.values.reset_index(drop=True)
    scored = values["series"].unique()
    series = next((series for series in view.shown if series in scored), scored[0])
    rows = timelines.of_series(values, series)
    if view.kind == "forecast" and view.settings.horizon > 1:
        steps = rows.groupby("origin").size()
        rows = rows[rows["origin"] == steps.index[steps == steps.max()][-1]]
        caption = say(
            f"Actual {target} and each model's forecast from the last full origin of the backtest",
            f"回测中最后一个完整预测起点上，{target} 的真实值与各模型的预测值",
        )
    else:
        rows = rows.tail(_MOST_STEPS_DRAWN)
        caption = say(
            f"Actual {target} and each model's prediction over the last {counted(len(rows), 'test step')}",
            f"测试期最后 {len(rows)} 步中 {target} 的真实值与各模型的预测值",
        )
    marks: list[Mark] = [timelines.trace(rows, "actual", say(ACTUAL), "actual")]
    for name, tone in _tones(view, names).items():
        predicted = rows.assign(predicted=comparison.predicted[name].to_numpy()[rows.index])
        marks.append(timelines.trace(predicted, "predicted", names[name], tone, dashed=tone == "muted"))
    return Chart("comparison", caption, [Panel(marks, view.time_label, target, view.series_title(series))])


def _ranking(view: View, comparison: Comparison, names: Mapping[str, str]) -> Chart:
    say, metric, board = view.say, view.outcome.error_metric, comparison.leaderboard
    values, title, tones = board[metric].tolist(), header(say, metric), _tones(view, names)
    spread = np.nan_to_num(board[f"{metric}_std"]).tolist() if f"{metric}_std" in board else None
    texts = [metric_text(metric, value) for value in values]
    bars = Bars(list(names.values()), values, texts, [tones[name] for name in names], spread)
    caption = say(f"{title} of each model on the test samples, best first", f"各模型的测试集 {title}（由优到劣）")
    if spread:
        caption += say(", with its standard deviation over seeds", "，误差线为不同随机种子间的标准差")
    return Chart("leaderboard", caption, [Panel([bars], title if view.classifies else f"{title} ({view.target})")])


def _design(view: View, comparison: Comparison) -> str:
    """What holds for all models. Their windows may differ, and with them the number of training samples."""
    say, outcomes = view.say, comparison.outcomes
    learners = [outcome for outcome in outcomes.values() if outcome.job.algorithm.learns]
    data = method.data(View(learners[0]) if learners else view, bool(learners))
    if len({outcome.job.settings.window_size for outcome in outcomes.values()}) == 1:
        return paragraph(say, data, method.windows(view), method.split(view))
    windows = joined(say, (f"{outcome.job.settings.window_size} ({name})" for name, outcome in outcomes.items()))
    count = len(comparison.predicted)
    return paragraph(
        say,
        data,
        say(
            f"The windows were {windows} steps long. Every model was fitted on earlier data alone and scored on the "
            f"same {counted(count, 'test sample')}.",
            f"各模型的窗口长度为 {windows}；所有模型只在较早的数据上拟合，并在相同的 {count:,} 个测试样本上评价。",
        ),
    )


def _testing(view: View, comparison: Comparison) -> str:
    say, test, repeats = view.say, view.say(comparison.test_name), comparison.settings.get("repeats") or 1
    sentences = [method.baseline(view)]
    if ENSEMBLE in comparison.predicted:
        sentences.append(
            say("The ensemble was the mean of the learned models' predictions.", "集成模型取各学习模型预测值的平均。")
        )
    if repeats > 1:
        sentences.append(
            say(f"Each model was fitted with {repeats} seeds.", f"每个模型以 {repeats} 个随机种子分别拟合。")
        )
    sentences.append(
        say(
            f"Each model was tested against the baseline by the {test}; p-values are two-sided and Holm-adjusted.",
            f"各模型与基线的比较采用{test}，p 值为双侧并经 Holm 校正。",
        )
    )
    return paragraph(say, *sentences)


def _leader(view: View, comparison: Comparison, names: Mapping[str, str]) -> str:
    best = comparison.leaderboard.iloc[0]
    metrics = {name: best[name] for name in view.outcome.baseline.metrics if name in best}
    model, scores, count = names[best["model"]], score_list(view.say, metrics), len(comparison.predicted)
    sentence = view.say(
        f"On the {counted(count, 'test sample')}, {model} ranked first, with {scores}.",
        f"在 {count:,} 个测试样本上，{model} 排名第一：{scores}。",
    )
    return closed_up(sentence)
