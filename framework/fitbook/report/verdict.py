"""What the scores say, in words. Every number here is in summary.json, or is the ratio of two that are."""

from __future__ import annotations

import math

from fitbook.report.display import percent
from fitbook.report.view import View
from fitbook.report.words import (
    HEADERS,
    anchor_name,
    closed_up,
    counted,
    header,
    joined,
    metric_text,
    paragraph,
    reference_name,
)
from fitbook.results import Metrics
from fitbook.wording import Language

# A smaller relative difference would be printed as 0.0%.
_TIE = 5e-4


def verdict(view: View) -> str:
    """How the model did against the baseline, and against its anchor."""
    outcome, say, model = view.outcome, view.say, view.model
    if "test" not in outcome.metrics:
        untested = say(
            f"{model} was not backtested, so its forecast has no score and no intervals.",
            f"{model} 未经回测，因此其预测没有评价指标，也没有预测区间。",
        )
        return closed_up(untested)
    name = outcome.error_metric
    ours, theirs = outcome.metrics["test"][name], outcome.baseline.metrics[name]
    metric, score, other = _metric_name(say, name), metric_text(name, ours), metric_text(name, theirs)
    baseline, gain = reference_name(say, view.baseline), _gain(name, ours, theirs)
    scores = say(f"test {metric} {score} against {other}", f"测试集 {metric} 为 {score}，基线为 {other}")
    if abs(gain) >= _TIE and math.isfinite(gain) and not view.classifies:
        gap = percent(abs(gain))
        scores += say(f", {gap} lower", f"，低 {gap}") if gain > 0 else say(f", {gap} higher", f"，高 {gap}")
    if gain >= _TIE:
        first = say(
            f"{model} beats the baseline ({baseline}): {scores}.", f"{model} 优于基线（{baseline}）：{scores}。"
        )
    elif gain <= -_TIE:
        first = say(
            f"{model} loses to the baseline ({baseline}): {scores}.", f"{model} 不如基线（{baseline}）：{scores}。"
        )
    else:
        first = say(
            f"{model} does no better than the baseline ({baseline}): {scores}.",
            f"{model} 并不优于基线（{baseline}）：{scores}。",
        )
    return closed_up(paragraph(say, first, _against_anchor(view)))


def results(view: View) -> tuple[str, ...]:
    """The results section of a paper."""
    outcome, say = view.outcome, view.say
    if "test" not in outcome.metrics:
        return (verdict(view),)
    count, scores = outcome.samples["test"], score_list(say, outcome.metrics["test"])
    sentences = [
        say(
            f"On the {counted(count, 'test sample')}, {view.model} reached {scores}.",
            f"在 {count:,} 个测试样本上，{view.model} 的评价指标如下：{scores}。",
        ),
        verdict(view),
        _other_parts(view),
        _coverage(view),
    ]
    return (paragraph(say, closed_up(paragraph(say, *sentences)), _leading_inputs(view)),)


def score_list(say: Language, metrics: Metrics) -> str:
    return joined(
        say,
        (
            say(
                f"{_metric_name(say, name)} {metric_text(name, value)}",
                f"{header(say, name)} 为 {metric_text(name, value)}",
            )
            for name, value in metrics.items()
            if name in HEADERS and math.isfinite(value)
        ),
    )


def _metric_name(say: Language, name: str) -> str:
    """As it stands inside a sentence."""
    title = header(say, name)
    return title if title.isupper() else title[0].lower() + title[1:]


def _gain(metric: str, ours: float, theirs: float) -> float:
    if metric == "accuracy":
        return ours - theirs
    if theirs == 0:
        return -math.inf if ours > 0 else 0.0
    return 1 - ours / theirs


def _against_anchor(view: View) -> str:
    if view.anchor is None:
        return ""
    say, name = view.say, view.outcome.error_metric
    theirs = view.anchor.metrics[name]
    gain = _gain(name, view.outcome.metrics["test"][name], theirs)
    anchor, score = anchor_name(say, view.anchor.name), metric_text(name, theirs)
    if gain >= _TIE:
        return say(
            f"The {anchor} alone scores {score}; the model lowers that by {percent(gain)}.",
            f"仅用{anchor}时为 {score}，模型在此基础上又降低了 {percent(gain)}。",
        )
    return say(
        f"The {anchor} alone scores {score}, so the model does not improve on it.",
        f"仅用{anchor}时为 {score}，模型未能在此基础上有所改进。",
    )


def _other_parts(view: View) -> str:
    say, name, metrics = view.say, view.outcome.error_metric, view.outcome.metrics
    if "train" not in metrics:
        return ""
    metric, train = _metric_name(say, name), metric_text(name, metrics["train"][name])
    if "validation" not in metrics:
        return say(f"On the training samples its {metric} was {train}.", f"模型在训练集上的 {metric} 为 {train}。")
    validation = metric_text(name, metrics["validation"][name])
    return say(
        f"Its {metric} was {train} on the training samples and {validation} on the validation samples.",
        f"模型在训练集和验证集上的 {metric} 分别为 {train} 和 {validation}。",
    )


def _coverage(view: View) -> str:
    forecast = view.outcome.forecast
    if forecast is None or forecast.coverage is None or math.isnan(forecast.coverage):
        return ""
    level, coverage = f"{view.settings.level:g}%", percent(forecast.coverage)
    return view.say(
        f"The {level} intervals covered {coverage} of the actual values at origins later than those that set them.",
        f"在晚于校准时段的预测起点上，{level} 预测区间覆盖了 {coverage} 的真实值。",
    )


def _leading_inputs(view: View) -> str:
    importance, say = view.outcome.importance, view.say
    if importance is None or not (importance["importance"] > 0).any():
        return ""
    names = joined(say, importance.loc[importance["importance"] > 0, "feature"].head(3))
    return say(f"Shuffling {names} raised the test error most.", f"打乱 {names} 后测试误差上升最多。")
