"""Ranks models that share their test points, and tests whether the gaps could be chance."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from fitbook.report.comparison import ENSEMBLE
from fitbook.report.display import number
from fitbook.report.standings import Standings
from fitbook.samples.dataset import Dataset, PanelData
from fitbook.scoring.significance import diebold_mariano, holm
from fitbook.studies.backtest import BacktestScorer
from fitbook.studies.points import evaluate, last_values, losses
from fitbook.studies.run import Finished
from fitbook.wording import CHINESE, ENGLISH, Text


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
        standings, remark = self._standings()
        return Text(" ".join(standings.sentences(ENGLISH)) + remark, "".join(standings.sentences(CHINESE)) + remark.zh)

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

    def _standings(self) -> tuple[Standings, Text]:
        """Also a remark, if the models were held to another baseline than the table's."""
        scores = self.table.set_index("model")[self._metric]
        reference, name, rival = scores.pop(self._baseline), self._baseline, self._values["baseline"]
        remark = Text("", "")
        if isinstance(self._data, PanelData) and self.first.forecast and len(scores):
            last = last_values(self._data, self._values)
            score = self._score(last)[self._metric]
            if self.first.season == 1:
                name = "last-value"
            elif score < reference:
                # On a random walk with dates, anything beats the last season.
                remark = Text(
                    f" The last value is a harder baseline here than the last season (MAE {number(reference)}), "
                    "against which the table's p-values are taken.",
                    f"此处上一期值是比季节朴素法（MAE 为 {number(reference)}）更强的基线；表中的 p 值相对后者而言。",
                )
                reference, name, rival = score, "last-value", last
        best = self.predicted[scores.index[0]] if len(scores) else rival
        p_values = self._p_values(scores.index, rival), self._p_values(scores.index[1:], best)
        return Standings(self._metric, scores, name, reference, *p_values), remark
