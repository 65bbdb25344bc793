import numpy as np
import pandas as pd
import pytest

import fitbook

STORES = {"target": "sales", "series": "store", "jobs": 1}


def by_origin(result):
    table = result.predictions
    return table.assign(origin=table["date"] - pd.to_timedelta(table["step"], "D"))


def with_blank_end(frame, days):
    return frame.assign(sales=frame["sales"].mask(frame["date"] > frame["date"].max() - pd.Timedelta(days=days)))


@pytest.mark.parametrize("strategy", ["direct", "recursive"])
@pytest.mark.parametrize("algorithm", ["lstm", "mlp", "xgboost", "naive", "seasonal-naive", "linear"])
def test_nothing_after_an_origin_but_its_known_inputs_reaches_its_forecast(make_stores, small, algorithm, strategy):
    random = np.random.default_rng(0)
    frame = with_blank_end(make_stores(days=103), 3)
    frame.loc[::17, "sales"] = np.nan
    past_only = ["visits"] if strategy == "direct" else []
    frame[past_only] = random.normal(size=(len(frame), len(past_only)))
    settings = {"horizon": 3, "known": "promo", "strategy": strategy, "test_size": 15, **STORES, **small[algorithm]}
    first = by_origin(fitbook.forecast(algorithm, frame, **settings))
    origins = first["origin"].sort_values().unique()
    # The first origin shows what training saw, and a later one what a window saw.
    for origin in origins[[0] if algorithm == "lstm" else [0, 6]]:
        changed, later = frame.copy(), frame["date"] > origin
        changed.loc[later, ["sales", *past_only]] *= random.normal(0, 1000, (later.sum(), 1))
        second = by_origin(fitbook.forecast(algorithm, changed, **settings))
        assert second["predicted"][second["origin"] <= origin].equals(first["predicted"][first["origin"] <= origin])
        assert not np.allclose(second["predicted"], first["predicted"])


@pytest.mark.parametrize(("algorithm", "anchor"), [("mlp", "none"), ("mlp", "profile"), ("xgboost", "linear")])
def test_batched_recursion_equals_a_loop_of_one_step_forecasts(make_stores, small, algorithm, anchor):
    frame = make_stores(stores=2, days=93)
    days = frame["date"].unique()
    settings = {"horizon": 3, "known": "promo", "strategy": "recursive", "anchor": anchor, "window_size": 4}
    settings |= STORES | small[algorithm]
    backtest = by_origin(fitbook.forecast(algorithm, with_blank_end(frame, 3), test_size=5, **settings))
    # Trained on what the backtest's model saw, it is the same model.
    model = fitbook.forecast(algorithm, with_blank_end(frame, 8), folds=0, **settings)
    assert backtest["origin"].min() == days[-9]
    for (store, origin), batched in backtest.groupby(["store", "origin"]):
        history = frame[frame["store"] == store].assign(sales=lambda rows: rows["sales"].mask(rows["date"] > origin))  # noqa: B023
        for day in batched["date"]:
            history.loc[history["date"] == day, "sales"] = model.predict(history)["predicted"].iloc[0]
        looped = history.set_index("date")["sales"][batched["date"]]
        np.testing.assert_allclose(batched["predicted"], looped, rtol=1e-4)


def test_recursion_refuses_an_input_that_only_the_past_has(make_stores):
    with pytest.raises(fitbook.InputError, match=r"promo.*--known"):
        fitbook.forecast("xgboost", make_stores(), horizon=2, strategy="recursive", **STORES)


def test_the_metrics_by_hand(make_stores):
    frame = make_stores(days=60)
    frame.loc[[50, 115], "sales"] = 0
    frame.loc[173, "sales"] = np.nan
    result = fitbook.forecast("naive", frame, horizon=4, test_size=12, **STORES)
    wide = frame.pivot(index="date", columns="store", values="sales")
    table = by_origin(result)
    assert len(table) == 3 * 9 * 4 - 4
    assert table["predicted"].tolist() == [wide.ffill()[row.store][row.origin] for row in table.itertuples()]

    def by_hand(rows):
        error, actual = rows["actual"] - rows["predicted"], rows["actual"]
        return {
            "rmse": (error**2).mean() ** 0.5,
            "mae": error.abs().mean(),
            "mape": (error / actual)[actual != 0].abs().mean(),
            "mpe": (error / actual)[actual != 0].mean(),
            "wape": error.abs().sum() / actual.sum(),
            "mase": (error.abs() / rows["store"].map(wide[:48].diff(7).abs().mean())).mean(),
        }

    names, tables = list(by_hand(table)), result.outcome.forecast
    assert result.metrics["test"][names].to_dict() == pytest.approx(by_hand(table))
    assert tables.by_step.loc[2, names].to_dict() == pytest.approx(by_hand(table[table["step"] == 3]))
    assert tables.by_series.loc[1, names].to_dict() == pytest.approx(by_hand(table[table["store"] == "s1"]))
    seasonal = table.assign(predicted=[wide.shift(7)[row.store][row.date] for row in table.itertuples()])
    assert result.summary["baseline"]["metrics"]["wape"] == pytest.approx(by_hand(seasonal)["wape"])
    assert any(f"leave out {(table['actual'] == 0).sum()} of 104" in note for note in result.notes)


@pytest.mark.parametrize("level", [80, 95])
def test_intervals_cover_their_level_of_the_real_future_for_small_and_large_series(level):
    count, days, horizon = 300, 125, 5
    size = np.repeat(np.geomspace(1, 1000, count), days)
    frame = pd.DataFrame({"store": np.repeat(np.arange(count), days), "day": np.tile(np.arange(days), count)})
    frame["sales"] = size * (10 + np.random.default_rng(0).normal(size=len(frame)))
    history, truth = frame[frame["day"] < days - horizon], frame[frame["day"] >= days - horizon]["sales"].to_numpy()
    result = fitbook.forecast("naive", history, time="day", horizon=horizon, level=level, **STORES)
    inside = (result.forecast["lower"] <= truth) & (truth <= result.forecast["upper"])
    for half in np.split(inside.to_numpy(), 2):
        assert half.mean() == pytest.approx(level / 100, abs=0.06)
    assert result.summary["intervals"]["coverage"] == pytest.approx(level / 100, abs=0.03)


@pytest.mark.parametrize(
    ("frequency", "season"),
    [("h", 24), ("D", 7), ("B", 5), ("W-SUN", 52), ("MS", 12), ("ME", 12), ("QS", 4), ("YS", 1)],
)
def test_future_dates_continue_the_calendar(make_series, frequency, season):
    dates = pd.date_range("1950-01-02", periods=128, freq=frequency)
    result = fitbook.forecast("naive", make_series(120).assign(date=dates[:120]), target="y", horizon=8)
    assert result.forecast["date"].tolist() == dates[120:].tolist()
    assert result.outcome.season == season


def test_without_a_time_column_rows_are_steps():
    wave = 5 + np.sin(np.arange(203) / 5)
    result = fitbook.forecast("linear", pd.DataFrame({"y": wave[:200]}), target="y", horizon=3, window_size=2)
    assert list(result.forecast) == ["step", "predicted", "lower", "upper"]
    np.testing.assert_allclose(result.forecast["predicted"], wave[200:])


def test_a_short_series_gets_the_baseline_and_an_ended_one_is_skipped(make_stores, small):
    frame = make_stores(stores=4).drop(columns="promo")
    day = frame.groupby("store").cumcount()
    kept = {"s0": day >= 0, "s1": day >= 110, "s2": day < 60, "s3": day < 118}
    frame = pd.concat(frame[(frame["store"] == store) & rows] for store, rows in kept.items())
    result = fitbook.forecast("xgboost", frame, horizon=3, window_size=14, **STORES, **small["xgboost"])
    forecast = result.forecast.groupby("store")
    assert forecast["method"].first().to_dict() == {"s0": "model", "s1": "baseline", "s3": "model"}
    assert set(forecast["date"].min()) == {frame["date"].max() + pd.Timedelta(days=1)}
    assert forecast.get_group("s1")["predicted"].tolist() == frame[frame["store"] == "s1"]["sales"][-7:-4].tolist()
    assert any("skipped" in note and "s2" in note for note in result.notes)


def test_only_a_series_that_was_negative_may_be_forecast_negative():
    falling = np.linspace(100, 3, 100) + np.random.default_rng(0).normal(0, 0.5, 100)
    frame = pd.DataFrame({"store": np.repeat(["above", "below"], 100), "sales": np.r_[falling, falling - 10]})
    lowest = (
        fitbook.forecast("linear", frame, horizon=10, **STORES).forecast.groupby("store")[["predicted", "lower"]].min()
    )
    assert (lowest.loc["above"] == 0).all()
    assert (lowest.loc["below"] < -10).all()


def test_an_outlier_is_damped_in_training_and_scored_as_it_is(make_series):
    clean = make_series(300).drop(columns="x")
    spiked = clean.copy()
    spiked.loc[[100, 200, 270], "y"] = 1e5
    plain, result = (
        fitbook.forecast("xgboost", frame, target="y", horizon=3, n_estimators=30) for frame in (clean, spiked)
    )
    assert result.predictions["actual"].max() == 1e5
    assert result.predictions["predicted"].max() < 100
    np.testing.assert_allclose(result.forecast["predicted"], plain.forecast["predicted"], rtol=0.1)


def test_a_closed_days_zero_is_forecast_and_leaves_open_days_alone(make_stores, small):
    frame = make_stores(days=125).assign(open=lambda rows: (rows["date"].dt.day % 5 != 0).astype(int))
    frame["sales"] *= frame["open"]
    result = fitbook.forecast(
        "xgboost", with_blank_end(frame, 5), horizon=5, known="open,promo", **STORES, **small["xgboost"]
    )
    np.testing.assert_allclose(result.forecast["predicted"], frame.groupby("store").tail(5)["sales"], rtol=0.2)


def test_folds_refit_and_keep_the_same_test_points(make_series):
    frame = make_series()
    one, three = (
        by_origin(fitbook.forecast("linear", frame, target="y", horizon=2, test_size=31, folds=folds, jobs=1))
        for folds in (1, 3)
    )
    pd.testing.assert_frame_equal(one.drop(columns="predicted"), three.drop(columns="predicted"))
    assert (one["predicted"] == three["predicted"]).tolist() == [True] * 20 + [False] * 40
    last_fold = fitbook.forecast("linear", frame[:189], target="y", horizon=2, folds=0)
    np.testing.assert_allclose(three["predicted"][40:42], last_fold.forecast["predicted"])


def test_no_folds_means_no_scores_and_no_intervals(make_series):
    result = fitbook.forecast("linear", make_series(), target="y", horizon=2, folds=0)
    assert (result.summary["metrics"], len(result.predictions)) == ({}, 0)
    assert result.forecast.notna().all().to_dict() == {"date": 1, "step": 1, "predicted": 1, "lower": 0, "upper": 0}


def test_validation_settles_the_length_of_the_refit(make_series):
    class Lengths(fitbook.Monitor):
        def epoch(self, number, total, loss, val_loss=None):
            self.last = number, total, val_loss

    monitor, quick = Lengths(), {"learning_rate": 0.5, "patience": 3, "n_estimators": 200}
    result = fitbook.forecast("xgboost", make_series(), target="y", horizon=2, val_size=0.2, monitor=monitor, **quick)
    assert monitor.last == (result.outcome.best_epoch, result.outcome.best_epoch, None)


def test_a_countrys_holidays_are_foreseen():
    import holidays

    dates = pd.date_range("2021-01-01", "2023-10-10")
    days_off = dates.isin(pd.to_datetime(list(holidays.country_holidays("CN", years=range(2021, 2024)))))
    frame = pd.DataFrame({"date": dates, "y": 100 + 60 * days_off + np.random.default_rng(0).normal(size=len(dates))})
    settings = {"target": "y", "horizon": 14, "folds": 0, "n_estimators": 40}
    result = fitbook.forecast("xgboost", frame[:-14], country="cn", **settings)
    predicted, off = result.forecast["predicted"], days_off[-14:]
    assert predicted[off].min() > predicted[~off].max()
    assert any("public holidays" in note for note in result.notes)
    with pytest.raises(fitbook.InputError, match="--country XX"):
        fitbook.forecast("xgboost", frame, country="XX", **settings)


def test_a_long_silence_before_the_end_is_explained(make_series):
    frame = make_series()
    frame.loc[120:195, "y"] = np.nan
    result = fitbook.forecast("linear", frame, target="y", horizon=5)
    assert result.forecast["predicted"].notna().all()
    assert any("backtest's span has no value" in note for note in result.notes)
    with pytest.raises(fitbook.InputError, match="blank in all the validation rows"):
        fitbook.tune("linear", frame, target="y", horizon=5, jobs=1)


@pytest.mark.parametrize(
    ("algorithm", "days", "settings", "advice"),
    [
        ("naive", 6, {"horizon": 1, "folds": 0}, r"Bring more history\.$"),
        (
            "linear",
            30,
            {"horizon": 3, "val_size": 0.4},
            "--window-size or --horizon or --val-size or --test-size.*--folds 0",
        ),
    ],
)
def test_too_short_a_history_gets_only_advice_that_can_help(make_series, algorithm, days, settings, advice):
    with pytest.raises(fitbook.InputError, match=advice):
        fitbook.forecast(algorithm, make_series(days), target="y", **settings)


def test_a_season_longer_than_the_data_is_refused(make_series):
    with pytest.raises(fitbook.InputError, match="--season 365 never repeats"):
        fitbook.forecast("linear", make_series(), target="y", horizon=2, season=365)
