"""From an outcome to a report. An algorithm's `build_report` hook chooses what it cares to; the rest is generic."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from fitbook.errors import PluginError, nearest
from fitbook.job import accepted
from fitbook.report import method as methods
from fitbook.report import tables
from fitbook.report.charts import CHARTS
from fitbook.report.figures import Chart
from fitbook.report.model import Report, Sheet, Tab
from fitbook.report.recipe import outcome_recipe
from fitbook.report.verdict import results, verdict
from fitbook.report.view import View
from fitbook.results import Outcome
from fitbook.wording import Text

_Item = TypeVar("_Item")

_SHEETS = ("metrics", "test", "confusion", "history", "parameters", "charts", "raw")
_CHARTS = ("pred_vs_true", "confusion_matrix", "class_distribution", "residual_hist", "loss_curve")
_HOST_SHEETS = ("future", "by_step", "by_series", "trials", "importance")
_LEADING_CHARTS, _TRAILING_CHARTS = ("forecast", "error_by_step", "step_overlay"), ("trials", "importance")
_TABS = {
    # The title, the sheets and the charts of each.
    "forecast": (Text("Forecast", "未来预测"), ("future",), ()),
    "metrics": (Text("Metrics", "指标"), ("metrics", "confusion", "by_step", "by_series"), ()),
    "train": (Text("Training set", "训练集预测"), ("train",), ()),
    "test": (Text("Test set", "测试集预测"), ("test",), ()),
    "validation": (Text("Validation set", "验证集预测"), ("validation",), ()),
    "history": (Text("History", "训练历史"), ("history",), ("loss_curve",)),
    "trials": (Text("Trials", "调参试验"), ("trials",), ("trials",)),
    "importance": (Text("Importance", "输入重要性"), ("importance",), ("importance",)),
}


class Layout:
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._view = View(outcome)
        self.say = self._view.say

    def chart(self, key: str, name: str | None = None) -> Chart | None:
        """A stock chart, under another file name if one is given. None if it does not apply to this outcome."""
        chart = _known(CHARTS, key, "chart")(self._view)
        return replace(chart, name=name) if chart and name else chart

    def report(
        self,
        *,
        method: str | Sequence[str] | None = None,
        model: str | None = None,
        sheets: Sequence[str | Sheet | None] = _SHEETS,
        titles: Mapping[str, str] | None = None,
        charts: Sequence[str | Chart | None] = _CHARTS,
        idle: Collection[str] = (),
    ) -> Report:
        """Lay out the report. Stock sheets and charts that do not apply are left out, and the host's own are added.

        `method` is the algorithm's part of a methods section, and `model` its name there if the descriptor's title
        would mislead. `sheets` and `charts` hold stock ones by key, or the algorithm's own; the first chart is the
        main one. `titles` renames stock sheets. `idle` names the parameters that had no effect in this run, which a
        paper should not list. Any text may be a `Text`.
        """
        view, say = self._view, self.say
        if model:
            view.title = say(model)
        own = methods.model_sentences(view, method)
        notes = tuple(say(note) for note in self.outcome.notes)
        judged = verdict(view)

        keys = (*_LEADING_CHARTS, *charts, *_TRAILING_CHARTS)
        found = _present(self.chart(chart) if isinstance(chart, str) else chart for chart in keys)
        drawn = {chart.name: chart for chart in found}
        stock = {key: build(view) for key, build in tables.SHEETS.items()}
        stock["charts"] = tables.charts_sheet(say, list(drawn.values()))
        stock["notes"] = tables.notes_sheet(say, judged, notes)
        for key, title in (titles or {}).items():
            if sheet := _known(stock, key, "sheet"):
                stock[key] = replace(sheet, title=say(title))
        chosen = dict.fromkeys((*sheets, *_HOST_SHEETS, "notes"))

        job = self.outcome.job
        used = {name: value for name, value in job.parameters.values().items() if name not in idle}
        host = {name: value for name, value in job.values().items() if name not in job.parameters.declared()}
        settings = tables.modelling_settings(used | host, view.kind)
        return Report(
            name=job.algorithm.name,
            lang=say.code,
            title=say(f"Predicting {view.target} with {view.model}", f"{view.target} 的预测：{view.model}"),
            model=view.model,
            facts=methods.facts(view),
            verdict=judged,
            notes=notes,
            scores=stock["scores"],
            parameters=tables.settings_sheet(say, settings, accepted(job.algorithm, job.forecasts)),
            sheets=_present(_known(stock, sheet, "sheet") if isinstance(sheet, str) else sheet for sheet in chosen),
            tabs=self._tabs(stock, drawn, [sheet for sheet in sheets if isinstance(sheet, Sheet)]),
            charts=tuple(drawn.values()),
            model_method=own,
            method=methods.method(view, own),
            results=results(view),
            recipe=outcome_recipe(self.outcome),
        )

    def _tabs(
        self, stock: Mapping[str, Sheet | None], charts: Mapping[str, Chart], own: list[Sheet]
    ) -> tuple[Tab, ...]:
        tabs = [
            Tab(key, self.say(title), _present(map(stock.get, sheets)), _present(map(charts.get, names)))
            for key, (title, sheets, names) in _TABS.items()
        ]
        tabs += [Tab(sheet.key, sheet.title, (sheet,)) for sheet in own]
        return tuple(tab for tab in tabs if tab.sheets)


def _present(items: Iterable[_Item | None]) -> tuple[_Item, ...]:
    return tuple(item for item in items if item is not None)


def _known(stock: Mapping[str, _Item], key: str, noun: str) -> _Item:
    if key not in stock:
        raise PluginError(f"There is no stock {noun} {key!r}. {nearest(key, stock, most=len(stock))}")
    return stock[key]
