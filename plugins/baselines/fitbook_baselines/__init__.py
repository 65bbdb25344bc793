"""The host's anchors as algorithms of their own, with nothing learned on top."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fitbook.plugin import Algorithm, Text, Trained, hookimpl

if TYPE_CHECKING:
    from pathlib import Path

    from numpy import float64
    from numpy.typing import NDArray

    from fitbook.plugin import Layout, Report, Samples


class Baseline:
    def __init__(self, name: str, anchor: str, title: str, summary: Text, window: int | None = None) -> None:
        defaults = {"anchor": anchor} | ({"window_size": window} if window else {})
        self._algorithm = Algorithm(
            name,
            summary,
            title=title,
            tasks=("regression",),
            needs_windows=True,
            defaults=defaults,
            forecast_defaults=defaults,
            search={} if window else {"window_size": (1, 48)},
            learns=False,
            thread_safe=True,
        )

    @hookimpl
    def describe_algorithm(self) -> Algorithm:
        return self._algorithm

    @hookimpl
    def build_model(self) -> Baseline:
        return self

    @hookimpl
    def train(self) -> Trained:
        return Trained(self)

    @hookimpl
    def predict(self, samples: Samples) -> NDArray[float64]:
        import numpy as np

        return np.zeros((len(samples), samples.steps))

    @hookimpl
    def build_report(self, layout: Layout) -> Report:
        return layout.report(method=layout.say(self._algorithm.summary))

    @hookimpl
    def save_model(self) -> list[Path]:
        return []

    @hookimpl
    def load_model(self) -> Baseline:
        return self


naive = Baseline(
    "naive", "last", Text("Naive", "朴素预测"), Text("The last value is repeated.", "以最近一个值作为预测。"), window=1
)
seasonal_naive = Baseline(
    "seasonal-naive",
    "season",
    Text("Seasonal naive", "季节朴素预测"),
    Text("The last season is repeated.", "以上一个季节周期的值作为预测。"),
    window=1,
)
linear = Baseline(
    "linear",
    "linear",
    Text("Linear autoregression", "线性自回归"),
    Text("The target is regressed on its own past by least squares.", "用最小二乘法将目标对其历史值做线性回归。"),
)
