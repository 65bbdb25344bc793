from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fitbook
from fitbook.errors import PluginError
from fitbook.plugin import Band, Chart, Dots, Layout, Line, Panel, Sheet, Text
from fitbook.results import Reference


@pytest.fixture(scope="module")
def panel():
    """Six shops over 80 days, ten of which are absent near the end."""
    days = pd.date_range("2024-01-01", periods=80).delete(range(66, 76))
    frame = pd.MultiIndex.from_product([list("abcdef"), days], names=["shop", "day"]).to_frame(index=False)
    return frame.assign(sales=50 + 5 * frame["day"].dt.day_of_week + np.random.default_rng(0).normal(size=len(frame)))


@pytest.fixture(scope="module")
def outcome(panel):
    settings = {"window_size": 3, "anchor": "last", "test_size": 0.4, "lang": "en"}
    return fitbook.run("mlp", panel, max_iter=5, target="sales", series="shop", **settings).outcome


def test_a_plugin_chooses_sheets_titles_charts_and_sentences(outcome):
    layout = Layout(outcome)
    report = layout.report(
        method=Text("It was a forest.", "这是随机森林。"),
        model="Forest",
        sheets=["test", "confusion", Sheet("trees", "Trees", pd.DataFrame({"depth": [3]})), "metrics"],
        titles={"test": "Held out"},
        charts=[layout.chart("residual_hist", name="errors"), "confusion_matrix", Chart("own", "Own", [Panel([])])],
    )
    assert [sheet.title for sheet in report.sheets] == ["Held out", "Trees", "Metrics", "Forecast", "Notes"]
    assert [chart.name for chart in report.charts] == ["errors", "own"]
    assert "trees" in [tab.key for tab in report.tabs]
    assert report.model == "Forest + last-value anchor"
    assert "It was a forest." in report.method[1]


def test_a_mistyped_sheet_gets_the_nearest(outcome):
    with pytest.raises(PluginError, match="Did you mean 'metrics'"):
        Layout(outcome).report(sheets=["metric"])


@pytest.mark.parametrize(
    ("baseline", "anchor", "words"),
    [
        (4.0, 2.5, ["beats the baseline", "2.000 against 4.000, 50.0% lower", "lowers that by 20.0%"]),
        (1.6, 1.9, ["loses to the baseline", "25.0% higher", "does not improve on it"]),
        (2.0, 2.0, ["no better than the baseline", "does not improve on it"]),
        (0.0, 0.0, ["loses to the baseline"]),
    ],
)
def test_the_verdict_states_a_loss_as_one(outcome, baseline, anchor, words):
    scored = replace(
        outcome,
        metrics={"test": {"rmse": 2.0}},
        baseline=Reference("last-value", {"rmse": baseline}),
        anchor=Reference("last", {"rmse": anchor}),
    )
    verdict = Layout(scored).report().verdict
    assert [word for word in words if word not in verdict] == []


def test_each_series_has_its_own_panel_and_gaps_are_not_bridged(outcome):
    chart = Layout(outcome).chart("pred_vs_true")
    assert [panel.title for panel in chart.panels] == [f"shop: {name}" for name in "abcd"]
    assert "4 of 6 series" in chart.caption
    line = chart.panels[0].marks[0]
    drawn = np.isfinite(line.y[1:] + line.y[:-1])
    assert np.diff(line.x)[drawn].max() == np.timedelta64(1, "D")
    assert np.isnan(line.y).sum() == 1


def test_the_qq_plot_keeps_both_extremes_of_many_residuals(outcome):
    values = outcome.points.values.query("part == 'test'").sample(20_000, replace=True, random_state=0)
    values = values.assign(actual=np.random.default_rng(0).normal(size=len(values)), predicted=0.0)
    chart = Layout(replace(outcome, points=replace(outcome.points, values=values))).chart("residuals_qq")
    (dots,) = (mark for mark in chart.panels[0].marks if isinstance(mark, Dots))
    assert len(dots.y) <= 1_000
    assert (dots.y[0], dots.y[-1]) == (values["actual"].min(), values["actual"].max())
    assert np.corrcoef(dots.x, dots.y)[0, 1] > 0.99


def test_a_forecast_shows_its_band_and_the_steps_within_its_horizon(panel):
    complete = panel[panel["day"] < "2024-03-06"]
    result = fitbook.forecast("linear", complete, target="sales", series="shop", horizon=5, show="e", lang="en")
    charts = {chart.name: chart for chart in result.report().charts}
    assert next(iter(charts)) == "forecast"
    (shown,) = charts["forecast"].panels
    future = result.outcome.future.table("predicted", "lower").query("shop == 'e'")
    assert [type(mark) for mark in shown.marks] == [Line, Line, Band]
    assert shown.marks[1].y.tolist() == future["predicted"].tolist()
    assert shown.marks[2].lower.tolist() == future["lower"].tolist()
    assert [mark.label for mark in charts["step_overlay"].panels[0].marks] == ["Actual", "1-step", "4-step"]


def test_a_forecast_without_a_backtest_claims_no_score(panel):
    report = fitbook.forecast("naive", panel, target="sales", series="shop", horizon=2, folds=0, lang="en").report()
    assert "not backtested" in report.verdict
    assert report.scores is None
    assert [chart.name for chart in report.charts] == ["forecast"]
    assert report.recipe.numbers
