import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import fitbook
from fitbook.scoring.significance import diebold_mariano


@pytest.fixture
def compare(scripted, small):
    def call(frame, models, own=None, **settings):
        names = [name for name in models.split(",") if name in small]
        quick = {f"{name}.{key}": value for name in names for key, value in small[name].items()}
        given = {"target": "y", "jobs": 1, "plugins": [scripted]} | settings
        return fitbook.compare(frame, models, set=quick | (own or {}), **given)

    return call


@pytest.mark.parametrize("settings", [{}, {"horizon": 3}, {"horizon": 3, "folds": 2}])
def test_all_models_share_their_test_rows_whatever_their_windows(compare, make_stores, settings):
    frame = make_stores().rename(columns={"sales": "y"})
    frame = frame.drop(index=[*range(120, 210), *range(335, 345)])
    own = {"mlp.window_size": 3, "linear.window_size": 20, "xgboost.val_size": 0.3}
    result = compare(frame, "mlp,linear,xgboost,naive", own, series="store", **settings)
    assert not result.failures
    for name, each in result.results.items():
        test = each.predictions.query("part == 'test'").reset_index(drop=True)
        assert test[["store", "date", "actual"]].equals(result.predictions[["store", "date", "actual"]])
        assert test["predicted"].equals(result.predictions[name])
    np.testing.assert_allclose(result.predictions["ensemble"], result.predictions[["mlp", "xgboost"]].mean(axis=1))
    for row in result.leaderboard.itertuples():
        assert row.mae == pytest.approx((result.predictions[row.model] - result.predictions["actual"]).abs().mean())
    assert result.leaderboard["mae" if settings else "rmse"].is_monotonic_increasing


def test_rows_get_a_paired_test_with_holms_correction(compare, make_rows):
    result = compare(make_rows(), "scripted,mlp,xgboost")
    losses = result.predictions.iloc[:, 3:].sub(result.predictions["actual"], axis=0) ** 2
    models = ["scripted", "mlp", "xgboost", "ensemble"]
    expected = multipletests([stats.ttest_rel(losses[name], losses["mean"]).pvalue for name in models], method="holm")[
        1
    ]
    np.testing.assert_allclose(result.leaderboard.set_index("model")["p_value"][models], expected)
    assert result.verdict.startswith("The winner is scripted")
    assert "unlikely to be chance" in result.verdict


def test_a_panels_forecast_losses_are_averaged_by_origin(compare, make_stores):
    result = compare(make_stores().rename(columns={"sales": "y"}), "linear", series="store", horizon=3)
    table = result.predictions
    gaps = (table["linear"] - table["actual"]).abs() - (table["seasonal-naive"] - table["actual"]).abs()
    by_origin = gaps.groupby(table["date"] - pd.to_timedelta(table["step"], "D")).mean()
    assert result.summary["p_values"]["linear"] == pytest.approx(diebold_mariano(by_origin.to_numpy(), 3)[1])
    assert "degrees of freedom divided by" in repr(result.report())


def test_classes_are_ranked_by_accuracy_and_have_no_ensemble(compare, make_rows):
    result = compare(make_rows().assign(y=lambda frame: frame["y"] > 10), "mlp,xgboost,linear")
    assert set(result.leaderboard["model"]) == {"mlp", "xgboost", "most-frequent"}
    assert result.leaderboard["accuracy"].is_monotonic_decreasing
    assert "does not do classification" in result.failures["linear"]


@pytest.mark.parametrize("kind", [bool, int])
def test_classes_come_back_as_they_were_given(compare, make_rows, kind):
    frame = make_rows().assign(y=lambda frame: (frame["y"] > 10).astype(kind))
    table = compare(frame, "xgboost").predictions
    assert table["actual"].tolist() == frame["y"][table["row"] - 1].tolist()
    assert set(table["xgboost"]) == {0, 1}


def test_a_note_names_its_model_once(compare, make_series):
    assert any(note.startswith("linear reads only") for note in compare(make_series(), "linear,scripted").notes)


def test_loading_a_comparison_points_to_a_models_own_folder(compare, make_series, tmp_path):
    folder = compare(make_series(), "linear", export="none").export(tmp_path / "out")
    with pytest.raises(fitbook.InputError, match=r"such as .*out.linear\.$"):
        fitbook.load(folder)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [{"window_size": 5}, {"horizon": 3}, {"horizon": 3, "no_time": True}])
def test_nothing_beats_the_last_value_on_a_random_walk(compare, make_series, seed, settings):
    frame = make_series(400, seed).assign(y=lambda frame: 100 + frame["x"].cumsum()).drop(columns="x")
    assert compare(frame, "linear,xgboost", **settings).verdict.startswith("Nothing beats the last value")


def test_the_verdict_says_when_there_is_too_little_data(compare, make_rows):
    result = compare(make_rows(), "scripted", test_size=6)
    assert "too little test data" in result.verdict
    assert result.leaderboard["p_value"].isna().all()


def test_one_models_failure_is_reported_and_the_rest_go_on(compare, make_rows):
    result = compare(make_rows(), "scripted,xgboost", {"scripted.fail_at": 0})
    assert list(result.leaderboard["model"]) == ["xgboost", "mean"]
    assert any(note.startswith("scripted failed") and "asked to fail" in note for note in result.notes)
    with pytest.raises(fitbook.FitbookError, match="asked to fail"):
        compare(make_rows(), "scripted", {"scripted.fail_at": 0})


def test_one_models_crash_spares_the_others(compare, make_series):
    result = compare(make_series(), "scripted,linear,naive", {"scripted.crash_at": 0}, jobs=2)
    assert list(result.results) == ["linear", "naive"]
    assert "crashed" in result.failures["scripted"]


def test_a_comparison_repeats_from_its_own_settings(compare, make_series, scripted):
    first = compare(make_series(), "scripted,linear", {"linear.window_size": 9}, test_size=0.3)
    second = fitbook.compare(make_series(), plugins=[scripted], jobs=1, **first.outcome.settings)
    pd.testing.assert_frame_equal(first.predictions, second.predictions)


@pytest.mark.parametrize(
    ("own", "settings", "message"),
    [
        ({"linear.test_size": 0.5}, {}, "all models share this setting"),
        ({"lstm.units": 3}, {}, "one of the models linear"),
        ({}, {"units": 3}, r"--set MODEL\.units"),
        ({}, {"horizon": 2, "folds": 0}, "needs a backtest"),
    ],
)
def test_settings_that_would_spoil_a_comparison_are_refused(compare, make_series, own, settings, message):
    with pytest.raises(fitbook.InputError, match=message):
        compare(make_series(), "linear", own, **settings)


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_repeats_change_the_models_seed_and_keep_the_split(compare, make_series, small):
    frame, settings = make_series(), {"window_size": 4, "anchor": "none"}
    board = compare(frame, "mlp,linear", repeats=3, **settings).leaderboard.set_index("model")
    alone = [
        fitbook.run("mlp", frame, target="y", random_state=seed, **settings, **small["mlp"]) for seed in (42, 43, 44)
    ]
    errors = [result.metrics["test"]["rmse"] for result in alone]
    expected = [errors[0], np.mean(errors), np.std(errors, ddof=1)]
    assert board.loc["mlp", ["rmse", "rmse_mean", "rmse_std"]].tolist() == pytest.approx(expected)
    assert board["rmse_std"].drop("mlp").isna().all()


def test_equal_scores_are_a_tie(compare, make_series):
    frame = make_series().assign(y=lambda frame: frame["x"] > 0)
    frame["x"] += 5 * frame["y"]
    verdict = compare(frame, "mlp,xgboost", {"mlp.learning_rate_init": 0.1}).verdict
    assert verdict.startswith("There is a tie between mlp and xgboost: each is")


def test_the_report_describes_each_model_in_its_own_words(compare, make_rows):
    result = compare(make_rows(), "xgboost,scripted")
    assert "gradient-boosted trees (XGBoost)" in repr(result.report())
