import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import fitbook


def saved(result, folder):
    """The saved preprocessing, as text."""
    return (result.export(folder) / "model" / "preprocessing.json").read_text(encoding="utf-8")


@pytest.mark.parametrize(("algorithm", "window"), [("lstm", 4), ("mlp", 4), ("mlp", None)])
def test_the_test_rows_change_no_scaler_weight_or_training_prediction(make_series, small, tmp_path, algorithm, window):
    frame = make_series()
    frame.loc[::9, "x"] = np.nan
    settings = {"target": "y", "window_size": window, "val_size": 0.2, "export": "none", **small[algorithm]}
    first = fitbook.run(algorithm, frame, **settings)
    changed = frame.copy()
    changed.loc[first.predictions.query("part == 'test'")["row"] - 1, ["x", "y"]] *= 1000
    second = fitbook.run(algorithm, changed, **settings)
    assert saved(first, tmp_path / "first") == saved(second, tmp_path / "second")
    pd.testing.assert_frame_equal(
        *(each.predictions.query("part != 'test'") for each in (first, second)), check_exact=True
    )
    pd.testing.assert_frame_equal(first.predict(frame), second.predict(frame), check_exact=True)
    assert second.metrics["test"]["rmse"] > 100 * first.metrics["test"]["rmse"]


@pytest.mark.parametrize("study", ["rows", "windows", "forecast"])
def test_the_order_of_dated_rows_does_not_matter(make_stores, small, study):
    frame = make_stores()
    own = {"rows": {}, "windows": {"window_size": 5}, "forecast": {"horizon": 3}}[study]
    call = fitbook.forecast if study == "forecast" else fitbook.run
    sorted_, *others = (
        call("xgboost", rows, target="sales", series="store", **own, **small["xgboost"]).predictions.drop(columns="row")
        for rows in (frame, frame[::-1], frame.sample(frac=1, random_state=0))
    )
    for other in others:
        pd.testing.assert_frame_equal(other, sorted_)


def test_the_summary_agrees_with_the_predictions(make_series, small):
    frame = make_series()
    result = fitbook.run("mlp", frame, target="y", window_size=12, horizon=2, val_size=0.2, **small["mlp"])
    summary = result.summary
    assert (summary["rows"], summary["samples"]) == (200, {"train": 119, "validation": 30, "test": 38})
    for part, rows in result.predictions.groupby("part"):
        assert rows["actual"].tolist() == frame["y"][rows["row"] - 1].tolist()
        assert summary["metrics"][part]["r2"] == pytest.approx(metrics.r2_score(rows["actual"], rows["predicted"]))
    assert summary["baseline"]["name"] == "last-value"
    assert summary["baseline"]["metrics"]["mae"] == pytest.approx(frame["y"].diff(2)[-38:].abs().mean())


def test_a_row_models_baseline_is_the_training_mean_or_the_commonest_class(make_rows, small):
    frame = make_rows()
    result = fitbook.run("xgboost", frame, target="y", **small["xgboost"])
    train, test = (result.predictions.query("part == @part")["actual"] for part in ("train", "test"))
    assert result.summary["baseline"]["metrics"]["mae"] == pytest.approx((test - train.mean()).abs().mean())
    result = fitbook.run("xgboost", frame.assign(y=["a", "b", "b", "b"] * 50), target="y", **small["xgboost"])
    assert result.summary["baseline"]["metrics"]["accuracy"] == 0.75


@pytest.mark.parametrize(("missing", "rows"), [("impute", 200), ("drop", 180)])
def test_blank_inputs_are_imputed_or_their_rows_dropped(make_rows, small, missing, rows):
    frame = make_rows()
    frame.loc[::10, "a"] = np.nan
    assert len(fitbook.run("mlp", frame, target="y", missing=missing, **small["mlp"]).predictions) == rows


@pytest.mark.parametrize(
    ("target", "message"),
    [([5.0] * 200, "is constant"), (["a"] * 200, "one class only"), ([0.0] * 198 + [1, 2], "only one value in the")],
)
def test_a_target_with_nothing_to_learn_is_refused(make_series, target, message):
    with pytest.raises(fitbook.InputError, match=message):
        fitbook.run("mlp", make_series().assign(y=target), target="y")


@pytest.mark.parametrize("algorithm", ["mlp", "xgboost"])
def test_a_class_with_one_row_is_a_note(make_rows, small, algorithm):
    frame = make_rows().assign(y=["lone"] + ["a", "b"] * 99 + ["a"])
    result = fitbook.run(algorithm, frame, target="y", **small[algorithm])
    assert len(result.predictions) == 200
    assert any("not stratified" in note and "lone" in note for note in result.notes)


@pytest.mark.parametrize("window", [None, 3])
def test_a_class_seen_only_in_test_rows_is_scored_as_a_miss(make_series, small, window):
    frame = make_series().assign(y=["a", "b"] * 95 + ["new"] * 10)
    result = fitbook.run("xgboost", frame, target="y", window_size=window, **small["xgboost"])
    test = result.predictions.query("part == 'test'")
    assert (test["actual"] == "new").sum() == 10
    assert result.metrics["test"]["accuracy"] == (test["actual"] == test["predicted"]).mean() <= 0.75
    assert any("no training row" in note and "new" in note for note in result.notes)


def test_text_with_thousands_of_values_is_left_out_or_capped(make_rows, small):
    frame = make_rows(6000).assign(
        name=[f"n{row}" for row in range(6000)], town=[f"t{row % 2000}" for row in range(6000)]
    )
    result = fitbook.run("xgboost", frame, target="y", **small["xgboost"])
    assert result.summary["features"] == ["a", "b", "noise", "town"]
    assert result.outcome.processed.shape[1] < 110
    assert any("'name' was left out" in note for note in result.notes)
    assert any("1,900 values of town" in note for note in result.notes)


@pytest.mark.parametrize(
    ("algorithm", "settings", "flag"),
    [
        ("mlp", {"hidden_layers": "10000000,10000000"}, "--hidden-layers"),
        ("lstm", {"units": 10**7}, "--units"),
        ("linear", {"horizon": 10**12}, "--horizon"),
        ("linear", {"window_size": 10**12}, "--window-size"),
    ],
)
def test_settings_too_large_for_any_machine_are_refused(make_series, algorithm, settings, flag):
    with pytest.raises(fitbook.InputError, match=f"Lower.* {flag}"):
        fitbook.run(algorithm, make_series(), target="y", **settings)


def test_a_study_writes_nothing_and_leaves_its_input_alone(make_series, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = make_series()[::-1]
    before = frame.copy()
    fitbook.run("linear", frame, target="y")
    fitbook.forecast("linear", frame, target="y", horizon=2)
    fitbook.tune("linear", frame, target="y", trials=2, jobs=1)
    pd.testing.assert_frame_equal(frame, before)
    assert not list(tmp_path.iterdir())


def test_a_named_input_may_hold_a_comma_or_count_the_rows(make_rows, small):
    frame = make_rows().rename(columns={"a": "size, m"}).assign(number=range(200))
    for flag, expected in {
        "features": ["size, m", "number"],
        "categorical": ["size, m", "b", "noise", "number"],
    }.items():
        named = {flag: "size, m,NUMBER"}
        result = fitbook.run("xgboost", frame.round({"size, m": 0}), target="y", **named, **small["xgboost"])
        assert result.summary["features"] == expected


def test_the_summary_counts_what_the_report_speaks_of(make_stores):
    frame = make_stores().assign(promo=lambda rows: rows["promo"].map({0: "no", 1: "yes"}))
    result = fitbook.tune(
        "xgboost", frame, target="promo", series="store", window_size=2, n_estimators=4, trials=2, jobs=1
    )
    summary = result.summary
    assert (summary["series"], summary["classes"], summary["search"]["trials"]) == (3, ["no", "yes"], 2)
    assert summary["epochs"] == {"run": 4, "best": result.history["val_loss"].idxmin() + 1}
