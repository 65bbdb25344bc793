"""Ranks models that share their test points, and says whether the gaps could be chance."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from fitbook.samples.dataset import Dataset, PanelData
from fitbook.scoring.significance import diebold_mariano, holm
from fitbook.studies.backtest import BacktestScorer
from fitbook.studies.points import evaluate, losses
from fitbook.studies.run import Finished
from fitbook.wording import CHINESE, ENGLISH, Language, Text

ENSEMBLE = "ensemble"
SIGNIFICANCE = 0.05
_BASELINES = {
    "mean": Text("the training mean", "训练集均值"),
    "most-frequent": Text("the commonest class", "最常见类别"),
    "last-value": Text("the last value", "上一期值"),
    "last-label": Text("the last label", "上一期类别"),
    "seasonal-naive": Text("the seasonal naive forecast", "季节朴素预测"),
}


class Leaderboard:
    def __init__(self, runs: Mapping[str, list[Finished]], data: Dataset) -> None:
        self.first, self._model = next(iter(runs.values()))[0]
        self._data, self._baseline, self._metric = data, self.first.baseline.name, self.first.error_metric
        self._values = self.first.points.part("test").values
        seeds = {
            name: [run.outcome.points.part("test").values["predicted"] for run in each] for name, each in runs.items()
        }
        scores = {name: [run.outcome.metrics["test"] for run in each] for name, each in runs.items()}
        seconds = {name: each[0].outcome.seconds["train"] for name, each in runs.items()}
        learned = [name for name, each in runs.items() if each[0].model.job.algorithm.learns]
        if len(learned) > 1 and not self._model.problem.classes:
            members = zip(*(seeds[name] for name in learned), strict=True)
            seeds[ENSEMBLE] = [pd.concat(of_seed, axis=1).mean(axis=1) for of_seed in members]
            scores[ENSEMBLE] = [self._score(predicted) for predicted in seeds[ENSEMBLE]]
            seconds[ENSEMBLE] = sum(seconds[name] for name in learned)
        seeds[self._baseline], scores[self._baseline] = [self._values["baseline"]], [self.first.baseline.metrics]
        self.predicted = pd.DataFrame({name: each[0] for name, each in seeds.items()})

        table = pd.DataFrame([dict(each[0]) for each in scores.values()], index=pd.Index(scores, name="model"))
        if any(len(each) > 1 for each in scores.values()):
            by_seed = pd.DataFrame({name: pd.DataFrame(each)[self._metric] for name, each in scores.items()})
            table[f"{self._metric}_mean"], table[f"{self._metric}_std"] = by_seed.mean(), by_seed.std()
        table["seconds"] = [seconds.get(name, 0.0) for name in scores]
        table["p_value"] = holm(np.array([self._p_value(name, self._baseline) for name in scores]))
        # On a tie the baseline goes first, since a model must beat it to win.
        table = table.loc[[self._baseline, *(name for name in scores if name != self._baseline)]]
        self.table = table.sort_values(self._metric, ascending=self._metric != "accuracy", kind="stable").reset_index()
        self.predicted = self.predicted[self.table["model"]]

    @property
    def test_name(self) -> Text:
        if self.first.in_time_order:
            return Text("Diebold-Mariano test with the small-sample correction", "带小样本修正的 Diebold-Mariano 检验")
        return Text("paired t-test", "配对 t 检验")

    def verdict(self) -> Text:
        return Text(" ".join(self._sentences(ENGLISH)), "".join(self._sentences(CHINESE)))

    def _score(self, predicted: pd.Series[float]) -> Mapping[str, float]:
        values = self._values.assign(predicted=predicted)
        if isinstance(self._data, PanelData) and self.first.forecast:
            return BacktestScorer(self._model, self._data, values).overall("predicted")
        return evaluate(self._model, values)

    def _p_value(self, one: str, other: str) -> float:
        """Series share their shocks, so the losses of one origin or date count as one observation."""
        if one == other:
            return math.nan
        first, second = (losses(self._model, self._values["actual"], self.predicted[name]) for name in (one, other))
        gaps = (first - second).groupby(self._values["origin" if "origin" in self._values else "time"]).mean()
        return diebold_mariano(gaps.to_numpy(), self.first.job.settings.horizon)[1]

    def _sentences(self, say: Language) -> list[str]:
        table = self.table.set_index("model")
        scores, p_values = table[self._metric], table["p_value"]
        models = [name for name in table.index if name != self._baseline]
        no_season = self._baseline == "seasonal-naive" and self.first.season == 1
        baseline = say(_BASELINES["last-value" if no_season else self._baseline])
        if not models:
            return [say(f"Only {baseline} was scored.", f"仅评估了{baseline}。")]
        best, metric = models[0], say("accuracy", "准确率") if self._metric == "accuracy" else self._metric.upper()
        own, reference, p = _number(scores[best]), _number(scores[self._baseline]), _p(p_values[best])
        gap = self._gap(say, scores[best], scores[self._baseline])
        figures = say(f"{metric} {own} against {reference}", f"{metric} 为 {own}，基线为 {reference}")
        if table.index[0] == self._baseline:
            return [
                say(
                    f"Nothing beats {baseline}. The best model is {best}, with {figures}.",
                    f"没有模型优于{baseline}。最好的模型是 {best}，{figures}。",
                )
            ]
        if math.isnan(p_values[best]):
            return [
                say(
                    f"{best} scores best, {gap} than {baseline} ({figures}), "
                    "but there is too little test data to tell whether that is chance.",
                    f"{best} 得分最好，比{baseline}{gap}（{figures}），但测试数据太少，无法判断差距是否出于偶然。",
                )
            ]
        clear = [
            name for name in table.index[: list(table.index).index(self._baseline)] if p_values[name] < SIGNIFICANCE
        ]
        if not clear:
            return [
                say(
                    f"Nothing beats {baseline} by more than chance. {best} is {gap} ({figures}), "
                    f"but that gap could be chance ({p}).",
                    f"没有模型显著优于{baseline}。{best} {gap}（{figures}），但差距可能出于偶然（{p}）。",
                )
            ]
        sentences = [
            say(
                f"{best} wins: it is {gap} than {baseline} ({figures}),",
                f"{best} 胜出：比{baseline}{gap}（{figures}），",
            ),
            self._chance(say, p_values[best]),
        ]
        if len(models) > 1:
            second = models[1]
            lead = self._gap(say, scores[best], scores[second])
            # The winner was picked from all the models, so it is tested against each of them.
            p_second = holm(np.array([self._p_value(best, other) for other in models[1:]]))[0]
            sentences += [
                say(f"It is {lead} than the runner-up, {second},", f"它比第二名 {second} {lead}，"),
                self._chance(say, p_second),
            ]
        return sentences

    def _gap(self, say: Language, better: float, worse: float) -> str:
        if self._metric == "accuracy":
            points = f"{100 * (better - worse):.1f}"
            return say(f"{points} points better", f"高 {points} 个百分点")
        share = f"{1 - better / worse if worse else 0:.1%}"
        return say(f"{share} better", f"误差低 {share}")

    def _chance(self, say: Language, p_value: float) -> str:
        p = _p(p_value)
        if p_value < SIGNIFICANCE:
            return say(f"a gap unlikely to be chance ({p}).", f"差距不太可能出于偶然（{p}）。")
        return say(f"a gap that could be chance ({p}).", f"差距可能出于偶然（{p}）。")


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
