"""Ranks models that share their test points, and says whether the gaps could be chance."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from fitbook.report.comparison import ENSEMBLE
from fitbook.report.display import number
from fitbook.report.words import joined, reference_name
from fitbook.samples.dataset import Dataset, PanelData
from fitbook.scoring.significance import diebold_mariano, holm
from fitbook.studies.backtest import BacktestScorer
from fitbook.studies.points import evaluate, last_values, losses
from fitbook.studies.run import Finished
from fitbook.wording import CHINESE, ENGLISH, Language, Text

SIGNIFICANCE = 0.05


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
        table["p_value"] = self._p_values([name for name in scores if name != self._baseline], self._values["baseline"])
        # On a tie the baseline goes first, since a model must beat it to win.
        table = table.loc[[self._baseline, *(name for name in scores if name != self._baseline)]]
        self.table = table.sort_values(self._metric, ascending=self._metric != "accuracy", kind="stable").reset_index()
        self.predicted = self.predicted[self.table["model"]]

    @property
    def test_name(self) -> Text:
        if not self.first.in_time_order:
            return Text("paired t-test", "配对 t 检验")
        english, chinese = (
            "Diebold-Mariano test with the small-sample correction",
            "带小样本修正的 Diebold-Mariano 检验",
        )
        if self.first.job.settings.horizon > 1:
            english += ", its degrees of freedom divided by the number of autocovariances summed"
            chinese += "（自由度除以方差估计中的自协方差项数）"
        return Text(english, chinese)

    def verdict(self) -> Text:
        return Text(" ".join(self._sentences(ENGLISH)), "".join(self._sentences(CHINESE)))

    def _score(self, predicted: pd.Series[float]) -> Mapping[str, float]:
        values = self._values.assign(predicted=predicted)
        if isinstance(self._data, PanelData) and self.first.forecast:
            return BacktestScorer(self._model, self._data, values).overall("predicted")
        return evaluate(self._model, values)

    def _p_values(self, names: Iterable[str], rival: pd.Series[float]) -> pd.Series[float]:
        """Holm-adjusted. Series share their shocks, so the losses of one origin or date count as one observation."""
        actual, groups = self._values["actual"], self._values["origin" if "origin" in self._values else "time"]
        theirs, raw = losses(self._model, actual, rival), {}
        for name in names:
            gaps = (losses(self._model, actual, self.predicted[name]) - theirs).groupby(groups).mean()
            raw[name] = diebold_mariano(gaps.to_numpy(), self.first.job.settings.horizon)[1]
        return pd.Series(holm(np.array(list(raw.values()))), list(raw))

    def _sentences(self, say: Language) -> list[str]:
        scores = self.table.set_index("model")[self._metric]
        own, name, rival = scores.pop(self._baseline), self._baseline, self._values["baseline"]
        if isinstance(self._data, PanelData) and self.first.forecast and len(scores):
            last = last_values(self._data, self._values)
            score = self._score(last)[self._metric]
            if self.first.season == 1:
                name = "last-value"
            elif score < own:
                # On a random walk with dates, anything beats the last season.
                aside = say(
                    f"The last value is a harder baseline here than the last season (MAE {number(own)}), "
                    "against which the table's p-values are taken.",
                    f"此处上一期值是比季节朴素法（MAE 为 {number(own)}）更强的基线；表中的 p 值是相对后者而言的。",
                )
                return [*self._against(say, scores, "last-value", score, last), aside]
        return self._against(say, scores, name, own, rival)

    def _against(
        self, say: Language, scores: pd.Series[float], name: str, reference: float, rival: pd.Series[float]
    ) -> list[str]:
        """`scores` are the models', best first. The rest is the name, score and predictions that they must beat."""
        named = reference_name(say, name)
        baseline = say(f"the {named}{' forecast' * (name == 'seasonal-naive')}", named)
        if scores.empty:
            return [say(f"Only {baseline} was scored.", f"仅评估了{baseline}。")]
        best, top = scores.index[0], scores.iloc[0]
        metric = say("accuracy", "准确率") if self._metric == "accuracy" else self._metric.upper()
        own, theirs = number(top), number(reference)
        figures = say(f"{metric} {own} against {theirs}", f"{metric} 为 {own}，基线为 {theirs}")
        ahead = scores > reference if self._metric == "accuracy" else scores < reference
        if not ahead.any():
            return [
                say(
                    f"Nothing beats {baseline}. The best model is {best}, with {figures}.",
                    f"没有模型优于{baseline}。最好的模型是 {best}，{figures}。",
                )
            ]
        p_values, gap = self._p_values(scores.index, rival), self._gap(say, top, reference)
        if math.isnan(p_values[best]):
            return [
                say(
                    f"The best model, {best}, is {gap} than {baseline} ({figures}), "
                    "but there is too little test data to tell whether that is chance.",
                    f"{best} 得分最好，比{baseline}{gap}（{figures}），但测试数据太少，无法判断差距是否出于偶然。",
                )
            ]
        if not (p_values[ahead] < SIGNIFICANCE).any():
            p = _p(p_values[best])
            return [
                say(
                    f"Nothing beats {baseline} by more than chance. The best model, {best}, is {gap} ({figures}), "
                    f"but that gap could be chance ({p}).",
                    f"没有模型显著优于{baseline}。{best} {gap}（{figures}），但差距可能出于偶然（{p}）。",
                )
            ]
        chance, tied = self._chance(say, p_values[best]), scores.index[scores == top]
        if len(tied) > 1:
            names = joined(say, tied)
            return [
                say(
                    f"There is a tie between {names}: each is {gap} than {baseline} ({figures}), {chance}",
                    f"{names} 并列第一：比{baseline}{gap}（{figures}），{chance}",
                )
            ]
        sentences = [
            say(
                f"The winner is {best}: it is {gap} than {baseline} ({figures}), {chance}",
                f"{best} 胜出：比{baseline}{gap}（{figures}），{chance}",
            )
        ]
        if len(scores) > 1:
            second, lead = scores.index[1], self._gap(say, top, scores.iloc[1])
            # The winner was picked from all the models, so it is tested against each of them.
            chance = self._chance(say, self._p_values(scores.index[1:], self.predicted[best])[second])
            sentences.append(
                say(f"It is {lead} than the runner-up, {second}, {chance}", f"它比第二名 {second} {lead}，{chance}")
            )
        return sentences

    def _gap(self, say: Language, better: float, worse: float) -> str:
        gap = 100 * (better - worse if self._metric == "accuracy" else 1 - better / worse)
        size = f"{gap:.1f}" if gap >= 0.1 else say("under 0.1", "不到 0.1")
        if self._metric == "accuracy":
            return say(f"{size} points better", f"高 {size} 个百分点")
        return say(f"{size}% better", f"误差低 {size}%")

    def _chance(self, say: Language, p_value: float) -> str:
        p = _p(p_value)
        if p_value < SIGNIFICANCE:
            return say(f"a gap unlikely to be chance ({p}).", f"差距不太可能出于偶然（{p}）。")
        return say(f"a gap that could be chance ({p}).", f"差距可能出于偶然（{p}）。")


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
