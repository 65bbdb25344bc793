"""A comparison's verdict in plain words: who won, by how much, and whether that could be chance."""

from __future__ import annotations

import math
from dataclasses import dataclass

import pandas as pd

from fitbook.report.display import number
from fitbook.report.words import joined, reference_name
from fitbook.wording import Language

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Standings:
    metric: str
    scores: pd.Series[float]
    """The models', best first."""
    baseline: str
    baseline_score: float
    against_baseline: pd.Series[float]
    """Each model's p-value."""
    against_best: pd.Series[float]
    """The best was picked from all the models, so it is tested against each of the others."""

    def sentences(self, say: Language) -> list[str]:
        scores, name, reference = self.scores, self.baseline, self.baseline_score
        named = reference_name(say, name)
        baseline = say(f"the {named}{' forecast' * (name == 'seasonal-naive')}", named)
        if scores.empty:
            return [say(f"Only {baseline} was scored.", f"仅评估了{baseline}。")]
        best, top = scores.index[0], scores.iloc[0]
        metric = say("accuracy", "准确率") if self.metric == "accuracy" else self.metric.upper()
        own, theirs = number(top), number(reference)
        figures = say(f"{metric} {own} against {theirs}", f"{metric} 为 {own}，基线为 {theirs}")
        ahead = scores > reference if self.metric == "accuracy" else scores < reference
        if not ahead.any():
            return [
                say(
                    f"Nothing beats {baseline}. The best model is {best}, with {figures}.",
                    f"没有模型优于{baseline}。最好的模型是 {best}，{figures}。",
                )
            ]
        p_values, gap = self.against_baseline, self._gap(say, top, reference)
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
            chance = self._chance(say, self.against_best[second])
            sentences.append(
                say(f"It is {lead} than the runner-up, {second}, {chance}", f"它比第二名 {second} {lead}，{chance}")
            )
        return sentences

    def _gap(self, say: Language, better: float, worse: float) -> str:
        gap = 100 * (better - worse if self.metric == "accuracy" else 1 - better / worse)
        size = f"{gap:.1f}" if gap >= 0.1 else say("under 0.1", "不到 0.1")
        if self.metric == "accuracy":
            return say(f"{size} points better", f"高 {size} 个百分点")
        return say(f"{size}% better", f"误差低 {size}%")

    def _chance(self, say: Language, p_value: float) -> str:
        p = _p(p_value)
        if p_value < SIGNIFICANCE:
            return say(f"a gap unlikely to be chance ({p}).", f"差距不太可能出于偶然（{p}）。")
        return say(f"a gap that could be chance ({p}).", f"差距可能出于偶然（{p}）。")


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
