"""The charts of one outcome. Each builder returns None where its chart does not apply."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitbook.report import timelines
from fitbook.report.display import number
from fitbook.report.figures import Bars, Chart, Dots, Guide, Heatmap, Histogram, Line, Mark, Panel, Tone
from fitbook.report.view import View, confusion
from fitbook.report.words import EPOCH, PART_NAMES, RESIDUAL, STEP, anchor_name, baseline_name, header

_MOST_DOTS = 5_000
_MOST_QUANTILES = 1_000
_MOST_NAMES = 20
_LOG_SCALE_FROM = 50


def scatter_panel(view: View, actual: pd.Series[Any], predicted: pd.Series[Any], title: str = "") -> Panel:
    say, target, kept = view.say, view.target, _sample(len(actual))
    dots = Dots(actual.to_numpy(float)[kept], predicted.to_numpy(float)[kept])
    labels = say(f"Actual {target}", f"{target} 真实值"), say(f"Predicted {target}", f"{target} 预测值")
    return Panel([dots, Guide(slope=1)], *labels, title, square=True)


def confusion_panel(view: View, actual: pd.Series[Any], predicted: pd.Series[Any], title: str = "") -> Panel:
    say, target, classes = view.say, view.target, view.outcome.classes
    counts = confusion(classes, actual, predicted)
    kept = _commonest(counts.sum(axis=1))
    heatmap = Heatmap([classes[code] for code in kept], counts[np.ix_(kept, kept)])
    labels = say(f"Predicted {target}", f"{target} 预测类别"), say(f"Actual {target}", f"{target} 真实类别")
    return Panel([heatmap], *labels, title)


def sampling_remark(view: View, count: int) -> str:
    """What a caption must add when a chart leaves out points or classes."""
    if view.classifies:
        remark = view.say(f" (the {_MOST_NAMES} commonest classes)", f"（最常见的 {_MOST_NAMES} 个类别）")
        return remark if len(view.outcome.classes) > _MOST_NAMES else ""
    remark = view.say(f" (a random {_MOST_DOTS:,} of {count:,})", f"（从 {count:,} 个点中随机抽取 {_MOST_DOTS:,} 个）")
    return remark if count > _MOST_DOTS else ""


def _sample(count: int) -> NDArray[Any]:
    return np.random.default_rng(0).choice(count, _MOST_DOTS, replace=False) if count > _MOST_DOTS else np.arange(count)


def _commonest(counts: NDArray[Any]) -> NDArray[Any]:
    return np.sort(np.argsort(-counts, kind="stable")[:_MOST_NAMES])


def _has_residuals(view: View) -> bool:
    return not view.classifies and "test" in view.parts


def _residual_label(view: View) -> str:
    return view.say(f"Residual of {view.target} (actual − predicted)", f"{view.target} 的残差（真实值 − 预测值）")


def _loss_curve(view: View) -> Chart | None:
    history, say, best = view.outcome.history, view.say, view.outcome.best_epoch
    if len(history) < 2:
        return None
    names = [name for name in ("loss", "val_loss") if name in history and history[name].notna().any()]
    epochs = history["epoch"].to_numpy()
    marks: list[Mark] = [Line(epochs, history[n].to_numpy(float), header(say, n), tone) for tone, n in enumerate(names)]
    if best is not None:
        marks.append(Guide(x=best, label=say(f"Best epoch ({best})", f"最优轮次（{best}）")))
    losses = history[names].to_numpy(float)
    wide = bool(0 < np.nanmin(losses) * _LOG_SCALE_FROM < np.nanmax(losses))
    panel = Panel(marks, say(EPOCH), say("Loss", "损失"), log_y=wide)
    return Chart("loss_curve", say("Loss during training", "训练过程中的损失曲线"), [panel])


def _scatter(view: View) -> Chart | None:
    if not _has_residuals(view):
        return None
    test = view.parts["test"]
    caption = view.say(
        f"Predicted against actual {view.target} on the test samples", f"测试集上 {view.target} 的预测值与真实值"
    )
    panel = scatter_panel(view, test["actual"], test["predicted"])
    return Chart("scatter", caption + sampling_remark(view, len(test)), [panel])


def _pred_vs_true(view: View) -> Chart | None:
    chart = _scatter(view) if view.kind == "rows" else timelines.over_time(view)
    return chart and Chart("pred_vs_true", chart.caption, chart.panels, chart.columns)


def _residual_hist(view: View) -> Chart | None:
    if not _has_residuals(view):
        return None
    residuals, say = view.residuals[np.isfinite(view.residuals)], view.say
    bins = int(np.clip(np.sqrt(len(residuals)) * 1.5, 5, 60))
    # Residuals that differ only by rounding have no range to cut into bins.
    flat = not len(residuals) or np.ptp(residuals) <= 1e-9 * np.abs(residuals).max()
    counts, edges = np.histogram(residuals, 1 if flat else bins)
    panel = Panel([Histogram(edges, counts), Guide()], _residual_label(view), say("Samples", "样本数"))
    return Chart("residual_hist", say("Distribution of the test residuals", "测试集残差的分布"), [panel])


def _residuals_vs_fitted(view: View) -> Chart | None:
    if not _has_residuals(view):
        return None
    say, count = view.say, len(view.residuals)
    kept = _sample(count)
    dots = Dots(view.parts["test"]["predicted"].to_numpy(float)[kept], view.residuals[kept])
    panel = Panel([dots, Guide(slope=0)], say(f"Predicted {view.target}", f"{view.target} 预测值"), say(RESIDUAL))
    caption = say("Test residuals against the predictions", "测试集残差与预测值的关系")
    return Chart("residuals_vs_fitted", caption + sampling_remark(view, count), [panel])


def _residuals_qq(view: View) -> Chart | None:
    if not _has_residuals(view):
        return None
    say, ordered = view.say, np.sort(view.residuals)
    count = len(ordered)
    # Ranks evenly spaced on the normal axis keep the tails, which are what the plot is for.
    normal = NormalDist()
    edge = normal.inv_cdf(1 - 0.5 / count)
    spaced = [normal.cdf(z) * count for z in np.linspace(-edge, edge, _MOST_QUANTILES)]
    ranks = np.arange(count) if count <= _MOST_QUANTILES else np.unique(np.array(spaced, dtype=int))
    theory = np.array([normal.inv_cdf((rank + 0.5) / count) for rank in ranks])
    marks: list[Mark] = [Dots(theory, ordered[ranks]), Guide(y=float(ordered.mean()), slope=float(ordered.std()))]
    panel = Panel(marks, say("Normal quantile", "标准正态分位数"), say("Residual quantile", "残差分位数"))
    return Chart("residuals_qq", say("Normal Q-Q plot of the test residuals", "测试集残差的正态 Q-Q 图"), [panel])


def _rmse_comparison(view: View) -> Chart | None:
    if not _has_residuals(view):
        return None
    outcome, say = view.outcome, view.say
    bars: list[tuple[str, float, Tone]] = [
        (say(name), outcome.metrics[part]["rmse"], 1 if part == "test" else 0)
        for part, name in PART_NAMES.items()
        if part in outcome.metrics
    ]
    if view.anchor:
        bars.append((anchor_name(say, view.anchor.name).capitalize(), view.anchor.metrics["rmse"], "muted"))
    bars.append((baseline_name(say, view.baseline), outcome.baseline.metrics["rmse"], "muted"))
    names, values, tones = zip(*bars, strict=True)
    panel = Panel([Bars(names, values, [*map(number, values)], tones)], f"RMSE ({view.target})")
    caption = say(
        "RMSE of the model, and in grey of its references on the test samples",
        "模型在各数据集上的 RMSE（灰色为参照方法的测试集结果）",
    )
    return Chart("rmse_comparison", caption, [panel])


def _confusion_matrix(view: View) -> Chart | None:
    if not view.classifies:
        return None
    test = view.parts["test"]
    caption = view.say("Confusion matrix of the test samples", "测试集混淆矩阵") + sampling_remark(view, len(test))
    return Chart("confusion_matrix", caption, [confusion_panel(view, test["actual"], test["predicted"])])


def _class_distribution(view: View) -> Chart | None:
    if not view.classifies:
        return None
    say, classes = view.say, view.outcome.classes
    groups = {say("All", "全部"): view.outcome.points.values}
    groups |= {say(PART_NAMES[part]): view.parts[part] for part in ("train", "test") if part in view.parts}
    counts = {title: confusion(classes, rows["actual"], rows["actual"]).diagonal() for title, rows in groups.items()}
    kept = _commonest(next(iter(counts.values())))
    names, panels = [classes[code] for code in kept], []
    for title, found in counts.items():
        bars = Bars(names, found[kept].tolist(), [f"{count:,}" for count in found[kept]])
        panels.append(Panel([bars], say("Samples", "样本数"), view.target, title))
    caption = say(f"Samples in each class of {view.target}", f"{view.target} 各类别的样本数")
    return Chart("class_distribution", caption + sampling_remark(view, 0), panels, columns=len(panels))


def _error_by_step(view: View) -> Chart | None:
    forecast, say = view.outcome.forecast, view.say
    if forecast is None or forecast.by_step is None or len(forecast.by_step) < 2:
        return None
    steps, baseline = forecast.by_step["step"].to_numpy(), baseline_name(say, view.baseline)
    marks = [
        Line(steps, forecast.by_step["mae"].to_numpy(float), view.model, 1),
        Line(steps, forecast.by_step["baseline_mae"].to_numpy(float), baseline, "muted", dashed=True),
    ]
    caption = say("Backtest error by the number of steps ahead", "回测误差随预测步数的变化")
    return Chart("error_by_step", caption, [Panel(marks, say(STEP), f"MAE ({view.target})")])


def _trials(view: View) -> Chart | None:
    search, say = view.outcome.search, view.say
    if search is None:
        return None
    done = search.trials[search.trials["state"] == "complete"]
    numbers, scores, metric = done["trial"].to_numpy(), done["score"].to_numpy(float), header(say, search.metric)
    best = numbers == search.best
    marks: list[Mark] = [
        Line(numbers, np.minimum.accumulate(scores), say("Best so far", "当前最优"), "muted", dashed=True),
        Dots(numbers[~best], scores[~best], say("Completed trial", "已完成的试验")),
        Dots(numbers[best], scores[best], say("Chosen", "最终选用"), 1),
    ]
    wide = bool(0 < scores.min() * _LOG_SCALE_FROM < scores.max())
    panel = Panel(marks, say("Trial", "试验序号"), say(f"Validation {metric}", f"验证集 {metric}"), log_y=wide)
    return Chart("trials", say("Validation error of each trial", "各次试验的验证集误差"), [panel])


def _importance(view: View) -> Chart | None:
    importance, say = view.outcome.importance, view.say
    if importance is None or importance.empty:
        return None
    top = importance.head(_MOST_NAMES)
    values = top["importance"].tolist()
    bars = Bars(top["feature"].tolist(), values, [*map(number, values)], spread=top["spread"].tolist())
    panel = Panel([bars], say("Rise in test error when the input is shuffled", "打乱该输入后测试误差的增量"))
    caption = say("Permutation importance of the leading inputs", "主要输入的置换重要性")
    return Chart("importance", caption, [panel])


CHARTS: Mapping[str, Callable[[View], Chart | None]] = {
    "pred_vs_true": _pred_vs_true,
    "scatter": _scatter,
    "pred_comparison": timelines.all_parts,
    "loss_curve": _loss_curve,
    "residual_hist": _residual_hist,
    "residuals_vs_fitted": _residuals_vs_fitted,
    "residuals_qq": _residuals_qq,
    "rmse_comparison": _rmse_comparison,
    "confusion_matrix": _confusion_matrix,
    "class_distribution": _class_distribution,
    "forecast": timelines.forecast,
    "error_by_step": _error_by_step,
    "step_overlay": timelines.step_overlay,
    "trials": _trials,
    "importance": _importance,
}
