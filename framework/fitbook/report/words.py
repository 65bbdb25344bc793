"""The names of things, in both languages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from fitbook.report.display import number, percent
from fitbook.wording import Language, Text

PART_NAMES = {
    "train": Text("Training", "训练集"),
    "validation": Text("Validation", "验证集"),
    "test": Text("Test", "测试集"),
}
TASK_NAMES = {"regression": Text("Regression", "回归"), "classification": Text("Classification", "分类")}
PERCENT_METRICS = ("mape", "mpe", "wape")
ACTUAL, PREDICTED, RESIDUAL = Text("Actual", "真实值"), Text("Predicted", "预测值"), Text("Residual", "残差")
MODEL, STEP, EPOCH = Text("Model", "模型"), Text("Steps ahead", "预测步数"), Text("Epoch", "轮次")

HEADERS: Mapping[str, str] = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "mape": "MAPE",
    "mpe": "MPE",
    "wape": "WAPE",
    "mase": "MASE",
    "accuracy": Text("Accuracy", "准确率"),
    "f1_macro": Text("Macro F1", "宏平均 F1"),
    "f1_weighted": Text("Weighted F1", "加权 F1"),
    "error_rate": Text("Error rate", "错误率"),
    "actual": ACTUAL,
    "predicted": PREDICTED,
    "residual": RESIDUAL,
    "baseline": Text("Baseline", "基线"),
    "anchor": Text("Anchor", "锚点"),
    "lower": Text("Lower", "下限"),
    "upper": Text("Upper", "上限"),
    "row": Text("Row", "数据行"),
    "step": STEP,
    "method": Text("Source", "来源"),
    "model": MODEL,
    "part": Text("Part", "数据集"),
    "samples": Text("Samples", "样本数"),
    "series": Text("Series", "序列"),
    "epoch": EPOCH,
    "loss": Text("Training loss", "训练损失"),
    "val_loss": Text("Validation loss", "验证损失"),
    "learning_rate": Text("Learning rate", "学习率"),
    "feature": Text("Input", "输入变量"),
    "importance": Text("Importance", "重要性"),
    "spread": Text("Spread", "标准差"),
    "trial": Text("Trial", "试验"),
    "state": Text("State", "状态"),
    "seconds": Text("Seconds", "耗时（秒）"),
    "error": Text("Error", "错误信息"),
    "p_value": Text("p-value", "p 值"),
}

_SPACE_IN_CHINESE = re.compile("(?<=[\u4e00-\u9fff）]) (?=[\u4e00-\u9fff])")
_REFERENCES = {
    "mean": Text("training mean", "训练集均值"),
    "most-frequent": Text("commonest class", "最常见类别"),
    "last-value": Text("last value", "上一期值"),
    "last-label": Text("last label", "上一期类别"),
    "seasonal-naive": Text("seasonal naive", "季节朴素法"),
}
_ANCHORS = {
    "last": Text("last-value anchor", "上一期值锚点"),
    "season": Text("seasonal anchor", "季节锚点"),
    "profile": Text("profile anchor", "季节典型值锚点"),
    "linear": Text("linear anchor", "线性锚点"),
}


def header(say: Language, name: str) -> str:
    """The title of one of our own columns. A plugin's metric keeps its name."""
    if name in HEADERS:
        return say(HEADERS[name])
    if name.startswith("probability_"):
        return f"P({name.removeprefix('probability_')})"
    if name.startswith("baseline_"):
        metric = header(say, name.removeprefix("baseline_"))
        return say(f"Baseline {metric}", f"基线 {metric}")
    if name.endswith("_mean"):
        metric = header(say, name.removesuffix("_mean"))
        return say(f"{metric} mean", f"{metric} 均值")
    if name.endswith("_std"):
        metric = header(say, name.removesuffix("_std"))
        return say(f"{metric} SD", f"{metric} 标准差")
    return name


def reference_name(say: Language, name: str) -> str:
    return say(_REFERENCES.get(name, name))


def baseline_name(say: Language, name: str) -> str:
    reference = reference_name(say, name)
    return say(f"Baseline ({reference})", f"基线（{reference}）")


def anchor_name(say: Language, name: str) -> str:
    return say(_ANCHORS.get(name, name))


def metric_text(name: str, value: float) -> str:
    return percent(value, 2) if name in PERCENT_METRICS else number(value)


def joined(say: Language, items: Iterable[str], most: int = 12) -> str:
    """A list as a sentence would give it."""
    names = [say(item) for item in items]
    # LibreOffice finds no place to break a line in a long run of Latin words and Chinese commas.
    comma = ", " if len(names) > 3 and "".join(names).isascii() else "、"
    if len(names) > most:
        return say(", ".join(names[:most]) + " and others", comma.join(names[:most]) + " 等")
    if len(names) < 2:
        return "".join(names)
    return say(f"{', '.join(names[:-1])} and {names[-1]}", comma.join(names))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """An English count with its noun."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def closed_up(text: str) -> str:
    """Chinese sets a Latin name off with spaces, but not a Chinese one; a sentence may be given either."""
    return _SPACE_IN_CHINESE.sub("", text)


def paragraph(say: Language, *sentences: str) -> str:
    return say(" ", "").join(say(sentence) for sentence in sentences if sentence)
