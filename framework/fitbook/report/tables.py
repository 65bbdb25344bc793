"""The sheets of one outcome. Each builder returns None where its sheet does not apply."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from fitbook.descriptors import Kind
from fitbook.job import accepted
from fitbook.parameters import Parameter
from fitbook.report.figures import Chart
from fitbook.report.model import MOST_SHEET_ROWS, PREVIEW_ROWS, Sheet, Style
from fitbook.report.view import View, confusion
from fitbook.report.words import PART_NAMES, PERCENT_METRICS, anchor_name, baseline_name, header
from fitbook.results import Points, side_by_side
from fitbook.settings import ColumnSettings, OutputSettings, ReadSettings
from fitbook.wording import Language, Text

# A backtest repeats every date once for each step, and nobody reads that in a sheet.
_MOST_BACKTEST_ROWS = 20_000
_POINT_COLUMNS = ("row", "step", "actual", "predicted", "residual", "lower", "upper", "baseline", "anchor", "method")
_STATES = {"complete": Text("complete", "完成"), "pruned": Text("pruned", "提前终止"), "failed": Text("failed", "失败")}
_SOURCES = {"model": Text("model", "模型"), "baseline": Text("baseline", "基线")}

NAMES = {
    "raw": (Text("RawData", "原始数据"), Text("The data as read", "读入的原始数据")),
    "processed": (Text("ProcessedData", "处理后数据"), Text("The encoded inputs, row by row", "逐行编码后的输入")),
    "metrics": (Text("Metrics", "模型指标"), Text("Scores on each part of the data", "各数据集上的评价指标")),
    "scores": (Text("Scores", "测试指标"), Text("Scores on the test samples", "测试集上的评价指标")),
    "history": (Text("History", "训练历史"), Text("Loss by epoch", "逐轮损失")),
    "test": (Text("TestPreds", "预测结果"), Text("Test predictions", "测试集预测")),
    "train": (Text("TrainPreds", "训练集预测"), Text("Training predictions", "训练集预测")),
    "validation": (Text("ValPreds", "验证集预测"), Text("Validation predictions", "验证集预测")),
    "confusion": (Text("ConfusionMatrix", "混淆矩阵"), Text("Confusion matrix of the test samples", "测试集混淆矩阵")),
    "classes": (Text("ClassMap", "类别映射"), Text("Classes and their codes", "类别及其编码")),
    "parameters": (Text("Parameters", "参数"), Text("Parameter settings", "参数设置")),
    "charts": (Text("Charts", "图表索引"), Text("Charts", "图表")),
    "future": (Text("Forecast", "未来预测"), Text("Predictions past the end of the data", "数据结束之后的预测")),
    "by_step": (Text("ByStep", "分步指标"), Text("Backtest scores by step", "各预测步的回测指标")),
    "by_series": (Text("BySeries", "分序列指标"), Text("Backtest scores by series", "各序列的回测指标")),
    "trials": (Text("Trials", "调参试验"), Text("Trials of the parameter search", "参数搜索的各次试验")),
    "importance": (
        Text("Importance", "输入重要性"),
        Text("Permutation importance of the inputs", "各输入的置换重要性"),
    ),
    "leaderboard": (
        Text("Leaderboard", "排行榜"),
        Text("The models on the same test samples", "各模型在同一测试集上的表现"),
    ),
    "notes": (Text("Notes", "说明"), Text("Notes", "说明")),
}


def sheet(say: Language, key: str, frame: pd.DataFrame, styles: Mapping[str, Style] | None = None) -> Sheet:
    title, caption = NAMES[key]
    return Sheet(key, say(title), frame, say(caption), styles or {})


def titled(say: Language, key: str, frame: pd.DataFrame) -> Sheet:
    """A sheet whose columns are all ours, under their titles."""
    styles: dict[str, Style] = {}
    for name in frame.columns:
        if name.removeprefix("baseline_") in PERCENT_METRICS:
            styles[header(say, name)] = "percent"
    return sheet(say, key, frame.rename(columns=partial(header, say)).reset_index(drop=True), styles)


def points_sheet(view: View, key: str, points: Points, rows: pd.DataFrame, file: str | None = None) -> Sheet:
    """Some of the points, beside the user's keys. If there are too many, the first stand for the file that has all."""
    most = _MOST_BACKTEST_ROWS if view.kind == "forecast" and key == "test" else MOST_SHEET_ROWS
    whole_rows, shortened = len(rows), file is not None and len(rows) > most
    if shortened:
        rows = rows.head(PREVIEW_ROWS)
    if "actual" in rows and "predicted" in rows and not view.classifies:
        rows = rows.assign(residual=rows["actual"] - rows["predicted"])
    if "method" in rows:
        rows = rows.assign(method=_translated(view.say, rows["method"], _SOURCES))
    telling = {"step": view.kind == "forecast" or key == "future", "anchor": view.anchored}
    names = [name for name in _POINT_COLUMNS if name in rows and telling.get(name, True)]
    chances = [name for name in rows.columns if name.startswith("probability_")]
    ours = rows[names + chances].rename(columns=partial(header, view.say))
    keys = points.keys.iloc[rows.index].set_axis(rows.index)
    frame = side_by_side(keys, ours).reset_index(drop=True)
    styles = _verbatim(frame.columns[: keys.shape[1]])
    for name in chances:
        styles[header(view.say, name)] = "percent"
    return replace(sheet(view.say, key, frame, styles), whole_in=file, whole_rows=whole_rows if shortened else None)


def settings_sheet(say: Language, values: Mapping[str, Any], declared: Mapping[str, Parameter]) -> Sheet:
    rows = [
        (name, _setting(value), say(declared[name].help).rstrip(".。") if name in declared else None)
        for name, value in values.items()
    ]
    columns = [say("Parameter", "参数"), say("Value", "取值"), say("Meaning", "含义")]
    return sheet(say, "parameters", pd.DataFrame(rows, columns=columns, dtype=object))


def modelling_settings(values: Mapping[str, Any], kind: Kind) -> dict[str, Any]:
    """Those that a paper would list: set, and about the model rather than files, columns or outputs."""
    other = ReadSettings.declared() | ColumnSettings.declared() | OutputSettings.declared()
    switched_off = {name for name in ("importance", "select_features") if not values.get(name)}
    idle = ("horizon", "anchor", "season", "target_history") if kind == "rows" else ("missing",)
    left_out = {*other, *switched_off, *idle, "known", "show", "split_window"}
    return {name: value for name, value in values.items() if name not in left_out and _setting(value) is not None}


def charts_sheet(say: Language, charts: Sequence[Chart]) -> Sheet | None:
    frame = pd.DataFrame({say("Chart", "图表"): [chart.caption for chart in charts]})
    return replace(sheet(say, "charts", frame), charts=tuple(charts)) if charts else None


def notes_sheet(say: Language, verdict: str, notes: Sequence[str]) -> Sheet:
    return sheet(say, "notes", pd.DataFrame({say("Notes", "说明"): [verdict, *notes]}))


def _verbatim(names: Iterable[object]) -> dict[str, Style]:
    return dict.fromkeys(map(str, names), "verbatim")


def _translated(say: Language, values: pd.Series[Any], names: Mapping[str, Text]) -> pd.Series[Any]:
    return values.astype(str).replace({name: say(text) for name, text in names.items()})


def _setting(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value)) or None
    return str(value) if isinstance(value, bool) else value


def _raw(view: View) -> Sheet:
    frame = view.outcome.table.frame
    return sheet(view.say, "raw", frame, _verbatim(frame.columns))


def _processed(view: View) -> Sheet | None:
    frame, roles = view.outcome.processed, view.outcome.roles
    if frame is None:
        return None
    return sheet(view.say, "processed", frame, _verbatim([*roles.series, *roles.time, roles.target]))


def _score_rows(view: View) -> pd.DataFrame:
    outcome, say = view.outcome, view.say
    scored = [(view.model, part, outcome.metrics[part]) for part in PART_NAMES if part in outcome.metrics]
    if view.anchor:
        anchor = anchor_name(say, view.anchor.name)
        scored.append((say(f"{anchor.capitalize()} alone", f"仅{anchor}"), "test", view.anchor.metrics))
    scored.append((baseline_name(say, view.baseline), "test", outcome.baseline.metrics))
    return pd.DataFrame(
        {"model": model, "part": part, "samples": outcome.samples[part], **metrics} for model, part, metrics in scored
    )


def _metrics(view: View) -> Sheet | None:
    if "test" not in view.outcome.metrics:
        return None
    rows = _score_rows(view)
    # As floats the counts get thousands separators, which integers, often years or codes, do not.
    rows = rows.assign(part=_translated(view.say, rows["part"], PART_NAMES), samples=rows["samples"].astype(float))
    return titled(view.say, "metrics", rows)


def _scores(view: View) -> Sheet | None:
    if "test" not in view.outcome.metrics:
        return None
    rows = _score_rows(view)
    return titled(view.say, "scores", rows[rows["part"] == "test"].drop(columns=["part", "samples"]))


def _history(view: View) -> Sheet | None:
    history = view.outcome.history
    return None if history.empty else titled(view.say, "history", history)


def _predictions(part: str, view: View) -> Sheet | None:
    if part not in view.parts:
        return None
    return points_sheet(view, part, view.outcome.points, view.parts[part], "predictions.csv")


def _confusion(view: View) -> Sheet | None:
    if not view.classifies:
        return None
    classes, test = view.outcome.classes, view.parts["test"]
    frame = pd.DataFrame(confusion(classes, test["actual"], test["predicted"]), columns=list(classes))
    frame.insert(0, view.say("Actual \\ Predicted", "真实 \\ 预测"), list(classes), allow_duplicates=True)
    return sheet(view.say, "confusion", frame)


def _classes(view: View) -> Sheet | None:
    classes, say = view.outcome.classes, view.say
    frame = pd.DataFrame({say("Code", "编码"): range(len(classes)), say("Class", "类别"): list(classes)})
    return sheet(say, "classes", frame) if classes else None


def _parameters(view: View) -> Sheet:
    job = view.outcome.job
    return settings_sheet(view.say, job.parameters.values() | job.values(), accepted(job.algorithm, job.forecasts))


def _future(view: View) -> Sheet | None:
    future = view.outcome.future
    if future is None or future.values.empty:
        return None
    file = "forecast.csv" if view.kind == "forecast" else None
    return points_sheet(view, "future", future, future.values.reset_index(drop=True), file)


def _by_step(view: View) -> Sheet | None:
    forecast = view.outcome.forecast
    return None if forecast is None or forecast.by_step is None else titled(view.say, "by_step", forecast.by_step)


def _by_series(view: View) -> Sheet | None:
    forecast = view.outcome.forecast
    if forecast is None or forecast.by_series is None or not view.outcome.roles.series:
        return None
    return titled(view.say, "by_series", forecast.by_series)


def _trials(view: View) -> Sheet | None:
    search, say = view.outcome.search, view.say
    if search is None:
        return None
    metric = header(say, search.metric)
    titles = {name: header(say, name) for name in ("trial", "state", "seconds", "error")}
    titles["score"] = say(f"Validation {metric}", f"验证集 {metric}")
    states = _translated(say, search.trials["state"], _STATES)
    frame = search.trials.assign(state=states.mask(search.trials["trial"] == search.best, say("best", "最优")))
    for name in frame.columns[frame.dtypes == "object"]:
        frame[name] = frame[name].map(_setting)
    return sheet(say, "trials", frame.rename(columns=titles))


def _importance(view: View) -> Sheet | None:
    importance = view.outcome.importance
    return None if importance is None else titled(view.say, "importance", importance)


SHEETS: Mapping[str, Callable[[View], Sheet | None]] = {
    "raw": _raw,
    "processed": _processed,
    "metrics": _metrics,
    "scores": _scores,
    "history": _history,
    **{part: partial(_predictions, part) for part in PART_NAMES},
    "confusion": _confusion,
    "classes": _classes,
    "parameters": _parameters,
    "future": _future,
    "by_step": _by_step,
    "by_series": _by_series,
    "trials": _trials,
    "importance": _importance,
}
